"""How often a fit ends on the brute-force top.

python -m benchmarks.peaks [SEEDS [FIRST_SEED]]
"""

import sys
import time

import numpy as np

import mlecore
from benchmarks.peak_problems import KINDS


def main(seeds: int = 30, first: int = 0) -> None:
    print("| Kind | Problems | On the top | Missed with a note or an error | Missed in silence | Median, ms |")
    print("|---|--:|--:|--:|--:|--:|")
    for kind in KINDS:
        counts, seconds = [0, 0, 0], []
        for seed in range(first, first + seeds):
            problem, began = kind(np.random.default_rng(seed)), time.perf_counter()
            try:
                fit = problem.fit()
            except mlecore.LikelihoodError:
                fit = None
            seconds.append(time.perf_counter() - began)
            with np.errstate(all="ignore"):
                is_top = fit and fit.loglik > problem.top() - 1e-3
            counts[0 if is_top else 1 if not fit or any("peak" in note for note in fit.notes) else 2] += 1
        figures = " | ".join(map(str, [seeds, *counts, round(1000 * np.median(seconds))]))
        print(f"| {kind.__name__.replace('_', ' ')} | {figures} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
