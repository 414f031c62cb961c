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
        [(1e-120, 3, 0.5), (5, 3, 0.5), (5000, 3, 0.5), (0.2, 0.05, 1), (5000, 1e4, 1), (10100, 1e4, 1)],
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
