"""Slopes and curvatures from values alone.

A difference is only as good as its step: too short and rounding swamps it, too long and it misses the shape. Steps
here are sized by how much the log-likelihood bends over them, which does not depend on the parameters' units.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlecore.optimize.newton import lapack
from mlecore.optimize.trail import Objective

BEND = 2.5e-4
"""The second difference to aim for. It makes a step about a sixtieth of a standard error."""


@dataclass(frozen=True)
class Shape:
    """Derivatives of u ↦ f(x + steps @ u) at 0. Each column of `steps` is one step of the differences."""

    steps: np.ndarray
    gradient: np.ndarray
    hessian: np.ndarray
    doubt: float = math.nan
    """How much the curvature changes, as a fraction, when the steps are doubled."""

    def principal_steps(self) -> np.ndarray:
        """Steps along and across the ridge, over which f bends equally. Differences on them lose no digits."""
        bends, axes = self.bends
        return self.steps @ axes * np.sqrt(bends.max() / bends)

    @cached_property
    def _eigen(self) -> tuple[np.ndarray, np.ndarray]:
        values, vectors = np.linalg.eigh(np.clip(self.hessian, -1e150, 1e150))
        return values, vectors

    @cached_property
    def bends(self) -> tuple[np.ndarray, np.ndarray]:
        """The size of the curvature along each principal axis, kept clear of 0, and those axes."""
        values, axes = self._eigen
        return np.maximum(abs(values), 1e-6 * max(abs(values).max(), 1e-6 * abs(self.gradient).max(), 1e-12)), axes

    def covariance(self) -> np.ndarray:
        """The inverse of minus the Hessian, in the parameters' own units."""
        return self.steps @ np.linalg.solve(-self.hessian, self.steps.T)

    @property
    def concave(self) -> bool:
        return bool(self._eigen[0][-1] < 0)


def first_steps(x: np.ndarray) -> np.ndarray:
    """One step along each axis, to be resized."""
    return np.diag(1e-4 * np.where(x == 0, 1.0, np.maximum(abs(x), 1e-90)))


def slope(f: Objective, x: np.ndarray) -> np.ndarray:
    """The textbook gradient, for parameters of ordinary size. It is not finite beside an impossible point."""
    sizes = 1e-6 * np.maximum(abs(x), 1)
    return np.array([f(x + step) - f(x - step) for step in np.diag(sizes)]) / (2 * sizes)


def differences(f: Objective, x: np.ndarray, value: float, steps: np.ndarray, sides: np.ndarray | None = None) -> Shape:
    """Central differences over exactly these steps. `sides` holds the change in f one step forward and one back."""
    if sides is None:
        sides = np.array([(f(x + step) - value, f(x - step) - value) for step in steps.T])
    hessian = np.diag(sides.sum(axis=1))
    for i, j in itertools.combinations(range(len(sides)), 2):
        both = steps[:, i] + steps[:, j]
        bend = (f(x + both) - value) + (f(x - both) - value)
        hessian[i, j] = hessian[j, i] = (bend - hessian[i, i] - hessian[j, j]) / 2
    return Shape(steps, (sides[:, 0] - sides[:, 1]) / 2, hessian)


def resized(
    f: Objective, x: np.ndarray, value: float, step: np.ndarray, bend: float, slack: float = 4.0
) -> tuple[np.ndarray, np.ndarray]:
    """`step` scaled until f bends by `bend` over it, within a factor of `slack` if it can; and the change each way."""
    bend = max(bend, 1e-6 * bend * abs(value))
    short, long, scale = 0.0, math.inf, 1.0
    best = np.zeros_like(step), np.full(2, np.nan)
    for _ in range(40):
        # Rounded so that x ± step is exact, which matters when x is huge beside its uncertainty.
        exact = (x + scale * step) - x
        ahead, behind = f(x + exact) - value, f(x - exact) - value
        # Where f is straight there is no bend to find, so the slope limits the step.
        size = max(abs(ahead + behind), 1e-6 * abs(ahead - behind))
        if size < slack * bend:
            short, best = scale, (exact, np.array([ahead, behind]))
        else:
            long = scale
        if bend / slack < size < slack * bend or long < 2 * short:
            break
        scale *= min(max(math.sqrt(bend / size) if size else math.inf, 1e-3), 1e3) if size == size else 1e-3
        if not short < scale < long or (short and long < math.inf):
            scale = math.sqrt(short * long)
    return best


def measure(
    f: Objective, x: np.ndarray, value: float, steps: np.ndarray, bend: float = BEND, slack: float = 4.0
) -> Shape | None:
    """The shape at `x` along the directions of `steps`; None where impossible points or jumps leave no room."""
    columns, sides = zip(*(resized(f, x, value, step, bend, slack) for step in steps.T), strict=True)
    steps = np.column_stack(columns)
    relative = steps / abs(steps).max(axis=1, keepdims=True)
    # Steps so nearly parallel lie along a ridge that is level but for rounding.
    if not np.isfinite(relative).all() or _condition(relative) > 1e10:
        return None
    shape = differences(f, x, value, steps, np.array(sides))
    if not np.isfinite(shape.hessian).all():
        # Each step fits on its own, but two together did not.
        shape = differences(f, x, value, steps / 4)
    return shape if np.isfinite(shape.hessian).all() else None


def _condition(matrix: np.ndarray) -> float:
    sizes = lapack().dgesdd(matrix, compute_uv=False)[1]
    return sizes[0] / sizes[-1]


def measure_precisely(f: Objective, x: np.ndarray, value: float, steps: np.ndarray, bend: float = BEND) -> Shape | None:
    """`measure` over two lengths of step, combined so that their leading errors cancel (Richardson's method)."""
    fine = measure(f, x, value, steps, bend)
    if fine is None:
        return None
    coarse = differences(f, x, value, 2 * fine.steps)
    if not np.isfinite(coarse.hessian).all():
        coarse, fine = fine, differences(f, x, value, fine.steps / 2)
    change = fine.hessian - coarse.hessian / 4
    gradient = fine.gradient + (fine.gradient - coarse.gradient / 2) / 3
    if not np.isfinite([*change.flat, *(fine.hessian + change).flat, *gradient]).all():
        return None
    return Shape(fine.steps, gradient, fine.hessian + change / 3, abs(change).max() / fine.bends[0].min())


def measure_aligned(f: Objective, x: np.ndarray, bend: float, precisely: bool = True) -> Shape | None:
    """The shape at `x`, after a few trial measurements have lined the steps up with the ridge."""
    steps, value = first_steps(x), f(x)
    for _ in range(3):
        if (shape := measure(f, x, value, steps, bend)) is None:
            return None
        steps = shape.principal_steps()
    return measure_precisely(f, x, value, steps, bend) if precisely else shape
