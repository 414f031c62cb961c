"""A table's columns, made ready for a model."""

from difflib import get_close_matches

import numpy as np
import pandas as pd

from mlecore.errors import DataError
from mlecore.formatting import listed, number, quoted
from mlecore.tables import numbers
from mlecore.tables.dates import as_days
from mlecore.tables.doubts import doubt, is_censored, subject, text_of

_ANSWERS = ({"no": 0.0, "yes": 1.0}, {"false": 0.0, "true": 1.0}, {"n": 0.0, "y": 1.0})


def column_of(frame: pd.DataFrame, name: str) -> pd.Series:
    if name not in frame.columns:
        names = [str(column) for column in frame.columns]
        close = [other for other in names if other.lower() == str(name).lower()] or get_close_matches(str(name), names)
        shown = [*map(quoted, names[:12]), *(["more"] if len(names) > 12 else [])]
        hint = f"Did you mean {quoted(close[0])}?" if close else f"The table has {listed(shown or ['no columns'])}."
        raise DataError(f"There is no column called {quoted(name)}. {hint}", "formula")
    column = frame[name]
    if isinstance(column, pd.DataFrame):
        raise DataError(f"Several columns are called {quoted(name)}. Give each its own name.")
    return column


def usable(column: pd.Series) -> pd.Series:
    """The column as numbers, booleans, text or categories. Dates become days since 1970. Missing values stay."""
    if column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype == object or isinstance(column.dtype, pd.StringDtype):
        column = column.astype("str")
    if reason := doubt(column):
        raise DataError(reason)
    if is_censored(column):
        raise DataError(
            f"{first_limit(column)} Only an outcome may have limits, and not inside arithmetic. "
            "If they name groups, read the column as categories."
        )
    if column.dtype.kind == "M":
        return as_days(column)
    if column.dtype.kind == "m":
        return column / pd.Timedelta(days=1)
    if column.dtype.kind == "c":
        raise DataError(f"{subject(column)} holds complex numbers. Use their real parts or their sizes.")
    if column.dtype.kind in "iuf" and not isinstance(column.dtype, np.dtype):
        column = column.astype(float)
    if column.dtype.kind == "f" and (infinite := np.isinf(column.to_numpy())).any():
        raise DataError(
            f"{subject(column)} is infinite in row {infinite.argmax() + 1:,}. Correct or remove that value."
        )
    return column


def first_limit(column: pd.Series) -> str:
    """A sentence that shows where a censored column is not exact."""
    at = numbers.are_numbers(text_of(column)).to_pylist().index(False)
    return f"{subject(column)} has {quoted(column.iloc[at])} in row {at + 1:,}, which is a limit and not a value."


def as_numbers(column: pd.Series) -> pd.Series:
    """A column that must be numbers, such as an outcome, as floats. Yes and TRUE are 1; no and FALSE are 0."""
    if (answers := yes_or_no(column)) is not None:
        return answers
    column = usable(column)
    if column.dtype.kind in "biuf":
        return column.astype(float)
    values = pd.to_numeric(column.astype("str"), errors="coerce")
    if (words := (values.isna() & column.notna()).to_numpy()).any():
        raise DataError(
            f"{subject(column)} holds text, such as {quoted(column.iloc[words.argmax()])} in row "
            f"{words.argmax() + 1:,}, where numbers are needed. Write an outcome with two values as yes/no or 1/0."
        )
    return usable(values.astype(float))


def as_frequencies(column: pd.Series) -> np.ndarray:
    """How often each row was seen. Shares would pass for a tiny sample, so they are refused."""
    times = as_numbers(column).to_numpy()
    if (bad := (times < 0) | (times > np.floor(times))).any():
        raise DataError(
            f"{subject(column)} is {number(times[bad.argmax()])} in row {bad.argmax() + 1:,}, but a frequency is "
            "a whole number, 0 or more. Give how many times each value was seen, not its share."
        )
    return times


def yes_or_no(column: pd.Series) -> pd.Series | None:
    """A text column of yes/no or true/false as 1 and 0, or None if it is anything else."""
    if column.dtype.kind != "O" or not 0 < len(distinct := column.dropna().unique()) <= 8:
        return None
    words = {value: str(value).strip().lower() for value in distinct}
    for answers in _ANSWERS:
        if set(words.values()) <= answers.keys():
            return column.map({value: answers[word] for value, word in words.items()}).astype(float)
    return None
