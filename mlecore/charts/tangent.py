"""The log-likelihood of one parameter with its tangent, beside its slope."""

from collections.abc import Sequence

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.expression import Expr, choose, totals
from mlecore.charts.figure import Figure
from mlecore.charts.landscape import Landscape
from mlecore.charts.linked import LinkedView
from mlecore.charts.panel import Axis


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
