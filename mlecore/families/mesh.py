"""Sums and integrals of a density that has no formula for them, for many sets of parameters at once."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.polynomial.legendre import leggauss

from mlecore.domains import Domain, Floats, Values

Integrand = Callable[..., Values]
"""Of y, and then the parameters."""

_NODES, _WEIGHTS = leggauss(8)
#: The panels' edges, in widths from the mode: close together in the bulk, and out to where a Cauchy has 1e-11 left.
_OUTWARDS = np.sinh(np.r_[np.arange(0.125, 4, 0.125), np.arange(4, 26, 0.5)])
_EDGES = np.r_[-_OUTWARDS[::-1], 0, _OUTWARDS]
#: Where modes are looked for, in ranges of the data from their smallest.
_SEARCH = np.r_[np.linspace(-1, 2, 91), np.sinh(np.linspace(-12, 12, 48))]
_ZOOM = np.linspace(-1, 1, 33)
_MODES = 5
_MOST_CELLS = 2**20


def in_blocks(work: Callable[..., Floats], x: Values, parameters: Sequence[Values], cells: int) -> Values:
    """`work(x, *parameters)`, with each parameter a vector and x a matrix with a row for each of its entries."""
    shape, own = np.broadcast(x, *parameters).shape, np.broadcast(*parameters, 0).shape
    owner = np.broadcast_to(np.arange(math.prod(own)).reshape(own), shape).ravel()
    order = np.argsort(owner, kind="stable").reshape(math.prod(own), -1)
    table, values = np.broadcast_to(x, shape).ravel()[order], [np.broadcast_to(p, own).ravel() for p in parameters]
    found, stride = np.empty(owner.size), max(1, _MOST_CELLS // cells)
    for rows in (slice(first, first + stride) for first in range(0, len(order), stride)):
        found[order[rows]] = work(table[rows].astype(float), *(value[rows].astype(float) for value in values))
    return found.reshape(shape)[()]


class Mesh:
    """Panels over the support, a row of them for each set of parameters. They lie on the support's free scale.

    For whole numbers, each panel is one number.
    """

    def __init__(self, log_density: Integrand, support: Domain, guide: Floats, parameters: Sequence[Floats]) -> None:
        self._log_density, self._support, self._parameters = log_density, support, parameters
        count = len(parameters[0])
        if support.whole:
            self._edges = np.tile(support.lower - 1 + np.arange(self.size(support, guide) + 1), (count, 1))
            return
        marks = np.asarray(support.to_free(guide))
        marks = np.tile(marks[np.isfinite(marks)] if np.isfinite(marks).any() else 0.0, (count, 1))
        modes = self._modes(marks, np.ptp(marks) or abs(marks[0, 0]) or 1.0)
        self._edges = np.sort(np.hstack([marks, *(mode + width * _EDGES for mode, width in modes)]))

    @staticmethod
    def size(support: Domain, guide: Floats) -> int:
        """How many values of the density one set of parameters takes."""
        if support.whole:
            return int(min(support.upper, 20 * guide[-1] + 1000) - support.lower + 1)
        return (_EDGES.size + guide.size) * _NODES.size

    def integral(self, integrand: Integrand, y: Floats, above: bool) -> Floats:
        """Up to y, or else beyond it. Over the whole support it is NaN if the tails do not die away."""
        panels = self._over(integrand, self._edges[:, :-1], self._edges[:, 1:])
        if np.all(y == np.inf) and not above:
            ends = np.abs(panels[:, [-1] if self._support.whole else [0, -1]]).max(1)
            # What lies beyond the last whole number is about its term times their count.
            ends *= panels.shape[1] if self._support.whole else 1
            is_endless = (ends > 1e-3 * np.abs(panels).sum(1)) & (self._support.upper == np.inf)
            return np.broadcast_to(np.where(is_endless, np.nan, panels.sum(1))[:, None], y.shape)
        free = np.floor(y) if self._support.whole else self._support.to_free(np.clip(y, *self._ends))
        z = np.clip(free, self._edges[:, :1], self._edges[:, -1:])
        place = _places(self._edges, z).clip(0, panels.shape[1] - 1)
        low, high = (np.take_along_axis(self._edges, place + step, 1) for step in (0, 1))
        if above:
            beyond = np.c_[np.cumsum(panels[:, :0:-1], 1)[:, ::-1], np.zeros(len(panels))]
            return np.take_along_axis(beyond, place, 1) + self._over(integrand, z, high)
        return np.take_along_axis(_running(panels), place, 1) + self._over(integrand, low, z)

    def quantile(self, shares: Floats) -> Floats:
        below = _running(self._over(self._density, self._edges[:, :-1], self._edges[:, 1:]))
        wanted = shares * below[:, -1:]
        place = _places(below, np.nextafter(wanted, 0)).clip(0, below.shape[1] - 2)
        start, high = (np.take_along_axis(self._edges, place + step, 1) for step in (0, 1))
        if self._support.whole:
            return high
        low, left = start, wanted - np.take_along_axis(below, place, 1)
        for _ in range(40):
            is_short = self._over(self._density, start, middle := (low + high) / 2) < left
            low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
        return np.where(shares == 0, self._ends[0], np.where(shares == 1, self._ends[1], self._support.from_free(high)))

    @property
    def _ends(self) -> tuple[float, float]:
        return self._support.lower, self._support.upper

    def _density(self, *given: Values) -> Values:
        return np.exp(self._log_density(*given))

    def _at(self, function: Integrand, y: Floats) -> Floats:
        parameters = (value.reshape(-1, *[1] * (y.ndim - 1)) for value in self._parameters)
        return np.broadcast_to(function(y, *parameters), y.shape)

    def _over(self, integrand: Integrand, low: Floats, high: Floats) -> Floats:
        """Within single panels. Where the density has no value, there is none of it."""
        if self._support.whole:
            return np.where(high > low, np.nan_to_num(self._at(integrand, high), posinf=np.inf), 0.0)
        half = (high - low)[..., None] / 2
        y = self._support.from_free(low[..., None] + half * (1 + _NODES))
        inside = (y > self._ends[0]) & (y < self._ends[1])
        pieces = self._at(integrand, y) * self._support.slopes(y)[0] * half
        return np.where(inside & ~np.isnan(pieces), pieces, 0.0) @ _WEIGHTS

    def _heights(self, z: Floats) -> Floats:
        y = self._support.from_free(z)
        heights = self._at(self._log_density, y) + np.log(self._support.slopes(y)[0])
        return np.where(np.isfinite(heights), heights, -np.inf)

    def _modes(self, marks: Floats, spread: float) -> Iterator[tuple[Floats, Floats]]:
        """Each row's highest few modes, with their widths. A row that has too few repeats its first."""
        z = np.sort(np.c_[marks, marks[:, :1] + spread * _SEARCH])
        heights = np.pad(self._heights(z), [(0, 0), (1, 1)], constant_values=-np.inf)
        is_top = (heights[:, 1:-1] > heights[:, :-2]) & (heights[:, 1:-1] >= heights[:, 2:])
        ranked = np.argsort(np.where(is_top, -heights[:, 1:-1], np.inf))[:, : np.clip(is_top.sum(1).max(), 1, _MODES)]
        for best in np.where(np.take_along_axis(is_top, ranked, 1), ranked, ranked[:, :1]).T:
            yield self._zoomed(z, best[:, None], spread)

    def _zoomed(self, z: Floats, best: np.ndarray, spread: float) -> tuple[Floats, Floats]:
        for _ in range(9):
            low, mode, high = (np.take_along_axis(z, (best + step).clip(0, z.shape[1] - 1), 1) for step in (-1, 0, 1))
            z = mode + np.where(_ZOOM < 0, mode - low, high - mode) * _ZOOM
            best = self._heights(z).argmax(1)[:, None]
        distances = spread * 2.0 ** np.arange(-30, 20)
        heights = np.maximum(self._heights(mode - distances), self._heights(mode + distances))
        return mode, distances[(heights < self._heights(mode) - 0.5).argmax(1)][:, None] / 2


def _running(panels: Floats) -> Floats:
    return np.c_[np.zeros(len(panels)), np.cumsum(panels, 1)]


def _places(table: Floats, values: Floats) -> np.ndarray:
    """In each row of the sorted `table`, the last place that is at or below each of that row's `values`."""
    return np.array([np.searchsorted(row, wanted, "right") - 1 for row, wanted in zip(table, values, strict=True)])
