"""The lognormal distribution: positive amounts whose logs are normal."""

from typing import Any

import numpy as np

from mlecore.domains import POSITIVE, REAL
from mlecore.families.base import Parameter, Summary, average, per_value
from mlecore.families.normal import Normal
from mlecore.families.special import log_ratio


class Lognormal(Normal):
    name = "lognormal"
    title = "Lognormal"
    parameters = (
        Parameter("meanlog", "μ", r"\mu", "mean of the logs", REAL, 1),
        Parameter("sdlog", "σ", r"\sigma", "standard deviation of the logs", POSITIVE, 0.5),
    )
    support = POSITIVE
    latex = r"\frac{1}{y\,\sigma\sqrt{2\pi}} \exp\!\left(-\frac{(\log y-\mu)^2}{2\sigma^2}\right)"
    scipy = "stats.lognorm.logpdf({y}, {sdlog}, scale=np.exp({meanlog}))"
    r = "dlnorm({y}, {meanlog}, {sdlog}, log = TRUE)"

    def logpdf(self, y: Any, mu: Any, sigma: Any) -> Any:
        return np.where(y > 0, super().logpdf(np.log(y), mu, sigma) - np.log(y), -np.inf)

    def cdf(self, y: Any, mu: Any, sigma: Any) -> Any:
        with np.errstate(divide="ignore"):
            return super().cdf(np.log(np.maximum(y, 0)), mu, sigma)

    def quantile(self, q: Any, mu: Any, sigma: Any) -> Any:
        return np.exp(super().quantile(q, mu, sigma))

    def sample(self, rng: np.random.Generator, size: Any, mu: Any, sigma: Any) -> Any:
        return rng.lognormal(mu, sigma, size)

    def mean(self, mu: Any, sigma: Any) -> Any:
        return np.exp(mu + sigma**2 / 2)

    def variance(self, mu: Any, sigma: Any) -> Any:
        return np.expm1(sigma**2) * np.exp(2 * mu + sigma**2)

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        # Logs of ratios keep the digits in which close values differ.
        mean = average(y)
        s = super().summarise(log_ratio(y, per_value(mean)))
        return Summary(n=s.n, centre=np.log(mean), rest=s.centre + s.rest, variance=s.variance)

    def loglik(self, s: Summary, mu: Any, sigma: Any) -> Any:
        return super().loglik(s, mu, sigma) - s.n * (s.centre + s.rest)
