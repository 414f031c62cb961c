"""The beta distribution: proportions strictly between 0 and 1."""

import numpy as np
from scipy.special import betaincinv

from mlecore.domains import POSITIVE, Domain, Floats, Shape, Values
from mlecore.errors import DataError
from mlecore.families.base import Family, Parameter, Point
from mlecore.families.links import LOGIT
from mlecore.families.sample import Sample
from mlecore.families.special import LOG_ROOT_2PI, TINY, log_ratio, stirling_error
from mlecore.families.tails import log_beta_below

# Closer values make alpha and beta so large, and so closely correlated, that rounding spoils their standard errors.
_SMALLEST_RELATIVE_SPREAD = 1e-5


class Beta(Family):
    name = "beta"
    title = "Beta"
    adjective = "beta"
    parameters = (
        Parameter("alpha", "α", r"\alpha", "first shape (pulls towards 1)", POSITIVE, 2),
        Parameter("beta", "β", r"\beta", "second shape (pulls towards 0)", POSITIVE, 5),
    )
    support = Domain(0, 1)
    latex = r"\frac{y^{\alpha-1} (1-y)^{\beta-1}}{B(\alpha, \beta)}"
    scipy = "stats.beta.logpdf({y}, {alpha}, {beta})"
    r = "dbeta({y}, {alpha}, {beta}, log = TRUE)"
    everyday = guarded = True
    link = LOGIT
    others = (Parameter("precision", "φ", r"\phi", "precision (α + β)", POSITIVE, 7),)

    def log_density(self, y: Values, alpha: Values, beta: Values) -> Values:
        precision, miss = alpha + beta, y * beta - (1 - y) * alpha
        errors = stirling_error(precision) - stirling_error(alpha) - stirling_error(beta)
        peak = errors - 0.5 * np.log(precision / alpha / beta) - LOG_ROOT_2PI
        in_y, in_rest = log_ratio(y * precision, alpha, miss), log_ratio((1 - y) * precision, beta, -miss)
        return peak + alpha * in_y + beta * in_rest - np.log(y * (1 - y))

    def log_cdf(self, y: Values, alpha: Values, beta: Values) -> Values:
        return log_beta_below(alpha, beta, np.log(y) - np.log1p(-y))

    def log_survival(self, y: Values, alpha: Values, beta: Values) -> Values:
        return log_beta_below(beta, alpha, np.log1p(-y) - np.log(y))

    def quantile(self, q: Values, alpha: Values, beta: Values) -> Values:
        return betaincinv(alpha, beta, q)

    def sample(self, rng: np.random.Generator, size: Shape, alpha: Values, beta: Values) -> Floats:
        # With small shapes, a draw can round to 0 or 1, which are outside the support.
        return np.clip(rng.beta(alpha, beta, size), TINY, np.nextafter(1, 0))

    def mean(self, alpha: Values, beta: Values) -> Values:
        return alpha / (alpha + beta)

    def variance(self, alpha: Values, beta: Values) -> Values:
        return alpha * beta / ((alpha + beta) ** 2 * (alpha + beta + 1))

    def from_centre(self, centre: Values, *others: Values) -> Point:
        return centre * others[0], (1 - centre) * others[0]

    def to_centre(self, *parameters: Values) -> Point:
        return self.mean(*parameters), parameters[0] + parameters[1]

    def advice(self, y: Floats) -> str:
        if y.min() >= 0 and 1 < y.max() <= 100:
            return "If these are percentages, divide them by 100."
        return "If these are successes out of known trials, fit the counts with the binomial family."

    def check_maximum(self, sample: Sample) -> None:
        super().check_maximum(sample)
        lowest, highest = sample.y.min(), sample.y.max()
        if highest - lowest < _SMALLEST_RELATIVE_SPREAD * min(lowest, 1 - highest):
            raise DataError(
                "The values differ by less than 1 part in 100,000, which is the limit for the beta family. "
                "So narrow a beta distribution is practically normal: choose the normal family."
            )

    def start(self, sample: Sample) -> Point:
        precision = np.maximum(sample.mean * (1 - sample.mean) / sample.variance - 1, 0.01)
        return precision * sample.mean, precision * (1 - sample.mean)

    def statistics(self, sample: Sample) -> dict[str, Values]:
        """The mean logs of y and of 1 − y are measured from their values at the mean, which keeps their digits."""
        y, mean = sample.y, sample.mean
        log_y, log_rest = log_ratio(y, mean), log_ratio(1 - y, 1 - mean, mean - y)
        return {"mean": mean, "log_y": sample.average(log_y), "log_rest": sample.average(log_rest)}

    def mean_log_density(self, alpha: Values, beta: Values, mean: Values, log_y: Values, log_rest: Values) -> Values:
        return self.log_density(mean, alpha, beta) + (alpha - 1) * log_y + (beta - 1) * log_rest
