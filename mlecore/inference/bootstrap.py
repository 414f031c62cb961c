"""Parametric bootstrap intervals: simulate from the fit, refit each sample, and keep the middle of the estimates."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from mlecore.domains import Values
from mlecore.errors import DataError
from mlecore.inference.replicates import Draws, Progress, silent
from mlecore.models.model import Model

REPLICATES = 1999
"""One short of a round number, so that the usual levels fall exactly on a rank."""


def ranks(count: int, tails: Values) -> np.ndarray:
    """How far from each end of `count` sorted estimates an interval ends, counting from 1."""
    found = np.floor((count + 1) * np.asarray(tails) + 1e-9).astype(int)
    if found.min() < 1:
        needed = math.ceil(1 / np.min(tails) - 1 - 1e-6)
        raise DataError(f"A bootstrap interval at this level needs at least {needed:,} replicates, not {count:,}.")
    return found


def percentile_ends(estimates: np.ndarray, estimate: float, tails: Values) -> np.ndarray:
    """The interval for each tail, along a new last axis; NaN where the replicates cannot give one.

    A replicate with no maximum is NaN. It could lie beyond either end, so it counts against both.
    """
    found = np.sort(estimates[~np.isnan(estimates)])
    rank = ranks(estimates.size, tails) - (estimates.size - found.size)
    if not found.size or found[0] == found[-1] or not found[0] <= estimate <= found[-1]:
        return np.full((*rank.shape, 2), np.nan)
    place = np.maximum(rank, 1)
    return np.where(rank[..., None] > 0, np.stack([found[place - 1], found[-place]], -1), np.nan)


def bootstrap_estimates(
    model: Model, theta: np.ndarray, replicates: int, seed: int, progress: Progress = silent
) -> np.ndarray:
    draws = Draws.checked(model, theta, replicates, seed)
    return draws.fitted(draws.model, theta, progress).theta


def bootstrap_intervals(
    model: Model,
    theta: np.ndarray,
    targets: Mapping[str, Callable[[np.ndarray], Values]],
    tail: float,
    replicates: int,
    seed: int,
) -> np.ndarray:
    """`targets` are functions of theta, by name."""
    estimates = bootstrap_estimates(model, theta, replicates, seed)
    lost = np.isnan(estimates[:, 0])
    if lost.sum() >= ranks(len(estimates), tail):
        raise DataError(
            f"{lost.sum():,} of the {len(estimates):,} simulated samples have no maximum, which is too many for a "
            "bootstrap interval at this level. Use profile intervals."
        )
    ends = []
    for name, target in targets.items():
        values = np.array([math.nan if is_lost else target(row) for row, is_lost in zip(estimates, lost, strict=True)])
        ends.append(percentile_ends(values, float(target(theta)), tail))
        if np.isnan(ends[-1]).any():
            raise DataError(
                f"The simulated estimates of {name} do not scatter around the real one, so the bootstrap gives no "
                f"honest interval. Use {'exact' if model.family.prefers_exact else 'profile'} intervals."
            )
    return np.array(ends)
