"""The Weibull distribution: lifetimes whose risk of ending rises (shape above 1) or falls (below 1) with age."""

from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.special import gammaln

from mlecore.domains import POSITIVE
from mlecore.families.base import Derivatives, Family, Held, Parameter, Point, Summary, average, per_value
from mlecore.families.special import log_ratio


class Weibull(Family):
    name = "weibull"
    title = "Weibull"
    parameters = (
        Parameter("shape", "k", "k", "shape", POSITIVE, 1.5),
        Parameter("scale", "λ", r"\lambda", "scale", POSITIVE, 10),
    )
    support = POSITIVE
    latex = r"\frac{k}{\lambda} \left(\frac{y}{\lambda}\right)^{k-1} e^{-(y/\lambda)^{k}}"
    scipy = "stats.weibull_min.logpdf({y}, {shape}, scale={scale})"
    r = "dweibull({y}, {shape}, {scale}, log = TRUE)"
    special_cases = MappingProxyType({"exponential": False})

    def logpdf(self, y: Any, shape: Any, scale: Any) -> Any:
        log = np.log(y / scale)
        return np.where(y > 0, np.log(shape / scale) + (shape - 1) * log - np.exp(shape * log), -np.inf)

    def cdf(self, y: Any, shape: Any, scale: Any) -> Any:
        with np.errstate(over="ignore"):
            return -np.expm1(-((np.maximum(y, 0) / scale) ** shape))

    def quantile(self, q: Any, shape: Any, scale: Any) -> Any:
        return scale * (-np.log1p(-q)) ** (1 / shape)

    def sample(self, rng: np.random.Generator, size: Any, shape: Any, scale: Any) -> Any:
        return np.maximum(scale * rng.weibull(shape, size), np.finfo(float).tiny)

    def mean(self, shape: Any, scale: Any) -> Any:
        return scale * np.exp(gammaln(1 + 1 / shape))

    def variance(self, shape: Any, scale: Any) -> Any:
        return self.mean(shape, scale) ** 2 * np.expm1(gammaln(1 + 2 / shape) - 2 * gammaln(1 + 1 / shape))

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        """`logs` are measured from the largest value, so that no power of them overflows."""
        largest = y.max(-1)
        logs = log_ratio(y, per_value(largest))
        return Summary(n=y.shape[-1], largest=largest, logs=logs, mean_log=average(logs))

    def start(self, s: Summary) -> Point:
        # The log of a Weibull value has standard deviation π / (shape √6). One step on the profile score refines that.
        centred = s.logs - per_value(s.mean_log)
        shape = np.pi / np.sqrt(6 * np.vecdot(centred, centred) / s.n)
        weights = np.exp(per_value(shape) * s.logs)
        total, weighted = weights.sum(-1), weights * centred
        first, second = shape * weighted.sum(-1) / total, shape**2 * np.vecdot(weighted, centred) / total
        shape = shape * np.exp(-np.log(first) * first / (first + second - first**2))
        return shape, self._best_scale(s, shape)

    def starts(self, s: Summary, held: Held) -> list[Point]:
        if 0 in held:
            return [(held[0], self._best_scale(s, held[0]))]
        if 1 in held:
            return [(1 / np.abs(s.logs - log_ratio(held[1], s.largest)).max(), held[1])]
        return [self.start(s)]

    def _best_scale(self, s: Summary, shape: Any) -> Any:
        return s.largest * np.exp(np.log(average(np.exp(per_value(shape) * s.logs))) / shape)

    def loglik(self, s: Summary, shape: Any, scale: Any) -> Any:
        origin = log_ratio(scale, s.largest)
        powers = np.exp(per_value(shape) * (s.logs - per_value(origin)))
        return s.n * (np.log(shape / scale) + (shape - 1) * (s.mean_log - origin)) - powers.sum(-1)

    def derivatives(self, s: Summary, shape: Any, scale: Any) -> Derivatives:
        origin = log_ratio(scale, s.largest)
        logs = s.logs - per_value(origin)
        powers = np.exp(per_value(shape) * logs)
        weighted = powers * logs
        total, first, second = powers.sum(-1), weighted.sum(-1), np.vecdot(weighted, logs)
        score = [s.n * (1 / shape + s.mean_log - origin) - first, shape * (total - s.n) / scale]
        cross = (total - s.n + shape * first) / scale
        return score, [[-s.n / shape**2 - second, cross], [cross, -shape * (total - s.n + shape * total) / scale**2]]
