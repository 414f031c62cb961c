"""The inverse gamma distribution: positive amounts whose reciprocals are gamma, with a heavy tail to the right."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np
from scipy.special import gammainccinv

from mlecore.domains import POSITIVE, Floats, Shape, Values
from mlecore.families.base import Family, Parameter, Point
from mlecore.families.gamma import Gamma
from mlecore.families.links import LOG
from mlecore.families.sample import Sample

#: Its rate is this family's scale.
_GAMMA = Gamma()


class InverseGamma(Family):
    name = "inverse_gamma"
    title = "Inverse gamma"
    adjective = "inverse gamma"
    parameters = (
        Parameter("shape", "α", r"\alpha", "shape", POSITIVE, 4),
        Parameter("scale", "β", r"\beta", "scale", POSITIVE, 15),
    )
    support = POSITIVE
    latex = r"\frac{\beta^{\alpha}}{\Gamma(\alpha)}\, y^{-\alpha-1} e^{-\beta/y}"
    scipy = "stats.invgamma.logpdf({y}, {shape}, scale={scale})"
    r = "(dgamma(1 / {y}, {shape}, rate = {scale}, log = TRUE) - 2 * log({y}))"
    script_tails = MappingProxyType(
        {
            "r": (
                "pgamma({scale} / {y}, {shape}, lower.tail = FALSE, log.p = TRUE)",
                "pgamma({scale} / {y}, {shape}, log.p = TRUE)",
            )
        }
    )
    guarded = closed_form = True
    link = LOG
    centre_index = 1

    def log_density(self, y: Values, shape: Values, scale: Values) -> Values:
        return _GAMMA.log_density(1 / y, shape, scale) - 2 * np.log(y)

    def log_cdf(self, y: Values, shape: Values, scale: Values) -> Values:
        return _GAMMA.log_survival(1 / y, shape, scale)

    def log_survival(self, y: Values, shape: Values, scale: Values) -> Values:
        return _GAMMA.log_cdf(1 / y, shape, scale)

    def quantile(self, q: Values, shape: Values, scale: Values) -> Values:
        return scale / gammainccinv(shape, q)

    def sample(self, rng: np.random.Generator, size: Shape, shape: Values, scale: Values) -> Floats:
        return 1 / _GAMMA.sample(rng, size, shape, scale)

    def mean(self, shape: Values, scale: Values) -> Values:
        return scale / np.maximum(shape - 1, 0)

    def variance(self, shape: Values, scale: Values) -> Values:
        return self.mean(shape, scale) ** 2 / np.maximum(shape - 2, 0)

    def start(self, sample: Sample) -> Point:
        return _GAMMA.start(replace(sample, y=1 / sample.y))

    def statistics(self, sample: Sample) -> dict[str, Values]:
        """The gamma's, of the reciprocals."""
        return _GAMMA.statistics(replace(sample, y=1 / sample.y))

    def mean_log_density(self, shape: Values, scale: Values, mean: Values, gap: Values) -> Values:
        return _GAMMA.mean_log_density(shape, scale, mean, gap) + 2 * (np.log(mean) - gap)

    def covariance_root(self, n: float, shape: Values, scale: Values) -> list[list[Values]]:
        return _GAMMA.covariance_root(n, shape, scale)
