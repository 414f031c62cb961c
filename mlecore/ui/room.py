"""Shares the server's memory among visitors' tables, so that large ones cannot bring it down for everyone."""

import ctypes
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

import pyarrow as pa
import streamlit as st

from mlecore.errors import DataError
from mlecore.tables.limits import MEGABYTE

SHARED_BYTES = 40 * MEGABYTE
"""For all visitors' files together. A table and its fit take several times the size of the file."""
ALWAYS_FITS = MEGABYTE // 4
_LARGE = 2 * MEGABYTE

_held: WeakKeyDictionary[object, int] = WeakKeyDictionary()
_BOOKING = threading.Lock()
_WORKING = threading.RLock()


class _Seat:
    """Kept in a session, so that its share is given back when the session ends."""


def reserve(size: int) -> None:
    """Make this visitor's share a file of `size` bytes, or refuse it and leave them none."""
    seat = st.session_state.setdefault("seat", _Seat())
    with _BOOKING:
        _held.pop(seat, None)
        if size <= ALWAYS_FITS:
            return
        if size + sum(_held.values()) > SHARED_BYTES:
            # The sessions of visitors who have left may be waiting for the collector.
            gc.collect()
        if size + sum(_held.values()) > SHARED_BYTES:
            raise DataError(
                "The server’s memory is taken up by other large tables just now. Load the file again in a few minutes, "
                "use fewer rows or columns, or run the app on your own computer."
            )
        _held[seat] = size


@contextmanager
def working_on(size: int) -> Iterator[None]:
    """Work on large tables takes turns, so that their peaks of memory do not add up."""
    if size <= _LARGE:
        yield
        return
    with _WORKING:
        if sys.platform == "linux":
            # Each rerun has a thread of its own, whose freed memory the C library holds on to unless it is asked.
            gc.collect()
            pa.default_memory_pool().release_unused()
            getattr(ctypes.CDLL(None), "malloc_trim", int)(0)
        yield
