"""Fitted distributions against a sample, and a regression's curve and residuals against its rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from mlecore.charts import palette
from mlecore.charts.canvas import Canvas
from mlecore.charts.figure import Figure
from mlecore.charts.panel import Axis, Panel
from mlecore.charts.samples import Outcomes, histogram
from mlecore.formatting import counted
from mlecore.inference.diagnostics import order_statistics, quantile_residuals
from mlecore.inference.effects import Effect
from mlecore.inference.fit import Fit
from mlecore.inference.ranking import Ranked

MOST_RIVALS = 2

_LOOKS = (
    (palette.MAXIMUM, [1, 0], "line"),
    (palette.RIVAL, palette.DASHED, "dashed"),
    (palette.EXTRA, palette.DOTTED, "dashed"),
)
_DASHES = ([1, 0], palette.DASHED, palette.DOTTED, [10, 3, 2, 3], [14, 5])
_SHAPES = np.array(["circle", "triangle-up", "square", "cross", "triangle-down"])
_MOST_DOTS = 1000
_MOST_LABELS = 12


def distribution_checks(fit: Fit, rivals: Sequence[Ranked], trials: Any, label: str) -> Figure:
    """The histogram and the distribution function under each family, and a Q–Q plot or rootogram for the fitted one."""
    model = fit.sample_model
    canvas, y, family, peak = Canvas("checks"), model.y, model.family, fit.theta.tolist()
    outcomes = Outcomes.around(family, model.known, label, y, peak)
    shown = [(outcomes, peak)]
    for rival in rivals[:MOST_RIVALS]:
        known = {"trials": trials} if rival.family.needs_trials else {}
        shown.append((Outcomes(rival.family, known, outcomes.axis), rival.maximum.theta.tolist()))
    edges, heights = histogram(y, outcomes)
    hidden = int(np.sum((y < outcomes.axis.low) | (y > outcomes.axis.high)))
    title = "The data and the fits" + (f" ({counted(hidden, 'far value')} not shown)" if hidden else "")
    top = 1.1 * max(heights.max(), min(outcomes.tallest(peak), 3 * heights.max())) or 1.0
    bars = canvas.panel(outcomes.axis, Axis(outcomes.measure, 0, top), title, height=330)
    gap = 0.04 * (edges[1] - edges[0])
    bars.rectangles(edges[:-1] + gap, 0, edges[1:] - gap, heights, palette.DATA)

    values, shares = order_statistics(y)
    if family.discrete:
        _rootogram(canvas, fit, outcomes, edges, heights)
    else:
        expected = family.quantile(shares, *fit.theta)
        _quantile_plot(
            canvas, expected, values, f"{family.title} quantile", label, "Q–Q plot: a good fit is on the line", 150
        )
    steps = canvas.panel(outcomes.axis, Axis("share up to here", 0, 1.03), "Distribution function", 1, 130)
    distinct = np.r_[outcomes.axis.low, np.unique(values), outcomes.axis.high]
    distinct = np.unique(np.clip(distinct, outcomes.axis.low, outcomes.axis.high))
    steps.line(
        distinct, np.searchsorted(np.sort(y), distinct, "right") / len(y), palette.DATA, interpolate="step-after"
    )
    for (each, theta), (colour, dash, _) in zip(shown, _LOOKS, strict=False):
        each.draw(bars, theta, colour, strokeDash=dash)
        with np.errstate(all="ignore"):
            below = each.family.cdf(each.grid(), *theta, **each.known)
        joined = "step-after" if outcomes.as_bars else "linear"
        steps.line(each.grid(), below, colour, strokeWidth=1.8, strokeDash=dash, interpolate=joined)
    entries = [
        (each.family.title, colour, swatch) for (each, _), (colour, _, swatch) in zip(shown, _LOOKS, strict=False)
    ]
    canvas.legend(("Data", palette.DATA, "block"), *entries)
    check = "a rootogram" if family.discrete else "a Q–Q plot"
    return canvas.figure(f"A histogram with the fitted distributions, {check}, and the distribution functions.")


def _rootogram(canvas: Canvas, fit: Fit, outcomes: Outcomes, edges: np.ndarray, heights: np.ndarray) -> None:
    """Bars hang from the expected frequencies. Square roots make chance misses about equally long everywhere."""
    observed = np.sqrt(heights * np.diff(edges) * fit.n)
    expected = np.sqrt(fit.n * np.diff(outcomes.family.cdf(np.floor(edges), *fit.theta, **outcomes.known)).clip(0))
    y = Axis.around("√ frequency", [0, *expected, *(expected - observed)], 0.08)
    panel = canvas.panel(outcomes.axis, y, "Rootogram: a good fit’s bars end at 0", 1, 150)
    gap, middles = 0.08 * (edges[1] - edges[0]), (edges[:-1] + edges[1:]) / 2
    panel.rectangles(edges[:-1] + gap, expected - observed, edges[1:] - gap, expected, palette.DATA)
    panel.horizontal(0, palette.INK, strokeWidth=1)
    panel.line(middles, expected, palette.MAXIMUM, strokeWidth=1.8)


def _quantile_plot(
    canvas: Canvas, expected: Any, seen: Any, x_label: str, y_label: str, title: str, height: int
) -> None:
    panel = canvas.panel(Axis.around(x_label, expected), Axis.around(y_label, seen), title, 1, height)
    ends = [min(expected.min(), seen.min()), max(expected.max(), seen.max())]
    ends = np.clip(ends, max(panel.x_axis.low, panel.y_axis.low), min(panel.x_axis.high, panel.y_axis.high))
    panel.line(ends, ends, palette.MAXIMUM, strokeWidth=1.8)
    panel.dots(expected, seen, palette.DATA, size=26, opacity=0.85)


def residual_checks(fit: Fit) -> Figure:
    model = fit.regression_model
    canvas, residuals, eta = Canvas("residuals"), quantile_residuals(fit), model.eta(fit.theta)
    # Of many rows, an even spread and the worst misses.
    worst = np.argsort(np.abs(residuals))[-20:]
    rows = np.union1d(np.linspace(0, model.n - 1, min(model.n, _MOST_DOTS - len(worst))).astype(int), worst)
    link = model.response.link_name
    x = Axis.around("fitted mean" if link == "identity" else f"{link} of the fitted mean", eta)
    some = f" ({len(rows):,} of {model.n:,} shown)" if len(rows) < model.n else ""
    panel = canvas.panel(x, Axis.around("residual", [-2.5, 2.5, *residuals[rows]]), f"Residuals{some}", height=280)
    panel.horizontal(0, palette.MAXIMUM, strokeWidth=1.8)
    panel.horizontal(np.array([-1.96, 1.96]), palette.MAXIMUM, strokeWidth=1, strokeDash=palette.DOTTED)
    _scatter(panel, eta[rows], residuals[rows])
    values, shares = order_statistics(residuals)
    _quantile_plot(
        canvas, ndtri(shares), values, "normal quantile", "residual", "Q–Q plot: a good fit is on the line", 280
    )
    return canvas.figure("Quantile residuals against the fitted values, and against normal quantiles.")


def _scatter(panel: Panel, x: Any, y: Any, **style: Any) -> None:
    size, opacity = map(panel.canvas.value, (40, 0.8) if len(x) <= 200 else (16, 0.5))
    panel.dots(x, y, palette.DATA, size=size, opacity=opacity, **style)


def fitted_curve(effect: Effect, n: int) -> Figure:
    """The fitted mean with its band: curves along a number, or a mark for each level."""
    canvas, curves, dots = Canvas("curve"), effect.curves, effect.dots
    x, mean, lower, upper, group = (curves[name].to_numpy() for name in ("x", "mean", "lower", "upper", "group"))
    # A band can fan out far beyond the data, and would flatten everything else.
    core = Axis.around("", np.r_[dots["y"], mean], 0.3)
    y = Axis.around(effect.y_label, np.clip(np.r_[dots["y"], mean, lower, upper], core.low, core.high))
    some = f" ({len(dots):,} of {n:,} rows shown)" if len(dots) < n else ""
    title = f"The fitted mean along {effect.x_label}{some}"
    entries = [("Data", palette.DATA, "dot"), ("Fitted mean", palette.MAXIMUM, "diamond" if effect.levels else "line")]
    if effect.levels:
        floor = y.low - 0.1 * (y.high - y.low)
        panel = canvas.panel(
            Axis(None, -0.5, len(effect.levels) - 0.5), Axis(y.title, floor, y.high), title, height=320
        )
        _scatter(
            panel, dots["x"].to_numpy() + np.random.default_rng(0).uniform(-0.22, 0.22, len(dots)), dots["y"].to_numpy()
        )
        panel.segments(x, lower, x, upper, palette.MAXIMUM, strokeWidth=3)
        panel.peak_marker(x, mean)
        named = np.arange(0, len(effect.levels), -(-len(effect.levels) // _MOST_LABELS))
        panel.text(
            named,
            floor,
            np.array(effect.levels)[named],
            baseline="bottom",
            limit=panel.width / canvas.value(len(named)),
        )
        canvas.legend(*entries, ("95% interval", palette.MAXIMUM, "line"))
        return canvas.figure("The data in each group, with the fitted mean and its interval.")
    panel = canvas.panel(Axis.around(effect.x_label, np.r_[x, dots["x"]], 0.03), y, title, height=300)
    for at in np.unique(group):
        panel.area(x[group == at], upper[group == at], palette.MAXIMUM, lower[group == at])
    _scatter(panel, dots["x"].to_numpy(), dots["y"].to_numpy(), shape=_SHAPES[dots["group"].to_numpy()])
    for at in np.unique(group):
        panel.line(x[group == at], mean[group == at], palette.MAXIMUM, strokeDash=_DASHES[at])
        if effect.groups:
            # Staggered, so that labels stay apart when curves do not.
            place = np.flatnonzero(group == at)[int(np.sum(group == at) * (0.9 - 0.75 * at / len(effect.groups)))]
            panel.dots(x[place], mean[place], palette.MAXIMUM, shape=str(_SHAPES[at]), size=130)
            panel.text(x[place], mean[place], effect.groups[at], dy=-16, dx=6, align="right", fontWeight=600, limit=170)
    canvas.legend(*entries, ("95% band for the mean", palette.MAXIMUM, "block"))
    return canvas.figure("The data, with the fitted mean and its confidence band.")
