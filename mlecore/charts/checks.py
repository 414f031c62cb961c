"""Fitted distributions against a sample, and a regression's curve and residuals against its rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from mlecore.charts import palette
from mlecore.charts.panel import Axis
from mlecore.charts.picture import Picture, Role, Series
from mlecore.charts.samples import Outcomes, histogram
from mlecore.domains import Floats, Values
from mlecore.formatting import counted
from mlecore.inference.diagnostics import order_statistics, quantile_residuals
from mlecore.inference.fit import Fit
from mlecore.inference.ranking import Ranked
from mlecore.reports.effects import Effect

MOST_RIVALS = 2

_ROLES: tuple[Role, ...] = ("maximum", "rival", "extra")
_DASHES = ([1, 0], palette.DASHED, palette.DOTTED, [10, 3, 2, 3], [14, 5])
_SHAPES = ("circle", "triangle-up", "square", "cross", "triangle-down")
_MOST_DOTS = 1000
_MOST_LABELS = 12


def distribution_checks(
    fit: Fit, rivals: Sequence[Ranked] = (), label: str = "value", trials: Values | None = None
) -> list[Picture]:
    """The histogram under each family; a Q–Q plot or rootogram for the fitted one; and the distribution functions."""
    y, family, peak = fit.built_in.y, fit.built_in.family, fit.theta.tolist()
    outcomes = Outcomes.around(family, label, y, peak)
    axis, grid, (edges, heights) = outcomes.axis, outcomes.grid(), histogram(y, outcomes)
    values, shares = order_statistics(y)
    distinct = np.unique(np.clip([axis.low, *values, axis.high], axis.low, axis.high))
    below = np.searchsorted(np.sort(y), distinct, "right") / len(y)
    densities = [Series("Data", "data", edges, heights, "bars")]
    totals = [Series("", "data", distinct, below, style={"interpolate": "step-after"})]
    fitted = [
        (outcomes, peak),
        *((Outcomes(r.family.out_of(1 if trials is None else trials), axis), r.maximum.theta.tolist()) for r in rivals),
    ]
    for (each, theta), role in zip(fitted, _ROLES, strict=False):
        joined = {"interpolate": "step-after" if outcomes.as_bars else "linear"}
        dots = {"point": outcomes.as_bars}
        densities.append(Series(each.family.title, role, grid, each.density(grid, theta), style=dots))
        with np.errstate(all="ignore"):
            totals.append(Series("", role, grid, each.family.cdf(grid, *theta), style=joined))
    hidden = int(np.sum((y < axis.low) | (y > axis.high)))
    title = f"The data and the fit{'s' * bool(rivals)}" + f" ({counted(hidden, 'far value')} not shown)" * bool(hidden)
    top = 1.1 * max(heights.max(), min(outcomes.tallest(peak), 3 * heights.max())) or 1.0
    return [
        Picture(title, axis, Axis(outcomes.measure, 0, top), densities, 330),
        _rootogram(fit, outcomes, edges, heights)
        if family.discrete
        else _quantile_plot(family.quantile(shares, *peak), values, f"{family.title} quantile", label, 140),
        Picture("Distribution function", axis, Axis("share up to here", 0, 1.03), totals, 120),
    ]


def _rootogram(fit: Fit, outcomes: Outcomes, edges: Floats, heights: Floats) -> Picture:
    """Bars hang from the expected frequencies. Square roots make chance misses about equally long everywhere."""
    observed = np.sqrt(heights * np.diff(edges) * fit.n)
    expected = np.sqrt(fit.n * np.diff(outcomes.family.cdf(np.floor(edges), *fit.theta)).clip(0))
    series = [
        Series("", "data", edges, expected, "bars", expected - observed),
        Series("", "ink", y=0, shape="horizontal"),
        Series("", "maximum", (edges[:-1] + edges[1:]) / 2, expected),
    ]
    up = Axis.around("√ frequency", [0, *expected, *(expected - observed)], 0.08)
    return Picture("Rootogram: a good fit’s bars end at 0", outcomes.axis, up, series, 140)


def _quantile_plot(expected: Floats, seen: Floats, x_label: str, y_label: str, height: int) -> Picture:
    x, y = Axis.around(x_label, expected), Axis.around(y_label, seen)
    ends = [max(x.low, y.low), min(x.high, y.high)]
    series = [Series("", "maximum", ends, ends), Series("", "data", expected, seen, "dots", style={"size": 26})]
    return Picture("Q–Q plot: a good fit is on the line", x, y, series, height)


def residual_checks(fit: Fit) -> list[Picture]:
    residuals, eta, link = quantile_residuals(fit), fit.regression.at(fit.theta), fit.regression.link
    # Of many rows, an even spread and the worst misses.
    worst = np.argsort(np.abs(residuals))[-20:]
    rows = np.union1d(np.linspace(0, fit.n - 1, min(fit.n, _MOST_DOTS - len(worst))).astype(int), worst)
    x = Axis.around(f"{link.name} of the fitted mean" if link.domain.bounded else "fitted mean", eta)
    series = [
        Series("", "maximum", y=0, shape="horizontal", style={"strokeWidth": 1.8}),
        Series("", "maximum", y=[-1.96, 1.96], shape="horizontal", style={"strokeDash": palette.DOTTED}),
        Series("", "data", eta[rows], residuals[rows], "dots", style=_dots(len(rows))),
    ]
    title = "Residuals" + f" ({len(rows):,} of {fit.n:,} shown)" * (len(rows) < fit.n)
    values, shares = order_statistics(residuals)
    return [
        Picture(title, x, Axis.around("residual", [-2.5, 2.5, *residuals[rows]]), series, 280),
        _quantile_plot(ndtri(shares), values, "normal quantile", "residual", 280),
    ]


def _dots(count: int) -> dict[str, object]:
    return {} if count <= 200 else {"size": 16, "opacity": 0.5}


def fitted_curve(effect: Effect, n: int) -> Picture:
    """The fitted mean with its band: curves along a number, or a mark for each level."""
    curves, dots = effect.curves, effect.dots
    # A band can fan out far beyond the data, and would flatten everything else.
    core = Axis.around("", np.r_[dots["y"], curves["mean"]], 0.3)
    seen = np.clip(np.r_[dots["y"], curves[["mean", "lower", "upper"]].to_numpy().ravel()], core.low, core.high)
    y = Axis.around(effect.y_label, seen)
    title = f"The fitted mean along {effect.x_label}" + f" ({len(dots):,} of {n:,} rows shown)" * (len(dots) < n)
    if count := len(effect.levels):
        floor, named = y.low - 0.1 * (y.high - y.low), np.arange(0, count, -(-count // _MOST_LABELS))
        jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(dots))
        series = [
            Series("Data", "data", dots["x"] + jitter, dots["y"], "dots", style=_dots(len(dots))),
            Series(
                "Fitted mean, with its 95% interval", "maximum", curves["x"], curves["upper"], "spans", curves["lower"]
            ),
            Series("", "maximum", curves["x"], curves["mean"], "dots", style={"shape": "diamond", "size": 220}),
            Series(
                "", "ink", named, floor, "text", group=np.array(effect.levels)[named], style={"dy": -9, "limit": 80}
            ),
        ]
        return Picture(title, Axis(None, -0.5, count - 0.5), Axis(y.title, floor, y.high), series, 320)
    series = []
    for at, curve in curves.groupby("group"):
        own, look = dots[dots["group"] == at], {"shape": _SHAPES[at]}
        series += [
            Series("", "maximum", curve["x"], curve["upper"], "area", curve["lower"]),
            Series("Data", "data", own["x"], own["y"], "dots", style=_dots(len(dots)) | look),
            Series(
                "Fitted mean, with its 95% band",
                "maximum",
                curve["x"],
                curve["mean"],
                style={"strokeDash": _DASHES[at]},
            ),
        ]
        if effect.groups:
            # Staggered, so that labels stay apart when curves do not.
            x, mean = curve.iloc[int(len(curve) * (0.9 - 0.75 * at / len(effect.groups)))][["x", "mean"]]
            words = {"dy": -16, "dx": 6, "align": "right", "fontWeight": 600, "limit": 170}
            series.append(Series("", "maximum", x, mean, "dots", style=look | {"size": 130}))
            series.append(Series("", "ink", x, mean, "text", group=effect.groups[at], style=words))
    return Picture(title, Axis.around(effect.x_label, np.r_[curves["x"], dots["x"]], 0.03), y, series, 300)
