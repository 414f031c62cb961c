"""The Weibull distribution: lifetimes whose risk of ending rises (shape above 1) or falls (below 1) with age."""

from types import MappingProxyType

import numpy as np
from scipy.special import gammaln

from mlecore.domains import POSITIVE, Floats, Shape, Values
from mlecore.families.base import Family, Held, Parameter, Point
from mlecore.families.links import LOG
from mlecore.families.sample import Sample
from mlecore.families.special import TINY, log_ratio
from mlecore.families.tails import log_extreme_cdf


class Weibull(Family):
    name = "weibull"
    title = "Weibull"
    adjective = "Weibull"
    parameters = (
        Parameter("shape", "k", "k", "shape", POSITIVE, 1.5),
        Parameter("scale", "λ", r"\lambda", "scale", POSITIVE, 10),
    )
    support = POSITIVE
    latex = r"\frac{k}{\lambda} \left(\frac{y}{\lambda}\right)^{k-1} e^{-(y/\lambda)^{k}}"
    scipy = "stats.weibull_min.logpdf({y}, {shape}, scale={scale})"
    r = "dweibull({y}, {shape}, {scale}, log = TRUE)"
    everyday = guarded = True
    special_cases = MappingProxyType({"exponential": False, "rayleigh": False})
    link = LOG
    centre_index = 1

    def log_density(self, y: Values, shape: Values, scale: Values) -> Values:
        log = log_ratio(y, scale)
        return np.log(shape) - np.log(scale) + (shape - 1) * log - np.exp(shape * log)

    def log_cdf(self, y: Values, shape: Values, scale: Values) -> Values:
        return log_extreme_cdf(shape * log_ratio(y, scale))

    def log_survival(self, y: Values, shape: Values, scale: Values) -> Values:
        return -np.exp(shape * log_ratio(y, scale))

    def quantile(self, q: Values, shape: Values, scale: Values) -> Values:
        return scale * (-np.log1p(-q)) ** (1 / shape)

    def sample(self, rng: np.random.Generator, size: Shape, shape: Values, scale: Values) -> Floats:
        return np.maximum(scale * rng.weibull(shape, size), TINY)

    def mean(self, shape: Values, scale: Values) -> Values:
        return scale * np.exp(gammaln(1 + 1 / shape))

    def variance(self, shape: Values, scale: Values) -> Values:
        return self.mean(shape, scale) ** 2 * np.expm1(gammaln(1 + 2 / shape) - 2 * gammaln(1 + 1 / shape))

    def start(self, sample: Sample) -> Point:
        # The log of a Weibull value has standard deviation π / (shape √6). One step on the profile score refines that.
        largest, logs = _below_the_largest(sample)
        centred = logs - sample.average(logs)
        shape = np.pi / np.sqrt(6 * sample.average(centred * centred))
        powers = np.exp(shape * logs)
        level, weighted = sample.average(powers), powers * centred
        first = shape * sample.average(weighted) / level
        second = shape**2 * sample.average(weighted * centred) / level
        shape = shape * np.exp(-np.log(first) * first / (first + second - first**2))
        return shape, largest * sample.average(np.exp(shape * logs)) ** (1 / shape)

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        if 0 in held:
            largest, logs = _below_the_largest(sample)
            return [(held[0], largest * sample.average(np.exp(held[0] * logs)) ** (1 / held[0]))]
        return [(1 / np.abs(log_ratio(sample.y, held[1])).max(), held[1]) if 1 in held else self.start(sample)]


def _below_the_largest(sample: Sample) -> tuple[Values, Values]:
    """The largest value, and the logs measured from it, so that no power of them overflows."""
    largest = sample.y.max(-1, keepdims=sample.y.ndim > 1)
    return largest, log_ratio(sample.y, largest)
