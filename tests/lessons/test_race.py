"""Each prepared failure fails, and each cure cures, as the lesson says."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

import mlecore
from mlecore.lessons.optimizers import race
from mlecore.lessons.optimizers.problems import CLUSTERS, TITLES, WAITS, problem
from mlecore.lessons.optimizers.step_sizes import step_sizes
from mlecore.optimize.trail import Stop
from mlecore.tables.datasets import DATASETS

HEIGHTS = DATASETS["heights_weights"].load()
LINE = stats.linregress(HEIGHTS["weight"], HEIGHTS["height"])


def cauchy(location):
    return stats.cauchy.logpdf(CLUSTERS, np.asarray(location)[..., None]).sum(-1)


def correlation(hill):
    cov = hill.landscape.cov
    return cov[0, 1] / math.sqrt(cov[0, 0] * cov[1, 1])


def test_each_problems_top_is_the_true_one():
    line = stats.norm.logpdf(
        residuals := HEIGHTS["height"] - LINE.intercept - LINE.slope * HEIGHTS["weight"], 0, residuals.std(ddof=0)
    ).sum()
    rivers = DATASETS["rivers"].load()["length"] / 100
    expected = {
        "normal": -359.167214,
        "log_sigma": -359.167214,
        "gamma": stats.gamma.logpdf(rivers, *stats.gamma.fit(rivers, floc=0)).sum(),
        "counts": mlecore.regress("satellites ~ width", DATASETS["crabs"].load(), "poisson").loglik,
        "ridge": line,
        "centred": line,
        "line": line,
        "peaks": cauchy(np.linspace(-10, 10, 100_001)).max(),
        "cliff": -len(WAITS) * math.log(max(WAITS)),
    }
    assert {key: problem(key).landscape.top for key in TITLES} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("key", TITLES)
def test_a_race_from_anywhere_stays_within_its_budget_and_below_the_top(key):
    hill, rng = problem(key), np.random.default_rng(1)
    assert any(map((usual := race.race(key, hill.start)).arrived, usual.runs.values()))
    for _ in range(3):
        outcome = race.race(key, tuple(float(window.at(rng.random())) for window in hill.windows))
        assert len(outcome.runs) == 5 or (key == "cliff" and outcome.refusal)
        for run in outcome.runs.values():
            assert run.evaluations <= race.BUDGET
            assert run.steps[0].loglik <= run.end.loglik <= hill.landscape.top + 1e-9


@pytest.mark.parametrize(("key", "start"), [("normal", (50, -1)), ("cliff", (7,))])
def test_an_impossible_start_is_refused(key, start):
    outcome = race.race(key, start)
    assert not outcome.runs
    assert "impossible" in outcome.refusal


def test_bfgs_steps_into_negative_sigma_and_the_log_cures_it():
    failed, cured = race.negative_sigma(False), race.negative_sigma(True)
    assert failed.best.steps[0].point == (0, 1)
    assert failed.best.end.point[1] < 0
    assert (failed.best.stop, failed.arrived(failed.best)) == (Stop.UNDEFINED, False)
    y = failed.problem.rows["y"]
    with np.errstate(all="ignore"):
        plain = optimize.minimize(lambda theta: -stats.norm.logpdf(y, *theta).sum(), [0, 1], method="BFGS")
    np.testing.assert_allclose(failed.best.end.point, plain.x, rtol=1e-3)

    assert cured.best.steps[0].point == (0, math.log(1))
    assert (cured.best.impossible, cured.arrived(cured.best)) == (0, True)
    mu, log_sigma = cured.best.end.point
    assert (mu, math.exp(log_sigma)) == pytest.approx((50.226684, 8.782259), abs=1e-3)


def test_a_loose_tolerance_stops_on_the_ridge_and_centring_cures_it():
    failed, cured = race.narrow_ridge(False), race.narrow_ridge(True)
    assert failed.best.stop == cured.best.stop == Stop.CONVERGED
    assert correlation(failed.problem) < -0.99
    assert failed.shortfall(failed.best) > 10
    assert cured.best.steps[0].loglik == pytest.approx(failed.best.steps[0].loglik, rel=1e-3)
    assert cured.arrived(cured.best)
    assert correlation(cured.problem) == pytest.approx(0, abs=1e-5)
    assert np.ptp(np.diag(cured.problem.landscape.cov)) < 1e-6
    assert cured.best.end.point[1] / HEIGHTS["weight"].std(ddof=0) == pytest.approx(LINE.slope, abs=LINE.stderr / 20)


def test_one_start_finds_the_lower_peak_and_several_find_the_higher():
    failed, cured = race.two_peaks(False), race.two_peaks(True)
    (end,) = failed.best.end.point
    assert failed.best.stop == Stop.CONVERGED
    assert cauchy(end) > cauchy([end - 0.001, end + 0.001]).max()
    assert failed.shortfall(failed.best) > 1
    assert [cured.arrived(run) for run in cured.runs.values()] == [False, False, True, True]
    assert cured.arrived(cured.best)


def test_slopes_fail_at_the_cliff_and_heights_do_not():
    failed, cured = race.cliff(False), race.cliff(True)
    creeper, bfgs = failed.runs.values()
    assert creeper.stop == bfgs.stop == Stop.STUCK
    assert creeper.end.point[0] == pytest.approx(max(WAITS), abs=1e-3)
    assert (bfgs.iterations, failed.arrived(bfgs)) == (0, False)
    assert cured.best.stop == Stop.CONVERGED
    assert cured.best.end.point[0] == pytest.approx(max(WAITS), abs=1e-6)


def test_a_tiny_step_spoils_standard_errors_and_a_scaled_one_mends_them():
    sizes = step_sizes()
    exact = np.array([LINE.intercept_stderr, LINE.stderr]) * math.sqrt(998 / 1000)
    np.testing.assert_allclose(sizes.exact[:2], exact, rtol=1e-7)
    assert sizes.steps[sizes.noisy] < 1e-5
    assert abs(sizes.by_differences[sizes.noisy, :2] / exact - 1).max() > 0.2
    np.testing.assert_allclose(sizes.by_differences[sizes.sound], sizes.exact, rtol=1e-4)
    np.testing.assert_allclose(sizes.fitted, sizes.exact, rtol=1e-4)
    assert not sizes.errors[-1] < 0.2
