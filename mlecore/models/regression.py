"""The likelihood of a response whose mean depends on predictors."""

import math
from typing import Any

import numpy as np

from mlecore.errors import DataError, NoMaximumError, NotIdentifiedError
from mlecore.families.base import SMALLEST, Held, Parameter
from mlecore.families.negative_binomial import POISSON_LIKE
from mlecore.formatting import counted, listed, number
from mlecore.models.base import Maximum, Model
from mlecore.models.basis import Basis
from mlecore.models.design import Design
from mlecore.models.formula import Factor, parse_formula
from mlecore.models.responses import Response, Terms
from mlecore.models.search import first_guess, padded, search, slopes
from mlecore.models.separation import refuse_pure_groups
from mlecore.models.unbuilt import UnbuiltMatrix
from mlecore.models.variables import Categories, Values, Variables
from mlecore.optimize.newton import Slopes

_FEW_ROWS = 500
#: Past this (64 MB), a design made mostly of indicators is built a block at a time, as it is needed.
MOST_CELLS_KEPT = 2**23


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
        empty = (numbers[self.trials_factor] == 0) & (numbers[parsed.response] == 0) if self.trials_factor else False
        variables.missing |= empty
        self.variables, self._no_trials = variables, bool(np.any(empty))
        self.dropped = int(np.count_nonzero(variables.missing))
        self.n = variables.missing.size - self.dropped
        if not self.n:
            cause = "Every row lacks a value that the model uses" if self.dropped else "The table has no rows"
            raise DataError(f"{cause}. Check the data, or use other columns.", "too-few-rows")
        self.rows = variables.frame.index[~variables.missing] if self.dropped else variables.frame.index
        numbers = {factor: np.array(variables.complete(factor, found)) for factor, found in numbers.items()}
        self.y = numbers[parsed.response]
        self.offset = numbers[self.offset_factor] if self.offset_factor else None
        self.known: dict[str, Any] = {"trials": numbers[self.trials_factor]} if self.trials_factor else {}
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
        if self.k > self.n:
            raise NotIdentifiedError(
                f"The model has {counted(self.k, 'coefficient')} but only {counted(self.n, 'complete row')}. "
                "Use fewer predictors, or add data.",
                "too-few-rows",
            )

        def values(factor: Factor) -> Values:
            return categories.get(factor) or variables.complete(factor, predictors[factor])

        with np.errstate(all="ignore"):
            self.X: Any
            if self.n * self.k > MOST_CELLS_KEPT and 3 * len(predictors) < self.k:
                self.X = UnbuiltMatrix(self.design, self.n, {factor: values(factor) for factor in predictors})
            else:
                self.X = self.design.matrix(self.n, values)
            self.basis = Basis(self.X, parsed.intercept, self.names[: self.k])
            self.summary = response.summarise(self.y, **self.known)

    def eta(self, theta: Any) -> np.ndarray:
        """The linear predictor, offset included."""
        eta = self.basis.eta(np.asarray(theta, dtype=float)[: self.k])
        return eta if self.offset is None else eta + self.offset

    def terms(self, theta: Any) -> Terms:
        with np.errstate(all="ignore"):
            return self.response.terms(self.summary, self.eta(theta), *np.asarray(theta, dtype=float)[self.k :])

    def loglik(self, theta: Any) -> float:
        value = float(self.terms(theta).loglik)
        return -math.inf if math.isnan(value) else value

    def derivatives(self, theta: np.ndarray) -> Slopes:
        with np.errstate(all="ignore"):
            gradient, hessian = slopes(self.basis, self.terms(theta))
            change = padded(self.basis.from_coefficients, gradient.size)
            return gradient @ change, change.T @ hessian @ change

    def score(self, theta: Any) -> np.ndarray:
        return self.derivatives(theta)[0]

    def hessian(self, theta: Any) -> np.ndarray:
        return self.derivatives(theta)[1]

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
        """First the coefficients, with the extra parameter at its pilot value; then everything together."""
        held, response = held or {}, self.response
        with np.errstate(all="ignore"):
            if not held and (pulls := response.pulls(self.summary)) is not None:
                refuse_pure_groups(self, pulls)
            peaks = [] if start is None else [self.climb(start, held)]
            guess, pilot_held = first_guess(self, held), dict(enumerate(response.pilot, self.k)) | dict(held)
            if response.extra and not (self.several_peaks or held):
                # The coefficients do not depend on a gamma's shape, so a pilot fit would only repeat the work.
                guess[self.k :] = response.extra_starts(self.summary, self.eta(guess))
                if not 0 < guess[-1] < 1e6:
                    self.scatter_about(response.link(self.y))
                if peak := self.climb(guess, held):
                    return peak
            pilot = search(self, guess, pilot_held, diagnose=not held, precise=not pilot_held)
            if not response.extra or self.k in held:
                return self.best([*peaks, pilot], held)
            near = guess if pilot is None else pilot.theta
            starts = [np.append(near[: self.k], response.extra_starts(self.summary, self.eta(near)))]
            if self.several_peaks and self._may_have_another_peak(starts[0]):
                rival = self.climb(guess, {**held, self.k: 1.0})
                starts += [rival.theta] if rival else []
            return self.best([*peaks, *(self.climb(point, held) for point in starts)], held)

    def _may_have_another_peak(self, start: np.ndarray) -> bool:
        """Whether a negative binomial fit should also start from a small size.

        A Poisson fit can bend to one huge count and look calm, while a small size fits better elsewhere. With many
        rows, that shows in the Pearson residuals, which give every row an equal say.
        """
        if self.n < _FEW_ROWS:
            return True
        mean = np.exp(self.eta(start))
        excess = np.nansum(((self.y - mean) ** 2 - self.y) / mean) - 2 * math.sqrt(2 * self.n)
        return excess > 2 * mean.sum() / start[-1]

    def climb(self, start: Any, held: Held) -> Maximum | None:
        return search(self, start, held, diagnose=False, precise=not held)

    def remarks(self, theta: np.ndarray) -> list[str]:
        dates = self.variables.dates
        remarks = [f"Dates in {listed(dates)} count as days since 1 January 1970."] if dates else []
        if self._no_trials:
            remarks.append("A row with 0 trials has no outcome, and counts as missing.")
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


_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def _coefficient(position: int, name: str, intercept: bool) -> Parameter:
    index = position + (not intercept)
    meaning = f"coefficient of {name}" if index else "intercept"
    return Parameter(name, f"β{index}".translate(_SUBSCRIPTS), rf"\beta_{{{index}}}", meaning)
