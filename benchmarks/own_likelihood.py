"""mlecore.mle beside iminuit, to estimates and standard errors. Run: python -m benchmarks.own_likelihood"""

import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from iminuit import Minuit
from scipy.special import gammaln

import mlecore

Job = tuple[Callable[..., Any], dict[str, float], dict[str, Any]]


def jobs(n: int) -> dict[str, Job]:
    rng = np.random.default_rng(0)
    x, waits = rng.normal(144, 18, n), rng.gamma(3, 2, n)
    y = rng.normal(39 + 0.2 * x, 2.4)

    def normal(mu: Any, sigma: float) -> float:
        return n * np.log(sigma) + np.sum((y - mu) ** 2) / (2 * sigma**2)

    def line(a: float, b: float, sigma: float) -> float:
        return normal(a + b * x, sigma)

    def gamma(shape: float, rate: float) -> float:
        return -np.sum(shape * np.log(rate) - gammaln(shape) + (shape - 1) * np.log(waits) - rate * waits)

    return {
        "Normal from (0, 1)": (normal, {"mu": 0, "sigma": 1}, {"sigma": (0, None)}),
        "Line from (10, 0, 1)": (line, {"a": 10, "b": 0, "sigma": 1}, {"sigma": (0, None)}),
        "Gamma from (1, 1)": (gamma, {"shape": 1, "rate": 1}, {"shape": (0, None), "rate": (0, None)}),
    }


def minuit(nll: Callable[..., Any], start: dict[str, float], bounds: dict[str, Any]) -> float:
    search = Minuit(nll, **start)
    search.errordef = Minuit.LIKELIHOOD
    for name, ends in bounds.items():
        search.limits[name] = ends
    with np.errstate(all="ignore"):
        return -search.migrad().hesse().fval


def milliseconds(fit: Callable[..., Any], job: Job) -> float:
    return 1000 * min(timeit.repeat(lambda: fit(*job), number=1, repeat=7))


def main() -> None:
    once = partial(mlecore.mle, search=False)
    print("| Likelihood | n | mlecore, ms | iminuit, ms | iminuit ÷ mlecore | iminuit's log L is lower by |")
    print("|---|--:|--:|--:|--:|--:|")
    for n in (100, 100_000):
        for name, job in jobs(n).items():
            ours, theirs = milliseconds(once, job), milliseconds(minuit, job)
            short = once(*job).loglik - minuit(*job)
            print(f"| {name} | {n:,} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} | {short:.1g} |")


if __name__ == "__main__":
    main()
