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
from mlecore.tables.censoring import Ends, ends_of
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
        seen = (frame := with_successes(frame, self.column, self.seen))[self.column]
        if not self.is_smaller:
            return frame, {"event": self.column}
        if response not in frame:
            raise DataError(
                "For values below a limit, the response must be a plain column. For logs, use the lognormal."
            )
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
        if (low >= high).any():
            raise DataError("The lower limit must be below the upper limit. Change one of them.")
        marked = undetected(frame[response])
        lower, upper = _ends_among(frame[response], marked)
        if marked is not None and not (low[marked] > 0).all():
            raise DataError("Enter the detection limit as the lower limit, for every value that was not detected.")
        # A value that was measured below a detection limit is still exact.
        is_low, is_high, name = (
            (upper <= low if marked is None else marked),
            lower >= high,
            _new_name(frame, "upper end"),
        )
        ends = {response: lower.mask(is_low).mask(is_high, high), name: upper.mask(is_high).mask(is_low, low)}
        return frame.assign(**ends), {"upper": name}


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
        frame = frame[frame[self.cluster].notna()] if self.cluster and frame[self.cluster].hasnans else frame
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
        yield from [f"in rows that have a {self.cluster}, clustered by it"] * bool(self.cluster)


def with_successes(frame: pd.DataFrame, name: str, success: object) -> pd.DataFrame:
    return frame.assign(**{name: (frame[name] == success).astype(float).mask(frame[name].isna())})


def _values(frame: pd.DataFrame, limit: Limit) -> pd.Series:
    return as_numbers(frame[limit]) if isinstance(limit, str) else pd.Series(limit, frame.index, dtype=float)


def _ends_among(column: pd.Series, marked: np.ndarray | None) -> tuple[pd.Series, pd.Series]:
    """NaN where open. Unmarked cells are read again by themselves, since the marked ones had kept them as text."""
    cells = column.dropna() if marked is None else column[~marked].dropna()
    lines = "\n".join(f"{row}\t{cell}" for row, cell in enumerate(cells, 1)) if marked is not None else ""
    found = ends_of(read_table(f"row\tvalue\n{lines}".encode())["value"].rename(column.name) if lines else cells)
    lower, upper = (pd.Series(np.nan, column.index) for _ in range(2))
    rows = column.notna().to_numpy() & (True if marked is None else ~marked)
    lower[rows], upper[rows] = (
        np.where(np.isinf(end), np.nan, end) for end in (found[:2] if isinstance(found, Ends) else (found, found))
    )
    return lower, upper


def _new_name(frame: pd.DataFrame, name: str) -> str:
    return _new_name(frame, f"{name}_") if name in frame else name
