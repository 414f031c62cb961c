import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from mlecore import DataError, fit, lr_test, regress

rng = np.random.default_rng(3)
FRAME = pd.DataFrame({"x": rng.uniform(1, 3, 60), "z": rng.normal(size=60), "k": rng.integers(0, 3, 60)})
FRAME["y"] = rng.negative_binomial(8, 8 / (8 + np.exp(FRAME.x)))
FRAME["gappy"], FRAME["other"] = FRAME.z.mask(FRAME.index == 3), FRAME.x.mask(FRAME.index == 7)


def poisson(formula, **options):
    return regress(formula, FRAME, "poisson", **options)


@pytest.mark.parametrize(("small", "large", "df"), [("1", "x + z", 2), ("k", "C(k)", 1), ("I(x + z)", "x + z", 1)])
def test_nested_regressions_match_statsmodels(small, large, df):
    logliks = [smf.poisson(f"y ~ {right}", FRAME).fit(disp=0).llf for right in (small, large)]
    statistic = 2 * (logliks[1] - logliks[0])
    test = lr_test(poisson(f"y ~ {small}"), poisson(f"y ~ {large}"))
    assert [test.statistic, test.df, test.pvalue] == pytest.approx([statistic, df, stats.chi2.sf(statistic, df)])


def test_a_null_on_the_edge_uses_the_mixture():
    larger = regress("y ~ x", FRAME, "negative_binomial")
    test = lr_test(poisson("y ~ x"), larger)
    assert test.pvalue == pytest.approx(stats.chi2.sf(test.statistic, 1) / 2, abs=0)
    test = lr_test(fit("poisson", FRAME.y), larger)
    assert test.pvalue == pytest.approx(stats.chi2.sf(test.statistic, [1, 2]).mean(), abs=0)
    test = lr_test(fit("poisson", [4, 5, 6]), fit("negative_binomial", [4, 5, 6]))
    assert (test.statistic, test.pvalue) == (0, 1)


@pytest.mark.parametrize(
    ("small", "large", "on_edge"),
    [
        ("exponential", "gamma", False),
        ("exponential", "weibull", False),
        ("normal", "student_t", True),
        ("cauchy", "student_t", False),
    ],
)
def test_special_cases_among_families(small, large, on_edge):
    test = lr_test(fit(small, FRAME.x), fit(large, FRAME.x))
    assert (test.df, test.on_edge) == (1, on_edge)


def test_an_offset_is_a_coefficient_held_at_one():
    assert lr_test(poisson("y ~ 1", offset="x"), poisson("y ~ x")).df == 1


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: (poisson("y ~ x"), poisson("y ~ x + gappy")), "different rows: 60 and 59"),
        (lambda: (poisson("y ~ other"), poisson("y ~ x + gappy")), "different rows"),
        (lambda: (regress("x ~ 1", FRAME), regress("log(x) ~ z", FRAME)), "different responses"),
        (lambda: (poisson("y ~ k"), poisson("y ~ x + z")), "a term that the larger one lacks"),
        (lambda: (poisson("y ~ 1", offset="z"), poisson("y ~ x")), "offsets differ"),
        (lambda: (poisson("y ~ x"), poisson("y ~ z")), "same number of parameters"),
        (lambda: (poisson("y ~ x"), poisson("y ~ 1")), "smaller model first"),
        (lambda: (poisson("y ~ x"), regress("y ~ x", FRAME)), "not a special case"),
        (lambda: (fit("exponential", FRAME.x), fit("lognormal", FRAME.x)), "not a special case"),
        (lambda: (fit("binomial", FRAME.k, trials=2), regress("k ~ x", FRAME, "binomial", trials=3)), "trials"),
    ],
)
def test_refusals(make, words):
    with pytest.raises(DataError, match=words):
        lr_test(*make())
