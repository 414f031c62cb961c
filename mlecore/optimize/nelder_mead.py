"""Nelder–Mead, from scipy: flip the worst corner of a simplex through the others. It needs no derivatives."""

import functools

import numpy as np
import scipy

from mlecore.optimize.trail import Stop, Trail


def climb(trail: Trail, x: np.ndarray, value: float, tolerance: float, seed: int) -> Stop:
    # As in R's optim, the first simplex has sides a tenth of the largest coordinate.
    simplex = np.vstack([x, x + 0.1 * max(abs(x).max(), 1) * np.eye(len(x))])
    cost = functools.cache(lambda point: -trail(np.array(point)))
    trail.sketch(simplex)
    while True:
        # scipy shows its simplex only when it returns, so it takes one step at a time. The cache spares the repeats.
        options = {"initial_simplex": simplex, "maxiter": 2, "fatol": tolerance, "xatol": np.inf}
        result = scipy.optimize.minimize(lambda point: cost(tuple(point)), x, method="Nelder-Mead", options=options)
        if result.success:
            return Stop.CONVERGED
        # A simplex as small as rounding allows revisits the same points, which the cache would serve for ever.
        if trail.evaluations == trail.steps[-1].evaluations and np.allclose(simplex, result.x, rtol=1e-14, atol=0):
            return Stop.STUCK
        simplex = result.final_simplex[0]
        trail.record(result.x, -result.fun)
        trail.sketch(simplex)
