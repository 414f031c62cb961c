"""The cells of a text file."""

import codecs
import csv
import io
import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.errors import DataError
from mlecore.tables import limits
from mlecore.tables.dialect import find_dialect
from mlecore.tables.grid import Grid, Row, trimmed
from mlecore.tables.options import DETECTED_ENCODINGS, SEPARATORS, Options

NO_TABLE = "This file is not a table. Save the data as CSV, or as an Excel workbook (.xlsx)."

_HEAD_BYTES = 60_000
_NO_SEPARATOR = "\x1f"
_SEP_LINE = re.compile(rb'"?sep=([,;\t| ])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_MARKUP = re.compile(rb'\s*(?:<[?!]|<(?:html|table|svg)|\{\\rtf|[\[\s]*\{\s*"|\[\s*\[)', re.IGNORECASE)


def text_grid(content: bytes, options: Options, notes: list[str]) -> Grid:
    content = _as_utf8(content, options.encoding, notes)
    if _MARKUP.match(content[:1000]) or b"\0" in content:
        raise DataError(NO_TABLE)
    if b"\r\r\n" in content[:_HEAD_BYTES]:  # Windows line ends, written twice over
        content = content.replace(b"\r\r\n", b"\n")
    if not content.endswith((b"\n", b"\r")):
        content += b"\n"
    separator, quote = options.separator, '"'
    if declared := _SEP_LINE.match(content):
        content, separator = content[declared.end() :], declared[1].decode() if separator is None else separator
    if separator is None:
        separator, quote = find_dialect(_head(content))
    notes.append(f"Cells are separated by {SEPARATORS[separator]}." if separator else "The file has one column.")
    return _split(_tidy_spaces(content, separator), separator, quote)


def _as_utf8(content: bytes, encoding: str | None, notes: list[str]) -> bytes:
    import chardet

    known = ("ascii", "utf-8-sig", "utf-16-le", "utf-16-be", *DETECTED_ENCODINGS)
    encoding = encoding or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=known)["encoding"]
    if encoding is None:
        raise DataError(NO_TABLE)
    try:
        text = content.decode(encoding)
    except UnicodeError:
        raise DataError(
            f"The file is not valid {encoding} text. Choose another encoding, or save it as UTF-8."
        ) from None
    if encoding != "ascii":
        notes.append(f"The text is read as {encoding.upper().removesuffix('-SIG')}.")
    return (
        content.removeprefix(codecs.BOM_UTF8)
        if encoding in ("ascii", "utf-8")
        else text.removeprefix("\ufeff").encode()
    )


def _head(content: bytes) -> str:
    text = content[:_HEAD_BYTES].decode(errors="ignore").replace("\r\n", "\n").replace("\r", "\n")
    return text.rpartition("\n")[0] or text


def _tidy_spaces(content: bytes, separator: str) -> bytes:
    """Make a run of spaces one separator, and let a quote that follows a separator and a space open its cell."""
    if separator == " ":
        text = np.frombuffer(content.replace(b"\t", b" "), np.uint8)
        # First the spaces that follow a space or a line end, and then the one that may be left before a line end.
        for gap, neighbour in ((slice(1, None), slice(-1)), (slice(-1), slice(1, None))):
            spare = np.zeros(len(text), dtype=bool)
            spare[gap] = (text[gap] == ord(" ")) & (text[neighbour] <= ord(" "))
            text = text[~spare] if spare.any() else text
        return text.tobytes().lstrip(b" ")
    if separator and b'"' in content:
        return content.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    return content


def _split(content: bytes, separator: str, quote: str) -> Grid:
    """Arrow splits the rows of the usual width at speed, and the few others are put back in their places."""
    from pyarrow import csv as arrow_csv

    delimiter, line_count = separator or _NO_SEPARATOR, _count_lines(content)
    odd: dict[int, str] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number] = row.text
        return "skip"

    def records(lines: io.StringIO | list[str], strict: bool = False) -> Any:
        return csv.reader(lines, delimiter=delimiter, quotechar=quote, strict=strict)

    try:
        head = _head(content)
        width = (
            Counter(len(row) for row in records(io.StringIO(head)) if row).most_common(1)[0][0] if head.strip() else 1
        )
        limits.check_extent(line_count, width, limits.MAX_TEXT_CELLS)
        names = [str(at) for at in range(width)]
        table = arrow_csv.read_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                quote_char=quote,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                check_utf8=False,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        if len(table) + len(odd) < line_count:
            _check_quotes(records(io.StringIO(content.decode(), newline=None), strict=True))
        odd_rows = {line: [cell or None for cell in next(records([text]), [])] for line, text in odd.items()}
    except (csv.Error, pa.ArrowInvalid):
        raise DataError("A cell runs on for thousands of characters. Look for a quote that is never closed.") from None
    columns, widths = _merge(table, odd_rows)
    quoted = head.rstrip().rpartition("\n")[2].startswith(quote)
    return Grid(columns, np.arange(1, len(widths) + 1), widths, separator, quoted)


def _count_lines(content: bytes) -> int:
    text = np.frombuffer(content, np.uint8)
    feeds = text == ord("\n")
    lone_returns = np.count_nonzero((text[:-1] == ord("\r")) > feeds[1:]) if b"\r" in content else 0
    return int(np.count_nonzero(feeds) + lone_returns + content.endswith(b"\r"))


def _check_quotes(reader: Any) -> None:
    """A cell may span lines, but so does a stray quote, which would swallow the rows after it."""
    line = 0
    try:
        for _ in reader:
            line = reader.line_num
    except csv.Error:
        raise DataError(
            f"A quote on line {line + 1:,} is not closed at the end of its cell. Close or remove it."
        ) from None


def _merge(table: pa.Table, odd: dict[int, Row]) -> tuple[list[pa.Array], np.ndarray]:
    widths = np.full(len(table) + len(odd), table.num_columns)
    if not odd:
        return [trimmed(column) for column in table.columns], widths
    places = np.array(list(odd)) - 1
    widths[places] = [len(row) for row in odd.values()]
    limits.check_extent(len(widths), int(widths.max()), limits.MAX_TEXT_CELLS)
    if places[-1] == len(places) - 1:  # Only the first lines are odd, as with a title, so no row has to move.
        order = None
    else:
        order = np.argsort(widths == table.num_columns, kind="stable").argsort(kind="stable")
    rows = pa.array(odd.values(), pa.list_(pa.string()))
    columns = []
    for at in range(widths.max()):
        usual = table.column(at).chunks if at < table.num_columns else [pa.nulls(len(table), pa.string())]
        others = pc.list_slice(rows, at, at + 1, return_fixed_size_list=True).values
        cells = pa.chunked_array([others, *usual])
        columns.append(trimmed(cells if order is None else cells.take(order)))
    return columns, widths
