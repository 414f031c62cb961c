"""The package keeps to its layers, and stays light to import."""

import ast
import graphlib
import re
import subprocess
import sys

import pytest

from mlecore.families import FAMILIES
from tests.harness import ROOT

LAYERS = [
    {"errors", "paths", "formatting", "domains", "summary"},
    {"expressions"},
    {"families"},
    {"optimize"},
    {"tables"},
    {"models"},
    {"inference"},
    {"reports", "export"},
    {"charts"},
    {"practice"},
    {"lessons"},
    {"ui"},
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
MODULES = [path for path in (ROOT / "mlecore").rglob("*.py") if path != ROOT / "mlecore" / "__init__.py"]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_each_layer_imports_only_from_those_before_it():
    faults = []
    for path in MODULES:
        own = path.relative_to(ROOT / "mlecore").parts[0].removesuffix(".py")
        for name in imported(path):
            package, _, rest = name.partition(".")
            # The package's own public names come from the inference layer.
            needs = {"streamlit": "ui", "altair": "charts", "mlecore": rest.split(".")[0]}.get(package, own)
            if not name.startswith("altair.typing") and RANK.get(needs, RANK["inference"] + 0.5) > RANK[own]:
                faults.append(f"{path.relative_to(ROOT)} imports {name}")
    assert faults == []


def test_no_modules_import_each_other_in_a_circle():
    names = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in MODULES}
    needs = {
        name: {other for found in imported(path) for other in (found, found.rpartition(".")[0]) if other in names}
        for name, path in names.items()
    }
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) == len(names)


def test_a_lesson_takes_nothing_from_the_folder_of_another():
    lessons = {path.parent.name for path in (ROOT / "mlecore/lessons").glob("*/__init__.py")}
    assert len(lessons) >= 7
    for path in [*MODULES, *(ROOT / "pages").glob("*.py")]:
        used = {name.split(".")[2] for name in imported(path) if name.startswith("mlecore.lessons.")} & lessons
        assert used <= {path.parent.name, path.stem.partition("_")[2]}, path


def test_only_one_module_reaches_inside_streamlit():
    inside = [
        path.name for path in MODULES if any(re.match(r"streamlit\.runtime|starlette", n) for n in imported(path))
    ]
    assert inside == ["internals.py"]


def test_the_library_names_no_family_outside_its_own_file():
    for path in MODULES:
        if path.parent.name in ("models", "inference", "reports", "export", "charts") and path.name != "api.py":
            tree = ast.parse(path.read_text(encoding="utf-8"))
            assert not {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)} & set(FAMILIES), path


@pytest.mark.parametrize("page", sorted((ROOT / "pages").glob("*.py")), ids=lambda path: path.stem)
def test_a_page_holds_no_statistics_and_builds_no_chart(page):
    assert not [name for name in imported(page) if name.startswith(("scipy", "altair", "mlecore.charts.canvas"))]


def test_importing_the_library_loads_nothing_heavy():
    code = "import sys, mlecore; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout.split()
    assert "mlecore.families" in loaded
    assert not {"streamlit", "altair", "formulaic", "scipy.stats", "scipy.optimize"} & set(loaded)
