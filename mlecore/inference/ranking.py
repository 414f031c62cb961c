"""Every family that suits a sample, ranked by AIC."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlecore.domains import Values
from mlecore.errors import DataError, LikelihoodError
from mlecore.families import EVERYDAY, Family
from mlecore.inference.fit import Fit
from mlecore.models.base import Maximum, Solver
from mlecore.models.build import sample_model
from mlecore.models.recorded import Recorded
from mlecore.models.solvers import solver_for
from mlecore.models.values import numbers, numbers_or_ends
from mlecore.tables.censoring import Ends, as_written


@dataclass(frozen=True)
class Ranked:
    """`weight` is the Akaike weight: exp(−`behind` / 2), scaled so that the ranked families' weights add to 1."""

    family: Family
    maximum: Maximum
    aic: float
    behind: float
    weight: float


@dataclass(frozen=True)
class Ranking:
    """`ranked` is best first. `left_out` says, by family name, why each of the others does not apply."""

    values: object
    trials: Values | None
    weights: Values | None
    ranked: dict[str, Ranked]
    left_out: dict[str, str]

    def fit(self, name: str) -> Fit:
        """Fits are rebuilt on request, because each holds its own copy of the sample."""
        entry = self.ranked[name]
        return Fit(_solver(entry.family, self.values, self.trials, self.weights), entry.maximum)


def could_be_counts(y: np.ndarray) -> bool:
    return bool(np.all((y >= 0) & (y == np.floor(y)) | np.isnan(y)))


def looks_like_counts(y: np.ndarray) -> bool:
    """Whole numbers that all lie far from 0 are more often rounded measurements."""
    return could_be_counts(y) and bool(np.any(y < 10))


def rank(
    values: object, counts: bool | None = None, trials: Values | None = None, weights: Values | None = None
) -> Ranking:
    """Rank the families for counts, or those for measurements: a probability cannot be compared with a density.

    As for `fit`, the values may be censored, and `weights` says how many observations each stands for.

    Examples
    --------
    >>> next(iter(rank([3, 5, 4, 4, 2, 7, 1]).ranked))
    'poisson'
    """
    values = list(values) if isinstance(values, Iterator) else values
    read = numbers_or_ends(values)
    y, values = as_written(read), values if isinstance(read, Ends) else read
    if np.isnan(y).all():
        raise DataError("There are no values to fit. Choose a column that holds numbers.", "too-few-rows")
    if trials is not None and numbers(trials).size > 1:
        # Every family must be fitted to the same rows.
        weights = np.where(np.isnan(numbers(trials)), np.nan, 1.0 if weights is None else numbers(weights))
    counts = (trials is not None or looks_like_counts(y)) if counts is None else counts
    maxima, left_out, failures = {}, {}, []
    for name, family in EVERYDAY.items():
        if reason := _unsuited(family, counts, trials):
            left_out[name] = reason
            continue
        try:
            maxima[name] = _solver(family, values, trials, weights).maximise()
        except LikelihoodError as error:
            left_out[name] = str(error)
            failures.append(error)
    aics = {name: 2 * len(maximum.theta) - 2 * maximum.loglik for name, maximum in maxima.items()}
    if not aics:
        raise failures[0]
    behind = {name: aic - min(aics.values()) for name, aic in aics.items()}
    total = sum(np.exp(-gap / 2) for gap in behind.values())
    ranked = {
        name: Ranked(EVERYDAY[name], maxima[name], aics[name], behind[name], float(np.exp(-behind[name] / 2) / total))
        for name in sorted(aics, key=aics.__getitem__)
    }
    return Ranking(values, trials, weights, ranked, left_out)


def _solver(family: Family, values: object, trials: Values | None, weights: Values | None) -> Solver:
    return solver_for(sample_model(family, values, trials if family.needs_trials else None, Recorded(weights=weights)))


def _unsuited(family: Family, counts: bool, trials: Values | None) -> str | None:
    if family.discrete and not counts:
        return "It gives probabilities of counts, which cannot be ranked against densities of measurements."
    if counts and not family.discrete:
        return "It gives densities of measurements, which cannot be ranked against probabilities of counts."
    if family.needs_trials and trials is None:
        return "It needs the number of trials behind each count."
    return None
