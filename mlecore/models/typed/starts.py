"""Where a typed model's climbs begin, with no help from the user or with some."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.errors import LikelihoodError
from mlecore.expressions.derivatives import expanded
from mlecore.expressions.graph import Node
from mlecore.families.density import Density, Y
from mlecore.families.mixture import Mixture
from mlecore.families.typed import Typed
from mlecore.models.model import Model
from mlecore.models.predictors import Column, Constant, Fixed, Linear
from mlecore.models.starts import straightened
from mlecore.models.typed.curve import Curve
from mlecore.models.typed.sizes import Sizes
from mlecore.models.typed.waves import angles, tuned

_DRAWS_PER_UNKNOWN = 48
_MOST_DRAWS = 2000
_REDRAWS, _PATIENCE = 96, 3
#: (the share of the draws that go on, their rounds of least squares)
_HEATS = ((4, 4), (12, 40))
_MOST_STARTS = 4
_FACTORS = 10 ** np.r_[-12:-3, -3:3:0.5, 3:7]


class Starts:
    """The search works with each free unknown as one constant. `given` holds the user's values for some, by name."""

    def __init__(self, model: Model, given: Mapping[str, float]) -> None:
        assert isinstance(model.family, Typed)
        self._model, self._family, self._given = model, model.family, given
        pairs = list(zip(model.family.parameters, model.predictors, strict=True))
        self._unknowns = [parameter for parameter, p in pairs if p.parameters]
        self._data = {parameter.name: p.at(np.empty(0)) for parameter, p in pairs if isinstance(p, Fixed | Column)}
        flat = (Constant(parameter) if isinstance(p, Linear) else p for parameter, p in pairs)
        has_submodels = any(isinstance(p, Linear) for p in model.predictors)
        self._flat = Model(model.family, model.observations, tuple(flat)) if has_submodels else model
        self._values = np.array([given.get(parameter.name, np.nan) for parameter in self._unknowns])
        self._rng = np.random.default_rng(0)

    def from_given(self) -> tuple[Floats, Floats]:
        """The user's values with the best that can be found for the rest: as they are, and after least squares."""
        missing = np.isnan(self._values)
        point = np.where(missing, [p.example for p in self._unknowns], self._values)
        if missing[self._in_curve].any() or (missing.any() and not self._curve):
            draws = self._with_given(self._draws(), 1.0)
            if self._curve:
                point = self._along_curve(draws)[0]
                own = self._in_curve
                draws[:, own] = np.where(missing[own], self._curve.projected(draws[:, own]), draws[:, own])
            as_given = self._screened(draws, 1)[0]
            point = point if self._curve else as_given
        else:
            as_given = point
            if self._curve and self._family.base.least_squares and self._model.observations.complete:
                point = self._along_curve(point[None])[0]
        missing[self._in_curve] = False
        first, second = map(self._widened, self._swept(np.array([as_given, point]), missing))
        return first, second

    def around_given(self) -> list[Floats]:
        """Starts that keep the user's values exactly, such as for a profile."""
        free = np.isnan(self._values)
        return [
            self._widened(point) for point in self._swept(self._screened(self._with_given(self._draws(), 1), 2), free)
        ]

    def searched(self) -> list[Floats]:
        """The most promising of many points, best first."""
        draws, others = self._with_given(self._draws(), 0.3), np.ones(len(self._unknowns), dtype=bool)
        points = np.empty((0, others.size))
        if self._curve:
            others[self._in_curve] = False
            points = self._swept(self._term_by_term(self._along_curve(self._with_waves(draws))), others)
            points = points[np.isfinite(self._flat.heights(points))]
        is_plain = self._model.observations.complete and not isinstance(self._family.base, Mixture)
        if not (len(points) and is_plain and self._family.base.is_glm and others.sum() < 2):
            points = np.r_[points, self._swept(self._screened(draws, _MOST_STARTS), others | True)]
        return [self._widened(point) for point in points]

    def generic(self) -> list[Floats]:
        """A few unremarkable points."""
        return [self._widened(point) for point in self._sizes.draw(self._rng, 6, 0.3)]

    def runaways(self, theta: Floats) -> list[str]:
        """The unknowns that are vastly larger at `theta` than the data suggest."""
        found = dict(zip(self._model.names, np.abs(theta), strict=True))
        sizes = zip(self._unknowns, self._sizes.typical, strict=True)
        return [parameter.name for parameter, size in sizes if found.get(parameter.name, 0) > 1e3 * size]

    @cached_property
    def _target(self) -> Floats:
        """Each row's own guess at the centre."""
        base, y = self._family.base, self._model.y
        assert base.link
        return base.link.inverse(straightened(base, y))

    @cached_property
    def _in_curve(self) -> list[int]:
        centre = self._family.centre
        return [
            i for i, parameter in enumerate(self._unknowns) if centre is not None and parameter.name in centre.variables
        ]

    @cached_property
    def _curve(self) -> Curve | None:
        if not self._in_curve:
            return None
        assert self._family.centre is not None
        unknowns = [self._unknowns[index] for index in self._in_curve]
        return Curve(self._family.centre, unknowns, self._data, self._target, self._model.weights)

    @cached_property
    def _sizes(self) -> Sizes:
        family, base = self._family, self._family.base
        wanted: list[tuple[Node, Values]] = [(graph, np.empty(0)) for graph in family.written]
        if not isinstance(base, Density):
            with suppress(LikelihoodError):
                wanted = list(zip(family.graphs, base.start(replace(self._model.sample)), strict=True))
            if family.centre is not None:
                wanted = [(graph, like) for graph, like in wanted if graph is not family.centre]
                wanted.append((family.centre, self._target))
        return Sizes(wanted, self._unknowns, {**self._data, Y: self._model.y})

    def _draws(self) -> Floats:
        hard = len(self._in_curve) - len(self._curve.linear) if self._curve else len(self._unknowns)
        count = _DRAWS_PER_UNKNOWN * max(hard, 1) ** 2 * (6 if angles(self._family.written) else 1)
        return self._sizes.draw(self._rng, min(count, _MOST_DRAWS))

    def _with_waves(self, draws: Floats) -> Floats:
        assert self._family.centre is not None
        names = [parameter.name for parameter in self._unknowns]
        return np.vstack([draws, *tuned(self._family.centre, names, self._data, self._target, draws)])

    def _term_by_term(self, points: Floats) -> Floats:
        """A sum of several bumps is seldom all right at once, so the best has one term at a time drawn afresh."""
        curve, own = self._curve, self._in_curve
        assert curve and self._family.centre is not None
        terms = expanded(self._family.centre, lambda node: node.function in (np.add, np.subtract))
        members = np.array(
            [[any(p.name in node.variables for node, _ in term) for p in self._unknowns] for term in terms]
        )
        members = members[np.delete(members[:, own], curve.linear, 1).any(1)]
        idle = 0
        for _ in range(4 * len(members) if len(members) > 1 else 0):
            redrawn = members[self._rng.integers(len(members), size=_REDRAWS)]
            tried = np.where(redrawn, self._sizes.draw(self._rng, _REDRAWS), points[0])
            before, points = curve.misses(points[:1, own]), self._along_curve(np.r_[points, tried])
            idle = 0 if curve.misses(points[:1, own]) < 0.999 * before else idle + 1
            if idle == min(_PATIENCE, len(members) - 1):
                break
        return points

    def reproduces(self, centres: Values) -> bool | None:
        """Whether the curve can pass through these values; None if that cannot be told."""
        if self._flat is not self._model or not self._in_curve:
            return None
        vars(self)["_target"] = np.broadcast_to(centres, self._model.y.shape)
        assert self._curve
        ends = self._term_by_term(self._along_curve(self._with_waves(self._draws())))
        return bool(self._curve.misses(ends[:1, self._in_curve])[0] <= 1e-11 * self._curve.spread)

    def _with_given(self, draws: Floats, share: float) -> Floats:
        is_kept = (self._rng.random((len(draws), 1)) < share) & ~np.isnan(self._values)
        return np.where(is_kept, self._values, draws)

    def _along_curve(self, points: Floats) -> Floats:
        """The best distinct ends of least squares from these points. Among equals, the plainest numbers come first."""
        curve, own = self._curve, self._in_curve
        assert curve
        ends = curve.projected(points[:, own])
        misses, places = curve.misses(ends), np.arange(len(points))
        for share, rounds in _HEATS:
            best = np.argsort(misses)[: max(len(points) // share, 8)]
            places, (ends, misses) = places[best], curve.improved(ends[best], misses[best], rounds)
        points = points[places]
        points[:, own] = ends
        if len(points) == 1:
            return points
        misses = np.where(curve.are_steady(ends, misses), misses, np.inf)
        oddness = (np.abs(np.log(np.abs(ends) / self._sizes.typical[own])) + (ends < 0)).sum(1)
        order = np.argsort(misses)
        groups = np.cumsum(np.r_[0, misses[order][1:] > misses[order][:-1] * (1 + 1e-5)])
        return points[
            [min(order[groups == group], key=oddness.__getitem__) for group in np.unique(groups)[:_MOST_STARTS]]
        ]

    def _screened(self, points: Floats, count: int) -> Floats:
        return points[np.argsort(-self._flat.heights(points))[:count]]

    def _swept(self, points: Floats, moved: np.ndarray) -> Floats:
        """Each of the `moved` unknowns in turn takes the best of many sizes."""
        for index in np.flatnonzero(moved).tolist() * min(2, moved.sum()):
            domain = self._unknowns[index].domain
            trials = np.repeat(points[:, None], 1 + _FACTORS.size * (2 - domain.bounded), 1)
            here = points[:, index, None]
            trials[:, 1:, index] = (
                domain.shift(here, np.log(_FACTORS)) if domain.bounded else here * np.r_[_FACTORS, -_FACTORS]
            )
            heights = self._flat.heights(trials.reshape(-1, points.shape[1])).reshape(trials.shape[:2])
            heights[~((trials[..., index] > domain.lower) & (trials[..., index] < domain.upper))] = -np.inf
            points = trials[np.arange(len(points)), heights.argmax(1)]
        return points

    def _widened(self, point: Floats) -> Floats:
        """The model's theta, in which each submodel gives its unknown's value in every row."""
        if self._flat is self._model:
            return point
        free = [predictor for predictor in self._model.predictors if predictor.parameters]
        theta = np.hstack(
            [
                p.nearest(p.link.forward(value)) if isinstance(p, Linear) else value
                for p, value in zip(free, point, strict=True)
            ]
        )
        return np.array(
            [
                self._given.get(name, value) if "." in name else value
                for name, value in zip(self._model.names, theta, strict=True)
            ]
        )
