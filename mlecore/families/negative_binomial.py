"""The negative binomial distribution: counts that vary more than Poisson counts do. At size = ∞ it is the Poisson."""

import math
from types import MappingProxyType

import numpy as np

from mlecore.domains import COUNT, NON_NEGATIVE, Domain, Floats, Shape, Values
from mlecore.expressions.sums import total
from mlecore.families.base import (
    Family,
    Held,
    Parameter,
    Point,
    Recipe,
)
from mlecore.families.links import LOG
from mlecore.families.poisson import Poisson
from mlecore.families.sample import Sample
from mlecore.families.special import (
    choose,
    dispersed_deviance,
    half_deviance,
    poisson_peak,
    stirling_error,
)
from mlecore.families.tails import count_quantile, differenced, log_beta_below

_POISSON = Poisson()
_FEW_ROWS = 500
_REGRESSION = Recipe(
    """
def best(X, offset):
    def at(log_size):
        return sm.GLM(y, X, sm.families.NegativeBinomial(alpha=np.exp(-log_size)), offset).fit(tol=1e-10)
    return at(optimize.minimize_scalar(lambda s: -at(s).llf, bounds=(-8, 14), options={"xatol": 1e-6}).x)

fit = best(X, offset)
size, loglik = 1 / fit.family.alpha, fit.llf
names, estimates = [*names, "size"], [*fit.params, size]

# Standard errors from the observed information. statsmodels works in alpha = 1 / size.
joint = sm.NegativeBinomial(y, X, offset=offset).fit(np.append(fit.params, 1 / size), "newton", disp=False)
se = [*joint.bse[:-1], joint.bse[-1] * size**2]""",
    """
best <- function(formula, ...) MASS::glm.nb(formula, ..., control = {precise})
height <- function(fit) c(logLik(fit))

fit <- best({formula}, data = data)
estimates <- c(coef(fit), size = fit$theta)
loglik <- height(fit)

# Standard errors from the observed information. summary(fit) uses the expected, with size taken as known.
X <- model.matrix(fit)
mu <- fitted(fit)
k <- fit$theta
cross <- crossprod(X, mu * (mu - fit$y) / (mu + k)^2)
information <- rbind(cbind(crossprod(X, X * k * mu * (fit$y + k) / (mu + k)^2), cross), c(cross, fit$SE.theta^-2))
se <- sqrt(diag(chol2inv(chol(information))))""",
)


@differenced(lambda y, mu, size, above: (1, mu / np.sqrt(1 + np.minimum(mu, size)), size, 1))
def _log_tail(y: Values, mu: Values, size: Values, above: float) -> Values:
    log_odds = np.log(mu) - np.log(size)
    return log_beta_below(y + 1, size, log_odds) if above else log_beta_below(size, y + 1, -log_odds)


class NegativeBinomial(Family):
    name = "negative_binomial"
    title = "Negative binomial"
    adjective = "negative binomial"
    parameters = (
        Parameter("mu", "μ", r"\mu", "mean count", NON_NEGATIVE, 4),
        Parameter("size", "k", "k", "size (smaller means more spread)", Domain(0, upper_closed=True), 2),
    )
    support = COUNT
    latex = r"\frac{\Gamma(y+k)}{\Gamma(k)\,y!} \left(\frac{k}{k+\mu}\right)^{k} \left(\frac{\mu}{k+\mu}\right)^{y}"
    scipy = "stats.nbinom.logpmf({y}, {size}, {size} / ({size} + {mu}))"
    r = "dnbinom({y}, size = {size}, mu = {mu}, log = TRUE)"
    everyday = guarded = True
    several_peaks = True
    special_cases = MappingProxyType({"poisson": True, "geometric": False})
    link = LOG
    pilot = (math.inf,)
    regression_recipe = _REGRESSION

    def log_density(self, y: Values, mu: Values, size: Values) -> Values:
        # These are the log-probability that y would have as its own mean, and what it loses by having the mean mu.
        peak = poisson_peak(y) + stirling_error(y + size) - stirling_error(size) - 0.5 * np.log1p(y / size)
        return peak - choose(size < math.inf, lambda: dispersed_deviance(y, mu, size), lambda: half_deviance(y, mu))

    def log_cdf(self, y: Values, mu: Values, size: Values) -> Values:
        return choose(size < math.inf, lambda: _log_tail(y, mu, size, 0), lambda: _POISSON.log_cdf(y, mu))

    def log_survival(self, y: Values, mu: Values, size: Values) -> Values:
        return choose(size < math.inf, lambda: _log_tail(y, mu, size, 1), lambda: _POISSON.log_survival(y, mu))

    def quantile(self, q: Values, mu: Values, size: Values) -> Values:
        return count_quantile(q, lambda y: self.cdf(y, mu, size), np.where(mu > 0, np.inf, 0))

    def sample(self, rng: np.random.Generator, shape: Shape, mu: Values, size: Values) -> Floats:
        size = np.minimum(size, 1e100)
        return _POISSON.sample(rng, shape, rng.gamma(size, mu / size, shape))

    def mean(self, mu: Values, size: Values) -> Values:
        return mu

    def variance(self, mu: Values, size: Values) -> Values:
        return mu + mu**2 / size

    def start(self, sample: Sample) -> Point:
        # A finite size is best exactly when the variance, with divisor n, exceeds the mean.
        excess = sample.variance - sample.mean
        return sample.mean, np.where(excess > 1e-12 * sample.mean, sample.mean**2 / excess, np.inf)[()]

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        if 0 not in held:
            return [self.start(sample)]
        return [(held[0], math.inf), (held[0], held[0] ** 2 / (sample.variance + (sample.mean - held[0]) ** 2))]

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        if estimates[0] == 0:
            return ["Every count is 0, so the data say nothing about size: every value of it fits equally well."]
        if estimates[1] < math.inf:
            return []
        return [
            "The counts vary no more than Poisson counts would, so size is infinite and the fit is the Poisson one. "
            "The Poisson family describes them with one parameter fewer."
        ]

    def guess_rows(self, y: Floats) -> tuple[Values, Floats | None]:
        return _POISSON.guess_rows(y)

    def start_around(self, y: Floats, eta: Floats) -> Point:
        """By moments; infinite where the counts vary no more than Poisson counts would."""
        mean = np.exp(eta)
        excess = total((y - mean) ** 2 - y)
        size = np.where(excess > 1e-10 * total(y), total(mean, mean) / excess, np.inf)[()]
        return *_POISSON.start_around(y, eta), size

    def second_start(self, y: Floats, eta: Floats, *others: float) -> tuple[float, ...]:
        """A Poisson fit can bend to one huge count and look calm, while a small size fits better elsewhere.

        With many rows, that shows in the Pearson residuals, which give every row an equal say.
        """
        mean = np.exp(eta)
        excess = np.nansum(((y - mean) ** 2 - y) / mean) - 2 * math.sqrt(2 * y.size)
        return (1.0,) if y.size < _FEW_ROWS or excess > 2 * mean.sum() / others[0] else ()
