"""Runs the exported scripts, and compares the figures that they leave with the app's."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mlecore
from mlecore import export
from mlecore.families import FAMILIES
from mlecore.tables.datasets import DATASETS
from tests.export.running import R_RUNNER, run_python, run_r, save

ODD_LEVELS = ['"); stop("ran', "=1+1", "a\\b'c\nd", "Zürich {x} `y`", "NA"]


def data(key):
    return DATASETS[key].load()


def values(name, n):
    family = FAMILIES[name].out_of(10)
    return family.sample(np.random.default_rng(3), n, *(p.example for p in family.parameters))


def drawn(name, n=60):
    return mlecore.fit(name, values(name, n), **({"trials": 10} if FAMILIES[name].needs_trials else {}))


def odd_table(n, terms="`if` + flag"):
    rng = np.random.default_rng(0)
    columns = {'x"); import os #': rng.normal(size=n), "if": np.resize(ODD_LEVELS, n), "größe (m)": rng.poisson(4, n)}
    frame = pd.DataFrame(columns).assign(flag=rng.random(n) < 0.5)
    frame.iloc[3, 0] = np.nan
    return mlecore.regress(f'`größe (m)` ~ `x"); import os #` + {terms}', frame, "poisson")


def dated():
    frame = data("seedlings").assign(day=pd.date_range("2024-01-01", periods=40, freq="9D"))
    return mlecore.regress("shade ~ day", frame, "binomial")


CASES = {name: lambda name=name: drawn(name) for name in FAMILIES} | {
    "tallied": lambda: mlecore.fit("poisson", data("horse_kicks")["deaths"]),
    "from a file": lambda: drawn("gamma", 1000),
    "far from 0": lambda: mlecore.fit("cauchy", data("michelson")["speed"]),
    "tiny rate": lambda: mlecore.fit("gamma", data("rivers")["length"] * 1000),
    "heavy tails": lambda: mlecore.fit("student_t", data("newcomb")["time"]),
    "three counts": lambda: mlecore.fit("poisson", [3, 2, 5]),
    "trials by row": lambda: mlecore.fit("binomial", data("beetles")["killed"], trials=data("beetles")["exposed"]),
    "all zeros": lambda: mlecore.fit("poisson", [0, 0, 0]),
    "infinite size": lambda: mlecore.fit("negative_binomial", [3, 2, 4, 3]),
    "infinite df": lambda: mlecore.fit("student_t", [1, 2, 3, 4, 5, 6]),
    "line": lambda: mlecore.regress("height ~ weight", data("heights_weights")),
    "powers": lambda: mlecore.regress("log(dist) ~ speed + I(speed^2)", data("cars"), offset="speed / 10"),
    "no intercept": lambda: mlecore.regress("volume ~ 0 + I(girth^2 * height)", data("trees")),
    "interaction": lambda: mlecore.regress("breaks ~ wool * tension", data("warpbreaks"), "poisson"),
    "rates": lambda: mlecore.regress("claims ~ age", data("insurance"), "poisson", offset="log(holders)"),
    "intercept only": lambda: mlecore.regress("count ~ 1", data("seedlings"), "poisson"),
    "logistic": lambda: mlecore.regress("damaged ~ temperature", data("challenger"), "binomial"),
    "trials": lambda: mlecore.regress("killed ~ dose", data("beetles"), "binomial", trials="exposed"),
    "fixed trials": lambda: mlecore.regress("failures ~ temperature", data("challenger"), "binomial", trials=6),
    "overdispersed": lambda: mlecore.regress("satellites ~ width", data("crabs"), "negative_binomial"),
    "not overdispersed": lambda: mlecore.regress("y ~ x", {"y": [2, 3, 3, 4], "x": [1, 2, 3, 4]}, "negative_binomial"),
    "gamma regression": lambda: mlecore.regress("volume ~ log(girth) + log(height)", data("trees"), "gamma"),
    "coded groups": lambda: mlecore.regress("dist ~ C(g)", data("cars").assign(g=np.resize([10, 9, 2], 50)), "gamma"),
    "dates": dated,
    "cells": lambda: mlecore.regress("breaks ~ wool:tension", data("warpbreaks"), "poisson"),
    "odd names in cells": lambda: odd_table(300, "`if`:flag"),
    "odd names": lambda: odd_table(40),
    "odd names in a file": lambda: odd_table(300),
}
LOGLIKS = {
    f"{name} log-likelihood": (name, {p.name: p.example for p in family.parameters})
    for name, family in FAMILIES.items()
} | {"limit log-likelihood": ("negative_binomial", {"mu": 3, "size": np.inf})}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """For each case: the folder that holds its scripts and data, and the app's figures."""
    found = {}
    for name in [*CASES, *LOGLIKS]:
        if name in CASES:
            fit = CASES[name]()
            scripts, table = export.scripts(fit), np.c_[fit.params, fit.se, fit.confint()]
            expected = {"loglik": fit.loglik, "table": table, "regression": bool(fit.model.regression)}
        else:
            family, params = LOGLIKS[name]
            given = FAMILIES[family].out_of(10), values(family, 5), params
            scripts, expected = export.loglik_scripts(*given), {"loglik": mlecore.loglik(*given)}
        found[name] = save(scripts, tmp_path_factory.mktemp("script")), expected
    return found


@pytest.fixture(scope="module")
def ran_in_r(cases, tmp_path_factory):
    (runner := tmp_path_factory.mktemp("r") / "run.R").write_text(R_RUNNER)
    folders = [folder for folder, _ in cases.values()]
    run_r(runner, *folders, package="bbmle")


def assert_agrees(name, found, expected):
    assert float(np.squeeze(found["loglik"])) == pytest.approx(expected["loglik"], abs=1e-5, rel=1e-8)
    if name in LOGLIKS:
        return
    estimates = np.ravel(found["estimates"])
    # An infinite parameter is left out of a script.
    table = expected["table"][: len(estimates)]
    assert np.isinf(expected["table"][len(estimates) :, 0]).all()
    np.testing.assert_allclose(estimates, table[:, 0], rtol=5e-5)
    if name not in ("all zeros", "uniform"):
        np.testing.assert_allclose(np.ravel(found["se"]), table[:, 1], rtol=1e-4)
    if name not in WITHOUT_INTERVALS:
        intervals = np.reshape(found["intervals"], (-1, 2))
        ends = table[: len(intervals), 2:]
        assert len(intervals) >= len(estimates) - expected["regression"]
        assert (np.abs(intervals - ends) < 1e-4 * np.diff(ends)).all()


# Fits on an edge, intervals that reach one, a likelihood with corners, and a model with nothing else to refit.
WITHOUT_INTERVALS = {"all zeros", "infinite size", "infinite df", "not overdispersed", "laplace", "intercept only"}


@pytest.mark.parametrize("name", [*CASES, *LOGLIKS])
def test_python_agrees_with_the_app(cases, name):
    folder, expected = cases[name]
    with warnings.catch_warnings(action="ignore"):
        found = run_python(folder)
    assert_agrees(name, found, expected)


@pytest.mark.parametrize("name", [*CASES, *LOGLIKS])
def test_r_agrees_with_the_app(cases, ran_in_r, name):
    folder, expected = cases[name]
    assert not (error := folder / "error.txt").exists(), error.read_text()
    assert_agrees(name, {path.stem: np.loadtxt(path) for path in folder.glob("*.txt")}, expected)


def test_small_data_are_written_out_and_large_data_are_read():
    assert export.scripts(drawn("gamma")).data is None
    large = export.scripts(drawn("gamma", 100_000))
    assert len(large.data) == 100_000 and export.DATA_FILE in large.r and len(large.python) < 2000


@pytest.mark.parametrize(
    ("name", "python", "r"),
    [
        ("gamma", "numpy pandas scipy statsmodels", 'install.packages("bbmle")'),
        ("line", "numpy pandas statsmodels", "only base R"),
        ("overdispersed", "numpy pandas scipy statsmodels", 'install.packages("MASS")'),
    ],
)
def test_a_script_opens_with_what_it_needs(name, python, r):
    scripts = export.scripts(CASES[name]())
    assert scripts.python.startswith(f"# Needs: pip install {python}\n")
    assert scripts.r.startswith(f"# Needs: {r}\n")
    assert replace(scripts, data=None) == scripts


def test_only_code_counts_as_a_need():
    r = 'library(bbmle)\nMASS::ginv(stats::var(x))  # not boot::boot\ng <- "\\" other::f library(other)"'
    scripts = export.Scripts("import math  # from scipy", r)
    assert scripts.python.startswith("# Needs: only Python itself\n")
    assert scripts.r.startswith('# Needs: install.packages(c("MASS", "bbmle"))\n')


ORDINARY = ["x + g", "g * h", "g * x", "0 + g", "0 + g:h", "g/h", "g/x", "log(z) + h + x:h"]
AWKWARD = ["g:h", "g:h + x", "x:g + g:h", "0 + x:g + h", "g:h:k", "h:g + g", "poly(x, 2):g:h", "I(z^2):I(z**2) + g:h"]
RESPONSES = {"normal": "w", "poisson": "count", "binomial": "yes", "gamma": "w", "negative_binomial": "count"}


def crossed():
    rng, n = np.random.default_rng(5), 360
    levels = {"g": ["a", "b", "c"], "h": ["u", "v"], "k": [False, True]}
    return pd.DataFrame({name: rng.permutation(np.resize(found, n)) for name, found in levels.items()}).assign(
        x=rng.normal(size=n),
        z=rng.uniform(0.5, 2, n),
        w=rng.gamma(5, size=n),
        count=rng.negative_binomial(3, 0.3, n),
        yes=rng.integers(2, size=n),
    )


def random_terms(rng):
    terms = (":".join(rng.permutation([*"ghkxz"])[: rng.integers(1, 4)]) for _ in range(rng.integers(1, 5)))
    return "0 + " * (rng.random() < 0.3) + " + ".join(terms)


@pytest.fixture(scope="module")
def formulas(tmp_path_factory):
    """Fits, by the folders that hold their scripts. Most are linear, since a GLM's script is slow to profile."""
    rng, frame = np.random.default_rng(17), crossed()
    drawn_terms = [random_terms(rng) for _ in range(150)]
    wanted = [(terms, "normal") for terms in [*ORDINARY, *AWKWARD, *drawn_terms]]
    wanted += [(terms, "poisson") for terms in [*AWKWARD[:4], "0 + g:h", "g/h", *drawn_terms[:6]]]
    wanted += [("x + g:h", family) for family in RESPONSES]
    fits = [mlecore.regress(f"{RESPONSES[family]} ~ {terms}", frame, family) for terms, family in wanted]
    return {save(export.scripts(fit), tmp_path_factory.mktemp("formula")): fit for fit in fits}


def assert_same_coefficients(found, fit):
    assert np.shape(found) == fit.theta.shape, fit.regression.formula.text
    assert (np.abs(found - fit.theta) < 1e-4 * fit.se).all(), fit.regression.formula.text


def test_python_gives_any_formulas_coefficients_in_order(formulas):
    for folder, fit in formulas.items():
        assert_same_coefficients(np.array(run_python(folder)["estimates"]), fit)


def test_r_gives_any_formulas_coefficients_in_order(formulas, tmp_path):
    (runner := tmp_path / "run.R").write_text(R_RUNNER)
    run_r(runner, *formulas, package="MASS")
    for folder, fit in formulas.items():
        assert not (error := folder / "error.txt").exists(), error.read_text()
        assert_same_coefficients(np.loadtxt(folder / "estimates.txt"), fit)


@pytest.mark.parametrize("terms", ORDINARY)
def test_an_ordinary_formula_stays_a_formula(terms):
    fit = mlecore.regress(f"w ~ {terms}", crossed())
    scripts, written = export.scripts(fit), [":".join(f.label for f in term) for term in fit.regression.formula.terms]
    formula = "w ~ " + "0 + " * terms.startswith("0") + " + ".join(written)
    assert f"lm({formula}, data" in scripts.r
    assert f'"{formula}"' in scripts.python.replace("np.log", "log")
