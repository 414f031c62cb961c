import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecore
from mlecore import DataError
from mlecore.inference.adequacy import check_fit, extra_zeros


@pytest.mark.parametrize(
    ("family", "draw"),
    [
        ("normal", lambda rng: rng.normal(5, 2, 30)),
        ("lognormal", lambda rng: rng.lognormal(3, 0.2, 100).round()),
        ("poisson", lambda rng: rng.poisson(3, 60)),
    ],
)
def test_the_true_family_is_rejected_one_time_in_twenty(family, draw):
    rng = np.random.default_rng(0)
    checks = [check_fit(mlecore.fit(family, draw(rng)), seed=seed, seconds=0) for seed in range(200)]
    # These are 99% ranges. Without refits, the p-values would crowd towards 1.
    assert 3 <= sum(check.is_rejected for check in checks) <= 19
    assert 82 <= sum(check.pvalue <= 0.5 for check in checks) <= 118
    assert all(bool(check.where) == check.is_rejected for check in checks)


def test_a_heavy_tail_is_found_and_counted():
    y = 1 + np.random.default_rng(0).pareto(1.3, 2000)
    check = check_fit(mlecore.fit("lognormal", y), seconds=0.3)
    assert check.pvalue < 0.01
    expected, cut, seen = map(
        float, re.search(r"expects ([\d.]+) values above (\d+), and there are (\d+)", check.where).groups()
    )
    assert seen == np.sum(y > cut)
    assert expected == pytest.approx(y.size * stats.lognorm.sf(cut, *stats.lognorm.fit(y, floc=0)), rel=0.05)


def test_two_groups_reject_the_uniform_and_not_the_mixture():
    y = np.random.default_rng(0).normal(np.repeat([2, 4.3], [100, 170]), 0.35).round(2)
    assert check_fit(mlecore.fit("uniform", y), seconds=0.3).pvalue < 0.01
    assert "does not prove" in check_fit(mlecore.fit("mixture(normal, normal)", y), seconds=0).verdict


def test_frequencies_are_checked_as_repeated_rows_are():
    y, times = np.arange(7), [60, 20, 20, 25, 20, 10, 5]
    short, long = (
        check_fit(fit, seconds=0.1)
        for fit in (mlecore.fit("poisson", y, weights=times), mlecore.fit("poisson", np.repeat(y, times)))
    )
    assert short == long
    expected = 160 * stats.poisson.pmf([1, 2], 295 / 160).sum()
    assert short.where == f"It expects {expected:.1f} values from 1 to 2, and there are 40."


def test_trials_and_truncation_may_differ_by_row():
    rng = np.random.default_rng(1)
    trials, entry = rng.integers(5, 30, 150), rng.uniform(0, 3, 150)
    fits = {
        mlecore.fit("binomial", rng.binomial(trials, 0.4), trials=trials): False,
        mlecore.fit("binomial", rng.binomial(trials, rng.beta(2, 3, 150)), trials=trials): True,
        mlecore.fit("exponential", entry + rng.exponential(2, 150), truncated=(entry, None)): False,
        mlecore.fit("exponential", entry + rng.gamma(5, 1, 150), truncated=(entry, None)): True,
    }
    assert [check_fit(fit, seconds=0).is_rejected for fit in fits] == list(fits.values())


def test_rounding_is_allowed_for_and_heaping_is_named():
    rng = np.random.default_rng(0)
    y = rng.normal(170, 7, 3000)
    rounded = check_fit(mlecore.fit("normal", 2.54 * (y / 2.54).round()), seconds=0.5)
    assert not rounded.is_rejected
    assert "steps of 2.54" in rounded.verdict
    heaped = np.where(rng.random(3000) < 0.9, 5 * (y / 5).round(), y.round(2))
    assert "tied values" in check_fit(mlecore.fit("normal", heaped), seconds=0.5).verdict


@pytest.mark.parametrize(("family", "peer"), [("normal", stats.norm(50.2, 0.8)), ("gamma", stats.gamma(1.5, scale=3))])
def test_coarse_rounding_of_many_values_is_no_misfit(family, peer):
    y = np.arange(1.0, 90)
    times = np.round(50_000 * np.diff(peer.cdf(y + 0.5), prepend=0))
    assert check_fit(mlecore.fit(family, y, weights=times), seconds=1).pvalue > 0.5


def test_a_large_sample_is_thinned_but_its_outliers_are_not_missed():
    y, shares = np.random.default_rng(0).normal(0, 1, 200_000), []
    check = check_fit(mlecore.fit("normal", y), seconds=0.2, progress=shares.append)
    assert "from a random" in check.verdict
    assert (shares, shares[-1]) == (sorted(shares), 1)
    check = check_fit(mlecore.fit("normal", np.r_[y, 9.5, 10.5, 11.5]), seconds=0.2)
    assert check.is_rejected
    assert check.where.endswith("and there are 3.")


@pytest.mark.parametrize(
    ("fit", "cause"),
    [
        (lambda: mlecore.fit("weibull", [1, 2, 3, 5, "6+"]), "Kaplan–Meier"),
        (lambda: mlecore.fit("normal", [1, 2, 3, 5], weights=[1.5, 2, 2, 2]), "whole numbers"),
        (lambda: mlecore.fit("normal", [1, 2, 4]), "at least 5"),
        (lambda: mlecore.fit("bernoulli", [0, 1, 1, 0, 1]), "nothing to test"),
        (lambda: mlecore.regress("y ~ x", pd.DataFrame({"y": [1, 3, 2, 5], "x": range(4)}), "normal"), "residuals"),
    ],
)
def test_what_cannot_be_tested_says_why(fit, cause):
    with pytest.raises(DataError, match=cause):
        check_fit(fit())


def test_extra_zeros_follow_van_den_broeks_variance():
    y = np.repeat(np.arange(6), [60, 50, 45, 30, 12, 3])
    n, mean = y.size, y.mean()
    chance = np.exp(-mean)
    variance = n * chance * (1 - chance) - n * mean * chance**2
    found = extra_zeros(mlecore.fit("poisson", y))
    assert (found.seen, found.expected) == (60, pytest.approx(n * chance))
    assert found.pvalue == pytest.approx(stats.gamma.cdf(variance, variance + 60 - n * chance))


def test_extra_zeros_in_a_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(size=900)
    frame = pd.DataFrame({"x": x, "y": rng.poisson(np.exp(0.7 + 0.4 * x)) * (rng.random(900) > 0.15)})
    fit = mlecore.regress("y ~ x", frame, "poisson")
    found = extra_zeros(fit)
    assert found.seen == (frame.y == 0).sum()
    assert found.expected == pytest.approx(np.exp(-np.exp(fit.params["Intercept"] + fit.params["x"] * x)).sum())
    assert extra_zeros(fit.robust()).pvalue == pytest.approx(found.pvalue)
    for family, options in [("zero_inflated(poisson)", {}), ("normal", {}), ("poisson", {"event": "y < 6"})]:
        assert extra_zeros(mlecore.regress("y ~ x", frame, family, **options)) is None


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_extra_zeros_are_seldom_found_where_there_are_none(family):
    rng = np.random.default_rng(0)
    means = rng.uniform(0.3, 6, (400, 1)) * (1 if family == "poisson" else rng.gamma(2, 0.5, (400, 150)))
    assert sum(extra_zeros(mlecore.fit(family, y)) is not None for y in rng.poisson(means, (400, 150))) <= 9
