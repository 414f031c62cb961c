"""Maximum likelihood for a function that the user writes."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from mlecore.domains import REAL, Domain
from mlecore.errors import DataError
from mlecore.families import Parameter
from mlecore.formatting import listed, number
from mlecore.inference.fit import Fit
from mlecore.models.function import Function
from mlecore.models.function_solver import FunctionSolver
from mlecore.optimize.methods import get_method
from mlecore.optimize.probes import FARTHEST

Bounds = Mapping[str, tuple[float | None, float | None]]


def mle(
    nll: Callable[..., float],
    start: Mapping[str, float],
    bounds: Bounds | None = None,
    method: str = "newton",
    *,
    n: int | None = None,
    search: bool = True,
) -> Fit:
    """The highest verified peak that a search from `start` finds, or an error that says why there is none.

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
    search : bool
        Whether to look for other peaks. If False, there is one climb.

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
    domains = domains_of(bounds, list(start))
    try:
        inspect.signature(nll).bind(**start)
    except TypeError as error:
        raise DataError(f"The function must take the parameters by the names in start: {error}.") from None
    parameters = tuple(Parameter(name, name, name, "", domains.get(name, REAL)) for name in start)
    point = np.array([checked_start(parameter, start[parameter.name]) for parameter in parameters])
    return Fit(FunctionSolver(Function(nll, parameters, n), point, method, search))


def domains_of(bounds: Bounds | None, names: Sequence[str]) -> dict[str, Domain]:
    bounds = {} if bounds is None else bounds
    if not isinstance(bounds, Mapping) or not bounds.keys() <= set(names):
        raise DataError(f"Give bounds by name, such as bounds={{{names[0]!r}: (0, None)}}, for {listed(names, 'or')}.")
    return {name: _domain(name, ends) for name, ends in bounds.items()}


def _domain(name: str, ends: tuple[float | None, float | None]) -> Domain:
    try:
        lower, upper = (
            far if end is None else float(end) for end, far in zip(ends, (-math.inf, math.inf), strict=True)
        )
    except (TypeError, ValueError):
        raise DataError(f"The bounds of {name} must be a pair of numbers, such as (0, 1) or (0, None).") from None
    if not lower < upper:
        raise DataError(f"The lower bound of {name}, {number(lower)}, must be below the upper, {number(upper)}.")
    lower, upper = (math.copysign(math.inf, end) if abs(end) > FARTHEST else end for end in (lower, upper))
    return Domain(lower, upper, math.isfinite(lower), math.isfinite(upper))


def checked_start(parameter: Parameter, value: float) -> float:
    try:
        x = float(value)
    except (TypeError, ValueError):
        raise DataError(f"The start for {parameter.name} must be one number.") from None
    if not parameter.domain.contains(x):
        raise DataError(
            f"The start for {parameter.name} must be {parameter.domain.description}, but it is {number(x)}."
        )
    return x
