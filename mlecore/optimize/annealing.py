"""Simulated annealing: jump at random, and accept some jumps downhill, fewer and fewer as the temperature falls.

scipy's dual_annealing needs a box to search and reports only its best points, so the walk is written out here.
"""

import math

import numpy as np

from mlecore.optimize.trail import Stop, Trail

_JUMPS_PER_PARAMETER = 600


def climb(trail: Trail, x: np.ndarray, value: float, tolerance: float, seed: int) -> Stop:
    rng = np.random.default_rng(seed)
    jumps = min(_JUMPS_PER_PARAMETER * len(x), trail.budget - trail.evaluations)
    reach = 0.1 * np.maximum(abs(x), 1)
    best, highest = x, value
    for jump, temperature in enumerate(np.geomspace(10, 1e-4, jumps)):
        axis = jump % len(x)
        trial = x.copy()
        # Cauchy jumps are mostly short and now and then very long, which can reach another peak.
        trial[axis] += reach[axis] * rng.standard_cauchy()
        reached = trail(trial)
        accepted = reached - value > temperature * math.log1p(-rng.random())
        # Each parameter's jumps settle at the length at which about 40% are accepted.
        reach[axis] *= 1.3 if accepted else 0.84
        if accepted:
            x, value = trial, reached
            trail.record(x, value)
            if value > highest:
                best, highest = x, value
    if highest > value:
        trail.record(best, highest)
    return Stop.COOLED
