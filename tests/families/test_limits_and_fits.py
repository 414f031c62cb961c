"""The families beyond the everyday ones: their singular points, edges and refusals, and fits to awkward samples."""

import warnings

import mpmath as mp
import numpy as np
import pytest
from scipy import stats

import mlecore
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import as_node, evaluate, variable
from mlecore.families import FAMILIES
from mlecore.families.sample import Sample

TRIALS = 12
LESS_USUAL = [name for name, family in FAMILIES.items() if not family.everyday]


@pytest.fixture(autouse=True)
def precise():
    with mp.workdps(120), np.errstate(all="ignore"):
        yield


def examples(name):
    return [parameter.example for parameter in FAMILIES[name].parameters]


def gev(y, mu, s, k):
    x = mp.log1p(k * (y - mu) / s) / k
    return -mp.log(s) - (1 + k) * x - mp.exp(-x)


def generalized_gamma(y, mu, s, Q):
    k, x = Q**-2, Q * (mp.log(y) - mu) / s
    return mp.log(abs(Q) / (s * y)) + k * (mp.log(k) + x - mp.exp(x)) - mp.loggamma(k)


def beta_binomial(y, p, precision):
    a, b = p * precision, (1 - p) * precision
    return mp.log(mp.binomial(TRIALS, y) * mp.rf(a, y) * mp.rf(b, TRIALS - y) / mp.rf(a + b, TRIALS))


def gamma_moment(r, mu, s, Q):
    k, power = Q**-2, r * s / Q
    return mp.exp(r * mu + mp.loggamma(k + power) - mp.loggamma(k) - power * mp.log(k))


def gompertz_mean(a, b):
    return mp.exp(b / a) * mp.e1(b / a) / a


NEAR_ZERO = (0, 1e-9, -1e-6, 9e-4, -1.1e-3, 0.04, 0.06, 0.3)
#: (family, method) -> its textbook form, and the arguments at which to compare.
TEXTBOOK = {
    ("gev", "log_density"): (gev, [(y, 10, 2, k) for y in (6, 10.001, 40) for k in NEAR_ZERO]),
    ("gev", "mean"): (lambda mu, s, k: mu + s * (mp.gamma(1 - k) - 1) / k, [(10, 2, k) for k in NEAR_ZERO]),
    ("gev", "variance"): (
        lambda mu, s, k: (s / k) ** 2 * (mp.gamma(1 - 2 * k) - mp.gamma(1 - k) ** 2),
        [(10, 2, k) for k in NEAR_ZERO],
    ),
    ("generalized_pareto", "log_density"): (
        lambda y, s, k: -mp.log(s) - (1 + 1 / k) * mp.log1p(k * y / s),
        [(y, 2, k) for y in (0, 3, 200) for k in NEAR_ZERO],
    ),
    ("generalized_gamma", "log_density"): (generalized_gamma, [(y, 2, 0.5, Q) for y in (0.1, 9) for Q in NEAR_ZERO]),
    ("generalized_gamma", "mean"): (lambda *at: gamma_moment(1, *at), [(2, 0.5, Q) for Q in (*NEAR_ZERO, -1.5)]),
    ("generalized_gamma", "variance"): (
        lambda *at: gamma_moment(2, *at) - gamma_moment(1, *at) ** 2,
        [(2, 0.5, Q) for Q in NEAR_ZERO],
    ),
    ("gompertz", "log_density"): (
        lambda y, a, b: mp.log(b) + a * y - b * mp.expm1(a * y) / a,
        [(7, abs(a), 0.04) for a in NEAR_ZERO],
    ),
    ("gompertz", "mean"): (gompertz_mean, [(1e-9, 2), (0.3, 0.04), (0.09, 1e-12)]),
    ("loglogistic", "variance"): (
        lambda k, s: s**2 * (1 / mp.sinc(2 * mp.pi / k) - 1 / mp.sinc(mp.pi / k) ** 2),
        [(2.5, 10), (1e7, 1e7)],
    ),
    ("skew_normal", "log_density"): (
        lambda y, mu, s, a: mp.log(2 * mp.npdf(y, mu, s) * mp.ncdf(a * (y - mu) / s)),
        [(7, 10, 2, a) for a in (0, 1e-9, 100, -1e6)],
    ),
    ("ex_gaussian", "log_density"): (
        lambda y, mu, s, t: (s / t) ** 2 / 2 - (y - mu) / t + mp.log(mp.ncdf((y - mu) / s - s / t) / t),
        [(y, 10, 2, tau) for y in (-300, 11, 500) for tau in (0, 1e-9, 0.15, 0.17, 4, 1e6)],
    ),
    ("von_mises", "log_density"): (
        lambda y, mu, k: k * mp.cos(y - mu) - mp.log(2 * mp.pi * mp.besseli(0, k)),
        [(0.5 + 1 / np.sqrt(1 + k), 0.5, k) for k in (0, 1e-9, 49, 51, 1e12)],
    ),
    ("von_mises", "variance"): (
        lambda mu, k: 2 - 2 * mp.besseli(1, k) / mp.besseli(0, k),
        [(0.5, k) for k in (0, 1e-9, 49, 51, 1e12)],
    ),
    ("beta_binomial", "log_density"): (
        beta_binomial,
        [(y, p, precision) for y in (0, 5, 12) for p in (1e-6, 0.3) for precision in (0.01, 4, 1e9)],
    ),
    ("logseries", "log_density"): (
        lambda y, p: y * mp.log(p) - mp.log(-y * mp.log1p(-p)),
        [(y, p) for y in (1, 6) for p in (1e-9, 0.04, 0.999)],
    ),
    ("logseries", "variance"): (
        lambda p: -p * (p + mp.log1p(-p)) / ((1 - p) * mp.log1p(-p)) ** 2,
        [(0,), (1e-9,), (0.7,)],
    ),
}


@pytest.mark.parametrize(("name", "method"), TEXTBOOK)
def test_values_and_derivatives_keep_their_digits_at_singular_points(name, method):
    (textbook, points), family = TEXTBOOK[name, method], FAMILIES[name].out_of(float(TRIALS))
    names = ["y"] * (method == "log_density") + [parameter.name for parameter in family.parameters]
    function = getattr(family, method)
    graph, varied = as_node(function(*map(variable, names))), [i for i, own in enumerate(names) if own != "y"]
    orders = [(), *zip(varied), *((i, j) for i in varied for j in varied if i <= j)]
    for point in points:
        values = dict(zip(names, np.array(point, dtype=float), strict=True))
        nearby = [mp.mpf(x or (1e-25 if own != "y" else 0)) for own, x in zip(names, point, strict=True)]
        assert function(*values.values()) == pytest.approx(float(textbook(*nearby)), rel=1e-11)
        for order in orders:
            node = graph
            for index in order:
                node = derivative(node, names[index])
            expected = mp.diff(textbook, nearby, [order.count(i) for i in range(len(names))], h=mp.mpf(1e-28))
            # The Gompertz moments are differenced. A large parameter's derivatives are judged on its own scale.
            digits = 1e-5 if (name, method) == ("gompertz", "mean") else 1e-7
            slack = 1e-11 / np.prod([max(abs(point[index]), 1) for index in order])
            assert evaluate([node], values)[0] == pytest.approx(float(expected), rel=digits, abs=slack), (point, order)


@pytest.mark.parametrize("name", LESS_USUAL)
def test_everything_is_traced_and_broadcasts(name):
    family, theta = FAMILIES[name].out_of(float(TRIALS)), np.array(examples(name), dtype=float)
    names, grid = [parameter.name for parameter in family.parameters], theta[:, None, None] * [[1], [1.1]]
    for moment in (family.mean, family.variance):
        traced = evaluate([as_node(moment(*map(variable, names)))], dict(zip(names, grid, strict=True)))[0]
        assert traced[0, 0] == pytest.approx(moment(*theta))
    shares = np.array([1e-9, 0.3, 0.99])
    quantiles = family.quantile(shares, *grid)
    assert quantiles[0] == pytest.approx([family.quantile(q, *theta) for q in shares])
    draws = family.sample(np.random.default_rng(0), (2, 20_000), *grid)
    assert (draws <= quantiles[:, [1]]).mean(1) == pytest.approx(family.cdf(quantiles, *grid)[:, 1], abs=0.015)


@pytest.mark.parametrize("name", LESS_USUAL)
def test_a_start_counts_weights_as_repeats_and_takes_a_batch_of_them(name):
    family, rng = FAMILIES[name].out_of(float(TRIALS)), np.random.default_rng(1)
    y, weights = family.sample(rng, 30, *examples(name)), rng.integers(1, 5, (3, 30))
    batch = np.hstack(np.broadcast_arrays(*family.start(Sample.of(y, 1.0 * weights))))
    for start, times in zip(batch, weights, strict=True):
        assert start == pytest.approx(np.array(family.start(Sample.of(np.repeat(y, times)))))
        assert np.isfinite(family.logpdf(y, *start)).all()


@pytest.mark.parametrize(
    ("name", "y", "theta"),
    [
        ("gev", -20, (10, 2, 0.2)),
        ("gev", 20, (10, 2, -0.2)),
        ("generalized_pareto", 9, (2, -0.5)),
        ("pareto", 1, (2, 3)),
    ],
)
def test_outside_a_support_that_moves_the_derivatives_are_zero(name, y, theta):
    family = FAMILIES[name]
    names = ["y", *(parameter.name for parameter in family.parameters)]
    values = dict(zip(names, np.array([y, *theta], dtype=float), strict=True))
    for function in (family.log_density, family.log_cdf, family.log_survival):
        graph = as_node(function(*map(variable, names)))
        slopes = [derivative(graph, own) for own in names[1:]]
        assert function(*values.values()) in (0, -np.inf)
        assert not np.any(evaluate([*slopes, *(derivative(slope, names[1]) for slope in slopes)], values))


@pytest.mark.parametrize(
    ("name", "theta", "inner", "own"),
    [
        ("gev", (1, 2, 0), "gumbel", (1, 2)),
        ("generalized_pareto", (2, 0), "exponential", (0.5,)),
        ("gompertz", (0, 0.5), "exponential", (0.5,)),
        ("generalized_gamma", (1, 0.5, 0), "lognormal", (1, 0.5)),
        ("generalized_gamma", (1, 0.5, 1), "weibull", (2, np.e)),
        ("generalized_gamma", (0, 0.5, 0.5), "gamma", (4, 4)),
        ("generalized_gamma", (0, 0.5, -0.5), "inverse_gamma", (4, 4)),
        ("generalized_gamma", (0, 1, 1), "exponential", (1,)),
        ("generalized_gamma", (0, 0.5, 1), "rayleigh", (0.5**0.5,)),
        ("generalized_gamma", (0, 0.5**0.5, 2**0.5), "half_normal", (1,)),
        ("skew_normal", (1, 2, 0), "normal", (1, 2)),
        ("ex_gaussian", (1, 2, 0), "normal", (1, 2)),
        ("beta_binomial", (0.3, np.inf), "binomial", (0.3,)),
    ],
)
def test_special_cases(name, theta, inner, own):
    outer, inner, y = FAMILIES[name].out_of(12.0), FAMILIES[inner].out_of(12.0), np.array([1.0, 2, 7])
    is_on_edge = any(not p.domain.lower < x < p.domain.upper for p, x in zip(outer.parameters, theta, strict=True))
    assert outer.special_cases[inner.name] == is_on_edge
    theta = np.array(theta, dtype=float)
    for method in ("log_density", "log_cdf", "log_survival"):
        assert getattr(outer, method)(y, *theta) == pytest.approx(getattr(inner, method)(y, *own), rel=1e-9)
    assert outer.quantile(0.3, *theta) == pytest.approx(inner.quantile(0.3, *own))
    assert (outer.mean(*theta), outer.variance(*theta)) == pytest.approx((inner.mean(*own), inner.variance(*own)))


@pytest.mark.parametrize(
    ("name", "y", "edge", "words"),
    [
        ("gompertz", [0.1, 0.2, 0.5, 1, 9], {"shape": 0, "rate": 5 / 10.8}, "exponential"),
        ("ex_gaussian", [1, 5, 6, 7, 7.5, 8, 9], {"tau": 0}, "normal"),
        ("von_mises", np.arange(4) * np.pi / 2, {"kappa": 0}, "uniform"),
        ("beta_binomial", [5, 6, 6, 7], {"p": 0.5, "precision": np.inf}, "binomial"),
        ("beta_binomial", [0, 0, 0, 12], {"p": 0.25, "precision": 0}, "all successes"),
        ("beta_binomial", [0, 0, 0], {"p": 0}, "same outcome"),
        ("logseries", [1, 1, 1], {"p": 0}, "Every count"),
    ],
)
def test_a_fit_on_an_edge_says_so(name, y, edge, words):
    fit = mlecore.fit(FAMILIES[name].out_of(TRIALS), y)
    assert fit.status == "boundary"
    assert fit.params[list(edge)].to_dict() == pytest.approx(edge)
    assert words in str(fit.summary())


@pytest.mark.parametrize(
    ("name", "y", "words"),
    [
        ("gev", [1, 8, 9, 9.5, 9.8, 9.9, 10], "no peak"),
        ("generalized_pareto", [7, 8, 9, 10], "no peak"),
        ("generalized_pareto", [-1, 2, 3], "threshold"),
        ("gompertz", [1000, 1001, 1003], "later origin"),
        ("half_normal", [0, 0], "Every value is 0"),
        ("von_mises", [10, 80, 350], "degrees"),
        ("von_mises", [0, 2 * np.pi], "two different values"),
        ("logseries", [0, 1, 4], "zeros"),
        ("logseries", [1, 1e12], "billion"),
        ("beta_binomial", [0, 1, 1], "one trial"),
        ("skew_normal", [0, 0.1, 0.3, 0.7, 1.5, 3], "shape"),
        ("ex_gaussian", [0, 0.1, 0.3, 0.7, 1.5, 3], "sigma"),
        ("generalized_gamma", [1, 8, 9, 9.5, 9.8, 9.9, 10], "sigma goes to 0"),
    ],
)
def test_a_refusal_names_its_cause(name, y, words):
    with pytest.raises(mlecore.LikelihoodError, match=words):
        mlecore.fit(name, y)


@pytest.mark.parametrize(("name", "theta"), [("gev", (0, 1, -0.3)), ("generalized_pareto", (1, -0.3))])
def test_a_trend_may_carry_values_beyond_the_typical_support(name, theta):
    family, x = FAMILIES[name], np.linspace(-3, 3, 300)
    errors = family.sample(np.random.default_rng(0), x.size, *theta)
    y = family.link.inverse(family.link.forward(errors) + 2 * x)
    found = mlecore.regress("y ~ x", {"y": y, "x": x}, name).params
    assert (found["x"], found["shape"]) == pytest.approx((2, -0.3), abs=0.1)


def test_a_steep_skew_normal_keeps_its_tails_at_the_location():
    below = FAMILIES["skew_normal"].log_cdf(np.array([0, 1e-30]), 0.0, 1.0, 1e14)
    assert below == pytest.approx(np.log(np.arctan(1e-14) / np.pi), rel=1e-12)


def test_angles_can_be_turned_and_an_arc_can_cross_the_cut():
    family = FAMILIES["von_mises"]
    y = family.sample(np.random.default_rng(0), 50, 0.0, 3.0)
    fit, turned = mlecore.fit(family, y), mlecore.fit(family, (y + 4) % (2 * np.pi))
    assert turned.theta == pytest.approx(fit.theta + np.array([4 - 2 * np.pi, 0]))
    assert family.wrapped(np.array([-np.pi, np.pi, 0.1, 2 * np.pi])).tolist() == [np.pi, np.pi, 0.1, 0]
    inner, outer = np.exp(family.log_between(np.array([-3.0, 2]), np.array([2.0, -3]), 2.5, 3.0))
    assert (inner, inner + outer) == pytest.approx((np.diff(stats.vonmises.cdf([-3, 2], 3, 2.5))[0], 1))


@pytest.mark.parametrize("name", [name for name in LESS_USUAL if FAMILIES[name].exact_intervals])
def test_exact_intervals_cover_as_often_as_they_claim(name):
    family, theta = FAMILIES[name], examples(name)
    sample = Sample.of(family.sample(np.random.default_rng(0), (40_000, 4), *theta))
    for (lower, upper), truth in zip(family.exact_intervals(sample, 0.05), theta, strict=True):
        assert ((lower <= truth) & (truth <= upper)).mean() == pytest.approx(0.9, abs=0.006)


#: name -> SciPy's family, what it must hold, and the values of the last parameter to draw with.
PEERS = {
    "gumbel": (stats.gumbel_r, {}, (0.1, 30)),
    "gev": (stats.genextreme, {}, (-0.7, -0.3, 0, 0.5, 1.5)),
    "generalized_pareto": (stats.genpareto, {"floc": 0}, (-0.7, -0.3, 0, 0.5, 3)),
    "pareto": (stats.pareto, {"floc": 0}, (0.3, 20)),
    "loglogistic": (stats.fisk, {"floc": 0}, (0.1, 1000)),
    "inverse_gamma": (stats.invgamma, {"floc": 0}, (0.1, 1000)),
    "inverse_gaussian": (stats.invgauss, {"floc": 0}, (0.1, 1000)),
    "gompertz": (stats.gompertz, {"floc": 0}, (1e-6, 0.04, 5)),
    "generalized_gamma": (stats.gengamma, {"floc": 0}, (-2, 0, 0.5, 3)),
    "rayleigh": (stats.rayleigh, {"floc": 0}, (0.1, 30)),
    "half_normal": (stats.halfnorm, {"floc": 0}, (0.1, 30)),
    "skew_normal": (stats.skewnorm, {}, (-8, 0, 2)),
    "ex_gaussian": (stats.exponnorm, {}, (0, 2, 20)),
    "von_mises": (stats.vonmises, {"fscale": 1}, (0, 2, 500)),
}


def awkward_samples(name, count):
    """Small samples, some rounded into ties and some with a stray value."""
    family, rng = FAMILIES[name], np.random.default_rng(5)
    for _ in range(count):
        y = family.sample(rng, rng.choice([4, 8, 15, 40, 150]), *examples(name)[:-1], float(rng.choice(PEERS[name][2])))
        if (kind := rng.integers(4)) == 0:
            y = np.array([float(f"{value:.2g}") for value in y])
        if kind == 1 and name != "von_mises":
            y[0] = y.max() + 5 * y.std()
        if np.ptp(y) > 0:
            yield y


def best_limit(name, y):
    """The highest log-likelihood among the limits that a family never reaches."""
    if name == "skew_normal":
        return max(mlecore.fit("half_normal", abs(y - end)).loglik for end in (y.min(), y.max()))
    if name == "ex_gaussian":
        return mlecore.fit("exponential", y - y.min()).loglik
    if name == "generalized_gamma":
        return max(mlecore.fit("pareto", y).loglik, mlecore.fit("pareto", 1 / y).loglik - 2 * np.log(y).sum())
    return -np.inf


@pytest.mark.parametrize("name", PEERS)
def test_a_fit_is_at_least_as_high_as_scipys(name, count=25):
    peer, held, _ = PEERS[name]
    for y in awkward_samples(name, count):
        with warnings.catch_warnings(action="ignore"):
            theirs = peer.fit(y, **held)
        height, limit = peer.logpdf(y, *theirs).sum(), best_limit(name, y)
        if name in ("gev", "generalized_pareto"):
            # SciPy may stop on its way into a spike, which is no peak.
            theta = {"gev": (*theirs[1:], -theirs[0]), "generalized_pareto": (theirs[2], theirs[0])}[name]
            if not -0.95 < theta[-1] < (2.5 if name == "gev" else np.inf):
                continue
        try:
            found = mlecore.fit(name, y).loglik
        except mlecore.NoMaximumError:
            found = limit
        assert found >= max(height, limit) - 1e-5, y.tolist()


def test_a_beta_binomial_fit_is_at_least_as_high_as_a_grid():
    rng = np.random.default_rng(0)
    p, precision = np.linspace(0.01, 0.99, 50)[:, None, None], np.geomspace(1e-3, 1e5, 50)[:, None]
    for _ in range(60):
        trials = rng.choice([2, 3, 10, 200], rng.integers(2, 9))
        y = FAMILIES["beta_binomial"].out_of(trials).sample(rng, trials.size, 0.3, rng.choice([0.3, 5, np.inf]))
        heights = stats.betabinom.logpmf(y, trials, p * precision, (1 - p) * precision).sum(-1)
        assert mlecore.fit("beta_binomial", y, trials=trials).loglik >= heights.max() - 1e-6, (y, trials)
