"""The values that a family starts from, and the figures that it takes from them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.expressions.sums import total


@dataclass(frozen=True, eq=False)
class Sample:
    """`n` observations, along the last axis of `y`. Where there are `weights`, they say how often each value occurs.

    An axis before the last holds separate samples. Each figure then has a row for each, and one column.
    """

    y: Floats
    n: float
    weights: Floats | None = None
    _statistics: dict[str, Values] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, y: Floats) -> Sample:
        return cls(y, y.shape[-1])

    @classmethod
    def tallied(cls, counts: Floats) -> Sample:
        """The distinct counts with their frequencies, unless they seldom repeat."""
        n, width = counts.shape[-1], int(counts.max()) + 1
        if width > 2 * n:
            return cls.of(counts)
        if counts.ndim == 1:
            table = np.bincount(counts.astype(np.intp))
        else:
            cells = counts.astype(np.intp) + width * np.arange(len(counts))[:, None]
            table = np.bincount(cells.ravel(), minlength=len(counts) * width).reshape(-1, width)
        seen = np.flatnonzero(table if counts.ndim == 1 else table.any(0))
        return cls(seen.astype(float), n, table[..., seen].astype(float))

    def total(self, x: Values) -> Values:
        if not isinstance(x, np.ndarray):
            return self.n * x
        if self.weights is None:
            return total(x)
        # A value that only other samples hold may be impossible in this one.
        return total(self.weights, x if self.weights.ndim == 1 else np.where(self.weights > 0, x, 0))

    def average(self, x: Values) -> Values:
        return self.total(x) / self.n

    def statistics(self, find: Callable[[Sample], dict[str, Values]]) -> dict[str, Values]:
        """A family's sufficient statistics, worked out once."""
        if not self._statistics:
            self._statistics.update(find(self))
        return self._statistics

    @cached_property
    def mean(self) -> Values:
        return self.average(self.y)

    @cached_property
    def variance(self) -> Values:
        """With divisor n."""
        return self.average((self.y - self.mean) ** 2)

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self.y)

    def ranked(self, rank: float) -> Values:
        """The value with `rank` others below it."""
        return self.ordered[..., int(rank), None] if self.y.ndim > 1 else self.ordered[int(rank)]

    @property
    def median(self) -> Values:
        return (self.ranked((self.n - 1) // 2) + self.ranked(self.n // 2)) / 2

    @cached_property
    def spread(self) -> Values:
        """Half the distance between the quartiles, or the mean distance from the median where ties make that 0."""
        spread = (self.ranked(self.n - 1 - self.n // 4) - self.ranked(self.n // 4)) / 2
        return spread if np.all(spread) else np.where(spread > 0, spread, self.average(abs(self.y - self.median)))[()]

    @cached_property
    def commonest(self) -> tuple[float, int]:
        """The value that occurs most often, and how often."""
        edges = np.concatenate([[0], np.flatnonzero(self.ordered[1:] != self.ordered[:-1]) + 1, [self.y.size]])
        runs = edges[1:] - edges[:-1]
        return self.ordered[edges[runs.argmax()]], int(runs.max())

    @cached_property
    def closest(self) -> float:
        """The smallest distance between two different values."""
        gaps = np.diff(self.ordered)
        return gaps.min(where=gaps > 0, initial=np.inf)

    def thinned(self, most: int) -> Floats:
        """At most `most` evenly spaced quantiles, on which to compare starting points cheaply."""
        return self.ordered if self.n <= most else self.ordered[((np.arange(most) + 0.5) * (self.n / most)).astype(int)]


def peaks(heights: Floats, most: int) -> list[int]:
    """The positions of the highest local maxima in a sequence, best first."""
    padded = np.concatenate([[-np.inf], heights, [-np.inf]])
    found = np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:]))
    return found[np.argsort(-heights[found])[:most]].tolist()
