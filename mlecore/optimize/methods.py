"""The five teaching methods, and the one way to run any of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mlecore.errors import DataError
from mlecore.formatting import listed
from mlecore.optimize import annealing, bfgs, gradient_ascent, nelder_mead, newton_raphson
from mlecore.optimize.trail import Objective, OutOfEvaluationsError, Run, Stop, Trail

TOLERANCE = 1e-8
BUDGET = 2000


@dataclass(frozen=True)
class Method:
    title: str
    climb: Callable[[Trail, np.ndarray, float, float, int], Stop]
    """Takes the trail, the start, its height, the tolerance and a seed."""


METHODS = {
    "gradient": Method("Gradient ascent", gradient_ascent.climb),
    "newton": Method("Newton", newton_raphson.climb),
    "bfgs": Method("BFGS", bfgs.climb),
    "nelder-mead": Method("Nelder–Mead", nelder_mead.climb),
    "annealing": Method("Annealing", annealing.climb),
}


def get_method(method: str) -> Method:
    if method not in METHODS:
        raise DataError(f"There is no method called {method!r}. Choose {listed(map(repr, METHODS), 'or')}.")
    return METHODS[method]


def run(
    method: str,
    loglik: Objective,
    start: Sequence[float] | np.ndarray,
    tolerance: float = TOLERANCE,
    budget: int = BUDGET,
    seed: int = 0,
    guarded: bool = True,
) -> Run:
    """Climb until a step gains less than `tolerance` or `budget` evaluations are spent. The end is not verified."""
    trail, x = Trail(loglik, budget, guarded), np.array(start, dtype=float)
    with np.errstate(all="ignore"):
        value = trail(x)
        if not math.isfinite(value):
            raise DataError("The data are impossible at that start, so there is no slope to climb. Start elsewhere.")
        trail.record(x, value)
        try:
            stop = get_method(method).climb(trail, x, value, tolerance, seed)
        except OutOfEvaluationsError:
            stop = Stop.EXHAUSTED
    if math.isnan(trail.steps[-1].loglik):
        stop = Stop.UNDEFINED
    return Run(method, tuple(trail.steps), trail.evaluations, trail.impossible, stop)
