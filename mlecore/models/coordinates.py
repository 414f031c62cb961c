"""The coordinates in which Newton's method climbs, for one set of observations or for many at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import accumulate, combinations_with_replacement, pairwise

import numpy as np

from mlecore.domains import REAL, Floats, Traceable, Values
from mlecore.expressions.tape import Inputs
from mlecore.families.base import Held
from mlecore.models.base import root_inside
from mlecore.models.basis import Basis
from mlecore.models.predictors import Column, Constant, Fixed, Linear, Predictor
from mlecore.models.terms import Terms
from mlecore.optimize.newton import LOOSE, Slopes


def places(sizes: Sequence[int]) -> list[slice]:
    """Where each of several runs lies, when they are put end to end."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


class Line:
    """A constant is its own coordinate. One that is known has none."""

    columns = 1.0

    def __init__(self, predictor: Constant | Fixed | Column, held: Held) -> None:
        self.predictor, self.domains = predictor, [parameter.domain for parameter in predictor.parameters]
        self.is_held, self.to_theta = bool(held or not self.domains), np.ones((len(self.domains),) * 2)

    def theta(self, x: Floats) -> Floats:
        return x

    locate = theta

    def at(self, x: Floats) -> Values:
        return x if x.ndim > 1 else self.predictor.at(x)

    def project(self, slope: Values) -> Floats:
        return slope if isinstance(slope, np.ndarray) else np.array([slope])

    def curvature(self, second: Values, gradient: Floats) -> Floats:
        return self.project(second)[..., None]


class Plane:
    """Moves of the coefficients from `origin` that leave the held ones alone. They move eta along orthonormal axes."""

    is_held = False

    def __init__(self, predictor: Linear, held: Held, origin: Floats, basis: Basis, steered: bool) -> None:
        self.basis, self.origin, self.axes = basis, origin, basis.axes(held)
        self.base, self.to_theta = predictor.at(origin), basis.to_coefficients @ self.axes
        self.domains = [REAL] * self.axes.shape[1]
        self._rough: Floats | None = None
        self._decrement = np.inf if steered and not held and basis is predictor.basis else 0.0

    def theta(self, x: Floats) -> Floats:
        return self.origin + x.dot(self.to_theta.T)

    def locate(self, theta: Floats) -> Floats:
        return (theta - self.origin) @ self.basis.from_coefficients.T @ self.axes

    def moves(self, x: Floats) -> Floats:
        return self.basis.times(x.dot(self.axes.T))

    def at(self, x: Floats) -> Floats:
        return self.base + self.moves(x) if x.ndim > 1 or np.count_nonzero(x) else self.base

    @cached_property
    def columns(self) -> Floats:
        """How each coordinate moves eta, a row for each."""
        return self.moves(np.eye(len(self.domains)))

    def project(self, slopes: Values) -> Floats:
        return self.basis.project(np.asarray(slopes)).dot(self.axes)

    def curvature(self, second: Values, gradient: Floats) -> Floats:
        """While a long fit is making good progress, a rough Z′ W Z steers as well as the exact one."""
        if self._decrement > 1000:
            self._rough = self.basis.rough_gram(np.negative(second))
        if self._rough is not None:
            previous, self._decrement = self._decrement, float(gradient @ np.linalg.solve(self._rough, gradient))
            if 2 * LOOSE < self._decrement < previous / 4:
                return -self._rough
        self._rough, self._decrement = None, 0.0
        return self.basis.gram(np.asarray(second), self.axes)


class Coordinates:
    """x holds each predictor's coordinates in turn. `origin` is a point that has the held values.

    `basis` stands in for that of the first predictor. A climb that is `steered` may be given rough Hessians on the way.
    """

    def __init__(
        self,
        predictors: Sequence[Predictor],
        origin: Floats,
        held: Held,
        basis: Basis | None = None,
        steered: bool = False,
    ) -> None:
        self._in_theta = places([len(predictor.parameters) for predictor in predictors])
        self.frames: list[Line | Plane] = []
        for predictor, place in zip(predictors, self._in_theta, strict=True):
            own = {i - place.start: value for i, value in held.items() if place.start <= i < place.stop}
            if isinstance(predictor, Linear):
                self.frames.append(
                    Plane(
                        predictor, own, origin[place], basis if basis and not self.frames else predictor.basis, steered
                    )
                )
            else:
                self.frames.append(Line(predictor, own))
        self._in_x = places([len(frame.domains) for frame in self.frames])
        self._varied = tuple(index for index, frame in enumerate(self.frames) if not frame.is_held)
        self._varied_in_x = tuple(self._in_x[index].start for index in self._varied)
        self._are_constant = all(isinstance(frame, Line) for frame in self.frames)
        self.domains = [domain for frame in self.frames for domain in frame.domains]
        pairs = zip(self.frames, self._in_x, strict=True)
        self.fixed = [place.start for frame, place in pairs if frame.is_held and frame.domains]

    def theta(self, x: Floats) -> Floats:
        if self._are_constant:
            return x
        return np.concatenate([f.theta(x[..., at]) for f, at in zip(self.frames, self._in_x, strict=True)], -1)

    def locate(self, theta: Floats) -> Floats:
        return np.concatenate([f.locate(theta[..., at]) for f, at in zip(self.frames, self._in_theta, strict=True)], -1)

    @property
    def to_theta(self) -> Floats:
        """The derivatives of theta in x."""
        if self._are_constant:
            return np.eye(len(self.domains))
        matrix = np.zeros((self._in_theta[-1].stop, len(self.domains)))
        for frame, rows, columns in zip(self.frames, self._in_theta, self._in_x, strict=True):
            matrix[rows, columns] = frame.to_theta
        return matrix

    def root(self, information: Floats, edge: np.ndarray) -> Floats:
        """The covariance root of theta, from the information in x. What is on an `edge` gets a row of NaN."""
        inner = root_inside(information, edge)
        inner[edge] = 0
        root = self.to_theta @ inner
        root[edge] = np.nan
        return root

    def inputs(self, x: Floats) -> list[Values]:
        return [frame.at(x[..., place]) for frame, place in zip(self.frames, self._in_x, strict=True)]

    def objective(self, terms: Terms, x: Floats) -> tuple[Traceable, Callable[[], Slopes]]:
        """The log-likelihood, and a function for its gradient and Hessian in x."""
        frames, at = self.frames, self._in_x
        if x.ndim == 1 and self._are_constant:
            return constants_objective(terms, self._varied, self._varied_in_x, x, self.inputs(x))
        value, *derivatives = terms(self.inputs(x), self._varied)

        def slopes() -> Slopes:
            gradient, hessian, found = np.zeros(x.shape), np.zeros((*x.shape, x.shape[-1])), iter(derivatives)
            for j in self._varied:
                gradient[..., at[j]] = frames[j].project(next(found))
            for j, k in combinations_with_replacement(self._varied, 2):
                if j == k:
                    hessian[..., at[j], at[j]] = frames[j].curvature(next(found), gradient[..., at[j]])
                elif isinstance(frames[k], Line):
                    hessian[..., at[j], at[k].start] = hessian[..., at[k].start, at[j]] = frames[j].project(next(found))
                else:
                    mixed = frames[k].project(next(found) * frames[j].columns)
                    hessian[at[j], at[k]], hessian[at[k], at[j]] = mixed, np.atleast_2d(mixed).T
            return gradient, hessian

        return value, slopes


def constants_objective(
    terms: Terms, varied: tuple[int, ...], in_x: tuple[int, ...], x: Floats, inputs: Inputs | None = None
) -> tuple[float, Callable[[], Slopes]]:
    """`Coordinates.objective`, made quick for one sample. The `varied` inputs lie at the places `in_x`."""
    found = np.array([*terms(x if inputs is None else inputs, varied), 0.0])
    in_gradient, in_hessian = _positions(x.size, in_x)
    return float(found[0]), lambda: (found[in_gradient], found[in_hessian])


@cache
def _positions(count: int, varied: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Where the terms' outputs hold each entry of the gradient and the Hessian. The last place holds a 0."""
    gradient, hessian = np.full(count, -1), np.full((count, count), -1)
    gradient[list(varied)] = 1 + np.arange(len(varied))
    for place, (j, k) in enumerate(combinations_with_replacement(varied, 2), 1 + len(varied)):
        hessian[j, k] = hessian[k, j] = place
    return gradient, hessian
