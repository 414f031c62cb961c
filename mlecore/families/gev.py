"""The generalized extreme value distribution: the largest of many values. At shape = 0 it is the Gumbel."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np

from mlecore.domains import POSITIVE, REAL, Floats, Shape, Values
from mlecore.families.base import Family, Held, Parameter, Point
from mlecore.families.extremes import LOG_GAPS, bent, condensed, inner_peaks, irregular, is_spike, straightened
from mlecore.families.gumbel import Gumbel
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.families.series import expm1_over, log_gamma_bend
from mlecore.families.special import choose
from mlecore.families.starting import ends

_GUMBEL = Gumbel()
#: Three Gumbel values that lie evenly, and the share of the distribution below each.
_STEP = 1.6
_SHARES = np.exp(-np.exp(-(0.7 + _STEP * np.arange(-1, 2))))
#: With this many values and a moderate shape, one climb finds the peak.
_PLENTY = 100


class GEV(Family):
    name = "gev"
    title = "GEV"
    adjective = "GEV"
    parameters = (
        Parameter("location", "μ", r"\mu", "location", REAL, 10),
        Parameter("scale", "σ", r"\sigma", "scale", POSITIVE, 2),
        Parameter("shape", "ξ", r"\xi", "shape (above 0 is a heavy tail)", REAL, 0.1),
    )
    latex = r"\frac{1}{\sigma}\, t^{\xi+1} e^{-t}, \quad t = \left(1 + \xi\,\frac{y-\mu}{\sigma}\right)^{-1/\xi}"
    scipy = "stats.genextreme.logpdf({y}, -({shape}), {location}, {scale})"
    r = (
        "(function(z, k) (function(x) ifelse(k * z > -1, -(1 + k) * x - exp(-x), -Inf))"
        "(if (k == 0) z else log1p(pmax(k * z, -1)) / k) - log({scale}))(({y} - {location}) / {scale}, {shape})"
    )
    script_tails = MappingProxyType(
        {
            "r": (
                (
                    "-exp(-(function(z, k) if (k == 0) z else log1p(pmax(k * z, -1)) / k)(({y} - {location}) / {scale},"
                    " {shape}))"
                ),
                (
                    "log(-expm1(-exp(-(function(z, k) if (k == 0) z else log1p(pmax(k * z, -1)) / k)(({y} - {location})"
                    " / {scale}, {shape}))))"
                ),
            )
        }
    )
    special_cases = MappingProxyType({"gumbel": False})
    link = IDENTITY

    def log_density(self, y: Values, location: Values, scale: Values, shape: Values) -> Values:
        z = (y - location) / scale
        x = straightened(z, shape)
        return np.where(shape * z > -1, -(1 + shape) * x - np.exp(-x) - np.log(scale), -np.inf)

    def log_cdf(self, y: Values, location: Values, scale: Values, shape: Values) -> Values:
        z = (y - location) / scale
        inside = _GUMBEL.log_cdf(straightened(z, shape), 0.0, 1.0)
        return np.where(shape * z > -1, inside, np.where(z > 0, 0.0, -np.inf))

    def log_survival(self, y: Values, location: Values, scale: Values, shape: Values) -> Values:
        z = (y - location) / scale
        inside = _GUMBEL.log_survival(straightened(z, shape), 0.0, 1.0)
        return np.where(shape * z > -1, inside, np.where(z > 0, -np.inf, 0.0))

    def quantile(self, q: Values, location: Values, scale: Values, shape: Values) -> Values:
        return location + scale * bent(_GUMBEL.quantile(q, 0.0, 1.0), shape)

    def sample(self, rng: np.random.Generator, size: Shape, location: Values, scale: Values, shape: Values) -> Floats:
        return np.asarray(location + scale * bent(rng.gumbel(size=size), shape))

    def mean(self, location: Values, scale: Values, shape: Values) -> Values:
        slope = _log_gamma_over(shape)
        return choose(shape < 1, lambda: location + scale * slope * expm1_over(shape * slope), lambda: np.inf * scale)

    def variance(self, location: Values, scale: Values, shape: Values) -> Values:
        """scale² (Γ(1 − 2 shape) − Γ(1 − shape)²) / shape²."""
        gamma = np.exp(shape * _log_gamma_over(shape))
        bend = 4 * log_gamma_bend(2 * shape) - 2 * log_gamma_bend(shape)
        finite = np.square(scale * gamma) * bend * expm1_over(shape * shape * bend)
        return choose(shape < 0.5, lambda: finite, lambda: np.inf * scale)

    def start(self, sample: Sample) -> Point:
        """Three quantiles say how far the values are bent, and a Gumbel fits them once they are straightened."""
        low, middle, high = map(sample.quantile, _SHARES)
        smallest, largest = ends(sample)
        shape = np.log((high - middle) / (middle - low)) / _STEP
        shape = np.where(np.isfinite(shape), np.clip(shape, -0.6, 2), 0)
        bend = np.where(shape == 0, 0, np.expm1(_STEP * shape) / (high - middle))
        bend = np.clip(bend, -0.95 / (largest - middle), 0.95 / (middle - smallest))
        return _from_gumbel(sample, middle, bend, steps=1)

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        start = self.start(sample)
        if held:
            return [_possible(sample, held, *(held.get(i, value) for i, value in enumerate(start)))]
        return [start] if sample.n >= _PLENTY and -0.4 < start[2] < 0.8 else [start, *self._scanned(sample)]

    def _scanned(self, sample: Sample) -> list[Point]:
        """The peaks of the profile over the end of the support, from just above the data round to just below."""
        few, (smallest, largest) = condensed(sample), ends(sample)
        reach = np.expm1(LOG_GAPS)
        bends = np.r_[reach[::-1] / (largest - sample.mean), reach / (smallest - sample.mean)]
        points = _from_gumbel(few, sample.mean, bends[:, None], steps=4)
        heights = np.ravel(few.total(self.log_density(few.y, *points)))
        return [tuple(np.hstack(points)[place]) for place in inner_peaks(heights)]

    def spike(self, sample: Sample) -> str | None:
        return (
            "grows without limit as an end of the support closes in on the data, "
            "with a shape below −1 or a very large one"
        )

    def collapsed(self, sample: Sample, held: Held, *parameters: float) -> bool:
        location, scale, shape = parameters
        outermost = sample.ordered[0 if shape > 0 else -1]
        has_shrunk = shape > 1 and 1 not in held and scale < 1e-6 * sample.closest
        return has_shrunk or (len(held) < 3 and is_spike((outermost - location) / scale, shape))

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        return irregular(estimates[2])


def _log_gamma_over(shape: Values) -> Values:
    """log Γ(1 − shape) / shape."""
    return np.euler_gamma + shape * log_gamma_bend(shape)


def _from_gumbel(sample: Sample, origin: Values, bend: Values, steps: int) -> Point:
    """About the best GEV among those whose support ends at origin − 1 / bend."""
    straight = np.where(bend == 0, sample.y - origin, np.log1p(bend * (sample.y - origin)) / bend)
    location, scale = _GUMBEL.start(replace(sample, y=straight), steps)
    return origin + bent(location, bend), scale * np.exp(bend * location), bend * scale


def _possible(sample: Sample, held: Held, location: Values, scale: Values, shape: Values) -> Point:
    """This point, with a free parameter moved if that is needed to bring every value well inside the support."""
    smallest, largest = ends(sample)
    # The Gumbel values of the smallest and the largest that would still be plausible.
    lowest, highest = bent(-np.log(3 + np.log(sample.n)), shape), bent(3 + np.log(sample.n), shape)
    if 1 not in held:
        scale = np.maximum(scale, (smallest - location) / lowest)
        return location, np.maximum(scale, (largest - location) / highest) if shape < 0 else scale, shape
    if 0 not in held:
        location = np.minimum(location, smallest - scale * lowest)
        return np.maximum(location, largest - scale * highest) if shape < 0 else location, scale, shape
    return location, scale, 0.0
