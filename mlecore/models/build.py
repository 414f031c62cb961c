"""From a user's values, or table and formula, to a model."""

from dataclasses import replace
from typing import cast

import numpy as np

from mlecore.domains import Floats
from mlecore.errors import DataError, NotIdentifiedError
from mlecore.families import Family
from mlecore.families.links import Link
from mlecore.formatting import counted, listed
from mlecore.models.basis import Basis
from mlecore.models.design import Design
from mlecore.models.formula import Factor, Formula, parse_formula
from mlecore.models.lazy_matrix import LazyMatrix
from mlecore.models.model import Model
from mlecore.models.observations import Observations
from mlecore.models.predictors import Constant, Linear
from mlecore.models.variables import Categories, Column, Variables

#: Past this (64 MB), a design made mostly of indicators is built a block at a time, as it is needed.
MOST_CELLS_KEPT = 2**23


def sample_model(family: Family, values: object, trials: object = None) -> Model:
    return Model(family, Observations.of(family, values, trials), tuple(map(Constant, family.searched)))


def regression_model(family: Family, text: str, frame: object, trials: object = None, offset: object = None) -> Model:
    variables = Variables(frame)
    given = variables.option(trials, "trials"), variables.option(offset, "offset")
    formula = parse_formula(text, variables.names if "." in str(text) else (), *given)
    if formula.trials and not family.needs_trials:
        raise DataError(f"Only binomial regression takes trials. For {family.adjective}, leave them out.")
    # Every column is read before any is used, since a value missing from one removes its row from them all.
    numbers = {
        factor: variables.numbers(factor) for factor in (formula.response, formula.offset, formula.trials) if factor
    }
    columns = {factor: variables.predictor(factor) for factor in formula.factors}
    observations = _observations(family, formula, variables, numbers)
    shift = np.array(variables.complete(formula.offset, numbers[formula.offset])) if formula.offset else None
    assert family.link
    centre = _linear(family.link, formula, variables, columns, shift, [other.name for other in family.others])
    return Model(family, observations, (centre, *map(Constant, family.others)))


def in_family(model: Model, linear: Linear, family: Family) -> Model:
    """The same rows and terms under another family."""
    family.check(model.y)
    assert family.link
    return Model(family, model.observations, (replace(linear, link=family.link), *map(Constant, family.others)))


def _observations(
    family: Family, formula: Formula, variables: Variables, numbers: dict[Factor, Floats]
) -> Observations:
    notes = [f"Dates in {listed(dates)} count as days since 1 January 1970."] if (dates := variables.dates) else []
    if formula.trials and (empty := (numbers[formula.trials] == 0) & (numbers[formula.response] == 0)).any():
        variables.missing |= empty
        notes.append("A row with 0 trials has no outcome, and counts as missing.")
    if (dropped := int(np.count_nonzero(variables.missing))) == variables.missing.size:
        cause = "Every row lacks a value that the model uses" if dropped else "The table has no rows"
        raise DataError(f"{cause}. Check the data, or use other columns.", "too-few-rows")
    y = np.array(variables.complete(formula.response, numbers[formula.response]))
    trials = np.array(variables.complete(formula.trials, numbers[formula.trials])) if formula.trials else np.float64(1)
    family.out_of(trials).check(y, np.flatnonzero(~variables.missing) if dropped else None, formula.response.label)
    rows = variables.frame.index[~variables.missing] if dropped else variables.frame.index
    return Observations(y, trials, rows, dropped, tuple(notes))


def _linear(
    link: Link,
    formula: Formula,
    variables: Variables,
    columns: dict[Factor, Column],
    offset: Floats | None,
    taken: list[str],
) -> Linear:
    categories = {f: variables.complete(f, found) for f, found in columns.items() if isinstance(found, Categories)}

    def values(factor: Factor) -> Column:
        return categories.get(factor) or variables.complete(factor, columns[factor])

    design = Design.plan(formula, {factor: found.levels for factor, found in categories.items()}, taken, values)
    n, k = int(np.count_nonzero(~variables.missing)), len(design.columns)
    if k > n:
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
        basis = Basis(X, formula.intercept, [column.name for column in design.columns])
    return Linear(link, design, variables, categories, X, basis, offset)
