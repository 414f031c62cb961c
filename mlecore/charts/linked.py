"""The linked view: the data under the current guess, beside the likelihood curve or surface on which it is dragged."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np

from mlecore import formatting
from mlecore.charts import palette, text
from mlecore.charts import surface as shapes
from mlecore.charts.canvas import Canvas
from mlecore.charts.condense import condense
from mlecore.charts.contours import draw_contours, has_regions
from mlecore.charts.expression import Expr, choose, totals
from mlecore.charts.figure import Figure
from mlecore.charts.fog import Fog
from mlecore.charts.landscape import Landscape
from mlecore.charts.panel import Axis, Panel
from mlecore.charts.windows import USUAL_DROP, Window, first_guess, windows
from mlecore.families import Parameter

Scale = Literal["likelihood", "log", "negative log"]
Reading = Literal["log", "below", "likelihood", "relative"]

ALL_READINGS: tuple[Reading, ...] = ("log", "likelihood", "below", "relative")
LOG_READINGS: tuple[Reading, ...] = ("log", "below")
_FEW_ROWS = 200
_ROW_COUNTS = (24, 80, _FEW_ROWS, 1000)
"""The browser adds up the fewest of these that give the log-likelihood. The first needs sufficient statistics."""
_SHOWN_ERROR = 5e-4
_MOST_TERMS = 60


def title_of(parameter: Parameter) -> str:
    plain = parameter.meaning in ("", parameter.symbol)
    return parameter.symbol if plain else f"{parameter.meaning} {parameter.symbol}"


def _short_title(parameter: Parameter) -> str:
    return title_of(parameter) if len(parameter.meaning) <= 10 else parameter.symbol


class LinkedView:
    """A canvas with a control for each parameter of a landscape. A step adds the panels and read-outs that it needs.

    The guess begins at `start`, or else a little off the peak. The parameters are shown over `ranges`, or else until
    the log-likelihood has fallen by `drop`. With `discovery`, the likelihood shows only where the learner has been,
    and its maximum only once they commit or ask.
    """

    def __init__(
        self,
        name: str,
        landscape: Landscape,
        start: Sequence[float] | None = None,
        ranges: Sequence[Window] | None = None,
        drop: float = USUAL_DROP,
        discovery: bool = False,
    ) -> None:
        self.canvas, self.landscape, self.drop, self.discovery = Canvas(name, discovery), landscape, drop, discovery
        self.ranges = ranges or windows(landscape, drop, [start] if start else [])
        self.start = start or first_guess(landscape, self.ranges)
        #: The point that the data panel makes room for.
        self.opening = self.start
        self.axes = self._axes()
        self.guess = [
            self.canvas.control(_short_title(parameter), value, axis, parameter.domain)
            for parameter, value, axis in zip(landscape.parameters, self.start, self.axes, strict=True)
        ]
        first = 0 if landscape.sufficient else 1 if len(landscape.weights) > _FEW_ROWS else 2
        for most in _ROW_COUNTS[first:]:
            self.condensed = condense(landscape, self.ranges, most)
            if self.condensed.error < landscape.error + _SHOWN_ERROR / 10:
                break
        self._quickest = landscape if landscape.total else self.condensed
        self.row, self.weight = self.send_rows(self.condensed)
        (self.loglik,) = totals(self.weight * landscape.term(self.row, *self.point))
        self.key("Your guess", palette.GUESS, "dot")

    def _axes(self) -> list[Axis]:
        parameters = self.landscape.parameters
        return [Axis(title_of(p), w.low, w.high, w.log) for p, w in zip(parameters, self.ranges, strict=True)]

    @property
    def point(self) -> Sequence[Expr]:
        """The guess, as the landscape's parameters."""
        return self.guess

    def send_rows(self, landscape: Landscape) -> tuple[dict[str, Expr], Expr]:
        """What `landscape.term` takes as a row, and the rows' weights."""
        row = self.canvas.send({**landscape.constants, **landscape.rows, "weight": landscape.weights})
        return row, row.pop("weight")

    def key(self, label: str, colour: str, swatch: str) -> None:
        """Add an entry to the legend."""
        self.canvas.legend((label, colour, swatch))

    def offer_maximum(self, peak: Sequence[Any] | None = None, swatch: str = "diamond") -> None:
        """The buttons that lead to the peak, and its entry in the legend."""
        canvas = self.canvas
        to_peak = list(zip(self.guess, peak or self.landscape.round_peak, strict=True))
        if self.discovery:
            canvas.button("Commit to this guess", (canvas.shown, 1), phase="before")
            canvas.button("Show me", (canvas.shown, 1), *to_peak, phase="before")
        canvas.button("Jump to the maximum", *to_peak, phase="after")
        with canvas.answer():
            self.key("Maximum", palette.MAXIMUM, swatch)

    def read_out(self, *readings: Reading) -> None:
        """The likelihood of the guess and how it compares with the top, as logs and as plain numbers."""
        canvas = self.canvas
        # Without sufficient statistics, condensed rows are known to be right only within the ranges.
        checked = canvas.value(self.condensed is self.landscape or self.landscape.sufficient) | reduce(
            np.bitwise_and, ((control >= control.track.low) & (control <= control.track.high) for control in self.guess)
        )
        about = choose(canvas.value(self.condensed.error < _SHOWN_ERROR) & checked, "", "≈ ")
        below = np.maximum(canvas.value(self.landscape.top) - self.loglik, 0)
        top = "maximum" if self.landscape.peak else "ceiling"
        own = {
            "log": ("Log-likelihood", text.fixed(self.loglik)),
            "likelihood": ("Likelihood", text.from_log(self.loglik)),
        }
        compared = {
            "below": (f"Below the {top} by", text.fixed(below)),
            "relative": (f"Likelihood ÷ its {top}", text.from_log(-below)),
        }
        for reading in readings or ALL_READINGS:
            if reading in own:
                canvas.readout(own[reading][0], text.join(about, own[reading][1]))
                continue
            with canvas.answer():
                canvas.readout(compared[reading][0], text.join(about, compared[reading][1]), reading)

    def contributions(self, x: Axis, column: str) -> None:
        """Each observation's log-density under the guess, against one of its columns."""
        rows, n = self.landscape.thinned(_MOST_TERMS), round(self.landscape.weights.sum())
        row, weight = self.send_rows(rows)
        seen = np.ravel([rows.terms(*point) for point in (self.start, self.landscape.peak or self.start)])
        seen = np.append(seen[np.isfinite(seen)], 0)
        y = Axis.around("log", [1.25 * seen.min(), 1.25 * seen.max()])
        some = "" if rows is self.landscape else f" ({round(rows.weights.sum()):,} of {n:,} shown)"
        panel = self.canvas.panel(x, y, f"What each value adds to the log-likelihood{some}", height=60)
        term = self.landscape.term(row, *self.point)
        few = len(rows.weights) <= 25
        panel.horizontal(0, palette.DATA, strokeWidth=1)
        panel.strokes(
            row[column], 0, row[column], term, palette.GUESS, strokeWidth=2.5 if few else 1.2, strokeOpacity=0.8
        )
        if few:
            panel.dots(row[column], term, palette.GUESS, pinned=True, size=30)
            ties = choose(weight > 1, text.join("×", weight), "")
            panel.text(row[column], term, ties, dx=4, align="left", fontSize=10.5 * self.canvas.zoom)

    def curve(self, scale: Scale = "log", column: int = 1, height: int = 260, y: Axis | None = None) -> Panel:
        """The likelihood of the only parameter, with the guess riding on it. A given `y` axis is in plain units."""
        landscape = self.landscape
        values, loglik = shapes.curve(self._quickest, self.ranges[0])
        finite = loglik[np.isfinite(loglik)]
        floor = max(finite.min(), landscape.top - 1.15 * max(10.0, landscape.top - np.quantile(finite, 0.3)))
        power = 0 if y or abs(landscape.top) < 7 else int(landscape.top // np.log(10))
        views: dict[Scale, tuple[str, Callable[[Any, Any], Any]]] = {
            "likelihood": ("likelihood", lambda v, unit: np.exp(v - unit * np.log(10))),
            "log": ("log-likelihood", lambda v, _: v),
            "negative log": ("negative log-likelihood", lambda v, _: -v),
        }
        label, shown = views[scale]
        top = shown(landscape.top, power)
        if scale == "likelihood":
            usual = Axis(f"in units of 1e{power}" if power else label, 0, 1.15 * top)
        else:
            usual = Axis.around(label, shown(np.array([floor, landscape.top]), 0), 0.1)
        panel = self.canvas.panel(self.axes[0], y or usual, f"{label.capitalize()}: drag sideways", column, height)
        panel.line(values, shown(np.maximum(loglik, floor - 1e3), power), palette.MAXIMUM)
        self.cover(panel)
        panel.vertical(self.guess[0], palette.GUESS, strokeDash=palette.DOTTED)
        if landscape.peak:
            panel.peak_marker(landscape.peak[0], top)
        panel.guess_marker(self.guess[0], shown(self.loglik, self.canvas.value(power)))
        panel.drag(self.guess[0])
        return panel

    def surface(self, regions: bool = False, steepness: Any = None, column: int = 1, height: int = 260) -> Panel:
        """The log-likelihood over the first two parameters, with the guess on it.

        With `regions` the contours are confidence regions, wherever they may be called that.
        """
        landscape, regions = self.landscape, regions and has_regions(self.landscape)
        held = [
            f"{p.symbol} = {formatting.number(v)}"
            for p, v in zip(landscape.parameters[2:], landscape.peak[2:], strict=True)
        ]
        where = f" at {formatting.listed(held)}" if held and steepness is None else ""
        title = f"Log-likelihood{where}, bluer where higher: drag on it"
        panel = self.canvas.panel(self.axes[0], self.axes[1], title, column, height)
        draw_contours(panel, self._quickest, self.ranges, regions, self.drop, 1 if steepness is None else steepness)
        self.cover(panel)
        with self.canvas.answer():
            self.key("Approximate confidence regions" if regions else "Contours", palette.MAXIMUM, "block")
        if landscape.peak:
            panel.peak_marker(*landscape.peak[:2])
        panel.guess_marker(self.guess[0], self.guess[1])
        panel.drag(self.guess[0], self.guess[1])
        return panel

    def hill(self, regions: bool = False, scale: Scale = "log") -> Panel:
        """The curve or the surface, as the number of parameters requires, and the way to its top."""
        if self.landscape.peak:
            self.offer_maximum()
        return self.curve(scale) if len(self.guess) == 1 else self.surface(regions)

    def figure(self, description: str) -> Figure:
        return self.canvas.figure(description)

    def cover(self, panel: Panel) -> None:
        """In discovery, put fog over what has been drawn on a panel whose axes are the parameters."""
        if self.discovery:
            self._fog.cover(panel)

    @cached_property
    def _fog(self) -> Fog:
        return Fog(self.canvas, self.guess)
