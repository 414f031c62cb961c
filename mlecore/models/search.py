"""The search for a regression's maximum, made in orthonormal coordinates."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from mlecore.domains import REAL
from mlecore.errors import NotIdentifiedError
from mlecore.families.base import Held
from mlecore.formatting import listed
from mlecore.models.base import Maximum, root_inside, with_held
from mlecore.models.basis import Basis
from mlecore.models.responses import Terms
from mlecore.models.separation import refuse_separation
from mlecore.optimize.newton import LOOSE, TIGHT, Ascent, Slopes, newton

if TYPE_CHECKING:
    from mlecore.models.regression import RegressionModel

_ATTEMPTS = 10
_LARGE = 2**21


def first_guess(model: "RegressionModel", held: Held) -> np.ndarray:
    """Weighted least squares on the link scale, then moved up or down until the fitted means match the data's."""
    basis, offset = model.basis, 0.0 if model.offset is None else model.offset
    target, weights = model.response.start(model.summary)
    origin, axes = basis.nearest(np.zeros(model.k), held)[0], basis.axes(held)
    base = offset + basis.eta(origin) if origin.any() else offset
    if weights is None:
        move = basis.project(target - base) @ axes
    else:
        gram = basis.rough_gram(weights)
        gram = axes.T @ (basis.gram(weights) if gram is None else gram) @ axes
        gram.flat[:: len(gram) + 1] *= 1 + 1e-13
        move = np.linalg.solve(gram, basis.project(weights * (target - base)) @ axes)
    # The move that raises every eta by 1, if the design allows one.
    lift = basis.column_totals @ axes
    if model.response.level and lift @ lift > 0.99 * model.n:
        move += lift * model.response.level(model.summary, base + basis.times(axes @ move))
    return np.append(origin + basis.to_coefficients @ (axes @ move), model.response.pilot)


def search(model: "RegressionModel", start: Any, held: Held, *, diagnose: bool, precise: bool) -> Maximum | None:
    """Newton's method; where it ends on a plateau or a narrow ridge, again in coordinates suited to that place.

    With `diagnose`, the first sign of trouble prompts a test for separation. Without `precise`, only the height
    matters, and no covariance is worked out.
    """
    basis, height = model.basis, -math.inf
    theta = with_held(np.append(basis.nearest(start[: model.k], held)[0], start[model.k :]), held)
    for attempt in range(_ATTEMPTS):
        climb = _Climb(model, basis, theta, held)
        ascent = climb.run(TIGHT if precise or attempt else LOOSE, patient=attempt > 0)
        if not math.isfinite(ascent.value):
            return None
        theta, gain, height = climb.theta(ascent.x), ascent.value - height, ascent.value
        if ascent.converged and climb.trustworthy(ascent):
            return Maximum(theta, height, climb.root(theta, ascent) if precise else None)
        terms = model.terms(theta)
        if not (precise or diagnose) and abs(gain) < 1e-8 and (ascent.converged or climb.flat(terms)):
            return Maximum(theta, height)
        if diagnose and (pulls := model.response.pulls(model.summary)) is not None:
            # On a large design the linear program costs more than further climbs, which usually settle the matter.
            refuse_separation(model, pulls, theta[: model.k], quick=attempt != (2 if model.X.size > _LARGE else 0))
        basis = model.basis
        if (ascent.converged or attempt % 2) and 0 < (heaviest := terms.weight.max()) < math.inf:
            basis = Basis(model.X, basis.intercept, weights=np.maximum(terms.weight / heaviest, 1e-26))
    if precise and abs(gain) < 1e-8 and not model.several_peaks:
        raise _too_flat(model, terms)
    return None


def _too_flat(model: "RegressionModel", terms: Terms) -> NotIdentifiedError:
    flattest = model.basis.to_coefficients @ np.linalg.eigh(model.basis.gram(terms.weight))[1][:, 0]
    shares = {model.names[j]: abs(flattest[j]) * model.X[:, j].std() for j in range(model.k)}
    names = [name for name, share in shares.items() if share >= 0.1 * max(shares.values())]
    return NotIdentifiedError(
        f"The likelihood is flat, to within rounding, as {listed(names[:6])} change{'s' * (len(names) == 1)}, because "
        "the rows that could settle it have extreme fitted values. Check those rows and any offset, or use fewer terms."
    )


def slopes(basis: Basis, terms: Terms, gram: Callable[..., np.ndarray] | None = None) -> Slopes:
    """The gradient and Hessian in the coordinates of `basis`, followed by the extra parameter."""
    gradient = basis.project(terms.residual)
    hessian = -(gram(terms.weight, gradient) if gram else basis.gram(terms.weight))
    if terms.cross is None:
        return gradient, hessian
    hessian = padded(hessian, gradient.size + 1)
    hessian[-1, :-1] = hessian[:-1, -1] = basis.project(terms.cross)
    hessian[-1, -1] = terms.second
    return np.append(gradient, terms.first), hessian


def padded(matrix: np.ndarray, rows: int) -> np.ndarray:
    """`matrix`, extended if need be to pass the extra parameter through unchanged."""
    if len(matrix) == rows:
        return matrix
    extended = np.zeros((rows, matrix.shape[1] + 1))
    extended[:-1, :-1], extended[-1, -1] = matrix, 1.0
    return extended


class _Climb:
    """One run of Newton's method from `start`. Its x is a move along the free axes, then the extra parameter."""

    def __init__(self, model: "RegressionModel", basis: Basis, start: np.ndarray, held: Held) -> None:
        self.model, self.basis, self.start, self.held = model, basis, start, held
        self.axes, self.base = basis.axes(held), model.eta(start)
        self.size = self.axes.shape[1]
        self._rough: np.ndarray | None = None
        self._decrement = math.inf if self.size == model.k and basis is model.basis else 0.0

    def run(self, tolerance: float, patient: bool) -> Ascent:
        model = self.model
        return newton(
            self._objective,
            np.append(np.zeros(self.size), self.start[model.k :]),
            [REAL] * self.size + [parameter.domain for parameter in model.response.extra],
            [self.size] if model.k in self.held else [],
            tolerance=tolerance,
            max_steps=100 if patient and model.X.size <= _LARGE else 20,
            radius=100 * math.sqrt(model.n),
            negligible=self._negligible,
            restless=self._restless if patient else None,
        )

    def theta(self, x: np.ndarray) -> np.ndarray:
        move = self.basis.to_coefficients @ (self.axes @ x[: self.size])
        return with_held(np.append(self.start[: self.model.k] + move, x[self.size :]), self.held)

    def trustworthy(self, ascent: Ascent) -> bool:
        """Whether the climb ended on a peak rather than a plateau, with curvature even enough to survive rounding."""
        if ascent.hessian is None or not self.size:
            return True
        curvatures = np.linalg.eigvalsh(-ascent.hessian[: self.size, : self.size])
        return curvatures[0] > 1e-8 * curvatures[-1] and not self._restless(ascent.x, ascent.step)

    def flat(self, terms: Terms) -> bool:
        return bool(np.linalg.norm(self.basis.project(terms.residual) @ self.axes) < 1e-9)

    def root(self, theta: np.ndarray, ascent: Ascent) -> np.ndarray:
        assert ascent.hessian is not None
        edge = self.model.on_edge(theta)
        inner = root_inside(-ascent.hessian, edge)
        inner[edge] = 0
        root = padded(self.basis.to_coefficients, theta.size) @ inner
        root[edge] = np.nan
        return root

    def _moves(self, x: np.ndarray) -> np.ndarray:
        return self.basis.times(self.axes @ x[: self.size])

    def _objective(self, x: np.ndarray) -> tuple[float, Any]:
        eta = self.base + self._moves(x) if x[: self.size].any() else self.base
        terms = self.model.response.terms(self.model.summary, eta, *x[self.size :])

        def along_axes() -> Slopes:
            gradient, hessian = slopes(self.basis, terms, self._gram)
            if self.size == self.model.k:
                return gradient, hessian
            change = padded(self.axes, gradient.size)
            return gradient @ change, change.T @ hessian @ change

        return float(terms.loglik), along_axes

    def _gram(self, weights: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        """While a long fit is making good progress, a rough Z′ W Z steers as well as the exact one."""
        if self._decrement > 1000:
            self._rough = self.basis.rough_gram(weights)
        if self._rough is not None:
            previous, self._decrement = self._decrement, gradient @ np.linalg.solve(self._rough, gradient)
            if 2 * LOOSE < self._decrement < previous / 4:
                return self._rough
        self._rough, self._decrement = None, 0.0
        return self.basis.gram(weights)

    def _negligible(self, step: np.ndarray) -> bool:
        """Whether the step is too small to change any row's weight, and so the standard errors, in the fifth digit."""
        return bool(np.abs(step[self.size :]).sum() < 1e-6 and np.abs(self._moves(step)).max() < 2e-5)

    def _restless(self, x: np.ndarray, step: np.ndarray) -> bool:
        """Whether the next step would still move some row. Under separation it always does, by about 1."""
        if self.basis is self.model.basis and step @ step < 1e-4:
            return False
        return bool((np.abs(self._moves(step)) > 0.01 + 1e-6 * np.abs(self.base + self._moves(x))).any())
