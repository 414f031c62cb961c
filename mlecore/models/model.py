"""The one built-in likelihood: Σ weight × term(row, parameters(θ))."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from mlecore.domains import Floats, Values
from mlecore.expressions.graph import Node
from mlecore.families import Family
from mlecore.families.base import Point
from mlecore.families.sample import Sample
from mlecore.models.base import Likelihood
from mlecore.models.coordinates import Coordinates, Plane, places
from mlecore.models.observations import Observations
from mlecore.models.predictors import Linear, Predictor
from mlecore.models.terms import Terms, traced
from mlecore.optimize.newton import Slopes


@dataclass(frozen=True, eq=False)
class Model(Likelihood):
    """A predictor for each parameter of the family. In a sample they are all constant.

    In a regression the first is a formula for the family's centre, and the rest are for its other parameters.
    """

    family: Family
    observations: Observations
    predictors: tuple[Predictor, ...]

    def __post_init__(self) -> None:
        family, regression = self.family.out_of(self.observations.trials), self.regression
        vars(self).update(
            family=family,
            parameters=tuple(parameter for predictor in self.predictors for parameter in predictor.parameters),
            title=f"{family.title} {f'regression: {regression.formula.text}' if regression else 'distribution'}",
            n=self.y.shape[-1],
            dropped=self.observations.dropped,
        )

    @property
    def y(self) -> Floats:
        return self.observations.y

    @property
    def regression(self) -> Linear | None:
        """The formula for the centre, if there is one."""
        return first if isinstance(first := self.predictors[0], Linear) else None

    @cached_property
    def sample(self) -> Sample:
        """The values without their order, which lets tied counts share a row."""
        ties_merge = self.family.discrete and not isinstance(self.family.trials, np.ndarray)
        return Sample.tallied(self.y) if ties_merge else Sample.of(self.y)

    @property
    def term(self) -> Node:
        """One row's log-density, in y, trials and the predictors' values."""
        return traced(self.family, tuple(predictor.link for predictor in self.predictors), bool(self.regression))

    @cached_property
    def terms(self) -> Terms:
        per_row = tuple(index for index, predictor in enumerate(self.predictors) if predictor.per_row)
        with np.errstate(all="ignore"):
            return Terms(self.family, self.term, Sample.of(self.y), self.sample, per_row)

    def with_values(self, y: Floats) -> Model:
        """The same model for other values, or for one set of them in each row of `y`."""
        return replace(self, observations=replace(self.observations, y=y))

    def inputs(self, theta: ArrayLike) -> list[Values]:
        """Each predictor's value, on the scale of its link."""
        point, at = np.asarray(theta, dtype=float), places([len(p.parameters) for p in self.predictors])
        return [predictor.at(point[place]) for predictor, place in zip(self.predictors, at, strict=True)]

    def arguments(self, theta: ArrayLike) -> Point:
        """The family's parameters in each row."""
        values = [p.link.inverse(x) for p, x in zip(self.predictors, self.inputs(theta), strict=True)]
        return self.family.from_centre(*values) if self.regression else tuple(values)

    def loglik(self, theta: ArrayLike) -> float:
        with np.errstate(all="ignore"):
            return float(np.fmax(self.terms(self.inputs(theta))[0], -np.inf))

    def loglik_over(self, grid: Sequence[ArrayLike]) -> Floats:
        """A sample's log-likelihood at arrays of its parameters, which broadcast."""
        inputs = [np.asarray(values, dtype=float)[..., None] for values in grid]
        with np.errstate(all="ignore"):
            return np.fmax(self.terms(inputs)[0], np.full(np.broadcast(*inputs, 0).shape, -np.inf))[..., 0]

    def derivatives(self, theta: ArrayLike) -> Slopes:
        point = np.asarray(theta, dtype=float)
        with np.errstate(all="ignore"):
            coordinates = Coordinates(self.predictors, point, {})
            gradient, hessian = coordinates.objective(self.terms, coordinates.locate(point))[1]()
            for frame, at in zip(coordinates.frames, places([len(p.parameters) for p in self.predictors]), strict=True):
                if isinstance(frame, Plane):
                    change = frame.basis.from_coefficients
                    gradient[at], hessian[:, at] = gradient[at] @ change, hessian[:, at] @ change
                    hessian[at] = change.T @ hessian[at]
        return gradient, hessian
