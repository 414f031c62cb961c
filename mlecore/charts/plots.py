"""What `Fit.plot` draws."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from mlecore.charts import checks, contours, curves, landscape, palette, surface
from mlecore.charts.linked import title_of
from mlecore.charts.panel import Axis
from mlecore.charts.picture import Picture, Series
from mlecore.charts.windows import USUAL_DROP, windows
from mlecore.errors import DataError, NoMaximumError
from mlecore.formatting import listed, number
from mlecore.inference.fit import Fit
from mlecore.reports.effects import effect
from mlecore.reports.scales import formulas, predictors

if TYPE_CHECKING:
    import altair as alt

_MOST_PROFILES = 12
_DROP = "log-likelihood − its maximum"


def plot(fit: Fit, kind: str | None) -> alt.LayerChart | alt.ConcatChart:
    if kind is None and fit.has_rows and _has_one_distribution(fit):
        return checks.distribution_checks(fit)[0].chart()
    kind = kind or ("curve" if fit.has_rows and predictors(fit.built_in) else "profile")
    if kind not in _KINDS:
        raise DataError(f"There is no plot called {kind}. Choose {listed(_KINDS, 'or')}.")
    # Altair is slow to import, and a report draws nothing with it.
    import altair as alt

    first, *others = (picture.chart() for picture in _KINDS[kind](fit))
    return alt.concat(first, *others, columns=2).resolve_scale(color="independent") if others else first


def pictures(fit: Fit, kind: str, label: str) -> list[Picture]:
    """Those of one kind. A sample's values are called `label`."""
    if kind in ("density", "check") and _has_one_distribution(fit):
        return checks.distribution_checks(fit, label=label)
    return _KINDS[kind](fit)


def _has_one_distribution(fit: Fit) -> bool:
    return not (fit.built_in.varies or np.ptp(fit.built_in.family.trials))


def _density(fit: Fit) -> list[Picture]:
    if fit.built_in.varies:
        raise DataError("A regression has another density in each row. Plot its curve, or its check.")
    with_bars, without, _ = checks.distribution_checks(fit)
    return [with_bars if fit.built_in.observations.complete else replace(without, height=with_bars.height)]


def _curve(fit: Fit) -> list[Picture]:
    if not (names := predictors(fit.built_in)):
        raise DataError("Only a regression with a predictor has a curve to draw along it. Plot its check.")
    return [curves.fitted_curve(effect(fit, name), fit.n) for name in names[:_MOST_PROFILES]]


def _check(fit: Fit) -> list[Picture]:
    if fit.built_in.varies:
        return checks.residual_checks(fit)
    if not _has_one_distribution(fit):
        return [checks.residual_quantiles(fit)]
    first, second, third = checks.distribution_checks(fit)
    return [
        replace(picture, height=220) for picture in (second if fit.built_in.observations.complete else first, third)
    ]


def _surface(fit: Fit) -> list[Picture]:
    """Over the first two parameters, with the contours of the linked view."""
    if len(fit.theta) == 1:
        return _profiles(fit)
    linear = fit.has_rows and fit.built_in.regression
    names = [name for each in formulas(fit.built_in) for name in each.names] if linear else []
    if len(names) > 1:
        hill = landscape.of_regression(fit, names[:2])
    else:
        hill = landscape.of_sample(fit) if fit.has_rows and not fit.built_in.varies else landscape.of_function(fit)
    ranges, regions = windows(hill), contours.has_regions(hill) and fit.has_rows and fit.built_in.family.smooth
    named, faint = contours.levels(regions, USUAL_DROP)
    fills, edges = surface.surface(hill, ranges, [*named, *faint])
    x, y, level = contours.label_places(edges, len(named), hill.peak, ranges)
    words = [f"{share:.0%}" for share in contours.CONFIDENCE] if regions else [number(-drop, 2) for drop in named]
    drawn, shade = edges.level < len(named), {"fill": palette.MAXIMUM, "fillOpacity": 0.11, "strokeWidth": 0}
    series = [
        Series("", "maximum", fills.x, fills.y, group=fills.line, style=shade),
        Series("", "maximum", edges.x[drawn], edges.y[drawn], group=edges.line[drawn], style={"strokeWidth": 1.1}),
        Series("", "ink", x, y, "text", group=np.array(words)[level]),
        Series("", "maximum", hill.peak[0], hill.peak[1], "dots", style={"shape": "diamond", "size": 220}),
    ]
    across, up = (Axis(title_of(p), w.low, w.high, w.log) for p, w in zip(hill.parameters[:2], ranges, strict=False))
    held = [f"{p.symbol} = {number(value)}" for p, value in zip(hill.parameters[2:], hill.peak[2:], strict=True)]
    title = (
        "Approximate confidence regions"
        if regions
        else "Drops in the log-likelihood" + f" at {', '.join(held)}" * bool(held)
    )
    return [Picture(title, across, up, series, 320)]


def _profiles(fit: Fit) -> list[Picture]:
    fit.trust_model("a profile likelihood")
    return [_profile(fit, name) for name in fit.model.names[:_MOST_PROFILES]]


def _profile(fit: Fit, name: str) -> Picture:
    profile, estimate = fit.profile(name), fit.params[name]
    low, high = profile.interval(0.997)
    # A parameter that may be infinite, where the family becomes a simpler one, is drawn on a log scale.
    if endless := high == math.inf and low > 0:
        high = 100 * (low if estimate == math.inf else estimate)
    reach = 4 * np.nan_to_num(fit.se[name], nan=1.0)
    low, high = (end if math.isfinite(end) else estimate + side * reach for end, side in ((low, -1), (high, 1)))
    values = (np.geomspace if endless else np.linspace)(low, high, 31)
    values = np.unique([*values[profile.domain.contains(values)], min(estimate, high)])
    heights = np.full(values.size, np.nan)
    for place, value in enumerate(values):
        with suppress(NoMaximumError):
            heights[place] = profile.at(value).loglik - fit.loglik
    series = [
        Series("", "maximum", values, heights, style={"interpolate": "monotone"}),
        Series("95% cut", "data", y=-1.920729, shape="horizontal"),
    ]
    across = Axis(label := fit.model.label(name), low, high, log=endless)
    return Picture(f"Profile of {label}", across, Axis(_DROP, -4.6, 0.3), series, 220)


_KINDS: dict[str, Callable[[Fit], list[Picture]]] = {
    "density": _density,
    "curve": _curve,
    "surface": _surface,
    "profile": _profiles,
    "check": _check,
}
