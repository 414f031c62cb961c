"""Damped Newton ascent: the solver behind every built-in fit.

Progress is judged by the Newton decrement, g′ H⁻¹ g. It is the squared distance to the maximum in standard errors, so
no rule here depends on the units of the data. Bounded parameters move on their free scale.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from mlecore.domains import Domain

Slopes = tuple[np.ndarray, np.ndarray]
#: x -> the value there, and a function for the gradient and Hessian, which a rejected step never needs.
Objective = Callable[[np.ndarray], tuple[float, Callable[[], Slopes]]]

#: Within 1e-8 standard errors of the maximum.
TIGHT = 1e-16
#: Enough when only the height matters: the last step is taken on trust, which leaves an error of about 1e-9.
LOOSE = 1e-6

_NEAR = 1e-4
_LONGEST_FREE_STEP = 4.0
_MOST_IDLE_STEPS = 10
_SHORTENINGS = (2.0, 4.0, 8.0, 16.0, *(10.0**power for power in range(2, 40)))


@dataclass(frozen=True)
class Ascent:
    """Where a climb ended. `step` is the next Newton step and `hessian` the last curvature, both for all of x.

    `decrement` is about twice what was left to gain.
    """

    x: np.ndarray
    value: float
    converged: bool
    step: np.ndarray
    hessian: np.ndarray | None = None
    decrement: float = math.inf


def newton(
    objective: Objective,
    start: np.ndarray,
    domains: Sequence[Domain],
    fixed: Collection[int] = (),
    *,
    tolerance: float = TIGHT,
    max_steps: int = 200,
    radius: float | None = None,
    abandon: Callable[[np.ndarray], bool] | None = None,
    negligible: Callable[[np.ndarray], bool] | None = None,
    restless: Callable[[np.ndarray, np.ndarray], bool] | None = None,
) -> Ascent:
    """Climb from `start`, keeping the `fixed` coordinates and any that begin on, or run to, an end of their domain.

    A step that fails is shortened. If all coordinates share one scale, give the `radius` of a first trust region, and
    the step is also turned towards the gradient, which crosses regions with no curvature.
    `abandon(x)` ends a hopeless climb. `negligible(step)` ends one that is close and has nothing left to change.
    `restless(x, step)` keeps one going on a plateau where the decrement is tiny.
    """
    x = np.array(start, dtype=float)
    free = [i for i, domain in enumerate(domains) if i not in fixed and domain.lower < x[i] < domain.upper]
    bounded = [(j, i, domains[i]) for j, i in enumerate(free) if domains[i].bounded]
    chosen, block = _indices(tuple(free))
    value, slopes = objective(x)
    step, previous, idle = np.zeros(x.size), math.inf, 0
    if not free or not math.isfinite(value):
        return Ascent(x, value, not free and not math.isnan(value), step)

    for _ in range(max_steps):
        full_gradient, hessian = slopes()
        gradient, bend = full_gradient[chosen].copy(), -hessian[block]
        _to_free_scale(gradient, bend, x, bounded)
        direction, concave = _direction(gradient, bend)
        step[chosen], decrement = direction, float(gradient.dot(direction))
        if near := concave and 0 <= decrement < _NEAR:
            # Rounding sets a floor under the decrement: once it stops falling, nothing more can be gained.
            done = decrement < tolerance or (previous < 1e-7 and decrement > 0.9 * previous)
            done = done or (decrement < 2 * LOOSE and negligible is not None and negligible(step))
            for edge in _edges_ahead(x, step, bounded, 0.25 if done else 0.6):
                if objective(edge)[0] > value - _NEAR:
                    hooks: Any = {"abandon": abandon, "negligible": negligible, "restless": restless}
                    return newton(objective, edge, domains, fixed, tolerance=tolerance, radius=radius, **hooks)
            if done and not (restless and restless(x, step)):
                return Ascent(_moved(x, step, bounded), value + decrement / 2, True, step, hessian, decrement)
        if concave and 0.25 * previous < decrement < 1 and _within_rounding(x, step, bounded, bend, free, tolerance):
            return Ascent(x, value, True, step, hessian, decrement)

        noise = 1e-13 * abs(value) + (1e-7 if near else 1e-13)
        for move in _ever_shorter(direction, gradient, bend, bounded, radius):
            step[chosen] = move
            trial = _moved(x, step, bounded)
            trial_value, trial_slopes = objective(trial)
            if value + 1e-4 * gradient.dot(move) - noise <= trial_value < math.inf:
                break
        else:
            break
        is_idle = trial_value - value < max(tolerance / 10, 1e-11 + 1e-14 * abs(value))
        idle = idle + 1 if is_idle and not (restless or (near and decrement < previous / 2)) else 0
        x, value, slopes, previous = trial, trial_value, trial_slopes, decrement
        if radius and move is not direction:
            radius = 30 * math.sqrt(move @ move)
        if idle == _MOST_IDLE_STEPS:
            return Ascent(x, value, False, step, None, 0.0)
        if abandon and abandon(x):
            break
    return Ascent(x, value, False, step, None, decrement)


def further(ascent: Ascent, steps: float, domains: Sequence[Domain]) -> np.ndarray:
    """The point that lies so many of the climb's last steps beyond its end."""
    bounded = [(i, i, domain) for i, domain in enumerate(domains) if domain.bounded and ascent.step[i]]
    return _moved(ascent.x, steps * ascent.step, bounded)


def inverse_root(information: np.ndarray) -> np.ndarray:
    """A matrix L with L L′ the inverse of `information`; NaN if that is not positive definite."""
    return invert_triangle(cholesky(information))


def cholesky(matrix: np.ndarray) -> np.ndarray:
    """The upper triangle R with R′R = `matrix`; NaN if there is none."""
    factor, failed = lapack().dpotrf(matrix) if matrix.size else (matrix, False)
    return np.full_like(matrix, np.nan) if failed else factor


def eigenvalues(matrix: np.ndarray) -> np.ndarray:
    """Of a symmetric matrix, smallest first."""
    return lapack().dsyev(matrix, compute_v=False)[0]


def invert_triangle(upper: np.ndarray) -> np.ndarray:
    return lapack().dtrtri(upper)[0] if upper.size else upper


@cache
def lapack() -> Any:
    """On tiny matrices it is ten times as quick as numpy.linalg. It is slow to import, so it waits until needed."""
    from scipy import linalg

    return linalg.lapack


@lru_cache(256)
def _indices(free: tuple[int, ...]) -> tuple[Any, Any]:
    """What picks the free coordinates from a vector, and from a matrix. Slices are quicker, where they will do."""
    if free and free[-1] - free[0] + 1 == len(free):
        return (run := slice(free[0], free[-1] + 1)), (run, run)
    return np.array(free, dtype=int), np.ix_(np.array(free, dtype=int), np.array(free, dtype=int))


Bounded = list[tuple[int, int, Domain]]


def _to_free_scale(gradient: np.ndarray, bend: np.ndarray, x: np.ndarray, bounded: Bounded) -> None:
    """The chain rule, in place. `bend` is minus the Hessian."""
    for j, i, domain in bounded:
        first, second = domain.slopes(x[i])
        bend[j] *= first
        bend[:, j] *= first
        bend[j, j] -= second * gradient[j]
        gradient[j] *= first


def _direction(gradient: np.ndarray, bend: np.ndarray) -> tuple[np.ndarray, bool]:
    """The Newton step, and whether the surface curves down in every direction. Where it does not, an uphill step."""
    _, direction, failed = lapack().dposv(bend, gradient)
    if not failed:
        return direction, True
    diagonal = np.abs(bend.diagonal())
    scale = 1 / np.sqrt(np.where(diagonal > 0, diagonal, gradient**2) + 1e-300)
    scaled = bend * scale * scale[:, None]
    if not np.isfinite(scaled).all():
        return np.full_like(gradient, np.nan), False
    curvatures, axes = np.linalg.eigh(scaled)
    along = (gradient * scale) @ axes / np.maximum(np.abs(curvatures), 1e-14)
    # On a saddle the gradient vanishes, and the way up is along the axis that curves up.
    if curvatures[0] < -1e-8 and abs(along[0]) < 0.1:
        along[0] = math.copysign(0.1, along[0])
    return scale * (axes @ along), False


def _ever_shorter(
    direction: np.ndarray, gradient: np.ndarray, bend: np.ndarray, bounded: Bounded, radius: float | None
) -> Iterator[np.ndarray]:
    """The Newton step, if it is not too long, and then shorter and shorter substitutes."""

    def capped(move: np.ndarray) -> np.ndarray:
        longest = max((abs(move[j]) for j, _, _ in bounded), default=0.0)
        return move if longest <= _LONGEST_FREE_STEP else move * (_LONGEST_FREE_STEP / longest)

    length = math.sqrt(direction.dot(direction))
    if length < (radius or math.inf):
        yield capped(direction)
    if not (np.isfinite(bend).all() and np.isfinite(gradient).all()):
        return
    if radius:
        curvatures, axes = np.linalg.eigh(bend)
        damping = np.linalg.norm(gradient) / (length if length < radius else radius)
        for growth in _SHORTENINGS:
            yield capped(axes @ (gradient @ axes / (np.abs(curvatures) + damping * growth / 2)))
    elif math.isfinite(length):
        yield from (capped(direction) / shortening for shortening in _SHORTENINGS)


def _moved(x: np.ndarray, step: np.ndarray, bounded: Bounded) -> np.ndarray:
    moved = x + step
    for _, i, domain in bounded:
        moved[i] = domain.shift(x[i], step[i])
    return moved


def _edges_ahead(x: np.ndarray, step: np.ndarray, bounded: Bounded, threshold: float) -> Iterator[np.ndarray]:
    """`x` moved onto each closed end that the climb is heading for.

    Near a finite maximum the steps shrink. If the likelihood is quadratic in the distance from an end, a step on the
    log scale is above ½ exactly when the top of that parabola lies beyond the end.
    """
    for _, i, domain in bounded:
        if abs(step[i]) > threshold and (domain.upper_closed if step[i] > 0 else domain.lower_closed):
            edge = x.copy()
            edge[i] = domain.upper if step[i] > 0 else domain.lower
            yield edge


def _within_rounding(
    x: np.ndarray, step: np.ndarray, bounded: Bounded, bend: np.ndarray, free: list[int], tolerance: float
) -> bool:
    """Whether all that is left of the step is too fine for floats, as with a huge mean and a tiny spread."""
    visible = (np.abs(_moved(x, step, bounded) - x) > 2 * np.spacing(np.abs(x)))[free]
    possible = step[free] * visible
    return bool(not visible.all() and possible @ bend @ possible < max(tolerance, 1e-12))
