"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, −3, $12, 40%."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.tables.raw import holds, may_hold_letters, swapped

POINT, COMMA = ".", ","
MARKS = (POINT, COMMA)

_MINUS = "−–‒－"
_GAP = " '’\u00a0\u202f\u2009"
_CURRENCY = "$€£¥₹"
_SPACE = "[ \u00a0\u202f]?"
_LIMIT = r"^([<>]=?|[≤≥])\pZ*(.*[^+])$|^([^<>≤≥].*?)\pZ*(\+)$"
_UNSURE = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}(?:[^0-9.,eE][^0-9]*)?$"
_DEBIT = r"^(?:\((.+)\)|(.+)-)$"


def other(mark: str) -> str:
    return COMMA if mark == POINT else POINT


def pattern(mark: str) -> str:
    """What a number looks like when `mark` is its decimal mark."""
    decimal, group = re.escape(mark), re.escape(other(mark))
    lakhs = rf"[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}}"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?:[{_GAP}][0-9]{{3}})+)|{lakhs})"
    sign = f"[-+{_MINUS}]"
    digits = rf"(?:{whole}(?:{decimal}[0-9]*)?|{decimal}[0-9]+)(?:[eE]{sign}?[0-9]+)?"
    money = f"[{_CURRENCY}]{_SPACE}"
    return rf"^(?:(?:{sign}?(?:{money})?|{money}{sign}){digits}(?:{_SPACE}[%{_CURRENCY}])?|{sign}?(?i:inf))$"


def are_numbers(cells: pa.Array, mark: str | None = None) -> pa.Array:
    """Which cells are numbers with this decimal mark, or with either."""
    return pc.match_substring_regex(cells, pattern(mark) if mark else "|".join(map(pattern, MARKS)))


def are_numbers_or_limits(cells: pa.Array) -> pa.Array:
    """A limit, such as <0.5 or 12+, says on which side of a number the value lies."""
    return are_numbers(unsigned(cells))


def unsigned(cells: pa.Array) -> pa.Array:
    """The cells without the signs that make them limits."""
    # ≤ and ≥ start with the last of these bytes.
    may_be_limits = any(holds(cells, sign) for sign in "<>+\xe2")
    return pc.replace_substring_regex(cells, _LIMIT, r"\2\3") if may_be_limits else cells


def limit_signs(cells: pa.Array) -> pa.Array:
    """Each limit's <, ≤, >, ≥ or +, and "" for any other cell."""
    is_limit = pc.and_(pc.match_substring_regex(cells, _LIMIT), are_numbers_or_limits(cells))
    signs = pc.replace_substring_regex(cells, _LIMIT, r"\1\4")
    return pc.if_else(is_limit, pc.replace_substring(pc.replace_substring(signs, "<=", "≤"), ">=", "≥"), "")


def are_censored(cells: pa.Array) -> bool:
    """Whether some are limits and the rest are numbers. Two limits alone, such as <65 and 65+, name groups."""
    bare = unsigned(cells)
    if bare.equals(cells) or not every(are_numbers(bare)):
        return False
    return bool(are_numbers(cells).true_count) or len(pc.unique(cells).drop_null()) > 2


def signed(values: pa.Array, signs: pa.Array) -> pa.Array:
    """Numbers as text with their limits' signs, in a spelling that has only one reading: <0.5, 12+, 1.2340."""
    text = pc.replace_substring_regex(values.cast(pa.string()), r"^-?[1-9]\d{0,2}\.\d{3}$", r"\00")
    before, after = (pc.binary_join_element_wise(*parts, "") for parts in ((signs, text), (text, signs)))
    return pc.if_else(pc.equal(signs, "+"), after, before)


def every(flags: pa.Array) -> bool:
    return pc.all(flags, min_count=0).as_py()


def respelled(cells: pa.Array) -> pa.Array:
    """Full-width digits as plain ones, and an accountant's (5) or 5- as -5."""
    wide = pc.match_substring_regex(cells, "[０-９]")
    cells = pc.if_else(wide, pc.utf8_normalize(cells, "NFKC"), cells) if wide.true_count else cells
    debits = pc.match_substring_regex(cells, _DEBIT)
    # Brackets mean something else where every value has them, or where negative values have a minus.
    if not debits.true_count or every(debits) or pc.match_substring_regex(cells, f"^[-{_MINUS}]").true_count:
        return cells
    return pc.replace_substring_regex(cells, _DEBIT, r"-\1\2")


def unsure(cells: pa.Array) -> pa.Array:
    """The cells such as 1,234 and 1.234, whose two readings differ a thousandfold."""
    return cells.filter(pc.match_substring_regex(cells, _UNSURE))


def witnesses(cells: pa.Array, mark: str) -> pa.Array:
    """The numbers that make sense with this decimal mark alone, as 0,5 and 1.234,5 do with a comma."""
    return cells.filter(pc.invert(are_numbers(cells, other(mark))))


def decimal_mark(cells: pa.Array, usual: str | None = None, wary: bool = False) -> str | None:
    """The decimal mark of a column of numbers, or None if that is in doubt.

    `usual` is the mark to take where the column does not say. One cell may be a slip, so it takes two to overrule
    that mark, to make thousands of several values, or to convince a caller who is `wary`.
    """
    shown = {mark: count for mark in MARKS if (count := len(witnesses(cells, mark)))}
    if len(shown) == 2:
        return None
    if not len(open_cells := unsure(cells)):
        return next(iter(shown), POINT)
    if not shown or usual in shown:
        return usual
    ((mark, count),) = shown.items()
    is_grouped = holds(open_cells, other(mark))
    if count < 2 and (usual or wary or (is_grouped and len(open_cells) > 1)):
        return None
    # Among 1,5 and 2,25, a 1.125 is more likely a change of mark than a thousand.
    if is_grouped and pc.max(pc.abs(convert(witnesses(cells, mark), mark))).as_py() < 100:
        return None
    return mark


def units(cells: pa.Array) -> set[str]:
    """The currency and per cent signs in use, with "" for a bare number."""
    sign = f"[%{_CURRENCY}]"
    if not pc.any(pc.match_substring_regex(cells, sign)).as_py():
        return {""}
    return set(pc.unique(pc.replace_substring_regex(cells.drop_null(), f"[^%{_CURRENCY}]+", "")).to_pylist())


def convert(cells: pa.Array, mark: str, pointed: pa.Array | None = None) -> pa.Array:
    """Cells that are all numbers, as numbers. 40% is 0.4.

    Each is read with this decimal mark if it can be. Those in `pointed` have a decimal point whatever the mark.
    """
    has_point = are_numbers(cells, POINT) if mark == POINT else pc.invert(are_numbers(cells, COMMA))
    has_point = has_point if pointed is None else pc.or_(has_point, pointed)
    with_comma = pc.replace_substring(pc.replace_substring(cells, POINT, ""), COMMA, POINT)
    plain = pc.replace_substring_regex(pc.if_else(has_point, cells, with_comma), f"[{COMMA}{_GAP}{_CURRENCY}%]", "")
    plain = pc.replace_substring_regex(plain, f"[{_MINUS}]", "-")
    percent = pc.ends_with(cells, "%")
    if not percent.true_count:
        return cast(plain)
    values = pc.cast(plain, pa.float64())
    return pc.if_else(percent, pc.divide(values, 100), values)


def cast(cells: pa.Array) -> pa.Array:
    """Plain numbers, as integers if they are written so. Raises ArrowInvalid for anything else."""
    if not (cells.null_count or holds(cells, POINT) or may_hold_letters(cells)):
        with suppress(pa.ArrowInvalid):
            return pc.cast(cells, pa.int64())
    return pc.cast(cells, pa.float64())


def as_floats(cells: pa.Array) -> np.ndarray:
    """A likely reading of each cell, or NaN. It serves to compare rows, and never becomes data."""
    if may_hold_letters(cells):
        cells = pc.if_else(pc.match_substring_regex(cells, "[0-9]"), cells, None)
    has_commas, values = holds(cells, COMMA), None
    mark = (has_commas and decimal_mark(cells[:200].filter(are_numbers(cells[:200])))) or POINT
    with suppress(pa.ArrowInvalid):
        values = pc.cast(swapped(cells, COMMA, POINT) if mark == COMMA else cells, pa.float64())
    if values is None:
        values = convert(pc.if_else(are_numbers(cells), cells, None), mark).cast(pa.float64(), safe=False)
    floats = values.to_numpy(zero_copy_only=False)
    return np.where(np.abs(floats) < 1e150, floats, np.nan)


def two_readings(cell: str) -> str:
    """'1234 or 1.234', for a cell such as 1,234."""
    larger, smaller = sorted((convert(pa.array([cell]), mark)[0].as_py() for mark in MARKS), key=abs, reverse=True)
    return f"{larger:.15g} or {smaller:.15g}"
