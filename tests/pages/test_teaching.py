"""A beginner meets no term before it is explained, and every main path is short and has pictures."""

import re
from functools import cache

import pytest

from tests.pages.visitor import LESSONS, Visitor

# Each term, in the order of teaching: how to know it, and the step that explains it.
TERMS = [
    (r"probabilit", "single_value.poisson"),
    (r"distribution", "single_value.poisson"),
    (r"poisson", "single_value.poisson"),
    (r"λ", "single_value.poisson"),
    (r"parameter", "single_value.paint"),
    (r"likelihood", "single_value.paint"),
    (r"\bestimate", "single_value.paint"),
    (r"\bratio\b", "single_value.rates"),
    (r"plausible", "single_value.rates"),
    (r"\bnormal\b", "single_value.measure"),
    (r"densit", "single_value.measure"),
    (r"μ", "single_value.measure"),
    (r"independent", "many_observations.multiply"),
    (r"\de-\d", "many_observations.product"),
    (r"relative likelihood", "many_observations.narrowing"),
    (r"\blogs?\b|logarithm", "many_observations.logs"),
    (r"slope", "many_observations.calculus"),
    (r"σ|standard deviation", "normal_mle.widen"),
    (r"contour", "normal_mle.surface"),
    (r"confidence", "normal_mle.regions"),
    (r"intercept|α|β", "linear_regression.ends"),
    (r"residual", "linear_regression.ends"),
    (r"regression", "linear_regression.bells"),
    (r"least squares", "linear_regression.squares"),
    (r"\blink\b", "glm.poisson"),
    (r"\bodds\b|logit", "glm.logistic"),
    (r"\baic\b", "glm.predictors"),
    (r"variance|overdispers", "glm.overdispersion"),
    (r"standard error", "glm.overdispersion"),
    (r"curvature|parabola", "uncertainty.curvature"),
    (r"wald|bootstrap|interval", "uncertainty.intervals"),
    (r"χ²|p-value", "uncertainty.tests"),
    (r"coverage", "uncertainty.coverage"),
    (r"\bnan\b", "optimizers.nan"),
]


def words_in(block):
    """What is on the page without opening the mathematics or the other data."""
    for node in block.children.values():
        if node.type in ("markdown", "caption"):
            yield re.sub(r'\]\(\./\?term=\S+ "[^"]*"\)', "", node.value)
        elif node.type == "html" and "lab-table" in node.proto.body[:30]:
            yield re.sub("<[^>]+>", " ", node.proto.body)
        elif node.type == "vega_lite_chart":
            yield from re.findall(r'"(?:input|text)": "[^"]*", (?:"\w+": [^,]+, )*"name": "([^"]+)"', node.proto.spec)
        elif hasattr(node, "children") and getattr(node, "label", "What you should see") == "What you should see":
            yield from words_in(node)


@cache
def main_path():
    """The words of each step of each main path, in the order that a learner takes them."""
    path = {}
    for page in LESSONS:
        visitor = Visitor(page)
        for step in visitor.choices("step")[:-1]:
            (chart,) = visitor.set("step", step).charts
            drawn = [cell for table in chart.values() for cell in table.to_numpy().ravel() if isinstance(cell, str)]
            body = next(node for node in visitor.app.main if getattr(node, "key", None) == "step")
            path[f"{page}.{step}"] = " ".join([*words_in(body), *(text for text in drawn if page not in text)]).lower()
    return path


@pytest.mark.parametrize(("term", "step"), TERMS)
def test_a_term_first_appears_in_the_step_that_explains_it(term, step):
    assert next(key for key, words in main_path().items() if re.search(term, words)) == step


@pytest.mark.parametrize("page", LESSONS)
def test_a_main_path_has_at_most_six_steps_each_with_a_task(page):
    steps = [words for key, words in main_path().items() if key.startswith(page)]
    assert 3 <= len(steps) <= 6
    assert all("try it." in words for words in steps)
