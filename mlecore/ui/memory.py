"""Python's working copy of what the visitor's browser keeps. The browser owns it, and docs/storage.md has the format.

Every control reads its value from here and writes its changes here, as the text that a link would hold.
"""

import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mlecore.lessons.exercises import EXERCISES

LAST_PAGE = "last"


@dataclass
class Loan:
    """What a link brought to one page. It hides the visitor's own values without replacing them."""

    values: dict[str, str | None] = field(default_factory=dict)
    """None stands for a control's default."""
    is_used: bool = False
    """The visitor has gone on from the link's view, and so expects to find it again."""


@dataclass
class Memory:
    own: dict[str, str] = field(default_factory=dict)
    loans: dict[str, Loan] = field(default_factory=dict)
    solved: frozenset[str] = frozenset()
    presenting: str = ""
    """Differs each time that presenting starts, so that answers are hidden afresh."""
    guesses: dict[str, tuple[str, list[float]]] = field(default_factory=dict)
    """For a chart that a link opened: a mark of that opening, and its first values. The browser holds all others."""
    session: str = field(default_factory=lambda: secrets.token_hex(4))
    heard: int = 0
    """The number of the browser's last message."""
    fresh_starts: int = 0

    def read(self, page: str, name: str) -> str | None:
        lent = self.loans[page].values if page in self.loans else {}
        return lent[name] if name in lent else self.own.get(name)

    def write(self, page: str, name: str, text: str) -> None:
        self.own |= {name: text, LAST_PAGE: page}
        if loan := self.loans.get(page):
            loan.values.pop(name, None)
            loan.is_used = True

    def lend(self, page: str, name: str, text: str | None) -> None:
        self.loans.setdefault(page, Loan()).values[name] = text

    def present(self, on: bool) -> None:
        self.presenting = secrets.token_hex(4) if on else ""

    def start_again(self) -> None:
        self.own, self.loans, self.guesses, self.solved = {}, {}, {}, frozenset()
        self.fresh_starts += 1

    def for_browser(self) -> dict[str, Any]:
        loans = {page: {"values": loan.values, "used": loan.is_used} for page, loan in self.loans.items()}
        return {"values": self.own, "loans": loans, "solved": sorted(self.solved), "presenting": self.presenting}

    def restore(self, kept: dict[str, Any], keep_link: bool) -> None:
        """Take what the browser kept. It may be damaged, so each control checks its own text again."""
        values = _texts(kept.get("values"))
        self.own = values | self.own if keep_link or self.heard else self.own | values
        solved = kept.get("solved")
        self.solved |= {name for name in EXERCISES if isinstance(solved, list) and name in solved}
        if keep_link:
            return
        loans = {page: _mapping(loan) for page, loan in _mapping(kept.get("loans")).items()}
        self.loans = {
            page: Loan(dict.fromkeys(_mapping(loan.get("values"))) | _texts(loan.get("values")), bool(loan.get("used")))
            for page, loan in loans.items()
        }
        self.presenting, self.guesses = str(kept.get("presenting") or "")[:8], {}


def current() -> Memory:
    if "memory" not in st.session_state:
        st.session_state["memory"] = Memory()
    memory: Memory = st.session_state["memory"]
    return memory


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: Any) -> dict[str, str]:
    return {name: text for name, text in _mapping(value).items() if isinstance(text, str)}
