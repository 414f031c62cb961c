"""The repeated-sampling experiments of the lesson on uncertainty. Each keeps only a small summary of its samples."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import ndtr

from mlecore.inference.hypotheses import expected_se
from mlecore.inference.replicates import Progress, part, silent
from mlecore.inference.simulation import RESAMPLES, Coverage, Simulation, simulate
from mlecore.lessons.uncertainty.examples import Example
from mlecore.lessons.uncertainty.sections import between_levels, multiplier

MOST_SAMPLES = 10_000
MOST_N = 200
PERCENTS = np.arange(50, 100)
AT_95 = 45
SIZES = (10, 20, 40, 80, 160)
SMALL_SIZES = np.arange(2, 21)
FIRST_SMALL_SIZE = 5
VARIANCE = 100.0
VARIANCE_EDGES = np.linspace(0, 400, 41)
RATIOS = np.arange(1, 9)
FIRST_RATIO = 4
COUNTS_MEAN, COUNTS_N = 4.0, 40
RUNGS = 30
"""How many samples a ladder of intervals shows."""

_MOST_BOOTSTRAPPED = 300


@dataclass(frozen=True)
class Spread:
    """The estimates from samples of `n`. `mean` and `sd` are over those that have a maximum.

    The histogram's bins start at `lefts`, and hold `shares` of all the samples, of which `edge_shares` are on an edge.
    """

    n: int
    mean: float
    sd: float
    mean_error: float
    theory: float
    edge: int
    none: int
    beyond: int
    width: float
    lefts: np.ndarray
    shares: np.ndarray
    edge_shares: np.ndarray


@dataclass(frozen=True)
class Shrinkage:
    """A spread for each of SIZES, binned between `low` and `high`."""

    truth: float
    samples: int
    low: float
    high: float
    spreads: list[Spread]


def shrinkage(example: Example, truth: float, samples: int, seed: int, progress: Progress = silent) -> Shrinkage:
    marks = np.cumsum([0, *SIZES]) / sum(SIZES)
    spreads, window = [], None
    for n, (start, stop) in zip(SIZES, pairwise(marks), strict=True):
        study = example.study(truth, n, samples, seed, part(progress, start, stop))
        estimates = study.estimates[example.name].to_numpy()
        theory = expected_se(study.model, study.draws.theta, example.index)
        if window is None:
            reach = np.nanquantile(estimates, [0.002, 0.998]) - truth
            window = truth + theory * np.clip(reach / theory + [-0.5, 0.5], [-6, 3.6], [-3.6, 7])
        spreads.append(_spread(study, estimates, theory, *window))
    assert window is not None
    return Shrinkage(truth, samples, window[0], window[1], spreads)


def _spread(study: Simulation, estimates: np.ndarray, theory: float, low: float, high: float) -> Spread:
    n, width, origin = study.model.n, theory / 3, low
    if study.model.family.discrete and len(study.truth) == 1:
        # These estimates are whole totals over n, and each bin must hold equally many of the possible ones.
        width = max(1, round(width * n)) / n
        origin = -0.5 / n + width * math.floor((low + 0.5 / n) / width)
    edges = origin + width * np.arange(math.ceil((high - origin) / width) + 1)
    found, counts = estimates[~np.isnan(estimates)], study.counts
    binned, on_edge = (np.histogram(values, edges)[0] for values in (found, estimates[study.status == "boundary"]))
    used, sd = binned > 0, float(found.std(ddof=1))
    return Spread(
        n,
        float(found.mean()),
        sd,
        sd / math.sqrt(found.size),
        theory,
        counts["boundary"],
        counts["no maximum"],
        int(found.size - binned.sum()),
        width,
        edges[:-1][used],
        binned[used] / estimates.size,
        on_edge[used] / estimates.size,
    )


@dataclass(frozen=True)
class Divisors:
    """Estimates of VARIANCE. The axes are the divisor (n, then n − 1), SMALL_SIZES, and the bins of VARIANCE_EDGES."""

    means: np.ndarray
    errors: np.ndarray
    root_means: np.ndarray
    shares: np.ndarray


def seed_for(n: int, seed: int) -> int:
    """With one seed every size would reuse the same values, and their errors would line up like a bias."""
    return 100 * seed + n


def divisors(samples: int, seed: int, progress: Progress = silent) -> Divisors:
    summaries = []
    for n in SMALL_SIZES.tolist():
        truth = {"mu": 50, "sigma": math.sqrt(VARIANCE)}
        study = simulate("normal", truth, n=n, replicates=samples, seed=seed_for(n, seed))
        both = np.outer([1, n / (n - 1)], study.estimates["sigma"] ** 2)
        shares = [np.histogram(variances, VARIANCE_EDGES)[0] / samples for variances in both]
        summaries.append((both.mean(1), both.std(1, ddof=1) / math.sqrt(samples), np.sqrt(both).mean(1), shares))
        progress(n / SMALL_SIZES[-1])
    return Divisors(*(np.stack(column, 1) for column in zip(*summaries, strict=True)))


@dataclass(frozen=True)
class Coverages:
    """Each method's coverage at each of PERCENTS."""

    counts: dict[str, int]
    methods: dict[str, Coverage]

    @property
    def short(self) -> list[str]:
        """The methods whose 95% intervals fall short by more than two Monte Carlo errors."""
        return [method for method, c in self.methods.items() if c.share[AT_95] + 2 * c.error[AT_95] < 0.95]


def coverages(
    example: Example, truth: float, n: int, samples: int, seed: int, progress: Progress = silent
) -> Coverages:
    # Each bootstrap interval costs RESAMPLES more fits, so only the first samples get one.
    few = min(samples, _MOST_BOOTSTRAPPED)
    methods = example.methods
    costs = [samples, *(few * RESAMPLES if method == "bootstrap" else samples for method in methods)]
    marks = np.cumsum([0, *costs]) / sum(costs)
    first, *stages = (part(progress, start, stop) for start, stop in pairwise(marks))
    study = example.study(truth, n, samples, seed, first)
    found = {
        method: study.coverage(
            example.name, PERCENTS / 100, method, first=few if method == "bootstrap" else None, progress=stage
        )
        for method, stage in zip(methods, stages, strict=True)
    }
    return Coverages(study.counts, found)


@dataclass(frozen=True)
class Ladder:
    """The first RUNGS samples. `ends` is indexed by PERCENTS, sample and end, and is NaN where there is no interval."""

    estimates: np.ndarray
    ends: np.ndarray


def ladder(example: Example, truth: float, n: int, seed: int, method: str, progress: Progress = silent) -> Ladder:
    study = example.study(truth, n, RUNGS, seed)
    estimates, levels = study.estimates[example.name].to_numpy(), PERCENTS / 100

    def ends_at(levels: np.ndarray) -> np.ndarray:
        return study.intervals(example.name, levels, method, progress=progress).swapaxes(0, 1)

    if method != "profile":
        return Ladder(estimates, ends_at(levels))
    ends = between_levels(lambda few: np.nan_to_num(ends_at(few)), np.array([0.5, 0.8, 0.95, 0.99]), levels)
    return Ladder(estimates, np.where(np.isnan(estimates)[:, None], np.nan, ends))


@dataclass(frozen=True)
class WrongModel:
    """Counts whose variance is each of RATIOS times their mean, fitted as Poisson and then as negative binomial.

    `shares` and `errors` are the coverage of Wald intervals for the mean, by model, ratio and PERCENTS. `estimates` and
    `se` are those of the first RUNGS samples, by model and ratio.
    """

    shares: np.ndarray
    errors: np.ndarray
    estimates: np.ndarray
    se: np.ndarray


COUNT_MODELS = {"poisson": "lambda", "negative_binomial": "mu"}


def wrong_model(samples: int, seed: int, progress: Progress = silent) -> WrongModel:
    rows: list[tuple[Any, ...]] = []
    for family, name in COUNT_MODELS.items():
        for ratio in RATIOS:
            truth = {"mu": COUNTS_MEAN, "size": COUNTS_MEAN / (ratio - 1) if ratio > 1 else math.inf}
            stage = part(progress, *(np.array([0, 1]) + len(rows)) / (2 * RATIOS.size))
            study = simulate(
                "negative_binomial", truth, n=COUNTS_N, fit_as=family, replicates=samples, seed=seed, progress=stage
            )
            found = study.coverage(name, PERCENTS / 100, "wald", truth=COUNTS_MEAN)
            rows.append((found.share, found.error, study.estimates[name][:RUNGS], study.se[name][:RUNGS]))
    return WrongModel(*(np.reshape(column, (2, RATIOS.size, -1)) for column in zip(*rows, strict=True)))


def poisson_coverage(ratio: float, level: float = 0.95) -> float:
    """In large samples, when the Poisson standard error is too small by a factor of √ratio."""
    return float(2 * ndtr(multiplier(level) / math.sqrt(ratio)) - 1)
