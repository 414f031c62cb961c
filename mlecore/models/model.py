"""The one built-in likelihood: Σ weight × term(row, parameters(θ))."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from mlecore.domains import Floats, Traceable, Values
from mlecore.expressions.graph import Node
from mlecore.families import Family
from mlecore.families.base import Point
from mlecore.families.links import Link
from mlecore.families.sample import Sample
from mlecore.models.base import Likelihood
from mlecore.models.coordinates import Coordinates, Plane, places
from mlecore.models.observations import Observations
from mlecore.models.predictors import ByRow, Constant, Fixed, Linear, Predictor
from mlecore.models.terms import Terms, arguments_of, tallied, traced
from mlecore.optimize.newton import Slopes

#: This many terms at a time stay in the processor's cache.
_TERMS_AT_ONCE = 2**14


@dataclass(frozen=True, eq=False)
class Model(Likelihood):
    """A predictor for each parameter of the family. In a sample they are all constant.

    In a regression the first is a formula for the family's centre, and the rest are for its other parameters.
    """

    family: Family
    observations: Observations
    predictors: tuple[Predictor, ...]
    #: A typed model, as it was written.
    text: str = ""

    def __post_init__(self) -> None:
        family, regression = self.family.out_of(self.observations.trials), self.regression
        vars(self).update(
            family=family,
            parameters=tuple(parameter for predictor in self.predictors for parameter in predictor.parameters),
            title=self.text
            or f"{family.title} {f'regression: {regression.formula.text}' if regression else 'distribution'}",
            n=self.observations.n,
            dropped=self.observations.dropped,
        )

    @property
    def y(self) -> Floats:
        return self.observations.y

    @property
    def weights(self) -> Floats:
        return np.ones(self.y.shape[-1]) if self.observations.weights is None else self.observations.weights

    @property
    def regression(self) -> Linear | None:
        """The formula for the centre, if there is one."""
        return first if isinstance(first := self.predictors[0], Linear) and self.family.link else None

    @cached_property
    def varies(self) -> bool:
        """Whether the distribution differs from row to row by more than its trials."""
        return bool(self.by_row)

    @cached_property
    def by_row(self) -> list[ByRow]:
        """The formulas and columns."""
        return [predictor for predictor in self.predictors if isinstance(predictor, ByRow)]

    @cached_property
    def sample(self) -> Sample:
        return tallied(self.family, self.y, self.observations.weights)

    @property
    def links(self) -> tuple[Link, ...]:
        return tuple(predictor.link for predictor in self.predictors)

    @cached_property
    def places(self) -> list[slice]:
        """Where each predictor's parameters lie in theta."""
        return places([len(predictor.parameters) for predictor in self.predictors])

    def label(self, name: str) -> str:
        return self._labels.get(name, name)

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {name: label for p in self.predictors if isinstance(p, Linear) for name, label in p.labels.items()}

    @property
    def fixed(self) -> dict[str, float]:
        """The parameters whose values were given."""
        found = {p.parameter.name: float(p.value) for p in self.predictors if isinstance(p, Fixed)}
        formulas = [p for p in self.predictors if isinstance(p, Linear)]
        return found | {p.name_of(column): value for p in formulas for column, value in p.held.items()}

    @property
    def limits(self) -> list[int]:
        """The positions in theta of the parameters that place a sharp limit, at which the density jumps to 0."""
        return [i for index in self.family.limits for i in range(self.places[index].start, self.places[index].stop)]

    @property
    def located(self) -> list[list[int]]:
        """The positions in theta of the parameters that give each centre."""
        every = range(len(self.parameters))
        return [
            found for group in self.family.locators if (found := [i for at in group for i in every[self.places[at]]])
        ]

    @property
    def is_usual(self) -> bool:
        """Whether it has complete data and the usual link, no submodel, and no parameter fixed but coefficients."""
        first, *others = self.predictors
        is_first_usual = first.link is self.family.link if first.per_row else isinstance(first, Constant)
        return self.observations.complete and is_first_usual and all(isinstance(p, Constant) for p in others)

    @property
    def is_glm(self) -> bool:
        """Whether it is a regression that R's lm or glm would fit as it stands."""
        linear = self.regression
        return bool(
            linear and self.family.is_glm and self.is_usual and self.observations.weights is None and not linear.held
        )

    @property
    def is_sufficient(self) -> bool:
        """Whether a few sums over a sample fix its whole log-likelihood."""
        return self.observations.complete and bool(self.sample.statistics(self.family.statistics))

    @property
    def least_squares(self) -> bool:
        return bool(self.regression and self.family.least_squares and self.is_usual)

    @property
    def term(self) -> Node:
        """An exact row's log-density, in y, trials and the predictors' values."""
        return traced(self.family, self.links, bool(self.regression))

    @cached_property
    def terms(self) -> Terms:
        return self._terms(tuple(index for index, predictor in enumerate(self.predictors) if predictor.per_row))

    def _terms(self, per_row: tuple[int, ...]) -> Terms:
        with np.errstate(all="ignore"):
            return Terms(self.family, self.links, bool(self.regression), self.observations, self.sample, per_row)

    def take(self, rows: np.ndarray, weights: Floats | None) -> Model:
        """The same model for some of the rows, which may repeat, with other weights."""
        predictors = tuple(p.take(rows) if isinstance(p, ByRow) else p for p in self.predictors)
        return Model(self.family, self.observations.take(rows, weights), predictors, self.text)

    def with_values(self, y: Floats) -> Model:
        """The same model for other values, or for one set of them in each row of `y`."""
        return replace(self, observations=replace(self.observations, y=y))

    def inputs(self, theta: ArrayLike) -> list[Values]:
        """Each predictor's value, on the scale of its link."""
        point = np.asarray(theta, dtype=float)
        return [predictor.at(point[place]) for predictor, place in zip(self.predictors, self.places, strict=True)]

    def arguments(self, theta: ArrayLike) -> Point:
        """The family's parameters in each row."""
        return self.from_inputs(self.inputs(theta))

    def typical(self, theta: Floats) -> list[float]:
        """The family's parameters in an average row."""
        inputs = [
            p.average(theta[at]) if isinstance(p, ByRow) else p.at(theta[at])
            for p, at in zip(self.predictors, self.places, strict=True)
        ]
        return [float(value) for value in self.from_inputs(inputs)]

    def from_inputs(self, inputs: Sequence[Traceable]) -> Point:
        return arguments_of(self.family, self.links, bool(self.regression), inputs)

    def are_possible(self, inputs: Sequence[Values]) -> np.ndarray:
        """Where the family has such parameters. A link such as the identity can reach others."""
        return ~np.isnan(sum(0 * np.sign(x) for x in inputs)) & self.family.allows(*self.from_inputs(inputs))

    def loglik(self, theta: ArrayLike) -> float:
        with np.errstate(all="ignore"):
            return float(np.fmax(self.terms(self.inputs(theta))[0], -np.inf))

    def heights(self, points: Floats) -> Floats:
        """The log-likelihood at each row of `points`. The caller silences floating-point warnings."""
        found, stride = np.empty(len(points)), max(1, _TERMS_AT_ONCE // self.y.size)
        for rows in (slice(first, first + stride) for first in range(0, len(points), stride)):
            pairs = zip(self.predictors, self.places, strict=True)
            inputs = [points[rows, at] if isinstance(p, Constant) else p.at(points[rows, at]) for p, at in pairs]
            found[rows] = np.ravel(self.terms(inputs)[0])
        return np.where(found < np.inf, found, -np.inf)

    def loglik_over(self, grid: Sequence[ArrayLike]) -> Floats:
        """A sample's log-likelihood at arrays of its parameters, which broadcast."""
        given = iter(np.asarray(values, dtype=float)[..., None] for values in grid)
        inputs = [p.value if isinstance(p, Fixed) else next(given) for p in self.predictors]
        with np.errstate(all="ignore"):
            return np.fmax(self.terms(inputs)[0], np.full(np.broadcast(*inputs, 0).shape, -np.inf))[..., 0]

    def derivatives(self, theta: ArrayLike) -> Slopes:
        point = np.asarray(theta, dtype=float)
        with np.errstate(all="ignore"):
            coordinates = Coordinates(self.predictors, point, {})
            gradient, hessian = coordinates.objective(self.terms, coordinates.locate(point))[1]()
            for frame, at in zip(coordinates.frames, self.places, strict=True):
                if isinstance(frame, Plane):
                    change = frame.basis.from_coefficients
                    gradient[at], hessian[:, at] = gradient[at] @ change, hessian[:, at] @ change
                    hessian[at] = change.T @ hessian[at]
        return gradient, hessian

    def scores(self, theta: Floats, directions: Floats) -> Floats:
        """Each row's slope along each column of `directions`, times its weight. A row of NaN in them stays still."""
        rows, every = self.y.size, tuple(range(len(self.predictors)))
        inputs = [np.broadcast_to(x, rows) for x in self.inputs(theta)]
        scores = np.zeros((rows, directions.shape[1]))
        with np.errstate(all="ignore"):
            slopes = self._terms(every)(inputs, every)[1:]
        for predictor, place, slope in zip(self.predictors, self.places, slopes, strict=False):
            if (moves := directions[place]).size and not np.isnan(moves).any():
                scores += np.asarray(slope)[:, None] * (predictor.X @ moves if isinstance(predictor, Linear) else moves)
        return scores
