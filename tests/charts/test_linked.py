"""The linked view can be built for any family and any data that have a fit, and holds no missing figure."""

import json
import re

import altair as alt
import numpy as np
import pandas as pd
import pytest

import mlecore
from mlecore.charts import landscape
from mlecore.charts.regression import pair_view, regression_view
from mlecore.charts.samples import sample_view
from mlecore.charts.tangent import tangent_view
from mlecore.charts.windows import Window, windows
from mlecore.families import FAMILIES, REGRESSIONS
from mlecore.lessons.many_observations import charts as by_hand
from mlecore.lessons.many_observations.by_hand import grid_search, usual_step
from mlecore.lessons.single_value import charts as single
from mlecore.lessons.single_value.likelihood import of_one_value
from mlecore.lessons.single_value.plots import seedling_plots

SKEWED = np.array([9, 21, 26, 30, 33, 35, 38, 40, 43, 47, 52, 58, 67, 81, 104]) / 7
AWKWARD = [
    [0],
    [1],
    [7],
    [0, 0, 0],
    [1, 1],
    [10, 10],
    [0, 1],
    [2, 2, 2, 9],
    [4, 5, 6, 5, 4, 5],
    [0, 0, 0, 0, 0, 0, 900],
    [-5, 5],
    [0.2, 0.9],
    [1e-9, 3e-9, 8e-9],
    [1e9, 1e9 + 1, 1e9 + 3],
    [1e12, 3e12, 4e12, 9e12],
    [1e-30, 1, 1e30],
    [1e-90, 3e-90, 4e-90],
    [1e90, 2e90, 5e90],
    [0.999999, 0.9999999, 0.999],
    [1, 2, 3, 4, 5, 6, 7, 1e6],
    # Three parameters need more values than those to have a maximum.
    *(origin + unit * SKEWED for origin, unit in [(0, 1), (0, 1e-9), (0, 1e12), (1e6, 1)]),
]


def assert_drawable(figure):
    assert not any(isinstance(value, float) and np.isnan(value) for value in figure.settings.values())
    assert not any(pd.isna(column).any() for table in figure.tables.values() for column in table.values())
    for name, part in figure.parts.items():
        assert part.accepts(figure.first_values(name))
        assert all(-np.inf < start.low < start.high < np.inf for start in part.starts)


def size_of(figure):
    return sum(column.size for table in figure.tables.values() for column in table.values())


def example_fit(name, n, seed=0):
    family = FAMILIES[name].out_of(10)
    y = family.sample(np.random.default_rng(seed), n, *(p.example for p in family.parameters))
    return mlecore.fit(family, y)


@pytest.mark.parametrize("name", FAMILIES)
def test_awkward_samples_are_drawn(name):
    drawn = 0
    for y in AWKWARD:
        try:
            fit = mlecore.fit(name, y, trials=10 if FAMILIES[name].needs_trials else None)
            hill = landscape.of_sample(fit).along(0)
        except mlecore.LikelihoodError:
            continue
        (window,) = windows(hill)
        for figure in (
            sample_view(fit),
            by_hand.product_table(fit, None),
            by_hand.one_at_a_time(fit, "value"),
            by_hand.on_scales(hill, None, "likelihood", "log", "negative log"),
            tangent_view(hill),
            by_hand.grid_view(hill, window, grid_search(hill, window, usual_step(window))),
        ):
            assert_drawable(figure)
        drawn += 1
    assert drawn >= 3


@pytest.mark.parametrize("name", FAMILIES)
def test_awkward_single_values_are_drawn(name):
    family, drawn = FAMILIES[name].out_of(10), 0
    for y in (0, 1, 10, 0.5, 1e-12, -1e12, 1e12, 0.999999):
        for held in (1e-12, 0.5, 3, 1e12):
            others = [held] * (len(family.parameters) - 1)
            try:
                hill = of_one_value(family, y, others)
            except mlecore.LikelihoodError:
                continue
            (window,) = windows(hill, 4.5)
            for draw in (single.two_views, single.slices):
                assert_drawable(draw(hill, window, family, (window.round_value_at(0.28), *others)))
            drawn += 1
    assert drawn >= 3


@pytest.mark.parametrize("name", REGRESSIONS)
@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (2000, 10), (1.7e9, 60), (0, 1e-9)])
def test_regressions_are_drawn_in_any_units(name, origin, unit):
    rng, response = np.random.default_rng(0), REGRESSIONS[name]
    x, z = rng.normal(size=(2, 3000))
    y = response.sample(
        rng, x.size, *response.from_centre(response.link.inverse(0.5 + 0.5 * x), *(p.example for p in response.others))
    )
    frame = pd.DataFrame({"y": y, "x": origin + unit * x, "z": z})
    fit = mlecore.regress("y ~ x", frame, name)
    assert_drawable(regression_view(fit, "x", "y"))
    assert_drawable(regression_view(fit, "x", "y", link_switch=True, discovery=True))
    assert_drawable(pair_view(mlecore.regress("y ~ x * z", frame, name), ["x", "x:z"]))


@pytest.mark.parametrize("name", ["normal", "gamma", "student_t"])
def test_neither_the_spec_nor_the_data_sent_grow_with_n(name):
    small, large = sample_view(example_fit(name, 3000)), sample_view(example_fit(name, 100_000, seed=1))
    assert size_of(large) < 1.2 * size_of(small)
    assert large.spec == small.spec


def test_a_visitors_text_never_enters_the_spec():
    label = "'); alert(1); datum.x\\"
    figure = sample_view(example_fit("normal", 20), label)
    assert "alert" not in json.dumps(figure.spec)
    assert label in figure.settings.values()


def seedlings(_):
    return seedling_plots(FAMILIES["poisson"], Window(0, 9), 2, 3, 0, formula=True)


def link_scale(_):
    fit = mlecore.regress("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 0, 4, 6]}, "poisson")
    return regression_view(fit, "x", "y", link_switch=True)


@pytest.mark.parametrize("make", [sample_view, lambda fit: sample_view(fit, discovery=True), seedlings, link_scale])
def test_a_chart_is_valid_whole_until_its_handlers_are_added(make, monkeypatch):
    monkeypatch.setattr("mlecore.charts.drag.add_handlers", lambda spec, additions: spec)
    alt.LayerChart.validate(json.loads(json.dumps(make(example_fit("normal", 20)).spec)))


def test_a_notebook_gets_the_chart_with_its_data():
    page = sample_view(mlecore.fit("poisson", [3, 2, 5]))._repr_mimebundle_()["text/html"]
    assert "vegaEmbed" in page
    assert '{"y": 5.0, "weight": 1.0}' in page


def test_jupyterlab_gets_the_version_that_it_can_draw():
    with alt.renderers.enable("jupyterlab"):
        bundle = sample_view(mlecore.fit("poisson", [3, 2, 5]))._repr_mimebundle_()
    assert bundle["application/vnd.vegalite.v5+json"]["$schema"].endswith("v5.json")


def test_two_outputs_in_a_notebook_share_no_slider():
    figure = sample_view(mlecore.fit("poisson", [3, 2, 5]))
    first, second = (set(re.findall(r"\w+_slider", figure._repr_mimebundle_()["text/html"])) for _ in range(2))
    assert first
    assert first.isdisjoint(second)
