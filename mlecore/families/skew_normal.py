"""The skew normal distribution: a bell that leans to the right (shape above 0) or to the left. At 0 it is normal."""

import math
from types import MappingProxyType

import numpy as np
from numpy.polynomial.laguerre import laggauss
from scipy.special import erf, log_ndtr, ndtr, owens_t

from mlecore.domains import POSITIVE, REAL, Floats, Shape, Values
from mlecore.expressions.derivatives import inverse_mills
from mlecore.expressions.graph import primitive
from mlecore.families.base import Family, Held, Parameter, Point
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.families.special import LOG_ROOT_2PI, choose
from mlecore.families.starting import ends, rivals, skewness
from mlecore.families.tails import log1mexp

_NODES, _WEIGHTS = laggauss(24)


class SkewNormal(Family):
    name = "skew_normal"
    title = "Skew normal"
    adjective = "skew normal"
    parameters = (
        Parameter("location", "ξ", r"\xi", "location", REAL, 10),
        Parameter("scale", "ω", r"\omega", "scale", POSITIVE, 2),
        Parameter("shape", "α", r"\alpha", "shape (above 0 leans to the right)", REAL, 2),
    )
    latex = (
        r"\frac{2}{\omega}\, \phi\!\left(\frac{y-\xi}{\omega}\right) \Phi\!\left(\alpha\,\frac{y-\xi}{\omega}\right)"
    )
    scipy = "stats.skewnorm.logpdf({y}, {shape}, {location}, {scale})"
    r = (
        "(log(2) + dnorm({y}, {location}, {scale}, log = TRUE)"
        " + pnorm({shape} * ({y} - {location}) / {scale}, log.p = TRUE))"
    )
    script_tails = MappingProxyType(
        {
            "scipy": (
                "np.log(stats.skewnorm.cdf({y}, {shape}, {location}, {scale}))",
                "np.log(stats.skewnorm.sf({y}, {shape}, {location}, {scale}))",
            )
        }
    )
    several_peaks = several_free_peaks = True
    special_cases = MappingProxyType({"normal": False})
    link = IDENTITY

    def log_density(self, y: Values, location: Values, scale: Values, shape: Values) -> Values:
        return _log_standard((y - location) / scale, shape) - np.log(scale)

    def log_cdf(self, y: Values, location: Values, scale: Values, shape: Values) -> Values:
        return _log_below((y - location) / scale, shape)

    def log_survival(self, y: Values, location: Values, scale: Values, shape: Values) -> Values:
        return _log_below((location - y) / scale, -shape)

    def sample(self, rng: np.random.Generator, size: Shape, location: Values, scale: Values, shape: Values) -> Floats:
        folded, plain = np.abs(rng.standard_normal(size)), rng.standard_normal(size)
        return location + scale * (shape * folded + plain) / np.hypot(1, shape)

    def mean(self, location: Values, scale: Values, shape: Values) -> Values:
        return location + scale * _standard_mean(shape)

    def variance(self, location: Values, scale: Values, shape: Values) -> Values:
        return scale**2 * (1 - _standard_mean(shape) ** 2)

    def start(self, sample: Sample) -> Point:
        """By moments, but never at shape 0, where the score vanishes whatever the data."""
        skew = skewness(sample)
        mean_over_sd = np.copysign(np.cbrt(np.clip(np.abs(skew), 1e-3, 0.9) / (2 - np.pi / 2)), skew)
        return _matching(sample, mean_over_sd / np.sqrt(2 / np.pi - (1 - 2 / np.pi) * mean_over_sd**2))

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        if 2 in held:
            return [_matching(sample, held[2])]
        start = self.start(sample)
        if 0 in held:
            return [(held[0], np.sqrt(sample.average((sample.y - held[0]) ** 2)), 0.0)]
        # A climb cannot pass shape 0, and censoring or a held scale can put the peak on its other side.
        both = [start, _matching(sample, -start[2])]
        return both if held else both + rivals(self, sample, start, _nearly_half_normal(sample))


def _standard_mean(shape: Values) -> Values:
    return math.sqrt(2 / math.pi) * shape / np.sqrt(1 + shape * shape)


def _matching(sample: Sample, shape: Values) -> Point:
    """The point with this shape that has the sample's mean and variance."""
    scale = np.sqrt(sample.variance / (1 - _standard_mean(shape) ** 2))
    return sample.mean - scale * _standard_mean(shape), scale, shape


def _nearly_half_normal(sample: Sample) -> list[Point]:
    """Points near the limits of an infinite shape, in which the location is the smallest or the largest value."""
    points: list[Point] = []
    for end, shape in zip(ends(sample), (100 * sample.n, -100 * sample.n), strict=True):
        scale = np.sqrt(sample.average((sample.y - end) ** 2))
        points.append((end - 3 * scale / shape, scale, shape))
    return points


def _log_standard(z: Values, shape: Values) -> Values:
    return math.log(2) - LOG_ROOT_2PI - 0.5 * np.square(z) + log_ndtr(shape * z)


def _partials(z: Values, shape: Values) -> tuple[Values, Values]:
    below, stretch = _log_below(z, shape), 1 + shape * shape
    return np.exp(_log_standard(z, shape) - below), -np.exp(-z * z * stretch / 2 - below) / (np.pi * stretch)


@primitive(_partials)
def _log_below(z: Values, shape: Values) -> Values:
    # A shape and its negative give densities that add up to twice the normal's.
    thin, both = _log_thin_tail(-np.abs(z), np.abs(shape)), math.log(2) + log_ndtr(-np.abs(z))
    outer = np.where((z > 0) == (shape < 0), thin, both + np.log1p(-np.exp(np.fmin(thin - both, 0))))
    # Just past a steep rise, the other tail is too near 1 to subtract.
    inner = np.where(outer > -0.1, np.log(erf(z / math.sqrt(2)) + np.exp(thin)), log1mexp(outer))
    return np.where(z > 0, inner, outer)[()]


def _log_thin_tail(z: Values, shape: Values) -> Values:
    """For z ≤ 0 ≤ shape. Far out, Owen's function cancels against Φ, but the density is nearly an exponential."""

    def by_quadrature() -> Values:
        slope = shape * inverse_mills(shape * z) - z
        nodes = np.reshape(_NODES, (-1,) + (1,) * np.ndim(slope))
        height = _log_standard(z, shape)
        ratios = np.exp(np.fmin(_log_standard(z - nodes / slope, shape) - height + nodes, 0))
        return height + np.log(np.tensordot(_WEIGHTS, ratios, 1) / slope)

    def by_owen() -> Values:
        """The two forms are equal, but the first would cancel at a large shape."""
        steep = 2 * owens_t(shape * z, np.divide(1, shape)) + erf(z / math.sqrt(2)) * ndtr(shape * z)
        return np.log(np.where(shape < 1, ndtr(z) - 2 * owens_t(z, shape), steep))

    return choose(z * np.hypot(1, shape) < -3, by_quadrature, by_owen)
