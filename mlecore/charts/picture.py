"""A chart that is not dragged: described as plain series, and drawn with Altair's classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlecore.charts import palette
from mlecore.charts.panel import Axis

if TYPE_CHECKING:
    import altair as alt

Role = Literal["data", "guess", "maximum", "rival", "extra", "ink"]
Shape = Literal["line", "area", "dots", "path", "bars", "vertical", "horizontal", "spans", "text"]

_COLOURS = {
    "data": palette.DATA,
    "guess": palette.GUESS,
    "maximum": palette.MAXIMUM,
    "rival": palette.RIVAL,
    "extra": palette.EXTRA,
    "ink": palette.INK,
}
_DASHES = {"rival": palette.DASHED, "extra": palette.DOTTED}
_MARKS: dict[str, dict[str, Any]] = {
    "line": {"type": "line", "strokeWidth": 2.2},
    "path": {"type": "line", "point": True},
    "area": {"type": "area", "opacity": 0.2},
    "dots": {"type": "point", "filled": True, "size": 45, "opacity": 0.85},
    "bars": {"type": "rect", "opacity": 0.45},
    "vertical": {"type": "rule", "strokeWidth": 1.5, "strokeDash": palette.DASHED},
    "horizontal": {"type": "rule"},
    "spans": {"type": "rule", "strokeWidth": 3},
    "text": {"type": "text", "fontSize": 12},
}


@dataclass(frozen=True)
class Series:
    """Something to draw, with a key in the legend if it has a `label`.

    "bars" have one more x than y. They, an "area" and "spans" reach from `base` to y. Points with the same `group`
    make one line, or share one piece of text.
    """

    label: str
    role: Role
    x: ArrayLike = 0.0
    y: ArrayLike | None = None
    shape: Shape = "line"
    base: ArrayLike = 0.0
    group: ArrayLike = 0
    style: dict[str, Any] = field(default_factory=dict)

    @property
    def colour(self) -> str:
        return _COLOURS[self.role]

    def frame(self) -> pd.DataFrame:
        x = np.atleast_1d(np.asarray(self.x, dtype=float))
        gap = 0.04 * np.diff(x) if self.shape == "bars" else None
        across = {"x": x} if gap is None else {"x": x[:-1] + gap, "x2": x[1:] - gap}
        columns = across | {"y": 0.0 if self.y is None else self.y, "base": self.base, "group": self.group}
        frame = pd.DataFrame(dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True)))
        return frame[np.isfinite(frame["y"])].assign(series=self.label).reset_index(names="order")


@dataclass(frozen=True)
class Picture:
    """An axis is given whole, or by its title alone, in which case it holds every series."""

    title: str
    x: Axis | str
    y: Axis | str
    series: Sequence[Series]
    height: int = 260

    @property
    def axes(self) -> tuple[Axis, Axis]:
        x, y = self.x, self.y
        if isinstance(x, str):
            x = Axis.around(x, np.hstack([s.x for s in self.series if s.shape != "horizontal"]), 0.03)
        if isinstance(y, str):
            y = Axis.around(y, np.hstack([s.y for s in self.series if s.y is not None]))
        return x, y

    def chart(self) -> alt.LayerChart:
        # Altair is slow to import, and most pages draw nothing with it.
        import altair as alt

        x, y = self.axes
        keys = {series.label: series.colour for series in self.series if series.label}
        legend = alt.Legend(title=None, orient="top", columns=_columns([*keys]), symbolOpacity=1, labelLimit=220)
        layers = []
        for series in self.series:
            channels: dict[str, Any] = {}
            for name, channel, axis, skipped in (("x", alt.X, x, "horizontal"), ("y", alt.Y, y, "vertical")):
                scale = alt.Scale(domain=[axis.low, axis.high], type="log" if axis.log else "linear", nice=False)
                guide = alt.Axis(
                    title=axis.title, grid=False, format=axis.tick_format(), tickCount=5, tickMinStep=int(axis.whole)
                )
                if series.shape != skipped:
                    channels[name] = channel(f"{name}:Q", scale=scale, axis=None if axis.title is None else guide)
            if series.label:
                channels["color"] = alt.Color(
                    "series:N", scale=alt.Scale(domain=[*keys], range=[*keys.values()]), legend=legend
                )
            extra = {
                "bars": {"x2": "x2", "y2": "base"},
                "area": {"y2": "base"},
                "spans": {"y2": "base"},
                "text": {"text": "group:N"},
                "line": {"detail": "group:N", "order": "order:Q"},
                "path": {"order": "order:Q"},
            }
            mark: dict[str, Any] = _MARKS[series.shape] | {
                "color": series.colour,
                "clip": True,
                "tooltip": False,
                "aria": False,
            }
            mark |= {"strokeDash": _DASHES[series.role]} if series.role in _DASHES and series.shape == "line" else {}
            layer = alt.Chart(series.frame(), mark=alt.MarkDef(**mark | series.style))
            layers.append(layer.encode(**channels, **extra.get(series.shape, {})))
        description = f"{self.title}: {y.title} against {x.title or 'the groups'}."
        return alt.LayerChart(layer=layers, title=self.title, description=description, width=380, height=self.height)


def _columns(labels: Sequence[str]) -> int:
    """As many of a legend's columns as fit a phone, which has room for about 46 letters."""
    widths = [len(label) + 4 for label in labels]
    return next((k for k in (3, 2) if sum(max(widths[at::k], default=0) for at in range(k)) <= 46), 1)
