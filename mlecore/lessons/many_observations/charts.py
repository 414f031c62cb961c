"""Charts of the slow ways to a maximum: multiplying, taking logs, searching a grid and following the slope."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlecore import formatting
from mlecore.charts import landscape, palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import choose, only
from mlecore.charts.figure import Figure
from mlecore.charts.landscape import Landscape
from mlecore.charts.linked import LinkedView, Scale, title_of
from mlecore.charts.panel import Axis
from mlecore.charts.surface import curve
from mlecore.charts.windows import Window, windows
from mlecore.inference.fit import Fit
from mlecore.lessons.many_observations.by_hand import Grid, running_loglik

MOST_ADDED = 50
_MOST_LISTED = 10
_MOST_GRID_DOTS = 150


def product_table(fit: Fit, start: Sequence[float] | None, label: str = "value") -> Figure:
    """The linked view with the data as a table of factors, which follows the guess."""
    model = fit.built_in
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
    term = view.landscape.term({**canvas.send(view.landscape.constants), "y": y}, *view.guess)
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
    model = fit.built_in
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
    index, value, height = canvas.table(index=order[:, None], value=values, height=relative)
    before = only(index == np.maximum(used_now - 1, 1), value, height)
    curves.line(before[0], before[1], palette.DATA, strokeWidth=1.5, strokeDash=palette.DASHED)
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


def without_constant(hill: Landscape, constant: float) -> Figure:
    """The log-likelihood of the only parameter, and the same with `constant` left out."""
    view = LinkedView("guess", hill)
    canvas, (guess,) = view.canvas, view.guess
    values, heights = curve(hill, view.ranges[0])
    up = Axis.around("log-likelihood", [hill.top - 9, hill.top - constant], 0.08)
    panel = canvas.panel(view.axes[0], up, "Drag along the curves", height=250)
    panel.vertical(guess, palette.GUESS, strokeDash=palette.DOTTED)
    for label, shift, colour, swatch in (
        ("With the constant", 0.0, palette.MAXIMUM, "line"),
        ("Without it", -constant, palette.RIVAL, "dashed"),
    ):
        height = view.loglik + canvas.value(shift)
        dashes: dict[str, Any] = {"strokeDash": palette.DASHED} if swatch == "dashed" else {}
        panel.line(values, np.maximum(heights + shift, up.low - 1e3), colour, **dashes)
        panel.peak_marker(hill.peak[0], hill.top + shift)
        panel.guess_marker(guess, height)
        canvas.readout(label, text.fixed(height))
        view.key(label, colour, swatch)
    canvas.readout("The constant", text.fixed(canvas.value(constant)))
    panel.drag(guess)
    view.offer_maximum()
    return view.figure("The log-likelihood with and without its constant: one curve at two heights.")
