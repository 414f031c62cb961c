"""The binomial distribution: successes in a known number of independent trials."""

from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.special import betaincc, betainccinv, betaincinv, betaln, xlog1py, xlogy

from mlecore.domains import COUNT, PROBABILITY
from mlecore.errors import DataError, NotIdentifiedError
from mlecore.families.base import LARGEST_COUNT, Derivatives, Family, Parameter, Point, Summary, per_value, refuse_rows
from mlecore.families.counts import count_quantile, is_count, share, tally, weighted_sum
from mlecore.families.special import binomial_peak, half_deviance
from mlecore.formatting import number


class Binomial(Family):
    name = "binomial"
    title = "Binomial"
    parameters = (Parameter("p", "p", "p", "probability of success", PROBABILITY, 0.3),)
    support = COUNT
    latex = r"\binom{N}{y} p^{y} (1-p)^{N-y}"
    scipy = "stats.binom.logpmf({y}, {trials}, {p})"
    r = "dbinom({y}, {trials}, {p}, log = TRUE)"
    needs_trials = True
    closed_form = True
    special_cases = MappingProxyType({"bernoulli": False})

    def logpdf(self, y: Any, p: Any, trials: Any = 1) -> Any:
        value = log_choose(trials, y) + xlogy(y, p) + xlog1py(trials - y, -p)
        return np.where(is_count(y) & (y <= trials), value, -np.inf)

    def cdf(self, y: Any, p: Any, trials: Any = 1) -> Any:
        return np.where(y < 0, 0.0, np.where(y >= trials, 1.0, betaincc(np.floor(y) + 1, trials - np.floor(y), p)))

    def quantile(self, q: Any, p: Any, trials: Any = 1) -> Any:
        return count_quantile(q, lambda y: self.cdf(y, p, trials), np.where(p > 0, trials, 0))

    def sample(self, rng: np.random.Generator, size: Any, p: Any, trials: Any = 1) -> Any:
        return np.asarray(rng.binomial(np.asarray(trials).astype(np.int64), p, size), dtype=float)

    def mean(self, p: Any, trials: Any = 1) -> Any:
        return trials * p

    def variance(self, p: Any, trials: Any = 1) -> Any:
        return trials * p * (1 - p)

    def check(self, y: Any, *, rows: Any = None, column: str | None = None, **known: Any) -> None:
        super().check(y, rows=rows, column=column)
        y = np.atleast_1d(np.asarray(y, dtype=float))
        if "trials" not in known:
            rule = f"With no number of trials given, every value{f' of {column}' if column else ''} must be 0 or 1"
            refuse_rows(y > 1, y, rows, rule, "Give the number of trials that each count is out of.")
            return
        trials = np.asarray(known["trials"], dtype=float)
        bad = ~COUNT.contains(trials) | (trials > LARGEST_COUNT)
        rule = f"The number of trials must be a whole number from 0 to {number(LARGEST_COUNT)}"
        if trials.ndim == 0 and bad:
            raise DataError(f"{rule}, but it is {number(float(trials), 12)}.", "support")
        refuse_rows(bad, trials, rows, rule, "Correct the trials.")
        limit = f"the {number(float(trials), 16)} trials" if trials.ndim == 0 else "their trials"
        refuse_rows(y > trials, y, rows, f"Successes cannot outnumber {limit}", "Check the number of trials.")
        if not trials.any():
            raise NotIdentifiedError("With 0 trials the data say nothing about p. Check the trials.", "too-few-rows")

    def advice(self, y: np.ndarray) -> str:
        if ((y > 0) & (y < 1)).any():
            return "For proportions, give the counts of successes and their trials, or choose the beta family."
        return super().advice(y)

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        trials = np.asarray(known.get("trials", 1.0), dtype=float)
        successes, failures = y.sum(-1), (trials - y).sum(-1)
        p, q = successes / (successes + failures), failures / (successes + failures)
        if (trials == 1).all():
            peak = xlogy(successes, p) + xlogy(failures, q)
        else:
            values, times = tally(y) if trials.ndim == 0 else (y, np.ones(y.shape[-1]))
            lost = half_deviance(values, trials * per_value(p)) + half_deviance(trials - values, trials * per_value(q))
            peak = weighted_sum(times, binomial_peak(values, trials) - lost)
        return Summary(n=y.shape[-1], successes=successes, failures=failures, peak=peak)

    def start(self, s: Summary) -> Point:
        return (s.successes / (s.successes + s.failures),)

    def loglik(self, s: Summary, p: Any) -> Any:
        trials = s.successes + s.failures
        return s.peak - half_deviance(s.successes, trials * p) - half_deviance(s.failures, trials * (1 - p))

    def derivatives(self, s: Summary, p: Any) -> Derivatives:
        return success_derivatives(s.successes, s.failures, p)

    def exact_intervals(self, s: Summary, tail: float) -> list[tuple[Any, Any]]:
        """Clopper and Pearson's interval."""
        lower = np.where(s.successes > 0, betaincinv(s.successes, s.failures + 1, tail), 0.0)
        return [(lower, np.where(s.failures > 0, betainccinv(s.successes + 1, s.failures, tail), 1.0))]


def log_choose(trials: Any, y: Any) -> Any:
    return -np.log1p(trials) - betaln(y + 1, trials - y + 1)


def success_derivatives(successes: Any, failures: Any, p: Any) -> Derivatives:
    """The derivatives of successes · log p + failures · log(1 − p)."""
    score = share(successes, p) - share(failures, 1 - p)
    return [score], [[-share(successes, p**2) - share(failures, (1 - p) ** 2)]]
