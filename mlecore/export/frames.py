"""A regression's data and formula, written in both languages."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlecore.export.source import DATA_FILE, MOST_INLINE, bracketed, identifiers, numeral, string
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
    """The rows that a regression used, as a table called `data` whose column names are plain words."""

    def __init__(self, linear: Linear) -> None:
        self.linear, formula = linear, linear.formula
        extras = [factor for factor in (formula.trials, formula.offset) if factor]
        self._spelt = {factor: self._spelling(factor) for factor in (formula.response, *formula.factors, *extras)}
        columns = list(dict.fromkeys(spelt.column for spelt in self._spelt.values()))
        self._names = dict(zip(columns, identifiers(c.column or c.label for c in columns), strict=True))
        self.frame = pd.DataFrame({name: self._values(factor) for factor, name in self._names.items()}, copy=False)
        self.is_inline = self.frame.size <= MOST_INLINE

    def python(self, factor: Factor, alone: bool = False) -> str:
        """`alone` is for use outside a formula."""
        spelt = self._spelt[factor]
        name = self._names[spelt.column]
        return spelt.python.removeprefix("I").format(f'data["{name}"]') if alone else spelt.python.format(name)

    def r(self, factor: Factor) -> str:
        return self._spelt[factor].r.format(self._names[self._spelt[factor].column])

    def right_sides(self) -> tuple[str, str]:
        formula = self.linear.formula
        python, r = (
            " + ".join(["0"] * (not formula.intercept) + [":".join(map(spell, term)) for term in formula.terms]) or "1"
            for spell in (self.python, self.r)
        )
        return python, r

    def definitions(self) -> tuple[str, str]:
        """Code that makes `data`. The order of a category's levels is stated, because it sets the reference."""
        levels = {
            name: list(c.cat.categories) for name, c in self.frame.items() if isinstance(c.dtype, pd.CategoricalDtype)
        }
        if self.is_inline:
            cells = {name: [*map(string if name in levels else numeral, column)] for name, column in self.frame.items()}
            python_rows = ",\n".join(bracketed(f'"{name}": [', items, "]", "    ") for name, items in cells.items())
            r_rows = ",\n".join(bracketed(f"{name} = c(", items, ")", "    ") for name, items in cells.items())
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

    def _spelling(self, factor: Factor) -> Spelt:
        """Logs, roots and powers of one column stay in the formula. Other arithmetic becomes a column of its own."""
        text = "" if factor.degree else factor.arithmetic or ""
        match = _CALL.fullmatch(text) or _POWER.fullmatch(text)
        if match and match["column"] in self.linear.variables.frame.columns:
            column = Factor(match["column"], column=match["column"])
            if column not in self.linear.design.levels and "function" in match.groupdict():
                return Spelt(column, f"np.{match['function']}({{}})", f"{match['function']}({{}})")
            if column not in self.linear.design.levels:
                return Spelt(column, f"I({{}} ** {match['power']}.0)", f"I({{}}^{match['power']})")
        return Spelt(factor)

    def _values(self, factor: Factor) -> np.ndarray | pd.Categorical:
        variables = self.linear.variables
        is_category = factor in self.linear.design.levels
        values = variables.complete(factor, variables.predictor(factor) if is_category else variables.numbers(factor))
        if not isinstance(values, Categories):
            return self.linear.design.polynomials[factor](values) if factor.degree else values
        labels: list[str] = []
        for level in values.levels:
            label = guarded(level_name(level)) or "(blank)"
            while label in labels:
                label += "_"
            labels.append(label)
        return pd.Categorical.from_codes(values.codes, labels)
