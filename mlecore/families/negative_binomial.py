"""The negative binomial distribution: counts that vary more than Poisson counts do. At size = ∞ it is the Poisson."""

import math
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.special import betainc, betaincc, betaln, xlogy

from mlecore.domains import COUNT, NON_NEGATIVE, Domain
from mlecore.families.base import Derivatives, Family, Held, Parameter, Point, Summary, average, per_value
from mlecore.families.counts import count_quantile, is_count, share, tally, weighted_sum
from mlecore.families.poisson import Poisson
from mlecore.families.special import (
    choose,
    digamma_gap,
    half_deviance,
    log_shortfall,
    poisson_peak,
    stirling_error,
    trigamma_gap,
)

_POISSON = Poisson()
POISSON_LIKE = (
    "The counts vary no more than Poisson counts would, so size is infinite and the fit is the Poisson one. "
    "The Poisson family describes them with one parameter fewer."
)


class NegativeBinomial(Family):
    name = "negative_binomial"
    title = "Negative binomial"
    parameters = (
        Parameter("mu", "μ", r"\mu", "mean count", NON_NEGATIVE, 4),
        Parameter("size", "k", "k", "size (smaller means more spread)", Domain(0, upper_closed=True), 2),
    )
    support = COUNT
    latex = r"\frac{\Gamma(y+k)}{\Gamma(k)\,y!} \left(\frac{k}{k+\mu}\right)^{k} \left(\frac{\mu}{k+\mu}\right)^{y}"
    scipy = "stats.nbinom.logpmf({y}, {size}, {size} / ({size} + {mu}))"
    r = "dnbinom({y}, size = {size}, mu = {mu}, log = TRUE)"
    several_peaks = True
    special_cases = MappingProxyType({"poisson": True, "geometric": False})

    def logpdf(self, y: Any, mu: Any, size: Any) -> Any:
        value = xlogy(y, mu / (size + mu)) - size * np.log1p(mu / size) - betaln(size, y + 1) - np.log(y + size)
        return np.where(np.isinf(size), _POISSON.logpdf(y, mu), np.where(is_count(y), value, -np.inf))

    def cdf(self, y: Any, mu: Any, size: Any) -> Any:
        after = np.floor(y) + 1
        with np.errstate(invalid="ignore"):
            # Each form takes the smaller of two probabilities that add to 1, which is the one known accurately.
            value = np.where(
                size < mu, betainc(size, after, size / (size + mu)), betaincc(after, size, mu / (size + mu))
            )
        return np.where(np.isinf(size), _POISSON.cdf(y, mu), np.where(y < 0, 0.0, value))

    def quantile(self, q: Any, mu: Any, size: Any) -> Any:
        return count_quantile(q, lambda y: self.cdf(y, mu, size), np.where(mu > 0, np.inf, 0))

    def sample(self, rng: np.random.Generator, shape: Any, mu: Any, size: Any) -> Any:
        size = np.minimum(size, 1e100)
        return _POISSON.sample(rng, shape, rng.gamma(size, mu / size, shape))

    def mean(self, mu: Any, size: Any) -> Any:
        return mu

    def variance(self, mu: Any, size: Any) -> Any:
        return mu + mu**2 / size

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        values, times = tally(y)
        mean = average(y)
        variance = np.vecdot(times, (values - per_value(mean)) ** 2) / y.shape[-1]
        peak = np.vecdot(times, poisson_peak(values))
        return Summary(n=y.shape[-1], values=values, times=times, mean=mean, variance=variance, peak=peak)

    def start(self, s: Summary) -> Point:
        # A finite size is best exactly when the variance, with divisor n, exceeds the mean.
        excess = s.variance - s.mean
        return s.mean, np.where(excess > 1e-12 * s.mean, s.mean**2 / excess, np.inf)[()]

    def starts(self, s: Summary, held: Held) -> list[Point]:
        if 0 not in held:
            return [self.start(s)]
        return [(held[0], math.inf), (held[0], held[0] ** 2 / (s.variance + (s.mean - held[0]) ** 2))]

    def loglik(self, s: Summary, mu: Any, size: Any) -> Any:
        return peak_loglik(s, size) - weighted_sum(s.times, shortfall(s.values, per_value(mu), per_value(size)))

    def derivatives(self, s: Summary, mu: Any, size: Any) -> Derivatives:
        damping = 1 / (1 + mu / size)
        score = s.n * (share(s.mean, mu) - 1) * damping
        curvature = s.n * (damping**2 * (1 + s.mean / size) / size - share(s.mean, mu**2))
        cross = s.n * (s.mean - mu) / (size + mu) ** 2
        first, second = size_derivatives(s.values, per_value(mu), per_value(size))
        peak_first, peak_second = peak_derivatives(s, size)
        first, second = peak_first + np.vecdot(s.times, first), peak_second + np.vecdot(s.times, second)
        return [score, first], [[curvature, cross], [cross, second]]

    def remarks(self, s: Summary, *estimates: float) -> list[str]:
        if estimates[0] == 0:
            return ["Every count is 0, so the data say nothing about size: every value of it fits equally well."]
        return [POISSON_LIKE] if estimates[1] == math.inf else []


def peak_loglik(s: Summary, size: Any) -> Any:
    """The log-likelihood if each count were its own mean. It needs only the tally, even in a regression."""
    k = per_value(size)
    return s.peak + np.vecdot(s.times, stirling_error(s.values + k) - stirling_error(k) - 0.5 * np.log1p(s.values / k))


def peak_derivatives(s: Summary, size: Any) -> tuple[Any, Any]:
    first = s.n * digamma_gap(size) - np.vecdot(s.times, digamma_gap(s.values + per_value(size)))
    return first, np.vecdot(s.times, trigamma_gap(s.values + per_value(size))) - s.n * trigamma_gap(size)


def shortfall(y: Any, mu: Any, size: Any) -> Any:
    """The log-probability that each count loses by having the mean `mu` rather than its own value."""

    def finite() -> Any:
        ratio = (y + size) / (mu + size)
        return size * log_shortfall(y + size, mu + size, y - mu) + half_deviance(y, mu * ratio)

    return choose(size < math.inf, finite, lambda: half_deviance(y, mu) + 0 / size)


def size_derivatives(y: Any, mu: Any, size: Any) -> tuple[Any, Any]:
    """The first two derivatives in size of minus the `shortfall`."""
    miss, total = y - mu, mu + size
    return -log_shortfall(y + size, total, miss), (miss / total) ** 2 / (y + size)
