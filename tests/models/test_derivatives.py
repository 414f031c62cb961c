"""Derivatives from the graph, against the hand-written formulas of commit 4cff760, at the edges too."""

import json

import numpy as np
import pytest

from mlecore.families import FAMILIES
from mlecore.models.build import regression_model, sample_model
from tests.harness import ROOT

CASES = json.loads((ROOT / "tests/models/hand_derivatives.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['family']}{'-x' * ('x' in case)}-{case['theta']}")
def test_derived_derivatives_are_the_hand_written_ones(case):
    family, theta = FAMILIES[case["family"]], np.array(case["theta"])
    if "x" in case:
        model = regression_model(family, "y ~ x", {"x": case["x"], "y": case["y"]}, case.get("trials"))
    else:
        model = sample_model(family, case["y"], case.get("trials"))
    inside = ~model.on_edge(theta)
    score, hessian = model.derivatives(theta)
    expected = np.array(case["hessian"])[np.ix_(inside, inside)]
    # An entry that is 0 but for rounding is judged by the size of the curvature.
    scale = np.sqrt(np.abs(expected.diagonal()))
    assert model.loglik(theta) == pytest.approx(case["loglik"], rel=1e-10)
    assert np.isclose(score[inside], np.array(case["score"])[inside], rtol=1e-6, atol=1e-9 * scale).all()
    assert np.isclose(hessian[np.ix_(inside, inside)], expected, rtol=1e-6, atol=1e-12 * np.outer(scale, scale)).all()
