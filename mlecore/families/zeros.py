"""A family with a probability of its own for 0: extra zeros beside its usual ones, or a hurdle before all else."""

from abc import abstractmethod
from dataclasses import replace
from typing import Self

import numpy as np

from mlecore.domains import Domain, Floats, Shape, Traceable, Values
from mlecore.errors import DataError, NoMaximumError, NotIdentifiedError
from mlecore.families.base import Family, Held, Parameter, Point, Rows
from mlecore.families.sample import Sample
from mlecore.families.tails import log1mexp


class _WithZeros(Family):
    """Above 0 it is `base`, scaled by a factor. Its last parameter is `zero`."""

    kind: str
    meaning: str

    def __init__(self, base: Family) -> None:
        if base.support.lower < 0:
            raise DataError(
                f"{self.kind} is for counts or positive measurements, but the {base.adjective} family has negative "
                "values too. Choose a family such as poisson or gamma."
            )
        self.base, self.name = base, f"{self.kind}({base.name})"
        self.adjective = f"{self.kind.replace('_', '-')} {base.adjective}"
        self.title = self.adjective[0].upper() + self.adjective[1:]
        self._zero = Parameter("zero", "π", r"\pi", self.meaning, Domain(0, 1, lower_closed=True), 0.2)
        self.parameters = (*base.parameters, self._zero)
        self.support, self.has_zeros = replace(base.support, lower=0, lower_closed=True), not base.discrete
        #: Whether `base` gives 0 a probability too.
        self.overlaps = base.discrete and base.support.lower == 0
        self.needs_trials, self.trials, self.rounding = base.needs_trials, base.trials, base.rounding
        self.smooth, self.limits, self.link = base.smooth, base.limits, base.link

    def out_of(self, trials: Traceable) -> Self:
        return type(self)(self.base.out_of(trials)) if self.needs_trials else self

    def rounded(self, width: float) -> Self:
        return type(self)(self.base.rounded(width))

    @property
    def searched(self) -> tuple[Parameter, ...]:
        return *self.base.searched, self._zero

    def edges_at(self, inner: Family, in_regression: bool = False) -> float | None:
        return self.base.edges_at(inner.base) if isinstance(inner, type(self)) else None

    @abstractmethod
    def log_zero(self, *parameters: Values) -> Values: ...

    @abstractmethod
    def log_factor(self, *parameters: Values) -> Values: ...

    def log_density(self, y: Values, *parameters: Values) -> Values:
        positive = self.log_factor(*parameters) + self.base.log_density(y, *parameters[:-1])
        return np.where(y > 0, positive, self.log_zero(*parameters))

    def log_survival(self, y: Values, *parameters: Values) -> Values:
        return self.log_factor(*parameters) + self.base.log_tail(y, *parameters[:-1], above=True)

    def mean(self, *parameters: Values) -> Values:
        return np.exp(self.log_factor(*parameters)) * self.base.mean(*parameters[:-1])

    def variance(self, *parameters: Values) -> Values:
        factor, mean = np.exp(self.log_factor(*parameters)), self.base.mean(*parameters[:-1])
        return factor * (self.base.variance(*parameters[:-1]) + (1 - factor) * mean**2)

    def start(self, sample: Sample) -> Point:
        return self.starts(sample, {})[0]

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        above = self._above_zero(sample)
        share = np.clip(1 - above.n / sample.n, 0.1 / (1 + sample.n), 0.99)
        own = {index: value for index, value in held.items() if index < len(self.base.parameters)}
        return [(*point, self._zero_for(share, point)) for point in self.base.starts(above, own)]

    def _zero_for(self, share: float, point: Point) -> float:
        """A start for `zero`, when this `share` of the values are 0."""
        return share

    def _above_zero(self, sample: Sample) -> Sample:
        """The zeros keep their places, beside any trials, but have no weight."""
        weights = np.where(sample.y > 0, 1.0 if sample.weights is None else sample.weights, 0.0)
        return Sample.of(np.where(sample.y > 0, sample.y, sample.y.max()), weights)

    def collapsed(self, sample: Sample, held: Held, *parameters: float) -> bool:
        return self.base.collapsed(sample, held, *parameters[:-1])

    def check(self, y: Floats, rows: Rows = None, column: str | None = None) -> None:
        super().check(y, rows, column)
        if self.needs_trials:
            self.base.check(y, rows, column)

    def check_maximum(self, sample: Sample) -> None:
        self._refuse_only_zeros(sample.y)
        if not self.discrete:
            self.base.check_maximum(self._above_zero(sample))

    def check_response(self, y: Floats) -> None:
        self._refuse_only_zeros(y)

    def _refuse_only_zeros(self, y: Floats) -> None:
        if self.discrete and np.max(self.largest) == 1:
            raise NotIdentifiedError(
                "With outcomes of only 0 and 1, zeros of two kinds cannot be told apart. Fit the plain family."
            )
        if not y.any():
            raise NoMaximumError(
                f"Every value is 0, so the data say nothing about the {self.base.adjective} part. Give some values "
                "above 0.",
                "zero-counts",
            )

    @property
    def others(self) -> tuple[Parameter, ...]:
        return *self.base.others, self._zero

    def from_centre(self, centre: Values, *others: Values) -> Point:
        return *self.base.from_centre(centre, *others[:-1]), others[-1]

    def to_centre(self, *parameters: Values) -> Point:
        return *self.base.to_centre(*parameters[:-1]), parameters[-1]


class ZeroInflated(_WithZeros):
    kind = "zero_inflated"
    meaning = "probability of an extra zero"

    def edges_at(self, inner: Family, in_regression: bool = False) -> float | None:
        edges = self.base.edges_at(inner)
        return super().edges_at(inner) if edges is None else edges + 1

    def log_zero(self, *parameters: Values) -> Values:
        if not self.overlaps:
            return np.log(parameters[-1])
        return self._with_extra(self.base.log_density(np.float64(0), *parameters[:-1]), parameters[-1])

    def log_factor(self, *parameters: Values) -> Values:
        return np.log(1 - parameters[-1])

    def log_cdf(self, y: Values, *parameters: Values) -> Values:
        return self._with_extra(self.base.log_tail(y, *parameters[:-1]), parameters[-1])

    def _with_extra(self, log_share: Values, zero: Values) -> Values:
        return np.logaddexp(np.log(zero), np.log(1 - zero) + log_share)

    def sample(self, rng: np.random.Generator, size: Shape, *parameters: Values) -> Floats:
        return np.where(rng.random(size) < parameters[-1], 0.0, self.base.sample(rng, size, *parameters[:-1]))

    def _zero_for(self, share: float, point: Point) -> float:
        usual = float(np.mean(np.exp(self.base.logpdf(np.float64(0), *point)))) if self.overlaps else 0.0
        return max(share - usual, share / 4)

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        remarks = self.base.remarks(sample, *estimates[:-1]) if self.discrete else []
        if remarks and estimates[-1] > 0:
            remarks[0] = f"Apart from the extra zeros: {remarks[0][0].lower()}{remarks[0][1:]}"
        if estimates[-1] == 0:
            remarks.append(
                f"There are no more zeros than the {self.base.adjective} family expects, so zero is 0 and the fit is "
                "that family’s own."
            )
        return remarks


class Hurdle(_WithZeros):
    kind = "hurdle"
    meaning = "probability of a zero"

    def edges_at(self, inner: Family, in_regression: bool = False) -> float | None:
        # In a regression, the plain family's chance of a zero changes from row to row, in a way that no hurdle's does.
        edges = None if in_regression and self.overlaps else self.base.edges_at(inner)
        return super().edges_at(inner) if edges is None else edges + (not self.overlaps)

    def log_zero(self, *parameters: Values) -> Values:
        return np.log(parameters[-1])

    def log_factor(self, *parameters: Values) -> Values:
        passed = log1mexp(self.base.log_density(np.float64(0), *parameters[:-1])) if self.overlaps else 0.0
        return np.log(1 - parameters[-1]) - passed

    def log_cdf(self, y: Values, *parameters: Values) -> Values:
        return np.where(y > 0, log1mexp(self.log_survival(y, *parameters)), self.log_zero(*parameters))

    def quantile(self, q: Values, *parameters: Values) -> Values:
        within = 1 - (1 - q) * np.exp(-self.log_factor(*parameters))
        positive = np.maximum(self.base.quantile(np.clip(within, 0, 1), *parameters[:-1]), self.discrete)
        return np.where(np.less_equal(q, parameters[-1]), 0.0, positive)[()]
