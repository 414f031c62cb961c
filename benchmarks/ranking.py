"""Ranking every family on 100,000 values, beside a loop over SciPy's `fit` for the same families.

SciPy has no `fit` for a mixture, and is not charged for those, nor for families that were tried and did not join.
"""

import time
import warnings
from typing import Any

import numpy as np
from scipy import stats

from mlecore.inference.ranking import rank

N = 100_000
# SciPy's distributions, with the shifts that make them our families held fixed.
PEERS: dict[str, tuple[Any, dict[str, float]]] = {
    "gamma": (stats.gamma, {"floc": 0}),
    "weibull": (stats.weibull_min, {"floc": 0}),
    "beta": (stats.beta, {"floc": 0, "fscale": 1}),
    "student_t": (stats.t, {}),
    "cauchy": (stats.cauchy, {}),
    "logistic": (stats.logistic, {}),
    "normal": (stats.norm, {}),
    "exponential": (stats.expon, {"floc": 0}),
    "lognormal": (stats.lognorm, {"floc": 0}),
    "laplace": (stats.laplace, {}),
    "uniform": (stats.uniform, {}),
    "loglogistic": (stats.fisk, {"floc": 0}),
    "inverse_gamma": (stats.invgamma, {"floc": 0}),
    "generalized_pareto": (stats.genpareto, {"floc": 0}),
    "pareto": (stats.pareto, {"floc": 0}),
    "gev": (stats.genextreme, {}),
}
COUNT_PEERS = {"poisson": stats.poisson, "geometric": stats.geom, "negative_binomial": stats.nbinom}


def scipy_loglik(name: str, y: np.ndarray) -> float:
    if name in PEERS:
        peer, held = PEERS[name]
        return float(peer.logpdf(y, *peer.fit(y, **held)).sum())
    bounds = {"poisson": [(0, y.max())], "geometric": [(0, 1), (-1, -1)], "negative_binomial": [(1, 100), (0, 1)]}
    return -float(stats.fit(COUNT_PEERS[name], y, bounds[name]).nllf())


def main() -> None:
    rng = np.random.default_rng(0)
    samples = {
        "Gamma": rng.gamma(3, 2, N),
        "Normal": rng.normal(50, 10, N),
        "Heavy tails": rng.standard_t(3, N),
        "Proportions": rng.beta(2, 5, N),
        "Counts": rng.negative_binomial(3, 0.4, N).astype(float),
        "Two groups": rng.normal(np.where(rng.random(N) < 0.35, 20, 43), 3.5),
        "Losses": 1 + rng.pareto(1.3, N),
    }
    print(
        "| Values | Families | rank (ms) | SciPy (ms) | Times as fast | Most that SciPy's log-likelihood is higher by |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for title, y in samples.items():
        rank(y[:100])
        start = time.perf_counter()
        ranked = rank(y).ranked
        middle = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            shared = [name for name in ranked if name in PEERS | COUNT_PEERS]
            lead = max(scipy_loglik(name, y) - ranked[name].maximum.loglik for name in shared)
        ours, theirs = middle - start, time.perf_counter() - middle
        print(f"| {title} | {len(ranked)} | {1e3 * ours:.0f} | {1e3 * theirs:.0f} | {theirs / ours:.1f} | {lead:.0e} |")
    lives, stops = 10 * rng.weibull(1.5, N), rng.exponential(15, N)
    start = time.perf_counter()
    rank(np.minimum(lives, stops), event=lives < stops)
    print(f"\nWith {np.mean(lives > stops):.0%} of the values censored: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
