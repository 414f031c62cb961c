"""Newton's method on many likelihoods at once, one in each row.

It handles the ordinary climbs only. A row that it leaves unconverged goes to the careful solver in `newton`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mlecore.domains import Domain

#: x, a point in each row -> the values, gradients and Hessians there.
Objective = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]

#: Within 1e-7 standard errors of the maximum.
_TOLERANCE = 1e-14
_MOST_STEPS = 50
_LONGEST_FREE_STEP = 2.0


class Ascents(NamedTuple):
    """Where each climb ended, the Hessian there, and the Newton step that it would have taken next."""

    x: np.ndarray
    value: np.ndarray
    hessian: np.ndarray
    step: np.ndarray
    converged: np.ndarray


def inside(x: np.ndarray, domains: Sequence[Domain]) -> np.ndarray:
    """Which coordinates are off the ends of their domains."""
    return (x > [domain.lower for domain in domains]) & (x < [domain.upper for domain in domains])


def inverses(matrices: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Each matrix inverted among its `free` coordinates, and 0 elsewhere; NaN unless clearly positive definite there.

    numpy.linalg would give up on the whole stack at the first singular matrix.
    """
    both, size = free.T[:, None] & free.T, free.shape[1]
    work = np.where(both, matrices.transpose(1, 2, 0), np.eye(size)[..., None])
    floors = [1e-9 * np.abs(work[j, j]) for j in range(size)]
    for j, floor in enumerate(floors):
        reciprocal = 1 / np.where(work[j, j] > floor, work[j, j], np.nan)
        column = work[j] * reciprocal
        work -= column[:, None] * work[j]
        work[j], work[:, j], work[j, j] = column, column, -reciprocal
    return np.where(both, -work, 0.0).transpose(2, 0, 1)


def newton_batch(
    objective_for: Callable[[np.ndarray], Objective],
    start: np.ndarray,
    domains: Sequence[Domain],
    fixed: Sequence[int] = (),
    hopeless: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
) -> Ascents:
    """Climb from each row of `start`, keeping the `fixed` coordinates and any that begin on an end of their domain.

    `objective_for(rows)` serves just those rows. `hopeless(rows, step)` picks the climbs that should be given up.
    """
    rows, x = np.arange(len(start)), start.copy()
    objective, free = objective_for(rows), inside(x, domains)
    free[:, list(fixed)] = False
    value, gradient, hessian = objective(x)
    step, converged, length = np.zeros_like(x), np.zeros(len(x), dtype=bool), np.ones(len(x))
    active = np.isfinite(value)
    for _ in range(_MOST_STEPS):
        step[rows], decrement = _steps(x[rows], gradient[rows], hessian[rows], domains, free[rows])
        converged[rows] = active[rows] & (decrement < _TOLERANCE) | converged[rows]
        active &= ~converged & np.isfinite(step).all(1)
        if hopeless:
            active[rows] &= ~hopeless(rows, step[rows])
        if not active.any():
            break
        if 2 * np.count_nonzero(active) < rows.size:
            rows = np.flatnonzero(active)
            objective = objective_for(rows)
        move = length[rows, None] * step[rows]
        trial = np.column_stack([domain.shift(x[rows, j], move[:, j]) for j, domain in enumerate(domains)])
        trial = np.where(free[rows], trial, x[rows])
        found = objective(trial)
        # Near the top the gain is lost in rounding, so a step may lose that much.
        better = active[rows] & (found[0] >= value[rows] - 1e-12 * (1 + np.abs(value[rows]))) & (found[0] < np.inf)
        for kept, new in zip((x, value, gradient, hessian), (trial, *found), strict=True):
            kept[rows[better]] = new[better]
        length[rows] = np.where(better, 1.0, length[rows] / 4)
    return Ascents(x, value, hessian, step, converged)


def _steps(
    x: np.ndarray, gradient: np.ndarray, hessian: np.ndarray, domains: Sequence[Domain], free: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Uphill steps on the free scale, and the Newton decrements: NaN where the surface does not curve down."""
    first, second, diagonal = np.empty_like(x), np.empty_like(x), np.arange(len(domains))
    for j, domain in enumerate(domains):
        first[:, j], second[:, j] = domain.slopes(x[:, j])
    bend = -hessian * first[:, None] * first[..., None]
    bend[:, diagonal, diagonal] -= second * gradient
    gradient = np.where(free, gradient * first, 0.0)
    step = np.einsum("rij,rj->ri", inverses(bend, free), gradient)
    decrement = np.vecdot(gradient, step)
    step = np.where(np.isnan(step), gradient / np.abs(bend[:, diagonal, diagonal]), step)
    longest = np.abs(step[:, [domain.bounded for domain in domains]]).max(1, initial=_LONGEST_FREE_STEP)
    return step * (_LONGEST_FREE_STEP / longest)[:, None], decrement
