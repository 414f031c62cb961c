"""Numbers as a caller gives them: in a list, an array or a column."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.tables.censoring import Ends, ends_of
from mlecore.tables.columns import as_numbers


def numbers(values: object) -> Floats:
    """A private 1-d array of floats, with NaN for what is missing."""
    column = _column(values)
    return column if isinstance(column, np.ndarray) else as_numbers(column).to_numpy(dtype=float, copy=True)


def numbers_or_ends(values: object) -> Floats | Ends:
    """As `numbers`, for values that may be censored."""
    if is_censored_data(values):
        return _from_scipy(vars(values))
    found = column if isinstance(column := _column(values), np.ndarray) else ends_of(column)
    return found.copy() if isinstance(found, np.ndarray) and found is not column else found


def open_ends(values: object) -> Floats:
    """As `numbers`, with NaN for an infinite value too."""
    column = _column(values)
    return numbers(pd.Series(column).replace([np.inf, -np.inf], np.nan).infer_objects())


def check_same_order(index: pd.Index, column: pd.Series, role: str) -> None:
    """Columns are matched by position, which would be wrong for the same rows in another order."""
    if not index.equals(column.index) and len(index) == len(column) and index.isin(column.index).all():
        raise DataError(f"The column for the {role} has its rows in another order than the values. Sort both alike.")


def is_censored_data(values: object) -> bool:
    # Asking by name saves importing scipy.stats.
    return type(values).__name__ == "CensoredData"


def _from_scipy(parts: Mapping[str, Floats]) -> Ends:
    """SciPy offers no public way to read them."""
    exact, left, right, between = (parts[f"_{kind}"] for kind in ("uncensored", "left", "right", "interval"))
    lower = np.concatenate([exact, np.full(left.size, -np.inf), right, between[:, 0]])
    upper = np.concatenate([exact, left, np.full(right.size, np.inf), between[:, 1]])
    return Ends(lower, upper, upper == np.inf)


def _column(values: object) -> Floats | pd.Series:
    if isinstance(values, str | bytes | Mapping) or values is None:
        raise DataError("Give the values as a list, an array or a column of numbers, such as [3, 2, 5].")
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, pd.Series):
        return values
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
    return pd.Series(values if isinstance(values, list) and array.ndim == 1 else array.ravel())
