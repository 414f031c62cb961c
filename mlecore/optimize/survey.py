"""Where else a log-likelihood may have a peak, judged from its heights around one that is known."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from mlecore.domains import Domain, Floats

Heights = Callable[[Floats], Floats]
"""The log-likelihood at each row of points; −∞ where the data are impossible."""

#: Distances along one parameter, in widths of the known peak.
_NEAR_TO_FAR = np.sinh(np.linspace(-7.6, 7.6, 77))
_EVEN = np.linspace(-1000, 1000, 1001)
#: So many bumps along one parameter are ripples, of which a widening scan misses most.
_RIPPLES = 4
_FARTHEST_FREE = 12.0
_MOST_BUMPS = 6
_MOST_SWAPS = 3
_SCATTERS = (4.0, 12.0, 36.0)


class Survey:
    """Starts around `centre`. A move of one of its `widths`, on the free scale, loses about 1 in log-likelihood."""

    def __init__(self, heights: Heights, centre: Floats, widths: Floats, domains: Sequence[Domain]) -> None:
        self.heights, self.centre, self.widths, self.domains = heights, centre, widths, domains

    def bumps(self) -> list[Floats]:
        """The highest of the other tops that are met as one parameter moves and the rest stay."""
        found = []
        for index in range(self.centre.size):
            tops = self._tops(index, _NEAR_TO_FAR)
            found += self._tops(index, _EVEN) + tops[:2] if len(tops) >= _RIPPLES else tops
        return [point for _, point in sorted(found, key=lambda top: -top[0])[:_MOST_BUMPS]]

    def swaps(self) -> list[Floats]:
        """The best points with two values exchanged or one negated, if a valley lies between them and the centre."""
        count = self.centre.size
        points = np.tile(self.centre, (count * (count + 1) // 2, 1))
        for point, (i, j) in zip(points, itertools.combinations_with_replacement(range(count), 2), strict=True):
            point[[i, j]] = -point[i] if i == j else point[[j, i]]
        heights = self._screened(points)
        best = [at for at in np.argsort(-heights)[:_MOST_SWAPS] if heights[at] > -np.inf]
        halfway = self._screened((points[best] + self.centre) / 2)
        return [points[at] for at, middle in zip(best, halfway, strict=True) if middle < heights[at]]

    def scattered(self, rng: np.random.Generator) -> Iterator[Floats]:
        """Every parameter moved at once, nearer and further: for peaks that no single one leads to."""
        for scatter in _SCATTERS if self.centre.size > 1 else ():
            points = self._moved(scatter * rng.standard_normal((6, self.centre.size)))
            if (heights := self._screened(points)).max() > -np.inf:
                yield points[heights.argmax()]

    def _tops(self, index: int, distances: Floats) -> list[tuple[float, Floats]]:
        if self.domains[index].bounded:
            distances = distances[np.abs(distances * self.widths[index]) <= _FARTHEST_FREE]
        points = self._moved(np.outer(distances, np.eye(self.centre.size)[index]))
        heights = self._screened(points)
        around = np.r_[-np.inf, heights, -np.inf]
        noise = 1e-6 + 1e-12 * np.abs(heights)
        is_top = (heights > around[:-2] + noise) & (heights > around[2:] + noise) & (distances != 0)
        # The last point is a top too, but one that is far below the centre only levels off.
        is_top[[0, -1]] &= heights[[0, -1]] > heights[distances == 0]
        return sorted(zip(heights[is_top], points[is_top], strict=True), key=lambda top: -top[0])

    def _moved(self, distances: Floats) -> Floats:
        each = zip(self.domains, self.centre, (distances * self.widths).T, strict=True)
        return np.column_stack([domain.shift(x, steps) for domain, x, steps in each])

    def _screened(self, points: Floats) -> Floats:
        inside = np.all([domain.holds(values) for domain, values in zip(self.domains, points.T, strict=True)], 0)
        heights = np.full(len(points), -np.inf)
        if inside.any():
            heights[inside] = self.heights(points[inside])
        return heights
