"""Fits a log-density that a visitor has typed as arithmetic in y and one or two parameters."""

import itertools
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecore.charts.landscape import Landscape
from mlecore.errors import DataError, NoMaximumError
from mlecore.expressions import arithmetic
from mlecore.formatting import listed, number
from mlecore.inference.fit import Fit
from mlecore.inference.mle import Bounds, mle

MAX_LENGTH = 200
MAX_DISTINCT = 2000
_MOST_SECONDS = 4
_SUPPORTS = ((-math.inf, math.inf), (0, math.inf), (0, 1), (1, math.inf))


@dataclass(frozen=True)
class Density:
    formula: arithmetic.Arithmetic
    names: tuple[str, ...]

    def term(self, row: Mapping[str, Any], *values: Any) -> Any:
        return self.formula.evaluate({"y": row["y"], **dict(zip(self.names, values, strict=True))})


@dataclass(frozen=True)
class TypedFit:
    fit: Fit
    landscape: Landscape
    whole: bool
    """Whether the formula reads as probabilities of whole numbers, and not as a density."""
    total: float
    """Its sum or area at the estimates, over whichever usual range of y brings that nearest to 1."""

    @property
    def normalised(self) -> bool:
        return abs(self.total - 1) < 0.02


def parse_density(text: str) -> Density:
    if len(text) > MAX_LENGTH:
        raise DataError(f"A log-density may have {MAX_LENGTH} characters, and this has {len(text):,}. Shorten it.")
    formula = arithmetic.parse(text, None)
    names = tuple(name for name in formula.names if name != "y")
    if "y" not in formula.names:
        raise DataError("The log-density must use y, which stands for one observation, as in log(rate) - rate*y.")
    if not names:
        raise DataError("There is no parameter to estimate. Any name but y, e and pi is one, as in log(rate) - rate*y.")
    if len(names) > 2:
        raise DataError(
            f"This has {len(names)} parameters, {listed(names)}, and the picture has room for two. Check the spelling, "
            "write products with *, or put a number in place of one."
        )
    return Density(formula, names)


def fit_density(density: Density, y: np.ndarray, bounds: Bounds) -> TypedFit:
    values, counts = np.unique(y, return_counts=True)
    if len(values) > MAX_DISTINCT:
        raise DataError(
            f"A typed log-density is fitted to at most {MAX_DISTINCT:,} different values, and these data have "
            f"{len(values):,}. Round them, or use mlecore.mle in Python, which has no limit."
        )
    rows, weights = {"y": values}, counts.astype(float)
    deadline = time.thread_time() + _MOST_SECONDS

    def nll(**parameters: float) -> float:
        if time.thread_time() > deadline:
            raise TimeoutError
        return -density.term(rows, *parameters.values()) @ weights

    try:
        fit = mle(nll, _start(density, values, weights, bounds), bounds, n=len(y))
    except TimeoutError:
        raise NoMaximumError(
            f"No maximum was found in {_MOST_SECONDS} seconds. Check the formula for a slip."
        ) from None
    cov = fit.cov.to_numpy() if fit.status == "ok" else None
    if not abs(fit.loglik) < 1e12:
        raise DataError(
            f"The log-likelihood is {number(fit.loglik)} at best, so rounding swamps its shape. Rescale the data, "
            "or add a parameter for their spread."
        )
    # A formula such as y*log(p) is NaN on its bound, so the picture's peak stands a hair inside.
    inward = [parameter.domain.from_free(0.0) for parameter in fit.model.parameters]
    peak = tuple(np.where(fit.model.on_edge(fit.theta), np.nextafter(fit.theta, inward), fit.theta).tolist())
    landscape = Landscape(fit.model.parameters, density.term, rows, weights).topped(peak, fit.loglik, cov)
    return TypedFit(fit, landscape, *_total(density, values, peak))


def _start(density: Density, y: np.ndarray, weights: np.ndarray, bounds: Bounds) -> dict[str, float]:
    """The best of a grid of pure numbers and of values in the data's own units."""
    centre, spread = float(np.median(y)), float(y.std()) or 1.0
    sizes = [1, 0.5, 0.1, 3, 10, centre, spread, spread**2, 1 / (centre or 1), y[0] / 2, y[0] - spread, y[-1] + spread]
    candidates = []
    for name in density.names:
        lower, upper = bounds.get(name, (None, None))
        inside = [x for x in (*sizes, 0, -0.5, -3) if (lower is None or x > lower) and (upper is None or x < upper)]
        candidates.append(inside)
    grid = np.array(list(itertools.product(*candidates)), dtype=float)
    terms = density.term({"y": y}, *grid.T[..., None])
    possible = np.isfinite(terms)
    if not possible.all(axis=1).any():
        culprit = y[~possible[possible.sum(axis=1).argmax()]][0]
        raise DataError(
            f"The log-density is not a finite number at y = {number(culprit)} for any parameter values tried. Look for "
            "a log or root of a negative number, a log of 0, or a division by 0."
        )
    with np.errstate(all="ignore"):
        heights = np.where(possible.all(axis=1), terms @ weights, -math.inf)
    return dict(zip(density.names, grid[heights.argmax()].tolist(), strict=True))


def _total(density: Density, y: np.ndarray, peak: tuple[float, ...]) -> tuple[bool, float]:
    """The formula does not say where y lives, so each usual support that holds the data is tried."""

    def heights(at: np.ndarray) -> np.ndarray:
        return np.nan_to_num(np.exp(density.term({"y": at}, *peak)), posinf=0)

    spread = float(y.std()) or abs(y[0]) or 1.0
    tiny = np.geomspace(1e-30, 1, 1500)
    around = np.median(y) + spread * np.sinh(np.linspace(-30, 30, 12_001))
    grid = np.unique(np.concatenate([around, tiny * spread, 1 - tiny[tiny > 1e-15]]))
    supports = [grid[(grid > low) & (grid < high)] for low, high in _SUPPORTS if low <= y[0] and y[-1] <= high]
    with np.errstate(all="ignore"):
        totals = [(False, float(np.trapezoid(heights(at), at))) for at in supports]
        if (y == np.round(y)).all() and y[0] >= 0 and y[-1] < 10_000:
            ends = itertools.product((0, min(y[0], 1)), (y[-1], 20 * y[-1] + 1000))
            totals += [(True, float(heights(np.arange(first, last + 1.0)).sum())) for first, last in ends]
    # A broad density also sums to about 1 over the whole numbers, so an area that is near enough comes first.
    return min(totals, key=lambda total: max(abs(total[1] - 1), 0.002))
