"""Searches replayed on their hill, beside the curve that each step implies and the distance still to go."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.drag import Control
from mlecore.charts.expression import Expr, choose, only
from mlecore.charts.figure import Figure
from mlecore.charts.linked import title_of
from mlecore.charts.lookup import beside
from mlecore.charts.panel import Axis, Panel
from mlecore.formatting import fixed, number
from mlecore.lessons.optimizers.paths import CROSS, drawn_in, on_frame, outline
from mlecore.lessons.optimizers.problems import Problem
from mlecore.lessons.optimizers.race import BUDGET, SMALLEST_GAP, Race, gap_text
from mlecore.lessons.optimizers.replay import Replay
from mlecore.optimize.trail import Run, Step, Stop

# Colour, swatch and width. Orange and blue already mean the current guess and the maximum.
_LOOKS = (
    (palette.EXTRA, "line", 2.0),
    (palette.INK, "line", 2.0),
    (palette.RIVAL, "line", 2.0),
    (palette.INK, "dashed", 1.6),
    (palette.DATA, "line", 1.0),
)
_MOST_DOTS = 200
_MOST_CROSSES = 60


def race_view(race: Race, followed: str, name: str, movable: bool = False, finished: bool = True) -> Figure:
    """The replay of the run called `followed`. The others keep pace with it, evaluation for evaluation.

    With `movable`, the first controls are a start, for Python to race from, and the result waits for a prediction.
    """
    problem, canvas = race.problem, Canvas(name, discovery=movable)
    axes = _axes(problem)
    starts = _starts(canvas, problem) if movable else []
    view = _View(canvas, race, followed, finished)
    hill = view.hill(axes, "press to choose a start" if movable else "")
    if movable:
        canvas.button("Show the result", (canvas.shown, 1), phase="before")
        height = starts[1] if len(starts) > 1 else hill.y.low
        hill.dots(starts[0], height, palette.INK, True, shape="triangle-up", size=130 * canvas.zoom)
        hill.text(starts[0], height, "start", dx=-9, dy=-7, align="right")
        hill.drag(starts[0], starts[1] if len(starts) > 1 else None)
    if len(axes) > 2:
        view.third_parameter(axes[2])
    view.data()
    view.distances()
    canvas.legend(*view.keys)
    with canvas.answer():
        canvas.legend(("Maximum", palette.MAXIMUM, "diamond"), ("Best fit, over the data", palette.MAXIMUM, "line"))
    return canvas.figure(
        "The path of each search over the log-likelihood, the data with the curve at the current step, and the "
        "distance below the maximum against the number of evaluations."
    )


def start_only(problem: Problem, name: str) -> Figure:
    """Just the controls of a movable `race_view`, which must be read before its race can be run."""
    canvas = Canvas(name, discovery=True)
    _starts(canvas, problem)
    canvas.panel(Axis(None, 0, 1), Axis(None, 0, 1))
    return canvas.figure("")


def _axes(problem: Problem) -> list[Axis]:
    return [Axis(title_of(p), w.low, w.high) for p, w in zip(problem.parameters, problem.windows, strict=True)]


def _starts(canvas: Canvas, problem: Problem) -> list[Control]:
    chosen = zip(problem.parameters, problem.start, _axes(problem), strict=True)
    return [canvas.control(f"start {p.symbol}", value, axis, p.domain, slider=False) for p, value, axis in chosen]


def _charged(run: Run) -> Run:
    """The last step bears the evaluations that the search spent in deciding to stop."""
    return replace(run, steps=(*run.steps[:-1], replace(run.steps[-1], evaluations=run.evaluations)))


class _View:
    def __init__(self, canvas: Canvas, race: Race, followed: str, finished: bool) -> None:
        self.canvas, self.race, self.problem = canvas, race, race.problem
        self.followed = followed
        peak = self.problem.landscape.peak
        # Without a race there is still a picture, on which to choose a better start.
        self.runs = {label: _charged(run) for label, run in race.runs.items()}
        self.run = self.runs.get(followed) or Run("", (Step(peak, -np.inf, 1),), 0, 0, Stop.UNDEFINED)
        most = max([run.evaluations for run in race.runs.values()] + [10])
        self.cost = Axis("evaluations of the log-likelihood", 1, 1.4 * most, log=True)
        self.shown = canvas.value(bool(race.runs))
        steps = self.run.steps
        self.replay = Replay(
            canvas, self.run.iterations, f"{followed} {steps[0].point} {self.run.iterations}", finished
        )
        # At the last step every run is shown to its end.
        spent = [step.evaluations for step in steps[:-1]] + [BUDGET]
        (self.clock,) = self.replay.now(clock=spent)
        self.point = self.replay.now(**{f"p{i}": [step.point[i] for step in steps] for i in range(len(peak))})
        self.keys = [(label, *look[:2]) for label, look in zip(race.runs, _LOOKS, strict=False)]
        self.keys += [("This step", palette.GUESS, "dot")]
        self._read_out()

    def _read_out(self) -> None:
        canvas, steps = self.canvas, self.run.steps
        gaps = [self.problem.landscape.top - step.loglik for step in steps]
        cost, loglik, gap, place = self.replay.now(
            cost=[step.evaluations for step in steps],
            loglik=["not a number" if np.isnan(step.loglik) else fixed(step.loglik) for step in steps],
            gap=list(map(gap_text, gaps)),
            place=[", ".join(map(number, step.point)) if self.race.runs else "–" for step in steps],
        )
        symbols = ", ".join(parameter.symbol for parameter in self.problem.parameters)
        canvas.readout(
            text.join(canvas.value(f"{self.followed}, step "), self.replay.step, ": ", symbols), place, "place"
        )
        canvas.readout("Log-likelihood", loglik)
        canvas.readout("Below the maximum by", gap, "below")
        canvas.readout("Evaluations so far", cost, "evaluations")

    def _paths(self, panel: Panel, place: Any) -> None:
        """Each run in full but faint, and in full colour as far as it has come. `place` maps steps to x and y."""
        for (label, run), (colour, swatch, width) in zip(self.runs.items(), _LOOKS, strict=False):
            x, y = drawn_in(panel, *place(run.steps))
            x, y, cost = self.canvas.table(x=x, y=y, cost=[step.evaluations for step in run.steps])
            style = {"strokeJoin": "round", "strokeDash": palette.DASHED if swatch == "dashed" else [1, 0]}
            bold = self.canvas.value(width * (1.5 if label == self.followed else 1))
            with self.canvas.answer():
                panel.line(x, y, colour, strokeWidth=1, opacity=0.18, **style)
            x, y = only(cost <= self.clock, x, y)
            panel.line(x, y, colour, strokeWidth=bold, **style)
            # A search that takes no step has no path, and must still be seen.
            stuck = np.array(place(run.steps))[:, : int(run.iterations == 0)]
            panel.dots(stuck[0], stuck[1], colour, pinned=True, size=200, shape="square")

    def _marker(self, panel: Panel, place: Any) -> None:
        """Where the followed run stands: on the frame, and hollow, while it is beyond it."""
        x, y = place(self.run.steps)
        pinned = on_frame(panel, x, y)
        inside = np.isclose(pinned[0], x) & np.isclose(pinned[1], y)
        at_x, at_y, seen = self.replay.now(x=pinned[0], y=pinned[1], inside=inside)
        ring: dict[str, Any] = {
            "stroke": choose(seen, Expr("background"), palette.GUESS),
            "fillOpacity": seen,
            "opacity": self.shown,
        }
        panel.guess_marker(at_x, at_y, size=85 * self.canvas.zoom, **ring)
        aside = beside(panel, at_x) | {"dy": choose(panel.y.position(at_y) > 0.5, 14, -16)}
        panel.clear_text(at_x, at_y, choose(seen | ~self.shown, "", "off the picture"), **aside)

    def hill(self, axes: list[Axis], invitation: str) -> Panel:
        problem, top = self.problem, self.problem.landscape
        held = f" at {problem.parameters[2].symbol} = {number(top.peak[2])}" if len(axes) > 2 else ""
        title = f"Log-likelihood{held}" + (f": {invitation}" if invitation else "")
        if len(axes) == 1:
            values, heights = problem.outline
            up = Axis.around("log-likelihood", heights, 0.12)
            panel = self.canvas.panel(axes[0], up, title, height=270)
            panel.line(values, np.maximum(heights, 2 * up.low - up.high), palette.MAXIMUM, opacity=0.7)
        else:
            panel = self.canvas.panel(axes[0], axes[1], title, height=270 if len(axes) == 2 else 190)
            fills, edges = problem.contours
            panel.polygons(fills.x, fills.y, palette.MAXIMUM, fills.line, fillOpacity=0.055)
            panel.line(edges.x, edges.y, palette.MAXIMUM, edges.line, strokeWidth=0.7, opacity=0.55)
            self._forbidden(panel)

        def place(steps: tuple[Step, ...]) -> tuple[np.ndarray, np.ndarray]:
            return tuple(np.array([(*step.point, step.loglik)[:2] for step in steps]).T)

        self._paths(panel, place)
        panel.peak_marker(*(*top.peak, top.top)[:2])
        self._thoughts(panel)
        self._marker(panel, place)
        return panel

    def _forbidden(self, panel: Panel) -> None:
        parameter = self.problem.parameters[1]
        if panel.y_axis.low < parameter.domain.lower:
            panel.rectangles(panel.x.low, panel.y.low, panel.x.high, parameter.domain.lower, palette.DATA, opacity=0.2)
            panel.text(panel.x.value(0.5), panel.y_axis.low / 2, f"{parameter.symbol} < 0: the log-likelihood is NaN")

    def _thoughts(self, panel: Panel) -> None:
        """What the followed method sees at this step, and the impossible points that it has tried."""
        canvas, now, numbered = self.canvas, self.replay.step, list(enumerate(self.run.steps))

        def table(rows: list[tuple[float, ...]]) -> list[Expr]:
            step, x, y = np.reshape(rows, (-1, 3)).T
            x, y = drawn_in(panel, x, y)
            return canvas.table(step=step, x=x, y=y)

        step, x, y = table([(i, *corner) for i, seen in numbered for corner in outline(self.problem, seen)])
        fill = canvas.value(0.14 * (len(self.point) > 1))
        x, y = only(step == now, x, y)
        panel.line(x, y, palette.GUESS, strokeWidth=1.6, fill=palette.GUESS, fillOpacity=fill)
        aims = [(i, *(*seen.aim, seen.loglik + seen.promised)[:2]) for i, seen in numbered if seen.aim]
        step, x, y = table(aims)
        x, y = only(step == now, x, y)
        panel.dots(x, y, palette.GUESS, shape="cross", size=90)
        floor = panel.y_axis.low + 0.04 * (panel.y_axis.high - panel.y_axis.low)
        tried = [(i, *(*point, floor)[:2]) for i, seen in numbered for point in seen.impossible][:_MOST_CROSSES]
        step, x, y = table(tried)
        x, y = only(step <= now, x, y)
        panel.dots(x, y, palette.INK, **CROSS)

    def third_parameter(self, axis: Axis) -> None:
        symbol = self.problem.parameters[2].symbol
        up = Axis(symbol, axis.low, axis.high)
        panel = self.canvas.panel(self.cost, up, f"{symbol}, which the surface cannot show", height=60)

        def place(steps: tuple[Step, ...]) -> tuple[np.ndarray, np.ndarray]:
            return np.array([step.evaluations for step in steps]), np.array([step.point[2] for step in steps])

        panel.horizontal(self.problem.landscape.peak[2], palette.MAXIMUM)
        self._paths(panel, place)
        self._marker(panel, place)

    def data(self) -> None:
        problem, canvas = self.problem, self.canvas
        y, peak, has_x = problem.rows["y"], problem.landscape.peak, "x" in problem.rows
        across = Axis.around(problem.labels[0], problem.rows.get("x", y), 0.04 if has_x or len(y) > 20 else 0.5)
        grid = np.linspace(across.low, across.high, 161)
        with np.errstate(all="ignore"):
            best = problem.curve(grid, *peak)
        up = Axis.around(problem.labels[1], y, 0.1) if has_x else Axis(problem.labels[1], 0, 1.5 * best.max())
        panel = canvas.panel(across, up, "The data at this step", column=1, height=80)
        if has_x:
            every = slice(None, None, -(-len(y) // _MOST_DOTS))
            panel.dots(problem.rows["x"][every], y[every], palette.DATA, size=12, opacity=0.6)
        elif len(y) > 20:
            heights, edges = np.histogram(y, "fd", density=True)
            panel.rectangles(edges[:-1], 0, edges[1:], heights, palette.DATA)
        else:
            panel.dots(y, 0, palette.DATA, pinned=True, size=60)
        with canvas.answer():
            panel.line(grid, best, palette.MAXIMUM, strokeWidth=1.8)
        (along,) = canvas.table(along=grid)
        height = problem.curve(along, *self.point)
        along, height = only(~np.isnan(height) & self.shown, along, height)
        panel.line(along, height, palette.GUESS)

    def distances(self) -> None:
        top = self.problem.landscape.top
        worst = max([top - run.steps[0].loglik for run in self.race.runs.values()] + [10])
        up = Axis("below the top", SMALLEST_GAP / 3, min(5 * worst, 1e12), log=True)
        panel = self.canvas.panel(self.cost, up, "Distance below the maximum: drag to replay", 1, 116)

        def place(steps: tuple[Step, ...]) -> tuple[np.ndarray, np.ndarray]:
            gaps = np.nan_to_num([top - step.loglik for step in steps], nan=1e300)
            return np.array([step.evaluations for step in steps]), np.maximum(gaps, SMALLEST_GAP)

        self._paths(panel, place)
        self._marker(panel, place)
        self.replay.scrub(panel, place(self.run.steps)[0])
