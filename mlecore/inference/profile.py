"""The profile likelihood: the best that a model can do with one parameter held."""

import itertools
import math
from collections.abc import Callable

import numpy as np
from scipy.special import chdtri

from mlecore.errors import NoMaximumError
from mlecore.models.base import Maximum, Solver

#: On a log or logit scale, an end this far from the estimate is the end of the domain for any purpose.
_FARTHEST_FREE = 100.0
_MOST_STEPS = 200
_MOST_FAILURES = 20

Meet = Callable[[Maximum], None]


def ignore(point: Maximum) -> None:
    pass


class Profile:
    """Refits with parameter number `index` held. `root` is the covariance root at `maximum`.

    `meet` is told of every refit, since one may be higher than `maximum`.
    """

    def __init__(self, solver: Solver, maximum: Maximum, root: np.ndarray, index: int, meet: Meet = ignore) -> None:
        model, self._meet = solver.model, meet
        self.solver, self.maximum, self.index = solver, maximum, index
        self.domains = [parameter.domain for parameter in model.parameters]
        self.domain, self.estimate = self.domains[index], float(maximum.theta[index])
        with np.errstate(all="ignore"):
            free_root = root / [[domain.slopes(x)[0]] for domain, x in zip(self.domains, maximum.theta, strict=True)]
            #: The standard error on the free scale, and how far the others move on theirs per unit of this one.
            self._se = float(np.linalg.norm(free_root[index]))
            self._drift = free_root @ free_root[index] / self._se**2
        self._free = np.array([domain.to_free(x) for domain, x in zip(self.domains, maximum.theta, strict=True)])
        #: How far the lower end lay, on the free scale, while the upper one is being sought.
        self._reach = math.nan
        self._period = model.parameters[index].period
        self._edge = bool(model.on_edge(maximum.theta).any())

    def at(self, value: float) -> Maximum:
        """The highest point with the parameter held at `value`."""
        with np.errstate(all="ignore"):
            return self._refit(value, self.maximum, thorough=True)

    def interval(self, level: float) -> tuple[float, float]:
        """The values on each side at which twice the drop from the maximum first reaches the χ² quantile."""
        cut = math.sqrt(chdtri(self.solver.degrees_of_freedom(self.index), 1 - level))
        with np.errstate(all="ignore"):
            return self._end(-1, cut), self._end(1, cut)

    def _start(self, value: float, near: Maximum) -> np.ndarray:
        """`near`, carried along the ridge to `value`: by the covariance, or else on the line through the maximum."""
        move = self.domain.to_free(value) - self.domain.to_free(near.theta[self.index])
        drift = self._drift
        if near is not self.maximum:
            travelled = np.array([d.to_free(x) for d, x in zip(self.domains, near.theta, strict=True)]) - self._free
            drift = travelled / travelled[self.index]
        start = near.theta.copy()
        for i, domain in enumerate(self.domains):
            if math.isfinite(step := move * drift[i]) and domain.lower < start[i] < domain.upper:
                start[i] = domain.shift(start[i], min(max(step, -3), 3) if domain.bounded else step)
        return start

    def _refit(self, value: float, near: Maximum, thorough: bool) -> Maximum:
        held, start = {self.index: value}, self._start(value, near)
        is_quick = not (thorough and (self.solver.several_peaks or self._edge))
        self._meet(peak := (is_quick and self.solver.climb(start, held)) or self.solver.maximise(held, start))
        return peak

    def _end(self, side: int, cut: float) -> float:
        limit = self.domain.upper if side > 0 else self.domain.lower
        if self.estimate == limit:
            return limit
        limit = self.estimate + side * self._period / 2 if self._period < math.inf else limit
        try:
            end, last = self._search(side, cut, limit, thorough=self._edge)
        except NoMaximumError:
            # The ridge ended before it had dropped far enough, so nothing on this side is ruled out.
            if self.solver.ridges_may_end:
                return limit
            raise
        # The quick search follows one ridge. If it fell off, or another is higher where it ended, look at them all.
        if self.solver.several_peaks and not self._edge and end != limit:
            best = max(last.loglik, self._from_other_starts(last))
            if abs(self.maximum.loglik - best - cut**2 / 2) > 1e-3 or best > last.loglik + 1e-6:
                end, _ = self._search(side, cut, limit, thorough=True)
        return end

    def _from_other_starts(self, found: Maximum) -> float:
        try:
            self._meet(peak := self.solver.maximise({self.index: float(found.theta[self.index])}))
        except NoMaximumError:
            return -math.inf
        return peak.loglik

    def _search(self, side: int, cut: float, limit: float, thorough: bool) -> tuple[float, Maximum]:
        last = near = self.maximum
        failures = itertools.count()

        def height(value: float) -> float:
            """The root of twice the drop, which is close to linear on the free scale."""
            nonlocal last, near
            try:
                last = self._refit(value, near, thorough)
            except NoMaximumError:
                if next(failures) == _MOST_FAILURES:
                    raise
                return math.nan
            root = math.sqrt(2 * max(self.maximum.loglik - last.loglik, 0.0))
            near = last if math.isfinite(last.loglik) and root < 2 * cut else near
            return root

        origin, origin_height = self.estimate, 0.0
        if not self.domain.lower < origin < self.domain.upper:
            # The estimate is infinitely far away on the free scale, so find a point inside the interval to go out from.
            for distance in (0.0, 2.0, 5.0, 10.0, 20.0, 35.0, 60.0):
                origin = float(self.domain.from_free(-side * distance))
                if (origin_height := height(origin)) < cut:
                    break
        guess = cut * self._se if 0 < self._se < math.inf else 1.0
        farthest = _FARTHEST_FREE if self.domain.bounded else 1e12 * max(guess, abs(origin))
        farthest = min(farthest, self._period / 2)

        def position(distance: float) -> float:
            return float(self.domain.shift(origin, side * distance))

        # To first order, one end falls short of the parabola's by as much as the other overshoots it.
        first = 2 * guess - self._reach if 0.7 * guess < self._reach < 1.3 * guess else guess
        first = min(first, 2.0 if self.domain.bounded else farthest)
        slope = 1 / self._se if self._se > 0 else math.nan
        stride = 3.0 if self.domain.bounded and self._se > 0 else math.inf
        reach = crossing(
            lambda d: height(position(d)) - cut, origin_height - cut, slope, first, farthest, position, stride
        )
        self._reach = reach if reach and side < 0 else math.nan
        return (limit if reach is None else position(reach)), last


def crossing(
    excess: Callable[[float], float],
    at_zero: float,
    slope: float,
    guess: float,
    farthest: float,
    position: Callable[[float], float],
    stride: float = math.inf,
) -> float | None:
    """Where `excess` rises through 0, by secant steps kept inside a bracket; None if it has not by `farthest`.

    The first steps outwards are no longer than `stride`.
    """
    inside, outside = 0.0, math.inf
    before, before_excess, x = 0.0, at_zero, guess
    for step in range(_MOST_STEPS):
        if math.isnan(found := excess(x)):
            # The refit failed, which happens far beyond the end, where the likelihood overflows.
            x = inside + (x - inside) / 8
            continue
        inside, outside = (x, outside) if found < 0 else (inside, x)
        if inside >= farthest:
            return None
        rise = found - before_excess
        # Far out, a profile that has levelled off will not cross, and the arithmetic there is soon mere rounding.
        if (
            outside == math.inf
            and x * slope > -3 * at_zero
            and x - before >= min(stride, before)
            and abs(rise) < -0.01 * found
        ):
            return None
        target = x - found * (x - before) / rise if rise and math.isfinite(rise) else math.nan
        if step == 0 and abs(found) < -0.3 * at_zero:
            # The `slope` at 0 is known too, and the parabola that has it aims better than the secant.
            bend = (rise / x - slope) / x
            if (spread := slope * slope - 4 * bend * at_zero) > 0:
                target = -2 * at_zero / (slope + math.sqrt(spread))
        if abs(found) < 1e-9 or (
            abs(found * before_excess) < 1e-6 and abs(found) < 1e-4 and inside <= target <= outside
        ):
            return target if inside <= target <= outside else x
        if outside == math.inf:
            target = min(target if target > x else math.inf, min(3 * x, x + stride) if step < 12 else 100 * x, farthest)
        elif not inside < target < outside or (step > 8 and step % 2):
            target = (inside + outside) / 2 if inside else outside / 16
            if position(target) in (position(inside), position(outside)):
                break
        before, before_excess, x = x, found, target
    return inside
