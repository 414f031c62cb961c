"""BFGS, from scipy: learn the curvature from how the slope changes, and step as Newton would."""

from typing import Any

import numpy as np
import scipy

from mlecore.optimize.differences import slope
from mlecore.optimize.trail import Stop, Trail


def climb(trail: Trail, x: np.ndarray, value: float, tolerance: float, seed: int) -> Stop:
    gains = [np.inf]

    # scipy passes the value along with the point only to an argument of this name.
    def record(intermediate_result: Any) -> None:
        gain = -intermediate_result.fun - trail.steps[-1].loglik
        if gain < 0:
            raise StopIteration
        trail.record(intermediate_result.x, -intermediate_result.fun)
        gains.append(gain)
        if not gain >= tolerance:
            raise StopIteration

    result = scipy.optimize.minimize(
        lambda point: -trail(point),
        x,
        jac=lambda point: -slope(trail, point),
        method="BFGS",
        callback=record,
        options={"maxiter": trail.budget},
    )
    return Stop.CONVERGED if result.success or gains[-1] < tolerance else Stop.STUCK
