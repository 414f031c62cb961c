"""Raw input to estimates, standard errors and log-likelihood, beside the fastest peer; and profile intervals.

Times are the least processor time over several runs, on one thread. A peer counts only if it reaches the maximum.
Peers have two advantages: they are handed ready-made arrays where mlecore gets a formula and a DataFrame, and
scipy.stats is not charged for standard errors.

    python -m benchmarks.fits [WORD]     only the jobs whose name contains WORD
"""

import math
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import mlecore
from benchmarks.fit_peers import minos, regression_peers, sample_peers
from mlecore.families import FAMILIES, REGRESSIONS

Job = tuple[str, Callable[[], Any], dict[str, Callable[[], Any]]]

WITHOUT_CLOSED_FORM = ("negative_binomial", "gamma", "weibull", "beta", "student_t", "cauchy", "logistic")


def timed(call: Callable[[], Any], budget: float = 0.25) -> tuple[float, Any]:
    best, spent = math.inf, 0.0
    while spent < budget:
        start = time.process_time()
        result = call()
        elapsed = time.process_time() - start
        best, spent = min(best, elapsed), spent + elapsed
    return best, result


def sample(name: str, n: int) -> np.ndarray:
    family = FAMILIES[name]
    return family.sample(np.random.default_rng(n), n, *(parameter.example for parameter in family.parameters))


def table(name: str, n: int, k: int) -> tuple[str, pd.DataFrame]:
    rng, family = np.random.default_rng(n), REGRESSIONS[name]
    assert family.link
    X = rng.normal(size=(n, k))
    eta = 0.5 + X @ rng.uniform(-1, 1, k) / math.sqrt(k)
    frame = pd.DataFrame(X, columns=[f"x{j}" for j in range(k)])
    formula = f"y ~ {' + '.join(frame.columns)}"
    frame["y"] = family.sample(
        rng, n, *family.from_centre(family.link.inverse(eta), *(p.example for p in family.others))
    )
    return formula, frame


def figures(call: Callable[..., mlecore.Fit], *arguments: Any) -> float:
    fit = call(*arguments)
    assert fit.params.size == fit.se.size
    return fit.loglik


def intervals(call: Callable[..., mlecore.Fit], *arguments: Any) -> np.ndarray:
    return call(*arguments).confint(method="profile").to_numpy()


def fit_jobs() -> Iterator[Job]:
    for name in WITHOUT_CLOSED_FORM:
        for n in (100, 100_000):
            y = sample(name, n)
            yield f"{name}, n = {n:,}", partial(figures, mlecore.fit, name, y), sample_peers(name, y)
    for name in REGRESSIONS:
        for n, k in ((1000, 1), (100_000, 10)):
            formula, frame = table(name, n, k)
            ours = partial(figures, mlecore.regress, formula, frame, name)
            yield f"{name} regression, {n:,} × {k}", ours, regression_peers(name, frame)


def profile_jobs() -> Iterator[Job]:
    for name in WITHOUT_CLOSED_FORM:
        for n in (100, 10_000):
            fit = mlecore.fit(name, y := sample(name, n))
            yield f"profile, {name}, n = {n:,}", partial(intervals, mlecore.fit, name, y), {"iminuit": minos(fit)}
    for name in REGRESSIONS:
        formula, frame = table(name, 1000, 1)
        ours = partial(intervals, mlecore.regress, formula, frame, name)
        yield f"profile, {name} regression, 1,000 × 1", ours, {"iminuit": minos(mlecore.regress(formula, frame, name))}


def agree(ours: Any, theirs: Any) -> bool:
    """Log-likelihoods to 0.01, or finite interval ends to a twentieth of the interval."""
    if np.ndim(ours) == 0:
        return bool(abs(ours - theirs) < 0.01)
    return bool((~np.isfinite(ours) | (np.abs(ours - theirs) < 0.05 * np.diff(ours))).all())


def race(jobs: Iterator[Job], word: str) -> list[float]:
    ratios = []
    for name, call, peers in jobs:
        if word not in name:
            continue
        ours, answer = timed(call)
        results = {peer: timed(theirs) for peer, theirs in peers.items()}
        right = [(seconds, peer) for peer, (seconds, found) in results.items() if agree(answer, found)]
        if not right:
            print(f"| {name} | {1000 * ours:.2f} | none agreed | | |")
            continue
        seconds, peer = min(right)
        ratios.append(seconds / ours)
        print(f"| {name} | {1000 * ours:.2f} | {peer} | {1000 * seconds:.2f} | {seconds / ours:.1f} |", flush=True)
    return ratios


def cost(call: Callable[[], Any]) -> np.ndarray:
    """Seconds, and peak bytes allocated."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([timed(call)[0], peak])


def growth() -> None:
    print("\n| 1,000,000 rows against 100,000 | Time | Memory |\n|---|---:|---:|")
    for name in ("gamma", "weibull", "student_t"):
        small, large = (cost(partial(mlecore.fit, name, sample(name, n))) for n in (100_000, 1_000_000))
        print("| {} | {:.1f} | {:.1f} |".format(name, *large / small))
    for name in ("normal", "poisson", "binomial"):
        small, large = (cost(partial(mlecore.regress, *table(name, n, 10), name)) for n in (100_000, 1_000_000))
        print("| {} regression, 10 predictors | {:.1f} | {:.1f} |".format(name, *large / small))


def main(word: str = "") -> None:
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        print("| Job | mlecore (ms) | Fastest peer | Peer (ms) | Ratio |\n|---|---:|---|---:|---:|")
        fits, profiles = race(fit_jobs(), word), race(profile_jobs(), word)
        for label, ratios in (("fits", fits), ("profile intervals", profiles), ("all jobs", fits + profiles)):
            if ratios:
                print(f"| **Geometric mean, {label}** | | | | **{np.exp(np.log(ratios).mean()):.1f}** |")
        if word in "growth":
            growth()


if __name__ == "__main__":
    main(*sys.argv[1:])
