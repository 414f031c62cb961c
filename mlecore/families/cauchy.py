"""The Cauchy distribution: bell-shaped, with tails so heavy that it has no mean."""

from typing import Any

import numpy as np

from mlecore.errors import NoMaximumError, NotIdentifiedError
from mlecore.families.base import Derivatives, Family, Held, Point, Summary
from mlecore.families.location_scale import (
    LOCATION_AND_SCALE,
    chain_rule,
    commonest,
    peaks,
    sorted_summary,
    standardised,
    thinned,
)
from mlecore.formatting import number


class Cauchy(Family):
    name = "cauchy"
    title = "Cauchy"
    parameters = LOCATION_AND_SCALE
    latex = r"\frac{1}{\pi s \left(1 + \left(\frac{y-\mu}{s}\right)^2\right)}"
    scipy = "stats.cauchy.logpdf({y}, {location}, {scale})"
    r = "dcauchy({y}, {location}, {scale}, log = TRUE)"
    several_peaks = True

    def logpdf(self, y: Any, location: Any, scale: Any) -> Any:
        return -np.log1p(np.square((y - location) / scale)) - np.log(np.pi * scale)

    def cdf(self, y: Any, location: Any, scale: Any) -> Any:
        return np.arctan2(scale, location - y) / np.pi

    def quantile(self, q: Any, location: Any, scale: Any) -> Any:
        return location + scale * np.tan(np.pi * (q - 0.5))

    def sample(self, rng: np.random.Generator, size: Any, location: Any, scale: Any) -> Any:
        return location + scale * rng.standard_cauchy(size)

    def mean(self, location: Any, scale: Any) -> Any:
        return np.nan * location

    def variance(self, location: Any, scale: Any) -> Any:
        return np.nan * location

    def check_maximum(self, y: np.ndarray) -> None:
        super().check_maximum(y)
        value, times = commonest(np.sort(y))
        if 2 * times < y.size:
            return
        if 2 * times == y.size and np.ptp(y[y != value]) == 0:
            raise NotIdentifiedError(
                "The data are two values that occur equally often, so a whole arc of Cauchy locations and scales "
                "fits equally well. Give more values, or choose another family.",
                "too-few-rows",
            )
        raise NoMaximumError(
            f"{times:,} of the {y.size:,} values equal {number(value, 10)}. With half or more of them tied, the Cauchy "
            "likelihood keeps rising as the scale shrinks to 0. Use less rounded values, or choose another family.",
            "constant",
        )

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        return sorted_summary(y)

    def start(self, s: Summary) -> Point:
        return s.median, s.spread

    def starts(self, s: Summary, held: Held) -> list[Point]:
        # With both parameters free there is one peak. With the scale held, each cluster of values can have its own.
        if 1 not in held or 0 in held:
            return [self.start(s)]
        y = thinned(s.y, 100)
        heights = self.logpdf(y, y[:, None], held[1]).sum(-1)
        return [(y[i], held[1]) for i in peaks(heights, 3) if heights[i] > heights.max() - 8]

    def loglik(self, s: Summary, location: Any, scale: Any) -> Any:
        return -np.log1p(standardised(s, location, scale) ** 2).sum(-1) - s.n * np.log(np.pi * scale)

    def derivatives(self, s: Summary, location: Any, scale: Any) -> Derivatives:
        z = standardised(s, location, scale)
        weight = 2 / (1 + z * z)
        return chain_rule(z, scale, weight * z, weight * (weight - 1))
