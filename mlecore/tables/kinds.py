"""Columns of text as numbers, dates or truth values. One that is in doubt stays text, for `doubts` to explain."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.errors import DataError
from mlecore.formatting import counted
from mlecore.tables import dates, numbers
from mlecore.tables.cells import without_missing
from mlecore.tables.doubts import folded_labels, quoted
from mlecore.tables.grid import blanked, flags
from mlecore.tables.numbers import COMMA, POINT
from mlecore.tables.options import CASELESS, CATEGORIES, NUMBERS, Options
from mlecore.tables.raw import holds, may_hold_letters, swapped

_PROBE = 200
_TRUE, _FALSE = ("true", "wahr", "vrai", "verdadero"), ("false", "falsch", "faux", "falso")


def typed_columns(
    columns: dict[str, pa.Array], separator: str | None, options: Options, notes: list[str]
) -> dict[str, Any]:
    """Empties `columns` as it goes, so that the text and the numbers are not both held whole."""
    marks = dict(zip(columns, _marks_at_start(list(columns.values())), strict=True))
    evidence = {found[0] for found in marks.values() if len(found) == 1}
    if COMMA in evidence or options.decimal == COMMA:
        notes.append("Numbers have decimal commas." if POINT not in evidence else "Some numbers have decimal commas.")
    # One column can settle 1,234 in another, but not in a workbook, where such cells were typed as text.
    settled = options.decimal or (min(evidence) if len(evidence) == 1 and separator is not None else None)
    plain_first = separator is None or settled == POINT or (settled is None and not evidence and separator != ";")
    typed: dict[str, Any] = {}
    for name in list(columns):
        cells, kind = columns.pop(name), options.kinds.get(name)
        if kind == NUMBERS:
            cells = _only_numbers(name, without_missing(cells), notes)
            marks[name] = _marks_at_start([cells])[0]
        values = _as_numbers(cells, marks[name], settled, plain_first) if kind in (None, NUMBERS) else None
        if values is None:
            cells = without_missing(cells)
            typed[name] = _as_chosen(name, cells, kind) if kind and kind != NUMBERS else _as_other(cells)
            continue
        typed[name] = values.to_numpy(zero_copy_only=False, writable=True)
        if holds(cells, "%"):
            notes.append(f"Percentages in {quoted(name)} are read as proportions, so 40% is 0.4.")
    return typed


def _probe(cells: pa.Array, size: int = _PROBE) -> pa.Array:
    """The first few cells that hold anything."""
    if not cells.null_count:
        return cells[:size]
    return (cells if cells[:size].null_count > size // 2 else cells[:size]).drop_null()[:size]


def _marks_at_start(columns: list[pa.Array]) -> list[list[str]]:
    """The decimal marks that make each column's first cells numbers. Patterns are slow to set up, so all share one."""
    probes = [_probe(cells, max(20, min(_PROBE, 20_000 // len(columns)))) for cells in columns]
    cells = without_missing(without_missing(pa.concat_arrays(probes)), among_numbers=True)
    owners = np.repeat(np.arange(len(probes)), [len(probe) for probe in probes])
    ruled_out = {mark: set(owners[flags(pc.invert(numbers.are_numbers(cells, mark)))]) for mark in numbers.MARKS}
    return [[mark for mark in numbers.MARKS if at not in ruled_out[mark]] for at in range(len(probes))]


def _as_numbers(cells: pa.Array, marks: list[str], settled: str | None, plain_first: bool) -> pa.Array | None:
    if not marks:
        return None
    if may_hold_letters(cells):
        cells = without_missing(cells)
    # Most columns need no pattern matching, which costs several times as much as the cast.
    with suppress(pa.ArrowInvalid):
        if not holds(cells, COMMA) and (marks == [POINT] or plain_first or not holds(cells, POINT)):
            return numbers.cast(cells)
        if not holds(cells, POINT) and COMMA in (settled, marks[0]):
            return numbers.cast(swapped(cells, COMMA, POINT))
    cells = without_missing(without_missing(cells), among_numbers=True)
    marks = numbers.possible_marks(cells)
    if len(marks) == 2 and (example := numbers.first_marked(cells)):
        marks = [settled] if settled else [POINT] if plain_first and POINT in example else []
    if not marks or len(numbers.units(cells)) > 1:
        return None
    return numbers.convert(cells, marks[0])


def _only_numbers(name: str, cells: pa.Array, notes: list[str]) -> pa.Array:
    words = pc.invert(numbers.are_numbers(cells))
    if words.true_count:
        notes.append(f"In {quoted(name)}, {counted(words.true_count, 'cell')} with no number became missing.")
    return blanked(cells, words)


def _as_other(cells: pa.Array) -> pd.Series:
    probe, truths = _probe(cells), pa.array(_TRUE + _FALSE)
    if numbers.every(pc.is_in(pc.utf8_lower(probe), truths)):
        lower = pc.utf8_lower(cells)
        if numbers.every(pc.is_in(lower.drop_null(), truths)):
            values = blanked(pc.is_in(lower, pa.array(_TRUE)), cells.is_null())
            return values.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get if cells.null_count else None)
    if numbers.every(dates.look_like_dates(probe)) and len(ways := dates.readings(cells)) == 1:
        return ways.popitem()[1]
    return pd.Series(pd.array(cells, dtype="str"))


def _as_chosen(name: str, cells: pa.Array, kind: str) -> pd.Series:
    if kind in (CATEGORIES, CASELESS):
        labels = folded_labels(cells) if kind == CASELESS else cells
        levels = sorted(pc.unique(labels).drop_null().to_pylist())
        if marks := numbers.possible_marks(pa.array(levels, pa.string())):
            order = pc.sort_indices(numbers.convert(pa.array(levels, pa.string()), marks[0]))
            levels = [levels[at] for at in order.to_pylist()]
        return pd.Series(pd.Categorical(labels.to_pandas(), categories=levels))
    ways = dates.readings(cells)
    if len(ways) == 1 or kind in ways:
        return ways.get(kind, next(iter(ways.values())))
    raise DataError(f"Column {quoted(name)} cannot be read as dates. Write them all like 2024-01-31.")
