"""The log-logistic distribution: lifetimes whose logs are logistic, so that the risk can rise and then fall."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np

from mlecore.domains import POSITIVE, Floats, Shape, Values
from mlecore.families.base import Family, Parameter, Point
from mlecore.families.links import LOG
from mlecore.families.logistic import Logistic
from mlecore.families.sample import Sample
from mlecore.families.series import log_gamma_bend
from mlecore.families.special import TINY, choose, log_ratio

_LOGISTIC = Logistic()


class Loglogistic(Family):
    name = "loglogistic"
    title = "Loglogistic"
    adjective = "log-logistic"
    parameters = (
        Parameter("shape", "k", "k", "shape", POSITIVE, 4),
        Parameter("scale", "λ", r"\lambda", "scale (the median)", POSITIVE, 10),
    )
    support = POSITIVE
    latex = r"\frac{(k/\lambda)\,(y/\lambda)^{k-1}}{\left(1 + (y/\lambda)^{k}\right)^2}"
    scipy = "stats.fisk.logpdf({y}, {shape}, scale={scale})"
    r = "(dlogis(log({y}), log({scale}), 1 / {shape}, log = TRUE) - log({y}))"
    script_tails = MappingProxyType(
        {
            "r": (
                "plogis({shape} * log({y} / {scale}), log.p = TRUE)",
                "plogis({shape} * log({y} / {scale}), lower.tail = FALSE, log.p = TRUE)",
            )
        }
    )
    guarded = True
    link = LOG
    centre_index = 1

    def log_density(self, y: Values, shape: Values, scale: Values) -> Values:
        return _LOGISTIC.log_density(shape * log_ratio(y, scale), 0.0, 1.0) + np.log(shape) - np.log(y)

    def log_cdf(self, y: Values, shape: Values, scale: Values) -> Values:
        return _LOGISTIC.log_cdf(shape * log_ratio(y, scale), 0.0, 1.0)

    def log_survival(self, y: Values, shape: Values, scale: Values) -> Values:
        return _LOGISTIC.log_cdf(-shape * log_ratio(y, scale), 0.0, 1.0)

    def quantile(self, q: Values, shape: Values, scale: Values) -> Values:
        return scale * np.exp(_LOGISTIC.quantile(q, 0.0, 1 / shape))

    def sample(self, rng: np.random.Generator, size: Shape, shape: Values, scale: Values) -> Floats:
        return np.maximum(scale * np.exp(rng.logistic(0, 1 / shape, size)), TINY)

    def mean(self, shape: Values, scale: Values) -> Values:
        return choose(shape > 1, lambda: scale * np.exp(_log_moment(1 / shape)), lambda: np.inf * scale)

    def variance(self, shape: Values, scale: Values) -> Values:
        relative = np.expm1(_log_moment(2 / shape) - 2 * _log_moment(1 / shape))
        return choose(shape > 2, lambda: self.mean(shape, scale) ** 2 * relative, lambda: np.inf * scale)

    def start(self, sample: Sample) -> Point:
        centre, spread = _LOGISTIC.start(replace(sample, y=log_ratio(sample.y, sample.mean)))
        return 1 / spread, sample.mean * np.exp(centre)


def _log_moment(x: Values) -> Values:
    """log(πx / sin πx), which is log Γ(1 + x) + log Γ(1 − x)."""
    return x * x * (log_gamma_bend(x) + log_gamma_bend(-x))
