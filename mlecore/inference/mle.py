"""Maximum likelihood for a function that the user writes."""

import inspect
import math
from collections.abc import Callable, Mapping

import numpy as np

from mlecore.domains import Domain
from mlecore.errors import DataError
from mlecore.families import Parameter
from mlecore.formatting import listed, number
from mlecore.inference.fit import Fit
from mlecore.models.function import Function, FunctionSolver
from mlecore.optimize.methods import get_method

Bounds = Mapping[str, tuple[float | None, float | None]]


def mle(
    nll: Callable[..., float],
    start: Mapping[str, float],
    bounds: Bounds | None = None,
    method: str = "newton",
    *,
    n: int | None = None,
) -> Fit:
    """The verified maximum uphill of `start`, or an error that says why there is none.

    Parameters
    ----------
    nll : callable
        Takes the parameters by name, and returns the negative log-likelihood.
    start : mapping
    bounds : mapping, optional
        A (lower, upper) for any parameter, with None for no limit.
    method : str
        The search that does the travelling. Newton's method finishes it.
    n : int, optional
        The number of observations, which only BIC needs.

    Returns
    -------
    Fit

    Examples
    --------
    >>> mlecore.mle(lambda m: (m - 3) ** 2 / 2, {"m": 0}).params.round(6).to_dict()
    {'m': 3.0}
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
    point = np.array([_start(parameter, start[parameter.name]) for parameter in parameters])
    return Fit(FunctionSolver(Function(nll, parameters, n), point, method))


def _domain(name: str, ends: tuple[float | None, float | None]) -> Domain:
    try:
        lower, upper = (
            far if end is None else float(end) for end, far in zip(ends, (-math.inf, math.inf), strict=True)
        )
    except (TypeError, ValueError):
        raise DataError(f"The bounds of {name} must be a pair of numbers, such as (0, 1) or (0, None).") from None
    if not lower < upper:
        raise DataError(f"The lower bound of {name}, {number(lower)}, must be below the upper, {number(upper)}.")
    return Domain(lower, upper, math.isfinite(lower), math.isfinite(upper))


def _start(parameter: Parameter, value: float) -> float:
    try:
        x = float(value)
    except (TypeError, ValueError):
        raise DataError(f"The start for {parameter.name} must be one number.") from None
    if not parameter.domain.contains(x):
        raise DataError(
            f"The start for {parameter.name} must be {parameter.domain.description}, but it is {number(x)}."
        )
    return x
