"""The values that a distribution is drawn over, and a histogram to go with it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecore.charts.layers import Layers
from mlecore.charts.panel import Axis, Panel
from mlecore.domains import Floats, Traceable
from mlecore.families import Family
from mlecore.families.mixture import Mixture
from mlecore.formatting import counted, number
from mlecore.inference.diagnostics import repeated_rows
from mlecore.inference.fit import Fit
from mlecore.inference.shares import log_probability, share_below
from mlecore.models.observations import Ranges

ZEROS = "← exactly 0, with its share as area"

_MOST_BARS = 60
#: The bar of exact zeros is this much narrower than the rest of the axis.
_ZEROS_SHARE = 1 / 14


@dataclass(frozen=True)
class Outcomes:
    """The values that a family's distribution is drawn over. With `limits`, it is that of the values within them."""

    family: Family
    axis: Axis
    limits: Ranges | None = None

    @classmethod
    def of(cls, fit: Fit, title: str, *points: Sequence[float]) -> Outcomes:
        """Around a complete sample, its fit, and these other values of the family's parameters."""
        model = fit.built_in
        y = model.y[repeated_rows(model.observations)]
        return cls.around(model.family, title, y, model.typical(fit.theta), *points)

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
            return cls(family, Axis(title, -_ZEROS_SHARE * high if family.has_zeros else low, high))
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

    @property
    def among(self) -> str:
        """Words for the limits, to end a title."""
        low, high = self.limits or (-math.inf, math.inf)
        ends = [f"above {number(low)}"] * (low > -math.inf) + [f"up to {number(high)}"] * (high < math.inf)
        return f" of values {', '.join(ends)}" if ends else ""

    @property
    def zeros(self) -> float:
        """The width of a bar to the left of 0, whose area is the share of exact zeros among measurements."""
        return max(-self.axis.low, 0.0) if self.family.has_zeros else 0.0

    def left_out(self, y: Floats, weights: Floats | None) -> str:
        """Words for the values beyond the axis, to end a title."""
        far = (y < self.axis.low) | (y > self.axis.high)
        count = math.ceil(np.sum(far if weights is None else weights[far]))
        return f" ({counted(count, 'far value')} not shown)" if count else ""

    def grid(self, point: Sequence[float] | None = None) -> Any:
        """Given the parameters, it has more values wherever a mixture's component may be narrow."""
        if self.as_bars:
            return np.arange(self.axis.low + 0.5, self.axis.high)
        values = np.linspace(self.axis.low + self.zeros, self.axis.high, 123)[1:-1]
        if point is not None and isinstance(self.family, Mixture):
            shares = np.r_[1e-4, 1e-3, np.linspace(0.01, 0.99, 29), 1 - 1e-3, 1 - 1e-4]
            more = np.ravel([part.quantile(shares, *own) for part, own, _ in self.family.parts(point)])
            values = np.union1d(values, more[(more > values[0]) & (more < values[-1])])
        return np.unique(values.round()) if self.family.discrete else values

    def share_grid(self, point: Sequence[float] | None = None) -> Floats:
        """As `grid`, for a distribution function: from end to end, and on both sides of a jump at 0."""
        jump = [-1e-9 * self.zeros, 0.0] if self.zeros else []
        return np.union1d(self.grid(point), [self.axis.low, *jump, self.axis.high])

    def density(self, y: Any, values: Sequence[Any], canvas: Layers | None = None) -> Any:
        """In Python, or in the browser when given the canvas."""
        family, limits = self._sent(canvas)
        with np.errstate(all="ignore"):
            log = family.logpdf(y, *values)
            return np.exp(log if limits is None else log - log_probability(family, limits, values))

    def share(self, y: Traceable, values: Sequence[Traceable], canvas: Layers | None = None) -> Traceable:
        """As `density`, for the distribution function."""
        family, limits = self._sent(canvas)
        return share_below(family, y, values, limits)

    def _sent(self, canvas: Layers | None) -> tuple[Family, Ranges | None]:
        if canvas is None:
            return self.family, self.limits
        family = self.family.out_of(canvas.value(self.family.trials)) if self.family.needs_trials else self.family
        return family, self.limits and Ranges(*(end if math.isinf(end) else canvas.value(end) for end in self.limits))

    def zeros_height(self, values: Sequence[Traceable], canvas: Layers | None = None) -> Traceable:
        return self.density(np.float64(0), values) / (canvas.value(self.zeros) if canvas else self.zeros)

    def components(self, y: Floats, point: Sequence[float]) -> list[Floats]:
        """What each part of a mixture adds to its density."""
        if not isinstance(self.family, Mixture):
            return []
        with np.errstate(all="ignore"):
            kept = np.exp(log_probability(self.family, self.limits, point)) if self.limits else 1.0
            return [weight * np.exp(part.logpdf(y, *own)) / kept for part, own, weight in self.family.parts(point)]

    def tallest(self, *points: Sequence[float]) -> float:
        """The height of the tallest of these distributions, ignoring a spike at the edge of the support."""
        heights = [self.density(self.grid(point), point) for point in points]
        bars = [self.zeros_height(point) for point in points if self.zeros]
        return float(max([*bars, *(np.max(h if self.family.discrete else h[3:-3]) for h in heights)]))

    def draw(self, panel: Panel, values: Sequence[Any], colour: str, live: bool = False, **style: Any) -> None:
        """The distribution at `values`. A `live` one, whose values are controls, is drawn boldly."""
        (y,) = panel.canvas.table(y=self.grid()) if live else (self.grid(values),)
        height = self.density(y, values, panel.canvas if live else None)
        if self.as_bars and live:
            panel.segments(y, 0, y, height, colour, strokeWidth=2.5)
            panel.dots(y, height, colour, pinned=True, size=38)
        elif self.as_bars:
            panel.segments(y - 0.42, height, y + 0.42, height, colour, strokeWidth=2, **style)
        else:
            panel.line(y, height, colour, strokeWidth=3 if live else 1.8, **style)
        if self.zeros:
            height = self.zeros_height(values, panel.canvas if live else None)
            panel.segments(-self.zeros, height, 0, height, colour, strokeWidth=3 if live else 1.8, **style)


def histogram(y: Floats, outcomes: Outcomes, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Bin edges, and heights on the scale of the family's density."""
    axis, weights = outcomes.axis, np.ones(len(y)) if weights is None else weights
    n, binned = weights.sum(), y > 0 if outcomes.zeros else np.full(len(y), True)
    seen = np.ptp(np.clip(y, axis.low, axis.high)) or axis.high - axis.low
    width = max(seen / min(_MOST_BARS, max(6, 2.6 * n ** (1 / 3))), (axis.high - axis.low) / 200)
    if outcomes.family.discrete:
        width, edge = 1 if outcomes.as_bars else math.ceil(width), axis.low
    else:
        width, edge = _bins(y[binned], weights[binned], width)
    first = edge + math.floor((axis.low - edge) / width) * width
    edges = first + width * np.arange(math.ceil((axis.high - first) / width) + 1.0)
    if outcomes.zeros:
        edges = np.r_[axis.low, 0, edges[edges > 0.51 * width]]
    totals = np.histogram(np.where(binned, y, axis.low / 2), edges, weights=weights)[0]
    return edges.astype(float), totals / (n * np.diff(edges))


def _bins(y: Floats, weights: Floats, width: float) -> tuple[float, float]:
    """A width near the one given, and one edge. Each bin gets the same number of the values that rounding allows."""
    distinct, places = np.unique(y, return_inverse=True)
    counts = np.bincount(places, weights)
    grain = float(np.median(np.diff(distinct))) if 1 < len(distinct) <= counts.sum() / 2 else 0.0
    if width / 20 < grain < 10 * width:
        edge = distinct[counts.argmax()] - grain / 2
        return grain * max(1, round(width / grain)), float(edge)
    unit = 10.0 ** math.floor(math.log10(width))
    return unit * min((1, 2, 5, 10), key=lambda factor: abs(math.log(factor * unit / width))), 0.0
