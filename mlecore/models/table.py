"""What a model takes from a table: its observations, and the design of each formula."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import cast

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.errors import DataError, NotIdentifiedError
from mlecore.families import Family
from mlecore.families.links import Link
from mlecore.formatting import counted, listed
from mlecore.models.basis import Basis
from mlecore.models.design import Design
from mlecore.models.formula import Factor, Formula, parse_formula
from mlecore.models.lazy_matrix import LazyMatrix
from mlecore.models.observations import Observations
from mlecore.models.predictors import Linear
from mlecore.models.recorded import Recorded, observed
from mlecore.models.variables import Categories, Column, Variables

#: Past this (64 MB), a design made mostly of indicators is built a block at a time, as it is needed.
MOST_CELLS_KEPT = 2**23

Known = Mapping[str, float]
"""The values of fixed parameters, by name."""


class Table:
    """Every column is read before any is used, since a value missing from one removes its row from them all."""

    def __init__(self, frame: object, recorded: Recorded) -> None:
        self.variables = Variables(frame)
        #: The columns that the keywords use.
        self.spent: set[str] = set()
        self._recorded = recorded.read(self._keyword)

    @property
    def unspent(self) -> list[str]:
        return [name for name in self.variables.names if name not in self.spent]

    def submodel(self, formula: Formula, text: object) -> Formula:
        """For the same response as `formula`."""
        right = str(text).rpartition("~")[2]
        return parse_formula(f"{formula.text.partition('~')[0]}~ {right}", self.unspent if "." in right else [])

    def read(self, main: Formula, formulas: Iterable[Formula]) -> None:
        """The response and trials of `main`, and the offsets and factors of the `formulas`."""
        variables, formulas = self.variables, list(formulas)
        self._main, self._y = main, variables.ends(main.response, may_be_open=self._recorded.upper is not None)
        self._offsets = {each.offset: variables.numbers(each.offset) for each in formulas if each.offset}
        self._columns = {factor: variables.predictor(factor) for each in formulas for factor in each.factors}

    def observations(self, family: Family) -> Observations:
        formula, variables, y = self._main, self.variables, self._y
        if formula.trials and not family.needs_trials:
            raise DataError(f"Only binomial regression takes trials. For {family.adjective}, leave them out.")
        trials = np.array(variables.numbers(formula.trials)) if formula.trials else np.float64(1)
        notes = [f"Dates in {listed(dates)} count as days since 1 January 1970."] if (dates := variables.dates) else []
        if formula.trials and isinstance(y, np.ndarray) and (empty := (trials == 0) & (y == 0)).any():
            variables.missing |= empty
            notes.append("A row with 0 trials has no outcome, and counts as missing.")
        # Arithmetic that has no value is a mistake, where a missing cell is not.
        for factor, values in ((formula.response, y), (formula.trials, trials)):
            if factor and factor.column is None and self._recorded.upper is None:
                variables.complete(factor, np.asarray(values))
        found = self.observed(family, trials)
        variables.missing = variables.missing if found.used is None else ~found.used
        return replace(found, notes=(*found.notes, *notes), y_from=formula.response, trials_from=formula.trials)

    def observed(self, family: Family, trials: Values = 1.0) -> Observations:
        """As `observations`, with no mark left on the table."""
        variables, label = self.variables, self._main.response.label
        return observed(family, self._y, trials, self._recorded, variables.missing, variables.frame.index, label)

    def linear(self, link: Link, formula: Formula, pattern: str, taken: list[str], known: Known) -> Linear:
        variables, columns = self.variables, {factor: self._columns[factor] for factor in formula.factors}
        offset = np.array(variables.complete(formula.offset, self._offsets[formula.offset])) if formula.offset else None
        categories = {f: variables.complete(f, found) for f, found in columns.items() if isinstance(found, Categories)}

        def values(factor: Factor) -> Column:
            return categories.get(factor) or variables.complete(factor, columns[factor])

        design = Design.plan(formula, {factor: found.levels for factor, found in categories.items()}, taken, values)
        n = int(np.count_nonzero(~variables.missing))
        # A known coefficient times its column is an offset.
        held = {
            column: known[name] for column in design.columns if (name := pattern.replace("{}", column.name)) in known
        }
        if held:
            if not np.isfinite(list(held.values())).all() or len(held) == len(design.columns):
                raise DataError(
                    "Fix coefficients at finite numbers, and leave at least one in each formula to estimate."
                )
            known_part = replace(design, columns=tuple(held)).matrix(n, values) @ list(held.values())
            offset = known_part if offset is None else offset + known_part
            design = replace(design, columns=tuple(column for column in design.columns if column not in held))
        if (k := len(design.columns)) > n:
            raise NotIdentifiedError(
                f"The model has {counted(k, 'coefficient')} but only {counted(n, 'complete row')}. "
                "Use fewer predictors, or add data.",
                "too-few-rows",
            )
        with np.errstate(all="ignore"):
            if n * k > MOST_CELLS_KEPT and 3 * len(columns) < k:
                X = cast(Floats, LazyMatrix(design, n, {factor: values(factor) for factor in columns}))
            else:
                X = design.matrix(n, values)
            basis = Basis(
                X, not design.columns[0].parts, [pattern.replace("{}", column.name) for column in design.columns]
            )
        return Linear(link, design, variables, categories, X, basis, offset, pattern, held)

    def _keyword(self, given: object, role: str, is_end: bool) -> Values:
        if isinstance(given, int | float | np.number):
            return np.float64(np.nan if is_end and np.isinf(given) else given)
        factor = self.variables.option(given, role)
        assert factor
        values = self.variables.ends(factor, may_be_open=True) if is_end else self.variables.numbers(factor)
        self.spent.update(factor.columns(self.variables.names))
        return np.asarray(values)
