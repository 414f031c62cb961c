"""What must be true of a picture, for any data."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecore
from mlecore.charts import landscape
from mlecore.charts.contours import has_regions, levels
from mlecore.charts.linked import LinkedView
from mlecore.charts.outcomes import Outcomes, histogram
from mlecore.charts.surface import surface
from mlecore.charts.windows import USUAL_DROP, Window
from mlecore.families import FAMILIES
from mlecore.lessons.many_observations.surveys import matches
from mlecore.tables.datasets import DATASETS

NORMAL = FAMILIES["normal"]


@pytest.mark.parametrize("n", [3, 10, 100, 3_000, 100_000])
@pytest.mark.parametrize("is_wide", [False, True])
@pytest.mark.parametrize(("mu", "sigma"), [(50, 10), (3e5, 80), (-1e-4, 1e-6)])
def test_the_contours_are_visible_around_the_peak_and_at_their_drop(n, is_wide, mu, sigma):
    y = np.random.default_rng(n).normal(mu, sigma, n)
    drop = max(USUAL_DROP, 0.3 * n * is_wide)
    view = LinkedView("guess", landscape.of_sample(mlecore.fit("normal", y)), drop=drop)
    named, _ = levels(False, drop)
    _, edges = surface(view.landscape, view.ranges, named)
    for level, below in enumerate(named):
        points = np.c_[edges.x, edges.y][edges.level == level]
        for window, values, peak in zip(view.ranges, points.T, (y.mean(), y.std()), strict=True):
            assert 0.02 < window.position(peak) < 0.98
            assert values.min() < peak < values.max() and np.ptp(window.position(values)) > 0.03
        top = stats.norm.logpdf(y, y.mean(), y.std()).sum()
        for point in points[:: len(points) // 4]:
            assert top - stats.norm.logpdf(y, *point).sum() == pytest.approx(below, rel=0.03)


def rounded_samples():
    yield DATASETS["galton"].load()["child"].to_numpy()
    rng = np.random.default_rng(0)
    for grain, n in [(1, 900), (0.5, 5_000), (2, 20_000), (0.3, 50_000), (1e-9, 2_000)]:
        yield 0.2 + grain * np.round(rng.normal(68, 2.5, n) / grain)


@pytest.mark.parametrize("y", list(rounded_samples()), ids=len)
def test_the_bars_of_rounded_values_agree_with_the_density(y):
    outcomes = Outcomes.around(NORMAL, "y", y, (y.mean(), y.std()))
    edges, heights = histogram(y, outcomes)
    expected = np.diff(stats.norm.cdf(edges, y.mean(), y.std())) / np.diff(edges)
    assert np.abs(heights - expected).max() < 0.3 * expected.max()


@pytest.mark.parametrize("y", [0, 2, 10])
def test_a_binomial_is_drawn_over_all_its_outcomes(y):
    assert Outcomes.around(FAMILIES["binomial"].out_of(10), "y", y, [0.35]).grid().tolist() == list(range(11))


@pytest.mark.parametrize("family", ["normal", "poisson"])
@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (1990, 1), (1.7e9, 3600), (-40, 1e-3)])
@pytest.mark.parametrize("n", [10, 30, 1000])
def test_the_opening_line_runs_through_the_picture(family, origin, unit, n):
    rng = np.random.default_rng(n)
    z = rng.uniform(0, 30, n)
    frame = pd.DataFrame({"x": origin + unit * z, "y": rng.poisson(np.exp(1 + z / 20))})
    fit = mlecore.regress("y ~ x", frame, family)
    a, b, *_ = LinkedView("guess", landscape.of_regression(fit)).start
    middle = fit.regression.link.inverse(a + b * frame["x"].mean())
    assert frame["y"].min() - 1 < middle < frame["y"].max() + 1


@pytest.mark.parametrize(("n", "has"), [(7, False), (8, True)])
def test_samples_and_regressions_share_one_rule_for_percentages(n, has):
    frame = pd.DataFrame({"x": range(n), "y": [3, 1, 4, 1, 5, 9, 2, 6][:n]})
    assert has_regions(landscape.of_sample(mlecore.fit("normal", frame["y"]))) == has
    assert has_regions(landscape.of_regression(mlecore.regress("y ~ x", frame, "poisson"))) == has


@pytest.mark.parametrize("mean", [0.5, 3.3, 8])
def test_imaginary_repeats_match_as_often_as_the_likelihood_says(mean):
    low, high = matches(FAMILIES["poisson"], Window(0, 9), [3, 2, 5], 200_000, seed=1)
    expected = np.cumprod(stats.poisson.pmf([3, 2, 5], mean))
    assert ((low <= mean) & (mean < high)).mean(axis=1) == pytest.approx(expected, rel=0.08, abs=6e-5)
