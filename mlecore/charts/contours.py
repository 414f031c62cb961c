"""A log-likelihood over two parameters, drawn as a hill seen from above."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts import surface as shapes
from mlecore.charts.expression import choose
from mlecore.charts.landscape import Landscape
from mlecore.charts.panel import Panel
from mlecore.charts.windows import USUAL_DROP, Window

CONFIDENCE = (0.5, 0.95, 0.99)
FEWEST_FOR_REGIONS = 8
"""With fewer observations, the χ² approximation is too poor for its percentages to be shown."""

_DROPS = np.array([0.5, 2.0, 5.0])
_FAINT_DROPS = np.array([12.0, 40.0, 200.0])


def has_regions(hill: Landscape) -> bool:
    """Whether its contours may be called confidence regions. The one rule, for samples and regressions alike."""
    return len(hill.parameters) == 2 and hill.cov is not None and hill.weights.sum() >= FEWEST_FOR_REGIONS


def levels(regions: bool, drop: float) -> tuple[np.ndarray, np.ndarray]:
    """How far below the top the labelled contours and the faint ones lie, in a window that reaches `drop` below it."""
    scale = 1 if regions else 10 ** max(0, round(math.log10(drop / USUAL_DROP) - 0.1))
    named = np.array([shapes.joint_drop(share) for share in CONFIDENCE]) if regions else scale * _DROPS
    return named, scale * _FAINT_DROPS


def draw_contours(
    panel: Panel,
    hill: Landscape,
    ranges: Sequence[Window],
    regions: bool = False,
    drop: float = USUAL_DROP,
    steepness: Any = 1,
) -> None:
    """Each is labelled with its confidence, or with its drop times `steepness`, where a third control rescales it."""
    canvas, (named, faint) = panel.canvas, levels(regions, drop)
    fills, edges = shapes.surface(hill, ranges, [*named, *faint])
    x, y, line, level = canvas.table(**vars(fills))
    panel.polygons(x, y, palette.MAXIMUM, line, pinned=True, fillOpacity=choose(level < len(named), 0.15, 0.07))
    drawn = edges.level < len(named)
    panel.line(edges.x[drawn], edges.y[drawn], palette.MAXIMUM, edges.line[drawn], pinned=True, strokeWidth=1.1)
    x, y, level = label_places(edges, len(named), hill.peak, ranges)
    if regions:
        words: Any = np.array([f"{share:.0%}" for share in CONFIDENCE])[level]
    else:
        x, y, below = canvas.table(x=x, y=y, drop=named[level])
        words = text.number(-below * steepness, 2)
    # A label would hide a ridge narrower than itself.
    lift = canvas.value(18 * _is_thin(hill, ranges))
    with canvas.answer():
        panel.clear_text(x, y, words, dy=-lift)


def _is_thin(hill: Landscape, ranges: Sequence[Window]) -> bool:
    return hill.cov is not None and hill.ridge(0)[1] < 0.02 * (ranges[1].high - ranges[1].low)


def label_places(
    edges: shapes.Outlines, count: int, peak: Sequence[float], ranges: Sequence[Window]
) -> tuple[Any, Any, Any]:
    """For each contour that has room, the point farthest from the other labels, the peak and the panel's edges."""
    across, up = ranges[:2]
    places = np.c_[across.position(edges.x), up.position(edges.y)]
    taken = [(across.position(peak[0]), up.position(peak[1]))] if peak else [(-1.0, -1.0)]
    chosen = []
    for level in reversed(range(count)):
        nearest = np.linalg.norm(places[:, None] - np.array(taken), axis=2).min(axis=1)
        room = np.where((edges.level == level) & (np.abs(places - 0.5).max(axis=1) < 0.45), nearest, 0)
        if room.max(initial=0) > 0.07:
            chosen.append(int(room.argmax()))
            taken.append(tuple(places[chosen[-1]]))
    return edges.x[chosen], edges.y[chosen], edges.level[chosen].astype(int)
