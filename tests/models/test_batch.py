"""Batched fits must be the single fits, which have their own tests against outside references."""

import numpy as np
import pandas as pd
import pytest

import mlecore
from mlecore.families import FAMILIES, REGRESSIONS
from mlecore.models import batch
from mlecore.optimize.batch import inverses

EXTRA = {"normal": {"sigma": 2.0}, "gamma": {"shape": 3.0}, "negative_binomial": {"size": 2.0}}


def agrees_with_single_fits(simulation, fit_one, held):
    samples, estimates, se, status = simulation.samples(), simulation.estimates, simulation.se, simulation.status
    names = list(estimates)
    for row, y in enumerate(samples):
        try:
            fit = fit_one(y)
        except mlecore.LikelihoodError:
            assert status[row] == "no maximum"
            continue
        assert status[row] == fit.status
        assert simulation.loglik[row] == pytest.approx(fit.loglik, abs=1e-8)
        np.testing.assert_allclose(estimates.iloc[row], fit.params, rtol=1e-4, atol=1e-6)
        np.testing.assert_allclose(se.iloc[row], fit.se, rtol=1e-3)
        for name, value in held.items() if row < 6 else ():
            found = batch.maximise_each(simulation.model, y[None], fit.theta, {names.index(name): value})
            assert found.loglik[0] == pytest.approx(fit.refit({name: value}).loglik, abs=1e-6)


@pytest.mark.parametrize("n", [1, 2, 5, 40])
@pytest.mark.parametrize("name", FAMILIES)
def test_samples(name, n):
    truth = {parameter.name: parameter.example for parameter in FAMILIES[name].parameters}
    known = {"trials": 4} if FAMILIES[name].needs_trials else {}
    simulation = mlecore.simulate(name, truth, n=n, replicates=20, seed=n, **known)
    agrees_with_single_fits(simulation, lambda y: mlecore.fit(name, y, **known), truth if n > 2 else {})


@pytest.mark.parametrize("n", [6, 30])
@pytest.mark.parametrize("name", REGRESSIONS)
def test_regressions_with_a_factor_an_offset_and_an_uncentred_predictor(name, n):
    frame = pd.DataFrame({"year": 2000 + np.linspace(0, 3, n), "g": ["a", "b"] * (n // 2), "o": np.cos(np.arange(n))})
    options = {"offset": "o"} | ({"trials": "m"} if name == "binomial" else {})
    frame["m"] = 1 + np.arange(n) % 3
    truth = {"Intercept": -1601.0, "year": 0.8, "g[T.b]": -0.5} | EXTRA.get(name, {})
    simulation = mlecore.simulate(name, truth, formula="y ~ year + g", data=frame, replicates=30, **options)
    agrees_with_single_fits(
        simulation, lambda y: mlecore.regress("y ~ year + g", frame.assign(y=y), name, **options), truth
    )


def test_separated_samples_are_exactly_those_whose_outcomes_do_not_overlap(monkeypatch):
    alone, single_fits = batch._alone, []
    monkeypatch.setattr(batch, "_alone", lambda *given: single_fits.append(1) or alone(*given))
    x = np.linspace(-2, 2, 12)
    simulation = mlecore.simulate("binomial", {"Intercept": 0, "x": 2}, formula="y ~ x", data={"x": x}, replicates=3000)
    changes = np.abs(np.diff(simulation.samples())).sum(1)
    assert ((simulation.status == "no maximum") == (changes <= 1)).all()
    assert simulation.counts["no maximum"] > 500
    assert len(single_fits) < 10


def test_inverses_agree_with_numpy_and_flag_the_rest():
    factors = np.random.default_rng(0).normal(size=(50, 4, 6))
    matrices, free = factors @ factors.transpose(0, 2, 1), np.ones((50, 4), dtype=bool)
    expected = np.linalg.inv(matrices)
    matrices[0], expected[0] = -matrices[0], np.nan
    matrices[1], expected[1] = 1.0, np.nan
    free[2, 0], expected[2], expected[2, 1:, 1:] = False, 0, np.linalg.inv(matrices[2, 1:, 1:])
    np.testing.assert_allclose(inverses(matrices, free), expected, rtol=1e-9, atol=1e-12)
