"""An example's log-likelihood along its parameter in focus, tabulated once so that a browser can read it anywhere."""

import math
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.polynomial import polynomial
from scipy.special import ndtr, ndtri

from mlecore.inference.bootstrap import REPLICATES, bootstrap_estimates, percentile_ends
from mlecore.inference.hypotheses import score_test
from mlecore.lessons.uncertainty.examples import Example
from mlecore.models.base import with_held

LEVELS = np.arange(500, 991) / 1000
_NODES = 161
_SOLVED_LEVELS = np.array([0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.99])


def multiplier(level: Any) -> Any:
    """How many standard errors a Wald interval reaches on each side."""
    return ndtri((1 + level) / 2)


def between_levels(ends_at: Callable[[np.ndarray], np.ndarray], solved: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Interval ends at many levels from those at a few, since they are nearly straight in the multiplier.

    The levels run along the first axis.
    """
    ends = ends_at(solved)
    curves = polynomial.polyfit(multiplier(solved), ends.reshape(len(solved), -1), len(solved) - 1)
    return polynomial.polyval(multiplier(levels), curves).T.reshape(len(levels), *ends.shape[1:])


class Section:
    """`values` are evenly spaced on the parameter's free scale, and every other array has an entry for each."""

    def __init__(self, example: Example, ends: tuple[float, float] | None = None) -> None:
        self.example, self.fit, self.index = example, example.fit, example.index
        self.domain = self.fit.model.parameters[self.index].domain
        self.low, self.high = ends or self._window()
        self._first, self._last = (float(self.domain.to_free(end)) for end in (self.low, self.high))
        self.values = self.domain.from_free(np.linspace(self._first, self._last, _NODES))
        profile = self.fit.profile(example.name)
        peaks = [profile.at(value) for value in self.values]
        #: The refitted parameters, and how far below the maximum they leave the log-likelihood.
        self.path = np.array([peak.theta for peak in peaks])
        self.drop = self.fit.loglik - np.array([peak.loglik for peak in peaks])

    @cached_property
    def wider(self) -> "Section":
        """The same, but reaching past 0, which is the null value that people try first."""
        if self.domain.bounded or self.low < 0 < self.high:
            return self
        reach = 2 * abs(self.example.estimate)
        return Section(self.example, (round(self.example.estimate - reach, 2), round(self.example.estimate + reach, 2)))

    def position(self, value: Any) -> Any:
        """Where `value` falls among `values`, as a fractional index. It takes the browser's expressions too."""
        return (self.domain.to_free(value) - self._first) * ((_NODES - 1) / (self._last - self._first))

    def signed_root(self, statistic: np.ndarray) -> np.ndarray:
        """A statistic on the scale of standard errors, where it is smooth and nearly straight."""
        return np.sign(self.values - self.example.estimate) * np.sqrt(np.maximum(statistic, 0))

    @property
    def variance(self) -> float:
        return self.example.se**2

    @property
    def matrices(self) -> list[list[list[float]]]:
        """The Hessian at the peak and the covariance, with what is only rounding error shown as 0."""
        found = []
        for matrix in (self.fit.model.hessian(self.fit.theta), self.fit.cov.to_numpy()):
            sizes = np.sqrt(np.abs(matrix.diagonal()))
            found.append(np.where(np.abs(matrix) < 1e-9 * np.outer(sizes, sizes), 0.0, matrix).tolist())
        return found

    @cached_property
    def slice_drop(self) -> np.ndarray:
        """The drop when the other parameters stay at their estimates."""
        points = (with_held(self.fit.theta, {self.index: value}) for value in self.values)
        return self.fit.loglik - np.array([self.fit.model.loglik(point) for point in points])

    @cached_property
    def slice_interval(self) -> np.ndarray:
        """Where the slice crosses the 95% cut."""
        from scipy.optimize import brentq

        def excess(value: float) -> float:
            drop = self.fit.loglik - self.fit.model.loglik(with_held(self.fit.theta, {self.index: value}))
            return float(2 * drop - multiplier(0.95) ** 2)

        return np.array([brentq(excess, end, self.example.estimate) for end in (self.low, self.high)])

    @cached_property
    def profile_interval(self) -> np.ndarray:
        return self._interval(0.95, "profile")

    @property
    def narrowing(self) -> float:
        """How many times as wide as the slice's interval the profile's is."""
        return float(np.ptp(self.profile_interval) / np.ptp(self.slice_interval))

    @cached_property
    def slope(self) -> np.ndarray:
        return np.array([self.fit.model.score(theta)[self.index] for theta in self.path])

    @cached_property
    def score_statistic(self) -> np.ndarray:
        return np.array([score_test(self.fit, {self.example.name: value}).statistic for value in self.values])

    @cached_property
    def resampled(self) -> np.ndarray:
        """The estimates behind the bootstrap interval; NaN for a sample with no maximum."""
        return bootstrap_estimates(self.fit.built_in, self.fit.theta, REPLICATES, 0)[:, self.index]

    @property
    def unfitted(self) -> int:
        return int(np.isnan(self.resampled).sum())

    @cached_property
    def intervals(self) -> dict[str, np.ndarray]:
        """Each method's ends at each of LEVELS. The bootstrap is left out unless it has an interval at them all."""
        found = {method: self._intervals(method) for method in self.example.methods}
        return {method: ends for method, ends in found.items() if not np.isnan(ends).any()}

    def intervals_at(self, level: float) -> dict[str, np.ndarray]:
        return {method: ends[np.abs(LEVELS - level).argmin()] for method, ends in self.intervals.items()}

    def _intervals(self, method: str) -> np.ndarray:
        if method == "bootstrap":
            return percentile_ends(self.resampled, self.example.estimate, (1 - LEVELS) / 2)
        return between_levels(lambda few: np.array([self._interval(v, method) for v in few]), _SOLVED_LEVELS, LEVELS)

    def _interval(self, level: float, method: str) -> np.ndarray:
        return self.fit.confint(level, method, names=self.example.name).to_numpy()[0]

    def _window(self) -> tuple[float, float]:
        """Round ends that hold the null value and a drop of 5 in the curve and its parabola, if the domain allows."""
        ends = np.append([self._interval(0.9985, method) for method in ("profile", "wald")], self.example.null)
        room = 0.03 * np.ptp(ends)
        low, high = ends.min() - room, ends.max() + room
        if self.domain.bounded:
            low = max(low, self._interval(1 - 2 * ndtr(-4.5), "profile")[0])
        decimals = -math.floor(math.log10(room))
        return round(low, max(decimals, -math.floor(math.log10(abs(low))))), round(high, decimals)


@cache
def section_of(example: Example) -> Section:
    return Section(example)
