"""A lower peak is never passed off as the maximum."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecore
from benchmarks.peak_problems import KINDS
from mlecore import DataError, NotIdentifiedError, mle

Q = np.array([-4, -3.8, -4.1, 3, 3.1, 3.2, 2.9, 3.05])
Y = np.arange(8.0, 13)
SUCCESSES = np.array([16, 18, 22, 25, 27])
X = np.linspace(1, 10, 30)
LINE = 3 + 2 * X + np.random.default_rng(0).normal(size=30)
POSITIVE = (0, None)


def cauchy(m):
    return np.log1p((Q - m) ** 2).sum()


def normal(m, s):
    return -stats.norm.logpdf(Y, m, s).sum()


@pytest.mark.parametrize("seed", range(1000, 1004))
@pytest.mark.parametrize("kind", KINDS)
def test_a_fit_ends_on_the_brute_force_top(kind, seed):
    problem = kind(np.random.default_rng(seed))
    with np.errstate(all="ignore"):
        top = problem.top()
    assert problem.fit().loglik > top - 1e-3


def test_the_other_peaks_are_listed_and_mentioned():
    grid = np.linspace(-6, 6, 12_001)
    heights = -np.array([cauchy(m) for m in grid])
    fit = mle(cauchy, {"m": -4})
    expected = [[grid[side][heights[side].argmax()], heights[side].max()] for side in (grid > 0, grid < -2)]
    assert fit.peaks.values == pytest.approx(np.array(expected), abs=1e-3)
    assert "highest of the 2 found. The next is 7.69 lower" in fit.notes[0]
    assert mle(cauchy, {"m": -4}, search=False).params["m"] == pytest.approx(expected[1][0], abs=1e-3)


@pytest.mark.parametrize(
    "ask", [mlecore.Fit.confint, lambda fit: fit.derive("2 * m"), lambda fit: mlecore.profile_test(fit, {"m": 2.5})]
)
def test_a_fit_moves_to_higher_ground_when_it_meets_any(ask):
    low, high = mle(cauchy, {"m": -4}, search=False), mle(cauchy, {"m": 3})
    ask(low)
    assert (*low.theta, *low.se) == pytest.approx((*high.theta, *high.se), rel=1e-4)
    assert "has moved" in low.notes[0]


def test_a_larger_model_on_a_lower_peak_is_lifted_by_the_smaller():
    larger = mle(lambda m, b: cauchy(m) + (b - 1) ** 2, {"m": -4, "b": 0}, search=False)
    smaller = mle(lambda m: cauchy(m) + 1, {"m": 3})
    assert mlecore.lr_test(smaller, larger).statistic == pytest.approx(2)


def test_a_built_in_fit_lists_its_peaks():
    y = np.concatenate([centre + np.linspace(-1, 1, size) for centre, size in ((0, 25), (10, 20), (20, 24))])
    peaks = mlecore.fit("mixture(normal, normal)", y).peaks
    assert len(peaks) > 1 and peaks["loglik"].is_monotonic_decreasing
    for a, s, b, t, w, height in peaks.values:
        assert np.log(w * stats.norm.pdf(y, a, s) + (1 - w) * stats.norm.pdf(y, b, t)).sum() == pytest.approx(height)


def test_a_function_may_fail_far_from_its_start():
    def fragile(m):
        assert abs(m) < 20
        return cauchy(m)

    assert mle(fragile, {"m": -4}).params["m"] == pytest.approx(2.962, abs=1e-3)


@pytest.mark.parametrize("bounds", [(-1e16, 1e16), (None, 1e20), (-1e300, None), (-1e7, 1e9)])
def test_far_bounds_cost_no_digits(bounds):
    half = np.sqrt(2 * np.expm1(stats.chi2.ppf(0.95, 1) / 5))
    ends = mle(normal, {"m": 0, "s": 1}, {"m": bounds, "s": POSITIVE}).confint(names="m")
    assert ends.values[0] == pytest.approx([10 - half, 10 + half])


COUNTS = np.random.default_rng(0).poisson(np.where(np.arange(50) < 25, 3, 8))


@pytest.mark.parametrize(
    ("nll", "start"),
    [
        (
            lambda a, b, k: -stats.poisson.logpmf(COUNTS, np.where(np.arange(50) < k, a, b)).sum(),
            {"a": 1, "b": 1, "k": 20},
        ),
        (lambda k, p: -stats.binom.logpmf(SUCCESSES, k, p).sum(), {"k": 33, "p": 0.5}),
        (lambda k, p: -stats.binom.logpmf(SUCCESSES, int(k), p).sum(), {"k": 55, "p": 0.5}),
        (lambda k, p: -stats.binom.logpmf(SUCCESSES, np.round(k), p).sum(), {"k": 475, "p": 0.05}),
    ],
)
def test_a_parameter_that_acts_in_steps_is_named(nll, start):
    with pytest.raises(DataError, match="in steps as k moves, as it does for a whole-number parameter"):
        mle(nll, start)


@pytest.mark.parametrize(
    "nll", [lambda m, s: 1e10 if m > 9 or s <= 0 else normal(m, s), lambda m, s: normal(m, s) + 1e10 * max(m - 9, 0)]
)
def test_a_penalty_in_place_of_a_bound_is_an_edge(nll):
    fit, bounded = mle(nll, {"m": 5, "s": 1}), mle(normal, {"m": 5, "s": 1}, {"m": (None, 9), "s": POSITIVE})
    assert (fit.status, *fit.theta) == ("boundary", pytest.approx(9), pytest.approx(np.sqrt(3), rel=1e-4))
    assert fit.confint().values == pytest.approx(bounded.confint().values, rel=1e-4)


@pytest.mark.parametrize(
    "mean",
    [
        lambda a, b: a / b * X,
        lambda a, b: (a * a + b * b) * X,
        lambda a, b: np.exp(a) * np.exp(b) * X,
    ],
)
def test_a_curved_ridge_is_not_taken_for_a_slope(mean):
    with pytest.raises(NotIdentifiedError, match="a and b"):
        mle(lambda a, b: ((LINE - mean(a, b)) ** 2).sum() / 2, {"a": 2, "b": 2})


@pytest.mark.parametrize("start", [(10, 0.1), (0.1, 10), (1, 1), (5, 0)])
def test_a_ridge_that_ends_on_a_bound_is_still_a_ridge(start):
    with pytest.raises(NotIdentifiedError, match="a and b"):
        mle(lambda a, b: normal(10, np.sqrt(a + b)), dict(zip("ab", start, strict=True)), dict.fromkeys("ab", POSITIVE))


def test_one_open_end_leaves_the_other_ends_alone():
    def nll(top, half):
        x, y = np.arange(1, 5), [2, 3.8, 5.4, 6.8]
        return ((y - top * x / (half + x)) ** 2).sum()

    ends = mle(nll, {"top": 20, "half": 5}, dict.fromkeys(["top", "half"], POSITIVE)).confint()
    assert np.isinf(ends.upper).all() and (ends.lower > 0).all()


def test_a_sum_that_skips_nan_is_not_led_to_where_most_rows_drop_out():
    w = pd.Series(100 + np.random.default_rng(0).lognormal(2, 0.5, 80))

    def nll(c, mu, s):
        return (np.log(w - c) + np.log(s) + (np.log(w - c) - mu) ** 2 / (2 * s * s)).sum()

    fit = mle(nll, {"c": 100, "mu": 2, "s": 0.5}, {"s": POSITIVE})
    assert fit.params["c"] == pytest.approx(stats.lognorm.fit(w)[1], abs=0.01)
