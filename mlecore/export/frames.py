"""A model's data, and the factors of its formulas, written in both languages."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlecore.domains import Values
from mlecore.export.languages import PYTHON, Language, R
from mlecore.export.source import DATA_FILE, MOST_INLINE, bracketed, identifiers, string
from mlecore.export.spreadsheet import guarded
from mlecore.models.formula import Factor
from mlecore.models.predictors import Linear
from mlecore.models.variables import Categories, level_name

_NAME = r"\s*`?(?P<column>[^`]+?)`?\s*"
_CALL = re.compile(rf"(?:np\.)?(?P<function>log|log10|log2|log1p|sqrt|exp)\({_NAME}\)")
_POWER = re.compile(rf"{_NAME}(?:\^|\*\*)\s*(?P<power>[1-9])\s*")


@dataclass(frozen=True)
class Spelt:
    """A factor as a formula spells it, with {} for the name of its `column`."""

    column: Factor
    python: str = "{}"
    r: str = "{}"


class ScriptTable:
    """The rows that a model used, as a table called `data` whose column names are plain words.

    It holds the `given` columns under their own names, and what is needed of each formula's `factors`.
    """

    def __init__(self, factors: Mapping[Factor, Linear], given: Mapping[str, Values]) -> None:
        self._spelt: dict[Factor, Spelt] = {}
        for factor, linear in factors.items():
            # Spelt alike, I(x^2) and I(x**2) would be one factor to R and patsy, though they are two in the model.
            spelt = _spelling(factor, linear)
            self._spelt[factor] = Spelt(factor) if spelt in self._spelt.values() else spelt
        columns = {self._spelt[factor].column: linear for factor, linear in factors.items()}
        names = identifiers([*given, *(column.column or column.label for column in columns)])
        self._names = dict(zip(columns, names[len(given) :], strict=True))
        values = {self._names[column]: _values(column, linear) for column, linear in columns.items()}
        self.frame = pd.DataFrame({**given, **values}, copy=False)
        self.is_inline = self.frame.size <= MOST_INLINE

    def python(self, factor: Factor) -> str:
        return self._spelt[factor].python.format(self._names[self._spelt[factor].column])

    def r(self, factor: Factor) -> str:
        return self._spelt[factor].r.format(self._names[self._spelt[factor].column])

    def part(self, factor: Factor, level: int | None, language: Language) -> str:
        """A factor's values outside a formula, or whether each row has this level of it."""
        spelt = self._spelt[factor]
        name = self._names[spelt.column]
        values = language.pick(spelt.python, spelt.r).removeprefix("I").format(language.column(name))
        return values if level is None else f"({values} == {string(self.frame[name].cat.categories[level])})"

    def definitions(self) -> tuple[str, str]:
        """Code that makes `data`. The order of a category's levels is stated, because it sets the reference."""
        levels = {
            name: list(c.cat.categories) for name, c in self.frame.items() if isinstance(c.dtype, pd.CategoricalDtype)
        }
        if self.is_inline:
            columns = list(self.frame.items())
            python_rows = ",\n".join(bracketed(f'"{name}": [', _cells(c, PYTHON), "]", "    ") for name, c in columns)
            r_rows = ",\n".join(bracketed(f"{name} = c(", _cells(c, R), ")", "    ") for name, c in columns)
            python, r = [f"data = pd.DataFrame({{\n{python_rows},\n}})"], [f"data <- list2DF(list(\n{r_rows}\n))"]
        else:
            python, r = [f'data = pd.read_csv("{DATA_FILE}"'], [f'data <- read.csv("{DATA_FILE}"']
            if levels:
                texts = ", ".join(f'"{name}": str' for name in levels)
                python[0] += f", dtype={{{texts}}}, keep_default_na=False"
                texts = ", ".join(f'{name} = "character"' for name in levels)
                r[0] += f', colClasses = c({texts}), na.strings = "", encoding = "UTF-8"'
            python[0], r[0] = python[0] + ")", r[0] + ")"
        for name, labels in levels.items():
            python.append(bracketed(f'data["{name}"] = pd.Categorical(data["{name}"], [', map(string, labels), "])"))
            r.append(bracketed(f"data${name} <- factor(data${name}, c(", map(string, labels), "))"))
        return "\n".join(python), "\n".join(r)


def _cells(column: pd.Series, language: Language) -> list[str]:
    return [*map(string if isinstance(column.dtype, pd.CategoricalDtype) else language.number, column)]


def _spelling(factor: Factor, linear: Linear) -> Spelt:
    """Logs, roots and powers of one column stay in the formula. Other arithmetic becomes a column of its own."""
    text = "" if factor.degree else factor.arithmetic or ""
    match = _CALL.fullmatch(text) or _POWER.fullmatch(text)
    if match and match["column"] in linear.variables.frame.columns:
        column = Factor(match["column"], column=match["column"])
        if column not in linear.design.levels and "function" in match.groupdict():
            return Spelt(column, f"np.{match['function']}({{}})", f"{match['function']}({{}})")
        if column not in linear.design.levels:
            return Spelt(column, f"I({{}} ** {match['power']}.0)", f"I({{}}^{match['power']})")
    return Spelt(factor)


def _values(factor: Factor, linear: Linear) -> np.ndarray | pd.Categorical:
    variables = linear.variables
    is_category = factor in linear.design.levels
    values = variables.complete(factor, variables.predictor(factor) if is_category else variables.numbers(factor))
    if not isinstance(values, Categories):
        return linear.design.polynomials[factor](values) if factor.degree else values
    labels: list[str] = []
    for level in values.levels:
        label = guarded(level_name(level)) or "(blank)"
        while label in labels:
            label += "_"
        labels.append(label)
    return pd.Categorical.from_codes(values.codes, labels)
