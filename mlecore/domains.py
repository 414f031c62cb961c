"""The range that a parameter or an observation may take, and the unconstrained scale that goes with it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from mlecore.formatting import number

Floats: TypeAlias = NDArray[np.float64]
Values: TypeAlias = Floats | float
"""A number, or an array of them."""
Traceable: TypeAlias = Any
"""Values, or what stands in for them while code is traced: a node of the graph, or an expression for the browser."""
Shape: TypeAlias = int | tuple[int, ...]


@dataclass(frozen=True)
class Domain:
    """An interval. A closed end belongs to it and may be a maximum, even at infinity (a t with df = ∞ is normal)."""

    lower: float = -math.inf
    upper: float = math.inf
    lower_closed: bool = False
    upper_closed: bool = False
    whole: bool = False

    @cached_property
    def bounded(self) -> bool:
        return self.lower > -math.inf or self.upper < math.inf

    def contains(self, x: ArrayLike) -> NDArray[np.bool_]:
        return self.holds(np.asarray(x, dtype=float))

    def holds(self, x: Traceable) -> NDArray[np.bool_]:
        """As `contains`, for floats that may be traced."""
        above = x >= self.lower if self.lower_closed else x > self.lower
        below = x <= self.upper if self.upper_closed else x < self.upper
        return above & below & (x == np.floor(x)) if self.whole else above & below

    def to_free(self, x: Values) -> Values:
        """`x` on a scale without ends: itself, a log or a logit. An end of the domain goes to ±inf."""
        if not self.bounded:
            return x
        if isinstance(x, float) and self.lower < x < self.upper == math.inf:
            return math.log(x - self.lower)
        with np.errstate(divide="ignore", invalid="ignore"):
            from_lower = np.log(x - self.lower) if self.lower > -math.inf else 0.0
            from_upper = np.log(self.upper - x) if self.upper < math.inf else 0.0
            return from_lower - from_upper

    def from_free(self, z: Traceable) -> Traceable:
        if not self.bounded:
            return z
        with np.errstate(over="ignore"):
            if self.upper == math.inf:
                return self.lower + np.exp(z)
            if self.lower == -math.inf:
                return self.upper - np.exp(-z)
        return self.lower + (self.upper - self.lower) * expit(z)

    def slopes(self, x: Values) -> tuple[Values, Values]:
        """The first and second derivatives of `from_free`, at the point that it maps to `x`."""
        if self.upper == math.inf:
            return (1.0, 0.0) if self.lower == -math.inf else (x - self.lower, x - self.lower)
        if self.lower == -math.inf:
            return self.upper - x, x - self.upper
        width = self.upper - self.lower
        first = (x - self.lower) * (self.upper - x) / width
        return first, first * (self.upper + self.lower - 2 * x) / width

    def shift(self, x: Values, step: Values) -> Values:
        """`x` moved by `step` on the free scale. A round trip through a log would lose the last digits of `x`."""
        if not self.bounded:
            return x + step
        if self.upper < math.inf:
            moved = self.from_free(self.to_free(x) + step)
        else:
            moved = self.lower + (x - self.lower) * np.exp(step)
        if not self._is_wide:
            return moved
        first, second = self.slopes(x)
        return np.where(np.abs(step) < 1e-5, x + step * (first + step * second / 2), moved)[()]

    @cached_property
    def _is_wide(self) -> bool:
        """Whether an end may be so far away that a value's distance from it has lost the value's digits."""
        return any(1 < abs(end) < math.inf for end in (self.lower, self.upper))

    @property
    def description(self) -> str:
        """Words that complete 'must be ...'."""
        lower, upper = number(self.lower), number(self.upper)
        if self.whole and (self.lower, self.upper) == (0, 1):
            return "0 or 1"
        if self.whole:
            return f"a whole number, {lower} or more"
        if self.upper == math.inf:
            if self.lower == -math.inf:
                return "a finite number"
            return f"{lower} or more" if self.lower_closed else f"above {lower}"
        if self.lower == -math.inf:
            return f"{upper} or less" if self.upper_closed else f"below {upper}"
        return f"{'' if self.lower_closed or self.upper_closed else 'strictly '}between {lower} and {upper}"


REAL = Domain()
POSITIVE = Domain(0)
NON_NEGATIVE = Domain(0, lower_closed=True)
PROBABILITY = Domain(0, 1, lower_closed=True, upper_closed=True)
COUNT = Domain(0, lower_closed=True, whole=True)
