"""The inverse Gaussian distribution: the time that a drifting random walk takes to reach a level."""

import math
from types import MappingProxyType

import numpy as np
from scipy.special import chdtri, log_ndtr, stdtrit

from mlecore.domains import POSITIVE, Domain, Floats, Shape, Values
from mlecore.families.base import Family, Intervals, Parameter, Point
from mlecore.families.links import LOG
from mlecore.families.sample import Sample
from mlecore.families.series import log_mills
from mlecore.families.special import LOG_ROOT_2PI, log_ratio
from mlecore.families.tails import log1mexp


class InverseGaussian(Family):
    name = "inverse_gaussian"
    title = "Inverse Gaussian"
    adjective = "inverse Gaussian"
    parameters = (
        Parameter("mu", "μ", r"\mu", "mean", Domain(0, upper_closed=True), 5),
        Parameter("shape", "λ", r"\lambda", "shape (larger means less spread)", POSITIVE, 15),
    )
    support = POSITIVE
    latex = r"\sqrt{\frac{\lambda}{2\pi y^3}} \exp\!\left(-\frac{\lambda (y-\mu)^2}{2\mu^2 y}\right)"
    scipy = "stats.invgauss.logpdf({y}, {mu} / {shape}, scale={shape})"
    r = "(log({shape} / (2 * pi * {y}^3)) / 2 - {shape} * ({y} / {mu} - 1)^2 / (2 * {y}))"
    script_tails = MappingProxyType(
        {
            "r": (
                (
                    "(function(r, z) log(pnorm(r * (z - 1)) + exp(2 * {shape} / {mu} + pnorm(-r * (z + 1), log.p = "
                    "TRUE))))(sqrt({shape} / {y}), {y} / {mu})"
                ),
                (
                    "(function(r, z) log(pnorm(-r * (z - 1)) - exp(2 * {shape} / {mu} + pnorm(-r * (z + 1), log.p = "
                    "TRUE))))(sqrt({shape} / {y}), {y} / {mu})"
                ),
            )
        }
    )
    guarded = closed_form = True
    special_cases = MappingProxyType({"levy": True})
    link = LOG

    def log_density(self, y: Values, mu: Values, shape: Values) -> Values:
        return 0.5 * np.log(shape) - 1.5 * np.log(y) - LOG_ROOT_2PI - shape / 2 * (np.square(y / mu - 1) / y)

    def log_cdf(self, y: Values, mu: Values, shape: Values) -> Values:
        z, mirrored = _distances(y, mu, shape)
        return np.logaddexp(log_ndtr(z), log_mills(mirrored) - z * z / 2 - LOG_ROOT_2PI)

    def log_survival(self, y: Values, mu: Values, shape: Values) -> Values:
        z, mirrored = _distances(y, mu, shape)
        return log_ndtr(-z) + log1mexp(log_mills(mirrored) - log_mills(z))

    def sample(self, rng: np.random.Generator, size: Shape, mu: Values, shape: Values) -> Floats:
        """Two values give each χ² exponent. The smaller is found in a form that holds for any mu."""
        half = rng.standard_normal(size) ** 2 / (2 * shape)
        smaller = 1 / (1 / mu + half + np.sqrt(half) * np.sqrt(half + 2 / mu))
        return np.where(rng.random(size) * (1 + smaller / mu) <= 1, smaller, mu / smaller * mu)

    def mean(self, mu: Values, shape: Values) -> Values:
        return mu

    def variance(self, mu: Values, shape: Values) -> Values:
        return mu**2 * (mu / shape)

    def start(self, sample: Sample) -> Point:
        return sample.mean, 1 / sample.statistics(self.statistics)["gap"]

    def statistics(self, sample: Sample) -> dict[str, Values]:
        """`gap` is the mean of the reciprocals less the reciprocal of the mean."""
        y, mean = sample.y, sample.mean
        gap = sample.average(((y - mean) / mean) ** 2 / y)
        return {"mean": mean, "gap": gap, "log_y": sample.average(log_ratio(y, mean))}

    def mean_log_density(self, mu: Values, shape: Values, mean: Values, gap: Values, log_y: Values) -> Values:
        return self.log_density(mean, mu, shape) - shape / 2 * gap - 1.5 * log_y

    def exact_intervals(self, sample: Sample, tail: Values) -> Intervals:
        """As for a normal sample, the mean has a t pivot and the shape a χ² one."""
        (mu, shape), n = self.start(sample), sample.n
        reach = -stdtrit(n - 1, tail) * np.sqrt(mu / shape / (n - 1))
        shapes = shape * chdtri(n - 1, 1 - tail) / n, shape * chdtri(n - 1, tail) / n
        return [(mu / (1 + reach), mu / np.maximum(1 - reach, 0)), shapes]

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        if estimates[0] < math.inf:
            return []
        return ["The tail is so heavy that mu is infinite, and the fit is the Lévy distribution: a walk with no drift."]


def _distances(y: Values, mu: Values, shape: Values) -> tuple[Values, Values]:
    """How many standard deviations the walk's mean has passed the level, and its mirror image."""
    root = np.sqrt(shape / y)
    return root * (y / mu - 1), root * (y / mu + 1)
