"""Plays a recorded search back in the browser, one step at a time."""

from collections.abc import Sequence

import numpy as np

from mlecore.charts.canvas import Canvas
from mlecore.charts.drag import POINTER_X
from mlecore.charts.expression import Expr, as_expr, choose, only, vega
from mlecore.charts.figure import Part
from mlecore.charts.lookup import entry
from mlecore.charts.panel import Axis, Panel

_WHOLE_REPLAY_MS = 9000
_LONGEST_STEP_MS = 700
_NOTCHES = 300
# Like the pointer, the time must be read anew at each event.
_NOW = Expr("now()", POINTER_X.source)


class Replay:
    """A step slider with Play and Pause.

    If `finished` it begins at the last step, so that a still picture shows the whole search.
    """

    def __init__(self, canvas: Canvas, last: int, about: str, finished: bool) -> None:
        self.canvas = canvas
        steps, part = Axis("", 0, max(last, 1), whole=True), Part("replay", about=f"{about} {finished}")
        self.step = step = canvas.control("step", last * finished, steps, part=part)
        end, pace = canvas.value(last), canvas.value(min(_WHOLE_REPLAY_MS / max(last, 1), _LONGEST_STEP_MS))
        play, pause = canvas.button("Play"), canvas.button("Pause")
        first = choose(step < end, step, 0)
        # The step follows the clock, so a slow device skips steps and does not fall behind.
        began = canvas.signal("began", 0, (play, _NOW - first * pace))
        stop = {"merge": [{"source": "window", "type": "input"}, {"source": "view", "type": "pointerdown"}, pause]}
        ticks = {"type": "timer", "throttle": 30, "between": [play, stop]}
        frame = canvas.signal("frame", -1, (ticks, np.minimum(end, np.floor((_NOW - began) / pace))))
        step.on(play, first)
        step.on({"signal": canvas.shown.text}, choose(canvas.shown & canvas.value(not finished), end, step))
        canvas.shown.on({"signal": frame.text}, choose(frame == end, 1, canvas.shown))
        step.on({"signal": frame.text}, frame)

    def now(self, **columns: Sequence[float] | Sequence[str] | np.ndarray) -> list[Expr]:
        """Send a row for each step, and get each column's value at the current one."""
        sent = self.canvas.table(**columns)
        assert sent[0].source is not None
        # Vega-Lite keeps only the tables that a mark uses, so this one gets a mark with no rows.
        self.canvas.add_mark("point", {"x": only(as_expr(False), sent[0])[0]}, {})
        rows = f"data('{sent[0].source.data['name']}')"
        row = f"{rows}[min({{0}}, length({rows}) - 1)]"
        return [vega(f"(length({rows}) ? {row}.{name} : 0)", self.step) for name in columns]

    def scrub(self, panel: Panel, places: np.ndarray) -> None:
        """Let a drag across a panel with a log x axis choose the step. `places` holds each step's x."""
        notches = np.geomspace(panel.x_axis.low, panel.x_axis.high, _NOTCHES + 1)
        reached = np.maximum(np.searchsorted(places, notches, side="right") - 1, 0)
        panel.drag(self.step, through=lambda x: entry(self.canvas, reached, _NOTCHES * panel.x.position(x)))
