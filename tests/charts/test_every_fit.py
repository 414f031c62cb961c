"""What is drawn of censored, truncated, weighted, fixed and compound fits is what SciPy gives for them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecore
from mlecore.charts import checks, curves, landscape
from mlecore.charts.linked import LinkedView
from mlecore.charts.regression import pair_view
from mlecore.charts.samples import sample_view
from mlecore.charts.windows import windows
from mlecore.families import FAMILIES
from mlecore.reports.effects import effect
from tests.charts.fits import (
    RECORDINGS,
    WRAPPED,
    fit_frame,
    regress_frame,
    regression_fit,
    regression_frame,
    repeated,
    sample_fit,
    sample_frame,
)
from tests.charts.test_linked import assert_drawable
from tests.charts.test_plots import assert_valid

SCIPY = {
    "normal": stats.norm,
    "weibull": lambda shape, scale: stats.weibull_min(shape, 0, scale),
    "gamma": lambda shape, rate: stats.gamma(shape, 0, 1 / rate),
    "poisson": stats.poisson,
}
INCOMPLETE = ("right", "left", "between", "truncated", "everything")


def series(picture, role, shape="line"):
    return [each for each in picture.series if (each.role, each.shape) == (role, shape)]


def loglik(frame, law):
    """From SciPy, for a table as `recorded` makes it."""
    y, is_count = frame["y"], hasattr(law, "logpmf") and hasattr(law.dist, "logpmf")
    with np.errstate(all="ignore"):
        terms = law.logpmf(y) if is_count else law.logpdf(y)
        if "event" in frame:
            terms = np.where(frame["event"], terms, law.logsf(y))
        if "upper" in frame:
            between = law.cdf(frame["upper"].fillna(np.inf)) - law.cdf(y.fillna(-np.inf) - is_count)
            terms = np.where(frame["upper"] == y, terms, np.log(between))
    terms = terms - (law.logsf(frame["entry"].fillna(-np.inf)) if "entry" in frame else 0)
    return np.sum(terms * frame.get("weights", 1))


def summed(hill, *point):
    """As the browser adds it up, by no shortcut."""
    return hill.terms(*point) @ hill.weights


def nearby(hill, count=4):
    ranges, rng = windows(hill, 2), np.random.default_rng(0)
    return [[float(window.at(rng.uniform(0.3, 0.7))) for window in ranges] for _ in range(count)]


@pytest.mark.parametrize("how", INCOMPLETE)
@pytest.mark.parametrize("name", SCIPY)
def test_limits_get_a_distribution_function_and_no_histogram(name, how):
    fit, frame = sample_fit(name, how, 3000), sample_frame(name, how, 3000)
    pictures, law = checks.distribution_checks(fit), SCIPY[name](*fit.theta)
    assert not any(each.shape == "bars" for picture in pictures for each in picture.series)
    (fitted,), steps = series(pictures[0], "maximum"), series(pictures[0], "data")
    lost = law.cdf(frame["entry"].min()) if how == "truncated" else 0
    assert fitted.y == pytest.approx(((law.cdf(fitted.x) - lost) / (1 - lost)).clip(0), abs=1e-9)
    truth = ((law.cdf(steps[0].x) - lost) / (1 - lost)).clip(0)
    assert (steps[0].y < truth + 0.06).all() and (steps[-1].y > truth - 0.06).all()
    (density,) = series(pictures[1], "maximum")
    assert density.y == pytest.approx((law.pmf if name == "poisson" else law.pdf)(density.x) / (1 - lost))


@pytest.mark.parametrize("n", [4, 40, 2000])
@pytest.mark.parametrize("how", ["weighted", "everything"])
@pytest.mark.parametrize("name", ["normal", "poisson", "hurdle(gamma)"])
def test_weights_draw_as_repeated_rows_do(name, how, n):
    frame = sample_frame(name, how, n if how == "weighted" and name in SCIPY else 10 * n)
    short, long = (checks.distribution_checks(fit_frame(name, rows)) for rows in (frame, repeated(frame)))
    for ours, theirs in zip(short, long, strict=True):
        assert ours.title == theirs.title
        for one, other in zip(ours.series, theirs.series, strict=True):
            pd.testing.assert_frame_equal(one.frame(), other.frame(), rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_the_zeros_of_a_hurdle_have_a_bar_whose_area_is_their_share(seed):
    y = sample_frame("hurdle(gamma)", "plain", 200, seed)["y"].round(seed) * 10.0 ** (seed - 3)
    fit = mlecore.fit("hurdle(gamma)", y)
    density, _, totals = checks.distribution_checks(fit)
    (bars,), (curve, level), (shape, rate, zero) = (
        series(density, "data", "bars"),
        series(density, "maximum"),
        fit.theta,
    )
    areas = bars.y * np.diff(bars.x)
    assert bars.x[1] == 0 and (areas[0], areas.sum()) == pytest.approx(((y == 0).mean(), 1))
    assert level.y * np.ptp(level.x) == pytest.approx(zero) and level.y < density.y.high
    assert curve.y == pytest.approx((1 - zero) * stats.gamma.pdf(curve.x, shape, 0, 1 / rate))
    (cdf,) = series(totals, "maximum")
    assert cdf.y == pytest.approx((cdf.x >= 0) * zero + (1 - zero) * stats.gamma.cdf(cdf.x, shape, 0, 1 / rate))


@pytest.mark.parametrize("narrow", [1, 0.01])
def test_each_component_of_a_mixture_is_drawn_to_its_top(narrow):
    rng = np.random.default_rng(0)
    fit = mlecore.fit("mixture(normal, normal)", np.r_[rng.normal(0, 1, 200), rng.normal(7, narrow, 100)])
    whole, *parts = series(checks.distribution_checks(fit)[0], "maximum")
    assert whole.y == pytest.approx(parts[0].y + parts[1].y)
    for part, (mu, sigma), weight in zip(parts, fit.theta[:4].reshape(2, 2), (2 / 3, 1 / 3), strict=True):
        assert part.y.max() == pytest.approx(weight * stats.norm.pdf(mu, mu, sigma), rel=0.01)


def test_a_fixed_parameter_is_drawn_at_its_value():
    y = sample_frame("gamma", "plain")["y"]
    fit = mlecore.fit("gamma", y, fixed={"shape": 2})
    (curve,) = series(checks.distribution_checks(fit)[0], "maximum")
    assert curve.y == pytest.approx(stats.gamma.pdf(curve.x, 2, 0, y.mean() / 2))
    assert summed(landscape.of_sample(fit), 0.7) == pytest.approx(stats.gamma.logpdf(y, 2, 0, 1 / 0.7).sum())
    assert_drawable(sample_view(fit))


def test_different_trials_have_no_one_density():
    fit = mlecore.fit("binomial", [1, 4, 20, 33], trials=[2, 10, 50, 90])
    with pytest.raises(mlecore.DataError, match="different numbers of trials"):
        fit.plot("density")
    assert_valid(fit.plot("check"))
    assert_drawable(sample_view(fit))


@pytest.mark.parametrize("how", RECORDINGS)
@pytest.mark.parametrize("name", SCIPY)
def test_the_landscape_of_a_sample_is_scipys_log_likelihood(name, how):
    hill = landscape.of_sample(sample_fit(name, how))
    for point in nearby(hill):
        assert summed(hill, *point) == pytest.approx(loglik(sample_frame(name, how), SCIPY[name](*point)))


@pytest.mark.parametrize("how", RECORDINGS)
def test_the_landscape_of_a_regression_is_scipys_log_likelihood(how):
    frame = regression_frame("weibull", how)
    hill = landscape.of_regression(regress_frame("weibull", frame))
    for a, b, shape in nearby(hill):
        assert summed(hill, a, b, shape) == pytest.approx(
            loglik(frame, SCIPY["weibull"](shape, np.exp(a + b * frame.x)))
        )


@pytest.mark.parametrize("how", INCOMPLETE)
@pytest.mark.parametrize("name", ["normal", "weibull"])
def test_the_few_rows_that_a_browser_gets_stand_for_many(name, how):
    frame = sample_frame(name, how, 20_000)
    view = LinkedView("guess", landscape.of_sample(fit_frame(name, frame)))
    assert len(view.condensed.weights) <= 1000
    for point in nearby(view.landscape):
        assert summed(view.condensed, *point) == pytest.approx(loglik(frame, SCIPY[name](*point)), abs=5e-4, rel=0)


def test_the_coefficients_of_a_submodel_follow_their_ridge():
    frame = regression_frame("normal", "right")
    fit = regress_frame("normal", frame, submodels={"sigma": "x"})
    pair, cov = ["x", "sigma.x"], fit.cov
    hill = landscape.of_regression(fit, pair)
    for point in nearby(hill):
        a, b, c, d = fit.params + cov[pair] @ np.linalg.solve(cov.loc[pair, pair], point - fit.params[pair])
        assert summed(hill, *point) == pytest.approx(
            loglik(frame, stats.norm(a + b * frame.x, np.exp(c + d * frame.x)))
        )


@pytest.mark.parametrize("name", [*FAMILIES, *WRAPPED])
def test_every_family_is_drawn_censored_truncated_and_weighted(name):
    fit = sample_fit(name, "everything")
    hill = landscape.of_sample(fit)
    for point in nearby(hill, 2):
        assert summed(hill, *point) == pytest.approx(fit.model.loglik(point))
    assert_drawable(sample_view(fit))
    for picture in checks.distribution_checks(fit):
        assert all(np.isfinite(each.y).all() for each in picture.series if each.role == "maximum")


@pytest.mark.parametrize(
    ("name", "how", "is_dragged"),
    [("lognormal", "left", True), ("cauchy", "between", True), ("gamma", "plain", True), ("gamma", "right", False)],
)
def test_a_guess_is_offered_wherever_the_browser_can_work_it_out(name, how, is_dragged):
    assert ("guess" in sample_view(sample_fit(name, how)).parts) == is_dragged
    assert ("pair" in pair_view(regression_fit(name, how), ["Intercept", "x"]).parts) == is_dragged


@pytest.mark.parametrize("how", ["right", "left", "between"])
@pytest.mark.parametrize("name", ["normal", "poisson"])
def test_a_censored_row_is_a_line_over_its_range_and_never_a_dot_of_data(name, how):
    frame = regression_frame(name, how)
    picture = curves.fitted_curve(effect(regress_frame(name, frame), "x"), len(frame))
    exact = frame["event"] == 1 if how == "right" else frame["y"] == frame["upper"]
    low = (frame["y"] + (how == "right" and name == "poisson")).fillna(0 if name == "poisson" else -np.inf)
    high = frame.get("upper", frame["y"] + np.inf).fillna(np.inf)
    (dots,), (lines,) = series(picture, "data", "dots"), series(picture, "extra", "spans")
    assert np.c_[dots.x, dots.y].tolist() == frame.loc[exact, ["x", "y"]].to_numpy().tolist()
    assert np.c_[lines.base, lines.y].tolist() == np.c_[low, high][~exact].clip(picture.y.low, picture.y.high).tolist()


def test_a_mixture_of_regressions_shows_each_line():
    rng = np.random.default_rng(0)
    x, sign = rng.uniform(1, 3, 200), rng.choice([-1, 1], 200)
    fit = mlecore.regress("y ~ x", {"x": x, "y": rng.normal(2 * sign * x, 0.3)}, "mixture(normal, normal)")
    lines = series(curves.fitted_curve(effect(fit, "x"), fit.n), "rival")
    assert sorted(np.polyfit(line.x, line.y, 1)[0] for line in lines) == pytest.approx([-2, 2], abs=0.15)
    for kind in ("curve", "surface", "check"):
        assert_valid(fit.plot(kind))


@pytest.mark.parametrize("name", ["weibull", "hurdle(gamma)", "mixture(poisson, poisson)"])
def test_every_kind_of_plot_of_an_incomplete_sample(name):
    for kind in (None, "density", "surface", "check", *["profile"] * (name == "weibull")):
        assert_valid(sample_fit(name, "everything").plot(kind))


@pytest.mark.parametrize(
    ("name", "options"),
    [("weibull", {"fixed": {"x": 0.4}}), ("zero_inflated(poisson)", {"submodels": {"zero": "g"}})],
)
def test_every_kind_of_plot_of_an_incomplete_regression(name, options):
    fit = regression_fit(name, "everything", **options)
    for kind in (None, "surface", "check"):
        assert_valid(fit.plot(kind))


@pytest.mark.parametrize("kind", ["surface", "profile"])
def test_a_robust_fit_has_no_likelihood_regions(kind):
    with pytest.raises(mlecore.DataError, match="Robust"):
        regression_fit("poisson", "plain").robust().plot(kind)
