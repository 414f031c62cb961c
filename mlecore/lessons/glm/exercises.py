"""Exercises on links, and on regression for counts and outcomes."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import mlecore
from mlecore.charts.picture import Picture, Series
from mlecore.families import REGRESSIONS
from mlecore.formatting import number
from mlecore.practice.climb import Climb
from mlecore.practice.exercise import Sheet, between, one_of, sample
from mlecore.practice.prediction import Prediction
from mlecore.practice.problem import Mistake
from mlecore.practice.typed import Formula, Number
from mlecore.practice.working import DROPPED, PLAIN_FOR_LOG, shown, tex

sheet = Sheet(ending=["rate_ratio", "steeper"])

_DOSES = np.arange(-4.0, 6)


@sheet.add(
    "expected_count",
    "Expected count",
    alpha=between(0.4, 0.2, 1.2, 0.1),
    beta=between(0.3, 0.1, 0.4, 0.05),
    x=between(5, 2, 6),
)
def expected_count(alpha: float, beta: float, x: float) -> Number:
    eta = alpha + beta * x
    answer = float(np.exp(eta))
    return Number(
        question=f"A Poisson regression with a log link has the intercept {alpha:g} and the slope {beta:g}. What count "
        f"does it expect at x = {x:g}?",
        answer=answer,
        mistakes=[
            Mistake("link_scale", eta, "That is the *log* of the expected count. Undo the [[link function]]."),
            Mistake("base_ten", 10**eta, "The link is the natural log, so undo it with e, not with 10."),
            Mistake("sum", math.exp(alpha) + math.exp(beta * x), "exp(a + b) is exp(a) *times* exp(b), not their sum."),
            Mistake("link_twice", math.log(eta), "That is the log of the line, which is already the log of the mean."),
        ],
        hints=[
            r"The model says $\log\lambda = \alpha + \beta x$.",
            f"The right-hand side is {number(eta)}. Solve for λ.",
        ],
        solution=rf"$\lambda = e^{{{alpha:g} + {beta:g} \times {x:g}}} = e^{{{tex(eta)}}} = {tex(answer)}$",
    )


@sheet.add("rate_ratio", "Rate ratio", beta=between(0.25, 0.1, 0.5, 0.05), change=between(3, 2, 5))
def rate_ratio(beta: float, change: float) -> Number:
    answer = math.exp(beta * change)
    return Number(
        question=f"In a Poisson regression with a log link, the slope for nitrate is {beta:g}. By what factor does "
        f"the expected count grow when nitrate rises by {change:g} units?",
        answer=answer,
        mistakes=[
            Mistake("link_scale", beta * change, "That is the rise in the *log* of the expected count. Raise e to it."),
            Mistake("one_unit", math.exp(beta), f"That is the factor for one unit. Apply it {change:g} times."),
            Mistake("sum", change * math.exp(beta), "Each unit multiplies again, so take a power, not a multiple."),
            Mistake("base_ten", 10 ** (beta * change), "The link is the natural log, so undo it with e, not with 10."),
            Mistake("increase", answer - 1, "That is the increase as a share of the old count. The factor is 1 more."),
        ],
        hints=["Each unit adds the slope to the log of the mean.", "Adding to a log multiplies the number itself."],
        solution=rf"$\dfrac{{e^{{\alpha + \beta(x + {change:g})}}}}{{e^{{\alpha + \beta x}}}} = "
        rf"e^{{{beta:g} \times {change:g}}} = {tex(answer)}$, whatever α and x are.",
    )


@sheet.add(
    "logistic", "A probability", alpha=between(-3, -4, -1, 0.5), beta=between(0.8, 0.3, 0.9, 0.1), x=between(5, 2, 7)
)
def logistic(alpha: float, beta: float, x: float) -> Number:
    eta = round(alpha + beta * x, 9)
    answer = float(expit(eta))
    return Number(
        question=f"A logistic regression has the intercept {number(alpha)} and the slope {beta:g}. What probability of "
        f"success does it give at x = {x:g}?",
        answer=answer,
        mistakes=[
            Mistake("link_scale", eta, "That is the log of the odds. Turn it into odds, and those into a probability."),
            Mistake("odds", math.exp(eta), "Those are the odds. The probability is odds ÷ (1 + odds)."),
            Mistake("failure", 1 - answer, "That is the probability of failure. Success has the rest."),
        ],
        hints=[
            r"The model says $\log\dfrac{p}{1 - p} = \alpha + \beta x$.",
            f"So the odds are exp({number(eta)}), and p is odds ÷ (1 + odds).",
        ],
        solution=rf"The log of the odds is ${alpha:g} + {beta:g} \times {x:g} = {tex(eta)}$, so"
        "\n\n"
        rf"$p = \dfrac{{{tex(math.exp(eta))}}}{{1 + {tex(math.exp(eta))}}} = {tex(answer)}$",
    )


@sheet.add("glm_term", "Write one term", x=between(2, 2, 5), y=between(4, 3, 7))
def glm_term(x: int, y: int) -> Formula:
    alpha, beta = np.linspace(0.2, 1.8, 12), np.resize([0.3, 0.05, 0.5, 0.15, 0.4], 12)
    line = f"(alpha + {x}*beta)"
    return Formula(
        question=f"In a Poisson regression with a log link, one plot has x = {x} and the count y = {y}. Write its "
        "whole term of the log-likelihood as a formula in `alpha` and `beta`.",
        probes={"alpha": alpha, "beta": beta},
        answer=REGRESSIONS["poisson"].logpdf_at(y, alpha + beta * x),
        is_log=True,
        written=f"{y}*{line} - exp{line} - log({y}!)",
        mistakes=[
            Mistake("constant", f"{y}*{line} - exp{line}", f"The term with {y}! is missing. {DROPPED}"),
            Mistake("no_link", f"{y}*log{line} - {line} - log({y}!)", "That takes the line for λ. The line is log λ."),
            Mistake(
                "no_exp", f"{y}*{line} - {line} - log({y}!)", "The second term is λ itself, which is exp of the line."
            ),
            Mistake("plain", f"exp({y}*{line} - exp{line})/{y}!", PLAIN_FOR_LOG),
        ],
        hints=[
            r"The log of a Poisson probability is $y\log\lambda - \lambda - \log y!$.",
            rf"Here $\log\lambda = \alpha + {x}\beta$, and so $\lambda = e^{{\alpha + {x}\beta}}$.",
        ],
        solution=rf"${y}(\alpha + {x}\beta) - e^{{\alpha + {x}\beta}} - \log {y}!$"
        "\n\nThe log-likelihood is the sum of one such term for each plot.",
    )


@sheet.add(
    "curve_peak", "Fit the curve", y=sample([1, 0, 3, 2, 5, 3, 6, 9, 8, 14], "poisson", np.exp(1.2 + 0.25 * _DOSES))
)
def curve_peak(y: Any) -> Climb:
    fit = mlecore.regress("y ~ x", pd.DataFrame({"x": _DOSES, "y": y}), "poisson")
    alpha, beta = fit.params
    return Climb(
        question="These counts are Poisson, with the mean exp(α + βx). The log-likelihood surface is hidden. Drag α "
        "and β to its top.",
        fit=fit,
        hints=[
            "exp(α) is the curve’s height at x = 0, and β sets how fast it grows.",
            "The hill is a slanted ridge: when you raise β, lower α a little.",
        ],
        solution=f"The top is at α̂ = {number(alpha)} and β̂ = {number(beta)}. There the expected counts add up to the "
        f"observed total, {y.sum():g}.",
    )


@sheet.add("steeper", "Ever steeper", gap=between(1, 1, 3), stray=one_of(False, True), far=between(4, 4, 7))
def steeper(gap: float, stray: bool, far: float) -> Prediction:
    successes = np.array([-gap if stray else gap, gap + 0.5, far, far + 1])
    x, y = np.r_[-successes, successes], np.repeat([0.0, 1.0], len(successes))
    slopes = np.linspace(0, 4 / gap, 161)
    # The data mirror each other about x = 0, so the best intercept is 0 at every slope.
    heights = REGRESSIONS["binomial"].logpdf_at(y, slopes[:, None] * x).sum(axis=1)
    try:
        best = mlecore.regress("y ~ x", pd.DataFrame({"x": x, "y": y}), "binomial").params["x"]
        ending = f"A steep curve calls those two nearly impossible, so there is a peak, at the slope {number(best, 3)}."
        answer, solution = 0, f"One success lies to the left of one failure. {ending}"
    except mlecore.NoMaximumError:
        ending = "Each steeper curve is surer of every outcome that you saw, so log L nears 0 and there is no maximum."
        answer, solution = 1, f"Every failure lies to the left of every success, which is [[separation]]. {ending}"
    return Prediction(
        question=f"You saw failures at x = {shown(np.sort(-successes))} and successes at x = {shown(successes)}. In a "
        "logistic regression with the intercept 0, what does the log-likelihood do as the slope grows from 0?",
        options={
            "It rises to a peak, then falls": "That needs a point that a very steep curve gets wrong.",
            "It keeps rising, and never reaches 0": "That needs a very steep curve to get every point right.",
            "It keeps rising, and passes 0": "Every term is the log of a probability, so the sum cannot pass 0.",
        },
        answer=answer,
        picture=Picture(
            "The log-likelihood of each slope", "slope β", "log L", [Series("log L", "maximum", slopes, heights)]
        ),
        hints=["A very steep curve is a step at x = 0. What probability would it give to each outcome that you saw?"],
        solution=solution,
    )
