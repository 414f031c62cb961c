"""Puts prose and tables on the page, and holds answers back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from mlecore import formatting
from mlecore.reports.tables import as_html
from mlecore.ui import glossary, memory, view

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds emoji, addresses and arrows in text even after escapes, unless an invisible joiner breaks them up.
_STILL_MARKUP = re.compile(r":(?=//|[\w+-]+:|material)|www(?=\.)|@|[<>~-](?=[=>-])", re.IGNORECASE)


def plain(text: Any) -> str:
    """Markdown that shows `text` as it is. Everything that a visitor wrote goes through this."""
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_MARKUP.sub("\\g<0>\u2060", " ".join(str(text).split())))


def tex(value: float, digits: int = 4) -> str:
    """A number for use in a formula."""
    return formatting.latex(formatting.number(value, digits))


def presenting() -> bool:
    return bool(memory.current().presenting)


def say(markdown: str) -> None:
    """Prose, which presenting hides. `[[term]]` or `[[words|term]]` explains a term in place."""
    if not presenting():
        st.markdown(glossary.linked(markdown))


def held_back() -> Any:
    """A container for what would give away the chart above it. The browser opens it when the chart is revealed."""
    now = view.current()
    now.answers += 1
    name = re.sub(r"\W", "_", now.hidden_by)
    return st.container(key=f"held-{name}-{now.answers}" if name else None)


def answer(markdown: str) -> None:
    """What the task should have shown. It waits for the chart's reveal, or else for a click."""
    if view.current().hidden_by:
        held_back().container(border=True, key="verdict").markdown(glossary.linked(markdown))
    else:
        st.expander("What you should see", type="compact").markdown(glossary.linked(markdown))


@contextmanager
def mathematics() -> Iterator[None]:
    with held_back(), st.expander("Show the mathematics", type="compact"):
        yield


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[Any]], words: Sequence[int] = ()) -> None:
    """A small table of plain text. The first column names the rows; the rest are figures, bar those in `words`."""
    (held_back() if view.current().hidden_by else st).html(as_html(caption, header, rows, words))
