"""What the uncertainty lesson's charts read out, after a gesture, is what the library or a formula gives."""

import re

import numpy as np
import pytest
from scipy import stats

import mlecore
from mlecore.lessons.uncertainty.examples import EXAMPLES
from mlecore.tables.datasets import DATASETS


def numbers(tab, name):
    return [float(part) for part in re.findall(r"-?\d[\d.]*(?:e-?\d+)?", tab.readout(name).replace("−", "-"))]


def test_copies_of_the_data_sharpen_the_peak(tab):
    tab.open("uncertainty", step="curvature").drag((0.5, 0.5), (16 / 52.5, 0.5))
    assert tab.controls() == [16]
    y = np.tile([0, 1, 0, 0, 2], 16)
    assert [tab.figure("n"), tab.figure("se")] == pytest.approx([80, mlecore.fit("poisson", y).se.iloc[0]], rel=1e-3)


def test_the_slice_and_the_profile_at_the_dragged_value(tab):
    tab.open("uncertainty", step="profile", model="gamma").touch((0.5, 0.5), (0.7, 0.5))
    (shape,), y, fit = tab.controls(), DATASETS["aircondit"].load()["hours"], EXAMPLES["gamma"].fit
    for name, rate in (("slice", fit.params["rate"]), ("profile", shape / y.mean())):
        drop = fit.loglik - stats.gamma.logpdf(y, shape, scale=1 / rate).sum()
        assert tab.figure(name) == pytest.approx(drop, abs=0.006)


@pytest.mark.parametrize("key", ["poisson", "sigma"])
def test_intervals_follow_the_cut(tab, key):
    example = EXAMPLES[key]
    tab.open("uncertainty", step="intervals", model=key).drag((0.5, 0.5), (0.5, 3 / 4.32))
    (level,) = tab.controls()
    assert level == pytest.approx(100 * stats.chi2.cdf(2, 1), abs=0.6)
    for method in example.methods:
        expected = example.fit.confint(level / 100, method).loc[example.name]
        assert numbers(tab, method) == pytest.approx(list(expected), rel=1e-3)


@pytest.mark.parametrize("key", ["binomial", "gamma", "logistic"])
def test_the_three_tests_follow_the_null_value(tab, key):
    example = EXAMPLES[key]
    tab.open("uncertainty", step="tests", model=key)
    if key == "logistic":
        assert (tab.readout("wald"), tab.readout("likelihood_ratio")) == ("2.51, p = 0.113", "28.25, p = 1.07e-7")
    for place in (0.01, 0.33, 0.99):
        null = {example.name: tab.drag((0.5, 0.5), (place, 0.5)).controls()[0]}
        tests = {"likelihood_ratio": mlecore.profile_test, "wald": mlecore.wald_test, "score": mlecore.score_test}
        for name, test in tests.items():
            (statistic, p), expected = numbers(tab, name), test(example.fit, null)
            assert statistic == pytest.approx(expected.statistic, abs=0.006, rel=1e-6)
            assert p == pytest.approx(expected.pvalue, rel=6e-3)


def test_dragging_n_shows_that_sizes_samples(tab):
    tab.open("uncertainty", step="sampling", model="logistic", samples=500).key("ArrowRight")
    study = EXAMPLES["logistic"].study(1.5, 20, 500, 1)
    assert (tab.figure("n"), tab.figure("none")) == (20, study.counts["no maximum"])
    assert tab.figure("sd") == pytest.approx(study.estimates["x"].std(), rel=5e-3)


def test_dividing_by_n_halves_the_variance_of_two_values(tab):
    tab.open("uncertainty", step="bias").drag((0.5, 0.5), (0, 0.5))
    for name, expected in (("mle", 50), ("unbiased", 100)):
        mean, error = numbers(tab, name)
        assert abs(mean - expected) < 3 * error


def test_coverage_follows_the_promised_level_without_the_server(tab):
    frames = []
    tab.page.on("websocket", lambda socket: socket.on("framesent", frames.append))
    tab.open("uncertainty", step="coverage")
    sent, (level,) = len(frames), tab.drag((0.9, 0.5), (0.6, 0.5)).settle().controls()
    study = EXAMPLES["poisson"].study(0.3, 10, 2000, 1)
    for method in ("profile", "wald", "exact"):
        expected = study.coverage("lambda", level / 100, method)
        assert numbers(tab, method) == pytest.approx([100 * expected.share, 100 * expected.error], abs=0.051)
    assert len(frames) == sent


def test_overdispersion_breaks_only_the_poisson_promise(tab):
    tab.open("uncertainty", step="wrong_model").drag((0.5, 0.5), (1, 0.5))
    assert numbers(tab, "poisson")[0] == pytest.approx(100 * (2 * stats.norm.cdf(1.96 / 8**0.5) - 1), abs=4)
    assert numbers(tab, "negative_binomial")[0] > 90


def test_units_shift_the_log_likelihood_but_not_its_rank(tab):
    rank = tab.open("uncertainty", step="good").readout("lower")
    fit = mlecore.fit("normal", 0.01 * DATASETS["normal_sample"].load()["value"])
    tab.type("0.01", box=1)
    assert [tab.figure(name) for name in ("loglik", "mu", "sigma")] == pytest.approx(
        [fit.loglik, *fit.params], rel=1e-3
    )
    assert fit.loglik > 0
    assert tab.readout("lower") == rank


def test_units_flip_the_unfair_verdict(tab):
    assert tab.open("uncertainty", step="transform", data="trees").readout("verdict") == "log y"
    y = tab.drag((0.5, 0.5), (0.2, 0.5)).controls()[0] * DATASETS["trees"].load()["volume"]
    expected = [mlecore.fit(*given).aic for given in (("normal", y), ("normal", np.log(y)), ("lognormal", y))]
    assert [tab.figure(name) for name in ("plain", "logged", "restated")] == pytest.approx(expected, abs=0.051)
    assert tab.readout("verdict") == "y"
