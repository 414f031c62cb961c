"""A design matrix seen in coordinates where its columns are orthonormal.

Years, timestamps and powers make raw columns nearly parallel, which ruins X′WX. Here eta = Z γ with Z = X A, and the
coefficients are A γ. A large Z is never stored: it is rebuilt a block of rows at a time.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from mlecore.errors import DataError, NotIdentifiedError
from mlecore.families.base import SMALLEST, Held
from mlecore.formatting import listed, number
from mlecore.optimize.newton import cholesky, invert_triangle

_NARROW = 14
_EXTENDED_CELLS = 2**17
_LONG = 20_000
#: A prime, so that the rows sampled do not fall in step with a balanced design.
_ROUGH_STRIDE = 17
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
        self._axes: dict[tuple[int, ...], np.ndarray] = {(): np.eye(k)}
        size = 2**16 if k <= _NARROW else 2**13
        self._slices = [slice(i, i + size) for i in range(0, n, size)]
        # Z = (X − centre) · before · after. The rotation comes first only if it is needed to keep X′WX accurate.
        self._before: np.ndarray | None = None
        self._whole: np.ndarray | None = None
        # A long design whose columns already straddle 0 is first tried as it stands, which saves a copy.
        few = X[:: 1 + n // 256, 1:]
        as_it_stands = n >= _LONG and (few.sum(0) ** 2 < 0.9 * len(few) * np.vecdot(few.T, few.T)).all()
        for self._centred in [False] if not intercept else [False, True] if as_it_stands and names else [True]:
            self.centre = np.zeros(k)
            if self._centred:
                totals = (np.ones(n) if weights is None else weights) @ X
                self.centre[1:] = totals[1:] / totals[0]
            self._store()
            gram = self._gram(weights)
            spreads = np.sqrt(gram.diagonal())
            triangle = cholesky(gram)
            rotation = invert_triangle(triangle)
            if easy := ((rotation * spreads[:, None]) ** 2).sum() < _WELL_CONDITIONED:
                break
        #: The length of each raw column, which sets the size of its rounding errors.
        self.lengths = np.sqrt(gram.diagonal() + n * self.centre**2)
        if not easy:
            triangle = self._triangle(weights)
        if names and not (easy and (spreads > np.maximum(1e-10 * self.lengths, SMALLEST)).all()):
            self._refuse_redundant(triangle, spreads, names)
        if not easy:
            self._before = rotation = invert_triangle(triangle)
            self._store()
        self._after = rotation if easy else np.eye(k)

        self.to_coefficients, self.from_coefficients = rotation.copy(), triangle.copy()
        self.to_coefficients[0] -= self.centre @ rotation
        self.from_coefficients += triangle[:, :1] * self.centre

    def times(self, gamma: np.ndarray) -> np.ndarray:
        """Z γ."""
        inner = gamma.dot(self._after.T)
        if self._whole is not None:
            return inner.dot(self._whole.T)
        return np.concatenate([inner @ block.T for block in self._blocks()], -1)

    def eta(self, coefficients: np.ndarray) -> np.ndarray:
        """X β, free of the rounding that large origins would add row by row."""
        return (
            self.times(coefficients @ self.from_coefficients.T)
            if np.count_nonzero(coefficients)
            else np.zeros(len(self.X))
        )

    @cached_property
    def column_totals(self) -> np.ndarray:
        """Z′ 1."""
        return self.project(np.ones(len(self.X)))

    def axes(self, held: Held) -> np.ndarray:
        """Orthonormal directions of γ that leave the held coefficients as they are."""
        if (key := tuple(indices := self._among_coefficients(held))) not in self._axes:
            self._axes[key] = np.linalg.qr(self.to_coefficients[indices].T, mode="complete")[0][:, len(indices) :]
        return self._axes[key]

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
        if self._whole is not None:
            return vector.dot(self._whole).dot(self._after)
        parts = [vector[..., rows] @ block for rows, block in zip(self._slices, self._blocks(), strict=True)]
        return np.sum(parts, axis=0) @ self._after

    def gram(self, weights: np.ndarray, axes: np.ndarray | None = None) -> np.ndarray:
        """Z′ W Z, along `axes` if they are given. There is one for each row of `weights`."""
        turn = self._after if axes is None else self._after.dot(axes)
        if weights.ndim > 1:
            return turn.T @ (weights @ self._products).reshape(len(weights), *self._after.shape) @ turn
        return turn.T.dot(self._gram(weights)).dot(turn)

    def rough_gram(self, weights: np.ndarray) -> np.ndarray | None:
        """Z′ W Z to a few per cent from a sample of a long Z, or None if a sample would not represent it."""
        if self._sample is None or weights.max() > 100 * (mean := weights.sum() / weights.size):
            return None
        # Z′Z is known exactly, so only the weights' departures from their mean need estimating.
        departures = _ROUGH_STRIDE * (weights[::_ROUGH_STRIDE] - mean)
        gram = mean * np.eye(self.centre.size) + (self._sample.T * departures) @ self._sample
        return gram if np.isfinite(gram).all() and np.linalg.eigvalsh(gram)[0] > 0.02 * mean else None

    @cached_property
    def _products(self) -> np.ndarray:
        Z = self._transformed(self.X[:])
        return (Z[:, None] * Z[..., None]).reshape(len(Z), -1)

    @cached_property
    def _sample(self) -> np.ndarray | None:
        if len(self.X) < _LONG:
            return None
        sample = self.rows(slice(None, None, _ROUGH_STRIDE))
        return sample if np.abs(np.linalg.eigvalsh(_ROUGH_STRIDE * sample.T @ sample) - 1).max() < 0.5 else None

    def rows(self, which: np.ndarray | slice) -> np.ndarray:
        """Some rows of Z."""
        return self._transformed(self.X[which]) @ self._after

    def least_squares(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients and residuals of an unweighted fit."""
        level = target.sum() / target.size if self.intercept else 0.0
        residuals, gamma = target - level, np.zeros(self.centre.size)
        # Z is orthonormal only up to rounding, so the residuals are fitted again.
        for _ in range(2 if self._before is None else 4):
            change = self.project(residuals)
            if gamma.any() and change @ change < 1e-24 * (residuals @ residuals):
                break
            residuals, gamma = residuals - self.times(change), gamma + change
        coefficients = self.to_coefficients @ gamma
        coefficients[0] += level
        if self._before is not None and self.X.size <= _EXTENDED_CELLS:
            # Rounding in Z costs a near-parallel design some digits, which extended precision restores.
            X = np.asarray(self.X, np.longdouble)
            pull = (target - X @ coefficients) @ (X - self.centre) @ self._before
            coefficients += self.to_coefficients @ pull.astype(float)
        return coefficients, residuals

    def _among_coefficients(self, held: Held) -> list[int]:
        return [i for i in held if i < self.centre.size]

    def _store(self) -> None:
        untouched = isinstance(self.X, np.ndarray) and not self._centred and self._before is None
        self._whole = self._transformed(self.X[:]) if untouched or self.X.nbytes <= _STORED_BYTES else None

    def _transformed(self, rows: np.ndarray) -> np.ndarray:
        rows = rows - self.centre if self._centred else rows
        return rows if self._before is None else (self._before.T @ rows.T).T

    def _blocks(self) -> Iterator[np.ndarray]:
        for rows in self._slices:
            yield self._transformed(self.X[rows]) if self._whole is None else self._whole[rows]

    def _weighted_blocks(self, weights: np.ndarray | None) -> Iterator[np.ndarray]:
        for rows, block in zip(self._slices, self._blocks(), strict=True):
            yield block if weights is None else block * np.sqrt(weights[rows])[:, None]

    def _gram(self, weights: np.ndarray | None) -> np.ndarray:
        n, k = self.X.shape
        if k > _NARROW or n < _LONG:
            if weights is None or (k > _NARROW and weights.min() >= 0):
                return np.asarray(sum(block.T @ block for block in self._weighted_blocks(weights)))
            if k > _NARROW and weights.max() <= 0:
                return -self._gram(-weights)
            blocks = zip(self._slices, self._blocks(), strict=True)
            return np.asarray(sum((block.T * weights[rows]) @ block for rows, block in blocks))
        # For a long, narrow design, BLAS is quicker a column at a time.
        gram = np.zeros((k, k))
        for rows, block in zip(self._slices, self._blocks(), strict=True):
            for j, column in enumerate(block.T):
                gram[j, j:] += (column if weights is None else column * weights[rows]) @ block[:, j:]
        return gram + np.triu(gram, 1).T

    def _triangle(self, weights: np.ndarray | None) -> np.ndarray:
        triangle = np.zeros((self.centre.size,) * 2)
        for block in self._weighted_blocks(weights):
            triangle = np.asarray(np.linalg.qr(np.vstack([block, triangle]), mode="r"))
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
