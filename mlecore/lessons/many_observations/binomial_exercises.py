"""Three exercises on one binomial sample: a likelihood, a grid of them, and what the best one means."""

import math
from typing import Any

import numpy as np

import mlecore
from mlecore.charts.picture import Picture, Series
from mlecore.formatting import from_log, number
from mlecore.practice.exercise import Sheet, between, sample
from mlecore.practice.prediction import Prediction, compared
from mlecore.practice.problem import Mistake
from mlecore.practice.typed import Number
from mlecore.practice.working import DROPPED, LOG_FOR_PLAIN, SUM_FOR_PRODUCT, shown, tex

sheet = Sheet()

_TRIALS = 10
_COUNTS = sample([2, 2, 0, 0, 3, 1, 3, 3, 4, 3], "binomial", 0.28, trials=_TRIALS)
_GRID = np.arange(101) / 100


def _loglik(y: Any, p: Any) -> Any:
    return mlecore.loglik("binomial", np.atleast_1d(y), {"p": p}, trials=_TRIALS)


def _setting(y: Any) -> str:
    return f"Ten trays each hold N = {_TRIALS} seeds. The numbers that sprout are {shown(y)}."


def _totals(y: Any) -> tuple[int, int]:
    return int(y.sum()), int(_TRIALS * len(y) - y.sum())


@sheet.add("trays", "Trays: one p", y=_COUNTS, p=between(0.3, 0.15, 0.4, 0.05))
def trays(y: Any, p: float) -> Number:
    answer, (hits, misses) = math.exp(_loglik(y, p)), _totals(y)
    ways = [math.comb(_TRIALS, int(count)) for count in y]
    return Number(
        question=f"{_setting(y)} Under a binomial model, what is the likelihood of p = {p:g}? You can type "
        "`choose(10, 2)` for a binomial coefficient, the number of ways to pick 2 seeds from 10.",
        answer=answer,
        mistakes=[
            Mistake("sum", sum(math.exp(_loglik(count, p)) for count in y), SUM_FOR_PRODUCT),
            Mistake("constant", answer / math.prod(ways), f"The binomial coefficients are missing. {DROPPED}"),
            Mistake(
                "failures",
                math.exp(_loglik(y, 1 - p)),
                "That is what swapping p and 1 − p gives. Sprouting has the chance p.",
            ),
            Mistake(
                "pooled",
                math.exp(mlecore.loglik("binomial", [hits], {"p": p}, trials=hits + misses)),
                f"That is the probability of {hits} in all, however they fall among the trays. It peaks at the same p, "
                "but you saw each tray’s own count.",
            ),
            Mistake("log", math.log(answer), LOG_FOR_PLAIN),
        ],
        hints=[
            r"One tray’s probability is $\binom{N}{y} p^y (1 - p)^{N - y}$. Multiply all ten.",
            f"The powers collect into {hits} of p and {misses} of 1 − p. The coefficients are {shown(ways)}.",
        ],
        solution=f"The coefficients multiply to {math.prod(ways):,}. With {hits} successes and {misses} failures, "
        rf"the likelihood is ${tex(math.prod(ways))} \times {p:g}^{{{hits}}} \times {1 - p:g}^{{{misses}}} = "
        f"{tex(answer)}$",
    )


@sheet.add("trays_grid", "Trays: a grid", y=_COUNTS)
def trays_grid(y: Any) -> Number:
    heights, (hits, misses) = _loglik(y, _GRID), _totals(y)
    best = int(heights.argmax())
    around = ", ".join(f"{from_log(heights[i], 4)} at p = {_GRID[i]:g}" for i in (best - 1, best, best + 1))
    return Number(
        question=f"{_setting(y)} Of the grid p = 0, 0.01, 0.02, …, 1, which p has the highest binomial likelihood?",
        answer=_GRID[best],
        mistakes=[
            Mistake("mean", y.mean(), "That is the mean count in a tray. p is the chance for *one seed*."),
            Mistake("failures", misses / (hits + misses), "That is the chance that a seed does *not* sprout."),
            Mistake("odds", hits / misses, "Those are the odds: successes ÷ failures. p is a share of all the seeds."),
            Mistake(
                "height", math.exp(heights[best]), "That is the highest likelihood. Give the p at which it occurs."
            ),
        ],
        picture=Picture(
            "The likelihood at all 101 values",
            "chance of sprouting p",
            "likelihood",
            [
                Series("Grid", "data", _GRID, np.exp(heights), "dots"),
                Series("Best p", "maximum", _GRID[best], shape="vertical"),
            ],
        ),
        hints=[
            rf"Only the factor $p^{{{hits}}} (1 - p)^{{{misses}}}$ changes with p. Compare it at a few values.",
            "Start near the share of all the seeds that sprouted.",
        ],
        solution=f"The likelihood is {around}. "
        f"The winner is the share that sprouted, {hits} of {hits + misses}, which happens to lie "
        "on the grid.",
    )


@sheet.add("trays_mean", "Trays: N × p", y=_COUNTS)
def trays_mean(y: Any) -> Prediction:
    heights, (hits, _) = _loglik(y, _GRID), _totals(y)
    best = _GRID[heights.argmax()]
    both = "Work out both figures: p from all the seeds together, and the mean from the ten counts."
    return Prediction(
        question=f"{_setting(y)} Take the p with the highest likelihood, and work out N × p, the count that it "
        "expects in a tray. How does that compare with the sample mean?",
        options={
            "It is smaller": both,
            "They are equal": "",
            "It is larger": both,
        },
        answer=compared(_TRIALS * best, y.mean()),
        picture=Picture(
            "The likelihood, against the count that each p expects",
            "N × p",
            "likelihood",
            [
                Series("Likelihood", "maximum", _TRIALS * _GRID, np.exp(heights)),
                Series("Sample mean", "data", y.mean(), shape="vertical"),
            ],
        ),
        hints=[
            "The best p is the share of all the seeds that sprouted.",
            f"Both figures start from the same total, {hits}.",
        ],
        solution=f"N × p = {_TRIALS} × {best:g} = {number(_TRIALS * best)}, and the sample mean is {hits} ÷ {len(y)} "
        f"= {number(y.mean())}. The fitted binomial has the same mean as the data.",
    )
