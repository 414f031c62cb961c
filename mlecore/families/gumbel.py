"""The Gumbel distribution: the largest of many values with light tails."""

from types import MappingProxyType

import numpy as np

from mlecore.domains import POSITIVE, REAL, Floats, Shape, Values
from mlecore.families.base import Family, Held, Parameter, Point
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.families.starting import ends
from mlecore.families.tails import log_extreme_cdf


class Gumbel(Family):
    name = "gumbel"
    title = "Gumbel"
    adjective = "Gumbel"
    parameters = (
        Parameter("location", "μ", r"\mu", "location (the mode)", REAL, 10),
        Parameter("scale", "σ", r"\sigma", "scale", POSITIVE, 2),
    )
    latex = r"\frac{1}{\sigma} \exp\!\left(-\frac{y-\mu}{\sigma} - e^{-(y-\mu)/\sigma}\right)"
    scipy = "stats.gumbel_r.logpdf({y}, {location}, {scale})"
    r = "(-({y} - {location}) / {scale} - exp(-({y} - {location}) / {scale}) - log({scale}))"
    script_tails = MappingProxyType(
        {"r": ("-exp(-({y} - {location}) / {scale})", "log(-expm1(-exp(-({y} - {location}) / {scale})))")}
    )
    guarded = True
    link = IDENTITY

    def log_density(self, y: Values, location: Values, scale: Values) -> Values:
        z = (y - location) / scale
        return -z - np.exp(-z) - np.log(scale)

    def log_cdf(self, y: Values, location: Values, scale: Values) -> Values:
        return -np.exp((location - y) / scale)

    def log_survival(self, y: Values, location: Values, scale: Values) -> Values:
        # Beyond the cap it is 0 anyway, and its derivatives would be 0 × ∞.
        return log_extreme_cdf(np.minimum((location - y) / scale, 10))

    def quantile(self, q: Values, location: Values, scale: Values) -> Values:
        return location - scale * np.log(-np.log(q))

    def sample(self, rng: np.random.Generator, size: Shape, location: Values, scale: Values) -> Floats:
        return rng.gumbel(location, scale, size)

    def mean(self, location: Values, scale: Values) -> Values:
        return location + np.euler_gamma * scale

    def variance(self, location: Values, scale: Values) -> Values:
        return (np.pi * scale) ** 2 / 6

    def start(self, sample: Sample, steps: int = 1) -> Point:
        """By moments, and then Newton steps on the score of the scale's profile."""
        scale = np.sqrt(6 * sample.variance) / np.pi
        above = sample.y - ends(sample)[0]
        mean = sample.average(above)
        for _ in range(steps):
            tilts = np.exp(-above / scale)
            level, tilted = sample.average(tilts), tilts * above
            first, second = sample.average(tilted) / level, sample.average(tilted * above) / level
            scale = scale - (scale - mean + first) / (1 + (second - first**2) / scale**2)
        return best_location(sample, scale), scale

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        if 1 in held:
            return [(best_location(sample, held[1]), held[1])]
        return [(held[0], np.abs(sample.y - held[0]).max()) if held else self.start(sample)]


def best_location(sample: Sample, scale: Values) -> Values:
    """For a Gumbel with this scale. A negative scale gives its mirror image."""
    # Measured from this end, no exponential overflows.
    end = np.where(scale > 0, *ends(sample))
    return end - scale * np.log(sample.average(np.exp((end - sample.y) / scale)))
