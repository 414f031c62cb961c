"""The beta distribution: proportions strictly between 0 and 1."""

from typing import Any

import numpy as np
from scipy.special import betainc, betaincinv, betaln, xlog1py, xlogy

from mlecore.domains import POSITIVE, Domain
from mlecore.errors import DataError
from mlecore.families.base import Derivatives, Family, Parameter, Point, Summary, average, per_value
from mlecore.families.special import LOG_ROOT_2PI, digamma_gap, log_ratio, stirling_error, trigamma_gap

# Closer values make alpha and beta so large, and so closely correlated, that rounding spoils their standard errors.
_SMALLEST_RELATIVE_SPREAD = 1e-5


class Beta(Family):
    name = "beta"
    title = "Beta"
    parameters = (
        Parameter("alpha", "α", r"\alpha", "first shape (pulls towards 1)", POSITIVE, 2),
        Parameter("beta", "β", r"\beta", "second shape (pulls towards 0)", POSITIVE, 5),
    )
    support = Domain(0, 1)
    latex = r"\frac{y^{\alpha-1} (1-y)^{\beta-1}}{B(\alpha, \beta)}"
    scipy = "stats.beta.logpdf({y}, {alpha}, {beta})"
    r = "dbeta({y}, {alpha}, {beta}, log = TRUE)"

    def logpdf(self, y: Any, alpha: Any, beta: Any) -> Any:
        return np.where((y > 0) & (y < 1), xlogy(alpha - 1, y) + xlog1py(beta - 1, -y) - betaln(alpha, beta), -np.inf)

    def cdf(self, y: Any, alpha: Any, beta: Any) -> Any:
        return betainc(alpha, beta, np.clip(y, 0, 1))

    def quantile(self, q: Any, alpha: Any, beta: Any) -> Any:
        return betaincinv(alpha, beta, q)

    def sample(self, rng: np.random.Generator, size: Any, alpha: Any, beta: Any) -> Any:
        # With small shapes, a draw can round to 0 or 1, which are outside the support.
        return np.clip(rng.beta(alpha, beta, size), np.finfo(float).tiny, np.nextafter(1, 0))

    def mean(self, alpha: Any, beta: Any) -> Any:
        return alpha / (alpha + beta)

    def variance(self, alpha: Any, beta: Any) -> Any:
        return alpha * beta / ((alpha + beta) ** 2 * (alpha + beta + 1))

    def advice(self, y: np.ndarray) -> str:
        if y.min() >= 0 and 1 < y.max() <= 100:
            return "If these are percentages, divide them by 100."
        return "If these are successes out of known trials, fit the counts with the binomial family."

    def check_maximum(self, y: np.ndarray) -> None:
        super().check_maximum(y)
        lowest, highest = y.min(), y.max()
        if highest - lowest < _SMALLEST_RELATIVE_SPREAD * min(lowest, 1 - highest):
            raise DataError(
                "The values differ by less than 1 part in 100,000, which is the limit for the beta family. "
                "So narrow a beta distribution is practically normal: choose the normal family."
            )

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        """The mean logs of y and of 1 − y are measured from their values at the mean, which keeps their digits."""
        mean = average(y)
        centre = per_value(mean)
        deviations = y - centre
        return Summary(
            n=y.shape[-1],
            mean=mean,
            variance=np.vecdot(deviations, deviations) / y.shape[-1],
            log_y=average(log_ratio(y, centre, deviations)),
            log_rest=average(log_ratio(1 - y, 1 - centre, -deviations)),
        )

    def start(self, s: Summary) -> Point:
        total = np.maximum(s.mean * (1 - s.mean) / s.variance - 1, 0.01)
        return total * s.mean, total * (1 - s.mean)

    def _misses(self, s: Summary, alpha: Any, beta: Any) -> tuple[Any, Any]:
        """The mean logs of y / μ and of (1 − y) / (1 − μ), where μ is the distribution's mean."""
        total, gap = alpha + beta, s.mean * beta - (1 - s.mean) * alpha
        return s.log_y + log_ratio(s.mean * total, alpha, gap), s.log_rest + log_ratio((1 - s.mean) * total, beta, -gap)

    def loglik(self, s: Summary, alpha: Any, beta: Any) -> Any:
        in_y, in_rest = self._misses(s, alpha, beta)
        errors = stirling_error(alpha + beta) - stirling_error(alpha) - stirling_error(beta)
        width = 0.5 * np.log(1 / alpha + 1 / beta) + LOG_ROOT_2PI
        logs = s.log_y + s.log_rest + np.log(s.mean * (1 - s.mean))
        return s.n * (alpha * in_y + beta * in_rest + errors - width - logs)

    def derivatives(self, s: Summary, alpha: Any, beta: Any) -> Derivatives:
        total, (in_y, in_rest) = alpha + beta, self._misses(s, alpha, beta)
        first, second = digamma_gap(total), trigamma_gap(total)
        score = [s.n * (in_y + digamma_gap(alpha) - first), s.n * (in_rest + digamma_gap(beta) - first)]
        cross = s.n * (second + 1 / total)
        return score, [
            [s.n * (second - trigamma_gap(alpha) - beta / alpha / total), cross],
            [cross, s.n * (second - trigamma_gap(beta) - alpha / beta / total)],
        ]
