"""Charts about sums of squares: why σ̂ runs low, and how a fitted line answers a moved point."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import choose
from mlecore.charts.figure import Figure
from mlecore.charts.lookup import MovingAxis
from mlecore.charts.panel import Axis
from mlecore.inference.fit import Fit
from mlecore.inference.windows import Window
from mlecore.lessons.by_hand import Line
from mlecore.models import REGRESSIONS

_USUAL_AXES = (("intercept α", -6, 12), ("slope β", -1.5, 2.2))


def spread_about(fit: Fit, true_mean: float | None) -> Figure:
    """The root mean square distance of a normal sample from a centre that can be moved."""
    canvas, (mean, sigma), se = Canvas("centre"), fit.params, fit.se["mu"]
    marked = [mean - 3 * se, mean + 3 * se] + ([] if true_mean is None else [true_mean])
    x = Axis.around("centre", marked)
    centre = canvas.control("centre", Window(x.low, x.high).round_value_at(0.8), x)
    canvas.button("Jump to the sample mean", (centre, mean), phase="after")
    best, lowest = canvas.value(mean), canvas.value(sigma)
    y = Axis.around("spread", [sigma, np.hypot(sigma, max(x.high - mean, mean - x.low))], 0.12)
    panel = canvas.panel(x, y, "Root mean square distance from a centre: drag along it", height=230)
    along = canvas.sweep(panel.x)
    curve, spread = (np.sqrt(lowest**2 + (at - best) ** 2) for at in (along, centre))
    digits = canvas.value(min(12, 4 + len(str(fit.n))))
    canvas.readout("Spread about your centre", text.number(spread, digits), "spread")
    canvas.readout("About the sample mean", text.number(lowest, digits), "lowest")
    canvas.legend(("Your centre", palette.GUESS, "dot"), ("Sample mean", palette.MAXIMUM, "diamond"))
    panel.line(along, curve, palette.MAXIMUM)
    if true_mean is not None:
        panel.vertical(true_mean, palette.TRUTH, strokeDash=palette.DASHED, strokeWidth=2)
        canvas.legend(("True mean", palette.TRUTH, "dashed"))
    panel.peak_marker(mean, sigma)
    panel.guess_marker(centre, spread)
    panel.drag(centre)
    return canvas.figure("The spread of the data about a centre, which is lowest at the sample mean.")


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
