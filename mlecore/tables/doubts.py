"""Why a column of text may not be what it seems. A doubt is read from the values, so it survives any copy or subset."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.formatting import counted, listed, quoted
from mlecore.tables import dates, numbers

#: How laboratories write that a value was too small to detect.
UNDETECTED = r"<?\s*(n\.?d\.?|b\.?d\.?l\.?|b?l[oq][dq]|m?dl|blq|non.?detect(ed)?|not detected)"


def doubt(column: pd.Series, lines: np.ndarray | None = None) -> str | None:
    """What must be settled before a model uses this column. Numbers, dates and declared categories raise none.

    `lines` holds each row's line in the file, for the message.
    """
    if not isinstance(column.dtype, pd.StringDtype) or not column.count():
        return None
    cells = text_of(column)
    text = _Text(cells, pc.unique(cells).drop_null(), lines)
    found = _about_numbers(text) or _about_dates(text) or _about_spelling(text)
    return found and f"{subject(column)} {found}"


def text_of(column: pd.Series) -> pa.Array:
    return pa.chunked_array(pa.array(column, pa.string())).combine_chunks()


def is_censored(column: pd.Series | np.ndarray) -> bool:
    """Whether it is text that holds numbers with limits, such as <0.5, among them."""
    if not isinstance(column.dtype, pd.StringDtype):
        return False
    cells = text_of(column)
    return numbers.every(numbers.are_numbers_or_limits(cells[:50])) and numbers.are_censored(cells)


def subject(column: pd.Series) -> str:
    return "The column" if column.name is None else f"Column {quoted(column.name)}"


def folded_labels(cells: pa.Array) -> pa.Array:
    """Labels that a reader would take for the same, made the same."""
    spaced = pc.replace_substring_regex(pc.utf8_normalize(pc.utf8_lower(cells), "NFKC"), r"\s\s+", " ")
    # Decomposed for the comparison above, and composed again to be shown.
    bare = pc.replace_substring_regex(spaced, r"([^.,;:!? ])[.,;:!? ]+$", r"\1").to_pandas()
    return pa.array(bare.str.normalize("NFC"), pa.string())


@dataclass(frozen=True)
class _Text:
    cells: pa.Array
    distinct: pa.Array
    lines: np.ndarray | None

    def unsigned(self) -> "_Text":
        cells = numbers.unsigned(self.cells)
        return _Text(cells, pc.unique(cells).drop_null(), self.lines)

    def show(self, at: int) -> str:
        line = "" if self.lines is None else f" (line {self.lines[at]:,})"
        return f"{quoted(self.cells[at].as_py())} in row {at + 1:,}{line}"

    def first(self, wanted: pa.Array) -> str:
        return self.show(pc.index(pc.is_in(self.cells, wanted), True).as_py())


def _about_numbers(text: _Text) -> str | None:
    plain = numbers.are_numbers(text.distinct)
    if numbers.are_censored(text.distinct):
        text = text.unsigned()
    elif not numbers.every(plain):
        # With no plain number, a limit is a label like the rest: 18-24, 65+.
        return _strays(text, numbers.are_numbers_or_limits(text.distinct), "number") if plain.true_count else None
    if numbers.decimal_mark(text.cells, wary=True) is None:
        point, comma = (numbers.witnesses(text.distinct, mark) for mark in numbers.MARKS)
        if len(point) and len(comma):
            return (
                f"mixes decimal points, as in {text.first(point)}, with decimal commas, as in {text.first(comma)}. "
                "Use one mark throughout, or read the column as numbers to take each value as it is written."
            )
        unsure, sure = numbers.unsure(text.distinct), pa.concat_arrays([point, comma])
        beside = f", beside {text.first(sure)}" if len(sure) else ""
        return (
            f"has {text.first(unsure)}, which could mean {numbers.two_readings(unsure[0].as_py())}{beside}. "
            "Say which decimal mark the column uses, or save it without thousands separators."
        )
    if len(signs := sorted(numbers.units(text.distinct))) > 1:
        marked = [text.cells.filter(pc.match_substring(text.cells, sign)) for sign in signs if sign]
        mixed = " and ".join(sign or "bare numbers" for sign in signs)
        return (
            f"mixes {mixed}, as in {text.first(min(marked, key=len))}. Write every value in the same unit, "
            "or read the column as numbers to take each value as it is written."
        )
    return None


def _about_dates(text: _Text) -> str | None:
    dated = dates.look_like_dates(text.distinct)
    if not numbers.every(dated):
        return _strays(text, dated, "date")
    written = dates.WrittenDates(text.cells)
    readings = list(written.readings().values())
    if not readings:
        return (
            f"has {text.show(written.misfit())}, which does not exist if it is read like the other dates. "
            "Correct it, or say which part of a date comes first to make it missing."
        )
    if len(readings) > 1:
        at = int(np.argmax((readings[0] != readings[1]) & readings[0].notna()))
        days = [reading[at] for reading in readings]
        form = " %B" if len({day.year for day in days}) == 1 else " %B %Y"
        return (
            f"has {text.show(at)}, which could be {listed([f'{day.day}{day:{form}}' for day in days], 'or')}. "
            "Say which part of a date comes first, or write dates like 2024-01-31."
        )
    if (either := written.either_century(readings[0])).any():
        return (
            f"has {text.show(int(either.argmax()))}, which could be in this century or the last. "
            "Say how far two-digit years run, or write years in full."
        )
    return None


def _strays(text: _Text, fitting: pa.Array, kind: str) -> str | None:
    """The doubt about a few other values among numbers or dates. A few numbers among words are just labels."""
    strays = text.distinct.filter(pc.invert(fitting))
    if len(strays) == len(text.distinct):
        return None
    count = pc.sum(pc.is_in(text.cells, strays)).as_py()
    is_undetected = kind == "number" and all(re.fullmatch(UNDETECTED, x.strip(), re.I) for x in strays[:9].to_pylist())
    if 2 * len(strays) > len(text.distinct) and 4 * count > len(text.cells) - text.cells.null_count:
        return None
    more = f" (and {counted(count - 1, 'other row')} like it)" if count > 1 else ""
    if is_undetected:
        return (
            f"holds numbers, but {text.first(strays)} says that a value was not detected{more}. Leaving those out "
            "would bias a fit. Write each as its limit, such as <0.5, or give the limit when Your data asks for it."
        )
    return (
        f"holds {kind}s, but {text.first(strays)} is not a {kind}{more}. "
        f"Correct it, read the column as {kind}s to make it missing, or read the column as categories."
    )


def _about_spelling(text: _Text) -> str | None:
    folded = folded_labels(text.distinct).to_pandas()
    repeated = folded[folded.duplicated()]
    if repeated.empty:
        return None
    first, second = (text.first(text.distinct[at : at + 1]) for at in np.flatnonzero(folded == repeated.iloc[0])[:2])
    return (
        f"has both {first} and {second}, which differ only in letter case, spacing or punctuation. "
        "Spell them alike if they are one group, or read the column as categories if they are two."
    )
