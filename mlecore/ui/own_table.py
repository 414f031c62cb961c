"""The table that a visitor loaded, and what has been worked out from it. It lives in their seat and nowhere else."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from mlecore.errors import DataError
from mlecore.tables import limits
from mlecore.tables.doubts import doubt
from mlecore.tables.options import Options
from mlecore.tables.reading import Reading, read
from mlecore.tables.workbook import sheet_names
from mlecore.ui import table_store

T = TypeVar("T")
#: Small results that do not depend on any fit.
_ABOUT_COLUMNS = ("measured", "pairs", "flags", "grouping", "hints", "status", "written", "usual")


@dataclass
class OwnTable:
    """A file, and what came of reading it with `options`. `serial` gives its controls their own memory."""

    title: str
    content: bytes
    is_pasted: bool = False
    serial: str = field(default_factory=lambda: secrets.token_hex(4))
    options: Options = field(default_factory=Options)
    sheets: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    reading: Reading | None = None
    doubts: dict[str, str] = field(default_factory=dict)
    error: str | None = None
    results: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    #: The fits that are kept for comparison. The Your data page puts its own holder here.
    shelf: Any = None

    @property
    def frame(self) -> pd.DataFrame:
        assert self.reading is not None
        return self.reading.frame

    @property
    def size(self) -> int:
        """In bytes of file. A workbook may hold far more cells than its size suggests."""
        return max(len(self.content), 4 * self.frame.size if self.reading else 0)

    def read(self, options: Options) -> None:
        self.options, self.reading, self.error, self.doubts, self.results = options, None, None, {}, {}
        table_store.seat().offers.clear()
        try:
            table_store.reserve(self.size)
            self.sheets = self.sheets or sheet_names(self.content[: limits.MAX_BYTES + 1])
            with table_store.working_on(self.size):
                self.reading = read(self.content, options)
            table_store.reserve(self.size)
        except DataError as error:
            self.reading, self.error = None, str(error)
            return
        self.names, lines = list(self.frame), self.reading.lines
        self.doubts = {name: reason for name, column in self.frame.items() if (reason := doubt(column, lines))}

    def remembered(self, slot: str, key: Any, compute: Callable[[], T]) -> T:
        """The last result in each slot. A new fit first forgets the rest, as two large ones may exhaust memory."""
        if slot not in self.results or self.results[slot][0] != key:
            if slot == "fit":
                self.results = {slot: found for slot, found in self.results.items() if slot in _ABOUT_COLUMNS}
                table_store.seat().offers.clear()
            with st.spinner("Working…"), table_store.working_on(table_store.seat().size):
                self.results[slot] = (key, compute())
        result: T = self.results[slot][1]
        return result


def loaded() -> OwnTable | None:
    """The table that can be used."""
    table = table_store.seat().table
    return table if table and table.reading else None


def latest() -> OwnTable | None:
    """The last file given, which may be in need of correction."""
    return table_store.seat().draft or table_store.seat().table


def take(table: OwnTable, options: Options) -> None:
    """A new file takes the place of the old table only once it has been read."""
    seat, good = table_store.seat(), loaded()
    if good:
        good.results.clear()
    table.read(options)
    if table is not seat.table and (table.reading or not good):
        seat.hold(table)
    elif table is not seat.table:
        seat.draft = table
    _settle(seat)


def drop_draft() -> None:
    table_store.seat().draft = None
    _settle(table_store.seat())


def forget() -> None:
    table_store.seat().hold(None)
    table_store.reserve(0)


def _settle(seat: table_store.Seat) -> None:
    """Book what the seat now holds. An unread file for which there is no room keeps only its message."""
    held = [table for table in (seat.table, seat.draft) if table]
    size = sum(table.size for table in held)
    if len(held) == 1 or size <= limits.MAX_BYTES:
        with suppress(DataError):
            table_store.reserve(size)
            return
    held[-1].content = b""
    with suppress(DataError):
        table_store.reserve(sum(table.size for table in held))
