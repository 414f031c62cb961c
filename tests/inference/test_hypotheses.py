import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import integrate, stats

import mlecore
from mlecore.families import FAMILIES
from mlecore.inference.hypotheses import expected_se
from mlecore.lessons.uncertainty.examples import EXAMPLES
from mlecore.tables.datasets import DATASETS

TESTS = (mlecore.profile_test, mlecore.wald_test, mlecore.score_test)


def statistics(fit, null):
    return [test(fit, null).statistic for test in TESTS]


def test_the_hauck_donner_effect():
    # R: summary(glm(y ~ x, binomial)), and anova() with test = "LRT" and "Rao".
    found = [test(EXAMPLES["logistic"].fit, {"x": 0}).pvalue for test in TESTS]
    assert found == pytest.approx([1.066763e-07, 0.113043, 2.822285e-05], rel=1e-5)


@pytest.mark.parametrize(
    ("data", "small", "added", "family", "peer"),
    [
        ("seedlings", "count ~ nitrate", "moisture + shade", "poisson", sm.families.Poisson()),
        ("birthwt", "low ~ age", "mother_weight", "binomial", sm.families.Binomial()),
    ],
)
def test_regressions_agree_with_statsmodels(data, small, added, family, peer):
    frame = DATASETS[data].load()
    inner, outer = (smf.glm(formula, frame, family=peer).fit(tol=1e-13) for formula in (small, f"{small} + {added}"))
    names = [name for name in outer.params.index if name not in inner.params]
    columns = [list(outer.params.index).index(name) for name in names]
    expected = [
        2 * (outer.llf - inner.llf),
        outer.wald_test(np.eye(len(outer.params))[columns], scalar=True).statistic,
        inner.score_test(exog_extra=outer.model.exog[:, columns], observed=False)[0].item(),
    ]
    fit = mlecore.regress(f"{small} + {added}", frame, family)
    for test, statistic in zip(TESTS, expected, strict=True):
        found = test(fit, dict.fromkeys(names, 0))
        assert (found.statistic, found.df) == (pytest.approx(statistic, rel=1e-6), len(names))
        assert found.pvalue == pytest.approx(stats.chi2.sf(statistic, len(names)), rel=1e-5)


@pytest.mark.parametrize(
    ("data", "y", "x", "family"),
    [("crabs", "satellites", "width", "negative_binomial"), ("trees", "volume", "height", "gamma")],
)
def test_the_score_test_uses_the_expected_information_with_a_log_link(data, y, x, family):
    frame = DATASETS[data].load()
    extra = mlecore.regress(f"{y} ~ 1", frame, family).params.iloc[-1]
    mean = frame[y].mean()
    variance = mean**2 / extra + mean * (family == "negative_binomial")
    centred = frame[x] - frame[x].mean()
    expected = (centred @ frame[y]) ** 2 / (variance * centred @ centred)
    found = mlecore.score_test(mlecore.regress(f"{y} ~ {x}", frame, family), {x: 0})
    assert found.statistic == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_a_normal_mean_gives_the_three_functions_of_t(seed):
    y, n = np.random.default_rng(seed).normal(3, 2, 9), 9
    t2 = stats.ttest_1samp(y, seed).statistic ** 2 / (n - 1)
    expected = pytest.approx([n * np.log1p(t2), n * t2, n * t2 / (1 + t2)], rel=1e-6)
    assert statistics(mlecore.fit("normal", y), {"mu": seed}) == expected
    assert statistics(mlecore.regress("y ~ 1", {"y": y}), {"Intercept": seed}) == expected


def test_the_score_test_of_counts_is_pearsons_and_works_on_an_edge():
    fit = mlecore.fit("binomial", [0, 0, 0], trials=[4, 6, 10])
    assert mlecore.score_test(fit, {"p": 0.2}).pvalue == pytest.approx(stats.chisquare([0, 20], [4, 16]).pvalue)
    assert mlecore.score_test(mlecore.fit("poisson", [0, 1, 0, 0, 2]), {"lambda": 1.5}).statistic == pytest.approx(2.7)
    huge = mlecore.fit("poisson", [1e9 + 3e4, 1e9 + 5e4])
    assert mlecore.score_test(huge, {"lambda": 1e9}).statistic == pytest.approx(2 * 4e4**2 / 1e9, rel=1e-3)
    with pytest.raises(mlecore.DataError, match="no standard error"):
        mlecore.wald_test(fit, {"p": 0.2})


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.smooth])
def test_expected_information_agrees_with_integrating_numerical_scores(name):
    family = FAMILIES[name].out_of(6.0)
    theta = np.array([parameter.example for parameter in family.parameters], dtype=float)

    def products(y):
        with np.errstate(all="ignore"):
            steps = 1e-5 * np.diag(theta)
            score = [(family.logpdf(y, *(theta + h)) - family.logpdf(y, *(theta - h))) / (2 * h.sum()) for h in steps]
            return np.nan_to_num(np.outer(score, score) * np.exp(family.logpdf(y, *theta)))

    if family.discrete:
        one = sum(products(np.float64(y)) for y in range(150))
    else:
        one = integrate.quad_vec(products, family.support.lower, family.support.upper, epsrel=1e-7)[0]
    model = mlecore.simulate(
        family, dict(zip((p.name for p in family.parameters), theta, strict=True)), n=7, replicates=1
    ).model
    found = [expected_se(model, theta, index) for index in range(theta.size)]
    assert found == pytest.approx(np.sqrt(np.linalg.inv(7 * one).diagonal()), rel=1e-4)


def test_a_written_likelihood_uses_the_observed_information():
    fit = mlecore.mle(lambda m: 2 * (m - 1) ** 2, start={"m": 0})
    assert statistics(fit, {"m": 2.5}) == pytest.approx([9, 9, 9], rel=1e-4)


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(
    ("null", "words"),
    [
        ({}, "by name"),
        (3, "by name"),
        ({"mean": 1}, "no parameter"),
        ({"lambda": -1}, "0 or more"),
        ({"lambda": 0}, "edge"),
    ],
)
def test_an_unusable_null_gets_a_sentence(test, null, words):
    with pytest.raises(mlecore.DataError, match=words):
        test(mlecore.fit("poisson", [3, 2, 5]), null)
