"""A sample with densities drawn over it, and the linked view of a sample."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlecore.charts import drag, landscape, palette, text
from mlecore.charts.expression import Expr, has_vega_form
from mlecore.charts.figure import Figure
from mlecore.charts.landscape import completed
from mlecore.charts.linked import ALL_READINGS, LOG_READINGS, LinkedView
from mlecore.charts.outcomes import ZEROS, Outcomes, histogram
from mlecore.charts.panel import Axis, Panel
from mlecore.charts.steps import SHARE, STEPPED, UNKNOWN, Steps, outcomes_of
from mlecore.charts.still import can_be_dragged, still_view
from mlecore.charts.windows import USUAL_DROP
from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.inference.fit import Fit

_FEWEST_FOR_HISTOGRAM = 15
_CENTRES, _WIDTHS = ("mu", "location", "lambda"), ("sigma", "scale")


@dataclass(frozen=True)
class Candidate:
    """Parameter values to draw beside the guess, such as the truth or a rival."""

    label: str
    values: Sequence[float]
    colour: str


def let_move(
    view: LinkedView, panel: Panel, outcomes: Outcomes, free: Sequence[int], values: Sequence[Any], kind: str = "grip"
) -> None:
    """Let the distribution itself be dragged: anywhere to move its centre, and by a dot on its side to widen it."""
    parameters, (pointer, _) = outcomes.family.parameters, panel.pointer
    controls = dict(zip(free, view.guess, strict=True))
    # The centre of the logs of positive values has no place among the values themselves.
    if parameters[0].name not in _CENTRES or parameters[0].domain.lower < 0 <= outcomes.family.support.lower:
        return
    pixel = (panel.x.high - panel.x.low) / 400
    if (centre := controls.get(0)) is not None:
        pad, place = panel.pad("ew-resize", kind), drag.rounded(np.clip(pointer, panel.x.low, panel.x.high), pixel)
        lowest = centre.track.low if parameters[0].domain.bounded else -math.inf
        centre.on([drag.pressed(pad), drag.dragged(pad)], np.maximum(place, lowest))
    if (width := controls.get(1)) is not None and parameters[1].name in _WIDTHS:
        side = values[0] + width
        pad = panel.grip("width_grip", side, outcomes.density(side, values, panel.canvas), palette.GUESS, "ew-resize")
        width.on(drag.dragged(pad), drag.rounded(np.maximum(pointer - values[0], 4 * pixel), pixel))


def draw_sample(
    view: LinkedView,
    outcomes: Outcomes,
    y: Any,
    candidates: Sequence[Candidate] = (),
    free: Sequence[int] | None = None,
    best: Sequence[float] | None = None,
    alone: bool = False,
    weights: Floats | None = None,
) -> Panel:
    """The data, with the guess, the fit and any other candidates drawn over them.

    If only some parameters are `free`, `best` holds the values of them all. A panel that is `alone` in its column has
    an axis of its own.
    """
    canvas, axis, best = view.canvas, outcomes.axis, best or view.landscape.peak
    free = free or range(len(best))
    guess = completed(view.guess, free, [canvas.value(value) for value in best])
    edges, heights = histogram(y, outcomes, weights)
    if weights is not None and weights.sum() < _FEWEST_FOR_HISTOGRAM and not (weights % 1).any():
        y, weights = np.repeat(y, weights.astype(int)), None
    binned = outcomes.as_bars or outcomes.zeros > 0 or weights is not None or len(y) >= _FEWEST_FOR_HISTOGRAM
    tallest = outcomes.tallest(best, *(candidate.values for candidate in candidates))
    top = max(1.45 * tallest, 1.1 * heights.max() * binned) or 1.0
    top = min(top, 1.05) if outcomes.family.discrete else top
    title = f"The data under your guess{outcomes.left_out(y, weights)}"
    across = axis if alone else Axis(None, axis.low, axis.high)
    panel = canvas.panel(across, Axis(outcomes.measure, 0, top), title, height=260 if alone else 165)
    if binned:
        gap = np.diff(edges) * (0.08 if outcomes.as_bars else 0.02)
        panel.rectangles(edges[:-1] + gap, 0, edges[1:] - gap, heights, palette.DATA)
    else:
        _draw_values(panel, outcomes, y, guess)
    if outcomes.zeros:
        panel.text(0, heights[0], ZEROS, align="left", dx=5, dy=7)
    view.key("Data", palette.DATA, "block" if binned else "dot")
    panel.horizontal(0, palette.DATA, strokeWidth=1)
    for candidate in candidates:
        with canvas.answer() if candidate.colour == palette.TRUTH else nullcontext():
            outcomes.draw(panel, candidate.values, candidate.colour, strokeDash=palette.DASHED)
            view.key(candidate.label, candidate.colour, "dashed")
    with canvas.answer():
        outcomes.draw(panel, best, palette.MAXIMUM)
        view.key("Best fit, over the data", palette.MAXIMUM, "line")
        for heights in (parts := outcomes.components(grid := outcomes.grid(best), best)):
            panel.line(grid, heights, palette.MAXIMUM, strokeWidth=1, strokeDash=palette.DASHED)
        if parts:
            view.key("Its components", palette.MAXIMUM, "dashed")
    outcomes.draw(panel, guess, palette.GUESS, live=True)
    let_move(view, panel, outcomes, free, guess)
    return panel


def _draw_steps(view: LinkedView, fit: Fit, label: str, free: Sequence[int]) -> None:
    """Censored or truncated data, with the distribution functions of the guess and of the fit drawn over them."""
    canvas, outcomes, best = view.canvas, outcomes_of(fit, label), fit.built_in.typical(fit.theta)
    steps, title = None, f"Your guess{outcomes.among} (the data alone give no estimate)"
    with suppress(DataError):
        steps, title = Steps.of(fit, outcomes.axis), f"The data under your guess{outcomes.among}"
    panel = canvas.panel(outcomes.axis, SHARE, title)
    if steps:
        view.key(steps.label, palette.DATA, "line")
        for edge in steps.edges:
            panel.line(steps.x, edge, palette.DATA, **STEPPED, strokeWidth=2)
    if steps and steps.is_open:
        panel.area(steps.x, steps.most, palette.DATA, steps.least, **STEPPED)
        view.key(UNKNOWN, palette.DATA, "block")
    grid, style = outcomes.share_grid(best), STEPPED if outcomes.as_bars else {}
    with canvas.answer():
        panel.line(grid, outcomes.share(grid, best), palette.MAXIMUM, **style, strokeWidth=1.8)
        view.key("Best fit, over the data", palette.MAXIMUM, "line")
    (y,) = canvas.table(y=grid)
    guess = completed(view.guess, free, [canvas.value(value) for value in best])
    panel.line(y, outcomes.share(y, guess, canvas), palette.GUESS, **style, strokeWidth=3)


def sample_view(
    fit: Fit,
    label: str = "value",
    candidates: Sequence[Candidate] = (),
    start: Sequence[float] | None = None,
    drop: float = USUAL_DROP,
    regions: bool = True,
    name: str = "guess",
    terms: bool = True,
    discovery: bool = False,
) -> Figure:
    """The linked view of a sample's fit. A larger `drop` shows more of the surface.

    With `regions`, the contours are labelled as confidence regions wherever they are. With `terms`, a third panel shows
    what each observation adds, if all are exact. A likelihood that the browser cannot work out is drawn still.
    """
    model, hill = fit.built_in, landscape.of_sample(fit)
    family, complete = model.family.out_of(np.max(model.family.trials)), model.observations.complete
    regions = regions and family.smooth
    if not (can_be_dragged(hill) and (complete or has_vega_form(family.log_tail, 1 + len(family.parameters)))):
        return still_view(name, hill, regions, drop)
    view = LinkedView(name, hill, start, drop=drop, discovery=discovery)
    free = [index for index, predictor in enumerate(model.predictors) if predictor.parameters]
    view.read_out(*(ALL_READINGS if terms else LOG_READINGS))
    # With different numbers of trials, there is no one distribution to draw.
    if not complete and not np.ptp(model.family.trials):
        _draw_steps(view, fit, label, free)
    elif not np.ptp(model.family.trials):
        others = [replace(candidate, values=model.typical(np.array(candidate.values))) for candidate in candidates]
        opening = [model.typical(np.array(start))] if start else []
        outcomes = Outcomes.of(fit, label, *opening, *(other.values for other in others))
        best, weights = model.typical(fit.theta), model.observations.weights
        draw_sample(view, outcomes, model.y, others, free, best, not terms, weights)
        if terms:
            view.contributions(outcomes.axis, "y")
    panel = view.hill(regions=regions)
    for candidate in candidates if len(hill.parameters) > 1 else ():
        with view.canvas.answer() if candidate.colour == palette.TRUTH else nullcontext():
            x, y = candidate.values[:2]
            panel.dots(x, y, candidate.colour, shape="cross", size=130, stroke=Expr("background"), strokeWidth=1)
    return view.figure(
        f"The data with a guessed {model.family.title} distribution, beside the log-likelihood over its parameters."
    )


def bell_by_eye(fit: Fit, label: str, start: Sequence[float]) -> Figure:
    """A first taste, in no technical words: a bell to move, and its likelihood as a share of the highest."""
    model, hill = fit.built_in, landscape.of_sample(fit)
    plain = [replace(p, symbol=word, meaning="") for p, word in zip(hill.parameters, ("centre", "width"), strict=True)]
    view = LinkedView("bell", replace(hill, parameters=tuple(plain)), start)
    canvas, outcomes = view.canvas, Outcomes.around(model.family, label, model.y, hill.peak, start)
    score = 100 * np.exp(np.minimum(view.loglik - canvas.value(hill.top), 0))
    canvas.readout("Your score, out of 100", text.fixed(score, 1), "score")
    up = Axis(None, 0, 1.4 * outcomes.tallest(hill.peak))
    panel = canvas.panel(outcomes.axis, up, height=200)
    _draw_values(panel, outcomes, model.y, view.guess)
    outcomes.draw(panel, view.guess, palette.GUESS, live=True)
    let_move(view, panel, outcomes, [0, 1], view.guess, "pad")
    canvas.button("Show me the best", *zip(view.guess, hill.round_peak, strict=True))
    view.key("Measurements", palette.DATA, "dot")
    return view.figure("Ten measurements under a bell-shaped curve that you can move and widen.")


def _draw_values(panel: Panel, outcomes: Outcomes, y: Any, guess: Sequence[Any]) -> None:
    """Each value as a dot, with a line up to the guess. Equal values are piled up, so that each can be counted."""
    value, repeat = panel.canvas.table(y=y, repeat=[np.sum(y[:at] == value) for at, value in enumerate(y)])
    panel.segments(value, 0, value, outcomes.density(value, guess, panel.canvas), palette.DATA, strokeWidth=2)
    panel.dots(value, repeat * panel.y.high * 10 / panel.height, palette.DATA, pinned=True, size=80)
