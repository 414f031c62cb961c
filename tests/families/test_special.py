import mpmath as mp
import numpy as np
import pytest

from mlecore.families import special

X = np.array([1e-8, 0.3, 1, 7.5, 29.9, 30, 1e3, 1e9, 1e15])


@pytest.mark.parametrize(
    ("function", "exact"),
    [
        (special.stirling_error, lambda x: mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2),
        (special.stirling_slope, lambda x: mp.digamma(x) - mp.log(x) + 0.5 / x),
        (special.stirling_curvature, lambda x: mp.polygamma(1, x) - 1 / x - 0.5 / x**2),
        (lambda x: special.log_ratio(x + 1, x, 1.0), lambda x: mp.log(1 + 1 / x)),
        (lambda x: special.log_shortfall(x + 1, x, 1.0), lambda x: 1 / x - mp.log(1 + 1 / x)),
        (lambda x: special.log_shortfall(x, x + 1, -1.0), lambda x: -1 / (x + 1) + mp.log(1 + 1 / x)),
    ],
)
def test_no_digits_are_lost_at_any_size(function, exact):
    with mp.workdps(80):
        expected = [float(exact(mp.mpf(x))) for x in X]
    assert function(X) == pytest.approx(expected, rel=1e-10, abs=0)
    assert [function(x) for x in X] == pytest.approx(expected, rel=1e-10, abs=0)
