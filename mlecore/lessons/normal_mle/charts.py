"""The charts that only the lesson on the normal distribution draws."""

from collections.abc import Sequence

import numpy as np

from mlecore.charts import landscape, palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.figure import Figure
from mlecore.charts.landscape import completed
from mlecore.charts.linked import LinkedView
from mlecore.charts.outcomes import Outcomes
from mlecore.charts.panel import Axis
from mlecore.charts.samples import draw_sample
from mlecore.charts.windows import Window
from mlecore.inference.fit import Fit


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


def one_parameter_view(fit: Fit, label: str, index: int, best: Sequence[float], start: float) -> Figure:
    """The linked view along one parameter, to be discovered. `best` has its peak, and the values of the others."""
    model, whole = fit.built_in, landscape.of_sample(fit)
    hill = whole.along(index, best)
    hill = hill.topped([best[index]], float(whole.loglik(*best)), hill.cov)
    view = LinkedView("guess", hill, [start], discovery=True)
    outcomes = Outcomes.around(model.family, label, model.y, best, completed([start], [index], best))
    view.read_out("log", "below")
    draw_sample(view, outcomes, model.y, free=[index], best=best, alone=True)
    view.hill()
    return view.figure("The data under a bell that you move, beside the log-likelihood that you uncover by moving it.")
