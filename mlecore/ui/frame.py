"""What every page has: the theme, the navigation, the title, and plain messages in place of tracebacks.

Each page calls this itself, because a deep link to a cold server does not run app.py.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import streamlit as st

from mlecore import formatting
from mlecore.charts import palette
from mlecore.errors import LikelihoodError
from mlecore.ui import browser, links, memory, view
from mlecore.ui.display import plain
from mlecore.ui.syllabus import PAGES, PARTS

# Streamlit's named icons and emoji would be fetched from another site.
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><path d="M1 29C10 29 10 4 16 4S22 29 31 29Z" '
    f'fill="{palette.MAXIMUM}"/><circle cx="10" cy="17" r="5" fill="{palette.GUESS}"/></svg>'
)
_MOST_NAMED = 8


class Waiting(Exception):
    """Ends a step early because it needs something from the visitor, such as a click or a file."""


def style(name: str) -> str:
    return f"<style>{Path(__file__).with_name(name).read_text(encoding='utf-8')}</style>"


def frame(key: str) -> None:
    page = PAGES[key]
    title = page.title if key == "home" else f"{page.title} · {PAGES['home'].title}"
    st.set_page_config(title, _ICON, layout="wide", initial_sidebar_state=252)
    st.html(style("style.css"))
    with st.sidebar, st.container(gap="xxsmall"):
        go_to("home", f"**{PAGES['home'].title}**", width="stretch", icon=None)
        for part, keys in PARTS.items():
            st.caption(part)
            for other in keys:
                go_to(other, f"{list(PAGES).index(other)}\\. {PAGES[other].title}", width="stretch", icon=None)
    with st.container(horizontal=True, vertical_alignment="bottom", key="heading"):
        st.title(page.title, anchor=False, width="content")
        st.markdown(page.question, width="content")


def go_to(key: str, label: str | None = None, link: dict[str, str] | None = None, **options: Any) -> None:
    """A link to a page, and to a prepared view of it."""
    page = PAGES[key]
    query = {"v": links.VERSION, **link} if link else {}
    options = {"icon": f":material/{page.icon}:"} | options
    st.page_link(page.file, label=label or page.title, query_params=query, **options)


@contextmanager
def explained() -> Iterator[None]:
    """Show a failure that the visitor can mend as a sentence, and carry on after the block."""
    try:
        yield
    except LikelihoodError as error:
        st.error(plain(error), icon=":material/error:")
    except Waiting:
        pass


@contextmanager
def visiting(key: str) -> Iterator[view.View]:
    """The body of a page: applies its link, says what in it could not be used, and tells the browser what is shown."""
    now, notes, bridge = view.begin(key), st.container(key="notes"), st.container(key="bridge")
    if key != "home" and not now.opening and not memory.current().loans.get(key):
        memory.current().own[memory.LAST_PAGE] = key
    yield now
    if now.ignored:
        names = [f"“{name[:30]}”" for name in now.ignored[:_MOST_NAMED]] + ["more"] * (len(now.ignored) > _MOST_NAMED)
        message = f"Part of this link was cut off, damaged or unknown, and was ignored: {formatting.listed(names)}."
        notes.warning(plain(message), icon=":material/link_off:")
    if st.session_state.pop("table_has_gone", False):
        notes.info(
            "Your table is no longer on the server, which keeps it for at most 30 minutes without you. Load it again.",
            icon=":material/table:",
        )
    with bridge:
        browser.tell(now)
