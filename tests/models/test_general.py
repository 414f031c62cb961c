"""Marks, fixed parameters, submodels, mixtures, their tests, and the causes given when there is no maximum."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import mlecore
from mlecore import DataError, NoMaximumError, NotIdentifiedError, fit, lr_test, regress

TWO_NORMALS = "mixture(normal, normal)"


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x, level = rng.normal(size=120), np.tile(list("abc"), 40)
    life, count = np.exp(1 + 0.5 * x) * rng.weibull(2, 120), rng.poisson(np.exp(0.8 + 0.5 * x))
    return pd.DataFrame(
        {
            "x": x,
            "g": level,
            "y": 1 + 2 * x + rng.normal(size=120),
            "line": 1 + 2 * x,
            "split": 1 * (x > 0),
            "life": np.minimum(life, 4),
            "seen": life < 4,
            "seen_but_c": (life < 4) & (level != "c"),
            "count": count,
            "papers": count * (rng.random(120) < 0.7),
            "times": rng.integers(1, 4, 120),
        }
    )


def test_marks_mean_what_they_say_for_counts_and_for_measurements():
    counts, normal = stats.poisson(3), stats.norm(3, 2)
    marked = ["<2", "<=2", ">4", "4+", "≥ 4", 3, None]
    expected = np.log([counts.cdf(1), counts.cdf(2), counts.sf(4), counts.sf(3), counts.sf(3), counts.pmf(3)]).sum()
    assert mlecore.loglik("poisson", marked, {"lambda": 3}) == pytest.approx(expected)
    expected = 2 * normal.logcdf(2) + 3 * normal.logsf(4) + normal.logpdf(3)
    assert mlecore.loglik("normal", marked, {"mu": 3, "sigma": 2}) == pytest.approx(expected)
    assert "3 only known to lie above a limit and 2 only known to lie below" in fit("normal", marked).notes[0]
    assert mlecore.loglik("poisson", [4], {"lambda": 3}, event=[0]) == pytest.approx(counts.logsf(4))


def test_scipy_s_censored_data_give_scipy_s_fit():
    data = stats.CensoredData([1, 2, 4, 3.5], left=[0], right=[5, 2], interval=[[1, 3]])
    assert fit("normal", data).theta == pytest.approx(stats.norm.fit(data), rel=1e-4)


def test_a_censored_row_counts_only_what_truncation_leaves_of_its_range():
    law = stats.norm(3, 2)
    expected = np.log((law.cdf(6) - law.cdf(4)) * (law.cdf(2) - law.cdf(1)) / (law.cdf(6) - law.cdf(1)) ** 2)
    assert mlecore.loglik("normal", [">4", "<2"], {"mu": 3, "sigma": 2}, truncated=(1, 6)) == pytest.approx(expected)


def test_huge_frequencies_are_never_expanded():
    found = fit("negative_binomial", [0, 1, 2, 7], weights=[4e11, 3e11, 2e11, 1e11])
    assert (found.n, found.params["mu"]) == (10**12, pytest.approx(1.4))
    with pytest.raises(DataError, match="limit"):
        found.confint(method="bootstrap")


def test_weighted_least_squares_keeps_its_exact_intervals(table):
    expected = sm.OLS.from_formula("y ~ x", table.loc[table.index.repeat(table["times"])]).fit().conf_int()
    assert regress("y ~ x", table, weights="times").confint().values[:2] == pytest.approx(expected.values)


def test_a_fixed_coefficient_is_an_offset_and_is_not_counted(table):
    held = regress("count ~ x + g", table, "poisson", fixed={"x": 0.3})
    offset = regress("count ~ g", table, "poisson", offset="0.3 * x")
    assert held.params.to_dict() == pytest.approx(offset.params.to_dict())
    assert held.aic == pytest.approx(offset.aic)
    assert held.predict(table[:3]).values == pytest.approx(offset.predict(table[:3]).values)
    full = regress("count ~ x + g", table, "poisson")
    assert lr_test(held, full).pvalue == pytest.approx(mlecore.profile_test(full, {"x": 0.3}).pvalue)


def test_a_submodel_for_each_level_fits_the_levels_apart(table):
    joint = regress("life ~ g", table, "weibull", event="seen", submodels={"shape": "g"})
    apart = [fit("weibull", rows["life"], event=rows["seen"]) for _, rows in table.groupby("g")]
    assert joint.loglik == pytest.approx(sum(each.loglik for each in apart))
    assert joint.se["shape.Intercept"] == pytest.approx(apart[0].se["shape"] / apart[0].params["shape"], rel=1e-5)
    test = lr_test(regress("life ~ g", table, "weibull", event="seen"), joint)
    assert (test.df, test.on_edge) == (2, False)


def test_laplace_regression_has_the_least_absolute_deviations(table):
    expected = sm.QuantReg.from_formula("y ~ x", table).fit(p_tol=1e-10, max_iter=5000)
    found = regress("y ~ x", table, "laplace")
    assert found.theta == pytest.approx([*expected.params, np.abs(expected.resid).mean()], rel=1e-5)


def test_a_sharp_limit_s_interval_is_exact_when_it_is_the_only_parameter():
    found = fit("uniform", [3, 4, 6], fixed={"lower": 0})
    assert found.confint().values[0] == pytest.approx([6, 6 / 0.05 ** (1 / 3)], rel=1e-6)


def em_from_many_starts(y, rng):
    """The highest two-normal peak that plain EM finds, bar those on a handful of values."""
    mu, sigma, weight = rng.choice(y, (2, 60, 1)), y.std() * rng.uniform(0.3, 1, (2, 60, 1)), 0.5
    for _ in range(300):
        parts = weight * np.exp(-0.5 * ((y - mu) / sigma) ** 2) / sigma / np.sqrt(2 * np.pi) + 1e-300
        shares = parts / parts.sum(0)
        weight = shares.mean(-1, keepdims=True)
        mu = (shares * y).mean(-1, keepdims=True) / weight
        sigma = np.sqrt((shares * (y - mu) ** 2).mean(-1, keepdims=True) / weight) + 1e-9
    return np.log(parts.sum(0)).sum(-1)[weight.min(0)[:, 0] > 0.1].max(initial=-np.inf)


@pytest.mark.parametrize("seed", range(12))
def test_a_mixture_reaches_the_peak_that_many_starts_do(seed):
    rng = np.random.default_rng(seed)
    cluster = rng.choice(3, 150, p=rng.dirichlet([4, 4, 4]))
    y = rng.normal(rng.uniform(0, 12, 3)[cluster], rng.uniform(0.5, 2, 3)[cluster])
    found = fit(TWO_NORMALS, y)
    assert found.loglik > em_from_many_starts(y, rng) - 1e-4
    assert found.params["mu_1"] < found.params["mu_2"]
    assert fit(TWO_NORMALS, 1e6 + y * 1e-3).loglik == pytest.approx(found.loglik + y.size * np.log(1e3), abs=1e-3)


def test_five_components_and_a_rare_one_among_many_rows_are_found():
    rng = np.random.default_rng(1)
    five = fit(f"mixture({', '.join(['normal'] * 5)})", rng.normal(np.arange(1000) % 5 * 5.0))
    assert five.params.filter(like="mu").tolist() == pytest.approx([0, 5, 10, 15, 20], abs=0.3)
    rare = fit(TWO_NORMALS, np.r_[rng.normal(size=30_000), rng.normal(12, 1, 15)])
    assert (rare.params["mu_2"], rare.params["weight_1"]) == pytest.approx((12, 30_000 / 30_015), rel=0.05)


def test_a_mixture_of_regressions_finds_lines_that_cross():
    rng = np.random.default_rng(2)
    x = rng.normal(size=200)
    found = regress("y ~ x", {"x": x, "y": rng.choice([-3, 3], 200) * x + rng.normal(0, 0.3, 200)}, TWO_NORMALS)
    assert sorted(found.params[["x_1", "x_2"]]) == pytest.approx([-3, 3], abs=0.1)


def test_many_rows_give_what_their_tally_does():
    rng = np.random.default_rng(4)
    life = np.ceil(10 * rng.weibull(1.5, 20_000))
    rows = pd.DataFrame({"life": np.minimum(life, 15), "seen": life <= 15, "x": rng.integers(0, 5, life.size)})
    many = regress("life ~ x", rows, "weibull", event="seen")
    few = regress("life ~ x", rows.value_counts().reset_index(), "weibull", event="seen", weights="count")
    assert (many.loglik, *many.se) == pytest.approx((few.loglik, *few.se), rel=1e-5)


@pytest.mark.parametrize("low", [0, 60])
def test_simulated_samples_keep_to_their_truncation(low):
    law = stats.truncnorm(low, low + 2)
    source = fit("normal", low + np.array([0.01, 0.02, 0.1]), truncated=(low, low + 2), fixed={"sigma": 1})
    y = mlecore.simulate(source, {"mu": 0}, replicates=200).samples().ravel()
    assert stats.kstest(y, law.cdf).pvalue > 0.001


def test_a_bootstrap_draws_each_observation_that_a_weight_stands_for(table):
    weighted = regress("count ~ x", table, "poisson", weights="times")
    repeated = regress("count ~ x", table.loc[table.index.repeat(table["times"])], "poisson")
    ends = (each.confint(method="bootstrap", replicates=99).values for each in (weighted, repeated))
    assert next(ends) == pytest.approx(next(ends))


def test_a_bootstrap_says_that_it_cannot_know_how_censoring_arose():
    with pytest.raises(DataError, match="how the censoring arose"):
        fit("weibull", [1, 2, 3, "4+"]).confint(method="bootstrap")


def test_extra_zeros_are_tested_on_their_edge_and_two_edges_by_simulation(table):
    plain, inflated = (fit(name, table["count"]) for name in ("poisson", "zero_inflated(poisson)"))
    test = lr_test(plain, inflated)
    assert test.on_edge
    assert test.pvalue == pytest.approx(stats.chi2.sf(2 * (inflated.loglik - plain.loglik), 1) / 2)
    assert lr_test(fit("zero_inflated(poisson)", table["count"], fixed={"zero": 0}), inflated).on_edge
    assert lr_test(plain, fit("zero_inflated(negative_binomial)", table["count"]), replicates=19).replicates == 19


def test_the_number_of_components_is_tested_by_simulation():
    rng = np.random.default_rng(0)
    y = rng.normal(size=80)
    one, two = (
        lr_test(fit("normal", z), fit(TWO_NORMALS, z), replicates=39) for z in (y, y + 6 * (rng.random(80) < 0.5))
    )
    assert one.pvalue > max(0.1, stats.chi2.sf(one.statistic, 3))
    assert (two.pvalue, two.replicates) == (1 / 40, 39)


def test_fits_of_different_data_or_links_are_not_compared(table):
    larger = regress("life ~ x", table, "weibull", event="seen")
    assert lr_test(regress("life ~ x", table, "exponential", event="seen"), larger).df == 1
    for options, words in (({}, "differ in their censoring"), ({"event": "seen", "link": "identity"}, "links differ")):
        with pytest.raises(DataError, match=words):
            lr_test(regress("life ~ x", table, "exponential", **options), larger)


@pytest.mark.parametrize(
    ("family", "y", "options", "error", "words"),
    [
        ("lognormal", ["<0", 1, 2], {}, DataError, "Row 1, up to 0, is impossible"),
        ("normal", [1, 2, 3], {"event": [1, 2, 2]}, DataError, "event must be 1 .* row 2 is 2"),
        ("normal", [1, 2, "3+"], {"event": [1, 1, 0]}, DataError, "in one way"),
        ("normal", [1, 2, 3], {"weights": [1, 2]}, DataError, "3 values but 2 numbers"),
        ("normal", [1, 2, 3], {"weights": 0}, DataError, "Every weight is 0"),
        ("normal", [1, 2, 3], {"truncated": (5, 0)}, DataError, "wrong way round"),
        ("normal", [1, 2, 3], {"truncated": 0}, DataError, "as a pair"),
        ("normal", [1, 2, ">7"], {"truncated": (0, 5)}, DataError, "Row 3, from 7 up, could not have been recorded"),
        ("von_mises", [0, 1, 6], {"upper": [1, 2, 40]}, DataError, "radians"),
        ("gamma", [3, 5, 7], {"fixed": {"shap": 2}}, DataError, "no parameter called shap"),
        ("gamma", [3, 5, 7], {"fixed": {"shape": -2}}, DataError, "above 0"),
        ("poisson", [3, 5, 7], {"fixed": {"lambda": 2}}, DataError, "nothing to estimate"),
        ("zero_inflated(normal)", [0, 1, 2], {}, DataError, "negative values"),
        ("mixture(normal)", [0, 1, 2], {}, DataError, "from 2 to 5"),
        ("mixture(normal, poisson)", [0, 1, 2], {}, DataError, "both counts and measurements"),
        ("mixture(normal, uniform)", range(9), {}, DataError, "Fix its limits"),
        ("normal", ["<1", "<2"], {}, NoMaximumError, "Every value is censored.* below"),
        ("normal", [1, 1.5], {"upper": [2, 3]}, NoMaximumError, "from 1.5 to 2, agrees with every row"),
        ("normal", [3, 3], {"fixed": {"mu": 3}}, NoMaximumError, "sigma goes to 0"),
        ("uniform", [3, 4, 6], {"fixed": {"lower": 5}}, NoMaximumError, "every row is possible"),
        ("poisson", [1, 1, 1], {"truncated": (0, None)}, NoMaximumError, "lambda goes to 0"),
        ("exponential", [0.7, 0.8, 0.9], {"truncated": (0, 1)}, NoMaximumError, "rate goes to 0"),
        ("hurdle(poisson)", [0, 1, 1], {}, NoMaximumError, "lambda goes to 0"),
        ("hurdle(gamma)", [0, 0, 0], {}, NoMaximumError, "Every value is 0"),
        (TWO_NORMALS, [1, 1, 1, 2, 2, 3, 9], {}, NoMaximumError, "shrinks onto a single value"),
        ("mixture(poisson, poisson)", [3, 4, 3, 2, 4, 3, 5, 3], {}, NotIdentifiedError, "fewer components"),
        ("zero_inflated(bernoulli)", [0, 1, 1], {}, NotIdentifiedError, "cannot be told apart"),
    ],
)
def test_a_sample_with_no_answer_names_the_cause(family, y, options, error, words):
    with pytest.raises(error, match=words):
        fit(family, y, **options)


@pytest.mark.parametrize(
    ("formula", "family", "options", "error", "words"),
    [
        ("life ~ g", "weibull", {"event": "seen_but_c"}, NoMaximumError, "Where g is c, every value is censored"),
        ("split ~ x", "binomial", {"link": "probit"}, NoMaximumError, "complete separation"),
        ("split ~ x", "binomial", {"weights": "times"}, NoMaximumError, "complete separation"),
        ("count ~ x", "poisson", {"link": "identity"}, NoMaximumError, "reaches 0.* Use the log link"),
        ("line ~ x", "normal", {"weights": "times"}, NoMaximumError, "sigma goes to 0"),
        ("y ~ x", "normal", {"link": "sqrt"}, DataError, "no link called sqrt"),
        ("y ~ x", "normal", {"submodels": {"mu": "x"}}, DataError, "Choose sigma"),
        ("y ~ x", "normal", {"submodels": {"sigma": "x"}, "fixed": {"sigma": 1}}, DataError, "both be fixed"),
    ],
)
def test_a_regression_with_no_answer_names_the_cause(table, formula, family, options, error, words):
    with pytest.raises(error, match=words):
        regress(formula, table, family, **options)
