"""What is known of each row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mlecore.domains import Floats, Traceable, Values
from mlecore.models.formula import Factor


class Ranges(NamedTuple):
    """low < y ≤ high, in each row or in all. An end that cuts off nothing is infinite."""

    low: Traceable
    high: Traceable

    def take(self, rows: np.ndarray) -> Ranges:
        return Ranges(take(self.low, rows), take(self.high, rows))


@dataclass(frozen=True, eq=False)
class Observations:
    """`rows` are the labels or positions of the rows used, and `dropped` counts those left out for a missing value."""

    #: In a censored row, only a value near its range, from which to start a search.
    y: Floats
    trials: Values
    rows: Sequence[object]
    dropped: int = 0
    notes: tuple[str, ...] = ()
    #: How many observations each row stands for.
    weights: Floats | None = None
    #: Where each value is known to lie, if any is censored. An exact one has equal ends.
    censoring: Ranges | None = None
    #: The values that could have been recorded, if not all could.
    truncation: Ranges | None = None
    #: Which of the user's rows these are, if not all.
    used: np.ndarray | None = None
    #: In a table, what gives the values and the trials.
    y_from: Factor | None = None
    trials_from: Factor | None = None

    @property
    def n(self) -> Traceable:
        """The number of observations: whole, unless the weights are not."""
        if self.weights is None:
            return self.y.shape[-1]
        return int(total) if (total := float(self.weights.sum())).is_integer() else total

    @property
    def complete(self) -> bool:
        """Whether every value was seen exactly, and any could have been."""
        return self.censoring is None and self.truncation is None

    @property
    def exact(self) -> np.ndarray:
        return np.ones(self.y.shape[-1], bool) if self.censoring is None else self.censoring.low == self.censoring.high

    def take(self, rows: np.ndarray, weights: Floats | None) -> Observations:
        """These rows, with other weights."""
        return replace(
            self,
            y=self.y[rows],
            trials=take(self.trials, rows),
            rows=range(len(rows)),
            weights=weights,
            censoring=self.censoring and self.censoring.take(rows),
            truncation=self.truncation and self.truncation.take(rows),
            used=None,
        )


def take(values: Traceable, rows: np.ndarray | slice | None) -> Traceable:
    """Some rows of what differs by row. Anything else is the same for them all."""
    if rows is None or not (isinstance(values, np.ndarray) and values.ndim):
        return values
    return values[rows] if values.ndim == 1 else values[..., rows]
