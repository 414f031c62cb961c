"""What is known of each row."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlecore.domains import Floats, Values
from mlecore.errors import DataError
from mlecore.families import Family
from mlecore.formatting import counted
from mlecore.tables.columns import as_numbers


@dataclass(frozen=True, eq=False)
class Observations:
    """`rows` are the labels or positions of the rows used, and `dropped` counts those left out for a missing value."""

    y: Floats
    trials: Values
    rows: Sequence[object]
    dropped: int = 0
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, family: Family, values: object, trials: object = None) -> Observations:
        """From a list, an array or a column."""
        y, out_of = numbers(values), family.trials if trials is None else _trials(family, trials)
        missing = np.isnan(y)
        if isinstance(out_of, np.ndarray):
            if out_of.size != y.size:
                given = f"{counted(y.size, 'value')} but {counted(out_of.size, 'number')} of trials"
                raise DataError(f"There are {given}. Give one number of trials, or one for each value.")
            missing |= np.isnan(out_of)
        if (dropped := int(np.count_nonzero(missing))) == y.size:
            cause = "Every value is missing" if dropped else "There are no values"
            raise DataError(f"{cause}. Give at least one number.", "too-few-rows")
        rows = pd.Index(np.flatnonzero(~missing)) if dropped else range(y.size)
        if dropped:
            y, out_of = y[~missing], out_of[~missing] if isinstance(out_of, np.ndarray) else out_of
        family.out_of(out_of).check(y, rows)
        return cls(y, out_of if isinstance(out_of, np.ndarray) else np.float64(out_of), rows, dropped)


def numbers(values: object) -> Floats:
    """A private 1-d array of floats, with NaN for what is missing."""
    if isinstance(values, str | bytes | Mapping) or values is None:
        raise DataError("Give the values as a list, an array or a column of numbers, such as [3, 2, 5].")
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series):
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(float), np.nan)
        values = list(values) if isinstance(values, Iterable) and not hasattr(values, "shape") else values
        try:
            array = np.atleast_1d(np.asarray(values))
        except ValueError:
            array = np.empty((2, 2))
        if array.size != max(array.shape) and array.size:
            raise DataError("The values form a table. Give one column of numbers.")
        if array.dtype.kind in "biuf":
            return array.astype(float).ravel()
        values = pd.Series(values if isinstance(values, list) and array.ndim == 1 else array.ravel())
    return as_numbers(values).to_numpy(dtype=float, copy=True)


def _trials(family: Family, trials: object) -> Values:
    if not family.needs_trials:
        raise DataError(
            f"The {family.adjective} family takes no trials. Leave them out, or choose the binomial family."
        )
    if isinstance(trials, str):
        raise DataError("Give the trials as a number, such as 10, or as one number for each value.")
    array = numbers(trials)
    return array[0] if array.size == 1 else array
