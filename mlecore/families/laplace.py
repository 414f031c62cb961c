"""The Laplace distribution: two exponential tails that meet in a point."""

from typing import Any

import numpy as np

from mlecore.families.base import Derivatives, Family, Held, Point, Summary, average, per_value
from mlecore.families.location_scale import LOCATION_AND_SCALE, sorted_summary, standardised
from mlecore.formatting import number


class Laplace(Family):
    name = "laplace"
    title = "Laplace"
    parameters = LOCATION_AND_SCALE
    latex = r"\frac{1}{2s} \exp\!\left(-\frac{|y-\mu|}{s}\right)"
    scipy = "stats.laplace.logpdf({y}, {location}, {scale})"
    r = "(-abs({y} - {location}) / {scale} - log(2 * {scale}))"
    smooth = False
    closed_form = True

    def logpdf(self, y: Any, location: Any, scale: Any) -> Any:
        return -np.abs(y - location) / scale - np.log(2 * scale)

    def cdf(self, y: Any, location: Any, scale: Any) -> Any:
        tail = np.exp(-np.abs(y - location) / scale) / 2
        return np.where(y < location, tail, 1 - tail)

    def quantile(self, q: Any, location: Any, scale: Any) -> Any:
        return location - scale * np.sign(q - 0.5) * np.log(2 * np.minimum(q, 1 - q))

    def sample(self, rng: np.random.Generator, size: Any, location: Any, scale: Any) -> Any:
        return rng.laplace(location, scale, size)

    def mean(self, location: Any, scale: Any) -> Any:
        return location

    def variance(self, location: Any, scale: Any) -> Any:
        return 2 * scale**2

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        return sorted_summary(y)

    def start(self, s: Summary) -> Point:
        return s.median, self._mean_distance(s, s.median)

    def starts(self, s: Summary, held: Held) -> list[Point]:
        location = held.get(0, s.median)
        return [(location, self._mean_distance(s, location))]

    def _mean_distance(self, s: Summary, location: Any) -> Any:
        return average(np.abs(s.y - per_value(location)))

    def loglik(self, s: Summary, location: Any, scale: Any) -> Any:
        return -s.n * (self._mean_distance(s, location) / scale + np.log(2 * scale))

    def derivatives(self, s: Summary, location: Any, scale: Any) -> Derivatives:
        """They hold between the observations, where the log-likelihood is straight in the location."""
        z = standardised(s, location, scale)
        sides, distance = np.sign(z).sum(-1), np.abs(z).sum(-1)
        cross = -sides / scale**2
        return [sides / scale, (distance - s.n) / scale], [[0 * cross, cross], [cross, (s.n - 2 * distance) / scale**2]]

    def covariance_root(self, s: Summary, location: Any, scale: Any) -> Any:
        se = scale / np.sqrt(s.n)
        return [[se, 0 * se], [0 * se, se]]

    def remarks(self, s: Summary, *estimates: float) -> list[str]:
        remarks = [
            "The log-likelihood has corners in the location, not curvature, so the location's standard error comes "
            "from the expected information: scale / √n."
        ]
        low, high = s.y[(s.n - 1) // 2], s.y[s.n // 2]
        if low < high:
            remarks.append(
                f"Every location from {number(low, 10)} to {number(high, 10)} fits equally well; the midpoint is shown."
            )
        return remarks
