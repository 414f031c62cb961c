"""The shortcut for normal errors of one size: least squares gives the maximum, and exact intervals exist."""

import math
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from mlecore.domains import Floats, Values
from mlecore.families.base import Held, Intervals
from mlecore.families.normal import sigma_interval
from mlecore.models.base import Maximum, with_held
from mlecore.models.general_solver import GeneralSolver
from mlecore.models.regression_solver import RegressionSolver


class LeastSquares(RegressionSolver):
    prefers_exact = True

    @cached_property
    def _solution(self) -> tuple[Floats, float]:
        """The coefficients and their residual sum of squares."""
        with np.errstate(all="ignore"):
            coefficients, residuals = self.scatter_about(self.model.y)
        return coefficients, float(residuals @ residuals)

    def maximise(self, held: Held | None = None, start: Floats | None = None) -> Maximum:
        held, k, n, basis = held or {}, self.k, self.model.n, self.linear.basis
        coefficients, added = basis.nearest(self._solution[0], held)
        spread = math.sqrt((self._solution[1] + added) / n)
        sigma = held.get(k, spread)
        loglik = n * self.family.log_density(spread, 0.0, sigma)
        root = np.zeros((k + 1, k + 1))
        root[:k, :k], root[k, k] = sigma * basis.to_coefficients, sigma / math.sqrt(2 * n)
        return Maximum(with_held([*coefficients, sigma], held), float(loglik), None if held else root)

    def climb(self, start: Floats, held: Held) -> Maximum:
        return self.maximise(held)

    def multiplier(self, tail: Values) -> Values:
        return _multiplier(self.model.n, self.k, tail)

    def exact_intervals(self, theta: Floats, tail: Values) -> Intervals:
        return _intervals(theta, self.linear.basis.to_coefficients, self.model.n, tail)


class WeightedLeastSquares(GeneralSolver):
    """Weights and fixed coefficients leave the exact intervals as they are."""

    prefers_exact = True

    def multiplier(self, tail: Values) -> Values:
        return _multiplier(self.model.n, len(self.model.parameters) - 1, tail)

    def exact_intervals(self, theta: Floats, tail: Values) -> Intervals:
        return _intervals(theta, self.covariance_root(theta)[:-1] / theta[-1], self.model.n, tail)


def _multiplier(n: float, k: int, tail: Values) -> Values:
    return -stdtrit(n - k, tail) * math.sqrt(n / (n - k)) if n > k else math.nan


def _intervals(theta: Floats, root: Floats, n: float, tail: Values) -> Intervals:
    """`root` is that of the coefficients' covariance when sigma is 1."""
    *coefficients, sigma = theta.T[..., None] if theta.ndim > 1 else theta
    reaches = [_multiplier(n, len(root), tail) * sigma * np.linalg.norm(row) for row in root]
    ends = [(value - reach, value + reach) for value, reach in zip(coefficients, reaches, strict=True)]
    return [*ends, sigma_interval(sigma, n, n - len(root), tail)]
