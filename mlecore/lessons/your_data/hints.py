"""What a table's columns seem to be. Each guess only prompts a question, or sets a picker's first choice."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

_STATUS = re.compile(r"status|event|cens|dead|death|died|fail|observed|detect|relapse|running|^delta$", re.IGNORECASE)
_UNFINISHED = re.compile(
    r"cens|non.?detect|running|alive|surviv|suspend|ongoing|^(no|n|nein|non|false)$", re.IGNORECASE
)
_FINISHED = re.compile(r"^(dead|died|failed|failure|yes|y|ja|oui|si|true|success)$", re.IGNORECASE)
_UNDETECTED = r"<?\s*(n\.?d\.?|b\.?d\.?l\.?|b?l[oq][dq]|m?dl|blq|non.?detect(ed)?|not detected)"
_IDENTIFIER = re.compile(
    r"(^|[\W_])(id|no|nr|row|rownames|index|obs|case|unnamed)($|[\W_])|subject|patient", re.IGNORECASE
)
_LOWER = re.compile(r"(^|[\W_])(left|low|lower|lo|from)($|[\W_])", re.IGNORECASE)
_UPPER = re.compile(r"(^|[\W_])(right|high|upper|hi|to)($|[\W_])", re.IGNORECASE)
_FEWEST_CLUSTERS = 8
_GLANCE = 2000


def levels_of(column: pd.Series, most: int) -> list[object] | None:
    """Its different values in order, if there are from 2 to `most`."""
    if column.iloc[:_GLANCE].nunique() > most or not 2 <= len(found := column.dropna().unique()) <= most:
        return None
    return sorted(found.tolist(), key=lambda level: level if isinstance(level, int | float) else str(level).lower())


def positive_level(levels: list[object]) -> object:
    """Of two, the one that more likely means that something happened."""
    return max(reversed(levels), key=lambda x: bool(_FINISHED.search(str(x))) - bool(_UNFINISHED.search(str(x))))


def seen_level(name: str, levels: list[object]) -> object:
    """The level of a status column that more likely marks a value that was seen. One called censored is reversed."""
    positive = positive_level(levels)
    is_reversed = _UNFINISHED.search(name) and not any(re.search("cens", str(x), re.IGNORECASE) for x in levels)
    return next(level for level in levels if level != positive) if is_reversed else positive


def status_column(frame: pd.DataFrame, used: Collection[str]) -> str | None:
    for name, column in frame.items():
        levels = name not in used and (_STATUS.search(name) or column.dtype.kind == "O") and levels_of(column, 2)
        if levels and any(_STATUS.search(str(word)) for word in (name, *levels)):
            return str(name)
    return None


def upper_ends(frame: pd.DataFrame, response: str) -> str | None:
    """A column that pairs with the response as the other end of a range."""
    if not _LOWER.search(response) or frame[response].dtype.kind not in "iuf":
        return None
    names = (name for name in frame if _UPPER.search(name) and frame[name].dtype.kind in "iuf")
    return next((name for name in names if name != response and not (frame[name] < frame[response]).any()), None)


def piles(column: pd.Series) -> tuple[float | None, float | None]:
    """The smallest and the largest value, each if it is far commoner than any between. A pile at 0 is a real 0."""
    if column.dtype.kind not in "iuf":
        return None, None
    values, counts = np.unique(column.dropna(), return_counts=True)
    if values.size < 10:
        return None, None
    least = max(5, 0.03 * counts.sum(), 3 * counts[1:-1].max())
    low, high = (float(values[end]) if counts[end] >= least and values[end] else None for end in (0, -1))
    return low, high


def undetected(column: pd.Series) -> np.ndarray | None:
    """The rows that say ND or the like, in a column that is otherwise numbers."""
    if column.dtype.kind != "O" or not (text := column.astype("str").str.strip()).str.contains(r"\d").any():
        return None
    marked = text.str.fullmatch(_UNDETECTED, case=False).fillna(False).to_numpy(bool)
    return marked if marked.any() else None


def is_row_number(name: str, column: pd.Series) -> bool:
    if column.dtype.kind not in "iuf" or len(column) < 2:
        return False
    steps = np.diff(column)
    return bool(((steps == 1).all() and column.iloc[0] in (0, 1)) or (_IDENTIFIER.search(name) and (steps >= 0).all()))


def identifier(frame: pd.DataFrame, used: Collection[str]) -> str | None:
    """A column whose many labels each repeat: in runs, or under a name such as id."""
    for name, column in list(frame.items())[:100]:
        if name not in used and column.dtype.kind in "iuO":
            codes, labels = pd.factorize(column)
            is_in_runs = np.count_nonzero(np.diff(codes)) < len(labels)
            if _FEWEST_CLUSTERS <= len(labels) <= len(column) / 1.5 and (is_in_runs or _IDENTIFIER.search(name)):
                return str(name)
    return None
