"""Every family that suits a sample, ranked by AIC."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlecore.domains import Floats, Values
from mlecore.errors import DataError, LikelihoodError
from mlecore.families import EVERYDAY, Family, get_family
from mlecore.families.candidates import HURDLES
from mlecore.inference.fit import Fit
from mlecore.inference.joining import has_pile_at_zero, joiners
from mlecore.models.base import Maximum, Solver
from mlecore.models.build import sample_model
from mlecore.models.model import Model
from mlecore.models.recorded import Recorded
from mlecore.models.solvers import solver_for
from mlecore.models.values import numbers, numbers_or_ends, open_ends
from mlecore.tables.censoring import Ends, as_written

#: With five times this many censored rows, a search for the highest of several peaks is made on this many.
_CENSORED_ROWS = 600
_PILE = "There is a pile of values at exactly 0, so 0 is given a probability of its own."
_NO_PILE = "It gives 0 no probability of its own, so it cannot be ranked against the hurdle families, which do."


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
    """`ranked` is best first. `left_out` says, by family name, why each of the others does not apply.

    `joined` says, for each ranked family that is not an everyday one, what in the data called for it.
    """

    values: object
    trials: Values | None
    recorded: Recorded
    ranked: dict[str, Ranked]
    left_out: dict[str, str]
    joined: dict[str, str]

    def fit(self, name: str) -> Fit:
        """Fits are rebuilt on request, because each holds its own copy of the sample."""
        entry = self.ranked[name]
        return Fit(solver_for(_model(entry.family, self.values, self.trials, self.recorded)), entry.maximum)


def could_be_counts(y: np.ndarray) -> bool:
    return bool(np.all((y >= 0) & (y == np.floor(y)) | np.isnan(y)))


def looks_like_counts(y: np.ndarray) -> bool:
    """Whole numbers that all lie far from 0 are more often rounded measurements."""
    return could_be_counts(y) and bool(np.any(y < 10))


def rank(
    values: object,
    counts: bool | None = None,
    trials: Values | None = None,
    weights: Values | None = None,
    *,
    event: object = None,
    upper: object = None,
    truncated: object = None,
) -> Ranking:
    """Rank the families for counts, or those for measurements: a probability cannot be compared with a density.

    `trials`, `weights`, `event`, `upper` and `truncated` are as for `fit`. Mixtures, heavy tails and extra zeros join
    the everyday families when the data call for them.

    Examples
    --------
    >>> next(iter(rank([3, 5, 4, 4, 2, 7, 1]).ranked))
    'poisson'
    """
    values, y = _read(list(values) if isinstance(values, Iterator) else values, upper)
    if trials is not None and numbers(trials).size > 1:
        # Every family must be fitted to the same rows.
        weights = np.where(np.isnan(numbers(trials)), np.nan, 1.0 if weights is None else numbers(weights))
    counts = (trials is not None or looks_like_counts(y)) if counts is None else counts
    recorded, failures = Recorded(event, upper, truncated, weights), dict[str, LikelihoodError]()

    def fitted(families: Iterable[Family]) -> list[Fit]:
        found = []
        for family in (family for family in families if not _unsuited(family, counts, trials)):
            try:
                solver = solver_for(_model(family, values, trials, recorded))
                found.append(Fit(solver, _from_fewer_rows(solver)))
            except LikelihoodError as error:
                failures[family.name] = error
        return found

    fits = []
    with suppress(LikelihoodError):
        if not counts and (y == 0).any() and has_pile_at_zero(_model(HURDLES[0], values, trials, recorded)):
            fits = fitted(HURDLES)
    joined = {fit.built_in.family.name: _PILE for fit in fits}
    if not fits:
        failures.clear()
        if not (fits := fitted(EVERYDAY.values())):
            raise next(iter(failures.values()))
    left_out = {
        name: reason
        for name, family in EVERYDAY.items()
        if (reason := _unsuited(family, counts, trials) or (_NO_PILE if joined else ""))
    } | {name: str(error) for name, error in failures.items()}
    for fit, reason in joiners(min(fits, key=lambda fit: fit.aic), fitted):
        fits.append(fit)
        joined[fit.built_in.family.name] = reason
    return Ranking(values, trials, recorded, _ranked(fits), left_out, joined)


def _read(values: object, upper: object) -> tuple[object, Floats]:
    """The values in a form that is quick to read again, and every number that is written in them or in `upper`."""
    read = numbers_or_ends(values) if upper is None else open_ends(values)
    y = as_written(read) if upper is None else np.append(as_written(read), open_ends(upper))
    if np.isnan(y).all():
        raise DataError("There are no values to fit. Choose a column that holds numbers.", "too-few-rows")
    # A column keeps its labels, by which `fit` notices another column in another order.
    is_labelled = isinstance(values, pd.Series) and values.dtype.kind in "iuf"
    return values if isinstance(read, Ends) or is_labelled else read, y


def _ranked(fits: list[Fit]) -> dict[str, Ranked]:
    fits = sorted(fits, key=lambda fit: fit.aic)
    behind = np.array([fit.aic - fits[0].aic for fit in fits])
    weights = np.exp(-behind / 2) / np.exp(-behind / 2).sum()
    names = [fit.built_in.family.name for fit in fits]
    return {
        name: Ranked(get_family(name), fit.maximum, fit.aic, float(gap), float(weight))
        for name, fit, gap, weight in zip(names, fits, behind, weights, strict=True)
    }


def _model(family: Family, values: object, trials: Values | None, recorded: Recorded) -> Model:
    return sample_model(family, values, trials if family.needs_trials else None, recorded)


def _from_fewer_rows(solver: Solver) -> Maximum | None:
    """Tails are slow to compute, so the starts are tried with each run of like censored rows merged into one."""
    model = solver.model
    assert isinstance(model, Model)
    exact, ranges = model.observations.exact, model.observations.censoring
    if not (ranges and model.family.several_peaks and np.count_nonzero(~exact) > 5 * _CENSORED_ROWS):
        return None
    low, high = (end[~exact] for end in ranges)
    # The runs are shortest at the ends, where neighbours differ most.
    firsts = np.unique((low.size * np.sin(np.linspace(0, np.pi / 2, _CENSORED_ROWS)) ** 2).astype(int))[1:-1]
    runs = np.split(np.flatnonzero(~exact)[np.lexsort((high, low, np.isinf(high)))], firsts)
    rows, weights = np.r_[np.flatnonzero(exact), [run[run.size // 2] for run in runs]], model.weights
    merged = model.take(rows, np.r_[weights[exact], [weights[run].sum() for run in runs]])
    with suppress(LikelihoodError), np.errstate(all="ignore"):
        return solver.peak_from(solver_for(merged).maximise().theta)
    return None


def _unsuited(family: Family, counts: bool, trials: Values | None) -> str | None:
    if family.discrete and not counts:
        return "It gives probabilities of counts, which cannot be ranked against densities of measurements."
    if counts and not family.discrete:
        return "It gives densities of measurements, which cannot be ranked against probabilities of counts."
    if family.needs_trials and trials is None:
        return "It needs the number of trials behind each count."
    return None
