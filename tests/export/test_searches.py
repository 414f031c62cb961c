import numpy as np
import pytest

from mlecore.lessons.optimizers import race
from mlecore.lessons.optimizers.problems import TITLES, problem
from mlecore.lessons.optimizers.scripts import search_scripts
from tests.export.running import run_python, run_r, save


def run_quietly(folder):
    with np.errstate(all="ignore"):
        return run_python(folder)


@pytest.mark.parametrize("key", TITLES)
def test_the_python_script_reaches_the_same_top(key, tmp_path):
    top = -run_quietly(save(search_scripts(key, problem(key).near_top), tmp_path))["simplex"].fun
    assert top == pytest.approx(problem(key).landscape.top, abs=race.ARRIVED)


@pytest.mark.parametrize("key", TITLES)
def test_the_r_script_reaches_the_same_top(key, tmp_path):
    save(search_scripts(key, problem(key).near_top), tmp_path)
    output = run_r("-e", "source('script.R'); cat(sprintf('%.6f', -simplex$value))", folder=tmp_path)
    assert float(output.split()[-1]) == pytest.approx(problem(key).landscape.top, abs=race.ARRIVED)


def test_the_python_script_fails_as_the_lesson_does(tmp_path):
    found = run_quietly(save(search_scripts("afar", (0, 1)), tmp_path))
    np.testing.assert_allclose(found["bfgs"].x, race.negative_sigma(False).best.end.point, rtol=1e-3)
