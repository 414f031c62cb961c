"""The data panel of a regression, from which a step takes the marks that it has explained."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlecore.charts import drag, palette
from mlecore.charts.expression import Expr, as_expr, choose, vega
from mlecore.charts.landscape import Landscape
from mlecore.charts.linked import LinkedView
from mlecore.charts.lookup import MovingAxis
from mlecore.charts.panel import BATCHES, Axis
from mlecore.families import Family
from mlecore.families.links import IDENTITY

_MOST_DOTS = 1000
_MOST_RESIDUALS = 100
_STATIONS = np.array([0.14, 0.38, 0.62, 0.86])
_SIDEWAYS_SHARE = 0.11
_ENDS = (0.025, 0.975)
_BELL = np.array([-3, -2.1, -1.4, -0.6, -0.25, 0, 0.25, 0.6, 1.4, 2.1, 3])


class Scatter:
    """The points of a linked view's regression. While `linked` holds, they are drawn on the link scale."""

    def __init__(
        self,
        view: LinkedView,
        family: Family,
        x: Axis,
        y_label: str,
        height: int = 200,
        linked: Expr | None = None,
        margin: float = 0.1,
    ) -> None:
        assert family.link
        self.view, self.canvas, self.hill = view, view.canvas, view.landscape
        self.family, self.link = family, family.link
        self._linked, self._dots = linked, self.hill.thinned(_MOST_DOTS)
        a, b = (self.hill.peak or view.start)[:2]
        seen, line = _observed(self._dots), a + b * self._dots.rows["v"]
        # The opening guess gets room too, as long as that does not squeeze the data.
        opening = self.link.inverse(view.opening[0] + view.opening[1] * self._dots.rows["v"])
        near = Axis.around(None, seen, 0.3)
        self.y = Axis.around(
            y_label, np.r_[seen, self.link.inverse(line), np.clip(opening, near.low, near.high)], margin
        )
        title: Any = "The data under your guess"
        title += f" ({len(self._dots.weights):,} of {len(self.hill.weights):,} shown)" * (self._dots is not self.hill)
        up = self.y
        if linked is not None:
            self._link_y = Axis.around(f"{self.link.name}({y_label})", np.append(self._link(seen), line), margin)
            up = MovingAxis.either(self.canvas, linked, self._link_y, self.y)
            infinite = " (edge dots are infinite here)" * (not np.isfinite(self._link(seen)).all())
            title = choose(linked, self.canvas.value(title + infinite), self.canvas.value(title))
        self.panel = self.canvas.panel(x, up, title, height=height)

    def points(self) -> None:
        diameter, opacity = (9, 0.95) if (n := len(self._dots.weights)) <= 20 else (7, 0.85) if n <= 100 else (4, 0.6)
        self.panel.cloud(*self._send(self._dots), palette.DATA, diameter, opacity)
        self.view.key("Data", palette.DATA, "dot")

    def residuals(self) -> None:
        at, value = self._send(self.hill.thinned(_MOST_RESIDUALS))
        few = len(self.hill.weights) <= 20
        style = {"strokeWidth": 2 if few else 1, "strokeOpacity": 0.8 if few else 0.45}
        self.panel.strokes(at, value, at, self._expected(at, *self.view.point), palette.GUESS, **style)

    def squares(self) -> None:
        """A square on each residual, square on the screen."""
        at, value = self._send(self.hill.thinned(_MOST_RESIDUALS))
        (x, y), (_, fitted) = (
            self.panel.pixels(at, v, pinned=False) for v in (value, self._expected(at, *self.view.point))
        )
        side = abs(fitted - y) * choose(x < self.panel.left + 0.75 * self.panel.width, 1, -1)
        piece = vega("'M' + {0} + ',' + {1} + 'V' + {2} + 'h' + {3} + 'V' + {1} + 'Z'", x, y, fitted, side)
        self.panel.path(
            piece, at, clipped=True, fill=palette.GUESS, fillOpacity=0.16, stroke=palette.GUESS, strokeWidth=1
        )

    def lines(self) -> None:
        """The guess, and the maximum once it has been revealed."""
        if self.hill.peak:
            with self.canvas.answer():
                self._line([*map(self.canvas.value, self.hill.peak[:2])], palette.MAXIMUM, 1.8)
        self.guess_line()

    def guess_line(self) -> None:
        self._line(self.view.point, palette.GUESS, 3)

    def _line(self, point: Sequence[Expr], colour: str, width: float) -> None:
        along = self.canvas.sweep(self.panel.x, 41)
        self.panel.line(along, self._expected(along, *point), colour, strokeWidth=width)

    def ends(self, origin: Any = 0) -> None:
        """Two dots on the guess. Dragging one turns it about the other. The intercept is its height at `origin`."""
        (intercept, slope), (a, b), panel = self.view.guess[:2], self.view.point[:2], self.panel
        places = [panel.x.value(share) for share in _ENDS]
        for index, (here, there) in enumerate((places, places[::-1])):
            grip = panel.grip(f"end{index}_grip", here, self._expected(here, a, b), palette.GUESS, "ns-resize")
            pivot = self.canvas.signal(f"pivot{index}", 0, (drag.pressed(grip), a + b * there))
            wanted, pixel = self._predictor_at(panel.pointer[1]), self._pixel_of_predictor()
            tilt = drag.rounded((wanted - pivot) / (here - there), pixel / abs(here - there))
            slope.on(drag.dragged(grip), tilt)
            intercept.on(drag.dragged(grip), drag.rounded(pivot - tilt * (there - origin), pixel))

    def bells_on_points(self, sigma: Any) -> None:
        """A sideways normal density at each point, with a bar as long as the point's own density."""
        x, y = self.hill.rows["v"], self.hill.rows["y"]
        reach = self.canvas.value(0.55 * np.ptp(x) / len(x) * self.hill.peak[2]) / sigma
        at, z = self.canvas.table(at=x[:, None], z=_BELL)
        bell = {"strokeWidth": 1.2, "interpolate": "catmull-rom", "fill": palette.GUESS, "fillOpacity": 0.12}
        centre = self._expected(at, *self.view.point)
        self.panel.line(at + reach * np.exp(-(z**2) / 2), centre + sigma * z, palette.GUESS, at, **bell)
        at, value = self.canvas.table(at=x, value=y)
        z = (value - self._expected(at, *self.view.point)) / sigma
        self.panel.segments(at, value, at + reach * np.exp(-(z**2) / 2), value, palette.INK, strokeWidth=3)

    def sideways(self) -> None:
        """The distribution of the response at a few values of the predictor, all on one scale."""
        if np.any(self.family.trials != 1):
            return
        with self.canvas.when(as_expr(True) if self._linked is None else ~self._linked):
            self._draw_sideways()

    def _draw_sideways(self) -> None:
        canvas, hill, family, panel, y = self.canvas, self.hill, self.family.out_of(1), self.panel, self.y
        span = Axis.around(None, hill.rows["v"], 0.06)
        stations = span.low + _STATIONS * (span.high - span.low)
        if family.discrete:
            values = np.arange(max(0, math.ceil(y.low)), y.high, math.ceil((y.high - y.low) / 30))
        else:
            # The first and last values get no height, which closes each bell along its own station.
            values = np.linspace(max(y.low, family.support.lower), y.high, 40)

        def density(value: Any, at: Any, a: Any, b: Any, *extra: Any) -> Any:
            with np.errstate(all="ignore"):
                return np.exp(family.logpdf_at(value, a + b * at, *extra))

        grid = np.repeat(stations, len(values)), np.tile(values, len(stations))
        inner = family.discrete | ((grid[1] > values[0]) & (grid[1] < values[-1]))
        tallest = density(grid[1], grid[0], *(hill.peak or self.view.start))[inner].max()
        stretch = canvas.value(_SIDEWAYS_SHARE * (span.high - span.low) / max(tallest, 1e-300))
        at, value, drawn = canvas.table(at=grid[0], value=grid[1], drawn=inner)
        reach = at + stretch * choose(drawn, density(value, at, *self.view.point), 0)
        panel.vertical(stations, palette.DATA, strokeWidth=0.6, opacity=0.6)
        if family.discrete:
            thickness = np.clip(0.6 * panel.height / canvas.value(len(values)), 2, 7)
            panel.strokes(at, value, reach, value, palette.GUESS, strokeWidth=thickness, strokeOpacity=0.6)
        else:
            bell = {"strokeWidth": 1.3, "interpolate": "basis", "fill": palette.GUESS, "fillOpacity": 0.15}
            panel.line(reach, value, palette.GUESS, at, pinned=True, **bell)

    def _send(self, rows: Landscape) -> tuple[Expr, Expr]:
        """The rows' places, on whichever scale is showing."""
        columns = {"at": rows.rows["v"], "value": _observed(rows), "batch": np.arange(len(rows.weights)) % BATCHES}
        if self._linked is None:
            at, value, _ = self.canvas.table(**columns)
            return at, value
        columns["on_link"] = np.clip(self._link(_observed(rows)), self._link_y.low, self._link_y.high)
        at, value, _, on_link = self.canvas.table(**columns)
        return at, choose(self._linked, on_link, value)

    def _expected(self, at: Any, a: Any, b: Any, *_: Any) -> Any:
        mean = self.link.inverse(a + b * at)
        return mean if self._linked is None else choose(self._linked, a + b * at, mean)

    def _predictor_at(self, height: Any) -> Any:
        """The linear predictor that would put the curve at this height, as far as a mean can go."""
        height = np.clip(height, self.panel.y.low, self.panel.y.high)
        if self.link is IDENTITY:
            return height
        is_share = self.link.domain.upper == 1
        mean = np.clip(height, 0.005, 0.995) if is_share else np.maximum(height, self.canvas.value(self.y.high / 300))
        eta = self.link.forward(mean)
        return eta if self._linked is None else choose(self._linked, height, eta)

    def _pixel_of_predictor(self) -> Any:
        return (self.panel.y.high - self.panel.y.low) / 400 if self.link is IDENTITY else 0.005

    def _link(self, mean: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.asarray(self.link.forward(mean))


def _observed(rows: Landscape) -> Any:
    """The response on the scale of its mean: successes become proportions."""
    return rows.rows["y"] / rows.rows.get("trials", rows.constants.get("trials", 1.0))
