"""Sentences stay true for unusual data, and tasks can be done as they are worded."""

import math
import re

import numpy as np
import pandas as pd
import pytest

from tests.pages.visitor import Visitor, with_table


def typed(step, values, **query):
    visitor = Visitor("many_observations", step=step, data="typed", values=values, **query)
    assert (visitor.errors, visitor.warnings) == ([], [])
    return visitor.prose


@pytest.mark.parametrize(
    ("values", "family", "saying"),
    [
        # Both densities are 0.807, and 0.807 times twice the smallest float rounds back to twice that float.
        ("0 0.6", "normal", "by 10,000 values the computer’s product has run out of digits and reads 9.88e-324"),
        ("0 0.01", "normal", "by 1,000 values the computer’s product has run out of digits and reads ∞"),
        ("0 0 0", "poisson", "their product stays within a computer’s range"),
    ],
)
def test_a_product_is_said_to_stay_in_range_only_when_it_does(values, family, saying):
    assert saying in typed("logs", values, family=family)


@pytest.mark.parametrize(("values", "family"), [("10 10", "binomial"), ("0 0", "binomial"), ("0 0", "poisson")])
def test_an_edge_is_not_blamed_on_the_choice_of_family(values, family):
    prose = typed("calculus", values, family=family)
    assert "need not be 0 at an edge" in prose
    assert "choose" not in prose


@pytest.mark.parametrize("step", ["sample", "grid"])
def test_a_flat_top_is_named_without_talk_of_standard_errors(step):
    prose = typed(step, "1 2 5 9", family="laplace")
    assert "Every location from 2 to 5 fits equally well" in prose
    assert "standard error" not in prose


@pytest.mark.parametrize(
    ("values", "in_order"), [("1 2 2 9", True), ("9 2 1", True), ("3 2 5", False), ("2 2 2", False)]
)
def test_sorted_values_are_not_promised_to_settle(values, in_order):
    assert ("These values are sorted" in typed("narrowing", values)) == in_order


def test_one_value_leaves_nothing_to_add():
    assert "nothing to add" in typed("narrowing", "3")


def test_a_small_slope_does_not_read_as_a_factor_of_one():
    # The mean count doubles over 100,000 units.
    frame = pd.DataFrame({"income": [0, 0, 100_000, 100_000], "count": [2, 4, 5, 7]})
    (factor,) = re.findall(r"here by ([\d.]+), ", with_table(frame, "glm").set("data", "own").prose)
    assert math.log(float(factor)) == pytest.approx(math.log(2) / 100_000, rel=0.01)


def test_the_task_that_ends_in_a_refusal_stays_to_explain_it():
    visitor = Visitor("optimizers", step="own", density=" - rate*y")
    assert len(visitor.errors) == 1
    assert "The deleted term keeps the area" in visitor.prose


def test_the_points_can_be_moved_as_far_as_the_task_asks():
    visitor = Visitor("linear_regression", step="points")
    (distance,) = re.findall(r"Lower a middle point by (\d+)", visitor.prose)
    settings = visitor.charts[0]["settings"]
    middle_and_last = np.array([settings[f"start{index}"][0] for index in (6, 8, 12)])
    assert (middle_and_last - int(distance) >= 0).all()


@pytest.mark.parametrize(("family", "named"), [("poisson", True), ("normal", False)])
def test_wald_p_values_beside_profile_intervals_are_named(family, named):
    visitor = Visitor("your_data", step="regression").click("Try an example")
    assert ("p-values are Wald’s" in visitor.set("family", family).prose) == named
