"""Charts that put a log-likelihood beside something that it can be compared with."""

from typing import Any

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.drag import Control
from mlecore.charts.expression import choose, only
from mlecore.charts.figure import Figure
from mlecore.charts.lookup import MovingAxis, beside, entry
from mlecore.charts.outcomes import Outcomes, histogram
from mlecore.charts.panel import Axis, Panel
from mlecore.domains import Domain
from mlecore.inference.fit import Fit
from mlecore.lessons.uncertainty.comparisons import PERCENTILES, Company, Transformed

_UNITS = Axis("c, by which every value is multiplied", 1e-4, 100, log=True)
_LOOKUP = 200


def among_simulated(fit: Fit, label: str, found: Company) -> Figure:
    """The data beside one simulated sample, and the fit's log-likelihood among those of all the simulated samples."""
    canvas, model = Canvas("yardstick"), fit.built_in
    pick = canvas.control("simulated sample", PERCENTILES.size // 2, Axis("", 1, PERCENTILES.size, whole=True))
    c: Any = 1.0 if model.family.discrete else _units_control(canvas)
    shift = -canvas.value(fit.n) * np.log(c)
    real = canvas.value(fit.loglik) + shift
    canvas.readout("Your log-likelihood", text.fixed(real, 1), "loglik")
    canvas.readout("Simulated ones below it", f"{found.lower / found.logliks.size:.1%}", "lower")
    for parameter, value in zip(model.parameters, fit.theta, strict=True):
        canvas.readout(f"Estimate of {parameter.symbol}", text.number(canvas.value(value) * c), parameter.name)

    outcomes = Outcomes.around(model.family, label, model.y, fit.theta.tolist())
    edges, heights = histogram(model.y, outcomes)
    others = np.array([np.histogram(y, edges)[0] / (fit.n * np.diff(edges)) for y in found.samples])
    data = _data_panel(canvas, outcomes, edges, heights, others.max(), c, "The data, and one simulated sample")
    sample = np.arange(1, len(others) + 1)[:, None]
    at, *columns = canvas.table(at=sample, x=np.repeat(edges, 2)[1:-1], height=np.repeat(others, 2, axis=1))
    x, height = only(at == pick, *columns)
    data.line(x * c, height / c, palette.GUESS)

    across = Axis.around("maximum log-likelihood", [*found.logliks[[1, -2]], fit.loglik])
    counts, edges = np.histogram(found.logliks, np.linspace(across.low, across.high, 41))
    moving = MovingAxis(across.title, canvas.value(across.low) + shift, canvas.value(across.high) + shift)
    title = f"{found.logliks.size:,} simulated samples: drag to see one"
    pile = canvas.panel(moving, Axis(None, 0, 1.18 * counts.max()), title, 1, 280)
    left, right, count = canvas.table(left=edges[:-1], right=edges[1:], count=counts)
    pile.rectangles(left + shift, 0, right + shift, count, palette.GUESS, opacity=0.3)
    pile.vertical(real, palette.MAXIMUM, strokeWidth=3)
    pile.text(real, pile.y.high, "yours", align="left", dx=6, dy=8, fontWeight=600)
    pile.guess_marker(entry(canvas, found.shown, pick - 1) + shift, 0)
    nearest = 1 + np.abs(np.linspace(across.low, across.high, _LOOKUP)[:, None] - found.shown).argmin(1)
    pile.drag(pick, through=lambda place: entry(canvas, nearest, pile.x.position(place) * (_LOOKUP - 1)))
    canvas.legend(("Data", palette.DATA, "block"), ("Simulated from the fit", palette.GUESS, "line"))
    return canvas.figure("The data beside a simulated sample, and the log-likelihood among those of simulated samples.")


def after_transforming(found: Transformed, label: str) -> Figure:
    """The AIC gap between normal models of log y and of y, with and without the change of scale, against the units."""
    canvas, model = Canvas("units"), found.plain.built_in
    c = _units_control(canvas)
    growth = 2 * canvas.value(found.plain.n) * np.log(c)
    plain, restated = (canvas.value(fit.aic) + growth for fit in (found.plain, found.restated))
    logged = canvas.value(found.logged.aic)
    canvas.readout("AIC, normal for y", text.fixed(plain, 1), "plain")
    canvas.readout("AIC, normal for log y", text.fixed(logged, 1), "logged")
    canvas.readout("The same, restated for y", text.fixed(restated, 1), "restated")
    canvas.readout("As printed, AIC picks", choose(logged < plain, "log y", "y"), "verdict")

    def printed_gap(units: np.ndarray) -> np.ndarray:
        return found.logged.aic - found.plain.aic - 2 * found.plain.n * np.log(units)

    ends = np.array([_UNITS.low, _UNITS.high])
    gaps = canvas.panel(_UNITS, Axis.around("AIC gap", printed_gap(ends)), "The gap in AIC: drag the units", height=280)
    gaps.rectangles(_UNITS.low, gaps.y.low, _UNITS.high, 0, palette.DATA, opacity=0.12)
    gaps.text(_UNITS.high, gaps.y.high, "y looks better", align="right", dx=-5, dy=9)
    gaps.text(_UNITS.low, gaps.y.low, "log y looks better", align="left", dx=5, dy=-11)
    gaps.vertical(c, palette.GUESS, strokeDash=palette.DOTTED)
    gaps.line(ends, printed_gap(ends), palette.EXTRA, strokeWidth=3, strokeDash=palette.DASHED)
    gaps.horizontal(restated - plain, palette.DATA, strokeWidth=3)
    gaps.text(
        _UNITS.high, restated - plain, text.join("restated: ", text.fixed(restated - plain, 1)), align="right", dy=13
    )
    gaps.text(c, logged - plain, text.join("as printed: ", text.fixed(logged - plain, 1)), **beside(gaps, c))
    gaps.guess_marker(c, logged - plain)
    gaps.drag(c)

    outcomes = Outcomes.around(model.family, label, found.y, found.plain.theta.tolist())
    rivals = [(Outcomes(fit.built_in.family, outcomes.axis), list(fit.theta)) for fit in (found.plain, found.restated)]
    top = max(rival.tallest(theta) for rival, theta in rivals)
    data = _data_panel(canvas, outcomes, *histogram(found.y, outcomes), top, c, "Only the labels change", column=1)
    for (rival, theta), colour in zip(rivals, (palette.MAXIMUM, palette.RIVAL), strict=True):
        y, density = canvas.table(y=rival.grid(), density=rival.density(rival.grid(), theta))
        data.line(y * c, density / c, colour)
    canvas.legend(
        ("Data", palette.DATA, "block"),
        ("Normal for y", palette.MAXIMUM, "line"),
        ("Normal for log y", palette.RIVAL, "line"),
    )
    return canvas.figure("The difference in AIC between models of y and of log y as the units change, and both fits.")


def _units_control(canvas: Canvas) -> Control:
    return canvas.control("multiply the values by c", 1, _UNITS, Domain(_UNITS.low, _UNITS.high, True, True))


def _data_panel(
    canvas: Canvas, outcomes: Outcomes, edges: Any, heights: Any, room: float, c: Any, title: str, column: int = 0
) -> Panel:
    """A histogram whose axes follow the units, with `room` for what is drawn over it."""
    axis, top = outcomes.axis, 1.08 * max(room, heights.max())
    across = MovingAxis(axis.title, canvas.value(axis.low) * c, canvas.value(axis.high) * c, whole=axis.whole)
    panel = canvas.panel(across, MovingAxis(outcomes.measure, 0, canvas.value(top) / c), title, column, 280)
    gap = 0.03 * (edges[1] - edges[0])
    left, right, height = canvas.table(left=edges[:-1] + gap, right=edges[1:] - gap, height=heights)
    panel.rectangles(left * c, 0, right * c, height / c, palette.DATA)
    return panel
