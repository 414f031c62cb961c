"""Reads the link that opened a page, and writes the link that restores what is on it. docs/links.md has the format."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlencode

import streamlit as st

from mlecore.errors import DataError
from mlecore.ui import progress

T = TypeVar("T")

VERSION = "1"
LONGEST = 7000
"""Servers and proxies commonly refuse addresses beyond 8,000 characters."""

CARRIED = (progress.PARAMETER,)
"""Parameters that belong to the visitor and not to a view. They follow every move between pages."""


@dataclass
class View:
    """One visitor's current page."""

    page: str
    link: dict[str, str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    opening: bool = False
    """The link is being applied, so controls that it does not mention go back to their defaults."""
    ignored: list[str] = field(default_factory=list)
    shown: dict[str, str] = field(default_factory=dict)
    private: bool = False
    """The page shows the visitor's own table, about which a link must say nothing."""

    def take(self, key: str, parse: Callable[[str], T]) -> T | None:
        """The link's value for `key`, once. `parse` raises ValueError for text that it cannot use."""
        if key not in self.unread:
            return None
        try:
            return parse(self.unread.pop(key))
        except ValueError:
            self.ignored.append(key)
            return None

    def close(self) -> None:
        """The page is drawn, so nothing on it wants what is left of the link."""
        self.ignored += self.unread
        self.unread = {}

    def query(self) -> str:
        shown = {key: value for key, value in self.shown.items() if not self.private or key in ("step", "present")}
        query = urlencode({"v": VERSION, **shown}, safe=",")
        if len(query) > LONGEST:
            raise DataError("What you typed is too long for a link. Share fewer values, or a seeded sample.")
        return query


def begin(page: str) -> View:
    """Start drawing a page. A link is applied only when it first arrives, and is never rewritten."""
    link = {key: value for key, value in st.query_params.items() if key not in CARRIED}
    before: View | None = st.session_state.get("view")
    if before and (before.page, before.link) == (page, link):
        view = View(page, link, before.unread)
    else:
        view = View(page, link, dict(link), opening=bool(link))
        view.take("v", _known_version)
        view.ignored += [progress.PARAMETER] * progress.is_damaged()
    st.session_state["view"] = view
    return view


def current() -> View:
    view: View = st.session_state["view"]
    return view


def carried() -> dict[str, str]:
    return progress.carried()


def _known_version(text: str) -> str:
    if text != VERSION:
        raise ValueError(text)
    return text
