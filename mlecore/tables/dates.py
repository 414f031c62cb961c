"""Dates as people write them."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

DAY_FIRST, MONTH_FIRST = "day first", "month first"

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*"
_YEAR = r"(?:\d{4}|\d\d)"
_LOOK = (
    rf"^(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}|\d\d?[- ]{_MONTH}[- ]{_YEAR}"
    rf"|{_MONTH} \d\d?,? \d{{4}})(?:[ T]\d\d?:\d\d.*)?$"
)
_YEARS = ("%Y", "%y")
_PLAIN = (
    *(f"%Y{gap}%m{gap}%d" for gap in "/."),
    *(f"%d.%m.{year}" for year in _YEARS),
    *(f"%d{gap}{month}{gap}{year}" for gap in "- " for month in ("%b", "%B") for year in _YEARS),
    *(f"{month} %d{comma} %Y" for month in ("%b", "%B") for comma in (",", "")),
)
_ORDERED = {
    DAY_FIRST: tuple(f"%d{gap}%m{gap}{year}" for gap in "/-" for year in _YEARS),
    MONTH_FIRST: tuple(f"%m{gap}%d{gap}{year}" for gap in "/-" for year in _YEARS),
}
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def look_like_dates(cells: pa.Array) -> pa.Array:
    return pc.match_substring_regex(cells, _LOOK)


def readings(cells: pa.Array) -> dict[str, pd.Series]:
    """The ways to read every cell as a date, by order of day and month. Two ways mean that nothing settles it."""
    with suppress(pa.ArrowInvalid):
        pc.cast(cells[:20], pa.timestamp("us"))  # A cast that fails on every cell of a long column is slow.
        return {"": pc.cast(cells, pa.timestamp("us")).to_pandas().copy()}
    encoded = pc.dictionary_encode(cells)
    distinct, codes = encoded.dictionary.to_pandas(), encoded.indices.fill_null(-1).to_numpy()
    found: dict[str, pd.Series] = {}
    for order, forms in {"": _PLAIN, **_ORDERED}.items():
        timed = [form + time for time in _TIMES for form in forms]
        dates = _first_that_fits(distinct, timed if order else ["ISO8601", *timed])
        if dates is not None and not any(dates.equals(earlier) for earlier in found.values()):
            found[order] = dates
        if "" in found:
            break
    return {order: pd.Series(dates.array.take(codes, allow_fill=True)) for order, dates in found.items()}


def _first_that_fits(texts: pd.Series, forms: list[str]) -> pd.Series | None:
    for form in forms:
        try:
            pd.to_datetime(texts[:1], format=form, utc=True)
            dates = pd.to_datetime(texts, format=form, utc=True).dt.tz_localize(None).dt.as_unit("us")
        except ValueError:
            continue
        return dates
    return None


def as_days(dates: pd.Series) -> pd.Series:
    """Days since 1 January 1970, as R counts them."""
    return (dates - pd.Timestamp(0, tz=dates.dt.tz).as_unit("s")) / pd.Timedelta(days=1).as_unit("s")
