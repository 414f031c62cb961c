"""Which rows a visitor wants fitted, and how their values were recorded."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlecore.errors import DataError
from mlecore.formatting import number
from mlecore.lessons.your_data.hints import undetected
from mlecore.models.variables import level_name
from mlecore.tables.columns import as_frequencies, as_numbers
from mlecore.tables.reading import read_table

RELATIONS = {
    "is": operator.eq,
    "is not": operator.ne,
    "is above": operator.gt,
    "is below": operator.lt,
    "is at least": operator.ge,
    "is at most": operator.le,
}
Limit = str | float | None
"""A column's name, a number, or no limit."""
Keywords = dict[str, Any]
"""Those of `regress`."""


def _words(limit: object) -> str:
    return number(limit, 12) if isinstance(limit, float) else level_name(limit)


@dataclass(frozen=True)
class Condition:
    column: str
    relation: str
    value: Any

    def __str__(self) -> str:
        return f"{self.column} {self.relation} {_words(self.value)}"

    def holds(self, frame: pd.DataFrame) -> pd.Series:
        """A missing value meets no condition."""
        column = frame[self.column]
        return RELATIONS[self.relation](column, self.value).fillna(False).astype(bool) & column.notna()


@dataclass(frozen=True)
class Flagged:
    """Where `column` is not `seen`, the value is only a limit: the truth is larger, or else `is_smaller`."""

    column: str
    seen: object
    is_smaller: bool = False

    def __str__(self) -> str:
        side = "left" if self.is_smaller else "right"
        return f"{side}-censored where {self.column} is not {_words(self.seen)}"

    def applied(self, frame: pd.DataFrame, response: str) -> tuple[pd.DataFrame, Keywords]:
        seen = (frame[self.column] == self.seen).astype(float).mask(frame[self.column].isna())
        if not self.is_smaller:
            return frame.assign(**{self.column: seen}), {"event": self.column}
        y = as_numbers(frame[response]).mask(seen.isna())
        return frame.assign(**{response: y.mask(seen == 0), self.column: y}), {"upper": self.column}


@dataclass(frozen=True)
class Clipped:
    """A value at or beyond a limit is only known to be so."""

    low: Limit
    high: Limit

    def __str__(self) -> str:
        ends = [
            f"at or {side} {_words(end)}"
            for side, end in (("below", self.low), ("above", self.high))
            if end is not None
        ]
        return f"censored {' and '.join(ends)}"

    def applied(self, frame: pd.DataFrame, response: str) -> tuple[pd.DataFrame, Keywords]:
        if self.low is None and self.high is None:
            raise DataError("Give a lower limit, an upper limit or both.")
        low, high = (_values(frame, end) for end in (self.low, self.high))
        if (marked := undetected(frame[response])) is None:
            y = as_numbers(frame[response])
        elif low[marked].isna().any():
            raise DataError("Give the detection limit as the lower limit, for every value that was not detected.")
        else:
            y = _numbers_among(frame[response], marked).mask(marked, low)
        if (low >= high).any():
            raise DataError("The lower limit must be below the upper limit. Change one of them.")
        # A value that was measured below a detection limit is still exact.
        is_low, is_high, upper = (y <= low if marked is None else marked), y >= high, _new_name(frame, "upper end")
        ends = {response: y.mask(is_low).mask(is_high, high), upper: y.mask(is_high).mask(is_low, low)}
        return frame.assign(**ends), {"upper": upper}


@dataclass(frozen=True)
class Ranged:
    """Each value lies between the response and `upper`."""

    upper: str

    def __str__(self) -> str:
        return f"censored up to {self.upper}"

    def applied(self, frame: pd.DataFrame, response: str) -> tuple[pd.DataFrame, Keywords]:
        return frame, {"upper": self.upper}


Censoring = Flagged | Clipped | Ranged


@dataclass(frozen=True)
class Rows:
    conditions: tuple[Condition, ...] = ()
    censoring: Censoring | None = None
    truncated: tuple[Limit, Limit] = (None, None)
    frequencies: str | None = None
    cluster: str | None = None

    def chosen(self, frame: pd.DataFrame) -> pd.DataFrame:
        for condition in self.conditions:
            if (frame := frame[condition.holds(frame)]).empty:
                raise DataError(f"No rows are left where {condition}. Change that condition.")
        return frame

    def applied(self, frame: pd.DataFrame, response: str) -> tuple[pd.DataFrame, Keywords]:
        """The table to fit, and the keywords that describe it."""
        keywords: Keywords = {}
        frame = self.chosen(frame)
        if self.censoring:
            frame, keywords = self.censoring.applied(frame, response)
        if self.frequencies:
            as_frequencies(frame[self.frequencies])
        limits = self.truncated if self.truncated != (None, None) else None
        return frame, keywords | {"truncated": limits, "weights": self.frequencies}

    def as_arrays(self, frame: pd.DataFrame, response: str) -> tuple[pd.DataFrame, Keywords]:
        """As `applied`, with the keywords of `fit`."""
        frame, keywords = self.applied(frame, response)

        def values(given: Any) -> Any:
            return (
                tuple(map(values, given))
                if isinstance(given, tuple)
                else frame[given]
                if isinstance(given, str)
                else given
            )

        return frame, {key: values(given) for key, given in keywords.items()}

    def described(self) -> Iterator[str]:
        """Phrases for a heading."""
        yield from [str(self.censoring)] * bool(self.censoring)
        for side, end in zip(("above", "up to"), self.truncated, strict=True):
            yield from [f"recorded only {side} {_words(end)}"] * (end is not None)
        yield from [f"with frequencies {self.frequencies}"] * bool(self.frequencies)
        yield from [f"in rows where {' and '.join(map(str, self.conditions))}"] * bool(self.conditions)
        yield from [f"clustered by {self.cluster}"] * bool(self.cluster)


def _values(frame: pd.DataFrame, limit: Limit) -> pd.Series:
    return as_numbers(frame[limit]) if isinstance(limit, str) else pd.Series(limit, frame.index, dtype=float)


def _numbers_among(column: pd.Series, marked: np.ndarray) -> pd.Series:
    """The other cells are read again by themselves, since the words had kept them as text."""
    is_number = ~marked & column.notna().to_numpy()
    found = pd.Series(np.nan, column.index)
    lines = "\n".join(f"{row}\t{cell}" for row, cell in enumerate(column[is_number], 1))
    found[is_number] = as_numbers(read_table(f"row\tvalue\n{lines}".encode())["value"].rename(column.name)).to_numpy()
    return found


def _new_name(frame: pd.DataFrame, name: str) -> str:
    return _new_name(frame, f"{name}_") if name in frame else name
