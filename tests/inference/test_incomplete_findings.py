"""Residuals, tables and sentences for censored, truncated, weighted and compound fits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import mlecore
from mlecore.inference.comparison import compare
from mlecore.inference.diagnostics import order_statistics, overdispersion, quantile_residuals
from mlecore.inference.least_squares import least_squares
from mlecore.reports.effects import effect
from mlecore.reports.meaning import meanings, rows_used
from mlecore.reports.report import report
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


@pytest.mark.parametrize("how", [how for how in RECORDINGS if how not in ("weighted", "everything")])
@pytest.mark.parametrize("name", ["normal", "weibull", "poisson", "binomial", *WRAPPED])
def test_the_residuals_of_a_right_model_are_standard_normal(name, how):
    if how == "truncated" and name.startswith(("zero", "hurdle")):
        name = "gamma"  # With no zeros left, their share cannot be estimated.
    assert stats.kstest(quantile_residuals(sample_fit(name, how, 1500)), "norm").pvalue > 0.01


def test_residuals_do_not_follow_a_predictor_that_was_drawn_from_their_seed():
    frame = regression_frame("geometric", "plain", 2000, seed=0)
    assert stats.pearsonr(quantile_residuals(regress_frame("geometric", frame), seed=0), frame["x"]).pvalue > 0.01


def test_the_residuals_of_a_wrong_model_are_not():
    frame = sample_frame("hurdle(gamma)", "right", 1500).query("y > 0")
    assert stats.kstest(quantile_residuals(fit_frame("exponential", frame)), "norm").pvalue < 1e-6


def test_a_censored_residual_lies_in_its_range_and_truncation_rescales():
    frame = regression_frame("normal", "everything").drop(columns="weights")
    fit = regress_frame("normal", frame)
    a, b, sigma = fit.theta
    mean = a + b * frame["x"]
    share = stats.truncnorm.cdf(frame["y"], (frame["entry"].fillna(-np.inf) - mean) / sigma, np.inf, mean, sigma)
    places, seen = stats.norm.cdf(quantile_residuals(fit)), frame["event"] == 1
    assert places[seen] == pytest.approx(share[seen])
    assert stats.kstest(((places - share) / (1 - share))[~seen], "uniform").pvalue > 0.01


def test_truncation_far_in_a_tail_keeps_its_digits():
    y = 60 + np.random.default_rng(0).exponential(size=50)
    fit = mlecore.fit("exponential", y, truncated=(60, None))
    assert stats.norm.cdf(quantile_residuals(fit)) == pytest.approx(stats.expon.cdf(y, 60, y.mean() - 60))


@pytest.mark.parametrize("n", [10, 1000])
def test_weighted_order_statistics_are_those_of_the_repeated_values(n):
    rng = np.random.default_rng(n)
    y, weights = rng.normal(size=n), rng.integers(1, 9, n)
    np.testing.assert_array_equal(order_statistics(y, weights=weights), order_statistics(y.repeat(weights)))


@pytest.mark.parametrize(("name", "how"), [("normal", "weighted"), ("poisson", "weighted"), ("weibull", "everything")])
def test_weights_give_the_findings_of_repeated_rows(name, how):
    frame = regression_frame(name, how)
    short, long = (regress_frame(name, rows, "y ~ x + g") for rows in (frame, repeated(frame)))
    assert quantile_residuals(short) == pytest.approx(quantile_residuals(long), abs=1e-6)
    pd.testing.assert_frame_equal(report(short).table, report(long).table, rtol=1e-4)
    assert meanings(short, report(short)) == meanings(long, report(long))
    for part in ("curves", "dots"):
        pd.testing.assert_frame_equal(*(getattr(effect(fit, "x"), part) for fit in (short, long)), rtol=1e-5)
    for ours, theirs in zip(compare(short).rivals, compare(long).rivals, strict=True):
        assert (ours.name, ours.parameters) == (theirs.name, theirs.parameters)
        assert (ours.loglik, ours.pvalue or 0) == pytest.approx((theirs.loglik, theirs.pvalue or 0), rel=1e-4)
    assert f"all {len(frame)} rows (which stand for {frame['weights'].sum()} observations)" in rows_used(short)


def test_weighted_least_squares_is_that_of_the_repeated_rows():
    frame = regression_frame("normal", "weighted")
    found, expected = (
        least_squares(regress_frame("normal", frame, "y ~ x + g")),
        smf.ols("y ~ x + g", repeated(frame)).fit(),
    )
    assert found.table["se"].to_dict() == pytest.approx(expected.bse.to_dict())
    assert (found.r_squared, found.f, found.df) == pytest.approx(
        (expected.rsquared, expected.fvalue, expected.df_resid)
    )


@pytest.mark.parametrize(
    ("how", "options"),
    [("right", {}), ("truncated", {}), ("plain", {"fixed": {"sigma": 9}}), ("plain", {"submodels": {"sigma": "g"}})],
)
def test_a_normal_regression_that_is_not_least_squares_gets_likelihood_tests(how, options):
    fit = regression_fit("normal", how, "y ~ x + g", **options)
    with pytest.raises(mlecore.DataError, match="Least squares gives the maximum only"):
        least_squares(fit)
    assert report(fit).table["se"].tolist() == fit.se.tolist()
    smaller = regression_fit("normal", how, "y ~ g", **options)
    (without,) = [rival for rival in compare(fit).rivals if rival.name.startswith("Without x")]
    assert without.pvalue == pytest.approx(stats.chi2.sf(2 * (fit.loglik - smaller.loglik), 1))


@pytest.mark.parametrize("how", RECORDINGS)
@pytest.mark.parametrize("name", ["normal", "gamma", "weibull", "poisson"])
def test_a_rival_family_has_the_likelihood_that_it_would_have_alone(name, how):
    frame = regression_frame("poisson" if name == "poisson" else "gamma", how)
    for rival in compare(regress_frame(name, frame)).rivals:
        if rival.name.endswith("same terms"):
            assert rival.loglik == pytest.approx(regress_frame(rival.name.partition(",")[0], frame).loglik)


def test_a_density_is_never_compared_with_a_mass_at_zero():
    assert [rival.name for rival in compare(regression_fit("hurdle(gamma)", "plain")).rivals] == [
        "This model",
        "Without x",
    ]


def test_overdispersion_counts_weights_and_refuses_limits():
    frame = regression_frame("negative_binomial", "weighted")
    short, long = (overdispersion(regress_frame("poisson", rows)) for rows in (frame, repeated(frame)))
    assert vars(short) == pytest.approx(vars(long))
    assert overdispersion(regress_frame("geometric", frame)) is None
    with pytest.raises(mlecore.DataError, match="censored or truncated"):
        overdispersion(regression_fit("poisson", "right"))


@pytest.mark.parametrize(
    ("name", "options", "words", "ratio"),
    [
        ("lognormal", {}, "times the expected y", "Ratio of means"),
        ("weibull", {}, "times the expected y", "Ratio of means"),
        ("cauchy", {}, "in the median of y", None),
        ("poisson", {"link": "identity"}, "in the mean of y", None),
        ("binomial", {"link": "log"}, "times the probability of y", "Risk ratio"),
        ("binomial", {"link": "probit"}, "in the probit of the probability of y", None),
        ("zero_inflated(poisson)", {"submodels": {"zero": "g"}}, "times the expected y", "Rate ratio"),
        ("zero_inflated(poisson)", {"submodels": {"zero": "x"}}, "no one coefficient is the effect of x", "Rate ratio"),
        ("normal", {"submodels": {"sigma": "x"}}, "in the mean of y", None),
        ("hurdle(negative_binomial)", {}, "in the linear predictor", None),
        ("gompertz", {}, "in the linear predictor", None),
    ],
)
def test_a_sentence_says_only_what_the_predictions_do(name, options, words, ratio):
    fit = regression_fit(name, "plain", **options)
    found = report(fit)
    assert words in meanings(fit, found)[0] and found.ratio == ratio
    before, after = fit.predict({"x": [0.5, 1.5], "g": "a"}, of="median" if "median" in words else "mean").iloc[:, 0]
    if "times" in words:
        assert found.table.loc["x", "ratio"] == pytest.approx(after / before)
    elif ratio:
        assert found.table["ratio"].isna().all()
    elif words.startswith("in the me"):
        assert fit.params["x"] == pytest.approx(after - before)


def test_a_robust_fit_is_reported_by_wald_and_not_compared():
    fit = regression_fit("normal", "plain").robust()
    expected = smf.ols("y ~ x", regression_frame("normal", "plain")).fit(cov_type="HC0")
    assert report(fit).table["p"].dropna().to_dict() == pytest.approx(expected.pvalues.to_dict(), rel=0.05)
    for refused in (compare, least_squares):
        with pytest.raises(mlecore.DataError, match="Robust"):
            refused(fit)


def test_the_curve_is_the_mean_or_else_the_median():
    fit = regression_fit("weibull", "right")
    a, b, shape = fit.theta
    curves = effect(fit, "x").curves
    assert curves["mean"].to_numpy() == pytest.approx(stats.weibull_min.mean(shape, 0, np.exp(a + b * curves["x"])))
    found = effect(fit := regression_fit("cauchy", "plain"), "x")
    assert found.average == "median"
    assert found.curves["mean"].to_numpy() == pytest.approx(fit.theta[0] + fit.theta[1] * found.curves["x"])


def test_an_offset_is_taken_out_on_the_scale_of_the_mean_and_a_fixed_slope_is_not():
    frame = regression_frame("lognormal", "plain").assign(area=np.resize([1.0, 2, 5], 150), z=np.resize([0, 1.0], 150))
    fit = regress_frame("lognormal", frame, "y ~ x + z", offset="log(area)", fixed={"x": 0.4})
    found, (a, _, sdlog) = effect(fit, "x"), fit.theta
    assert found.dots["y"].to_numpy() == pytest.approx(frame["y"] / frame["area"])
    assert found.curves["mean"].to_numpy() == pytest.approx(np.exp(a + 0.4 * found.curves["x"] + sdlog**2 / 2))


def test_an_offset_that_does_not_scale_the_mean_is_held():
    frame = regression_frame("hurdle(negative_binomial)", "plain").assign(area=np.resize([1.0, 2, 3], 150))
    found = effect(regress_frame("hurdle(negative_binomial)", frame, offset="log(area)"), "x")
    assert (found.held, found.y_label, found.dots["y"].tolist()) == ({"area": 2}, "y", frame["y"].tolist())
