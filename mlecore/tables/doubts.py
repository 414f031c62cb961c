"""Why a column of text may not be what it seems. A doubt is read from the values, so it survives any copy or subset."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.formatting import counted
from mlecore.tables import dates, numbers


def quoted(text: object) -> str:
    text = str(text)
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"


def doubt(column: pd.Series) -> str | None:
    """What must be settled before a model uses this column. Numbers, dates and declared categories raise none."""
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    cells = pa.chunked_array(pa.array(column, pa.string())).combine_chunks() if len(column) else pa.array([], "string")
    distinct = pc.unique(cells).drop_null()
    if len(distinct) == 0:
        return None
    found = _about_numbers(cells, distinct) or _about_dates(cells, distinct) or _about_case(distinct)
    return found and f"{subject(column)} {found}"


def subject(column: pd.Series) -> str:
    return "The column" if column.name is None else f"Column {quoted(column.name)}"


def _about_numbers(cells: pa.Array, distinct: pa.Array) -> str | None:
    numeric = numbers.are_numbers(distinct)
    if not numbers.every(numeric):
        return _strays(cells, distinct, numeric, "number")
    marks, example = numbers.possible_marks(distinct), numbers.first_marked(distinct)
    if not marks:
        point, comma = (_first(cells, distinct.filter(pc.invert(numbers.are_numbers(distinct, m)))) for m in ",.")
        return f"mixes decimal points, as in {point}, with decimal commas, as in {comma}. Use one mark throughout."
    if len(marks) == 2 and example:
        return (
            f"has {_first(cells, pa.array([example]))}, which could mean {numbers.two_readings(example)}. "
            "Say which decimal mark the file uses, or save it without thousands separators."
        )
    if len(signs := sorted(numbers.units(distinct))) > 1:
        mixed = " and ".join(sign or "bare numbers" for sign in signs)
        return f"mixes {mixed}. Write every value in the same unit."
    return None


def _about_dates(cells: pa.Array, distinct: pa.Array) -> str | None:
    dated = dates.look_like_dates(distinct)
    if not numbers.every(dated):
        return _strays(cells, distinct, dated, "date")
    ways = dates.readings(distinct)
    if not ways:
        return "has dates that follow no one format, or a day that does not exist. Write them all like 2024-01-31."
    if len(ways) == 1:
        return None
    by_day, by_month = ways.values()
    at = int(np.argmax(by_day != by_month))
    return (
        f"has {_first(cells, distinct[at : at + 1])}, which could be {by_day[at].day} {by_day[at]:%B} or "
        f"{by_month[at].day} {by_month[at]:%B}. Say whether the day or the month comes first, "
        "or write dates like 2024-01-31."
    )


def _strays(cells: pa.Array, distinct: pa.Array, fitting: pa.Array, kind: str) -> str | None:
    """The doubt about a few other values among numbers or dates. A few numbers among words are just labels."""
    strays = distinct.filter(pc.invert(fitting))
    if len(strays) == len(distinct):
        return None
    count = pc.sum(pc.is_in(cells, strays)).as_py()
    if 2 * len(strays) > len(distinct) and 4 * count > len(cells) - cells.null_count:
        return None
    more = f" (and {counted(count - 1, 'other row')} like it)" if count > 1 else ""
    return (
        f"holds {kind}s, but {_first(cells, strays)} is not a {kind}{more}. "
        "Correct it, leave the cell empty if the value is missing, or read the column as categories."
    )


def _about_case(distinct: pa.Array) -> str | None:
    folded = folded_labels(distinct).to_pandas()
    repeated = folded[folded.duplicated()]
    if repeated.empty:
        return None
    first, second = (distinct[int(at)].as_py() for at in np.flatnonzero(folded == repeated.iloc[0])[:2])
    return (
        f"has both {quoted(first)} and {quoted(second)}, which differ only in letter case or spacing. "
        "Spell them alike if they are one group, or read the column as categories if they are two."
    )


def folded_labels(cells: pa.Array) -> pa.Array:
    """Labels that a reader would take for the same, made the same."""
    return pc.replace_substring_regex(pc.utf8_normalize(pc.utf8_lower(cells), "NFKC"), r"\s\s+", " ")


def _first(cells: pa.Array, wanted: pa.Array) -> str:
    at = pc.index(pc.is_in(cells, wanted), True).as_py()
    return f"{quoted(cells[at].as_py())} in row {at + 1:,}"
