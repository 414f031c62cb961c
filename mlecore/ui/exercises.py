"""The exercise card: a question, an answer, a diagnosis, hints one at a time, and a worked solution."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import streamlit as st

from mlecore.charts.practice import climb_view, picture_view
from mlecore.errors import DataError
from mlecore.practice import BY_LESSON
from mlecore.practice.climb import Climb
from mlecore.practice.exercise import SEEDS, Exercise
from mlecore.practice.prediction import Prediction
from mlecore.practice.problem import Problem
from mlecore.practice.typed import Formula
from mlecore.ui import controls, links, progress
from mlecore.ui.display import plain, presenting, show
from mlecore.ui.frame import go_to
from mlecore.ui.glossary import linked


@dataclass
class Attempt:
    """How far a visitor has got with one variant of one exercise."""

    variant: int = 0
    hints: int = 0
    checked: Any = None
    """The answer that was last handed in."""
    finished: bool = False
    """Solved or given up, so the solution shows."""


def after_lesson(lesson: str) -> None:
    st.subheader("Check yourself", anchor=False)
    choose([exercise for exercise in BY_LESSON[lesson] if exercise.ends_lesson])
    go_to("practice", f"All {len(BY_LESSON[lesson])} exercises on this lesson", {"step": lesson})


def choose(exercises: Sequence[Exercise]) -> None:
    """A row of exercises, open at the first that is not yet solved."""
    solved, by_id = progress.solved(), {exercise.id: exercise for exercise in exercises}
    titles = {key: exercise.title + " ✓" * (key in solved) for key, exercise in by_id.items()}
    first = next((key for key in by_id if key not in solved), None)
    scope = exercises[0].id
    chosen = controls.segments("exercise", "Exercise", titles, first, scope, hide_label=True)
    with st.container(border=True, key="exercise"):
        attempt = _attempt(by_id[chosen])
        _card(by_id[chosen], attempt)
        if attempt.finished and not presenting() and (following := dict(pairwise(by_id)).get(chosen)):
            st.button("Next exercise", on_click=controls.assign, args=("exercise", following, scope), key="onward")


def _card(exercise: Exercise, attempt: Attempt) -> None:
    _, problem = exercise.variant(attempt.variant)
    badge = f":gray-badge[{problem.kind}]" + " :green-badge[✓ Solved]" * (exercise.id in progress.solved())
    st.markdown(f"{badge} {linked(problem.question)}")
    if presenting():
        _present(problem)
        return
    given, handed_in = _ask(problem, attempt, _answer_key(exercise))
    if _buttons(exercise, problem, attempt) or handed_in:
        _hand_in(exercise, problem, attempt, given)
    # A solved chart is there to be explored, so its verdict stays when the guess moves on.
    if attempt.checked is not None and (attempt.checked == given or (attempt.finished and isinstance(problem, Climb))):
        _tell(problem, attempt.checked)
    for place, hint in enumerate(problem.hints[: attempt.hints], start=1):
        st.markdown(f"**Hint {place}.** {linked(hint)}")
    if attempt.finished:
        typed = f"\n\nOne way to type it: `{problem.written}`" if isinstance(problem, Formula) else ""
        st.markdown(f"**Worked solution.** {linked(problem.solution)}{typed}")
    if problem.picture and (attempt.finished or (isinstance(problem, Prediction) and attempt.checked)):
        show(picture_view(problem.picture))


def _attempt(exercise: Exercise) -> Attempt:
    """The visitor's attempt, on the numbers that a link asks for."""
    view, key = links.current(), f"attempt.{exercise.id}"
    attempt = st.session_state.setdefault(key, Attempt())
    wanted = view.take("variant", lambda text: range(SEEDS).index(int(text)))
    if wanted is not None and wanted != attempt.variant:
        _restart(exercise, wanted)
    view.shown["variant"] = str(st.session_state[key].variant)
    return st.session_state[key]


def _answer_key(exercise: Exercise) -> str:
    return f"answer.{exercise.id}"


def _restart(exercise: Exercise, variant: int) -> None:
    st.session_state[f"attempt.{exercise.id}"] = Attempt(variant)
    st.session_state[_answer_key(exercise)] = None


def _present(problem: Problem) -> None:
    """The question alone, whatever has been answered."""
    if isinstance(problem, Climb):
        show(climb_view(problem))
    if isinstance(problem, Prediction):
        st.markdown("\n".join(f"1. {option}" for option in problem.options))


def _ask(problem: Problem, attempt: Attempt, key: str) -> tuple[Any, bool]:
    """The answer as it stands, and whether entering it has handed it in. Answers stay out of shared links."""
    if isinstance(problem, Climb):
        return show(climb_view(problem, attempt.checked, attempt.finished), report=True), False
    if isinstance(problem, Prediction):
        return st.radio("Your prediction", list(problem.options), None, key=key, persist_state="session"), False
    example = "such as 2*log(x) - x^2/3" if isinstance(problem, Formula) else "such as 0.125, 1.5e-8 or exp(-2)/3"
    label = "Your formula" if isinstance(problem, Formula) else "Your answer"
    typed = st.text_input(
        label, None, placeholder=example, width=460, key=key, persist_state="session", autocomplete="off"
    )
    return typed or "", bool(typed) and typed != attempt.checked


def _buttons(exercise: Exercise, problem: Problem, attempt: Attempt) -> bool:
    """Returns whether Check was pressed."""

    def help_more() -> None:
        attempt.finished |= attempt.hints == len(problem.hints)
        attempt.hints = min(attempt.hints + 1, len(problem.hints))

    more = "Show the solution" if attempt.hints == len(problem.hints) else "Another hint" if attempt.hints else "Hint"
    with controls.row():
        pressed = st.button("Check", type="primary", key="check")
        st.button(more, on_click=help_more, disabled=attempt.finished, key="hint")
        if exercise.givens:
            st.button("New numbers", on_click=lambda: _restart(exercise, exercise.after(attempt.variant)), key="new")
    return pressed


def _hand_in(exercise: Exercise, problem: Problem, attempt: Attempt, given: Any) -> None:
    try:
        right = problem.check(given).right
    except DataError as error:
        st.error(plain(error), icon=":material/error:")
        return
    attempt.checked, attempt.finished = given, attempt.finished or right
    if right:
        progress.record(exercise.id)
    # The whole page, because the links in the sidebar carry the progress.
    st.rerun()


def _tell(problem: Problem, given: Any) -> None:
    verdict = problem.check(given)
    if verdict.right:
        st.success("**Right.**", icon=":material/check_circle:")
    else:
        st.warning(f"**Not yet.** {linked(verdict.message)}", icon=":material/lightbulb:")
