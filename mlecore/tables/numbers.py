"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, −3, $12, 40%."""

import re
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from mlecore.tables.raw import holds, may_hold_letters

POINT, COMMA = ".", ","
MARKS = (POINT, COMMA)

_MINUS = "−–‒－"
_GAP = " '’\u00a0\u202f\u2009"
_CURRENCY = "$€£¥₹"
_SPACE = "[ \u00a0\u202f]?"


def other(mark: str) -> str:
    return COMMA if mark == POINT else POINT


def pattern(mark: str) -> str:
    """What a number looks like when `mark` is its decimal mark."""
    decimal, group = re.escape(mark), re.escape(other(mark))
    lakhs = rf"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}{_GAP}][0-9]{{3}})+|{lakhs})"
    sign = f"[-+{_MINUS}]"
    digits = rf"(?:{whole}(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:[eE]{sign}?[0-9]+)?"
    money = f"[{_CURRENCY}]{_SPACE}"
    return rf"^(?:(?:{sign}?(?:{money})?|{money}{sign}){digits}(?:{_SPACE}[%{_CURRENCY}])?|{sign}?(?i:inf))$"


def are_numbers(cells: pa.Array, mark: str | None = None) -> pa.Array:
    """Which cells are numbers with this decimal mark, or with either."""
    return pc.match_substring_regex(cells, pattern(mark) if mark else "|".join(map(pattern, MARKS)))


def every(flags: pa.Array) -> bool:
    return pc.all(flags, min_count=0).as_py()


def possible_marks(cells: pa.Array) -> list[str]:
    """The decimal marks that make every cell a number. Both do for 12 and for 1,234."""
    return [mark for mark in MARKS if every(are_numbers(cells[:50], mark)) and every(are_numbers(cells, mark))]


def first_marked(cells: pa.Array) -> str | None:
    """The first cell with a point or a comma in it."""
    at = pc.index(pc.match_substring_regex(cells, "[.,]"), True).as_py()
    return None if at < 0 else cells[at].as_py()


def units(cells: pa.Array) -> set[str]:
    """The currency and per cent signs in use, with "" for a bare number."""
    sign = f"[%{_CURRENCY}]"
    if not pc.any(pc.match_substring_regex(cells, sign)).as_py():
        return {""}
    return set(pc.unique(pc.replace_substring_regex(cells.drop_null(), f"[^%{_CURRENCY}]+", "")).to_pylist())


def convert(cells: pa.Array, mark: str) -> pa.Array:
    """Cells that are all numbers with this decimal mark, as numbers. 40% is 0.4."""
    plain = pc.replace_substring_regex(cells, f"[{other(mark)}{_GAP}{_CURRENCY}%]", "")
    plain = pc.replace_substring(pc.replace_substring_regex(plain, f"[{_MINUS}]", "-"), COMMA, POINT)
    values, percent = cast(plain), pc.ends_with(cells, "%")
    if pc.any(percent).as_py():
        values = pc.cast(plain, pa.float64())
        return pc.if_else(percent, pc.divide(values, 100), values)
    return values


def cast(cells: pa.Array) -> pa.Array:
    """Plain numbers, as integers if they are written so. Raises ArrowInvalid for anything else."""
    if not (cells.null_count or holds(cells, POINT) or may_hold_letters(cells)):
        with suppress(pa.ArrowInvalid):
            return pc.cast(cells, pa.int64())
    return pc.cast(cells, pa.float64())


def two_readings(cell: str) -> str:
    """'1234 or 1.234', for a cell such as 1,234."""
    larger, smaller = sorted((convert(pa.array([cell]), mark)[0].as_py() for mark in MARKS), key=abs, reverse=True)
    return f"{larger:.15g} or {smaller:.15g}"
