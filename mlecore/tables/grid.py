"""A file's cells as text, before anything is known about which are names and which are data."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.formatting import counted, listed
from mlecore.tables.doubts import quoted
from mlecore.tables.raw import may_hold_spaces

Row = list[str | None]


@dataclass(frozen=True)
class Grid:
    columns: list[pa.Array]  # trimmed text, null where empty
    lines: np.ndarray  # each row's line in the file, from 1
    widths: np.ndarray  # how many cells each row had in the file, empty ones included
    separator: str | None = None  # None for a workbook
    quotes_first_cell: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, start: int, stop: int) -> list[Row]:
        return [list(row) for row in zip(*(column[start:stop].to_pylist() for column in self.columns), strict=True)]

    def part(self, start: int, stop: int | None = None) -> "Grid":
        span = slice(start, stop)
        columns = [column[span] for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[span], widths=self.widths[span])

    def where(self, keep: np.ndarray) -> "Grid":
        if keep.all():
            return self
        mask = pa.array(keep)
        columns = [column.filter(mask) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[keep], widths=self.widths[keep])

    def without_empty_rows(self) -> "Grid":
        filled = np.zeros(len(self), dtype=bool)
        for column in self.columns:
            filled |= flags(column.is_valid())
            if filled.all():
                break
        return self.where(filled)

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
