import json
import re

import numpy as np
import pytest

from mlecore.lessons.exercises import EXERCISES
from mlecore.practice.charts import climb_view

PROBLEMS = {key: exercise.variant(3)[1] for key, exercise in EXERCISES.items()}


def holds(figure, value):
    return any(np.isclose(v, value, rtol=1e-9) for v in figure.settings.values() if not isinstance(v, str))


@pytest.mark.parametrize("key", [key for key, problem in PROBLEMS.items() if problem.kind == "Drag"])
def test_a_hill_shows_its_top_only_once_revealed(key):
    climb = PROBLEMS[key]
    for revealed in (False, True):
        figure = climb_view(climb, revealed=revealed)
        assert ("Jump to the maximum" in json.dumps(figure.spec)) == revealed
        assert bool(re.search("readout_(below|relative)", json.dumps(figure.spec))) == revealed
        assert [holds(figure, value) for value in (climb.fit.loglik, climb.fit.params.iloc[0])] == [revealed] * 2


@pytest.mark.parametrize("revealed", [False, True])
def test_the_first_lessons_hill_needs_no_logarithms(revealed):
    figure = climb_view(PROBLEMS["one_peak"], revealed=revealed)
    drawn = json.dumps([figure.spec, list(map(str, figure.settings.values()))]).lower()
    assert "likelihood" in drawn
    assert "log-likelihood" not in drawn


@pytest.mark.parametrize("key", [key for key, problem in PROBLEMS.items() if problem.picture])
def test_a_picture_names_each_of_its_series(key):
    picture = PROBLEMS[key].picture
    legend = picture.chart().to_dict()["layer"][0]["encoding"]["color"]["scale"]["domain"]
    assert legend == [series.label for series in picture.series]
