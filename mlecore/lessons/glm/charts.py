"""Charts for the lesson on generalised linear models, beyond the linked view itself."""

from typing import Any

import numpy as np

from mlecore.charts import landscape, palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import totals
from mlecore.charts.figure import Figure
from mlecore.charts.linked import LinkedView
from mlecore.charts.panel import Axis
from mlecore.charts.regression import line_view
from mlecore.charts.windows import Window
from mlecore.domains import POSITIVE
from mlecore.families import REGRESSIONS
from mlecore.inference.fit import Fit
from mlecore.lessons.glm.counts import expected_counts, shifted_log_weights
from mlecore.models.build import regression_model


def score_balance(fit: Fit) -> Figure:
    """A Poisson regression's two score equations, as pairs of bars that match only at the maximum."""
    view = LinkedView("guess", landscape.of_regression(fit))
    canvas, row, (a, b) = view.canvas, view.row, view.guess
    hill = view.landscape
    mean = view.weight * np.exp(a + b * row["v"])
    sums = totals(mean, mean * row["v"])
    seen = (hill.rows["y"].sum(), hill.rows["y"] @ hill.rows["v"])
    canvas.readout("Log-likelihood", text.fixed(view.loglik))
    titles = ("Total count: Σ y against Σ λ", "Weighted by x: Σ x·y against Σ x·λ")
    for symbol, name, title, observed, expected in zip("αβ", ("alpha", "beta"), titles, seen, sums, strict=True):
        canvas.readout(f"Score for {symbol}", text.fixed(canvas.value(observed) - expected, 2), f"score_{name}")
        panel = canvas.panel(Axis.around("", [0, 2.5 * observed], 0), Axis(None, 0, 2), title, height=80)
        panel.rectangles(0, 1.1, observed, 1.9, palette.DATA, opacity=0.7)
        panel.rectangles(0, 0.1, expected, 0.9, palette.GUESS, opacity=0.85)
        panel.vertical(observed, palette.DATA, strokeDash=palette.DOTTED)
    view.key("Observed", palette.DATA, "block")
    view.hill(regions=True)
    return view.figure("Observed and expected totals under your guess, beside the log-likelihood surface.")


def separated_view(x: Any, y: Any) -> Figure:
    """The linked view of outcomes that x = 0 splits perfectly. The log-likelihood only approaches 0."""
    model = regression_model(REGRESSIONS["binomial"], "y ~ x", {"x": x, "y": y})
    hill = landscape.of_line(model, 1.0, np.asarray(x, dtype=float), 0.0)
    return line_view(
        LinkedView("guess", hill, (-3, 1), [Window(-12, 12), Window(-1, 12)]), model.family, "x", "outcome"
    )


def log_link_or_log_y(fit: Fit, x_label: str, y_label: str) -> Figure:
    """A Poisson fit beside least squares on log(y + c), turned back to counts, with c to be moved."""
    canvas, x, y = Canvas("shift"), fit.regression.X[:, 1], fit.built_in.y
    shifts = Axis("c, added to every count", 0.001, 2, log=True)
    shift = canvas.control("c", 1, shifts, POSITIVE)
    counts, weights = shifted_log_weights(fit)
    sent = [canvas.value(count) for count in counts]

    def coefficient(index: int, c: Any) -> Any:
        return sum(canvas.value(weight) * np.log(count + c) for weight, count in zip(weights[index], sent, strict=True))

    intercept, slope = coefficient(0, shift), coefficient(1, shift)
    canvas.readout("Slope, Poisson", text.number(canvas.value(fit.params.iloc[1])), "poisson")
    canvas.readout("Slope, log(y + c)", text.number(slope), "logged")
    (at,) = canvas.table(at=x)
    (total,) = totals(np.exp(intercept + slope * at) - shift)
    canvas.readout("Fitted total, Poisson", text.fixed(canvas.value(expected_counts(fit).sum()), 1), "poisson_total")
    canvas.readout("Fitted total, log(y + c)", text.fixed(total, 1), "logged_total")

    scatter = canvas.panel(Axis.around(x_label, x), Axis.around(y_label, y), "Both fits, on the scale of the counts")
    scatter.dots(x, y, palette.DATA, opacity=0.8)
    along = canvas.sweep(scatter.x, 61)
    a, b = map(canvas.value, fit.params)
    scatter.line(along, np.exp(a + b * along), palette.MAXIMUM)
    scatter.line(along, np.exp(intercept + slope * along) - shift, palette.RIVAL, strokeWidth=3)

    values = np.geomspace(shifts.low, shifts.high, 61)
    slopes = weights[1] @ np.log(counts[:, None] + values)
    answers = canvas.panel(
        shifts, Axis.around("slope", [0, *slopes, fit.params.iloc[1]]), "The slope depends on c: drag it", 1
    )
    answers.horizontal(b, palette.MAXIMUM, strokeWidth=2.5)
    answers.line(values, slopes, palette.RIVAL)
    answers.guess_marker(shift, slope, palette.RIVAL)
    answers.drag(shift)
    canvas.legend(
        ("Data", palette.DATA, "dot"),
        ("Poisson, log link", palette.MAXIMUM, "line"),
        ("Least squares on log(y + c)", palette.RIVAL, "line"),
    )
    return canvas.figure(
        "Counts with a Poisson fit and a fit to their logs, and how the second one's slope depends on c."
    )
