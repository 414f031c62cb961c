"""A likelihood that the user writes, known only by its values."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from mlecore.errors import DataError, LikelihoodError, NoMaximumError
from mlecore.families.base import Held, Parameter
from mlecore.formatting import listed, number
from mlecore.models.base import Likelihood, Maximum, Solver, with_held
from mlecore.optimize.differences import BEND, measure_aligned
from mlecore.optimize.newton import Slopes, inverse_root
from mlecore.optimize.peak import Peak
from mlecore.optimize.probes import moved
from mlecore.optimize.search import refit, search

# A second difference of 4 spans two standard errors each way.
_BROAD_BEND = 4.0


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
            return -np.asarray(self.called(theta), dtype=float).item()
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


class FunctionSolver(Solver):
    """Making it finds the maximum, `top`, from `start` by `method`."""

    model: Function

    def __init__(self, model: Function, start: np.ndarray, method: str) -> None:
        self.model = model
        self._check_start(start)
        self._peak = peak = search(model.height, start, model.domains, model.names, method)
        self._cliffs = peak.edge & ~model.on_edge(peak.point)
        with np.errstate(all="ignore"):
            self._check_cliffs(peak.point)
            self.top = Maximum(peak.point, peak.loglik, self._root(peak))

    def maximise(self, held: Held | None = None, start: np.ndarray | None = None) -> Maximum:
        if not held:
            return self.top
        with np.errstate(all="ignore"):
            return self.best([self.climb(self.top.theta if start is None else start, held)], held)

    def climb(self, start: np.ndarray, held: Held) -> Maximum | None:
        free = np.array([index not in held for index in range(len(self.model.parameters))])
        theta = next(filter(lambda point: self.model.height(point) > -math.inf, self._nearby(start, held)), None)
        if theta is None:
            return Maximum(with_held(start, held), -math.inf)
        if not free.any():
            return Maximum(theta, self.model.height(theta))
        domains = [domain for domain, is_free in zip(self.model.domains, free, strict=True) if is_free]
        try:
            peak = refit(lambda part: self.model.height(moved(theta, free, part)), theta[free], domains)
        except LikelihoodError:
            return None
        return Maximum(moved(theta, free, peak.point), peak.loglik)

    def remarks(self, theta: np.ndarray) -> list[str]:
        notes = []
        if self._cliffs.any():
            names = listed(name for name, cliff in zip(self.model.names, self._cliffs, strict=True) if cliff)
            notes.append(f"The maximum is at a cliff: just beyond the estimate of {names} the data are impossible.")
        elif self._peak.shape is None:
            notes.append(
                "The peak is not smooth, so it has no curvature. Any standard errors come from how the log-likelihood "
                "falls over about two of them each way, and are rough. Prefer the profile intervals."
            )
        if self._peak.passed_higher:
            notes.append("The search also met higher values elsewhere, but no peak among them. Try other starts.")
        return notes

    def _nearby(self, start: np.ndarray, held: Held) -> Iterator[np.ndarray]:
        """Starts ever further afield, since holding one parameter can push another off a cliff."""
        yield with_held(start, held)
        yield (point := with_held(self.top.theta, held))
        for size in 10.0 ** np.arange(-6, 4):
            for index in set(range(point.size)) - set(held):
                for sign in (1, -1):
                    yield moved(point, index, point[index] + sign * size * (abs(point[index]) or 1))

    def _place(self, theta: np.ndarray) -> str:
        return listed(f"{name} = {number(x)}" for name, x in zip(self.model.names, theta, strict=True))

    def _check_start(self, start: np.ndarray) -> None:
        """Errors from the function itself are not caught here, so that a bug in it shows as one."""
        with np.errstate(all="ignore"):
            value = np.asarray(self.model.called(start))
        if value.size != 1 or value.dtype.kind not in "iuf":
            found = f"{value.size:,} values: add them up" if value.size > 1 else f"{value.tolist()!r}"
            raise DataError(f"The function must return one number, the negative log-likelihood, but gave {found}.")
        if self.model.loglik(start) == -math.inf:
            raise DataError(
                f"The log-likelihood is not finite at the start, {self._place(start)}. Start where every observation "
                "is possible, check for missing values, and add log-densities in place of taking the log of a product."
            )

    def _check_cliffs(self, theta: np.ndarray) -> None:
        """Impossible data make a true cliff. NaN may only be rounding, and then the edge is no maximum."""
        for index in np.flatnonzero(self._cliffs).tolist():
            step = 1e-9 * abs(theta[index]) + 1e-300
            if any(math.isnan(self.model.value(moved(theta, index, theta[index] + side))) for side in (-step, step)):
                raise NoMaximumError(
                    f"The log-likelihood is still rising at {self._place(theta)}, where it turns into NaN. If "
                    f"{self.model.names[index]} cannot go further, give it bounds. Otherwise the arithmetic has "
                    "overflowed, as it does when no maximum exists.",
                    "unbounded",
                )

    def _root(self, peak: Peak) -> np.ndarray:
        """L such that L L′ is the covariance, with NaN in the rows of parameters that have no standard error."""
        size, inside = peak.point.size, ~peak.edge
        shape = peak.shape
        if shape is None and inside.all():
            shape = measure_aligned(self.model.height, peak.point, _BROAD_BEND, precisely=False)
        root = np.full((size, size), np.nan)
        if shape is not None and inside.any():
            root[inside] = 0
            root[np.ix_(inside, inside)] = shape.steps @ inverse_root(-shape.hessian)
        return root
