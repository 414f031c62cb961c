"""How the step of a numerical Hessian decides whether the standard errors are right."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mlecore.lessons.optimizers.problems import problem
from mlecore.optimize.differences import differences

PER_DECADE = 8
_SPOILT = 0.2
#: The step that links open on.
_NOISY = 10 ** (-49 / PER_DECADE)


@dataclass(frozen=True)
class StepSizes:
    """The standard errors of a line's intercept, slope and σ, by algebra and by differences over each step."""

    exact: np.ndarray
    steps: np.ndarray
    by_differences: np.ndarray
    """A row for each step; NaN where the Hessian was not even that of a peak."""
    fitted: np.ndarray
    """What `mlecore.mle` finds, which sizes its own steps."""

    @property
    def errors(self) -> np.ndarray:
        """For each step, the relative error of the worst standard error."""
        return abs(self.by_differences / self.exact - 1).max(axis=1)

    @property
    def noisy(self) -> int:
        return int(abs(np.log(self.steps / _NOISY)).argmin())

    @property
    def sound(self) -> int:
        """The step nearest to a fifth of the smallest standard error."""
        return int(abs(np.log(self.steps / (self.exact.min() / 5))).argmin())


@cache
def step_sizes() -> StepSizes:
    line = problem("line")
    x, top = line.rows["x"], line.landscape
    peak, steps = np.array(top.peak), 10 ** (np.arange(-8 * PER_DECADE, 1) / PER_DECADE)
    spread = len(x) * x.var()
    exact = peak[2] * np.sqrt([1 / len(x) + x.mean() ** 2 / spread, 1 / spread, 1 / (2 * len(x))])

    def by_differences(point: np.ndarray, step: float) -> np.ndarray:
        shape = differences(line.loglik, point, line.loglik(point), step * np.eye(3))
        return np.sqrt(np.diag(shape.covariance())) if shape.concave else np.full(3, np.nan)

    # What rounding does turns on the last digits, which differ between machines. So a plain case of it is looked for.
    tops = (peak * (1 + 1e-12 * nudge) for nudge in range(1000))
    peak = next(point for point in tops if abs(by_differences(point, _NOISY) / exact - 1)[:2].max() > 1.2 * _SPOILT)
    found = [by_differences(peak, step) for step in steps]
    assert top.cov is not None
    return StepSizes(exact, steps, np.array(found), np.sqrt(np.diag(top.cov)))
