"""Intervals, summaries and the least-squares table."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, stats

import mlecore
from mlecore import DataError
from mlecore.inference.least_squares import least_squares

DROP = stats.chi2.ppf(0.95, 1) / 2
FRAME = pd.DataFrame({"x": [1, 2, 4, 5, 7, 8, 11, 13], "y": [4.1, 7.9, 9.6, 14.2, 15.1, 20.3, 24.0, 31.7]})


def ends(fit, name, **options):
    return list(fit.confint(**options).loc[name])


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 0 + x", "y ~ x + I(x**2)"])
def test_least_squares_and_exact_intervals_match_statsmodels(formula):
    fit, peer = mlecore.regress(formula, FRAME), smf.ols(formula, FRAME).fit()
    found = least_squares(fit)
    assert pytest.approx(np.array([peer.params, peer.bse, peer.tvalues, peer.pvalues])) == found.table.to_numpy().T
    assert [found.r_squared, found.adj_r_squared, found.f, found.f_pvalue, found.residual_se**2] == pytest.approx(
        [peer.rsquared, peer.rsquared_adj, peer.fvalue, peer.f_pvalue, peer.scale]
    )
    assert found.f_df == (peer.df_model, peer.df_resid)
    assert fit.confint(0.9).to_numpy()[:-1] == pytest.approx(peer.conf_int(0.1).to_numpy())
    assert ends(fit, "sigma") == pytest.approx(np.sqrt(peer.ssr / stats.chi2.ppf([0.975, 0.025], peer.df_resid)))
    # statsmodels does not count sigma as a parameter.
    assert [fit.aic, fit.bic] == pytest.approx([peer.aic + 2, peer.bic + np.log(8)])


def test_exact_intervals_for_samples():
    assert ends(mlecore.fit("normal", FRAME.y), "mu") == pytest.approx(
        stats.ttest_1samp(FRAME.y, 0).confidence_interval()
    )
    assert ends(mlecore.fit("binomial", [2, 1], trials=10), "p", method="exact") == pytest.approx(
        stats.binomtest(3, 20).proportion_ci()
    )
    lower, upper = ends(mlecore.fit("poisson", [3, 2, 5]), "lambda", method="exact")
    assert [stats.poisson.sf(9, 3 * lower), stats.poisson.cdf(10, 3 * upper)] == pytest.approx([0.025, 0.025])
    lower, upper = ends(mlecore.fit("geometric", [3, 2, 5]), "p", method="exact")
    assert [stats.nbinom.cdf(10, 3, lower), stats.nbinom.sf(9, 3, upper)] == pytest.approx([0.025, 0.025])
    assert ends(mlecore.fit("exponential", [3, 2, 5]), "rate", method="exact") == pytest.approx(
        stats.chi2.ppf([0.025, 0.975], 6) / 20
    )


def test_the_uniform_default_covers_as_often_as_it_says():
    samples = np.random.default_rng(0).uniform(0, 1, (1500, 6))
    covered = np.mean([mlecore.fit("uniform", y).confint(0.8).upper["upper"] >= 1 for y in samples])
    assert covered == pytest.approx(0.8, abs=0.03)


def test_profile_intervals_on_an_edge():
    assert ends(mlecore.fit("poisson", [0] * 10), "lambda") == pytest.approx([0, DROP / 10])
    assert ends(mlecore.fit("binomial", [5, 5], trials=5), "p") == pytest.approx([np.exp(-DROP / 10), 1])
    uniform = mlecore.fit("uniform", [2, 3, 5, 6])
    assert ends(uniform, "upper", method="profile") == [6, pytest.approx(2 + 4 * np.exp(DROP / 4))]
    assert uniform.confint(method="wald").isna().all(axis=None)
    # With a small enough size, any mean gives zeros.
    assert mlecore.fit("negative_binomial", [0, 0, 0]).confint().to_numpy().tolist() == [[0, np.inf], [0, np.inf]]


@pytest.mark.parametrize("seed", [100, 1, 2])
def test_a_t_that_is_nearly_normal_has_true_profile_intervals(seed):
    y = 10 + 2 * np.random.default_rng(seed).standard_t(4 if seed == 100 else 50, 100)
    fit = mlecore.fit("student_t", y)
    assert ends(fit, "df")[1] == np.inf
    for mu in ends(fit, "mu"):
        search = optimize.minimize(
            lambda t, mu: -stats.t.logpdf(y, 1 / t[1], mu, t[0]).sum(),
            [2, 0.1],
            mu,
            bounds=[(1, 4), (1e-7, 1)],
            tol=1e-13,
        )
        assert fit.loglik + search.fun == pytest.approx(DROP, abs=1e-4)


def test_a_profile_takes_the_best_peak_when_the_scale_is_held():
    y = np.array([-10.2, -10, -9.7, -9.5, 9.9, 9.95, 10, 10.1, 30])
    grid = np.linspace(-12, 12, 24_001)
    best = stats.cauchy.logpdf(y[:, None], grid, 0.2).sum(0).max()
    assert mlecore.fit("cauchy", y).refit({"scale": 0.2}).loglik == pytest.approx(best, abs=1e-4)


def test_wald_intervals_may_leave_the_parameter_space():
    assert ends(mlecore.fit("poisson", [0, 1]), "lambda", method="wald") == pytest.approx(
        stats.norm.interval(0.95, 0.5, 0.5)
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"level": 95}, "between 0 and 1"),
        ({"method": "best"}, "no interval method"),
        ({"method": "exact"}, "no exact"),
        ({"names": ["mean"]}, "shape or rate"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(DataError, match=words):
        mlecore.fit("gamma", FRAME.y).confint(**options)


def test_summary_reads_as_text_and_as_escaped_html():
    fit = mlecore.regress("y ~ `<b>x`", FRAME.rename(columns={"x": "<b>x"}))
    summary = fit.summary()
    assert repr(summary) == str(summary)
    slope = next(line for line in summary.splitlines() if line.startswith("<b>x")).split()[1:]
    expected = [fit.params.iloc[1], fit.se.iloc[1], *fit.confint().iloc[1]]
    assert [float(figure) for figure in slope] == pytest.approx(expected, rel=1e-3)
    for html in (summary._repr_html_(), fit._repr_html_()):
        assert "&lt;b&gt;x" in html
        assert "<b>" not in html


def test_summary_shows_the_digits_that_differ():
    assert "1000000000.002" in mlecore.fit("normal", 1e9 + np.array([0.001, 0.002, 0.003])).summary()
