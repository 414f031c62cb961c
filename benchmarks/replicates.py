"""10,000 replicate fits at n = 50, against a loop over the quickest call that scipy or statsmodels has for each.

Our time includes drawing the samples and finding every standard error and log-likelihood. The loops are handed their
samples and find only the estimates. A slow loop is timed on its first samples and scaled up.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy import stats

import mlecore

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


def main() -> None:
    print(
        "| Model | mlecore (ms) | Loop over | Loop (ms) | Samples looped | Times as fast | Largest difference (SEs) |"
    )
    print("|---|--:|---|--:|--:|--:|--:|")
    for title, (family, truth, design, peer, fit_one) in CASES.items():
        times = []
        for _ in range(5):
            start = time.perf_counter()
            simulation = mlecore.simulate(family, truth, replicates=REPLICATES, **design)
            times.append(time.perf_counter() - start)
        ours, samples = float(np.median(times)), simulation.samples()
        fit_one(samples[0])
        theirs, start = [], time.perf_counter()
        for y in samples:
            theirs.append(fit_one(y))
            if time.perf_counter() - start > SECONDS_PER_LOOP:
                break
        count = len(theirs)
        loop = (time.perf_counter() - start) * REPLICATES / count
        gap = np.max(np.abs(simulation.estimates.to_numpy()[:count] - theirs) / simulation.se.to_numpy()[:count])
        print(
            f"| {title} | {1e3 * ours:.1f} | {peer} | {1e3 * loop:,.0f} | {count:,} | {loop / ours:.0f} | {gap:.0e} |"
        )


if __name__ == "__main__":
    main()
