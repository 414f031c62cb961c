"""From a user's values, or table and formula, to a model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from mlecore.domains import Floats, Values
from mlecore.errors import DataError, NotIdentifiedError
from mlecore.families import Family, Parameter
from mlecore.families.links import Link, get_link, link_for
from mlecore.formatting import counted, listed, number
from mlecore.models.basis import Basis
from mlecore.models.design import MAX_COEFFICIENTS, Design
from mlecore.models.formula import Factor, Formula, parse_formula
from mlecore.models.lazy_matrix import LazyMatrix
from mlecore.models.model import Model
from mlecore.models.observations import Observations
from mlecore.models.predictors import Constant, Fixed, Linear, Predictor
from mlecore.models.recorded import Recorded, observed
from mlecore.models.values import check_same_order, is_censored_data, numbers, numbers_or_ends, open_ends
from mlecore.models.variables import Categories, Column, Variables
from mlecore.tables.censoring import Ends

#: Past this (64 MB), a design made mostly of indicators is built a block at a time, as it is needed.
MOST_CELLS_KEPT = 2**23

_PLAINLY = Recorded()
Known = Mapping[str, float]
"""The values of fixed parameters, by name."""


def sample_model(
    family: Family, values: object, trials: object = None, recorded: Recorded = _PLAINLY, fixed: object = None
) -> Model:
    y = numbers_or_ends(values) if recorded.upper is None else open_ends(values)
    size = len(y.lower if isinstance(y, Ends) else y)

    def read(given: object, role: str, is_end: bool) -> Values:
        if isinstance(given, str):
            raise DataError(f"Give the {role} as a number, such as 10, or as one number for each value.")
        if isinstance(values, pd.Series) and isinstance(given, pd.Series):
            check_same_order(values.index, given, role)
        array = (open_ends if is_end else numbers)(given)
        if array.size > 1 and is_censored_data(values):
            raise DataError("SciPy’s CensoredData does not keep the order of its values. Give them with upper instead.")
        if array.size not in (1, size):
            kind = "of trials" if role == "trials" else f"for the {role}"
            found = f"{counted(size, 'value')} but {counted(array.size, 'number')} {kind}"
            raise DataError(f"There are {found}. Give one number, or one for each value.")
        return array[0] if array.size == 1 else array

    if trials is not None and not family.needs_trials:
        raise DataError(
            f"The {family.adjective} family takes no trials. Leave them out, or choose the binomial family."
        )
    out_of = family.trials if trials is None else read(trials, "trials", False)
    out_of = out_of if isinstance(out_of, np.ndarray) else np.float64(out_of)
    observations = observed(family, y, out_of, recorded.read(read))
    known = _known(fixed)
    return _checked(Model(family, observations, tuple(_constant(p, known) for p in family.searched)), known)


def regression_model(
    family: Family,
    text: str,
    frame: object,
    trials: object = None,
    offset: object = None,
    recorded: Recorded = _PLAINLY,
    fixed: object = None,
    link: object = None,
    submodels: object = None,
) -> Model:
    variables, known = Variables(frame), _known(fixed)
    given = variables.option(trials, "trials"), variables.option(offset, "offset")
    recorded, spent = _read(recorded, variables)
    names = [name for name in variables.names if name not in spent] if "." in f"{text}{submodels}" else []
    formula = parse_formula(text, names, *given)
    if formula.trials and not family.needs_trials:
        raise DataError(f"Only binomial regression takes trials. For {family.adjective}, leave them out.")
    plans = {
        index: (usual if link is None else get_link(link), formula, pattern)
        for index, (usual, pattern) in family.centres.items()
    }
    plans |= _submodels(family, submodels, formula, names, known)
    # Every column is read before any is used, since a value missing from one removes its row from them all.
    formulas = [formula for _, formula, _ in plans.values()]
    y = variables.ends(formula.response, may_be_open=recorded.upper is not None)
    offsets = {each.offset: variables.numbers(each.offset) for each in formulas if each.offset}
    columns = {factor: variables.predictor(factor) for each in formulas for factor in each.factors}
    observations = _observations(family, formula, variables, y, recorded)
    taken = [other.name for other in family.others]

    def linear(link: Link, formula: Formula, pattern: str) -> Linear:
        shift = np.array(variables.complete(formula.offset, offsets[formula.offset])) if formula.offset else None
        own = {factor: columns[factor] for factor in formula.factors}
        return _linear(link, formula, pattern, variables, own, shift, taken, known)

    others = (linear(*plans[i]) if i in plans else _constant(p, known) for i, p in enumerate(family.others, 1))
    return _checked(Model(family, observations, (linear(*plans[0]), *others)), known)


def in_family(model: Model, linear: Linear, family: Family) -> Model:
    """The same rows and terms under another family."""
    family.check(model.y)
    assert family.link
    return Model(family, model.observations, (replace(linear, link=family.link), *map(Constant, family.others)))


def _known(fixed: object) -> Known:
    if fixed is None:
        return {}
    try:
        return {name: float(value) for name, value in dict(cast(Known, fixed)).items()}
    except (TypeError, ValueError):
        raise DataError("Give each fixed parameter one number, by name: fixed={'shape': 2}.") from None


def _constant(parameter: Parameter, known: Known) -> Predictor:
    if (value := known.get(parameter.name)) is None:
        return Constant(parameter)
    if not parameter.domain.contains(value):
        raise DataError(f"{parameter.name} must be {parameter.domain.description}, but it is fixed at {number(value)}.")
    return Fixed(parameter, np.float64(value))


def _checked(model: Model, known: Known) -> Model:
    if known and (unknown := [name for name in known if name not in model.fixed]):
        raise DataError(f"There is no parameter called {unknown[0]} to fix. Choose {listed(model.names, 'or')}.")
    if not model.parameters:
        raise DataError("Every parameter is fixed, which leaves nothing to estimate. For the height, use loglik.")
    if model.predictors[0].per_row and len(set(model.names)) < len(model.names):
        twice = next(name for name in model.names if model.names.count(name) > 1)
        raise DataError(f"Two parameters would both be called {twice}. Rename that column.", "formula")
    if len(model.parameters) > MAX_COEFFICIENTS + len(model.predictors):
        raise DataError(
            f"The formulas together need more than {MAX_COEFFICIENTS} coefficients. Use fewer terms.", "formula"
        )
    return model


def _read(recorded: Recorded, variables: Variables) -> tuple[Recorded, set[str]]:
    """The keywords' values in the table, and the columns that they use."""
    spent: set[str] = set()

    def read(given: object, role: str, is_end: bool) -> Values:
        if isinstance(given, int | float | np.number):
            return np.float64(np.nan if is_end and np.isinf(given) else given)
        factor = variables.option(given, role)
        assert factor
        values = variables.ends(factor, may_be_open=True) if is_end else variables.numbers(factor)
        spent.update(factor.columns(variables.names))
        return np.asarray(values)

    return recorded.read(read), spent


def _submodels(
    family: Family, submodels: object, formula: Formula, names: list[str], known: Known
) -> dict[int, tuple[Link, Formula, str]]:
    if not isinstance(submodels, Mapping | None):
        raise DataError("Give each submodel by its parameter’s name: submodels={'sigma': 'x + g'}.")
    others = {p.name: (index, p) for index, p in enumerate(family.others, 1) if index not in family.centres}
    plans = {}
    for name, text in (submodels or {}).items():
        if name not in others:
            choice = f"Choose {listed(others, 'or')}." if others else "Its formula gives its only parameter."
            raise DataError(f"The {family.adjective} regression has no other parameter called {name}. {choice}")
        if name in known:
            raise DataError(f"{name} cannot both be fixed and follow a formula. Leave one of them out.")
        index, parameter = others[name]
        own = parse_formula(f"{formula.text.partition('~')[0]}~ {str(text).rpartition('~')[2]}", names)
        plans[index] = link_for(parameter.domain), own, f"{name}.{{}}"
    return plans


def _observations(
    family: Family, formula: Formula, variables: Variables, y: Floats | Ends, recorded: Recorded
) -> Observations:
    trials = np.array(variables.numbers(formula.trials)) if formula.trials else np.float64(1)
    notes = [f"Dates in {listed(dates)} count as days since 1 January 1970."] if (dates := variables.dates) else []
    if formula.trials and isinstance(y, np.ndarray) and (empty := (trials == 0) & (y == 0)).any():
        variables.missing |= empty
        notes.append("A row with 0 trials has no outcome, and counts as missing.")
    # Arithmetic that has no value is a mistake, where a missing cell is not.
    for factor, values in ((formula.response, y), (formula.trials, trials)):
        if factor and factor.column is None and recorded.upper is None:
            variables.complete(factor, np.asarray(values))
    found = observed(family, y, trials, recorded, variables.missing, variables.frame.index, formula.response.label)
    variables.missing = variables.missing if found.used is None else ~found.used
    return replace(found, notes=(*found.notes, *notes)) if notes else found


def _linear(
    link: Link,
    formula: Formula,
    pattern: str,
    variables: Variables,
    columns: dict[Factor, Column],
    offset: Floats | None,
    taken: list[str],
    known: Known,
) -> Linear:
    categories = {f: variables.complete(f, found) for f, found in columns.items() if isinstance(found, Categories)}

    def values(factor: Factor) -> Column:
        return categories.get(factor) or variables.complete(factor, columns[factor])

    design = Design.plan(formula, {factor: found.levels for factor, found in categories.items()}, taken, values)
    n = int(np.count_nonzero(~variables.missing))
    # A known coefficient times its column is an offset.
    held = {column: known[name] for column in design.columns if (name := pattern.replace("{}", column.name)) in known}
    if held:
        if not np.isfinite(list(held.values())).all() or len(held) == len(design.columns):
            raise DataError("Fix coefficients at finite numbers, and leave at least one in each formula to estimate.")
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
        basis = Basis(X, not design.columns[0].parts, [pattern.replace("{}", column.name) for column in design.columns])
    return Linear(link, design, variables, categories, X, basis, offset, pattern, held)
