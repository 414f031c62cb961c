"""Repeated sampling from a known truth: what the estimates do, and how often the intervals catch it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtri

from mlecore.domains import Values
from mlecore.errors import DataError
from mlecore.families import Family, get_family, get_regression
from mlecore.formatting import listed
from mlecore.inference.api import checked_parameter
from mlecore.inference.bootstrap import percentile_ends
from mlecore.inference.fit import METHODS, Fit, tail_of
from mlecore.inference.replicates import (
    MOST_VALUES,
    Draws,
    Progress,
    silent,
    whole_number,
)
from mlecore.models.batch import Maxima, exact_ends, maximise_each, together
from mlecore.models.build import regression_model, sample_model
from mlecore.models.formula import parse_formula
from mlecore.models.model import Model
from mlecore.models.solvers import solver_for

RESAMPLES = 199
"""The bootstrap replicates behind each simulated sample's bootstrap interval."""


@dataclass(frozen=True)
class Coverage:
    """The `share` of `samples` whose interval holds the truth, with its Monte Carlo standard `error`.

    `missing` samples have no interval, and count as misses. For an array of levels, these three are arrays.
    """

    share: Any
    error: Any
    missing: Any
    samples: int


class Simulation:
    """Every sample of `draws`, fitted by `model`. No sample is dropped: one with no maximum has NaN estimates."""

    def __init__(self, draws: Draws, model: Model, progress: Progress = silent) -> None:
        self.draws, self.model = draws, model
        self.truth = dict(zip(draws.model.names, map(float, draws.theta), strict=True))
        start = [self.truth.get(p.name, p.example) for p in model.parameters]
        self._found = draws.fitted(self.model, np.array(start), progress)
        self.loglik = self._found.loglik

    @property
    def estimates(self) -> pd.DataFrame:
        return pd.DataFrame(self._found.theta, columns=self.model.names)

    @property
    def se(self) -> pd.DataFrame:
        return pd.DataFrame(self._found.se, columns=self.model.names)

    @property
    def status(self) -> np.ndarray:
        """For each sample: "ok", "boundary" or "no maximum"."""
        edge = np.where(np.isnan(self._found.se).any(1), "boundary", "ok")
        return np.where(np.isnan(self.loglik), "no maximum", edge)

    @property
    def counts(self) -> dict[str, int]:
        status = self.status
        return {kind: int(np.sum(status == kind)) for kind in ("ok", "boundary", "no maximum")}

    def samples(self) -> np.ndarray:
        """The simulated values, one sample in each row."""
        return np.vstack([y for _, y in self.draws.blocks()])

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.items())
        return f"<{self.draws.count:,} samples of {self.model.n:,}, fitted by {self.model.title}: {counts}>"

    def intervals(
        self,
        name: str,
        level: Values = 0.95,
        method: str = "profile",
        first: int | None = None,
        progress: Progress = silent,
    ) -> np.ndarray:
        """The ends for each sample, or for just the `first` ones, along the last axis; NaN where there are none."""
        index, tails = self._index(name), _tails(level)
        ends = np.vstack([self._ends(*block, index, tails, method) for block in self._blocks(method, first, progress)])
        return ends if np.ndim(level) else ends[:, 0]

    def coverage(
        self,
        name: str,
        level: Values = 0.95,
        method: str = "profile",
        *,
        truth: float | None = None,
        first: int | None = None,
        progress: Progress = silent,
    ) -> Coverage:
        """How often the interval for `name` holds its true value. Give `truth` if another family was fitted."""
        index, tails = self._index(name), _tails(level)
        if truth is None and (name not in self.truth or self.model.family != self.draws.model.family):
            raise DataError(f"The samples come from another family, so give the value that {name} aims at as truth.")
        target = float(checked_parameter(self.model.parameters[index], self.truth[name] if truth is None else truth))
        hits, missing, count = np.zeros(tails.size), np.zeros(tails.size, dtype=int), 0
        for rows, y in self._blocks(method, first, progress, by_one_refit=True):
            if method == "profile":
                # A value is inside the interval just when its own drop is small enough, which takes one refit.
                statistic = self._ratio_statistics(rows, y, index, target)[:, None]
                df = solver_for(self.model).degrees_of_freedom(index)
                covered, absent = statistic <= chdtri(df, 2 * tails), np.isnan(statistic)
            else:
                ends = self._ends(rows, y, index, tails, method)
                covered, absent = (ends[..., 0] <= target) & (target <= ends[..., 1]), np.isnan(ends[..., 0])
            hits, missing, count = hits + covered.sum(0), missing + absent.sum(0), rows.stop
        figures = hits / count, np.sqrt(hits * (count - hits) / count**3), missing
        share, error, lacking = (figure if np.ndim(level) else figure.item() for figure in figures)
        return Coverage(share, error, lacking, count)

    def _index(self, name: str) -> int:
        if name not in self.model.names:
            raise DataError(f"There is no parameter called {name}. Choose {listed(self.model.names, 'or')}.")
        return self.model.names.index(name)

    def _blocks(
        self, method: str, first: int | None, progress: Progress, by_one_refit: bool = False
    ) -> Iterator[tuple[slice, np.ndarray]]:
        if method not in METHODS:
            raise DataError(f"There is no interval method called {method}. Choose {listed(METHODS, 'or')}.")
        count = self.draws.count if first is None else whole_number("first", first, 1, self.draws.count)
        if method == "bootstrap" and count * RESAMPLES * self.model.n > MOST_VALUES:
            raise DataError(
                f"Each bootstrap interval takes {RESAMPLES} more samples, and the limit is {MOST_VALUES:,} simulated "
                f"values. Use only the first {MOST_VALUES // (RESAMPLES * self.model.n):,} samples, or fewer."
            )
        slow = method == "bootstrap" or (
            method == "profile" and not (by_one_refit and together(self.model, holding=True))
        )
        for rows, y in self.draws.blocks(slow=slow):
            stop = min(rows.stop, count)
            yield slice(rows.start, stop), y[: stop - rows.start]
            progress(stop / count)
            if stop == count:
                return

    def _ratio_statistics(self, rows: slice, y: np.ndarray, index: int, value: float) -> np.ndarray:
        theta, top = self._found.theta[rows], self.loglik[rows].copy()
        if (fitted := ~np.isnan(top)).any():
            top[fitted] -= maximise_each(self.model, y[fitted], theta[fitted], {index: value}).loglik
        return 2 * top

    def _ends(self, rows: slice, y: np.ndarray, index: int, tails: np.ndarray, method: str) -> np.ndarray:
        found = Maxima(*(column[rows] for column in self._found))
        if method == "wald":
            reach = found.se[:, index, None, None] * ndtri(tails)[:, None] * [1, -1]
            return found.theta[:, index, None, None] + reach
        if method == "exact":
            if (exact := exact_ends(self.model, y, found.theta, index, tails)) is None:
                raise DataError("This model has no exact intervals. Use profile intervals.")
            return np.where(np.isnan(found.loglik)[:, None, None], np.nan, exact)
        ends = np.full((len(y), tails.size, 2), np.nan)
        for row in np.flatnonzero(~np.isnan(found.loglik)):
            theta = found.theta[row]
            if method == "bootstrap":
                again = Draws(self.model, theta, RESAMPLES, (*self.draws.seed, 1 + rows.start + int(row)))
                ends[row] = percentile_ends(again.fitted(self.model, theta).theta[:, index], theta[index], tails)
            else:
                solver = solver_for(self.model.with_values(y[row]))
                profile = Fit(solver, solver.maximise_near(theta, {})).profile(self.model.names[index])
                ends[row] = [profile.interval(1 - 2 * tail) for tail in tails]
        return ends


def simulate(
    source: str | Family | Fit,
    params: Mapping[str, float] | pd.Series | None = None,
    *,
    n: int | None = None,
    formula: str | None = None,
    data: object = None,
    trials: object = None,
    offset: object = None,
    fit_as: str | Family | None = None,
    replicates: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> Simulation:
    """Draw many samples from a known truth, and fit each one.

    Parameters
    ----------
    source : Fit or str
        A fit, whose estimates are the truth unless `params` are given; or a family.
    params : mapping
        The true values, by name.
    n : int, optional
        The size of a plain sample.
    formula, data, trials, offset : optional
        As for `regress`. `data` holds the predictors.
    fit_as : str, optional
        Another family to fit.
    replicates, seed : int
    progress : callable, optional
        Told the share of the work that is done.

    Returns
    -------
    Simulation

    Examples
    --------
    >>> mlecore.simulate("normal", {"mu": 0, "sigma": 1}, n=10, replicates=50).estimates.shape
    (50, 2)
    """
    if isinstance(source, Fit):
        if any(option is not None for option in (n, formula, data, trials, offset, fit_as)):
            raise DataError("A fit brings its own rows and family. To change them, give a family and its parameters.")
        model = fitted = source.built_in
        params = source.params if params is None else params
    else:
        model = _model(source, n, formula, data, trials, offset)
        fitted = model
        if fit_as is not None:
            other = _able_to_fit(get_family(fit_as), model.family)
            fitted = _model(other, n, formula, data, trials if other.needs_trials else None, offset)
    if not isinstance(params, Mapping | pd.Series) or set(params.keys()) != set(model.names):
        raise DataError(f"Give a true value for {listed(model.names)}, by name, and no others.")
    parameters = model.parameters if model.varies else [p for p in model.family.parameters if p.name in model.names]
    values = [checked_parameter(parameter, params[parameter.name]) for parameter in parameters]
    if any(value.ndim for value in values):
        raise DataError("Give one true value for each parameter, not an array.")
    draws = Draws.checked(model, np.array(values), replicates, seed)
    return Simulation(draws, draws.model if fitted is model else fitted, progress)


def _model(family: str | Family, n: object, formula: str | None, data: object, trials: object, offset: object) -> Model:
    """A model of the right shape, whose observations are only placeholders."""
    if (n is None) == (formula is None) or (formula is None and not (data is None and offset is None)):
        raise DataError("Give either n, for a plain sample, or a formula and data, for a regression.")
    if formula is None:
        chosen = get_family(family)
        return sample_model(chosen, np.full(whole_number("n", n, 1, MOST_VALUES), _placeholder(chosen)), trials)
    chosen, outcome = get_regression(family), parse_formula(f"{str(formula).partition('~')[0]} ~ 1").response.column
    if outcome is None or not isinstance(data, pd.DataFrame | Mapping):
        raise DataError("Give a plain name on the left of ~, and the predictors as a table in data.", "formula")
    frame = pd.DataFrame(data).assign(**{outcome: _placeholder(chosen)})
    return regression_model(chosen, formula, frame, trials, offset)


def _able_to_fit(family: Family, source: Family) -> Family:
    allowed, drawn = family.support, source.support
    reaches = all(
        allowed.contains(end) if closed else allowed.lower <= end <= allowed.upper
        for end, closed in ((drawn.lower, drawn.lower_closed), (drawn.upper, drawn.upper_closed))
    )
    if not reaches or (family.discrete and not source.discrete) or (family.needs_trials and not source.needs_trials):
        raise DataError(
            f"The {family.adjective} family cannot fit every value that the {source.adjective} family draws. "
            "Fit one with a wider range."
        )
    return family


def _placeholder(family: Family) -> float:
    return family.support.lower if family.discrete else 0.5


def _tails(level: Values) -> np.ndarray:
    return np.array([tail_of(value) for value in np.ravel(level)])
