import pytest

from mlecore.lessons.uncertainty.examples import EXAMPLES
from mlecore.ui import simulating
from tests.pages.visitor import STEPS, Visitor


def visit(step, **query):
    visitor = Visitor("uncertainty", step=step, **query)
    assert (visitor.errors, visitor.warnings, len(visitor.charts)) == ([], [], 1)
    for table in visitor.charts[0].values():
        assert not table.isna().any(axis=None)
    return visitor


@pytest.mark.parametrize(
    ("step", "query", "sayings"),
    [
        # The curvature of 3 log λ − 5λ at 0.6 is −3 / 0.36.
        ("curvature", {}, ["H = -8.333", r"\sqrt{0.12} = 0.3464", "from 0.3464 to 0.1732"]),
        ("curvature", {"model": "slope"}, ["second derivatives in α, β and σ", "pmatrix"]),
        # √(1 + mean² / variance) of the weights is 8.17.
        ("profile", {}, ["is 8.18 times as wide", "lower intercept"]),
        ("profile", {"model": "centred"}, ["is 1.00 times as wide"]),
        ("intervals", {}, ["lower end is −0.079, which λ cannot be"]),
        ("intervals", {"model": "binomial"}, ["lower end is −0.0315, which p cannot be"]),
        ("intervals", {"model": "logistic"}, ["have no maximum, too many"]),
        ("tests", {"model": "logistic"}, ["Wald’s test gives p = 0.113", "gives p = 1.07e-7"]),
        ("sampling", {"model": "logistic"}, ["describe only the others"]),
        ("coverage", {}, ["Wald fell short", "peaked on an edge"]),
        ("wrong_model", {"samples": 100}, ["tends to 67.3%"]),
        ("good", {"data": "horse_kicks"}, ["Is −206.1 a good", "typical of this model"]),
        ("good", {"data": "discoveries"}, ["not what this model produces"]),
        ("good", {"data": "newcomb"}, ["typical of this model", "passing proves little"]),
        ("transform", {}, ["too close to call"]),
        ("transform", {"data": "rivers"}, ["a win for log y"]),
    ],
)
def test_what_each_step_says(step, query, sayings):
    prose = visit(step, **query).prose
    assert [saying for saying in sayings if saying not in prose] == []


def test_wald_is_called_impossible_only_where_it_is():
    assert [key for key in EXAMPLES if "cannot be." in visit("intervals", model=key).prose] == ["poisson", "binomial"]


@pytest.mark.parametrize("key", EXAMPLES)
def test_the_ends_of_every_range_can_be_simulated(key):
    for truth in EXAMPLES[key].truth_range:
        visit("sampling", model=key, truth=truth, samples=100)
        visitor = visit("coverage", model=key, truth=truth, samples=100, n=5)
        for method in EXAMPLES[key].methods:
            assert not visitor.set("method", method).errors


@pytest.mark.parametrize("step", [step for page, step in STEPS if page == "uncertainty" and step != "recap"])
def test_every_step_shows_its_code(step):
    python, r = (node.value for node in visit(step).set("showing_code", True).app.code)
    assert python.startswith("# Needs: pip install") and "mlecore" not in python
    assert "figures <-" in r


def test_a_link_cannot_ask_for_more_than_the_limit():
    visitor = Visitor("uncertainty", step="coverage", samples=10**7, n=10**6)
    assert "“samples”" in visitor.warnings[0]
    assert "Of the 2,000 samples" in visitor.prose


def test_a_slow_simulation_shows_its_progress(monkeypatch):
    shown = []
    monkeypatch.setattr(simulating, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(simulating, "_TURN_SECONDS", 0)
    monkeypatch.setattr(simulating, "_REDRAW_SECONDS", 0)
    monkeypatch.setattr("streamlit.delta_generator.DeltaGenerator.progress", lambda _, share, text: shown.append(share))
    visit("sampling", seed=424_242)
    assert len(shown) > 5
    assert shown == sorted(shown)
    assert shown[-1] == pytest.approx(1)
