"""A table of values and how often each was seen."""

import numpy as np
import pandas as pd

from mlecore.errors import DataError
from mlecore.formatting import number
from mlecore.tables.columns import as_numbers
from mlecore.tables.doubts import subject

MAX_TOTAL = 1_000_000


def expand(values: pd.Series, frequencies: pd.Series) -> np.ndarray:
    """Each value as many times as it was seen. A row with no frequency gives one missing value."""
    y, times = as_numbers(values).to_numpy(), as_numbers(frequencies).to_numpy()
    y, times = np.where(np.isnan(times), np.nan, y), np.where(np.isnan(times), 1, times)
    if (bad := (times < 0) | (times != np.floor(times))).any():
        raise DataError(
            f"{subject(frequencies)} is {number(times[bad.argmax()])} in row {bad.argmax() + 1:,}, but a frequency is "
            "a whole number, 0 or more. Give how many times each value was seen, not its share."
        )
    if times.sum() > MAX_TOTAL:
        raise DataError(
            f"The frequencies add up to {number(times.sum())}, and the limit is {MAX_TOTAL:,}. Use a sample."
        )
    return np.repeat(y, times.astype(int))
