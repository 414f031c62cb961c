"""Regression families for counts and for successes out of trials."""

import math
from typing import Any

import numpy as np
from scipy.special import expit, log_expit, logit

from mlecore.families import FAMILIES
from mlecore.families import negative_binomial as nb
from mlecore.families.base import Point, Summary, average, per_value
from mlecore.families.binomial import log_choose
from mlecore.families.counts import is_count, tally
from mlecore.families.special import binomial_peak, poisson_peak
from mlecore.models.responses.base import Response, Terms, log_mean_exp


class PoissonResponse(Response):
    name = "poisson"

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        counts = _Counts(y)
        peak = np.vecdot(counts.times, poisson_peak(counts.values))
        return Summary(n=y.shape[-1], y=y, values=counts.values, times=counts.times, peak=peak, counts=counts)

    def start(self, s: Summary) -> tuple[Any, Any]:
        guess = s.y + 0.25 * np.minimum(per_value((s.counts.total + 0.5) / s.n), 2.0)
        return np.log(guess), guess

    def level(self, s: Summary, eta: Any) -> Any:
        return np.log(average(s.y)) - log_mean_exp(eta)

    def pulls(self, s: Summary) -> np.ndarray:
        return -1.0 * (s.y == 0)

    def terms(self, s: Summary, eta: Any, *extra: Any) -> Terms:
        mean = np.exp(eta)
        return Terms(s.peak - s.counts.lost(eta, mean), s.y - mean, mean)


class NegativeBinomialResponse(PoissonResponse):
    name = "negative_binomial"
    extra = FAMILIES[name].parameters[1:]
    pilot = (math.inf,)

    def extra_starts(self, s: Summary, eta: Any) -> Point:
        """By moments; infinite where the counts vary no more than Poisson counts would."""
        mean = np.exp(eta)
        excess = ((s.y - mean) ** 2 - s.y).sum(-1)
        return (np.where(excess > 1e-10 * s.y.sum(-1), np.vecdot(mean, mean) / excess, np.inf)[()],)

    def terms(self, s: Summary, eta: Any, *extra: Any) -> Terms:
        size = np.asarray(extra[0])[()]
        if (size == math.inf).all():
            return super().terms(s, eta)._replace(cross=np.zeros_like(eta), first=0 / size, second=0 / size)
        # Past this a mean would overflow, and the log-probability is a straight line in eta.
        beyond, eta = np.maximum(eta - 400, 0).sum(-1), np.minimum(eta, 400)
        mean, k = np.exp(eta), per_value(np.minimum(size, 1e100))
        total = mean + k
        first, second = nb.size_derivatives(s.y, mean, k)
        peak_first, peak_second = nb.peak_derivatives(s, size)
        # Each count loses what a Poisson count would with its mean drawn towards it, and pays for the move.
        drawn = mean * (s.y + k) / total
        lost = s.counts.lost(eta + np.log((s.y + k) / total), drawn) - (k * first).sum(-1)
        residual = (s.y - mean) / total
        return Terms(
            nb.peak_loglik(s, size) - lost - k[..., 0] * beyond,
            k * residual,
            drawn * k / total,
            residual * mean / total,
            peak_first + first.sum(-1) - beyond,
            peak_second + second.sum(-1),
        )


class BinomialResponse(Response):
    name = "binomial"
    link_name = "logit"

    def mean(self, eta: Any) -> Any:
        return expit(eta)

    def link(self, mean: Any) -> Any:
        return logit(mean)

    def logpdf(self, y: Any, eta: Any, *extra: Any, **known: Any) -> Any:
        trials = known.get("trials", 1)
        value = log_choose(trials, y) + y * log_expit(eta) + (trials - y) * log_expit(-eta)
        return np.where(is_count(y) & (y <= trials), value, -np.inf)

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        trials = np.asarray(known.get("trials", 1.0), dtype=float)
        s = Summary(n=y.shape[-1], y=y, trials=trials, failures=trials - y, single=(trials == 1).all())
        if s.single:
            s.flip = s.failures - y
        else:
            s.peak, s.log_trials = binomial_peak(y, trials).sum(-1), np.log(np.maximum(trials, 1))
            s.counts = _Counts(y), _Counts(s.failures)
        return s

    def start(self, s: Summary) -> tuple[Any, Any]:
        if s.single:
            return 4 * s.y - 2, None
        p, q = (s.y + 0.5) / (s.trials + 1), (s.failures + 0.5) / (s.trials + 1)
        return np.log(p / q), s.trials * p * q

    def pulls(self, s: Summary) -> np.ndarray:
        return 1.0 * (s.failures == 0) - (s.y == 0)

    def terms(self, s: Summary, eta: Any) -> Terms:
        if s.single:
            # One exponential gives it all: the odds against the outcome that was seen.
            against = s.flip * eta
            odds = np.exp(np.minimum(against, 700))
            whole = 1 + odds
            missed = odds / whole
            return Terms(-np.maximum(np.log(whole), against).sum(-1), -s.flip * missed, missed / whole)
        # Both probabilities come from their logs, because 1 − p would round a tiny chance of failure to 0.
        log_p = np.minimum(eta, 0) - (softening := np.log1p(np.exp(-np.abs(eta))))
        log_q = np.minimum(-eta, 0) - softening
        p, q = np.exp(log_p), np.exp(log_q)
        loglik = s.peak - s.counts[0].lost(s.log_trials + log_p, s.trials * p)
        loglik = loglik - s.counts[1].lost(s.log_trials + log_q, s.trials * q)
        return Terms(loglik, s.y * q - s.failures * p, s.trials * p * q)


class _Counts:
    """Counts made ready for many half-deviances."""

    def __init__(self, y: np.ndarray) -> None:
        self.y, self.total, (self.values, self.times) = y, y.sum(-1), tally(y)
        self._modest = bool((self.total < 1e7).all())
        self._own = np.vecdot(self.times, self.values * np.log(np.maximum(self.values, 1))) - self.total
        self._logs = None if self._modest else np.log(np.maximum(y, 1))

    def lost(self, log_mean: Any, mean: Any) -> Any:
        """The sum of y log(y / μ) − (y − μ). With huge counts its parts cancel, so each row is taken by itself."""
        if self._modest:
            return self._own - np.vecdot(self.y, log_mean) + mean.sum(-1)
        miss = log_mean - self._logs
        return np.where(self.y > 0, self.y * (np.expm1(miss) - miss), mean).sum(-1)
