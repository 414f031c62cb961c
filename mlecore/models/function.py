"""A likelihood that the user writes, known only by its values."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mlecore.families.base import Parameter
from mlecore.models.base import Likelihood
from mlecore.optimize.differences import BEND, measure_aligned
from mlecore.optimize.newton import Slopes


class Function(Likelihood):
    """`nll` takes the parameters by name, and gives the negative log-likelihood."""

    title = "Your likelihood"

    def __init__(self, nll: Callable[..., float], parameters: tuple[Parameter, ...], n: int | None) -> None:
        self.nll, self.parameters, self.n = nll, parameters, n or 0
        self._names, self.domains = self.names, [parameter.domain for parameter in parameters]

    def loglik(self, theta: ArrayLike) -> float:
        with np.errstate(all="ignore"):
            return self.height(np.asarray(theta, dtype=float))

    def derivatives(self, theta: ArrayLike) -> Slopes:
        theta = np.asarray(theta, dtype=float)
        with np.errstate(all="ignore"):
            shape = measure_aligned(self.height, theta, BEND)
        if shape is None:
            return np.full(theta.size, np.nan), np.full((theta.size, theta.size), np.nan)
        inverse = np.linalg.inv(shape.steps)
        return shape.gradient @ inverse, inverse.T @ shape.hessian @ inverse

    def called(self, theta: np.ndarray) -> float:
        return self.nll(**dict(zip(self._names, theta, strict=True)))

    def value(self, theta: np.ndarray) -> float:
        try:
            found = self.called(theta)
            return -float(found) if isinstance(found, float) else -np.asarray(found, dtype=float).item()
        except (ArithmeticError, ValueError):
            # The math module raises where numpy gives NaN.
            return math.nan

    def height(self, theta: np.ndarray) -> float:
        """The log-likelihood; −∞ beyond the bounds and wherever it is not finite."""
        for domain, x in zip(self.domains, theta.tolist(), strict=True):
            if not (domain.lower <= x <= domain.upper and math.isfinite(x)):
                return -math.inf
        value = self.value(theta)
        if math.isnan(value) and (edge := self.on_edge(theta)).any():
            # 0 × log 0 is NaN on a bound, though its limit is fine.
            inward = [
                math.inf if x == domain.lower else -math.inf for domain, x in zip(self.domains, theta, strict=True)
            ]
            value = self.value(np.where(edge, np.nextafter(theta, inward), theta))
        return value if math.isfinite(value) else -math.inf
