"""A fitted model: its estimates, their uncertainty, and what can be asked of it."""

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mlecore.errors import DataError
from mlecore.formatting import listed, number
from mlecore.inference.bootstrap import REPLICATES, bootstrap_intervals
from mlecore.inference.profile import Profile
from mlecore.models.base import Maximum, Solver
from mlecore.models.model import Model
from mlecore.models.predictors import Linear
from mlecore.summary import Summary

if TYPE_CHECKING:
    from altair.typing import ChartType

METHODS = ("profile", "wald", "exact", "bootstrap")


class Fit:
    """A maximum of a likelihood, as `fit`, `regress` and `mle` return it.

    Attributes
    ----------
    params, se : Series
        The estimates, and their standard errors from the observed information. One on an edge has none.
    cov : DataFrame
    loglik, aic, bic : float
    n, dropped : int
        The rows used, and those left out for a missing value.
    status : {"ok", "boundary"}
    notes : list of str
        Sentences that a reader of the figures needs.

    Examples
    --------
    >>> fit = mlecore.fit("poisson", [3, 5, 4, 4])
    >>> fit.params.to_dict(), fit.se.to_dict(), fit.status
    ({'lambda': 4.0}, {'lambda': 1.0}, 'ok')
    """

    def __init__(self, solver: Solver, maximum: Maximum | None = None) -> None:
        self.solver, self.model = solver, solver.model
        self.maximum = maximum or solver.maximise()
        self.theta, self.loglik = self.maximum.theta, float(self.maximum.loglik)
        self.n, self.dropped = self.model.n, self.model.dropped
        with np.errstate(all="ignore"):
            #: A matrix L such that L L′ is the covariance.
            self.root = solver.covariance_root(self.theta) if self.maximum.root is None else self.maximum.root
            self._se = np.sqrt(np.vecdot(self.root, self.root))
        self.status = "boundary" if np.isnan(self._se).any() else "ok"
        #: A likelihood that the user wrote has no rows and no family.
        self.has_rows = isinstance(self.model, Model)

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
    def notes(self) -> list[str]:
        notes = self.solver.remarks(self.theta)
        if edge := [name for name, se in zip(self.model.names, self._se, strict=True) if math.isnan(se)]:
            verb, pronoun = ("is", "it") if len(edge) == 1 else ("are", "them")
            notes.append(
                f"{listed(edge)} {verb} on the edge of what is possible, where curvature gives no standard error. "
                f"The intervals still bound {pronoun}."
            )
        if self.dropped:
            rows = "1 row was" if self.dropped == 1 else f"{self.dropped:,} rows were"
            notes.append(f"{rows} left out for a missing value.")
        return notes

    @property
    def default_method(self) -> str:
        """The method that `confint` uses unless told otherwise."""
        return "exact" if self.solver.prefers_exact else "profile"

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
        if method == "profile":
            ends = np.array([self.profile(name).interval(level) for name in wanted])
        elif method == "wald":
            ends = (self.theta[:, None] + ndtri(tail) * self._se[:, None] * [1, -1])[indices]
        elif method == "bootstrap":
            ends = bootstrap_intervals(self.built_in, self.theta, indices, tail, replicates, seed)
        elif method == "exact":
            with np.errstate(all="ignore"):
                exact = self.solver.exact_intervals(self.theta, tail)
            if exact is None:
                raise DataError("This model has no exact intervals. Use profile intervals.")
            ends = np.array(exact)[indices]
        else:
            raise DataError(f"There is no interval method called {method}. Choose {listed(METHODS, 'or')}.")
        return pd.DataFrame(
            np.reshape(ends, (-1, 2)), self._names if names is None else self._names[indices], _ENDS, copy=False
        )

    def profile(self, name: str) -> Profile:
        """The profile likelihood of one parameter: `.at(value)` refits the others, and `.interval(level)` cuts it."""
        return Profile(self.solver, self.maximum, self.root, self.index(name))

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
        return self.solver.maximise(values, self.theta)

    def index(self, name: str) -> int:
        """A parameter's position in `theta`."""
        if name not in (names := self.model.names):
            raise DataError(f"There is no parameter called {name}. Choose {listed(names, 'or')}.")
        return names.index(name)

    def predict(self, frame: object = None, level: float = 0.95) -> pd.DataFrame:
        """A regression's mean (for binomial, the probability) with its confidence band, at new rows or those fitted.

        Examples
        --------
        >>> fit = mlecore.regress("y ~ x", {"x": [0, 1, 2, 3], "y": [2, 4, 8, 16]}, "poisson")
        >>> fit.predict({"x": [4]}).round(1).values
        array([[32. , 15. , 68.3]])
        """
        linear, multiplier = self.regression, self.solver.multiplier(tail_of(level))
        X, offset = (linear.X, linear.offset) if frame is None else linear.new_rows(frame)
        index = (
            self.built_in.observations.rows
            if frame is None
            else frame.index
            if isinstance(frame, pd.DataFrame)
            else None
        )
        with np.errstate(all="ignore"):
            eta = X @ self.theta[: linear.k] + (0.0 if offset is None else offset)
            blocks = (X[i : i + 2**13] for i in range(0, max(len(X), 1), 2**13))
            reach = multiplier * np.concatenate([np.linalg.norm(x @ self.root[: linear.k], axis=1) for x in blocks])
            ends = {"mean": eta, "lower": eta - reach, "upper": eta + reach}
            return pd.DataFrame({name: linear.link.inverse(value) for name, value in ends.items()}, index)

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
