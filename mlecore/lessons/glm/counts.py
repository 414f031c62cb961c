"""Figures for the lesson on generalised linear models."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlecore.domains import Floats
from mlecore.families import FAMILIES
from mlecore.inference.fit import Fit


def expected_counts(fit: Fit) -> Floats:
    return np.exp(fit.regression.at(fit.theta))


def score_equations(fit: Fit) -> tuple[Floats, Floats]:
    """The two sides of each of a Poisson regression's score equations: Σ x·y, and Σ x·λ̂."""
    return fit.built_in.y @ fit.regression.X, expected_counts(fit) @ fit.regression.X


def shifted_log_weights(fit: Fit) -> tuple[Floats, Floats]:
    """The distinct counts, and the weights that turn their values of log(y + c) into least-squares coefficients."""
    counts, group = np.unique(fit.built_in.y, return_inverse=True)
    return counts, np.linalg.pinv(fit.regression.X) @ np.eye(len(counts))[group]


@dataclass(frozen=True)
class OverdispersedCounts:
    """A known truth: negative binomial counts whose log mean is a line in x."""

    intercept: float = 1.0
    slope: float = 0.5
    size: float = 1.5
    n: int = 200

    @property
    def x(self) -> Floats:
        return np.linspace(0, 3, self.n)

    @property
    def mean(self) -> Floats:
        return np.exp(self.intercept + self.slope * self.x)

    def draw(self, seed: int) -> pd.DataFrame:
        counts = FAMILIES["negative_binomial"].sample(np.random.default_rng(seed), self.n, self.mean, self.size)
        return pd.DataFrame({"x": self.x, "count": counts})

    def spread_of_slope(self, family: str) -> float:
        """The large-sample standard deviation of the slope that `family` estimates, by the sandwich formula."""
        design, variance = np.c_[np.ones(self.n), self.x], self.mean + self.mean**2 / self.size
        weight = self.mean / (self.mean if family == "poisson" else variance)
        bread = np.linalg.inv(design.T @ (design * (weight * self.mean)[:, None]))
        return float(np.sqrt((bread @ design.T @ (design * (weight**2 * variance)[:, None]) @ bread)[1, 1]))
