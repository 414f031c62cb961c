"""Columns of text as numbers, dates or truth values.

Numbers with limits among them stay text, in one spelling. So does a column in doubt, for `doubts` to explain.
"""

from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.errors import DataError
from mlecore.formatting import counted, listed, quoted
from mlecore.tables import dates, numbers
from mlecore.tables.cells import without_missing
from mlecore.tables.doubts import folded_labels, is_censored, text_of
from mlecore.tables.grid import Column, blanked, flags
from mlecore.tables.numbers import COMMA, POINT
from mlecore.tables.options import CASELESS, CATEGORIES, KINDS, NUMBER_KINDS, Options
from mlecore.tables.raw import holds, may_hold_letters, swapped

Typed: TypeAlias = np.ndarray | pd.Series

_PROBE = 200
_TRUE, _FALSE = ("true", "wahr", "vrai", "verdadero"), ("false", "falsch", "faux", "falso")
_CHOICES = r"^[1-9]\d?(?:,[1-9]\d?)?$"


def typed_columns(
    columns: dict[str, Column], separator: str | None, options: Options, notes: list[str]
) -> dict[str, Any]:
    """Empties `columns` as it goes, so that the text and the numbers are not both held whole."""
    size = max(20, min(_PROBE, 20_000 // len(columns)))
    probes = [numbers.unsigned(_probe(column.cells, size)) for column in columns.values()]
    marks = _possible_marks(probes)
    custom = _customary_mark(probes, marks, separator)
    if [COMMA] in marks or options.decimal == COMMA:
        notes.append("Some numbers have decimal commas." if [POINT] in marks else "Numbers have decimal commas.")
    typed: dict[str, Any] = {}
    for name, possible in zip(list(columns), marks, strict=True):
        column, kind = columns.pop(name), options.kinds.get(name)
        if kind is None:
            values = _as_numbers(column, possible, options.decimal, custom)
            typed[name] = _as_other(without_missing(column.cells), options) if values is None else values
        else:
            typed[name] = _as_chosen(name, column, kind, options, custom)
            had = without_missing(column.cells).is_valid().true_count
            if lost := had - int(pd.notna(typed[name]).sum()):
                wanted = "number" if kind in NUMBER_KINDS else "date"
                notes.append(f"In {quoted(name)}, {counted(lost, 'cell')} with no {wanted} became missing.")
        if is_limited := kind not in (CATEGORIES, CASELESS) and is_censored(typed[name]):
            notes.append(_limits_note(name, typed[name]))
        if (typed[name].dtype.kind == "f" or is_limited) and holds(column.cells, "%"):
            notes.append(f"Percentages in {quoted(name)} are read as proportions, so 40% is 0.4.")
        if typed[name].dtype.kind in "if" and holds(column.cells, "(") and kind is None:
            notes.append(f"Numbers in brackets in {quoted(name)} are read as negative.")
    return typed


def _limits_note(name: str, values: pd.Series) -> str:
    cells = text_of(values)
    limits = cells.filter(pc.not_equal(numbers.limit_signs(cells), ""))
    return (
        f"Column {quoted(name)} has {counted(len(limits), 'limit')}, such as {quoted(limits[0].as_py())}. A limit is "
        "fitted as a censored value, known only to lie on that side. If they name groups, read it as categories."
    )


def _probe(cells: pa.Array, size: int = _PROBE) -> pa.Array:
    """The first few cells that hold anything."""
    if not cells.null_count:
        return cells[:size]
    return (cells if cells[:size].null_count > size // 2 else cells[:size]).drop_null()[:size]


def _possible_marks(probes: list[pa.Array]) -> list[list[str]]:
    """The decimal marks that make each column's first cells numbers. Patterns are slow to set up, so all share one."""
    cells = without_missing(pa.concat_arrays(probes), among_numbers=True)
    owners = np.repeat(np.arange(len(probes)), [len(probe) for probe in probes])
    ruled_out = {mark: set(owners[flags(pc.invert(numbers.are_numbers(cells, mark)))]) for mark in numbers.MARKS}
    return [[mark for mark in numbers.MARKS if at not in ruled_out[mark]] for at in range(len(probes))]


def _customary_mark(probes: list[pa.Array], marks: list[list[str]], separator: str | None) -> str | None:
    """The mark that is plainly a decimal mark in this kind of file, unless another column casts doubt on that.

    Other columns never make it a thousands separator.
    """
    commas = [probe for probe, possible in zip(probes, marks, strict=True) if possible == [COMMA]]
    if separator == ";":
        shown = [mark for mark in numbers.MARKS if [mark] in marks]
        return shown[0] if len(shown) == 1 else None
    if separator == ",":
        # A survey's export writes the boxes that were ticked as "1,4".
        ticks = (pc.match_substring_regex(without_missing(probe), _CHOICES) for probe in commas)
        return POINT if all(map(numbers.every, ticks)) else None
    return None if commas else POINT


def _as_numbers(column: Column, possible: list[str], chosen: str | None, custom: str | None) -> Typed | None:
    cells = column.cells
    if possible:
        cells = without_missing(cells) if may_hold_letters(cells) else cells
        plain = chosen or (possible[0] if len(possible) == 1 else custom)
        # Most columns need no pattern matching, which costs several times as much as the cast.
        with suppress(pa.ArrowInvalid):
            if not holds(cells, COMMA) and (plain == POINT or not holds(cells, POINT)):
                return _writable(numbers.cast(cells))
            if not holds(cells, POINT) and plain == COMMA:
                return _writable(numbers.cast(swapped(cells, COMMA, POINT)))
    elif not numbers.every(numbers.are_numbers(_bare(_probe(cells)))):
        return None
    bare = _bare(cells)
    if not numbers.every(numbers.are_numbers(bare)) or len(numbers.units(bare)) > 1:
        return None
    mark = _decimal_mark(Column(bare, column.stored), chosen, custom)
    return None if mark is None else _with_limits(numbers.convert(bare, mark, column.stored), cells)


def _bare(cells: pa.Array) -> pa.Array:
    return numbers.respelled(numbers.unsigned(without_missing(cells, among_numbers=True)))


def _with_limits(values: pa.Array, cells: pa.Array) -> Typed:
    """The numbers; or, if any of their cells is a limit, text that keeps its sign."""
    if numbers.unsigned(cells).equals(cells) or numbers.every(pc.equal(signs := numbers.limit_signs(cells), "")):
        return _writable(values)
    return pd.Series(pd.array(numbers.signed(values, signs), dtype="str"))


def _decimal_mark(column: Column, chosen: str | None, custom: str | None) -> str | None:
    """The mark of the cells that were written as text."""
    written = column.cells if column.stored is None else column.cells.filter(pc.invert(column.stored))
    usual = chosen or (custom if custom and holds(numbers.unsure(written), custom) else None)
    return numbers.decimal_mark(written, usual) or numbers.decimal_mark(column.cells, wary=True)


def _writable(values: pa.Array) -> np.ndarray:
    return values.to_numpy(zero_copy_only=False, writable=True)


def _as_other(cells: pa.Array, options: Options) -> pd.Series:
    probe, truths = _probe(cells), pa.array(_TRUE + _FALSE)
    if numbers.every(pc.is_in(pc.utf8_lower(probe), truths)):
        lower = pc.utf8_lower(cells)
        if numbers.every(pc.is_in(lower.drop_null(), truths)):
            values = blanked(pc.is_in(lower, pa.array(_TRUE)), cells.is_null())
            return values.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get if cells.null_count else None)
    if numbers.every(dates.look_like_dates(probe)) and (days := dates.settled(cells, options.latest_year)) is not None:
        return days
    return pd.Series(pd.array(cells, dtype="str"))


def _as_chosen(name: str, column: Column, kind: str, options: Options, custom: str | None) -> Typed:
    cells = without_missing(column.cells)
    if kind in NUMBER_KINDS:
        cells = _bare(cells)
        cells = blanked(cells, pc.invert(numbers.are_numbers(cells)))
        mark = NUMBER_KINDS[kind] or options.decimal or _decimal_mark(Column(cells, column.stored), None, custom)
        if mark is None and len(unsure := numbers.unsure(cells)):
            example = unsure[0].as_py()
            raise DataError(
                f"Column {quoted(name)} has {quoted(example)}, which could mean {numbers.two_readings(example)}. "
                "Say which decimal mark the column uses."
            )
        return _with_limits(numbers.convert(cells, mark or POINT, column.stored), column.cells)
    if kind in (CATEGORIES, CASELESS):
        return _as_categories(folded_labels(cells) if kind == CASELESS else cells)
    if kind not in dates.ORDERS:
        raise DataError(f"A column cannot be read as {quoted(kind)}. Choose {listed(map(quoted, KINDS), 'or')}.")
    written = dates.WrittenDates(cells, options.latest_year)
    days = written.read(kind)
    if days.isna().all():
        raise DataError(f"Column {quoted(name)} cannot be read as dates. Write them all like 2024-01-31.")
    if options.latest_year is None and (either := written.either_century(days)).any():
        raise DataError(
            f"Column {quoted(name)} has {quoted(cells[int(either.argmax())])}, which could be in this century or the "
            "last. Say how far two-digit years run."
        )
    return days


def _as_categories(labels: pa.Array) -> pd.Series:
    levels = pc.unique(labels).drop_null().sort()
    if numbers.every(numbers.are_numbers(levels)):
        levels = levels.take(pc.sort_indices(numbers.convert(levels, numbers.decimal_mark(levels) or POINT)))
    return pd.Series(pd.Categorical(labels.to_pandas(), categories=levels.to_pylist()))
