"""The lognormal distribution: positive amounts whose logs are normal."""

from dataclasses import replace

import numpy as np

from mlecore.domains import POSITIVE, REAL, Floats, Shape, Values
from mlecore.families.base import Parameter
from mlecore.families.normal import Normal, normal_recipe
from mlecore.families.sample import Sample
from mlecore.families.special import log_ratio


class Lognormal(Normal):
    name = "lognormal"
    title = "Lognormal"
    adjective = "lognormal"
    parameters = (
        Parameter("meanlog", "μ", r"\mu", "mean of the logs", REAL, 1),
        Parameter("sdlog", "σ", r"\sigma", "standard deviation of the logs", POSITIVE, 0.5),
    )
    support = POSITIVE
    latex = r"\frac{1}{y\,\sigma\sqrt{2\pi}} \exp\!\left(-\frac{(\log y-\mu)^2}{2\sigma^2}\right)"
    scipy = "stats.lognorm.logpdf({y}, {sdlog}, scale=np.exp({meanlog}))"
    r = "dlnorm({y}, {meanlog}, {sdlog}, log = TRUE)"
    recipe = normal_recipe("logs", "meanlog", "sdlog", "logs = np.log(y)", "logs <- log(y)")
    least_squares = False

    def log_density(self, y: Values, mu: Values, sigma: Values) -> Values:
        return super().log_density(np.log(y), mu, sigma) - np.log(y)

    def log_cdf(self, y: Values, mu: Values, sigma: Values) -> Values:
        return super().log_cdf(np.log(y), mu, sigma)

    def log_survival(self, y: Values, mu: Values, sigma: Values) -> Values:
        return super().log_survival(np.log(y), mu, sigma)

    def quantile(self, q: Values, mu: Values, sigma: Values) -> Values:
        return np.exp(super().quantile(q, mu, sigma))

    def sample(self, rng: np.random.Generator, size: Shape, mu: Values, sigma: Values) -> Floats:
        return rng.lognormal(mu, sigma, size)

    def mean(self, mu: Values, sigma: Values) -> Values:
        return np.exp(mu + sigma**2 / 2)

    def variance(self, mu: Values, sigma: Values) -> Values:
        return np.expm1(sigma**2) * np.exp(2 * mu + sigma**2)

    def statistics(self, sample: Sample) -> dict[str, Values]:
        # Logs of ratios keep the digits in which close values differ.
        logs = super().statistics(replace(sample, y=log_ratio(sample.y, sample.mean)))
        return logs | {"centre": np.log(sample.mean), "rest": logs["centre"] + logs["rest"]}

    def mean_log_density(self, mu: Values, sigma: Values, centre: Values, rest: Values, spread: Values) -> Values:
        return super().mean_log_density(mu, sigma, centre, rest, spread) - (centre + rest)
