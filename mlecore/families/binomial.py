"""The binomial distribution: successes in a known number of independent trials."""

from types import MappingProxyType

import numpy as np
from scipy.special import betainccinv, betaincinv

from mlecore.domains import COUNT, PROBABILITY, Floats, Shape, Values
from mlecore.errors import DataError, NotIdentifiedError
from mlecore.families.base import LARGEST_COUNT, Family, Intervals, Parameter, Point, Rows, refuse_rows
from mlecore.families.counts import glm_recipe, mean_and_rest
from mlecore.families.links import LOGIT
from mlecore.families.sample import Sample
from mlecore.families.special import choose, half_deviance, poisson_peak
from mlecore.families.tails import count_quantile, log_beta_below
from mlecore.formatting import number


class Binomial(Family):
    name = "binomial"
    title = "Binomial"
    adjective = "binomial"
    parameters = (Parameter("p", "p", "p", "probability of success", PROBABILITY, 0.3),)
    support = COUNT
    latex = r"\binom{N}{y} p^{y} (1-p)^{N-y}"
    scipy = "stats.binom.logpmf({y}, {trials}, {p})"
    r = "dbinom({y}, {trials}, {p}, log = TRUE)"
    everyday = guarded = True
    needs_trials = True
    closed_form = True
    special_cases = MappingProxyType({"bernoulli": False})
    link = LOGIT
    regression_recipe = glm_recipe("binomial")

    def log_density(self, y: Values, p: Values) -> Values:
        # A sample's mean stands in for its values, and need not be whole.
        is_single = np.where(y == np.floor(y), self.trials, 0) == 1
        return choose(is_single, lambda: np.log(np.where(y > 0, p, 1 - p)), lambda: self._of_many(y, p))

    def _of_many(self, y: Values, p: Values) -> Values:
        failures = self.trials - y
        peak = poisson_peak(y) + poisson_peak(failures) - poisson_peak(self.trials)
        return peak - half_deviance(y, p, self.trials) - half_deviance(failures, 1 - p, self.trials)

    def log_cdf(self, y: Values, p: Values) -> Values:
        return log_beta_below(self.trials - y, y + 1, np.log(1 - p) - np.log(p))

    def log_survival(self, y: Values, p: Values) -> Values:
        return log_beta_below(y + 1, self.trials - y, np.log(p) - np.log(1 - p))

    def quantile(self, q: Values, p: Values) -> Values:
        return count_quantile(q, lambda y: self.cdf(y, p), np.where(p > 0, self.trials, 0))

    def sample(self, rng: np.random.Generator, size: Shape, p: Values) -> Floats:
        return np.asarray(rng.binomial(np.asarray(self.trials).astype(np.int64), p, size), dtype=float)

    def mean(self, p: Values) -> Values:
        return self.trials * p

    def variance(self, p: Values) -> Values:
        return self.trials * p * (1 - p)

    def start(self, sample: Sample) -> Point:
        return (sample.total(sample.y) / sample.total(self.trials),)

    def statistics(self, sample: Sample) -> dict[str, Values]:
        return mean_and_rest(self, sample)

    def exact_intervals(self, sample: Sample, tail: Values) -> Intervals:
        """Clopper and Pearson's interval."""
        successes, failures = sample.total(sample.y), sample.total(self.trials - sample.y)
        lower = np.where(successes > 0, betaincinv(successes, failures + 1, tail), 0.0)
        return [(lower, np.where(failures > 0, betainccinv(successes + 1, failures, tail), 1.0))]

    def check(self, y: Floats, rows: Rows = None, column: str | None = None) -> None:
        super().check(y, rows, column)
        trials = np.asarray(self.trials, dtype=float)
        if not trials.ndim and trials == 1:
            subject = f"every value of {column}" if column else "every value"
            rule = f"With no number of trials given, or just 1, {subject} must be 0 or 1"
            refuse_rows(y > 1, y, rows, rule, "Give the number of trials that each count is out of.")
            return
        bad = ~COUNT.contains(trials) | (trials > LARGEST_COUNT)
        rule = f"The number of trials must be a whole number from 0 to {number(LARGEST_COUNT)}"
        if trials.ndim == 0 and bad:
            raise DataError(f"{rule}, but it is {number(float(trials), 12)}.", "support")
        refuse_rows(bad, trials, rows, rule, "Correct the trials.")
        limit = f"the {number(float(trials), 16)} trials" if trials.ndim == 0 else "their trials"
        refuse_rows(y > trials, y, rows, f"Successes cannot outnumber {limit}", "Check the number of trials.")
        if not trials.any():
            raise NotIdentifiedError("With 0 trials the data say nothing about p. Check the trials.", "too-few-rows")

    def advice(self, y: Floats) -> str:
        if ((y > 0) & (y < 1)).any():
            return "For proportions, give the counts of successes and their trials, or choose the beta family."
        return super().advice(y)

    def guess_rows(self, y: Floats) -> tuple[Values, Floats | None]:
        if np.all(self.trials == 1):
            return 4 * y - 2, None
        p, q = (y + 0.5) / (self.trials + 1), (self.trials - y + 0.5) / (self.trials + 1)
        return np.log(p / q), self.trials * p * q

    def start_around(self, y: Floats, eta: Floats) -> Point:
        return (0.0,)
