"""Student's t distribution: bell-shaped, with tails from very heavy (small df) to normal (df = ∞)."""

import math
from dataclasses import replace
from types import MappingProxyType

import numpy as np
from scipy.special import log_ndtr, stdtrit

from mlecore.domains import POSITIVE, REAL, Domain, Floats, Shape, Values
from mlecore.families.base import (
    Family,
    Held,
    Parameter,
    Point,
)
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample, peaks
from mlecore.families.special import (
    LOG_ROOT_2PI,
    choose,
    log_shortfall,
    stirling_error,
)
from mlecore.families.tails import differenced, log1mexp, log_beta_below
from mlecore.formatting import number

# The likelihood is unbounded as df and sigma go to 0 together, so a fit keeps df at or above this.
SMALLEST_DF = 0.2


@differenced(lambda z, df: (1 + np.abs(z), df))
def _log_below(z: Values, df: Values) -> Values:
    tail = log_beta_below(df / 2, 0.5, np.log(df) - 2 * np.log(np.abs(z))) - math.log(2)
    return np.where(z < 0, tail, log1mexp(tail))[()]


class StudentT(Family):
    name = "student_t"
    title = "Student t"
    adjective = "Student t"
    parameters = (
        Parameter("mu", "μ", r"\mu", "centre", REAL, 10),
        Parameter("sigma", "σ", r"\sigma", "scale", POSITIVE, 2),
        Parameter("df", "ν", r"\nu", "degrees of freedom", Domain(0, upper_closed=True), 4),
    )
    searched = (*parameters[:2], replace(parameters[2], domain=Domain(SMALLEST_DF, math.inf, True, True)))
    latex = (
        r"\frac{1}{\sigma\sqrt{\nu}\,B(\frac{1}{2}, \frac{\nu}{2})}"
        r" \left(1 + \frac{(y-\mu)^2}{\nu\sigma^2}\right)^{-(\nu+1)/2}"
    )
    scipy = "stats.t.logpdf({y}, {df}, {mu}, {sigma})"
    r = "(dt(({y} - {mu}) / {sigma}, {df}, log = TRUE) - log({sigma}))"
    script_tails = MappingProxyType(
        {"r": ("pt(({y} - {mu}) / {sigma}, {df}, log.p = TRUE)", "pt(({mu} - {y}) / {sigma}, {df}, log.p = TRUE)")}
    )
    everyday = guarded = True
    several_peaks = several_free_peaks = True
    special_cases = MappingProxyType({"normal": True, "cauchy": False})
    link = IDENTITY

    def log_density(self, y: Values, mu: Values, sigma: Values, df: Values) -> Values:
        squares = np.square((y - mu) / sigma)

        def finite() -> Values:
            peak = stirling_error((df + 1) / 2) - stirling_error(df / 2) - df / 2 * log_shortfall(df + 1, df, 1.0)
            return peak - (df + 1) / 2 * np.log1p(squares / df)

        return choose(df < math.inf, finite, lambda: -0.5 * squares) - (np.log(sigma) + LOG_ROOT_2PI)

    def log_cdf(self, y: Values, mu: Values, sigma: Values, df: Values) -> Values:
        z = (y - mu) / sigma
        return choose(df < math.inf, lambda: _log_below(z, df), lambda: log_ndtr(z))

    def log_survival(self, y: Values, mu: Values, sigma: Values, df: Values) -> Values:
        return self.log_cdf(-y, -mu, sigma, df)

    def quantile(self, q: Values, mu: Values, sigma: Values, df: Values) -> Values:
        # At 0 and 1, SciPy gives NaN or the wrong infinity, depending on its version.
        size = np.where((q == 0) | (q == 1), np.inf, stdtrit(df, q))
        return mu + sigma * np.copysign(size, q - 0.5)

    def sample(self, rng: np.random.Generator, size: Shape, mu: Values, sigma: Values, df: Values) -> Floats:
        return mu + sigma * rng.standard_t(np.minimum(df, 1e100), size)

    def mean(self, mu: Values, sigma: Values, df: Values) -> Values:
        return choose(df > 1, lambda: mu, lambda: np.nan * mu)

    def variance(self, mu: Values, sigma: Values, df: Values) -> Values:
        return choose(df > 1, lambda: np.square(sigma) / np.maximum(1 - 2 / df, 0), lambda: np.nan * sigma)

    def start(self, sample: Sample) -> Point:
        return sample.median, 1.35 * sample.spread, 4.0

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        """The bulk of the data; the normal edge; and tight clusters, around which a small df makes further peaks."""
        mu = held.get(0, sample.mean)
        squares = (sample.y - mu) ** 2
        sigma = np.sqrt(sample.average(squares))
        starts = [self.start(sample), *self._clusters(sample, held)]
        # The edge is a peak when the tails are no heavier than a normal's. Otherwise one may lie just inside it.
        excess = sample.average((squares / sigma**2) ** 2) - 3
        if held or excess <= 1e-9:
            starts.append((mu, sigma, math.inf))
        if 0 < excess < 1:
            starts.append((mu, sigma, 4 + 6 / excess))
        return starts

    def _clusters(self, sample: Sample, held: Held) -> list[Point]:
        df = held.get(2, 0.5)
        if df >= 1 and 1 not in held:
            return []
        y = sample.thinned(60)
        centres = np.array([held[0]]) if 0 in held else y
        distances = np.sort(np.abs(y - centres[:, None]))
        # Each centre tries the scales that reach its nearest fifth, third and half of the values.
        scales = distances[:, [y.size // 5, y.size // 3, y.size // 2]]
        scales = np.where(scales > 0, scales, sample.closest / 2) / 2
        scales = np.full((centres.size, 1), held[1]) if 1 in held else scales
        heights = np.sum(self.log_density(distances[:, None], 0.0, scales[..., None], df), -1)
        best = heights.max(-1)
        # A cluster far below the bulk will not climb above it.
        bulk = np.sum(self.log_density(y, *(held.get(i, value) for i, value in enumerate(self.start(sample)))))
        return [(centres[i], scales[i, heights[i].argmax()], df) for i in peaks(best, 3) if best[i] > bulk - 8]

    def spike(self, sample: Sample) -> str | None:
        value, times = sample.commonest
        if times < SMALLEST_DF * (sample.n - times):
            return None
        where = f"the tied value {number(value, 10)}" if times > 1 else "any one value"
        return f"keeps rising as sigma shrinks to 0 around {where}, with a small df"

    def collapsed(self, sample: Sample, held: Held, *parameters: float) -> bool:
        return 1 not in held and parameters[1] < 1e-4 * sample.closest

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        if estimates[2] == math.inf:
            return ["The tails are no heavier than a normal's, so df is infinite and the fit is the normal one."]
        return []
