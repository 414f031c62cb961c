import os
import shutil
import subprocess

import numpy as np
import pytest

from mlecore import export
from mlecore.export.searches import search_scripts
from mlecore.lessons import race
from mlecore.lessons.problems import TITLES, problem


def written(key, folder):
    scripts = search_scripts(key, problem(key).near_top)
    if scripts.data is not None:
        (folder / export.DATA_FILE).write_bytes(export.csv_bytes(scripts.data))
    return scripts


def run_python(source):
    found = {}
    with np.errstate(all="ignore"):
        exec(source, found)
    return found


@pytest.mark.parametrize("key", TITLES)
def test_the_python_script_reaches_the_same_top(key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    top = -run_python(written(key, tmp_path).python)["simplex"].fun
    assert top == pytest.approx(problem(key).landscape.top, abs=race.ARRIVED)


@pytest.mark.parametrize("key", TITLES)
def test_the_r_script_reaches_the_same_top(key, tmp_path):
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("R is not installed, so no R script was run.")
    (tmp_path / "script.R").write_text(written(key, tmp_path).r + "cat(sprintf('%.6f', -simplex$value))", "utf-8")
    output = subprocess.run(["Rscript", "script.R"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert float(output.split()[-1]) == pytest.approx(problem(key).landscape.top, abs=race.ARRIVED)


def test_the_python_script_fails_as_the_lesson_does():
    found = run_python(search_scripts("afar", (0, 1)).python)
    np.testing.assert_allclose(found["bfgs"].x, race.negative_sigma(False).best.end.point, rtol=1e-3)
