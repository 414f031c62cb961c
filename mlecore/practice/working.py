"""Pieces of wording and working that several exercises share."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

import mlecore
from mlecore.formatting import latex, number
from mlecore.practice.problem import Mistake

HALF_LOG_TWO_PI = math.log(2 * math.pi) / 2
NORMAL_DENSITY = r"$f(y) = \dfrac{1}{\sigma\sqrt{2\pi}} \exp\left(-\dfrac{(y - \mu)^2}{2\sigma^2}\right)$"
NORMAL_LOGLIK = r"$-n\log\sigma - \tfrac{n}{2}\log 2\pi - \dfrac{\sum_i (y_i - \mu)^2}{2\sigma^2}$"

SUM_FOR_PRODUCT = "That is the sum of the terms. For [[independent]] observations they multiply."
LOG_FOR_PLAIN = "That is the log-likelihood. Raise e to that power to get the likelihood itself."
PLAIN_FOR_LOG = "That is the likelihood. Take its natural log."
DROPPED = "A constant does not move the peak, but it does change the value, so keep it."


def shown(values: Iterable[float]) -> str:
    return ", ".join(number(value, 6) for value in values)


def tex(value: float, digits: int = 5) -> str:
    return latex(number(value, digits))


def term(value: float, digits: int = 5) -> str:
    """A number to follow an operator in a formula, in brackets if it is negative."""
    return f"({tex(value, digits)})" if value < 0 else tex(value, digits)


def normal(y: Any, mu: float, sigma: float) -> float:
    """The normal log-likelihood."""
    return float(mlecore.loglik("normal", np.atleast_1d(y), {"mu": mu, "sigma": sigma}))


def poisson(y: Any, mean: Any) -> Any:
    """The Poisson log-likelihood, at one mean or at each of several."""
    return mlecore.loglik("poisson", np.atleast_1d(y), {"lambda": mean})


def normal_slips(y: Any, mu: float, sigma: float, is_log: bool = False) -> list[Mistake]:
    """The usual ways to misread the normal formula, as likelihoods or as their logs."""
    slips = {
        "variance_for_sd": (
            normal(y, mu, sigma**2),
            f"That is what a standard deviation of {number(sigma**2)} gives. Here σ is {number(sigma)}, and it is σ² "
            f"that is {number(sigma**2)}.",
        ),
        "sd_for_variance": (
            normal(y, mu, math.sqrt(sigma)),
            f"That is what σ² = {number(sigma)} gives. Here σ itself is {number(sigma)}, so σ² is {number(sigma**2)}.",
        ),
        "constant": (
            normal(y, mu, sigma) + np.size(y) * HALF_LOG_TWO_PI,
            f"The constant 1 ÷ √(2π) is missing from the density. {DROPPED}",
        ),
    }
    return [Mistake(name, value if is_log else math.exp(value), why) for name, (value, why) in slips.items()]


def probe_samples(count: int = 12) -> list[Any]:
    """Fixed samples of different sizes and centres, at which formulas are compared."""
    rng = np.random.default_rng(1)
    return [rng.normal(rng.uniform(-3, 6), 2, 3 + index).round(1) for index in range(count)]
