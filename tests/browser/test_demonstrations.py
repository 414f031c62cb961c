import math

import pytest
from scipy import stats

from mlecore.lessons.linear_regression.two_groups import two_groups


def test_the_constant_shifts_the_curve_and_nothing_else(tab):
    (mean,) = tab.open("many_observations", step="constant").drag((0.5, 0.5), (0.7, 0.5)).controls()
    assert tab.figure("with_the_constant") == pytest.approx(stats.poisson.logpmf([0, 1, 9], mean).sum(), abs=6e-4)
    assert tab.figure("without_it") == pytest.approx(10 * math.log(mean) - 3 * mean, abs=6e-4)
    figures = tab.page.locator(".lab-table td").all_inner_texts()
    poisson, bare, geometric, _ = (float(text.replace("−", "-")) for text in figures)
    assert poisson < geometric < bare
    assert geometric == pytest.approx(stats.geom.logpmf([1, 2, 10], 3 / 13).sum(), abs=6e-4)


def test_the_residuals_are_normal_although_y_is_not(tab):
    x, y = two_groups()
    assert stats.shapiro(y).pvalue < 1e-9 < 0.05 < stats.shapiro(y - 10 * x).pvalue
    assert tab.open("linear_regression", step="residuals").figure("spread") == pytest.approx(y.std(), rel=1e-3)
    assert tab.type("10").figure("spread") == pytest.approx((y - 10 * x).std(), rel=1e-3)
