"""The calls that take raw data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.families import Family, Parameter, get_family, get_regression
from mlecore.formatting import listed, number
from mlecore.inference.fit import Fit
from mlecore.models.build import regression_model, sample_model
from mlecore.models.recorded import Recorded
from mlecore.models.solvers import solver_for

#: A grid of parameters is evaluated this many terms at a time, which bounds the memory it needs.
_TERMS_AT_ONCE = 2**18


def loglik(
    family: str | Family,
    y: object,
    params: Mapping[str, ArrayLike] | pd.Series,
    *,
    trials: object = None,
    event: object = None,
    upper: object = None,
    truncated: object = None,
    weights: object = None,
) -> Any:
    """The log-likelihood of a sample, with every constant.

    Parameters
    ----------
    family, y, trials, event, upper, truncated, weights
        As for `fit`.
    params : mapping
        A value for each parameter, by name. Arrays broadcast.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> round(mlecore.loglik("poisson", [3, 2, 5], {"lambda": 3}), 4)
    -5.2863
    """
    model = sample_model(get_family(family), y, trials, Recorded(event, upper, truncated, weights))
    names = model.names
    if not isinstance(params, Mapping | pd.Series) or set(params.keys()) != set(names):
        raise DataError(
            f"The {model.family.adjective} family needs a value for {listed(names)}, by name, and no others."
        )
    values = [checked_parameter(parameter, params[parameter.name]) for parameter in model.family.parameters]
    try:
        shape = np.broadcast_shapes(*(value.shape for value in values))
    except ValueError:
        raise DataError("The arrays of parameters have shapes that do not broadcast together.") from None
    if not shape:
        return float(model.loglik(values))
    points = np.array([np.broadcast_to(value, shape).ravel() for value in values])
    terms = points.shape[1] * (1 if model.is_sufficient else model.y.size)
    pieces = np.array_split(points, max(1, min(points.shape[1], terms // _TERMS_AT_ONCE)), axis=1)
    return np.concatenate([model.loglik_over(list(piece)) for piece in pieces]).reshape(shape)


def fit(
    family: str | Family,
    y: object,
    *,
    trials: object = None,
    event: object = None,
    upper: object = None,
    truncated: object = None,
    weights: object = None,
    fixed: Mapping[str, float] | None = None,
) -> Fit:
    """Fit a distribution to a sample by maximum likelihood.

    Parameters
    ----------
    family : str
        Such as "normal", "weibull", "zero_inflated(poisson)", "hurdle(gamma)" or "mixture(normal, normal)".
    y : array_like
        The values. Missing ones are left out. "<0.5", ">12" and "12+" are censored.
    trials : int or array_like, optional
        For the binomial, what each count is out of.
    event : array_like, optional
        1 where the value was seen, and 0 where it is only known to be greater.
    upper : array_like, optional
        Each value lies from y to this, ends included. A missing or infinite end is open.
    truncated : (low, high), optional
        Only values with low < y ≤ high could have been recorded. None is an open end.
    weights : array_like, optional
        How many observations each value stands for.
    fixed : mapping, optional
        Known values of parameters, by name.

    Returns
    -------
    Fit

    Examples
    --------
    >>> mlecore.fit("binomial", [2, 4], trials=10).params.to_dict()
    {'p': 0.3}
    >>> mlecore.fit("exponential", [2, 3, "5+"]).params.round(3).to_dict()
    {'rate': 0.2}
    """
    return Fit(
        solver_for(sample_model(get_family(family), y, trials, Recorded(event, upper, truncated, weights), fixed))
    )


def regress(
    formula: str,
    data: object,
    family: str | Family = "normal",
    *,
    trials: object = None,
    offset: object = None,
    event: object = None,
    upper: object = None,
    truncated: object = None,
    weights: object = None,
    fixed: Mapping[str, float] | None = None,
    link: str | None = None,
    submodels: Mapping[str, str] | None = None,
) -> Fit:
    """Fit a regression by maximum likelihood.

    Parameters
    ----------
    formula : str
        As in R, such as "count ~ log(dose) * soil". It is never executed.
    data : DataFrame or dict of columns
    family : str
        The formula gives its mean, location or scale.
    trials, offset, event, upper, truncated, weights : optional
        Each is a column's name, arithmetic on columns, or a number. They mean what they do for `fit`.
    fixed : mapping, optional
        Known values of coefficients or other parameters, by name.
    link : {"identity", "log", "logit", "probit", "cloglog"}, optional
    submodels : mapping, optional
        A formula for any of the other parameters, such as {"sigma": "x + g"}.

    Returns
    -------
    Fit

    Examples
    --------
    >>> mlecore.regress("y ~ x", {"x": [0, 1, 2, 3], "y": [2, 4, 8, 16]}, "poisson").params.round(3).to_dict()
    {'Intercept': 0.693, 'x': 0.693}
    """
    recorded = Recorded(event, upper, truncated, weights)
    model = regression_model(get_regression(family), formula, data, trials, offset, recorded, fixed, link, submodels)
    return Fit(solver_for(model))


def checked_parameter(parameter: Parameter, given: ArrayLike) -> Floats:
    rule = f"{parameter.name} must be {parameter.domain.description}"
    try:
        value = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise DataError(f"{rule}, but it is not a number.") from None
    if (outside := value[~parameter.domain.contains(value)]).size:
        raise DataError(
            f"{rule}, but it is {'not a number' if np.isnan(outside[0]) else number(outside[0])}.", "support"
        )
    return value
