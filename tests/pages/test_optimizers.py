import re

import pytest

from mlecore.lessons.optimizers.problems import TITLES
from mlecore.optimize.methods import METHODS
from tests.pages.visitor import Visitor


@pytest.mark.parametrize("problem", TITLES)
def test_every_method_can_be_followed_on_every_problem(problem):
    visitor = Visitor("optimizers", problem=problem)
    for name, method in METHODS.items():
        (chart,) = visitor.set("follow", name).charts
        assert not visitor.errors
        assert f"{method.title}, step " in chart["settings"].iloc[0].tolist()
        assert not any(table.isna().any(axis=None) for table in chart.values())


def test_a_link_sets_the_start():
    assert re.search(r"Newton Yes \d+ 0 converged", Visitor("optimizers", start="50.226684,8.782259").prose)


def test_an_impossible_start_gets_a_message_under_a_chart_that_can_mend_it():
    visitor = Visitor("optimizers", problem="cliff", start=6.5)
    assert "impossible at that start" in visitor.errors[0]
    assert len(visitor.charts) == 1


@pytest.mark.parametrize(
    ("step", "failure", "cure"),
    [
        ("nan", "meets NaN in", "so σ = 8.782"),
        ("ridge", "it is still 41.4 below", "arrives in 5 steps"),
        ("peaks", "At μ = −4.079", "2 of them find the true maximum, at μ = 3.687"),
        ("hessian", "rounding puts the worst of them", "right to within 1 part in"),
        ("cliff", "stays on its square at θ = 10", "closes in on θ = 7.3"),
    ],
)
def test_one_click_cures_each_failure(step, failure, cure):
    visitor = Visitor("optimizers", step=step)
    assert failure in visitor.prose
    assert cure in visitor.set("cure", True).prose
    assert failure not in visitor.prose


def test_a_typed_density_is_fitted_and_a_mistake_keeps_what_was_typed():
    visitor = Visitor("optimizers", step="own", data="typed", values="1 2 3 10", density="log(rate) - rate*y")
    assert "rate 0.25 0.125" in visitor.prose
    assert "never closed" in visitor.set("density", "log(rate - rate*y").errors[0]
    assert visitor.widget("density").value == "log(rate - rate*y"
    assert "Add − 1." in visitor.set("density", "log(rate) - rate*y + 1").errors[0]


def test_a_range_belongs_to_the_formula_for_which_it_was_chosen():
    visitor = Visitor("optimizers", step="own", data="typed", values="1 2 3 10", density="log(rate) - rate*y")
    visitor.set("range0", "unit").set("density", "-log(m) - y/m")
    assert (visitor.widget("range0").value, "m 4 2" in visitor.prose) == ("any", True)
