"""The linked view of a log-density that a visitor typed."""

import numpy as np

from mlecore.charts import palette
from mlecore.charts.expression import only
from mlecore.charts.figure import Figure
from mlecore.charts.linked import LinkedView
from mlecore.charts.panel import Axis
from mlecore.lessons.optimizers.typed import TypedFit

_MOST_BARS = 40


def typed_view(typed: TypedFit, label: str) -> Figure:
    hill = typed.landscape
    view = LinkedView("guess", hill)
    y, n = hill.rows["y"], hill.weights.sum()
    across = Axis.around(label, np.append(y, [y[0] - 0.5, y[-1] + 0.5] * typed.whole), 0.06)
    if typed.whole:
        edges = np.arange(y[0] - 0.5, y[-1] + (width := np.ceil((np.ptp(y) + 1) / _MOST_BARS)), width)
        grid = np.unique(np.linspace(y[0], y[-1], 161).round())
    else:
        edges = np.histogram_bin_edges(y, int(np.clip(3 * np.sqrt(n), 5, _MOST_BARS)))
        grid = np.linspace(across.low, across.high, 161)
    heights = np.histogram(y, edges, weights=hill.weights)[0] / (n * np.diff(edges))
    with np.errstate(over="ignore"):
        best = np.exp(hill.term({"y": grid}, *hill.peak))
    drawn = np.isfinite(best)
    top = 1.25 * np.clip(best[drawn].max(initial=0), heights.max(), 2 * heights.max())
    view.read_out()
    up = Axis("probability" if typed.whole else "density", 0, top)
    panel = view.canvas.panel(Axis(None, across.low, across.high), up, "The data under your guess", height=165)
    panel.rectangles(edges[:-1], 0, edges[1:], heights, palette.DATA)
    view.key("Data", palette.DATA, "block")
    with view.canvas.answer():
        panel.line(grid[drawn], best[drawn], palette.MAXIMUM, strokeWidth=1.8)
    (along,) = view.canvas.table(along=grid)
    height = np.exp(hill.term({"y": along}, *view.guess))
    along, height = only(~np.isnan(height), along, height)
    panel.line(along, height, palette.GUESS, strokeWidth=3)
    view.contributions(across, "y")
    view.hill()
    return view.figure("The data with your density over them, each observation's term, and the log-likelihood.")
