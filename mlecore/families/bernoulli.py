"""The Bernoulli distribution: one trial, which succeeds (1) or fails (0)."""

from typing import Any

import numpy as np

from mlecore.domains import Domain
from mlecore.families.binomial import Binomial


class Bernoulli(Binomial):
    name = "bernoulli"
    title = "Bernoulli"
    support = Domain(0, 1, lower_closed=True, upper_closed=True, whole=True)
    latex = r"p^{y} (1-p)^{1-y}"
    scipy = "stats.bernoulli.logpmf({y}, {p})"
    r = "dbinom({y}, 1, {p}, log = TRUE)"
    needs_trials = False

    def logpdf(self, y: Any, p: Any, trials: Any = 1) -> Any:
        return np.where(y == 1, np.log(p), np.where(y == 0, np.log1p(-p), -np.inf))

    def advice(self, y: np.ndarray) -> str:
        return "Code the two outcomes as 0 and 1, or choose the binomial family for successes out of several trials."
