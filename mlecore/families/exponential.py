"""The exponential distribution: waiting times between events that happen at a steady rate."""

import numpy as np
from scipy.special import gammainccinv, gammaincinv

from mlecore.domains import NON_NEGATIVE, POSITIVE, Floats, Shape, Values
from mlecore.errors import NoMaximumError
from mlecore.families.base import Family, Intervals, Parameter, Point
from mlecore.families.links import LOG
from mlecore.families.sample import Sample
from mlecore.families.tails import log_extreme_cdf


class Exponential(Family):
    name = "exponential"
    title = "Exponential"
    adjective = "exponential"
    parameters = (Parameter("rate", "λ", r"\lambda", "rate (1 / mean)", POSITIVE, 0.5),)
    support = NON_NEGATIVE
    latex = r"\lambda e^{-\lambda y}"
    scipy = "stats.expon.logpdf({y}, scale=1 / {rate})"
    r = "dexp({y}, {rate}, log = TRUE)"
    everyday = guarded = True
    closed_form = True
    needs_spread = False
    link = LOG

    def log_density(self, y: Values, rate: Values) -> Values:
        return np.log(rate) - rate * y

    def log_cdf(self, y: Values, rate: Values) -> Values:
        return log_extreme_cdf(np.log(rate) + np.log(y))

    def log_survival(self, y: Values, rate: Values) -> Values:
        return -rate * y

    def quantile(self, q: Values, rate: Values) -> Values:
        return -np.log1p(-q) / rate

    def sample(self, rng: np.random.Generator, size: Shape, rate: Values) -> Floats:
        return rng.exponential(1 / rate, size)

    def mean(self, rate: Values) -> Values:
        return 1 / rate

    def variance(self, rate: Values) -> Values:
        return 1 / rate**2

    def start(self, sample: Sample) -> Point:
        return (1 / sample.mean,)

    def statistics(self, sample: Sample) -> dict[str, Values]:
        return {"mean": sample.mean}

    def from_centre(self, centre: Values, *others: Values) -> Point:
        return (1 / centre,)

    def to_centre(self, *parameters: Values) -> Point:
        return (self.mean(*parameters),)

    def exact_intervals(self, sample: Sample, tail: Values) -> Intervals:
        """The rate times the total has a gamma distribution with shape n."""
        waited = sample.total(sample.y)
        return [(gammaincinv(sample.n, tail) / waited, gammainccinv(sample.n, tail) / waited)]

    def check_maximum(self, sample: Sample) -> None:
        super().check_maximum(sample)
        if not sample.y.any():
            raise NoMaximumError(
                "Every value is 0, so the exponential likelihood grows without limit as the rate rises. "
                "Give at least one value above 0.",
                "constant",
            )
