"""What the linked view draws, against scipy and closed forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecore
from mlecore.families import FAMILIES
from mlecore.inference import landscape
from mlecore.inference.condense import condense
from mlecore.inference.surface import contours, joint_drop, surface
from mlecore.inference.windows import windows
from mlecore.lessons import by_hand, counts, single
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
        landscape.of_sample(mlecore.fit("gamma", [1e9, 1e9 + 1, 1e9 + 3]))


def test_a_region_with_a_hole_leaves_it_out():
    x = y = np.linspace(-2, 2, 101)
    ring, _ = contours(x, y, np.abs(np.hypot(x, y[:, None]) - 1), [0.5])
    area = abs(ring.x @ np.roll(ring.y, 1) - ring.y @ np.roll(ring.x, 1)) / 2
    assert area == pytest.approx(np.pi * (1.5**2 - 0.5**2), rel=0.01)


@pytest.mark.parametrize(
    ("name", "y", "held", "peak", "area"),
    [
        ("poisson", 3, [], 3, 1),
        ("poisson", 0, [], 0, 1),
        ("normal", 45.6, [10], 45.6, 1),
        ("cauchy", -2, [3], -2, 1),
        ("binomial", 2, [], 0.2, 1 / 11),
        ("binomial", 10, [], 1, 1 / 11),
        ("geometric", 3, [], 0.25, 1 / 20),
        ("exponential", 4, [], 0.25, 1 / 16),
        ("lognormal", 5, [1], np.log(5), 1 / 5),
        ("uniform", 3, [8], 3, np.inf),
    ],
)
def test_one_values_peak_and_area(name, y, held, peak, area):
    hill = single.of_one_value(FAMILIES[name], y, held, {"trials": 10} if name == "binomial" else {})
    assert hill.peak[0] == (pytest.approx(peak, rel=1e-6) if name == "lognormal" else peak)
    assert single.area(hill, windows(hill)[0]) == pytest.approx(area, rel=1e-6)


def test_the_chapters_grids():
    for family, y, trials, best in [
        ("poisson", [3, 2, 5], None, [3.33, 3.34, 3.32]),
        ("binomial", [2, 2, 0, 0, 3, 1, 3, 3, 4, 3], 10, [0.21]),
    ]:
        hill = landscape.of_sample(mlecore.fit(family, y, trials=trials))
        grid = by_hand.grid_search(hill, windows(hill)[0], 0.01)
        assert grid.values[grid.best(len(best))].tolist() == best


@pytest.mark.parametrize(("step", "cause"), [(0, "above 0"), (1e-9, "more than"), (500, "possible")])
def test_a_useless_step_is_refused(step, cause):
    hill = landscape.of_sample(mlecore.fit("poisson", [3, 2, 5]))
    with pytest.raises(mlecore.DataError, match=cause):
        by_hand.grid_search(hill, windows(hill)[0], step)


def test_the_browsers_line_has_the_exact_f_region():
    x, y = np.random.default_rng(0).normal(3, 2, (2, 7))
    line, reference = by_hand.Line.through(x, y), stats.linregress(x, y)
    assert (line.intercept, line.slope) == pytest.approx((reference.intercept, reference.slope))
    a, b = line.region(0.95, np.linspace(0, 6, 9))
    squares = ((y[:, None] - a - b * x[:, None]) ** 2).sum(axis=0)
    np.testing.assert_allclose((squares / line.residual_squares - 1) * 5 / 2, stats.f.ppf(0.95, 2, 5))


@pytest.mark.parametrize("family", ["poisson", "negative_binomial"])
def test_the_stated_spread_of_the_slope_is_its_spread_over_samples(family):
    truth = counts.OverdispersedCounts()
    slopes = [mlecore.regress("count ~ x", truth.draw(seed), family).params["x"] for seed in range(400)]
    assert truth.spread_of_slope(family) == pytest.approx(np.std(slopes), rel=0.1)


def test_the_shifted_log_weights_give_least_squares():
    frame = DATASETS["seedlings"].load()
    values, weights = counts.shifted_log_weights(mlecore.regress("count ~ nitrate", frame, "poisson"))
    np.testing.assert_allclose(
        weights @ np.log(values + 0.3), np.polyfit(frame["nitrate"], np.log(frame["count"] + 0.3), 1)[::-1]
    )
