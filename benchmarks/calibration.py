"""How often the checks of a fit raise an alarm on samples from the true family."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

import mlecore
from mlecore.inference.adequacy import check_fit, extra_zeros

RNG = np.random.default_rng(0)
SIZES = (20, 200, 2000)

FITS: dict[str, Callable[[int], mlecore.Fit]] = {
    "Normal": lambda n: mlecore.fit("normal", RNG.normal(5, 2, n)),
    "Gamma": lambda n: mlecore.fit("gamma", RNG.gamma(2, 3, n)),
    "Uniform": lambda n: mlecore.fit("uniform", RNG.random(n)),
    "Poisson": lambda n: mlecore.fit("poisson", RNG.poisson(2, n)),
    "Negative binomial": lambda n: mlecore.fit("negative_binomial", RNG.negative_binomial(2, 0.3, n)),
    "Normal, rounded to steps of σ": lambda n: mlecore.fit("normal", RNG.normal(50, 1, n).round()),
    "Lognormal, rounded": lambda n: mlecore.fit("lognormal", RNG.lognormal(2, 0.5, n).round().clip(1)),
    "Exponential, rounded": lambda n: mlecore.fit("exponential", RNG.exponential(5, n).round()),
}
SLOWER_FITS: dict[str, Callable[[int], mlecore.Fit]] = {
    "Student t": lambda n: mlecore.fit("student_t", RNG.standard_t(4, n)),
    "Binomial, trials by row": lambda n: mlecore.fit(
        "binomial", RNG.binomial(trials := RNG.integers(3, 20, n), 0.3), trials=trials
    ),
    "Exponential, truncated": lambda n: mlecore.fit("exponential", 2 + RNG.exponential(3, n), truncated=(2, None)),
    "Zero-inflated Poisson": lambda n: mlecore.fit("zero_inflated(poisson)", RNG.poisson(3 * (RNG.random(n) > 0.3))),
    "Normal mixture": lambda n: mlecore.fit("mixture(normal, normal)", RNG.normal(4 * (RNG.random(n) > 0.4))),
}


def counts(family: str, mean: float, slope: float) -> Callable[[int], mlecore.Fit]:
    def fit(n: int) -> mlecore.Fit:
        x, frailty = RNG.normal(size=n), 1 if family == "poisson" else RNG.gamma(2, 0.5, n)
        y = RNG.poisson(mean * np.exp(slope * x) * frailty)
        return mlecore.regress("y ~ x", pd.DataFrame({"x": x, "y": y}), family) if slope else mlecore.fit(family, y)

    return fit


def rate(fit: Callable[[int], mlecore.Fit], n: int, alarm: Callable[[mlecore.Fit, int], bool], samples: int) -> str:
    alarms = []
    for seed in range(samples):
        with suppress(mlecore.LikelihoodError):
            alarms.append(alarm(fit(n), seed))
    return f"{np.mean(alarms):.1%}"


def is_rejected(fit: mlecore.Fit, seed: int) -> bool:
    """With the fewest replicates, which lowers the test's power but leaves its level as it is."""
    return check_fit(fit, seed=seed, seconds=0).is_rejected


def main(samples: int = 300) -> None:
    header = f"| {' | '.join(f'n = {n:,}' for n in SIZES)} |\n|---|--:|--:|--:|"
    print(f"| `check_fit` rejects, of {samples} {header}")
    for title, fit in FITS.items():
        print(f"| {title} | {' | '.join(rate(fit, n, is_rejected, samples) for n in SIZES)} |", flush=True)
    for title, fit in SLOWER_FITS.items():
        print(f"| {title} | | {rate(fit, 200, is_rejected, samples // 2)} | |", flush=True)
    print(f"\n| `extra_zeros` fires, of {2 * samples} {header}")
    for family in ("poisson", "negative_binomial"):
        for mean, slope in [(0.5, 0), (4, 0), (1.5, 0.5)]:
            fit = counts(family, mean, slope)
            rates = (rate(fit, n, lambda fit, _: bool(extra_zeros(fit)), 2 * samples) for n in SIZES)
            print(f"| {family}, mean {mean}{', regression' * bool(slope)} | {' | '.join(rates)} |", flush=True)
    print("\n| 500,000 values | CPU time (s) | Replicates |\n|---|--:|--:|")
    for title, fit in (FITS | SLOWER_FITS).items():
        found, start = fit(500_000), time.process_time()
        replicates = check_fit(found).replicates
        print(f"| {title} | {time.process_time() - start:.1f} | {replicates} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
