"""Charts of the slow ways to a maximum: multiplying, taking logs, searching a grid and following the slope."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mlecore import formatting
from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import Expr, choose, only, totals
from mlecore.charts.figure import Figure
from mlecore.charts.linked import LinkedView, Scale, title_of
from mlecore.charts.panel import Axis
from mlecore.inference import landscape
from mlecore.inference.fit import Fit
from mlecore.inference.landscape import Landscape
from mlecore.inference.surface import curve
from mlecore.inference.windows import Window, windows
from mlecore.lessons.by_hand import Grid, running_loglik

MOST_ADDED = 50
_MOST_LISTED = 10
_MOST_GRID_DOTS = 150


def product_table(fit: Fit, start: Sequence[float] | None, label: str = "value") -> Figure:
    """The linked view with the data as a table of factors, which follows the guess."""
    model = fit.sample_model
    view = LinkedView("guess", landscape.of_sample(fit), start, discovery=True)
    canvas, listed = view.canvas, model.y[:_MOST_LISTED]
    view.read_out("likelihood", "relative")
    # One row each for the heading, the rest of the data and the total.
    rows = Axis(None, -max(len(listed), 5) - 2.8, 0.5)
    table = canvas.panel(Axis(None, 0, 1), rows, "Multiply down the column", height=260)
    size = {"fontSize": (17 if len(listed) < 6 else 13) * canvas.zoom, "align": "right"}
    columns = np.array([0.3, 0.85])
    measure = "probability" if model.family.discrete else "density"
    table.text(columns, 0, np.array([label[:16], f"its {measure}"]), fontWeight=600, **size)
    line, y, words = canvas.table(
        line=-1 - np.arange(len(listed)), y=listed, words=[formatting.number(v, 7) for v in listed]
    )
    term = model.family.logpdf(y, *view.guess, **canvas.send(view.landscape.constants))
    table.text(columns[0], line, words, **size)
    table.text(columns[1], line, text.join(choose(line < -1, "× ", ""), text.from_log(term, 3)), **size)
    more = fit.n - len(listed)
    table.text(columns[1], -len(listed) - 1, f"× {more:,} more" if more else "", **size)
    last = -len(listed) - 1.2 - bool(more)
    table.horizontal(np.array([-0.5, last + 0.6]), palette.DATA, strokeWidth=1)
    table.text(columns[1], last, text.join("= ", text.from_log(view.loglik, 3)), fontWeight=600, **size)
    view.hill(scale="likelihood")
    return view.figure("A table of each observation's probability under your guess, beside their product.")


def one_at_a_time(fit: Fit, label: str) -> Figure:
    """The relative likelihood of the first parameter as observations arrive."""
    model = fit.sample_model
    canvas, count = Canvas("added"), min(fit.n, MOST_ADDED)
    hill = landscape.of_sample(fit).along(0)
    # Wide enough for the curve of the first observation, which is about √n times as wide as the last.
    (window,) = windows(hill, drop=4.5 * fit.n)
    values = window.nodes(hill.peak[0], (window.high - window.low) / np.sqrt(count), 91)
    loglik = running_loglik(fit, count, values)
    relative = np.exp(loglik - loglik.max(axis=1, keepdims=True))
    order = np.arange(1, count + 1)
    used = canvas.control("observations", 1, Axis("", 1, max(count, 2), whole=True))
    canvas.button("Add one", (used, np.minimum(used + 1, used.track.high)))
    canvas.button("Back to one", (used, 1))
    used_now = np.minimum(used, canvas.value(count))

    y = model.y[:count]
    x_axis = Axis("observation", 0.5, count + 0.5, whole=True)
    data = canvas.panel(x_axis, Axis.around(label, y, 0.1, model.family.discrete), "Drag sideways to take in more data")
    index, value = canvas.table(index=order, value=y)
    data.dots(index, value, palette.DATA, size=80, opacity=choose(index <= used, 1, 0.2))
    data.vertical(used_now + 0.5, palette.GUESS)
    data.drag(used)

    x_axis = Axis(title_of(hill.parameters[0]), window.low, window.high)
    curves = canvas.panel(x_axis, Axis("likelihood ÷ its maximum", 0, 1.05), "The likelihood so far", 1)
    index, value, height = canvas.table(
        index=np.repeat(order, len(values)), value=np.tile(values, count), height=relative.ravel()
    )
    before = only(index == np.maximum(used_now - 1, 1), value, height)
    curves.line(
        before[0],
        before[1],
        palette.DATA,
        strokeWidth=1.5,
        strokeDash=palette.DASHED,
    )
    now = only(index == used_now, value, height)
    curves.area(now[0], now[1], palette.MAXIMUM)
    curves.line(now[0], now[1], palette.MAXIMUM)
    index, newest = canvas.table(index=order, newest=[formatting.number(v, 7) for v in y])
    canvas.readout("Observations so far", text.join(used_now, " of ", canvas.value(f"{fit.n:,}")), "observations")
    canvas.readout("Newest value", only(index == used_now, newest)[0])
    canvas.legend(
        ("Data, pale until counted", palette.DATA, "dot"),
        ("With the newest", palette.MAXIMUM, "line"),
        ("Before it", palette.DATA, "dashed"),
    )
    return canvas.figure("The observations in order, and the relative likelihood of those taken in so far.")


def on_scales(hill: Landscape, start: Sequence[float] | None, *scales: Scale, discovery: bool = False) -> Figure:
    """One guess on several curves, side by side."""
    view = LinkedView("guess", hill, start, discovery=discovery)
    view.read_out("likelihood", "log")
    for column, scale in enumerate(scales):
        view.curve(scale, column, 240)
    view.offer_maximum()
    return view.figure("The likelihood and its logarithm, with one guess on each curve.")


def grid_view(hill: Landscape, window: Window, grid: Grid) -> Figure:
    """The grid's points on the curve, and a close-up of the best of them beside the true peak."""
    canvas, parameter = Canvas("grid"), hill.parameters[0]
    best = int(grid.best(1)[0])
    near = grid.values[max(best - 3, 0) : best + 4]
    close = Window(min(near[0], hill.peak[0]), max(near[-1], hill.peak[0])) if len(near) > 1 else window
    every = -(-len(grid.values) // _MOST_GRID_DOTS)
    titles = "The grid" + (f" (1 point in {every} shown)" if every > 1 else ""), "Close to the top"
    for column, (shown, skip) in enumerate(((window, every), (close, 1))):
        values, loglik = curve(hill, shown)
        relative, tried = np.exp(loglik - hill.top), np.exp(grid.loglik - hill.top)
        y = Axis.around("likelihood ÷ its maximum", [relative.min(), tried[best], 1], 0.1)
        panel = canvas.panel(Axis.around(title_of(parameter), values, 0.02), y, titles[column], column, 230)
        panel.line(values, relative, palette.MAXIMUM, strokeWidth=1.5)
        inside = np.flatnonzero((grid.values >= shown.low) & (grid.values <= shown.high))[::skip]
        panel.dots(grid.values[inside], tried[inside], palette.DATA, size=60 if column else 22)
        panel.peak_marker(hill.peak[0], 1)
        panel.guess_marker(grid.values[best], tried[best], size=110)
    canvas.legend(("Tried", palette.DATA, "dot"), ("Best on the grid", palette.GUESS, "dot"))
    with canvas.answer():
        canvas.legend(("Maximum", palette.MAXIMUM, "diamond"))
    return canvas.figure("The likelihood with the grid's points on it, and a close-up of the top.")


def tangent_view(hill: Landscape, start: Sequence[float] | None = None, discovery: bool = False) -> Figure:
    """The tangent at the guess, beside that tangent's slope. With `discovery` the curvature is left for later."""
    view = LinkedView("guess", hill, start, discovery=discovery)
    canvas, (guess,), (window,) = view.canvas, view.guess, view.ranges
    parameter, span = hill.parameters[0], window.high - window.low
    step = canvas.value(span * 1e-4)
    # Differences are taken just inside the parameter's range, so that they exist at its ends too.
    lowest, highest = canvas.value(parameter.domain.lower), canvas.value(parameter.domain.upper)
    step = np.minimum(step, 1e-3 * np.maximum(np.minimum(guess - lowest, highest - guess), step))
    centre = np.clip(guess, lowest + step, highest - step)
    before, at, after = (view.weight * hill.term(view.row, centre + shift * step) for shift in (-1, 0, 1))
    height, rise, bend = totals(view.weight * hill.term(view.row, guess), after - before, after - 2 * at + before)
    score, curvature = rise / (2 * step), bend / step**2
    canvas.readout("Log-likelihood", text.fixed(height))
    canvas.readout("Slope", _without_noise(score, canvas.value(1e-4 / span * hill.weights.sum() ** 0.5)))
    if not discovery:
        canvas.readout("Curvature", _without_noise(curvature, canvas.value(1e-2 / span**2), 3))
    hilltop = view.curve("log", 0)
    reach = canvas.value(0.2 * span)
    hilltop.segments(
        guess - reach, height - reach * score, guess + reach, height + reach * score, palette.GUESS, strokeWidth=2.5
    )

    values = window.nodes(hill.peak[0], np.inf, 121)
    with np.errstate(invalid="ignore"):
        scores = (view.condensed.loglik(values + span * 1e-5) - view.condensed.loglik(values - span * 1e-5)) / (
            span * 2e-5
        )
    values, scores = values[np.isfinite(scores)], scores[np.isfinite(scores)]
    usual = np.clip(scores, -3 * np.median(np.abs(scores)), 3 * np.median(np.abs(scores)))
    slopes = canvas.panel(view.axes[0], Axis.around("slope", np.append(usual, 0), 0.1), "The slope of that curve", 1)
    slopes.line(values, scores, palette.MAXIMUM)
    view.cover(slopes)
    slopes.horizontal(0, palette.DATA, strokeWidth=1)
    with canvas.answer():
        slopes.vertical(hill.peak[0], palette.MAXIMUM, strokeDash=palette.DOTTED)
        slopes.text(hill.peak[0], slopes.y.high, "the maximum", align="left", dx=5, dy=10)
    view.offer_maximum()
    slopes.guess_marker(guess, choose(np.isnan(score), 0, score))
    slopes.drag(guess)
    return view.figure("The log-likelihood with its tangent at your guess, beside that tangent's slope.")


def _without_noise(value: Expr, noise: Expr, digits: int = 4) -> Expr:
    return choose(np.isfinite(value), text.number(choose(abs(value) < noise, 0, value), digits), "none")
