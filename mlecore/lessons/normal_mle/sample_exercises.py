"""Two normal candidates for one sample of 100 values."""

import math
from functools import cache

import numpy as np

from mlecore.charts.picture import Picture, Series
from mlecore.families import FAMILIES
from mlecore.formatting import fixed, from_log, number
from mlecore.practice.exercise import Sheet, between
from mlecore.practice.prediction import Prediction, compared
from mlecore.practice.problem import Mistake
from mlecore.practice.typed import Number
from mlecore.practice.working import LOG_FOR_PLAIN, NORMAL_LOGLIK, PLAIN_FOR_LOG, normal, normal_slips, tex
from mlecore.tables.datasets import DATASETS

sheet = Sheet()

_FIRST = {"mu": between(50, 44, 56), "sigma": between(10, 6, 13)}
_SECOND = {"mu_b": between(65, 52, 66), "sigma_b": between(20, 14, 24)}


@cache
def _values() -> np.ndarray:
    return DATASETS["normal_sample"].load()["value"].to_numpy()


def _setting() -> str:
    y = _values()
    return (
        f"The third lesson’s {len(y)} values have the mean ȳ = {number(y.mean(), 7)}, and their squared "
        f"distances from it add up to {number(len(y) * y.var(), 7)}."
    )


def _candidates(mu: float, sigma: float, mu_b: float, sigma_b: float) -> str:
    return f"Normal candidate A has μ = {mu:g} and σ = {sigma:g}, and B has μ = {mu_b:g} and σ = {sigma_b:g}."


_HINTS = [
    f"Work with logs. The log-likelihood is {NORMAL_LOGLIK}.",
    r"The squares are about μ, not about ȳ: $\sum_i (y_i - \mu)^2 = \sum_i (y_i - \bar y)^2 + n(\bar y - \mu)^2$.",
]
_ABOUT_THE_MEAN = "That is what the squares about ȳ give as they stand. About μ they are larger, by n(ȳ − μ)²."


def _working(mu: float, sigma: float) -> str:
    y = _values()
    n, squares = len(y), tex(np.sum((y - mu) ** 2), 7)
    return (
        rf"$\sum_i (y_i - {mu:g})^2 = {tex(n * y.var(), 7)} + {n}({tex(y.mean(), 7)} - {mu:g})^2 = {squares}$"
        "\n\nThe log-likelihood is "
        rf"$-{n}\log {sigma:g} - {n / 2:g}\log 2\pi - \dfrac{{{squares}}}{{2 \times {sigma:g}^2}} = "
        rf"{tex(normal(y, mu, sigma), 7)}$"
    )


@sheet.add("hundred", "100 values: the likelihood", **_FIRST)
def hundred(mu: float, sigma: float) -> Number:
    y = _values()
    loglik = normal(y, mu, sigma)
    return Number(
        question=f"{_setting()} What is the likelihood of the normal distribution with μ = {mu:g} and σ = {sigma:g}? "
        "You can write a tiny number as 1.5 × 10^-120.",
        answer=math.exp(loglik),
        mistakes=[
            Mistake("log", loglik, LOG_FOR_PLAIN),
            Mistake("wrong_mu", math.exp(normal(y, y.mean(), sigma)), _ABOUT_THE_MEAN),
            Mistake(
                "underflow", 0.0, "It is tiny, but not 0. If your calculator gives up, type `exp(` your log `)` here."
            ),
            # With the variance taken for σ², the likelihood can itself be too small for a float.
            *(slip for slip in normal_slips(y, mu, sigma) if slip.value > 1e-300),
        ],
        hints=_HINTS,
        solution=f"{_working(mu, sigma)}\n\nThe likelihood is $e^{{{tex(loglik, 7)}}} = {tex(math.exp(loglik), 4)}$",
    )


@sheet.add("hundred_rival", "100 values: a rival", **_FIRST, **_SECOND)
def hundred_rival(mu: float, sigma: float, mu_b: float, sigma_b: float) -> Number:
    y = _values()
    answer = normal(y, mu_b, sigma_b)
    return Number(
        question=f"{_setting()} {_candidates(mu, sigma, mu_b, sigma_b)} What is the log-likelihood of **B**?",
        answer=answer,
        is_log=True,
        mistakes=[
            Mistake(
                "wrong_sigma", normal(y, mu_b, sigma), f"That is what A’s σ of {sigma:g} gives. B’s is {sigma_b:g}."
            ),
            Mistake("wrong_mu", normal(y, y.mean(), sigma_b), _ABOUT_THE_MEAN),
            Mistake("wrong_candidate", normal(y, mu, sigma), "That is the log-likelihood of A."),
            Mistake("plain", math.exp(answer), PLAIN_FOR_LOG),
            *normal_slips(y, mu_b, sigma_b, is_log=True),
        ],
        hints=_HINTS,
        solution=_working(mu_b, sigma_b),
    )


@sheet.add("hundred_winner", "100 values: the winner", **_FIRST | {"sigma": between(10, 4, 11)}, **_SECOND)
def hundred_winner(mu: float, sigma: float, mu_b: float, sigma_b: float) -> Prediction:
    y = _values()
    a, b = normal(y, mu, sigma), normal(y, mu_b, sigma_b)
    heights, edges = np.histogram(y, np.arange(25, 80, 5), density=True)
    along = np.linspace(10, 100, 181)
    bells = [np.exp(FAMILIES["normal"].logpdf(along, *values)) for values in ((mu, sigma), (mu_b, sigma_b))]
    costs = "Weigh two costs. Narrow bells pay for each value in their tails, and wide ones for being low."
    return Prediction(
        question=f"The third lesson’s {len(y)} values have a mean of {number(y.mean(), 3)} and a standard "
        f"deviation of {number(y.std(), 2)}. {_candidates(mu, sigma, mu_b, sigma_b)} Which has the higher likelihood?",
        options={
            "A": costs,
            "They are equal": "Both are tiny, but tiny numbers can be far apart. Compare their logs.",
            "B": costs,
        },
        answer=compared(b, a),
        picture=Picture(
            "The data under both candidates",
            "value",
            "density",
            [
                Series("Data", "data", edges, heights, "bars"),
                Series(f"A: log-likelihood {fixed(a, 1)}", "guess", along, bells[0]),
                Series(f"B: log-likelihood {fixed(b, 1)}", "rival", along, bells[1]),
            ],
        ),
        hints=[
            "Sketch both bells over the data. The cost of a value grows with the square of its distance from μ.",
            r"Per value, a candidate scores $-\log\sigma - \big(s^2 + (m - \mu)^2\big) / (2\sigma^2)$, "
            "plus a constant, where m is the data’s mean and s their standard deviation.",
        ],
        solution=f"A’s log-likelihood is {fixed(a, 4)}, so its likelihood is {from_log(a, 4)}. "
        f"B’s are {fixed(b, 4)} and {from_log(b, 4)}. "
        f"The less negative log is the higher one: {'A' if a > b else 'B'} predicted these data "
        f"{from_log(abs(a - b))} times better.",
    )
