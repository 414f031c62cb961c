"""The cells of one sheet of an Excel or OpenDocument workbook."""

import io
import pickle
import subprocess
import sys
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mlecore.errors import DataError
from mlecore.formatting import listed, quoted
from mlecore.tables import limits
from mlecore.tables.grid import Grid, trimmed
from mlecore.tables.text import NO_TABLE

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAIN_PARTS = {"xl/workbook.xml", "content.xml"}
_DAMAGED = "The workbook cannot be opened. It may be damaged or have a password. Save it again as .xlsx or CSV."
# Even a small workbook may take its whole allowance of memory.
_ONE_AT_A_TIME = threading.Lock()


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _XLS))


def sheet_names(content: bytes) -> list[str]:
    """The worksheets of a workbook, hidden ones last. A text file has none."""
    if not is_workbook(content):
        return []
    with _opened(content, sheet="") as messages:
        return next(messages)


def sheet_grid(content: bytes, sheet: str | None, notes: list[str]) -> Grid:
    """The named sheet, or else the first that holds anything."""
    with _opened(content, sheet) as messages:
        names = next(messages)
        if sheet is not None and sheet not in names:
            raise DataError(f"There is no sheet called {quoted(sheet)}. The workbook has {listed(map(quoted, names))}.")
        if not (outline := next(messages, None)):
            raise DataError("The sheet is empty. Choose one that holds a table.")
        name, height, width, last_line = outline
        limits.check_extent(height, width, limits.MAX_SHEET_CELLS)
        notes.append(f"The table is sheet {quoted(name)}" + (f", one of {len(names)}." if names[1:] else "."))
        return _grid(messages, last_line)


@contextmanager
def _opened(content: bytes, sheet: str | None) -> Iterator[Iterator[Any]]:
    """The messages of `sheet_reader`."""
    if content.startswith(_ZIP):
        _check_archive(content)
    # Without -P, the reader's folder would come first on its path and hide Python's own `numbers`.
    command, pipe = [sys.executable, "-P", str(Path(__file__).with_name("sheet_reader.py"))], subprocess.PIPE
    with _ONE_AT_A_TIME, subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as reader:
        try:
            yield _messages(reader, (content, sheet, limits.MAX_SHEET_MEMORY, limits.MAX_SHEET_SECONDS))
        finally:
            reader.kill()


def _messages(reader: subprocess.Popen[bytes], request: tuple[Any, ...]) -> Iterator[Any]:
    assert reader.stdin and reader.stdout
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        with reader.stdin:
            pickle.dump(request, reader.stdin)
        while True:
            yield pickle.load(reader.stdout)
    if reader.wait() == 1:
        raise DataError(_DAMAGED)
    if reader.returncode:
        raise DataError(
            f"A sheet is too large to open. The limit is {limits.MAX_SHEET_CELLS:,} cells, empty ones included. "
            "Remove stray cells and unneeded columns, or save the sheet as CSV."
        )


def _check_archive(content: bytes) -> None:
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise DataError(_DAMAGED) from None
    if not _MAIN_PARTS & {part.filename for part in parts}:
        raise DataError(NO_TABLE)
    if sum(part.file_size for part in parts) > limits.MAX_UNPACKED_BYTES:
        raise DataError(
            f"The workbook unpacks to more than {limits.MAX_UNPACKED_BYTES // limits.MEGABYTE} MB, which is the limit. "
            "Save the sheet that you need as CSV."
        )


def _grid(messages: Iterator[Any], last_line: int) -> Grid:
    texts, stored, size = [], [], 0
    for block in messages:
        written, are_numbers = zip(*map(_written, block), strict=True)
        texts.append(written)
        stored.append(np.column_stack(are_numbers))
        # A workbook stores a repeated text once, so its size as cells can dwarf its unpacked size.
        if (size := size + sum(cells.nbytes for cells in written)) > limits.MAX_UNPACKED_BYTES:
            raise DataError("The sheet holds too much text. Keep only the columns you need.")
    columns = [trimmed(pa.chunked_array(parts)) for parts in zip(*texts, strict=True)]
    lines = np.arange(last_line - len(columns[0]), last_line) + 1
    return Grid(columns, lines, np.full(len(lines), len(columns)), stored=np.concatenate(stored))


def _written(cells: tuple[float | str | None, ...]) -> tuple[pa.Array, np.ndarray]:
    """Cells as a CSV file would hold them, so that one set of rules reads both, and which of them are not text."""
    if str not in map(type, cells):
        return pa.array(cells, pa.float64()).cast(pa.string()), np.ones(len(cells), dtype=bool)
    texts = [repr(cell).removesuffix(".0") if isinstance(cell, float) else cell for cell in cells]
    return pa.array(texts, pa.string()), np.array([not isinstance(cell, str) for cell in cells])
