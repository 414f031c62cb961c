"""Lets a control read what the server computed, and move an axis or a label."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from mlecore.charts.expression import Expr, as_expr, choose, named, vega
from mlecore.charts.layers import Layers
from mlecore.charts.panel import Axis, Panel

_POINTS = 6


def _sent(canvas: Layers, values: Any) -> Expr:
    # Sent as text, the result is a single value and not a row, so it can be combined with any table.
    text = ",".join(f"{value:.9g}" for value in np.ravel(values))
    return vega("split({}, ',')", canvas.value(text.replace("inf", "Infinity").replace("nan", "-")))


def entry(canvas: Layers, values: Any, index: Any) -> Expr:
    """The entry of `values` nearest to `index`."""
    return vega("toNumber({}[{}])", _sent(canvas, values), np.clip(np.rint(index), 0, np.size(values) - 1))


def rank(canvas: Layers, values: Any, limit: Expr, row: Any = 0) -> Expr:
    """How many entries in one row of `values` are at most `limit`. Halving finds it without visiting them all."""
    ordered = np.sort(np.atleast_2d(values))
    length, entries = ordered.shape[1], _sent(canvas, ordered)
    size, count = canvas.value(length), as_expr(0)
    for stride in 2 ** np.arange(length.bit_length())[::-1]:
        reached = (count + stride <= size) & (vega("{}[{}]", entries, row * size + count + (stride - 1)) <= limit)
        count = named(count + stride * reached)
    return count


def interpolated(canvas: Layers, values: Any, index: Any) -> Expr:
    """A smooth sequence at a fractional `index`, by the polynomial through the nearest six entries."""
    first = np.clip(np.floor(index) - (_POINTS // 2 - 1), 0, np.size(values) - _POINTS)
    terms = []
    for node in range(_POINTS):
        others = [other for other in range(_POINTS) if other != node]
        factors = " * ".join(f"({{2}} - {other})" for other in others)
        terms.append(f"{{0}}[{{1}} + {node}] * {factors} / ({math.prod(node - other for other in others)})")
    return vega(f"({' + '.join(terms)})", _sent(canvas, values), first, index - first)


@dataclass(frozen=True)
class MovingAxis(Axis):
    """An axis whose ends are expressions."""

    low: Any
    high: Any
    pattern: Any = ".6~g"
    characters: int = 6
    zero: Any = 0.0

    @classmethod
    def either(cls, canvas: Layers, switch: Expr, on: Axis, off: Axis) -> MovingAxis:
        def pick(of: Callable[[Axis], Any]) -> Expr:
            return choose(switch, canvas.value(of(on)), canvas.value(of(off)))

        title, low, high = (pick(attrgetter(name)) for name in ("title", "low", "high"))
        return cls(title, low, high, pattern=pick(Axis.tick_format), characters=max(map(Axis.label_length, (on, off))))

    @property
    def origin(self) -> Any:
        return self.zero

    def tick_format(self) -> Any:
        return self.pattern

    def label_length(self) -> int:
        return self.characters


def beside(panel: Panel, x: Expr) -> dict[str, Any]:
    """Text styles that keep a label on the roomier side of `x`."""
    left_half = panel.x.position(x) < 0.55
    return {"align": choose(left_half, "left", "right"), "dx": choose(left_half, 11, -11)}
