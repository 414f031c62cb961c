"""The home page's sections: progress, the path, the index of questions, and the glossary."""

from pathlib import Path

import streamlit as st

from mlecore.lessons import progress
from mlecore.lessons.exercises import BY_LESSON, EXERCISES
from mlecore.practice.questions import QUESTIONS
from mlecore.ui import links, memory
from mlecore.ui.frame import go_to
from mlecore.ui.glossary import TERMS, entry
from mlecore.ui.syllabus import PAGES, PARTS
from mlecore.ui.view import View


def asked_term(now: View) -> None:
    """The definition that a link asks for."""
    by_lower_case = {term.lower(): term for term in TERMS}
    now.take("term", lambda text: list(by_lower_case).index(text.lower()))
    if term := by_lower_case.get(now.link.get("term", "").lower()):
        now.shown["term"] = term
        st.info(f"{entry(term)} [All the terms](#glossary)", icon=":material/menu_book:")


def carry_on() -> None:
    """The way in for a new visitor, and the way back for one who has begun."""
    kept = memory.current()
    last = kept.own.get(memory.LAST_PAGE, "")
    with st.container(horizontal=True, vertical_alignment="center", key="carry_on"):
        if last in PAGES and last != "home":
            go_to(last, f"**Carry on: {PAGES[last].title}**", icon=":material/play_arrow:")
        else:
            go_to("single_value", "**Start the first lesson**", icon=":material/play_arrow:")
        if not (kept.solved or (last in PAGES and last != "home")):
            return
        st.markdown(f"You have solved **{len(kept.solved)} of {len(EXERCISES)}** exercises.", width="content")
        if kept.solved:
            with st.popover("Take your progress along"):
                st.markdown("This browser keeps your progress. To have it in another one too, open this link there.")
                address = f"{st.context.url or ''}?{links.PROGRESS}={progress.write(kept.solved)}"
                st.container(key="progress_link").code(address, language=None, wrap_lines=True)
        with st.popover("Start again"):
            st.markdown("This forgets your solved exercises, your place in each lesson and all that you typed.")
            st.button("Forget it all", type="primary", on_click=kept.start_again, key="start_again")


def path() -> None:
    for part, keys in PARTS.items():
        st.subheader(part, anchor=False)
        with st.container(horizontal=True, key=f"path_{keys[0]}"):
            for key in keys:
                with st.container(border=True, gap="xxsmall", height="stretch"):
                    go_to(key, f"**{list(PAGES).index(key)}\\. {PAGES[key].title}**")
                    st.caption(PAGES[key].question)
                    _progress_bar(key)


def _progress_bar(lesson: str) -> None:
    """The practice page's bar counts every exercise."""
    if exercises := EXERCISES.values() if lesson == "practice" else BY_LESSON.get(lesson):
        solved = len(memory.current().solved.intersection(exercise.id for exercise in exercises))
        st.progress(solved / len(exercises), f"{solved} of {len(exercises)} exercises solved")


def questions() -> None:
    st.html(Path(__file__).with_name("home.css"))
    st.header("Questions", anchor="questions")
    st.markdown("For those who have met likelihood before. Each question opens a demonstration that settles it.")
    for heading, group in QUESTIONS.items():
        st.subheader(heading, anchor=False)
        with st.container(horizontal=True, key=f"questions_{group[0].view['step']}"):
            for question in group:
                with st.container(gap=None):
                    go_to(question.page, question.text, question.view, icon=None)
                    st.markdown(question.answer)


def glossary() -> None:
    st.header("Glossary", anchor="glossary")
    st.container(key="glossary").markdown("\n\n".join(map(entry, sorted(TERMS, key=str.lower))))
