"""The gamma distribution: positive amounts with a tail to the right."""

from types import MappingProxyType

import numpy as np
from scipy.special import gammaincinv

from mlecore.domains import POSITIVE, Floats, Shape, Values
from mlecore.families.base import Family, Parameter, Point, Recipe
from mlecore.families.links import LOG
from mlecore.families.sample import Sample
from mlecore.families.special import (
    LOG_ROOT_2PI,
    TINY,
    exp_excess,
    log_ratio,
    stirling_curvature,
    stirling_error,
    stirling_slope,
)
from mlecore.families.tails import log_gamma_above, log_gamma_below

_REGRESSION = Recipe(
    """
def best(X, offset):
    model = sm.GLM(y, X, sm.families.Gamma(sm.families.links.Log()), offset)
    gap = model.fit(tol=1e-12).deviance / (2 * len(y))
    shape = optimize.brentq(lambda a: np.log(a) - special.digamma(a) - gap, 0.4 / gap, 1 / gap)
    return model.fit(tol=1e-12, scale=1 / shape)

fit = best(X, offset)
shape, loglik = 1 / fit.scale, fit.llf
names, estimates = [*names, "shape"], [*fit.params, shape]

# Standard errors from the observed information. fit.bse uses the expected.
se = np.sqrt(np.diag(np.linalg.inv(shape * X.T @ (X * (y / fit.mu)[:, None]))))
se = np.append(se, (len(y) * (special.polygamma(1, shape) - 1 / shape)) ** -0.5)""",
    """
best <- function(formula, ...) glm(formula, Gamma("log"), ..., control = {precise})
shape <- function(fit) MASS::gamma.shape(fit, it.lim = 100, eps.max = 1e-8)
height <- function(fit) with(shape(fit), sum(dgamma(fit$y, alpha, alpha / fitted(fit), log = TRUE)))

fit <- best({formula}, data = data)
estimates <- c(coef(fit), shape = shape(fit)$alpha)
loglik <- height(fit)

# Standard errors from the observed information. summary(fit) uses the expected, and another estimate of shape.
X <- model.matrix(fit)
information <- shape(fit)$alpha * crossprod(X, X * fit$y / fitted(fit))
se <- c(sqrt(diag(chol2inv(chol(information)))), shape(fit)$SE)""",
)


class Gamma(Family):
    name = "gamma"
    title = "Gamma"
    adjective = "gamma"
    parameters = (
        Parameter("shape", "α", r"\alpha", "shape", POSITIVE, 3),
        Parameter("rate", "β", r"\beta", "rate (shape / mean)", POSITIVE, 0.5),
    )
    support = POSITIVE
    latex = r"\frac{\beta^{\alpha}}{\Gamma(\alpha)}\, y^{\alpha-1} e^{-\beta y}"
    scipy = "stats.gamma.logpdf({y}, {shape}, scale=1 / {rate})"
    r = "dgamma({y}, {shape}, rate = {rate}, log = TRUE)"
    everyday = guarded = True
    closed_form = True
    special_cases = MappingProxyType({"exponential": False})
    link = LOG
    centre_index = 1
    regression_recipe = _REGRESSION

    def log_density(self, y: Values, shape: Values, rate: Values) -> Values:
        peak = 0.5 * np.log(shape) - LOG_ROOT_2PI - stirling_error(shape)
        return peak - shape * exp_excess(log_ratio(y, shape / rate)) - np.log(y)

    def log_cdf(self, y: Values, shape: Values, rate: Values) -> Values:
        return log_gamma_below(shape, log_ratio(y, shape / rate))

    def log_survival(self, y: Values, shape: Values, rate: Values) -> Values:
        return log_gamma_above(shape, log_ratio(y, shape / rate))

    def quantile(self, q: Values, shape: Values, rate: Values) -> Values:
        return gammaincinv(shape, q) / rate

    def sample(self, rng: np.random.Generator, size: Shape, shape: Values, rate: Values) -> Floats:
        # With a small shape, a draw can round to 0, which is outside the support.
        return np.maximum(rng.gamma(shape, 1 / rate, size), TINY)

    def mean(self, shape: Values, rate: Values) -> Values:
        return shape / rate

    def variance(self, shape: Values, rate: Values) -> Values:
        return shape / rate**2

    def start(self, sample: Sample) -> Point:
        """The best shape solves log α − ψ(α) = gap.

        The first guess is within 1.5% and the equation is nearly linear in 1 / α, so three Newton steps reach rounding.
        """
        gap = sample.statistics(self.statistics)["gap"]
        shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
        for _ in range(3):
            miss = gap - 0.5 / shape + stirling_slope(shape)
            shape = 1 / (1 / shape + miss / (shape**2 * _information(shape)))
        return shape, shape / sample.mean

    def statistics(self, sample: Sample) -> dict[str, Values]:
        """`gap` is the log of the mean less the mean of the logs."""
        gap: Values = np.log(sample.mean) - sample.average(np.log(sample.y))
        if np.less(gap, 1e-3).any():
            gap = sample.average(exp_excess(log_ratio(sample.y, sample.mean)))
        return {"mean": sample.mean, "gap": gap}

    def mean_log_density(self, shape: Values, rate: Values, mean: Values, gap: Values) -> Values:
        return self.log_density(mean, shape, rate) + (1 - shape) * gap

    def covariance_root(self, n: float, shape: Values, rate: Values) -> list[list[Values]]:
        # Shape and rate can correlate too closely to invert the Hessian, but shape and mean are independent.
        se = 1 / np.sqrt(n * _information(shape))
        return [[se, 0 * se], [se * rate / shape, rate / np.sqrt(n * shape)]]

    def from_centre(self, centre: Values, *others: Values) -> Point:
        return others[0], others[0] / centre

    def to_centre(self, *parameters: Values) -> Point:
        return self.mean(*parameters), parameters[0]


def _information(shape: Values) -> Values:
    """About the shape, in one observation whose mean is unknown: ψ′(α) − 1 / α."""
    return stirling_curvature(shape) + 0.5 / shape**2
