"""Runs the lessons' simulations so that they share the server with every other visitor.

Simulations take turns, a block of samples or two at a time, so all of them together use one core and hold one block of
samples each. Results depend only on a lesson's settings, never on a visitor's data, so a class can share them.
"""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

KEPT_RESULTS = 64
LARGEST_RESULT = 150_000
"""Bytes. The experiments keep fixed-size summaries, and a test holds them to this."""

_TURN = threading.Lock()
_TURN_SECONDS = 0.02
_QUIET_SECONDS = 0.6
_REDRAW_SECONDS = 0.2


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    result: Any = None


@lru_cache(maxsize=KEPT_RESULTS)
def _slot(*key: Hashable) -> _Slot:
    return _Slot()


def simulated(experiment: Callable[..., T], *settings: Hashable) -> T:
    """`experiment(*settings, progress)`, with a progress bar if it takes long."""
    slot, place = _slot(experiment, *settings), st.empty()
    report = _bar(place, "Drawing samples and fitting each one…")
    # Visitors who ask for the same result wait for the first of them.
    while not slot.lock.acquire(timeout=_REDRAW_SECONDS):
        report(0)
    try:
        if slot.result is None:
            slot.result = in_turns(lambda progress: experiment(*settings, progress), report)
    finally:
        slot.lock.release()
    place.empty()
    result: T = slot.result
    return result


def with_progress(work: Callable[[Callable[[float], None]], T], words: str) -> T:
    """As `simulated`, for work on a visitor's own data, whose result is not shared."""
    result = in_turns(work, _bar(place := st.empty(), words))
    place.empty()
    return result


def _bar(place: Any, words: str) -> Callable[[float], None]:
    redraw_at = time.monotonic() + _QUIET_SECONDS

    def report(share: float) -> None:
        nonlocal redraw_at
        if time.monotonic() > redraw_at:
            # Drawing is also where Streamlit stops a run that its visitor has left.
            place.progress(min(float(share), 1.0), words)
            redraw_at = time.monotonic() + _REDRAW_SECONDS

    return report


def in_turns(work: Callable[[Callable[[float], None]], T], report: Callable[[float], None]) -> T:
    """Do `work`, giving way to other simulations whenever it reports progress after a full turn."""
    turn_ends = 0.0

    def progress(share: float) -> None:
        nonlocal turn_ends
        if time.monotonic() < turn_ends:
            return
        _TURN.release()
        try:
            report(share)
            # Without a pause this thread would take the lock straight back.
            time.sleep(0.001)
        finally:
            _TURN.acquire()
        turn_ends = time.monotonic() + _TURN_SECONDS

    with _TURN:
        turn_ends = time.monotonic() + _TURN_SECONDS
        return work(progress)
