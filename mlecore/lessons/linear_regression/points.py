"""How a fitted line answers a moved point."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import choose
from mlecore.charts.figure import Figure
from mlecore.charts.lookup import MovingAxis
from mlecore.charts.panel import Axis
from mlecore.families import REGRESSIONS

_USUAL_AXES = (("intercept α", -6, 12), ("slope β", -1.5, 2.2))


def movable_points(points: Sequence[tuple[float, float]]) -> Figure:
    """A few points between 0 and 10 that can be dragged, with the line refitted in the browser."""
    canvas, axis = Canvas("points"), Axis("", 0, 10)
    moved = [
        (canvas.control(f"x{label}", x, axis, slider=False), canvas.control(f"y{label}", y, axis, slider=False))
        for label, (x, y) in zip("₁₂₃₄₅₆₇₈₉", points, strict=False)
    ]
    xs, ys = zip(*moved, strict=True)
    canvas.button("Put them back", *zip(xs + ys, np.transpose(points).ravel(), strict=True))
    line = Line.through(xs, ys)
    sigma = np.sqrt(line.residual_squares / line.n)
    loglik = sum(REGRESSIONS["normal"].logpdf(y, line.intercept + line.slope * x, sigma) for x, y in moved)
    exists, perfect = line.x_squares > 1e-12, sigma < 1e-9
    for label, value in (("Intercept", line.intercept), ("Slope", line.slope), ("Sigma", choose(perfect, 0, sigma))):
        canvas.readout(
            f"Fitted {label.lower()}".replace("sigma", "σ"), choose(exists, text.fixed(value), "not identified"), label
        )
    canvas.readout("Log-likelihood", choose(exists, choose(perfect, "no maximum", text.fixed(loglik)), "–"))

    shown = {"opacity": choose(exists, 1, 0)}
    intercept, slope = choose(exists, line.intercept, 0), choose(exists, line.slope, 0)
    scatter = canvas.panel(Axis("x", -0.5, 10.5), Axis("y", -0.5, 10.5), "Drag any point", height=270)
    for x, y in moved:
        scatter.segments(x, y, x, intercept + slope * x, palette.MAXIMUM, strokeWidth=1, **shown)
        scatter.handle(x, y, palette.DATA)
    along = canvas.sweep(scatter.x, 41)
    scatter.line(along, intercept + slope * along, palette.MAXIMUM, **shown)

    # Bunched points leave the line almost free, so the axes grow to hold the whole of the wider region.
    reach = [choose(exists, value, 0) for value in line.reach(0.95)]
    across, up = [
        MovingAxis(title, np.minimum(low, centre - 1.1 * far), np.maximum(high, centre + 1.1 * far), pattern=".3~g")
        for (title, low, high), centre, far in zip(_USUAL_AXES, (intercept, slope), reach, strict=True)
    ]
    estimates = canvas.panel(across, up, "The peak, and its exact 50% and 95% regions", 1)
    for confidence in (0.95, 0.5):
        alphas, betas = (choose(exists, value, 0) for value in line.region(confidence, canvas.count(60) * np.pi / 30))
        estimates.polygons(alphas, betas, palette.MAXIMUM, stroke=palette.MAXIMUM, strokeWidth=1, **shown)
    estimates.guess_marker(intercept, slope, palette.MAXIMUM, shape="diamond", **shown)
    canvas.legend(("Data", palette.DATA, "dot"), ("Maximum", palette.MAXIMUM, "diamond"))
    return canvas.figure(
        "A few movable points with their fitted line, beside the estimates and their confidence regions."
    )


@dataclass(frozen=True)
class Line:
    """The least-squares line through a few points. Its sums work on numbers and on the browser's expressions alike."""

    n: int
    x_mean: Any
    y_mean: Any
    x_squares: Any
    slope: Any
    intercept: Any
    residual_squares: Any

    @classmethod
    def through(cls, xs: Sequence[Any], ys: Sequence[Any]) -> Line:
        n = len(xs)
        x_mean, y_mean = sum(xs) / n, sum(ys) / n
        x_squares = sum((x - x_mean) ** 2 for x in xs)
        slope = sum((x - x_mean) * (y - y_mean) for x, y in zip(xs, ys, strict=True)) / x_squares
        intercept = y_mean - slope * x_mean
        residual_squares = sum((y - intercept - slope * x) ** 2 for x, y in zip(xs, ys, strict=True))
        return cls(n, x_mean, y_mean, x_squares, slope, intercept, residual_squares)

    def region(self, confidence: float, angle: Any) -> tuple[Any, Any]:
        """The intercept and slope at `angle` around the exact joint confidence region, from F with 2 and n − 2 df."""
        radius = self._radius(confidence)
        slope = self.slope + radius * np.sin(angle) / np.sqrt(self.x_squares)
        return self.y_mean + radius * np.cos(angle) / math.sqrt(self.n) - slope * self.x_mean, slope

    def reach(self, confidence: float) -> tuple[Any, Any]:
        """How far that region stretches from the intercept and from the slope."""
        radius = self._radius(confidence)
        return radius * np.sqrt(1 / self.n + self.x_mean**2 / self.x_squares), radius / np.sqrt(self.x_squares)

    def _radius(self, confidence: float) -> Any:
        return np.sqrt(self.residual_squares * ((1 - confidence) ** (-2 / (self.n - 2)) - 1))
