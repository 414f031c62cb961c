"""Maximum likelihood for a model that the user writes in one line."""

from collections.abc import Mapping

import numpy as np

from mlecore.domains import Domain
from mlecore.errors import DataError, LikelihoodError
from mlecore.formatting import listed
from mlecore.inference.fit import Fit
from mlecore.inference.mle import Bounds, checked_start, domains_of
from mlecore.models.model import Model
from mlecore.models.recorded import Recorded
from mlecore.models.typed.build import Draft
from mlecore.models.typed.solver import SECONDS, TypedSolver


def model(
    formula: str,
    data: object,
    *,
    start: Mapping[str, float] | None = None,
    bounds: Bounds | None = None,
    search: bool = True,
    trials: object = None,
    event: object = None,
    upper: object = None,
    truncated: object = None,
    weights: object = None,
    fixed: Mapping[str, float] | None = None,
    submodels: Mapping[str, str] | None = None,
    seconds: float = SECONDS,
) -> Fit:
    """Fit a family whose parameters are arithmetic, or a typed log-density, at its highest peak.

    Parameters
    ----------
    formula : str
        Such as "rate ~ normal(mu = top * conc / (half + conc))" or "t ~ logpdf(log(r) - r * t)". A name is a column
        if the table has one, and otherwise a parameter. It is never executed.
    data : DataFrame or dict of columns
    start : mapping, optional
        A value for any of the parameters. None is needed.
    bounds : mapping, optional
        A (lower, upper) for any parameter, with None for no limit.
    search : bool
        Whether to look for other peaks. If False, there is one climb.
    trials, event, upper, truncated, weights, fixed : optional
        As for `regress`.
    submodels : mapping, optional
        A formula for any of the parameters, such as {"top": "state"}.
    seconds : float
        The processor time after which the search is given up. Each 50,000 rows add one more.

    Returns
    -------
    Fit

    Examples
    --------
    >>> counts = {"hours": [0, 1, 2, 3], "cells": [2, 4, 8, 16]}
    >>> mlecore.model("cells ~ poisson(lambda = first * growth^hours)", counts).params.round(3).to_dict()
    {'first': 2.0, 'growth': 2.0}
    """
    draft = Draft(formula, data, trials, Recorded(event, upper, truncated, weights))
    try:
        built = draft.model(fixed, submodels, domains_of(bounds, draft.unknowns))
        return Fit(TypedSolver(built, _starts(built, start), search, seconds))
    except LikelihoodError as error:
        raise type(error)(" ".join([str(error), *draft.questions]), error.topic) from None


def _starts(built: Model, start: object) -> dict[str, float]:
    known = {parameter.name: parameter for parameter in (*built.family.parameters, *built.parameters)}
    names = [name for name in known if name in built.names or any(n.startswith(f"{name}.") for n in built.names)]
    start = start.to_dict() if hasattr(start, "to_dict") else {} if start is None else start
    if not isinstance(start, Mapping) or not start.keys() <= set(names):
        raise DataError(f"Give starts by name, such as start={{{names[0]!r}: 1}}, for {listed(names, 'or')}.")
    return {name: _inside(known[name].domain, checked_start(known[name], value)) for name, value in start.items()}


def _inside(domain: Domain, value: float) -> float:
    """A climb cannot leave a bound."""
    if domain.lower < value < domain.upper:
        return value
    return float(domain.from_free(np.copysign(5.0, value - domain.from_free(0.0))))
