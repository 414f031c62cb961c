"""The likelihood of a response whose mean depends on predictors."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from mlecore.domains import REAL
from mlecore.errors import DataError, NoMaximumError, NotIdentifiedError
from mlecore.families.base import SMALLEST, Held, Parameter
from mlecore.families.negative_binomial import POISSON_LIKE
from mlecore.formatting import counted, listed, number
from mlecore.models.base import Maximum, Model, root_inside, with_held
from mlecore.models.basis import Basis
from mlecore.models.design import Design
from mlecore.models.formula import parse_formula
from mlecore.models.responses import Response, Terms
from mlecore.models.separation import refuse_pure_groups, refuse_separation
from mlecore.models.variables import Categories, Variables
from mlecore.optimize.newton import LOOSE, TIGHT, Ascent, Slopes, newton


class RegressionModel(Model):
    """`theta` is the coefficients of the columns of `X`, then the response's extra parameter, if it has one.

    `rows` are the index labels of the rows used. `design` says what each column is, and `offset_factor` and
    `trials_factor` say where the offset and the trials came from.
    """

    def __init__(self, response: Response, formula: str, frame: Any, offset: Any = None, trials: Any = None) -> None:
        parsed, variables = parse_formula(formula), Variables(frame)
        if trials is not None and not response.family.needs_trials:
            raise DataError(f"Only binomial regression takes trials. For {response.family.adjective}, leave them out.")
        self.response, self.family, self.formula = response, response.family, parsed.text
        self.title = f"{self.family.title} regression: {parsed.text}"
        self.several_peaks = math.inf in response.pilot
        self.offset_factor, self.trials_factor = variables.option(offset, "offset"), variables.option(trials, "trials")

        given = [factor for factor in (parsed.response, self.offset_factor, self.trials_factor) if factor]
        numbers = {factor: variables.numbers(factor) for factor in given}
        predictors = {factor: variables.predictor(factor) for factor in parsed.factors}
        self.dropped = int(np.count_nonzero(variables.missing))
        self.n, self._dates = variables.missing.size - self.dropped, variables.dates
        if not self.n:
            cause = "Every row lacks a value that the model uses" if self.dropped else "The table has no rows"
            raise DataError(f"{cause}. Check the data, or use other columns.", "too-few-rows")
        self.rows = variables.frame.index[~variables.missing] if self.dropped else variables.frame.index
        numbers = {factor: np.array(variables.complete(factor, values)) for factor, values in numbers.items()}
        self.y = numbers[parsed.response]
        self.offset = numbers[self.offset_factor] if self.offset_factor else None
        self.known = {"trials": numbers[self.trials_factor]} if self.trials_factor else {}
        positions = np.flatnonzero(~variables.missing) if self.dropped else None
        self.family.check(self.y, rows=positions, column=parsed.response.label, **self.known)
        if self.family.needs_trials:
            self.known.setdefault("trials", 1.0)

        categories = {f: variables.complete(f, v) for f, v in predictors.items() if isinstance(v, Categories)}
        levels = {factor: found.levels for factor, found in categories.items()}
        self.design = Design.plan(parsed, levels, [parameter.name for parameter in response.extra])
        self.k = len(self.design.columns)
        self.parameters = (
            *(_coefficient(j, c.name, parsed.intercept) for j, c in enumerate(self.design.columns)),
            *response.extra,
        )
        self._categories = categories
        with np.errstate(all="ignore"):
            self.X = self.design.matrix(self.n, lambda f: categories.get(f) or variables.complete(f, predictors[f]))
            self.summary = response.summarise(self.y, **self.known)

    def eta(self, theta: Any) -> np.ndarray:
        """The linear predictor, offset included."""
        return self._with_offset(self.X @ np.asarray(theta, dtype=float)[: self.k])

    def loglik(self, theta: Any) -> float:
        with np.errstate(all="ignore"):
            value = float(self._terms(self.eta(theta), np.asarray(theta, dtype=float)[self.k :]).loglik)
        return -math.inf if math.isnan(value) else value

    def derivatives(self, theta: np.ndarray) -> Slopes:
        with np.errstate(all="ignore"):
            terms = self._terms(self.eta(theta), np.asarray(theta, dtype=float)[self.k :])
            gradient, hessian = _slopes(self.basis, terms)
        change = _padded(self.basis.from_coefficients, gradient.size)
        return gradient @ change, change.T @ hessian @ change

    def score(self, theta: Any) -> np.ndarray:
        return self.derivatives(theta)[0]

    def hessian(self, theta: Any) -> np.ndarray:
        return self.derivatives(theta)[1]

    @cached_property
    def basis(self) -> Basis:
        if self.k > self.n:
            raise NotIdentifiedError(
                f"The model has {counted(self.k, 'coefficient')} but only {counted(self.n, 'complete row')}. "
                "Use fewer predictors, or add data.",
                "too-few-rows",
            )
        with np.errstate(all="ignore"):
            return Basis(self.X, self.design.formula.intercept, self.names[: self.k])

    @property
    def groups(self) -> dict[Any, np.ndarray]:
        """For each term made only of categorical factors, the cell that each row falls in."""
        found = self._categories
        return {
            term: np.ravel_multi_index([found[f].codes for f in term], [len(found[f].levels) for f in term])
            for term in self.design.formula.terms
            if all(factor in found for factor in term)
        }

    def maximise(self, held: Held | None = None, start: np.ndarray | None = None) -> Maximum:
        held, response = held or {}, self.response
        with np.errstate(all="ignore"):
            if not held:
                self._refuse_hopeless()
            peaks = [] if start is None else [self.climb(start, held)]
            guess = self._first_guess(held)
            pilot_held = dict(enumerate(response.pilot, self.k)) | dict(held)
            pilot = self._solve(guess, pilot_held, first_fit=not held, final=not held and not response.extra)
            if not response.extra or self.k in held:
                return self.best([*peaks, pilot], held)
            near = guess if pilot is None else pilot.theta
            starts = [np.append(near[: self.k], response.extra_starts(self.summary, self.eta(near)))]
            if self.several_peaks:
                # A Poisson fit can bend to one huge count and look calm, while a small size fits better elsewhere.
                starts += [np.append(guess[: self.k], 1.0)] if self.n < 500 or starts[0][-1] == math.inf else []
                peaks += [pilot] if held else []
            return self.best([*peaks, *(self.climb(point, held) for point in starts)], held)

    def climb(self, start: Any, held: Held) -> Maximum | None:
        return self._solve(start, held, first_fit=False, final=not held)

    def remarks(self, theta: np.ndarray) -> list[str]:
        remarks = [f"Dates in {listed(self._dates)} count as days since 1 January 1970."] if self._dates else []
        return [*remarks, POISSON_LIKE] if theta[-1] == math.inf else remarks

    def new_rows(self, frame: Any) -> tuple[np.ndarray, Any]:
        """The design and the offset (0 if there is none) for other rows."""
        variables = Variables(frame)
        offset = variables.numbers(self.offset_factor) if self.offset_factor else 0.0
        with np.errstate(all="ignore"):
            return self.design.matrix_for(variables), offset

    def scatter_about(self, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least-squares coefficients and residuals of `target`, unless the residuals are only rounding."""
        coefficients, residuals = self.basis.least_squares(target if self.offset is None else target - self.offset)
        size = np.linalg.norm(target) + np.abs(coefficients) @ self.basis.lengths
        size += math.sqrt(self.n) * (self.response.link_name == "log")
        if self.n > self.k and np.linalg.norm(residuals) > 1e-15 * size + SMALLEST:
            return coefficients, residuals
        outcome, extra = self.design.formula.response.label, self.response.extra[0].name
        if 0 < np.abs(target).max() < 1e15 * SMALLEST:
            raise DataError(f"{outcome} is smaller than the limit of {number(1e15 * SMALLEST)}. Use smaller units.")
        if np.ptp(self.y) == 0 and self.n > 1:
            cause, advice, topic = f"{outcome} is the same in every row", "Choose a response that varies.", "constant"
        elif self.n == self.k:
            cause = f"With as many coefficients as rows ({self.n}), the model fits {outcome} exactly"
            advice, topic = "Use fewer predictors, or add data.", "perfect-fit"
        else:
            cause = f"The model fits {outcome} exactly"
            advice, topic = "Check whether the response was calculated from the predictors.", "perfect-fit"
        limit = "shrinks to 0" if extra == "sigma" else "goes to infinity"
        raise NoMaximumError(f"{cause}, so the likelihood grows without limit as {extra} {limit}. {advice}", topic)

    def _with_offset(self, eta: np.ndarray) -> np.ndarray:
        return eta if self.offset is None else eta + self.offset

    def _terms(self, eta: np.ndarray, extra: np.ndarray) -> Terms:
        return self.response.terms(self.summary, eta, *extra)

    def _refuse_hopeless(self) -> None:
        self.basis  # noqa: B018
        if (pulls := self.response.pulls(self.summary)) is None:
            self.scatter_about(self.response.link(self.y))
        else:
            refuse_pure_groups(self, pulls)

    def _first_guess(self, held: Held) -> np.ndarray:
        target, weights = self.response.start(self.summary)
        target = target if self.offset is None else target - self.offset
        origin, axes = _plane(self.basis, held)
        gram = np.eye(self.k) if weights is None else self.basis.gram(weights)
        pull = self.basis.project(target if weights is None else weights * target)
        gamma = origin + axes @ np.linalg.solve(
            axes.T @ gram @ axes + 1e-13 * gram.trace() * np.eye(axes.shape[1]), axes.T @ (pull - gram @ origin)
        )
        return np.append(self.basis.to_coefficients @ gamma, self.response.pilot)

    def _solve(self, start: Any, held: Held, first_fit: bool, final: bool) -> Maximum | None:
        """Newton's method; where it ends on a plateau or a narrow ridge, again in coordinates suited to that place."""
        theta, basis = with_held(start, held), self.basis
        for attempt in range(8):
            climb = _Climb(self, basis, held)
            ascent = climb.run(theta, TIGHT if final or attempt else LOOSE, patient=attempt > 0)
            theta = climb.theta(ascent.x)
            if not math.isfinite(ascent.value):
                return None
            if ascent.converged and (peak := climb.verified(ascent, final)):
                return peak
            if first_fit and not attempt and (pulls := self.response.pulls(self.summary)) is not None:
                refuse_separation(self, pulls, self.X @ theta[: self.k])
            weights = self._terms(self.eta(theta), theta[self.k :]).weight
            if not 0 < weights.max() < math.inf:
                weights = np.ones(self.n)
            basis = Basis(self.X, basis.intercept, weights=np.maximum(weights / weights.max(), 1e-40))
        return None


class _Climb:
    """One run of Newton's method over x: the position in the plane of allowed coefficients, then the extra parameter."""

    def __init__(self, model: RegressionModel, basis: Basis, held: Held) -> None:
        self.model, self.basis, self.held = model, basis, held
        self.origin, self.axes = _plane(basis, held)
        self.size = self.axes.shape[1]
        self.change = _padded(self.axes, len(model.parameters))

    def run(self, theta: np.ndarray, tolerance: float, patient: bool) -> Ascent:
        model, k = self.model, self.model.k
        start = np.append((self.basis.from_coefficients @ theta[:k] - self.origin) @ self.axes, theta[k:])
        domains = [REAL] * self.size + [parameter.domain for parameter in model.response.extra]
        fixed = [self.size] if k in self.held else []
        restless = self.restless if patient else None
        return newton(
            self.objective,
            start,
            domains,
            fixed,
            tolerance=tolerance,
            max_steps=100 if patient else 20,
            restless=restless,
        )

    def eta(self, x: np.ndarray) -> np.ndarray:
        return self.model._with_offset(self.basis.times(self.origin + self.axes @ x[: self.size]))

    def theta(self, x: np.ndarray) -> np.ndarray:
        coefficients = self.basis.to_coefficients @ (self.origin + self.axes @ x[: self.size])
        return with_held(np.append(coefficients, x[self.size :]), self.held)

    def objective(self, x: np.ndarray) -> tuple[float, Any]:
        terms = self.model._terms(self.eta(x), x[self.size :])

        def slopes() -> Slopes:
            gradient, hessian = _slopes(self.basis, terms)
            if self.size == self.model.k:
                return gradient, hessian
            return gradient @ self.change, self.change.T @ hessian @ self.change

        return float(terms.loglik), slopes

    def restless(self, x: np.ndarray, step: np.ndarray) -> bool:
        """Whether the next step would still move some row. Under separation it always does, by about 1."""
        moves = np.abs(self.basis.times(self.axes @ step[: self.size]))
        return bool(moves.max() > 0.01 and (moves > 0.01 + 1e-6 * np.abs(self.eta(x))).any())

    def verified(self, ascent: Ascent, final: bool) -> Maximum | None:
        """The maximum, unless the climb stopped on a plateau or its curvature is too uneven to trust."""
        theta = self.theta(ascent.x)
        if ascent.hessian is None:
            return Maximum(theta, ascent.value)
        information = -ascent.hessian
        curvatures = np.linalg.eigvalsh(information[: self.size, : self.size])
        if self.size and (curvatures[0] < 1e-8 * curvatures[-1] or self.restless(ascent.x, ascent.step)):
            return None
        if not final:
            return Maximum(theta, ascent.value)
        edge = self.model.on_edge(theta)
        root = _padded(self.basis.to_coefficients, theta.size) @ np.nan_to_num(root_inside(information, edge))
        root[edge] = np.nan
        return Maximum(theta, ascent.value, root)


def _plane(basis: Basis, held: Held) -> tuple[np.ndarray, np.ndarray]:
    """The γ that respect the held coefficients, as an origin and orthonormal axes."""
    k = basis.centre.size
    if not (indices := [i for i in held if i < k]):
        return np.zeros(k), np.eye(k)
    axes, triangle = np.linalg.qr(basis.to_coefficients[indices].T, mode="complete")
    count = len(indices)
    return axes[:, :count] @ np.linalg.solve(triangle[:count].T, [held[i] for i in indices]), axes[:, count:]


def _slopes(basis: Basis, terms: Terms) -> Slopes:
    gradient, hessian = basis.project(terms.residual), -basis.gram(terms.weight)
    if terms.cross is None:
        return gradient, hessian
    hessian = _padded(hessian, gradient.size + 1)
    hessian[-1, :-1] = hessian[:-1, -1] = basis.project(terms.cross)
    hessian[-1, -1] = terms.second
    return np.append(gradient, terms.first), hessian


def _padded(matrix: np.ndarray, rows: int) -> np.ndarray:
    """`matrix`, extended if need be to pass the extra parameter through unchanged."""
    if len(matrix) == rows:
        return matrix
    padded = np.zeros((rows, matrix.shape[1] + 1))
    padded[:-1, :-1], padded[-1, -1] = matrix, 1.0
    return padded


_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _coefficient(position: int, name: str, intercept: bool) -> Parameter:
    index = position + (not intercept)
    meaning = f"coefficient of {name}" if index else "intercept"
    return Parameter(name, f"β{index}".translate(_SUBSCRIPTS), rf"\beta_{{{index}}}", meaning)
