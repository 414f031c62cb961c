"""A design matrix too large to keep, because a few categorical columns expand into many."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from mlecore.models.design import Design
from mlecore.models.formula import Factor
from mlecore.models.variables import Categories, Column

_BLOCK = 2**13


class LazyMatrix:
    """Builds whichever rows and columns are asked for. It supports indexing and `@`; `np.asarray` builds it all."""

    # Makes `array @ matrix` come here, rather than convert the matrix.
    __array_priority__ = 1

    def __init__(self, design: Design, n: int, values: Mapping[Factor, Column]) -> None:
        self._design, self._values = design, values
        self.shape = (n, len(design.columns))
        self.size = n * len(design.columns)
        self.nbytes = 8 * self.size

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> np.ndarray:
        rows, columns = key if isinstance(key, tuple) else (key, slice(None))
        if isinstance(rows, int | np.integer):
            return self[[rows], columns][0]
        if isinstance(columns, int | np.integer):
            return self[rows, [columns]][:, 0]

        def picked(factor: Factor) -> Column:
            found = self._values[factor]
            return found._replace(codes=found.codes[rows]) if isinstance(found, Categories) else found[rows]

        chosen = tuple(self._design.columns[j] for j in np.arange(self.shape[1])[columns])
        count = np.broadcast_to(0, len(self))[rows].size
        return replace(self._design, columns=chosen).matrix(count, picked)

    def __matmul__(self, right: np.ndarray) -> np.ndarray:
        return np.concatenate([self[i : i + _BLOCK] @ right for i in range(0, len(self), _BLOCK)])

    def __rmatmul__(self, left: np.ndarray) -> Any:
        return sum(left[..., i : i + _BLOCK] @ self[i : i + _BLOCK] for i in range(0, len(self), _BLOCK))

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return self[:].astype(dtype or float, copy=False)
