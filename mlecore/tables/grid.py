"""A file's cells as text, before anything is known about which are names and which are data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.formatting import counted, listed, quoted
from mlecore.tables.raw import may_hold_spaces

Row = list[str | None]


@dataclass(frozen=True)
class Column:
    cells: pa.Array
    stored: pa.Array | None = None  # as in Grid


@dataclass(frozen=True)
class Grid:
    columns: list[pa.Array]  # trimmed text, null where empty
    lines: np.ndarray  # each row's line in the file, from 1
    widths: np.ndarray  # how many cells each row had in the file, empty ones included
    separator: str | None = None  # None for a workbook
    quotes_first_cell: bool = False
    stored: np.ndarray | None = None  # rows by columns: the cells that a workbook holds as numbers, not as text

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, start: int, stop: int) -> list[Row]:
        return [list(row) for row in zip(*(column[start:stop].to_pylist() for column in self.columns), strict=True)]

    def part(self, start: int, stop: int | None = None) -> "Grid":
        span = slice(start, stop)
        return self._with_rows(span, [column[span] for column in self.columns])

    def take(self, rows: np.ndarray) -> "Grid":
        """The rows at these positions, which ascend."""
        return self if len(rows) == len(self) else self._with_rows(rows, [cells.take(rows) for cells in self.columns])

    def without(self, rows: Sequence[int] | np.ndarray) -> "Grid":
        return self.take(np.delete(np.arange(len(self)), rows))

    def _with_rows(self, rows: slice | np.ndarray, columns: list[pa.Array]) -> "Grid":
        stored = None if self.stored is None else self.stored[rows]
        return replace(self, columns=columns, lines=self.lines[rows], widths=self.widths[rows], stored=stored)

    def column(self, at: int) -> Column:
        return Column(self.columns[at], None if self.stored is None else pa.array(self.stored[:, at]))

    def without_empty_rows(self) -> tuple["Grid", np.ndarray]:
        """Also gives the lines that went."""
        filled = np.zeros(len(self), dtype=bool)
        for column in self.columns:
            filled |= flags(column.is_valid())
            if filled.all():
                break
        return self.take(np.flatnonzero(filled)), self.lines[~filled]

    def show(self, at: int) -> str:
        """A row as a message names it."""
        cells = [cell for cell in self.rows(at, at + 1)[0] if cell]
        return f"Line {self.lines[at]:,} ({quoted(', '.join(cells))})"


def flags(mask: pa.Array) -> np.ndarray:
    return mask.fill_null(False).to_numpy(zero_copy_only=False)


def trimmed(cells: pa.ChunkedArray) -> pa.Array:
    """Without the spaces around each cell, and null where that leaves nothing. Empty cells must be null already."""
    joined = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if not may_hold_spaces(joined):
        return joined
    joined = pc.replace_substring(pc.utf8_trim_whitespace(joined), "\u00a0", " ")
    return blanked(joined, pc.equal(joined, ""))


def blanked(cells: pa.Array, mask: pa.Array) -> pa.Array:
    return pc.if_else(mask, pa.scalar(None, cells.type), cells) if mask.true_count else cells


def named_lines(lines: np.ndarray) -> str:
    """'line 3', 'lines 1 and 2', '40 lines, from line 7'."""
    if len(lines) > 4:
        return f"{counted(len(lines), 'line')}, from line {lines[0]:,}"
    return f"line{'s' if len(lines) > 1 else ''} {listed(f'{line:,}' for line in lines)}"
