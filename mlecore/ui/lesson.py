"""A lesson is a row of steps, of which one is shown at a time, and a recap."""

from __future__ import annotations

from collections.abc import Callable

import streamlit as st

from mlecore import export
from mlecore.export import Scripts
from mlecore.ui import controls, exercises, links, syllabus
from mlecore.ui.display import presenting
from mlecore.ui.frame import explained, frame, go_to, style, visiting
from mlecore.ui.glossary import linked

Step = Callable[[], None]

# Streamlit keeps the scroll position, so "Next" would land at the foot of the new step.
# Naming the step makes the script run again.
_TO_THE_TOP = "<script>document.querySelector('[data-testid=stMain]').scrollTo(0, 0) // {step}</script>"


class Lesson:
    def __init__(self, key: str) -> None:
        self.key = key
        self._steps: dict[str, tuple[str, Step]] = {}
        self._scripts: Callable[[], Scripts] | None = None

    def step(self, key: str, title: str) -> Callable[[Step], None]:
        """Decorates the function that draws a step. `key` is its name in links."""
        return lambda draw: self._steps.update({key: (title, draw)})

    def recap(self, *points: str) -> None:
        """The last step: what to remember, and an exercise or two."""

        @self.step("recap", "Recap")
        def draw() -> None:
            st.subheader("What to remember", anchor=False)
            st.markdown("\n".join(f"- {linked(point)}" for point in points))
            exercises.after_lesson(self.key)

    def code(self, scripts: Callable[[], Scripts]) -> None:
        """Offer scripts that reproduce this step's figures. They are made only when asked for."""
        self._scripts = scripts

    def run(self) -> None:
        frame(self.key)
        st.fragment(self._draw)()

    def _draw(self) -> None:
        self._scripts = None
        with visiting(self.key) as view:
            if view.opening:
                st.session_state["presenting"] = view.take("present", lambda text: ["0", "1"].index(text)) == 1
            titles = {key: title for key, (title, _) in self._steps.items()}
            step = controls.segments("step", "Step", titles, hide_label=True)
            with st.container(key="step"), explained():
                self._steps[step][1]()
                view.close()
            self._footer(step, view)
            if presenting():
                # With an element beside it, the style belongs to this fragment and leaves with it.
                st.html(style("presenting.css") + "<span></span>")
            if st.session_state.get("next"):
                st.html(_TO_THE_TOP.format(step=step), unsafe_allow_javascript=True)

    def _footer(self, step: str, view: links.View) -> None:
        keys = list(self._steps)
        with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="footer"):
            if step != keys[-1]:
                following = keys[keys.index(step) + 1]
                label = f"Next: {self._steps[following][0]}"
                st.button(label, type="primary", on_click=controls.assign, args=("step", following), key="next")
            elif page := syllabus.after(self.key):
                go_to(page, f"**Next: {syllabus.PAGES[page].title}**")
            sharing = st.toggle("Share this view", key="sharing")
            showing_code = self._scripts is not None and st.toggle("Show the code", key="showing_code")
            if st.toggle("Present", key="presenting", persist_state="session"):
                view.shown["present"] = "1"
        if sharing:
            with explained():
                _share(view)
        if showing_code and self._scripts:
            with explained():
                _show_code(self._scripts())


def _share(view: links.View) -> None:
    st.container(key="link").code(f"{st.context.url or ''}?{view.query()}", language=None, wrap_lines=True)
    if view.private:
        st.caption("Your own table never goes into a link, so this one opens the step with its usual data.")
    else:
        st.caption("This link restores the step, the data and your guess. It follows your changes while it is shown.")


def _show_code(scripts: Scripts) -> None:
    python, r = st.tabs(["Python", "R"])
    python.code(scripts.python, language="python")
    r.code(scripts.r, language="r")
    if (data := scripts.data) is not None:
        label = f"Download {export.DATA_FILE}, which the scripts read"
        st.download_button(label, lambda: export.csv_bytes(data), export.DATA_FILE, "text/csv", on_click="ignore")
