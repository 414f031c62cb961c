"""Rows below the header that are not observations: comments, footnotes, units, totals and repeated headers."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from mlecore.errors import DataError
from mlecore.tables.cells import EMPTY, MISSING, VALUE, WORD, classify, valued_columns
from mlecore.tables.grid import Grid, Row, flags, named_lines
from mlecore.tables.options import Options
from mlecore.tables.raw import holds
from mlecore.tables.summaries import summary_rows

_END_ROWS, _MOST_HEADER_ROWS = 12, 3
_FOOTNOTE = re.compile(
    r"(?i)(sources?|notes?|quelle)\s*:|(generated|exported|printed|created) (on|by|at)\b|\*+ |```|\(\d+ rows?\b"
)
_UNIT = re.compile(
    r"[(\[{].*[)\]}]|[%°].?|[^#]{1,4}/.{1,4}|[kcmµμn]?(?:m|g|l|L|s|mol|Pa|J|W|V|Hz)[23²³]?|"
    r"(?i:in|inch|inches|ft|lbs?|oz|h|hr|hours|min|sec|days|years|yrs?|ppm|count|units?|usd|eur|gbp|[$€£])"
)


def observations(grid: Grid, names: Row | None, options: Options, notes: list[str]) -> Grid:
    """The rows that are data. A row that only may be raises a DataError, unless the user has said what to do."""
    grid = _without_remarks(grid, notes)
    if options.doubtful_rows == "keep" or len(grid) < 2:
        return grid
    head = classify(grid.part(0, 30))
    valued = valued_columns(head) | valued_columns(head[min(_MOST_HEADER_ROWS, len(head) // 2) :])
    doubtful = dict([*_units(grid, valued), *_repeated_headers(grid, names), *_commented_rows(grid)])
    rest = np.delete(np.arange(len(grid)), list(doubtful))
    if len(rest) > 1:
        doubtful |= {int(rest[at]): "a total or other summary" for at in summary_rows(grid.take(rest), valued)}
    if not doubtful:
        return grid
    rows = sorted(doubtful)
    if options.doubtful_rows is None:
        more = f" The same goes for {named_lines(grid.lines[rows[1:]])}." if rows[1:] else ""
        raise DataError(
            f"{grid.show(rows[0])} looks like {doubtful[rows[0]]}, not an observation.{more} "
            "Say whether to leave such rows out or to keep them as data.",
            "rows",
        )
    notes.append(f"Left out as summaries, units or repeated names: {named_lines(grid.lines[rows])}.")
    return grid.without(rows)


def _without_remarks(grid: Grid, notes: list[str]) -> Grid:
    """A remark that fills a whole row may be an observation, and so stays to be asked about."""
    remarks = _remarks(grid)
    if len(remarks) and len(grid.columns) > 1:
        is_alone = (classify(grid.take(remarks)) != EMPTY).sum(axis=1) == 1
        remarks = remarks[is_alone | (grid.widths[remarks] < np.median(grid.widths))]
    if len(remarks):
        notes.append(f"Skipped as comments or footnotes: {named_lines(grid.lines[remarks])}.")
    return grid.without(remarks)


def _remarks(grid: Grid) -> np.ndarray:
    remarks = np.arange(len(grid)) >= _footnotes_start(grid)
    if holds(first := grid.columns[0], "#"):
        # Labels such as #12 or #N/A are data.
        remarks |= flags(pc.match_substring_regex(first, r"^#+(?:$| +\D)"))
    return np.flatnonzero(remarks)


def _commented_rows(grid: Grid) -> Iterator[tuple[int, str]]:
    yield from ((int(at), "a comment") for at in _remarks(grid))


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
    """A survey's export has two more rows of names: the questions, and their identifiers."""
    head, count = grid.part(0, min(_MOST_HEADER_ROWS, len(grid) - 1)), 0
    for at, (classes, row) in enumerate(zip(classify(head), head.rows(0, len(head)), strict=True)):
        words = [row[column] or "" for column in np.flatnonzero(valued & (classes == WORD))]
        if not words or np.isin(classes[valued], [VALUE, MISSING]).any():
            break
        alone = len(classes) > 1 and (classes != EMPTY).sum() == 1
        if len(set(words)) > 1 or (len(words) > 1 and not words[0].strip("-:")) or alone or _UNIT.fullmatch(words[0]):
            count = at + 1
    yield from ((at, "a row of units or a second row of names") for at in range(count))


def _repeated_headers(grid: Grid, names: Row | None) -> Iterator[tuple[int, str]]:
    same = np.full(len(grid), any(names or []))
    for name, column in zip(names or [], grid.columns, strict=False):
        if name and same.any():
            same &= flags(pc.equal(column, name))
    yield from ((int(at), "the column names again") for at in np.flatnonzero(same))
