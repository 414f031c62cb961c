"""How the step of a numerical Hessian decides whether the standard errors are right."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mlecore.lessons.optimizers.problems import problem
from mlecore.optimize.differences import differences

PER_DECADE = 8
_SPOILT = 0.2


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
        """The longest tiny step that is plainly wrong. Rounding differs between machines, so it is looked for."""
        return int(np.flatnonzero((self.steps < 1e-5) & (self.errors > _SPOILT))[-1])

    @property
    def sound(self) -> int:
        """The step nearest to a fifth of the smallest standard error."""
        return int(abs(np.log(self.steps / (self.exact.min() / 5))).argmin())


@cache
def step_sizes() -> StepSizes:
    line = problem("line")
    x, top = line.rows["x"], line.landscape
    peak, steps = np.array(top.peak), np.geomspace(1e-8, 1, 8 * PER_DECADE + 1)
    spread = len(x) * x.var()
    exact = peak[2] * np.sqrt([1 / len(x) + x.mean() ** 2 / spread, 1 / spread, 1 / (2 * len(x))])
    shapes = [differences(line.loglik, peak, top.top, step * np.eye(3)) for step in steps]
    found = [np.sqrt(np.diag(shape.covariance())) if shape.concave else np.full(3, np.nan) for shape in shapes]
    assert top.cov is not None
    return StepSizes(exact, steps, np.array(found), np.sqrt(np.diag(top.cov)))
