"""Rows that sum up other rows. They are known by their figures and their place, and a familiar label is only a help."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import stdtrit

from mlecore.tables import numbers
from mlecore.tables.cells import is_word, shape
from mlecore.tables.grid import Grid, flags
from mlecore.tables.raw import may_hold_letters

_LONGEST_BLOCK, _GROUPS_CHECKED, _COLUMNS_CHECKED = 15, 20, 5
_TOTAL = r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt|insgesamt|totaal|totale|totalt|somme|suma|σ"
_STATISTIC = r"mean|average|avg|median|mittelwert|moyenne|sd|std?\.? ?dev\.?|min|max|all|overall"
_FAMILIAR = rf"(?i)^(?:{_TOTAL}|{_STATISTIC})(?: ?:| \(.*\))?$|^(?:total|subtotal) .*|.* total$"

# How far a row's label and place mark it out, as the greatest chance of a coincidence in its figures that they excuse.
_CERTAIN, _UNLIKE, _NEW_WORD, _UNMARKED = 1.0, 0.5, 0.05, 0.001


def summary_rows(grid: Grid, valued: np.ndarray) -> set[int]:
    """`valued` says which columns hold numbers."""
    table = _Table(grid, valued)
    found = set(table.subtotals())
    rest = np.delete(np.arange(len(grid)), list(found))
    return found | set(table.closing_block(rest)) | set(table.opening_total())


class _Table:
    def __init__(self, grid: Grid, valued: np.ndarray) -> None:
        filled = [at for at, column in enumerate(grid.columns) if column.null_count < len(column)]
        self._grid, self._valued = grid, valued
        numeric = (at for at in filled if valued[at] and numbers.are_numbers(grid.columns[at][:30]).true_count)
        self._figures = list(islice(numeric, _COLUMNS_CHECKED))
        self._values: dict[int, np.ndarray] = {}
        # A label stands at the left, even in a column of numbers.
        self._labels = sorted({*filled[:1], *[at for at in filled[:3] if not valued[at]]})
        self._familiar = {at: _familiar_rows(grid.columns[at]) for at in self._labels}

    def subtotals(self) -> Iterator[int]:
        """Rows with a familiar label that follow each group, and those under them. A group may be called Total too."""
        for column, anchors in self._familiar.items():
            cells = self._grid.columns[column]
            if self._valued[column]:
                yield from map(int, anchors)
            if blocks := self._blocks_at(anchors[:_GROUPS_CHECKED]):
                labels = [cells.take(np.array(block)).to_pylist() for block in blocks]
                # The next group's first row can pass for a statistic once, but not under every group.
                times = Counter(label for block in labels for label in set(block))
                ends_table = blocks[-1][-1] >= len(cells) - 2 and len(set(labels[-1])) == len(labels[-1])
                chosen = {block[0] for block in labels} | {label for label, count in times.items() if count > 1}
                yield from map(int, np.flatnonzero(flags(pc.is_in(cells, pa.array(chosen - {None}, pa.string())))))
                yield from blocks[-1] * ends_table

    def _blocks_at(self, anchors: np.ndarray) -> list[list[int]]:
        """The summaries that start at these rows, or none unless all of them sum up their group or the table."""
        blocks: list[list[int]] = []
        for anchor in anchors:
            found = [row for block in blocks for row in block]
            if anchor in found:
                continue
            below = np.arange(anchor, min(anchor + _LONGEST_BLOCK, len(self._grid)))
            above = np.delete(np.arange(anchor), found)
            # A block may have run on into the next group, which then starts at any of its rows.
            groups = [np.arange(row + 1, anchor) for row in reversed(blocks[-1])] if blocks else []
            if block := next(filter(None, (self._block(data, below) for data in [*groups, above])), None):
                blocks.append(block)
            elif anchor - max(found, default=-1) > 2:
                return []
        return blocks

    def closing_block(self, rows: np.ndarray) -> list[int]:
        """The summaries that end these rows."""
        for at in range(max(2, len(rows) - _LONGEST_BLOCK), len(rows)):
            if block := self._block(rows[:at], rows[at:]):
                return block
        is_total = len(rows) > 1 and self._is_total(rows[-1]) and self._marking(rows[-1], rows[:-1]) > _UNMARKED
        return [int(rows[-1])] if is_total else []

    def opening_total(self) -> list[int]:
        rest = np.arange(1, len(self._grid))
        return [0] if self._is_total(0) and self._block(rest, np.array([0])) else []

    def _is_total(self, row: int) -> bool:
        labels = [self._grid.columns[at][int(row)].as_py() for at, rows in self._familiar.items() if row in rows]
        return any(re.search(f"(?i){_TOTAL}", label) for label in labels)

    def _block(self, data: np.ndarray, below: np.ndarray) -> list[int]:
        """The first few rows of `below`, if they sum up `data` beyond what chance would explain."""
        if len(data) < 2 or not self._figures:
            return []
        allowed = self._marking(below[0], data)
        if allowed <= _UNMARKED:
            # Nothing marks the rows out, so only one last row can be told from data.
            is_summary = len(below) == 1 and self._chance(below[0], data, misses=0) <= allowed
            return [int(below[0])] if is_summary else []
        statistics = [_statistics(self._numbers(at, data)) for at in self._figures]
        block: list[int] = []
        for row in below:
            fits, marking = self._fits(row, statistics), self._marking(row, data)
            if not (fits and marking > _UNMARKED) and not (block and marking >= _UNLIKE):
                break
            block.append(int(row))
        is_proved = any(self._chance(row, data, len(self._figures) // 2) <= self._marking(row, data) for row in block)
        return block if is_proved or (allowed == _CERTAIN and len(data) > 2) else []

    def _marking(self, row: int, data: np.ndarray) -> float:
        near, lines = data[-50:], self._grid.lines
        is_apart = row > near[-1] and lines[near[-1] + 1] > lines[near[-1]] + 1 and np.median(np.diff(lines[near])) < 2
        marking = _NEW_WORD if is_apart else _UNMARKED
        for at in self._labels:
            label, others = self._cell(at, row), self._grid.columns[at].take(near).drop_null().to_pylist()
            if not label:
                marking = max(marking, _NEW_WORD if len(others) == len(near) else _UNMARKED)
            elif label in others or not is_word(label):
                continue
            elif row in self._familiar[at]:
                return _CERTAIN
            elif is_apart or self._valued[at] or (_is_code(others) and shape(label) not in map(shape, others)):
                marking = _UNLIKE
            elif shape(label) not in map(shape, others) or (len(label) > 1 and not _has_digit(label)):
                marking = max(marking, _NEW_WORD)
        return marking

    def _cell(self, column: int, row: int) -> str:
        return self._grid.columns[column][int(row)].as_py() or ""

    def _numbers(self, column: int, rows: np.ndarray | list[int]) -> np.ndarray:
        """The numbers among these cells."""
        if column not in self._values:
            self._values[column] = numbers.as_floats(self._grid.columns[column])
        values = self._values[column][rows]
        return values[np.isfinite(values)]

    def _figures_of(self, row: int) -> Iterator[tuple[int, float, float]]:
        """Each of the row's figures with its column, and half a unit in the last digit that it shows."""
        for column in self._figures:
            cell = self._cell(column, row)
            decimals = len(found[1]) if (found := re.search(r"[.,](\d+)\D*$", cell)) else 0
            for figure in self._numbers(column, [row]):
                yield column, figure, 0.5 * 0.1 ** (decimals + 2 * cell.endswith("%")) + 1e-9 * abs(figure)

    def _fits(self, row: int, statistics: list[list[float]]) -> bool:
        """Whether at least half of the row's figures are one of their column's statistics."""
        hits = [
            any(abs(statistic - figure) <= precision for statistic in statistics[self._figures.index(column)])
            for column, figure, precision in self._figures_of(row)
        ]
        return any(hits) and 2 * sum(hits) >= len(hits)

    def _chance(self, row: int, data: np.ndarray, misses: int) -> float:
        """Roughly how often an observation comes this near to the sums or means, if at most `misses` are neither."""
        chances = []
        for column, figure, precision in self._figures_of(row):
            if len(values := self._numbers(column, data)) < 2:
                continue
            if abs(values.sum() - figure) <= precision:
                chance = 0.3 ** min(int(np.count_nonzero(values)), 20) if figure > values.max() else 0.3
            elif abs(values.mean() - figure) <= precision:
                chance = precision / max(1.25 * values.std(), precision)
            elif (misses := misses - 1) < 0:
                return np.inf
            else:
                continue
            chances.append(max(chance, np.mean(np.abs(values - figure) <= precision)))
        return float(np.prod(chances)) if chances else np.inf


def _has_digit(label: str) -> bool:
    return any(map(str.isdigit, label))


def _is_code(labels: list[str]) -> bool:
    """Whether labels follow one pattern, as P01 and P02 do, or name a few groups."""
    return len(set(map(shape, labels))) == 1 or 2 * len(set(labels)) <= len(labels)


def _familiar_rows(cells: pa.Array) -> np.ndarray:
    distinct = pc.unique(cells) if may_hold_letters(cells) else cells[:0]
    labels = distinct.filter(pc.match_substring_regex(distinct, _FAMILIAR))
    return np.flatnonzero(flags(pc.is_in(cells, labels)) if len(labels) else [])


def _statistics(y: np.ndarray) -> list[float]:
    """What people put under a column."""
    if (n := len(y)) < 2:
        return []
    mean, sd = y.mean(), y.std(ddof=1)
    se = sd / np.sqrt(n)
    spreads = [sd, sd**2, y.std(), y.var(), se, se * stdtrit(n - 1, 0.975), np.ptp(y)]
    relative = [sd / mean, 100 * sd / mean] if mean else []
    return [n, y.sum(), mean, *spreads, *relative, *np.quantile(y, [0, 0.25, 0.5, 0.75, 1])]
