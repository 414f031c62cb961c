"""How large a table may be. The limits keep one visitor's file from exhausting a shared server."""

from mlecore.errors import DataError

MEGABYTE = 2**20
MAX_BYTES = 20 * MEGABYTE
MAX_UNPACKED_BYTES = 100 * MEGABYTE
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
# Counting empty cells. No full text file of MAX_BYTES has more, and a workbook's cells cost far more to hold.
MAX_TEXT_CELLS = 21_000_000
MAX_SHEET_CELLS = 4_000_000
# For the process that opens a workbook.
MAX_SHEET_MEMORY, MAX_SHEET_SECONDS = 340 * MEGABYTE, 60
# A spreadsheet may write out every one of its 1,048,576 rows, however few are filled.
_MAX_LINES = 1_100_000

_TOO_LONG = f"The table has more than {MAX_ROWS:,} rows, which is the limit. Keep only the rows you need."


def check_extent(lines: int, width: int, max_cells: int) -> None:
    """Refuse a file by its outline, before any memory is spent on its cells."""
    if lines > _MAX_LINES:
        raise DataError(_TOO_LONG)
    # One more for row names or a separator at the end of each line.
    check_shape(0, width - 1)
    if lines * width > max_cells:
        raise DataError(
            f"The table spans {lines:,} rows by {width:,} columns, and the limit is {max_cells:,} cells, "
            "empty ones included. Remove stray cells and unneeded columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise DataError(_TOO_LONG)
    if columns > MAX_COLUMNS:
        raise DataError(
            f"The table has more than {MAX_COLUMNS:,} columns, which is the limit. Keep only those you need."
        )
