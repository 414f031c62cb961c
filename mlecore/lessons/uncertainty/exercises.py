"""Exercises on standard errors, intervals and comparing models."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

import mlecore
from mlecore.charts.picture import Picture, Series
from mlecore.formatting import fixed, number, p_value
from mlecore.inference.fit import Fit
from mlecore.practice.exercise import Sheet, between, one_of, sample
from mlecore.practice.prediction import Prediction, compared
from mlecore.practice.problem import Mistake
from mlecore.practice.typed import Number
from mlecore.practice.working import shown, term, tex

sheet = Sheet(ending=["standard_error", "lopsided"])

_Z = float(ndtri(0.975))
_COUNTS = sample([3, 2, 5, 1, 4, 3], "poisson", 3.0)
_X = np.arange(12.0)
_TREND = sample([2, 1, 4, 2, 3, 6, 4, 5, 8, 5, 9, 7], "poisson", np.exp(0.7 + 0.13 * _X))


@sheet.add("standard_error", "From curvature", y=_COUNTS)
def standard_error(y: Any) -> Number:
    fit = mlecore.fit("poisson", y)
    se = fit.se["lambda"]
    information = se**-2
    return Number(
        question=f"The log-likelihood of {len(y)} Poisson counts peaks at λ = {number(fit.params['lambda'])}, where "
        f"its [[curvature]] is {number(-information, 5)}. What is the [[standard error]] of that estimate?",
        answer=se,
        mistakes=[
            Mistake("variance", se**2, "That is the variance of the estimate. Take its square root."),
            Mistake("uninverted", 1 / se, "A sharper peak means a *smaller* error, so divide 1 by that."),
            Mistake("information", information, "That is the observed information. Invert it, and take the root."),
            Mistake(
                "n_twice",
                se / math.sqrt(len(y)),
                "The curvature already counts every observation: do not divide by √n.",
            ),
        ],
        hints=[
            "Minus the curvature is the observed information: the more of it, the smaller the error.",
            "The variance of the estimate is about 1 ÷ the information.",
        ],
        solution=rf"$\text{{SE}} = \dfrac{{1}}{{\sqrt{{-\text{{curvature}}}}}} = "
        rf"\dfrac{{1}}{{\sqrt{{{tex(information)}}}}} "
        f"= {tex(se)}$",
    )


@sheet.add("wald", "A Wald interval", y=_COUNTS)
def wald(y: Any) -> Number:
    fit = mlecore.fit("poisson", y)
    best, se = fit.params["lambda"], fit.se["lambda"]
    lower, upper = fit.confint(0.95, method="wald").loc["lambda", ["lower", "upper"]]
    return Number(
        question=f"A Poisson fit to {len(y)} counts gives λ̂ = {number(best, 5)}, with the standard error "
        f"{number(se, 5)}. What is the **lower** end of the 95% [[Wald interval]]?",
        answer=lower,
        mistakes=[
            Mistake("other_end", upper, "That is the upper end."),
            Mistake("one_error", best - se, "One standard error each way gives about 68%. For 95%, go 1.96 of them."),
            Mistake(
                "one_sided", best - ndtri(0.95) * se, "1.645 leaves 5% in *each* tail. For 2.5% in each, use 1.96."
            ),
            Mistake(
                "variance", best - _Z * se**2, "That is what the square of the standard error gives. Use it as it is."
            ),
            Mistake(
                "n_twice",
                best - _Z * se / math.sqrt(len(y)),
                "A standard error already allows for n: do not divide by √n.",
            ),
            Mistake("margin", _Z * se, "That is the margin. Subtract it from the estimate."),
        ],
        near_misses=[
            Mistake("two_errors", best - 2 * se, "That is 2 standard errors down, a rule of thumb. For 95%, go 1.96.")
        ],
        hints=[
            "The interval reaches equally far on each side of the estimate.",
            "For 95%, that is 1.96 standard errors.",
        ],
        solution=rf"${tex(best)} - 1.96 \times {tex(se)} = {tex(lower, 4)}$, and the upper end is {number(upper)}.",
    )


@sheet.add("lopsided", "A lopsided peak", hits=one_of(4, 5, 6, 7, 10, 13, 14, 15, 16))
def lopsided(hits: int) -> Prediction:
    trials = 20
    fit = mlecore.fit("binomial", [hits], trials=trials)
    best, se = fit.params["p"], fit.se["p"]
    lower, upper = fit.confint(0.95, method="profile").loc["p", ["lower", "upper"]]
    along = np.linspace(max(0.01, best - 3 * se), min(0.99, best + 3 * se), 161)
    drop = mlecore.loglik("binomial", [hits], {"p": along}, trials=trials) - fit.loglik
    wall = "The log-likelihood falls faster on the side of the nearer edge, 0 or 1."
    sketch = "Sketch the log-likelihood from p = 0 to p = 1, and mark where it is 1.92 below its top."
    return Prediction(
        question=f"You see {hits} successes in {trials} trials, so p̂ = {number(best)}. "
        "The 95% [[profile|profile likelihood]] "
        "interval holds every p whose log-likelihood is within 1.92 of the top. "
        "Which way does it reach farther from p̂?",
        options={
            "Downwards": sketch,
            "Equally far both ways": f"A [[Wald interval]] always does, but this one follows the curve. {sketch}",
            "Upwards": sketch,
        },
        answer=compared(upper - best, best - lower),
        picture=Picture(
            "The log-likelihood, and the parabola that Wald uses",
            "chance of success p",
            "log L minus its top",
            [
                Series("log L", "maximum", along, drop),
                Series("Parabola", "rival", along, -(((along - best) / se) ** 2) / 2),
                Series("Profile interval", "guess", [lower, upper], [-(_Z**2) / 2] * 2, "path"),
            ],
        ),
        hints=["What is the log-likelihood at p = 0, and at p = 1? Which of those is p̂ nearer to?"],
        solution=f"The interval runs from {number(lower, 3)} to {number(upper, 3)}: {number(best - lower, 3)} down and "
        f"{number(upper - best, 3)} up. The Wald interval goes {number(_Z * se, 3)} each way. "
        + (wall if 2 * hits != trials else "At p̂ = 0.5 the curve is symmetric."),
    )


def _nested(y: Any) -> tuple[Fit, Fit]:
    frame = pd.DataFrame({"x": _X, "y": y})
    return mlecore.regress("y ~ 1", frame, "poisson"), mlecore.regress("y ~ x", frame, "poisson")


@sheet.add("lr_test", "A test statistic", y=_TREND)
def lr_test(y: Any) -> Number:
    smaller, larger = _nested(y)
    test, gain = mlecore.lr_test(smaller, larger), larger.loglik - smaller.loglik
    return Number(
        question=f"A Poisson model with only an intercept has the maximum log-likelihood {fixed(smaller.loglik, 4)}. "
        f"Adding a slope raises that to {fixed(larger.loglik, 4)}. What is the likelihood ratio test’s statistic, the "
        "figure that is compared with χ²?",
        answer=test.statistic,
        mistakes=[
            Mistake("undoubled", gain, "That is the gain. It is *twice* the gain that follows a χ² distribution."),
            Mistake("ratio", math.exp(gain), "That is the likelihood ratio itself. The statistic is twice its log."),
            Mistake(
                "ratio_of_logs",
                smaller.loglik / larger.loglik,
                "That is one log divided by the other. Subtract them instead.",
            ),
        ],
        hints=["The log of a [[likelihood ratio]] is a difference of log-likelihoods.", "Double that difference."],
        solution=rf"$2 \times \big({tex(larger.loglik, 6)} - {term(smaller.loglik, 6)}\big) = {tex(test.statistic, 4)}$"
        "\n\nOne coefficient was added, so this is compared with χ² on 1 degree of freedom: "
        f"p {p_value(test.pvalue, sign=True)}.",
    )


@sheet.add(
    "aic", "AIC", y=sample([5, 10, 9, 16, 15, 22], "normal", 2 + 3 * np.arange(1.0, 7), 2.5), first=between(1, 0, 3)
)
def aic(y: Any, first: int) -> Number:
    x = first + np.arange(len(y))
    fit = mlecore.regress("y ~ x", pd.DataFrame({"x": x, "y": y}))
    k = len(fit.params)
    return Number(
        question=f"At x = {shown(x)} you observe y = {shown(y)}. "
        "A straight line with normal errors of unknown size has "
        f"the maximum log-likelihood {fixed(fit.loglik)}. What is its [[AIC]]?",
        answer=fit.aic,
        mistakes=[
            Mistake(
                "forgot_sigma",
                fit.aic - 2,
                "That counts two parameters. The intercept, the slope and σ were all fitted.",
            ),
            Mistake("no_penalty", -2 * fit.loglik, "That is −2 log L. Add 2 for each fitted parameter."),
            Mistake("undoubled", 2 * k - fit.loglik, "The log-likelihood is doubled too."),
            Mistake("lost_sign", 2 * k + 2 * fit.loglik, "That is 2k + 2 log L. AIC subtracts 2 log L."),
        ],
        hints=[
            "AIC = 2k − 2 log L, where k counts the fitted parameters.",
            "Count everything that was estimated from the data.",
        ],
        solution=f"The intercept, the slope and σ make k = {k}.\n\n"
        rf"$\text{{AIC}} = 2 \times {k} - 2 \times {term(fit.loglik)} = {tex(fit.aic)}$",
    )
