"""The profile interval of a function of the parameters.

A stiff penalty holds the function near each value, so it need not be solved for any one parameter.
"""

import itertools
import math

import numpy as np

from mlecore.domains import Floats
from mlecore.errors import NoMaximumError
from mlecore.inference.profile import Profile, crossing
from mlecore.inference.targets import Target
from mlecore.models.base import Maximum, Solver
from mlecore.models.climb import Penalty, climb, penalised
from mlecore.models.model import Model
from mlecore.optimize.newton import LOOSE, newton

#: In log-likelihood per squared standard error. A soft penalty brings the climb near, where a stiff one is quick.
_SOFT, _STIFF = 10.0, 1e4
_FARTHEST = 1e7
_MOST_FAILURES = 12


class DerivedProfile:
    def __init__(self, solver: Solver, maximum: Maximum, root: Floats, target: Target) -> None:
        self.model, self.maximum, self.target = solver.model, maximum, target
        self.domains = [parameter.domain for parameter in self.model.parameters]
        #: The maximum, with any parameter that is on an edge moved a little way in.
        self._inside, root = maximum.theta.copy(), root.copy()
        for index in np.flatnonzero(lost := np.isnan(root).any(1)).tolist():
            ends, value = Profile(solver, maximum, root, index).interval(0.68), maximum.theta[index]
            domain, far = self.domains[index], max(ends, key=lambda end: end != value and abs(end - value))
            if not domain.lower < value < domain.upper:
                self._inside[index] = far if domain.lower < far < domain.upper else domain.from_free(0.0)
            step = abs(far - value) if self._inside[index] == value else domain.slopes(self._inside[index])[0]
            root = np.c_[root, np.eye(lost.size)[index] * step]
        self._free_root = np.nan_to_num(root) / self._slopes(self._inside)

    def end(self, side: int, cut: float) -> float:
        """Where the root of twice the drop reaches `cut`, or else where the function's range ends."""
        origin, near = self.target.value(self.maximum.theta), self.maximum.theta
        if not (se := self._scale(near)) > 0:
            return origin
        failures, reached = itertools.count(), (origin, True)

        def excess(distance: float) -> float:
            nonlocal near, reached
            if (found := self._held_at(origin + side * distance, near)) is None:
                if next(failures) == _MOST_FAILURES:
                    raise NoMaximumError("The profile could not be followed to its end. Use the bootstrap or Wald.")
                return math.nan
            theta, height, is_met = found
            if (root := math.sqrt(2 * max(self.maximum.loglik - height, 0.0))) < 2 * cut:
                near, reached = theta, (self.target.value(theta), is_met)
            return root - cut

        distance = crossing(excess, -cut, 1 / se, cut * se, _FARTHEST * se, lambda d: origin + side * d)
        return side * math.inf if distance is None else origin + side * distance if reached[1] else reached[0]

    def _slopes(self, theta: Floats) -> Floats:
        return np.array([[domain.slopes(x)[0]] for domain, x in zip(self.domains, theta, strict=True)])

    def _off_edges(self, theta: Floats) -> Floats:
        return np.where(self.model.on_edge(theta), self._inside, theta)

    def _scale(self, theta: Floats) -> float:
        """What the function's standard error would be around `theta`."""
        inside = self._off_edges(theta)
        return float(np.linalg.norm(self.target.slopes(inside, self._free_root * self._slopes(inside))[1]))

    def _held_at(self, value: float, near: Floats) -> tuple[Floats, float, bool] | None:
        """The best point with this value, its height, and whether the function can take the value at all."""
        theta, scale = near, self._scale(near)
        for stiffness in (_SOFT, *[_STIFF] * 5):
            penalty = self._penalty(value, stiffness / scale**2)
            starts = [theta, self._off_edges(theta)] if self.model.on_edge(theta).any() else [theta]
            height, theta = max((self._climb(start, penalty) for start in starts), key=lambda found: found[0])
            if not height > -math.inf:
                return None
            used, scale = scale, max(self._scale(theta), scale / 100)
            if stiffness == _STIFF and scale > used / 2:
                break
        # The penalty's pull is the profile's slope, which carries the height the rest of the way.
        miss = (self.target.value(theta) - value) / used
        return theta, height - _STIFF * miss**2 / 2, abs(miss) < 30 / _STIFF

    def _penalty(self, value: float, stiffness: float) -> Penalty:
        def penalty(theta: Floats, change: Floats) -> tuple[float, Floats, Floats]:
            found, gradient, hessian = self.target.slopes(theta, change)
            pull = stiffness * (value - found)
            return (
                -pull * (value - found) / 2,
                pull * gradient,
                pull * hessian - stiffness * np.outer(gradient, gradient),
            )

        return penalty

    def _climb(self, start: Floats, penalty: Penalty) -> tuple[float, Floats]:
        model = self.model
        if isinstance(model, Model):
            found = climb(model, start, {}, penalty)
            return found.loglik if found.settled else -math.inf, found.theta
        objective = penalised(
            lambda theta: (model.loglik(theta), lambda: model.derivatives(theta)),
            penalty,
            np.asarray,
            np.eye(start.size),
        )
        ascent = newton(objective, start, self.domains, tolerance=LOOSE)
        return ascent.value if abs(ascent.decrement) < 1e-4 else -math.inf, ascent.x
