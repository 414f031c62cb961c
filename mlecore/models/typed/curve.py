"""Least squares for a typed curve from many starts at once, which shows a likelihood's search where to begin."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import Node, evaluate
from mlecore.families import Parameter

#: So many values at a time stay in the processor's cache.
_CELLS = 2**15


@lru_cache(64)
def _slopes(graph: Node, names: tuple[str, ...]) -> tuple[list[Node], list[int]]:
    """Its derivative in each name, and the positions of as many as it is linear in together."""
    slopes = [derivative(graph, name) for name in names]
    linear: list[int] = []
    for index, slope in enumerate(slopes):
        if slope.variables.isdisjoint(names[other] for other in (*linear, index)):
            linear.append(index)
    return slopes, linear


class Curve:
    """`graph` should be near `target`. Each row of a matrix of points holds a value for each of the `unknowns`."""

    def __init__(
        self, graph: Node, unknowns: Sequence[Parameter], data: Mapping[str, Values], target: Floats, weights: Floats
    ) -> None:
        self._graph, self._names, self._data = graph, tuple(p.name for p in unknowns), data
        self._target, self._roots = target, np.sqrt(weights)
        self._slopes, self.linear = _slopes(graph, self._names)
        self._lower, self._upper = np.array([(p.domain.lower, p.domain.upper) for p in unknowns]).T

    def misses(self, points: Floats) -> Floats:
        """Each point's sum of squares."""
        return np.concatenate([self._misses(points[block]) for block in self._blocks(points)])

    def are_steady(self, points: Floats, misses: Floats) -> np.ndarray:
        """False where the arithmetic has lost its digits, so that rounding alone may fit the noise."""
        return (
            np.abs(self.misses(points * (1 + 1e-13 * np.arange(1, points.shape[1] + 1))) - misses)
            <= 1e-4 * misses + 1e-20 * self.spread
        )

    @property
    def spread(self) -> float:
        """The target's own sum of squares."""
        return float(np.sum((self._target * self._roots) ** 2))

    def _blocks(self, points: Floats) -> list[slice]:
        stride = max(1, _CELLS // self._target.size)
        return [slice(first, first + stride) for first in range(0, max(len(points), 1), stride)]

    def _misses(self, points: Floats) -> Floats:
        residuals = (self._target - self._at([self._graph], points)[0]) * self._roots
        return np.fmin(np.broadcast_to(np.vecdot(residuals, residuals), len(points)), np.inf)

    def projected(self, points: Floats) -> Floats:
        """With the best values for the unknowns in which the curve is linear."""
        return self._stepped(points, self.linear, np.zeros(len(points))) if self.linear else points

    def improved(self, points: Floats, misses: Floats, rounds: int) -> tuple[Floats, Floats]:
        """Levenberg and Marquardt's steps, each followed by solving for the linear unknowns."""
        points, misses, damping = points.copy(), misses.copy(), np.full(len(points), 1e-2)
        every, active = range(len(self._names)), np.flatnonzero(np.isfinite(misses))
        for _ in range(rounds if len(self.linear) < len(every) else 0):
            if not active.size:
                break
            trials = self.projected(self._stepped(points[active], every, damping[active]))
            gains = misses[active] - (found := self.misses(trials))
            better = gains > 0
            points[active[better]], misses[active[better]] = trials[better], found[better]
            damping[active] *= np.where(better, 0.1, 10)
            active = active[~(np.abs(gains) < 1e-6 * misses[active]) & (damping[active] < 1e4)]
        return points, misses

    def _at(self, graphs: Sequence[Node], points: Floats) -> list[Values]:
        return evaluate(graphs, {**self._data, **dict(zip(self._names, points.T[..., None], strict=True))})

    def _stepped(self, points: Floats, moved: Sequence[int], damping: Floats) -> Floats:
        return np.concatenate([self._step(points[block], moved, damping[block]) for block in self._blocks(points)])

    def _step(self, points: Floats, moved: Sequence[int], damping: Floats) -> Floats:
        value, *slopes = self._at([self._graph, *(self._slopes[index] for index in moved)], points)
        columns = np.empty((len(points), len(slopes) + 1, self._target.size))
        for place, column in enumerate([*slopes, self._target - value]):
            np.multiply(column, self._roots, out=columns[:, place])
        products = columns[:, :-1] @ columns.mT
        products[~np.isfinite(products).all((1, 2))] = 0
        units = np.einsum("pii->pi", products[..., :-1]).clip(1e-300) ** -0.5
        gram = products[..., :-1] * units[:, None] * units[..., None]
        ridge = 1e-13 + damping[:, None] * [index not in self.linear for index in moved]
        np.einsum("pii->pi", gram)[:] = 1 + ridge
        stepped = points.copy()
        stepped[:, moved] += units * np.linalg.solve(gram, (units * products[..., -1])[..., None])[..., 0]
        # A climb cannot leave a bound, so a step goes only most of the way to one.
        return np.clip(stepped, points + 0.9 * (self._lower - points), points + 0.9 * (self._upper - points))
