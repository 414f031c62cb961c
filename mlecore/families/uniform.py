"""The uniform distribution: every value between two limits is equally likely."""

from typing import Any

import numpy as np

from mlecore.domains import REAL
from mlecore.families.base import Derivatives, Family, Parameter, Point, Summary


class Uniform(Family):
    name = "uniform"
    title = "Uniform"
    parameters = (
        Parameter("lower", "a", "a", "lower limit", REAL, 2),
        Parameter("upper", "b", "b", "upper limit", REAL, 8),
    )
    latex = r"\frac{1}{b-a} \quad (a \le y \le b)"
    scipy = "stats.uniform.logpdf({y}, {lower}, {upper} - {lower})"
    r = "dunif({y}, {lower}, {upper}, log = TRUE)"
    smooth = False
    closed_form = True
    prefers_exact = True

    def logpdf(self, y: Any, lower: Any, upper: Any) -> Any:
        return np.where((y >= lower) & (y <= upper) & (lower < upper), -np.log(upper - lower), -np.inf)

    def cdf(self, y: Any, lower: Any, upper: Any) -> Any:
        return np.clip((y - lower) / (upper - lower), 0, 1)

    def quantile(self, q: Any, lower: Any, upper: Any) -> Any:
        return lower + q * (upper - lower)

    def sample(self, rng: np.random.Generator, size: Any, lower: Any, upper: Any) -> Any:
        return rng.uniform(lower, upper, size)

    def mean(self, lower: Any, upper: Any) -> Any:
        return (lower + upper) / 2

    def variance(self, lower: Any, upper: Any) -> Any:
        return (upper - lower) ** 2 / 12

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        return Summary(n=y.shape[-1], smallest=y.min(-1), largest=y.max(-1))

    def start(self, s: Summary) -> Point:
        return s.smallest, s.largest

    def loglik(self, s: Summary, lower: Any, upper: Any) -> Any:
        return s.n * np.minimum(self.logpdf(s.smallest, lower, upper), self.logpdf(s.largest, lower, upper))

    def derivatives(self, s: Summary, lower: Any, upper: Any) -> Derivatives:
        """They hold while the limits enclose the data, and are never 0: the maximum is at the edge of a cliff."""
        slope, bend = s.n / (upper - lower), s.n / (upper - lower) ** 2
        return [slope, -slope], [[bend, -bend], [-bend, bend]]

    def covariance_root(self, s: Summary, lower: Any, upper: Any) -> Any:
        return [[np.nan * lower] * 2] * 2

    def exact_intervals(self, s: Summary, tail: float) -> list[tuple[Any, Any]]:
        """A limit lies more than c ranges beyond the data with probability (1 + c)^−(n − 1), and never inside them."""
        reach = (s.largest - s.smallest) * np.expm1(-np.log(2 * tail) / (s.n - 1))
        return [(s.smallest - reach, s.smallest), (s.largest, s.largest + reach)]

    def remarks(self, s: Summary, *estimates: float) -> list[str]:
        return [
            "The limits are the smallest and largest values, where the likelihood drops to 0. The χ² rule behind "
            "profile intervals does not hold there and makes them too short, so prefer the exact intervals."
        ]
