"""mlecore.model beside iminuit and curve_fit from the same start, and the cost of its search.

python -m benchmarks.typed
"""

import json
import time
import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from iminuit import Minuit
from scipy import optimize, special
from threadpoolctl import threadpool_limits

import mlecore

ROWS = 50_000


@dataclass(frozen=True)
class Job:
    """A normal job has its `curve`, and its start ends with sigma."""

    name: str
    text: str
    frame: pd.DataFrame
    start: dict[str, float]
    nll: Callable[..., float]
    curve: Callable[..., np.ndarray] | None = None
    options: dict[str, str] = field(default_factory=dict)

    def ours(self, search: bool) -> float:
        start = None if search else self.start
        fit = mlecore.model(self.text, self.frame, start=start, search=search, trials=self.options.get("trials"))
        return fit.loglik + 0 * fit.se.sum()

    def minuit(self) -> float:
        search = Minuit(self.nll, *self.start.values())
        search.errordef = Minuit.LIKELIHOOD
        return -search.migrad().hesse().fval

    def curve_fit(self) -> None:
        optimize.curve_fit(self.curve, self.frame["x"].to_numpy(), self.frame["y"], [*self.start.values()][:-1])


def normal_job(
    name: str, text: str, curve: Callable[..., np.ndarray], truth: list[float], start: dict[str, float]
) -> Job:
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, ROWS)
    y = rng.normal(curve(x, *truth), 2)

    def nll(*values: float) -> float:
        residuals = y - curve(x, *values[:-1])
        return ROWS * np.log(abs(values[-1]) * np.sqrt(2 * np.pi)) + residuals @ residuals / (2 * values[-1] ** 2)

    return Job(name, f"y ~ normal(mu = {text})", pd.DataFrame({"x": x, "y": y}), start | {"sigma": 4}, nll, curve)


def jobs() -> Iterator[Job]:
    yield normal_job("Saturation", "a * x / (b + x)", lambda x, a, b: a * x / (b + x), [20, 2], {"a": 10, "b": 1})
    decay = {"a": 10, "b": 1, "c": 1.0}
    yield normal_job("Decay", "c + a * exp(-b * x)", lambda x, a, b, c: c + a * np.exp(-b * x), [20, 0.4, 5], decay)
    yield normal_job(
        "Logistic growth",
        "a / (1 + exp((m - x) / s))",
        lambda x, a, m, s: a / (1 + np.exp((m - x) / s)),
        [30, 6, 0.8],
        {"a": 20, "m": 5, "s": 1},
    )
    rng = np.random.default_rng(1)
    x = rng.integers(5, 100, ROWS).astype(float)
    eaten = rng.binomial(x.astype(int), 0.5 / (1 + 0.01 * x)).astype(float)
    ways = (special.gammaln(x + 1) - special.gammaln(eaten + 1) - special.gammaln(x - eaten + 1)).sum()

    def binomial(a: float, h: float) -> float:
        p = a / (1 + a * h * x)
        return np.nan_to_num(-ways - eaten @ np.log(p) - (x - eaten) @ np.log1p(-p), nan=1e12)

    text, frame = "y ~ binomial(p = a / (1 + a * h * x))", pd.DataFrame({"x": x, "y": eaten})
    yield Job("Functional response", text, frame, {"a": 0.3, "h": 0.01}, binomial, options={"trials": "x"})
    day = rng.uniform(1, 10, ROWS)
    titre = rng.gamma(20, 3.5 * day * np.exp(-0.17 * day) / 20)
    logs = np.log(titre).sum()

    def gamma(a: float, b: float, shape: float) -> float:
        rate = shape / (a * day * np.exp(-b * day))
        total = shape * np.log(rate).sum() - ROWS * special.gammaln(shape) + (shape - 1) * logs - rate @ titre
        return np.nan_to_num(-total, nan=1e12)

    text, frame = "y ~ gamma(rate = shape / (a * x * exp(-b * x)))", pd.DataFrame({"x": day, "y": titre})
    yield Job("Gamma titres", text, frame, {"a": 2, "b": 0.1, "shape": 10}, gamma)


def milliseconds(work: Callable[[], object]) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=9))


def first_calls() -> float:
    """The slowest typed reference case, with its derivatives still to be worked out."""
    seconds = []
    for case in json.loads((Path(__file__).parents[1] / "tests/cases/typed.json").read_text()):
        began = time.perf_counter()
        try:
            mlecore.model(case["formula"], case["data"], **case.get("options", {}))
        except mlecore.NotIdentifiedError:
            assert case["expect"]["status"] == "not_identified"
        seconds.append(time.perf_counter() - began)
    return 1000 * max(seconds)


def main() -> None:
    with threadpool_limits(1), np.errstate(all="ignore"):
        print(f"The slowest first call among the typed cases takes {first_calls():.0f} ms.\n")
        print("| Model | One climb, ms | iminuit ÷ one climb | curve_fit ÷ one climb | Search ÷ one climb |")
        print("|---|--:|--:|--:|--:|")
        for job in jobs():
            assert min(job.ours(False), job.ours(True)) > job.minuit() - 1e-3
            once, searched = (milliseconds(partial(job.ours, search)) for search in (False, True))
            curve = f"{milliseconds(job.curve_fit) / once:.1f}" if job.curve else ""
            print(
                f"| {job.name} | {once:.1f} | {milliseconds(job.minuit) / once:.1f} | {curve} | {searched / once:.1f} |"
            )


if __name__ == "__main__":
    main()
