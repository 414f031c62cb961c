"""Values that are only known to lie beyond a limit, written as <0.5, >12 or 12+."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from mlecore.domains import Floats
from mlecore.tables import numbers
from mlecore.tables.columns import as_numbers


class Ends(NamedTuple):
    """Each value lies from `lower` to `upper`. An open end is infinite, and a missing value has NaN for both.

    Where a row is `strict`, its one finite end is excluded.
    """

    lower: Floats
    upper: Floats
    strict: np.ndarray


def ends_of(column: pd.Series) -> Floats | Ends:
    """A column's numbers; or its ends, if any value has a mark."""
    if column.dtype.kind != "O":
        return as_numbers(column).to_numpy(dtype=float)
    codes, distinct = pd.factorize(column)
    # A missing value's code is −1, which picks the entry that is added last.
    cells = pa.array([*map(_as_text, distinct.tolist()), None], pa.string())
    signs = numbers.limit_signs(cells).fill_null("").to_numpy(zero_copy_only=False).astype("U1")[codes]
    if (signs == "").all():
        return as_numbers(column).to_numpy(dtype=float)
    bare = pd.array(numbers.unsigned(cells), dtype="str")[codes]
    y = as_numbers(pd.Series(bare, name=column.name)).to_numpy(dtype=float)
    below, above = np.isin(signs, ["<", "≤"]), np.isin(signs, [">", "≥", "+"])
    return Ends(np.where(below, -np.inf, y), np.where(above, np.inf, y), np.isin(signs, ["<", ">"]))


def as_written(values: Floats | Ends) -> Floats:
    """Each row's number, be it a value or a limit."""
    return np.where(np.isinf(values.lower), values.upper, values.lower) if isinstance(values, Ends) else values


def _as_text(cell: object) -> str:
    """The float 1.234 must not raise the doubt that the text 1.234 does."""
    return f"{cell:.17e}" if isinstance(cell, float) else str(cell).strip()
