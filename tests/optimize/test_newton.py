import numpy as np
import pytest
from scipy import optimize

from mlecore.domains import NON_NEGATIVE, POSITIVE, REAL
from mlecore.optimize.newton import inverse_root, newton


def objective(value, gradient, hessian):
    return lambda x: (value(x), lambda: (np.atleast_1d(gradient(x)), np.atleast_2d(hessian(x))))


VALLEY = objective(lambda x: -optimize.rosen(x), lambda x: -optimize.rosen_der(x), lambda x: -optimize.rosen_hess(x))


@pytest.mark.parametrize("radius", [None, 1.0])
def test_it_climbs_a_curved_ridge_from_where_it_is_not_concave(radius):
    ascent = newton(VALLEY, np.array([0.0, 3.0]), [REAL, REAL], radius=radius)
    assert ascent.converged
    assert ascent.x == pytest.approx([1, 1], abs=1e-8)


def test_a_fixed_coordinate_stays():
    assert newton(VALLEY, np.array([2.0, 0.0]), [REAL, REAL], fixed=[0]).x == pytest.approx([2, 4])


def test_it_leaves_a_dip_where_the_gradient_is_zero():
    wells = objective(lambda x: -((x[0] ** 2 - 1) ** 2), lambda x: 4 * x * (1 - x**2), lambda x: 4 - 12 * x**2)
    assert abs(newton(wells, np.zeros(1), [REAL]).x[0]) == pytest.approx(1)


@pytest.mark.parametrize(("top", "expected"), [(-1, 0), (0, 0), (1e-3, 1e-3)])
def test_it_lands_on_a_closed_end_only_if_the_top_is_there(top, expected):
    parabola = objective(lambda x: -((x[0] - top) ** 2), lambda x: -2 * (x - top), lambda x: -2.0)
    assert newton(parabola, np.ones(1), [NON_NEGATIVE]).x[0] == pytest.approx(expected, rel=1e-6, abs=0)


def test_an_endless_slope_is_not_called_a_maximum():
    slope = objective(lambda x: np.log(x[0]), lambda x: 1 / x, lambda x: -1 / x**2)
    with np.errstate(all="ignore"):
        assert not newton(slope, np.ones(1), [POSITIVE], max_steps=50).converged


def test_inverse_root():
    root = inverse_root(np.array([[2.0, 1], [1, 1]]))
    assert root @ root.T == pytest.approx(np.array([[1, -1], [-1, 2]]))
    assert np.isnan(inverse_root(np.array([[1.0, 2], [2, 1]]))).all()
