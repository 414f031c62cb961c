"""The search for a regression's maximum, made in orthonormal coordinates."""

import math
from functools import partial
from typing import cast

import numpy as np

from mlecore.domains import Floats
from mlecore.errors import DataError, NoMaximumError, NotIdentifiedError
from mlecore.families.base import SMALLEST, Held
from mlecore.formatting import listed, number
from mlecore.models.base import Maximum, Solver, with_held
from mlecore.models.basis import Basis
from mlecore.models.coordinates import Coordinates, Plane
from mlecore.models.model import Model
from mlecore.models.predictors import Linear
from mlecore.models.separation import Separation
from mlecore.optimize.newton import LOOSE, TIGHT, Ascent, eigenvalues, newton

_ATTEMPTS = 10
_LARGE = 2**21


class RegressionSolver(Solver):
    model: Model

    def __init__(self, model: Model, linear: Linear) -> None:
        self.model, self.family, self.linear, self.k = model, model.family, linear, linear.k
        self.several_peaks = self.family.several_peaks

    def maximise(self, held: Held | None = None, start: Floats | None = None) -> Maximum:
        """All parameters together; or first the coefficients, where the family asks for that or the climb fails."""
        held, k, family, y = held or {}, self.k, self.family, self.model.y
        with np.errstate(all="ignore"):
            separation = Separation(self.model, self.linear) if family.discrete and not held else None
            if separation:
                separation.refuse_pure_groups()
            peaks = [] if start is None else [self.climb(start, held)]
            guess = self._first_guess(held)
            if family.others and not (family.pilot or held) and (peak := self.climb(guess, held)):
                return peak
            pilot_held = dict(enumerate(family.pilot or guess[k:], k)) | dict(held)
            pilot = self._search(guess, pilot_held, precise=not pilot_held, separation=separation)
            if all(index in held for index in range(k, len(guess))):
                return self.best([*peaks, pilot], held)
            eta = self.linear.at(near := guess if pilot is None else pilot.theta)
            starts = [np.array([*near[:k], *family.start_around(y, eta)[1:]])]
            if others := family.second_start(y, eta, *starts[0][k:]):
                rival = self.climb(guess, dict(enumerate(others, k)) | dict(held))
                starts += [rival.theta] if rival else []
            return self.best([*peaks, *(self.climb(point, held) for point in starts)], held)

    def climb(self, start: Floats, held: Held) -> Maximum | None:
        return self._search(start, held, precise=not held)

    def remarks(self, theta: Floats) -> list[str]:
        return self.family.remarks(self.model.sample, *self.model.typical(theta))

    def scatter_about(self, target: Floats) -> tuple[Floats, Floats]:
        """The least-squares coefficients and residuals of `target`, unless the residuals are only rounding."""
        linear, n = self.linear, self.model.n
        coefficients, residuals = linear.basis.least_squares(
            target if linear.offset is None else target - linear.offset
        )
        size = np.linalg.norm(target) + np.abs(coefficients) @ linear.basis.lengths
        size += math.sqrt(n) * linear.link.domain.bounded
        if n > self.k and np.linalg.norm(residuals) > 1e-15 * size + SMALLEST:
            return coefficients, residuals
        outcome = linear.formula.response.label
        if 0 < np.abs(target).max() < 1e15 * SMALLEST:
            raise DataError(f"{outcome} is smaller than the limit of {number(1e15 * SMALLEST)}. Use smaller units.")
        if np.ptp(self.model.y) == 0 and n > 1:
            cause, advice, topic = f"{outcome} is the same in every row", "Choose a response that varies.", "constant"
        elif n == self.k:
            cause = f"With as many coefficients as rows ({n}), the model fits {outcome} exactly"
            advice, topic = "Use fewer predictors, or add data.", "perfect-fit"
        else:
            cause = f"The model fits {outcome} exactly"
            advice, topic = "Check whether the response was calculated from the predictors.", "perfect-fit"
        raise NoMaximumError(
            f"{cause}, so the likelihood grows without limit as the scatter shrinks to 0. {advice}", topic
        )

    def _first_guess(self, held: Held) -> Floats:
        """Weighted least squares on the link scale, then moved up or down until the fitted means match the data's."""
        basis, (target, weights) = self.linear.basis, self.family.guess_rows(self.model.y)
        plane = Plane(self.linear, held, basis.nearest(np.zeros(self.k), held)[0], basis, steered=False)
        if weights is None:
            move = plane.project(target - plane.base)
        else:
            gram = basis.rough_gram(weights)
            gram = plane.axes.T @ (basis.gram(weights) if gram is None else gram) @ plane.axes
            gram.flat[:: len(gram) + 1] *= 1 + 1e-13
            move = np.linalg.solve(gram, plane.project(weights * (target - plane.base)))
        eta = plane.at(move)
        if not (self.family.discrete or held) and np.linalg.norm(target - eta) < 1e-3 * (
            np.linalg.norm(eta) + self.model.n**0.5
        ):
            self.scatter_about(np.asarray(target))
        shift, *others = self.family.start_around(self.model.y, eta)
        # The move that raises every eta by 1, if the design allows one.
        lift = basis.column_totals @ plane.axes
        if lift @ lift > 0.99 * self.model.n and math.isfinite(shift):
            move += lift * shift
        usable = [x if p.domain.contains(x) else p.example for x, p in zip(others, self.family.others, strict=True)]
        return np.array([*plane.theta(move), *usable])

    def _search(self, start: Floats, held: Held, precise: bool, separation: Separation | None = None) -> Maximum | None:
        """Newton's method; where it ends on a plateau or a narrow ridge, again in coordinates suited to that place.

        The first sign of trouble prompts any test for `separation`. Without `precise`, only the height matters.
        """
        model, linear, k = self.model, self.linear, self.k
        basis, height = linear.basis, -math.inf
        theta = with_held(np.concatenate([basis.nearest(start[:k], held)[0], start[k:]]), held)
        for attempt in range(_ATTEMPTS):
            climb = _Climb(model, linear, basis, theta, held)
            ascent = climb.run(TIGHT if precise or attempt else LOOSE, patient=attempt > 0)
            if not math.isfinite(ascent.value):
                return None
            theta, gain, height = (
                with_held(climb.coordinates.theta(ascent.x), held),
                ascent.value - height,
                ascent.value,
            )
            if ascent.converged and climb.trustworthy(ascent):
                return Maximum(theta, height, climb.root(theta, ascent) if precise else None)
            _, slopes, bends = model.terms(model.inputs(theta), (0,))
            settled = ascent.converged or np.linalg.norm(climb.plane.project(slopes)) < 1e-9
            if not (precise or separation) and abs(gain) < 1e-8 and settled:
                return Maximum(theta, height)
            if separation:
                # On a large design the linear program costs more than further climbs, which usually settle the matter.
                separation.refuse(theta[:k], quick=attempt != (2 if linear.X.size > _LARGE else 0))
            basis, weights = linear.basis, np.negative(bends)
            if (ascent.converged or attempt % 2) and 0 < (heaviest := weights.max()) < math.inf:
                basis = Basis(linear.X, basis.intercept, weights=np.maximum(weights / heaviest, 1e-26))
        if precise and abs(gain) < 1e-8 and not self.several_peaks:
            raise self._too_flat(weights)
        return None

    def _too_flat(self, weights: Floats) -> NotIdentifiedError:
        linear = self.linear
        flattest = linear.basis.to_coefficients @ np.linalg.eigh(linear.basis.gram(weights))[1][:, 0]
        shares = {name: abs(flattest[j]) * linear.X[:, j].std() for j, name in enumerate(linear.names)}
        names = [name for name, share in shares.items() if share >= 0.1 * max(shares.values())]
        return NotIdentifiedError(
            f"The likelihood is flat, to within rounding, as {listed(names[:6])} change{'s' * (len(names) == 1)}, "
            "because the rows that could settle it have extreme fitted values. Check those rows and any offset, or use "
            "fewer terms."
        )


class _Climb:
    """One run of Newton's method from `start`."""

    def __init__(self, model: Model, linear: Linear, basis: Basis, start: Floats, held: Held) -> None:
        self.model, self.linear, self.start = model, linear, start
        self.coordinates = Coordinates(model.predictors, start, held, basis, steered=True)
        self.plane, self.size = cast(Plane, self.coordinates.frames[0]), len(self.coordinates.frames[0].domains)

    def run(self, tolerance: float, patient: bool) -> Ascent:
        return newton(
            partial(self.coordinates.objective, self.model.terms),
            np.concatenate([np.zeros(self.size), self.start[self.linear.k :]]),
            self.coordinates.domains,
            self.coordinates.fixed,
            tolerance=tolerance,
            max_steps=100 if patient and self.linear.X.size <= _LARGE else 20,
            radius=100 * math.sqrt(self.model.n),
            negligible=self._negligible,
            restless=self._restless if patient else None,
        )

    def trustworthy(self, ascent: Ascent) -> bool:
        """Whether the climb ended on a peak rather than a plateau, with curvature even enough to survive rounding."""
        if ascent.hessian is None or not self.size:
            return True
        curvatures = eigenvalues(-ascent.hessian[: self.size, : self.size])
        return curvatures[0] > 1e-8 * curvatures[-1] and not self._restless(ascent.x, ascent.step)

    def root(self, theta: Floats, ascent: Ascent) -> Floats:
        assert ascent.hessian is not None
        return self.coordinates.root(-ascent.hessian, self.model.on_edge(theta))

    def _negligible(self, step: Floats) -> bool:
        """Whether the step is too small to change any row's weight, and so the standard errors, in the fifth digit."""
        return bool(np.abs(step[self.size :]).sum() < 1e-6 and np.abs(self.plane.moves(step[: self.size])).max() < 2e-5)

    def _restless(self, x: Floats, step: Floats) -> bool:
        """Whether the next step would still move some row. Under separation it always does, by about 1."""
        if self.plane.basis is self.linear.basis and step @ step < 1e-4:
            return False
        allowed = 0.01 + 1e-6 * np.abs(self.plane.at(x[: self.size]))
        return bool((np.abs(self.plane.moves(step[: self.size])) > allowed).any())
