"""The gamma distribution: positive amounts with a tail to the right."""

from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.special import gammainc, gammaincinv, gammaln, xlogy

from mlecore.domains import POSITIVE
from mlecore.families.base import Derivatives, Family, Parameter, Point, Summary, average, per_value
from mlecore.families.special import LOG_ROOT_2PI, digamma_gap, log_ratio, log_shortfall, stirling_error, trigamma_gap


class Gamma(Family):
    name = "gamma"
    title = "Gamma"
    parameters = (
        Parameter("shape", "α", r"\alpha", "shape", POSITIVE, 3),
        Parameter("rate", "β", r"\beta", "rate (shape / mean)", POSITIVE, 0.5),
    )
    support = POSITIVE
    latex = r"\frac{\beta^{\alpha}}{\Gamma(\alpha)}\, y^{\alpha-1} e^{-\beta y}"
    scipy = "stats.gamma.logpdf({y}, {shape}, scale=1 / {rate})"
    r = "dgamma({y}, {shape}, rate = {rate}, log = TRUE)"
    closed_form = True
    special_cases = MappingProxyType({"exponential": False})

    def logpdf(self, y: Any, shape: Any, rate: Any) -> Any:
        return np.where(y > 0, np.log(rate) + xlogy(shape - 1, rate * y) - rate * y - gammaln(shape), -np.inf)

    def cdf(self, y: Any, shape: Any, rate: Any) -> Any:
        return gammainc(shape, rate * np.maximum(y, 0))

    def quantile(self, q: Any, shape: Any, rate: Any) -> Any:
        return gammaincinv(shape, q) / rate

    def sample(self, rng: np.random.Generator, size: Any, shape: Any, rate: Any) -> Any:
        # With a small shape, a draw can round to 0, which is outside the support.
        return np.maximum(rng.gamma(shape, 1 / rate, size), np.finfo(float).tiny)

    def mean(self, shape: Any, rate: Any) -> Any:
        return shape / rate

    def variance(self, shape: Any, rate: Any) -> Any:
        return shape / rate**2

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        """`gap` is the log of the mean less the mean of the logs."""
        mean = average(y)
        gap = np.log(mean) - average(np.log(y))
        if (gap < 1e-3).any():
            gap = average(log_shortfall(y, per_value(mean)))
        return Summary(n=y.shape[-1], mean=mean, gap=gap)

    def start(self, s: Summary) -> Point:
        shape = shape_for(s.gap)
        return shape, shape / s.mean

    def loglik(self, s: Summary, shape: Any, rate: Any) -> Any:
        gap = s.gap + log_shortfall(rate * s.mean, shape)
        return s.n * (shape_loglik(shape, gap) - np.log(s.mean) + s.gap)

    def derivatives(self, s: Summary, shape: Any, rate: Any) -> Derivatives:
        score = [s.n * (log_ratio(rate * s.mean, shape) + digamma_gap(shape) - s.gap), s.n * (shape / rate - s.mean)]
        return score, [[-s.n * (trigamma_gap(shape) + 1 / shape), s.n / rate], [s.n / rate, -s.n * shape / rate**2]]

    def covariance_root(self, s: Summary, shape: Any, rate: Any) -> Any:
        # Shape and rate can correlate too closely to invert the Hessian, but shape and mean are independent.
        se = 1 / np.sqrt(s.n * trigamma_gap(shape))
        return [[se, 0 * se], [se / s.mean, rate / np.sqrt(s.n * shape)]]


def shape_loglik(shape: Any, gap: Any) -> Any:
    """The mean log-density of log y, where `gap` is the mean of y / μ − 1 − log(y / μ)."""
    return 0.5 * np.log(shape) - LOG_ROOT_2PI - stirling_error(shape) - shape * gap


def shape_for(gap: Any) -> Any:
    """The shape that maximises `shape_loglik`: the root of log α − ψ(α) = gap.

    The first guess is within 1.5% and the equation is nearly linear in 1 / α, so three Newton steps reach rounding.
    """
    shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(3):
        shape = 1 / (1 / shape + (gap - digamma_gap(shape)) / (shape**2 * trigamma_gap(shape)))
    return shape
