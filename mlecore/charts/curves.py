"""A regression's fitted curve against its rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from mlecore.charts import palette
from mlecore.charts.panel import Axis
from mlecore.charts.picture import Picture, Series
from mlecore.reports.effects import Effect

MOST_DOTS = 1000

_DASHES = ([1, 0], palette.DASHED, palette.DOTTED, [10, 3, 2, 3], [14, 5])
_SHAPES = ("circle", "triangle-up", "square", "cross", "triangle-down")
_MOST_LABELS = 12
_CENSORED = "Censored, on its line"
_COMPONENTS = "Each component"


def dot_style(count: int) -> dict[str, object]:
    return {} if count <= 200 else {"size": 16, "opacity": 0.5}


def fitted_curve(effect: Effect, n: float) -> Picture:
    """The fitted mean or median with its band: curves along a number, or a mark for each level."""
    effect = _without_far_rows(effect) if effect.average.startswith("median") else effect
    curves, dots = effect.curves, effect.dots
    # A range's far end may be only that of the family's values.
    data = np.r_[dots["y"], dots.loc[dots["y"].isna(), ["low", "high"]].to_numpy().ravel()]
    # A band can fan out far beyond the data, and would flatten everything else.
    core = Axis.around("", np.r_[data, curves["mean"]], 0.3)
    lines = curves[["mean", "lower", "upper", *effect.components]].to_numpy().ravel()
    y = Axis.around(effect.y_label, np.clip(np.r_[data, lines], core.low, core.high))
    title = f"The fitted {effect.average} along {effect.x_label}"
    title += f" ({len(dots):,} of {round(n):,} rows shown)" * (len(dots) < round(n))
    return (_by_level if effect.levels else _along_a_number)(effect, title, y)


def _without_far_rows(effect: Effect) -> Effect:
    """Tails too heavy for a mean would flatten the curve."""
    y = effect.dots["y"]
    near = Axis.around(None, np.r_[y.quantile([0.05, 0.95]), effect.curves["mean"]], 1.5)
    return replace(effect, dots=effect.dots[~((y < near.low) | (y > near.high))])


def _by_level(effect: Effect, title: str, y: Axis) -> Picture:
    curves, dots, count = effect.curves, effect.dots, len(effect.levels)
    floor, named = y.low - 0.1 * (y.high - y.low), np.arange(0, count, -(-count // _MOST_LABELS))
    jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(dots))
    label, x = f"Fitted {effect.average.split()[0]}, 95% interval", curves["x"]
    series = [
        *_rows(dots.assign(x=dots["x"] + jitter), y, dot_style(len(dots))),
        Series(label, "maximum", x, curves["upper"], "spans", curves["lower"]),
        Series("", "maximum", x, curves["mean"], "dots", style={"shape": "diamond", "size": 220}),
        Series("", "ink", named, floor, "text", group=np.array(effect.levels)[named], style={"dy": -9, "limit": 80}),
    ]
    dash = {"shape": "stroke", "size": 900, "filled": False}
    series += [Series(_COMPONENTS, "rival", x, curves[part], "dots", style=dash) for part in effect.components]
    return Picture(title, Axis(None, -0.5, count - 0.5), Axis(y.title, floor, y.high), series, 320)


def _along_a_number(effect: Effect, title: str, y: Axis) -> Picture:
    curves, dots, series = effect.curves, effect.dots, []
    label = f"Fitted {effect.average.split()[0]}, 95% band"
    for at, curve in curves.groupby("group"):
        look, dash = {"shape": _SHAPES[at]}, {"strokeDash": _DASHES[at]}
        thin = dash | {"strokeWidth": 1.4}
        series += [
            Series("", "maximum", curve["x"], curve["upper"], "area", curve["lower"]),
            *_rows(dots[dots["group"] == at], y, dot_style(len(dots)) | look),
            Series(label, "maximum", curve["x"], curve["mean"], style=dash),
            *(Series(_COMPONENTS, "rival", curve["x"], curve[part], style=thin) for part in effect.components),
        ]
        if effect.groups:
            # Staggered, so that labels stay apart when curves do not.
            x, mean = curve.iloc[int(len(curve) * (0.9 - 0.75 * at / len(effect.groups)))][["x", "mean"]]
            words = {"dy": -16, "dx": 6, "align": "right", "fontWeight": 600, "limit": 170}
            series.append(Series("", "maximum", x, mean, "dots", style=look | {"size": 130}))
            series.append(Series("", "ink", x, mean, "text", group=effect.groups[at], style=words))
    return Picture(title, Axis.around(effect.x_label, np.r_[curves["x"], dots["x"]], 0.03), y, series, 300)


def _rows(dots: pd.DataFrame, y: Axis, style: dict[str, object]) -> list[Series]:
    """A dot for an exact value. A censored one is a line over its range, with a ring at a lone limit."""
    exact, censored = dots[dots["low"] == dots["high"]], dots[dots["low"] != dots["high"]]
    series = [Series("Data", "data", exact["x"], exact["y"], "dots", style=style)] if len(exact) else []
    if censored.empty:
        return series
    low, high = (censored[end].clip(y.low, y.high) for end in ("low", "high"))
    faint = {"strokeWidth": 1, "opacity": 0.5 if len(censored) < 60 else 0.25}
    return [
        Series(_CENSORED, "extra", censored["x"], high, "spans", low, style=faint),
        *series,
        Series(_CENSORED, "extra", censored["x"], censored["y"], "dots", style=style | {"filled": False}),
    ]
