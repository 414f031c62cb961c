"""Differences of logs and of gamma functions, computed without the cancellation that ruins them at large values."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import digamma, gammaln, zeta

LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)

# From here up, the asymptotic series below are exact to rounding.
_SERIES_FROM = 30.0


def choose(condition: Any, if_true: Callable[..., Any], if_false: Callable[..., Any], *arguments: Any) -> Any:
    """`np.where` that skips a branch that no element needs."""
    if not isinstance(condition, np.ndarray):
        return (if_true if condition else if_false)(*arguments)
    chosen = np.count_nonzero(condition)
    if chosen in (0, condition.size):
        return (if_true if chosen else if_false)(*arguments)
    return np.where(condition, if_true(*arguments), if_false(*arguments))


def log_ratio(a: Any, b: Any, difference: Any = None) -> Any:
    """log(a / b), with full relative accuracy when a is close to b. Give a − b if it is known more exactly."""
    change = (a - b if difference is None else difference) / b
    close = (change > -0.999) & (change < 1e300)
    if not isinstance(close, np.ndarray):
        return np.log1p(change) if close else np.log(a) - np.log(b)
    logs = np.log1p(change)
    if not close.all():
        far_a, far_b = (np.broadcast_to(x, close.shape)[~close] for x in (a, b))
        logs[~close] = np.log(far_a) - np.log(far_b)
    return logs


def log_shortfall(a: Any, b: Any, difference: Any = None) -> Any:
    """d − log(1 + d), where 1 + d = a / b: how far the log falls below its tangent at 1."""
    d = (a - b if difference is None else difference) / b
    return choose(
        abs(d) < 1e-4,
        lambda: d * d * (1 / 2 - d * (1 / 3 - d * (1 / 4 - d / 5))),
        lambda: d - log_ratio(a, b, difference),
    )


def half_deviance(count: Any, mean: Any) -> Any:
    """count · log(count / mean) − (count − mean): the Poisson log-probability lost by missing the count."""
    return choose(count > 0, lambda: count * log_shortfall(mean, count), lambda: mean + 0 * count)


def stirling_error(x: Any) -> Any:
    """log Γ(x) less Stirling's approximation to it, (x − ½) log x − x + ½ log 2π. It is 0 at infinity."""

    def series(x: Any) -> Any:
        u = 1 / (x * x)
        return (1 / 12 - u * (1 / 360 - u * (1 / 1260 - u * (1 / 1680 - u / 1188)))) / x

    return choose(x < _SERIES_FROM, lambda x: gammaln(x) - (x - 0.5) * np.log(x) + x - LOG_ROOT_2PI, series, x)


def digamma_gap(x: Any) -> Any:
    """log x − ψ(x), about 1 / 2x."""

    def series(x: Any) -> Any:
        u = 1 / (x * x)
        return 0.5 / x + u * (1 / 12 - u * (1 / 120 - u * (1 / 252 - u * (1 / 240 - u / 132))))

    return choose(x < _SERIES_FROM, lambda x: np.log(x) - digamma(x), series, x)


def trigamma_gap(x: Any) -> Any:
    """ψ′(x) − 1 / x, about 1 / 2x². It is minus the derivative of `digamma_gap`."""

    def series(x: Any) -> Any:
        u = 1 / (x * x)
        return u * (0.5 + (1 / 6 - u * (1 / 30 - u * (1 / 42 - u * (1 / 30 - u * 5 / 66)))) / x)

    return choose(x < _SERIES_FROM, lambda x: zeta(2, x) - 1 / x, series, x)


def poisson_peak(count: Any) -> Any:
    """The Poisson log-probability of `count` when the mean equals it."""
    positive = np.maximum(count, 1)
    return (count > 0) * -(LOG_ROOT_2PI + 0.5 * np.log(positive) + stirling_error(positive))


def binomial_peak(successes: Any, trials: Any) -> Any:
    """The binomial log-probability of `successes` when p = successes / trials."""
    return poisson_peak(successes) + poisson_peak(trials - successes) - poisson_peak(trials)
