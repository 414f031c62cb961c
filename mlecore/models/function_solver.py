"""The highest peak of a likelihood that is known only by its values."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from mlecore.domains import Domain
from mlecore.errors import DataError, LikelihoodError, NoMaximumError, SpikeError
from mlecore.families.base import Held
from mlecore.formatting import listed, number
from mlecore.models.base import Climb, Maximum, Solver, with_held, with_others
from mlecore.models.exploration import explore
from mlecore.models.function import Function
from mlecore.optimize.differences import measure_aligned
from mlecore.optimize.peak import Peak
from mlecore.optimize.probes import moved
from mlecore.optimize.search import ascend, plainer_cause, refit, scout

# A second difference of 4 spans two standard errors each way.
_BROAD_BEND = 4.0
#: Heights that differ by less than this are the same.
_SAME = 1e-4
#: A climb that finds no peak is slow to give up.
_MOST_FAILURES = 2


class FunctionSolver(Solver):
    """Making it finds the maximum, `top`: from `start` by `method`, and then with `search` from elsewhere."""

    model: Function
    ridges_may_end = True

    def __init__(self, model: Function, start: np.ndarray, method: str, search: bool = False) -> None:
        self.model, self._method = model, method
        self._check_start(start)
        #: What each thorough climb ended in, by its height.
        self._ends: dict[float, Peak | LikelihoodError] = {}
        self._known: list[float] = []
        self._highest = -math.inf
        self._start = start
        with np.errstate(all="ignore"):
            first = self._thoroughly(start, model.height)
            if isinstance(failure := self._ends[first.loglik], NoMaximumError):
                failure = plainer_cause(self._forgiving, start, first.theta, model.domains, model.names) or failure
            if isinstance(failure, DataError):
                raise failure
            climbs = explore([first], self._briefly, self._heights, model.domains) if search else [first]
        best = max((found for found in climbs if found.is_peak), key=lambda found: found.loglik, default=None)
        # A peak may stand in for a spike, but not for a ridge or a slope that is higher.
        floor = -math.inf if first.is_peak or isinstance(failure, SpikeError) else first.loglik
        if not best or best.loglik < floor:
            assert isinstance(failure, LikelihoodError)
            raise failure
        self.top = with_others(best, (found for found in climbs if found.is_peak))
        self._highest = max(self._highest, *(found.loglik for found in climbs))

    def peak_from(self, start: np.ndarray) -> Maximum | None:
        if self._forgiving(start) == -math.inf:
            return None
        if (found := self._thoroughly(start, self._forgiving)).is_peak and found.loglik > self.top.loglik:
            self.top = with_others(found, ())
            return self.top
        return None

    def _thoroughly(self, start: np.ndarray, height: Callable[[np.ndarray], float]) -> Climb:
        model, highest = self.model, (-math.inf, start)

        def watched(theta: np.ndarray) -> float:
            nonlocal highest
            if (value := height(theta)) > highest[0]:
                highest = value, theta.copy()
            return value

        try:
            peak = ascend(watched, start, model.domains, model.names, self._method)
            self._check_cliffs(peak)
            self._check_corner(peak, root := self._root(peak))
        except LikelihoodError as error:
            self._ends[level := highest[0] + _SAME] = error
            return Climb(start, highest[1], level, collapsed=isinstance(error, SpikeError))
        self._ends[peak.loglik], self._highest = peak, max(self._highest, highest[0])
        self._known.append(peak.loglik)
        return Climb(start, peak.point, peak.loglik, True, root=root)

    def _briefly(self, start: np.ndarray) -> Climb:
        """Only a climb that may be the highest so far is verified thoroughly."""
        found = scout(self._forgiving, start, self.model.domains, self._known)
        peaks = [height for height, end in self._ends.items() if isinstance(end, Peak)]
        is_highest = found.loglik > max(peaks, default=-math.inf) + _SAME
        if is_highest and (found.shape or len(self._ends) - len(peaks) < _MOST_FAILURES):
            return self._thoroughly(found.point, self._forgiving)
        self._known.append(found.loglik)
        is_lower = found.loglik < max(peaks, default=-math.inf)
        return Climb(start, found.point, found.loglik, is_lower and found.shape is not None)

    def _forgiving(self, theta: np.ndarray) -> float:
        """Far from its start, a function may fail in any way. That only rules the point out."""
        try:
            with np.errstate(invalid="raise" if self._is_clean else "ignore"):
                return self.model.height(theta)
        except Exception:
            return -math.inf

    @cached_property
    def _is_clean(self) -> bool:
        """Whether the start makes no NaN. One made elsewhere then rules a point out, even if pandas' sum skips it."""
        with np.errstate(all="ignore", invalid="raise"):
            return math.isfinite(self.model.value(self._start))

    def _heights(self, points: np.ndarray) -> np.ndarray:
        return np.array([self._forgiving(point) for point in points])

    def maximise(self, held: Held | None = None, start: np.ndarray | None = None) -> Maximum:
        if not held:
            return self.top
        with np.errstate(all="ignore"):
            return self.best([self.climb(self.top.theta if start is None else start, held)], held)

    def climb(self, start: np.ndarray, held: Held) -> Maximum | None:
        free = np.array([index not in held for index in range(len(self.model.parameters))])
        theta = next(filter(lambda point: self.model.height(point) > -math.inf, self._nearby(start, held)), None)
        if theta is None:
            return Maximum(with_held(start, held), -math.inf)
        if not free.any():
            return Maximum(theta, self.model.height(theta))
        domains = [domain for domain, is_free in zip(self.model.domains, free, strict=True) if is_free]
        try:
            peak = refit(lambda part: self.model.height(moved(theta, free, part)), theta[free], domains)
        except LikelihoodError:
            return None
        return Maximum(moved(theta, free, peak.point), peak.loglik)

    def remarks(self, theta: np.ndarray) -> list[str]:
        notes, peak = [], self._ends[self.top.loglik]
        assert isinstance(peak, Peak)
        if (cliffs := peak.edge & ~self.model.on_edge(peak.point)).any():
            names = listed(name for name, cliff in zip(self.model.names, cliffs, strict=True) if cliff)
            notes.append(f"The maximum is at a cliff: just beyond the estimate of {names} the likelihood drops away.")
        elif peak.shape is None:
            notes.append(
                "The peak is not smooth, so it has no curvature. Any standard errors come from how the log-likelihood "
                "falls over about two of them each way, and are rough. Prefer the profile intervals."
            )
        if self._highest > peak.loglik + 10 * _SAME:
            notes.append(
                "This is the highest proper peak found. The search also met higher values, but no peak among them: "
                "look for a spread that can shrink to 0, or a parameter that needs bounds."
            )
        return notes

    def _nearby(self, start: np.ndarray, held: Held) -> Iterator[np.ndarray]:
        """Starts ever further afield, since holding one parameter can push another off a cliff."""
        yield with_held(start, held)
        yield (point := with_held(self.top.theta, held))
        for size in 10.0 ** np.arange(-6, 4):
            for index in set(range(point.size)) - set(held):
                for sign in (1, -1):
                    yield moved(point, index, point[index] + sign * size * (abs(point[index]) or 1))

    def _place(self, theta: np.ndarray) -> str:
        return listed(f"{name} = {number(x)}" for name, x in zip(self.model.names, theta, strict=True))

    def _check_start(self, start: np.ndarray) -> None:
        """Errors from the function itself are not caught here, so that a bug in it shows as one."""
        with np.errstate(all="ignore"):
            value = np.asarray(self.model.called(start))
        if value.size != 1 or value.dtype.kind not in "iuf":
            found = f"{value.size:,} values: add them up" if value.size > 1 else f"{value.tolist()!r}"
            raise DataError(f"The function must return one number, the negative log-likelihood, but gave {found}.")
        if not np.isfinite(value) and self.model.loglik(start) == -math.inf:
            raise DataError(
                f"The log-likelihood is not finite at the start, {self._place(start)}. Start where every observation "
                "is possible, check for missing values, and add log-densities in place of taking the log of a product."
            )

    def _check_cliffs(self, peak: Peak) -> None:
        """Impossible data make a true cliff. NaN may only be rounding, and then the edge is no maximum."""
        theta = peak.point
        for index in np.flatnonzero(peak.edge & ~self.model.on_edge(theta)).tolist():
            step = 1e-9 * abs(theta[index]) + 1e-300
            if any(math.isnan(self.model.value(moved(theta, index, theta[index] + side))) for side in (-step, step)):
                raise NoMaximumError(
                    f"The log-likelihood is still rising at {self._place(theta)}, where it turns into NaN. If "
                    f"{self.model.names[index]} cannot go further, give it bounds. Otherwise the arithmetic has "
                    "overflowed, as it does when no maximum exists.",
                    "unbounded",
                )

    def _check_corner(self, peak: Peak, root: np.ndarray) -> None:
        """Beside a NaN, a corner is only rounding."""
        if peak.shape is None and not peak.edge.any():
            around = peak.point + np.r_[root.T, -root.T]
            inside = (x for x in around if all(map(Domain.holds, self.model.domains, x)))
            if np.isnan(root).any() or any(math.isnan(self.model.value(x)) for x in inside):
                raise NoMaximumError(
                    f"The search ended at {self._place(peak.point)}, beside points where the log-likelihood turns into "
                    "NaN. Give bounds, if a parameter has any. Otherwise the arithmetic has overflowed, as it does "
                    "when no maximum exists.",
                    "unbounded",
                )

    def _root(self, peak: Peak) -> np.ndarray:
        """L such that L L′ is the covariance, with NaN in the rows of parameters that have no standard error."""
        size, inside = peak.point.size, ~peak.edge
        shape = peak.shape
        if shape is None and inside.all():
            shape = measure_aligned(self.model.height, peak.point, _BROAD_BEND, precisely=False)
        root = np.full((size, size), np.nan)
        if shape is not None and inside.any():
            root[inside] = 0
            # Over so wide a span, a lopsided corner may seem to bend upwards in some direction.
            bends, axes = shape.bends
            root[np.ix_(inside, inside)] = shape.steps @ axes / np.sqrt(bends)
        return root
