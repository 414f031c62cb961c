"""Rows below the header that are not observations: comments, footnotes, units, totals and repeated headers."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.errors import DataError
from mlecore.tables import numbers
from mlecore.tables.cells import EMPTY, MISSING, VALUE, WORD, classify, valued_columns
from mlecore.tables.grid import Grid, Row, blanked, flags, named_lines
from mlecore.tables.options import Options
from mlecore.tables.raw import holds, may_hold_letters

_END_ROWS = 12
_FOOTNOTE = re.compile(
    r"(?i)(sources?|notes?|quelle)\s*:|(generated|exported|printed|created) (on|by|at)\b|\*+ |```|\(\d+ rows?\b"
)
_TOTAL = r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt|insgesamt|totaal|totale|totalt|somme|suma|σ"
_SUMMARY = rf"(?i)^(?:{_TOTAL}|mean|average|avg|median|mittelwert|moyenne|sd|std\.? ?dev\.?|min|max|all|overall)"
_SUMMARY += r"(?: ?:| \(.*\))?$|^(?:total|subtotal) .*|.* total$"
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°].?|[^#]{1,4}/.{1,4}|[kcmµμn]?(?:m|g|l|L|s|mol|Pa|J|W|V|Hz)[23²³]?|"
    r"(?i:in|inch|inches|ft|lbs?|oz|h|hr|hours|min|sec|days|years|yrs?|ppm|count|units?|usd|eur|gbp|[$€£])"
)


def observations(grid: Grid, names: Row | None, options: Options, notes: list[str]) -> Grid:
    """The rows that are data. A row that only may be raises a DataError, unless the user has said what to do."""
    grid = _without_remarks(grid, notes)
    if options.doubtful_rows == "keep" or len(grid) < 2:
        return grid
    valued = valued_columns(classify(grid.part(0, 30)))
    keep = np.ones(len(grid), dtype=bool)
    for at, kind in (*_units(grid, valued), *_repeated_headers(grid, names), *_totals(grid, valued)):
        if options.doubtful_rows is None:
            raise DataError(
                f"{grid.show(at)} looks like {kind}, not an observation. Remove it, or say that it is data.", "rows"
            )
        keep[at] = False
    if not keep.all():
        notes.append(f"Left out as totals, units or repeated names: {named_lines(grid.lines[~keep])}.")
    return grid.where(keep)


def _without_remarks(grid: Grid, notes: list[str]) -> Grid:
    first = grid.columns[0]
    remarks = np.zeros(len(grid), dtype=bool)
    if holds(first, "#"):
        # Labels such as #12 or #N/A are data.
        remarks = flags(pc.match_substring_regex(first, r"^#+(?:$| +\D)"))
    remarks = remarks | (np.arange(len(grid)) >= _footnotes_start(grid))
    if remarks.any():
        notes.append(f"Skipped as comments or footnotes: {named_lines(grid.lines[remarks])}.")
    return grid.where(~remarks)


def _footnotes_start(grid: Grid) -> int:
    """Footnotes end a file, and either stand apart as lone cells of words or start like “Source:”."""
    offset = max(0, len(grid) - _END_ROWS)
    end, start = grid.part(offset), len(grid)
    classes, rows = classify(end), end.rows(0, _END_ROWS)
    is_wide = ((classes != EMPTY).sum(axis=1) > 1).any()
    for at in range(len(end) - 1, 0, -1):
        words = [cell for cell in rows[at] if cell]
        is_lone = is_wide and len(words) == 1 and WORD in classes[at]
        is_prose = len(words) == 1 and len(words[0].split()) > 2
        if _FOOTNOTE.match(" ".join(words)) or ((is_lone or is_prose) and end.lines[at] > end.lines[at - 1] + 1):
            start = offset + at
        elif not (is_lone or is_prose):
            break
    return start


def _units(grid: Grid, valued: np.ndarray) -> Iterator[tuple[int, str]]:
    classes, row = classify(grid.part(0, 1))[0], grid.rows(0, 1)[0]
    words = [row[at] or "" for at in np.flatnonzero(valued & (classes == WORD))]
    if words and not np.isin(classes[valued], [VALUE, MISSING]).any():
        alone = len(classes) > 1 and (classes != EMPTY).sum() == 1
        if len(set(words)) > 1 or (len(words) > 1 and not words[0].strip("-:")) or alone or _UNIT.fullmatch(words[0]):
            yield 0, "a row of units or a second row of names"


def _repeated_headers(grid: Grid, names: Row | None) -> Iterator[tuple[int, str]]:
    same = np.full(len(grid), any(names or []))
    for name, column in zip(names or [], grid.columns, strict=False):
        if name and same.any():
            same &= flags(pc.equal(column, name))
    yield from ((int(at), "the column names again") for at in np.flatnonzero(same))


def _totals(grid: Grid, valued: np.ndarray) -> Iterator[tuple[int, str]]:
    found = set(_labelled_totals(grid, valued))
    if not found and _adds_up(grid, valued):
        found = {len(grid) - 1}
    yield from ((at, "a total or other summary") for at in sorted(found))


def _labelled_totals(grid: Grid, valued: np.ndarray) -> Iterator[int]:
    """Rows labelled Total or Mean. A group may be called that too, so the label alone is not always enough."""
    filled = [at for at, column in enumerate(grid.columns) if column.null_count < len(column)]
    values = None
    for at in {*filled[:1], *[at for at in filled[:3] if not valued[at]]}:
        column = grid.columns[at]
        labelled = _summary_labels(column)
        if not len(labelled):
            continue
        if valued[at]:
            yield from map(int, labelled)
            continue
        values = values if values is not None else _values(grid, valued, 5)
        is_total = re.search(f"(?i){_TOTAL}", column[int(labelled[0])].as_py())
        ends_table = labelled[0] == len(grid) - len(labelled) and len(pc.unique(column.take(labelled))) == len(labelled)
        starts = np.concatenate([[0], labelled[:-1] + 1])
        if (ends_table and (is_total or _summarises(values, 0, labelled[0]))) or all(
            _summarises(values, start, row) for start, row in zip(starts[:20], labelled, strict=False) if row > start
        ) & (labelled[0] > 1):
            yield from map(int, labelled)
        elif list(labelled) == [0] and is_total and _summarises(values[:, ::-1], 0, len(grid) - 1):
            yield 0


def _summary_labels(cells: pa.Array) -> np.ndarray:
    distinct = pc.unique(cells) if may_hold_letters(cells) else cells[:0]
    labels = distinct.filter(pc.match_substring_regex(distinct, _SUMMARY))
    return np.flatnonzero(flags(pc.is_in(cells, labels)) if len(labels) else [])


def _summarises(values: np.ndarray, start: int, row: int) -> bool:
    """Whether some column's value in `row` is the sum or the mean of those from `start` up to it."""
    above = values[:, start:row]
    sums, counts = np.nansum(above, axis=1), np.isfinite(above).sum(axis=1)
    summaries = np.stack([sums, sums / np.maximum(counts, 1)])
    return bool((np.isclose(values[:, row], summaries, rtol=0.005, atol=0) & (counts > 1)).any())


def _adds_up(grid: Grid, valued: np.ndarray) -> bool:
    """Whether the last row, with no label, is the sum of the rest beyond what chance would explain."""
    last = classify(grid.part(len(grid) - 1))[0]
    if len(grid) < 4 or not (summed := valued & (last == VALUE)).any() or not _stands_out(grid, summed):
        return False
    values = _values(grid, summed, 3)
    above = values[:, :-1]
    matches = np.isclose(values[:, -1], np.nansum(above, axis=1), rtol=1e-6, atol=0)
    terms = (above > 0).sum(axis=1)[matches].sum()
    unlabelled = ((last == EMPTY) & (classify(grid.part(0, 1))[0] != EMPTY)).any()
    return bool(terms >= (3 if unlabelled else 6))


def _stands_out(grid: Grid, columns: np.ndarray) -> bool:
    """A cheap first test: in a long table, a sum is larger than every value near it."""
    end = np.abs(_values(grid.part(max(0, len(grid) - 200)), columns, 3))
    return bool(len(grid) <= 200 or (end[:, -1:] > 2 * np.nan_to_num(end[:, :-1])).all(axis=1).any())


def _values(grid: Grid, columns: np.ndarray, limit: int) -> np.ndarray:
    """The first few of these columns as rows of floats, NaN where a cell is no number."""
    found = []
    for at in np.flatnonzero(columns)[:limit]:
        cells = grid.columns[at]
        mark = max(numbers.MARKS, key=lambda mark: numbers.are_numbers(cells[:200], mark).true_count)
        cells = blanked(cells, pc.invert(numbers.are_numbers(cells, mark)))
        found.append(numbers.convert(cells, mark).cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    values = np.array(found, dtype=float).reshape(len(found), len(grid))
    return np.where(np.abs(values) < 1e300, values, np.nan)
