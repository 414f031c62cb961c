"""The generalized Pareto distribution: amounts by which a high threshold is passed. At shape = 0 it is exponential."""

from types import MappingProxyType

import numpy as np

from mlecore.domains import NON_NEGATIVE, POSITIVE, REAL, Floats, Shape, Values
from mlecore.families.base import Family, Held, Parameter, Point
from mlecore.families.extremes import LOG_GAPS, bent, condensed, inner_peaks, irregular, is_spike, straightened
from mlecore.families.links import LOG
from mlecore.families.sample import Sample
from mlecore.families.series import log1p_over
from mlecore.families.starting import ends
from mlecore.families.tails import log1mexp


class GeneralizedPareto(Family):
    name = "generalized_pareto"
    title = "Generalized Pareto"
    adjective = "generalized Pareto"
    parameters = (
        Parameter("scale", "σ", r"\sigma", "scale", POSITIVE, 2),
        Parameter("shape", "ξ", r"\xi", "shape (above 0 is a heavy tail)", REAL, 0.2),
    )
    support = NON_NEGATIVE
    latex = r"\frac{1}{\sigma} \left(1 + \frac{\xi y}{\sigma}\right)^{-1/\xi - 1}"
    scipy = "stats.genpareto.logpdf({y}, {shape}, scale={scale})"
    r = (
        "(function(z, k) ifelse(k * z > -1, -(1 + k) * (if (k == 0) z else log1p(pmax(k * z, -1)) / k), -Inf)"
        " - log({scale}))({y} / {scale}, {shape})"
    )
    script_tails = MappingProxyType(
        {
            "r": (
                "log(-expm1(-(function(z, k) if (k == 0) z else log1p(pmax(k * z, -1)) / k)({y} / {scale}, {shape})))",
                "-(function(z, k) if (k == 0) z else log1p(pmax(k * z, -1)) / k)({y} / {scale}, {shape})",
            )
        }
    )
    special_cases = MappingProxyType({"exponential": False})
    link = LOG

    def log_density(self, y: Values, scale: Values, shape: Values) -> Values:
        z = y / scale
        return np.where(shape * z > -1, -(1 + shape) * straightened(z, shape) - np.log(scale), -np.inf)

    def log_cdf(self, y: Values, scale: Values, shape: Values) -> Values:
        z = y / scale
        return np.where(shape * z > -1, log1mexp(-straightened(z, shape)), 0.0)

    def log_survival(self, y: Values, scale: Values, shape: Values) -> Values:
        z = y / scale
        return np.where(shape * z > -1, -straightened(z, shape), -np.inf)

    def quantile(self, q: Values, scale: Values, shape: Values) -> Values:
        return scale * bent(-np.log1p(-q), shape)

    def sample(self, rng: np.random.Generator, size: Shape, scale: Values, shape: Values) -> Floats:
        return np.asarray(scale * bent(rng.exponential(size=size), shape))

    def mean(self, scale: Values, shape: Values) -> Values:
        return scale / np.maximum(1 - shape, 0)

    def variance(self, scale: Values, shape: Values) -> Values:
        return self.mean(scale, shape) ** 2 / np.maximum(1 - 2 * shape, 0)

    def start(self, sample: Sample) -> Point:
        """The median and the upper quartile say how far the values are bent."""
        median, quartile = sample.quantile(0.5), sample.quantile(0.75)
        bend = np.where(median > 0, np.maximum(quartile / median - 2, -0.5) / median, 0)
        return _from_exponential(sample, np.maximum(bend, -0.9 / ends(sample)[1]))

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        scale, shape = start = self.start(sample)
        if 1 in held:
            return [(np.maximum(scale, -1.1 * held[1] * sample.y.max()), held[1])]
        if 0 in held:
            return [(held[0], np.maximum(shape, -0.9 * held[0] / sample.y.max()))]
        return self._scanned(sample) or [start]

    def _scanned(self, sample: Sample) -> list[Point]:
        """The peaks of the profile over shape / scale. None lies much beyond 1 / the smallest value."""
        largest, smallest = sample.y.max(), sample.y.min(where=sample.y > 0, initial=np.inf)
        bends = np.r_[np.expm1(LOG_GAPS[::-1]) / largest, np.geomspace(0.05 / largest, 20 / smallest, 40)]
        scales, shapes = _from_exponential(condensed(sample), bends[:, None])
        return [_from_exponential(sample, bends[place]) for place in inner_peaks(np.ravel(-np.log(scales) - shapes))]

    def spike(self, sample: Sample) -> str | None:
        at_zero = ", and as the scale shrinks to 0 around the zeros" if sample.y.min() == 0 else ""
        return f"grows without limit as the support's end closes in on the data, with a shape below −1{at_zero}"

    def collapsed(self, sample: Sample, held: Held, *parameters: float) -> bool:
        scale, shape = parameters
        has_shrunk = sample.ordered[0] == 0 and 0 not in held and scale < 1e-6 * sample.closest
        return has_shrunk or (len(held) < 2 and is_spike(sample.ordered[-1] / scale, shape))

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        return irregular(estimates[1])

    def advice(self, y: Floats) -> str:
        return "Keep the values above a threshold, and subtract the threshold from them."


def _from_exponential(sample: Sample, bend: Values) -> Point:
    """The best point at which shape / scale is `bend`. The values are then exponential once they are straightened."""
    scale = sample.average(sample.y * log1p_over(bend * sample.y))
    return scale, bend * scale
