"""Checks of a fit against its data."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from mlecore.inference.fit import Fit

_CONVINCING = 0.01
_WORTH_SAYING = 1.2
_EXTREMES = 15


@dataclass(frozen=True)
class Overdispersion:
    """`ratio` is Pearson's χ² over its degrees of freedom: about 1 when the model's variance is right."""

    ratio: float
    pvalue: float


def order_statistics(values: np.ndarray, most: int = 300) -> tuple[np.ndarray, np.ndarray]:
    """Sorted values with their plotting positions. Of many, a spread that keeps both tails whole."""
    n = len(values)
    ranks = np.arange(n)
    if n > most:
        middle = n * ndtr(np.linspace(-1, 1, most - 2 * _EXTREMES) * ndtri(1 - _EXTREMES / n))
        ranks = np.unique(np.r_[ranks[:_EXTREMES], middle.astype(int), ranks[-_EXTREMES:]])
    return np.sort(values)[ranks], (ranks + 0.5) / n


def quantile_residuals(fit: Fit, seed: int = 0) -> np.ndarray:
    """Dunn and Smyth's residuals, which are standard normal for every family when the model is right.

    A count covers a step of its distribution function, and takes a random place on that step.
    """
    model = fit.built_in
    arguments = model.arguments(fit.theta)
    if model.family.least_squares:
        return (model.y - arguments[0]) / arguments[1]
    with np.errstate(all="ignore"):
        upper = model.family.cdf(model.y, *arguments)
        lower = model.family.cdf(model.y - 1, *arguments) if model.family.discrete else upper
    place = lower + np.random.default_rng(seed).random(model.n) * (upper - lower)
    return ndtri(np.clip(place, 1e-15, 1 - 1e-15))


def overdispersion(fit: Fit) -> Overdispersion | None:
    """Clear evidence that counts vary more than a Poisson or binomial regression allows, if there is any."""
    model = fit.built_in
    if not model.family.discrete or model.family.others or np.max(model.family.largest) < 2:
        return None
    if (df := model.n - len(fit.theta)) < 1:
        return None
    with np.errstate(all="ignore"):
        arguments = model.arguments(fit.theta)
        mean, variance = (moment(*arguments) for moment in (model.family.mean, model.family.variance))
        squares = (model.y - mean) ** 2
        pearson = float(np.sum(squares / variance, where=variance > 0))
    # Pearson's χ² is far from its χ² distribution when means are small. Dean and Lawless's score test is not.
    score = np.sum(squares - model.y) / np.sqrt(2 * np.sum(mean**2))
    pvalue = float(chdtrc(df, pearson) if model.family.needs_trials else ndtr(-score))
    return Overdispersion(pearson / df, pvalue) if pvalue < _CONVINCING and pearson / df > _WORTH_SAYING else None
