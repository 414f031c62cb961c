"""The Laplace distribution: two exponential tails that meet in a point."""

from types import MappingProxyType

import numpy as np

from mlecore.domains import Floats, Shape, Values
from mlecore.families.base import LOCATION_AND_SCALE, Family, Held, Point, Recipe
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.formatting import number

_RECIPE = Recipe(
    """
# The log-likelihood has corners, so formulas take the place of a search.
estimates = [np.median(y), np.abs(y - np.median(y)).mean()]
se = [estimates[1] / np.sqrt(len(y))] * 2""",
    """
# The log-likelihood has corners, so formulas take the place of a search.
estimates <- c(location = median(y), scale = mean(abs(y - median(y))))
se <- estimates[["scale"]] / sqrt(length(y)) * c(1, 1)""",
)


class Laplace(Family):
    name = "laplace"
    title = "Laplace"
    adjective = "Laplace"
    parameters = LOCATION_AND_SCALE
    latex = r"\frac{1}{2s} \exp\!\left(-\frac{|y-\mu|}{s}\right)"
    scipy = "stats.laplace.logpdf({y}, {location}, {scale})"
    r = "(-abs({y} - {location}) / {scale} - log(2 * {scale}))"
    script_tails = MappingProxyType(
        {
            "r": (
                "(function(z) ifelse(z < 0, z - log(2), log1p(-exp(-z) / 2)))(({y} - {location}) / {scale})",
                "(function(z) ifelse(z < 0, z - log(2), log1p(-exp(-z) / 2)))(({location} - {y}) / {scale})",
            )
        }
    )
    everyday = guarded = True
    smooth = False
    closed_form = True
    recipe = _RECIPE
    link = IDENTITY

    def log_density(self, y: Values, location: Values, scale: Values) -> Values:
        if self.rounding:
            return -np.sqrt(np.square((y - location) / scale) + self.rounding**2) - np.log(2 * scale)
        return -np.abs(y - location) / scale - np.log(2 * scale)

    def log_cdf(self, y: Values, location: Values, scale: Values) -> Values:
        z = (y - location) / scale
        return np.where(z < 0, z - np.log(2), np.log1p(-np.exp(-z) / 2))

    def log_survival(self, y: Values, location: Values, scale: Values) -> Values:
        return self.log_cdf(-y, -location, scale)

    def quantile(self, q: Values, location: Values, scale: Values) -> Values:
        return location - scale * np.sign(q - 0.5) * np.log(2 * np.minimum(q, 1 - q))

    def sample(self, rng: np.random.Generator, size: Shape, location: Values, scale: Values) -> Floats:
        return rng.laplace(location, scale, size)

    def mean(self, location: Values, scale: Values) -> Values:
        return location

    def variance(self, location: Values, scale: Values) -> Values:
        return 2 * scale**2

    def start(self, sample: Sample) -> Point:
        return self.starts(sample, {})[0]

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        location = held.get(0, sample.median)
        return [(location, sample.average(abs(sample.y - location)))]

    def covariance_root(self, n: float, location: Values, scale: Values) -> list[list[Values]]:
        se = scale / np.sqrt(n)
        return [[se, 0 * se], [0 * se, se]]

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        remarks = [
            "The log-likelihood has corners in the location, not curvature, so the location's standard error comes "
            "from the expected information: scale / √n."
        ]
        low, high = float(sample.quantile(0.5)), float(sample.quantile(0.5, upper=True))
        if low < high:
            remarks.append(
                f"Every location from {number(low, 10)} to {number(high, 10)} fits equally well; the midpoint is shown."
            )
        return remarks
