"""Gradient ascent: step straight uphill, as far as still pays."""

import numpy as np

from mlecore.optimize.differences import slope
from mlecore.optimize.trail import Stop, Trail

_ENOUGH = 0.3  # The share of the gain that the slope promises which a step must deliver (Armijo's rule).


def climb(trail: Trail, x: np.ndarray, value: float, tolerance: float, seed: int) -> Stop:
    length = 1.0
    while True:
        gradient = slope(trail, x)
        steepness = float(np.linalg.norm(gradient))
        if not np.isfinite(steepness):
            return Stop.STUCK
        if steepness == 0:
            return Stop.CONVERGED
        while (reached := trail(ahead := x + length * gradient / steepness)) <= value + _ENOUGH * length * steepness:
            length /= 2
            if length * steepness < tolerance / 1000:
                return Stop.CONVERGED if np.isfinite(reached) else Stop.STUCK
        trail.record(ahead, reached)
        if reached - value < tolerance:
            return Stop.CONVERGED
        x, value, length = ahead, reached, 2 * length
