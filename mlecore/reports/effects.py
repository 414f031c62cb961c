"""A regression's fitted mean, or else its median, along one predictor, with the others held at typical values."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlecore.domains import Floats, Values
from mlecore.errors import DataError
from mlecore.families.links import LOG, Link
from mlecore.families.mixture import Mixture
from mlecore.inference.diagnostics import repeated_rows
from mlecore.inference.fit import Fit
from mlecore.inference.quantities import NewRows, Quantity
from mlecore.models.model import Model
from mlecore.models.observations import Ranges
from mlecore.models.predictors import Linear
from mlecore.models.variables import Variables, level_name
from mlecore.reports import scales
from mlecore.tables.columns import as_numbers, column_of, usable

_POINTS = 80
_MOST_GROUPS = 5
_MOST_DOTS = 1000


@dataclass(frozen=True)
class Effect:
    """`curves` has the columns x, mean, lower, upper and group, and one for each of a mixture's `components`.

    `dots` has x, y and group. A censored row's value lies from `low` to `high`, and its y is one of those or NaN.
    If the predictor has `levels`, x is a level's position. `groups` names the curves when there are several.
    """

    curves: pd.DataFrame
    dots: pd.DataFrame
    x_label: str
    y_label: str
    levels: list[str]
    groups: list[str]
    held: dict[str, Any]
    #: What the column called mean holds, such as "median" or "mean before truncation".
    average: str = "mean"
    components: tuple[str, ...] = ()


def effect(fit: Fit, name: str) -> Effect:
    """An offset is taken out of the curves and the dots, which gives a rate for each unit of exposure.

    Where it does not simply scale or shift the average, it is held at a typical value.
    """
    model, average = fit.built_in, scales.average_of(fit)
    linear, variables = model.regression, model.by_row[0].variables
    if Quantity("mean").needs_trials(model.family):
        raise DataError("In this model the mean share changes with the number of trials, so it has no one curve.")
    formulas, used = scales.formulas(model), repeated_rows(model.observations)
    levels = {factor.column: found for each in formulas for factor, found in each.design.levels.items()}
    offsets = [column for each in formulas for column in each.columns_of(each.formula.offset)]
    scale = scales.scale_of(fit) if linear and linear.formula.offset else None
    removed = linear.columns_of(linear.formula.offset) if linear and scale else []
    named = scales.predictors(model) + [other for other in offsets if other not in removed]
    columns = {other: _used(variables, other).iloc[used] for other in [*named, *offsets, name]}
    by = next((other for other in levels if other != name and len(levels[other]) <= _MOST_GROUPS), None)
    by = None if name in levels else by
    held = {other: _typical(values, other in levels) for other, values in columns.items() if other not in (name, by)}

    shown = np.unique(np.linspace(0, used.size - 1, min(used.size, _MOST_DOTS)).astype(int))
    x: np.ndarray
    if name in levels:
        grid, x = list(levels[name]), np.arange(len(levels[name]))
        dots_x = _places(columns[name].iloc[shown], levels[name])
    else:
        values = as_numbers(columns[name])
        x = np.linspace(values.min(), values.max(), _POINTS)
        grid, dots_x = list(x), values.to_numpy()[shown]
    groups = list(levels[by]) if by else [None]
    rows = pd.DataFrame(held | {name: grid * len(groups)} | ({by: [g for g in groups for _ in grid]} if by else {}))
    with np.errstate(all="ignore"):
        parts = _components(fit, rows, average)
        curves = fit.predict(rows, of=average).set_axis(["mean", "lower", "upper"], axis=1).assign(**parts)
        dots = _observed(fit).iloc[used[shown]].reset_index(drop=True)
        if linear and scale:
            curves = _without(scale, curves, _offset(linear, rows))
            dots = _without(
                scale, dots, _offset(linear, linear.variables.frame)[~linear.variables.missing][used[shown]]
            )

    is_date = name not in levels and variables.frame[name].dtype.kind == "M"
    x, dots_x = (1970 + days / 365.2425 if is_date else days for days in (x, dots_x))
    curves = curves.assign(x=np.tile(x, len(groups)), group=np.repeat(np.arange(len(groups)), len(x)))
    dots = dots.assign(x=dots_x, group=_places(columns[by].iloc[shown], groups) if by else 0)
    return Effect(
        curves[np.isfinite(curves.drop(columns=list(parts))).all(axis=1)],
        dots.dropna(subset=["low", "high"]),
        f"{name} (year)" if is_date else name,
        _mean_label(model, scale),
        [level_name(level) for level in levels.get(name, ())],
        [f"{by} = {level_name(level)}" for level in groups] if by else [],
        {other: value for other, value in held.items() if other in named},
        average + " before truncation" * bool(model.observations.truncation),
        tuple(parts),
    )


def typical_row(fit: Fit) -> dict[str, Any]:
    """A typical value of each column that a prediction needs."""
    model = fit.built_in
    levels = {factor.column for each in scales.formulas(model) for factor in each.design.levels}
    variables, trials = model.by_row[0].variables, model.observations.trials_from
    names = [
        *(name for each in model.by_row for name in each.inputs),
        *(trials.columns(variables.names) if trials else ()),
    ]
    return {name: _typical(_used(variables, name), name in levels) for name in names}


def _observed(fit: Fit) -> pd.DataFrame:
    """Each row's value or range, on the scale of its mean: successes become shares."""
    model, family = fit.built_in, fit.built_in.family
    exact, (low, high) = model.observations.exact, model.observations.censoring or Ranges(model.y, model.y)
    low = low + (family.discrete & ~exact)
    y = np.where(exact | np.isinf(high), low, np.where(np.isinf(low), high, np.nan))
    ends = {"y": y, "low": np.maximum(low, family.support.lower), "high": np.minimum(high, family.largest)}
    table = pd.DataFrame(ends).div(family.trials, axis=0)
    if (turn := family.plain.parameters[0].period) == math.inf:
        return table
    # An angle is drawn on the turn that is nearest to its curve.
    table["high"] += turn * (low > high)
    return table.add(turn * np.round((family.arguments(*model.arguments(fit.theta))[0] - table["low"]) / turn), axis=0)


def _components(fit: Fit, rows: pd.DataFrame, average: str) -> dict[str, Values]:
    """The average of each part of a mixture."""
    model = fit.built_in
    if not isinstance(family := model.family.plain.out_of(1.0), Mixture):
        return {}
    inputs = NewRows.of(model, rows, with_trials=False).inputs(model, fit.theta)
    return {
        f"component {number}": part.mean(*own) if average == "mean" else part.quantile(0.5, *own)
        for number, (part, own, _) in enumerate(family.parts(model.family.arguments(*model.from_inputs(inputs))), 1)
    }


def _used(variables: Variables, name: str) -> pd.Series:
    return usable(column_of(variables.frame, name))[~variables.missing]


def _typical(values: pd.Series, is_category: bool) -> Any:
    """The commonest level, or a middle value that was really seen, so that any transform of it exists."""
    return values.mode().iloc[0] if is_category else float(as_numbers(values).quantile(0.5, "lower"))


def _places(values: pd.Series, levels: Any) -> np.ndarray:
    return pd.Index(list(levels)).get_indexer(values.tolist())


def _offset(linear: Linear, frame: pd.DataFrame) -> Floats:
    """The formula's own, without the fixed coefficients that `linear.offset` includes."""
    assert linear.formula.offset
    return Variables(frame).numbers(linear.formula.offset)


def _without(scale: Link, table: pd.DataFrame, offset: Floats) -> pd.DataFrame:
    return scale.inverse(scale.forward(table) - offset[:, None])


def _mean_label(model: Model, scale: Link | None) -> str:
    """`scale` is that on which an offset was taken out."""
    found, linear = model.observations, model.regression
    assert found.y_from
    label = "share " * bool(found.trials_from) + found.y_from.label
    if not (scale and linear and linear.formula.offset):
        return label
    exposure = linear.columns_of(linear.formula.offset)
    is_rate = scale is LOG and linear.formula.offset.label.replace("`", "") == f"log({''.join(exposure)})"
    return f"{label} ÷ {exposure[0]}" if is_rate else f"{label}, without the offset"
