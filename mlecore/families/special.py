"""Differences of logs and of gamma functions, computed without the cancellation that ruins them at large values.

They are the graph's primitives, so their derivatives keep their digits too.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import digamma, gammaln, log_expit, xlogy, zeta

from mlecore.domains import Traceable, Values
from mlecore.expressions.graph import has_exact_log, primitive

LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)
TINY = float(np.finfo(float).tiny)

# From here up, the asymptotic series below are exact to rounding.
_SERIES_FROM = 30.0
# Below this count, the textbook form of a deviance loses too few digits to matter.
_MODEST_COUNT = 500
#: Counts below this are looked up, when there are more of them than that.
_TABULATED = 1024


def choose(condition: object, if_true: Callable[[], Traceable], if_false: Callable[[], Traceable]) -> Traceable:
    """`np.where` that skips a branch that no element needs."""
    if isinstance(condition, bool | np.bool_):
        return if_true() if condition else if_false()
    if isinstance(condition, np.ndarray) and (chosen := np.count_nonzero(condition)) in (0, condition.size):
        return if_true() if chosen else if_false()
    return np.where(condition, if_true(), if_false())  # type: ignore[call-overload]


def log_ratio(a: Values, b: Values, difference: Values | None = None) -> Traceable:
    """log(a / b), with full relative accuracy when a is close to b. Give a − b if it is known more exactly."""
    if has_exact_log(a) or has_exact_log(b):
        return np.log(a) - np.log(b)
    return _log_ratio(a, b) if difference is None else _log_ratio(a, b, difference)


@primitive(lambda a, b, *_: (1 / a, -1 / b))
def _log_ratio(a: Values, b: Values, difference: Values | None = None) -> Values:
    log = np.log1p((a - b if difference is None else difference) / b)
    return choose(abs(log) < 10, lambda: log, lambda: np.log(a) - np.log(b))


@primitive(lambda x: (np.expm1(x),))
def exp_excess(x: Values) -> Values:
    """eˣ − 1 − x: how far the exponential lies above its tangent at 0."""
    return choose(np.abs(x) < 1e-6, lambda: x * x * (1 / 2 + x / 6), lambda: np.expm1(x) - x)


@primitive(lambda a, b, difference: (0, -((difference / b) ** 2) / a, difference / b / a))
def log_shortfall(a: Values, b: Values, difference: Values) -> Values:
    """d − log(1 + d), where 1 + d = a / b and `difference` is a − b: how far the log lies below its tangent at 1."""
    return exp_excess(log_ratio(a, b, difference))


@primitive(lambda x: (np.tanh(x),))
def log_cosh(x: Values) -> Values:
    size = np.abs(x)
    return size + np.log(0.5 + 0.5 * np.exp(-2 * size))


def softplus(x: Values, width: float) -> Values:
    """max(x, 0), with its corner rounded off over `width`."""
    return -width * log_expit(-x / width)


def half_deviance(count: Values, rate: Values, exposure: Values = 1.0) -> Values:
    """The Poisson log-probability that `count` loses by having the mean rate × exposure in place of its own value."""
    seen = np.maximum(count, 1e-200) / np.maximum(exposure, 1e-50)
    return choose(
        count < _MODEST_COUNT,
        lambda: exposure * rate - xlogy(count, rate) + count * (np.log(seen) - 1),
        lambda: count * exp_excess(log_ratio(rate, seen)),
    )


@primitive(
    lambda count, mean, size: (
        0,
        (mean - count) / (mean + size) * size / mean,
        log_shortfall(count + size, mean + size, count - mean),
    )
)
def dispersed_deviance(count: Values, mean: Values, size: Values) -> Values:
    """As `half_deviance`, for a negative binomial with a finite size."""
    seen, expected, miss = count + size, mean + size, count - mean
    in_count = log_ratio(mean / expected * seen + (count == 0), np.maximum(count, 1), -size / expected * miss)
    return -size * log_ratio(seen, expected, miss) - count * in_count


def stirling_curvature(x: Values) -> Values:
    """ψ′(x) − 1 / x − 1 / 2x², the second derivative of `stirling_error`."""
    u = 1 / (x * x)
    return choose(
        x < _SERIES_FROM,
        lambda: zeta(2, x) - 1 / x - u / 2,
        lambda: u * (1 / 6 - u * (1 / 30 - u * (1 / 42 - u * (1 / 30 - u * 5 / 66)))) / x,
    )


_stirling_curvature = primitive(lambda x: (math.nan,))(stirling_curvature)


@primitive(lambda x: (_stirling_curvature(x),))
def stirling_slope(x: Values) -> Values:
    """ψ(x) − log x + 1 / 2x, the derivative of `stirling_error`."""
    u = 1 / (x * x)
    return choose(
        x < _SERIES_FROM,
        lambda: digamma(x) - np.log(x) + 0.5 / x,
        lambda: -u * (1 / 12 - u * (1 / 120 - u * (1 / 252 - u * (1 / 240 - u / 132)))),
    )


@primitive(lambda x: (stirling_slope(x),))
def stirling_error(x: Values) -> Values:
    """log Γ(x) less Stirling's approximation to it, (x − ½) log x − x + ½ log 2π. It is 0 at infinity."""
    return choose(
        x < _SERIES_FROM,
        lambda: gammaln(x) - (x - 0.5) * np.log(x) + x - LOG_ROOT_2PI,
        lambda: _stirling_series(1 / (x * x)) / x,
    )


def _stirling_series(u: Values) -> Values:
    return 1 / 12 - u * (1 / 360 - u * (1 / 1260 - u * (1 / 1680 - u / 1188)))


@primitive(lambda count: ())
def poisson_peak(count: Values) -> Values:
    """The Poisson log-probability of `count` when the mean equals it."""
    if isinstance(count, np.ndarray) and count.size > _TABULATED and 0 <= count.min() <= count.max() < _TABULATED:
        whole = count.astype(np.intp)
        if (whole == count).all():
            return _peaks().take(whole)
    positive = np.maximum(count, 1)
    return np.minimum(count, 1) * -(LOG_ROOT_2PI + 0.5 * np.log(positive) + stirling_error(positive))


@cache
def _peaks() -> np.ndarray:
    return np.asarray(poisson_peak(np.arange(float(_TABULATED))))


def stirling_error_of_reciprocal(u: Values) -> Values:
    """`stirling_error(1 / u)`, whose derivatives in u hold down to 0."""
    return choose(u * _SERIES_FROM > 1, lambda: stirling_error(1 / u), lambda: u * _stirling_series(u * u))
