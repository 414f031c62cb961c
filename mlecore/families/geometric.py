"""The geometric distribution: the number of failures before the first success."""

import numpy as np
from scipy.special import betainccinv, betaincinv, xlog1py

from mlecore.domains import COUNT, Domain, Floats, Shape, Values
from mlecore.families.base import Family, Intervals, Parameter, Point
from mlecore.families.links import LOG
from mlecore.families.sample import Sample
from mlecore.families.tails import count_quantile, log1mexp


class Geometric(Family):
    name = "geometric"
    title = "Geometric"
    adjective = "geometric"
    parameters = (Parameter("p", "p", "p", "probability of success", Domain(0, 1, upper_closed=True), 0.3),)
    support = COUNT
    latex = r"p\,(1-p)^{y}"
    scipy = "stats.geom.logpmf({y}, {p}, loc=-1)"
    r = "dgeom({y}, {p}, log = TRUE)"
    everyday = guarded = True
    closed_form = True
    link = LOG

    def log_density(self, y: Values, p: Values) -> Values:
        return np.log(p) + xlog1py(y, -p)

    def log_cdf(self, y: Values, p: Values) -> Values:
        return log1mexp(self.log_survival(y, p))

    def log_survival(self, y: Values, p: Values) -> Values:
        return (y + 1) * np.log1p(-p)

    def quantile(self, q: Values, p: Values) -> Values:
        return count_quantile(q, lambda y: self.cdf(y, p), np.where(p < 1, np.inf, 0))

    def sample(self, rng: np.random.Generator, size: Shape, p: Values) -> Floats:
        return np.asarray(rng.geometric(p, size) - 1, dtype=float)

    def mean(self, p: Values) -> Values:
        return (1 - p) / p

    def variance(self, p: Values) -> Values:
        return (1 - p) / p**2

    def start(self, sample: Sample) -> Point:
        return (1 / (1 + sample.mean),)

    def statistics(self, sample: Sample) -> dict[str, Values]:
        return {"mean": sample.mean}

    def from_centre(self, centre: Values, *others: Values) -> Point:
        return (1 / (1 + centre),)

    def to_centre(self, *parameters: Values) -> Point:
        return (self.mean(*parameters),)

    def exact_intervals(self, sample: Sample, tail: Values) -> Intervals:
        """From the tails of the total, which is negative binomial."""
        failures = sample.total(sample.y)
        upper = np.where(failures > 0, betainccinv(sample.n, failures, tail), 1.0)
        return [(betaincinv(sample.n, failures + 1, tail), upper)]
