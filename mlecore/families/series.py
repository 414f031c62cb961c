"""Functions whose textbook forms are 0 / 0 somewhere. A series takes over there, so their derivatives hold too."""

import math
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
from scipy.special import gammaln, log_ndtr, zeta

from mlecore.domains import Traceable
from mlecore.expressions.graph import Function, primitive
from mlecore.families.special import LOG_ROOT_2PI, choose

#: Within this distance of 0, this many terms give a function and two derivatives to rounding.
_RADIUS, _TERMS = 0.05, 15
#: From here up, the asymptotic series of Mills's ratio is exact to rounding.
MILLS_SERIES_FROM = 12.0


def polynomial(coefficients: Iterable[float]) -> Function:
    """The polynomial with these coefficients, constant first, as one node of the graph."""
    return _polynomial(tuple(coefficients))


@cache
def _polynomial(coefficients: tuple[float, ...]) -> Function:
    slope = [power * size for power, size in enumerate(coefficients)][1:]

    @primitive(lambda x: (polynomial(slope)(x) if slope else 0,))
    def horner(x: Traceable) -> Traceable:
        value = coefficients[-1]
        for size in coefficients[-2::-1]:
            value = size + x * value
        return value

    return horner


def near_zero(coefficient: Callable[[int], float]) -> Callable[[Function], Function]:
    """Near 0, replace a function by its series, in which xᵏ has `coefficient(k)`."""
    series = polynomial(map(coefficient, range(_TERMS)))

    def wrap(function: Function) -> Function:
        return lambda x: choose(np.abs(x) < _RADIUS, lambda: series(x), lambda: function(x))

    return wrap


@near_zero(lambda k: 1 / math.factorial(k + 1))
def expm1_over(x: Traceable) -> Traceable:
    return np.expm1(x) / x


@near_zero(lambda k: 1 / math.factorial(k + 2))
def exp_bend(x: Traceable) -> Traceable:
    return (np.expm1(x) - x) / x / x


@near_zero(lambda k: (-1) ** k / (k + 1))
def log1p_over(x: Traceable) -> Traceable:
    return np.log1p(x) / x


@near_zero(lambda k: (-1) ** k / (k + 2))
def log1p_bend(x: Traceable) -> Traceable:
    return (x - np.log1p(x)) / x / x


@near_zero(lambda k: float(zeta(k + 2)) / (k + 2))
def log_gamma_bend(x: Traceable) -> Traceable:
    return (gammaln(1 - x) - np.euler_gamma * x) / x / x


_mills_series = polynomial((-1.0) ** k * math.prod(range(1, 2 * k, 2)) for k in range(18))


def far_mills_factor(reciprocal: Traceable) -> Traceable:
    """x Φ(−x) / φ(x) for a large x, from 1 / x."""
    return _mills_series(reciprocal * reciprocal)


def log_mills(x: Traceable) -> Traceable:
    """log(Φ(−x) / φ(x))."""
    return choose(
        x > MILLS_SERIES_FROM,
        lambda: np.log(far_mills_factor(1 / x)) - np.log(x),
        lambda: log_ndtr(-x) + x * x / 2 + LOG_ROOT_2PI,
    )
