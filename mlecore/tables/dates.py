"""Dates as people write them. A date is three fields, and a column says which of them is the year, month and day."""

import datetime
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day first", "month first", "year first"
ORDERS = {DAY_FIRST: (2, 1, 0), MONTH_FIRST: (2, 0, 1), YEAR_FIRST: (0, 1, 2)}
"""The places of the year, the month and the day."""

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH, _YEAR = f"(?:{'|'.join(_MONTHS)})[a-z]*", r"(?:\d{4}|\d\d)"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}|{_DAY}[- /]{_MONTH}[- /]{_YEAR}"
    rf"|{_MONTH} {_DAY},? \d{{4}}"
)
# An offset from UTC is matched and dropped, since applying it would move a time into another day.
_TIME = (
    r"(?:,? |T)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT)?(?:[-+]\d\d(?::?\d\d)?)?"
)
_LOOK = rf"(?i)^(?:{_DATE})(?:{_TIME})?$"
_FIELDS = (
    rf"(?i)^(?P<first>\d+|[a-z]+)[a-z]*(?P<gap>[-/. ])(?P<middle>\d+|[a-z]+)[a-z]*,?[-/. ](?P<last>\d+)(?:{_TIME})?$"
)
_PLANNING_YEARS = 20


def look_like_dates(cells: pa.Array) -> pa.Array:
    return pc.match_substring_regex(cells, _LOOK)


def settled(cells: pa.Array, latest_year: int | None) -> pd.Series | None:
    """Cells that are all dates with only one reading, as dates."""
    with suppress(pa.ArrowInvalid):
        pc.cast(cells[:20], pa.timestamp("us"))  # A cast that fails on every cell of a long column is slow.
        return pc.cast(cells, pa.timestamp("us")).to_pandas().copy()
    written = WrittenDates(cells, latest_year)
    readings = list(written.readings().values())
    if len(readings) != 1 or (latest_year is None and written.either_century(readings[0]).any()):
        return None
    return readings[0]


class WrittenDates:
    """A column's cells, taken apart once. Two-digit years run up to `latest_year`, or else up to this year."""

    def __init__(self, cells: pa.Array, latest_year: int | None = None) -> None:
        encoded = pc.dictionary_encode(cells)
        # The last of the distinct cells stands for the missing ones.
        distinct = pa.concat_arrays([encoded.dictionary, pa.nulls(1, cells.type)])
        self._codes = encoded.indices.fill_null(-1).to_numpy()
        self._today = datetime.date.today()
        self._latest_year = latest_year or self._today.year
        found = pc.extract_regex(pc.if_else(look_like_dates(distinct), distinct, None), _FIELDS)
        parts = {field.name: part.fill_null("") for field, part in zip(found.type, found.flatten(), strict=True)}

        fields = [parts["first"], parts["middle"], parts["last"]]
        months = np.array([_month_numbers(field) for field in fields])
        self._fields = np.where(months > 0, months, [_numbers(field) for field in fields]).astype(int)
        first_digits, last_digits = (pc.utf8_length(field).to_numpy() for field in (fields[0], fields[2]))
        is_dotted = pc.equal(parts["gap"], ".").to_numpy(zero_copy_only=False) & (last_digits == 4)
        own = {MONTH_FIRST: months[0] > 0, DAY_FIRST: months[1] > 0, YEAR_FIRST: first_digits == 4}
        self._own_order = np.select(list(own.values()), list(own), "")
        self._custom = np.where(is_dotted, DAY_FIRST, "")
        self._short_year = (last_digits < 4) & (self._own_order != YEAR_FIRST)
        self._seconds = _seconds(parts)

    def read(self, order: str) -> pd.Series:
        """The dates in this order, unless a cell shows its own. A cell that is then no date is missing."""
        orders = np.where(self._own_order == "", order, self._own_order)
        year, month, day = np.select(
            [orders == name for name in ORDERS], [self._fields[[*at]] for at in ORDERS.values()]
        )
        year = np.where(self._short_year, self._latest_year - (self._latest_year - year) % 100, year)
        months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
        days = months.astype("datetime64[D]") + (day - 1)
        exists = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months) & (self._seconds >= 0)
        exists &= (orders != YEAR_FIRST) | (self._own_order == YEAR_FIRST) | self._short_year
        times = days + np.rint(1e6 * self._seconds).astype("timedelta64[us]")
        return pd.Series(np.where(exists, times, np.datetime64("NaT", "us"))[self._codes])

    def readings(self) -> dict[str, pd.Series]:
        """The different ways to read every cell as a date. Two ways mean that nothing settles it."""
        found: dict[str, pd.Series] = {}
        for order in ORDERS:
            dates = self.read(order)
            is_whole = (dates.isna() == (self._codes < 0)).all() and np.isin(self._custom, ["", order]).all()
            # 30/01/24 is not a day in 2030.
            is_unlikely = order == YEAR_FIRST and found and (self._fields[0] > self._today.year % 100).any()
            if is_whole and not is_unlikely and not any(dates.equals(earlier) for earlier in found.values()):
                found[order] = dates
        return found

    def misfit(self) -> int:
        """Where there is no reading: the first cell that is no date in the order that suits most cells."""
        unread = [
            self.read(order).isna().to_numpy() | ~np.isin(self._custom, ["", order])[self._codes] for order in ORDERS
        ]
        return int(np.argmax(min(unread, key=np.count_nonzero) & (self._codes >= 0)))

    def either_century(self, dates: pd.Series) -> np.ndarray:
        """Which of these dates have a two-digit year that could as well be long past as soon to come."""
        ahead = (dates.dt.year - self._today.year) % 100
        is_soon = (dates > pd.Timestamp(self._today) + pd.Timedelta(days=1)) | ahead.between(1, _PLANNING_YEARS)
        return is_soon.to_numpy() & self._short_year[self._codes]


def _numbers(texts: pa.Array) -> np.ndarray:
    return pc.if_else(pc.match_substring_regex(texts, r"^\d"), texts, "0").cast(pa.float64()).to_numpy()


def _month_numbers(texts: pa.Array) -> np.ndarray:
    """1 for January, and 0 for what names no month."""
    short = pc.utf8_lower(pc.utf8_slice_codeunits(texts, 0, 3))
    return pc.index_in(short, pa.array(_MONTHS)).fill_null(-1).to_numpy() + 1


def _seconds(parts: dict[str, pa.Array]) -> np.ndarray:
    """Since midnight, or −1 for a time that does not exist."""
    hour, minute, second = (_numbers(parts[name]) for name in ("hour", "minute", "second"))
    half = pc.index_in(pc.utf8_lower(parts["half"]), pa.array(["am", "pm"])).fill_null(-1).to_numpy()
    exists = (hour <= np.where(half < 0, 23, 12)) & (minute < 60) & (second < 61)
    hour = np.where(half < 0, hour, hour % 12 + 12 * half)
    return np.where(exists, 3600 * hour + 60 * minute + second, -1)


def as_days(dates: pd.Series) -> pd.Series:
    """Days since 1 January 1970, as R counts them."""
    return (dates - pd.Timestamp(0, tz=dates.dt.tz).as_unit("s")) / pd.Timedelta(days=1).as_unit("s")
