"""The logarithmic series distribution: how many individuals each species has, among those that were seen."""

import numpy as np
from scipy.special import betaln, logit, xlogy

from mlecore.domains import Domain, Floats, Shape, Values
from mlecore.errors import DataError
from mlecore.expressions.graph import primitive
from mlecore.families.base import Family, Parameter, Point
from mlecore.families.counts import mean_and_rest
from mlecore.families.links import LOGIT
from mlecore.families.sample import Sample
from mlecore.families.series import exp_bend, expm1_over, log1p_bend, log1p_over
from mlecore.families.special import choose
from mlecore.families.tails import log1mexp, log_beta_below

#: With a larger mean, 1 − p is too small for a float to hold many of its digits.
_LARGEST_MEAN = 1e9
#: A beta's second shape that is 0 to rounding.
_NIL = 1e-20


class Logseries(Family):
    name = "logseries"
    title = "Logseries"
    adjective = "logseries"
    parameters = (Parameter("p", "p", "p", "ratio (larger means a longer tail)", Domain(0, 1, lower_closed=True), 0.7),)
    support = Domain(1, lower_closed=True, whole=True)
    latex = r"\frac{p^{y}}{-y \log(1-p)}"
    scipy = "(stats.logser.logpmf({y}, {p}) if {p} else np.log({y} == 1))"
    r = "(if ({p} == 0) log({y} == 1) else {y} * log({p}) - log(-{y} * log1p(-{p})))"
    guarded = closed_form = True
    link = LOGIT

    def log_density(self, y: Values, p: Values) -> Values:
        return xlogy(y - 1, p) - np.log(y) - np.log(log1p_over(-p))

    def log_cdf(self, y: Values, p: Values) -> Values:
        return log1mexp(self.log_survival(y, p))

    def log_survival(self, y: Values, p: Values) -> Values:
        return choose(p > 0, lambda: _log_remainder(y, p) - np.log(-np.log1p(-p)), lambda: -np.inf * y)

    def sample(self, rng: np.random.Generator, size: Shape, p: Values) -> Floats:
        return np.asarray(rng.logseries(p, size), dtype=float)

    def mean(self, p: Values) -> Values:
        return 1 / ((1 - p) * log1p_over(-p))

    def variance(self, p: Values) -> Values:
        return self.mean(p) ** 2 * p * log1p_bend(-p)

    def start(self, sample: Sample) -> Point:
        """The best p gives the sample's mean, which is (eᵘ − 1) / u with u = −log(1 − p). Its log is nearly linear."""
        log_mean = np.log1p(sample.average(sample.y - 1))
        u = 2 * log_mean
        for _ in range(5):
            ratio = expm1_over(u)
            u = u - (np.log(ratio) - log_mean) / (1 - exp_bend(u) / ratio)
        return (-np.expm1(-u),)

    def statistics(self, sample: Sample) -> dict[str, Values]:
        return mean_and_rest(self, sample)

    def advice(self, y: Floats) -> str:
        if (y == 0).any():
            return "Leave out the zeros, or choose hurdle(logseries) or the negative binomial family."
        return super().advice(y)

    def check_maximum(self, sample: Sample) -> None:
        if sample.mean > _LARGEST_MEAN:
            raise DataError(
                "With a mean count above a billion, the logseries p cannot be told from 1. "
                "Choose the negative binomial or the lognormal family."
            )

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        return ["Every count is 1, so p is 0: the fit allows no other count."] if estimates[0] == 0 else []


def _partials(y: Values, p: Values) -> tuple[Values, Values]:
    return 0, np.exp(y * np.log(p) - _log_remainder(y, p)) / (1 - p)


@primitive(_partials)
def _log_remainder(y: Values, p: Values) -> Values:
    """The log of Σ pᵏ / k over k > y, which is an incomplete beta integral whose second shape is 0."""
    return log_beta_below(y + 1, _NIL, logit(p)) + betaln(y + 1, _NIL)
