"""The record of a search: where it stood after each step, what that cost, and why it stopped."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

Objective = Callable[[np.ndarray], float]
"""A log-likelihood. Any value that is not finite marks a point as impossible."""

Point = tuple[float, ...]


class Stop(Enum):
    """The method's own account of why it stopped, which says nothing about where the maximum is."""

    CONVERGED = "converged"
    STUCK = "found no way up"
    UNDEFINED = "met NaN"
    EXHAUSTED = "ran out of evaluations"
    COOLED = "cooled down"


@dataclass(frozen=True)
class Step:
    point: Point
    loglik: float
    evaluations: int
    outline: tuple[Point, ...] = ()
    """What the method sees from here: Nelder–Mead's simplex, or a contour of Newton's quadratic."""
    aim: Point | None = None
    """The top of Newton's quadratic, where it has one."""
    promised: float = 0.0
    """How much higher than here the quadratic is at `aim`."""
    impossible: tuple[Point, ...] = ()
    """Points tried on the way here at which the log-likelihood does not exist."""


@dataclass(frozen=True)
class Run:
    method: str
    steps: tuple[Step, ...]
    evaluations: int
    impossible: int
    stop: Stop

    @property
    def end(self) -> Step:
        return self.steps[-1]

    @property
    def iterations(self) -> int:
        return len(self.steps) - 1


class OutOfEvaluationsError(Exception):
    """Ends a search from inside its objective, however deep in scipy that is."""


class Trail:
    """The objective as one search sees it: counted, limited and, if `guarded`, −∞ in place of NaN."""

    def __init__(self, objective: Objective, budget: int, guarded: bool = True) -> None:
        self.objective, self.budget, self.guarded = objective, budget, guarded
        self.evaluations = self.impossible = 0
        self.steps: list[Step] = []
        self._refused: list[Point] = []

    def __call__(self, x: np.ndarray) -> float:
        if self.evaluations >= self.budget:
            raise OutOfEvaluationsError
        self.evaluations += 1
        value = float(self.objective(x))
        if math.isfinite(value):
            return value
        self.impossible += 1
        # Only a search that records its steps ever empties this list.
        if self.steps:
            self._refused.append(tuple(x.tolist()))
        return -math.inf if self.guarded else value

    def record(self, x: np.ndarray, loglik: float) -> None:
        self.steps.append(Step(tuple(x.tolist()), float(loglik), self.evaluations, impossible=tuple(self._refused)))
        self._refused.clear()

    def sketch(self, outline: np.ndarray, aim: np.ndarray | None = None, promised: float = 0.0) -> None:
        """Add to the latest step what the method sees from there."""
        top = None if aim is None else tuple(aim.tolist())
        self.steps[-1] = replace(
            self.steps[-1], outline=tuple(map(tuple, outline.tolist())), aim=top, promised=promised
        )
