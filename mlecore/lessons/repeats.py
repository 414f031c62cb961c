"""Imaginary repeats of a count, drawn once for every guess at the parameter.

Each repeat has one random number, which fixes its place in the distribution. As the guess rises, its count climbs
step by step, so the browser needs only the guesses at which it steps.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mlecore.families import Family
from mlecore.inference.landscape import Floats
from mlecore.inference.windows import Window

_NODES = 2001


def steps(family: Family, window: Window, most: int, repeats: int, seed: int | Sequence[int]) -> Floats:
    """Row k holds, for each repeat, the guess from which its count is at least k.

    The family has one parameter, with which its counts grow. Beyond the window the answer is infinite.
    """
    chance = np.random.default_rng(seed).random(repeats)
    guesses = window.at(np.linspace(0, 1, _NODES))
    with np.errstate(all="ignore"):
        more_than = 1 - family.cdf(np.arange(most)[:, None], guesses)
    rows = [np.interp(chance, above, guesses, left=-np.inf, right=np.inf) for above in more_than]
    return np.array([np.full(repeats, -np.inf), *rows])


def matches(family: Family, window: Window, y: Sequence[int], repeats: int, seed: int) -> tuple[Floats, Floats]:
    """Row j holds, for each repeat, the guesses between which it gives exactly the first j + 1 counts of `y`."""
    ends = np.array([steps(family, window, count + 1, repeats, (seed, at))[-2:] for at, count in enumerate(y)])
    return np.maximum.accumulate(ends[:, 0]), np.minimum.accumulate(ends[:, 1])
