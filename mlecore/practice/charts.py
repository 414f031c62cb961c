"""The chart of an exercise whose hill stays hidden until it is climbed."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlecore.charts import palette
from mlecore.charts.figure import Figure
from mlecore.charts.linked import LinkedView
from mlecore.charts.outcomes import Outcomes, histogram
from mlecore.charts.panel import Axis
from mlecore.practice.climb import Climb

_HEIGHT = 220


def climb_view(climb: Climb, revealed: bool = False) -> Figure:
    """The data under a guess, and its log-likelihood. Until `revealed`, neither the peak nor its height is sent."""
    hill = climb.hill if revealed else replace(climb.hill, peak=(), top=0.0, cov=None)
    view = LinkedView("guess", hill, climb.start, climb.ranges)
    (_draw_scatter if climb.fit.built_in.regression else _draw_sample)(view, climb)
    # A lone value belongs to the first lesson, which has no logarithms.
    plain = climb.fit.n == 1
    score = "likelihood" if plain else "log-likelihood"
    view.read_out("likelihood" if plain else "log")
    if not revealed:
        _draw_hidden(view, climb, score, plain)
    else:
        view.read_out("relative" if plain else "below")
        if len(view.guess) == 1:
            view.curve("likelihood" if plain else "log", height=_HEIGHT)
        else:
            view.surface(height=_HEIGHT)
        view.offer_maximum()
    return view.figure(f"The data under your guess, and the {score} of that guess, which you are to maximise.")


def _draw_hidden(view: LinkedView, climb: Climb, score: str, plain: bool) -> None:
    """A panel to drag on, with nothing in it but the guess. The height of its axis must not tell where the top is."""
    place: tuple[Any, Any]
    if plain:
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
    model = climb.fit.built_in
    outcomes = Outcomes.around(model.family, "value", model.y, climb.hill.peak, climb.start)
    edges, heights = histogram(model.y, outcomes)
    top = 1.5 * outcomes.tallest(climb.hill.peak)
    # A lone value's bar would be 1 high, and dwarf the distribution.
    heights = heights if len(model.y) > 1 else heights * top
    up = Axis(outcomes.measure, 0, max(top, 1.05 * heights.max()))
    panel = view.canvas.panel(outcomes.axis, up, "The data under your guess", height=_HEIGHT)
    gap = 0.04 * (edges[1] - edges[0])
    panel.rectangles(edges[:-1] + gap, 0, edges[1:] - gap, heights, palette.DATA)
    outcomes.draw(panel, view.guess, palette.GUESS, live=True)
    view.key("Data" if len(model.y) > 1 else "The observed value", palette.DATA, "block")


def _draw_scatter(view: LinkedView, climb: Climb) -> None:
    x, y, mean = climb.hill.rows["v"], climb.hill.rows["y"], climb.fit.regression.link.inverse
    panel = view.canvas.panel(Axis.around("x", x), Axis.around("y", y, 0.15), "The data under your guess", 0, _HEIGHT)
    (intercept, slope), along = view.guess, view.canvas.sweep(panel.x, 61)
    at, value = view.canvas.table(at=x, value=y)
    panel.segments(at, value, at, mean(intercept + slope * at), palette.GUESS, strokeWidth=1)
    panel.dots(at, value, palette.DATA)
    panel.line(along, mean(intercept + slope * along), palette.GUESS, strokeWidth=3)
    view.key("Data", palette.DATA, "dot")
