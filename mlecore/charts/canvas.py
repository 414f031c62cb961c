"""Collects the panels, controls and read-outs of one chart.

Numbers, arrays and text given to a canvas travel as data and never enter the spec. So a visitor's text cannot become an
expression, and the browser redraws for new data without rebuilding the chart.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mlecore.charts import drag, layout, palette
from mlecore.charts.drag import Control, Spec, Track
from mlecore.charts.expression import Expr, Source, as_expr, calculations, choose, common_source
from mlecore.charts.figure import SETTINGS, Figure, Start, digest, layered
from mlecore.charts.layout import WIDE, WIDTH, ZOOM
from mlecore.charts.panel import Axis, Panel
from mlecore.domains import Domain

_SWATCHES = {
    "line": "M-1,-0.15H1V0.15H-1Z",
    "dashed": "M-1,-0.15H-0.2V0.15H-1ZM0.2,-0.15H1V0.15H0.2Z",
    "dot": "M-0.55,0A0.55,0.55 0 1 0 0.55,0A0.55,0.55 0 1 0 -0.55,0Z",
    "diamond": "M0,-0.75L0.75,0L0,0.75L-0.75,0Z",
    "block": "M-0.7,-0.6H0.7V0.6H-0.7Z",
}
_LONGEST_LABEL = 32


class Canvas:
    """`name` is an identifier that no other chart on the page has. Links store the controls under it."""

    zoom = ZOOM

    def __init__(self, name: str) -> None:
        self.name = name
        self._settings: dict[str, float | str] = {"zoom": 1.0, "reporting": 0.0}
        self._tables: dict[str, dict[str, Any]] = {}
        self._signals: dict[str, str] = {}
        self._axes: list[Spec] = []
        self._marks: list[Spec] = []
        self._pads: list[Spec] = []
        self._panels: list[Panel] = []
        self._controls: list[Control] = []
        self._starts: list[Start] = []
        self._params: list[Spec] = []
        self._readouts: list[tuple[str, Any, Any]] = []
        self._legend: list[tuple[str, str, str]] = []
        self._warning: Expr | None = None

    def value(self, value: Any) -> Expr:
        """A number or text that the browser reads from the data."""
        if isinstance(value, Expr):
            return value
        name = f"v{len(self._settings)}"
        self._settings[name] = value if isinstance(value, str) else float(value)
        return Expr(f"{SETTINGS}.{name}")

    def table(self, **columns: Any) -> list[Expr]:
        """Send arrays of one length, and get an expression for each, in order."""
        name = f"table{len(self._tables)}"
        arrays = np.broadcast_arrays(*map(np.atleast_1d, columns.values()))
        self._tables[name] = {
            column: array.astype(float) if array.dtype.kind in "biuf" else array.astype(str)
            for column, array in zip(columns, arrays, strict=True)
        }
        source = Source({"name": name})
        return [Expr(f"datum.{column}", source) for column in columns]

    def count(self, stop: int) -> Expr:
        """A column of 0, 1, … `stop` − 1 that the browser makes for itself."""
        return Expr("datum.data", Source({"sequence": {"start": 0, "stop": stop}}))

    def sweep(self, track: Track, points: int = 121) -> Expr:
        """A column of evenly spaced values along a panel's `x` or `y`, to draw a curve over."""
        return track.value(self.count(points) / (points - 1))

    def send(self, values: Mapping[str, Any]) -> dict[str, Expr]:
        """Each value as an expression: the arrays as one table, and the rest as single values."""
        arrays = {name: v for name, v in values.items() if not isinstance(v, Expr) and np.ndim(v)}
        columns = dict(zip(arrays, self.table(**arrays), strict=True)) if arrays else {}
        return {name: columns[name] if name in columns else self.value(value) for name, value in values.items()}

    def panel(self, x: Axis, y: Axis, title: Any = None, column: int = 0, height: int = 260) -> Panel:
        """Panels in one column stack up. On a narrow screen they all do, in the order made."""
        self._panels.append(Panel(self, f"panel{len(self._panels)}", x, y, title, column, height))
        return self._panels[-1]

    def control(
        self,
        label: str,
        start: float,
        axis: Axis,
        domain: Domain | None = None,
        slider: bool = True,
        reported: bool = True,
    ) -> Control:
        """A slider along `axis` and a number box. What is typed may lie beyond the axis, but not beyond `domain`.

        Controls that are not `reported` come last. Python and links never hear of them, and new data reset them.
        """
        first = f"start{len(self._controls)}"
        self._settings[first] = float(start)
        label = label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
        track = Track(self.value(axis.low), self.value(axis.high), axis.log)
        control = Control(
            f"{self.name}_{len(self._controls)}", label, Expr(f"{SETTINGS}.{first}"), track, axis.whole, slider
        )
        if reported:
            self._starts.append(Start(first, axis.low, axis.high, axis.whole, domain))
        else:
            control.on({"signal": SETTINGS}, Expr(f"{SETTINGS}.{first}"))
        rule = control.restrict(domain, self.value)
        warning = self.value(f"{label} must be {rule}. The chart keeps its last allowed value.")
        self._warning = choose(control.allowed, "" if self._warning is None else self._warning, warning)
        self._controls.append(control)
        return control

    def button(self, label: str, *moves: tuple[Control, Any]) -> Spec:
        """A button that gives each control its value. Returns the stream of its clicks."""
        param, clicks = drag.button(f"{self.name}_button{len(self._params)}", label)
        self._params.append(param)
        for control, value in moves:
            control.on(clicks, self.value(value))
        return clicks

    def signal(self, name: str, start: Any, *handlers: tuple[Any, Any]) -> Expr:
        """State beside the controls, such as whether a replay is running. A handler is (event stream, new value)."""
        on = [{"events": events, "update": self._use(as_expr(value))} for events, value in handlers]
        self._params.append({"name": name, "value": start, "on": on})
        return Expr(name)

    def readout(self, label: Any, value: Any, name: str | None = None) -> None:
        """A figure in large type above the panels. Tests find it by `name`, which defaults to the label."""
        self._readouts.append((re.sub(r"[^a-z0-9]+", "_", (name or label).lower()).strip("_"), label, value))

    def legend(self, *entries: tuple[str, str, str]) -> None:
        """Each entry is (label, colour, "line" | "dashed" | "dot" | "diamond" | "block")."""
        self._legend += entries

    def label(self, x: Any, y: Any, words: Any, name: str | None = None, **style: Any) -> None:
        """Text at a place given in pixels."""
        defaults = {"fill": palette.INK, "fontSize": 13.5 * ZOOM, "align": "left", "baseline": "middle"}
        words = self.value(words)
        spoken = {"description": choose(words == "", "none", words)} if name else {}
        self.add_mark("text", {"x": as_expr(x), "y": as_expr(y), "text": words} | spoken, defaults | style, name=name)

    def add_axes(self, name: str, encoding: Spec) -> None:
        layer = {"data": {"name": SETTINGS}, "transform": [{"filter": "false"}], "mark": "point"}
        self._axes.append(layer | {"name": f"axes_of_{name}", "encoding": encoding})

    def add_mark(
        self, kind: str, channels: dict[str, Expr], style: Spec, clip: str | None = None, name: str | None = None
    ) -> None:
        self._marks.append(self._layer(kind, channels, style | ({"clip": drag.clip(clip)} if clip else {}), name))

    def pad(self, name: str, kind: str, channels: dict[str, Expr], style: Spec) -> str:
        """A mark above all others that feels the pointer."""
        self._pads.append(drag.sensitive(self._layer(kind, channels, style, name)))
        return name

    def figure(self, description: str) -> Figure:
        """`description` says what the chart shows, for those who cannot see it."""
        header = self._draw_legend(self._draw_readouts())
        places = layout.place(self._panels, header, self.value)
        if self._warning is not None:
            bottom = places["height"] = places["height"] + layout.FOOTER * ZOOM
            self.label(0, bottom - 9 * ZOOM, self._warning, "warning", fontWeight=600, limit=WIDTH)
        params = [{"name": name, "expr": self._use(value)} for name, value in places.items()]
        params += [param for control in self._controls for param in control.params(self._use)] + self._params
        if self._controls:
            params += [
                drag.guards([pad["name"] for pad in self._pads]),
                drag.reporter(self._controls[: len(self._starts)]),
            ]
        basics = {
            SETTINGS: f"data('{SETTINGS}')[0]",
            # As large as asked, if the window has room.
            "zoom": f"max(1, min({SETTINGS}.zoom, width / 760, windowSize()[1] / 660))",
            "wide": f"width >= {layout.NARROWEST_WIDE}",
            "restart": f"{SETTINGS}.token",
            "reporting": f"{SETTINGS}.reporting",
        }
        params = [{"name": name, "expr": code} for name, code in (basics | self._signals).items()] + params
        spec = layered(self._axes + self._marks + self._pads, params)
        settings = self._settings | {
            "token": digest([(self._settings[s.setting], s.low, s.high) for s in self._starts])
        }
        return Figure(self.name, description, spec, self._tables, settings, tuple(self._starts))

    def _use(self, value: Expr) -> str:
        self._signals |= value.signals | (value.source.signals if value.source else {})
        return value.text

    def _layer(self, kind: str, channels: dict[str, Expr], style: Spec, name: str | None) -> Spec:
        live = [value for value in style.values() if isinstance(value, Expr)]
        source = common_source(*channels.values(), *live) or Source({"name": SETTINGS})
        mark = {key: {"expr": self._use(value)} if isinstance(value, Expr) else value for key, value in style.items()}
        encoding: Spec = {channel: {"value": {"expr": self._use(value)}} for channel, value in channels.items()}
        transform = [*source.transform, *calculations(*channels.values(), *live)]
        if group := encoding.pop("group", None):
            transform.append({"calculate": group["value"]["expr"], "as": "line"})
            encoding["detail"] = {"field": "line", "type": "nominal"}
        mark |= {"type": kind, "aria": "description" in encoding}
        layer = {"data": source.data, "transform": transform, "mark": mark, "encoding": encoding}
        return layer | ({"name": name} if name else {})

    def _draw_readouts(self) -> Expr:
        """Returns the height that they take."""
        count = len(self._readouts)
        across = choose(WIDE, max(count, 4), 2)
        for index, (name, label, value) in enumerate(self._readouts):
            left, top = index % across * WIDTH / across, np.floor(index / across) * layout.READOUT_HEIGHT * ZOOM
            limit = WIDTH / across - 8
            self.label(left, top + 9 * ZOOM, label, f"label_{name}", fontSize=12.5 * ZOOM, limit=limit, opacity=0.85)
            size = choose(WIDE, 19, 16) * ZOOM
            self.label(left, top + 29 * ZOOM, value, f"readout_{name}", fontSize=size, fontWeight=600, limit=limit)
        return np.ceil(count / across) * layout.READOUT_HEIGHT * ZOOM

    def _draw_legend(self, top: Expr) -> Expr:
        """Returns where it ends."""
        if not self._legend:
            return top
        labels, colours, kinds = zip(*self._legend, strict=True)
        (wide_left, wide_row), (left, row) = (layout.legend_places(labels, wide) for wide in (True, False))
        shapes: Sequence[str] = [_SWATCHES[kind] for kind in kinds]
        words, colour, shape, *places = self.table(
            words=labels, colour=colours, shape=shapes, wide_left=wide_left, left=left, wide_row=wide_row, row=row
        )
        x = ZOOM * choose(WIDE, *places[:2])
        y = top + ZOOM * layout.LEGEND_ROW * (choose(WIDE, *places[2:]) + 0.5)
        style = {"shape": shape, "fill": colour, "size": 300 * ZOOM**2, "opacity": 1, "strokeWidth": 0}
        self.add_mark("point", {"x": x + 9 * ZOOM, "y": y}, style)
        self.label(x + 23 * ZOOM, y, words, "legend", fontSize=12.5 * ZOOM)
        rows = choose(WIDE, self.value(wide_row[-1] + 1), self.value(row[-1] + 1))
        return top + ZOOM * (layout.LEGEND_ROW * rows + 4)
