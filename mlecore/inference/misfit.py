"""How far a sample strays from a fitted distribution, and where."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, rel_entr

from mlecore.domains import Floats, Values
from mlecore.formatting import number
from mlecore.inference.shares import share_below
from mlecore.models.model import Model
from mlecore.models.observations import Ranges, take
from mlecore.models.solvers import solver_for

_MOST_RUNS = 150
_MOST_DECIMALS = 9
#: Rounding biases the estimates once one value holds this share of a sample, and this many rows.
_COARSE, _COARSE_ROWS = 0.05, 20
#: The weight of the far tails in the distance. With much more, their noise hides a wrong shape.
_TAILS = 0.2
#: A tail is worth a sentence of its own with this many times the values expected, and this `surprise`.
_HEAVY, _STRIKING = 5, 5


@dataclass(frozen=True)
class Rounding:
    """Measurements that all lie a whole number of steps from `origin`. A `step` of 0 means no rounding."""

    step: float = 0.0
    origin: float = 0.0
    is_coarse: bool = False

    @classmethod
    def of(cls, model: Model) -> Rounding:
        """Without ties, rounding is too fine to matter."""
        kept = model.observations.exact & ~_has_mass(model)
        values, counts = _tally(model.y[kept], take(model.observations.weights, np.flatnonzero(kept)))
        if values.size < 2 or counts.max() <= 1:
            return cls()
        return cls(_step(values), values[0], bool(counts.max() >= max(_COARSE * model.n, _COARSE_ROWS)))

    def applied(self, model: Model) -> Model:
        """The model with its values rounded, to the nearest step that could have been recorded."""
        if not self.step:
            return model
        y = self.origin + self.step * np.round((model.y - self.origin) / self.step)
        y = np.where(self._allows(model, y), y, y + self.step * np.sign(model.y - y))
        return model.with_values(np.where(_has_mass(model), model.y, y))

    def unbiased(self, model: Model, theta: Floats) -> Floats:
        """The peak near `theta` when each value counts by the probability of its step, if that matters and exists."""
        family, found = model.family, model.observations
        if not (self.step and self.is_coarse and family.smooth and rows_are_alike(model)) or found.censoring:
            return theta
        y, weights = _tally(model.y, found.weights)
        low, high = np.maximum(self.edge_above(model, y - self.step), _limits(model).low), self.edge_above(model, y)
        low = low if family.has_zeros else np.where(low > family.support.lower, low, -np.inf)
        ends = np.where(family.has_zeros & (y == 0), 0, [low, np.where(high < family.support.upper, high, np.inf)])
        steps = replace(found, y=y, rows=range(y.size), weights=weights, censoring=Ranges(*ends), used=None)
        peak = solver_for(replace(model, observations=steps)).peak_from(theta)
        return peak.theta if peak else theta

    def edge_above(self, model: Model, y: Floats) -> Floats:
        """The largest true value that would be recorded as `y` or less."""
        if not self.step:
            return y
        last = self.origin + self.step * np.floor((y - self.origin) / self.step + 1e-4)
        low, high = _limits(model)
        edge = np.where(self._allows(model, last + self.step) | (last < low), last + self.step / 2, high)
        return np.where(self._allows(model, last) | (last > high - self.step), edge, np.minimum(y, low))

    def _allows(self, model: Model, y: Floats) -> np.ndarray:
        (low, high), slack = _limits(model), 1e-4 * self.step
        family = model.family
        has_lowest = family.support.lower_closed and not family.has_zeros
        return ((y > low + slack) | (has_lowest & (low == family.support.lower) & (y >= low))) & (
            (y <= high + slack) & (y < family.support.upper - slack)
        )


def _step(values: Floats) -> float:
    """The longest step that joins all these sorted values, or 0."""
    for scale in 10.0 ** np.arange(_MOST_DECIMALS + 1):
        whole = np.round(values * scale)
        if np.abs(whole).max() < 1e11 and np.allclose(values * scale, whole, rtol=1e-14, atol=0):
            return float(np.gcd.reduce(np.diff(whole).astype(np.int64)) / scale)
    # A change of units leaves a step that is no round number.
    steps = np.diff(values) / np.diff(values).min()
    is_even = steps.max() < 1e6 and np.abs(steps - steps.round()).max() < 1e-4
    return float(np.ptp(values) / steps.round().sum()) if is_even else 0.0


def _limits(model: Model) -> Ranges:
    low, high = model.observations.truncation or Ranges(-np.inf, np.inf)
    return Ranges(np.maximum(low, model.family.support.lower), np.minimum(high, model.family.support.upper))


def _has_mass(model: Model) -> np.ndarray:
    return model.family.discrete | (model.family.has_zeros & (model.y == 0))


def rows_are_alike(model: Model) -> bool:
    """Whether every row of a sample has the same trials and truncation limits."""
    return not any(np.ndim(x) for x in (model.observations.trials, *(model.observations.truncation or ())))


def subsample(model: Model, size: int, rng: np.random.Generator) -> Model:
    """A row for each of `size` observations, taken at random."""
    places = np.sort(rng.choice(int(model.n), size, replace=False))
    return model.take(np.searchsorted(np.cumsum(model.weights), places + 0.5), None)


def surprise(seen: Values, expected: Values, n: float) -> Floats:
    """The log-likelihood ratio of a count of `seen` in `n`. Its chance is at most exp(−surprise)."""
    seen, expected = np.clip(seen / n, 0, 1), np.clip(expected / n, 1e-300, 1 - 1e-16)
    return n * (rel_entr(seen, expected) + rel_entr(1 - seen, 1 - expected))


@dataclass(frozen=True)
class Places:
    """Where values lie on their fitted distribution function: each weight is spread from `lower` to `upper`.

    If the fit is right they are uniform on average, for counts and for rounded or censored values too.
    """

    lower: Floats
    upper: Floats
    weights: Floats

    @classmethod
    def of(cls, model: Model, theta: Floats, rounding: Rounding) -> Places:
        found, family = model.observations, model.family
        first, last, weights = (
            _runs(model) if rows_are_alike(model) and not found.censoring else (model.y, model.y, model.weights)
        )
        has_mass = family.discrete | (family.has_zeros & (first == 0))
        low = np.where(has_mass, first - 1, rounding.edge_above(model, first - rounding.step))
        high = rounding.edge_above(model, last)
        if found.censoring:
            low, high = np.where(found.exact, [low, high], found.censoring)
        lower, upper = (share_below(family, y, model.arguments(theta), found.truncation) for y in (low, high))
        return cls(lower, upper, weights)

    def below(self, levels: Floats) -> Floats:
        """How many lie below each level."""
        widths = np.maximum(self.upper - self.lower, 1e-300)
        return np.clip((levels[:, None] - self.lower) / widths, 0, 1) @ self.weights

    def distance(self) -> float:
        """The `surprise` summed over levels: mostly in the middle, as Anderson and Darling do, but far out too."""
        n = self.weights.sum()
        levels = expit(np.linspace(-1, 1, 81) * (np.log(n) + 8))
        return float(surprise(self.below(levels), n * levels, n) @ (4 * levels * (1 - levels) + _TAILS))

    def tail_surprise(self, start: float, excess: float, above: bool = True) -> float:
        """The most surprising tail, of a share `start` or less, that holds over `excess` times what is expected."""
        n, shares = self.weights.sum(), start / 2.0 ** np.arange(25)
        seen = n - self.below(1 - shares) if above else self.below(shares)
        return float(surprise(seen, n * shares, n).max(where=seen > excess * n * shares, initial=0))


def _tally(y: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    if weights is None:
        values, counts = np.unique(y, return_counts=True)
        return values, counts.astype(float)
    values, rows = np.unique(y, return_inverse=True)
    return values, np.bincount(rows, weights).astype(float)


def _spread(weights: Floats, count: int) -> np.ndarray:
    """Positions among sorted values, of which some are even in rank and the rest crowd into the tails."""
    totals = np.cumsum(weights)
    shares = np.r_[np.linspace(0, 1, count // 2), expit(np.linspace(-1, 1, count // 2) * np.log1p(totals[-1]))]
    return np.unique(np.searchsorted(totals, shares * totals[-1]).clip(max=weights.size - 1))


def _runs(model: Model) -> tuple[Floats, Floats, Floats]:
    """The first value, last value and weight of runs of neighbours, since a distribution function can be slow."""
    values, weights = _tally(model.y, model.observations.weights)
    if values.size <= _MOST_RUNS:
        return values, values, weights
    firsts = _spread(weights, _MOST_RUNS)
    return values[firsts], values[np.append(firsts[1:], values.size) - 1], np.add.reduceat(weights, firsts)


@dataclass(frozen=True)
class Comparison:
    """How many values are `seen` and `expected` at or below each of the `cuts`, which run from −∞ to ∞."""

    cuts: Floats
    seen: Floats
    expected: Floats
    discrete: bool

    @classmethod
    def of(cls, model: Model, theta: Floats, rounding: Rounding) -> Comparison:
        (values, weights), family = _tally(model.y, model.observations.weights), model.family
        cuts = _round_cuts(values, weights, family.discrete)
        cuts = np.union1d(cuts, [0.0]) if family.has_zeros else cuts
        edges = rounding.edge_above(model, cuts[:, None])
        shares = share_below(family, edges, model.arguments(theta), model.observations.truncation)
        seen = np.append(0, np.cumsum(weights))[np.searchsorted(values, cuts + 1e-6 * rounding.step, "right")]
        expected = model.n * shares[:, 0] if rows_are_alike(model) else shares @ model.weights
        return cls(np.r_[-np.inf, cuts, np.inf], np.r_[0, seen, model.n], np.r_[0, expected, model.n], family.discrete)

    @property
    def largest_gap(self) -> float:
        """Between the shares seen and expected in any range."""
        return float(np.ptp(self.seen - self.expected) / self.seen[-1])

    def in_words(self) -> str:
        """The range that fits worst, and then a far tail if that holds many more values than it should."""
        start, stop = np.triu_indices(self.cuts.size, 1)
        seen, expected, n = (
            self.seen[stop] - self.seen[start],
            self.expected[stop] - self.expected[start],
            self.seen[-1],
        )
        scores, is_tail = surprise(seen, expected, n), (start == 0) | (stop == self.cuts.size - 1)
        # A tail is easier to read than a range, and one that holds most values says little. Of equals, the narrowest.
        scores = np.where(seen + expected > n, 0, scores) * np.where(is_tail, 1, 0.75) - 1e-6 * (stop - start)
        is_far = is_tail & (expected < 1) & (seen > _HEAVY * expected) & (scores > _STRIKING)
        chosen = [worst := scores.argmax()]
        if is_far.any() and not (is_tail[worst] and seen[worst] > _HEAVY * expected[worst]):
            chosen.append(np.where(is_far, scores, 0).argmax())
        return " ".join(
            f"It expects {_amount(expected[i])} {self._range(self.cuts[start[i]], self.cuts[stop[i]])}, "
            f"and there {'is' if seen[i] == 1 else 'are'} {f'{seen[i]:,.0f}' if seen[i] else 'none'}."
            for i in chosen
        )

    def _range(self, low: float, high: float) -> str:
        start, end = number(low, 12), number(high, 12)
        if high == np.inf:
            return f"values above {start}"
        if self.discrete and high == max(low + 1, 0):
            return f"values of {end}" if high else "zeros"
        if low == -np.inf:
            return f"values of {end} or less"
        return (
            f"values from {number(low + 1, 12)} to {end}" if self.discrete else f"values above {start} and up to {end}"
        )


def _round_cuts(values: Floats, weights: Floats, discrete: bool) -> Floats:
    """Round numbers on either side of a spread of the values: the further from the middle, the rounder."""
    picked = values[_spread(weights, 50)]
    low, middle, high = values[np.searchsorted(np.cumsum(weights), weights.sum() * np.array([0.25, 0.5, 0.75]))]
    reach = np.maximum(np.abs(picked - middle) / 2, (high - low or np.ptp(values) or 1) / 4)
    units = 10.0 ** np.floor(np.log10(np.maximum(reach, discrete)))
    cuts = units * [np.ceil(picked / units) - 1, np.ceil(picked / units)]
    cuts = np.unique([float(f"{cut:.12g}") for cut in cuts.ravel()])
    return cuts[cuts >= 0] if discrete else cuts


def _amount(expected: float) -> str:
    if expected < 1e-3:
        return "fewer than 0.001"
    return f"{expected:,.0f}" if expected >= 100 else number(expected, 2 if expected < 10 else 3)
