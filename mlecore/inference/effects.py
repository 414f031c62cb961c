"""A regression's fitted mean along one predictor, with the others held at typical values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlecore import arithmetic
from mlecore.inference.fit import Fit
from mlecore.models import RegressionModel
from mlecore.models.design import level_name
from mlecore.models.formula import Factor
from mlecore.tables.columns import as_numbers, usable_column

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


def columns_of(model: RegressionModel, *factors: Factor | None) -> list[str]:
    """The table's columns that these factors are made from."""
    known = list(model.variables.frame.columns)
    names = [
        name
        for factor in filter(None, factors)
        for name in ([factor.column] if factor.column else arithmetic.parse(str(factor.arithmetic), known).names)
    ]
    return list(dict.fromkeys(names))


def predictors(model: RegressionModel) -> list[str]:
    return columns_of(model, *model.design.formula.factors)


def missing_by_column(model: RegressionModel) -> dict[str, int]:
    """For each column that the model uses, how many of its values are missing, if any are."""
    formula, frame = model.design.formula, model.variables.frame
    used = columns_of(model, formula.response, *formula.factors, model.offset_factor, model.trials_factor)
    return {name: count for name in used if (count := int(frame[name].isna().sum()))}


def effect(fit: Fit, name: str) -> Effect:
    """With an offset, both the curves and the dots are for an offset of 0: a rate for each unit of exposure."""
    model = fit.regression_model
    levels = {factor.column: found for factor, found in model.design.levels.items()}
    names = list(dict.fromkeys([*predictors(model), *columns_of(model, model.offset_factor)]))
    shown = np.unique(np.linspace(0, model.n - 1, min(model.n, _MOST_DOTS)).astype(int))
    by = next((other for other in levels if other != name and len(levels[other]) <= _MOST_GROUPS), None)
    by = None if name in levels else by
    held = {other: _typical(_used(model, other), other in levels) for other in names if other not in (name, by)}

    values = _used(model, name)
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
        curves = _without_offset(model, fit.predict(rows), np.reshape(model.new_rows(rows)[1], (-1, 1)))
        observed = model.y / model.known.get("trials", 1)
        observed = _without_offset(model, observed, model.offset)[shown]

    is_date = name not in levels and model.variables.frame[name].dtype.kind == "M"
    x, dots_x = (1970 + days / 365.2425 if is_date else days for days in (x, dots_x))
    curves = curves.assign(x=np.tile(x, len(groups)), group=np.repeat(np.arange(len(groups)), len(x)))
    dots = pd.DataFrame(
        {"x": dots_x, "y": observed, "group": _places(_used(model, by).iloc[shown], groups) if by else 0}
    )
    return Effect(
        curves[np.isfinite(curves).all(axis=1)],
        dots.dropna(),
        f"{name} (year)" if is_date else name,
        _mean_label(model),
        [level_name(level) for level in levels.get(name, ())],
        [f"{by} = {level_name(level)}" for level in groups] if by else [],
        {other: value for other, value in held.items() if other in predictors(model)},
    )


def _used(model: RegressionModel, name: str) -> pd.Series:
    return usable_column(model.variables.frame, name)[~model.variables.missing]


def _typical(values: pd.Series, is_category: bool) -> Any:
    """The commonest level, or a middle value that was really seen, so that any transform of it exists."""
    return values.mode().iloc[0] if is_category else float(as_numbers(values).quantile(0.5, "lower"))


def _places(values: pd.Series, levels: Any) -> np.ndarray:
    return pd.Index(list(levels)).get_indexer(values.tolist())


def _without_offset(model: RegressionModel, mean: Any, offset: Any) -> Any:
    return mean if model.offset is None else model.response.mean(model.response.link(mean) - offset)


def _mean_label(model: RegressionModel) -> str:
    label = model.design.formula.response.label
    label = f"share {label}" if model.trials_factor else label
    if not model.offset_factor:
        return label
    exposure = columns_of(model, model.offset_factor)
    is_rate = (
        model.response.link_name == "log" and model.offset_factor.label.replace("`", "") == f"log({''.join(exposure)})"
    )
    return f"{label} ÷ {exposure[0]}" if is_rate else f"{label}, without the offset"
