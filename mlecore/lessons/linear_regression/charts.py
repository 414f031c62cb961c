"""The pictures of the lesson on linear regression, each with one more idea than the last."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlecore.charts import landscape, palette, text
from mlecore.charts.contours import draw_contours
from mlecore.charts.expression import Expr, choose, vega
from mlecore.charts.figure import Figure, Part
from mlecore.charts.linked import LinkedView
from mlecore.charts.lookup import MovingAxis
from mlecore.charts.panel import Axis
from mlecore.charts.scatter import Scatter
from mlecore.charts.windows import first_guess, windows
from mlecore.families import REGRESSIONS
from mlecore.inference.fit import Fit

_NORMAL = REGRESSIONS["normal"]


def _line_alone(fit: Fit, start: Sequence[float] | None, discovery: bool) -> LinkedView:
    """σ is held at its estimate."""
    return LinkedView("guess", landscape.of_regression(fit).over([0, 1]), start, discovery=discovery)


def _sum_of_squares(view: LinkedView, fit: Fit) -> Expr:
    """Of the guess's residuals. It comes from the log-likelihood, which condensed rows keep exactly."""
    variance, top = view.canvas.value(fit.theta[2] ** 2), view.canvas.value(view.landscape.top)
    return variance * (view.canvas.value(fit.n) + 2 * np.maximum(top - view.loglik, 0))


def by_eye(fit: Fit, x_label: str, y_label: str, start: Sequence[float], at: float, units: Sequence[str]) -> Figure:
    """A line to move through the points, with no score yet. It reads out its height `at` one x."""
    view = _line_alone(fit, start, discovery=False)
    canvas, (a, b), x = view.canvas, view.guess, view.landscape.rows["v"]
    canvas.readout(f"Your line at {at:g} {units[0]}", text.join(text.number(a + b * at, 3), f" {units[1]}"), "height")
    scatter = Scatter(view, _NORMAL, Axis(x_label, 0, 1.1 * x.max()), y_label, 280, margin=0.35)
    scatter.residuals()
    scatter.points()
    scatter.guess_line()
    scatter.ends()
    return view.figure("The data, and a line whose two ends can be dragged.")


def with_bells(fit: Fit, x_label: str, y_label: str, start: Sequence[float]) -> Figure:
    view = LinkedView("guess", landscape.of_regression(fit), start, discovery=True)
    view.read_out("log", "below")
    scatter = Scatter(view, _NORMAL, Axis(x_label, 0, 1.1 * view.landscape.rows["v"].max()), y_label, 280, margin=0.3)
    scatter.bells_on_points(view.guess[2])
    scatter.points()
    scatter.lines()
    scatter.ends()
    view.key("A point’s density", palette.INK, "line")
    view.offer_maximum(swatch="line")
    return view.figure("The data and your line, with a bell lying on its side at each point.")


def with_squares(fit: Fit, x_label: str, y_label: str, start: Sequence[float] | None, discovery: bool) -> Figure:
    """The squared residuals, beside the straight line that joins their sum to the log-likelihood."""
    view = _line_alone(fit, start, discovery)
    canvas, hill, n = view.canvas, view.landscape, fit.n
    sigma, least = fit.theta[2], n * fit.theta[2] ** 2
    squares = _sum_of_squares(view, fit)
    canvas.readout("Sum of the squares", text.number(squares, 5), "squares")
    view.read_out("log", "below")
    scatter = Scatter(view, _NORMAL, Axis.around(x_label, hill.rows["v"], 0.1), y_label, 280, margin=0.2)
    if n <= 100:
        scatter.squares()
    scatter.points()
    scatter.lines()

    def loglik(total: Any) -> Any:
        return hill.top - (total - least) / (2 * sigma**2)

    most = 1.25 * (least + 2 * sigma**2 * (hill.top - float(hill.loglik(*view.start))))
    ends = np.array([0, max(most, 2 * least)])
    trade = canvas.panel(
        Axis("sum of the squares", 0, 1.06 * ends[1]),
        Axis.around("log-likelihood", loglik(ends)),
        "One falls as the other rises",
        1,
    )
    dotted: dict[str, Any] = {"strokeWidth": 1.5, "strokeDash": palette.DOTTED}
    # Where the line ends is the answer, so until that is shown it runs on to 0.
    first = choose(canvas.shown, canvas.value(least), 0)
    height = choose(canvas.shown, canvas.value(hill.top), canvas.value(loglik(0)))
    trade.segments(first, height, ends[1], loglik(ends[1]), palette.DATA, **dotted)
    view.key("The log-likelihood for each sum", palette.DATA, "dashed")
    with canvas.answer():
        trade.text(least, hill.top, "no line does better", align="left", dx=14, dy=-10)
    trade.peak_marker(least, hill.top)
    inside = np.minimum(squares, trade.x.high)
    trade.guess_marker(inside, canvas.value(hill.top) - (inside - canvas.value(least)) / canvas.value(2 * sigma**2))
    scatter.ends()
    view.offer_maximum()
    return view.figure("Your line with its squared residuals, beside their sum against the log-likelihood.")


class _Centring(LinkedView):
    """The intercept is the line's height at x = 0, or at the mean of x while a switch is on."""

    def __init__(self, raw: Fit, centred: Fit, starts_centred: bool) -> None:
        self.other = landscape.of_regression(centred)
        self.other_ranges, self._starts_centred = windows(self.other), starts_centred
        hill = landscape.of_regression(raw)
        self._mean = float(hill.rows["v"].mean())
        ranges = windows(hill)
        start = first_guess(self.other, self.other_ranges) if starts_centred else first_guess(hill, ranges)
        super().__init__("guess", hill, start, ranges)
        self.opening = first_guess(hill, ranges)
        intercept, slope = self.guess[:2]
        moved = intercept + choose(self.centred.ticked, 1, -1) * slope * self.canvas.value(self._mean)
        intercept.on(self.centred.clicks, vega("toNumber(format({}, '.12~g'))", moved))

    def _axes(self) -> list[Axis]:
        self.centred = self.canvas.switch(Part("centred"), "Centre x", self._starts_centred)
        self.origin = self.centred * self.canvas.value(self._mean)
        across, *others = super()._axes()
        centred = replace(across, low=self.other_ranges[0].low, high=self.other_ranges[0].high)
        return [MovingAxis.either(self.canvas, self.centred, centred, across), *others]

    @property
    def point(self) -> Sequence[Expr]:
        intercept, slope, sigma = self.guess
        return intercept - slope * self.origin, slope, sigma


def centring(raw: Fit, centred: Fit, x_label: str, y_label: str, starts_centred: bool) -> Figure:
    """One line described in two ways. `centred` is the fit to x minus its mean."""
    view = _Centring(raw, centred, starts_centred)
    canvas, hill, is_centred = view.canvas, view.landscape, view.centred

    def pick(on: Any, off: Any) -> Expr:
        return choose(is_centred, canvas.value(on), canvas.value(off))

    view.read_out("log", "below")
    correlations = (fit.cov.iloc[0, 1] / (fit.se.iloc[0] * fit.se.iloc[1]) for fit in (centred, raw))
    canvas.readout("Correlation of the estimates", text.fixed(pick(*correlations)), "correlation")
    span = Axis.around(x_label, hill.rows["v"], 0.06)
    x = MovingAxis(pick(f"{x_label} minus its mean", x_label), span.low, span.high, zero=view.origin)
    scatter = Scatter(view, _NORMAL, x, y_label, 260)
    scatter.points()
    scatter.panel.vertical(view.origin, palette.DATA, strokeDash=palette.DASHED)
    scatter.lines()

    panel = canvas.panel(view.axes[0], view.axes[1], "Log-likelihood, bluer where higher: drag on it", 1)
    steepness = (canvas.value(hill.peak[2]) / view.guess[2]) ** 2
    for showing, surface, ranges in ((~is_centred, hill, view.ranges), (is_centred, view.other, view.other_ranges)):
        with canvas.when(showing):
            draw_contours(panel, surface, ranges, steepness=steepness)
    peak = [pick(on, off) for on, off in zip(view.other.round_peak, hill.round_peak, strict=True)]
    panel.peak_marker(*peak[:2])
    panel.guess_marker(view.guess[0], view.guess[1])
    panel.drag(view.guess[0], view.guess[1])
    scatter.ends(view.origin)
    view.offer_maximum(peak)
    return view.figure("The data with your line, beside the log-likelihood, with x as it is or centred.")


def against_flat(fit: Fit, x_label: str, y_label: str) -> Figure:
    """Your line beside the flat one through the mean, which R² compares it with."""
    view = _line_alone(fit, None, discovery=False)
    canvas, hill = view.canvas, view.landscape
    y, left = hill.rows["y"], _sum_of_squares(view, fit)
    flat = canvas.value(np.sum((y - y.mean()) ** 2))
    canvas.readout("Squares about the flat line", text.number(flat, 5), "flat")
    canvas.readout("Squares about your line", text.number(left, 5), "squares")
    canvas.readout("Share removed", text.fixed(1 - left / flat), "share")
    scatter = Scatter(view, _NORMAL, Axis.around(x_label, hill.rows["v"], 0.06), y_label, 240)
    scatter.points()
    scatter.panel.horizontal(y.mean(), palette.RIVAL, strokeWidth=2, strokeDash=palette.DASHED)
    scatter.lines()
    scatter.ends()
    view.key("Flat line at the mean", palette.RIVAL, "dashed")
    view.offer_maximum(swatch="line")
    return view.figure("The data with your line, and a flat line at the mean of y.")
