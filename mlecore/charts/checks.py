"""Fitted distributions against a sample, and the residuals of any fit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from mlecore.charts import palette
from mlecore.charts.curves import MOST_DOTS, dot_style
from mlecore.charts.outcomes import ZEROS, Outcomes, histogram
from mlecore.charts.panel import Axis
from mlecore.charts.picture import Picture, Role, Series
from mlecore.charts.steps import SHARE, STEPPED, UNKNOWN, Steps, outcomes_of
from mlecore.domains import Floats, Values
from mlecore.errors import DataError
from mlecore.inference.diagnostics import order_statistics, quantile_residuals, repeated_rows
from mlecore.inference.fit import Fit
from mlecore.inference.ranking import Ranked
from mlecore.reports.scales import average_of, is_fitted_mean

MOST_RIVALS = 2

#: A family over an axis, its parameters' values, and its colour.
Fitted = tuple[Outcomes, Sequence[float], Role]

_ROLES: tuple[Role, ...] = ("maximum", "rival", "extra")
_MOST_TICKS = 300


def distribution_checks(
    fit: Fit, rivals: Sequence[Ranked] = (), label: str = "value", trials: Values | None = None
) -> list[Picture]:
    """The data under each family, and then two smaller checks.

    Complete data get a histogram, a Q–Q plot or rootogram for the fitted family, and the distribution functions.
    Censored or truncated data get the distribution functions, the fitted densities and a Q–Q plot of residuals.
    """
    model = fit.built_in
    if np.ptp(model.family.trials):
        raise DataError("With different numbers of trials, each row has another distribution. Plot its check.")
    outcomes = Outcomes.of(fit, label) if model.observations.complete else outcomes_of(fit, label)
    others = [(r.family.out_of(1 if trials is None else trials), r.maximum.theta.tolist()) for r in rivals]
    each = zip([(outcomes.family, model.typical(fit.theta)), *others], _ROLES, strict=False)
    fitted = [(replace(outcomes, family=family), point, role) for (family, point), role in each]
    return (_complete_checks if model.observations.complete else _incomplete_checks)(fit, fitted)


def _complete_checks(fit: Fit, fitted: Sequence[Fitted]) -> list[Picture]:
    (outcomes, peak, _), y, weights = fitted[0], fit.built_in.y, fit.built_in.observations.weights
    axis, family, (edges, heights) = outcomes.axis, outcomes.family, histogram(y, outcomes, weights)
    values, shares = order_statistics(y, weights=weights)
    steps, order = np.unique(np.clip([axis.low, *values, axis.high], axis.low, axis.high)), np.argsort(y)
    below = np.append(0, np.cumsum(fit.built_in.weights[order]))[np.searchsorted(y[order], steps, "right")] / fit.n
    totals = [Series("", "data", steps, below, style=STEPPED), *_distribution_functions(fitted, named=False)]
    title = f"The data and the fit{'s' * (len(fitted) > 1)}{outcomes.left_out(y, weights)}"
    top = 1.1 * max(heights.max(), min(outcomes.tallest(peak), 3 * heights.max())) or 1.0
    densities = [Series("Data", "data", edges, heights, "bars"), *_densities(fitted)]
    with np.errstate(all="ignore"):
        middle = (
            _rootogram(fit.n, fitted[0], edges, heights)
            if family.discrete
            else _quantile_plot(family.quantile(shares, *peak), values, f"{family.title} quantile", axis.title, 140)
        )
    return [
        Picture(title, axis, Axis(outcomes.measure, 0, top), densities, 330),
        middle,
        Picture("Distribution function", axis, SHARE, totals, 120),
    ]


def _incomplete_checks(fit: Fit, fitted: Sequence[Fitted]) -> list[Picture]:
    outcomes = fitted[0][0]
    series, title = _distribution_functions(fitted, named=True), f"Distribution function{outcomes.among}"
    try:
        steps = Steps.of(fit, outcomes.axis)
    except DataError:
        title += " (the data alone give no estimate)"
    else:
        band = [Series(UNKNOWN, "data", steps.x, steps.most, "area", steps.least, style=STEPPED)] * steps.is_open
        series[:0] = [*band, *(Series(steps.label, "data", steps.x, y, style=STEPPED) for y in steps.edges)]
    return [
        Picture(title, outcomes.axis, SHARE, series, 330),
        _bare_densities(fit, fitted),
        residual_quantiles(fit, 140),
    ]


def group_check(fits: Mapping[str, Fit], label: str) -> Picture:
    """The fitted distribution functions of the first few groups, each over its own data's."""
    roles: tuple[Role, ...] = (*_ROLES, "guess", "ink")
    each = [(name, fit, outcomes_of(fit, label), role) for (name, fit), role in zip(fits.items(), roles, strict=False)]
    axis = replace(
        each[0][2].axis, low=min(o.axis.low for *_, o, _ in each), high=max(o.axis.high for *_, o, _ in each)
    )
    series = []
    for name, fit, outcomes, role in each:
        (fitted,) = _distribution_functions(
            [(replace(outcomes, axis=axis), fit.built_in.typical(fit.theta), role)], False
        )
        series.append(replace(fitted, label=name))
        with suppress(DataError):
            steps, thin = Steps.of(fit, axis), STEPPED | {"strokeWidth": 1, "strokeDash": [1, 0]}
            series += [Series("", role, steps.x, y, style=thin) for y in steps.edges]
    title = "Each group’s fit, over its data’s thin steps" + f" (the first {len(roles)})" * (len(fits) > len(roles))
    return Picture(title, axis, SHARE, series, 280)


def _bare_densities(fit: Fit, fitted: Sequence[Fitted]) -> Picture:
    """With a tick for each exact value, and no bars."""
    (outcomes, peak, _), found = fitted[0], fit.built_in.observations
    seen, top = np.unique(found.y[found.exact]), 1.15 * outcomes.tallest(peak) or 1.0
    ticks = seen[np.unique(np.linspace(0, seen.size - 1, min(seen.size, _MOST_TICKS)).astype(int))]
    series = [replace(each, label="") if len(fitted) > 1 else each for each in _densities(fitted)]
    series += [Series("Exact values", "data", ticks, 0.07 * top, "spans", style={"strokeWidth": 1})] * bool(seen.size)
    title = f"Fitted {outcomes.measure}{outcomes.among}"
    return Picture(title, outcomes.axis, Axis(outcomes.measure, 0, top), series, 150)


def _densities(fitted: Sequence[Fitted]) -> list[Series]:
    series = []
    for outcomes, point, role in fitted:
        grid, dots = outcomes.grid(point), {"point": outcomes.as_bars}
        series.append(Series(outcomes.family.title, role, grid, outcomes.density(grid, point), style=dots))
        for number, heights in enumerate(outcomes.components(grid, point) if role == _ROLES[0] else ()):
            thin = {"strokeWidth": 1.2, "strokeDash": palette.DASHED}
            series.append(Series("Dashed: its components", role, grid, heights, group=number, style=thin))
        if outcomes.zeros:
            height = outcomes.zeros_height(point)
            series.append(Series("", role, [-outcomes.zeros, 0], height))
            words = {"align": "left", "dx": 5, "dy": 7}
            series.append(Series("", "ink", 0, height, "text", group=ZEROS, style=words))
    return series


def _distribution_functions(fitted: Sequence[Fitted], named: bool) -> list[Series]:
    series = []
    for outcomes, point, role in fitted:
        x, style = outcomes.share_grid(point), STEPPED if outcomes.as_bars else {}
        series.append(Series(outcomes.family.title * named, role, x, outcomes.share(x, point), style=style))
    return series


def _rootogram(n: float, fitted: Fitted, edges: Floats, heights: Floats) -> Picture:
    """Bars hang from the expected frequencies. Square roots make chance misses about equally long everywhere."""
    outcomes, peak, _ = fitted
    observed = np.sqrt(heights * np.diff(edges) * n)
    expected = np.sqrt(n * np.diff(outcomes.share(np.floor(edges), peak)).clip(0))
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


def residual_quantiles(fit: Fit, height: int = 280) -> Picture:
    values, shares = order_statistics(quantile_residuals(fit))
    return _quantile_plot(ndtri(shares), values, "normal quantile", "residual", height)


def _fitted(fit: Fit) -> tuple[Floats, str]:
    """A figure for each row to set its residual against, and that figure's name."""
    if not (linear := fit.built_in.regression):
        return fit.predict(of=(average := average_of(fit))).to_numpy()[:, 0], f"fitted {average}"
    mean = f"{linear.link.name} of the fitted mean" if linear.link.domain.bounded else "fitted mean"
    return linear.at(fit.theta), mean if is_fitted_mean(fit) else "linear predictor"


def residual_checks(fit: Fit) -> list[Picture]:
    found, (fitted, label) = fit.built_in.observations, _fitted(fit)
    residuals, rows = quantile_residuals(fit), repeated_rows(found)
    eta, exact = fitted[rows], found.exact[rows]
    # Of many rows, an even spread and the worst misses.
    worst = np.argsort(np.abs(residuals))[-20:]
    shown = np.union1d(np.linspace(0, rows.size - 1, min(rows.size, MOST_DOTS - worst.size)).astype(int), worst)
    series = [
        Series("", "maximum", y=0, shape="horizontal", style={"strokeWidth": 1.8}),
        Series("", "maximum", y=[-1.96, 1.96], shape="horizontal", style={"strokeDash": palette.DOTTED}),
    ]
    style, seen, censored = dot_style(shown.size), shown[exact[shown]], shown[~exact[shown]]
    series.append(Series("Exact" * bool(censored.size), "data", eta[seen], residuals[seen], "dots", style=style))
    if censored.size:
        label, hollow = "Censored: drawn from its range", style | {"filled": False}
        series.append(Series(label, "extra", eta[censored], residuals[censored], "dots", style=hollow))
    x = Axis.around(label, eta)
    title = "Residuals" + f" ({shown.size:,} of {round(fit.n):,} shown)" * (shown.size < round(fit.n))
    up = Axis.around("residual", [-2.5, 2.5, *residuals[shown]])
    return [Picture(title, x, up, series, 280), residual_quantiles(fit)]
