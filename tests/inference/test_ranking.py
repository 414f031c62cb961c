import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mlecore import DataError, NoMaximumError
from mlecore.families import EVERYDAY
from mlecore.inference.ranking import rank
from mlecore.tables.columns import as_frequencies
from mlecore.tables.datasets import DATASETS

RIVERS = DATASETS["rivers"].load()["length"]


def test_aics_and_weights_agree_with_scipy():
    ranking = rank(RIVERS)
    peers = {"lognormal": stats.lognorm, "gamma": stats.gamma, "weibull": stats.weibull_min}
    aics = {name: 4 - 2 * peer.logpdf(RIVERS, *peer.fit(RIVERS, floc=0)).sum() for name, peer in peers.items()}
    assert {name: ranking.ranked[name].aic for name in peers} == pytest.approx(aics, abs=1e-3)
    assert next(iter(ranking.ranked)) == "lognormal"
    odds = ranking.ranked["gamma"].weight / ranking.ranked["lognormal"].weight
    assert odds == pytest.approx(np.exp((aics["lognormal"] - aics["gamma"]) / 2), rel=1e-3)
    assert sum(entry.weight for entry in ranking.ranked.values()) == pytest.approx(1)


@pytest.mark.parametrize("counts", [True, False])
def test_every_family_is_ranked_or_explained_and_measures_never_mix(counts):
    ranking = rank(RIVERS, counts)
    assert sorted([*ranking.ranked, *ranking.left_out]) == sorted(EVERYDAY)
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
