"""The Poisson distribution: counts of events that happen independently at a steady rate."""

from typing import Any

import numpy as np
from scipy.special import gammainccinv, gammaincinv, gammaln, pdtr, xlogy

from mlecore.domains import COUNT, NON_NEGATIVE
from mlecore.families.base import Derivatives, Family, Parameter, Point, Summary, average, per_value
from mlecore.families.counts import count_quantile, is_count, share, tally, weighted_sum
from mlecore.families.special import half_deviance, poisson_peak


class Poisson(Family):
    name = "poisson"
    title = "Poisson"
    parameters = (Parameter("lambda", "λ", r"\lambda", "mean count", NON_NEGATIVE, 3.5),)
    support = COUNT
    latex = r"\frac{\lambda^{y} e^{-\lambda}}{y!}"
    scipy = "stats.poisson.logpmf({y}, {lambda})"
    r = "dpois({y}, {lambda}, log = TRUE)"
    closed_form = True

    def logpdf(self, y: Any, lam: Any) -> Any:
        return np.where(is_count(y), xlogy(y, lam) - lam - gammaln(y + 1), -np.inf)

    def cdf(self, y: Any, lam: Any) -> Any:
        return np.where(y < 0, 0.0, pdtr(np.floor(y), lam))

    def quantile(self, q: Any, lam: Any) -> Any:
        return count_quantile(q, lambda y: self.cdf(y, lam), np.where(lam > 0, np.inf, 0))

    def sample(self, rng: np.random.Generator, size: Any, lam: Any) -> Any:
        return np.asarray(rng.poisson(lam, size), dtype=float)

    def mean(self, lam: Any) -> Any:
        return lam

    def variance(self, lam: Any) -> Any:
        return lam

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        mean = average(y)
        values, times = tally(y)
        peak = weighted_sum(times, poisson_peak(values) - half_deviance(values, per_value(mean)))
        return Summary(n=y.shape[-1], mean=mean, peak=peak)

    def start(self, s: Summary) -> Point:
        return (s.mean,)

    def loglik(self, s: Summary, lam: Any) -> Any:
        return s.peak - s.n * half_deviance(s.mean, lam)

    def derivatives(self, s: Summary, lam: Any) -> Derivatives:
        return [s.n * (share(s.mean, lam) - 1)], [[-s.n * share(s.mean, lam**2)]]

    def exact_intervals(self, s: Summary, tail: float) -> list[tuple[Any, Any]]:
        """Garwood's interval."""
        total = np.round(s.n * s.mean)
        return [(np.where(total > 0, gammaincinv(total, tail), 0) / s.n, gammainccinv(total + 1, tail) / s.n)]
