"""The report, sentences, curve, checks and comparison that the Your data page shows, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from mlecore import regress
from mlecore.families import REGRESSIONS
from mlecore.inference.comparison import compare
from mlecore.inference.diagnostics import order_statistics, overdispersion, quantile_residuals
from mlecore.reports import meaning
from mlecore.reports.effects import effect
from mlecore.reports.report import report
from mlecore.tables.datasets import DATASETS

CRABS, LOOMS, CLAIMS, PLOTS = (DATASETS[key].load() for key in ("crabs", "warpbreaks", "insurance", "seedlings"))


def said(*arguments, **options):
    fit = regress(*arguments, **options)
    return " ".join([meaning.rows_used(fit), *meaning.meanings(fit, report(fit))])


def test_a_normal_report_is_the_least_squares_one():
    table, peer = (
        report(regress("breaks ~ wool + tension", LOOMS)).table,
        smf.ols("breaks ~ wool + tension", LOOMS).fit(),
    )
    expected = np.c_[peer.params, peer.bse, peer.conf_int(), peer.pvalues]
    np.testing.assert_allclose(table.loc[peer.params.index], expected, rtol=1e-9)


def test_ratios_and_wald_tests():
    found, peer = (
        report(regress("satellites ~ width", CRABS, "poisson")),
        smf.poisson("satellites ~ width", CRABS).fit(disp=0),
    )
    assert (found.ratio, found.method) == ("Rate ratio", "profile")
    np.testing.assert_allclose(found.table["p"], peer.pvalues, rtol=1e-5)
    np.testing.assert_allclose(found.table["ratio"], [np.nan, np.exp(peer.params["width"])])


def test_a_report_too_slow_to_profile_profiles_nothing(monkeypatch):
    fit = regress("satellites ~ width", CRABS, "negative_binomial")
    monkeypatch.setattr("mlecore.reports.report.affordable_refits", lambda _: 0)
    monkeypatch.setattr(type(fit), "profile", lambda *_: pytest.fail("It profiled."))
    peer = smf.negativebinomial("satellites ~ width", CRABS).fit(disp=0, method="newton")
    # statsmodels' alpha is 1 ÷ size, so their logs have the same standard error.
    reach = 1.959964 * peer.bse["alpha"] / peer.params["alpha"]
    expected = [*peer.conf_int().to_numpy()[:2], np.exp([-reach, reach]) / peer.params["alpha"]]
    found = report(fit)
    assert found.method == "wald"
    np.testing.assert_allclose(found.table[["lower", "upper"]], expected, rtol=1e-4)


def test_sentences():
    assert "Each extra unit of width goes with 1.178 times the expected satellites" in said(
        "satellites ~ width", CRABS, "poisson"
    )
    assert "wool = B, as against A, goes with a change of −5.78 in the mean" in said("breaks ~ wool", LOOMS)
    assert "the data also allow no difference" in said("breaks ~ wool", LOOMS)
    doubled = pd.DataFrame({"x": [1, 1, 4, 4], "y": [1, 3, 17, 19]})
    assert "A doubling of x goes with 3.000 times" in said("y ~ log(x)", doubled, "poisson")
    assert "0.7928 times the odds of damaged" in said(
        "damaged ~ temperature", DATASETS["challenger"].load(), "binomial"
    )


@pytest.mark.parametrize("terms", ["nitrate * shade", "nitrate + I(nitrate^2)", "nitrate:moisture"])
def test_a_coefficient_that_cannot_be_read_alone_is_not(terms):
    text = said(f"count ~ {terms}", PLOTS, "poisson")
    assert "goes with" not in text and "no one coefficient is the effect of nitrate" in text


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("`conc[mg/L]` + shade", ["Intercept", "conc[mg/L]", "shade = yes"]),
        ("0 + shade", ["shade = no", "shade = yes"]),
        ("`conc[mg/L]`:shade", ["Intercept", "conc[mg/L]:shade = no", "conc[mg/L]:shade = yes"]),
    ],
)
def test_a_level_is_spelt_out_and_a_unit_in_brackets_is_not_taken_for_one(terms, expected):
    table = PLOTS.rename(columns={"nitrate": "conc[mg/L]"})
    assert report(regress(f"count ~ {terms}", table, "poisson")).labels == expected


def test_left_out_rows_are_counted_by_cause():
    gappy = PLOTS.assign(nitrate=PLOTS["nitrate"].mask(PLOTS.index < 3), moisture=np.nan)
    assert "uses 37 rows and leaves out 3: nitrate is missing in 3." in said("count ~ log(nitrate)", gappy, "poisson")


def test_rows_with_no_trials_are_named_as_such():
    table = {"y": [1, 0, 2], "n": [3, 0, 4]}
    assert "leaves out 1: there are no trials in 1." in said("y ~ 1", table, "binomial", trials="n")


def test_the_curve_and_its_band():
    formula = "count ~ np.log(nitrate) + moisture + shade"
    found = effect(regress(formula.replace("np.", ""), PLOTS, "poisson"), "nitrate")
    rows = pd.DataFrame(
        {"nitrate": found.curves["x"], "shade": np.array(["no", "yes"])[found.curves["group"]], **found.held}
    )
    peer = smf.glm(formula, PLOTS, family=sm.families.Poisson()).fit(tol=1e-12).get_prediction(rows).summary_frame()
    np.testing.assert_allclose(found.curves[["mean", "lower", "upper"]], peer.drop(columns="mean_se"), rtol=1e-5)
    assert found.groups == ["shade = no", "shade = yes"]


def test_with_an_exposure_the_picture_is_of_rates():
    found = effect(regress("claims ~ age", CLAIMS, "poisson", offset="log(holders)"), "age")
    totals = CLAIMS.groupby("age")[["claims", "holders"]].sum()
    np.testing.assert_allclose(found.curves["mean"], totals["claims"] / totals["holders"])
    np.testing.assert_allclose(found.dots["y"], CLAIMS["claims"] / CLAIMS["holders"])
    assert (found.y_label, found.levels) == ("claims ÷ holders", list(totals.index))


@pytest.mark.parametrize("family", REGRESSIONS)
def test_residuals_of_a_true_model_are_standard_normal(family):
    rng, response = np.random.default_rng(5), REGRESSIONS[family]
    x, known = rng.normal(size=3000), {"trials": 4} if family == "binomial" else {}
    arguments = response.from_centre(response.link.inverse(0.3 + 0.5 * x), *[2.0] * len(response.others))
    y = response.out_of(4).sample(rng, 3000, *arguments)
    fit = regress("y ~ x", {"x": x, "y": y}, family, **known)
    assert stats.kstest(quantile_residuals(fit), "norm").pvalue > 0.05
    assert overdispersion(fit) is None


def test_overdispersed_crabs():
    peer = smf.glm("satellites ~ width", CRABS, family=sm.families.Poisson()).fit()
    assert overdispersion(regress("satellites ~ width", CRABS, "poisson")).ratio == pytest.approx(
        peer.pearson_chi2 / 171
    )


def test_thinned_order_statistics_keep_their_places():
    values, shares = order_statistics(np.arange(100_000.0)[::-1])
    assert len(values) <= 300 and (values[0], values[-1]) == (0, 99_999)
    np.testing.assert_allclose(shares, (values + 0.5) / 100_000)


def test_rivals_use_the_same_rows_and_exact_tests():
    gappy = PLOTS.assign(moisture=PLOTS["moisture"].mask(PLOTS.index < 5))
    rivals = {rival.name: rival for rival in compare(regress("count ~ nitrate + moisture", gappy)).rivals}
    small, large = (
        smf.ols(formula, gappy.dropna()).fit() for formula in ("count ~ nitrate", "count ~ nitrate + moisture")
    )
    assert rivals["Without moisture"].loglik == pytest.approx(small.llf)
    assert rivals["Without moisture"].pvalue == pytest.approx(large.compare_f_test(small)[1])
    assert rivals["No predictors"].pvalue == pytest.approx(large.f_pvalue)


def test_rivals_respect_interactions_and_measures():
    rivals = compare(regress("breaks ~ wool * tension", LOOMS, "poisson")).rivals
    assert [rival.name for rival in rivals[1:]] == [
        "No predictors",
        "Without wool:tension",
        "Negative binomial, same terms",
    ]
    assert rivals[2].aic == pytest.approx(smf.poisson("breaks ~ wool + tension", LOOMS).fit(disp=0).aic)
    assert rivals[3].aic == pytest.approx(
        smf.negativebinomial("breaks ~ wool * tension", LOOMS).fit(disp=0, maxiter=200).aic
    )
