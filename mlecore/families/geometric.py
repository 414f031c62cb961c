"""The geometric distribution: the number of failures before the first success."""

from typing import Any

import numpy as np
from scipy.special import betainccinv, betaincinv, xlog1py

from mlecore.domains import COUNT, Domain
from mlecore.families.base import Derivatives, Family, Parameter, Point, Summary
from mlecore.families.binomial import success_derivatives
from mlecore.families.counts import count_quantile, is_count


class Geometric(Family):
    name = "geometric"
    title = "Geometric"
    parameters = (Parameter("p", "p", "p", "probability of success", Domain(0, 1, upper_closed=True), 0.3),)
    support = COUNT
    latex = r"p\,(1-p)^{y}"
    scipy = "stats.geom.logpmf({y}, {p}, loc=-1)"
    r = "dgeom({y}, {p}, log = TRUE)"
    closed_form = True

    def logpdf(self, y: Any, p: Any) -> Any:
        return np.where(is_count(y), np.log(p) + xlog1py(y, -p), -np.inf)

    def cdf(self, y: Any, p: Any) -> Any:
        return -np.expm1(xlog1py(np.maximum(np.floor(y) + 1, 0), -p))

    def quantile(self, q: Any, p: Any) -> Any:
        return count_quantile(q, lambda y: self.cdf(y, p), np.where(p < 1, np.inf, 0))

    def sample(self, rng: np.random.Generator, size: Any, p: Any) -> Any:
        return rng.geometric(p, size) - 1.0

    def mean(self, p: Any) -> Any:
        return (1 - p) / p

    def variance(self, p: Any) -> Any:
        return (1 - p) / p**2

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        return Summary(n=y.shape[-1], failures=y.sum(-1))

    def start(self, s: Summary) -> Point:
        return (s.n / (s.n + s.failures),)

    def loglik(self, s: Summary, p: Any) -> Any:
        return s.n * np.log(p) + xlog1py(s.failures, -p)

    def derivatives(self, s: Summary, p: Any) -> Derivatives:
        return success_derivatives(s.n, s.failures, p)

    def exact_intervals(self, s: Summary, tail: float) -> list[tuple[Any, Any]]:
        """From the tails of the total, which is negative binomial."""
        upper = np.where(s.failures > 0, betainccinv(s.n, s.failures, tail), 1.0)
        return [(betaincinv(s.n, s.failures + 1, tail), upper)]
