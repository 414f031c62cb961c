"""A lesson is a short row of steps, of which one is shown at a time, a recap, and some steps that go further."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from mlecore import export
from mlecore.export import Scripts
from mlecore.ui import controls, exercises, links, memory, syllabus, table_store, view
from mlecore.ui.display import presenting, say
from mlecore.ui.frame import explained, frame, go_to, style, visiting
from mlecore.ui.glossary import linked

Draw = Callable[[], None]

_OWN_SOURCES = ("typed", "simulated", "own")


@dataclass(frozen=True)
class Step:
    title: str
    draw: Draw
    is_further: bool


class Lesson:
    def __init__(self, key: str) -> None:
        self.key = key
        self._steps: dict[str, Step] = {}
        self._scripts: Callable[[], Scripts] | None = None
        self._opening: Any = None

    def step(self, key: str, title: str, further: bool = False) -> Callable[[Draw], None]:
        """Decorates the function that draws a step. `key` is its name in links."""
        return lambda draw: self._steps.update({key: Step(title, draw, further)})

    def recap(self, verdict: Callable[[], str], *points: str) -> None:
        """The last step of the main path: the answer to the lesson's question, what to remember, and exercises."""

        @self.step("recap", "Recap")
        def draw() -> None:
            st.container(border=True, key="verdict").markdown(linked(verdict()))
            say("\n".join(f"- {point}" for point in points))
            exercises.after_lesson(self.key)

    def brief(self, story: str, task: str) -> None:
        """The step's few sentences and its task. They stand above its choices, whichever is drawn first."""
        with self._opening:
            say(story)
            st.container(key="task").markdown(":material/touch_app: **Try it.** " + linked(task))

    def choices(self, label: str = "Other data") -> Any:
        """A row for controls that the step does not need, folded away unless the visitor is using them."""
        now, name = view.current(), f"choices_open.{self.key}"
        if now.opening or name not in st.session_state:
            st.session_state[name] = (now.unread.get("data") or controls.recall("data")) in _OWN_SOURCES
        fold = st.expander(label, expanded=st.session_state[name], type="compact")
        return fold.container(horizontal=True, vertical_alignment="bottom")

    def code(self, scripts: Callable[[], Scripts]) -> None:
        """Offer scripts that reproduce this step's figures. They are made only when asked for."""
        self._scripts = scripts

    def is_showing_code(self) -> bool:
        return bool(st.session_state.get("showing_code"))

    def run(self) -> None:
        frame(self.key)
        st.fragment(self._draw)()

    def _draw(self) -> None:
        try:
            with visiting(self.key) as now:
                step = self._choose_step()
                with st.container(key="step", gap="xsmall"), explained():
                    self._opening = st.container(gap="xsmall", key="brief")
                    self._steps[step].draw()
                    now.close()
                self._footer(step)
                if presenting():
                    # With an element beside it, the style belongs to this fragment and leaves with it.
                    st.html(style("presenting.css") + "<span></span>")
        finally:
            # Streamlit keeps this object, and the scripts may hold a visitor's table.
            self._scripts = None

    def _choose_step(self) -> str:
        """The row of steps shows the main path, or else those that go further."""
        now = view.current()
        wanted = now.unread.get("step") or (None if now.opening else controls.recall("step"))
        is_further = wanted in self._steps and self._steps[wanted].is_further
        titles = {key: step.title for key, step in self._steps.items() if step.is_further == is_further}
        with st.container(horizontal=True, vertical_alignment="center", key="steps"):
            if is_further:
                st.button(
                    "Back to the lesson", icon=":material/arrow_back:", type="tertiary", **_going_to("recap", "back")
                )
            return controls.segments("step", "Step", titles, hide_label=True)

    def _footer(self, step: str) -> None:
        is_further = self._steps[step].is_further
        row = [key for key, other in self._steps.items() if other.is_further == is_further]
        before, after = row[: row.index(step)], row[row.index(step) + 1 :]
        with st.container(horizontal=True, vertical_alignment="center", gap="small", key="footer"):
            if before:
                st.button("Previous", **_going_to(before[-1], "previous"))
            if after:
                st.button(f"Next: {self._steps[after[0]].title}", type="primary", **_going_to(after[0], "next"))
            elif page := syllabus.after(self.key):
                go_to(page, f"**Next: {syllabus.PAGES[page].title}**")
            if presenting() and view.current().hidden_by:
                st.html('<button class="lab-reveal" type="button">Reveal (R)</button>', width="content")
            sharing = st.toggle("Share this view", key="sharing")
            showing_code = self._scripts is not None and st.toggle("Show the code", key="showing_code")
            st.session_state["presenting"] = presenting()
            st.toggle("Present", key="presenting", on_change=_present)
        if sharing:
            with explained():
                _share()
        if showing_code and self._scripts:
            with explained():
                _show_code(self._scripts())
        if step == "recap":
            self._going_further()

    def _going_further(self) -> None:
        if further := {key: step for key, step in self._steps.items() if step.is_further}:
            with st.container(horizontal=True, vertical_alignment="center", key="further"):
                st.markdown("**Going further**", width="content")
                for key, step in further.items():
                    st.button(step.title, **_going_to(key, f"further_{key}"))


def _going_to(step: str, key: str) -> dict[str, Any]:
    return {"on_click": controls.assign, "args": ("step", step), "key": key}


def _present() -> None:
    memory.current().present(st.session_state["presenting"])


def _share() -> None:
    now = view.current()
    st.container(key="link").code(f"{st.context.url or ''}?{links.write(now.public())}", language=None, wrap_lines=True)
    if now.private:
        st.caption("Your own table never goes into a link, so this one opens the step with its usual data.")
    else:
        st.caption("This link restores the step, the data and your guess. It follows your changes while it is shown.")


def _show_code(scripts: Scripts) -> None:
    python, r = st.tabs(["Python", "R"])
    python.code(scripts.python, language="python")
    r.code(scripts.r, language="r")
    if (data := scripts.data) is not None:
        label = f"Download {export.DATA_FILE}, which the scripts read"
        make = table_store.offer(export.DATA_FILE, lambda: export.csv_bytes(data))
        st.download_button(label, make, export.DATA_FILE, "text/csv", on_click="ignore")
