"""Collects the panels, controls and read-outs of one chart.

Numbers, arrays and text given to a canvas travel as data and never enter the spec. So a visitor's text cannot become an
expression, and the browser redraws for new data without rebuilding the chart.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from mlecore.charts import drag, layout, palette, text
from mlecore.charts.drag import Control, Held, Spec, Switch, Track
from mlecore.charts.expression import Expr, Source, as_expr, calculations, choose, common_source
from mlecore.charts.figure import SETTINGS, SHOWN, Figure, Part, Start, layered
from mlecore.charts.heading import Key, Readout, draw_heading
from mlecore.charts.layout import WIDTH, ZOOM
from mlecore.charts.panel import Axis, Panel
from mlecore.domains import Domain

H = TypeVar("H", bound=Held)

_LONGEST_LABEL = 32


class Canvas:
    """`name` is an identifier that no other chart on the page has. Links store the controls under it.

    With `discovery`, whatever is drawn as an `answer` waits until the learner has committed to a guess.
    """

    zoom = ZOOM

    def __init__(self, name: str, discovery: bool = False) -> None:
        self.name = name
        self._settings: dict[str, float | str] = {"zoom": 1.0}
        self._tables: dict[str, dict[str, Any]] = {}
        self._signals: dict[str, str] = {}
        self._axes: list[Spec] = []
        self._marks: list[Spec] = []
        self._pads: list[Spec] = []
        self._panels: list[Panel] = []
        self._parts: dict[str, Part] = {}
        self._held: dict[str, list[Held]] = {}
        self._params: list[Spec] = []
        self._readouts: list[Readout] = []
        self._legend: list[Key] = []
        self._warning: Expr | None = None
        self._conditions: list[Expr] = []
        self.shown = self.held(Part(SHOWN, in_links=discovery), not discovery)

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
        part: Part | None = None,
    ) -> Control:
        """A slider along `axis` and a number box. What is typed may lie beyond the axis, but not beyond `domain`."""
        label = label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
        track = Track(self.value(axis.low), self.value(axis.high), axis.log)
        name, first = self._next(start)
        control = Control(name, label, Expr(f"{SETTINGS}.{first}"), track, axis.whole, slider)
        rule = control.restrict(domain, self.value)
        warning = self.value(f"{label} must be {rule}. The chart keeps its last allowed value.")
        self._warning = choose(control.allowed, "" if self._warning is None else self._warning, warning)
        return self._keep(control, part or Part(self.name), Start(first, axis.low, axis.high, axis.whole, domain))

    def switch(self, part: Part, label: str, start: bool = False) -> Switch:
        name, first = self._next(start)
        return self._keep(Switch(name, Expr(f"{SETTINGS}.{first}"), label), part, Start(first, 0, 1, True, None))

    def held(self, part: Part, start: float, most: float = 1) -> Held:
        """A whole number with no control of its own."""
        name, first = self._next(start)
        return self._keep(Held(name, Expr(f"{SETTINGS}.{first}")), part, Start(first, 0, most, True, None))

    def _next(self, start: float) -> tuple[str, str]:
        """The name for one more held value, and that of the setting with its first value."""
        count = sum(map(len, self._held.values()))
        self._settings[f"start{count}"] = float(start)
        return f"{self.name}_{count}", f"start{count}"

    def _keep(self, value: H, part: Part, start: Start) -> H:
        part = self._parts.get(part.name, part)
        value.join(Expr(f"token_{part.name}"), len(part.starts))
        self._parts[part.name] = replace(part, starts=(*part.starts, start))
        self._held.setdefault(part.name, []).append(value)
        return value

    @contextmanager
    def when(self, condition: Any) -> Iterator[None]:
        """What is drawn here exists only while the condition holds."""
        self._conditions.append(as_expr(condition))
        yield
        self._conditions.pop()

    def answer(self) -> AbstractContextManager[None]:
        """What is drawn here gives the game away, and so can be held back: in discovery, and from an audience."""
        return self.when(self.shown)

    def button(self, label: str, *moves: tuple[Held, Any], phase: str = "") -> Spec:
        """A button that gives each value its new one. Returns the stream of its clicks.

        The page's style sheet shows one whose `phase` is "before" or "after" only on that side of the reveal.
        """
        param, clicks = drag.button(f"{self.name}_button{len(self._params)}_{phase}", label)
        self._params.append(param)
        for held, value in moves:
            held.on(clicks, self.value(value))
        return clicks

    def signal(self, name: str, start: Any, *handlers: tuple[Any, Any]) -> Expr:
        """State beside the controls, such as whether a replay is running. A handler is (event stream, new value)."""
        on = [{"events": events, "update": self.use(as_expr(value))} for events, value in handlers]
        self._params.append({"name": name, "value": start, "on": on})
        return Expr(name)

    def readout(self, label: Any, value: Any, name: str | None = None) -> None:
        """A figure in large type above the panels. Tests find it by `name`, which defaults to the label."""
        name = re.sub(r"[^a-z0-9]+", "_", (name or label).lower()).strip("_")
        self._readouts.append(Readout(name, label, value, self._is_answer))

    def legend(self, *entries: tuple[str, str, str]) -> None:
        """Each entry is (label, colour, "line" | "dashed" | "dot" | "diamond" | "block")."""
        self._legend += [Key(*entry, self._is_answer) for entry in entries]

    @property
    def _is_answer(self) -> bool:
        return any(condition is self.shown for condition in self._conditions)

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
        header = draw_heading(self, self._readouts, self._legend, len({panel.column for panel in self._panels}))
        footer = layout.FOOTER * ZOOM * (self._warning is not None)
        places = layout.place(self._panels, header, footer, self.value)
        if self._warning is not None:
            self.label(0, places["height"] - 9 * ZOOM, self._warning, "warning", fontWeight=600, limit=WIDTH)
        params = [{"name": name, "expr": self.use(value)} for name, value in places.items()]
        params += self._state_params() + self._params + [drag.ROOM]
        if self._warning is not None:
            params.append(drag.guards([pad["name"] for pad in self._pads]))
        basics = {
            SETTINGS: f"data('{SETTINGS}')[0]",
            # As large as asked, if the window has room.
            "zoom": f"max(1, min({SETTINGS}.zoom, width / 760, windowSize()[1] / 600))",
            "wide": f"width >= {layout.NARROWEST_WIDE}",
            **{f"token_{name}": f"{SETTINGS}.token_{name}" for name in self._parts},
        }
        params = [{"name": name, "expr": code} for name, code in (basics | self._signals).items()] + params
        spec = layered(self._axes + self._marks + self._pads, params)
        settings = self._settings | {f"token_{name}": "" for name in self._parts}
        settings |= {f"reported_{name}": 0.0 for name in self._parts}
        return Figure(self.name, description, spec, self._tables, settings, self._parts)

    def _state_params(self) -> list[Spec]:
        """The held values, which the page reads from an unseen mark, and Python from a selection when it asks."""
        states = {
            name: text.join(
                f"{name}|", Expr(f"token_{name}"), "|", Expr(f"[{', '.join(f'+{v.text}' for v in values)}]"), ";"
            )
            for name, values in self._held.items()
        }
        unseen = {"x": as_expr(0), "y": as_expr(0), "text": text.join(*states.values())}
        self.add_mark("text", unseen, {"fontSize": 0, "opacity": 0}, name="state")
        asked = text.join(*(choose(Expr(f"{SETTINGS}.reported_{name}"), state, "") for name, state in states.items()))
        params = [param for values in self._held.values() for value in values for param in value.params(self.use)]
        return [*params, drag.reporter(self.use(asked))]

    def use(self, value: Expr) -> str:
        """The text of an expression, once the signals that it needs are declared."""
        self._signals |= value.signals | (value.source.signals if value.source else {})
        return value.text

    def _layer(self, kind: str, channels: dict[str, Expr], style: Spec, name: str | None) -> Spec:
        live = [value for value in style.values() if isinstance(value, Expr)]
        source = common_source(*channels.values(), *live) or Source({"name": SETTINGS})
        mark = {key: {"expr": self.use(value)} if isinstance(value, Expr) else value for key, value in style.items()}
        encoding: Spec = {channel: {"value": {"expr": self.use(value)}} for channel, value in channels.items()}
        conditions = [{"filter": self.use(condition)} for condition in self._conditions]
        transform = [*conditions, *source.transform, *calculations(*channels.values(), *live)]
        if conditions and any("aggregate" in step for step in source.transform):
            # Filtering first would part this mark's sums from the others', and they would be added up twice.
            transform = transform[len(conditions) :] + conditions
        if group := encoding.pop("group", None):
            transform.append({"calculate": group["value"]["expr"], "as": "line"})
            encoding["detail"] = {"field": "line", "type": "nominal"}
        mark |= {"type": kind, "aria": "description" in encoding}
        layer = {"data": source.data, "transform": transform, "mark": mark, "encoding": encoding}
        return layer | ({"name": name} if name else {})
