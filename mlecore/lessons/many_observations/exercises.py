"""Exercises on products, logs and slopes."""

import math
from typing import Any

import numpy as np

import mlecore
from mlecore.charts.picture import Picture, Series
from mlecore.formatting import number
from mlecore.practice.climb import Climb
from mlecore.practice.exercise import Sheet, between, one_of, sample
from mlecore.practice.prediction import Prediction
from mlecore.practice.problem import Mistake
from mlecore.practice.typed import Formula, Number
from mlecore.practice.working import (
    DROPPED,
    LOG_FOR_PLAIN,
    NORMAL_DENSITY,
    PLAIN_FOR_LOG,
    SUM_FOR_PRODUCT,
    normal,
    normal_slips,
    poisson,
    shown,
    term,
    tex,
)

sheet = Sheet(ending=["three_counts", "counts_peak"])

_COUNTS = sample([3, 2, 5], "poisson", 3.5)
_VALUES = {"y": sample([41, 70, 10], "normal", 48, 16), "mu": between(50, 45, 55), "sigma": between(10, 8, 14)}
_MEANS = np.linspace(0.5, 9, 12)


def _factorials(y: Any) -> int:
    return math.prod(math.factorial(int(count)) for count in y)


@sheet.add("three_counts", "Three counts", y=_COUNTS, mean=between(3, 2, 5, 0.5))
def three_counts(y: Any, mean: float) -> Number:
    answer, terms = math.exp(poisson(y, mean)), [math.exp(poisson(count, mean)) for count in y]
    return Number(
        question=f"Three independent plots hold {shown(y)} seedlings. Under a Poisson [[model]], what is the "
        f"likelihood of λ = {mean:g}? The first hint has the formula.",
        answer=answer,
        mistakes=[
            Mistake("sum", sum(terms), SUM_FOR_PRODUCT),
            Mistake("average", sum(terms) / len(y), "That is the average of the three probabilities. They multiply."),
            Mistake("constant", answer * _factorials(y), f"The factorials are missing. {DROPPED}"),
            Mistake("log", math.log(answer), LOG_FOR_PLAIN),
        ],
        hints=[
            r"A count $y$ has the probability $\lambda^y e^{-\lambda} / y!$. Here e is about 2.718, and 3! means "
            "3 × 2 × 1. You can type the arithmetic as it stands, with ^ for a power.",
            f"The first is {number(terms[0])}. Find the other two, and multiply all three.",
        ],
        solution="The likelihood is $" + r" \times ".join(map(tex, terms)) + f" = {tex(answer)}$",
    )


@sheet.add("three_values", "Three values", **_VALUES, mu_b=between(65, 60, 70))
def three_values(y: Any, mu: float, sigma: float, mu_b: float) -> Number:
    answer, terms = math.exp(normal(y, mu, sigma)), [math.exp(normal(value, mu, sigma)) for value in y]
    return Number(
        question=f"You measure {shown(y)}, independently. Two normal candidates share σ = {sigma:g}: A has μ = {mu:g}, "
        f"and B has μ = {mu_b:g}. What is the likelihood of **A**? You can write a tiny number as 1.5 × 10^-8.",
        answer=answer,
        mistakes=[
            Mistake("wrong_mu", math.exp(normal(y, mu_b, sigma)), f"That is the likelihood of B. A’s μ is {mu:g}."),
            Mistake("sum", sum(terms), SUM_FOR_PRODUCT),
            Mistake("log", math.log(answer), LOG_FOR_PLAIN),
            *normal_slips(y, mu, sigma),
        ],
        hints=[
            f"Each value has its own density, {NORMAL_DENSITY}.",
            f"The first is {number(terms[0])}. Find the other two, and multiply all three.",
        ],
        solution="The likelihood is $" + r" \times ".join(f"({tex(term)})" for term in terms) + f" = {tex(answer)}$",
    )


@sheet.add("three_logs", "Their log", **_VALUES)
def three_logs(y: Any, mu: float, sigma: float) -> Number:
    answer, logs = normal(y, mu, sigma), np.array([normal(value, mu, sigma) for value in y])
    return Number(
        question=f"You measure {shown(y)}, independently. What is the [[log-likelihood]] of the normal distribution "
        f"with μ = {mu:g} and σ = {sigma:g}?",
        answer=answer,
        is_log=True,
        mistakes=[
            Mistake(
                "sum", math.log(np.exp(logs).sum()), "That is the log of the densities’ sum. Take logs first, then add."
            ),
            Mistake("product", logs.prod(), "That is the product of the logs. Densities multiply, so their logs add."),
            Mistake("average", logs.mean(), "That is the average of the logs. The log-likelihood is their sum."),
            Mistake("plain", math.exp(answer), PLAIN_FOR_LOG),
            *normal_slips(y, mu, sigma, is_log=True),
        ],
        hints=[
            "The log of a product is the sum of the natural logs of its terms.",
            r"Each log is $-\log\sigma - \tfrac12\log 2\pi - (y - \mu)^2 / (2\sigma^2)$. "
            rf"The first is {number(logs[0], 5)}.",
        ],
        solution=f"The log-likelihood is ${' + '.join(map(term, logs))} = {tex(answer)}$",
    )


@sheet.add("poisson_loglik", "Write the log-likelihood", y=_COUNTS)
def poisson_loglik(y: Any) -> Formula:
    n, total, constant = len(y), int(y.sum()), _factorials(y)
    return Formula(
        question=f"For the Poisson counts {shown(y)}, write the whole log-likelihood as a formula in λ. "
        "You can type λ as `lambda`.",
        probes={"lambda": _MEANS},
        answer=poisson(y, _MEANS),
        is_log=True,
        written=f"{total}*log(lambda) - {n}*lambda - log({constant})",
        mistakes=[
            Mistake("constant", f"{total}*log(lambda) - {n}*lambda", f"The factorials are missing. {DROPPED}"),
            Mistake(
                "once",
                f"{total}*log(lambda) - lambda - log({constant})",
                f"Every count brings its own −λ, so there are {n} of them.",
            ),
            Mistake("plain", f"lambda^{total} * exp(-{n}*lambda) / {constant}", PLAIN_FOR_LOG),
        ],
        hints=[
            r"The log of one count’s probability is $y\log\lambda - \lambda - \log y!$.",
            "Add that up over the three counts. You can type a factorial as `log(4!)`.",
        ],
        solution=rf"The counts add up to {total}, and their factorials multiply to {constant}. So the "
        rf"log-likelihood is ${total}\log\lambda - {n}\lambda - \log {constant}$",
    )


@sheet.add("poisson_score", "Its slope", y=_COUNTS)
def poisson_score(y: Any) -> Formula:
    n, total, fit = len(y), int(y.sum()), mlecore.fit("poisson", y)
    return Formula(
        question=f"For the Poisson counts {shown(y)}, write the [[score]], the slope of the log-likelihood, as a "
        "formula in λ. You can type λ as `lambda`.",
        probes={"lambda": _MEANS},
        answer=np.array([fit.model.score(np.array([mean]))[0] for mean in _MEANS]),
        is_score=True,
        written=f"{total}/lambda - {n}",
        mistakes=[
            Mistake("once", f"{total}/lambda - 1", f"Every count brings its own −1, so there are {n} of them."),
            Mistake("unfinished", f"{total}/lambda - {n}*lambda", f"The slope of −{n}λ is just −{n}."),
            Mistake("solved", f"{total}/{n}", "That is where the score is zero. Write the score itself, at any λ."),
            Mistake("second", f"-{total}/lambda^2", "That is the [[curvature]], which is the slope of the slope."),
        ],
        hints=[
            rf"Start from the log-likelihood, ${total}\log\lambda - {n}\lambda + \text{{a constant}}$.",
            r"The slope of $\log\lambda$ is $1/\lambda$, and a constant has none.",
        ],
        solution=rf"The slope is $\dfrac{{{total}}}{{\lambda}} - {n}$, which is zero at the sample "
        rf"mean, $\lambda = {total}/{n} = {tex(fit.params['lambda'], 4)}$.",
    )


@sheet.add("counts_peak", "Find the peak", y=sample([2, 6, 2, 1, 5, 2, 7, 4, 3, 2], "poisson", 3.6))
def counts_peak(y: Any) -> Climb:
    fit, commonest = mlecore.fit("poisson", y), int(np.bincount(y.astype(int)).argmax())
    return Climb(
        question=f"Ten plots hold {shown(y)} seedlings. The log-likelihood curve is hidden. Drag the Poisson mean λ to "
        "its top.",
        fit=fit,
        mistakes=[
            Mistake("mode", [commonest], f"That is near the commonest count, {commonest}, but every count has a say.")
        ],
        hints=[
            "The log-likelihood is negative here, so higher means closer to zero. Keep going while it rises.",
            "At the top, the Poisson distribution has the same mean as the data.",
        ],
        solution=rf"The top is at the sample mean: $\lambda = {y.sum():g}/{len(y)} = {tex(fit.params['lambda'])}$.",
    )


@sheet.add("more_data", "More data", y=sample([3, 2, 5, 4, 6], "poisson", 4.5), times=one_of(4, 9, 16, 25))
def more_data(y: Any, times: int) -> Prediction:
    few, many = mlecore.fit("poisson", y), mlecore.fit("poisson", np.tile(y, times))
    best, wide, narrow, root = few.params["lambda"], few.se["lambda"], many.se["lambda"], math.isqrt(times)
    means = np.linspace(max(best - 3.5 * wide, 0), best + 4 * wide, 301)
    curves = [np.exp(poisson(np.tile(y, k), means) - fit.loglik) for k, fit in ((1, few), (times, many))]
    return Prediction(
        question=f"You have the Poisson counts {shown(y)}. A colleague has {times} times as many counts, with the same "
        "mean. About how wide is the peak of their [[relative likelihood]], compared with yours?",
        options={
            "Just as wide": "The same mean puts the peak in the same place. Its width is another matter.",
            f"1/{root} as wide": "",
            f"1/{times} as wide": "That would hold if the log-likelihood fell from its top in a straight line.",
        },
        answer=int(np.argmin(np.abs(np.array([1, root, times]) - wide / narrow))),
        picture=Picture(
            "Each likelihood divided by its maximum",
            "mean count λ",
            "relative likelihood",
            [
                Series(f"{few.n} counts", "rival", means, curves[0]),
                Series(f"{many.n} counts", "maximum", means, curves[1]),
            ],
        ),
        hints=[
            f"Apart from a constant, their log-likelihood is yours times {times}.",
            "Near its top the log-likelihood falls with the *square* of the distance from the peak.",
        ],
        solution=f"Their log-likelihood falls {times} times as fast, and it falls with about the square of the "
        f"distance. So it drops by any given amount in about 1/{root} of the distance. One measure of the width, the "
        f"[[standard error]], goes from {number(wide, 3)} to {number(narrow, 3)}.",
    )
