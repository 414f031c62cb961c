"""Log tails against mpmath, far beyond where the probabilities underflow."""

import mpmath as mp
import numpy as np
import pytest

from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import as_node, evaluate, variable
from mlecore.families import FAMILIES

TRIALS = 2000


def gamma_tails(a, x):
    return mp.gammainc(a, 0, x, regularized=True), mp.gammainc(a, x, mp.inf, regularized=True)


def beta_tails(a, b, x):
    return mp.betainc(a, b, 0, x, regularized=True), mp.betainc(b, a, 0, 1 - x, regularized=True)


def from_hazard(cumulative):
    return -mp.expm1(-cumulative), mp.exp(-cumulative)


def symmetric(cdf, z):
    return cdf(z), cdf(-z)


def student(z, df):
    tail = mp.betainc(df / 2, 0.5, 0, df / (df + z * z), regularized=True) / 2
    return tail if z < 0 else 1 - tail


def straight(z, shape):
    return mp.log1p(shape * z) / shape if shape else z


def falling_integral(log_density, start, direction):
    """From `start` outwards, in steps on the scale over which the density falls there."""
    height, width = log_density(start), 1 / (1 + abs(mp.diff(log_density, start)))
    cuts = [0, 1, 4, 16, 64, 256]
    share = mp.quad(
        lambda t: mp.exp(log_density(start + direction * t * width) - height), cuts, method="gauss-legendre"
    )
    return mp.exp(height) * share * width


def by_quadrature(log_density, z):
    """For a log-concave density."""
    is_rising = mp.diff(log_density, z) > 0
    tail = falling_integral(log_density, z, -1 if is_rising else 1)
    return (tail, 1 - tail) if is_rising else (1 - tail, tail)


def generalized_gamma(y, mu, sigma, Q):
    w = (mp.log(y) - mu) / sigma
    if abs(Q) > 0.1:
        return gamma_tails(Q**-2, mp.exp(Q * w) / Q**2)[:: int(mp.sign(Q))]
    if Q == 0:
        return symmetric(mp.ncdf, w)
    with mp.workdps(70):
        peak = mp.log(abs(Q)) + (mp.log(Q**-2) - 1) / Q**2 - mp.loggamma(Q**-2)

    def log_density(w):
        with mp.extradps(15):
            return peak - (mp.expm1(Q * w) - Q * w) / Q**2

    return by_quadrature(log_density, w)


def skew_normal(y, location, scale, shape):
    return by_quadrature(lambda z: mp.log(2 * mp.npdf(z) * mp.ncdf(shape * z)), (y - location) / scale)


def inverse_gaussian(y, mu, shape):
    z, mirrored = (
        mp.sqrt(shape / y) * (y / mu - 1),
        mp.exp(2 * shape / mu) * mp.ncdf(-mp.sqrt(shape / y) * (y / mu + 1)),
    )
    return mp.ncdf(z) + mirrored, mp.ncdf(-z) - mirrored


def ex_gaussian(y, mu, sigma, tau):
    z, k = (y - mu) / sigma, tau / sigma
    delayed = mp.exp(1 / (2 * k * k) - z / k) * mp.ncdf(z - 1 / k)
    return mp.ncdf(z) - delayed, mp.ncdf(-z) + delayed


def von_mises(y, mu, kappa):
    def arc(low, high):
        cuts = [low, *(cut for cut in (mu - mp.pi, mu, mu + mp.pi) if low < cut < high), high]
        top = max(mp.cos(cut - mu) for cut in cuts)
        area = mp.quad(lambda t: mp.exp(kappa * (mp.cos(t - mu) - top)), cuts)
        return area * mp.exp(kappa * top) / (2 * mp.pi * mp.besseli(0, kappa))

    return arc(-mp.pi, y), arc(y, mp.pi)


def beta_binomial(y, p, precision):
    a, b = p * precision, (1 - p) * precision
    terms = [mp.rf(b, TRIALS) / mp.rf(a + b, TRIALS)]
    for k in range(TRIALS):
        terms.append(terms[-1] * (TRIALS - k) * (a + k) / ((k + 1) * (b + TRIALS - k - 1)))
    return mp.fsum(terms[: int(y) + 1]), mp.fsum(terms[int(y) + 1 :])


def logseries(y, p):
    above = -(p ** (y + 1)) / (y + 1) * mp.hyp2f1(1, y + 1, y + 2, p) / mp.log1p(-p)
    return 1 - above, above


#: name -> (y, *parameters) -> both tails; and the points at which to compare.
REFERENCES = {
    "normal": (lambda y, mu, s: symmetric(mp.ncdf, (y - mu) / s), [(y, 1, 2) for y in (-300, 0.5, 19, 300)]),
    "lognormal": (
        lambda y, mu, s: symmetric(mp.ncdf, (mp.log(y) - mu) / s),
        [(y, 1, 0.5) for y in (1e-40, 2, 1e40)],
    ),
    "poisson": (lambda y, lam: gamma_tails(y + 1, lam)[::-1], [(0, 2), (3, 3.5), (400, 3.5), (5, 2000), (9000, 1e4)]),
    "binomial": (
        lambda y, p: beta_tails(TRIALS - y, y + 1, 1 - p),
        [(0, 0.5), (590, 0.3), (1990, 0.3), (3, 1e-3)],
    ),
    "bernoulli": (lambda y, p: (1 - p, p), [(0, 0.3), (0, 1e-200)]),
    "geometric": (lambda y, p: from_hazard(-(y + 1) * mp.log1p(-p)), [(0, 0.3), (5000, 0.3), (2, 1e-12)]),
    "negative_binomial": (
        lambda y, mu, k: beta_tails(k, y + 1, k / (k + mu)),
        [(0, 4, 2), (5, 4, 0.3), (3000, 4, 2), (2, 5000, 900), (6, 4, 1000)],
    ),
    "exponential": (lambda y, rate: from_hazard(rate * y), [(1e-200, 0.5), (3, 0.5), (1e4, 0.5)]),
    "gamma": (
        lambda y, a, rate: gamma_tails(a, rate * y),
        [
            (1e-120, 3, 0.5),
            (5, 3, 0.5),
            (5000, 3, 0.5),
            (0.2, 0.05, 1),
            (5000, 1e4, 1),
            (10100, 1e4, 1),
            (6000, 1e4, 1),
        ],
    ),
    "weibull": (lambda y, k, s: from_hazard((y / s) ** k), [(1e-80, 5, 10), (7, 1.5, 10), (1e4, 1.5, 10)]),
    "beta": (
        lambda y, a, b: beta_tails(a, b, y),
        [(1e-90, 5, 2), (0.3, 2, 5), (0.999, 2, 500), (0.4, 0.2, 0.3), (0.1, 3000, 2000)],
    ),
    "student_t": (
        lambda y, mu, s, df: symmetric(lambda z: student(z, df), (y - mu) / s),
        [(-1e90, 10, 2, 4), (9, 10, 2, 4), (10.001, 10, 2, 0.5), (300, 10, 2, 900)],
    ),
    "cauchy": (
        lambda y, mu, s: symmetric(lambda z: mp.atan2(1, -z) / mp.pi, (y - mu) / s),
        [(y, 10, 2) for y in (-1e30, 11, 1e30)],
    ),
    "laplace": (
        lambda y, mu, s: symmetric(lambda z: mp.exp(z) / 2 if z < 0 else 1 - mp.exp(-z) / 2, (y - mu) / s),
        [(y, 10, 2) for y in (-5000, 11, 5000)],
    ),
    "logistic": (
        lambda y, mu, s: symmetric(lambda z: 1 / (1 + mp.exp(-z)), (y - mu) / s),
        [(y, 10, 2) for y in (-5000, 11, 5000)],
    ),
    "uniform": (lambda y, a, b: ((y - a) / (b - a), (b - y) / (b - a)), [(2.001, 2, 8), (7, 2, 8)]),
    "gumbel": (lambda y, mu, s: from_hazard(mp.exp((mu - y) / s))[::-1], [(y, 10, 2) for y in (-20, 11, 5000)]),
    "gev": (
        lambda y, mu, s, k: from_hazard(mp.exp(-straight((y - mu) / s, k)))[::-1],
        [(y, 10, 2, k) for y in (-9, 11, 900) for k in (0, 1e-9, -9e-4, 0.1)]
        + [(13.99, 10, 2, -0.5), (1e90, 10, 2, 0.2)],
    ),
    "generalized_pareto": (
        lambda y, s, k: from_hazard(straight(y / s, k)),
        [(y, 2, k) for y in (1e-90, 3, 2000) for k in (0, 1e-9, -9e-4, 0.3)] + [(3.999, 2, -0.5)],
    ),
    "pareto": (lambda y, m, k: from_hazard(k * mp.log(y / m)), [(2.001, 2, 3), (5, 2, 3), (1e90, 2, 30)]),
    "loglogistic": (
        lambda y, k, s: symmetric(lambda z: 1 / (1 + mp.exp(-z)), k * mp.log(y / s)),
        [(y, 12, 10) for y in (1e-80, 11, 1e80)],
    ),
    "inverse_gamma": (lambda y, a, s: gamma_tails(a, s / y)[::-1], [(y, 4, 15) for y in (1e-3, 5, 1e99)]),
    "inverse_gaussian": (
        inverse_gaussian,
        [(1e-3, 5, 15), (4, 5, 15), (1e5, 5, 15), (5.001, 5, 1e8), (300, 5, 1e-3), (2, 1e9, 3)],
    ),
    "gompertz": (
        lambda y, a, b: from_hazard(b * (mp.expm1(a * y) / a if a else y)),
        [(1e-90, 0.3, 0.04), (7, 0.3, 0.04), (60, 0.3, 0.04), (7, 0, 0.04), (7, 1e-9, 0.04)],
    ),
    "generalized_gamma": (
        generalized_gamma,
        [(y, 2, 0.5, Q) for y in (1e-9, 9) for Q in (0, 1e-6, -0.009, 0.011, 0.4)]
        + [(5000, 2, 0.5, 0.4), (1e40, 2, 0.5, -2), (1e-20, 2, 0.5, 12), (1e14, 2, 0.5, 0.009)],
    ),
    "rayleigh": (lambda y, s: from_hazard((y / s) ** 2 / 2), [(1e-200, 3), (4, 3), (500, 3)]),
    "half_normal": (lambda y, s: gamma_tails(0.5, (y / s) ** 2 / 2), [(1e-90, 3), (2, 3), (4, 3), (500, 3)]),
    "skew_normal": (
        skew_normal,
        [(y, 10, 2, 2) for y in (-90, 7.2, 7.4, 11, 200)] + [(3, 10, 2, 0), (11, 10, 2, 0), (10.03, 10, 2, -300)],
    ),
    "ex_gaussian": (
        ex_gaussian,
        [(y, 10, 2, tau) for y in (-300, 11, 5000) for tau in (1e-7, 0.16, 4)] + [(12, 10, 1e-6, 4)],
    ),
    "von_mises": (
        von_mises,
        [(1, 0.5, 3), (-3.1, 3, 3), (0.2, -2, 1e-9), (-2, 0.5, 900), (0.501, 0.5, 1e5), (2, -3, 40)],
    ),
    "beta_binomial": (beta_binomial, [(0, 0.3, 4), (700, 0.3, 0.2), (1990, 0.3, 5000), (590, 0.3, 1e9)]),
    "logseries": (logseries, [(1, 0.7), (4, 1e-9), (5000, 0.7), (30, 0.9999)]),
}


@pytest.fixture(autouse=True)
def precise():
    with mp.workdps(40), np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("side", [0, 1], ids=["below", "above"])
@pytest.mark.parametrize("name", FAMILIES)
def test_log_tails_and_their_derivatives_agree_with_mpmath(name, side):
    family, (reference, points) = FAMILIES[name].out_of(float(TRIALS)), REFERENCES[name]
    names = [parameter.name for parameter in family.parameters]
    graph = as_node((family.log_cdf, family.log_survival)[side](variable("y"), *map(variable, names)))
    for y, *theta in points:
        values = dict(zip(["y", *names], np.array([y, *theta], dtype=float), strict=True))
        expected = mp.log(reference(*map(mp.mpf, (y, *theta)))[side])
        assert family.log_tail(*values.values(), above=side) == pytest.approx(float(expected), rel=1e-10, abs=1e-14)
        for index, parameter in enumerate(names):
            # In units of the parameter itself, so that one tolerance serves them all.
            unit, slope = abs(theta[index]) or 1, derivative(graph, parameter)

            def moved(t, index=index, unit=unit, y=y, theta=theta):
                point = [mp.mpf(x) + t * unit * (i == index) for i, x in enumerate(theta)]
                return mp.log(reference(mp.mpf(y), *point)[side])

            if unit > 1e-100:
                first, second = evaluate([slope, derivative(slope, parameter)], values)
                before, after, h = moved(-mp.mpf(1e-10)), moved(mp.mpf(1e-10)), mp.mpf(1e-10)
                assert first * unit == pytest.approx(float((after - before) / (2 * h)), rel=1e-6, abs=1e-8)
                bend = float((after - 2 * expected + before) / h**2)
                assert second * unit**2 == pytest.approx(bend, rel=2e-5, abs=1e-6 * max(1, -float(expected)))
