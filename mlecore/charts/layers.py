"""The layers of one chart, and the data that they read.

Numbers, arrays and text given here travel as data and never enter the spec. So a visitor's text cannot become an
expression, and the browser redraws for new data without rebuilding the chart.
"""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np

from mlecore.charts import drag, palette
from mlecore.charts.drag import Held, Spec, Track
from mlecore.charts.expression import Expr, Source, as_expr, calculations, choose, common_source
from mlecore.charts.figure import SETTINGS

ZOOM = Expr("zoom")


class Layers:
    zoom = ZOOM
    #: Whether the answers have been revealed.
    shown: Held

    def __init__(self) -> None:
        self._settings: dict[str, float | str] = {"zoom": 1.0}
        self._tables: dict[str, dict[str, Any]] = {}
        self._signals: dict[str, str] = {}
        self._axes: list[Spec] = []
        self._marks: list[Spec] = []
        self._pads: list[Spec] = []
        self._conditions: list[Expr] = []
        self._additions: list[drag.Addition] = []

    def add_later(self, target: Spec, addition: Spec) -> Spec:
        """`addition` is Vega that Vega-Lite's schema does not allow, so `target` gets it only with the handlers."""
        self._additions.append((target, addition))
        return target

    def value(self, value: Any) -> Expr:
        """A number or text that the browser reads from the data."""
        if isinstance(value, Expr):
            return value
        name = f"v{len(self._settings)}"
        self._settings[name] = value if isinstance(value, str) else float(value)
        return Expr(f"{SETTINGS}.{name}")

    def table(self, **columns: Any) -> list[Expr]:
        """Send arrays, broadcast together and flattened, and get an expression for each, in order."""
        name = f"table{len(self._tables)}"
        arrays = map(np.ravel, np.broadcast_arrays(*columns.values()))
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

    @contextmanager
    def when(self, condition: Any) -> Iterator[None]:
        """What is drawn here exists only while the condition holds."""
        self._conditions.append(as_expr(condition))
        yield
        self._conditions.pop()

    def answer(self) -> AbstractContextManager[None]:
        """What is drawn here gives the game away, and so can be held back: in discovery, and from an audience."""
        return self.when(self.shown)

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
        self._marks.append(layer := self._layer(kind, channels, style, name))
        if clip:
            self.add_later(layer["mark"], {"clip": drag.clip(clip)})

    def pad(self, name: str, kind: str, channels: dict[str, Expr], style: Spec) -> str:
        """A mark above all others that feels the pointer."""
        self._pads.append(drag.sensitive(self._layer(kind, channels, style, name)))
        return name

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
