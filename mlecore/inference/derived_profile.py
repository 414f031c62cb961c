"""The profile interval of a function of the parameters.

A stiff penalty holds the function near each value, so it need not be solved for any one parameter. The values
come from straight legs through the parameters, so the search is the same for the function as for its log or reciprocal.
"""

import itertools
import math
from collections.abc import Callable
from functools import partial

import numpy as np

from mlecore.domains import Floats
from mlecore.errors import NoMaximumError
from mlecore.inference.profile import Meet, Profile, crossing
from mlecore.inference.targets import Target
from mlecore.models.base import Maximum, Solver
from mlecore.models.climb import Penalty, climb, penalised
from mlecore.models.model import Model
from mlecore.optimize.newton import LOOSE, newton

#: In log-likelihood per squared standard error. A soft penalty brings the climb near, where a stiff one is quick.
_SOFT, _STIFF = 10.0, 1e4
_MOST_LEGS = 60
#: Beyond this, a function's second derivatives overflow.
_LARGEST = 1e75
#: In standard errors. The penalty cannot hold a point much closer than this to a pole or a fold.
_CLOSE = 0.05
#: A profile that covers less than this share of what is left to its cut, in a whole leg, will not reach it.
_LEVEL = 1e-4
_MOST_FAILURES = 12


class DerivedProfile:
    def __init__(self, solver: Solver, maximum: Maximum, root: Floats, target: Target, meet: Meet) -> None:
        self.model, self.maximum, self.target, self._meet = solver.model, maximum, target, meet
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
        #: The latest point on the profile.
        self.last = maximum.theta
        self._free_root = np.nan_to_num(root) / self._slopes(self._inside)

    @property
    def is_flat(self) -> bool:
        """Whether the function stays the same all around the estimates, which leaves no way to follow it."""
        return not self._scale(self.maximum.theta) > 0

    def end(self, side: int, cut: float, start: Floats | None = None) -> float:
        """Where the root of twice the drop reaches `cut`, or else where the function's range ends.

        A function that is flat at the estimates needs a `start` at which it is not.
        """
        near, root, length = self.maximum.theta, 0.0, 2 * cut
        values, failures = [self.target.value(near)], itertools.count()
        if start is not None:
            near, height = self._held_through(start, start) or (start, -math.inf)
            if (root := self._root(height)) >= cut or not self._direction(near).any():
                return self.target.value(start)
        elif not self._direction(near).any():
            near = self._inside
            root = self._root(self.model.loglik(near))
            while root > cut / 2 and (closer := self._towards_edge(near)) is not None:
                near, root = closer, self._root(self.model.loglik(closer))

        def excess(distance: float) -> float:
            nonlocal near, root
            if (found := self._held_through(line(distance), near)) is None:
                if next(failures) == _MOST_FAILURES:
                    raise NoMaximumError("The profile could not be followed to its end. Use the bootstrap or Wald.")
                return math.nan
            self.last = found[0]
            self._meet(Maximum(*found))
            if (reached := self._root(found[1])) < cut:
                near, root = found[0], reached
            return reached - cut

        for _ in range(_MOST_LEGS):
            line, before, wanted = partial(self._moved, near, side * self._direction(near)), root, length
            while not self._is_monotone(line, side, length):
                if length < _CLOSE:
                    return self._extreme(line, side)
                length /= 2
            guess = min(cut - root, length) if len(values) == 1 else length
            if (distance := crossing(excess, root - cut, 1.0, guess, length, float)) is not None:
                return self.target.value(line(distance))
            values.append(self.target.value(near))
            if len(values) > 3 and length == wanted and abs(root - before) < _LEVEL * (cut - root):
                break
            length *= 2
        # The range has ended: at infinity if the function was still gathering pace.
        steps = np.abs(np.diff(values))
        if steps.size > 2 and steps[-1] >= steps[:-1].max() / 2 > 0:
            return side * math.inf
        return side * max(side * value for value in values)

    def _root(self, height: float) -> float:
        return math.sqrt(2 * max(self.maximum.loglik - height, 0.0))

    def _towards_edge(self, theta: Floats) -> Floats | None:
        step = np.sign(self.maximum.theta - self._inside)
        return None if np.array_equal(closer := self._moved(theta, step, 1.0), theta) else closer

    def _moved(self, theta: Floats, direction: Floats, distance: float) -> Floats:
        return np.array(
            [d.shift(x, distance * step) for d, x, step in zip(self.domains, theta, direction, strict=True)]
        )

    def _direction(self, theta: Floats) -> Floats:
        """The move on the free scale that raises the function by a standard error most cheaply. Edges stay put."""
        root = self._free_root * ~self.model.on_edge(theta)[:, None]
        slopes = self.target.slopes(theta, root * self._slopes(self._off_edges(theta)))[1]
        return root @ (slopes / (math.hypot(*slopes) or 1))

    def _is_monotone(self, line: Callable[[float], Floats], side: int, length: float) -> bool:
        """Whether the line passes no pole or fold of the function."""
        point = line(length)
        value, slope, _ = self.target.slopes(point, np.nan_to_num(line(1.001 * length) - point)[:, None])
        return 0 <= side * (value - self.target.value(line(0.0))) < _LARGEST and side * slope[0] >= 0

    def _extreme(self, line: Callable[[float], Floats], side: int) -> float:
        """The function's value at a pole or a fold that lies just ahead."""
        low, high = 0.0, _CLOSE
        for _ in range(60):
            middle = (low + high) / 2
            low, high = (middle, high) if self._is_monotone(line, side, middle) else (low, middle)
        here, there = (self.target.value(line(distance)) for distance in (0.0, low))
        if abs(there) > min(100 * abs(here), _LARGEST / 2):
            return side * math.inf
        return there if abs(there) > 1e-9 * abs(here) else 0.0

    def _slopes(self, theta: Floats) -> Floats:
        return np.array([[domain.slopes(x)[0]] for domain, x in zip(self.domains, theta, strict=True)])

    def _off_edges(self, theta: Floats) -> Floats:
        return np.where(self.model.on_edge(theta), self._inside, theta)

    def _scale(self, theta: Floats) -> float:
        """What the function's standard error would be around `theta`."""
        inside = self._off_edges(theta)
        return math.hypot(*self.target.slopes(inside, self._free_root * self._slopes(inside))[1])

    def _held_through(self, point: Floats, near: Floats) -> tuple[Floats, float] | None:
        """The best point at which the function has the value that it has at `point`, and its height.

        The climb starts from `near` if the data are impossible at `point`.
        """
        value, scale, height = self.target.value(point), self._scale(point), self.model.loglik(point)
        # Where rounding swamps the function's changes there is nothing to hold, and nothing to gain by it.
        if not scale > 1e-10 * abs(value) + 1e-290:
            return point, height
        theta, rate = (point, self._growth_rate(point)) if height > -math.inf else (near, 0.0)
        for stiffness in (min(_SOFT * (1 + 100 * rate**2), _STIFF), *[_STIFF] * 5):
            penalty = partial(self._penalty, value, scale, rate, stiffness)
            starts = [theta, self._off_edges(theta)] if self.model.on_edge(theta).any() else [theta]
            height, theta = max((self._climb(start, penalty) for start in starts), key=lambda found: found[0])
            if not height > -math.inf:
                return None
            if stiffness == _STIFF and self._scale(theta) > scale / 2:
                break
            if stiffness == _STIFF or not rate:
                shrinking = min(max(self._scale(theta) / scale, 0.01), 100)
                scale, rate = scale * shrinking, rate * shrinking
        # The penalty's pull is the profile's slope, which carries the height the rest of the way.
        cost = penalty(theta, self._free_root)[0]
        return (theta, height + cost) if cost > -0.5 else None

    def _growth_rate(self, theta: Floats) -> float:
        """How fast the function's slope grows, per standard error; 0 if too slowly to matter."""
        along = self._direction(theta)[:, None] * self._slopes(self._off_edges(theta))
        _, slope, bend = self.target.slopes(theta, along)
        return rate if 0.5 < abs(rate := float(bend[0, 0] / slope[0])) < math.inf else 0.0

    def _penalty(
        self, value: float, scale: float, rate: float, stiffness: float, theta: Floats, change: Floats
    ) -> tuple[float, Floats, Floats]:
        """A log undoes growth at `rate`, which would leave one side of the penalty almost level."""
        found, gradient, hessian = self.target.slopes(theta, change)
        miss, gradient, hessian = np.float64(found - value) / scale, gradient / scale, hessian / scale
        if rate:
            gradient, hessian = gradient / (1 + rate * miss), hessian / (1 + rate * miss)
            miss, hessian = np.log1p(rate * miss) / rate, hessian - rate * np.outer(gradient, gradient)
        pull = -stiffness * miss
        return pull * miss / 2, pull * gradient, pull * hessian - stiffness * np.outer(gradient, gradient)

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
