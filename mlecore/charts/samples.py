"""A sample with densities drawn over it, and the linked view of a sample."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlecore import formatting
from mlecore.charts import drag, landscape, palette, text
from mlecore.charts.expression import Expr
from mlecore.charts.figure import Figure
from mlecore.charts.landscape import completed
from mlecore.charts.layers import Layers
from mlecore.charts.linked import ALL_READINGS, LOG_READINGS, LinkedView
from mlecore.charts.panel import Axis, Panel
from mlecore.charts.windows import USUAL_DROP
from mlecore.families import Family
from mlecore.inference.fit import Fit

_MOST_BARS = 60
_FEWEST_FOR_HISTOGRAM = 15
_CENTRES, _WIDTHS = ("mu", "location", "lambda"), ("sigma", "scale")


@dataclass(frozen=True)
class Candidate:
    """Parameter values to draw beside the guess, such as the truth or a rival."""

    label: str
    values: Sequence[float]
    colour: str


@dataclass(frozen=True)
class Outcomes:
    """The values that a family's distribution is drawn over."""

    family: Family
    axis: Axis

    @classmethod
    def around(cls, family: Family, title: str, y: Any, *points: Sequence[float]) -> Outcomes:
        """Wide enough for the data, bar any far outliers, and for the bulk of the distribution at each point."""
        family = family.out_of(largest := float(np.max(family.largest)))
        with np.errstate(all="ignore"):
            bulk = np.array([family.quantile(np.array([0.003, 0.1, 0.9, 0.997]), *point) for point in points])
        core = np.append(bulk[:, 1:3], np.quantile(y, [0.02, 0.98]) if np.size(y) > 100 else y)
        reach = 3 * np.ptp(core) or math.inf
        seen = np.clip([np.min(y), np.max(y)], core.min() - reach, core.max() + reach)
        tails = np.clip(bulk, core.min() - reach / 6, core.max() + reach / 6)
        axis = Axis.around(title, np.append(seen, tails), 0.04)
        low, high = max(axis.low, family.support.lower), min(axis.high, largest)
        if not family.discrete:
            return cls(family, Axis(title, low, high))
        if family.needs_trials and largest < _MOST_BARS:
            low, high = 0, largest
        high = min(max(high, low + 4), largest)
        return cls(family, Axis(title, math.floor(low) - 0.5, math.ceil(high) + 0.5, whole=True))

    @property
    def as_bars(self) -> bool:
        return self.family.discrete and self.axis.high - self.axis.low <= _MOST_BARS

    @property
    def measure(self) -> str:
        return "probability" if self.family.discrete else "density"

    def grid(self) -> Any:
        if self.as_bars:
            return np.arange(self.axis.low + 0.5, self.axis.high)
        values = np.linspace(self.axis.low, self.axis.high, 123)[1:-1]
        return np.unique(values.round()) if self.family.discrete else values

    def density(self, y: Any, values: Sequence[Any], canvas: Layers | None = None) -> Any:
        """In Python, or in the browser when given the canvas."""
        family = (
            self.family.out_of(canvas.value(self.family.trials)) if canvas and self.family.needs_trials else self.family
        )
        with np.errstate(all="ignore"):
            return np.exp(family.logpdf(y, *values))

    def tallest(self, *points: Sequence[float]) -> float:
        """The height of the tallest of these distributions, ignoring a spike at the edge of the support."""
        heights = [self.density(self.grid(), point) for point in points]
        return float(max(np.max(h if self.family.discrete else h[3:-3]) for h in heights))

    def draw(self, panel: Panel, values: Sequence[Any], colour: str, live: bool = False, **style: Any) -> None:
        """The distribution at `values`. A `live` one, whose values are controls, is drawn boldly."""
        (y,) = panel.canvas.table(y=self.grid()) if live else (self.grid(),)
        height = self.density(y, values, panel.canvas if live else None)
        if self.as_bars and live:
            panel.segments(y, 0, y, height, colour, strokeWidth=2.5)
            panel.dots(y, height, colour, pinned=True, size=38)
        elif self.as_bars:
            panel.segments(y - 0.42, height, y + 0.42, height, colour, strokeWidth=2, **style)
        else:
            panel.line(y, height, colour, strokeWidth=3 if live else 1.8, **style)


def histogram(y: np.ndarray, outcomes: Outcomes) -> tuple[np.ndarray, np.ndarray]:
    """Bin edges, and heights on the scale of the family's density."""
    axis = outcomes.axis
    seen = np.ptp(np.clip(y, axis.low, axis.high)) or axis.high - axis.low
    width = max(seen / min(_MOST_BARS, max(6, 2.6 * len(y) ** (1 / 3))), (axis.high - axis.low) / 200)
    if outcomes.family.discrete:
        width, edge = 1 if outcomes.as_bars else math.ceil(width), axis.low
    else:
        width, edge = _bins(y, width)
    first = edge + math.floor((axis.low - edge) / width) * width
    edges = first + width * np.arange(math.ceil((axis.high - first) / width) + 1)
    return edges, np.histogram(y, edges)[0] / (len(y) * width)


def _bins(y: np.ndarray, width: float) -> tuple[float, float]:
    """A width near the one given, and one edge. Each bin gets the same number of the values that rounding allows."""
    distinct, counts = np.unique(y, return_counts=True)
    grain = float(np.median(np.diff(distinct))) if 1 < len(distinct) <= len(y) / 2 else 0.0
    if width / 20 < grain < 10 * width:
        edge = distinct[counts.argmax()] - grain / 2
        return grain * max(1, round(width / grain)), float(edge)
    unit = 10.0 ** math.floor(math.log10(width))
    return unit * min((1, 2, 5, 10), key=lambda factor: abs(math.log(factor * unit / width))), 0.0


def let_move(
    view: LinkedView, panel: Panel, outcomes: Outcomes, free: Sequence[int], values: Sequence[Any], kind: str = "grip"
) -> None:
    """Let the distribution itself be dragged: anywhere to move its centre, and by a dot on its side to widen it."""
    parameters, (pointer, _) = outcomes.family.parameters, panel.pointer
    controls = dict(zip(free, view.guess, strict=True))
    if parameters[0].name not in _CENTRES:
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
) -> Panel:
    """The data, with the guess, the fit and any other candidates drawn over them.

    If only some parameters are `free`, `best` holds the values of them all. A panel that is `alone` in its column has
    an axis of its own.
    """
    canvas, axis, best = view.canvas, outcomes.axis, best or view.landscape.peak
    free = free or range(len(best))
    guess = completed(view.guess, free, [canvas.value(value) for value in best])
    edges, heights = histogram(y, outcomes)
    binned = outcomes.as_bars or len(y) >= _FEWEST_FOR_HISTOGRAM
    tallest = outcomes.tallest(best, *(candidate.values for candidate in candidates))
    top = max(1.45 * tallest, 1.1 * heights.max() * binned) or 1.0
    top = min(top, 1.05) if outcomes.family.discrete else top
    hidden = int(np.sum((y < axis.low) | (y > axis.high)))
    title = "The data under your guess" + (f" ({formatting.counted(hidden, 'far value')} not shown)" if hidden else "")
    across = axis if alone else Axis(None, axis.low, axis.high)
    panel = canvas.panel(across, Axis(outcomes.measure, 0, top), title, height=260 if alone else 165)
    if binned:
        gap = (edges[1] - edges[0]) * (0.08 if outcomes.as_bars else 0.02)
        panel.rectangles(edges[:-1] + gap, 0, edges[1:] - gap, heights, palette.DATA)
    else:
        _draw_values(panel, outcomes, y, guess)
    view.key("Data", palette.DATA, "block" if binned else "dot")
    panel.horizontal(0, palette.DATA, strokeWidth=1)
    for candidate in candidates:
        with canvas.answer() if candidate.colour == palette.TRUTH else nullcontext():
            outcomes.draw(panel, candidate.values, candidate.colour, strokeDash=palette.DASHED)
            view.key(candidate.label, candidate.colour, "dashed")
    with canvas.answer():
        outcomes.draw(panel, best, palette.MAXIMUM)
        view.key("Best fit, over the data", palette.MAXIMUM, "line")
    outcomes.draw(panel, guess, palette.GUESS, live=True)
    let_move(view, panel, outcomes, free, guess)
    return panel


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
    what each observation adds.
    """
    model = fit.built_in
    hill = landscape.of_sample(fit)
    view = LinkedView(name, hill, start, drop=drop, discovery=discovery)
    drawn = [hill.peak, *([start] if start else []), *(candidate.values for candidate in candidates)]
    outcomes = Outcomes.around(model.family, label, model.y, *drawn)
    view.read_out(*(ALL_READINGS if terms else LOG_READINGS))
    draw_sample(view, outcomes, model.y, candidates, alone=not terms)
    if terms:
        view.contributions(outcomes.axis, "y")
    panel = view.hill(regions=regions and model.family.smooth)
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
