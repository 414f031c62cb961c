"""The ex-Gaussian distribution: a normal plus an exponential delay, as in reaction times. At tau = 0 it is normal."""

from types import MappingProxyType

import numpy as np
from scipy.special import log_ndtr

from mlecore.domains import NON_NEGATIVE, POSITIVE, REAL, Floats, Shape, Values
from mlecore.families.base import Family, Held, Parameter, Point
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.families.series import MILLS_SERIES_FROM, far_mills_factor, log_mills
from mlecore.families.special import LOG_ROOT_2PI, choose
from mlecore.families.starting import ends, rivals, skewness
from mlecore.families.tails import log1mexp


class ExGaussian(Family):
    name = "ex_gaussian"
    title = "Ex-Gaussian"
    adjective = "ex-Gaussian"
    parameters = (
        Parameter("mu", "μ", r"\mu", "mean of the normal part", REAL, 10),
        Parameter("sigma", "σ", r"\sigma", "standard deviation of the normal part", POSITIVE, 2),
        Parameter("tau", "τ", r"\tau", "mean of the exponential part", NON_NEGATIVE, 4),
    )
    latex = (
        r"\frac{1}{\tau} \exp\!\left(\frac{\sigma^2}{2\tau^2} - \frac{y-\mu}{\tau}\right)"
        r" \Phi\!\left(\frac{y-\mu}{\sigma} - \frac{\sigma}{\tau}\right)"
    )
    scipy = (
        "(stats.exponnorm.logpdf({y}, {tau} / {sigma}, {mu}, {sigma}) if {tau}"
        " else stats.norm.logpdf({y}, {mu}, {sigma}))"
    )
    r = (
        "(if ({tau} == 0) dnorm({y}, {mu}, {sigma}, log = TRUE) else ({sigma} / {tau})^2 / 2 - ({y} - {mu}) / {tau}"
        " + pnorm(({y} - {mu}) / {sigma} - {sigma} / {tau}, log.p = TRUE) - log({tau}))"
    )
    script_tails = MappingProxyType(
        {
            "scipy": (
                (
                    "np.log(stats.exponnorm.cdf({y}, {tau} / {sigma}, {mu}, {sigma}) if {tau} else stats.norm.cdf({y}, "
                    "{mu}, {sigma}))"
                ),
                (
                    "np.log(stats.exponnorm.sf({y}, {tau} / {sigma}, {mu}, {sigma}) if {tau} else stats.norm.sf({y}, "
                    "{mu}, {sigma}))"
                ),
            ),
            "r": (
                (
                    "(function(z, k) log(pnorm(z) - if ({tau} == 0) 0 else exp(k^2 / 2 - k * z + pnorm(z - k, log.p = "
                    "TRUE))))(({y} - {mu}) / {sigma}, {sigma} / {tau})"
                ),
                (
                    "(function(z, k) log(pnorm(-z) + if ({tau} == 0) 0 else exp(k^2 / 2 - k * z + pnorm(z - k, log.p = "
                    "TRUE))))(({y} - {mu}) / {sigma}, {sigma} / {tau})"
                ),
            ),
        }
    )
    several_peaks = several_free_peaks = True
    special_cases = MappingProxyType({"normal": True})
    link = IDENTITY

    def log_density(self, y: Values, mu: Values, sigma: Values, tau: Values) -> Values:
        z, k = (y - mu) / sigma, tau / sigma
        return choose(
            _is_brief(z, k),
            lambda: np.log(_over_normal(z, k)) - z * z / 2 - LOG_ROOT_2PI - np.log(sigma),
            lambda: _log_delayed(z, k) - np.log(tau),
        )

    def log_cdf(self, y: Values, mu: Values, sigma: Values, tau: Values) -> Values:
        z, k = (y - mu) / sigma, tau / sigma
        return log_ndtr(z) + choose(
            _is_brief(z, k),
            lambda: np.log1p(-k * _over_normal(z, k) * np.exp(-log_mills(-z))),
            lambda: log1mexp(_log_delayed(z, k) - log_ndtr(z)),
        )

    def log_survival(self, y: Values, mu: Values, sigma: Values, tau: Values) -> Values:
        z, k = (y - mu) / sigma, tau / sigma
        return choose(
            _is_brief(z, k),
            lambda: log_ndtr(-z) + np.log1p(k * _over_normal(z, k) * np.exp(-log_mills(z))),
            lambda: np.logaddexp(log_ndtr(-z), _log_delayed(z, k)),
        )

    def sample(self, rng: np.random.Generator, size: Shape, mu: Values, sigma: Values, tau: Values) -> Floats:
        return rng.normal(mu, sigma, size) + rng.exponential(tau, size)

    def mean(self, mu: Values, sigma: Values, tau: Values) -> Values:
        return mu + tau

    def variance(self, mu: Values, sigma: Values, tau: Values) -> Values:
        return sigma**2 + tau**2

    def start(self, sample: Sample) -> Point:
        return _matching(sample, np.cbrt(np.clip(skewness(sample) / 2, 0.01, 0.85)))

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        """By moments; the normal edge; and near the exponential from the smallest value, which is the other limit."""
        start, normal = self.start(sample), _matching(sample, 0.0)
        if held:
            return [start, normal, _matching(sample, 0.8)]
        smallest = ends(sample)[0]
        sigma = (sample.mean - smallest) / (100 * sample.n)
        return [start, normal, *rivals(self, sample, start, [(smallest - 3 * sigma, sigma, sample.mean - smallest)])]

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        if estimates[2] > 0:
            return []
        return ["The values have no tail to the right, so tau is 0 and the fit is the normal one."]


def _matching(sample: Sample, share: Values) -> Point:
    """The point with the sample's mean and variance, in which tau is this share of the standard deviation."""
    tau = share * np.sqrt(sample.variance)
    return sample.mean - tau, np.sqrt(sample.variance - tau**2), tau


def _is_brief(z: Values, k: Values) -> np.ndarray:
    """Whether any delay that leads to z is so brief that the textbook form would cancel. k is tau / sigma."""
    return np.less(k * (z + MILLS_SERIES_FROM), 1)


def _over_normal(z: Values, k: Values) -> Values:
    """The density over the normal's, where the delay is brief."""
    return far_mills_factor(k / (1 - k * z)) / (1 - k * z)


def _log_delayed(z: Values, k: Values) -> Values:
    """The log of the chance that the normal part is below z and the delay carries it above: tau times the density."""
    return (0.5 / k - z) / k + log_ndtr(z - 1 / k)
