"""What a table's columns seem to be. Each guess only prompts a question, or sets a picker's first choice."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from mlecore.tables.doubts import UNDETECTED

_STATUS = re.compile(
    r"^(status|delta|event)$|(vital|surv\w*|os|fail\w*)\W?_?status|(?<!li)cens(?!us)|(^|[\W_])(dead|death|died|deceased|"
    r"failed|failure|observed|detected|relapsed?|running)($|[\W_])|detect",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(
    r"^(cens|non|not?\b|n$|nein|false|undet|running|alive|living|surviv|suspend|ongoing|remis)", re.I
)
_FINISHED = re.compile(
    r"^(dead|death|died|deceased|fail|event|detected|relapse|yes$|y$|ja$|oui$|si$|true$|success)", re.I
)
_BARE = re.compile(r"-?\d+(\.0)?|yes|no|y|n|true|false|ja|nein", re.IGNORECASE)
_REVERSED = re.compile(r"(?<!un)cens|non.?detect|running|alive|survived", re.IGNORECASE)
_BELOW = re.compile(r"detect|left|below|lo[dq]", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"(^|[\W_])(id|row|rownames|index|obs|case|unnamed|rat|plot|site)($|[\W_])|(^|[\W_])n[or]\.?$|subject|patient|"
    r"participant|person|animal|mouse|cluster",
    re.IGNORECASE,
)
_LOWER = re.compile(r"(^|[\W_])(left|low|lower|lo|from)($|[\W_])", re.IGNORECASE)
_UPPER = re.compile(r"(^|[\W_])(right|high|upper|hi|to)($|[\W_])", re.IGNORECASE)
_FEWEST_CLUSTERS = 8
MOST_STATES = 4
_GLANCE = 2000


def levels_of(column: pd.Series, most: int) -> list[object] | None:
    """Its different values in order, if there are from 2 to `most`."""
    if column.iloc[:_GLANCE].nunique() > most or not 2 <= len(found := column.dropna().unique()) <= most:
        return None
    return sorted(found.tolist(), key=lambda level: level if isinstance(level, int | float) else str(level).lower())


def positive_level(levels: list[object]) -> object:
    """The level that more likely means that something happened."""
    return max(reversed(levels), key=lambda x: bool(_FINISHED.search(str(x))) - bool(_UNFINISHED.search(str(x))))


def seen_level(name: str, levels: list[object]) -> object:
    """The level that more likely marks a value that was seen. Under the name censored, a bare yes does not."""
    is_reversed = _REVERSED.search(name) and all(_BARE.fullmatch(str(level)) for level in levels)
    return next(x for x in levels if x != positive_level(levels)) if is_reversed else positive_level(levels)


def marks_low_values(name: str, levels: list[object]) -> bool:
    return any(_BELOW.search(str(word)) for word in (name, *levels))


def status_column(frame: pd.DataFrame, used: Collection[str]) -> str | None:
    for name, column in frame.items():
        most = MOST_STATES if name.lower() == "status" else 2
        levels = name not in used and (_STATUS.search(name) or column.dtype.kind == "O") and levels_of(column, most)
        if levels and any(_STATUS.search(str(word)) for word in (name, *levels)):
            return str(name)
    return None


def upper_ends(frame: pd.DataFrame, response: str) -> str | None:
    """A column that pairs with the response as the other end of a range."""
    if not _LOWER.search(response) or frame[response].dtype.kind not in "iuf":
        return None
    names = (name for name in frame if _UPPER.search(name) and frame[name].dtype.kind in "iuf")
    gaps = ((name, frame[name] - frame[response]) for name in names if name != response)
    # Daily lows and highs are never blank or equal, as the ends of ranges mostly are somewhere.
    return next((name for name, gap in gaps if not (gap < 0).any() and not (gap > 0).all()), None)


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
    marked = text.str.fullmatch(UNDETECTED, case=False).fillna(False).to_numpy(bool)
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
            is_numbered = column.dtype.kind == "O" or (column.min() <= 1 and column.max() <= 2 * len(labels))
            is_in_runs = is_numbered and np.count_nonzero(np.diff(codes)) < len(labels)
            if _FEWEST_CLUSTERS <= len(labels) <= len(column) / 1.5 and (is_in_runs or _IDENTIFIER.search(name)):
                return str(name)
    return None
