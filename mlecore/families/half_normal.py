"""The half-normal distribution: the size of a normal error, whatever its sign."""

import math
from types import MappingProxyType

import numpy as np
from scipy.special import erf, log_ndtr

from mlecore.domains import NON_NEGATIVE, Values
from mlecore.families.chi import Chi
from mlecore.families.special import LOG_ROOT_2PI, choose
from mlecore.families.tails import log1mexp


class HalfNormal(Chi):
    name = "half_normal"
    title = "Half-normal"
    adjective = "half-normal"
    dimensions = 1
    support = NON_NEGATIVE
    latex = r"\frac{2}{\sigma\sqrt{2\pi}} \exp\!\left(-\frac{y^2}{2\sigma^2}\right)"
    scipy = "stats.halfnorm.logpdf({y}, scale={sigma})"
    r = "(log(2) + dnorm({y}, 0, {sigma}, log = TRUE))"
    script_tails = MappingProxyType(
        {
            "r": (
                "pchisq(({y} / {sigma})^2, 1, log.p = TRUE)",
                "pchisq(({y} / {sigma})^2, 1, lower.tail = FALSE, log.p = TRUE)",
            )
        }
    )

    def log_density(self, y: Values, sigma: Values) -> Values:
        return math.log(2) - LOG_ROOT_2PI - np.log(sigma) - 0.5 * np.square(y / sigma)

    def log_cdf(self, y: Values, sigma: Values) -> Values:
        z = y / sigma
        return choose(z < 1, lambda: np.log(erf(z / math.sqrt(2))), lambda: log1mexp(math.log(2) + log_ndtr(-z)))

    def log_survival(self, y: Values, sigma: Values) -> Values:
        z = y / sigma
        return choose(z < 1, lambda: np.log1p(-erf(z / math.sqrt(2))), lambda: math.log(2) + log_ndtr(-z))
