"""The package keeps to its layers, and stays light to import."""

import ast
import subprocess
import sys

import pytest

from tests.harness import ROOT

LAYERS = [
    {"errors", "paths", "formatting", "domains", "arithmetic"},
    {"families"},
    {"optimize"},
    {"tables"},
    {"models"},
    {"inference"},
    {"lessons"},
    {"export", "practice"},
    {"charts"},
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
            if RANK.get(needs, RANK["inference"] + 0.5) > RANK[own]:
                faults.append(f"{path.relative_to(ROOT)} imports {name}")
    assert faults == []


@pytest.mark.parametrize("page", sorted((ROOT / "pages").glob("*.py")), ids=lambda path: path.stem)
def test_a_page_holds_no_statistics_and_builds_no_chart(page):
    assert not [name for name in imported(page) if name.startswith(("scipy", "altair", "mlecore.charts.canvas"))]


def test_importing_the_library_loads_nothing_heavy():
    code = "import sys, mlecore; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout.split()
    assert "mlecore.families" in loaded
    assert not {"streamlit", "altair", "scipy.stats", "scipy.optimize"} & set(loaded)
