import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import optimize, special, stats

from mlecore import DataError, NoMaximumError, NotIdentifiedError, lr_test, mle
from mlecore.optimize.methods import METHODS
from mlecore.tables.datasets import DATASETS

Y = DATASETS["normal_sample"].load()["value"].to_numpy()
WEIGHT, HEIGHT = DATASETS["heights_weights"].load()[["weight", "height"]].to_numpy().T
POSITIVE = (0, None)
CUT = stats.chi2.ppf(0.95, 1) / 2

each_method = pytest.mark.parametrize("method", METHODS)


def normal(residuals, sigma):
    return len(residuals) * np.log(sigma * math.sqrt(2 * math.pi)) + residuals @ residuals / (2 * sigma**2)


def sample_nll(y):
    return lambda mu, sigma: normal(y - mu, sigma)


def assert_fit(fit, estimates, se):
    assert fit.status == "ok"
    assert fit.notes == []
    np.testing.assert_allclose((fit.params - estimates) / se, 0, atol=2e-4)
    np.testing.assert_allclose(fit.se, se, rtol=1e-4)


@each_method
@pytest.mark.parametrize("bounds", [None, {"sigma": POSITIVE}])
def test_the_chapters_sample_from_its_poor_start(method, bounds):
    fit = mle(sample_nll(Y), {"mu": 0, "sigma": 1}, bounds, method, n=100)
    np.testing.assert_allclose([*fit.params, *fit.se], [50.226684, 8.782259, 0.878226, 0.620999], atol=2e-6)
    assert fit.loglik == pytest.approx(-359.167214, abs=1e-6)
    assert fit.bic == pytest.approx(2 * 359.167214 + 2 * math.log(100))


@each_method
@pytest.mark.parametrize(("intercept", "x"), [(10, WEIGHT), (0, WEIGHT), (0, WEIGHT + 2000), (0, 1.7e9 + 1e3 * WEIGHT)])
def test_a_line_from_the_chapters_poor_starts_and_with_years_or_timestamps(method, intercept, x):
    line = stats.linregress(x, HEIGHT)
    sigma, shrink = (HEIGHT - line.intercept - line.slope * x).std(), math.sqrt(998 / 1000)
    fit = mle(lambda a, b, s: normal(HEIGHT - a - b * x, s), {"a": intercept, "b": 0, "s": 1}, method=method)
    se = [line.intercept_stderr * shrink, line.stderr * shrink, sigma / math.sqrt(2000)]
    assert_fit(fit, [line.intercept, line.slope, sigma], se)


@each_method
@pytest.mark.parametrize(("origin", "unit"), [(0, 1e-9), (0, 1e9), (1e9, 1e-2), (0, 1e-30)])
def test_units_and_origin_do_not_matter(method, origin, unit):
    y = origin + unit * Y
    fit = mle(sample_nll(y), {"mu": 0, "sigma": 1}, {"sigma": POSITIVE}, method)
    assert_fit(fit, [y.mean(), y.std()], y.std() / np.sqrt([100, 200]))


@pytest.mark.parametrize("seed", range(25))
def test_seeded_gamma_samples_from_wild_starts(seed):
    rng = np.random.default_rng(seed)
    y = rng.gamma(10 ** rng.uniform(-0.7, 2), 10 ** rng.uniform(-6, 6), rng.integers(5, 300))
    shape, _, scale = stats.gamma.fit(y, floc=0)
    information = len(y) * np.array([[special.polygamma(1, shape), -1], [-1, shape]])
    se = np.sqrt(np.diag(np.linalg.inv(information))) * [1, 1 / scale]

    def nll(k, rate):
        return -np.sum(k * math.log(rate) - math.lgamma(k + 1) + math.log(k) + (k - 1) * np.log(y) - rate * y)

    start = dict(zip(["k", "rate"], 10 ** rng.uniform(-2, 2, 2), strict=True))
    bounds = {"k": POSITIVE, "rate": POSITIVE} if seed % 2 else None
    assert_fit(mle(nll, start, bounds, list(METHODS)[seed % 5]), [shape, 1 / scale], se)


def test_profile_intervals_equal_those_from_algebra():
    ends = mle(sample_nll(Y), {"mu": 0, "sigma": 1}, {"sigma": POSITIVE}).confint()
    half = Y.std() * math.sqrt(math.expm1(2 * CUT / 100))
    ratios = [optimize.brentq(lambda r: 100 * math.log(r) + 50 / r**2 - 50 - CUT, *side) for side in [(0.5, 1), (1, 2)]]
    np.testing.assert_allclose(ends, [[Y.mean() - half, Y.mean() + half], Y.std() * np.array(ratios)], rtol=1e-6)


def test_the_models_derivatives_equal_those_from_algebra():
    model, r = mle(sample_nll(Y), {"mu": 0, "sigma": 1}).model, Y - 48
    np.testing.assert_allclose(model.score([48, 10]), [r.sum() / 100, r @ r / 1000 - 10], rtol=1e-6)
    cross = -2 * r.sum() / 1000
    np.testing.assert_allclose(model.hessian([48, 10]), [[-1, cross], [cross, 1 - 3 * r @ r / 1e4]], rtol=1e-5)


@each_method
@pytest.mark.parametrize("successes", [0, 10])
def test_a_maximum_on_a_bound(method, successes):
    fit = mle(lambda p: -successes * np.log(p) - (10 - successes) * np.log(1 - p), {"p": 0.5}, {"p": (0, 1)}, method)
    assert (fit.status, fit.params["p"], math.isnan(fit.se["p"])) == ("boundary", successes / 10, True)
    inner = math.exp(-CUT / 10)
    np.testing.assert_allclose(fit.confint().loc["p"], [inner, 1] if successes else [0, 1 - inner], rtol=1e-6)


@each_method
def test_a_bound_in_the_way_and_a_bound_just_beyond_the_peak(method):
    fit = mle(sample_nll(Y), {"mu": 0, "sigma": 1}, {"mu": (None, 40)}, method)
    assert fit.status == "boundary"
    np.testing.assert_allclose(fit.params, [40, math.sqrt(np.mean((Y - 40) ** 2))])
    fit = mle(sample_nll(Y), {"mu": 0, "sigma": 1}, {"mu": (None, Y.mean() + 0.005)}, method)
    assert_fit(fit, [Y.mean(), Y.std()], Y.std() / np.sqrt([100, 200]))


def test_a_start_on_a_bound_leaves_it():
    fit = mle(lambda mu: normal(Y - mu, 10), {"mu": 0}, {"mu": POSITIVE})
    assert_fit(fit, [Y.mean()], [1.0])


@each_method
def test_a_maximum_at_a_cliff(method):
    fit = mle(
        lambda a, b: 100 * np.log(b - a) if a <= Y.min() and b >= Y.max() else np.inf, {"a": 0, "b": 99}, None, method
    )
    assert (fit.status, list(fit.params)) == ("boundary", [Y.min(), Y.max()])
    assert fit.se.isna().all()
    assert "cliff" in fit.notes[0]


def test_the_profile_at_a_cliff_is_one_sided():
    fit = mle(lambda top: 100 * np.log(top) if top >= Y.max() else np.inf, {"top": 200})
    np.testing.assert_allclose(fit.confint().loc["top"], [Y.max(), Y.max() * math.exp(CUT / 100)], rtol=1e-6)


@pytest.mark.parametrize("n", [51, 100])
def test_a_corner_is_reported_as_one(n):
    y = Y[:n]
    fit = mle(lambda m, b: n * np.log(2 * b) + abs(y - m).sum() / b, {"m": 0, "b": 1}, {"b": POSITIVE})
    scale = abs(y - np.median(y)).mean()
    assert fit.loglik == pytest.approx(stats.laplace.logpdf(y, np.median(y), scale).sum(), abs=1e-6)
    assert "not smooth" in fit.notes[0]
    np.testing.assert_allclose(fit.se, scale / math.sqrt(n), rtol=0.35)


def test_a_saddle_is_not_taken_for_a_peak():
    y = np.concatenate([Y[:50] / 10, Y[50:] / 10 + 8])
    fit = mle(lambda a, b: -np.logaddexp(-((y - a) ** 2) / 2, -((y - b) ** 2) / 2).sum(), {"a": 9, "b": 9})
    np.testing.assert_allclose(sorted(fit.params), [y[:50].mean(), y[50:].mean()], atol=1e-3)


@pytest.mark.parametrize("method", ["newton", "bfgs"])
@pytest.mark.parametrize("mean", [lambda a, b: a + b, lambda a, b: a * b, lambda a, b: a])
def test_a_level_ridge_is_refused(method, mean):
    with pytest.raises(NotIdentifiedError, match=r"\bb fit equally well"):
        mle(lambda a, b: normal(Y - mean(a, b), 9), {"a": 1, "b": 1}, method=method)


def naive_logistic(a, b):
    p, k = special.expit(a + b * Y), Y > 50
    return -np.sum(k * np.log(p) + (1 - k) * np.log(1 - p))


def negative_binomial_on_even_counts(a, b):
    return -stats.nbinom.logpmf(np.array([3, 4, 4, 4, 5, 5]), b, b / (a + b)).sum()


@pytest.mark.parametrize("method", ["newton", "nelder-mead"])
@pytest.mark.parametrize(
    "nll",
    [
        lambda a, b: normal(np.full(5, 3.0) - a, b),
        lambda a, b: (a - 1) ** 2 - b,
        lambda a, b: (a - 1) ** 2 + np.exp(b),
        lambda a, b: np.logaddexp(0, np.where(Y > 50, -1, 1) * (a + b * Y)).sum(),
        naive_logistic,
        negative_binomial_on_even_counts,
    ],
)
def test_what_has_no_maximum_is_refused(method, nll):
    with pytest.raises(NoMaximumError):
        mle(nll, {"a": 0.5, "b": 0.1}, method=method)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "sann"}, "no method called"),
        ({"start": [0, 1]}, "by name"),
        ({"start": {"mu": 0}}, "sigma"),
        ({"start": {"mu": "a", "sigma": 1}}, "one number"),
        ({"start": {"mu": 0, "sigma": -1}}, "not finite at the start"),
        ({"start": {"mu": math.nan, "sigma": 1}}, "finite"),
        ({"bounds": {"sigma": (2, None)}}, "sigma must be 2 or more"),
        ({"bounds": {"sd": POSITIVE}}, "mu or sigma"),
        ({"bounds": {"sigma": 0}}, "pair"),
        ({"bounds": {"sigma": (1, 1)}}, "below the upper"),
        ({"nll": lambda mu, sigma: Y - mu}, "add them up"),
        ({"nll": lambda mu, sigma: None}, "None"),
    ],
)
def test_bad_arguments_get_a_message(arguments, message):
    with pytest.raises(DataError, match=message):
        mle(**{"nll": sample_nll(Y), "start": {"mu": 0, "sigma": 1}} | arguments)


def test_two_fits_can_be_tested_against_each_other():
    small, large = mle(lambda s: normal(Y - 48, s), {"s": 1}), mle(sample_nll(Y), {"mu": 0, "sigma": 1})
    assert lr_test(small, large).statistic == pytest.approx(100 * math.log(np.mean((Y - 48) ** 2) / Y.var()))


def test_threads_give_the_same_answers():
    def fit(job):
        return list(mle(sample_nll(Y + job), {"mu": 0, "sigma": 1}, method=list(METHODS)[job % 5]).params)

    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(fit, range(10))) == list(map(fit, range(10)))
