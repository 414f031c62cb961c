"""The view being drawn: what its link asks for, and what is on it. The address and the share link are made from it."""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlencode

import streamlit as st

from mlecore.charts.figure import SHOWN
from mlecore.lessons import progress
from mlecore.ui import links, memory

T = TypeVar("T")


@dataclass
class View:
    """One visitor's current page."""

    page: str
    address: dict[str, str] = field(default_factory=dict)
    link: dict[str, str] = field(default_factory=dict)
    """What the address asked for, in today's terms."""
    unread: dict[str, str] = field(default_factory=dict)
    opening: bool = False
    """A link is being applied, so controls that it does not mention show their defaults."""
    ignored: list[str] = field(default_factory=list)
    shown: dict[str, str] = field(default_factory=dict)
    incidental: set[str] = field(default_factory=set)
    mark: str = field(default_factory=lambda: secrets.token_hex(3))
    hidden_by: str = ""
    """The key of the chart's values that say whether this step's answers have been revealed, if they start hidden."""
    answers: int = 0
    private: bool = False
    """The page shows the visitor's own table, about which neither a link nor the browser's storage may say anything."""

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
        self.ignored += [key for key in self.unread if key != SHOWN]
        self.unread = {}

    @contextmanager
    def keeping_the_guess(self) -> Iterator[None]:
        """The controls drawn here leave the meaning of a chart's guess alone, so changing them does not reset it."""
        before = set(self.shown)
        yield
        self.incidental |= self.shown.keys() - before

    def subject(self) -> str:
        """Names the data and the model that have been chosen so far. The browser keeps a guess for each subject."""
        chosen = sorted(item for item in self.shown.items() if item[0] not in self.incidental)
        return digest(urlencode(chosen))

    def public(self) -> dict[str, str]:
        """What a link may say."""
        values = self.shown | ({"present": "1"} if memory.current().presenting else {})
        return {key: text for key, text in values.items() if not self.private or key in ("step", "present")}


def digest(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=6).hexdigest()


def begin(page: str) -> View:
    """Start drawing a page. A link is applied only when it first arrives."""
    kept, address = memory.current(), st.query_params.to_dict()
    before: View | None = st.session_state.get("view")
    # Once the browser has spoken, it writes this page's address itself, from the view.
    if before and before.page == page and (kept.heard or before.address == address):
        view = View(page, before.address, before.link, before.unread)
    else:
        link, damaged = links.read(page, address)
        view = View(page, address, link, dict(link), links.is_view(address), damaged)
        solved, is_damaged = progress.read(".".join(st.query_params.get_all(links.PROGRESS)))
        kept.solved |= solved
        view.ignored += [links.PROGRESS] * is_damaged
        if view.opening:
            kept.present(view.take("present", lambda text: ["0", "1"].index(text)) == 1)
        if view.opening or not (page in kept.loans and kept.loans[page].is_used):
            kept.loans.pop(page, None)
    st.session_state["view"] = view
    return view


def current() -> View:
    view: View = st.session_state["view"]
    return view
