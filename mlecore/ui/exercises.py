"""The exercise card: a question, an answer, a diagnosis, hints one at a time, and a worked solution."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import streamlit as st

from mlecore.errors import DataError
from mlecore.lessons.exercises import BY_LESSON
from mlecore.practice.charts import climb_view
from mlecore.practice.climb import Climb
from mlecore.practice.exercise import SEEDS, Exercise
from mlecore.practice.prediction import Prediction
from mlecore.practice.problem import Problem
from mlecore.practice.typed import Formula
from mlecore.ui import controls, memory, view
from mlecore.ui.attempts import Attempt
from mlecore.ui.charts import draw, show
from mlecore.ui.display import plain
from mlecore.ui.frame import go_to
from mlecore.ui.glossary import linked


def after_lesson(lesson: str) -> None:
    st.subheader("Check yourself", anchor=False)
    # A link may ask for one that ended the lesson when the link was made.
    asked = view.current().link.get("exercise")
    choose([exercise for exercise in BY_LESSON[lesson] if exercise.ends_lesson or exercise.id == asked], lesson)
    go_to("practice", f"All {len(BY_LESSON[lesson])} exercises on this lesson", {"step": lesson})


def choose(exercises: Sequence[Exercise], scope: str) -> None:
    """A row of exercises, open at the first that is not yet solved."""
    solved, by_id = memory.current().solved, {exercise.id: exercise for exercise in exercises}
    titles = {key: exercise.title + " ✓" * (key in solved) for key, exercise in by_id.items()}
    first = next((key for key in by_id if key not in solved), None)
    chosen = controls.segments("exercise", "Exercise", titles, first, scope, hide_label=True)
    with st.container(border=True, key="exercise"):
        attempt = _attempt(by_id[chosen])
        _card(by_id[chosen], attempt, scope)
        if attempt.finished and (following := dict(pairwise(by_id)).get(chosen)):
            st.button("Next exercise", on_click=controls.assign, args=("exercise", following, scope), key="onward")


def _card(exercise: Exercise, attempt: Attempt, scope: str) -> None:
    _, problem = exercise.variant(attempt.variant)
    badge = f":gray-badge[{problem.kind}]" + " :green-badge[✓ Solved]" * (exercise.id in memory.current().solved)
    st.markdown(f"{badge} {linked(problem.question)}")
    given, handed_in = _ask(problem, attempt)
    if _buttons(exercise, problem, attempt) or handed_in:
        # Solving it must not move the row on to the next unsolved one.
        controls.assign("exercise", exercise.id, scope)
        _hand_in(exercise, problem, attempt, given)
    # A solved chart is there to be explored, so its verdict stays when the guess moves on.
    if attempt.checked is not None and (attempt.checked == given or (attempt.finished and isinstance(problem, Climb))):
        _tell(exercise, problem, attempt)
    for place, hint in enumerate(problem.hints[: attempt.hints], start=1):
        st.markdown(f"**Hint {place}.** {linked(hint)}")
    if attempt.finished:
        typed = f"\n\nOne way to type it: `{problem.written}`" if isinstance(problem, Formula) else ""
        st.markdown(f"**Worked solution.** {linked(problem.solution)}{typed}")
        if problem.picture:
            draw(problem.picture)


def _attempt(exercise: Exercise) -> Attempt:
    """The visitor's attempt, on the numbers that a link asks for. Their work on other numbers is kept."""
    now, kept, name = view.current(), memory.current(), f"variant.{exercise.id}"
    wanted = now.take("variant", _variant)
    if wanted is not None or now.opening:
        kept.lend(now.page, name, None if wanted is None else str(wanted))
    try:
        variant = _variant(kept.read(now.page, name) or "0")
    except ValueError:
        variant = 0
    now.shown["variant"] = str(variant)
    return Attempt.load(exercise, variant)


def _variant(text: str) -> int:
    return range(SEEDS).index(int(text))


def _ask(problem: Problem, attempt: Attempt) -> tuple[Any, bool]:
    """The answer as it stands, and whether entering it has handed it in. Answers stay out of shared links."""
    if isinstance(problem, Climb):
        return show(climb_view(problem, revealed=attempt.finished), report=True, hide=False)["guess"], False
    key = f"answer.{attempt.name}"
    if key not in st.session_state or st.session_state[key] != attempt.entered:
        st.session_state[key] = attempt.entered
    state: dict[str, Any] = {"key": key, "on_change": lambda: attempt.change(entered=st.session_state[key])}
    if isinstance(problem, Prediction):
        return st.radio("Your prediction", list(problem.options), None, **state), False
    example = "such as 2 ln(x) - x²/3" if isinstance(problem, Formula) else "such as 0.125, 1/8 or 2 × 0.3"
    label = "Your formula" if isinstance(problem, Formula) else "Your answer"
    typed = st.text_input(label, None, placeholder=example, width=460, autocomplete="off", max_chars=2000, **state)
    if typed and (reading := problem.reading(typed)):
        st.caption(f"Read as ${reading}$")
    return typed or "", bool(typed) and typed != attempt.checked


def _buttons(exercise: Exercise, problem: Problem, attempt: Attempt) -> bool:
    """Returns whether Check was pressed."""
    is_last = attempt.hints >= len(problem.hints)

    def new_numbers() -> None:
        memory.current().write(view.current().page, f"variant.{exercise.id}", str(exercise.after(attempt.variant)))

    more = "Show the solution" if is_last else "Another hint" if attempt.hints else "Hint"
    helped = {"finished": True} if is_last else {"hints": attempt.hints + 1}
    with controls.row():
        pressed = st.button("Check", type="primary", key="check")
        st.button(more, on_click=attempt.change, kwargs=helped, disabled=attempt.finished, key="hint")
        if exercise.givens:
            st.button("New numbers", on_click=new_numbers, key="new")
    return pressed


def _hand_in(exercise: Exercise, problem: Problem, attempt: Attempt, given: Any) -> None:
    try:
        right = problem.check(given).right
    except DataError as error:
        st.error(plain(error), icon=":material/error:")
        return
    # Among a few options, a second pick or one made after the solution is no prediction.
    counts = not isinstance(problem, Prediction) or (attempt.checked is None and not attempt.finished)
    attempt.change(checked=given, finished=attempt.finished or right)
    if right and counts:
        memory.current().solved |= {exercise.id}
    st.rerun()


def _tell(exercise: Exercise, problem: Problem, attempt: Attempt) -> None:
    verdict = problem.check(attempt.checked)
    if not verdict.right:
        st.warning(f"**Not yet.** {linked(verdict.message)}", icon=":material/lightbulb:")
    elif exercise.id in memory.current().solved:
        st.success("**Right.**", icon=":material/check_circle:")
    else:
        again = " Press “New numbers” for a fresh try." if exercise.givens else ""
        st.info(f"**That is the right one,** but only a first pick counts as solved.{again}", icon=":material/check:")
