import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecore
from mlecore import DataError, NoMaximumError
from mlecore.families import EVERYDAY, get_family
from mlecore.inference.ranking import rank
from mlecore.tables.columns import as_frequencies
from mlecore.tables.datasets import DATASETS

RIVERS = DATASETS["rivers"].load()["length"]


def test_aics_and_weights_agree_with_scipy():
    ranking = rank(RIVERS)
    peers = {"lognormal": stats.lognorm, "gamma": stats.gamma, "weibull": stats.weibull_min}
    aics = {name: 4 - 2 * peer.logpdf(RIVERS, *peer.fit(RIVERS, floc=0)).sum() for name, peer in peers.items()}
    assert {name: ranking.ranked[name].aic for name in peers} == pytest.approx(aics, abs=1e-3)
    assert next(name for name in ranking.ranked if name in EVERYDAY) == "lognormal"
    odds = ranking.ranked["gamma"].weight / ranking.ranked["lognormal"].weight
    assert odds == pytest.approx(np.exp((aics["lognormal"] - aics["gamma"]) / 2), rel=1e-3)
    assert sum(entry.weight for entry in ranking.ranked.values()) == pytest.approx(1)


@pytest.mark.parametrize("counts", [True, False])
def test_every_family_is_ranked_or_explained_and_measures_never_mix(counts):
    ranking = rank(RIVERS, counts)
    assert sorted([*ranking.ranked, *ranking.left_out]) == sorted([*EVERYDAY, *ranking.joined])
    assert {entry.family.discrete for entry in ranking.ranked.values()} == {counts}


def test_reasons_name_the_cause():
    assert "above 0, but row 2 is −44" in rank(DATASETS["newcomb"].load()["time"]).left_out["gamma"]
    assert "trials" in rank([3, 2, 5]).left_out["binomial"]
    assert rank([3, 2, 5], trials=10).fit("binomial").params["p"] == pytest.approx(1 / 3)


@pytest.mark.parametrize("name", ["poisson", "negative_binomial", "gamma", "laplace", "beta", "uniform"])
def test_the_true_family_is_at_or_near_the_top(name):
    family = EVERYDAY[name]
    y = family.sample(np.random.default_rng(1), 2000, *(parameter.example for parameter in family.parameters))
    assert rank(y).ranked[name].behind < 2


def test_when_nothing_fits_the_reason_is_raised():
    with pytest.raises(NoMaximumError, match="equal"):
        rank([-1.5, -1.5])
    with pytest.raises(DataError, match="no values"):
        rank([np.nan])


def test_a_table_of_frequencies():
    fit = rank(range(6), weights=as_frequencies(pd.Series([109, 65, 22, 3, 1, None]))).fit("poisson")
    assert (fit.params["lambda"], fit.n, fit.dropped) == (pytest.approx(0.61), 200, 1)
    for times, cause in [([0.25, 0.75], "whole number"), ([1, -1], "row 2")]:
        with pytest.raises(DataError, match=cause):
            as_frequencies(pd.Series(times))


@pytest.mark.parametrize("counts", [True, False])
def test_frequencies_rank_as_repeated_rows_do(counts):
    y, times = ["<2", "2", "3", "4", "6", "7+"], [9, 12, 10, 7, 3, 2]
    short, long = rank(y, counts, weights=times), rank(np.repeat(y, times), counts)
    assert list(short.left_out) == list(long.left_out)
    assert {k: r.aic for k, r in short.ranked.items()} == pytest.approx({k: r.aic for k, r in long.ranked.items()})


def test_a_limit_counts_by_its_probability():
    ranking = rank(["2.5", "3.5", "6+"])
    assert ranking.ranked["exponential"].maximum.loglik == pytest.approx(2 * np.log(2 / 12) - 2)


def best(ranking):
    assert all(get_family(name).name == name for name in [*ranking.ranked, *ranking.left_out])
    assert set(ranking.joined) == set(ranking.ranked) - set(EVERYDAY)
    return next(iter(ranking.ranked))


def test_censoring_and_truncation_mean_what_they_do_for_fit():
    y = np.array([2.5, 3.5, 6.0, 4.5, 9.0])
    # The exponential's maximum is d log(d / T) − d, for d events in a total time T.
    for options, time in [
        ({"event": [1, 1, 0, 1, 0]}, 25.5),
        ({"upper": [2.5, 3.5, np.inf, 4.5, None]}, 25.5),
        ({"event": [1, 1, 0, 1, 0], "truncated": (2, None)}, 15.5),
    ]:
        assert rank(y, **options).fit("exponential").loglik == pytest.approx(3 * np.log(3 / time) - 3)
    assert not rank([np.nan, 1, 2, 4], upper=[0.5, 1.5, 2.5, 5.5]).ranked["normal"].family.discrete


def test_many_censored_rows_reach_the_same_peak_as_a_plain_fit():
    rng = np.random.default_rng(0)
    lives, stops = 20 + rng.standard_t(4, 7000), rng.normal(20, 2, 7000)
    y, event = np.minimum(lives, stops), lives < stops
    fit = rank(y, event=event).fit("student_t")
    mu, sigma, df = fit.params
    peer = stats.t(df, mu, sigma)
    assert fit.loglik == pytest.approx(peer.logpdf(y[event]).sum() + peer.logsf(y[~event]).sum())
    assert fit.loglik == pytest.approx(mlecore.fit("student_t", y, event=event).loglik, abs=1e-5)


@pytest.mark.parametrize(
    ("draw", "name", "reason"),
    [
        (lambda rng: rng.normal(np.repeat([-2, 4], [100, 170]), 1), "mixture(normal, normal)", "Two groups"),
        (lambda rng: rng.poisson(np.repeat([3, 15], 200)), "mixture(poisson, poisson)", "Two groups"),
        (lambda rng: 1 + rng.pareto(1.3, 2000), "pareto", "very large values"),
        (lambda rng: rng.poisson(np.repeat([0, 4], [100, 200])), "zero_inflated(poisson)", "more zeros"),
        (lambda rng: np.r_[np.zeros(60), rng.lognormal(0, 1, 300)], "hurdle(lognormal)", "exactly 0"),
    ],
)
def test_the_true_family_joins_when_the_data_call_for_it(draw, name, reason):
    ranking = rank(draw(np.random.default_rng(0)))
    assert best(ranking) == name
    assert reason in ranking.joined[name]


def test_a_long_tail_is_not_taken_for_two_groups():
    ranking = rank(RIVERS)
    assert best(ranking) == "gev"
    assert not [name for name in ranking.ranked if name.startswith("mixture")]


def test_well_fitted_columns_seldom_gain_a_family():
    rng = np.random.default_rng(0)
    samples = [y for _ in range(15) for y in (rng.normal(9, 2, 80).round(), rng.gamma(3, 2, 200), rng.poisson(2, 150))]
    assert sum(bool(rank(y, y.dtype.kind == "i").joined) for y in samples) <= 2


def test_a_point_mass_is_never_ranked_against_a_density():
    rng = np.random.default_rng(0)
    ranking = rank(np.r_[np.zeros(30), rng.gamma(2, 3, 100)])
    assert all(entry.family.has_zeros for entry in ranking.ranked.values())
    assert "probability of its own" in ranking.left_out["normal"]
    assert best(rank(rng.exponential(1, 1000).round(1))) in EVERYDAY


@pytest.mark.parametrize("blur", [0, 1e-3])
def test_a_spike_on_tied_values_is_not_ranked(blur):
    rng = np.random.default_rng(0)
    y = np.r_[rng.normal(10, 2, 200), np.full(40, 12.0), 12 + blur * rng.normal(size=6)]
    assert not [name for name in rank(y).ranked if name.startswith("mixture")]


def test_counts_that_spread_too_widely_for_their_trials():
    rng = np.random.default_rng(0)
    trials = rng.integers(5, 30, 300)
    assert best(rank(rng.binomial(trials, rng.beta(3, 3, 300)), trials=trials)) == "beta_binomial"
