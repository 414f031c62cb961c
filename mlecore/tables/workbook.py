"""The cells of one sheet of an Excel workbook."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from mlecore.errors import DataError
from mlecore.formatting import listed
from mlecore.tables import limits
from mlecore.tables.doubts import quoted
from mlecore.tables.grid import Grid, trimmed
from mlecore.tables.text import NO_TABLE

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb""" r=["']([A-Za-z]+)(\d+)["'][^<>/]*>""")
_CELLS_AT_ONCE = 50_000


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _XLS))


def sheet_names(content: bytes) -> list[str]:
    """The worksheets of a workbook, hidden ones last. A text file has none."""
    if not is_workbook(content):
        return []
    with _opened(content) as book:
        return _worksheets(book)


def sheet_grid(content: bytes, sheet: str | None, notes: list[str]) -> Grid:
    """The named sheet, or else the first that holds anything."""
    with _opened(content) as book:
        names = _worksheets(book)
        if sheet is not None and sheet not in names:
            raise DataError(f"There is no sheet called {quoted(sheet)}. The workbook has {listed(map(quoted, names))}.")
        if content.startswith(_ZIP):
            _check_extents(zipfile.ZipFile(io.BytesIO(content)))
        for name in names if sheet is None else [sheet]:
            cells = book.get_sheet_by_name(name, load_merged_cells=False)
            if cells.end:
                notes.append(f"The table is sheet {quoted(name)}" + (f", one of {len(names)}." if names[1:] else "."))
                return _grid(cells)
    raise DataError("The sheet is empty. Choose one that holds a table.")


@contextmanager
def _opened(content: bytes) -> Iterator[Any]:
    from python_calamine import CalamineWorkbook

    try:
        if content.startswith(_ZIP):
            _check_archive(zipfile.ZipFile(io.BytesIO(content)))
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            yield book
    except (DataError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in calamine's Rust code is no Exception.
        raise DataError(
            "The workbook cannot be opened. It may be damaged or have a password. Save it again as .xlsx or CSV."
        ) from None


def _worksheets(book: Any) -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]


def _check_archive(archive: zipfile.ZipFile) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise DataError(NO_TABLE)
    if sum(part.file_size for part in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
        raise DataError(
            f"The workbook unpacks to more than {limits.MAX_UNPACKED_BYTES // limits.MEGABYTE} MB, which is the limit. "
            "Save the sheet that you need as CSV."
        )
    # Calamine does not hold a part to its declared size. Python's reader does, through the checksum.
    if archive.testzip():
        raise zipfile.BadZipFile


def _check_extents(archive: zipfile.ZipFile) -> None:
    """Calamine fills the whole rectangle around a sheet's cells, so one stray cell far away would take gigabytes."""
    for name in archive.namelist():
        if "calcChain" in name:
            continue
        height = width = 0
        with archive.open(name) as part:
            rest = b""
            while piece := part.read(limits.MEGABYTE):
                if found := _FILLED_CELL.findall(rest + piece):
                    letters, rows = zip(*found, strict=True)
                    height = max(height, *map(int, set(rows)))
                    width = max(width, *map(_column_number, set(letters)))
                rest = piece[-200:]
        limits.check_extent(height, width, limits.MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper()[:5])))


def _grid(sheet: Any) -> Grid:
    limits.check_extent(sheet.height, sheet.width, limits.MAX_SHEET_CELLS)
    rows, blocks = sheet.iter_rows(preserve_errors=True, empty_as_none=True), []
    size = 0
    while block := list(islice(rows, _CELLS_AT_ONCE // sheet.width + 1)):
        blocks.append([_texts(cells) for cells in zip(*block, strict=True)])
        # A workbook stores a repeated text once, so its size as cells can dwarf its unpacked size.
        if (size := size + sum(cells.nbytes for cells in blocks[-1])) > limits.MAX_UNPACKED_BYTES:
            raise DataError("The sheet holds too much text. Keep only the columns you need.")
    columns = [trimmed(pa.chunked_array(parts)) for parts in zip(*blocks, strict=True)]
    lines = np.arange(sheet.end[0] + 1 - len(columns[0]), sheet.end[0] + 1) + 1
    return Grid(columns, lines, np.full(len(lines), len(columns)))


def _texts(cells: tuple[Any, ...]) -> pa.Array:
    """Cells as a CSV file would hold them, so that one set of rules reads both."""
    if set(map(type, cells)) <= {float, type(None)}:
        return pa.array(cells, pa.float64()).cast(pa.string())
    return pa.array([None if cell is None else _text(cell) or None for cell in cells], pa.string())


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return str(getattr(cell, "value", cell))
