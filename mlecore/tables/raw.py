"""A column's text as one run of bytes. A look at these settles most questions far faster than a pass over its cells."""

import numpy as np
import pyarrow as pa


def raw(cells: pa.Array) -> np.ndarray:
    _, offsets, text = cells.buffers()
    if text is None or not len(cells):
        return np.empty(0, np.uint8)
    ends = np.frombuffer(offsets, np.int32)
    return np.frombuffer(text, np.uint8)[ends[cells.offset] : ends[cells.offset + len(cells)]]


def holds(cells: pa.Array, character: str) -> bool:
    return bool((raw(cells) == ord(character)).any())


def may_hold_letters(cells: pa.Array) -> bool:
    """Other than the e of 1e-5."""
    text = raw(cells)
    return bool(text.max(initial=0) > ord("9") and ((text > ord("9")) & (text != ord("e"))).any())


def may_hold_spaces(cells: pa.Array) -> bool:
    text = raw(cells)
    # The other spaces, from the no-break space on, start with these bytes in UTF-8.
    return bool(
        text.min(initial=255) <= ord(" ") or (text.max(initial=0) > 127 and ((text == 0xC2) | (text > 0xE0)).any())
    )


def swapped(cells: pa.Array, old: str, new: str) -> pa.Array:
    """The cells with one ASCII character in place of another."""
    valid, offsets, text = cells.buffers()
    changed = text.to_pybytes().translate(bytes.maketrans(old.encode(), new.encode()))
    return pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, pa.py_buffer(changed)], offset=cells.offset)
