"""The logistic distribution: bell-shaped, with slightly heavier tails than the normal."""

import numpy as np
from scipy.special import log_expit, logit

from mlecore.domains import Floats, Shape, Values
from mlecore.errors import DataError
from mlecore.families.base import LOCATION_AND_SCALE, Family, Point
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.families.special import log_cosh


class Logistic(Family):
    name = "logistic"
    title = "Logistic"
    adjective = "logistic"
    parameters = LOCATION_AND_SCALE
    latex = r"\frac{e^{-(y-\mu)/s}}{s \left(1 + e^{-(y-\mu)/s}\right)^2}"
    scipy = "stats.logistic.logpdf({y}, {location}, {scale})"
    r = "dlogis({y}, {location}, {scale}, log = TRUE)"
    everyday = guarded = True
    link = IDENTITY

    def log_density(self, y: Values, location: Values, scale: Values) -> Values:
        return -2 * log_cosh((y - location) / (2 * scale)) - np.log(4 * scale)

    def log_cdf(self, y: Values, location: Values, scale: Values) -> Values:
        return log_expit((y - location) / scale)

    def log_survival(self, y: Values, location: Values, scale: Values) -> Values:
        return log_expit((location - y) / scale)

    def quantile(self, q: Values, location: Values, scale: Values) -> Values:
        return location + scale * logit(q)

    def sample(self, rng: np.random.Generator, size: Shape, location: Values, scale: Values) -> Floats:
        return rng.logistic(location, scale, size)

    def mean(self, location: Values, scale: Values) -> Values:
        return location

    def variance(self, location: Values, scale: Values) -> Values:
        return (np.pi * scale) ** 2 / 3

    def start(self, sample: Sample) -> Point:
        # The mean distance from the centre is 2 log 2 scales.
        return sample.mean, sample.average(abs(sample.y - sample.mean)) / np.log(4)

    def check_response(self, y: Floats) -> None:
        if ((y == 0) | (y == 1)).all():
            raise DataError(
                "This family gives logistic errors to measurements. For logistic regression, choose binomial."
            )
