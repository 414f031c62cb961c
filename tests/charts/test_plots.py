"""`Fit.plot`: valid Altair charts, whose figures are those of scipy."""

import altair as alt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecore
from mlecore.families import FAMILIES, REGRESSIONS

RNG = np.random.default_rng(0)
Y = RNG.gamma(3, 2, 300)


def assert_valid(chart):
    assert isinstance(chart, alt.TopLevelMixin)
    assert all(len(rows) for rows in list(chart.to_dict(validate=True)["datasets"].values())[:1])


@pytest.mark.parametrize("name", FAMILIES)
def test_every_kind_for_every_family(name):
    family = FAMILIES[name].out_of(9)
    fit = mlecore.fit(family, family.sample(np.random.default_rng(1), 60, *(p.example for p in family.parameters)))
    for kind in (None, "surface", "profile", "check"):
        assert_valid(fit.plot(kind))


@pytest.mark.parametrize("name", REGRESSIONS)
@pytest.mark.parametrize("right", ["1", "x + g"])
def test_every_kind_for_a_regression(name, right):
    frame = pd.DataFrame({"x": np.linspace(0, 1, 40), "g": ["a", "b"] * 20, "y": np.resize([1, 3, 2, 9, 1], 40)})
    fit = mlecore.regress(f"y ~ {right}", frame, name, trials=10 if name == "binomial" else None)
    for kind in (None, "surface", "check"):
        assert_valid(fit.plot(kind))


def test_the_density_is_the_fitted_one_over_bars_of_the_same_area():
    fit = mlecore.fit("gamma", Y)
    bars, curve = (layer.data for layer in fit.plot("density").layer)
    assert curve.y.to_numpy() == pytest.approx(stats.gamma.pdf(curve.x, fit.theta[0], scale=1 / fit.theta[1]))
    assert bars.y.sum() * np.diff(bars.x)[0] == pytest.approx(1)


def test_a_profile_is_the_drop_from_the_maximum():
    curve = mlecore.fit("poisson", [3, 2, 7]).plot("profile").layer[0].data
    drops = stats.poisson.logpmf([[3], [2], [7]], curve.x).sum(0) - stats.poisson.logpmf([3, 2, 7], 4).sum()
    assert curve.y.to_numpy() == pytest.approx(drops)


def test_the_contours_of_a_users_likelihood_lie_at_their_drops():
    fit = mlecore.mle(lambda a, b: (a - 1) ** 2 / 2 + (b - 2) ** 2 / 8, {"a": 0, "b": 0})
    edges = fit.plot("surface").layer[1].data
    drops = ((edges.x - 1) ** 2 / 2 + (edges.y - 2) ** 2 / 8).groupby(edges.group).median()
    assert list(drops) == pytest.approx([0.5, 2, 5], rel=0.01)


@pytest.mark.parametrize(("kind", "words"), [("hist", "Choose density"), ("curve", "Only a regression")])
def test_a_kind_that_does_not_apply_is_refused(kind, words):
    with pytest.raises(mlecore.DataError, match=words):
        mlecore.fit("gamma", Y).plot(kind)
