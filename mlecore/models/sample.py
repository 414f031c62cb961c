"""The likelihood of independent observations from one distribution."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlecore.errors import DataError, NoMaximumError
from mlecore.families.base import Family, Held, Summary
from mlecore.formatting import counted
from mlecore.models.base import Maximum, Model, with_held
from mlecore.optimize.newton import Slopes
from mlecore.tables.columns import as_numbers

_PIECE = 2**14


class SampleModel(Model):
    """`y` holds the values used, `rows` their positions in the input, and `dropped` counts the missing ones."""

    def __init__(self, family: Family, y: Any, trials: Any = None) -> None:
        self.family, self.parameters, self.title = family, family.searched, f"{family.title} distribution"
        self.several_peaks, self.prefers_exact = family.several_peaks, family.prefers_exact
        self.y, self.known = numbers(y), _known(family, trials)
        missing = np.isnan(self.y)
        if per_row := np.ndim(self.known.get("trials", 0)):
            if self.known["trials"].size != self.y.size:
                given = f"{counted(self.y.size, 'value')} but {counted(self.known['trials'].size, 'number')} of trials"
                raise DataError(f"There are {given}. Give one number of trials, or one for each value.")
            missing |= np.isnan(self.known["trials"])
        self.dropped = int(np.count_nonzero(missing))
        self.rows = pd.Index(np.flatnonzero(~missing)) if self.dropped else range(self.y.size)
        if self.dropped:
            self.y = self.y[~missing]
            self.known = {"trials": self.known["trials"][~missing]} if per_row else self.known
        self.n = self.y.size
        if not self.n:
            cause = "Every value is missing" if self.dropped else "There are no values"
            raise DataError(f"{cause}. Give at least one number.", "too-few-rows")
        if not family.several_peaks:
            # Nothing is nearly flat here, so a step of this size changes the curvature in about the sixth digit.
            self.tolerance = min(1e-12 * self.n, 1e-7)
        family.check(self.y, rows=self.rows, **self.known)
        if family.needs_trials:
            self.known.setdefault("trials", 1.0)
        with np.errstate(all="ignore"):
            self.summary = family.summarise(self.y, **self.known)

    def loglik(self, theta: Any) -> Any:
        """Each entry of `theta` may be an array; they broadcast."""
        with np.errstate(all="ignore"):
            return self._loglik([np.asarray(x, dtype=float)[()] for x in theta])

    def derivatives(self, theta: np.ndarray) -> Slopes:
        with np.errstate(all="ignore"):
            return self._derivatives(np.asarray(theta, dtype=float))

    def objective(self, theta: np.ndarray) -> tuple[float, Callable[[], Slopes]]:
        return float(self._loglik(theta)), lambda: self._derivatives(theta)

    def _loglik(self, theta: Any) -> Any:
        return sum(self.family.loglik(piece, *theta) for piece in self._pieces())

    def _derivatives(self, theta: np.ndarray) -> Slopes:
        scores, hessians = zip(*(self.family.derivatives(piece, *theta) for piece in self._pieces()), strict=True)
        return (
            (np.array(scores[0]), np.array(hessians[0]))
            if len(scores) == 1
            else (np.sum(scores, 0), np.sum(hessians, 0))
        )

    def _pieces(self) -> list[Summary]:
        """A long sample in pieces that stay in the processor's cache, whose log-likelihoods add up."""
        if self.n <= _PIECE or self.family.discrete:
            return [self.summary]
        whole = vars(self.summary)
        if not (long := [key for key, value in whole.items() if np.size(value) == self.n]):
            return [self.summary]
        return [
            Summary(**whole | {key: whole[key][i : i + _PIECE] for key in long} | {"n": min(_PIECE, self.n - i)})
            for i in range(0, self.n, _PIECE)
        ]

    def score(self, theta: Any) -> np.ndarray:
        return self.derivatives(theta)[0]

    def hessian(self, theta: Any) -> np.ndarray:
        return self.derivatives(theta)[1]

    def maximise(self, held: Held | None = None, start: np.ndarray | None = None) -> Maximum:
        if not held:
            self.family.check_maximum(self.y)
        if self.family.closed_form and not held:
            with np.errstate(all="ignore"):
                return self.best([self.climb(start, {})], {})
        return super().maximise(held, start)

    def starts(self, held: Held, near: np.ndarray | None) -> list[Any]:
        return self.family.starts(self.summary, held)

    def climb(self, start: Any, held: Held) -> Maximum | None:
        if self.family.smooth and (held or not self.family.closed_form):
            return super().climb(start, held)
        theta = with_held(self.family.starts(self.summary, held)[0], held)
        return Maximum(theta, float(self.family.loglik(self.summary, *theta)))

    def collapsed(self, theta: np.ndarray, held: Held) -> bool:
        return self.family.collapsed(self.summary, held, *theta)

    def best(self, peaks: Iterable[Maximum | None], held: Held) -> Maximum:
        found = [peak for peak in peaks if peak is not None]
        if found or not (spike := self.family.spike(self.summary)):
            return super().best(found, held)
        if held:
            return Maximum(with_held(np.full(len(self.parameters), np.nan), held), math.inf)
        raise NoMaximumError(
            f"The {self.family.adjective} likelihood has no peak: it {spike}. "
            "Give more values or less rounded ones, or choose another family.",
            "unbounded",
        )

    def covariance_root(self, theta: np.ndarray) -> np.ndarray:
        if self.family.covariance_root:
            return np.array(self.family.covariance_root(self.summary, *theta))
        return super().covariance_root(theta)

    def exact_intervals(self, maximum: Maximum, tail: float) -> Any:
        return self.family.exact_intervals(self.summary, tail) if self.family.exact_intervals else None

    def remarks(self, theta: np.ndarray) -> list[str]:
        remarks = self.family.remarks(self.summary, *theta)
        if spike := self.family.spike(self.summary):
            remarks.append(f"This is the highest peak, but the likelihood also {spike}. That spike is set aside.")
        return remarks


def numbers(values: Any) -> np.ndarray:
    """A private 1-d array of floats, with NaN for what is missing."""
    if isinstance(values, str | bytes | Mapping) or values is None:
        raise DataError("Give the values as a list, an array or a column of numbers, such as [3, 2, 5].")
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series):
        if np.ma.isMaskedArray(values):
            values = np.ma.filled(values.astype(float), np.nan)
        values = list(values) if isinstance(values, Iterable) and not hasattr(values, "shape") else values
        try:
            array = np.atleast_1d(values)
        except ValueError:
            array = np.empty((2, 2))
        if array.size != max(array.shape) and array.size:
            raise DataError("The values form a table. Give one column of numbers.")
        if array.dtype.kind in "biuf":
            return array.astype(float).ravel()
        values = pd.Series(values if isinstance(values, list) and array.ndim == 1 else array.ravel())
    return as_numbers(values).to_numpy(dtype=float, copy=True)


def _known(family: Family, trials: Any) -> dict[str, Any]:
    if trials is None:
        return {}
    if not family.needs_trials:
        raise DataError(
            f"The {family.adjective} family takes no trials. Leave them out, or choose the binomial family."
        )
    if isinstance(trials, str):
        raise DataError("Give the trials as a number, such as 10, or as one number for each value.")
    array = numbers(trials)
    return {"trials": float(array[0]) if array.size == 1 else array}
