"""A file in, a table out: bytes, then cells, then names and rows, then kinds of column."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mlecore.errors import DataError
from mlecore.formatting import counted
from mlecore.tables import limits
from mlecore.tables.grid import named_lines
from mlecore.tables.header import split_header
from mlecore.tables.kinds import typed_columns
from mlecore.tables.names import name_columns
from mlecore.tables.options import Options
from mlecore.tables.rows import observations
from mlecore.tables.text import text_grid
from mlecore.tables.workbook import is_workbook, sheet_grid

Source = str | os.PathLike[str] | bytes | IO[bytes] | IO[str]


@dataclass(frozen=True)
class Reading:
    frame: pd.DataFrame
    lines: np.ndarray  # each row's line in the file
    notes: tuple[str, ...]  # how the file was read, and every line that was left out


def read_table(source: Source, **options: Any) -> pd.DataFrame:
    """The table in a CSV, TSV, text, Excel or OpenDocument file.

    What is ambiguous raises a DataError. A doubt about one column waits until a model uses that column.

    Parameters
    ----------
    source : path, open file or bytes
    **options
        The fields of `Options`, which settle what is ambiguous.

    Returns
    -------
    DataFrame
        Its `attrs["notes"]` say how the file was read.

    Examples
    --------
    >>> mlecore.read_table(b"dose;weight\\n1;2,5\\n2;3,75")["weight"].tolist()
    [2.5, 3.75]
    """
    reading = read(_content(source), Options(**options))
    reading.frame.attrs["notes"] = reading.notes
    return reading.frame


def read(content: bytes, options: Options) -> Reading:
    if len(content) > limits.MAX_BYTES:
        megabytes = limits.MAX_BYTES // limits.MEGABYTE
        raise DataError(
            f"The file is over {megabytes} MB, which is the limit. Keep only the rows and columns you need."
        )
    notes: list[str] = []
    grid = sheet_grid(content, options.sheet, notes) if is_workbook(content) else text_grid(content, options, notes)
    grid, empty = grid.without_empty_rows()
    skipped = np.isin(grid.lines, list(options.skip_lines))
    if skipped.any():
        notes.append(f"Left out as you asked: {named_lines(grid.lines[skipped])}.")
    grid = grid.without(skipped)
    if not len(grid):
        raise DataError("The file is empty. Choose one that holds a table.")
    header, header_width, grid = split_header(grid, options.header_line, notes)
    if len(grid) and (among := np.count_nonzero((empty > grid.lines[0]) & (empty < grid.lines[-1]))):
        notes.append(f"Skipped {counted(int(among), 'empty line')} among the rows.")
    if not len(grid) or not len(grid := observations(grid, header, options, notes)):
        raise DataError("The file has column names or a title but no rows of data. Add some, or choose another file.")
    columns, labels = name_columns(grid, header, header_width, notes)
    limits.check_shape(len(grid), len(columns))
    separator, lines = grid.separator, grid.lines
    del grid
    frame = pd.DataFrame(typed_columns(columns, separator, options, notes), copy=False)
    if labels is not None:
        frame.index = pd.Index(labels.to_pandas())
    # Arrow would otherwise keep several times the file's size, in case it is needed again.
    pa.default_memory_pool().release_unused()
    return Reading(frame, lines, tuple(notes))


def _content(source: Source) -> bytes:
    """Never much more than the limit, however large the source."""
    if isinstance(source, bytes):
        return source
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as file:
                return file.read(limits.MAX_BYTES + 1)
        except OSError as error:
            raise DataError(f"The file cannot be opened: {error.strerror}. Check its name and folder.") from None
    content = source.read(limits.MAX_BYTES + 1)
    return content.encode(errors="replace") if isinstance(content, str) else content
