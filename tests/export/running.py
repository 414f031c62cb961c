"""Saves exported scripts and runs them, as someone who downloaded them would."""

import ast
import contextlib
import os
import shutil
import subprocess

import pytest

from mlecore import export

#: Runs the script in each folder, and writes its figures or its error beside it.
R_RUNNER = """
for (folder in commandArgs(TRUE)) {
    setwd(folder)
    run <- new.env()
    tryCatch(capture.output(suppressWarnings(source("script.R", run, encoding = "UTF-8"))),
             error = function(e) writeLines(conditionMessage(e), "error.txt"))
    for (name in intersect(c("estimates", "se", "loglik", "intervals"), ls(run)))
        writeLines(sprintf("%.17g", t(run[[name]])), paste0(name, ".txt"))
}
"""


def save(scripts, folder):
    (folder / "script.py").write_text(scripts.python, encoding="utf-8")
    (folder / "script.R").write_text(scripts.r, encoding="utf-8")
    if scripts.data is not None:
        (folder / export.DATA_FILE).write_bytes(export.csv_bytes(scripts.data))
    return folder


def run_python(folder):
    """The variables that the script saved in `folder` leaves behind. It must name its packages, and not ours."""
    code = (folder / "script.py").read_text(encoding="utf-8")
    assert "mlecore" not in code
    assert code.startswith(f"# Needs: pip install {' '.join(sorted(imported(code)))}\nimport ")
    with contextlib.chdir(folder):
        exec(code, variables := {})
    return variables


def imported(code):
    nodes = list(ast.walk(ast.parse(code)))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {module.split(".")[0] for module in modules}


def run_r(*arguments, folder=None, package="base"):
    """What Rscript prints. Without R or `package` the test is skipped, or fails under CI."""
    probe = ["Rscript", "-e", f"library({package})"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        missing = "R" if package == "base" else f"R with {package}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{missing} is not installed, so no R script was run.")
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    return subprocess.check_output(["Rscript", *arguments], cwd=folder, env=environment, encoding="utf-8")
