import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import mlecore
from mlecore import DataError, NoMaximumError, NotIdentifiedError


@pytest.mark.parametrize(
    "y",
    [
        (3, 2, 5),
        iter([3, 2, 5]),
        np.array([[3], [2], [5]], dtype=np.uint8),
        np.ma.array([3, 2, 99, 5], mask=[0, 0, 1, 0]),
        ["3", "2", "5"],
        [3, pd.NA, 2, None, 5],
        pd.Series([3, None, 2, 5], dtype="Int64"),
        pd.Series([3, 2, 5], dtype="category"),
        pd.DataFrame({"count": [3, 2, 5]}),
    ],
)
def test_values_may_come_in_any_container(y):
    assert mlecore.loglik("poisson", y, {"lambda": 3}) == pytest.approx(-5.28627550588895)


def test_the_fit_keeps_its_own_copy():
    y = np.array([1.0, 2.5, 4, 9])
    fit = mlecore.fit("logistic", y)
    before = fit.confint()
    y[0], fit.params.array[0] = 100, 100
    assert fit.confint().equals(before)


@pytest.mark.parametrize(
    ("family", "y", "options", "error", "words"),
    [
        ("poison", [1], {}, DataError, "Did you mean poisson"),
        ("normal", [], {}, DataError, "no values"),
        ("normal", [None, np.nan], {}, DataError, "missing"),
        ("normal", "1 2 3", {}, DataError, "list"),
        ("normal", [[1, 2], [3, 4]], {}, DataError, "one column"),
        ("normal", [[1, 2], [3]], {}, DataError, "one column"),
        ("normal", pd.Series([1, 2, "three", 4, 5]), {}, DataError, "three.*row 3"),
        ("normal", [1, np.nan, np.inf], {}, DataError, "row 3 is ∞"),
        ("normal", [1e200, 3e200], {}, DataError, "at most 1e100"),
        ("normal", [1e-200, 3e-200], {}, DataError, "smaller units"),
        ("normal", [4.2], {}, NoMaximumError, "only one value"),
        ("gamma", [0.1] * 7, {}, NoMaximumError, "All 7 values equal 0.1"),
        ("exponential", [0, 0], {}, NoMaximumError, "Every value is 0"),
        ("poisson", [1, -1, -2, -3, -4], {}, DataError, r"row 2 is −1, row 3 is −2 and row 4 is −3 \(4 rows in all\)"),
        ("poisson", [1, 2], {"trials": 3}, DataError, "takes no trials"),
        ("beta", [20, 35], {}, DataError, "divide them by 100"),
        ("beta", [0.3, 0.3 + 1e-9], {}, DataError, "limit"),
        ("bernoulli", [0, 2], {}, DataError, "0 or 1"),
        ("binomial", [3, 11], {"trials": 10}, DataError, "outnumber the 10 trials, but row 2 is 11"),
        ("binomial", [3, 1], {"trials": 4.5}, DataError, "whole number"),
        ("binomial", [3, 1], {"trials": [4, 4, 4]}, DataError, "2 values but 3 numbers"),
        ("binomial", [0, 0], {"trials": 0}, NotIdentifiedError, "0 trials"),
        ("cauchy", [1, 2], {}, NotIdentifiedError, "arc"),
        ("cauchy", [1, 1, 2, 5], {}, NoMaximumError, "half or more"),
        ("student_t", [0] * 20 + [1, -7], {}, NoMaximumError, "tied value 0"),
    ],
)
def test_refusals(family, y, options, error, words):
    with pytest.raises(error, match=words):
        mlecore.fit(family, y, **options)


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"mu": 0, "sigma": 0}, "sigma must be above 0, but it is 0"),
        ({"mu": "a", "sigma": 1}, "not a number"),
        ({"mu": 0, "sd": 1}, "mu and sigma"),
        ({"mu": [0, 1], "sigma": [1, 2, 3]}, "broadcast"),
    ],
)
def test_bad_parameters(params, words):
    with pytest.raises(DataError, match=words):
        mlecore.loglik("normal", [1, 2], params)


def test_trials_may_differ_by_row():
    fit = mlecore.fit("binomial", [1, 4, 2, 0], trials=[2, 9, None, 5])
    assert fit.params["p"] == 5 / 16
    assert fit.loglik == pytest.approx(stats.binom.logpmf([1, 4, 0], [2, 9, 5], 5 / 16).sum())


def test_variance_exactly_equal_to_the_mean_is_poisson():
    fit = mlecore.fit("negative_binomial", [0, 2, 0, 2])
    assert list(fit.params) == [1, np.inf]
    assert fit.se["mu"] == pytest.approx(0.5)


def test_laplace_says_what_stands_in_for_curvature():
    fit = mlecore.fit("laplace", [1, 2, 4, 9])
    assert list(fit.params) == [3, 2.5]
    assert list(fit.se) == [1.25, 1.25]
    assert "expected information" in fit.notes[0]
    assert "from 2 to 4" in fit.notes[1]


@pytest.mark.parametrize("seed", range(4))
def test_the_t_finds_the_best_of_several_peaks(seed):
    rng = np.random.default_rng(seed)
    y = np.append(rng.normal(0, 0.02, 7), rng.normal(5, 2, 9))

    def cost(x):
        return -stats.t.logpdf(y, 0.2 + np.exp(x[2]), x[0], np.exp(x[1])).sum()

    searches = [optimize.minimize(cost, start).fun for start in ([0, -4, -2], [5, 0, 0], [3, 1, 3])]
    assert mlecore.fit("student_t", y).loglik >= -min(searches) - 1e-6


def test_a_t_fit_to_rounded_values_sets_the_spike_aside():
    y = np.round(np.random.default_rng(0).standard_t(5, 400))
    fit = mlecore.fit("student_t", y)
    assert fit.loglik == pytest.approx(stats.t.logpdf(y, *stats.t.fit(y, 5)).sum(), abs=1e-5)
    assert "spike" in fit.notes[0]
    assert fit.confint().loc["sigma", "lower"] > 0.8
