"""Student's t distribution: bell-shaped, with tails from very heavy (small df) to normal (df = ∞)."""

import math
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.special import betaln, stdtr, stdtrit

from mlecore.domains import POSITIVE, REAL, Domain
from mlecore.families.base import Derivatives, Family, Held, Parameter, Point, Summary, average, per_value
from mlecore.families.location_scale import chain_rule, commonest, peaks, sorted_summary, standardised, thinned
from mlecore.families.normal import Normal
from mlecore.families.special import LOG_ROOT_2PI, choose, digamma_gap, log_shortfall, stirling_error, trigamma_gap
from mlecore.formatting import number

# The likelihood is unbounded as df and sigma go to 0 together, so a fit keeps df at or above this.
SMALLEST_DF = 0.2

_NORMAL = Normal()


class StudentT(Family):
    name = "student_t"
    title = "Student t"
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
    several_peaks = True
    special_cases = MappingProxyType({"normal": True, "cauchy": False})

    def logpdf(self, y: Any, mu: Any, sigma: Any, df: Any) -> Any:
        fall = (df + 1) / 2 * np.log1p(np.square((y - mu) / sigma) / df)
        value = -fall - np.log(sigma * np.sqrt(df)) - betaln(0.5, df / 2)
        return np.where(np.isinf(df), _NORMAL.logpdf(y, mu, sigma), value)

    def cdf(self, y: Any, mu: Any, sigma: Any, df: Any) -> Any:
        return stdtr(df, (y - mu) / sigma)

    def quantile(self, q: Any, mu: Any, sigma: Any, df: Any) -> Any:
        # At 0 and 1, SciPy gives NaN or the wrong infinity, depending on its version.
        size = np.where((q == 0) | (q == 1), np.inf, stdtrit(df, q))
        return mu + sigma * np.copysign(size, q - 0.5)

    def sample(self, rng: np.random.Generator, size: Any, mu: Any, sigma: Any, df: Any) -> Any:
        return mu + sigma * rng.standard_t(np.minimum(df, 1e100), size)

    def mean(self, mu: Any, sigma: Any, df: Any) -> Any:
        return np.where(df > 1, mu, np.nan)[()]

    def variance(self, mu: Any, sigma: Any, df: Any) -> Any:
        with np.errstate(divide="ignore"):
            return np.where(df > 1, np.square(sigma) / np.maximum(1 - 2 / df, 0), np.nan)[()]

    def summarise(self, y: np.ndarray, **known: Any) -> Summary:
        s = sorted_summary(y)
        gaps = s.y[..., 1:] - s.y[..., :-1]
        s.closest = np.where(gaps > 0, gaps, np.inf).min(-1, initial=np.inf)
        return s

    def start(self, s: Summary) -> Point:
        return s.median, 1.35 * s.spread, 4.0 + 0 * s.spread

    def starts(self, s: Summary, held: Held) -> list[Point]:
        """The bulk of the data; the normal edge; and tight clusters, around which a small df makes further peaks."""
        mu = held.get(0, average(s.y))
        squares = (s.y - mu) ** 2
        sigma = np.sqrt(average(squares))
        starts = [self.start(s), *self._clusters(s, held)]
        # The edge is a peak when the tails are no heavier than a normal's. Otherwise one may lie just inside it.
        excess = average((squares / sigma**2) ** 2) - 3
        if held or excess <= 1e-9:
            starts.append((mu, sigma, math.inf))
        if 0 < excess < 1:
            starts.append((mu, sigma, 4 + 6 / excess))
        return starts

    def _clusters(self, s: Summary, held: Held) -> list[Point]:
        df = held.get(2, 0.5)
        if df >= 1 and 1 not in held:
            return []
        y = thinned(s.y, 60)
        centres = np.array([held[0]]) if 0 in held else y
        distances = np.sort(np.abs(y - centres[:, None]))
        # Each centre tries the scales that reach its nearest fifth, third and half of the values.
        scales = distances[:, [y.size // 5, y.size // 3, y.size // 2]]
        scales = np.where(scales > 0, scales, s.closest / 2) / 2
        scales = np.full((centres.size, 1), held[1]) if 1 in held else scales
        heights = self.loglik(Summary(n=y.size, y=distances[:, None]), 0.0, scales, df)
        best = heights.max(-1)
        # A cluster far below the bulk will not climb above it.
        bulk = self.loglik(Summary(n=y.size, y=y), *(held.get(i, value) for i, value in enumerate(self.start(s))))
        return [(centres[i], scales[i, heights[i].argmax()], df) for i in peaks(best, 3) if best[i] > bulk - 8]

    def spike(self, s: Summary) -> str | None:
        value, times = commonest(s.y)
        if times < SMALLEST_DF * (s.n - times):
            return None
        where = f"the tied value {number(value, 10)}" if times > 1 else "any one value"
        return f"keeps rising as sigma shrinks to 0 around {where}, with a small df"

    def collapsed(self, s: Summary, held: Held, *parameters: float) -> bool:
        return 1 not in held and parameters[1] < 1e-4 * s.closest

    def loglik(self, s: Summary, mu: Any, sigma: Any, df: Any) -> Any:
        squares = standardised(s, mu, sigma) ** 2

        def finite() -> Any:
            peak = stirling_error((df + 1) / 2) - stirling_error(df / 2) - df / 2 * log_shortfall(df + 1, df, 1)
            return s.n * peak - (df + 1) / 2 * np.log1p(squares / per_value(df)).sum(-1)

        return choose(df < math.inf, finite, lambda: 0 / df - squares.sum(-1) / 2) - s.n * (
            np.log(sigma) + LOG_ROOT_2PI
        )

    def derivatives(self, s: Summary, mu: Any, sigma: Any, df: Any) -> Derivatives:
        z, tail = standardised(s, mu, sigma), per_value(1 / df)
        squares = z * z
        damping = 1 / (1 + tail * squares)
        weight = (1 + tail) * damping
        score, hessian = chain_rule(z, sigma, weight * z, weight * (2 * damping - 1))
        # Each weight is 1 + change. Written in it, the derivatives in df keep their digits when df is large.
        change = tail * (1 - squares) * damping
        first = s.n * (digamma_gap(df / 2) - digamma_gap((df + 1) / 2)) - log_shortfall(weight, 1.0, change).sum(-1)
        second = s.n * (trigamma_gap((df + 1) / 2) - trigamma_gap(df / 2)) / 2 + np.vecdot(change, change) / (df + 1)
        lever = change * damping * z
        in_mu, in_sigma = -lever.sum(-1) / (df * sigma), -np.vecdot(lever, z) / (df * sigma)
        return [*score, first / 2], [[*hessian[0], in_mu], [*hessian[1], in_sigma], [in_mu, in_sigma, second / 2]]

    def remarks(self, s: Summary, *estimates: float) -> list[str]:
        if estimates[2] == math.inf:
            return ["The tails are no heavier than a normal's, so df is infinite and the fit is the normal one."]
        return []
