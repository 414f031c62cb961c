"""The models that the lesson on uncertainty works through. Each has one parameter in focus."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mlecore.inference.api import fit, regress
from mlecore.inference.fit import Fit
from mlecore.inference.replicates import Progress, silent
from mlecore.inference.simulation import Simulation, simulate
from mlecore.tables.datasets import DATASETS
from mlecore.tables.simulations import HEIGHTS_WEIGHTS


@dataclass(frozen=True, eq=False)
class Example:
    """`name` is the parameter in focus, and `null` a value of it worth testing.

    A simulated study has `usual_n` observations from `truth`, whose focus may be set within `truth_range`. In a
    regression, its predictor is spread evenly over `x_range`.
    """

    key: str
    title: str
    story: str
    family: str
    name: str
    label: str
    latex: str
    null: float
    truth: Mapping[str, float]
    truth_range: tuple[float, float]
    usual_n: int
    x_range: tuple[float, float] | None = None

    @property
    def symbol(self) -> str:
        return self.label.split()[-1]

    @property
    def symbols(self) -> list[str]:
        """Of every parameter. The lessons write a line as α + βx."""
        found = [parameter.symbol for parameter in self.fit.model.parameters]
        return ["α", "β", *found[2:]] if self.x_range else found

    @property
    def fit(self) -> Fit:
        return _fit(self)

    @property
    def index(self) -> int:
        return self.fit.index(self.name)

    @property
    def estimate(self) -> float:
        return float(self.fit.theta[self.index])

    @property
    def se(self) -> float:
        return float(self.fit.se[self.name])

    @property
    def methods(self) -> tuple[str, ...]:
        """The kinds of interval that it has."""
        exact = self.fit.solver.exact_intervals(self.fit.theta, 0.025) is not None
        return ("profile", "wald", "bootstrap", *["exact"] * exact)

    def study(self, value: float, n: int, replicates: int, seed: int, progress: Progress = silent) -> Simulation:
        """Repeat a study of `n` observations, with `value` as the truth of the parameter in focus."""
        rows: dict[str, Any] = {"n": n}
        if self.x_range:
            low, high = self.x_range
            rows = {"formula": "y ~ x", "data": {"x": low + (high - low) * (np.arange(n) + 0.5) / n}}
        truth = {**self.truth, self.name: value}
        return simulate(self.family, truth, replicates=replicates, seed=seed, progress=progress, **rows)


def observations(example: Example) -> pd.DataFrame:
    """Column y, and column x for a regression."""
    match example.key:
        case "poisson":
            return pd.DataFrame({"y": [0, 1, 0, 0, 2]})
        case "binomial":
            return pd.DataFrame({"y": [1] * 2 + [0] * 18})
        case "normal" | "sigma":
            return pd.DataFrame({"y": DATASETS["normal_sample"].load()["value"][:8].round(1)})
        case "gamma":
            return pd.DataFrame({"y": DATASETS["aircondit"].load()["hours"]})
        case "logistic":
            return pd.DataFrame({"y": [0] * 11 + [1, 0] + [1] * 11, "x": range(1, 25)})
    people = DATASETS["heights_weights"].load()
    shift = round(people["weight"].mean(), 2) if example.key == "centred" else 0
    return pd.DataFrame({"y": people["height"], "x": (people["weight"] - shift).round(2)})


@cache
def _fit(example: Example) -> Fit:
    rows = observations(example)
    return regress("y ~ x", rows, example.family) if example.x_range else fit(example.family, rows["y"])


_EIGHT = "These are eight values from a normal distribution."
_NORMAL = {"mu": 50.0, "sigma": 10.0}
_LINE = {"Intercept": HEIGHTS_WEIGHTS["Intercept"], "x": HEIGHTS_WEIGHTS["weight"], "sigma": HEIGHTS_WEIGHTS["sigma"]}
_ALL = (
    Example(
        "poisson", "Poisson, few counts", "Five imaginary plots hold 0, 1, 0, 0 and 2 orchids.",
        "poisson", "lambda", "mean count λ", r"\lambda", 1.5, {"lambda": 0.3}, (0.05, 50), 10,
    ),
    Example(
        "binomial", "Binomial, near 0", "Of 20 imaginary seeds, 2 come up.",
        "bernoulli", "p", "probability p", "p", 0.3, {"p": 0.1}, (0.01, 0.99), 20,
    ),
    Example("normal", "Normal mean", _EIGHT, "normal", "mu", "mean μ", r"\mu", 60, _NORMAL, (-1000, 1000), 8),
    Example(
        "sigma", "Normal σ", _EIGHT,
        "normal", "sigma", "standard deviation σ", r"\sigma", 18, _NORMAL, (0.01, 1000), 8,
    ),
    Example(
        "gamma", "Gamma shape", "A gamma distribution fits 12 gaps between a jet’s faults (Proschan, 1963).",
        "gamma", "shape", "shape α", r"\alpha", 1, {"shape": 2.0, "rate": 0.5}, (0.2, 50), 12,
    ),
    Example(
        "slope", "Regression slope", "A line is fitted to height against weight for 1,000 imaginary people.",
        "normal", "x", "slope β", r"\beta", 0.2, _LINE, (-10, 10), 8, (110, 180),
    ),
    Example(
        "logistic", "Logistic slope, strong effect", "In 24 made-up outcomes, x splits yes from no but for one pair.",
        "binomial", "x", "slope β", r"\beta", 0, {"Intercept": 0.0, "x": 1.5}, (-3, 3), 24, (-2, 2),
    ),
)  # fmt: skip
EXAMPLES = {example.key: example for example in _ALL}
CENTRED = replace(
    EXAMPLES["slope"],
    key="centred",
    title="Regression slope, x centred",
    story="A line is fitted to height against centred weight for 1,000 imaginary people.",
)
WITH_OTHERS = {
    e.key: e for e in (EXAMPLES["slope"], CENTRED, EXAMPLES["gamma"], EXAMPLES["normal"], EXAMPLES["logistic"])
}
"""Those in which refitting the other parameters is worth watching."""
