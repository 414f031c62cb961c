"""A fitted model: its estimates, their uncertainty, and what can be asked of it."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from importlib import import_module
from operator import itemgetter
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mlecore.errors import DataError
from mlecore.formatting import listed, number
from mlecore.inference.bootstrap import REPLICATES, bootstrap_intervals
from mlecore.inference.derived import Derived, Question
from mlecore.inference.notes import edge_note, peak_notes
from mlecore.inference.prediction import OBSERVATION, predictions
from mlecore.inference.profile import Profile
from mlecore.inference.sandwich import cluster_codes, sandwich_note, sandwich_root
from mlecore.models.base import Maximum, Solver, with_others
from mlecore.models.model import Model
from mlecore.models.predictors import Linear
from mlecore.summary import Summary

if TYPE_CHECKING:
    from altair.typing import ChartType

METHODS = ("profile", "wald", "exact", "bootstrap")
T = TypeVar("T")


class Fit:
    """A maximum of a likelihood, as `fit`, `regress` and `mle` return it.

    Attributes
    ----------
    params, se : Series
        The estimates, and their standard errors from the observed information. One on an edge has none.
    cov : DataFrame
    loglik, aic, bic : float
    n, dropped : int
        The observations used, which is the total of any weights, and the rows left out for a missing value.
    status : {"ok", "boundary"}
    notes : list of str
        Sentences that a reader of the figures needs.

    Examples
    --------
    >>> fit = mlecore.fit("poisson", [3, 5, 4, 4])
    >>> fit.params.to_dict(), fit.se.to_dict(), fit.status
    ({'lambda': 4.0}, {'lambda': 1.0}, 'ok')
    """

    is_robust = _has_moved = False
    #: For a robust fit with clusters, each used row's cluster, counted from 0.
    clusters: np.ndarray | None = None

    def __init__(self, solver: Solver, maximum: Maximum | None = None) -> None:
        self.solver, self.model = solver, solver.model
        self.n, self.dropped = self.model.n, self.model.dropped
        #: A likelihood that the user wrote has no rows and no family.
        self.has_rows = isinstance(self.model, Model)
        self._settle(maximum or solver.maximise())

    def _settle(self, maximum: Maximum) -> None:
        self.maximum, self.theta, self.loglik = maximum, maximum.theta, float(maximum.loglik)
        with np.errstate(all="ignore"):
            #: A matrix L such that L L′ is the covariance.
            self.root = self.solver.covariance_root(self.theta) if maximum.root is None else maximum.root
            self._se = np.sqrt(np.vecdot(self.root, self.root))
        self.status = "boundary" if np.isnan(self._se).any() else "ok"

    def meet(self, point: Maximum) -> None:
        """Move to the peak above `point`, if that is higher ground and has one."""
        if self.is_robust or not self.loglik + 1e-4 + 1e-11 * abs(self.loglik) < point.loglik < math.inf:
            return
        with np.errstate(all="ignore"):
            peak = self.solver.peak_from(point.theta)
        if peak and peak.loglik > self.loglik:
            self._has_moved = True
            self._settle(with_others(peak, [self.maximum, *self.maximum.others]))

    def _at_the_top(self, work: Callable[[], T]) -> T:
        """`work`, done again if it moved the fit."""
        while True:
            before, result = self.maximum, work()
            if self.maximum is before:
                return result

    @property
    def peaks(self) -> pd.DataFrame:
        """The peaks that were found, highest first, with the log-likelihood in the last column.

        Examples
        --------
        >>> fit = mlecore.mle(lambda m: (m**2 - 1) ** 2 - m / 2, {"m": -1})
        >>> fit.peaks.round(2).values
        array([[ 1.06,  0.51],
               [-0.93, -0.48]])
        """
        found = [[*peak.theta, peak.loglik] for peak in (self.maximum, *self.maximum.others)]
        return pd.DataFrame(found, columns=[*self.model.names, "loglik"])

    @property
    def built_in(self) -> Model:
        """`model`, for what needs its rows and its family."""
        if not self.has_rows:
            raise DataError(
                "A likelihood that you wrote does not say what its data are or how to draw new ones, so it cannot be "
                "simulated, bootstrapped, checked or written as a script. Use profile intervals."
            )
        return cast(Model, self.model)

    @property
    def regression(self) -> Linear:
        """The formula's side of `model`."""
        if not (self.has_rows and (linear := self.built_in.regression)):
            raise DataError("Only a regression has predictors. Fit one with mlecore.regress.")
        return linear

    @cached_property
    def _names(self) -> pd.Index:
        return pd.Index(np.array(self.model.names, dtype=object), dtype=object, copy=False)

    @property
    def params(self) -> pd.Series:
        return pd.Series(self.theta.copy(), self._names, name="estimate", copy=False)

    @property
    def se(self) -> pd.Series:
        return pd.Series(self._se.copy(), self._names, name="se", copy=False)

    @property
    def cov(self) -> pd.DataFrame:
        return pd.DataFrame(self.root @ self.root.T, self._names, self._names)

    @property
    def aic(self) -> float:
        return 2 * self.theta.size - 2 * self.loglik

    @property
    def bic(self) -> float:
        return self.theta.size * math.log(self.n) - 2 * self.loglik if self.n else math.nan

    @property
    def remarks(self) -> list[str]:
        """The notes that are not about edges or missing values."""
        own = [*self.solver.remarks(self.theta), *peak_notes(self.maximum, self._has_moved)]
        if not self.has_rows:
            return own
        held = [f"{name} = {number(value, 10)}" for name, value in self.built_in.fixed.items()]
        known = [f"Held fixed, and not counted in the AIC: {listed(held)}."] if held else []
        robust = [sandwich_note(self.clusters)] if self.is_robust else []
        return [*self.built_in.observations.notes, *known, *own, *robust]

    @property
    def notes(self) -> list[str]:
        notes = self.remarks
        if edge := [name for name, se in zip(self.model.names, self._se, strict=True) if math.isnan(se)]:
            notes.append(edge_note(edge, self.is_robust))
        if self.dropped:
            rows = "1 row was" if self.dropped == 1 else f"{self.dropped:,} rows were"
            notes.append(f"{rows} left out for a missing value.")
        return notes

    @property
    def default_method(self) -> str:
        """The method that `confint` uses unless told otherwise."""
        return "wald" if self.is_robust else "exact" if self.solver.prefers_exact else "profile"

    def confint(
        self,
        level: float = 0.95,
        method: str | None = None,
        *,
        names: str | Iterable[str] | None = None,
        replicates: int = REPLICATES,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Confidence intervals, in the columns lower and upper.

        Parameters
        ----------
        level : float
        method : {"profile", "wald", "exact", "bootstrap"}, optional
        names : str or list of str, optional
            By default, every parameter.
        replicates, seed : int
            For the bootstrap.

        Examples
        --------
        >>> mlecore.fit("poisson", [3, 5, 4, 4]).confint(method="wald").round(2).values
        array([[2.04, 5.96]])
        """
        tail, method = tail_of(level), method or self.default_method
        wanted = self.model.names if names is None else [names] if isinstance(names, str) else list(names)
        indices = [self.index(name) for name in wanted]
        if method != "wald":
            self.trust_model(f"the {method} interval")
        if method == "profile":
            ends = self._at_the_top(lambda: np.array([self.profile(name).interval(level) for name in wanted]))
        elif method == "wald":
            ends = (self.theta[:, None] + ndtri(tail) * self._se[:, None] * [1, -1])[indices]
        elif method == "bootstrap":
            targets = {name: itemgetter(index) for name, index in zip(wanted, indices, strict=True)}
            ends = bootstrap_intervals(self.built_in, self.theta, targets, tail, replicates, seed)
        elif method == "exact":
            with np.errstate(all="ignore"):
                exact = self.solver.exact_intervals(self.theta, tail)
            if exact is None:
                raise DataError("This model has no exact intervals. Use profile intervals.")
            if np.isnan(ends := np.array(exact)[indices]).any():
                raise DataError(
                    "The weights total too few observations for an exact interval. Give frequencies, not shares."
                )
        else:
            raise DataError(f"There is no interval method called {method}. Choose {listed(METHODS, 'or')}.")
        return pd.DataFrame(
            np.reshape(ends, (-1, 2)), self._names if names is None else self._names[indices], _ENDS, copy=False
        )

    def profile(self, name: str) -> Profile:
        """The profile likelihood of one parameter: `.at(value)` refits the others, and `.interval(level)` cuts it."""
        return Profile(self.solver, self.maximum, self.root, self.index(name), self.meet)

    def refit(self, held: Mapping[str, float]) -> Maximum:
        """The highest point, as `.theta` and `.loglik`, with the named parameters held at the given values.

        Examples
        --------
        >>> mlecore.fit("normal", [3, 5]).refit({"mu": 3}).theta.round(3)
        array([3.   , 1.414])
        """
        values = {self.index(name): float(value) for name, value in held.items()}
        for i, value in values.items():
            parameter = self.model.parameters[i]
            if not parameter.domain.contains(value):
                raise DataError(f"{parameter.name} must be {parameter.domain.description}, but it is {number(value)}.")
        if len(values) == 1:
            return self.profile(*held).at(*values.values())
        self.meet(found := self.solver.maximise(values, self.theta))
        return found

    def index(self, name: str) -> int:
        """A parameter's position in `theta`."""
        if name not in (names := self.model.names):
            raise DataError(f"There is no parameter called {name}. Choose {listed(names, 'or')}.")
        return names.index(name)

    def derive(
        self,
        expression: str,
        level: float = 0.95,
        method: str | None = None,
        *,
        at: object = None,
        replicates: int = REPLICATES,
        seed: int = 0,
    ) -> Derived:
        """Any function of the parameters, as `.estimate`, `.se`, `.lower` and `.upper`.

        Parameters
        ----------
        expression : str
            Arithmetic on the parameters' names. It may also use the fitted distribution's `mean`, `median`,
            `quantile(0.9)`, `above(10)` for P(Y > 10) and `below(10)` for P(Y ≤ 10). It is never executed.
        level : float
        method : {"profile", "wald", "bootstrap"}, optional
        at : mapping, optional
            In a regression, the predictors' values for those quantities.
        replicates, seed : int
            For the bootstrap.

        Examples
        --------
        >>> mlecore.fit("poisson", [3, 5, 4, 4]).derive("exp(-lambda)")
        exp(-lambda) = 0.01832 (standard error 0.01832; 95% profile interval 0.00185 to 0.09573)
        """
        tail, method = tail_of(level), method or ("wald" if self.is_robust else "profile")
        if method not in ("profile", "wald", "bootstrap"):
            raise DataError(f"A derived quantity has no {method} interval. Choose profile, wald or bootstrap.")
        if method != "wald":
            self.trust_model(f"the {method} interval")

        def answer() -> Derived:
            asked = Question(self.solver, self.maximum, self.root, str(expression).strip(), at, self.meet)
            if asked.text in self.model.names:
                ends = self.confint(level, method, names=asked.text, replicates=replicates, seed=seed).iloc[0]
            elif method == "bootstrap":
                targets = {asked.text: asked.target.value}
                ends = bootstrap_intervals(self.built_in, self.theta, targets, tail, replicates, seed)[0]
            else:
                ends = [asked.end(side, -ndtri(tail), method) for side in (-1, 1)]
            lower, upper = map(float, ends)
            return Derived(asked.text, asked.estimate, asked.se, lower, upper, level, method)

        with np.errstate(all="ignore"):
            return self._at_the_top(answer)

    def predict(self, frame: object = None, level: float = 0.95, of: str = "mean") -> pd.DataFrame:
        """The fitted mean (for a binomial regression, the probability), with its confidence band.

        Parameters
        ----------
        frame : DataFrame or dict of columns, optional
            New rows. By default those fitted, or one row for a sample.
        level : float
        of : str
            "mean", "median", "quantile(0.9)", "above(10)" or "below(10)", as in `derive`. With "observation", the
            ends are those of an interval for a new value, beside the fitted median.

        Returns
        -------
        DataFrame
            The columns are mean (for anything else, estimate), lower and upper.

        Examples
        --------
        >>> fit = mlecore.regress("y ~ x", {"x": [0, 1, 2, 3], "y": [2, 4, 8, 16]}, "poisson")
        >>> fit.predict({"x": [4]}).round(1).values
        array([[32. , 15. , 68.3]])
        """
        if of == OBSERVATION:
            self.trust_model("an interval for a new observation")
        tail = tail_of(level)
        multiplier = -ndtri(tail) if self.is_robust else self.solver.multiplier(tail)
        with np.errstate(all="ignore"):
            return predictions(self.built_in, self.theta, self.root, frame, of, tail, multiplier)

    def robust(self, cluster: object = None) -> "Fit":
        """The same fit with sandwich standard errors, which hold when the model's spread is wrong.

        Its intervals and tests are Wald's, since the others take the whole model on trust.

        Parameters
        ----------
        cluster : str or array_like, optional
            A column's name, or a label for each row. Rows with the same label need not be independent.

        Examples
        --------
        >>> mlecore.fit("poisson", [0, 0, 8, 8]).robust().se.round(6).to_dict()
        {'lambda': 2.0}
        """
        model, other = self.built_in, copy.copy(self)
        other.is_robust, other.clusters = True, None if cluster is None else cluster_codes(model, cluster)
        with np.errstate(all="ignore"):
            root = self.solver.covariance_root(self.theta) if self.maximum.root is None else self.maximum.root
            other.root = sandwich_root(model, self.theta, root, other.clusters)
        other._se = np.linalg.norm(other.root, axis=1)
        return other

    def trust_model(self, what: str) -> None:
        """Refuse, for a robust fit, something that holds only if the whole model is right."""
        if self.is_robust:
            raise DataError(
                f"Robust standard errors allow for a wrong model, and {what} does not. Use Wald intervals and "
                "wald_test, or the fit without robust."
            )

    def plot(self, kind: str | None = None) -> "ChartType":
        """An Altair chart, to show, restyle or save.

        Parameters
        ----------
        kind : {"density", "curve", "surface", "profile", "check"}, optional
            By default a sample's density over its histogram, a regression's curve, or else the profiles.

        Examples
        --------
        >>> mlecore.fit("gamma", [3, 5, 7, 18, 43, 85]).plot("density").title
        'The data and the fit'
        """
        # The one import that looks down the layers. It waits, so that `import mlecore` does not load Altair.
        return import_module("mlecore.charts.plots").plot(self, kind)

    def summary(self, level: float = 0.95, method: str | None = None) -> Summary:
        """Text for a terminal that shows as a table in a notebook. The intervals are those of `confint`.

        Examples
        --------
        >>> mlecore.fit("poisson", [3, 5, 4, 4]).summary().splitlines()[4]
        'lambda         4           1  2.346  6.292'
        """
        return self._summary(self.confint(level, method), f"{100 * level:g}% {method or self.default_method}")

    def _summary(self, intervals: pd.DataFrame | None = None, kind: str = "") -> Summary:
        table = pd.concat([self.params, self.se, intervals], axis=1)
        return Summary.of(self.model.title, table, (self.n, self.loglik, self.aic, self.bic), self.notes, kind)

    def __repr__(self) -> str:
        return self._summary()

    def _repr_html_(self) -> str:
        return self._summary()._repr_html_()


_ENDS = pd.Index(["lower", "upper"])


def tail_of(level: float) -> float:
    """The probability left on each side of an interval."""
    if not 0 < level < 1:
        raise DataError(f"The confidence level must be between 0 and 1, such as 0.95, but it is {number(level)}.")
    return (1 - level) / 2
