"""Keeps the server's freed memory from piling up in the C library. Each rerun has a new thread, and so a new heap."""

import ctypes
import gc
import sys

import pyarrow as pa

_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


def share_one_heap() -> None:
    """What MALLOC_ARENA_MAX=1 does, on a host that lets us set no variables."""
    if mallopt := getattr(_GLIBC, "mallopt", None):
        mallopt(_ARENA_MAX, 1)


def give_back() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    if trim := getattr(_GLIBC, "malloc_trim", None):
        trim(0)
