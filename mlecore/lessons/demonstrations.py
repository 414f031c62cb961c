"""The figures behind two of the questions that learners ask."""

from typing import Any

import numpy as np
from scipy.special import gammaln

TWO_GROUPS_SLOPE = 10


def poisson_constant(y: Any) -> float:
    """The part of a Poisson log-likelihood that does not depend on λ."""
    return -float(gammaln(np.add(y, 1)).sum())


def two_groups(n: int = 400) -> tuple[np.ndarray, np.ndarray]:
    """An x with two clusters, and a y that is normal around a line in it."""
    rng = np.random.default_rng(1)
    x = rng.normal(np.resize([2.0, 6.0], n), 0.5).round(2)
    return x, rng.normal(20 + TWO_GROUPS_SLOPE * x, 6).round(1)
