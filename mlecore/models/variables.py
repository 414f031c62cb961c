"""The values that a formula's factors take in a table."""

from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.expressions import arithmetic
from mlecore.families.base import LARGEST, refuse_rows
from mlecore.formatting import listed, number
from mlecore.models.formula import Factor
from mlecore.models.values import numbers_or_ends, open_ends
from mlecore.tables.censoring import Ends
from mlecore.tables.columns import as_numbers, column_of, usable


class Categories(NamedTuple):
    """`codes` index `levels`, and are −1 where the value is missing."""

    codes: np.ndarray
    levels: tuple[object, ...]


Column = Floats | Categories
C = TypeVar("C", Floats, Categories, Column)


def level_name(level: object) -> str:
    """A column of whole numbers becomes floats when one is missing, which must not rename its levels."""
    return str(int(level)) if isinstance(level, float) and level.is_integer() and abs(level) < 1e15 else str(level)


class Variables:
    """Reads factors from one table, and keeps track of the rows in which any of them is missing."""

    def __init__(self, data: object) -> None:
        try:
            frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
        except (ValueError, TypeError):
            raise DataError("Give the data as a DataFrame, or as a dict of columns of equal length.") from None
        # Either way this is a new frame over the same data, which later edits by the caller cannot reach.
        self.frame = frame.copy(deep=False) if frame.columns.inferred_type == "string" else frame.rename(columns=str)
        self.missing = np.zeros(len(frame), dtype=np.bool_)
        self._wild = False
        #: The columns read so far that hold dates.
        self.dates: dict[str, None] = {}

    @property
    def names(self) -> list[str]:
        return self.frame.columns.tolist()

    def for_new_rows(self, data: object) -> "Variables":
        """Another table, whose columns must hold dates just where these do. Text for a date is read as ISO 8601."""
        new = Variables(data)
        for name in set(new.names) & set(self.names) if new.frame.columns.is_unique else ():
            column = new.frame[name]
            if name in self.dates and column.dtype.kind == "O":
                try:
                    new.frame[name] = pd.to_datetime(column, format="ISO8601")
                except (ValueError, TypeError):
                    raise DataError(f"{name} holds dates. Write a new one as 2024-03-31.") from None
            elif column.dtype.kind == "M" and column_of(self.frame, name).dtype.kind in "iuf":
                raise DataError(f"{name} held numbers in the fit, but now holds dates. Give numbers in the same units.")
        return new

    def predictor(self, factor: Factor, categorical: bool = False) -> Column:
        if factor.column is None:
            return self.numbers(factor)
        column = self._column(factor.column)
        if column.dtype.kind in "iuf" and not (categorical or factor.as_categories):
            return self._noting_missing(column.to_numpy(dtype=float))
        codes, levels = pd.factorize(column, sort=True)
        self.missing |= codes < 0
        return Categories(codes.astype(np.int32), tuple(levels.tolist()))

    def numbers(self, factor: Factor) -> np.ndarray:
        if factor.column is not None:
            column = self._column(factor.column)
            column = column if column.dtype.kind in "iuf" else as_numbers(column)
            return self._noting_missing(column.to_numpy(dtype=float))
        try:
            expression = arithmetic.parse(str(factor.arithmetic), self.names)
        except DataError as error:
            raise DataError(f"In {factor.label}: {error}", "formula") from None
        columns = {name: self.numbers(Factor(name, column=name)) for name in expression.names}
        return np.broadcast_to(expression.evaluate(columns), self.missing.shape)

    def ends(self, factor: Factor, may_be_open: bool = False) -> Floats | Ends:
        """As `numbers`, for an outcome, which may have marks of censoring. An open end is NaN, yet not missing."""
        if may_be_open:
            names = factor.columns(self.names)
            return Variables({name: open_ends(column_of(self.frame, name)) for name in names}).numbers(factor)
        if factor.column is None or column_of(self.frame, factor.column).dtype.kind != "O":
            return np.array(self.numbers(factor))
        return numbers_or_ends(column_of(self.frame, factor.column))

    def option(self, given: object, role: str) -> Factor | None:
        """The factor for a keyword such as offset: a column's name, arithmetic on columns, or a number."""
        if given is None:
            return None
        if isinstance(given, int | float | np.integer | np.floating):
            return Factor(number(float(given), 16), arithmetic=repr(float(given)))
        if not isinstance(given, str):
            raise DataError(f"Give the {role} as the name of a column, or as one number.")
        if given in self.frame.columns or (not any(sign in given for sign in "()+-*/`<>=") and not given.isdecimal()):
            return Factor(given, column=given)
        return Factor(given, arithmetic=given)

    def complete(self, factor: Factor, values: C) -> C:
        """`values` in the rows where nothing is missing. Call it once every factor has been read."""
        rows = np.flatnonzero(~self.missing) if self.missing.any() else None
        if isinstance(values, Categories):
            codes = values.codes if rows is None else values.codes[rows]
            present = np.bincount(codes, minlength=len(values.levels)) > 0
            if present.all() and factor.reference is None:
                return Categories(codes, values.levels)
            order = sorted(np.flatnonzero(present), key=lambda at: level_name(values.levels[at]) != factor.reference)
            names = [level_name(values.levels[at]) for at in order]
            if factor.reference not in (None, names[0]):
                raise DataError(
                    f"{factor.column} has no level {factor.reference} in the rows used. Choose "
                    f"{listed(names[:12], 'or')}.",
                    "formula",
                )
            places = np.zeros(len(present), dtype=np.int32)
            places[order] = np.arange(len(order))
            return Categories(places[codes], tuple(values.levels[at] for at in order))
        values = values if rows is None else values[rows]
        if (factor.column is None or self._wild) and not _tame(values):
            wanted = f"no larger than {number(LARGEST)}" if np.isfinite(values).all() else "a finite number"
            rule = f"{factor.label} must be {wanted} in every row"
            advice = "A log needs values above 0 and a square root needs 0 or more. Mend those rows or the formula."
            advice = advice if factor.column is None else "Use larger units."
            refuse_rows(~(np.abs(values) <= LARGEST), values, rows, rule, advice)
        return values

    def _column(self, name: str) -> pd.Series:
        column = column_of(self.frame, name)
        if column.dtype.kind == "M":
            self.dates[name] = None
        return usable(column)

    def _noting_missing(self, values: np.ndarray) -> np.ndarray:
        if not _tame(values):
            self.missing |= np.isnan(values)
            self._wild = True
        return values


def _tame(values: np.ndarray) -> bool:
    """Whether nothing is missing, infinite or too large: one quick pass, where testing each would take three."""
    with np.errstate(all="ignore"):
        return bool(values @ values <= LARGEST**2)
