"""Reads a workbook in a process of its own, and pickles its sheets' names and one sheet's cells to standard output.

Calamine fills the whole rectangle around a sheet's cells, so a tiny file with one stray cell can ask for gigabytes.
Here that fails at a limit, and takes only this process with it. It imports nothing of mlecore, so it starts quickly.
"""

import datetime
import io
import pickle
import sys
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_CELLS_AT_ONCE = 50_000


def messages(content: bytes, wanted: str | None) -> Iterator[Any]:
    """The worksheets, hidden ones last. Then the chosen one's name and extent, and its columns in blocks."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
    yield names
    for name in names:
        if wanted in (None, name) and (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).end:
            yield name, sheet.height, sheet.width, sheet.end[0] + 1
            rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
            while block := list(islice(rows, _CELLS_AT_ONCE // sheet.width + 1)):
                yield [_plain(cells) for cells in zip(*block, strict=True)]
            return


def _plain(cells: tuple[Any, ...]) -> tuple[float | str | None, ...]:
    return cells if set(map(type, cells)) <= {float, type(None)} else tuple(map(_number_or_text, cells))


def _number_or_text(cell: Any) -> float | str | None:
    if cell is None or isinstance(cell, float):
        return cell
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell) or None
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return str(getattr(cell, "value", cell))


def main() -> None:
    content, wanted, most_bytes, most_seconds = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))
        # A core dump would put the visitor's table on disk.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        for message in messages(content, wanted):
            pickle.dump(message, sys.stdout.buffer)
            sys.stdout.flush()
    except MemoryError:
        sys.exit(2)


if __name__ == "__main__":
    main()
