"""The slow, visible ways to a maximum that the first lessons walk through."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from scipy.special import gammaln

from mlecore import formatting
from mlecore.charts.condense import condense
from mlecore.charts.landscape import Landscape
from mlecore.charts.windows import Window
from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.inference.fit import Fit

MOST_GRID_POINTS = 20_000


@dataclass(frozen=True)
class Grid:
    values: Floats
    loglik: Floats
    decimals: int

    def best(self, count: int) -> Any:
        """The indices of the highest values, highest first."""
        return np.argsort(-self.loglik, kind="stable")[:count]


def usual_step(window: Window) -> float:
    return 10.0 ** math.floor(math.log10((window.high - window.low) / 20))


def grid_search(landscape: Landscape, window: Window, step: float) -> Grid:
    """The log-likelihood of the only parameter at every multiple of `step` within the window."""
    span = f"from {formatting.number(window.low)} to {formatting.number(window.high)}"
    hint = f"Try {formatting.number(usual_step(window))}."
    if not step > 0:
        raise DataError(f"The step must be above 0. {hint}")
    if (window.high - window.low) / step > MOST_GRID_POINTS:
        raise DataError(f"That step needs more than {MOST_GRID_POINTS:,} points to get {span}. {hint}")
    decimals = max(0, -int(Decimal(repr(step)).normalize().as_tuple().exponent))
    values = np.round(step * np.arange(math.ceil(window.low / step), math.floor(window.high / step) + 1), decimals)
    few = condense(landscape, [window], 200)
    loglik = (few if few.error < 1e-6 else condense(landscape, [window], 1000)).loglik(values)
    if not np.isfinite(loglik).any():
        raise DataError(f"No multiple of that step {span} makes the data possible. {hint}")
    grid = Grid(values, loglik, decimals)
    best = grid.best(30)
    loglik[best] = landscape.loglik(values[best])
    return grid


def terms_at_fit(fit: Fit, y: Any = None, first: Any = None) -> Floats:
    """The log-density of each observation, in their own order, at the fit or with its first parameter at `first`."""
    model = fit.built_in
    values = list(fit.params)
    with np.errstate(all="ignore"):
        return model.family.logpdf(model.y if y is None else y, values[0] if first is None else first, *values[1:])


def running_loglik(fit: Fit, count: int, values: Floats) -> Floats:
    """Row k − 1 is the log-likelihood of the first k observations at each of `values` of the first parameter."""
    model = fit.built_in
    return np.cumsum(terms_at_fit(fit, model.y[:count, None], values), axis=0)


def raw_products(fit: Fit, sizes: Sequence[int]) -> list[tuple[int, float, float]]:
    """For each size, the data repeated or cut to that size: the computer's product of terms, and the sum of their
    logs.
    """
    terms = np.resize(terms_at_fit(fit), max(sizes))
    with np.errstate(all="ignore"):
        return [(size, float(np.prod(np.exp(terms[:size]))), float(terms[:size].sum())) for size in sizes]


def poisson_constant(y: Any) -> float:
    """The part of a Poisson log-likelihood that does not depend on λ."""
    return -float(gammaln(np.add(y, 1)).sum())
