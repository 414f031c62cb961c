"""What fits, intervals and tests need: a likelihood, and apart from it a solver."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from mlecore.domains import Floats, Values
from mlecore.errors import NoMaximumError
from mlecore.families.base import Held, Intervals, Parameter
from mlecore.formatting import listed, number
from mlecore.optimize.newton import Slopes, inverse_root


@dataclass(frozen=True)
class Maximum:
    """A highest point. `root`, if the solver has it, is a matrix L whose L L′ is the covariance of the estimates."""

    theta: Floats
    loglik: float
    root: Floats | None = None
    #: The other peaks that the search met, highest first.
    others: tuple["Maximum", ...] = ()


@dataclass(frozen=True)
class Climb:
    """Where a climb from `start` ended. It is `settled` if nothing more can be gained, though perhaps on no peak."""

    start: Floats
    theta: Floats
    loglik: float
    is_peak: bool = False
    settled: bool = False
    #: Whether it ran into a spike, where the likelihood grows without limit.
    collapsed: bool = False
    root: Floats | None = None


def with_others(best: Maximum | Climb, peaks: Iterable[Maximum | Climb]) -> Maximum:
    """Peaks of one height count once: they are the same peak, or mirror images of it."""
    kept = [best]
    for peak in sorted(peaks, key=lambda peak: -peak.loglik):
        if peak.loglik < kept[-1].loglik - 1e-5 - 1e-11 * abs(peak.loglik):
            kept.append(peak)
    return Maximum(best.theta, best.loglik, best.root, tuple(Maximum(peak.theta, peak.loglik) for peak in kept[1:]))


class Likelihood(ABC):
    """A log-likelihood of `theta`, which holds the parameters in order and in their natural units."""

    parameters: tuple[Parameter, ...]
    title: str
    #: The number of observations, or 0 if it is not known.
    n: int
    dropped = 0

    @abstractmethod
    def loglik(self, theta: ArrayLike) -> float: ...

    @abstractmethod
    def derivatives(self, theta: ArrayLike) -> Slopes: ...

    def score(self, theta: ArrayLike) -> Floats:
        return self.derivatives(theta)[0]

    def hessian(self, theta: ArrayLike) -> Floats:
        return self.derivatives(theta)[1]

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    def label(self, name: str) -> str:
        """A parameter's name as a reader sees it."""
        return name

    def on_edge(self, theta: Floats) -> NDArray[np.bool_]:
        """Which parameters are at an end of their domain."""
        return np.array([not p.domain.lower < x < p.domain.upper for p, x in zip(self.parameters, theta, strict=True)])


class Solver(ABC):
    model: Likelihood
    #: Whether a climb from a nearby point can miss the highest peak, so that `maximise` must look further.
    several_peaks = False
    #: Whether a profile's ridge can run into a spike or off to infinity, where no held fit settles.
    ridges_may_end = False
    #: Whether `exact_intervals` exist and are the best there are.
    prefers_exact = False

    @abstractmethod
    def maximise(self, held: Held | None = None, start: Floats | None = None) -> Maximum:
        """The highest point, with some parameters held. `start` is one more point to try."""

    @abstractmethod
    def climb(self, start: Floats, held: Held) -> Maximum | None:
        """The peak that is reached from `start`, or None. The caller silences floating-point warnings."""

    def best(self, peaks: Iterable[Maximum | None], held: Held) -> Maximum:
        """The highest of `peaks`; among equals, one on an edge, since the others are only creeping towards it."""
        found = [peak for peak in peaks if peak is not None]
        if not found:
            holding = [f"{self.model.names[i]} held at {number(value)}" for i, value in held.items()]
            raise NoMaximumError(
                f"No maximum could be verified{f' with {listed(holding)}' if held else ''}: the search never settled. "
                "Look for extreme values in the data, or try a simpler model."
            )
        if len(found) == 1:
            return found[0]
        best = max(found, key=lambda peak: peak.loglik + 1e-11 * self.model.on_edge(peak.theta).sum())
        return best if held else with_others(best, found)

    def maximise_near(self, start: Floats, held: Held) -> Maximum:
        """For one of many like samples, whose maximum is expected near `start`."""
        return self.maximise(held)

    def peak_from(self, start: Floats) -> Maximum | None:
        """The verified peak above `start`, with its covariance if that comes free; or None."""
        return self.climb(start, {})

    def covariance_root(self, theta: Floats) -> Floats:
        """L such that L L′ inverts the observed information. A parameter on an edge gets a row of NaN."""
        return root_inside(-self.model.hessian(theta), self.model.on_edge(theta))

    def exact_intervals(self, theta: Floats, tail: Values) -> Intervals | None:
        """A (lower, upper) for each parameter that leaves probability `tail` on each side, if there is a formula."""
        return None

    def degrees_of_freedom(self, index: int) -> int:
        """Of the χ² distribution that twice the drop has, when one parameter is held at its true value."""
        return 1

    def multiplier(self, tail: Values) -> Values:
        """How many standard errors the interval for a fitted mean reaches on each side."""
        return -ndtri(tail)

    def remarks(self, theta: Floats) -> list[str]:
        """What a reader of the fit at `theta` should be told."""
        return []


def with_held(theta: Floats | Sequence[Values], held: Held) -> Floats:
    point = np.array(theta, dtype=float)
    for i, value in held.items():
        point[..., i] = value
    return point


def root_inside(information: Floats, edge: NDArray[np.bool_]) -> Floats:
    """The inverse root of `information` among the parameters that are not on an `edge`."""
    if not edge.any():
        return inverse_root(information)
    root, inside = np.zeros_like(information), np.ix_(~edge, ~edge)
    root[inside] = inverse_root(information[inside])
    root[edge] = np.nan
    return root
