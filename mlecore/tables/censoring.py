"""Values that are only known to lie beyond a limit, written as <0.5, >12 or 12+."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlecore.domains import Floats
from mlecore.tables.columns import as_numbers

MARKED = r"^\s*(?P<sign><=|>=|[<>≤≥])?\s*(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(?P<plus>\+)?\s*$"


class Ends(NamedTuple):
    """Each value lies from `lower` to `upper`. An open end is infinite, and a missing value has NaN for both.

    Where a row is `strict`, its one finite end is excluded.
    """

    lower: Floats
    upper: Floats
    strict: np.ndarray


def ends_of(column: pd.Series) -> Floats | Ends:
    """A column's numbers; or its ends, if any value has a mark."""
    if column.dtype.kind != "O":
        return as_numbers(column).to_numpy(dtype=float)
    codes, cells = pd.factorize(column)
    parts = pd.Series(cells, dtype=object).astype("str").str.extract(MARKED)
    sign, plus = parts["sign"].fillna(""), parts["plus"].notna()
    # A missing value's code is −1, which picks the entry that is added last.
    is_marked = np.append((sign != "") ^ plus, False)[codes]
    if not is_marked.any():
        return as_numbers(column).to_numpy(dtype=float)
    bare = np.where(is_marked, np.append(parts["number"], "")[codes], column.astype(object))
    y = as_numbers(pd.Series(bare, name=column.name, dtype=object)).to_numpy(dtype=float)
    below, strict = (np.append(sign.isin(signs), False)[codes] for signs in (["<", "<=", "≤"], ["<", ">"]))
    return Ends(np.where(below, -np.inf, y), np.where(is_marked & ~below, np.inf, y), strict)
