"""The linked view: the data under the current guess, beside the likelihood curve or surface on which it is dragged."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Literal

import numpy as np

from mlecore import formatting
from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import Expr, choose, totals
from mlecore.charts.figure import Figure
from mlecore.charts.panel import Axis, Panel
from mlecore.families import Parameter
from mlecore.inference import surface as shapes
from mlecore.inference.condense import condense
from mlecore.inference.landscape import Landscape
from mlecore.inference.windows import Window, first_guess, windows

Scale = Literal["likelihood", "log", "negative log"]

_MOST_ROWS = 1000
_ENOUGH_ROWS = 100
_SHOWN_ERROR = 5e-4
_MOST_TERMS = 100
_CONFIDENCE = (0.5, 0.95, 0.99)
_DROPS = (0.5, 2.0, 5.0)
_FAINT_DROPS = (12.0, 40.0, 200.0)


def title_of(parameter: Parameter) -> str:
    plain = parameter.meaning in ("", parameter.symbol)
    return parameter.symbol if plain else f"{parameter.meaning} {parameter.symbol}"


def _short_title(parameter: Parameter) -> str:
    return title_of(parameter) if len(parameter.meaning) <= 10 else parameter.symbol


class LinkedView:
    """A canvas with a control for each parameter of a landscape, and the panels that follow those controls.

    Draw a scene of the data with `guess`, then call `hill` and `figure`. The guess begins at `start`, or else a little
    off the peak. The parameters are shown over `ranges`, or else as far as the likelihood is worth seeing.
    """

    def __init__(
        self,
        name: str,
        landscape: Landscape,
        start: Sequence[float] | None = None,
        ranges: Sequence[Window] | None = None,
    ) -> None:
        self.canvas, self.landscape = Canvas(name), landscape
        self.ranges = ranges or windows(landscape, include=[start] if start else [])
        self.start = start or first_guess(landscape, self.ranges)
        self.axes = [
            Axis(title_of(p), w.low, w.high, w.log) for p, w in zip(landscape.parameters, self.ranges, strict=True)
        ]
        self.guess = [
            self.canvas.control(_short_title(parameter), value, axis, parameter.domain)
            for parameter, value, axis in zip(landscape.parameters, self.start, self.axes, strict=True)
        ]
        self.condensed = condense(landscape, self.ranges, _ENOUGH_ROWS if landscape.sufficient else _MOST_ROWS)
        self._quickest = landscape if landscape.total else self.condensed
        self.row, self.weight = self.send_rows(self.condensed)
        (self.loglik,) = totals(self.weight * landscape.term(self.row, *self.guess))
        self._top = self.canvas.value(landscape.top)
        self._keys: dict[str, tuple[str, str]] = {"Your guess": (palette.GUESS, "dot")}
        if landscape.peak:
            self.canvas.button("Jump to the maximum", *zip(self.guess, landscape.peak, strict=True))
            self.key("Maximum", palette.MAXIMUM, "diamond")

    def send_rows(self, landscape: Landscape) -> tuple[dict[str, Expr], Expr]:
        """What `landscape.term` takes as a row, and the rows' weights."""
        row = self.canvas.send({**landscape.constants, **landscape.rows, "weight": landscape.weights})
        return row, row.pop("weight")

    def key(self, label: str, colour: str, swatch: str) -> None:
        """Add an entry to the legend."""
        self._keys[label] = (colour, swatch)

    def read_out(self) -> None:
        """The log-likelihood of the guess and its distance from the top, as logs and as plain numbers."""
        canvas = self.canvas
        # Without sufficient statistics, condensed rows are known to be right only within the ranges.
        checked = canvas.value(self.condensed is self.landscape or self.landscape.sufficient) | reduce(
            np.bitwise_and, ((control >= control.track.low) & (control <= control.track.high) for control in self.guess)
        )
        about = choose(canvas.value(self.condensed.error < _SHOWN_ERROR) & checked, "", "≈ ")
        below = np.maximum(self._top - self.loglik, 0)
        summit = "maximum" if self.landscape.peak else "ceiling"
        canvas.readout("Log-likelihood", text.join(about, text.fixed(self.loglik)))
        canvas.readout(f"Below the {summit} by", text.join(about, text.fixed(below)), "below")
        canvas.readout("Likelihood", text.join(about, text.from_log(self.loglik)))
        canvas.readout(f"Likelihood ÷ its {summit}", text.join(about, text.from_log(-below)), "relative")

    def contributions(self, x: Axis, column: str) -> None:
        """Each observation's log-density under the guess, against one of its columns."""
        rows, n = self.landscape.thinned(_MOST_TERMS), round(self.landscape.weights.sum())
        row, weight = self.send_rows(rows)
        seen = np.ravel([rows.terms(*point) for point in (self.start, self.landscape.peak or self.start)])
        seen = np.append(seen[np.isfinite(seen)], 0)
        y = Axis.around("log", [1.25 * seen.min(), 1.25 * seen.max()])
        some = "" if rows is self.landscape else f" ({round(rows.weights.sum()):,} of {n:,} shown)"
        panel = self.canvas.panel(x, y, f"Each observation’s term{some}", height=70)
        term = self.landscape.term(row, *self.guess)
        few = len(rows.weights) <= 25
        panel.horizontal(0, palette.DATA, strokeWidth=1)
        panel.segments(row[column], 0, row[column], term, palette.GUESS, strokeWidth=2.5 if few else 1.2, opacity=0.8)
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
            "likelihood": (
                f"L, in units of 1e{power}" if power else "L",
                lambda v, unit: np.exp(v - unit * np.log(10)),
            ),
            "log": ("log L", lambda v, _: v),
            "negative log": ("−log L", lambda v, _: -v),
        }
        label, shown = views[scale]
        top = shown(landscape.top, power)
        usual = (
            Axis(label, 0, 1.08 * top)
            if scale == "likelihood"
            else Axis.around(label, shown(np.array([floor, landscape.top]), 0), 0.08)
        )
        heading = {"likelihood": "Likelihood", "log": "Log-likelihood", "negative log": "Negative log-likelihood"}[
            scale
        ]
        panel = self.canvas.panel(self.axes[0], y or usual, f"{heading}: drag along it", column, height)
        panel.line(values, shown(np.maximum(loglik, floor - 1e3), power), palette.MAXIMUM)
        panel.vertical(self.guess[0], palette.GUESS, strokeDash=palette.DOTTED)
        if landscape.peak:
            panel.peak_marker(landscape.peak[0], top)
        panel.guess_marker(self.guess[0], shown(self.loglik, self.canvas.value(power)))
        panel.drag(self.guess[0])
        return panel

    def surface(self, regions: bool = False, steepness: Any = None, column: int = 1, height: int = 260) -> Panel:
        """The log-likelihood over the first two parameters, with the guess on it.

        `regions` labels the contours as confidence regions, which suits only a smooth model with just these parameters.
        Otherwise each is labelled with its drop below the top, times `steepness` where a third control rescales it.
        """
        landscape, canvas = self.landscape, self.canvas
        drops = tuple(map(shapes.joint_drop, _CONFIDENCE)) if regions else _DROPS
        fills, edges = shapes.surface(self._quickest, self.ranges, drops + _FAINT_DROPS)
        held = [
            f"{p.symbol} = {formatting.number(v)}"
            for p, v in zip(landscape.parameters[2:], landscape.peak[2:], strict=True)
        ]
        where = f" at {formatting.listed(held)}" if held and steepness is None else ""
        panel = canvas.panel(self.axes[0], self.axes[1], f"Log-likelihood{where}: drag on it", column, height)
        x, y, line, level = canvas.table(**vars(fills))
        panel.polygons(x, y, palette.MAXIMUM, line, pinned=True, fillOpacity=choose(level < len(drops), 0.15, 0.06))
        named = edges.level < len(drops)
        panel.line(edges.x[named], edges.y[named], palette.MAXIMUM, edges.line[named], pinned=True, strokeWidth=1.1)
        x, y, level = self._label_places(edges, len(drops))
        if regions:
            words: Any = np.array([f"{share:.0%}" for share in _CONFIDENCE])[level]
            self.key("Approximate confidence regions", palette.MAXIMUM, "block")
        else:
            x, y, drop = canvas.table(x=x, y=y, drop=np.array(drops)[level])
            words = text.number(-drop * (1 if steepness is None else steepness), 2)
            self.key("Drop from the top", palette.MAXIMUM, "block")
        panel.text(x, y, words, stroke=Expr("background"), strokeWidth=3, strokeJoin="round", strokeOpacity=0.8)
        panel.text(x, y, words)
        if landscape.peak:
            panel.peak_marker(*landscape.peak[:2])
        panel.guess_marker(self.guess[0], self.guess[1])
        panel.drag(self.guess[0], self.guess[1])
        return panel

    def hill(self, regions: bool = False) -> Panel:
        """The curve or the surface, as the number of parameters requires."""
        return self.curve() if len(self.guess) == 1 else self.surface(regions)

    def figure(self, description: str) -> Figure:
        self.canvas.legend(*((label, *look) for label, look in self._keys.items()))
        return self.canvas.figure(description)

    def _label_places(self, edges: shapes.Outlines, count: int) -> tuple[Any, Any, Any]:
        """For each contour, the point farthest from the other labels, the peak and the panel's edges, if any has
        room.
        """
        across, up = self.ranges[:2]
        places = np.c_[across.position(edges.x), up.position(edges.y)]
        peak = self.landscape.peak
        taken = [(across.position(peak[0]), up.position(peak[1]))] if peak else [(-1.0, -1.0)]
        chosen = []
        for level in reversed(range(count)):
            nearest = np.linalg.norm(places[:, None] - np.array(taken), axis=2).min(axis=1)
            room = np.where((edges.level == level) & (np.abs(places - 0.5).max(axis=1) < 0.45), nearest, 0)
            if room.max(initial=0) > 0.07:
                chosen.append(int(room.argmax()))
                taken.append(tuple(places[chosen[-1]]))
        return edges.x[chosen], edges.y[chosen], edges.level[chosen].astype(int)
