"""The values that a family starts from, and the figures that it takes from them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlecore.domains import Floats, Traceable, Values
from mlecore.expressions.sums import total


@dataclass(frozen=True, eq=False)
class Sample:
    """`n` observations, along the last axis of `y`. Where there are `weights`, they say how often each value occurs.

    An axis before the last holds separate samples. Each figure then has a row for each, and one column.
    """

    y: Floats
    n: Traceable
    weights: Floats | None = None
    _statistics: dict[str, Values] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, y: Floats, weights: Floats | None = None) -> Sample:
        return cls(y, y.shape[-1] if weights is None else total(weights), weights)

    @classmethod
    def tallied(cls, counts: Floats, weights: Floats | None = None) -> Sample:
        """The distinct counts with their frequencies, unless they seldom repeat."""
        rows, width = cls.of(counts, weights), int(counts.max()) + 1
        if width > 2 * counts.shape[-1]:
            return rows
        if counts.ndim == 1:
            table = np.bincount(counts.astype(np.intp), weights)
        else:
            cells = counts.astype(np.intp) + width * np.arange(len(counts))[:, None]
            table = np.bincount(cells.ravel(), minlength=len(counts) * width).reshape(-1, width)
        seen = np.flatnonzero(table if counts.ndim == 1 else table.any(0))
        return cls(seen.astype(float), rows.n, table[..., seen].astype(float))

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

    @cached_property
    def _cumulative(self) -> Floats:
        """The weight up to and including each of the `ordered` values."""
        assert self.weights is not None
        return np.cumsum(self.weights[..., np.argsort(self.y)], -1)

    def quantile(self, share: float, upper: bool = False) -> Values:
        """The first value with `share` of the sample at or below it; if `upper`, with more than that share."""
        if self.weights is None:
            place = int(self.n * share) if upper else math.ceil(self.n * share) - 1
            return self.ordered[..., place, None] if self.y.ndim > 1 else self.ordered[place]
        passed = (np.less_equal if upper else np.less)(self._cumulative, self.n * share)
        return self.ordered[np.minimum(passed.sum(-1, keepdims=passed.ndim > 1), self.y.size - 1)]

    @property
    def median(self) -> Values:
        return (self.quantile(0.5) + self.quantile(0.5, upper=True)) / 2

    @cached_property
    def spread(self) -> Values:
        """Half the distance between the quartiles, or the mean distance from the median where ties make that 0."""
        spread = (self.quantile(0.75) - self.quantile(0.25, upper=True)) / 2
        return (
            spread if np.all(spread > 0) else np.where(spread > 0, spread, self.average(abs(self.y - self.median)))[()]
        )

    @cached_property
    def commonest(self) -> tuple[float, float]:
        """The value that occurs most often, and how often."""
        ends = np.append(np.flatnonzero(self.ordered[1:] != self.ordered[:-1]), self.y.size - 1)
        runs = ends + 1 if self.weights is None else self._cumulative[ends]
        runs[1:] -= runs[:-1].copy()
        return self.ordered[ends[runs.argmax()]], runs.max()

    @cached_property
    def closest(self) -> float:
        """The smallest distance between two different values."""
        gaps = np.diff(self.ordered)
        return gaps.min(where=gaps > 0, initial=np.inf)

    def thinned(self, most: int) -> Floats:
        """At most `most` evenly spaced quantiles, on which to compare starting points cheaply."""
        count = min(most, max(math.ceil(self.n), self.y.size))
        ranks = (np.arange(count) + 0.5) * (self.n / count)
        return self.ordered[ranks.astype(int) if self.weights is None else np.searchsorted(self._cumulative, ranks)]

    def condensed(self, most: int) -> tuple[np.ndarray, Floats]:
        """The rows of about `most` values, in order, and the weight that each stands for. Lone values are kept."""
        order = np.argsort(self.y)
        y, weights = self.y[order], np.ones(order.size) if self.weights is None else self.weights[order]
        if order.size <= 2 * most:
            return order, weights
        by_count = np.searchsorted(np.cumsum(weights), np.arange(most) * (self.n / most))
        firsts = np.union1d(by_count, np.searchsorted(y, np.linspace(y[0], y[-1], most // 2)))
        return order[(firsts + np.append(firsts[1:], order.size)) // 2], np.add.reduceat(weights, firsts)


def peaks(heights: Floats, most: int) -> list[int]:
    """The positions of the highest local maxima in a sequence, best first."""
    padded = np.concatenate([[-np.inf], heights, [-np.inf]])
    found = np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:]))
    return found[np.argsort(-heights[found])[:most]].tolist()
