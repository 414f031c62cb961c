"""A picture as plain SVG, for a document that must stand alone and run no script."""

from collections.abc import Iterator
from html import escape

import numpy as np
import pandas as pd

from mlecore.charts import palette
from mlecore.charts.panel import Axis
from mlecore.charts.picture import Picture, Series
from mlecore.domains import Floats
from mlecore.formatting import number

_WIDTH, _LEFT, _BOTTOM, _LINE = 460, 64, 42, 16


def svg(picture: Picture) -> str:
    keys = {series.label: series.colour for series in picture.series if series.label}
    (x, y), top, height = picture.axes, _LINE * (len(keys) + 2), max(picture.height, 180)
    title = escape(picture.title)
    marks = "".join(mark for series in picture.series for mark in _marks(series, x, y, height))
    legend = (
        f'<text x="{_LEFT}" y="{_LINE * row}"><tspan fill="{colour}">■</tspan> {escape(label)}</text>'
        for row, (label, colour) in enumerate(keys.items(), 2)
    )
    return (
        f'<svg role="img" viewBox="0 0 {_LEFT + _WIDTH + 24} {top + height + _BOTTOM}" font-size="12">'
        f'<title>{title}</title><text x="{_LEFT}" y="13" font-weight="bold">{title}</text>'
        f'{"".join(legend)}<g transform="translate({_LEFT} {top})">{"".join(_axes(x, y, height))}'
        f'<svg width="{_WIDTH}" height="{height}">{marks}</svg></g></svg>'
    )


def _share(axis: Axis, values: object) -> Floats:
    low, high, at = (np.log(x) if axis.log else x for x in (axis.low, axis.high, np.asarray(values, dtype=float)))
    return np.clip((at - low) / (high - low), -10, 10)


def _ticks(axis: Axis) -> list[tuple[float, str]]:
    """Round values, each with its place along the axis."""
    if axis.log:
        values, digits = 10.0 ** np.arange(np.ceil(np.log10(axis.low)), np.log10(axis.high)), 4
    else:
        rough = max((axis.high - axis.low) / 6, float(axis.whole))
        step = min(size for size in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if size >= rough)
        values = step * np.arange(np.ceil(axis.low / step), np.floor(axis.high / step) + 1)
        digits = max(4, 2 + int(np.log10(max(abs(axis.low), abs(axis.high)) / step)))
    return [(float(_share(axis, value)), number(value, digits)) for value in values] if axis.title else []


def _axes(x: Axis, y: Axis, height: int) -> Iterator[str]:
    yield f'<path d="M0 0V{height}H{_WIDTH}" fill="none" stroke="{palette.INK}"/>'
    for share, text in _ticks(x):
        yield f'<text x="{share * _WIDTH:.1f}" y="{height + 16}" text-anchor="middle">{text}</text>'
    for share, text in _ticks(y):
        yield f'<text x="-6" y="{(1 - share) * height + 4:.1f}" text-anchor="end">{text}</text>'
    yield f'<text x="{_WIDTH / 2}" y="{height + 35}" text-anchor="middle">{escape(x.title or "")}</text>'
    yield f'<text transform="rotate(-90)" x="{-height / 2}" y="-52" text-anchor="middle">{escape(y.title or "")}</text>'


def _marks(series: Series, across: Axis, up: Axis, height: int) -> Iterator[str]:
    rows, style, colour = series.frame(), series.style, series.colour
    rows = rows.assign(
        **{name: (_WIDTH * _share(across, rows[name])).round(1) for name in ("x", "x2") if name in rows},
        **{name: (height * (1 - _share(up, rows[name]))).round(1) for name in ("y", "base")},
    )
    dashes = " ".join(map(str, style.get("strokeDash", ()))) or "none"
    stroke = f'fill="none" stroke="{colour}" stroke-width="{style.get("strokeWidth", 1.8)}" stroke-dasharray="{dashes}"'
    if series.shape in ("line", "path", "area"):
        is_stepped, is_area = style.get("interpolate") == "step-after", series.shape == "area"
        look = f'fill="{colour}" opacity="0.2"' if is_area else stroke
        for _, group in rows.groupby("group"):
            points = _through(group, "y", is_stepped) + _through(group, "base", is_stepped)[::-1] * is_area
            yield f'<polyline points="{" ".join(points)}" {look}/>'
        return
    for row in rows.itertuples():
        if series.shape == "dots":
            fill = colour if style.get("filled", True) else "none"
            radius = np.sqrt(style.get("size", 36)) / 2.4
            yield f'<circle cx="{row.x}" cy="{row.y}" r="{radius:.1f}" fill="{fill}" stroke="{colour}" opacity="0.7"/>'
        elif series.shape == "text":
            place = f'x="{row.x + style.get("dx", 0)}" y="{row.y + style.get("dy", 0) + 4}"'
            anchor = {"left": "start", "right": "end"}.get(style.get("align", ""), "middle")
            yield f'<text {place} text-anchor="{anchor}">{escape(str(row.group))}</text>'
        elif series.shape == "bars":
            yield f'<path d="M{row.x} {row.base}V{row.y}H{row.x2}V{row.base}" fill="{colour}" opacity="0.45"/>'
        else:
            lines = {"horizontal": f"0 {row.y}H{_WIDTH}", "vertical": f"{row.x} 0V{height}"}
            line = lines.get(series.shape, f"{row.x} {row.base}V{row.y}")
            yield f'<path d="M{line}" {stroke}/>'


def _through(line: pd.DataFrame, name: str, is_stepped: bool) -> list[str]:
    x, y = line["x"].to_numpy(), line[name].to_numpy()
    x, y = (np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]) if is_stepped else (x, y)
    return [f"{a},{b}" for a, b in zip(x, y, strict=True)]
