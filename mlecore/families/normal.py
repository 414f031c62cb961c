"""The normal distribution: measurements that scatter evenly about a mean."""

from typing import Any

import numpy as np
from scipy.special import chdtri, ndtr, ndtri, stdtrit

from mlecore.domains import POSITIVE, REAL
from mlecore.families.base import Derivatives, Family, Parameter, Point, Summary, average, per_value
from mlecore.families.special import LOG_ROOT_2PI


class Normal(Family):
    name = "normal"
    title = "Normal"
    parameters = (
        Parameter("mu", "μ", r"\mu", "mean", REAL, 50),
        Parameter("sigma", "σ", r"\sigma", "standard deviation", POSITIVE, 10),
    )
    latex = r"\frac{1}{\sigma\sqrt{2\pi}} \exp\!\left(-\frac{(y-\mu)^2}{2\sigma^2}\right)"
    scipy = "stats.norm.logpdf({y}, {mu}, {sigma})"
    r = "dnorm({y}, {mu}, {sigma}, log = TRUE)"
    closed_form = True
    prefers_exact = True

    def logpdf(self, y: Any, mu: Any, sigma: Any) -> Any:
        return -0.5 * np.square((y - mu) / sigma) - np.log(sigma) - LOG_ROOT_2PI

    def cdf(self, y: Any, mu: Any, sigma: Any) -> Any:
        return ndtr((y - mu) / sigma)

    def quantile(self, q: Any, mu: Any, sigma: Any) -> Any:
        return mu + sigma * ndtri(q)

    def sample(self, rng: np.random.Generator, size: Any, mu: Any, sigma: Any) -> Any:
        return rng.normal(mu, sigma, size)

    def mean(self, mu: Any, sigma: Any) -> Any:
        return mu

    def variance(self, mu: Any, sigma: Any) -> Any:
        return sigma**2

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        # The mean is kept as centre + rest, since one float may be too coarse beside a tiny spread.
        centre = average(y)
        deviations = y - per_value(centre)
        rest = average(deviations)
        variance = np.vecdot(deviations, deviations) / y.shape[-1] - rest**2
        return Summary(n=y.shape[-1], centre=centre, rest=rest, variance=variance)

    def start(self, s: Summary) -> Point:
        return s.centre + s.rest, np.sqrt(s.variance)

    def loglik(self, s: Summary, mu: Any, sigma: Any) -> Any:
        miss = (s.centre - mu + s.rest) / sigma
        return -s.n * (0.5 * (s.variance / sigma / sigma + miss**2) + np.log(sigma) + LOG_ROOT_2PI)

    def derivatives(self, s: Summary, mu: Any, sigma: Any) -> Derivatives:
        miss = (s.centre - mu + s.rest) / sigma
        square = s.variance / sigma**2 + miss**2
        information = s.n / sigma**2
        cross = -2 * information * miss
        score = [s.n * miss / sigma, s.n * (square - 1) / sigma]
        return score, [[-information, cross], [cross, information * (1 - 3 * square)]]

    def exact_intervals(self, s: Summary, tail: float) -> list[tuple[Any, Any]]:
        mu, sigma = self.start(s)
        reach = -stdtrit(s.n - 1, tail) * sigma / np.sqrt(s.n - 1)
        return [(mu - reach, mu + reach), sigma_interval(sigma, s.n, s.n - 1, tail)]


def sigma_interval(sigma: Any, n: int, df: int, tail: float) -> tuple[Any, Any]:
    """The χ² interval around the maximum likelihood estimate `sigma`, whose divisor is n."""
    return sigma * np.sqrt(n / chdtri(df, tail)), sigma * np.sqrt(n / chdtri(df, 1 - tail))
