"""What single cells hold, for telling names and notes from data."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.tables import dates, numbers
from mlecore.tables.grid import Grid, blanked, flags

# "None" and "-" are not here: one is often a group, and both can mean zero.
_MISSING = pa.array(["NA", "N/A", "n/a", "N/a", "#N/A", "#NA", "#NV", "<NA>", "NaN", "nan", "NULL", "null", "NaT", "."])
# Among words these could be real.
_MISSING_NUMBER = pa.array(["na", "n.a.", "N.A.", "NAN", "Nan", "Null"])

EMPTY, MISSING, VALUE, WORD = range(4)


def without_missing(cells: pa.Array, among_numbers: bool = False) -> pa.Array:
    return blanked(cells, pc.is_in(cells, _MISSING_NUMBER if among_numbers else _MISSING))


def classify(grid: Grid) -> np.ndarray:
    """Each cell as EMPTY, MISSING, VALUE (a number or a date) or WORD, rows by columns."""
    cells = pa.concat_arrays(grid.columns)
    is_value = flags(numbers.are_numbers(cells)) | flags(dates.look_like_dates(cells))
    is_missing = flags(pc.is_in(cells, pa.concat_arrays([_MISSING, _MISSING_NUMBER])))
    classes = np.select([flags(cells.is_null()), is_missing, is_value], [EMPTY, MISSING, VALUE], WORD)
    return classes.reshape(len(grid.columns), len(grid)).T


def valued_columns(classes: np.ndarray) -> np.ndarray:
    """Which columns hold numbers or dates in at least half of these rows' cells."""
    values = (classes == VALUE).sum(axis=0)
    return (values > 0) & (values >= (classes == WORD).sum(axis=0))
