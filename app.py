"""The home page."""

import streamlit as st

import mlecore
from mlecore.charts.samples import bell_by_eye
from mlecore.lessons import stories
from mlecore.ui import home
from mlecore.ui.charts import show
from mlecore.ui.display import say
from mlecore.ui.frame import frame, visiting

frame("home")
with visiting("home") as now:
    home.asked_term(now)
    say(
        "In 1879 Albert Michelson measured the speed of light again and again, and the answers disagreed. Ten of them "
        "are the grey dots, where 850 stands for 299,850 kilometres a second. **Drag the orange bell over them, and "
        "its dot to change its width.** The score says how well your bell expected those ten numbers: the taller a "
        "dot’s line, the more it was expected. These lessons show where the score comes from, and how far to trust the "
        "bell that wins."
    )
    show(bell_by_eye(mlecore.fit("normal", stories.TEN_SPEEDS), stories.LABELS["light"], (820.0, 150.0)), hide=False)
    home.carry_on()

    st.header("The path", anchor="path")
    say("You need only school mathematics: averages and graphs. The first four lessons take about half an hour.")
    home.path()
    home.questions()
    home.glossary()
    now.close()
