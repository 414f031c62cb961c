"""The home page's sections: progress, the index of questions, and the glossary."""

from pathlib import Path

import streamlit as st

from mlecore.practice import BY_LESSON, EXERCISES
from mlecore.practice.questions import QUESTIONS
from mlecore.ui import links, progress
from mlecore.ui.frame import go_to
from mlecore.ui.glossary import TERMS


def asked_term(view: links.View) -> None:
    """The definition that a lesson's link asks for."""
    by_lower_case = {term.lower(): term for term in TERMS}
    view.take("term", lambda text: list(by_lower_case).index(text.lower()))
    if term := by_lower_case.get(view.link.get("term", "").lower()):
        st.info(f"{_entry(term)} [All the terms](#glossary)", icon=":material/menu_book:")


def lesson_progress(lesson: str) -> None:
    """A bar for one card of the path. The practice page's card counts every exercise."""
    exercises = EXERCISES.values() if lesson == "practice" else BY_LESSON.get(lesson)
    if exercises:
        solved = len(progress.solved().intersection(exercise.id for exercise in exercises))
        st.progress(solved / len(exercises), f"{solved} of {len(exercises)} exercises solved")


def next_exercise() -> None:
    """Where to carry on, for a visitor who has begun."""
    if not (solved := progress.solved()):
        return
    left = [(lesson, item) for lesson, items in BY_LESSON.items() for item in items if item.id not in solved]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"You have solved **{len(solved)} of {len(EXERCISES)}** exercises. Bookmark this page to keep that.",
            width="content",
        )
        for lesson, exercise in left[:1]:
            go_to("practice", f"Next exercise: {exercise.title}", {"step": lesson, "exercise": exercise.id})


def questions() -> None:
    st.html(Path(__file__).with_name("home.css"))
    st.header("Questions", anchor="questions")
    st.markdown("Each one opens a demonstration that settles it.")
    for heading, group in QUESTIONS.items():
        st.subheader(heading, anchor=False)
        with st.container(horizontal=True, key=f"questions_{group[0].view['step']}"):
            for question in group:
                with st.container(gap=None):
                    go_to(question.page, question.text, question.view, icon=None)
                    st.markdown(question.answer)


def glossary() -> None:
    st.header("Glossary", anchor="glossary")
    st.container(key="glossary").markdown("\n\n".join(map(_entry, sorted(TERMS, key=str.lower))))


def _entry(term: str) -> str:
    return f"**{term[0].upper()}{term[1:]}.** {TERMS[term]}"
