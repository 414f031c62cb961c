"""Matching names to columns: row names, empty columns, and names that are blank or repeated."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.errors import DataError
from mlecore.formatting import counted, quoted
from mlecore.tables import numbers
from mlecore.tables.grid import Column, Grid, Row, named_lines
from mlecore.tables.raw import holds

_LONGEST_NAME = 200


def name_columns(
    grid: Grid, header: Row | None, header_width: int, notes: list[str]
) -> tuple[dict[str, Column], pa.Array | None]:
    """The columns by name, and the row names if they say more than a row's position."""
    names: Row = list(header or [None] * len(grid.columns))
    width = header_width if header else int(np.bincount(grid.widths).argmax())
    shifted = bool(header) and _has_unnamed_row_names(grid, width)
    if shifted:
        names, width = [None, *names[:-1]], width + 1
    _check_widths(grid, width, notes)
    kept = [(name, grid.column(at)) for at, name in enumerate(names) if name or grid.columns[at].null_count < len(grid)]
    labels = None
    if header and len(kept) > 1 and kept[0][0] is None and _are_labels(first := kept[0][1].cells):
        counts = _counts_rows(first)
        if counts or shifted or grid.quotes_first_cell or not numbers.every(numbers.are_numbers_or_limits(first[:50])):
            notes.append("The first column has no name and holds row names, so it is not data.")
            labels, kept = None if counts else first, kept[1:]
    return dict(zip(_distinct([name for name, _ in kept], notes), (column for _, column in kept), strict=True)), labels


def _are_labels(cells: pa.Array) -> bool:
    return not cells.null_count and len(pc.unique(cells)) == len(cells)


def _counts_rows(cells: pa.Array) -> bool:
    first = {"0": 0, "1": 1}.get(cells[0].as_py())
    return first is not None and cells.equals(pa.array(np.arange(len(cells)) + first).cast(pa.string()))


def _has_unnamed_row_names(grid: Grid, width: int) -> bool:
    """R's write.table gives every row one cell more than the header. So does an unquoted decimal comma."""
    if (grid.widths != width + 1).any() or grid.columns[width].null_count == len(grid):
        return False
    first = grid.columns[0]
    is_measured = holds(first, ".") and numbers.every(numbers.are_numbers(first[:50]))
    return _are_labels(first) and not is_measured and (grid.quotes_first_cell or grid.separator != ",")


def _check_widths(grid: Grid, width: int, notes: list[str]) -> None:
    beyond = [
        pc.index(cells.is_valid(), True).as_py() for cells in grid.columns[width:] if cells.null_count < len(grid)
    ]
    if beyond:
        at = min(beyond)
        raise DataError(
            f"{grid.show(at)} has {counted(grid.widths[at], 'cell')}, but the table has {counted(width, 'column')}. "
            "Put quotes around a value that contains the separator, leave the line out, "
            "or choose another separator or line of names."
        )
    short = grid.widths < min(width, grid.widths.max())
    if grid.separator == " " and (grid.widths < width).any():
        at = int(np.argmax(grid.widths < width))
        raise DataError(
            f"{grid.show(at)} has {counted(grid.widths[at], 'cell')} for {counted(width, 'name')}, and spaces do not "
            "show which is missing. Write NA for a missing value, and put quotes around a name that has a space."
        )
    if short.any():
        notes.append(f"Short rows, whose last cells count as missing: {named_lines(grid.lines[short])}.")


def _distinct(names: Row, notes: list[str]) -> list[str]:
    # A backquote would end the name in a formula.
    tidy = [
        " ".join((name or "").replace("`", "’").split())[:_LONGEST_NAME] or f"column_{at}"
        for at, name in enumerate(names, 1)
    ]
    taken, seen, distinct, renamed = set(tidy), dict.fromkeys(tidy, 0), [], []
    for name in tidy:
        seen[name] += 1
        new = name
        while seen[name] > 1 and new in taken:
            new = f"{name}_{seen[name]}"
            seen[name] += new in taken
        if new != name:
            renamed.append(quoted(new))
        taken.add(new)
        distinct.append(new)
    if renamed:
        notes.append(f"Repeated names were numbered: {', '.join(renamed[:5])}{' and more' if renamed[5:] else ''}.")
    return distinct
