"""What fits, intervals and tests need from a likelihood."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecore.errors import NoMaximumError
from mlecore.families.base import Held, Parameter
from mlecore.formatting import listed, number
from mlecore.optimize.newton import LOOSE, TIGHT, Slopes, inverse_root, newton


@dataclass(frozen=True)
class Maximum:
    """A highest point. `root`, if the solver has it, is a matrix L whose L L′ is the covariance of the estimates."""

    theta: np.ndarray
    loglik: float
    root: np.ndarray | None = None


class Model(ABC):
    """A log-likelihood of `theta`, a 1-d array in natural units. Only the three abstract methods must be written."""

    parameters: tuple[Parameter, ...]
    n: Any
    title = "Your likelihood"
    #: Whether a climb from a nearby point can miss the highest peak, so that `starts` must be tried as well.
    several_peaks = False
    #: Whether `exact_intervals` exist and are the best there are.
    prefers_exact = False
    #: The Newton decrement at which a fit stops.
    tolerance = TIGHT

    @abstractmethod
    def loglik(self, theta: Any) -> Any: ...

    @abstractmethod
    def score(self, theta: Any) -> np.ndarray: ...

    @abstractmethod
    def hessian(self, theta: Any) -> np.ndarray: ...

    def derivatives(self, theta: np.ndarray) -> Slopes:
        return self.score(theta), self.hessian(theta)

    def objective(self, theta: np.ndarray) -> tuple[float, Callable[[], Slopes]]:
        """The log-likelihood as the solver takes it."""
        return float(self.loglik(theta)), lambda: self.derivatives(theta)

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    def on_edge(self, theta: np.ndarray) -> np.ndarray:
        """Which parameters are at an end of their domain."""
        return np.array([not p.domain.lower < x < p.domain.upper for p, x in zip(self.parameters, theta, strict=True)])

    def maximise(self, held: Held | None = None, start: np.ndarray | None = None) -> Maximum:
        """The highest point, with the parameters numbered in `held` kept at the given values."""
        held = held or {}
        with np.errstate(all="ignore"):
            starts = ([] if start is None else [start]) + self.starts(held, start)
            return self.best((self.climb(point, held) for point in starts), held)

    def starts(self, held: Held, near: np.ndarray | None) -> list[Any]:
        """Starting points besides `near`. A climb never leaves an edge, so by default: `near`, moved off any edge."""
        if near is None or not (edge := self.on_edge(near)).any():
            return []
        return [np.where(edge, [parameter.domain.from_free(0.0) for parameter in self.parameters], near)]

    def climb(self, start: Any, held: Held) -> Maximum | None:
        """The peak that Newton's method reaches from `start`, or None. The caller silences floating-point warnings."""
        ascent = newton(
            self.objective,
            with_held(start, held),
            [parameter.domain for parameter in self.parameters],
            held,
            tolerance=LOOSE if held else self.tolerance,
            abandon=lambda theta: self.collapsed(theta, held),
        )
        if not ascent.converged:
            return None
        root = None if held or ascent.hessian is None else root_inside(-ascent.hessian, self.on_edge(ascent.x))
        return Maximum(ascent.x, ascent.value, root)

    def collapsed(self, theta: np.ndarray, held: Held) -> bool:
        """Whether a climb has run into a spike where the likelihood grows without limit."""
        return False

    def best(self, peaks: Iterable[Maximum | None], held: Held) -> Maximum:
        """The highest of `peaks`; among equals, one on an edge, since the others are only creeping towards it."""
        found = [peak for peak in peaks if peak is not None]
        if not found:
            holding = [f"{self.names[i]} held at {number(value)}" for i, value in held.items()]
            raise NoMaximumError(
                f"No maximum could be verified{f' with {listed(holding)}' if held else ''}: the search never settled. "
                "Look for extreme values in the data, or try a simpler model."
            )
        if len(found) == 1:
            return found[0]
        return max(found, key=lambda peak: peak.loglik + 1e-11 * self.on_edge(peak.theta).sum())

    def covariance_root(self, theta: np.ndarray) -> np.ndarray:
        """L such that L L′ inverts the observed information. A parameter on an edge gets a row of NaN."""
        return root_inside(-self.hessian(theta), self.on_edge(theta))

    def exact_intervals(self, maximum: Maximum, tail: float) -> Any:
        """A (lower, upper) for each parameter that leaves probability `tail` on each side, or None."""
        return None

    def remarks(self, theta: np.ndarray) -> list[str]:
        """What a reader of the fit at `theta` should be told."""
        return []


def with_held(theta: Any, held: Held) -> np.ndarray:
    theta = np.array(theta, dtype=float)
    for i, value in held.items():
        theta[i] = value
    return theta


def root_inside(information: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """The inverse root of `information` among the parameters that are not on an `edge`."""
    if not edge.any():
        return inverse_root(information)
    root, inside = np.zeros_like(information), np.ix_(~edge, ~edge)
    root[inside] = inverse_root(information[inside])
    root[edge] = np.nan
    return root
