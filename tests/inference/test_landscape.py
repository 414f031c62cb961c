"""What the linked view draws, against scipy and closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecore
from mlecore.charts import landscape
from mlecore.charts.condense import condense
from mlecore.charts.surface import contours, joint_drop, surface
from mlecore.charts.windows import windows
from mlecore.families import FAMILIES
from mlecore.tables.datasets import DATASETS


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if not family.discrete])
def test_condensed_rows_are_as_accurate_as_they_claim(name):
    rng, family = np.random.default_rng(3), FAMILIES[name]
    y = family.sample(rng, 20_000, *(p.example for p in family.parameters))
    fit = mlecore.fit(name, y)
    hill = landscape.of_sample(fit)
    ranges = windows(hill)
    few = condense(hill, ranges, 1000)
    points = [window.at(rng.random(30)) for window in ranges]
    exact = mlecore.loglik(name, y, dict(zip(fit.params.index, points, strict=True)))
    assert len(few.weights) == 1000
    assert few.error < 5e-4 or not family.smooth
    np.testing.assert_allclose(few.loglik(*points), exact, rtol=0, atol=5e-4 if few.error < 5e-4 else 0.1)


@pytest.mark.parametrize("name", ["normal", "lognormal", "exponential", "gamma", "beta"])
def test_with_sufficient_statistics_a_few_rows_are_right_far_from_the_peak(name):
    rng, family = np.random.default_rng(3), FAMILIES[name]
    y = family.sample(rng, 100_000, *(p.example for p in family.parameters))
    hill = landscape.of_sample(mlecore.fit(name, y))
    far = [value * np.exp(rng.uniform(-2, 2, 10)) for value in hill.peak]
    assert hill.sufficient
    exact = family.logpdf(y[:, None], *far).sum(axis=0)
    np.testing.assert_allclose(condense(hill, windows(hill), 100).loglik(*far), exact, rtol=1e-9, atol=5e-4)


def test_a_few_rows_give_a_linear_regression_far_from_the_peak():
    frame = DATASETS["heights_weights"].load()
    hill = landscape.of_regression(mlecore.regress("height ~ weight", frame))
    exact = stats.norm.logpdf(frame["height"], 10, 1).sum()
    assert condense(hill, windows(hill), 100).loglik(10, 0, 1) == pytest.approx(exact, abs=5e-4)


def test_the_95_percent_contour_is_where_chi_squared_puts_it():
    y = DATASETS["normal_sample"].load()["value"].to_numpy()
    hill = landscape.of_sample(mlecore.fit("normal", y))
    _, edge = surface(hill, windows(hill), [joint_drop(0.95)])
    drop = -359.167214 - stats.norm.logpdf(y[:, None], edge.x, edge.y).sum(axis=0)
    np.testing.assert_allclose(2 * drop, stats.chi2.ppf(0.95, 2), rtol=0.01)


def test_a_narrow_ridge_gets_a_true_closed_contour():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"year": np.arange(1990.0, 2020), "y": rng.normal(size=30)})
    fit = mlecore.regress("y ~ year", frame)
    hill = landscape.of_regression(fit)
    _, edge = surface(hill, windows(hill), [2.0])
    means = edge.x + edge.y * frame[["year"]].to_numpy()
    drop = fit.loglik - stats.norm.logpdf(frame[["y"]], means, fit.params["sigma"]).sum(axis=0)
    assert set(edge.line) == {0}
    np.testing.assert_allclose(drop, 2, rtol=0.02)


def test_other_coefficients_follow_their_ridge():
    frame = DATASETS["trees"].load()
    fit = mlecore.regress("volume ~ girth + height", frame)
    girth, height, sigma = 4.0, 0.5, fit.params["sigma"]
    rest = frame["volume"] - girth * frame["girth"] - height * frame["height"]
    expected = stats.norm.logpdf(rest, rest.mean(), sigma).sum()
    assert landscape.of_regression(fit, ["girth", "height"]).loglik(girth, height, sigma) == pytest.approx(expected)


def test_a_fit_whose_terms_round_to_noise_is_not_drawn():
    with pytest.raises(mlecore.DataError, match="too extreme to draw"):
        landscape.of_sample(mlecore.fit("normal", [1e15, 1e15 + 0.125, 1e15 + 0.25]))


def test_a_region_with_a_hole_leaves_it_out():
    x = y = np.linspace(-2, 2, 101)
    ring, _ = contours(x, y, np.abs(np.hypot(x, y[:, None]) - 1), [0.5])
    area = abs(ring.x @ np.roll(ring.y, 1) - ring.y @ np.roll(ring.x, 1)) / 2
    assert area == pytest.approx(np.pi * (1.5**2 - 0.5**2), rel=0.01)
