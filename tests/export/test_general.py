"""Scripts that write a likelihood out: they are run in both languages, and must give the fit's figures."""

import re
import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import mlecore
from mlecore import export, fit, regress
from mlecore.errors import DataError
from mlecore.families import FAMILIES
from tests.export.running import R_RUNNER, run_python, run_r, save
from tests.export.test_scripts import odd_table


def table(n=120):
    rng = np.random.default_rng(5)
    x, extra, trials = rng.normal(size=n), rng.random(n) < 0.3, rng.integers(3, 12, n)
    hours = rng.weibull(2, n) * np.exp(0.3 * x) / 1e6
    columns = {
        "x": x,
        "g": rng.choice(list("abc"), n),
        "year": rng.integers(1990, 2020, n),
        "stamp": rng.integers(17e8, 18e8, n),
        "people": rng.integers(1e5, 1e6, n),
        "tried": trials,
        "weights": rng.integers(1, 4, n),
        "failed": (rng.random(n) < 0.7).astype(int),
        "hours": hours,
        "entry": hours * rng.random(n) / 2,
        "y": np.where(extra, 0, rng.poisson(np.exp(1 + 0.3 * x))),
        "won": np.where(extra, 0, rng.binomial(trials, 0.6)),
        "spent": np.where(extra, 0, rng.gamma(3, np.exp(0.3 * x))),
        "either": np.where(extra, 1 + x, 7 - x) + rng.normal(0, 0.7, n),
        "peaked": x + rng.laplace(size=n),
        "boxed": x + rng.random(n),
    }
    return pd.DataFrame(columns)


TABLE = table()


def drawn(family, n):
    y = family.out_of(10).sample(np.random.default_rng(3), n, *(p.example for p in family.parameters))
    return y, {"trials": 10} if family.needs_trials else {}


def censored(family):
    """Rows of every kind: below a limit, exact, between two limits, and above one."""
    y, known = drawn(family, 60)
    limits = np.quantile(y, [0.15, 0.5, 0.6, 0.85], method="lower")
    kinds = [y <= limits[0], (y > limits[1]) & (y <= limits[2]), y > limits[3]]
    low, high = np.select(kinds, [np.nan, limits[1], limits[3]], y), np.select(kinds, [*limits[::2], np.nan], y)
    found = fit(family, low, upper=high, weights=2, **known)
    # A robust fit has no profiles, which keeps these quick.
    return found.robust() if family.smooth else found


def regressed(family):
    y, known = drawn(family, 40)
    found = regress("y ~ year", TABLE[:40].assign(y=y), family, weights="weights", **known)
    return found.robust() if family.smooth else found


def can_be_censored(family):
    """A script integrates a density only if it is smooth and its limits stay put. Two of SciPy's tails are too slow."""
    if family.script_tails:
        return True
    return family.everyday or (family.smooth and not re.search("genextreme|genpareto|skewnorm|exponnorm", family.scipy))


PROFILED = {
    "right-censored": lambda: fit("weibull", TABLE.hours, event=TABLE.failed),
    "left-censored": lambda: fit("lognormal", ["<0.5", "<0.5", 1.2, 3.1, 0.7, 2.2, 0.9, 1.6, 5.2, 0.6]),
    "far from 0": lambda: fit("normal", 1e9 + TABLE.x, event=TABLE.failed),
    "truncated counts": lambda: fit("poisson", [1, 2, 3, 4], weights=[50, 30, 9, 2], truncated=(0, None)),
    "truncated twice": lambda: fit("normal", TABLE.x[TABLE.x.abs() < 2], truncated=(-2, 2)),
    "truncated trials": lambda: regress(
        "won ~ x", TABLE[TABLE.won > 0], "binomial", trials="tried", truncated=(0, None)
    ),
    "huge weights": lambda: fit("poisson", [0, 1, 2, 3], weights=[1e7, 2e7, 1e7, 3e6]),
    "fixed shape": lambda: fit("gamma", TABLE.hours, fixed={"shape": 2}),
    "fixed at infinity": lambda: fit("student_t", TABLE.x, fixed={"df": np.inf}),
    "extra zeros": lambda: fit("zero_inflated(poisson)", TABLE.y),
    "censored hurdle": lambda: fit("hurdle(poisson)", TABLE.y.clip(0, 5), event=TABLE.y < 5),
    "two normals": lambda: fit("mixture(normal, normal)", TABLE.either),
    "probit": lambda: regress("failed ~ x", TABLE, "binomial", link="probit"),
    "squared years": lambda: regress("y ~ year + I(year^2)", TABLE, "poisson", link="identity"),
    "spread": lambda: regress("either ~ x", TABLE, submodels={"sigma": "g"}),
}
OTHERS = {
    "late entry": lambda: regress(
        "hours ~ stamp * people + poly(x, 2) + g",
        TABLE,
        "weibull",
        event="failed",
        truncated=("entry", None),
        fixed={"g[T.b]": 0.1},
    ).robust("year"),
    "zeros by group": lambda: regress(
        "won ~ x", TABLE, "zero_inflated(binomial)", trials="tried", link="cloglog", submodels={"zero": "g"}
    ).robust("year"),
    "spending": lambda: regress("spent ~ x + offset(log(tried))", TABLE, "hurdle(gamma)", event="failed").robust(),
    "two lines": lambda: regress(
        "either ~ x", TABLE, "mixture(normal, logistic)", submodels={"weight_1": "x"}
    ).robust(),
    "unlike supports": lambda: fit("mixture(normal, gamma)", np.r_[TABLE.x, 9 + TABLE.spent], weights=2).robust(),
    "weighted clusters": lambda: regress("y ~ x * g", TABLE, "negative_binomial", weights="weights").robust("year"),
    "robust line": lambda: regress("either ~ 0 + g + log(tried)", TABLE).robust(),
    "odd names": lambda: odd_table(40).robust(),
    "odd names in a file": lambda: odd_table(300).robust(),
    "open ends in a file": lambda: fit("gamma", ["<1", 2, 3, ">4", 1.5] * 100).robust(),
    "infinite size": lambda: fit("zero_inflated(negative_binomial)", [0, 2, 3, 4], weights=[9, 5, 9, 5]),
    "no extra zeros": lambda: fit("zero_inflated(poisson)", [0, 1, 2, 3], weights=[1, 9, 9, 3]),
    "all on an edge": lambda: fit("poisson", [0, 0, 0], weights=2),
    "no direction": lambda: fit("von_mises", np.pi * np.array([0, 0.5, 1, -0.5])),
    "corners": lambda: regress("peaked ~ x", TABLE, "laplace"),
    "cliffs": lambda: regress("boxed ~ x", TABLE, "uniform"),
}
CASES = PROFILED | OTHERS
TYPED = {
    "curve": ("y ~ poisson(lambda = (h + 1)^2 * exp(-(x - t)^2 / steps^2) + atan(abs(x)))", {}),
    "names that a script uses": ("either ~ normal(mu = data + theta * cos(x), sigma = low * pnorm(x)^-0.1)", {}),
    "censored curve": ("hours ~ weibull(scale = exp(a + b * x))", {"event": "failed", "submodels": {"shape": "g"}}),
    "trials": ("won ~ zero_inflated(binomial(p = expit(a) * (1 + b * (year > 2005))))", {"trials": "tried"}),
    "density": ("y ~ logpdf(y * log(exp(a + b * x)) - exp(a + b * x) - log(y!))", {"weights": "weights"}),
    "mixed density": ("either ~ logpdf(log(w*exp(-(either - a)^2) + (1 - w)*exp(-(either - b)^2)) - log(pi)/2)", {}),
    "censored density": ("life ~ logpdf(log(k / s * (life / s)^(k - 1) * exp(-(life / s)^k)))", {"event": "failed"}),
}
CASES |= {
    f"typed {name}": partial(mlecore.model, text, TABLE.assign(life=1e6 * TABLE["hours"]), **options)
    for name, (text, options) in TYPED.items()
}
CASES |= {f"censored {name}": lambda f=f: censored(f) for name, f in FAMILIES.items() if can_be_censored(f)}
CASES |= {f"{name} regression": lambda f=f: regressed(f) for name, f in FAMILIES.items()}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    fits = {name: case() for name, case in CASES.items()}
    return {name: (save(export.scripts(f), tmp_path_factory.mktemp("script")), f) for name, f in fits.items()}


@pytest.fixture(scope="module")
def ran_in_r(cases):
    run_r("-e", R_RUNNER, *(folder for folder, _ in cases.values()))


def assert_agrees(name, found, expected):
    family, se = expected.model.family, expected.se.to_numpy()
    assert float(found["loglik"]) == pytest.approx(expected.loglik, abs=1e-5)
    for estimate, value, error in zip(np.ravel(found["estimates"]), expected.theta, se, strict=True):
        assert estimate == (
            pytest.approx(value, rel=1e-5) if np.isnan(error) else pytest.approx(value, abs=error / 1e4)
        )
    # A row on a corner has two slopes, and rounding decides which of them the fit used.
    np.testing.assert_allclose(np.ravel(found["se"]), se, rtol=1e-4 if family.smooth or family.limits else 5e-3)
    if name in PROFILED or "intervals" in found:
        ends = expected.confint(method="wald" if expected.is_robust else "profile").to_numpy()[~np.isnan(se)]
        intervals = np.reshape(found["intervals"], (-1, 2))[~np.isnan(se)]
        assert (np.abs(intervals - ends) < 1e-4 * np.diff(ends)).all()


def run_quietly(folder):
    with warnings.catch_warnings(action="ignore"):
        return run_python(folder)


@pytest.mark.parametrize("name", CASES)
def test_python_agrees_with_the_fit(cases, name):
    folder, expected = cases[name]
    assert "mlecore" not in (folder / "script.py").read_text(encoding="utf-8")
    assert_agrees(name, run_quietly(folder), expected)


@pytest.mark.parametrize("name", CASES)
def test_r_agrees_with_the_fit(cases, ran_in_r, name):
    folder, expected = cases[name]
    assert not (error := folder / "error.txt").exists(), error.read_text()
    assert_agrees(name, {path.stem: np.loadtxt(path) for path in folder.glob("*.txt")}, expected)


def test_a_script_searches_and_so_follows_other_data(tmp_path):
    first = table(500)
    second = first.assign(hours=first.hours * np.exp(first.x / 5))
    scripts, expected = (regress("hours ~ x", t, "weibull", event="failed").robust() for t in (first, second))
    save(replace(export.scripts(scripts), data=export.scripts(expected).data), tmp_path)
    assert_agrees("", run_quietly(tmp_path), expected)


def test_weights_stay_weights():
    scripts = export.scripts(fit("poisson", [0, 1, 2], weights=[1e12, 2e12, 1e12]))
    assert scripts.data is None and "2000000000000" in scripts.r and "repeat" not in scripts.python


def test_a_density_with_corners_is_not_integrated(monkeypatch):
    monkeypatch.setattr(type(FAMILIES["laplace"]), "script_tails", {})
    with pytest.raises(DataError, match="no distribution function for the Laplace"):
        export.scripts(censored(FAMILIES["laplace"]))


def test_a_density_with_a_moving_limit_is_not_integrated(monkeypatch):
    family = FAMILIES["generalized_pareto"]
    monkeypatch.setattr(type(family), "script_tails", {})
    y = family.sample(np.random.default_rng(0), 80, 2, -0.35)
    with pytest.raises(DataError, match="moving limit"):
        export.scripts(fit(family, y, event=TABLE.failed[:80]))


def test_a_wrapped_family_has_scripts_only_for_a_fit():
    with pytest.raises(DataError, match="only for a fit"):
        export.loglik_scripts("hurdle(poisson)", [0, 2], {"lambda": 2, "zero": 0.5})


def test_a_likelihood_that_the_user_wrote_is_refused():
    with pytest.raises(DataError, match="written as a script"):
        export.scripts(mlecore.mle(lambda a: (a - 1) ** 2, start={"a": 0}))
