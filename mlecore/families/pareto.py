"""The Pareto distribution: a power law above a smallest value."""

from types import MappingProxyType

import numpy as np
from scipy.special import gammainccinv, gammaincinv, log_expit

from mlecore.domains import POSITIVE, Floats, Shape, Values
from mlecore.families.base import Family, Held, Intervals, Parameter, Point, Recipe
from mlecore.families.links import LOG
from mlecore.families.sample import Sample
from mlecore.families.special import log_ratio, softplus
from mlecore.families.starting import ends
from mlecore.families.tails import log1mexp

_RECIPE = Recipe(
    """
# The highest minimum that holds the data fits best. It has no standard error, but the intervals are exact.
n, shape = len(y), 1 / np.log(y / y.min()).mean()
estimates, se = [y.min(), shape], [np.nan, shape / np.sqrt(n)]
intervals = [
    [y.min() * np.exp((1 - 0.05 ** (-1 / (n - 1))) / shape), y.min()],
    shape * stats.gamma.ppf([0.025, 0.975], n - 1) / n,
]""",
    """
# The highest minimum that holds the data fits best. It has no standard error, but the intervals are exact.
n <- length(y)
shape <- 1 / mean(log(y / min(y)))
estimates <- c(minimum = min(y), shape = shape)
se <- c(NaN, shape / sqrt(n))
intervals <- rbind(
    min(y) * c(exp((1 - 0.05^(-1 / (n - 1))) / shape), 1),
    shape * qgamma(c(0.025, 0.975), n - 1) / n
)""",
    ("se", "intervals"),
)


class Pareto(Family):
    name = "pareto"
    title = "Pareto"
    adjective = "Pareto"
    parameters = (
        Parameter("minimum", "m", "m", "smallest possible value", POSITIVE, 2),
        Parameter("shape", "α", r"\alpha", "shape (smaller means a heavier tail)", POSITIVE, 3),
    )
    support = POSITIVE
    latex = r"\frac{\alpha\, m^{\alpha}}{y^{\alpha+1}} \quad (y \ge m)"
    scipy = "stats.pareto.logpdf({y}, {shape}, scale={minimum})"
    r = "ifelse({y} >= {minimum}, log({shape} / {y}) - {shape} * log({y} / {minimum}), -Inf)"
    script_tails = MappingProxyType(
        {"r": ("log(-expm1(-{shape} * pmax(log({y} / {minimum}), 0)))", "-{shape} * pmax(log({y} / {minimum}), 0)")}
    )
    guarded = closed_form = prefers_exact = True
    smooth = False
    limits = (0,)
    recipe = _RECIPE
    link = LOG

    def log_density(self, y: Values, minimum: Values, shape: Values) -> Values:
        log = np.log(shape) - np.log(y) + self.log_survival(y, minimum, shape)
        if self.rounding:
            return log + log_expit(shape * log_ratio(y, minimum) / self.rounding)
        return np.where(y >= minimum, log, -np.inf)

    def log_cdf(self, y: Values, minimum: Values, shape: Values) -> Values:
        is_possible = shape * log_ratio(y, minimum) > -200 * self.rounding
        return np.where(is_possible, log1mexp(self.log_survival(y, minimum, shape)), -np.inf)

    def log_survival(self, y: Values, minimum: Values, shape: Values) -> Values:
        z = shape * log_ratio(y, minimum)
        return -softplus(z, self.rounding) if self.rounding else -np.maximum(z, 0)

    def quantile(self, q: Values, minimum: Values, shape: Values) -> Values:
        return minimum * np.exp(-np.log1p(-q) / shape)

    def sample(self, rng: np.random.Generator, size: Shape, minimum: Values, shape: Values) -> Floats:
        return minimum * np.exp(rng.exponential(1 / shape, size))

    def mean(self, minimum: Values, shape: Values) -> Values:
        return minimum * shape / np.maximum(shape - 1, 0)

    def variance(self, minimum: Values, shape: Values) -> Values:
        return self.mean(minimum, shape) ** 2 / (shape * np.maximum(shape - 2, 0))

    def start(self, sample: Sample) -> Point:
        found = sample.statistics(self.statistics)
        return found["smallest"], 1 / found["rise"]

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        if 0 not in held:
            return [self.start(sample)]
        # Above the smallest value, every shape is impossible alike.
        return [(held[0], 1 / sample.average(np.abs(log_ratio(sample.y, held[0]))))]

    def statistics(self, sample: Sample) -> dict[str, Values]:
        smallest = ends(sample)[0]
        return {"smallest": smallest, "rise": sample.average(log_ratio(sample.y, smallest))}

    def mean_log_density(self, minimum: Values, shape: Values, smallest: Values, rise: Values) -> Values:
        return self.log_density(smallest, minimum, shape) - (shape + 1) * rise

    def covariance_root(self, n: float, minimum: Values, shape: Values) -> list[list[Values]]:
        return [[np.nan * minimum] * 2, [0 * shape, shape / np.sqrt(n)]]

    def exact_intervals(self, sample: Sample, tail: Values) -> Intervals:
        """The logs are exponential from log(minimum), and their total rise is independent of the smallest."""
        (smallest, shape), n = self.start(sample), sample.n
        reach = np.expm1(-np.log(2 * tail) / (n - 1)) / shape
        shapes = shape * gammaincinv(n - 1, tail) / n, shape * gammainccinv(n - 1, tail) / n
        return [(smallest * np.exp(-reach), smallest), shapes]

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        return [
            "The minimum is the smallest value, above which the likelihood drops to 0. The χ² rule behind profile "
            "intervals does not hold there, so prefer the exact intervals."
        ]
