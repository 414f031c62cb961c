"""Which line holds the column names, and which lines above it are only a title."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mlecore.errors import DataError
from mlecore.tables import numbers
from mlecore.tables.cells import EMPTY, VALUE, WORD, classify, shape, valued_columns
from mlecore.tables.grid import Grid, Row, named_lines

_HEAD_ROWS = 120
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$)|// |% |```")  # but not a spreadsheet's #N/A or #DIV/0!


def split_header(grid: Grid, line: int | None, notes: list[str]) -> tuple[Row | None, int, Grid]:
    """The names if any, how many cells their line had, and the rows below. `line` is the user's choice, 0 for none."""
    head = _Head.of(grid)
    if line and line not in grid.lines:
        raise DataError(f"Line {line:,} is empty or past the end, so it cannot hold the column names. Choose another.")
    header = int(np.searchsorted(grid.lines, line)) if line else None if line == 0 else head.header()
    start = head.first_without_names() if header is None else header
    if start:
        notes.append(f"Skipped as a title or comments: {named_lines(grid.lines[:start])}.")
    if header is None:
        notes.append("No line holds column names, so the columns are numbered.")
        return None, 0, grid.part(start)
    notes.append(f"The column names are on line {grid.lines[header]:,}.")
    names, width = grid.rows(header, header + 1)[0], int(grid.widths[header])
    # NumPy writes its header as a comment.
    if names[0] == "#" and grid.separator == " " and width > grid.widths[-1]:
        names, width = [*names[1:], None], width - 1
    return [names[0] and names[0].removeprefix("# "), *names[1:]], width, grid.part(header + 1)


@dataclass(frozen=True)
class _Head:
    """The first rows of a file. Their later half shows what the data look like."""

    grid: Grid
    rows: list[Row]
    classes: np.ndarray
    comments: np.ndarray
    used: np.ndarray  # columns that the data fill
    valued: np.ndarray  # columns of numbers or dates

    @classmethod
    def of(cls, grid: Grid) -> "_Head":
        head = grid.part(0, max(30, min(_HEAD_ROWS, 10_000 // len(grid.columns))))
        rows, classes = head.rows(0, _HEAD_ROWS), classify(head)
        comments = np.array([bool(_COMMENT.match(row[0] or "")) for row in rows])
        plain = classes if comments.all() else classes[~comments]
        with_values = plain[(plain == VALUE).any(axis=1)]
        body = with_values if len(with_values) else plain
        body = body[len(body) // 2 :]
        return cls(head, rows, classes, comments, (body != EMPTY).any(axis=0), valued_columns(body))

    def header(self) -> int | None:
        first = self._first_data_row()
        above = [at for at in range(first) if self._could_be_names(at)]
        plain = [at for at in above if not self.comments[at]]
        if not self.valued.any():
            return None if not (plain or above) or self._recurs((plain or above)[0]) else (plain or above)[0]
        for at in plain:
            if not any(self._outranks(later, at) for later in plain if later > at):
                return self._unless_data(at)
        if above and above[-1] == first - 1 and VALUE not in self.classes[first - 1]:
            lone_mark = self.rows[first - 1][0] == "#" and self.grid.separator == " "
            if self.used.sum() in (self._filled(first - 1), self._filled(first - 1) - lone_mark):
                return first - 1
        if first < len(self.rows) and self._is_series(first):
            return first
        if first < len(self.rows) - 1 and self._may_be_levels(first):
            raise self._undecided(first)
        return None

    def first_without_names(self) -> int:
        """Where the data start in a file with no header."""
        is_title = self.comments | np.array([self._is_title(at) for at in range(len(self.rows))])
        return int(np.argmin(is_title))

    def _filled(self, at: int) -> int:
        return int((self.classes[at] != EMPTY).sum())

    def _is_title(self, at: int) -> bool:
        """One cell of words, above a table of several columns."""
        lone = self._filled(at) == 1 and self.used.sum() > 1
        return bool(lone and (self.classes[at] == WORD).any())

    def _is_label(self, at: int) -> bool:
        return any(cell.endswith(":") for cell in self.rows[at] if cell)

    def _first_data_row(self) -> int:
        valued = self.classes[:, self.valued]
        wide = 2 * (self.classes[:, self.used] != EMPTY).sum(axis=1) > self.used.sum()
        fits = (valued == VALUE).any(axis=1) & ~(valued == WORD).any(axis=1) & wide & ~self.comments
        found = (at for at in np.flatnonzero(fits).tolist() if not self._is_label(at) and not self._precedes_names(at))
        return int(next(found, len(self.rows)))

    def _precedes_names(self, at: int) -> bool:
        """Whether a row such as “Year, 2024” is in a short block of its own, above an empty line and a header."""
        gaps = np.flatnonzero(np.diff(self.grid.lines[at : at + 8]) > 1)
        is_pair = self._filled(at) == 2 and self.classes[at, 0] == WORD and not self.classes[:at, 2:].any()
        return bool(is_pair and len(gaps) and (self.classes[at + gaps[0] + 1, self.used] == WORD).all())

    def _could_be_names(self, at: int) -> bool:
        cells = self.classes[at]
        if self.valued.any() and not (cells[self.valued] == WORD).any() and not self._is_short_header(at):
            return False
        first_used = int(self.used.argmax())
        lacks_corner = cells[first_used] == EMPTY and (cells[self.used][1:] != EMPTY).all()
        return bool(
            2 * (cells[self.used] != EMPTY).sum() > self.used.sum() or lacks_corner or self._is_short_header(at)
        )

    def _is_short_header(self, at: int) -> bool:
        """R leaves out the name of its column of row names."""
        widths = self.grid.widths
        below = self.classes[at + 1 : at + 2, 1:]
        is_short = widths[at] + 1 == widths[-1] == self.used.sum() and self._filled(at) == widths[at]
        # One word alone is a title, unless the rows look as R writes them.
        is_short &= widths[at] > 1 or self.grid.quotes_first_cell or self.grid.separator == " "
        return bool(is_short and (self.classes[at] != VALUE).all() and (below == VALUE).any())

    def _outranks(self, later: int, at: int) -> bool:
        """Whether a later row is the header and this one a title. If not, the later one is units or data."""
        if not (self.classes[later, self.used][1:] == WORD).all() or (self.classes[later] == VALUE).any():
            return False
        apart = self.grid.lines[later] - self.grid.lines[at] > later - at
        if self.used.sum() == 1:
            return bool(apart or self._is_label(at) or len(" ".join(filter(None, self.rows[at])).split()) > 2)
        misfit = self._filled(at) != self._filled(later) == self.used.sum()
        return bool(apart or misfit or self._is_label(at) or (self.classes[at] == VALUE).any())

    def _unless_data(self, at: int) -> int:
        """A row with both words and numbers above columns of numbers could be either."""
        cells = self.classes[at, self.valued]
        if (cells == VALUE).any() and not self._is_series(at) and (cells == WORD).sum() <= (cells == VALUE).sum():
            raise self._undecided(at)
        return at

    def _undecided(self, at: int) -> DataError:
        advice = "Say which line holds the names, or that there are none."
        return DataError(f"{self.grid.show(at)} could be column names or data. {advice}")

    def _whole_numbers(self, at: int) -> np.ndarray:
        """A row's numbers, if all are small and whole."""
        cells = [cell for cell, kind in zip(self.rows[at], self.classes[at], strict=True) if cell and kind == VALUE]
        return np.array(cells if all(re.fullmatch("[0-9]{1,4}", cell) for cell in cells) else [], dtype=int)

    def _below(self, at: int) -> list[str]:
        rows = self.rows[at + 1 : at + 2]
        return [cell or "" for row in rows for cell, valued in zip(row, self.valued, strict=True) if valued]

    def _decimals_follow(self, at: int) -> bool:
        return bool((below := self._below(at)) and all(re.search("[.,]", cell) for cell in below))

    def _is_series(self, at: int) -> bool:
        """Whether a row's numbers are names: successive years, or the 0, 1, 2 that pandas writes above decimals."""
        if len(series := self._whole_numbers(at)) < 2:
            return False
        if series.min() >= 1900 and series.max() <= 2100:
            years_follow = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in self._below(at))
            return len(set(np.diff(series))) == 1 and not years_follow
        return bool((series == np.arange(len(series))).all()) and self._decimals_follow(at)

    def _may_be_levels(self, at: int) -> bool:
        """Whether a row's numbers could be doses or times that name the columns: in order, and unlike those below."""
        figures = np.array([self._figures(column)[at:] for column in np.flatnonzero(self.valued).tolist()])
        figures = figures[np.isfinite(figures[:, 0]) & np.isfinite(figures[:, 1:]).any(axis=1)]
        row, below = figures[:, 0], figures[:, 1:]
        if len(row) < 2 or abs(np.sign(np.diff(row)).sum()) < len(row) - 1:
            return False
        low, high = np.nanmin(below, axis=1), np.nanmax(below, axis=1)
        is_far = below.shape[1] > 1 and (np.maximum(low - row, row - high) > 1.5 * (high - low)).any()
        is_rounder = len(self._whole_numbers(at)) > 2 and self._decimals_follow(at)
        corner, *labels = (row[int(self.used.argmax())] or "" for row in self.rows[at:])
        is_named = not self.valued[self.used.argmax()] and corner not in labels
        return bool(is_far or is_rounder or (is_named and (len(row) > 2 or shape(corner) not in map(shape, labels))))

    def _figures(self, column: int) -> np.ndarray:
        return numbers.as_floats(pa.array([row[column] for row in self.rows], pa.string()))

    def _recurs(self, at: int) -> bool:
        """In a table of words alone, a first row whose cells all come again below is data."""
        columns = zip(*self.rows[at:], strict=True)
        return all(column[0] in column[1:] for column in columns if column[0])
