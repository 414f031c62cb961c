"""The von Mises distribution: angles, in radians, that scatter about a direction. At kappa = 0 it is uniform."""

import math
from itertools import accumulate
from types import MappingProxyType

import numpy as np
from scipy.special import i0e, ive

from mlecore.domains import NON_NEGATIVE, REAL, Domain, Floats, Shape, Traceable, Values
from mlecore.families.arcs import TURN, log_arc, versine
from mlecore.families.base import Family, Held, Parameter, Point, Rows, refuse_rows
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.families.series import polynomial
from mlecore.families.special import choose
from mlecore.families.starting import ends

#: A full turn, with room for rounding.
_LARGEST = 6.3
#: From here up, the Bessel functions come from their series in 1 / kappa, whose derivatives do not cancel.
_SERIES_FROM = 50.0
_TERMS = list(accumulate(range(1, 14), lambda term, k: term * (2 * k - 1) ** 2 / (8 * k), initial=1.0))
_bessel_series = polynomial(_TERMS)
_versine_series = polynomial((k + 0.5) * term for k, term in enumerate(_TERMS))
_square_series = polynomial((k + 0.5) * (k + 1.5) * term for k, term in enumerate(_TERMS))


class VonMises(Family):
    name = "von_mises"
    title = "Von Mises"
    adjective = "von Mises"
    parameters = (
        Parameter("mu", "μ", r"\mu", "mean direction, in radians", REAL, 0.5, period=TURN),
        Parameter("kappa", "κ", r"\kappa", "concentration", NON_NEGATIVE, 3),
    )
    support = Domain(-math.pi, math.pi, upper_closed=True)
    latex = r"\frac{e^{\kappa \cos(y-\mu)}}{2\pi I_0(\kappa)}"
    scipy = "stats.vonmises.logpdf({y}, {kappa}, {mu})"
    r = "({kappa} * (cos({y} - {mu}) - 1) - log(2 * pi * besselI({kappa}, 0, expon.scaled = TRUE)))"
    guarded = closed_form = True
    special_cases = MappingProxyType({"circular_uniform": True})
    link = IDENTITY

    def log_density(self, y: Values, mu: Values, kappa: Values) -> Values:
        return -kappa * versine(y - mu) - _log_total(kappa)

    def logpdf(self, y: Traceable, *parameters: Traceable) -> Traceable:
        """Every number is an angle."""
        return self.log_density(y, *parameters)

    def log_cdf(self, y: Values, mu: Values, kappa: Values) -> Values:
        return log_arc(-math.pi - mu, y + math.pi, kappa) - _log_total(kappa)

    def log_survival(self, y: Values, mu: Values, kappa: Values) -> Values:
        return self.log_cdf(-y, -mu, kappa)

    def log_between(self, low: Traceable, high: Traceable, *parameters: Traceable) -> Traceable:
        """The arc runs anticlockwise from `low`, across the cut at π if `high` is the smaller."""
        mu, kappa = parameters
        return log_arc(low - mu, high - low + np.where(high < low, TURN, 0), kappa) - _log_total(kappa)

    def sample(self, rng: np.random.Generator, size: Shape, mu: Values, kappa: Values) -> Floats:
        return _wrapped(rng.vonmises(mu, kappa, size))

    def mean(self, mu: Values, kappa: Values) -> Values:
        """The mean direction."""
        return mu

    def variance(self, mu: Values, kappa: Values) -> Values:
        """The mean squared chord to mu: twice the circular variance, and the usual one for a large kappa."""
        return 2 * _mean_versine(kappa)

    def start(self, sample: Sample) -> Point:
        """The best kappa matches the mean versine. The first guess is within 7%, and Newton's method does the rest."""
        found = sample.statistics(self.statistics)
        spread, length = found["spread"], 1 - found["spread"]
        kappa = length * (2 - length**2) / (spread * (1 + length))
        for _ in range(5):
            kappa = kappa + (_mean_versine(kappa) - spread) / _information(kappa)
        return found["direction"], np.where(length > 1e-14, kappa, 0)[()]

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        if 0 not in held:
            return [self.start(sample)]
        spread = sample.average(versine(sample.y - held[0]))
        return [(held[0], max(1 - spread, 0) / spread)]

    def statistics(self, sample: Sample) -> dict[str, Values]:
        """`spread` is the circular variance."""
        # Measured from one of them, equal angles have no spread at all.
        turns = sample.y - (origin := ends(sample)[0])
        direction = _wrapped(origin + np.arctan2(sample.average(np.sin(turns)), sample.average(np.cos(turns))))[()]
        # Short of 1, so that mu has a peak at any held kappa even when the angles balance.
        return {"direction": direction, "spread": np.minimum(sample.average(versine(sample.y - direction)), 1 - 1e-15)}

    def mean_log_density(self, mu: Values, kappa: Values, direction: Values, spread: Values) -> Values:
        return -kappa * (spread + (1 - spread) * versine(direction - mu)) - _log_total(kappa)

    def covariance_root(self, n: float, mu: Values, kappa: Values) -> list[list[Values]]:
        with np.errstate(all="ignore"):
            kappa = np.where(kappa > 0, kappa, np.nan)
            in_mu, in_kappa = n * kappa * (1 - _mean_versine(kappa)), n * _information(kappa)
        return [[in_mu**-0.5, 0 * kappa], [0 * kappa, in_kappa**-0.5]]

    def canonical(self, *parameters: float) -> tuple[float, ...]:
        return float(_wrapped(parameters[0])), parameters[1]

    def wrapped(self, y: Floats) -> Floats:
        """Values beyond a full turn are left for `check` to refuse."""
        return np.where(np.abs(y) > _LARGEST, y, _wrapped(y))

    def check(self, y: Floats, rows: Rows = None, column: str | None = None) -> None:
        subject = "every value" if column is None else f"every value of {column}"
        rule = f"For the von Mises family {subject} must be an angle in radians, from −2π to 2π"
        refuse_rows(~(np.abs(y) <= _LARGEST), y, rows, rule, self.advice(y))

    def advice(self, y: Floats) -> str:
        return "If these are degrees, multiply them by π / 180. For hours of the day, multiply by π / 12."

    def check_maximum(self, sample: Sample) -> None:
        super().check_maximum(Sample(_wrapped(sample.y), sample.n, sample.weights))

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        if estimates[1] > 0:
            return []
        return ["The angles balance exactly, so kappa is 0: the fit is uniform on the circle, and any mu fits as well."]


def _wrapped(angle: Values) -> Floats:
    """In (−π, π]. An angle that is there already keeps every digit."""
    turned = angle - TURN * np.round(angle / TURN)
    return np.where(turned > -math.pi, np.minimum(turned, math.pi), math.pi)


def _log_total(kappa: Values) -> Values:
    """The log of the integral of exp(−kappa versine) round the circle."""
    return choose(
        kappa < _SERIES_FROM,
        lambda: np.log(TURN * i0e(kappa)),
        lambda: np.log(_bessel_series(1 / kappa)) + 0.5 * (math.log(TURN) - np.log(kappa)),
    )


def _mean_versine(kappa: Values) -> Values:
    """1 − I₁(kappa) / I₀(kappa)."""
    return choose(
        kappa < _SERIES_FROM,
        lambda: 1 - ive(1, kappa) / i0e(kappa),
        lambda: _versine_series(1 / kappa) / _bessel_series(1 / kappa) / kappa,
    )


def _information(kappa: Values) -> Values:
    """About kappa, in one angle: the variance of its versine."""
    return choose(
        kappa < _SERIES_FROM,
        lambda: (1 + ive(2, kappa) / i0e(kappa)) / 2 - (1 - _mean_versine(kappa)) ** 2,
        lambda: _square_series(1 / kappa) / _bessel_series(1 / kappa) / kappa**2 - _mean_versine(kappa) ** 2,
    )
