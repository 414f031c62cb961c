"""The home page."""

import streamlit as st

import mlecore
from mlecore.charts.samples import sample_view
from mlecore.tables.datasets import DATASETS
from mlecore.ui import home
from mlecore.ui.display import say, show
from mlecore.ui.frame import frame, go_to, visiting
from mlecore.ui.syllabus import PAGES

frame("home")
with visiting("home") as view:
    home.asked_term(view)
    fit = mlecore.fit("normal", DATASETS["normal_sample"].load()["value"])
    say(
        f"Here are {fit.n} values and a guess at the distribution behind them. The [[likelihood]] scores every "
        "possible guess by how well it predicts those values. **Drag the orange dot to the top of the blue hill**, "
        "and you have done maximum likelihood estimation."
    )
    show(sample_view(fit, drop=30, regions=False))

    st.header("The path", anchor="path")
    say(
        "Likelihood Lab is for students teaching themselves, lecturers with a projector, and researchers checking a "
        "fit. You need to know what a mean and a histogram are; the few derivatives are worked for you."
    )
    home.next_exercise()
    with st.container(horizontal=True, key="path"):
        for number, (key, page) in enumerate(list(PAGES.items())[1:], start=1):
            with st.container(border=True, gap="xxsmall", height="stretch"):
                go_to(key, f"**{number}\\. {page.title}**")
                st.caption(page.question)
                home.lesson_progress(key)
    home.questions()
    home.glossary()
    view.close()
