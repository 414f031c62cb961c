"""10,000 replicate fits at n = 50, against a loop over the quickest call that scipy or statsmodels has for each.

Both sides are handed the same samples. We also find every standard error and log-likelihood, and the loops only the
estimates. A slow loop is timed on its first samples and scaled up. The last column adds the time to draw the samples.
"""

import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy import stats

import mlecore
from mlecore.models.batch import maximise_each

REPLICATES, N = 10_000, 50
X = np.linspace(0, 2, N)
DESIGN, ONES = np.c_[np.ones(N), X], np.ones((N, 1))
SECONDS_PER_LOOP = 3.0


def gamma(y: np.ndarray) -> tuple[float, float]:
    shape, _, scale = stats.gamma.fit(y, floc=0)
    return shape, 1 / scale


Case = tuple[str, dict[str, float], dict[str, Any], str, Callable[[np.ndarray], Any]]
CASES: dict[str, Case] = {
    "Normal": ("normal", {"mu": 50, "sigma": 10}, {"n": N}, "scipy norm.fit", stats.norm.fit),
    "Poisson": (
        "poisson",
        {"lambda": 3.5},
        {"n": N},
        "statsmodels Poisson",
        lambda y: np.exp(sm.Poisson(y, ONES, check_rank=False).fit(disp=0, skip_hessian=True).params),
    ),
    "Gamma": ("gamma", {"shape": 3, "rate": 0.5}, {"n": N}, "scipy gamma.fit", gamma),
    "Weibull": (
        "weibull",
        {"shape": 1.5, "scale": 10},
        {"n": N},
        "scipy weibull_min.fit",
        lambda y: stats.weibull_min.fit(y, floc=0)[::2],
    ),
    "Poisson regression": (
        "poisson",
        {"Intercept": 0.5, "x": 0.6},
        {"formula": "y ~ x", "data": {"x": X}},
        "statsmodels Poisson",
        lambda y: sm.Poisson(y, DESIGN, check_rank=False).fit(disp=0, skip_hessian=True).params,
    ),
}


def median_time(work: Callable[[], Any]) -> float:
    return float(np.median(timeit.repeat(work, number=1, repeat=7)))


def row(title: str, case: Case) -> str:
    family, truth, design, peer, fit_one = case
    simulation = mlecore.simulate(family, truth, replicates=REPLICATES, **design)
    blocks = [y for _, y in simulation.draws.blocks()]
    ours = median_time(lambda: [maximise_each(simulation.model, y, simulation.draws.theta) for y in blocks])
    whole = median_time(lambda: mlecore.simulate(family, truth, replicates=REPLICATES, **design))
    fit_one(blocks[0][0])
    theirs, samples = [], np.vstack(blocks)
    start = time.perf_counter()
    for y in samples:
        theirs.append(fit_one(y))
        if time.perf_counter() - start > SECONDS_PER_LOOP:
            break
    count = len(theirs)
    loop = (time.perf_counter() - start) * REPLICATES / count
    gap = np.max(np.abs(simulation.estimates.to_numpy()[:count] - theirs) / simulation.se.to_numpy()[:count])
    cells = [f"{1e3 * ours:.1f}", f"{1e3 * loop:,.0f}", f"{loop / ours:.0f}", f"{gap:.0e}", f"{1e3 * whole:.1f}"]
    return f"| {title} | {peer} ({count:,} timed) | {' | '.join(cells)} |"


def main() -> None:
    print("| Model | Loop over | mlecore (ms) | Loop (ms) | Times as fast | Largest gap (SEs) | With drawing (ms) |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for title, case in CASES.items():
        print(row(title, case))


if __name__ == "__main__":
    main()
