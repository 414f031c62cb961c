"""What every regression family provides.

As with the sample families, everything reduces over the last axis (the rows) and broadcasts over the others.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mlecore.families import FAMILIES, Family, Parameter
from mlecore.families.base import Point, Summary, average, per_value


class Terms(NamedTuple):
    """The log-likelihood and its derivatives.

    For each row, `residual` is the first derivative in eta and `weight` is minus the second. If there is an extra
    parameter, `first` and `second` are the derivatives in it, and `cross` is each residual's derivative in it.
    """

    loglik: Any
    residual: Any
    weight: Any
    cross: Any = None
    first: Any = None
    second: Any = None


class Response(ABC):
    name: str
    link_name = "log"
    extra: tuple[Parameter, ...] = ()
    #: Values of the extra parameters at which the coefficients are fitted first.
    pilot: tuple[float, ...] = ()
    #: (summary, eta, *extra) -> Terms
    terms: Callable[..., Terms]
    #: (summary, eta) -> the best amount to add to every eta, where a formula gives it.
    level: Callable[..., Any] | None = None

    @property
    def family(self) -> Family:
        return FAMILIES[self.name]

    def mean(self, eta: Any) -> Any:
        return np.exp(eta)

    def link(self, mean: Any) -> Any:
        return np.log(mean)

    def arguments(self, eta: Any, *extra: Any) -> Point:
        """The parameters of `family` for each row."""
        return self.mean(eta), *extra

    def logpdf(self, y: Any, eta: Any, *extra: Any, **known: Any) -> Any:
        return self.family.logpdf(y, *self.arguments(eta, *extra), **known)

    @abstractmethod
    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        """Whatever `terms` needs that depends on the response alone."""

    @abstractmethod
    def start(self, s: Summary) -> tuple[Any, Any]:
        """A guess at each row's eta, and its weight (None if all are equal), to be fitted by least squares."""

    def extra_starts(self, s: Summary, eta: Any) -> Point:
        """A start for the extra parameters, given the pilot fit's eta."""
        return ()

    def pulls(self, s: Summary) -> np.ndarray | None:
        """+1 or −1 for each row whose likelihood rises for ever as eta goes up or down; 0 where it has a peak."""
        return None


def log_mean_exp(x: np.ndarray) -> Any:
    top = x.max(-1)
    return top + np.log(average(np.exp(x - per_value(top))))
