"""The log-likelihood over one parameter as a curve, and over two as contours."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import contourpy
import numpy as np

from mlecore.charts.condense import condense
from mlecore.charts.landscape import Landscape
from mlecore.charts.windows import Window
from mlecore.domains import Floats

_ROWS = 128
_TOLERANCE = 0.01
_UNSEEN = 8e-4
_GRID = (65, 61)


@dataclass(frozen=True)
class Outlines:
    """Many lines as one table: the points with the same `line` are joined, and `level` indexes their contour."""

    x: Floats
    y: Floats
    line: Floats
    level: Floats

    @classmethod
    def of(cls, levels: Sequence[Sequence[Floats]]) -> Outlines:
        lines = [(level, _simplified(points)) for level, group in enumerate(levels) for points in group]
        rows = [np.c_[points, np.full((len(points), 2), (line, level))] for line, (level, points) in enumerate(lines)]
        return cls(*np.vstack([np.empty((0, 4)), *rows]).T)


def _simplified(points: Floats) -> Floats:
    """Without the points that bend the line by too little to see. The browser's work grows with their number."""
    scale = np.ptp(points, axis=0)
    for _ in range(4):
        unit = points / np.where(scale > 0, scale, 1)
        before, middle, after = unit[:-2:2], unit[1:-1:2], unit[2::2]
        (x, y), (x2, y2) = (middle - before).T, (after - before).T
        # A point beyond its neighbours is the tip of a ridge, however close it is to the line through them.
        between = (x * x2 + y * y2 >= 0) & (x * x2 + y * y2 <= x2**2 + y2**2)
        needless = between & (np.abs(x * y2 - y * x2) <= _UNSEEN * np.hypot(x2, y2))
        points = np.delete(points, 1 + 2 * np.flatnonzero(needless), axis=0)
    return points


def joint_drop(confidence: float) -> float:
    """How far below the peak the confidence region for two parameters ends: half the χ² quantile with 2 df."""
    return -math.log1p(-confidence)


def contours(x: Floats, y: Floats, z: Floats, levels: Sequence[float]) -> tuple[Outlines, Outlines]:
    """For each level, the region in which z is below it, and that region's edge."""
    generator: Any = contourpy.contour_generator(x, y, z, line_type="Separate", fill_type="OuterOffset")
    regions = [list(map(_with_holes, *generator.filled(-np.inf, level))) for level in levels]
    return Outlines.of(regions), Outlines.of([generator.lines(level) for level in levels])


def _with_holes(points: Floats, offsets: Floats) -> Floats:
    """One path that goes to each hole and comes back the same way, so that filling it leaves the holes out."""
    outer, *holes = np.split(points, offsets[1:-1].astype(int))
    return np.vstack([outer, *(np.vstack([hole, outer[:1]]) for hole in holes)])


def _cheap(landscape: Landscape, windows: Sequence[Window]) -> Landscape:
    few = landscape if landscape.total else condense(landscape, windows, _ROWS)
    return few if few.error < landscape.error + _TOLERANCE else landscape


def _width(landscape: Landscape) -> float:
    return math.inf if landscape.cov is None else 3 * math.sqrt(landscape.cov[0, 0])


def _centre(landscape: Landscape, window: Window) -> float:
    return landscape.peak[0] if landscape.peak else float(window.at(0.5))


def curve(landscape: Landscape, window: Window, points: int = 161) -> tuple[Floats, Floats]:
    """Values of the only parameter, closest together near the peak, and the log-likelihood at each."""
    values = window.nodes(_centre(landscape, window), _width(landscape), points)
    # A step to each side of the peak keeps a cliff there upright.
    middle = len(values) // 2
    for side in (-1, 1):
        values[middle + side] += 0.999 * (values[middle] - values[middle + side])
    return values, _cheap(landscape, [window]).loglik(values)


def surface(landscape: Landscape, windows: Sequence[Window], drops: Sequence[float]) -> tuple[Outlines, Outlines]:
    """Contours over the first two parameters, at each of `drops` below the top. Any others stay at the peak."""
    across, up = windows[:2]
    columns, rows = _GRID
    x = across.nodes(_centre(landscape, across), _width(landscape), columns)
    ridge, width = np.full_like(x, landscape.peak[1] if landscape.peak else up.at(0.5)), math.inf
    if landscape.cov is not None:
        # The grid leans with the ridge, so that it resolves one far narrower than the window.
        ridge, width = landscape.ridge(x)
    y = up.nodes(ridge, width, rows)
    x = np.broadcast_to(x[:, None], y.shape)
    drop = landscape.top - _cheap(landscape, windows).loglik(x, y, *landscape.peak[2:])
    # The square root of the drop is nearly a cone, which interpolates far better than the drop itself.
    return contours(x, y, np.sqrt(np.clip(drop, 0, 1e12)), np.sqrt(drops).tolist())
