"""How much of each parameter's range is worth showing."""

from __future__ import annotations

import bisect
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mlecore.charts.landscape import Landscape
from mlecore.domains import Floats

USUAL_DROP = 9.0
"""How far the log-likelihood falls within a window: about 4.2 standard errors each way."""


@dataclass(frozen=True)
class Window:
    low: float
    high: float
    log: bool = False

    def at(self, position: float | Floats) -> Floats:
        ends = np.log([self.low, self.high]) if self.log else np.array([self.low, self.high])
        value = ends[0] + position * (ends[1] - ends[0])
        return np.clip(np.exp(value) if self.log else value, self.low, self.high)

    def position(self, value: float | Floats) -> Floats:
        low, high, at = (np.log(v) if self.log else np.asarray(v) for v in (self.low, self.high, value))
        return np.asarray((at - low) / (high - low))

    def round_value_at(self, position: float) -> float:
        value = float(self.at(position))
        return round(value, -math.floor(math.log10((value if self.log else self.high - self.low) / 40)))

    def nodes(self, centre: float | Floats, scale: float, count: int) -> Floats:
        """About `count` values along a new last axis, with one at `centre` and the closest within `scale` of it."""
        middle = np.clip(centre, self.low, self.high)[..., None]
        if self.log:
            inner = Window(math.log(self.low), math.log(self.high)).nodes(np.log(middle[..., 0]), math.inf, count)
            return np.clip(np.exp(inner), self.low, self.high)
        scale = min(scale, self.high - self.low)
        steps = np.linspace(-1, 1, count | 1)
        reach = np.arcsinh(np.where(steps < 0, middle - self.low, self.high - middle) / scale)
        return np.clip(middle + scale * np.sinh(steps * reach), self.low, self.high)


def windows(landscape: Landscape, drop: float = USUAL_DROP, include: Iterable[Iterable[float]] = ()) -> list[Window]:
    """For each parameter, the range in which the log-likelihood is within `drop` of its top, and the points to
    `include`.
    """
    points = np.array([landscape.peak, *(tuple(point) for point in include)])
    return [_window(landscape, index, drop, points[:, index]) for index in range(len(landscape.parameters))]


def first_guess(landscape: Landscape, ranges: Sequence[Window]) -> list[float]:
    """Round values that fit visibly worse than the peak, but not absurdly. Any third parameter starts at its best."""
    guess = [ranges[0].round_value_at(0.28)]
    if len(ranges) == 1:
        return guess
    rest = [float(f"{min(peak, window.high):.4g}") for peak, window in zip(landscape.peak[2:], ranges[2:], strict=True)]
    if landscape.cov is None or ranges[1].log:
        return [*guess, ranges[1].round_value_at(0.64), *rest]
    ridge, width = landscape.ridge(guess[0])
    offset = width * math.sqrt(landscape.weights.sum() / 2)
    second = ranges[1].round_value_at(float(np.clip(ranges[1].position(ridge + offset), 0.1, 0.85)))
    if abs(second - ridge) > 3 * offset:
        # The ridge is far narrower than the window, as with years for x, so a rounder value would fall off it.
        second = round(float(ridge + offset), -math.floor(math.log10(offset / 4)))
    return [*guess, second, *rest]


def _window(landscape: Landscape, index: int, drop: float, wanted: Floats) -> Window:
    domain = landscape.parameters[index].domain
    if domain.upper_closed and math.isinf(domain.upper):
        return _toward_a_limit(landscape, index, drop)
    low, high = (_end(landscape, index, sign, drop) for sign in (-1, 1))
    # Beside a cliff the log-likelihood is gone at once, so leave room to see that.
    room = 0.15 * (high - low)
    ends = [(min(low, wanted.min() - room), low), (max(high, wanted.max() + room), high)]
    low, high = (wider if domain.contains(wider) else end for wider, end in ends)
    low, high = min(low, wanted.min()), max(high, wanted.max())
    if domain.lower_closed and low - domain.lower < 2 * room:
        low = domain.lower
    if domain.upper_closed and domain.upper - high < 2 * room:
        high = domain.upper
    # Beyond half a turn each way, an angle only repeats itself.
    peak, reach = landscape.peak[index], landscape.parameters[index].period / 2
    return Window(float(max(low, peak - reach)), float(min(high, peak + reach)))


def _end(landscape: Landscape, index: int, sign: int, drop: float) -> float:
    """Where the drop is reached, or, in a heavy tail, about twice as far out as a parabola would reach it."""
    peak = landscape.peak[index]
    if landscape.cov is not None:
        first = math.sqrt(2 * landscape.cov[index, index])
    else:
        size = abs(peak) or float(np.abs(landscape.rows["y"]).max()) or 1.0
        # An estimate of 0 may be in the data's units, or in their reciprocal.
        sizes = [size] if peak else [size, 1 / size]
        steps = np.geomspace(max(1e-14 * min(sizes), math.ulp(0)), 1e18 * max(sizes), 1024)
        first = abs(_edge(landscape, index, peak + sign * steps, 1.0) - peak)
    return _edge(landscape, index, peak + sign * first * math.sqrt(drop) * np.geomspace(0.01, 2.2, 127), drop)


def _edge(landscape: Landscape, index: int, ladder: Floats, drop: float) -> float:
    """The first rung of the ladder at which the log-likelihood has dropped, with the others following their ridge."""
    peak = np.array(landscape.peak)
    ladder = ladder[landscape.parameters[index].domain.contains(ladder)]
    if not ladder.size:
        return float(peak[index])

    def dropped(value: float) -> bool:
        point = peak.copy()
        if landscape.cov is not None:
            moved = peak + landscape.cov[index] / landscape.cov[index, index] * (value - peak[index])
            inside = [p.domain.contains(v) for p, v in zip(landscape.parameters, moved, strict=True)]
            point = np.where(inside, moved, peak)
        point[index] = value
        return bool(landscape.top - landscape.loglik(*point) > drop)

    return float(ladder[min(bisect.bisect(ladder.tolist(), False, key=dropped), len(ladder) - 1)])


def _toward_a_limit(landscape: Landscape, index: int, drop: float) -> Window:
    """For a parameter that may be infinite, where the family becomes a simpler one."""
    alone, peak = landscape.along(index), landscape.peak[index]
    finite = min(peak, 1e9)
    low = _edge(alone, 0, finite * np.geomspace(0.999, 1e-12 if math.isinf(peak) else 1e-6, 512), drop)
    high = 1000 * low if math.isinf(peak) else _edge(alone, 0, peak * np.geomspace(1.001, 30, 128), drop)
    return Window(low, high, log=high > 10 * low)
