"""The linked view of a regression: a scatter with the guessed curve, and the response's distribution sideways."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlecore.charts import palette
from mlecore.charts.expression import Expr, choose
from mlecore.charts.figure import Figure
from mlecore.charts.linked import LinkedView
from mlecore.charts.panel import Axis, Panel
from mlecore.inference import landscape
from mlecore.inference.fit import Fit
from mlecore.inference.landscape import Landscape
from mlecore.inference.windows import Window
from mlecore.models import Response

_MOST_DOTS = 1000
_MOST_RESIDUALS = 100
_STATIONS = np.array([0.14, 0.38, 0.62, 0.86])
_SIDEWAYS_SHARE = 0.11


def regression_view(fit: Fit, x_label: str, y_label: str, on_link_scale: bool = False, name: str = "guess") -> Figure:
    """The linked view of a fit with an intercept, one numeric predictor and no offset."""
    return line_view(
        landscape.of_regression(fit), fit.regression_model.response, x_label, y_label, on_link_scale, name=name
    )


def line_view(
    hill: Landscape,
    response: Response,
    x_label: str,
    y_label: str,
    on_link_scale: bool = False,
    start: Sequence[float] | None = None,
    ranges: Sequence[Window] | None = None,
    name: str = "guess",
) -> Figure:
    """As `regression_view`, from a landscape, which need not have a peak."""
    view = LinkedView(name, hill, start, ranges)
    x = Axis.around(x_label, hill.rows["v"], 0.06)
    view.read_out()
    _draw_scatter(view, response, x, y_label, on_link_scale)
    view.contributions(x, "v")
    if response.name == "normal":
        # A change of σ stretches the surface without moving its contours.
        view.surface(steepness=(view.canvas.value(hill.peak[2]) / view.guess[2]) ** 2)
    else:
        view.surface(regions=not response.extra and hill.cov is not None)
    return view.figure(
        "A scatter of the data with the guessed curve, each observation's log-density, and the log-likelihood over the "
        "intercept and slope."
    )


def pair_view(fit: Fit, pair: Sequence[str], name: str = "pair") -> Figure:
    """The surface alone, over any two coefficients of a regression. The other coefficients follow their ridge."""
    view = LinkedView(name, landscape.of_regression(fit, pair))
    view.read_out()
    view.surface(height=300)
    return view.figure("The log-likelihood over two of the coefficients.")


def _observed(rows: Landscape) -> Any:
    """The response on the scale of its mean: successes become proportions."""
    return rows.rows["y"] / rows.rows.get("trials", rows.constants.get("trials", 1.0))


def _draw_scatter(view: LinkedView, response: Response, x: Axis, y_label: str, on_link_scale: bool) -> None:
    canvas, hill = view.canvas, view.landscape
    dots, marked = hill.thinned(_MOST_DOTS), hill.thinned(_MOST_RESIDUALS)

    def observed(rows: Landscape) -> Any:
        with np.errstate(divide="ignore"):
            return response.link(_observed(rows)) if on_link_scale else _observed(rows)

    def expected(at: Any, a: Any, b: Any, *_: Any) -> Any:
        return a + b * at if on_link_scale else response.mean(a + b * at)

    fitted = expected(dots.rows["v"], *(hill.peak or view.start))
    label = f"{response.link_name}({y_label})" if on_link_scale else y_label
    y = Axis.around(label, np.append(observed(dots), fitted), 0.1)
    notes = [f"{len(dots.weights):,} of {len(hill.weights):,} shown"] * (dots is not hill)
    notes += ["edge dots are infinite here"] * (not np.isfinite(observed(dots)).all())
    title = "The data under your guess" + (f" ({'; '.join(notes)})" if notes else "")
    panel = canvas.panel(Axis(None, x.low, x.high), y, title, height=200)
    at, value = canvas.table(at=marked.rows["v"], value=np.clip(observed(marked), y.low, y.high))
    panel.segments(at, value, at, expected(at, *view.guess), palette.GUESS, pinned=True, strokeWidth=1, opacity=0.45)
    diameter, opacity = (7, 0.85) if len(dots.weights) <= 200 else (4, 0.5)
    panel.cloud(dots.rows["v"], observed(dots), palette.DATA, diameter, opacity)
    view.key("Data", palette.DATA, "dot")
    if not on_link_scale and _observed(hill).tolist() == hill.rows["y"].tolist():
        _draw_sideways(view, response, panel)
    along = canvas.sweep(panel.x, 41)
    if hill.peak:
        panel.line(along, expected(along, *map(canvas.value, hill.peak[:2])), palette.MAXIMUM, strokeWidth=1.8)
    panel.line(along, expected(along, *view.guess), palette.GUESS, strokeWidth=3)


def _draw_sideways(view: LinkedView, response: Response, panel: Panel) -> None:
    """The distribution of the response at a few values of the predictor, all on one scale."""
    canvas, hill, x, y = view.canvas, view.landscape, panel.x_axis, panel.y_axis
    stations = x.low + _STATIONS * (x.high - x.low)
    if response.family.discrete:
        values = np.arange(max(0, math.ceil(y.low)), y.high, math.ceil((y.high - y.low) / 30))
    else:
        # The first and last values get no height, which closes each bell along its own station.
        values = np.linspace(max(y.low, response.family.support.lower), y.high, 50)
    known = {name: hill.constants[name] for name in ("trials",) if name in hill.constants}

    def density(value: Any, at: Any, a: Any, b: Any, *extra: Any) -> Any:
        sent = canvas.send(known) if isinstance(value, Expr) else known
        with np.errstate(all="ignore"):
            return np.exp(response.logpdf(value, a + b * at, *extra, **sent))

    grid = np.repeat(stations, len(values)), np.tile(values, len(stations))
    inner = response.family.discrete | ((grid[1] > values[0]) & (grid[1] < values[-1]))
    tallest = density(grid[1], grid[0], *(hill.peak or view.start))[inner].max()
    stretch = canvas.value(_SIDEWAYS_SHARE * (x.high - x.low) / max(tallest, 1e-300))
    at, value, drawn = canvas.table(at=grid[0], value=grid[1], drawn=inner)
    reach = at + stretch * choose(drawn, density(value, at, *view.guess), 0)
    panel.vertical(stations, palette.DATA, strokeWidth=0.6, opacity=0.6)
    if response.family.discrete:
        thickness = np.clip(0.6 * panel.height / canvas.value(len(values)), 2, 7)
        panel.segments(at, value, reach, value, palette.GUESS, strokeWidth=thickness, opacity=0.55)
    else:
        panel.line(
            reach, value, palette.GUESS, at, strokeWidth=1.3, interpolate="basis", fill=palette.GUESS, fillOpacity=0.15
        )
