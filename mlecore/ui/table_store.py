"""Where visitors' tables are kept, so that large ones cannot bring the server down and none outstays its visitor.

A table belongs to a seat and not to a Streamlit session, which a reload replaces and which outlives its tab for as
long as Streamlit likes. Only the tab that took a seat knows its token.
"""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, TypeVar

import streamlit as st

from mlecore.errors import DataError
from mlecore.tables.limits import MAX_BYTES, MEGABYTE
from mlecore.ui import allocator, internals

T = TypeVar("T")
"""A table, of which the store knows nothing."""

SHARED_BYTES = 40 * MEGABYTE
"""For all visitors' files together. A table and its fit take several times the size of the file."""
ALWAYS_FITS = MEGABYTE // 4
KEPT_SECONDS = 30 * 60
"""After its visitor's connection has gone."""
_SWEEP_SECONDS = 5
_LARGE = 2 * MEGABYTE

_seats: dict[str, Seat] = {}
_BOOKING = threading.RLock()
_WORKING = threading.RLock()


@dataclass
class Seat(Generic[T]):
    token: str = field(default_factory=secrets.token_urlsafe)
    sessions: set[str] = field(default_factory=set)
    last_seen: float = field(default_factory=time.monotonic)
    size: int = 0
    table: T | None = None
    draft: T | None = None
    """A later file that could not be read, and may yet be corrected."""
    choices: dict[str, str] = field(default_factory=dict)
    """The controls that name its columns, which the browser must not store."""
    offers: dict[str, Callable[[], bytes]] = field(default_factory=dict)

    def is_away(self) -> bool:
        return not any(map(internals.is_connected, tuple(self.sessions)))

    def hold(self, table: T | None) -> None:
        """Let go of everything that came of the last table."""
        self.table, self.draft = table, None
        self.choices.clear()
        self.offers.clear()


def seat() -> Seat[Any]:
    """This visitor's, which is new if theirs has gone."""
    _start_sweeping()
    with _BOOKING:
        if (found := _seats.get(st.session_state.get("seat", ""))) is None:
            found = Seat()
            _seats[found.token], st.session_state["seat"] = found, found.token
        found.sessions.add(internals.session())
        return found


def return_to(token: str) -> bool:
    """Take the seat that this tab had before, if its table is still there."""
    with _BOOKING:
        if token not in _seats:
            return False
        if (mine := seat()).token != token:
            del _seats[mine.token]
        st.session_state["seat"] = token
        seat()
        return True


def offer(name: str, make: Callable[[], bytes]) -> Callable[[], bytes]:
    """What a download button should call. Streamlit keeps that for long after the button, so it must hold no data."""
    offers = seat().offers
    offers[name] = make
    return lambda: offers[name]()


def reserve(size: int) -> None:
    """Make this visitor's share a file of `size` bytes. The tables of those who are away give way to it."""
    mine, size = seat(), min(size, MAX_BYTES) * (size > ALWAYS_FITS)
    with _BOOKING:
        others = [other for other in _seats.values() if other is not mine and other.size]
        away = sorted((other for other in others if other.is_away()), key=lambda other: other.last_seen)
        excess = size + sum(other.size for other in others) - SHARED_BYTES
        if size and excess > sum(other.size for other in away):
            raise DataError(
                "The server’s memory is taken up by other large tables just now. Try again in a few minutes, "
                "use fewer rows or columns, or run the app on your own computer."
            )
        while size and excess > 0:
            excess -= away[0].size
            _vacate(away.pop(0))
        mine.size = size


@contextmanager
def working_on(size: int) -> Iterator[None]:
    """Work on large tables takes turns, so that their peaks of memory do not add up."""
    if size <= _LARGE:
        yield
        return
    with _WORKING:
        allocator.give_back()
        yield


def sweep(now: float) -> bool:
    """Free the seats that have been left for too long. Returns whether any table went."""
    freed = False
    with _BOOKING:
        for found in list(_seats.values()):
            if not found.is_away():
                found.last_seen = now
                # A session that a reload left behind may still hold pasted text.
                _close(found, {session for session in found.sessions if not internals.is_connected(session)})
            elif now - found.last_seen >= KEPT_SECONDS:
                freed |= found.table is not None
                _vacate(found)
    return freed


def _vacate(found: Seat) -> None:
    del _seats[found.token]
    found.hold(None)
    _close(found, set(found.sessions))


def _close(found: Seat, sessions: set[str]) -> None:
    found.sessions -= sessions
    for session in sessions:
        internals.close(session)


@cache
def _start_sweeping() -> None:
    def keep_sweeping() -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            if sweep(time.monotonic()):
                allocator.give_back()

    allocator.share_one_heap()
    threading.Thread(target=keep_sweeping, name="room", daemon=True).start()
