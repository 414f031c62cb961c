"""The calls that take raw data."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlecore.errors import DataError
from mlecore.families import Family, Parameter, get_family
from mlecore.formatting import listed, number
from mlecore.inference.fit import Fit
from mlecore.models import RegressionModel, SampleModel
from mlecore.models.linear import LinearModel
from mlecore.models.responses import get_response

#: A grid of parameters is evaluated this many terms at a time, which bounds the memory it needs.
_TERMS_AT_ONCE = 2**18


def loglik(family: str | Family, y: Any, params: Mapping[str, Any] | pd.Series, *, trials: Any = None) -> Any:
    """The log-likelihood of `params` given the sample `y`, with every constant. Arrays of parameters broadcast."""
    model = SampleModel(get_family(family), y, trials)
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
    terms = points.shape[1] * max(np.size(statistic) for statistic in vars(model.summary).values())
    pieces = np.array_split(points, max(1, min(points.shape[1], terms // _TERMS_AT_ONCE)), axis=1)
    return np.concatenate([model.loglik(piece) for piece in pieces]).reshape(shape)


def fit(family: str | Family, y: Any, *, trials: Any = None) -> Fit:
    """Fit a distribution to the sample `y` by maximum likelihood. Missing values are left out."""
    return Fit(SampleModel(get_family(family), y, trials))


def regress(formula: str, data: Any, family: str = "normal", *, trials: Any = None, offset: Any = None) -> Fit:
    """Fit a regression by maximum likelihood. `trials` and `offset` name columns of `data`."""
    return Fit(regression_model(formula, data, family, trials=trials, offset=offset))


def regression_model(formula: str, data: Any, family: str, *, trials: Any, offset: Any) -> RegressionModel:
    response = get_response(family)
    kind = LinearModel if response.name == "normal" else RegressionModel
    return kind(response, formula, data, offset, trials)


def checked_parameter(parameter: Parameter, given: Any) -> np.ndarray:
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
