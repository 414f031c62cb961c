"""The Bernoulli distribution: one trial, which succeeds (1) or fails (0)."""

from mlecore.domains import Domain, Floats
from mlecore.families.base import Family
from mlecore.families.binomial import Binomial


class Bernoulli(Binomial):
    name = "bernoulli"
    title = "Bernoulli"
    adjective = "Bernoulli"
    support = Domain(0, 1, lower_closed=True, upper_closed=True, whole=True)
    latex = r"p^{y} (1-p)^{1-y}"
    scipy = "stats.bernoulli.logpmf({y}, {p})"
    r = "dbinom({y}, 1, {p}, log = TRUE)"
    needs_trials = False

    def advice(self, y: Floats) -> str:
        return "Code the two outcomes as 0 and 1, or choose the binomial family for successes out of several trials."

    def for_regression(self) -> Family:
        return Binomial()
