"""The logistic distribution: bell-shaped, with slightly heavier tails than the normal."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from mlecore.families.base import Derivatives, Family, Point, Summary, average, per_value
from mlecore.families.location_scale import LOCATION_AND_SCALE, chain_rule, standardised


class Logistic(Family):
    name = "logistic"
    title = "Logistic"
    parameters = LOCATION_AND_SCALE
    latex = r"\frac{e^{-(y-\mu)/s}}{s \left(1 + e^{-(y-\mu)/s}\right)^2}"
    scipy = "stats.logistic.logpdf({y}, {location}, {scale})"
    r = "dlogis({y}, {location}, {scale}, log = TRUE)"

    def logpdf(self, y: Any, location: Any, scale: Any) -> Any:
        fall = -np.abs(y - location) / scale
        return fall - 2 * np.log1p(np.exp(fall)) - np.log(scale)

    def cdf(self, y: Any, location: Any, scale: Any) -> Any:
        return expit((y - location) / scale)

    def quantile(self, q: Any, location: Any, scale: Any) -> Any:
        return location + scale * logit(q)

    def sample(self, rng: np.random.Generator, size: Any, location: Any, scale: Any) -> Any:
        return rng.logistic(location, scale, size)

    def mean(self, location: Any, scale: Any) -> Any:
        return location

    def variance(self, location: Any, scale: Any) -> Any:
        return (np.pi * scale) ** 2 / 3

    def start(self, s: Summary) -> Point:
        # The mean distance from the centre is 2 log 2 scales.
        mean = average(s.y)
        return mean, average(np.abs(s.y - per_value(mean))) / np.log(4)

    def loglik(self, s: Summary, location: Any, scale: Any) -> Any:
        fall = -np.abs(standardised(s, location, scale))
        return fall.sum(-1) - 2 * np.log(1 + np.exp(fall)).sum(-1) - s.n * np.log(scale)

    def derivatives(self, s: Summary, location: Any, scale: Any) -> Derivatives:
        z = standardised(s, location, scale)
        pull = 1 - 2 / (1 + np.exp(z))
        return chain_rule(z, scale, pull, (1 - pull * pull) / 2)
