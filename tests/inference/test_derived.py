"""Functions of the parameters, predictions and robust errors, against formulas and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, special, stats

import mlecore
from mlecore import DataError

HOURS = [3, 5, 7, 18, 43, 85, 91, 98, 100, 130, 230, 487]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(3)
    x, plot = rng.normal(size=240), np.arange(240) // 6
    shared = rng.normal(0, 0.4, 40)[plot]
    return pd.DataFrame(
        {
            "x": x,
            "soil": rng.choice(["clay", "sand"], 240),
            "plot": plot,
            "count": rng.poisson(np.exp(1 + 0.4 * x + shared)),
            "height": 2 + x + shared + rng.normal(size=240) * (1 + x**2) / 2,
            "alive": 1 * (rng.normal(size=240) < x + shared),
            "life": np.exp(1 + 0.5 * x) * rng.weibull(1.7, 240),
            "times": rng.integers(1, 4, 240),
        }
    )


@pytest.mark.parametrize("family", ["gamma", "weibull", "lognormal"])
@pytest.mark.parametrize("text", ["log({})", "-{}^3", "1 / {}"])
def test_a_monotone_function_carries_its_parameter_s_profile_interval(family, text):
    fit = mlecore.fit(family, HOURS)
    name = fit.model.names[1]
    ends = sorted(
        eval(text.replace("^", "**").format("end"), {"log": np.log, "end": end})
        for end in fit.confint(method="profile").loc[name]
    )
    found = fit.derive(text.format(name))
    assert [found.lower, found.upper] == pytest.approx(ends, rel=1e-5)


@pytest.mark.parametrize(
    ("text", "scale_for"),
    [
        ("median", lambda value, shape: value / np.log(2) ** (1 / shape)),
        ("quantile(0.95)", lambda value, shape: value / np.log(20) ** (1 / shape)),
        ("mean", lambda value, shape: value / stats.weibull_min.mean(shape)),
        ("above(200)", lambda value, shape: 200 / (-np.log(value)) ** (1 / shape)),
        ("below(10)", lambda value, shape: 10 / (-np.log1p(-value)) ** (1 / shape)),
    ],
)
def test_a_quantity_s_interval_ends_where_its_profile_has_dropped(text, scale_for):
    fit = mlecore.fit("weibull", HOURS)
    found = fit.derive(text)

    def height(value):
        def nll(shape):
            return -stats.weibull_min.logpdf(HOURS, shape, scale=scale_for(value, shape)).sum()

        return -optimize.minimize_scalar(nll, bounds=(0.1, 5), options={"xatol": 1e-9}).fun

    assert scale_for(found.estimate, fit.params["shape"]) == pytest.approx(fit.params["scale"])
    assert [fit.loglik - height(found.lower), fit.loglik - height(found.upper)] == pytest.approx(
        [1.920729] * 2, abs=1e-4
    )
    h = 1e-3 * found.se
    bend = (2 * fit.loglik - height(found.estimate - h) - height(found.estimate + h)) / h**2
    assert found.se == pytest.approx(bend**-0.5, rel=1e-3)


def test_a_quantile_with_no_formula_has_the_delta_method_s_error():
    fit = mlecore.fit("gamma", HOURS)
    slopes = optimize.approx_fprime(fit.theta, lambda x: stats.gamma.ppf(0.9, x[0], scale=1 / x[1]), 1e-7 * fit.theta)
    found = fit.derive("quantile(0.9)", method="wald")
    assert found.se == pytest.approx(np.sqrt(slopes @ fit.cov @ slopes), rel=1e-5)
    assert found.upper - found.estimate == pytest.approx(1.959964 * found.se)


def test_a_count_s_quantile_follows_the_interval_for_its_mean():
    fit = mlecore.fit("poisson", [3, 9, 5, 4, 8])
    found = fit.derive("quantile(0.9)")
    assert [found.lower, found.estimate, found.upper] == stats.poisson.ppf(
        0.9, np.sort([5.8, *fit.confint().iloc[0]])
    ).tolist()
    assert np.isnan(found.se)


def test_a_function_of_a_parameter_on_its_edge_leaves_the_edge():
    found = mlecore.fit("poisson", [0] * 10).derive("exp(-lambda)")
    assert (found.estimate, found.lower, found.upper) == pytest.approx((1, np.exp(-0.1920729), 1), abs=1e-6)
    assert np.isnan(found.se)


def test_a_ratio_whose_denominator_may_be_0_has_an_open_end(table):
    fit = mlecore.regress("count ~ x + soil", table, "poisson")
    low, high = fit.confint().loc["soil[T.sand]"]
    found = fit.derive("1 / soil[T.sand]")
    assert low < 0 < high
    assert [found.lower, found.upper] == pytest.approx([1 / high, np.inf] if found.estimate > 0 else [-np.inf, 1 / low])


def test_the_bootstrap_of_a_monotone_function_is_that_of_its_parameter():
    fit = mlecore.fit("exponential", HOURS)
    found = fit.derive("mean", method="bootstrap", replicates=199)
    assert [found.upper, found.lower] == pytest.approx(1 / fit.confint(method="bootstrap", replicates=199).values[0])


def test_a_likelihood_that_you_wrote_can_be_asked_too():
    y = np.log(HOURS)
    own = mlecore.mle(lambda mu, s: -stats.norm.logpdf(y, mu, s).sum(), {"mu": 3, "s": 1}).derive("exp(mu + s^2 / 2)")
    built_in = mlecore.fit("lognormal", HOURS).derive("mean")
    assert (own.se, own.lower, own.upper) == pytest.approx((built_in.se, built_in.lower, built_in.upper), rel=1e-4)


@pytest.mark.parametrize(
    ("family", "text", "words"),
    [
        ("gamma", "shpe", "Did you mean shape"),
        ("gamma", "2 + 2", "does not depend"),
        ("gamma", "log(-shape)", "no value at the estimates"),
        ("gamma", "quantile(95)", "between 0 and 1"),
        ("gamma", "__import__('os')", "cannot be used"),
        ("cauchy", "mean", "too heavy to have a mean"),
        ("poisson", "2 * median", "moves in jumps"),
    ],
)
def test_a_question_that_has_no_answer_says_why(family, text, words):
    with pytest.raises(DataError, match=words):
        mlecore.fit(family, HOURS).derive(text)


def test_a_regression_s_quantity_is_that_of_its_formula(table):
    fit = mlecore.regress("life ~ x + soil", table, "weibull")
    at = {"x": 1.5, "soil": "sand"}
    typed = fit.derive("exp(Intercept + 1.5 * x + soil[T.sand]) * log(2)^(1 / shape)")
    found, row = fit.derive("median", at=at), fit.predict(pd.DataFrame([at]), of="median").iloc[0]
    assert (found.estimate, found.se, found.lower) == pytest.approx((typed.estimate, typed.se, typed.lower), rel=1e-6)
    assert row.tolist() == pytest.approx(
        typed.estimate * np.exp(np.array([0, -1, 1]) * 1.959964 * typed.se / typed.estimate)
    )
    with pytest.raises(DataError, match="Say where"):
        fit.derive("median")


def test_the_predicted_mean_is_the_mean_and_not_the_scale(table):
    fit = mlecore.regress("life ~ x", table, "lognormal")
    expected = np.exp(fit.params["Intercept"] + fit.params["x"] * table["x"] + fit.params["sdlog"] ** 2 / 2)
    assert fit.predict()["mean"].to_numpy() == pytest.approx(expected)


def test_a_share_that_depends_on_the_trials_uses_them(table):
    fit = mlecore.regress("count ~ x", table, "hurdle(binomial)", trials=30)
    p = special.expit(fit.params["Intercept"] + 2 * fit.params["x"])
    expected = (1 - fit.params["zero"]) * p / (1 - (1 - p) ** 30)
    assert fit.predict({"x": [2]})["mean"][0] == pytest.approx(expected)
    assert fit.derive("mean", at={"x": 2}, method="wald").estimate == pytest.approx(expected)


def test_a_normal_interval_for_a_new_observation_is_the_exact_one(table):
    new = pd.DataFrame({"x": [-3.0, 0.5]})
    expected = smf.ols("height ~ x", table).fit().get_prediction(new).conf_int(obs=True, alpha=0.1)
    assert mlecore.regress("height ~ x", table).predict(new, 0.9, "observation").values[:, 1:] == pytest.approx(
        expected
    )


def test_an_interval_for_a_new_observation_allows_for_the_estimates_error():
    rng, truth = np.random.default_rng(0), stats.weibull_min(1.5, scale=10)
    fits = [mlecore.fit("weibull", truth.rvs(15, random_state=rng)) for _ in range(150)]
    covered = np.mean([np.diff(truth.cdf(fit.predict(of="observation").values[0, 1:])) for fit in fits])
    plugged = np.mean(
        [np.diff(truth.cdf(stats.weibull_min.ppf([0.025, 0.975], fit.theta[0], 0, fit.theta[1]))) for fit in fits]
    )
    assert plugged + 0.015 < covered < 0.96
    assert covered > 0.92


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize(
    ("response", "family", "link", "theirs"),
    [
        ("height", "normal", None, sm.families.Gaussian()),
        ("count", "poisson", None, sm.families.Poisson()),
        ("alive", "binomial", None, sm.families.Binomial()),
        ("alive", "binomial", "probit", sm.families.Binomial(sm.families.links.Probit())),
        ("alive", "binomial", "cloglog", sm.families.Binomial(sm.families.links.CLogLog())),
        ("life", "gamma", None, sm.families.Gamma(sm.families.links.Log())),
    ],
)
def test_robust_errors_agree_with_statsmodels(table, response, family, link, theirs, clustered):
    formula = f"{response} ~ soil + x"
    options = {"cov_type": "cluster", "cov_kwds": {"groups": table["plot"], "use_correction": False}}
    expected = smf.glm(formula, table, family=theirs).fit(
        method="newton", **(options if clustered else {"cov_type": "HC0"})
    )
    fit = mlecore.regress(formula, table, family, link=link).robust("plot" if clustered else None)
    assert fit.params.iloc[:3].to_numpy() == pytest.approx(expected.params, rel=1e-6)
    cov = expected.cov_params().values * (40 / 39 if clustered else 1)
    assert fit.cov.values[:3, :3] == pytest.approx(cov, abs=1e-5 * cov.diagonal().min())


@pytest.mark.parametrize("cluster", [None, "plot"])
def test_robust_errors_take_weights_as_repeated_rows(table, cluster):
    given = table.assign(life=table["life"].mask(table.index == 3), seen=table["count"] > 1)
    weighted = mlecore.regress("life ~ x", given, "weibull", weights="times", event="seen").robust(cluster)
    repeated = mlecore.regress("life ~ x", given.loc[given.index.repeat(given["times"])], "weibull", event="seen")
    assert weighted.se.to_numpy() == pytest.approx(repeated.robust(cluster).se.to_numpy(), rel=1e-6)


def test_a_robust_fit_uses_its_errors_everywhere_and_refuses_what_cannot(table):
    plain = mlecore.regress("count ~ x", table, "poisson")
    fit = plain.robust("plot")
    assert fit.se["Intercept"] > 1.3 * plain.se["Intercept"]
    assert fit.confint().upper.to_numpy() == pytest.approx(fit.params + 1.959964 * fit.se)
    assert fit.derive("2 * x").upper == pytest.approx(2 * fit.confint().upper["x"])
    assert fit.predict({"x": [0]}).upper[0] == pytest.approx(np.exp(fit.confint().upper["Intercept"]))
    assert mlecore.wald_test(fit, {"x": 0}).statistic == pytest.approx((fit.params["x"] / fit.se["x"]) ** 2)
    assert "40 clusters" in fit.summary()
    smaller = mlecore.regress("count ~ 1", table, "poisson")
    for call in (lambda: fit.confint(method="profile"), lambda: mlecore.lr_test(smaller, fit)):
        with pytest.raises(DataError, match="allow for a wrong model"):
            call()
    for cluster, words in (([1] * 240, "same cluster"), ([1, 2], "2 cluster labels"), ([None, 1, 2] * 80, "Row 1 has")):
        with pytest.raises(DataError, match=words):
            plain.robust(cluster)


def test_a_rare_tail_has_the_same_interval_however_it_is_written():
    y = [1, 2, 3, 5]
    fit = mlecore.fit("weibull", y)
    tail, period, rest = (fit.derive(text) for text in ("above(15)", "1 / above(15)", "below(15)"))

    def nll(shape):
        return -stats.weibull_min.logpdf(y, shape, scale=15 / (-np.log(tail.upper)) ** (1 / shape)).sum()

    assert fit.loglik + optimize.minimize_scalar(nll, bounds=(0.1, 5)).fun == pytest.approx(1.920729, abs=1e-4)
    assert (1 / period.lower, 1 - rest.lower) == pytest.approx((tail.upper, tail.upper), rel=1e-4)
    assert tail.lower < 1e-100 and period.upper > 1e100


def test_a_tail_beyond_the_fitted_range_is_not_ruled_out():
    y = stats.genextreme.rvs(0.4, 30, 2, 40, random_state=1)
    fit = mlecore.fit("gev", y)
    found = fit.derive("above(34.5)")
    assert found.estimate == 0 < found.upper
    assert fit.derive(f"quantile({1 - found.upper!r})").upper == pytest.approx(34.5, abs=1e-3)
    assert fit.predict(of="above(34.5)")[["lower", "upper"]].isna().all(axis=None)


def test_a_square_s_interval_stops_at_0_and_its_reciprocal_s_never():
    fit = mlecore.fit("normal", [48, 52, 55, 45, 60])
    farthest = (fit.confint(method="profile").upper["mu"] - 50) ** 2
    square, reciprocal = fit.derive("(mu - 50)^2"), fit.derive("1 / (mu - 50)^2")
    assert (square.lower, square.upper) == pytest.approx((0, farthest), rel=1e-5, abs=1e-12)
    assert (reciprocal.lower, reciprocal.upper) == pytest.approx((1 / farthest, np.inf), rel=1e-5)


def test_a_count_s_quantile_leaves_an_edge():
    found = mlecore.fit("poisson", [0] * 10).derive("quantile(0.9)")
    assert (found.lower, found.upper) == (0, stats.poisson.ppf(0.9, 0.1920729))


def test_a_quantile_among_the_zeros_may_lie_above_them():
    fit = mlecore.fit("hurdle(exponential)", [0, 0, 0, 0, 1, 2, 3, 4, 2.5])
    found = fit.derive("quantile(0.3)")

    def nll(zero):
        rate = np.log((1 - zero) / 0.7) / found.upper
        return -(4 * np.log(zero) + 5 * np.log((1 - zero) * rate) - 12.5 * rate)

    assert (found.estimate, found.lower) == (0, 0)
    assert fit.loglik + optimize.minimize_scalar(nll, bounds=(0, 0.3)).fun == pytest.approx(1.920729, abs=1e-3)


def test_predictions_of_angles_do_not_depend_on_where_the_circle_is_cut():
    angles = np.array([-0.1, 0.0, 0.1, -0.3, 0.3, 0.2])
    near_0, near_pi = (mlecore.fit("von_mises", angles + turn) for turn in (0, 3.05))
    for of in ("mean", "observation"):
        assert near_pi.predict(of=of).values == pytest.approx(near_0.predict(of=of).values + 3.05)
    with pytest.raises(DataError, match="round a circle"):
        near_pi.derive("median")


def test_a_lognormal_interval_for_a_new_observation_is_the_exact_one():
    logs = np.log(HOURS)
    expected = np.exp(stats.t.interval(0.95, 11, logs.mean(), logs.std(ddof=1) * np.sqrt(13 / 12)))
    assert mlecore.fit("lognormal", HOURS).predict(of="observation").values[0, 1:] == pytest.approx(expected)


def test_an_impossible_mean_is_not_predicted():
    fit = mlecore.regress("y ~ x", {"x": [1, 2, 3, 4], "y": [3, 7, 8, 14]}, "poisson", link="identity")
    assert fit.predict({"x": [-5, 2]}).isna().all(axis=1).tolist() == [True, False]
    with pytest.raises(DataError, match="no Poisson distribution has"):
        fit.derive("mean", at={"x": -5})


def test_new_dates_are_read_as_the_fit_s_were():
    days = pd.date_range("2024-01-01", periods=4)
    fit = mlecore.regress("y ~ day", {"day": days, "y": [1, 3, 2, 5]})
    assert fit.derive("mean", at={"day": "2024-01-03"}).estimate == pytest.approx(2.75 + 1.1 / 2)
    with pytest.raises(DataError, match="now holds dates"):
        mlecore.regress("y ~ day", {"day": range(4), "y": [1, 3, 2, 5]}).predict({"day": days})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda t: mlecore.fit("weibull", t["life"], event=t["alive"].sort_values()), "another order"),
        (lambda t: mlecore.regress("height ~ x", t).robust(t["plot"][::-1]), "another order"),
        (lambda t: mlecore.regress("height ~ soil", t).robust("soil"), "singles out each cluster"),
        (lambda t: mlecore.regress("height ~ x", t).derive("mean", at={"x": np.nan}), "in at is missing"),
        (lambda t: mlecore.fit("uniform", t["x"]).predict(of="observation"), "beyond a fitted limit"),
        (lambda t: mlecore.fit("normal", [1, 2], weights=[0.5, 0.5]).predict(of="observation"), "weights total"),
        (lambda t: mlecore.fit("normal", t["x"]).derive("max(mu - 5, 0)"), "does not change near"),
    ],
)
def test_a_slip_is_named(table, call, words):
    with pytest.raises(DataError, match=words):
        call(table)
