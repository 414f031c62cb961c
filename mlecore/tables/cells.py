"""What single cells hold, for telling names and notes from data."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.tables import dates, numbers
from mlecore.tables.grid import Grid, blanked, flags

# "None" and "-" are not here: one is often a group, and both can mean zero.
_MISSING = pa.array(["NA", "N/A", "n/a", "N/a", "#N/A", "#NA", "#NV", "<NA>", "NaN", "nan", "NULL", "null", "NaT", "."])
# Among words these could be real.
_MISSING_NUMBER = pa.array([*_MISSING.to_pylist(), "na", "n.a.", "N.A.", "NAN", "Nan", "Null"])

EMPTY, MISSING, VALUE, WORD = range(4)


def without_missing(cells: pa.Array, among_numbers: bool = False) -> pa.Array:
    return blanked(cells, pc.is_in(cells, _MISSING_NUMBER if among_numbers else _MISSING))


def classify(grid: Grid) -> np.ndarray:
    """Each cell as EMPTY, MISSING, VALUE (a number, a limit or a date) or WORD, rows by columns."""
    return _classes(pa.concat_arrays(grid.columns)).reshape(len(grid.columns), len(grid)).T


def is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and _classes(pa.array([cell]))[0] == WORD


def _classes(cells: pa.Array) -> np.ndarray:
    is_value = flags(numbers.are_numbers_or_limits(cells)) | flags(dates.look_like_dates(cells))
    is_missing = flags(pc.is_in(cells, _MISSING_NUMBER))
    return np.select([flags(cells.is_null()), is_missing, is_value], [EMPTY, MISSING, VALUE], WORD)


def shape(label: str) -> str:
    """What labels of one series share: A9 for both P1 and Q22, and Aaa for both Oslo and Madrid."""
    letters = "".join("A" if letter.isupper() else "a" if letter.isalpha() else letter for letter in label)
    return re.sub(r"\d+", "9", re.sub("aaa+", "aa", letters))


def valued_columns(classes: np.ndarray) -> np.ndarray:
    """Which columns hold numbers or dates in at least half of these rows' cells."""
    values = (classes == VALUE).sum(axis=0)
    return (values > 0) & (values >= (classes == WORD).sum(axis=0))
