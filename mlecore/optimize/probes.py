"""What lies around a point, found without derivatives."""

from dataclasses import dataclass

import numpy as np
import scipy

from mlecore.optimize.trail import Objective

FARTHEST = 1e100
"""No parameter in any units is as large as this, or as finely determined as its reciprocal."""


@dataclass(frozen=True)
class Side:
    """The first thing met in one direction: a rise, a fall, a wall, or nothing."""

    at: float
    """The parameter's value there. At a wall it is the last possible value."""
    change: float
    """The change in the log-likelihood: −∞ before impossible points, and 0 if it stays level for ever."""
    jumps: bool = False
    """Whether all of that change comes between two neighbouring floats."""

    @property
    def wall(self) -> bool:
        return self.jumps and self.change < 0


def moved(x: np.ndarray, index: int | np.ndarray, value: float | np.ndarray) -> np.ndarray:
    point = x.copy()
    point[index] = value
    return point


def look(f: Objective, x: np.ndarray, value: float, index: int, sign: int, visible: float) -> Side:
    """Walk along one parameter until the log-likelihood has changed by `visible`."""

    def change(at: float) -> float:
        return f(moved(x, index, at)) - value

    near, distance = x[index], 1e-6 * abs(x[index]) or 1e-6
    while abs(seen := change(far := x[index] + sign * distance)) < visible:
        if distance > FARTHEST:
            return Side(far, 0.0)
        near, distance = far, distance * (8 if distance > 1 / FARTHEST else 1e8)
    # A jump is found to the last digit; a rise or fall only roughly.
    while (jumps := abs(seen) > max(30 * visible, 1e-3)) or abs(far - near) > 0.05 * abs(far - x[index]):
        if (middle := _between(near, far, x[index])) in (near, far):
            break
        if abs(found := change(middle)) < visible:
            near = middle
        else:
            far, seen = middle, found
    return Side(near if jumps and seen < 0 else far, seen, jumps)


def _between(near: float, far: float, origin: float) -> float:
    """Halfway, except beside 0, where floats are so dense that halving would take a thousand steps."""
    if min(near, far) < 0 < max(near, far):
        return 0.0
    if near == 0 or far == 0:
        return (near + far) / (2 if abs(near + far) > 1e-6 * abs(origin) > 0 else 1e8)
    return near + (far - near) / 2


def follow(f: Objective, x: np.ndarray, index: int, at: float) -> float:
    """Go on past `at` in ever longer strides, for as long as the ground rises."""
    height = f(moved(x, index, at))
    while (reached := f(moved(x, index, further := x[index] + 4 * (at - x[index])))) >= height:
        at, height = further, reached
    return at


def falls_steadily(f: Objective, x: np.ndarray, index: int, to: float) -> bool:
    """False where rounding or jumps make the way down so jagged that any bump would pass for a peak."""
    heights = np.array([f(moved(x, index, at)) for at in np.linspace(x[index], to, 24)])
    return bool((np.diff(heights) < 0.02).all())


def simplex_search(f: Objective, x: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, float]:
    """Nelder–Mead within the span of `steps`, restarted with a new simplex for as long as that helps."""
    count, value = steps.shape[1], f(x)
    rng = np.random.default_rng(0)
    for attempt in range(8 if count else 0):
        corners = np.linalg.qr(rng.normal(size=(count, count)))[0] * (-1) ** attempt
        simplex = np.vstack([np.zeros(count), corners])
        options = {"initial_simplex": simplex, "fatol": 1e-10, "xatol": 1e-6, "adaptive": count > 2}
        found = scipy.optimize.minimize(
            lambda u, origin: -f(origin + steps @ u), simplex[0], args=(x,), method="Nelder-Mead", options=options
        )
        gain = -found.fun - value
        if gain > 0:
            x, value = x + steps @ found.x, -found.fun
        if attempt and not gain > 1e-8:
            break
    return x, value
