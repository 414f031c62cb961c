"""One model fitted to many sets of values at once, through the same graph that fits a single one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.errors import LikelihoodError
from mlecore.families.base import Held
from mlecore.models.base import with_held
from mlecore.models.coordinates import Coordinates, Plane
from mlecore.models.model import Model
from mlecore.models.separation import only_gains, pulls_of
from mlecore.models.solvers import solver_for
from mlecore.optimize.batch import Ascents, Objective, inside, inverses, newton_batch

#: Past this many products of two columns, one fit is big enough to gain nothing from a batch.
_MOST_PRODUCTS = 2**20


class Maxima(NamedTuple):
    """A row for each set of values. It is all NaN where there is no maximum, and a standard error is NaN on an edge."""

    theta: Floats
    se: Floats
    loglik: Floats


def together(model: Model, holding: bool = False) -> bool:
    """Whether one climb finds the maximum, so that many can be made at once."""
    family = model.family
    if model.regression:
        return model.is_glm and not family.several_peaks and model.n * model.regression.k**2 <= _MOST_PRODUCTS
    if not (model.is_usual and (family.guarded or family.closed_form)):
        return False
    if holding:
        return family.smooth and not family.several_peaks
    return not family.several_free_peaks and (family.closed_form or model.n > len(model.parameters))


def maximise_each(model: Model, y: Floats, start: Floats, held: Held | None = None) -> Maxima:
    """Fit each row of `y`. `start` is a point near the maxima, or one for each row. Held fits have no `se`."""
    held = held or {}
    start = with_held(np.broadcast_to(start, (len(y), len(model.parameters))), held)
    with np.errstate(all="ignore"):
        if together(model, bool(held)):
            found, settled = _Batch(model.with_values(y), held).maximise(start)
        else:
            found, settled = Maxima(start.copy(), start.copy(), np.empty(len(y))), np.zeros(len(y), dtype=bool)
        for row in np.flatnonzero(~settled):
            found.theta[row], found.se[row], found.loglik[row] = _alone(model.with_values(y[row]), start[row], held)
    return found


def exact_ends(model: Model, y: Floats, theta: Floats, index: int, tails: Floats) -> Floats | None:
    """One parameter's exact intervals, indexed by row, tail and end; None if the model has none."""
    # The intervals depend only on the estimates, of which counts give few distinct ones.
    _, first, same = np.unique(theta, axis=0, return_index=True, return_inverse=True)
    with np.errstate(all="ignore"):
        ends = solver_for(model.with_values(y[first])).exact_intervals(theta[first], tails)
    return None if ends is None else np.stack(np.broadcast_arrays(*ends[index]), -1)[same.ravel()]


def _alone(model: Model, start: Floats, held: Held) -> tuple[Values, Values, float]:
    try:
        model.family.check(model.y)
        peak = (solver := solver_for(model)).maximise_near(start, held)
    except LikelihoodError:
        return np.nan, np.nan, np.nan
    if held:
        return peak.theta, np.nan, peak.loglik
    root = solver.covariance_root(peak.theta) if peak.root is None else peak.root
    return peak.theta, np.linalg.norm(root, axis=1), peak.loglik


class _Batch:
    def __init__(self, model: Model, held: Held) -> None:
        self.model, self.held, linear = model, held, model.regression
        origin = linear.basis.nearest(np.zeros(linear.k), held)[0] if linear else np.empty(0)
        self.coordinates = Coordinates(model.predictors, origin, held)
        self.plane = first if isinstance(first := self.coordinates.frames[0], Plane) else None
        self.size = len(self.plane.domains) if self.plane else 0
        self.pulls = pulls_of(model) if linear and model.family.discrete else None
        self.unbounded = np.zeros(len(model.y), dtype=bool)

    def maximise(self, start: Floats) -> tuple[Maxima, np.ndarray]:
        """The results, and which of them are settled."""
        model, family, coordinates = self.model, self.model.family, self.coordinates
        x, fixed = coordinates.locate(start), coordinates.fixed
        constants = range(self.size, x.shape[1])
        if self.plane and len(fixed) < len(constants):
            x = self._climb(x, constants).x
            others = family.start_around(model.y, self.plane.at(x[:, : self.size]))[1:]
            x = np.c_[x[:, : self.size], _columns(others, len(x))]
        elif not (self.plane or self.held):
            x, fixed = _columns(family.start(model.sample), len(x)), list(constants) * family.closed_form
        ascents = self._climb(x, fixed)
        theta, settled = coordinates.theta(ascents.x), ascents.converged
        se = np.full_like(theta, np.nan)
        if not self.held and family.covariance_root and not self.plane:
            root = [_columns(row, len(x)) for row in family.covariance_root(model.n, *theta.T[..., None])]
            se = np.linalg.norm(np.stack(root, 1), axis=2)
        elif not self.held:
            free, change = inside(ascents.x, coordinates.domains), coordinates.to_theta
            variances = np.einsum("ij,rji->ri", change, inverses(-ascents.hessian, free) @ change.T)
            se = np.sqrt(np.where(free, variances, np.nan))
            settled &= (np.isfinite(se) == free).all(1)
        for parameter, values in zip(model.parameters, theta.T, strict=True):
            settled &= parameter.domain.contains(values)
        if self.plane and self.pulls is not None:
            # On a plateau the decrement is tiny while the next step would still move some row a long way.
            settled &= np.abs(self.plane.moves(ascents.step[:, : self.size])).max(1) < 0.01
        found = Maxima(theta, se, ascents.value)
        for part in found:
            part[self.unbounded] = np.nan
        return found, settled | self.unbounded

    def _climb(self, x: Floats, fixed: Sequence[int]) -> Ascents:
        return newton_batch(self._objective, x, self.coordinates.domains, fixed, self._hopeless)

    def _objective(self, rows: np.ndarray) -> Objective:
        model = self.model if rows.size == len(self.model.y) else self.model.with_values(self.model.y[rows])

        def objective(x: Floats) -> tuple[Floats, Floats, Floats]:
            value, slopes = self.coordinates.objective(model.terms, x)
            return _columns([value], len(x))[:, 0], *slopes()

        return objective

    def _hopeless(self, rows: np.ndarray, step: Floats) -> np.ndarray:
        if self.plane and self.pulls is not None:
            self.unbounded[rows] |= only_gains(self.pulls[rows], self.plane.moves(step[:, : self.size]))
        return self.unbounded[rows]


def _columns(entries: Sequence[Values], count: int) -> Floats:
    """Figures that have a row for each sample, or are the same for all, side by side."""
    return np.hstack([np.broadcast_to(entry, (count, 1)) for entry in entries])
