"""Regression with normal errors, where least squares gives the maximum and exact intervals exist."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import stdtrit

from mlecore.families.base import Held
from mlecore.families.normal import sigma_interval
from mlecore.families.special import LOG_ROOT_2PI
from mlecore.models.base import Maximum, with_held
from mlecore.models.regression import RegressionModel


class LinearModel(RegressionModel):
    prefers_exact = True

    @cached_property
    def _solution(self) -> tuple[np.ndarray, float]:
        """The least-squares coefficients and their residual sum of squares."""
        with np.errstate(all="ignore"):
            coefficients, residuals = self.scatter_about(self.y)
        return coefficients, float(residuals @ residuals)

    def maximise(self, held: Held | None = None, start: np.ndarray | None = None) -> Maximum:
        held, k = held or {}, self.k
        (coefficients, squares), spread = self._solution, self.basis.to_coefficients
        coefficients, added = self.basis.nearest(coefficients, held)
        squares += added
        sigma = held.get(k, math.sqrt(squares / self.n))
        loglik = -self.n * (math.log(sigma) + LOG_ROOT_2PI) - squares / sigma / sigma / 2
        root = np.zeros((k + 1, k + 1))
        root[:k, :k], root[k, k] = sigma * spread, sigma / math.sqrt(2 * self.n)
        return Maximum(with_held([*coefficients, sigma], held), float(loglik), None if held else root)

    def climb(self, start: Any, held: Held) -> Maximum:
        return self.maximise(held)

    def exact_multiplier(self, tail: float) -> float:
        """How many maximum likelihood standard errors a t interval reaches on each side."""
        return float(-stdtrit(self.n - self.k, tail) * math.sqrt(self.n / (self.n - self.k)))

    def exact_intervals(self, maximum: Maximum, tail: float) -> Any:
        coefficients, sigma = maximum.theta[:-1], maximum.theta[-1]
        reach = self.exact_multiplier(tail) * sigma * np.linalg.norm(self.basis.to_coefficients, axis=1)
        ends = zip(coefficients - reach, coefficients + reach, strict=True)
        return [*ends, sigma_interval(sigma, self.n, self.n - self.k, tail)]
