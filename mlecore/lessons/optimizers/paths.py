"""The shapes of a search on a panel: paths that leave it, the simplex, and Newton's quadratic."""

import itertools
from typing import Any

import numpy as np

from mlecore.charts import palette
from mlecore.charts.panel import Panel
from mlecore.lessons.optimizers.problems import Problem
from mlecore.optimize.trail import Step

#: The style of a mark for a point at which nothing could be computed.
CROSS: dict[str, Any] = {
    "shape": "M-1,-1L1,1M-1,1L1,-1",
    "stroke": palette.INK,
    "strokeWidth": 1.4,
    "size": 45,
    "opacity": 0.75,
}


def _towards(panel: Panel, origin: np.ndarray, points: np.ndarray, margin: float) -> np.ndarray:
    """Points moved straight towards `origin` until they are within `margin` panel sizes of the frame."""
    low, high = np.array([[[axis.low], [axis.high]] for axis in (panel.x_axis, panel.y_axis)]).swapaxes(0, 1)
    kept = np.clip(points, low - margin * (high - low), high + margin * (high - low))
    if panel.x_axis.log:
        return kept
    share = np.divide(kept - origin, points - origin, out=np.ones_like(kept), where=kept != points).min(axis=0)
    return np.where(share < 1, origin + share * (points - origin), points)


def drawn_in(panel: Panel, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Far points brought near enough to draw, with next to no change in the direction of a line to them."""
    middle = np.array([[axis.low + axis.high] for axis in (panel.x_axis, panel.y_axis)]) / 2
    return _towards(panel, middle, np.array([x, y], dtype=float), 25)


def on_frame(panel: Panel, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each point of a path, or where the frame cuts the line to it from the last point inside."""
    points = np.nan_to_num(np.array([x, y], dtype=float))
    clipped = np.array([np.clip(v, a.low, a.high) for v, a in zip(points, (panel.x_axis, panel.y_axis), strict=True)])
    last_inside = np.maximum.accumulate(np.where((clipped == points).all(axis=0), np.arange(len(x)), 0))
    return _towards(panel, clipped[:, last_inside], points, 0)


def outline(problem: Problem, step: Step) -> list[tuple[float, ...]]:
    """The simplex or Newton's quadratic at a step, as one line over the hill."""
    if len(step.point) > 1:
        corners = step.outline if step.aim else itertools.chain(*itertools.combinations(step.outline, 2))
        return [corner[:2] for corner in corners]
    if step.aim:
        along = np.linspace(-1.6, 1.6, 33)
        heights = step.loglik + step.promised * (1 - along**2)
        return list(zip(step.aim[0] + along * (step.point[0] - step.aim[0]), heights, strict=True))
    return [(x, max(float(problem.landscape.loglik(x)), -1e3)) for (x,) in step.outline]
