"""Checks of a fit against its data."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.inference.fit import Fit
from mlecore.inference.shares import share_below
from mlecore.models.observations import Observations, Ranges

_CONVINCING = 0.01
_WORTH_SAYING = 1.2
_EXTREMES = 15
_MOST_REPEATS = 100_000
#: Data are often simulated from a small seed, and residuals drawn from the same numbers would follow their predictors.
_OWN_STREAM = 1996_0503


@dataclass(frozen=True)
class Overdispersion:
    """`ratio` is Pearson's χ² over its degrees of freedom: about 1 when the model's variance is right."""

    ratio: float
    pvalue: float


def repeated_rows(observations: Observations) -> np.ndarray:
    """The row of each observation: each row as often as its weight says, or in that proportion if they are many."""
    rows, weights = observations.y.size, observations.weights
    if weights is None:
        return np.arange(rows)
    count = max(rows, min(round(observations.n), _MOST_REPEATS))
    return _rows_at((np.arange(count) + 0.5) / count, weights)


def _rows_at(shares: Floats, weights: Floats) -> np.ndarray:
    return np.searchsorted(np.cumsum(weights), shares * weights.sum()).clip(max=weights.size - 1)


def order_statistics(values: Floats, most: int = 300, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Sorted values with their plotting positions. Of many, a spread that keeps both tails whole."""
    n = len(values) if weights is None else max(len(values), round(weights.sum()))
    ranks = np.arange(min(n, most))
    if n > most:
        middle = n * ndtr(np.linspace(-1, 1, most - 2 * _EXTREMES) * ndtri(1 - _EXTREMES / n))
        ranks = np.unique(np.r_[ranks[:_EXTREMES], middle.astype(int), n - 1 - ranks[:_EXTREMES]])
    order, shares = np.argsort(values), (ranks + 0.5) / n
    return values[order[ranks if weights is None else _rows_at(shares, weights[order])]], shares


def quantile_residuals(fit: Fit, seed: int = 0) -> Floats:
    """Dunn and Smyth's residuals, which are standard normal for every model that is right.

    There is one for each of the `repeated_rows`. A count, a hurdle's zero or a censored value covers a stretch of its
    distribution function, and takes a random place on it. With truncation, that function is among recordable values.
    """
    model, found = fit.built_in, fit.built_in.observations
    family, y, arguments, rows = model.family, found.y, model.arguments(fit.theta), repeated_rows(found)
    if family.least_squares and found.complete:
        return ((y - arguments[0]) / arguments[1])[rows]
    low, high = found.censoring or Ranges(y, y)
    has_mass = found.exact & (family.discrete | (family.has_zeros & (y == 0)))
    upper = share_below(family, high, arguments, found.truncation)
    is_spread = has_mass.any() or found.censoring
    lower = share_below(family, low - has_mass, arguments, found.truncation) if is_spread else upper
    # A range of angles may run on past the end of the circle.
    wraps = (low > high)[rows]
    chances = np.random.default_rng([_OWN_STREAM, seed]).random(rows.size)
    place = lower[rows] + chances * ((upper - lower)[rows] + wraps)
    return ndtri(np.clip(place - (wraps & (place > 1)), 1e-15, 1 - 1e-15))


def overdispersion(fit: Fit) -> Overdispersion | None:
    """Clear evidence that counts vary more than a Poisson or binomial model allows, if there is any."""
    model, family = fit.built_in, fit.built_in.family
    if not (family.discrete and family.plain.is_glm) or family.plain.others or np.max(family.largest) < 2:
        return None
    if not model.observations.complete:
        raise DataError(
            "The usual test for overdispersion does not hold for censored or truncated counts. "
            "Compare the fit with a family that allows more spread."
        )
    if (df := model.n - len(fit.theta)) < 1:
        return None
    with np.errstate(all="ignore"):
        arguments, weights = model.arguments(fit.theta), model.weights
        mean, variance = (moment(*arguments) for moment in (family.mean, family.variance))
        squares = (model.y - mean) ** 2
        pearson = float(np.sum(weights * squares / variance, where=variance > 0))
        # Pearson's χ² is far from its χ² distribution when means are small. Dean and Lawless's score test is not.
        score = np.sum(weights * (squares - model.y)) / np.sqrt(2 * np.sum(weights * mean**2))
    pvalue = float(chdtrc(df, pearson) if family.needs_trials else ndtr(-score))
    return Overdispersion(pearson / df, pvalue) if pvalue < _CONVINCING and pearson / df > _WORTH_SAYING else None
