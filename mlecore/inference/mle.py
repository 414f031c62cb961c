"""Maximum likelihood for a function that the user writes."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mlecore.domains import Domain
from mlecore.errors import DataError
from mlecore.families import Parameter
from mlecore.formatting import listed, number
from mlecore.inference.fit import Fit
from mlecore.models.custom import CustomModel
from mlecore.optimize.methods import get_method

Bounds = Mapping[str, tuple[float | None, float | None]]


def mle(
    nll: Callable[..., Any],
    start: Mapping[str, float],
    bounds: Bounds | None = None,
    method: str = "newton",
    *,
    n: int | None = None,
) -> Fit:
    """The verified maximum uphill of `start`, or an error that says why there is none.

    `nll` takes the parameters by name and returns the negative log-likelihood. `bounds` gives a (lower, upper) for any
    of them, with None for no limit. `n`, the number of observations, is needed only for BIC.
    """
    get_method(method)
    if not isinstance(start, Mapping) or not start:
        raise DataError("Give a start for each parameter by name, such as start={'mu': 0, 'sigma': 1}.")
    bounds = {} if bounds is None else bounds
    if not isinstance(bounds, Mapping) or not bounds.keys() <= start.keys():
        raise DataError(
            f"Give bounds by name, such as bounds={{{next(iter(start))!r}: (0, None)}}, for {listed(start, 'or')}."
        )
    try:
        inspect.signature(nll).bind(**start)
    except TypeError as error:
        raise DataError(f"The function must take the parameters by the names in start: {error}.") from None
    parameters = tuple(Parameter(name, name, name, "", _domain(name, bounds.get(name, (None, None)))) for name in start)
    model = CustomModel(nll, parameters, np.array([_start(p, start[p.name]) for p in parameters]), method, n)
    return Fit(model, model.top)


def _domain(name: str, ends: Any) -> Domain:
    try:
        lower, upper = (
            far if end is None else float(end) for end, far in zip(ends, (-math.inf, math.inf), strict=True)
        )
    except (TypeError, ValueError):
        raise DataError(f"The bounds of {name} must be a pair of numbers, such as (0, 1) or (0, None).") from None
    if not lower < upper:
        raise DataError(f"The lower bound of {name}, {number(lower)}, must be below the upper, {number(upper)}.")
    return Domain(lower, upper, math.isfinite(lower), math.isfinite(upper))


def _start(parameter: Parameter, value: Any) -> float:
    try:
        x = float(value)
    except (TypeError, ValueError):
        raise DataError(f"The start for {parameter.name} must be one number.") from None
    if not parameter.domain.contains(x):
        raise DataError(
            f"The start for {parameter.name} must be {parameter.domain.description}, but it is {number(x)}."
        )
    return x
