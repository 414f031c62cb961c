"""The exercises’ charts: a hill that stays hidden until it is climbed, and the picture that settles a prediction."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlecore.charts import palette
from mlecore.charts.canvas import Canvas
from mlecore.charts.figure import Figure
from mlecore.charts.linked import LinkedView
from mlecore.charts.panel import Axis, Panel
from mlecore.charts.samples import Outcomes, histogram
from mlecore.practice.climb import Climb
from mlecore.practice.problem import Picture, Series

_COLOURS = {"data": palette.DATA, "guess": palette.GUESS, "maximum": palette.MAXIMUM, "rival": palette.RIVAL}
_SWATCHES = {"dots": "dot", "path": "dot", "bars": "block", "area": "block"}
_HEIGHT = 220


def climb_view(climb: Climb, start: Sequence[float] | None = None, revealed: bool = False) -> Figure:
    """The data under a guess, and its log-likelihood. Until `revealed`, neither the peak nor its height is sent."""
    hill = climb.hill if revealed else replace(climb.hill, peak=(), top=0.0, cov=None)
    view = LinkedView("guess", hill, start or climb.start, climb.ranges)
    (_draw_scatter if climb.response else _draw_sample)(view, climb)
    # A lone value belongs to the first lesson, which has no logarithms.
    plain = climb.fit.n == 1
    score = "likelihood" if plain else "log-likelihood"
    view.read_out("likelihood" if plain else "log")
    if not revealed:
        _draw_fog(view, climb, score)
    else:
        view.read_out("relative" if plain else "below")
        if len(view.guess) == 1:
            view.curve("likelihood" if plain else "log", height=_HEIGHT)
        else:
            view.surface(height=_HEIGHT)
        view.offer_maximum()
    return view.figure(f"The data under your guess, and the {score} of that guess, which you are to maximise.")


def _draw_fog(view: LinkedView, climb: Climb, score: str) -> None:
    """A panel to drag on, with nothing in it but the guess. The height of its axis must not tell where the top is."""
    place: tuple[Any, Any]
    if score == "likelihood":
        up, place = Axis(score, 0, np.ceil(15 * np.exp(climb.hill.top)) / 10), (view.guess[0], np.exp(view.loglik))
    elif len(view.guess) == 1:
        heights = [np.floor(climb.hill.top) - 11, np.ceil(climb.hill.top) + 2]
        up, place = Axis.around(score, heights), (view.guess[0], view.loglik)
    else:
        up, place = view.axes[1], (view.guess[0], view.guess[1])
    panel = view.canvas.panel(view.axes[0], up, f"The hidden {score}: drag here", 1, _HEIGHT)
    panel.rectangles(panel.x.low, panel.y.low, panel.x.high, panel.y.high, palette.DATA, opacity=0.12)
    panel.guess_marker(*place)
    panel.drag(view.guess[0], view.guess[1] if len(view.guess) > 1 else None)


def _draw_sample(view: LinkedView, climb: Climb) -> None:
    model = climb.fit.sample_model
    outcomes = Outcomes.around(model.family, model.known, "value", model.y, climb.hill.peak, climb.start)
    edges, heights = histogram(model.y, outcomes)
    top = 1.5 * outcomes.tallest(climb.hill.peak)
    # A lone value's bar would be 1 high, and dwarf the distribution.
    heights = heights if len(model.y) > 1 else heights * top
    up = Axis(outcomes.measure, 0, max(top, 1.05 * heights.max()))
    panel = view.canvas.panel(outcomes.axis, up, "The data under your guess", height=_HEIGHT)
    _draw(panel, Series("Data", "data", edges, heights, "bars"))
    outcomes.draw(panel, view.guess, palette.GUESS, live=True)
    view.key("Data" if len(model.y) > 1 else "The observed value", palette.DATA, "block")


def _draw_scatter(view: LinkedView, climb: Climb) -> None:
    x, y, mean = climb.hill.rows["v"], climb.hill.rows["y"], climb.fit.regression_model.response.mean
    panel = view.canvas.panel(Axis.around("x", x), Axis.around("y", y, 0.15), "The data under your guess", 0, _HEIGHT)
    (intercept, slope), along = view.guess, view.canvas.sweep(panel.x, 61)
    at, value = view.canvas.table(at=x, value=y)
    panel.segments(at, value, at, mean(intercept + slope * at), palette.GUESS, strokeWidth=1)
    panel.dots(at, value, palette.DATA)
    panel.line(along, mean(intercept + slope * along), palette.GUESS, strokeWidth=3)
    view.key("Data", palette.DATA, "dot")


def picture_view(picture: Picture) -> Figure:
    canvas = Canvas("picture")
    across = Axis.around(picture.x_title, np.hstack([series.x for series in picture.series]), 0.02)
    up = Axis.around(picture.y_title, np.hstack([series.y for series in picture.series if series.y is not None]))
    panel = canvas.panel(across, up, picture.title, height=_HEIGHT)
    for series in picture.series:
        _draw(panel, series)
        swatch = "dashed" if _is_dashed(series) else _SWATCHES.get(series.shape, "line")
        canvas.legend((series.label, _COLOURS[series.role], swatch))
    return canvas.figure(f"{picture.title}: {picture.y_title} against {picture.x_title}.")


def _is_dashed(series: Series) -> bool:
    return series.role == "rival" or series.shape == "vertical"


def _draw(panel: Panel, series: Series) -> None:
    x, y, colour = np.asarray(series.x), series.y, _COLOURS[series.role]
    style: dict[str, Any] = {"strokeDash": palette.DASHED} if _is_dashed(series) else {}
    if series.shape == "vertical":
        panel.vertical(x, colour, **style)
    if series.shape == "bars":
        gap = 0.04 * (x[1] - x[0])
        panel.rectangles(x[:-1] + gap, 0, x[1:] - gap, y, colour)
    if series.shape == "area":
        panel.area(x, y, colour)
    if series.shape in ("line", "area", "path"):
        panel.line(x, y, colour, **style)
    if series.shape in ("dots", "path"):
        panel.dots(x, y, colour)
