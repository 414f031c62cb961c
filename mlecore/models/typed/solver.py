"""The highest peak of a typed model: a search on some of the rows, and then verified climbs on them all."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from types import MappingProxyType

import numpy as np

from mlecore.domains import Floats
from mlecore.errors import LikelihoodError, NoMaximumError
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import Node, evaluate
from mlecore.families.base import Held
from mlecore.families.density import Density, Y
from mlecore.families.typed import Typed
from mlecore.formatting import listed, number
from mlecore.models.base import Climb, Maximum, with_others
from mlecore.models.causes import cause_of_failure, refuse_hopeless
from mlecore.models.climb import climb
from mlecore.models.exploration import explore
from mlecore.models.function import Function
from mlecore.models.function_solver import FunctionSolver
from mlecore.models.general_solver import GeneralSolver
from mlecore.models.model import Model
from mlecore.models.predictors import Linear
from mlecore.models.typed.starts import Starts
from mlecore.models.typed.totals import check_total
from mlecore.models.typed.waves import angles
from mlecore.optimize.probes import moved
from mlecore.optimize.refusals import unidentified

SECONDS = 20.0
_SECONDS_PER_ROW = 2e-5
_SEARCH_ROWS = 256
_PILOT_ROWS = 2000
#: A peak of some of the rows that is this far below their best is not climbed on them all.
_HOPELESS = 10.0
_SCOUTING_STEPS = 15
_SAME = 1e-6
_GOLDEN = (math.sqrt(5) - 1) / 2


class TypedSolver(GeneralSolver):
    """`given` holds the user's starts, by name. Without `search` there is one climb."""

    family: Typed

    def __init__(
        self,
        model: Model,
        given: Mapping[str, float] = MappingProxyType({}),
        search: bool = True,
        seconds: float = SECONDS,
    ) -> None:
        super().__init__(model)
        self._given, self._search, self._seconds = given, search, seconds + _SECONDS_PER_ROW * model.y.size
        self._deadline, self._met_spike = math.inf, False
        self._at_corner: FunctionSolver | None = None

    def maximise(self, held: Held | None = None, start: Floats | None = None) -> Maximum:
        if held:
            return super().maximise(held, start)
        with np.errstate(all="ignore"):
            refuse_hopeless(self.model)
            starts, climbs = self._climbs()
            best = self._best_peak(climbs)
            if not best or _is_narrow_ridge(best):
                self._refuse_unidentified([*(found.theta for found in climbs), *starts.generic()])
            if not best:
                raise self._cause(starts, climbs)
            if isinstance(base := self.family.base, Density):
                check_total(base, *self.model.arguments(best.theta))
            self._met_spike = any(found.collapsed and found.loglik > best.loglik for found in climbs)
            return with_others(self._in_usual_form(best), (found for found in climbs if found.is_peak))

    def supremum(self) -> float:
        """The greatest height that the search reaches outside a spike, whether or not on a peak."""
        with np.errstate(all="ignore"):
            return max((found.loglik for found in self._climbs()[1] if not found.collapsed), default=math.nan)

    def maximise_near(self, start: Floats, held: Held) -> Maximum:
        return (None if held else self.peak_from(start)) or self.maximise(held, start)

    def peak_from(self, start: Floats) -> Maximum | None:
        found = self._with_corner([self._climb(self.model, start)])[-1]
        return with_others(found, ()) if found.is_peak else None

    def remarks(self, theta: Floats) -> list[str]:
        if not self.family.smooth:
            return super().remarks(theta)
        is_cornered = self._at_corner and np.array_equal(self._at_corner.top.theta, theta)
        remarks = self._at_corner.remarks(theta) if self._at_corner and is_cornered else []
        spike = "This is the highest proper peak found. The likelihood also has a spike, where a spread shrinks to 0."
        return remarks + [f"{spike} That is set aside."] * self._met_spike

    def _climbs(self) -> tuple[Starts, list[Climb]]:
        """A search whose few rows leave the answer in doubt is made again on more."""
        self._deadline, count = time.thread_time() + self._seconds, max(_SEARCH_ROWS, 25 * len(self.model.parameters))
        try:
            starts = Starts(few := self._some_rows(count, quickly=True), self._given)
            climbs = self._once(starts) if self._given or not self._search else []
            while self._search:
                scouts = self._searched(few, starts, climbs if few is self.model else [])
                climbs = scouts if few is self.model else climbs + self._on_all_rows(few, scouts)
                if few.y.size == self.model.y.size or count > _PILOT_ROWS * 4 or self._is_decided(scouts, climbs):
                    break
                starts = Starts(few := self._some_rows(count := 8 * count, quickly=True), self._given)
            return starts, self._with_corner(climbs)
        finally:
            self._deadline = math.inf

    def _is_decided(self, scouts: list[Climb], climbs: list[Climb]) -> bool:
        heights = np.array([found.loglik for found in scouts if not found.collapsed and found.loglik > -math.inf])
        gaps = heights.max(initial=-math.inf) - heights
        has_peak = self.family.has_corners or self._best_peak(climbs)
        return bool(has_peak and not ((gaps > 0.01) & (gaps < _HOPELESS)).any())

    def _cause(self, starts: Starts, climbs: list[Climb]) -> LikelihoodError:
        if (highest := max(climbs, key=lambda found: found.loglik)).collapsed:
            return cause_of_failure(self.model, [highest])
        if highest.loglik == -math.inf or not (names := starts.runaways(highest.theta)):
            return cause_of_failure(self.model, climbs)
        return NoMaximumError(
            f"The search found no peak: the likelihood kept rising as {listed(names)} grew without limit. Try the "
            "simpler model that this approaches, or give bounds. If you know roughly where a peak is, give a start.",
            "unbounded",
        )

    def _some_rows(self, count: int, quickly: bool = False) -> Model:
        """`quickly` takes a typed density's values as exact, since its tails are slow to integrate."""
        model = self.model
        if model.y.size > 2 * count:
            rows = _spread_rows(model.y.size, count)
            # So few rows may lack a level that a submodel needs.
            with suppress(LikelihoodError):
                model = model.take(rows, None if model.observations.weights is None else model.weights[rows])
        if quickly and isinstance(self.family.base, Density) and not model.observations.complete:
            return replace(model, observations=replace(model.observations, censoring=None, truncation=None))
        return model

    def _once(self, starts: Starts) -> list[Climb]:
        """Few rows shorten the way, unless they miss what the start was aimed at."""
        as_given, start = starts.from_given()
        if (pilot := self._some_rows(_PILOT_ROWS)) is not self.model and (found := self._climb(pilot, start)).is_peak:
            start = start if self.model.on_edge(found.theta).any() else found.theta
        found = self._climb(self.model, start)
        is_sure = not self._search and found.is_peak and found.loglik >= self.model.loglik(as_given)
        return [found] if is_sure or np.array_equal(as_given, start) else [found, self._climb(self.model, as_given)]

    def _searched(self, few: Model, starts: Starts, made: list[Climb]) -> list[Climb]:
        climbs = list(made)

        def scouted(start: Floats) -> Climb:
            """Only a climb that is higher than all before it is given its full time."""
            found = self._climb(few, start, _SCOUTING_STEPS)
            is_highest = all(found.loglik > other.loglik - _SAME for other in climbs if not other.collapsed)
            if is_highest and not (found.is_peak or found.collapsed):
                found = replace(self._climb(few, found.theta), start=start)
            climbs.append(found)
            return found

        return explore(
            [*made, *map(scouted, starts.searched())], scouted, few.heights, [p.domain for p in few.parameters]
        )

    def _on_all_rows(self, few: Model, climbs: list[Climb]) -> list[Climb]:
        proper = sorted((found for found in climbs if not found.collapsed), key=lambda found: -found.loglik) or climbs
        starts: list[Floats] = []
        last = math.inf
        for found in proper:
            if proper[0].loglik - _HOPELESS <= found.loglik < last - 1e-3 or not starts:
                is_inside = (found.is_peak or self.family.has_corners) and not few.on_edge(found.theta).any()
                starts.append(found.theta if is_inside else found.start)
                last = found.loglik
        return [self._climb(self.model, start) for start in starts[:6]]

    def _climb(self, model: Model, start: Floats, most_steps: int = 200) -> Climb:
        found = climb(model, start, {}, most_steps=most_steps, deadline=self._deadline)
        if time.thread_time() > self._deadline:
            raise NoMaximumError(
                f"No maximum was found in {number(self._seconds, 2)} seconds. Check the model for a slip, simplify it, "
                "or give a start with search=False."
            )
        if _is_spike(model, found):
            return replace(found, is_peak=False, collapsed=True)
        # Where the arithmetic has lost its digits, the height is only rounding.
        is_noise = not (found.is_peak or self.family.has_corners) and _is_unsteady(model, found)
        return replace(found, loglik=-math.inf) if is_noise else found

    def _canonical(self, theta: Floats) -> Floats:
        """Where it changes nothing, a parameter is made positive, or brought within half a turn of 0."""
        usual, model = super()._canonical(theta), self._some_rows(_SEARCH_ROWS)
        has_turns = self.family.is_circular or bool(angles(self.family.written))
        for index, name in enumerate(model.names):
            turned = usual[index] - 2 * math.pi * np.round(usual[index] / (2 * math.pi)) if has_turns else usual[index]
            for value in {turned, abs(turned)} - {usual[index]} if self._given.get(name, 1) > 0 else ():
                other = moved(usual, index, value)
                usual = other if abs(model.loglik(other) - model.loglik(usual)) < 1e-9 else usual
        return usual

    def _with_corner(self, climbs: list[Climb]) -> list[Climb]:
        """Newton's method cannot settle on a corner or a cliff, so the highest climb may end by values alone."""
        highest = max(climbs, key=lambda found: (not found.collapsed, found.loglik))
        if not self.family.has_corners or self._best_peak(climbs) or highest.loglik == -math.inf:
            return climbs
        model = self.model
        function = Function(lambda **values: -model.loglik(list(values.values())), model.parameters, None)
        with suppress(LikelihoodError):
            self._at_corner = FunctionSolver(function, highest.theta, "newton")
            top = self._at_corner.top
            return [*climbs, Climb(highest.start, top.theta, top.loglik, True, True, root=top.root)]
        return climbs

    def _best_peak(self, climbs: list[Climb]) -> Climb | None:
        """Of mirror images, the first: the one nearest the user's start, or else the plainest."""
        if not (best := super()._best_peak(climbs)):
            return None
        same = (found for found in climbs if found.is_peak and found.loglik >= best.loglik - _SAME)
        return best if self.model.on_edge(best.theta).any() else next(same)

    def _held_starts(self, held: Held, start: Floats | None) -> Iterator[Floats]:
        """A held value can make the nearest start impossible."""
        if start is not None:
            yield start
            if climb(self.model, start, held).settled and not self.model.on_edge(start).any():
                return
        given = {self.model.names[index]: value for index, value in held.items()}
        with suppress(LikelihoodError):
            yield from Starts(self._some_rows(_SEARCH_ROWS), given).around_given()

    def _refuse_unidentified(self, points: Sequence[Floats]) -> None:
        """If at every point some move of the parameters changes nothing that was typed, no data could settle them."""
        model, family, idle = self._some_rows(_PILOT_ROWS), self.family, None
        slopes = [[derivative(graph, p.name) for p in family.unknowns] for graph in family.written]
        for theta in points:
            jacobian = np.vstack([_jacobian(model, theta, row) for row in slopes])
            if np.isfinite(jacobian).all():
                scaled = jacobian / np.abs(jacobian).max(0).clip(1e-300)
                _, sizes, axes = np.linalg.svd(np.r_[scaled, np.zeros((theta.size,) * 2)], full_matrices=False)
                if not (is_null := sizes <= 1e-11 * sizes[0]).any():
                    return
                involved = np.abs(axes[is_null]).max(0) > 1e-4
                idle = involved if idle is None or involved.sum() < idle.sum() else idle
        if idle is not None:
            raise unidentified([name for name, is_idle in zip(model.names, idle, strict=True) if is_idle])


def _spread_rows(size: int, count: int) -> np.ndarray:
    """One row from each of `count` equal stretches. Its place there follows no period that a design could share."""
    steps = np.arange(count)
    return ((steps + steps**2 * _GOLDEN % 1) * (size / count)).astype(np.intp).clip(max=size - 1)


def _jacobian(model: Model, theta: Floats, slopes: Sequence[Node]) -> Floats:
    assert isinstance(model.family, Typed)
    values = {Y: model.y, **dict(zip(model.family.names, model.arguments(theta), strict=True))}
    found = (np.broadcast_to(slope, model.y.shape)[:, None] for slope in evaluate(slopes, values))
    pairs = zip(model.predictors, found, strict=False)
    return np.hstack([slope * p.X[:] if isinstance(p, Linear) else slope for p, slope in pairs if p.parameters])


def _is_narrow_ridge(peak: Climb) -> bool:
    if peak.root is None or not np.isfinite(peak.root).all():
        return True
    return bool(np.linalg.cond(peak.root / np.linalg.norm(peak.root, axis=1, keepdims=True)) > 300)


def _is_unsteady(model: Model, found: Climb) -> bool:
    nudged = found.theta * (1 + 1e-13 * np.arange(1, found.theta.size + 1))
    return abs(model.loglik(nudged) - model.loglik(found.theta)) > 1e-3 + 1e-9 * abs(found.loglik)


def _is_spike(model: Model, found: Climb) -> bool:
    """Whether the density at some value has grown beyond all that the data's precision could justify."""
    if model.family.discrete or not np.isfinite(found.loglik) or not (exact := model.observations.exact).any():
        return False
    size = np.abs(model.y).max() or 1.0
    if found.is_peak:
        return bool(found.loglik / model.n > math.log(1e14 / size))
    logs = np.broadcast_to(model.family.log_density(model.y, *model.arguments(found.theta)), exact.shape)[exact]
    return bool(logs.max() > min(np.median(logs) + 7, math.log(1e14 / size)))
