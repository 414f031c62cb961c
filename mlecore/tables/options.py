"""What a user can say about a file, where the reader's own choice is wrong or it would not choose."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from mlecore.tables.dates import DAY_FIRST, MONTH_FIRST

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces", "|": "vertical bars", "": "one column"}
DETECTED_ENCODINGS = ("utf-8", "utf-16", "windows-1252")
# A table has so few words that Western accents often pass for one of these (ańo for año), so they are only on request.
ENCODINGS = (*DETECTED_ENCODINGS, *(f"windows-125{page}" for page in "01345678"), "cp932", "gb18030", "cp949")

NUMBERS, CATEGORIES, CASELESS = "numbers", "categories", "categories, ignoring case"
KINDS = (NUMBERS, CATEGORIES, CASELESS, DAY_FIRST, MONTH_FIRST)


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the reader."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None  # one of SEPARATORS
    decimal: str | None = None  # "." or ","
    header_line: int | None = None  # counted from 1; 0 means that the columns have no names
    doubtful_rows: Literal["drop", "keep"] | None = None  # totals, units and repeated headers
    kinds: Mapping[str, str] = field(default_factory=dict)  # column name to one of KINDS
