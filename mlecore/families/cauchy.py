"""The Cauchy distribution: bell-shaped, with tails so heavy that it has no mean."""

import numpy as np

from mlecore.domains import Floats, Shape, Values
from mlecore.errors import NoMaximumError, NotIdentifiedError
from mlecore.families.base import LOCATION_AND_SCALE, Family, Held, Point
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample, peaks
from mlecore.formatting import number


class Cauchy(Family):
    name = "cauchy"
    title = "Cauchy"
    adjective = "Cauchy"
    parameters = LOCATION_AND_SCALE
    latex = r"\frac{1}{\pi s \left(1 + \left(\frac{y-\mu}{s}\right)^2\right)}"
    scipy = "stats.cauchy.logpdf({y}, {location}, {scale})"
    r = "dcauchy({y}, {location}, {scale}, log = TRUE)"
    everyday = guarded = True
    several_peaks = True
    link = IDENTITY

    def log_density(self, y: Values, location: Values, scale: Values) -> Values:
        return -np.log1p(np.square((y - location) / scale)) - np.log(np.pi * scale)

    def log_cdf(self, y: Values, location: Values, scale: Values) -> Values:
        return np.log(np.arctan2(1, (location - y) / scale) / np.pi)

    def log_survival(self, y: Values, location: Values, scale: Values) -> Values:
        return self.log_cdf(-y, -location, scale)

    def quantile(self, q: Values, location: Values, scale: Values) -> Values:
        return location + scale * np.tan(np.pi * (q - 0.5))

    def sample(self, rng: np.random.Generator, size: Shape, location: Values, scale: Values) -> Floats:
        return location + scale * rng.standard_cauchy(size)

    def mean(self, location: Values, scale: Values) -> Values:
        return np.nan * location

    def variance(self, location: Values, scale: Values) -> Values:
        return np.nan * location

    def start(self, sample: Sample) -> Point:
        return sample.median, sample.spread

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        # With both parameters free there is one peak. With the scale held, each cluster of values can have its own.
        if 1 not in held or 0 in held:
            return [self.start(sample)]
        y = sample.thinned(100)
        heights = np.sum(self.log_density(y, y[:, None], held[1]), -1)
        return [(y[i], held[1]) for i in peaks(heights, 3) if heights[i] > heights.max() - 8]

    def check_maximum(self, sample: Sample) -> None:
        super().check_maximum(sample)
        value, times = sample.commonest
        if 2 * times < sample.n:
            return
        if 2 * times == sample.n and np.ptp(sample.y[sample.y != value]) == 0:
            raise NotIdentifiedError(
                "The data are two values that occur equally often, so a whole arc of Cauchy locations and scales "
                "fits equally well. Give more values, or choose another family.",
                "too-few-rows",
            )
        raise NoMaximumError(
            f"{number(times, 10)} of the {number(sample.n, 10)} values equal {number(value, 10)}. With half or more "
            "of them tied, the Cauchy likelihood keeps rising as the scale shrinks to 0. Use less rounded values, "
            "or choose another family.",
            "constant",
        )
