"""Fits of every kind, on seeded data, for the tests of what is drawn."""

from functools import cache

import numpy as np
import pandas as pd

import mlecore
from mlecore.families import get_family, get_regression

RECORDINGS = ("plain", "right", "left", "between", "truncated", "weighted", "everything")
WRAPPED = {
    "zero_inflated(poisson)": (4, 0.3),
    "hurdle(negative_binomial)": (4, 2, 0.4),
    "hurdle(gamma)": (3, 0.5, 0.3),
    "zero_inflated(lognormal)": (1, 0.5, 0.3),
    "mixture(normal, normal)": (0, 1, 6, 0.6, 0.6),
    "mixture(poisson, poisson)": (2, 12, 0.5),
}


def recorded(y, how, rng, discrete=False):
    """The columns y and any of event, upper, entry and weights, as `how` would record these values."""
    frame = pd.DataFrame({"y": y})
    grid = np.unique(np.quantile(y, [0.15, 0.4, 0.6, 0.8], method="lower"))
    if how in ("right", "everything"):
        limit = rng.choice(grid[len(grid) // 2 :], y.size)
        frame = frame.assign(y=np.minimum(y, limit), event=1 * (y <= limit))
    if how == "left":
        limit = rng.choice(grid[:2], y.size)
        frame = frame.assign(y=np.where(y <= limit, np.nan, y), upper=np.maximum(y, limit))
    if how == "between":
        at, is_exact = np.searchsorted(grid, y), rng.random(y.size) < 0.4
        low, high = np.r_[np.nan, grid + discrete][at], np.r_[grid, np.nan][at]
        frame = frame.assign(y=np.where(is_exact, y, low), upper=np.where(is_exact, y, high))
    if how in ("weighted", "everything"):
        frame = frame.assign(weights=rng.integers(1, 4, y.size))
    if how in ("truncated", "everything"):
        entry = np.where(rng.random(y.size) < 0.5, grid[0], np.nan if how == "everything" else grid[0])
        frame = frame.assign(entry=entry)[~(frame["y"] <= entry)]
    return frame


def keywords(frame, by_name=False):
    given = {name: name if by_name else frame[name] for name in ("event", "upper", "weights", "entry") if name in frame}
    if "entry" in given:
        given["truncated"] = given.pop("entry"), None
    return given


def sample_frame(name, how, n=120, seed=0):
    family, rng = get_family(name).out_of(10), np.random.default_rng(seed)
    y = family.sample(rng, n, *WRAPPED.get(name, [p.example for p in family.parameters]))
    return recorded(np.asarray(y, dtype=float), how, rng, family.discrete)


def fit_frame(name, frame, **options):
    return mlecore.fit(get_family(name).out_of(10), frame["y"], **keywords(frame), **options)


@cache
def sample_fit(name, how, n=120, seed=0):
    return fit_frame(name, sample_frame(name, how, n, seed))


def regression_frame(name, how, n=150, seed=0):
    family, rng = get_regression(name).out_of(10), np.random.default_rng(seed)
    x, g = rng.uniform(0, 2, n), rng.choice(["a", "b"], n)
    centre, *others = family.to_centre(*WRAPPED.get(name, [p.example for p in family.parameters]))
    eta = family.link.forward(centre) + 0.4 * (x - 1) + 0.2 * (g == "b")
    y = np.asarray(family.sample(rng, n, *family.from_centre(family.link.inverse(eta), *others)), dtype=float)
    return recorded(y, how, rng, family.discrete).join(pd.DataFrame({"x": x, "g": g}))


def regress_frame(name, frame, formula="y ~ x", **options):
    trials = 10 if get_regression(name).needs_trials else None
    return mlecore.regress(formula, frame, name, trials=trials, **keywords(frame, by_name=True), **options)


def regression_fit(name, how, formula="y ~ x", **options):
    return regress_frame(name, regression_frame(name, how), formula, **options)


def repeated(frame):
    return frame.loc[frame.index.repeat(frame["weights"])].drop(columns="weights").reset_index(drop=True)
