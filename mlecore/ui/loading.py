"""Taking in a visitor's table: an upload, pasted text or an example."""

import streamlit as st

from mlecore.paths import SITE
from mlecore.tables.datasets import DATASETS
from mlecore.tables.options import Options
from mlecore.ui import controls, internals, own_table
from mlecore.ui.display import plain
from mlecore.ui.own_table import OwnTable

_SOURCES = {"upload": "Upload a file", "paste": "Paste a table", "example": "Use an example"}


def choose_source() -> None:
    """A table is loaded when its control changes, so it outlives the control."""
    state, latest = st.session_state, own_table.latest()
    source = controls.segments("source", "Source", _SOURCES, hide_label=True)
    if source == "upload":
        key = f"upload{state.get('uploads', 0)}"
        st.file_uploader("A CSV, TSV, text, Excel or OpenDocument file", key=key, on_change=_take_upload, args=(key,))
    elif source == "paste":
        if "pasted" not in state and latest and latest.is_pasted:
            state["pasted"] = latest.content.decode()
        label = "Cells copied from a spreadsheet, or lines of text"
        st.text_area(label, key="pasted", height=130, on_change=_take_pasted)
        st.button("Read it", on_click=_take_pasted, key="read_pasted")
    else:
        example = st.selectbox(
            "Example",
            list(DATASETS),
            None,
            lambda key: DATASETS[key].title,
            key="example",
            width=320,
            on_change=lambda: load_example(st.session_state["example"]) if st.session_state["example"] else None,
        )
        if example:
            st.caption(plain(f"{DATASETS[example].description} {DATASETS[example].credit}."))


def load_example(key: str) -> None:
    own_table.take(OwnTable(DATASETS[key].title, (SITE / "data" / f"{key}.csv").read_bytes()), Options())


def forget() -> None:
    own_table.forget()
    st.session_state.update(pasted="", example=None)


def _take_upload(key: str) -> None:
    # A late callback may find only a marker, left where the file was dropped.
    if hasattr(upload := st.session_state[key], "getvalue"):
        own_table.take(OwnTable(upload.name, upload.getvalue()), Options())
        internals.drop_upload(upload.file_id)
        # A new key empties the control, so that the same file can be given again.
        st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1


def _take_pasted() -> None:
    content, latest = st.session_state["pasted"].encode(errors="replace"), own_table.latest()
    if content.strip() and not (latest and latest.content == content):
        own_table.take(OwnTable("Pasted table", content, is_pasted=True), Options())
