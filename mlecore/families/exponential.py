"""The exponential distribution: waiting times between events that happen at a steady rate."""

from typing import Any

import numpy as np
from scipy.special import gammainccinv, gammaincinv

from mlecore.domains import NON_NEGATIVE, POSITIVE
from mlecore.errors import NoMaximumError
from mlecore.families.base import Derivatives, Family, Parameter, Point, Summary


class Exponential(Family):
    name = "exponential"
    title = "Exponential"
    parameters = (Parameter("rate", "λ", r"\lambda", "rate (1 / mean)", POSITIVE, 0.5),)
    support = NON_NEGATIVE
    latex = r"\lambda e^{-\lambda y}"
    scipy = "stats.expon.logpdf({y}, scale=1 / {rate})"
    r = "dexp({y}, {rate}, log = TRUE)"
    closed_form = True
    needs_spread = False

    def logpdf(self, y: Any, rate: Any) -> Any:
        return np.where(y >= 0, np.log(rate) - rate * y, -np.inf)

    def cdf(self, y: Any, rate: Any) -> Any:
        return -np.expm1(-rate * np.maximum(y, 0))

    def quantile(self, q: Any, rate: Any) -> Any:
        return -np.log1p(-q) / rate

    def sample(self, rng: np.random.Generator, size: Any, rate: Any) -> Any:
        return rng.exponential(1 / rate, size)

    def mean(self, rate: Any) -> Any:
        return 1 / rate

    def variance(self, rate: Any) -> Any:
        return 1 / rate**2

    def check_maximum(self, y: np.ndarray) -> None:
        super().check_maximum(y)
        if not y.any():
            raise NoMaximumError(
                "Every value is 0, so the exponential likelihood grows without limit as the rate rises. "
                "Give at least one value above 0.",
                "constant",
            )

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        return Summary(n=y.shape[-1], total=y.sum(-1))

    def start(self, s: Summary) -> Point:
        return (s.n / s.total,)

    def loglik(self, s: Summary, rate: Any) -> Any:
        return s.n * np.log(rate) - rate * s.total

    def derivatives(self, s: Summary, rate: Any) -> Derivatives:
        return [s.n / rate - s.total], [[-s.n / rate**2]]

    def exact_intervals(self, s: Summary, tail: float) -> list[tuple[Any, Any]]:
        """The rate times the total has a gamma distribution with shape n."""
        return [(gammaincinv(s.n, tail) / s.total, gammainccinv(s.n, tail) / s.total)]
