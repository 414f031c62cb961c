"""Exercises on a normal mean that follows a line."""

import math
from typing import Any

import numpy as np
import pandas as pd

import mlecore
from mlecore.charts import landscape
from mlecore.charts.picture import Picture, Series
from mlecore.formatting import fixed, number
from mlecore.inference.fit import Fit
from mlecore.practice.climb import Climb
from mlecore.practice.exercise import Sheet, between, one_of, sample
from mlecore.practice.prediction import Prediction, compared
from mlecore.practice.problem import Mistake
from mlecore.practice.typed import Number
from mlecore.practice.working import PLAIN_FOR_LOG, normal, normal_slips, shown, tex

sheet = Sheet(ending=["line_sigma", "line_peak"])

_FOUR, _SIX, _TWELVE = np.arange(1.0, 5), np.arange(1.0, 7), np.arange(-4.0, 8)
_SIX_VALUES = sample([5, 10, 9, 16, 15, 22], "normal", 2 + 3 * _SIX, 2.5)


def _fitted(x: Any, y: Any) -> Fit:
    return mlecore.regress("y ~ x", pd.DataFrame({"x": x, "y": y}))


@sheet.add(
    "line_loglik",
    "Score a line",
    y=sample([6, 6, 14, 13], "normal", 2 + 3 * _FOUR, 2),
    alpha=between(2, 1, 3),
    sigma=between(2, 2, 4),
)
def line_loglik(y: Any, alpha: float, sigma: float) -> Number:
    line = alpha + 3 * _FOUR
    residuals, n = y - line, len(y)
    answer, squares = normal(residuals, 0, sigma), residuals @ residuals
    return Number(
        question=f"At x = {shown(_FOUR)} you observe y = {shown(y)}. What is the log-likelihood of the line "
        f"{alpha:g} + 3x, with normal errors of standard deviation σ = {sigma:g}?",
        answer=answer,
        is_log=True,
        mistakes=[
            Mistake(
                "wrong_mu",
                normal(y, y.mean(), sigma),
                "That is what distances from the mean of y give. Measure from the line.",
            ),
            Mistake("squares", squares, "That is the sum of squared residuals. Put it into the log-likelihood."),
            Mistake(
                "last_term", -squares / (2 * sigma**2), "That is only the last term. Add the terms in σ and in 2π."
            ),
            Mistake("plain", math.exp(answer), PLAIN_FOR_LOG),
            *normal_slips(residuals, 0, sigma, is_log=True),
        ],
        hints=[
            f"The line expects {shown(line)}. Find each [[residual]], and add up their squares. Call that sum RSS.",
            r"The log-likelihood is $-n\log\sigma - \tfrac{n}{2}\log 2\pi - \text{RSS} / (2\sigma^2)$",
        ],
        solution=f"The residuals are {shown(residuals)}, so RSS = {squares:g}. The log-likelihood is "
        rf"$-{n}\log {sigma:g} - {n / 2:g}\log 2\pi - \dfrac{{{squares:g}}}{{2 \times {sigma:g}^2}} = "
        rf"{tex(answer)}$",
    )


@sheet.add("line_sigma", "Estimate σ", y=_SIX_VALUES)
def line_sigma(y: Any) -> Number:
    n, sigma = len(y), _fitted(_SIX, y).params["sigma"]
    squares = n * sigma**2
    return Number(
        question=f"The best line through {n} points leaves squared [[residuals|residual]] that add up to "
        f"{number(squares, 5)}. What is the maximum likelihood estimate of σ?",
        answer=sigma,
        mistakes=[
            Mistake(
                "n_minus_two",
                math.sqrt(squares / (n - 2)),
                "That is what dividing by n − 2 gives, as most regression software does. Maximum likelihood divides "
                "by the number of points, n.",
            ),
            Mistake(
                "n_minus_one",
                math.sqrt(squares / (n - 1)),
                "That is what dividing by n − 1 gives. Maximum likelihood divides by n.",
            ),
            Mistake("variance", sigma**2, "That is the variance, σ². Take its square root."),
            Mistake(
                "undivided", math.sqrt(squares), "Divide the sum by the number of points before you take the root."
            ),
        ],
        hints=[
            "A residual is a point’s distance from the line, so σ is found just as it is for distances from a mean.",
            "The estimate of σ² is the average of the squared residuals.",
        ],
        solution=rf"The estimate of σ is $\sqrt{{{tex(squares)} / {n}}} = {tex(sigma)}$",
    )


@sheet.add(
    "line_peak",
    "Fit the line",
    y=sample([3, 9, 5, 12, 8, 15, 11, 18, 16, 24, 19, 26], "normal", 11 + 2 * _TWELVE, 3),
)
def line_peak(y: Any) -> Climb:
    fit = _fitted(_TWELVE, y)
    alpha, beta, _ = fit.params
    return Climb(
        question="The log-likelihood surface is hidden, and σ is set for you. Drag the intercept α and the slope β "
        "until the line is the best fit.",
        fit=fit,
        hints=[
            "The best line passes through the point at the mean of x and the mean of y.",
            "Improve α and β in turn. Changing one shifts the best value of the other a little.",
        ],
        solution=f"The top is at α = {number(alpha)} and β = {number(beta)}. That line also has the smallest sum of "
        "squared residuals.",
    )


@sheet.add("wrong_sigma", "A wrong σ", y=_SIX_VALUES, times=between(2, 2, 4))
def wrong_sigma(y: Any, times: int) -> Prediction:
    fit = _fitted(_SIX, y)
    hill, (_, beta, sigma) = landscape.of_regression(fit), fit.params
    slopes = beta + fit.se.iloc[1] * np.linspace(-5, 5, 101)
    right, wrong = (hill.loglik(y.mean() - slopes * _SIX.mean(), slopes, k * sigma) for k in (1, times))
    reason = "σ divides every squared residual alike, so it cannot change which line has the smallest sum."
    compare = "Take any two lines. What decides which has the higher likelihood, when both use the same σ?"
    return Prediction(
        question=f"A line fitted to {len(y)} points has the slope {number(beta, 3)}, with σ = {number(sigma, 3)}. You "
        f"fix σ at {times} times that, and maximise the likelihood over the line again. What happens to the slope?",
        options={
            "It gets flatter": compare,
            "It stays the same": "",
            "It gets steeper": compare,
        },
        answer=compared(slopes[wrong.argmax()], beta),
        picture=Picture(
            "Each slope, with its best intercept",
            "slope β",
            "log-likelihood",
            [
                Series(f"σ = {number(sigma, 3)}", "maximum", slopes, right),
                Series(f"σ = {number(times * sigma, 3)}", "rival", slopes, wrong),
                Series("Best slope", "data", beta, shape="vertical"),
            ],
        ),
        hints=[r"The line enters the log-likelihood only through $-\text{sum of squares} / (2\sigma^2)$."],
        solution=f"{reason} The peak is lower, by {fixed(right.max() - wrong.max(), 2)}, and {times} times as wide, "
        f"but it is still at β = {number(beta, 3)}.",
    )


@sheet.add("ridge", "The ridge", y=_SIX_VALUES, centre=one_of(10, -10, 0, 4, -4, 20, -20))
def ridge(y: Any, centre: float) -> Prediction:
    x = _SIX - _SIX.mean() + centre
    fit = _fitted(x, y)
    (alpha, beta, _), cov = fit.params, fit.cov.to_numpy()
    correlation = cov[0, 1] / math.sqrt(cov[0, 0] * cov[1, 1])
    angles = np.linspace(0, 2 * math.pi, 121)
    across, up = np.linalg.cholesky(cov[:2, :2]) @ (2 * np.array([np.cos(angles), np.sin(angles)]))
    pivot = "The line pivots about the mean of x, and the intercept is its height at x = 0."
    sketch = "Not for these x. Sketch the points, mark x = 0, and draw two lines that both fit fairly well."
    return Prediction(
        question=f"You fit a line to data at x = {shown(x)}. How do the estimates of the intercept and the slope "
        "correlate? Positively means that, among lines that fit well, a larger slope goes with a larger intercept.",
        options=dict.fromkeys(["Negatively", "Not at all", "Positively"], sketch),
        answer=compared(correlation, 0),
        picture=Picture(
            f"The correlation is {fixed(correlation)}",
            "intercept α",
            "slope β",
            [
                Series("2 below the top", "maximum", alpha + across, beta + up),
                Series("Maximum", "maximum", [alpha], [beta], "dots"),
            ],
        ),
        hints=[pivot, "Tilt the line to a larger slope about that pivot. Which way does its height at x = 0 move?"],
        solution="For any slope, the best intercept is the mean of y, minus the slope times the mean of x. "
        f"Here the mean of x is {centre:g}, so adding 1 "
        f"to the slope changes it by {number(-centre)}. The correlation is {fixed(correlation)}.",
    )
