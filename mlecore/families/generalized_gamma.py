"""The generalized gamma distribution in Prentice's form: lognormal at Q = 0, Weibull at 1 and gamma at sigma."""

from dataclasses import replace
from types import MappingProxyType

import numpy as np
from scipy.special import gammainccinv, gammaincinv, log_ndtr

from mlecore.domains import POSITIVE, REAL, Floats, Shape, Values
from mlecore.expressions.derivatives import inverse_mills
from mlecore.families.base import Family, Held, Parameter, Point
from mlecore.families.gumbel import best_location
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.families.series import exp_bend, log1p_bend, log1p_over, polynomial
from mlecore.families.special import LOG_ROOT_2PI, TINY, choose, exp_excess, log_ratio, stirling_error_of_reciprocal
from mlecore.families.starting import ends, rivals, skewness
from mlecore.families.tails import differenced, log1mexp, log_gamma_above, log_gamma_below

#: Below this size of Q, the textbook forms lose their digits.
_SMALL_Q = 0.01
#: Temme's expansion of the gamma's tail about the normal's: a polynomial for each odd power of Q.
_TEMME = (
    polynomial([-1 / 3, 1 / 12, -2 / 135, 1 / 864, 1 / 2835, -139 / 777600, 1 / 25515, -571 / 261273600]),
    polynomial([-1 / 540, -1 / 288, 1 / 378, -77 / 77760]),
    polynomial([25 / 6048, -139 / 51840]),
)


class GeneralizedGamma(Family):
    name = "generalized_gamma"
    title = "Generalized gamma"
    adjective = "generalized gamma"
    parameters = (
        Parameter("mu", "μ", r"\mu", "location of the logs", REAL, 2),
        Parameter("sigma", "σ", r"\sigma", "scale of the logs", POSITIVE, 0.5),
        Parameter("Q", "Q", "Q", "shape (0 is lognormal, 1 is Weibull)", REAL, 0.4),
    )
    support = POSITIVE
    latex = (
        r"\frac{|Q|\, k^{k}}{\sigma y\, \Gamma(k)}\, e^{k (Q w - e^{Q w})},"
        r" \quad w = \frac{\log y - \mu}{\sigma}, \; k = Q^{-2}"
    )
    scipy = (
        "(np.where({y} > 0, stats.loggamma.logpdf({Q} * (np.log({y}) - {mu}) / {sigma}, ({Q}) ** -2.0,"
        " np.log(({Q}) ** 2)) + np.log(abs({Q}) / ({sigma} * {y})), -np.inf) if {Q}"
        " else stats.lognorm.logpdf({y}, {sigma}, scale=np.exp({mu})))"
    )
    r = (
        "(if ({Q} == 0) dlnorm({y}, {mu}, {sigma}, log = TRUE) else"
        " (function(u) dgamma(u, 1 / ({Q})^2, 1 / ({Q})^2, log = TRUE) + log(abs({Q}) * u / ({sigma} * {y})))"
        "(exp({Q} * (log({y}) - {mu}) / {sigma})))"
    )
    script_tails = MappingProxyType(
        {
            "scipy": (
                (
                    "((stats.gamma.logcdf if {Q} > 0 else stats.gamma.logsf)(np.exp({Q} * (np.log({y}) - {mu}) / "
                    "{sigma}), 1 / {Q} ** 2, scale={Q} ** 2) if {Q} else stats.lognorm.logcdf({y}, {sigma}, "
                    "scale=np.exp({mu})))"
                ),
                (
                    "((stats.gamma.logsf if {Q} > 0 else stats.gamma.logcdf)(np.exp({Q} * (np.log({y}) - {mu}) / "
                    "{sigma}), 1 / {Q} ** 2, scale={Q} ** 2) if {Q} else stats.lognorm.logsf({y}, {sigma}, "
                    "scale=np.exp({mu})))"
                ),
            ),
            "r": (
                (
                    "(if ({Q} == 0) plnorm({y}, {mu}, {sigma}, TRUE, TRUE) else pgamma(exp({Q} * (log({y}) - {mu}) / "
                    "{sigma}), 1 / {Q}^2, 1 / {Q}^2, lower.tail = {Q} > 0, log.p = TRUE))"
                ),
                (
                    "(if ({Q} == 0) plnorm({y}, {mu}, {sigma}, FALSE, TRUE) else pgamma(exp({Q} * (log({y}) - {mu}) / "
                    "{sigma}), 1 / {Q}^2, 1 / {Q}^2, lower.tail = {Q} < 0, log.p = TRUE))"
                ),
            ),
        }
    )
    several_free_peaks = True
    special_cases = MappingProxyType(
        dict.fromkeys(
            ("lognormal", "weibull", "gamma", "exponential", "rayleigh", "half_normal", "inverse_gamma"), False
        )
    )
    link = IDENTITY

    def log_density(self, y: Values, mu: Values, sigma: Values, Q: Values) -> Values:
        w = (np.log(y) - mu) / sigma
        peak = -np.log(sigma) - LOG_ROOT_2PI - stirling_error_of_reciprocal(Q * Q)
        fall = choose(np.abs(Q) < _SMALL_Q, lambda: w * w * exp_bend(Q * w), lambda: exp_excess(Q * w) / (Q * Q))
        return peak - fall - np.log(y)

    def log_cdf(self, y: Values, mu: Values, sigma: Values, Q: Values) -> Values:
        return _log_below((np.log(y) - mu) / sigma, Q)

    def log_survival(self, y: Values, mu: Values, sigma: Values, Q: Values) -> Values:
        return _log_below((mu - np.log(y)) / sigma, -Q)

    def quantile(self, q: Values, mu: Values, sigma: Values, Q: Values) -> Values:
        with np.errstate(all="ignore"):
            k = 1 / np.square(Q)
            ratio = np.where(Q > 0, gammaincinv(k, q), gammainccinv(k, q)) / k
            by_formula = np.exp(mu + sigma * np.log(ratio) / Q)
        is_sound = (np.abs(Q) >= _SMALL_Q) & ((ratio > 1e-290) | (q == 0) | (q == 1))
        return choose(is_sound, lambda: by_formula, lambda: self._by_halving(q, mu, sigma, Q))

    def sample(self, rng: np.random.Generator, size: Shape, mu: Values, sigma: Values, Q: Values) -> Floats:
        Q = _away_from_zero(Q, 1e-8)
        # A gamma with a small shape underflows, so it is drawn as one with a larger shape times a uniform's power.
        logs = np.log(rng.gamma(1 / Q**2 + 1, Q**2, size)) - Q**2 * rng.exponential(size=size)
        return np.maximum(np.exp(mu + sigma * logs / Q), TINY)

    def mean(self, mu: Values, sigma: Values, Q: Values) -> Values:
        return choose(sigma * Q > -1, lambda: np.exp(mu + _log_moment(sigma, Q)), lambda: np.inf * sigma)

    def variance(self, mu: Values, sigma: Values, Q: Values) -> Values:
        def finite() -> Values:
            return self.mean(mu, sigma, Q) ** 2 * np.expm1(_log_moment(2 * sigma, Q) - 2 * _log_moment(sigma, Q))

        return choose(2 * sigma * Q > -1, finite, lambda: np.inf * sigma)

    def start(self, sample: Sample) -> Point:
        # For a modest Q, the skewness of the logs is about −Q.
        return _with_shape(sample, np.clip(-skewness(_logs(sample)), -1.5, 1.5))

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        start = self.start(sample)
        if held:
            return [_with_shape(sample, held.get(2, start[2]), held.get(1))]
        return [start, *rivals(self, sample, start, _nearly_power_laws(sample))]


def _logs(sample: Sample) -> Sample:
    return replace(sample, y=log_ratio(sample.y, sample.mean))


def _with_shape(sample: Sample, Q: Values, sigma: Values | None = None) -> Point:
    """The sigma that about matches the variance of the logs, and the best mu for those two."""
    logs, Q = _logs(sample), _away_from_zero(Q, 1e-3)
    sigma = np.sqrt(logs.variance / (1 + Q**2 * (1 + Q**2) / (2 + Q**2))) if sigma is None else sigma
    return np.log(sample.mean) + best_location(logs, -sigma / Q), sigma, Q


def _nearly_power_laws(sample: Sample) -> list[Point]:
    """Points near the limits of an infinite Q, in which the logs are exponential from the smallest or the largest."""
    logs, far = _logs(sample), 3 * np.sqrt(sample.n)
    return [_with_shape(sample, Q, (end - logs.mean) / Q) for end, Q in zip(ends(logs), (-far, far), strict=True)]


def _away_from_zero(x: Values, least: float) -> Values:
    return np.copysign(np.maximum(np.abs(x), least), x)


def _log_moment(power: Values, Q: Values) -> Values:
    """log E exp(power w)."""
    x = power * Q
    errors = stirling_error_of_reciprocal(Q * Q / (1 + x)) - stirling_error_of_reciprocal(Q * Q)
    return power * power * (log1p_over(x) - log1p_bend(x)) - np.log1p(x) / 2 + errors


def _scales(w: Values, Q: Values) -> tuple[Values, Values]:
    # Where Q w is negative, the log-density is nearly straight.
    reach, straightness = 1 + np.abs(w), 1 + np.maximum(-Q * w, 0)
    return straightness / (np.abs(Q) + 1 / reach), straightness / reach


@differenced(_scales)
def _log_below(w: Values, Q: Values) -> Values:
    is_nearly_normal = (np.abs(Q) < _SMALL_Q) & (np.abs(Q * w) < 0.4)
    return choose(is_nearly_normal, lambda: _by_expansion(w, Q), lambda: _by_gamma(w, Q))


def _by_expansion(w: Values, Q: Values) -> Values:
    z = w * np.sqrt(2 * exp_bend(Q * w))
    correction = sum(Q ** (2 * order + 1) * term(Q * z) for order, term in enumerate(_TEMME))
    return log_ndtr(z) + np.log1p(-correction * inverse_mills(z))


def _by_gamma(w: Values, Q: Values) -> Values:
    # Where exp(Q w) would underflow, the gamma's lower tail is a power of it.
    k, x, beyond = 1 / np.square(Q), np.maximum(Q * w, -600), np.minimum(Q * w + 600, 0)

    def below() -> Values:
        return log_gamma_below(k, x) + k * beyond

    def above() -> Values:
        return choose(beyond < 0, lambda: log1mexp(below()), lambda: log_gamma_above(k, x))

    return choose(np.greater(Q, 0), below, above)
