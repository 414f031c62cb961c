"""Data whose y has two humps, though its residuals are normal."""

from typing import Any

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import only
from mlecore.charts.figure import Figure
from mlecore.charts.panel import Axis
from mlecore.families import FAMILIES

_STEEPEST = 15
_BINS = 36

TWO_GROUPS_SLOPE = 10


def two_groups(n: int = 400) -> tuple[np.ndarray, np.ndarray]:
    """An x with two clusters, and a y that is normal around a line in it."""
    rng = np.random.default_rng(1)
    x = rng.normal(np.resize([2.0, 6.0], n), 0.5).round(2)
    return x, rng.normal(20 + TWO_GROUPS_SLOPE * x, 6).round(1)


def residuals_by_slope(x: Any, y: Any) -> Figure:
    """A line through the middle of the data at a whole slope, and the histogram of what it leaves."""
    canvas, slopes = Canvas("tilt"), np.arange(_STEEPEST + 1)
    slope = canvas.control("slope β", 0, Axis("", 0, _STEEPEST, whole=True))
    scatter = canvas.panel(
        Axis.around("x", x), Axis.around("y", y), "The data, and your line: drag upwards to tilt it", height=240
    )
    scatter.cloud(x, y, palette.DATA, 5, 0.6)
    along = canvas.sweep(scatter.x, 2)
    scatter.line(along, canvas.value(y.mean()) + slope * (along - canvas.value(x.mean())), palette.GUESS, strokeWidth=3)

    residuals = y - y.mean() - slopes[:, None] * (x - x.mean())
    edges = np.abs(residuals).max() * np.linspace(-1, 1, _BINS + 1)
    heights = np.array([np.histogram(row, edges, density=True)[0] for row in residuals])
    across, up = Axis("residual", edges[0], edges[-1]), Axis("density", 0, 1.1 * heights.max())
    shape = canvas.panel(across, up, "Its residuals, and the bell that fits them best", 1, 240)
    at, left, right, height = canvas.table(at=slopes[:, None], left=edges[:-1], right=edges[1:], height=heights)
    left, right, height = only(at == slope, left, right, height)
    shape.rectangles(left, 0, right, height, palette.DATA)
    (var_x, covariance), (_, var_y) = (map(canvas.value, row) for row in np.cov(x, y, bias=True))
    sigma = np.sqrt(var_y - 2 * slope * covariance + slope**2 * var_x)
    along = canvas.sweep(shape.x)
    shape.line(along, np.exp(FAMILIES["normal"].logpdf(along, 0, sigma)), palette.GUESS, strokeWidth=3)
    scatter.drag(y=slope, through=lambda height: _STEEPEST * scatter.y.position(height))
    canvas.readout("Spread of the residuals", text.number(sigma), "spread")
    canvas.legend(("Data", palette.DATA, "block"), ("Your guess", palette.GUESS, "line"))
    return canvas.figure("Two clusters of points with a line, beside the histogram of that line's residuals.")
