"""The slow, visible ways to a maximum that the first lessons walk through."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from mlecore import formatting
from mlecore.errors import DataError
from mlecore.inference.condense import condense
from mlecore.inference.fit import Fit
from mlecore.inference.landscape import Floats, Landscape
from mlecore.inference.windows import Window

MOST_GRID_POINTS = 20_000
PLAUSIBLE_RATIO = 7
"""A round number for beginners. The usual 95% profile interval ends at a ratio of 6.83."""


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
    model = fit.sample_model
    values = list(fit.params)
    with np.errstate(all="ignore"):
        return model.family.logpdf(
            model.y if y is None else y, values[0] if first is None else first, *values[1:], **model.known
        )


def running_loglik(fit: Fit, count: int, values: Floats) -> Floats:
    """Row k − 1 is the log-likelihood of the first k observations at each of `values` of the first parameter."""
    model = fit.sample_model
    return np.cumsum(terms_at_fit(fit, model.y[:count, None], values), axis=0)


def raw_products(fit: Fit, sizes: Sequence[int]) -> list[tuple[int, float, float]]:
    """For each size, the data repeated or cut to that size: the computer's product of terms, and the sum of their
    logs.
    """
    terms = np.resize(terms_at_fit(fit), max(sizes))
    with np.errstate(all="ignore"):
        return [(size, float(np.prod(np.exp(terms[:size]))), float(terms[:size].sum())) for size in sizes]


@dataclass(frozen=True)
class Line:
    """The least-squares line through a few points. Its sums work on numbers and on the browser's expressions alike."""

    n: int
    x_mean: Any
    y_mean: Any
    x_squares: Any
    slope: Any
    intercept: Any
    residual_squares: Any

    @classmethod
    def through(cls, xs: Sequence[Any], ys: Sequence[Any]) -> Line:
        n = len(xs)
        x_mean, y_mean = sum(xs) / n, sum(ys) / n
        x_squares = sum((x - x_mean) ** 2 for x in xs)
        slope = sum((x - x_mean) * (y - y_mean) for x, y in zip(xs, ys, strict=True)) / x_squares
        intercept = y_mean - slope * x_mean
        residual_squares = sum((y - intercept - slope * x) ** 2 for x, y in zip(xs, ys, strict=True))
        return cls(n, x_mean, y_mean, x_squares, slope, intercept, residual_squares)

    def region(self, confidence: float, angle: Any) -> tuple[Any, Any]:
        """The intercept and slope at `angle` around the exact joint confidence region, from F with 2 and n − 2 df."""
        radius = self._radius(confidence)
        slope = self.slope + radius * np.sin(angle) / np.sqrt(self.x_squares)
        return self.y_mean + radius * np.cos(angle) / math.sqrt(self.n) - slope * self.x_mean, slope

    def reach(self, confidence: float) -> tuple[Any, Any]:
        """How far that region stretches from the intercept and from the slope."""
        radius = self._radius(confidence)
        return radius * np.sqrt(1 / self.n + self.x_mean**2 / self.x_squares), radius / np.sqrt(self.x_squares)

    def _radius(self, confidence: float) -> Any:
        return np.sqrt(self.residual_squares * ((1 - confidence) ** (-2 / (self.n - 2)) - 1))


def plausible(fit: Fit, name: str) -> tuple[float, float]:
    """The values that the best one beats by a likelihood ratio of at most PLAUSIBLE_RATIO."""
    return fit.profile(name).interval(math.erf(math.sqrt(math.log(PLAUSIBLE_RATIO))))
