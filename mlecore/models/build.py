"""From a user's values, or table and formula, to a model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from mlecore.domains import Values
from mlecore.errors import DataError
from mlecore.families import Family, Parameter
from mlecore.families.links import Link, get_link, link_for
from mlecore.formatting import counted, listed, number
from mlecore.models.design import MAX_COEFFICIENTS
from mlecore.models.formula import Formula, parse_formula
from mlecore.models.model import Model
from mlecore.models.predictors import Constant, Fixed, Linear, Predictor
from mlecore.models.recorded import Recorded, observed
from mlecore.models.table import Known, Table
from mlecore.models.values import check_same_order, is_censored_data, numbers, numbers_or_ends, open_ends
from mlecore.tables.censoring import Ends

_PLAINLY = Recorded()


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
    known = known_values(fixed)
    return checked(Model(family, observations, tuple(constant(p, known) for p in family.searched)), known)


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
    table, known = Table(frame, recorded), known_values(fixed)
    given = table.variables.option(trials, "trials"), table.variables.option(offset, "offset")
    formula = parse_formula(text, table.unspent if "." in f"{text}" else [], *given)
    plans = {
        index: (usual if link is None else get_link(link), formula, pattern)
        for index, (usual, pattern) in family.centres.items()
    }
    plans |= _submodels(family, submodels, formula, table, known)
    table.read(formula, [each for _, each, _ in plans.values()])
    observations, taken = table.observations(family), [other.name for other in family.others]
    others = (
        table.linear(*plans[i], taken, known) if i in plans else constant(p, known)
        for i, p in enumerate(family.others, 1)
    )
    return checked(Model(family, observations, (table.linear(*plans[0], taken, known), *others)), known)


def in_family(model: Model, linear: Linear, family: Family) -> Model:
    """The same rows and terms under another family."""
    family.check(model.y)
    assert family.link
    return Model(family, model.observations, (replace(linear, link=family.link), *map(Constant, family.others)))


def known_values(fixed: object) -> Known:
    if fixed is None:
        return {}
    try:
        return {name: float(value) for name, value in dict(cast(Known, fixed)).items()}
    except (TypeError, ValueError):
        raise DataError("Give each fixed parameter one number, by name: fixed={'shape': 2}.") from None


def constant(parameter: Parameter, known: Known) -> Predictor:
    if (value := known.get(parameter.name)) is None:
        return Constant(parameter)
    if not parameter.domain.contains(value):
        raise DataError(f"{parameter.name} must be {parameter.domain.description}, but it is fixed at {number(value)}.")
    return Fixed(parameter, np.float64(value))


def checked(model: Model, known: Known) -> Model:
    if known and (unknown := [name for name in known if name not in model.fixed]):
        raise DataError(f"There is no parameter called {unknown[0]} to fix. Choose {listed(model.names, 'or')}.")
    if not model.parameters:
        raise DataError("Every parameter is fixed, which leaves nothing to estimate. For the height, use loglik.")
    if model.varies and len(set(model.names)) < len(model.names):
        twice = next(name for name in model.names if model.names.count(name) > 1)
        raise DataError(f"Two parameters would both be called {twice}. Rename that column.", "formula")
    if len(model.parameters) > MAX_COEFFICIENTS + len(model.predictors):
        raise DataError(
            f"The formulas together need more than {MAX_COEFFICIENTS} coefficients. Use fewer terms.", "formula"
        )
    return model


def _submodels(
    family: Family, submodels: object, formula: Formula, table: Table, known: Known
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
        plans[index] = link_for(parameter.domain), table.submodel(formula, text), f"{name}.{{}}"
    return plans
