"""The distribution function that fits censored or truncated values best, with no family assumed.

It is Turnbull's estimate, of which Kaplan and Meier's is the case that has a closed form.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.models.observations import Observations, Ranges

_TOLERANCE = 1e-6
#: How many rows the search may visit in all, which takes a few seconds.
_BUDGET = 6e6
_FEWEST_STEPS = 100
#: An unfinished search will do if no cell's share would change by more than this fraction in another step.
_CLOSE_ENOUGH = 2e-3


@dataclass(frozen=True)
class Estimate:
    """Each of the `shares` lies somewhere from `low` to `high`, and the data cannot say where."""

    name: str
    low: Floats
    high: Floats
    shares: Floats

    def bounds(self, y: Floats) -> tuple[Floats, Floats]:
        """The least and the most that the distribution function can be, at and just above each y."""
        totals = np.append(0, np.cumsum(self.shares))
        return totals[np.searchsorted(self.high, y, "right")], totals[np.searchsorted(self.low, y, "right")]


@dataclass(frozen=True)
class _Spans:
    """Runs of cells, each from `first` up to but not including `stop`, with the weight of the rows that have it."""

    first: np.ndarray
    stop: np.ndarray
    weights: Floats

    @classmethod
    def merged(cls, first: np.ndarray, stop: np.ndarray, weights: Floats) -> "_Spans":
        width = stop.max() + 1
        codes, rows = np.unique(first * width + stop, return_inverse=True)
        return cls(codes // width, codes % width, np.bincount(rows, weights).astype(float))

    def mirrored(self, cells: int) -> "_Spans":
        return _Spans(cells - self.stop, cells - self.first, self.weights)

    def probabilities(self, shares: Floats) -> Floats:
        totals = np.append(0, np.cumsum(shares))
        return np.maximum(totals[self.stop] - totals[self.first], shares[self.first]).clip(1e-300)

    def cover(self, weights: Floats, cells: int) -> Floats:
        """For each cell, the sum of these weights over the spans that hold it."""
        changes = np.bincount(self.first, weights, cells + 1) - np.bincount(self.stop, weights, cells + 1)
        return np.cumsum(changes)[:-1].clip(0)


def turnbull(observations: Observations, discrete: bool = False) -> Estimate:
    """With truncation, it describes the values from the lowest limit to the highest.

    Examples
    --------
    >>> turnbull(mlecore.fit("exponential", [1, "2+", 3, 4]).model.observations).shares.tolist()
    [0.25, 0.375, 0.375]
    """
    y, exact = observations.y, observations.exact
    low, high = observations.censoring or Ranges(y, y)
    if (low > high).any():
        raise DataError("A range that runs on round the circle has no place on a distribution function.")
    limits = [np.broadcast_to(end, y.shape) for end in observations.truncation or Ranges(-np.inf, np.inf)]
    ends, ranks = np.unique([low - (exact & discrete), high, *limits], return_inverse=True)
    # Each end gets an odd place, and the gaps between the ends get the even ones.
    low, high, entry, exit_ = 2 * ranks.reshape(4, -1) + 1
    is_point, is_open = exact & (not discrete), ~exact & (not discrete)
    start, finish = low + ~is_point, high - is_open
    firsts, lasts = _innermost(np.r_[start, exit_ + 1], np.r_[finish, entry])
    weights = np.ones(y.size) if observations.weights is None else observations.weights

    def spans(first: np.ndarray, last: np.ndarray) -> _Spans:
        return _Spans.merged(np.searchsorted(firsts, first), np.searchsorted(lasts, last, "right"), weights)

    known = spans(start, finish)
    is_possible = known.cover(np.ones(known.weights.size), firsts.size) > 0
    firsts, lasts = firsts[is_possible], lasts[is_possible]
    known, recordable = spans(start, finish), spans(entry + 1, exit_)
    shares = _best_shares(known, recordable, firsts.size)
    if observations.truncation and recordable.probabilities(shares).min() < 1e-9:
        raise DataError(
            "Too few rows could have been recorded at the same values for the distribution function to be estimated "
            "without a family."
        )
    is_open_ended = [(exact | np.isinf(end)).all() for end in observations.censoring or Ranges(np.inf, np.inf)]
    is_one_sided = any(a and np.isinf(b).all() for a, b in zip(is_open_ended, limits, strict=True))
    name, kept = "Kaplan–Meier" if is_one_sided else "Turnbull", shares > 0
    return Estimate(name, ends[(firsts[kept] - 1) // 2] + discrete, ends[lasts[kept] // 2], shares[kept])


def _innermost(starts: np.ndarray, finishes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells: each start that is followed at once by a finish. Probability anywhere else would fit less well."""
    marks = np.unique(np.r_[2 * starts, 2 * finishes + 1])
    chosen = np.flatnonzero((marks[:-1] % 2 == 0) & (marks[1:] % 2 == 1))
    return marks[chosen] // 2, marks[chosen + 1] // 2


def _best_shares(known: _Spans, recordable: _Spans, cells: int) -> Floats:
    if (shares := _product_limit(known, recordable, cells)) is not None:
        return shares
    if (shares := _product_limit(known.mirrored(cells), recordable.mirrored(cells), cells)) is not None:
        return shares[::-1]
    return _Search(known, recordable, cells).best()


def _product_limit(known: _Spans, recordable: _Spans, cells: int) -> Floats | None:
    """The closed form, if every row either ends in one cell or outlasts them all."""
    ended = known.stop == known.first + 1
    if not (ended | (known.stop == cells)).all() or (recordable.stop < cells).any():
        return None
    events = np.bincount(known.first, known.weights * ended, cells)
    entered, left = (np.cumsum(np.bincount(spans.first, spans.weights, cells)) for spans in (recordable, known))
    at_risk = events + (entered - left).clip(0)
    hazards = np.append(np.divide(events, at_risk, out=np.zeros(cells), where=events > 0)[:-1], 1)
    return hazards * np.cumprod(np.append(1, 1 - hazards[:-1]))


class _Search:
    """Turnbull's steps, which crawl, in turn with those of the iterative convex minorant, as Wellner and Zhan do."""

    def __init__(self, known: _Spans, recordable: _Spans, cells: int) -> None:
        self._known, self._recordable, self._cells = known, recordable, cells

    def best(self) -> Floats:
        shares, size = np.full(self._cells, 1 / self._cells), self._known.weights.size + self._recordable.weights.size
        for _ in range(max(_FEWEST_STEPS, int(_BUDGET / (size + 2000)))):
            factors = self._factors(shares)
            if factors.max() < 1 + _TOLERANCE:
                return shares
            shares = self._leap(_normalised(shares * factors))
        # With truncation, the likelihood may rise for as long as the chance of recording some row shrinks.
        is_vanishing = self._recordable.probabilities(shares).min() * self._known.weights.sum() < 0.01
        if is_vanishing or not factors.max() < 1 + _CLOSE_ENOUGH:
            raise DataError("The distribution function of these ranges could not be estimated without a family.")
        return shares

    def _loglik(self, shares: Floats) -> float:
        seen, possible = (s.weights @ np.log(s.probabilities(shares)) for s in (self._known, self._recordable))
        return float(seen - possible)

    def _pulls(self, shares: Floats) -> list[Floats]:
        """The log-likelihood's slope in each share is the first of these less the second."""
        return [s.cover(s.weights / s.probabilities(shares), self._cells) for s in (self._known, self._recordable)]

    def _factors(self, shares: Floats) -> Floats:
        return np.divide(*self._pulls(shares))

    def _leap(self, shares: Floats) -> Floats:
        """Newton's step in each value of the distribution function, kept in order."""
        known, slopes = self._known, -np.diff(np.subtract(*self._pulls(shares)))
        each = known.weights / known.probabilities(shares) ** 2
        bends = sum(np.bincount(end, each, self._cells + 1) for end in (known.first, known.stop))
        bends = np.maximum(np.asarray(bends)[1:-1], known.weights.min())
        totals = isotonic_regression(np.cumsum(shares)[:-1] + slopes / bends, weights=bends).x
        change, height = np.diff(totals.clip(0, 1), prepend=0, append=1) - shares, self._loglik(shares)
        trials = (_normalised(shares + change / 2**halvings) for halvings in range(6))
        return next((trial for trial in trials if self._loglik(trial) > height), shares)


def _normalised(shares: Floats) -> Floats:
    """A share of exactly 0 could never grow again."""
    return np.maximum(shares / shares.sum(), 1e-15)
