"""Python's side of the exchange with the scripts in `js/`, which keep the view and write the address."""

import itertools
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from mlecore.errors import DataError
from mlecore.ui import links, memory, table_store
from mlecore.ui.view import View

_KEY = "browser"
_SERIALS = itertools.count()


def tell(view: View) -> None:
    """Call it when the page is drawn. A fragment of its own lets a browser with nothing to say cost no second run."""
    values = view.public()
    try:
        query = links.write(values)
    except DataError:
        query = links.write({key: values[key] for key in ("step", "present") if key in values})
    st.fragment(_mount)({"page": view.page, "step": view.shown.get("step", ""), "query": query if values else ""})


def _mount(place: dict[str, str]) -> None:
    if st.session_state.pop("restored", False):
        st.rerun()
    kept, seat = memory.current(), table_store.seat()
    data = {
        **place,
        **kept.for_browser(),
        "seat": seat.token if seat.table else "",
        "session": kept.session,
        "heard": kept.heard,
        "freshStarts": kept.fresh_starts,
        # The script runs only when its data change.
        "serial": next(_SERIALS),
    }
    component = st.components.v2.component("likelihood_lab", js=_script(), isolate_styles=False)
    component(key=_KEY, data=data, on_hello_change=_listen)


def _listen() -> None:
    """The browser speaks when it meets a new session, and after Back or Forward."""
    hello: Any = st.session_state[_KEY].get("hello")
    kept, page = memory.current(), st.session_state["view"].page
    if not isinstance(hello, dict) or not isinstance(number := hello.get("number"), int) or number == kept.heard:
        return
    before, is_link = repr((kept.for_browser(), kept.guesses)), bool(hello.get("isLink"))
    kept.restore(hello, keep_link=is_link)
    if not is_link and isinstance(step := hello.get("step"), str) and step != kept.read(page, f"{page}.step"):
        kept.write(page, f"{page}.step", step)
    if token := hello.get("seat"):
        st.session_state["table_has_gone"] = not table_store.return_to(str(token))
    kept.heard = number
    st.session_state["restored"] = bool(token) or before != repr((kept.for_browser(), kept.guesses))


@cache
def _script() -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(Path(__file__).with_name("js").glob("*.js")))
