"""The Rayleigh distribution: the distance from a target that is missed by normal errors in two directions."""

import numpy as np

from mlecore.domains import POSITIVE, Values
from mlecore.families.chi import Chi
from mlecore.families.special import log_ratio
from mlecore.families.tails import log_extreme_cdf


class Rayleigh(Chi):
    name = "rayleigh"
    title = "Rayleigh"
    adjective = "Rayleigh"
    dimensions = 2
    support = POSITIVE
    latex = r"\frac{y}{\sigma^2} \exp\!\left(-\frac{y^2}{2\sigma^2}\right)"
    scipy = "stats.rayleigh.logpdf({y}, scale={sigma})"
    r = "dweibull({y}, 2, sqrt(2) * {sigma}, log = TRUE)"

    def log_density(self, y: Values, sigma: Values) -> Values:
        return np.log(y) - 2 * np.log(sigma) + self.log_survival(y, sigma)

    def log_cdf(self, y: Values, sigma: Values) -> Values:
        return log_extreme_cdf(2 * log_ratio(y, sigma) - np.log(2))

    def log_survival(self, y: Values, sigma: Values) -> Values:
        return -0.5 * np.square(y / sigma)
