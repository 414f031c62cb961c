import dataclasses
import math

import numpy as np
import pytest
from scipy import optimize

from mlecore.errors import DataError
from mlecore.optimize.methods import METHODS, run
from mlecore.optimize.trail import Stop

INFORMATION = np.array([[2.0, 0.6], [0.6, 1.0]])
TOP = np.array([3.0, -2.0])

each_method = pytest.mark.parametrize("method", METHODS)


def bowl(x):
    return -(x - TOP) @ INFORMATION @ (x - TOP) / 2


@each_method
def test_a_method_climbs_a_quadratic_and_keeps_a_true_record(method):
    calls = []
    result = run(method, lambda x: calls.append(1) or bowl(x), [-4, 5])
    np.testing.assert_allclose(result.end.point, TOP, atol=0.01)
    assert result.steps[0].point == (-4, 5)
    assert result.evaluations == len(calls)
    assert [step.loglik for step in result.steps] == [bowl(np.array(step.point)) for step in result.steps]
    assert (np.diff([step.evaluations for step in result.steps]) >= 0).all()
    assert result.end.loglik == max(step.loglik for step in result.steps)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.end.loglik = 0


@each_method
def test_no_run_passes_its_budget(method):
    calls = []
    result = run(method, lambda x: calls.append(1) or -optimize.rosen(x), [-30, 40], budget=25)
    assert len(calls) == 25
    assert result.stop == (Stop.COOLED if method == "annealing" else Stop.EXHAUSTED)


@each_method
def test_no_run_ends_on_an_impossible_point(method):
    result = run(method, lambda x: -x[0] if x[0] >= 1 else math.nan, [5])
    assert all(step.point[0] >= 1 for step in result.steps)
    assert all(point[0] < 1 for step in result.steps for point in step.impossible)
    assert result.impossible > 0
    with pytest.raises(DataError, match="impossible at that start"):
        run(method, lambda x: math.nan, [0])


def test_stepping_nelder_mead_is_the_same_as_one_call_to_scipy():
    ours = run("nelder-mead", lambda x: -optimize.rosen(x), [-1.2, 1])
    options = {"initial_simplex": ours.steps[0].outline, "fatol": 1e-8, "xatol": np.inf, "return_all": True}
    theirs = optimize.minimize(optimize.rosen, [-1.2, 1], method="Nelder-Mead", options=options)
    np.testing.assert_array_equal([step.point for step in ours.steps[1:]], theirs.allvecs[1:])
    np.testing.assert_array_equal(ours.end.outline, theirs.final_simplex[0])


def test_newtons_quadratic_is_exact_on_a_quadratic():
    first = run("newton", bowl, [-4, 5]).steps[0]
    np.testing.assert_allclose(first.aim, TOP, atol=1e-4)
    np.testing.assert_allclose([bowl(np.array(point)) for point in first.outline], first.loglik, rtol=1e-4)
    assert first.promised == pytest.approx(-first.loglik, rel=1e-4)


def test_annealing_is_seeded_and_sometimes_goes_down():
    first, again, other = (run("annealing", bowl, [0, 0], seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert (np.diff([step.loglik for step in first.steps]) < 0).any()
