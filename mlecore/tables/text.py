"""The cells of a text file: chardet names the encoding, CleverCSV the dialect, and Arrow splits the rows."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.errors import DataError
from mlecore.tables import limits
from mlecore.tables.dialect import Dialect, find_dialect
from mlecore.tables.grid import Grid, trimmed
from mlecore.tables.options import SEPARATORS, Options

NO_TABLE = "This file is not a table. Save the data as CSV, or as a workbook (.xlsx or .ods)."

# A table has too few words to tell code pages apart (año passes for ańo), so the others are read on request.
_DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "windows-1252")
_END_OF_FILE = b"\x1a"
_HEAD_BYTES = 60_000
_NO_SEPARATOR = "\x1f"
_SEP_LINE = re.compile(rb'"?sep=([,;\t| ])"?[,;\t ]*(?=\n)', re.IGNORECASE)


def text_grid(content: bytes, options: Options, notes: list[str]) -> Grid:
    content = _as_utf8(content.removesuffix(_END_OF_FILE), options.encoding, notes)
    if declared := _SEP_LINE.match(content):
        content = content[declared.end() :]
        options = replace(options, separator=declared[1].decode()) if options.separator is None else options
    dialect = find_dialect(content, options)
    separator = dialect.separator
    notes.append(f"Cells are separated by {SEPARATORS[separator]}." if separator else "The file has one column.")
    return _grid(_tidy_spaces(content, separator), dialect, check_quotes=options.quote is None)


def _as_utf8(content: bytes, encoding: str | None, notes: list[str]) -> bytes:
    """The text with composed accents, and a line feed at the end of every line."""
    import chardet

    if encoding is None:
        found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_DETECTED, no_match_encoding=None)
        if found["confidence"] and not found["encoding"]:
            raise DataError(NO_TABLE)
        # Every byte means something in Mac Roman, so it is what remains when nothing fits.
        encoding = found["encoding"] or "mac-roman"
    try:
        text = content.decode(encoding)
    except (UnicodeError, LookupError):
        raise DataError(
            f"The file is not valid {encoding} text. Choose another encoding, or save it as UTF-8."
        ) from None
    if encoding != "ascii":
        notes.append(f"The text is read as {encoding.upper().removesuffix('-SIG')}.")
        content = unicodedata.normalize("NFC", text.removeprefix("\ufeff")).encode()
    content = content.replace(b"\0", b"")
    if b"\r" in content:
        # Python's csv module can write a Windows line end with its return doubled.
        content = content.replace(b"\r\r\n", b"\n") if b"\r\r\n" in content[:_HEAD_BYTES] else content
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content if content.endswith(b"\n") else content + b"\n"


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


def _grid(content: bytes, dialect: Dialect, check_quotes: bool) -> Grid:
    """Arrow splits rows of one width at a time, so the usual width goes first and the few others follow."""
    head = content[: content.find(b"\n", _HEAD_BYTES) + 1 or None]
    _, wider = _split(head, 1, dialect)
    width = max(wider, key=lambda width: len(wider[width]), default=1)
    line_count = content.count(b"\n")
    limits.check_extent(line_count, width, limits.MAX_TEXT_CELLS)
    usual, others = _split(content, width, dialect)
    limits.check_extent(line_count, max([width, *others]), limits.MAX_TEXT_CELLS)

    widths, tables = np.full(len(usual) + sum(map(len, others.values())), width), {width: usual}
    for other, rows in others.items():
        widths[list(rows)] = other
        tables[other], _ = _split("\n".join([*rows.values(), ""]).encode(), other, dialect)
    table = pa.concat_tables([tables[width] for width in sorted(tables)], promote_options="default")
    if (np.diff(widths) < 0).any():
        table = table.take(np.argsort(widths, kind="stable").argsort())

    spans = np.ones(len(table), dtype=int)
    if len(table) < line_count:
        spans += sum(pc.count_substring(cells, "\n").fill_null(0).to_numpy() for cells in table.columns)
    lines = np.cumsum(spans) - spans + 1
    if check_quotes and dialect.quote:
        misfits = [at for rows in others.values() for at, text in rows.items() if dialect.quote in text]
        suspects = np.union1d(np.flatnonzero(spans > 1), np.array(misfits, dtype=int))
        _check_quotes(table.take(suspects), lines[suspects], widths[suspects], width, dialect)
    last_line = head.rstrip().rpartition(b"\n")[2]
    columns = [trimmed(cells) for cells in table.columns]
    return Grid(columns, lines, widths, dialect.separator, last_line.startswith((b'"', b"'")))


def _split(content: bytes, width: int, dialect: Dialect) -> tuple[pa.Table, dict[int, dict[int, str]]]:
    """The rows of `width` cells, and the text of the others by their width and position."""
    from pyarrow import csv

    others: dict[int, dict[int, str]] = defaultdict(dict)

    def set_aside(row: csv.InvalidRow) -> str:
        others[row.actual_columns][row.number - 1] = row.text
        return "skip"

    names = [str(at) for at in range(width)]
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
        csv.ParseOptions(
            delimiter=dialect.separator or _NO_SEPARATOR,
            quote_char=dialect.quote or False,
            escape_char=dialect.escape or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False, null_values=[""], strings_can_be_null=True
        ),
    )
    return table, others


def _check_quotes(rows: pa.Table, lines: np.ndarray, widths: np.ndarray, usual: int, dialect: Dialect) -> None:
    """A quoted cell may hold separators and line ends, but so does one that a stray quote or a ditto mark opened."""
    separator = dialect.separator or _NO_SEPARATOR
    texts = pc.binary_join_element_wise(*rows.columns, separator, null_handling="replace")
    for line, width, padded in zip(lines, widths, texts.to_pylist(), strict=True):
        text = padded.removesuffix(separator * (rows.num_columns - width))
        whole_rows = sum(part.count(separator) >= usual - 1 for part in text.split("\n") if part)
        hides_cells = width < usual <= text.count(separator) + 1 and (dialect.quote in text or "\n" in text)
        if whole_rows > 1 or hides_cells:
            raise DataError(
                f"A quote on line {line:,} is not closed at the end of its cell. Close or remove it, or say whether "
                "quotation marks in this file enclose cells or are plain text."
            )
