"""The Poisson distribution: counts of events that happen independently at a steady rate."""

import numpy as np
from scipy.special import gammainccinv, gammaincinv

from mlecore.domains import COUNT, NON_NEGATIVE, Floats, Shape, Values
from mlecore.expressions.sums import total
from mlecore.families.base import Family, Intervals, Parameter, Point
from mlecore.families.counts import glm_recipe, mean_and_rest
from mlecore.families.links import LOG
from mlecore.families.sample import Sample
from mlecore.families.special import half_deviance, poisson_peak
from mlecore.families.tails import count_quantile, log_gamma_above, log_gamma_below


class Poisson(Family):
    name = "poisson"
    title = "Poisson"
    adjective = "Poisson"
    parameters = (Parameter("lambda", "λ", r"\lambda", "mean count", NON_NEGATIVE, 3.5),)
    support = COUNT
    latex = r"\frac{\lambda^{y} e^{-\lambda}}{y!}"
    scipy = "stats.poisson.logpmf({y}, {lambda})"
    r = "dpois({y}, {lambda}, log = TRUE)"
    everyday = guarded = True
    closed_form = True
    link = LOG
    regression_recipe = glm_recipe("poisson")

    def log_density(self, y: Values, lam: Values) -> Values:
        return poisson_peak(y) - half_deviance(y, lam)

    def log_cdf(self, y: Values, lam: Values) -> Values:
        return log_gamma_above(y + 1, np.log(lam) - np.log(y + 1))

    def log_survival(self, y: Values, lam: Values) -> Values:
        return log_gamma_below(y + 1, np.log(lam) - np.log(y + 1))

    def quantile(self, q: Values, lam: Values) -> Values:
        return count_quantile(q, lambda y: self.cdf(y, lam), np.where(lam > 0, np.inf, 0))

    def sample(self, rng: np.random.Generator, size: Shape, lam: Values) -> Floats:
        return np.asarray(rng.poisson(lam, size), dtype=float)

    def mean(self, lam: Values) -> Values:
        return lam

    def variance(self, lam: Values) -> Values:
        return lam

    def start(self, sample: Sample) -> Point:
        return (sample.mean,)

    def statistics(self, sample: Sample) -> dict[str, Values]:
        return mean_and_rest(self, sample)

    def exact_intervals(self, sample: Sample, tail: Values) -> Intervals:
        """Garwood's interval."""
        count = sample.total(sample.y)
        lower = np.where(count > 0, gammaincinv(count, tail), 0)
        return [(lower / sample.n, gammainccinv(count + 1, tail) / sample.n)]

    def guess_rows(self, y: Floats) -> tuple[Values, Floats | None]:
        guess = y + 0.25 * min((y.sum() + 0.5) / y.size, 2.0)
        return np.log(guess), guess

    def start_around(self, y: Floats, eta: Floats) -> Point:
        highest = eta.max(-1, keepdims=eta.ndim > 1)
        return (np.log(total(y) / total(np.exp(eta - highest))) - highest,)
