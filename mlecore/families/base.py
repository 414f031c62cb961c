"""What every family of distributions provides.

The first half of a family is its textbook entry. The second half is what a fit needs: it reduces the data to a
summary once, and gives the log-likelihood, its derivatives and a starting point from that summary alone. Summaries
reduce over the last axis and broadcast over the others, so one definition fits one sample or 10,000 at a time.
Callers silence floating-point warnings with `np.errstate`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType, SimpleNamespace
from typing import Any

import numpy as np

from mlecore.domains import REAL, Domain
from mlecore.errors import DataError, NoMaximumError
from mlecore.formatting import listed, number

Summary = SimpleNamespace
Point = tuple[Any, ...]
Derivatives = tuple[Sequence[Any], Sequence[Sequence[Any]]]
Held = Mapping[int, float]

# Beyond these, a variance or a curvature no longer fits in a float.
LARGEST = 1e100
SMALLEST = 1e-100
LARGEST_COUNT = 2.0**53


@dataclass(frozen=True)
class Parameter:
    name: str
    symbol: str
    latex: str
    meaning: str
    domain: Domain = REAL
    example: float = 0.0


class Family(ABC):
    name: str
    title: str
    parameters: tuple[Parameter, ...]
    support: Domain = REAL
    latex: str
    scipy: str
    r: str
    needs_trials = False
    smooth = True
    #: Whether `start` is already the maximum.
    closed_form = False
    #: Whether the likelihood, or the likelihood with a parameter held, can have more than one peak.
    several_peaks = False
    #: Whether the likelihood grows without limit when all the values are equal.
    needs_spread = True
    #: Whether exact intervals are the default. Those for counts are conservative, so they are not.
    prefers_exact = False
    #: The families that this one contains, and whether each lies on the edge of its parameter space.
    special_cases: Mapping[str, bool] = MappingProxyType({})

    # Each takes the parameters in order, so the signatures differ from family to family.
    logpdf: Callable[..., Any]
    cdf: Callable[..., Any]
    quantile: Callable[..., Any]
    sample: Callable[..., Any]
    mean: Callable[..., Any]
    variance: Callable[..., Any]
    #: (summary, *parameters) -> the score and the Hessian of the log-likelihood, as a list and a list of lists.
    derivatives: Callable[..., Derivatives]
    #: (summary, *parameters) -> the sum of `logpdf`, rearranged to be quick and to keep its digits.
    loglik: Callable[..., Any]
    #: (summary, tail) -> a (lower, upper) for each parameter that leaves probability `tail` on each side.
    exact_intervals: Callable[..., Sequence[tuple[Any, Any]]] | None = None
    #: (summary, *estimates) -> a matrix L with covariance L L', where inverting the Hessian would not do.
    covariance_root: Callable[..., Any] | None = None

    def __repr__(self) -> str:
        return f"<{self.title} family>"

    @property
    def discrete(self) -> bool:
        return self.support.whole

    @property
    def searched(self) -> tuple[Parameter, ...]:
        """The parameters, with the domains over which a fit looks for the maximum."""
        return self.parameters

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        """Sufficient statistics where they exist; otherwise the values themselves."""
        return Summary(n=y.shape[-1], y=y)

    @abstractmethod
    def start(self, s: Summary) -> Point:
        """The maximum, or a point from which Newton's method reaches it."""

    def starts(self, s: Summary, held: Held) -> list[Point]:
        """Every start worth trying for one sample, with the parameters numbered in `held` kept at those values.

        A parameter that starts on the edge of its domain stays there. A family that is not smooth gives the maximum.
        """
        return [self.start(s)]

    def spike(self, s: Summary) -> str | None:
        """Words that complete 'the likelihood ...', if it is unbounded somewhere and yet may have a peak elsewhere."""
        return None

    def collapsed(self, s: Summary, held: Held, *parameters: float) -> bool:
        """Whether a search has run into a spike where the likelihood grows without limit."""
        return False

    def remarks(self, s: Summary, *estimates: float) -> list[str]:
        """What a reader of this fit should be told."""
        return []

    def check(self, y: Any, *, rows: Any = None, column: str | None = None, **known: Any) -> None:
        """Refuse values outside the support. `rows` holds each value's position in the user's data, from 0."""
        y = np.atleast_1d(np.asarray(y, dtype=float))
        subject = "every value" if column is None else f"every value of {column}"
        rule = f"For the {self.adjective} family {subject} must be {self.support.description}"
        refuse_rows(~self.support.contains(y), y, rows, rule, self.advice(y))
        limit = LARGEST_COUNT if self.discrete else LARGEST
        if y.size and max(y.max(), -y.min()) > limit:
            rule = f"Values may be at most {number(limit)} in size"
            refuse_rows(np.abs(y) > limit, y, rows, rule, "Use larger units.")

    def advice(self, y: np.ndarray) -> str:
        """What to try when `y` strays outside the support."""
        if self.discrete and (y != np.floor(y)).any():
            return "Give the counts themselves rather than rates or averages, or choose a family for measurements."
        return "Correct the data, or choose a family that allows such values."

    def check_maximum(self, y: np.ndarray) -> None:
        """Refuse a sample whose likelihood has no highest point."""
        if self.discrete:
            return
        lowest, highest = y.min(), y.max()
        if self.needs_spread and lowest == highest:
            cause = "There is only one value" if y.size == 1 else f"All {y.size:,} values equal {number(lowest, 10)}"
            raise NoMaximumError(
                f"{cause}, so the {self.adjective} likelihood grows without limit as the spread shrinks to 0. "
                "Give at least two different values.",
                "constant",
            )
        if 0 < max(highest, -lowest) < SMALLEST:
            raise DataError(f"All the values are smaller than the limit of {number(SMALLEST)}. Use smaller units.")

    @property
    def adjective(self) -> str:
        """The title as it is written inside a sentence: a person's name keeps its capital."""
        people = ("Poisson", "Bernoulli", "Weibull", "Student", "Cauchy", "Laplace")
        return self.title if self.title.startswith(people) else self.title.lower()


def refuse_rows(bad: np.ndarray, values: np.ndarray, rows: Any, rule: str, advice: str) -> None:
    """Raise a DataError that states `rule` and shows the first rows that break it, if any does."""
    if not bad.any():
        return
    where = np.flatnonzero(bad)
    shown = [f"row {(i if rows is None else rows[i]) + 1:,} is {number(values.flat[i], 12)}" for i in where[:3]]
    more = f" ({where.size:,} rows in all)" if where.size > 3 else ""
    raise DataError(f"{rule}, but {listed(shown)}{more}. {advice}", "support")


def per_value(parameter: Any) -> np.ndarray:
    """`parameter` with a last axis, along which it meets the observations."""
    return np.asarray(parameter)[..., None]


def average(x: np.ndarray) -> Any:
    """The mean over the last axis, without the overhead that `mean` adds to a small sample."""
    return x.sum(-1) / x.shape[-1]
