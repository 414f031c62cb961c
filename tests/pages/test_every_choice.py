"""Every step of every page, under each of its choices and under random and extreme settings."""

import re

import numpy as np
import pytest

from mlecore.families import EVERYDAY
from mlecore.ui.syllabus import PAGES
from tests.pages.visitor import STEPS, Visitor, name_of

FIXED_DATA = ("multiply", "constant", "recap")
EXTREMES = [0, 1, -1, 2, 0.5, 1e-12, 1e-6, 1e6, 1e12, -1e12, 37]
TEXTS = [
    "",
    "0",
    "0 0 0",
    "7",
    "1, 1, 0",
    "1e9 1.000000001e9 3e9",
    "1e-9;3e-9;8e-9",
    "-5 5",
    "a b",
    "1e300 1",
    "y^",
    "2 2 2 9",
]


def assert_sound(visitor):
    """Something was drawn or explained, and no figure is missing."""
    assert visitor.charts or visitor.errors or len(visitor.text) > 100
    assert not re.search(r"\b(nan|inf)\b", visitor.prose)
    for chart in visitor.charts:
        assert "settings" not in chart or not chart.pop("settings").isna().any(axis=None)
        assert not chart or any(len(table) for table in chart.values())
        assert not any(table.isna().any(axis=None) for table in chart.values())


@pytest.mark.parametrize(("page", "step"), STEPS)
def test_each_choice_of_each_step(page, step):
    visitor = Visitor(page, **({"step": step} if step else {}))
    assert not visitor.errors
    assert not visitor.warnings
    assert_sound(visitor)
    kinds = ("selectbox", "button_group", "toggle")
    for key in [name_of(w) for w in visitor.widgets() if w.type in kinds and ".step" not in w.key]:
        if key not in map(name_of, visitor.widgets()):
            continue
        first = visitor.widget(key).value
        for value in visitor.choices(key):
            assert_sound(visitor.set(key, value))
        visitor.set(key, first)


@pytest.mark.parametrize("family", EVERYDAY)
def test_every_family_works_in_the_first_two_lessons(family):
    for page, step in STEPS:
        if step in ("two_views", "slices") or (page == "many_observations" and step not in FIXED_DATA):
            data = {"data": "simulated"} if page == "many_observations" else {}
            visitor = Visitor(page, step=step, family=family, **data)
            assert (visitor.errors, visitor.warnings, len(visitor.charts)) == ([], [], 1), step
            assert_sound(visitor)


@pytest.mark.parametrize("page", PAGES)
def test_a_seeded_walk_meets_no_traceback(page, walk_seed=0, moves=40):
    rng = np.random.default_rng(walk_seed)
    visitor = Visitor(page)
    for _ in range(moves):
        widgets = [w for w in visitor.widgets() if w.type not in ("button", "download_button", "file_uploader")]
        if not widgets:
            break
        widget = widgets[rng.integers(len(widgets))]
        if widget.type == "number_input":
            options = [type(widget.value)(np.clip(value, widget.min, widget.max)) for value in EXTREMES]
        else:
            options = TEXTS if widget.type in ("text_area", "text_input") else visitor.choices(widget.key)
        assert_sound(visitor.set(widget.key, options[rng.integers(len(options))]))
    assert_sound(visitor)


@pytest.mark.parametrize(("page", "step"), [(page, step) for page, step in STEPS if step])
def test_a_link_with_wild_values_still_opens(page, step, walk_seed=0):
    rng = np.random.default_rng(walk_seed)
    shown = Visitor(page, step=step).app.session_state["view"].shown
    wild = [*map(str, EXTREMES), *TEXTS, "nan", "inf", "-inf", "1e999", "<b>", "9" * 5000]
    for _ in range(2):
        query = {key: ",".join(rng.choice(wild, value.count(",") + 1)) for key, value in shown.items()}
        assert_sound(Visitor(page, **query | {"step": step}))
