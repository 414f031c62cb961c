"""What the Rayleigh and half-normal distributions share: each is the length of a vector of normal errors."""

import numpy as np
from scipy.special import gammaincinv, gammaln

from mlecore.domains import POSITIVE, Floats, Shape, Values
from mlecore.errors import NoMaximumError
from mlecore.families.base import Family, Intervals, Parameter, Point
from mlecore.families.links import LOG
from mlecore.families.normal import sigma_interval
from mlecore.families.sample import Sample


class Chi(Family):
    dimensions: int
    parameters = (Parameter("sigma", "σ", r"\sigma", "scale", POSITIVE, 3),)
    guarded = closed_form = True
    needs_spread = False
    link = LOG

    def quantile(self, q: Values, sigma: Values) -> Values:
        return sigma * np.sqrt(2 * gammaincinv(self.dimensions / 2, q))

    def sample(self, rng: np.random.Generator, size: Shape, sigma: Values) -> Floats:
        return sigma * np.sqrt(rng.chisquare(self.dimensions, size))

    def mean(self, sigma: Values) -> Values:
        return sigma * (np.sqrt(2) * np.exp(gammaln((self.dimensions + 1) / 2) - gammaln(self.dimensions / 2)))

    def variance(self, sigma: Values) -> Values:
        return sigma**2 * (self.dimensions - self.mean(1.0) ** 2)

    def start(self, sample: Sample) -> Point:
        return (np.sqrt(sample.average(sample.y**2) / self.dimensions),)

    def statistics(self, sample: Sample) -> dict[str, Values]:
        """`mean` is the root mean square."""
        mean = np.sqrt(sample.average(sample.y**2))
        return {"mean": mean, "rest": sample.average(self.log_density(sample.y, mean)) - self.log_density(mean, mean)}

    def exact_intervals(self, sample: Sample, tail: Values) -> Intervals:
        count = self.dimensions * sample.n
        return [sigma_interval(self.start(sample)[0], count, count, tail)]

    def check_maximum(self, sample: Sample) -> None:
        super().check_maximum(sample)
        if not sample.y.any():
            raise NoMaximumError(
                f"Every value is 0, so the {self.adjective} likelihood grows without limit as sigma shrinks. "
                "Give at least one value above 0.",
                "constant",
            )
