"""The uniform distribution: every value between two limits is equally likely."""

import numpy as np
from scipy.special import log_expit

from mlecore.domains import POSITIVE, REAL, Floats, Shape, Values
from mlecore.families.base import Family, Intervals, Parameter, Point, Recipe
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.families.special import softplus

_RECIPE = Recipe(
    """
# The narrowest limits that hold the data fit best. The intervals are exact.
estimates = [y.min(), y.max()]
reach = np.ptp(y) * (0.05 ** (-1 / (len(y) - 1)) - 1)
intervals = [[y.min() - reach, y.min()], [y.max(), y.max() + reach]]""",
    """
# The narrowest limits that hold the data fit best. The intervals are exact.
estimates <- c(lower = min(y), upper = max(y))
reach <- diff(range(y)) * (0.05^(-1 / (length(y) - 1)) - 1)
intervals <- rbind(min(y) - c(reach, 0), max(y) + c(0, reach))""",
    ("intervals",),
)


class Uniform(Family):
    name = "uniform"
    title = "Uniform"
    adjective = "uniform"
    parameters = (
        Parameter("lower", "a", "a", "lower limit", REAL, 2),
        Parameter("upper", "b", "b", "upper limit", REAL, 8),
    )
    latex = r"\frac{1}{b-a} \quad (a \le y \le b)"
    scipy = "stats.uniform.logpdf({y}, {lower}, {upper} - {lower})"
    r = "dunif({y}, {lower}, {upper}, log = TRUE)"
    everyday = guarded = True
    smooth = False
    limits = (0, 1)
    closed_form = True
    prefers_exact = True
    recipe = _RECIPE
    link = IDENTITY
    others = (Parameter("width", "w", "w", "distance between the limits", POSITIVE, 6),)

    def log_density(self, y: Values, lower: Values, upper: Values) -> Values:
        if self.rounding:
            edge = self.rounding * (upper - lower)
            return log_expit((y - lower) / edge) + log_expit((upper - y) / edge) - np.log(upper - lower)
        return np.where((y >= lower) & (y <= upper) & (lower < upper), -np.log(upper - lower), -np.inf)

    def log_cdf(self, y: Values, lower: Values, upper: Values) -> Values:
        return self._log_share((y - lower) / (upper - lower), upper - lower)

    def log_survival(self, y: Values, lower: Values, upper: Values) -> Values:
        return self._log_share((upper - y) / (upper - lower), upper - lower)

    def _log_share(self, u: Values, width: Values) -> Values:
        if self.rounding:
            share = softplus(u, self.rounding) - softplus(u - 1, self.rounding)
            return np.where((u > -200 * self.rounding) & (width > 0), np.log(share), -np.inf)
        return np.where((u > 0) & (width > 0), np.log(np.minimum(u, 1)), -np.inf)

    def quantile(self, q: Values, lower: Values, upper: Values) -> Values:
        return lower + q * (upper - lower)

    def sample(self, rng: np.random.Generator, size: Shape, lower: Values, upper: Values) -> Floats:
        return rng.uniform(lower, upper, size)

    def mean(self, lower: Values, upper: Values) -> Values:
        return (lower + upper) / 2

    def variance(self, lower: Values, upper: Values) -> Values:
        return (upper - lower) ** 2 / 12

    def start(self, sample: Sample) -> Point:
        return tuple(self.statistics(sample).values())

    def statistics(self, sample: Sample) -> dict[str, Values]:
        many = sample.y.ndim > 1
        return {"smallest": sample.y.min(-1, keepdims=many), "largest": sample.y.max(-1, keepdims=many)}

    def mean_log_density(self, lower: Values, upper: Values, smallest: Values, largest: Values) -> Values:
        return (self.log_density(smallest, lower, upper) + self.log_density(largest, lower, upper)) / 2

    def from_centre(self, centre: Values, *others: Values) -> Point:
        return centre - others[0] / 2, centre + others[0] / 2

    def to_centre(self, *parameters: Values) -> Point:
        return self.mean(*parameters), parameters[1] - parameters[0]

    def covariance_root(self, n: float, lower: Values, upper: Values) -> list[list[Values]]:
        return [[np.nan * lower] * 2] * 2

    def exact_intervals(self, sample: Sample, tail: Values) -> Intervals:
        """A limit lies more than c ranges beyond the data with probability (1 + c)^−(n − 1), and never inside them."""
        smallest, largest = self.start(sample)
        reach = (largest - smallest) * np.expm1(-np.log(2 * tail) / (sample.n - 1))
        return [(smallest - reach, smallest), (largest, largest + reach)]

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        return [
            "The limits are the smallest and largest values, where the likelihood drops to 0. The χ² rule behind "
            "profile intervals does not hold there and makes them too short, so prefer the exact intervals."
        ]
