"""A pair of axes on a canvas, and the marks that can be drawn on it.

Wherever a mark takes a coordinate or a style it takes a number, an array (one mark per element) or an `Expr`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecore.charts import palette
from mlecore.charts.drag import POINTER_X, POINTER_Y, Control, Spec, Track
from mlecore.charts.expression import Expr, as_expr, choose, joined, vega
from mlecore.charts.layers import Layers

# SVG cannot draw infinite coordinates, so marks stop this many panel sizes outside the panel.
_FARTHEST = 30
# Dots in one path do not darken each other, so several paths are needed to show where they crowd.
BATCHES = 10

Convert = Callable[[Expr], Any]


def _same(place: Expr) -> Expr:
    return place


@dataclass(frozen=True)
class Axis:
    """`title=None` leaves the axis undrawn. `whole` keeps its ticks on whole numbers."""

    title: Any
    low: float
    high: float
    log: bool = False
    whole: bool = False

    @classmethod
    def around(cls, title: str | None, values: Any, margin: float = 0.05, whole: bool = False) -> Axis:
        """An axis that holds the finite `values`, with room to spare."""
        finite = np.asarray(values, dtype=float)
        finite = finite[np.isfinite(finite)]
        low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
        room = margin * (high - low) or 0.1 * abs(high) or 1.0
        return cls(title, float(low - room), float(high + room), whole=whole)

    @property
    def origin(self) -> Any:
        """What its labels call 0."""
        return 0.0

    def tick_format(self) -> Any:
        size = max(abs(self.low), abs(self.high))
        extreme = not 1e-3 < size < 1e7 and self.high - self.low > 1e-3 * size
        return ".4~e" if extreme and not self.log else ".14~g"

    def label_length(self) -> int:
        """About how many characters the longest tick label has."""
        step = 10.0 ** math.floor(math.log10((self.high - self.low) / 3))
        if self.log and self.low < 1e-6 < self.high:
            return len("0.000001") + 1
        ticks = (self.low, self.high) if self.log else (self.low // step * step, (self.high // step - 1) * step)
        pattern = ".1g" if self.log else ".1e" if self.tick_format() == ".4~e" else ".14g"
        return max(3, *(len(format(tick, pattern)) for tick in ticks)) + 1


class Panel:
    def __init__(self, canvas: Layers, name: str, x: Axis, y: Axis, title: Any, column: int, height: int) -> None:
        self.canvas, self.name, self.x_axis, self.y_axis = canvas, name, x, y
        self.column, self.wanted_height, self.has_title = column, height, title is not None
        self.left, self.top, self.width, self.height = (
            Expr(f"{name}_{part}") for part in ("left", "top", "width", "height")
        )
        self.x, self.y = (Track(canvas.value(axis.low), canvas.value(axis.high), axis.log) for axis in (x, y))
        canvas.add_axes(name, {"x": self._encoding("x", x, self.x), "y": self._encoding("y", y, self.y)})
        if title is not None:
            left = Expr(f"{name}_edge")
            limit = self.left + self.width - left
            canvas.label(left, self.top - 16 * canvas.zoom, title, fontWeight=600, limit=limit)

    def line(self, x: Any, y: Any, colour: Any, group: Any = None, **style: Any) -> None:
        """Points joined in the order given, one line for each `group`."""
        self._mark("line", {"x": x, "y": y, "group": group}, {"stroke": colour, "strokeWidth": 2.5} | style)

    def polygons(self, x: Any, y: Any, colour: Any, group: Any = None, **style: Any) -> None:
        defaults = {"fill": colour, "fillOpacity": 0.2, "strokeWidth": 0, "interpolate": "linear-closed"}
        self._mark("line", {"x": x, "y": y, "group": group}, defaults | style)

    def area(self, x: Any, y: Any, colour: Any, y2: Any = 0, **style: Any) -> None:
        defaults = {"fill": colour, "opacity": 0.18, "orient": "vertical"}
        self._mark("area", {"x": x, "y": y, "y2": y2}, defaults | style)

    def segments(self, x: Any, y: Any, x2: Any, y2: Any, colour: Any, **style: Any) -> None:
        self._mark("rule", {"x": x, "y": y, "x2": x2, "y2": y2}, {"stroke": colour, "strokeWidth": 1.5} | style)

    def vertical(self, x: Any, colour: Any, **style: Any) -> None:
        self.segments(x, self.y.low, x, self.y.high, colour, **style)

    def horizontal(self, y: Any, colour: Any, **style: Any) -> None:
        self.segments(self.x.low, y, self.x.high, y, colour, **style)

    def rectangles(self, x: Any, y: Any, x2: Any, y2: Any, colour: Any, **style: Any) -> None:
        self._mark(
            "rect", {"x": x, "y": y, "x2": x2, "y2": y2}, {"fill": colour, "opacity": 0.45, "pinned": True} | style
        )

    def dots(self, x: Any, y: Any, colour: Any, pinned: bool = False, **style: Any) -> None:
        """`pinned` dots stay on the panel's edge when their place is beyond it."""
        defaults = {"fill": colour, "filled": True, "size": 45, "opacity": 1, "strokeWidth": 0}
        self._mark("point", {"x": x, "y": y}, defaults | style | {"pinned": pinned})

    def cloud(self, x: Any, y: Any, colour: str, diameter: float, opacity: float, first: Expr | None = None) -> None:
        """Many dots, or the `first` few, drawn as a few paths: a thousand marks would slow every frame."""
        if isinstance(x, Expr):
            batch = Expr("datum.batch", x.source)
        else:
            x, y, batch = self.canvas.table(x=x, y=y, batch=np.arange(len(x)) % BATCHES)
        dot = vega("'M' + round(4 * {}) / 4 + ',' + round(4 * {}) / 4 + 'h0.01'", *self.pixels(x, y))
        width = self.canvas.value(diameter) * self.canvas.zoom
        pen = {
            "stroke": colour,
            # Round ends are slow to paint, and a small dot's shape cannot be seen.
            "strokeCap": choose(width < 5, "square", "round"),
            "strokeWidth": width,
            "strokeOpacity": self.canvas.value(opacity),
        }
        # The style sheet gives a cloud that stays still a layer of its own, so that it is not painted in every frame.
        is_still = first is None and dot.source is not None and not dot.source.transform
        self._shapes(joined(dot, batch, first), pen, name=f"{self.name}_cloud" if is_still else None)

    def strokes(self, x: Any, y: Any, x2: Any, y2: Any, colour: str, **style: Any) -> None:
        """Many segments that move, drawn as one path. They stop at the panel's edges."""
        piece = vega("'M' + {} + ',' + {} + 'L' + {} + ',' + {}", *self.pixels(x, y), *self.pixels(x2, y2))
        self.path(piece, stroke=colour, **style)

    def path(self, piece: Expr, batch: Any = 0, clipped: bool = False, **style: Any) -> None:
        """For each value of `batch`, one SVG path from the pieces in its rows, which are in pixels."""
        self._shapes(joined(piece, as_expr(batch)), style, clipped)

    def _shapes(self, shape: Expr, style: Spec, clipped: bool = False, name: str | None = None) -> None:
        # A shape of size 4 is drawn at its own scale.
        style = {"shape": choose(shape == "", "M0,0", shape), "size": 4, "opacity": 1} | style
        self.canvas.add_mark("point", {"x": as_expr(0), "y": as_expr(0)}, style, self.name if clipped else None, name)

    def pixels(self, x: Any, y: Any, pinned: bool = True) -> tuple[Expr, Expr]:
        return self._pixel("x", self.canvas.value(x), pinned), self._pixel("y", self.canvas.value(y), pinned)

    def text(self, x: Any, y: Any, text: Any, **style: Any) -> None:
        defaults = {"fill": palette.INK, "fontSize": 12 * self.canvas.zoom, "baseline": "middle"}
        self._mark("text", {"x": x, "y": y, "text": text}, defaults | style | {"pinned": True})

    def clear_text(self, x: Any, y: Any, text: Any, **style: Any) -> None:
        """Text that stays readable where a line crosses it."""
        self.text(x, y, text, stroke=Expr("background"), strokeWidth=4, strokeJoin="round", **style)
        self.text(x, y, text, **style)

    def guess_marker(self, x: Any, y: Any, colour: str = palette.GUESS, **style: Any) -> None:
        ring = {"size": 190 * self.canvas.zoom, "stroke": Expr("background"), "strokeWidth": 2}
        self.dots(x, y, colour, pinned=True, **(ring | style))

    def peak_marker(self, x: Any, y: Any) -> None:
        with self.canvas.answer():
            self.guess_marker(x, y, palette.MAXIMUM, shape="diamond", size=520 * self.canvas.zoom)

    def drag(self, x: Control | None = None, y: Control | None = None, through: Convert = _same) -> None:
        """Let the controls follow a press or drag anywhere on the panel. Call it after drawing.

        `through` turns a place on the axis into the control's value, where they are in different units.
        """
        cursor = "crosshair" if x is not None and y is not None else "ns-resize" if x is None else "ew-resize"
        self._follow(self.pad(cursor), x, y, through)

    def pad(self, cursor: str, kind: str = "pad") -> str:
        """Cover the panel with a mark that feels the pointer, and give its name."""
        corners = {"x": self.left, "y": self.top, "x2": self.left + self.width, "y2": self.top + self.height}
        return self.canvas.pad(f"{self.name}_{kind}", "rect", corners, {"opacity": 0, "cursor": cursor})

    def grip(self, name: str, x: Any, y: Any, colour: str, cursor: str = "grab") -> str:
        """A dot that can be picked up. Gives its name, for `drag.dragged`."""
        # The faint ring is there to be hit by a finger.
        style = {"fill": colour, "stroke": colour, "strokeOpacity": 0.25, "strokeWidth": 18, "cursor": cursor}
        place = dict(zip("xy", self.pixels(x, y), strict=True))
        return self.canvas.pad(name, "point", place, style | {"size": 170 * self.canvas.zoom, "opacity": 1})

    def handle(self, x: Control, y: Control, colour: str) -> None:
        """A dot whose place is the value of two controls."""
        self._follow(self.grip(f"{x.text}_pad", x, y, colour), x, y)

    @property
    def pointer(self) -> tuple[Expr, Expr]:
        """Where the pointer is, in the units of the axes."""
        return self.x.value((POINTER_X - self.left) / self.width), self.y.value(
            1 - (POINTER_Y - self.top) / self.height
        )

    def _follow(self, pad: str, x: Control | None, y: Control | None, through: Convert = _same) -> None:
        for control, place in zip((x, y), self.pointer, strict=True):
            if control is not None:
                control.follow(pad, through(place))

    def _pixel(self, direction: str, value: Expr, pinned: bool) -> Expr:
        low, high = (0, 1) if pinned else (-_FARTHEST, _FARTHEST)
        if direction == "x":
            return self.left + self.width * np.clip(self.x.position(value), low, high)
        return (self.top + self.height) - self.height * np.clip(self.y.position(value), low, high)

    def _mark(self, kind: str, channels: dict[str, Any], style: Spec) -> None:
        """A `pinned` mark stops at the panel's edges. Any other is clipped there, which costs more in each frame."""
        pinned = style.pop("pinned", False)
        arrays = {name: value for name, value in style.items() if isinstance(value, np.ndarray)}
        sent = self.canvas.send({name: value for name, value in channels.items() if value is not None} | arrays)
        style = style | {name: sent.pop(name) for name in arrays}
        if kind != "text":
            # A browser gives each mark with an opacity a layer of its own, which a translucent paint does not need.
            opacity, paints = style.get("opacity", 1), ("fillOpacity", "strokeOpacity")
            style |= {paint: opacity * style[paint] if paint in style else opacity for paint in paints} | {"opacity": 1}
        for name in sent.keys() & {"x", "x2", "y", "y2"}:
            sent[name] = self._pixel(name[0], sent[name], pinned)
        self.canvas.add_mark(kind, sent, style, clip=None if pinned else self.name)

    def _encoding(self, direction: str, axis: Axis, track: Track) -> Spec:
        value, across = self.canvas.value, direction == "x"
        left, top, width, height = self.left.text, self.top.text, self.width.text, self.height.text
        ends = (left, f"{left} + {width}") if across else (f"{top} + {height}", top)
        scale = {
            "domain": [{"expr": self.canvas.use(end - value(axis.origin))} for end in (track.low, track.high)],
            "range": [{"expr": end} for end in ends],
            "nice": False,
        } | ({"type": "log"} if axis.log else {"zero": False})
        encoding = {"field": direction, "type": "quantitative", "scale": scale, "axis": None}
        if axis.title is None:
            return encoding
        spacing = value(max(56, 12 * axis.label_length()) if across else 42).text
        label = f"datum.value == 0 ? '0' : format(datum.value, {self.canvas.use(value(axis.tick_format()))})"
        guide: Spec = {
            "orient": "bottom" if across else "left",
            "offset": {"expr": f"{top} + {height} - height" if across else f"-{left}"},
            "tickCount": {"expr": f"max(2, {width if across else height} / {spacing} / zoom)"},
            "labelExpr": f"datum.label == '' ? '' : {label}",
            "titleLimit": {"expr": width if across else f"{height} + 50"},
        }
        guide |= {"tickMinStep": 1} if axis.whole else {}
        return encoding | {
            "axis": self.canvas.add_later(guide, {"title": {"expr": self.canvas.use(value(axis.title))}})
        }
