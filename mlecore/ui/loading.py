"""Loading a visitor's table, and showing and correcting how it was read. Everything stays in that visitor's session."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mlecore.errors import DataError
from mlecore.formatting import counted
from mlecore.paths import SITE
from mlecore.tables import limits
from mlecore.tables.datasets import DATASETS
from mlecore.tables.doubts import doubt
from mlecore.tables.options import CASELESS, CATEGORIES, DAY_FIRST, ENCODINGS, MONTH_FIRST, NUMBERS, SEPARATORS, Options
from mlecore.tables.reading import read
from mlecore.tables.workbook import is_workbook, sheet_names
from mlecore.ui import controls, own_table, room
from mlecore.ui.display import plain, table

T = TypeVar("T")

# Streamlit's web server would pass any upload over 1 MB through a temporary file on disk.
MultiPartParser.spool_max_size = 2 * limits.MAX_BYTES

_SOURCES = {"upload": "Upload a file", "paste": "Paste a table", "example": "Use an example"}
_KINDS = {
    NUMBERS: "Numbers; anything else is missing",
    CATEGORIES: "Categories",
    CASELESS: "Categories, ignoring letter case",
    DAY_FIRST: "Dates, day first",
    MONTH_FIRST: "Dates, month first",
}
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _MOST_DOUBTS = 6, 30, 5


@dataclass
class Loaded:
    """A file, and what came of reading it with `options`. `serial` gives its controls their own memory."""

    title: str
    content: bytes
    serial: str
    sheets: list[str] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    options: Options | None = None
    names: list[str] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    doubts: dict[str, str] = field(default_factory=dict)
    error: str | None = None
    results: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    def read_with(self, options: Options) -> None:
        self.options, self.error, self.doubts, self.results = options, None, {}, {}
        own_table.keep(None)
        try:
            self.sheets = self.sheets or sheet_names(self.content[: limits.MAX_BYTES + 1])
            with room.working_on(len(self.content)):
                reading = read(self.content, options)
        except DataError as error:
            self.error = str(error)
            return
        self.names, self.notes = list(reading.frame), reading.notes
        self.doubts = {name: reason for name, column in reading.frame.items() if (reason := doubt(column))}
        own_table.keep(own_table.OwnTable(self.title, reading.frame))

    def remembered(self, slot: str, key: Any, compute: Callable[[], T]) -> T:
        """The last result in each slot. A new fit first forgets them all, as two large ones may exhaust memory."""
        if slot not in self.results or self.results[slot][0] != key:
            if slot == "fit":
                self.results.clear()
            with st.spinner("Working…"), room.working_on(len(self.content)):
                self.results[slot] = (key, compute())
        result: T = self.results[slot][1]
        return result


def current() -> Loaded | None:
    loaded: Loaded | None = st.session_state.get("loaded")
    return loaded


def load(title: str, content: bytes) -> None:
    serial = st.session_state["loads"] = st.session_state.get("loads", 0) + 1
    st.session_state["loaded"] = loaded = Loaded(title, content, str(serial))
    try:
        room.reserve(min(len(content), limits.MAX_BYTES))
    except DataError as error:
        own_table.keep(None)
        loaded.content, loaded.options, loaded.error = b"", Options(), str(error)
    else:
        loaded.read_with(Options())


def load_example(key: str) -> None:
    load(DATASETS[key].title, (SITE / "data" / f"{key}.csv").read_bytes())


def forget() -> None:
    room.reserve(0)
    own_table.keep(None)
    st.session_state.update(loaded=None, pasted="", example=None)


def _take_upload(key: str) -> None:
    if upload := st.session_state[key]:
        load(upload.name, upload.getvalue())
        # Streamlit would keep every upload until the visit ends, however many followed it.
        context: Any = get_script_run_ctx()
        context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)


def choose_source() -> None:
    """A table is loaded when its control changes, so it outlives the control."""
    state, source = st.session_state, controls.segments("source", "Source", _SOURCES, hide_label=True)
    if source == "upload":
        key = f"upload{state.get('loads', 0)}"
        st.file_uploader("A CSV, TSV, text or Excel file", key=key, on_change=_take_upload, args=(key,))
    elif source == "paste":
        st.text_area(
            "Cells copied from a spreadsheet, or lines of text",
            key="pasted",
            persist_state="session",
            height=130,
            on_change=lambda: load("Pasted table", state["pasted"].encode(errors="replace")),
        )
    else:
        example = st.selectbox(
            "Example",
            list(DATASETS),
            None,
            lambda key: DATASETS[key].title,
            key="example",
            width=320,
            on_change=lambda: load_example(state["example"]) if state["example"] else None,
        )
        if example:
            st.caption(plain(f"{DATASETS[example].description} {DATASETS[example].credit}."))


def review(loaded: Loaded) -> None:
    """The preview, what the reader did and doubts, and the means to correct it."""
    outcome = st.container()
    with st.expander("Correct how it was read", expanded=bool(loaded.error or loaded.doubts or loaded.sheets[1:])):
        with controls.row():
            options = _file_options(loaded)
        if options != loaded.options:
            loaded.read_with(options)
        if loaded.names:
            with controls.row():
                _column_options(loaded)
    with outcome:
        if (own := own_table.loaded()) is None:
            st.error(plain(loaded.error), icon=":material/error:")
            return
        if doubts := [f"- {plain(reason)}" for reason in loaded.doubts.values()]:
            heading = f"{counted(len(doubts), 'column')} in doubt. Settle that below; the others can be used meanwhile."
            st.warning("\n".join([heading, *doubts[:_MOST_DOUBTS]]), icon=":material/help:")
        _preview(loaded, own.frame)
        st.caption(plain(" ".join(loaded.notes)))


def _file_options(loaded: Loaded) -> Options:
    def choose(key: str, label: str, choices: Mapping[Any, str], width: int = 168) -> Any:
        values, labels = [None, *choices], ["Automatic", *choices.values()]
        state: dict[str, Any] = {"key": f"reading.{key}.{loaded.serial}", "persist_state": "session", "width": width}
        return values[st.selectbox(label, range(len(values)), format_func=labels.__getitem__, **state)]

    chosen: dict[str, Any] = {}
    if is_workbook(loaded.content):
        chosen["sheet"] = choose("sheet", "Sheet", {name: name for name in loaded.sheets})
    else:
        chosen["separator"] = choose("separator", "Separator", {k: name.capitalize() for k, name in SEPARATORS.items()})
        chosen["encoding"] = choose("encoding", "Encoding", {name: name.upper() for name in ENCODINGS})
    chosen["decimal"] = choose("decimal", "Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"})
    lines = {0: "There are none"} | {line: f"Line {line}" for line in range(1, 101)}
    chosen["header_line"] = choose("header_line", "Column names", lines)
    chosen["doubtful_rows"] = choose(
        "doubtful_rows", "Totals and units rows", {"drop": "Leave them out", "keep": "They are data"}
    )
    return Options(**chosen, kinds=dict(loaded.kinds))


def _column_options(loaded: Loaded) -> None:
    first = loaded.names.index(next(iter(loaded.doubts), loaded.names[0]))
    name = st.selectbox("Column", loaded.names, first, key=f"reading.column.{loaded.serial}", width=200)
    key, kinds = f"reading.kind.{loaded.serial}", ["", *_KINDS]

    def change() -> None:
        loaded.kinds = {other: kind for other, kind in (loaded.kinds | {name: st.session_state[key]}).items() if kind}

    st.session_state[key] = loaded.kinds.get(name, "")
    st.selectbox(
        "Read it as",
        kinds,
        format_func=lambda kind: _KINDS.get(kind, "Automatic"),
        key=key,
        on_change=change,
        width=280,
    )


def _preview(loaded: Loaded, frame: pd.DataFrame) -> None:
    part = frame.iloc[:, :_PREVIEW_COLUMNS]
    words = {"b": "true or false", "i": "whole numbers", "f": "numbers", "M": "dates"}
    kinds = ["in doubt" if name in loaded.doubts else words.get(c.dtype.kind, "categories") for name, c in part.items()]
    cells = part.head(_PREVIEW_ROWS).astype("str").fillna("").to_numpy()
    rows = [[at, *(cell[:30] for cell in row)] for at, row in enumerate(cells, 1)]
    shape = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
    some = f", of which the first {_PREVIEW_COLUMNS} are shown" * (frame.shape[1] > _PREVIEW_COLUMNS)
    summary = [["Read as", *kinds], ["Missing", *(f"{count:,}" for count in part.isna().sum())]]
    table(f"{loaded.title[:60]}: {shape}{some}", ["Row", *(name[:30] for name in part)], rows + summary)
