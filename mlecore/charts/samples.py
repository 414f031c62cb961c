"""A sample with densities drawn over it, and the linked view of a sample."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecore import formatting
from mlecore.charts import palette
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import Expr
from mlecore.charts.figure import Figure
from mlecore.charts.linked import LinkedView
from mlecore.charts.panel import Axis, Panel
from mlecore.families import Family
from mlecore.inference import landscape
from mlecore.inference.fit import Fit
from mlecore.inference.windows import USUAL_DROP, windows

_MOST_BARS = 60
# Below this, the χ² approximation is too poor for its percentages to be shown.
FEWEST_FOR_REGIONS = 8
_FEWEST_FOR_HISTOGRAM = 15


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
    known: Mapping[str, float]
    axis: Axis

    @classmethod
    def around(cls, family: Family, known: Mapping[str, Any], title: str, y: Any, *points: Sequence[float]) -> Outcomes:
        """Wide enough for the data, bar any far outliers, and for the bulk of the distribution at each point."""
        known = {name: float(np.max(value)) for name, value in known.items()}
        with np.errstate(all="ignore"):
            bulk = np.array([family.quantile(np.array([0.003, 0.1, 0.9, 0.997]), *point, **known) for point in points])
        core = np.append(bulk[:, 1:3], np.quantile(y, [0.02, 0.98]) if np.size(y) > 100 else y)
        reach = 3 * np.ptp(core) or math.inf
        seen = np.clip([np.min(y), np.max(y)], core.min() - reach, core.max() + reach)
        tails = np.clip(bulk, core.min() - reach / 6, core.max() + reach / 6)
        axis = Axis.around(title, np.append(seen, tails), 0.04)
        low, high = max(axis.low, family.support.lower), min(axis.high, known.get("trials", family.support.upper))
        if not family.discrete:
            return cls(family, known, Axis(title, low, high))
        high = min(max(high, low + 4), known.get("trials", family.support.upper))
        return cls(family, known, Axis(title, math.floor(low) - 0.5, math.ceil(high) + 0.5, whole=True))

    @property
    def as_bars(self) -> bool:
        return self.family.discrete and self.axis.high - self.axis.low <= _MOST_BARS

    @property
    def measure(self) -> str:
        return "probability" if self.family.discrete else "density"

    def grid(self) -> Any:
        if self.as_bars:
            return np.arange(self.axis.low + 0.5, self.axis.high)
        values = np.linspace(self.axis.low, self.axis.high, 163)[1:-1]
        return np.unique(values.round()) if self.family.discrete else values

    def density(self, y: Any, values: Sequence[Any], canvas: Canvas | None = None) -> Any:
        """In Python, or in the browser when given the canvas."""
        known = canvas.send(dict(self.known)) if canvas else self.known
        with np.errstate(all="ignore"):
            return np.exp(self.family.logpdf(y, *values, **known))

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
        width = 1 if outcomes.as_bars else math.ceil(width)
        first = axis.low
    else:
        # Round widths keep rounded measurements from falling unevenly into the bins.
        unit = 10.0 ** math.floor(math.log10(width))
        width = unit * min((1, 2, 5, 10), key=lambda factor: abs(math.log(factor * unit / width)))
        first = math.floor(axis.low / width) * width
    edges = first + width * np.arange(math.ceil((axis.high - first) / width) + 1)
    return edges, np.histogram(y, edges)[0] / (len(y) * width)


def draw_sample(view: LinkedView, outcomes: Outcomes, y: Any, candidates: Sequence[Candidate] = ()) -> Panel:
    """The data, with the guess, the fit and any other candidates drawn over them."""
    canvas, axis, peak = view.canvas, outcomes.axis, view.landscape.peak
    edges, heights = histogram(y, outcomes)
    binned = outcomes.as_bars or len(y) >= _FEWEST_FOR_HISTOGRAM
    tallest = outcomes.tallest(peak, *(candidate.values for candidate in candidates))
    top = max(1.45 * tallest, 1.1 * heights.max() * binned) or 1.0
    top = min(top, 1.05) if outcomes.family.discrete else top
    hidden = int(np.sum((y < axis.low) | (y > axis.high)))
    title = "The data under your guess" + (f" ({formatting.counted(hidden, 'far value')} not shown)" if hidden else "")
    panel = canvas.panel(Axis(None, axis.low, axis.high), Axis(outcomes.measure, 0, top), title, height=165)
    if binned:
        gap = (edges[1] - edges[0]) * (0.08 if outcomes.as_bars else 0.02)
        panel.rectangles(edges[:-1] + gap, 0, edges[1:] - gap, heights, palette.DATA)
    else:
        (value,) = canvas.table(y=y)
        panel.segments(value, 0, value, outcomes.density(value, view.guess, canvas), palette.DATA, strokeWidth=2)
        panel.dots(value, 0, palette.DATA, pinned=True, size=70)
    view.key("Data", palette.DATA, "block" if binned else "dot")
    panel.horizontal(0, palette.DATA, strokeWidth=1)
    for candidate in candidates:
        outcomes.draw(panel, candidate.values, candidate.colour, strokeDash=palette.DASHED)
        view.key(candidate.label, candidate.colour, "dashed")
    outcomes.draw(panel, peak, palette.MAXIMUM)
    outcomes.draw(panel, view.guess, palette.GUESS, live=True)
    return panel


def sample_view(
    fit: Fit,
    label: str = "value",
    candidates: Sequence[Candidate] = (),
    start: Sequence[float] | None = None,
    drop: float = USUAL_DROP,
    regions: bool = True,
    name: str = "guess",
) -> Figure:
    """The linked view of a sample's fit. A larger `drop` shows more of the surface.

    With `regions`, the contours are labelled as confidence regions wherever they are.
    """
    model = fit.sample_model
    hill = landscape.of_sample(fit)
    view = LinkedView(name, hill, start, windows(hill, drop, [start] if start else []))
    outcomes = Outcomes.around(model.family, model.known, label, model.y, hill.peak, *(c.values for c in candidates))
    view.read_out()
    draw_sample(view, outcomes, model.y, candidates)
    view.contributions(outcomes.axis, "y")
    regular = len(hill.parameters) == 2 and model.family.smooth and hill.cov is not None
    panel = view.hill(regions=regions and regular and fit.n >= FEWEST_FOR_REGIONS)
    for candidate in candidates if len(hill.parameters) > 1 else ():
        panel.dots(
            candidate.values[0],
            candidate.values[1],
            candidate.colour,
            shape="cross",
            size=130,
            stroke=Expr("background"),
            strokeWidth=1,
        )
    return view.figure(
        f"The data with a guessed {model.family.title} distribution, each observation's log-density, and the "
        "log-likelihood over the parameters."
    )
