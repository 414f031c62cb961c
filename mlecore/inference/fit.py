"""A fitted model: its estimates, their uncertainty, and what can be asked of it."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mlecore.errors import DataError
from mlecore.formatting import listed, number
from mlecore.inference.bootstrap import REPLICATES, bootstrap_intervals
from mlecore.inference.profile import Profile
from mlecore.inference.summary import Summary
from mlecore.models import Maximum, Model, RegressionModel, SampleModel
from mlecore.models.linear import LinearModel

METHODS = ("profile", "wald", "exact", "bootstrap")


class Fit:
    """The maximum of `model`, which is found here unless it is given.

    `theta` holds the estimates as an array, and `root` is a matrix L with L L′ their covariance.
    """

    def __init__(self, model: Model, maximum: Maximum | None = None) -> None:
        self.model = model
        self.maximum = maximum or model.maximise()
        self.theta, self.loglik = self.maximum.theta, float(self.maximum.loglik)
        self.n, self.dropped = model.n, getattr(model, "dropped", 0)
        with np.errstate(all="ignore"):
            self.root = model.covariance_root(self.theta) if self.maximum.root is None else self.maximum.root
            self._se = np.sqrt(np.vecdot(self.root, self.root))
        self.status = "boundary" if np.isnan(self._se).any() else "ok"

    @property
    def sample_model(self) -> SampleModel:
        """`model`, for code that is only ever given the fit of a sample."""
        assert isinstance(self.model, SampleModel)
        return self.model

    @property
    def regression_model(self) -> RegressionModel:
        """`model`, for code that is only ever given the fit of a regression."""
        assert isinstance(self.model, RegressionModel)
        return self.model

    @cached_property
    def _names(self) -> pd.Index:
        return pd.Index(np.array(self.model.names, dtype=object), dtype=object, copy=False)

    @property
    def params(self) -> pd.Series:
        return pd.Series(self.theta.copy(), self._names, name="estimate", copy=False)

    @property
    def se(self) -> pd.Series:
        """Standard errors from the observed information; NaN for a parameter on an edge."""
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
        """Sentences that a reader of the figures needs."""
        notes = self.model.remarks(self.theta)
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
        return "exact" if self.model.prefers_exact else "profile"

    def confint(
        self,
        level: float = 0.95,
        method: str | None = None,
        *,
        names: Any = None,
        replicates: int = REPLICATES,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Confidence intervals, in columns lower and upper, for every parameter or for those in `names`.

        `replicates` and `seed` are for the bootstrap.
        """
        tail, method = tail_of(level), method or self.default_method
        wanted = self.model.names if names is None else [names] if isinstance(names, str) else list(names)
        indices = [self.index(name) for name in wanted]
        if method == "profile":
            ends: Any = [self.profile(name).interval(level) for name in wanted]
        elif method == "wald":
            ends = (self.theta[:, None] + ndtri(tail) * self._se[:, None] * [1, -1])[indices]
        elif method == "bootstrap":
            ends = bootstrap_intervals(self.model, self.theta, indices, tail, replicates, seed)
        elif method == "exact":
            with np.errstate(all="ignore"):
                ends = self.model.exact_intervals(self.maximum, tail)
            if ends is None:
                raise DataError("This model has no exact intervals. Use profile intervals.")
            ends = np.array(ends)[indices]
        else:
            raise DataError(f"There is no interval method called {method}. Choose {listed(METHODS, 'or')}.")
        return pd.DataFrame(np.reshape(ends, (-1, 2)), self._names[indices], _ENDS)

    def profile(self, name: str) -> Profile:
        """The profile likelihood of one parameter: `.at(value)` refits the others, and `.interval(level)` cuts it."""
        return Profile(self.model, self.maximum, self.root, self.index(name))

    def refit(self, held: Mapping[str, float]) -> Maximum:
        """The highest point with the named parameters held at the given values."""
        values = {self.index(name): float(value) for name, value in held.items()}
        for i, value in values.items():
            parameter = self.model.parameters[i]
            if not parameter.domain.contains(value):
                raise DataError(f"{parameter.name} must be {parameter.domain.description}, but it is {number(value)}.")
        if len(values) == 1:
            return self.profile(*held).at(*values.values())
        return self.model.maximise(values, self.theta)

    def index(self, name: str) -> int:
        """A parameter's position in `theta`."""
        if name not in (names := self.model.names):
            raise DataError(f"There is no parameter called {name}. Choose {listed(names, 'or')}.")
        return names.index(name)

    def predict(self, frame: Any = None, level: float = 0.95) -> pd.DataFrame:
        """A regression's mean (for binomial, the probability) with its confidence band, at new rows or those fitted."""
        model, tail = self.model, tail_of(level)
        if not isinstance(model, RegressionModel):
            raise DataError("Only a regression has predictors to predict from.")
        X, offset = (model.X, model.offset) if frame is None else model.new_rows(frame)
        multiplier = model.exact_multiplier(tail) if isinstance(model, LinearModel) else -ndtri(tail)
        with np.errstate(all="ignore"):
            eta = X @ self.theta[: model.k] + (0.0 if offset is None else offset)
            blocks = (X[i : i + 2**13] for i in range(0, max(len(X), 1), 2**13))
            reach = multiplier * np.concatenate([np.linalg.norm(x @ self.root[: model.k], axis=1) for x in blocks])
            ends = {"mean": eta, "lower": eta - reach, "upper": eta + reach}
            index = model.rows if frame is None else frame.index if isinstance(frame, pd.DataFrame) else None
            return pd.DataFrame({name: model.response.mean(value) for name, value in ends.items()}, index)

    def summary(self, level: float = 0.95, method: str | None = None) -> Summary:
        """Text for a terminal that shows as a table in a notebook."""
        return Summary.of(self, self.confint(level, method), f"{100 * level:g}% {method or self.default_method}")

    def __repr__(self) -> str:
        return Summary.of(self)

    def _repr_html_(self) -> str:
        return Summary.of(self)._repr_html_()


_ENDS = pd.Index(["lower", "upper"])


def tail_of(level: float) -> float:
    """The probability left on each side of an interval."""
    if not 0 < level < 1:
        raise DataError(f"The confidence level must be between 0 and 1, such as 0.95, but it is {number(level)}.")
    return (1 - level) / 2
