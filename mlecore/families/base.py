"""What every family of distributions provides: its textbook entry, and a start.

All else here is optional: shortcuts, guards and what a regression needs. Callers silence floating-point warnings.
"""

from __future__ import annotations

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple, Self

import numpy as np

from mlecore.domains import POSITIVE, REAL, Domain, Floats, Shape, Traceable, Values
from mlecore.errors import DataError, NoMaximumError
from mlecore.families.links import Link
from mlecore.families.sample import Sample
from mlecore.families.special import choose
from mlecore.families.tails import count_quantile, first_float, log1mexp
from mlecore.formatting import listed, number

Point = tuple[Values, ...]
Held = Mapping[int, float]
"""Values at which parameters are kept, by their positions."""
Intervals = Sequence[tuple[Values, Values]]
Rows = Sequence[int] | np.ndarray | None
"""Each value's position in the user's data, from 0."""

# Beyond these, a variance or a curvature no longer fits in a float.
LARGEST = 1e100
SMALLEST = 1e-100
LARGEST_COUNT = 2.0**53
#: A range with less than this share of either tail is integrated, since the tails' difference would lose its digits.
_NARROW = 3e-3


@dataclass(frozen=True)
class Parameter:
    name: str
    symbol: str
    latex: str
    meaning: str
    domain: Domain = REAL
    example: float = 0.0
    #: For an angle, the distance after which it means the same again.
    period: float = math.inf


LOCATION_AND_SCALE = (
    Parameter("location", "μ", r"\mu", "centre", REAL, 10),
    Parameter("scale", "s", "s", "scale", POSITIVE, 2),
)


class Recipe(NamedTuple):
    """Lines for the exported scripts. They define `estimates`, and any other `figures`."""

    python: str
    r: str
    figures: tuple[str, ...] = ("se",)


class Family(ABC):
    name: str
    title: str
    #: The title as it is written inside a sentence.
    adjective: str
    parameters: tuple[Parameter, ...]
    support: Domain = REAL
    latex: str
    #: The log-density in SciPy and in R, with a {slot} for y and for each parameter.
    scipy: str
    r: str
    #: The log cdf and log survival, under "scipy" or "r". One call of a ready-made density implies its own tails;
    #: with neither, a script integrates or sums the density.
    script_tails: Mapping[str, tuple[str, str]] = MappingProxyType({})
    #: The families that this one contains, and whether each lies on the edge of its parameter space.
    special_cases: Mapping[str, bool] = MappingProxyType({})
    needs_trials = False
    trials: Values = 1.0

    # Each takes the parameters in order, so the signatures differ from family to family.
    # They are traced for their derivatives and for the browser, and need hold only within `support`.
    log_density: Callable[..., Values]
    #: log P(Y ≤ y) and log P(Y > y), each accurate far into its own tail.
    log_cdf: Callable[..., Traceable]
    log_survival: Callable[..., Traceable]
    mean: Callable[..., Values]
    variance: Callable[..., Values]

    #: Whether the app lists it in its menus and its ranking.
    everyday = False
    #: Whether exactly 0 has a probability of its own, among measurements.
    has_zeros = False
    smooth = True
    #: Whether typed arithmetic, such as max or abs, may put the top on a corner or a cliff that cannot be rounded off.
    has_corners = False
    #: If it is not smooth: the width over which its corners are rounded off, so that Newton's method can close in.
    rounding = 0.0
    #: The positions of any parameters at which the density jumps to 0.
    limits: tuple[int, ...] = ()
    #: Whether `start` is already the maximum.
    closed_form = False
    #: Whether `check_maximum` refuses every complete sample that has no maximum, so that a climb need not be doubted.
    guarded = False
    #: Whether the likelihood can have more than one peak while a parameter is held, and while none is.
    several_peaks = several_free_peaks = False
    #: Whether the likelihood grows without limit when all the values are equal.
    needs_spread = True
    #: Whether exact intervals are the default. Those for counts are conservative, so they are not.
    prefers_exact = False
    #: (sample, tail) -> a (lower, upper) for each parameter that leaves probability `tail` on each side.
    exact_intervals: Callable[..., Intervals] | None = None
    #: (n, *estimates) -> a matrix L with covariance L L′, where inverting the Hessian would not do.
    covariance_root: Callable[..., Sequence[Sequence[Values]]] | None = None
    #: Scripts for a sample, where a search would not do, and for a regression.
    recipe: Recipe | None = None
    regression_recipe: Recipe | None = None

    #: A regression's usual link. Its formula gives the centre, in place of the parameter at `centre_index`.
    link: Link | None = None
    centre_index = 0
    #: Values of the other parameters at which a regression's coefficients are fitted first.
    pilot: tuple[float, ...] = ()
    least_squares = False
    #: Whether it is normal on some scale, where Student's t gives exact intervals for a new value.
    is_gaussian = False

    def __repr__(self) -> str:
        return f"<{self.title} family>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and (self.name, self.rounding) == (other.name, other.rounding)

    def __hash__(self) -> int:
        return hash(self.name)

    def out_of(self, trials: Traceable) -> Self:
        """The same family with this number of trials, for all rows or for each. One without trials ignores them."""
        if not self.needs_trials:
            return self
        bound = copy.copy(self)
        bound.trials = trials
        return bound

    def rounded(self, width: float) -> Self:
        """The same family with its corners rounded off, over `width` of its scale."""
        smooth = copy.copy(self)
        smooth.rounding = width
        return smooth

    def edges_at(self, inner: Family, in_regression: bool = False) -> float | None:
        """How many parameters are on an edge where this family is `inner`; None if it never is."""
        return 0 if inner == self else self.special_cases.get(inner.name)

    @property
    def plain(self) -> Family:
        """The family itself, or the one whose parameters a typed model gives."""
        return self

    def arguments(self, *parameters: Traceable) -> Point:
        """The parameters of `plain`."""
        return parameters

    @property
    def discrete(self) -> bool:
        return self.support.whole

    @property
    def is_circular(self) -> bool:
        return self.parameters[0].period < math.inf

    @property
    def largest(self) -> Values:
        """The upper end of the support."""
        return self.trials if self.needs_trials else self.support.upper

    @property
    def searched(self) -> tuple[Parameter, ...]:
        """The parameters, with the domains over which a fit looks for the maximum."""
        return self.parameters

    def allows(self, *parameters: Traceable) -> Traceable:
        """Whether there is a distribution with these parameters, or on their edge."""
        pairs = zip(self.parameters, parameters, strict=True)
        return np.all(np.broadcast_arrays(*((x >= p.domain.lower) & (x <= p.domain.upper) for p, x in pairs)), 0)

    def logpdf(self, y: Traceable, *parameters: Traceable) -> Traceable:
        """The log-density or log-probability of any y."""
        if not self.support.bounded:
            return self.log_density(y, *parameters)
        possible = self.support.holds(y) & (y <= self.largest) if self.needs_trials else self.support.holds(y)
        return np.where(possible, self.log_density(y, *parameters), -np.inf)

    def log_tail(self, y: Traceable, *parameters: Traceable, above: bool = False) -> Traceable:
        """log P(Y ≤ y), or if `above` log P(Y > y), for any y."""
        y, lowest = np.floor(y) if self.discrete else np.add(y, 0.0), self.support.lower
        before = y < lowest if self.discrete or self.has_zeros else y <= lowest
        first, last = (0.0, -np.inf) if above else (-np.inf, 0.0)
        inside = (self.log_survival if above else self.log_cdf)(y, *parameters)
        return np.where(before, first, np.where(y >= self.largest, last, inside))

    def cdf(self, y: Traceable, *parameters: Values) -> Traceable:
        with np.errstate(all="ignore"):
            return np.exp(self.log_tail(y, *parameters))

    def log_between(self, low: Traceable, high: Traceable, *parameters: Traceable) -> Traceable:
        """log P(low < Y ≤ high), from whichever tail is the smaller. Both ends lie within `support`."""
        below, above = self.log_cdf(high, *parameters), self.log_survival(low, *parameters)
        tail: Traceable = np.where(below < above, below, above)
        beyond: Traceable = np.where(
            below < above, self.log_cdf(low, *parameters), self.log_survival(high, *parameters)
        )
        difference = np.where(tail > -np.inf, tail + log1mexp(beyond - tail), -np.inf)
        if self.discrete or not (self.smooth or self.limits):
            return difference
        # Gauss's rule with two points.
        middle, width = (low + high) / 2, high - low
        left, right = (self.log_density(middle + side * width / math.sqrt(12), *parameters) for side in (-1, 1))
        is_narrow = np.maximum(tail - beyond, np.abs(left - right)) < _NARROW
        return choose(is_narrow, lambda: np.logaddexp(left, right) + np.log(width / 2), lambda: difference)

    def _by_halving(self, q: Values, *parameters: Values) -> Traceable:
        if self.discrete:
            return np.maximum(count_quantile(q, lambda y: self.cdf(y, *parameters), self.largest), self.support.lower)

        def reached(y: Floats) -> np.ndarray:
            return choose(
                np.less(q, 0.5),
                lambda: self.log_tail(y, *parameters) >= np.log(q),
                lambda: self.log_tail(y, *parameters, above=True) <= np.log1p(-q),
            )

        low = np.full(np.broadcast(q, *parameters).shape, self.support.lower, dtype=float)
        with np.errstate(all="ignore"):
            return np.where(np.equal(q, 1), self.largest, first_float(reached, low, self.largest))[()]

    def _by_quantiles(self, rng: np.random.Generator, size: Shape, *parameters: Values) -> Floats:
        return self.quantile(rng.uniform(2.0**-53, 1, size), *parameters)

    #: (q, *parameters) and (rng, size, *parameters). A formula is quicker, where there is one.
    quantile: Callable[..., Traceable] = _by_halving
    sample: Callable[..., Floats] = _by_quantiles

    @abstractmethod
    def start(self, sample: Sample) -> Point:
        """The maximum, or a point from which Newton's method reaches it."""

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        """Every start worth trying for one sample, with some parameters held.

        A parameter that starts on the edge of its domain stays there. A family that is not smooth gives the maximum.
        """
        return [self.start(sample)]

    def statistics(self, sample: Sample) -> dict[str, Values]:
        """Sufficient statistics, if there are any, named as `mean_log_density` takes them."""
        return {}

    def _at_the_mean(self, *parameters: Values, mean: Values, rest: Values = 0.0) -> Values:
        return self.log_density(mean, *parameters) + rest

    #: (*parameters, **statistics) -> the sample's average log-density.
    mean_log_density: Callable[..., Values] = _at_the_mean

    def spike(self, sample: Sample) -> str | None:
        """Words that complete 'the likelihood ...', if it is unbounded somewhere and yet may have a peak elsewhere."""
        return None

    def collapsed(self, sample: Sample, held: Held, *parameters: float) -> bool:
        """Whether a search has run into a spike where the likelihood grows without limit."""
        return False

    def canonical(self, *parameters: float) -> tuple[float, ...]:
        """The usual way to write these parameters, where several give the same distribution."""
        return parameters

    def wrapped(self, y: Floats) -> Floats:
        """Values as they lie in `support`, where several mean the same, as angles do."""
        return y

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        """What a reader of this fit should be told."""
        return []

    def check(self, y: Floats, rows: Rows = None, column: str | None = None) -> None:
        """Refuse values outside the support."""
        lowest, highest, support = y.min(), y.max(), self.support
        is_inside = support.holds(lowest) and support.holds(highest)
        if not is_inside or (self.discrete and (y != np.floor(y)).any()):
            subject = "every value" if column is None else f"every value of {column}"
            rule = f"For the {self.adjective} family {subject} must be {self.support.description}"
            refuse_rows(~support.holds(y), y, rows, rule, self.advice(y))
        limit = LARGEST_COUNT if self.discrete else LARGEST
        if max(highest, -lowest) > limit:
            rule = f"Values may be at most {number(limit)} in size"
            refuse_rows(np.abs(y) > limit, y, rows, rule, "Use larger units.")

    def advice(self, y: Floats) -> str:
        """What to try when `y` strays outside the support."""
        if self.discrete and (y != np.floor(y)).any():
            return "Give the counts themselves rather than rates or averages, or choose a family for measurements."
        return "Correct the data, or choose a family that allows such values."

    def check_maximum(self, sample: Sample) -> None:
        """Refuse a sample whose likelihood has no highest point."""
        if self.discrete:
            return
        lowest, highest = sample.y.min(), sample.y.max()
        if self.needs_spread and lowest == highest:
            cause = f"All {number(sample.n, 10)} values equal {number(lowest, 10)}"
            cause = "There is only one value" if sample.n == 1 else cause
            raise NoMaximumError(
                f"{cause}, so the {self.adjective} likelihood grows without limit as the spread shrinks to 0. "
                "Give at least two different values.",
                "constant",
            )
        if 0 < max(highest, -lowest) < SMALLEST:
            raise DataError(f"All the values are smaller than the limit of {number(SMALLEST)}. Use smaller units.")

    def for_regression(self) -> Family:
        """The family that a regression fits when it is asked for this one."""
        return self

    def check_response(self, y: Floats) -> None:
        """Refuse a regression that was surely meant for another family."""
        return

    @property
    def is_glm(self) -> bool:
        """Whether its usual regression has a solver of its own, and a recipe from statsmodels and R."""
        return self.least_squares or self.regression_recipe is not None

    @property
    def centres(self) -> dict[int, tuple[Link, str]]:
        """Where a formula gives one of a regression's parameters: its usual link, and a pattern for its names."""
        return {0: (self.link, "{}")} if self.link else {}

    @property
    def locators(self) -> list[tuple[int, ...]]:
        """For each centre, the positions of the parameters that give it."""
        return [(index,) for index in self.centres]

    @property
    def others(self) -> tuple[Parameter, ...]:
        """A regression's parameters besides its coefficients."""
        return self.searched[: self.centre_index] + self.searched[self.centre_index + 1 :]

    def from_centre(self, centre: Values, *others: Values) -> Point:
        """The family's own parameters, from a regression's."""
        return *others[: self.centre_index], centre, *others[self.centre_index :]

    def logpdf_at(self, y: Traceable, eta: Traceable, *others: Traceable) -> Traceable:
        """As `logpdf`, in a regression's row whose linear predictor is `eta`."""
        assert self.link
        return self.logpdf(y, *self.from_centre(self.link.inverse(eta), *others))

    def to_centre(self, *parameters: Values) -> Point:
        index = self.centre_index
        return parameters[index], *parameters[:index], *parameters[index + 1 :]

    def guess_rows(self, y: Floats) -> tuple[Values, Floats | None]:
        """A guess at each row's eta, and its weight (None if all are equal), to be fitted by least squares."""
        assert self.link
        return self.link.forward(y), None

    def start_around(self, y: Floats, eta: Floats) -> Point:
        """The best amount to add to every eta, and a start for the other parameters: those that fit what eta leaves."""
        assert self.link
        residuals = self.link.inverse(self.guess_rows(y)[0] - eta)
        centre, *others = self.to_centre(*self.start(Sample.of(np.asarray(residuals))))
        return self.link.forward(centre), *others

    def second_start(self, y: Floats, eta: Floats, *others: float) -> tuple[float, ...]:
        """Values of the other parameters from which a regression might reach a higher peak, if there are any."""
        return ()


def refuse_rows(bad: np.ndarray, values: np.ndarray, rows: Rows, rule: str, advice: str) -> None:
    """Raise a DataError that states `rule` and shows the first rows that break it, if any does."""
    if not bad.any():
        return
    where = np.flatnonzero(bad)
    shown = [f"row {(i if rows is None else rows[i]) + 1:,} is {number(values.flat[i], 12)}" for i in where[:3]]
    more = f" ({where.size:,} rows in all)" if where.size > 3 else ""
    raise DataError(f"{rule}, but {listed(shown)}{more}. {advice}", "support")
