"""A design matrix seen in coordinates where its columns are orthonormal.

Years, timestamps and powers make raw columns nearly parallel, which ruins X′WX. Here eta = Z γ with Z = X A, and the
coefficients are A γ. A large Z is never stored: it is rebuilt a block of rows at a time.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from mlecore.errors import DataError, NotIdentifiedError
from mlecore.families.base import SMALLEST, Held
from mlecore.formatting import listed, number

_BLOCK_CELLS = 2**16
_STORED_BYTES = 2**25
#: Below this condition number of X′X, its Cholesky factor is as good as a QR decomposition, and far quicker.
_WELL_CONDITIONED = 1e5
#: A column is redundant if the others reproduce it to this fraction of the numbers involved: a few hundred roundings.
_ROUNDING = 5e-14


class Basis:
    """With `names`, redundant columns are refused. With `weights`, Z is orthonormal under them."""

    def __init__(
        self, X: np.ndarray, intercept: bool, names: Sequence[str] = (), weights: np.ndarray | None = None
    ) -> None:
        n, k = X.shape
        self.X, self.intercept = X, intercept
        self.centre = np.zeros(k)
        if intercept:
            self.centre[1:] = X[:, 1:].sum(0) / n if weights is None else weights @ X[:, 1:] / weights.sum()
        size = max(2048, _BLOCK_CELLS // k)
        self._slices = [slice(i, i + size) for i in range(0, n, size)]
        self._before: np.ndarray | None = None
        self._stored: list[np.ndarray] | None = None
        self._store()

        gram = self._gram(weights)
        spreads = np.sqrt(gram.diagonal())
        #: The length of each raw column, which sets the size of its rounding errors.
        self.lengths = np.sqrt(gram.diagonal() + n * self.centre**2)
        try:
            triangle = np.linalg.cholesky(gram).T
            rotation = np.linalg.inv(triangle)
            easy = ((rotation * spreads[:, None]) ** 2).sum() < _WELL_CONDITIONED
        except np.linalg.LinAlgError:
            easy = False
        if not easy:
            triangle = self._triangle(weights)
        if names and not (easy and (spreads > np.maximum(1e-10 * self.lengths, SMALLEST)).all()):
            self._refuse_redundant(triangle, spreads, names)
        if not easy:
            rotation = np.linalg.inv(triangle)
            self._before, self._stored = rotation, None
            self._store()
        self._after = rotation if easy else np.eye(k)

        self.to_coefficients, self.from_coefficients = rotation.copy(), triangle.copy()
        self.to_coefficients[0] -= self.centre @ rotation
        self.from_coefficients += triangle[:, :1] * self.centre

    def times(self, gamma: np.ndarray) -> np.ndarray:
        """Z γ."""
        inner = self._after @ gamma
        pieces = [block @ inner for block in self._blocks()]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def eta(self, coefficients: np.ndarray) -> np.ndarray:
        """X β, free of the rounding that large origins would add row by row."""
        return self.times(self.from_coefficients @ coefficients)

    @cached_property
    def column_totals(self) -> np.ndarray:
        """Z′ 1."""
        return self.project(np.ones(len(self.X)))

    def axes(self, held: Held) -> np.ndarray:
        """Orthonormal directions of γ that leave the held coefficients as they are."""
        if not (indices := self._among_coefficients(held)):
            return np.eye(self.centre.size)
        return np.linalg.qr(self.to_coefficients[indices].T, mode="complete")[0][:, len(indices) :]

    def nearest(self, coefficients: np.ndarray, held: Held) -> tuple[np.ndarray, float]:
        """The coefficients with the held values whose eta is nearest to that of these, and its squared distance."""
        indices = self._among_coefficients(held)
        if not any(misses := [held[i] - coefficients[i] for i in indices]):
            return coefficients, 0.0
        rows = self.to_coefficients[indices]
        if len(indices) == 1:
            move = rows[0] * (misses[0] / (rows[0] @ rows[0]))
        else:
            axes, triangle = np.linalg.qr(rows.T)
            move = axes @ np.linalg.solve(triangle.T, misses)
        return coefficients + self.to_coefficients @ move, float(move @ move)

    def project(self, vector: np.ndarray) -> np.ndarray:
        """Z′ v."""
        return sum(vector[rows] @ block for rows, block in zip(self._slices, self._blocks(), strict=True)) @ self._after

    def gram(self, weights: np.ndarray) -> np.ndarray:
        """Z′ W Z."""
        return self._after.T @ self._gram(weights) @ self._after

    def rows(self, which: np.ndarray) -> np.ndarray:
        """Some rows of Z."""
        centred = self.X[which] - self.centre
        return centred @ (self._after if self._before is None else self._before)

    def least_squares(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients and residuals of an unweighted fit."""
        level = target.sum() / target.size if self.intercept else 0.0
        residuals, gamma = target - level, np.zeros(self.centre.size)
        # Z is orthonormal only up to rounding, so the residuals are fitted again.
        for _ in range(2 if self._before is None else 4):
            change = self.project(residuals)
            residuals, gamma = residuals - self.times(change), gamma + change
        coefficients = self.to_coefficients @ gamma
        coefficients[0] += level
        return coefficients, residuals

    def _among_coefficients(self, held: Held) -> list[int]:
        return [i for i in held if i < self.centre.size]

    def _store(self) -> None:
        if self.X.nbytes <= _STORED_BYTES:
            self._stored = list(self._blocks())

    def _blocks(self) -> Iterable[np.ndarray]:
        if self._stored is not None:
            return self._stored
        centred = (self.X[rows] - self.centre for rows in self._slices)
        return centred if self._before is None else ((self._before.T @ block.T).T for block in centred)

    def _weighted_blocks(self, weights: np.ndarray | None) -> Iterator[np.ndarray]:
        for rows, block in zip(self._slices, self._blocks(), strict=True):
            yield block if weights is None else block * np.sqrt(weights[rows])[:, None]

    def _gram(self, weights: np.ndarray | None) -> np.ndarray:
        return np.asarray(sum(block.T @ block for block in self._weighted_blocks(weights)))

    def _triangle(self, weights: np.ndarray | None) -> np.ndarray:
        triangle = np.zeros((self.centre.size,) * 2)
        for block in self._weighted_blocks(weights):
            triangle = np.linalg.qr(np.vstack([block, triangle]), mode="r")
        return triangle

    def _refuse_redundant(self, triangle: np.ndarray, spreads: np.ndarray, names: Sequence[str]) -> None:
        for j, name in enumerate(names):
            if spreads[j] < SMALLEST and np.ptp(self.X[:, j]) > 0:
                raise DataError(f"{name} varies by less than the limit of {number(SMALLEST)}. Use smaller units.")
            shares = np.abs(np.linalg.solve(triangle[:j, :j], triangle[:j, j]))
            if abs(triangle[j, j]) > _ROUNDING * (self.lengths[j] + shares @ self.lengths[:j]):
                continue
            others = [names[i] for i in range(self.intercept, j) if shares[i] * spreads[i] > 1e-6 * spreads[j]]
            if not self.X[:, j].any():
                cause = "is 0 in every row used (for an interaction: no row has that combination)"
            elif spreads[j] <= _ROUNDING * self.lengths[j] or not others:
                cause = "is the same in every row used, like the intercept"
            else:
                shown = others if len(others) <= 6 else [*others[:5], f"{len(others) - 5} more"]
                cause = f"can be worked out exactly from {listed(shown)}"
            far = others and spreads[j] < 1e-3 * self.lengths[j]
            raise NotIdentifiedError(
                f"{name} {cause}, so the data cannot tell its effect apart. Remove it from the formula"
                + (", or, if it is a power or product of large values, centre them first." if far else "."),
                "collinear",
            )
