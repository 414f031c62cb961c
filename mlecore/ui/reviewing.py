"""Showing how a visitor's table was read, and letting them correct it."""

import datetime
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from mlecore.errors import DataError
from mlecore.formatting import counted, quoted
from mlecore.tables import limits
from mlecore.tables.dates import ORDERS
from mlecore.tables.doubts import is_censored
from mlecore.tables.options import CASELESS, CATEGORIES, ENCODINGS, NUMBER_KINDS, QUOTES, SEPARATORS
from mlecore.tables.workbook import is_workbook
from mlecore.ui import controls, own_table
from mlecore.ui.display import plain, table
from mlecore.ui.own_table import OwnTable

_KINDS = {
    **{kind: f"{kind.capitalize()}; anything else is missing" for kind in NUMBER_KINDS},
    CATEGORIES: "Categories",
    CASELESS: "Categories, ignoring letter case and punctuation",
    **{order: f"Dates, {order}; anything else is missing" for order in ORDERS},
}
_FIRST_ROWS, _LAST_ROWS, _PREVIEW_COLUMNS, _MOST_DOUBTS = 5, 4, 30, 5


def review(file: OwnTable) -> None:
    """The preview, what the reader did and doubts, and the means to correct it."""
    if file.reading is None:
        st.error(plain(f"{file.title[:60]}: {file.error}"), icon=":material/error:")
        if good := own_table.loaded():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(plain(f"Your earlier table, {quoted(good.title)}, is still loaded."), width="content")
                st.button("Go back to it", on_click=own_table.drop_draft, key="drop_draft")
    else:
        if doubts := [f"- {plain(reason)}" for reason in file.doubts.values()]:
            heading = f"{counted(len(doubts), 'column')} in doubt. Settle that below; the others can be used meanwhile."
            st.warning("\n".join([heading, *doubts[:_MOST_DOUBTS]]), icon=":material/help:")
        _preview(file)
        st.caption(plain(" ".join(file.reading.notes)))
    if file.content:
        is_open = bool(file.error or file.doubts or file.sheets[1:] or file.options != type(file.options)())
        with st.expander("Correct how it was read, or leave out rows", expanded=is_open):
            with controls.row():
                _file_options(file)
            with controls.row():
                _column_options(file)
                _lines_to_skip(file)


def _correct(**options: Any) -> None:
    # Streamlit keeps a control's callback for long after the control, so no callback may hold the table itself.
    if file := own_table.latest():
        own_table.take(file, replace(file.options, **options))


def _choose(
    label: str, key: str, choices: Mapping[Any, str], now: Any, change: Callable[[Any], None], width: int = 168
) -> None:
    values, labels = [None, *choices], ["Automatic", *choices.values()]
    st.session_state[key] = values.index(now)
    st.selectbox(
        label,
        range(len(values)),
        format_func=labels.__getitem__,
        key=key,
        on_change=lambda: change(values[st.session_state[key]]),
        width=width,
    )


def _file_options(file: OwnTable) -> None:
    def choose(option: str, label: str, choices: Mapping[Any, str]) -> None:
        key, now = f"reading.{option}.{file.serial}", getattr(file.options, option)
        _choose(label, key, choices, now, lambda value: _correct(**{option: value}))

    if is_workbook(file.content):
        choose("sheet", "Sheet", {name: name for name in file.sheets})
    else:
        choose("separator", "Separator", {mark: name.capitalize() for mark, name in SEPARATORS.items()})
        choose("quote", "Quotation marks", {mark: name.capitalize() for mark, name in QUOTES.items()})
        choose("encoding", "Encoding", {name: name.upper() for name in ENCODINGS})
    choose("decimal", "Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"})
    choose("header_line", "Column names", {0: "There are none"} | {line: f"Line {line}" for line in range(1, 101)})
    choose("doubtful_rows", "Totals and units rows", {"drop": "Leave them out", "keep": "They are data"})
    year = datetime.date.today().year
    choose("latest_year", "Two-digit years", {last: f"{last - 99} to {last}" for last in (1999, year, year + 50, 2099)})


def _column_options(file: OwnTable) -> None:
    if not file.names:
        return
    first = file.names.index(next((name for name in file.doubts if name in file.names), file.names[0]))
    # The list moves on to the next column in doubt as each is settled.
    key = f"reading.column.{file.serial}.{first if file.doubts else ''}"
    name, kinds = st.selectbox("Column", file.names, first, key=key, width=200), dict(file.options.kinds)

    def change(kind: str | None) -> None:
        _correct(kinds={column: chosen for column, chosen in (kinds | {name: kind}).items() if chosen})
        st.session_state[key.rpartition(".")[0] + "."] = name

    _choose("Read it as", f"reading.kind.{file.serial}", _KINDS, kinds.get(name), change, width=390)


def _lines_to_skip(file: OwnTable) -> None:
    key = f"reading.skip.{file.serial}"
    st.session_state.setdefault(key, ", ".join(map(str, file.options.skip_lines)))
    typed = st.text_input("Lines to leave out", key=key, placeholder="such as 7, 12-15", width=200)
    try:
        lines = _line_numbers(typed)
    except DataError as error:
        st.error(plain(error), icon=":material/error:")
        return
    if lines != tuple(file.options.skip_lines):
        _correct(skip_lines=lines)
        st.rerun()


def _line_numbers(text: str) -> tuple[int, ...]:
    lines: set[int] = set()
    for part in re.sub(r" *(?:-|–|to) *", "-", text[:2000]).replace(",", " ").replace(";", " ").split():
        found = re.fullmatch(r"([1-9][0-9]{0,6})(?:-([0-9]{1,7}))?", part)
        if not found or not 0 <= int(found[2] or found[1]) - int(found[1]) < limits.MAX_ROWS - len(lines):
            raise DataError(f"{quoted(part)} is not a line or a range of lines. Write them like 7, 12-15.")
        lines.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return tuple(sorted(lines))


def _preview(file: OwnTable) -> None:
    assert file.reading is not None
    frame, lines = file.frame, file.reading.lines
    part = frame.iloc[:, :_PREVIEW_COLUMNS]
    words = {"b": "true or false", "i": "whole numbers", "f": "numbers", "M": "dates"}
    read_as = {name: "numbers and limits" if is_censored(c) else words.get(c.dtype.kind) for name, c in part.items()}
    kinds = ["in doubt" if name in file.doubts else kind or "categories" for name, kind in read_as.items()]
    shown = sorted({*range(len(part))[:_FIRST_ROWS], *range(len(part))[-_LAST_ROWS:]})
    cells = part.iloc[shown].astype("str").fillna("").to_numpy()
    rows = [[f"{at + 1:,}", f"{lines[at]}", *(cell[:30] for cell in row)] for at, row in zip(shown, cells, strict=True)]
    if len(shown) < len(part):
        rows.insert(_FIRST_ROWS, ["…"] + [""] * (part.shape[1] + 1))
    shape = f"{counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}"
    some = f", of which the first {_PREVIEW_COLUMNS} are shown" * (frame.shape[1] > _PREVIEW_COLUMNS)
    summary = [["Read as", "", *kinds], ["Missing", "", *(f"{count:,}" for count in part.isna().sum())]]
    table(f"{file.title[:60]}: {shape}{some}", ["Row", "Line", *(name[:30] for name in part)], rows + summary)
