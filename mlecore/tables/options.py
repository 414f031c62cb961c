"""What a user can say about a file, where the reader's own choice is wrong or it would not choose."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from mlecore.tables.dates import ORDERS
from mlecore.tables.numbers import COMMA, POINT

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces", "|": "vertical bars", "": "one column"}
ESCAPED_QUOTES = '\\"'
QUOTES = {'"': "double", ESCAPED_QUOTES: 'double, with \\" inside', "'": "single", "": "plain text"}
ENCODINGS = (
    *("utf-8", "utf-16", "windows-1252", "mac-roman"),
    *(f"windows-125{page}" for page in "01345678"),
    *("cp850", "cp932", "gb18030", "cp949"),
)

NUMBERS, CATEGORIES, CASELESS = "numbers", "categories", "categories, ignoring case"
NUMBER_KINDS = {NUMBERS: None, "numbers, decimal point": POINT, "numbers, decimal comma": COMMA}
KINDS = (*NUMBER_KINDS, CATEGORIES, CASELESS, *ORDERS)


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the reader."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one of SEPARATORS
    quote: str | None = None  # one of QUOTES
    decimal: str | None = None  # "." or ","
    header_line: int | None = None  # counted from 1; 0 means that the columns have no names
    skip_lines: Collection[int] = ()
    doubtful_rows: Literal["drop", "keep"] | None = None  # summaries, units and repeated headers
    latest_year: int | None = None  # the last year that two digits can stand for
    kinds: Mapping[str, str] = field(default_factory=dict)  # column name to one of KINDS
