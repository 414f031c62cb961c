"""Finishes a search on a log-likelihood known only by its values, and verifies that the end is a maximum.

A smooth peak is verified by its slope and curvature. Anything else (an edge, a cliff, a corner) is verified by looking
around it, which also tells a peak from a ridge, an endless slope or a spike.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlecore.domains import Domain
from mlecore.errors import NoMaximumError, SpikeError
from mlecore.formatting import listed, number
from mlecore.optimize.differences import BEND, Shape, first_steps, measure_precisely
from mlecore.optimize.newton_raphson import doubled_while_higher, halved_until_higher, newton_move
from mlecore.optimize.probes import FARTHEST, Side, falls_steadily, follow, look, moved, simplex_search
from mlecore.optimize.refusals import is_staircase, unidentified
from mlecore.optimize.trail import Objective

_ROUNDS = 12
_NEWTON_STEPS = 200
#: A side that is this many times as steep as the other is a wall.
_LOPSIDED = 1e6


@dataclass(frozen=True)
class Peak:
    point: np.ndarray
    loglik: float
    edge: np.ndarray
    """Which parameters are against a bound or a cliff."""
    shape: Shape | None
    """The verified curvature in the other parameters; None at a corner."""


class Finish:
    """A climb from `x` on `f`, which is −∞ at impossible points.

    Unless it `is_final`, only the height matters, and a level top counts as a maximum.
    """

    def __init__(
        self, f: Objective, x: np.ndarray, domains: Sequence[Domain], names: Sequence[str], is_final: bool
    ) -> None:
        self.f, self.names, self.is_final = f, names, is_final
        self.lower, self.upper = np.reshape([(domain.lower, domain.upper) for domain in domains], (-1, 2)).T
        self.x, self.value = x, f(x)
        self.edge = np.zeros(len(x), dtype=bool)
        #: Steps that suit the shape at `x`, if they are known. They serve the first measurement.
        self.steps: np.ndarray | None = None

    def peak(self) -> Peak:
        for _ in range(_ROUNDS):
            edge, shape = self.edge, self.polish()
            polished = self.value
            if shape is None or edge.any():
                self.find_edges()
            if (self.edge != edge).any():
                continue
            if self.value > polished + self.visible:
                shape = self.polish()
            on_bounds = ((self.x == self.lower) | (self.x == self.upper))[edge].all()
            if (shape is not None and on_bounds) or not self.explore():
                self._check_edges()
                return Peak(self.x, self.value, edge, shape)
        raise NoMaximumError(
            f"The log-likelihood was still rising at {self.place()}, so no maximum could be verified. "
            "Check the function, or try another start.",
            "unbounded",
        )

    @property
    def visible(self) -> float:
        """The smallest change in the log-likelihood that counts."""
        return 1e-7 + 1e-13 * abs(self.value)

    def place(self) -> str:
        return listed(f"{name} = {number(value)}" for name, value in zip(self.names, self.x, strict=True))

    def polish(self, steps: int = _NEWTON_STEPS) -> Shape | None:
        """Newton's method on the parameters off the edge. Gives the curvature if it ends on a smooth peak."""
        if self.edge.all():
            return Shape(np.empty((0, 0)), np.empty(0), np.empty((0, 0)))
        # Where the data say little, even a small part of a standard error is too long a step.
        return next(filter(None, (self._newton(bend, steps) for bend in (BEND, 1e-6, 1e-8))), None)

    def _newton(self, bend: float, most: int) -> Shape | None:
        free, base = ~self.edge, self.x

        def f(part: np.ndarray) -> float:
            return self.f(moved(base, free, part))

        def kept_in_bounds(part: np.ndarray) -> float:
            return f(np.clip(part, self.lower[free], self.upper[free]))

        steps, self.steps, stalls = first_steps(self.x[free]) if self.steps is None else self.steps, None, 0
        for _ in range(most):
            x, before = self.x[free], self.value
            if stalls > 4 or not (shape := measure_precisely(f, x, before, steps, bend)):
                break
            move, promised = newton_move(shape)
            if promised < 1e-4 * bend and _is_peak(shape, bend):
                # This last move gains less than rounding can show, but still adds digits.
                if (reached := f(x + move)) > before - self.visible:
                    self.x, self.value = moved(base, free, x + move), reached
                if promised < 1e-7 * bend or stalls:
                    return shape
            elif promised >= 1e-4 * bend:
                move, self.value = halved_until_higher(kept_in_bounds, x, before, move)
                move, self.value = doubled_while_higher(kept_in_bounds, x, self.value, move, self.visible)
                self.x = np.clip(moved(base, free, x + move), self.lower, self.upper)
            # A few idle rounds let the steps line up with a narrow ridge.
            steps, stalls = shape.principal_steps(), stalls + (self.value - before < self.visible)
        return None

    def _sides(self, index: int, visible: float) -> list[Side]:
        sides = [look(self.f, self.x, self.value, index, sign, visible) for sign in (-1, 1)]
        short, long = sorted(sides, key=lambda side: abs(side.at - self.x[index]))
        is_steep = _LOPSIDED * abs(short.at - self.x[index]) < abs(long.at - self.x[index])
        if is_steep and short.change < 0 and long.change < 0 and not (short.jumps or long.jumps):
            sides[sides.index(short)] = Side(self.x[index], short.change, True)
        return sides

    def find_edges(self) -> None:
        """Put each parameter against a wall if that loses nothing, and free it if moving away gains."""
        self.edge = np.zeros_like(self.edge)
        for index in range(len(self.x)):
            sides = self._sides(index, self.visible)
            if self.is_final and is_staircase(self.f, self.x, index, sides):
                raise self._jagged(index)
            rises, walls = [side for side in sides if side.change > 0], [side for side in sides if side.wall]
            self.edge[index] = not rises and len(walls) == 1 and all(side.change for side in sides)
            if rises or self.edge[index]:
                at = follow(self.f, self.x, index, rises[0].at) if rises else walls[0].at
                self.x = moved(self.x, index, at)
                self.value = self.f(self.x)

    def _check_edges(self) -> None:
        """A ridge may end on a bound, and is no less level for that."""
        for index in np.flatnonzero(self.edge).tolist() if self.is_final and not self.edge.all() else ():
            inward = max(self._sides(index, 1e-3), key=lambda side: abs(side.at - self.x[index]))
            beside = copy.copy(self)
            beside.x = moved(self.x, index, inward.at)
            beside.value = self.f(beside.x)
            if inward.change and beside.polish(steps=10) and abs(beside.value - self.value) < self.visible:
                travel = np.abs(beside.x - self.x) > 1e-6 * np.abs(self.x)
                raise unidentified([name for name, moves in zip(self.names, travel, strict=True) if moves])

    def explore(self) -> bool:
        """Look around without derivatives. True on moving to higher ground; raises if this is no peak."""
        sides = [self._sides(index, 1.0) for index in range(len(self.x))]
        widths = np.array([self._width(index, pair) for index, pair in enumerate(sides)])
        if self._gains(*simplex_search(self.f, self.x, np.diag(widths))):
            return True
        level: set[int] = set()
        for index, pair in enumerate(sides):
            for side in (side for side in pair if abs(side.at - self.x[index]) > 0.01 * widths[index]):
                point, height = self._refit(index, side.at, widths) if side.change else (self.x, self.value)
                if self._gains(point, height):
                    return True
                if height > self.value - 10 * self.visible or self._levels_off(index, pair):
                    level.add(index)
                elif not falls_steadily(self.f, self.x, index, side.at):
                    raise self._jagged(index)
        if level and self.is_final:
            raise NoMaximumError(
                f"The log-likelihood levels off without a peak as {listed(self.names[i] for i in sorted(level))} "
                f"move{'s' * (len(level) == 1)} on from {self.place()}. Try the simpler model that this approaches, "
                "or give bounds.",
                "unbounded",
            )
        return False

    def _jagged(self, index: int) -> NoMaximumError:
        return NoMaximumError(
            f"The log-likelihood is jagged in {self.names[index]} near {self.place()}, so no maximum could be "
            "verified. Rounding does this when a parameter runs off towards a limit: try the simpler model that it "
            "approaches, or give it bounds."
        )

    def _gains(self, point: np.ndarray, height: float) -> bool:
        if higher := height > self.value + 10 * self.visible:
            self.x, self.value = point, height
        return higher

    def _width(self, index: int, pair: list[Side]) -> float:
        """About how far the parameter moves for a change of 1 in the log-likelihood."""
        here = self.x[index]
        distances = [abs(side.at - here) for side in pair if side.change and not side.wall]
        if abs(here) > FARTHEST or max(distances, default=math.inf) < max(1 / FARTHEST, 30 * np.spacing(abs(here))):
            raise SpikeError(
                f"The log-likelihood rises until the arithmetic breaks down, near {self.place()}. The usual causes "
                "are a wrong sign, a spread that shrinks to 0 around values fitted exactly, and a parameter that runs "
                "off to infinity. Check the function, or give bounds.",
                "unbounded",
            )
        return min(filter(None, distances), default=0.1 * abs(here) or 0.1)

    def _refit(self, index: int, at: float, widths: np.ndarray) -> tuple[np.ndarray, float]:
        return simplex_search(self.f, moved(self.x, index, at), np.delete(np.diag(widths), index, axis=1))

    def _levels_off(self, index: int, pair: list[Side]) -> bool:
        """True if the wall is only where the arithmetic overflows, at the far end of a long plateau."""
        here = self.x[index]
        if not self.edge[index] or here in (self.lower[index], self.upper[index]):
            return False
        inward = max(pair, key=lambda side: abs(side.at - here)).at - here
        return self.f(moved(self.x, index, here + inward / 10)) > self.value - 1e3 * self.visible


def _is_peak(shape: Shape, bend: float) -> bool:
    """Concave, the same over two lengths of step, and measured along steps that suit it."""
    bends, _ = shape.bends
    return shape.concave and shape.doubt < 0.005 and bends.min() > max(bend / 100, bends.max() / 1000)
