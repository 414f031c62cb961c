"""A regression's fitted mean along one predictor, with the others held at typical values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlecore.families.links import LOG
from mlecore.inference.fit import Fit
from mlecore.models.predictors import Linear
from mlecore.models.variables import level_name
from mlecore.tables.columns import as_numbers, column_of, usable

_POINTS = 80
_MOST_GROUPS = 5
_MOST_DOTS = 1000


@dataclass(frozen=True)
class Effect:
    """`curves` has the columns x, mean, lower, upper and group, and `dots` has x, y and group.

    If the predictor has `levels`, x is a level's position. `groups` names the curves when there are several.
    """

    curves: pd.DataFrame
    dots: pd.DataFrame
    x_label: str
    y_label: str
    levels: list[str]
    groups: list[str]
    held: dict[str, Any]


def effect(fit: Fit, name: str) -> Effect:
    """With an offset, both the curves and the dots are for an offset of 0: a rate for each unit of exposure."""
    model, linear = fit.built_in, fit.regression
    levels = {factor.column: found for factor, found in linear.design.levels.items()}
    names = list(dict.fromkeys([*linear.predictors, *linear.columns_of(linear.formula.offset)]))
    shown = np.unique(np.linspace(0, model.n - 1, min(model.n, _MOST_DOTS)).astype(int))
    by = next((other for other in levels if other != name and len(levels[other]) <= _MOST_GROUPS), None)
    by = None if name in levels else by
    held = {other: _typical(_used(linear, other), other in levels) for other in names if other not in (name, by)}

    values = _used(linear, name)
    x: np.ndarray
    if name in levels:
        grid, x, dots_x = list(levels[name]), np.arange(len(levels[name])), _places(values.iloc[shown], levels[name])
    else:
        values = as_numbers(values)
        x = np.linspace(values.min(), values.max(), _POINTS)
        grid, dots_x = list(x), values.to_numpy()[shown]
    groups = list(levels[by]) if by else [None]
    rows = pd.DataFrame(held | {name: grid * len(groups)} | ({by: [g for g in groups for _ in grid]} if by else {}))
    with np.errstate(all="ignore"):
        curves = _without_offset(linear, fit.predict(rows), np.c_[linear.new_rows(rows)[1]])
        observed = model.y / model.family.trials
        observed = _without_offset(linear, observed, linear.offset)[shown]

    is_date = name not in levels and linear.variables.frame[name].dtype.kind == "M"
    x, dots_x = (1970 + days / 365.2425 if is_date else days for days in (x, dots_x))
    curves = curves.assign(x=np.tile(x, len(groups)), group=np.repeat(np.arange(len(groups)), len(x)))
    dots = pd.DataFrame(
        {"x": dots_x, "y": observed, "group": _places(_used(linear, by).iloc[shown], groups) if by else 0}
    )
    return Effect(
        curves[np.isfinite(curves).all(axis=1)],
        dots.dropna(),
        f"{name} (year)" if is_date else name,
        _mean_label(linear),
        [level_name(level) for level in levels.get(name, ())],
        [f"{by} = {level_name(level)}" for level in groups] if by else [],
        {other: value for other, value in held.items() if other in linear.predictors},
    )


def _used(linear: Linear, name: str) -> pd.Series:
    return usable(column_of(linear.variables.frame, name))[~linear.variables.missing]


def _typical(values: pd.Series, is_category: bool) -> Any:
    """The commonest level, or a middle value that was really seen, so that any transform of it exists."""
    return values.mode().iloc[0] if is_category else float(as_numbers(values).quantile(0.5, "lower"))


def _places(values: pd.Series, levels: Any) -> np.ndarray:
    return pd.Index(list(levels)).get_indexer(values.tolist())


def _without_offset(linear: Linear, mean: Any, offset: Any) -> Any:
    return mean if linear.offset is None else linear.link.inverse(linear.link.forward(mean) - offset)


def _mean_label(linear: Linear) -> str:
    label = linear.formula.response.label
    label = f"share {label}" if linear.formula.trials else label
    if not linear.formula.offset:
        return label
    exposure = linear.columns_of(linear.formula.offset)
    is_rate = linear.link is LOG and linear.formula.offset.label.replace("`", "") == f"log({''.join(exposure)})"
    return f"{label} ÷ {exposure[0]}" if is_rate else f"{label}, without the offset"
