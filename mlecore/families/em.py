"""Starts for a mixture: a few rounds of EM, from many first guesses at once."""

from collections.abc import Sequence

import numpy as np

from mlecore.domains import Floats
from mlecore.families.base import Family, Held, Point
from mlecore.families.sample import Sample

_POINTS = 100
_GUESSES_PER_COMPONENT = 10
_ROUNDS_PER_COMPONENT = 6
#: Newton's method is not started from a guess that ends this far below the best.
_HOPELESS = 15.0


def em_starts(components: Sequence[Family], sample: Sample, held: Sequence[Held]) -> list[Point]:
    """The most promising points that are not alike, best first. `held` has an entry for each component."""
    rows, weights = sample.condensed(_POINTS)
    y = sample.y[rows]
    parts = [part.out_of(part.trials[rows]) if isinstance(part.trials, np.ndarray) else part for part in components]
    shares = _first_shares(y, weights, len(parts))
    for _ in range(_ROUNDS_PER_COMPONENT * len(parts)):
        points = [
            _refitted(part, y, share * weights, own) for part, share, own in zip(parts, shares, held, strict=True)
        ]
        totals = (shares @ weights / sample.n)[..., None]
        logs = np.array(
            [part.logpdf(y, *point) + np.log(total) for part, point, total in zip(parts, points, totals, strict=True)]
        )
        shares = np.exp(logs - (highest := logs.max(0)))
        shares /= (densities := shares.sum(0))
    heights = np.nan_to_num((highest + np.log(densities)) @ weights, nan=-np.inf, posinf=-np.inf, neginf=-np.inf)
    if not parts[0].discrete:
        # A component that is shrinking onto one value would outdo every true peak.
        spreads = np.sqrt(Sample.of(y, shares.reshape(-1, y.size) * weights).variance).reshape(shares.shape[:2])
        heights[spreads.min(0) < 0.2 * Sample.of(y).closest] = -np.inf
    table = np.hstack(np.broadcast_arrays(*(value for point in points for value in point), *totals[:-1]))
    if len(set(components)) == 1 and not any(held):
        # Two guesses are alike when they differ only in their labels.
        centres = shares @ (weights * y) / (shares @ weights)
        shares = np.take_along_axis(shares, np.argsort(centres, 0)[..., None], 0)
    return [tuple(table[guess]) for guess in _promising(heights, shares, weights / sample.n)]


def _first_shares(y: Floats, weights: Floats, count: int) -> Floats:
    """How much of each sorted value belongs to each component, in each guess: components × guesses × values."""
    rng, guesses = np.random.default_rng(0), _GUESSES_PER_COMPONENT * count
    below = (np.cumsum(weights) - weights / 2) / weights.sum()
    cuts = rng.random((guesses, count - 1))
    cuts[0] = np.arange(1, count) / count
    cuts[1] = np.resize(below[np.argsort(-np.diff(y, append=y[-1]))], count - 1)
    # One guess in four goes by the distance from the middle, for components that differ in their spread.
    places = np.where(np.arange(guesses)[:, None] % 4 == 3, np.abs(2 * below - 1), below)
    runs = (places[..., None] > cuts[:, None]).sum(-1)
    owners = rng.permuted(np.tile(np.arange(count), (guesses, 1)), axis=1)
    shares = 1e-3 + (np.take_along_axis(owners, runs, 1) == np.arange(count)[:, None, None])
    return shares / shares.sum(0)


def _refitted(family: Family, y: Floats, weights: Floats, held: Held) -> Point:
    """The M step, by the family's own start: the maximum where that has a formula, and near it otherwise."""
    if not (possible := family.support.contains(y)).all():
        y, weights = np.where(possible, y, y[possible.argmax()]), weights * possible
    return tuple(held.get(index, value) for index, value in enumerate(family.start(Sample.of(y, weights))))


def _promising(heights: Floats, shares: Floats, weights: Floats) -> list[int]:
    kept = [int(heights.argmax())]
    for guess in np.argsort(-heights):
        apart = np.abs(shares[:, kept] - shares[:, [guess]]).sum(0) @ weights
        if heights[guess] > heights.max() - _HOPELESS and apart.min() > 0.02:
            kept.append(int(guess))
    return kept[: 2 * len(shares)]
