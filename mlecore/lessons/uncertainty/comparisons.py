"""What a log-likelihood can be compared with: those of simulated data, and that of a model of log y."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mlecore.inference.api import fit
from mlecore.inference.fit import Fit
from mlecore.inference.replicates import Progress, silent
from mlecore.inference.simulation import simulate
from mlecore.tables.datasets import DATASETS

SAMPLES = 2000
PERCENTILES = np.arange(2, 100, 2)

#: A data set, its column, and the family fitted to it.
CHECKS = {
    "normal_sample": ("value", "normal"),
    "horse_kicks": ("deaths", "poisson"),
    "discoveries": ("count", "poisson"),
    "newcomb": ("time", "normal"),
}
#: Data sets of positive measurements, and their columns.
POSITIVE = {"normal_sample": "value", "rivers": "length", "trees": "volume"}


def values(data: str, column: str) -> np.ndarray:
    return np.asarray(DATASETS[data].load()[column], dtype=float)


@cache
def fit_of(data: str, column: str, family: str) -> Fit:
    return fit(family, values(data, column))


@dataclass(frozen=True)
class Company:
    """The maximum log-likelihoods of data simulated from a fit, in order, and the sample at each of PERCENTILES."""

    logliks: np.ndarray
    samples: np.ndarray
    lower: int
    """How many of them are below the real one."""

    @property
    def typical(self) -> bool:
        return 0.025 < self.lower / self.logliks.size < 0.975

    @property
    def shown(self) -> np.ndarray:
        return self.logliks[_ranks(self.logliks.size)]


def company(data: str, seed: int, progress: Progress = silent) -> Company:
    real = fit_of(data, *CHECKS[data])
    study = simulate(real, replicates=SAMPLES, seed=seed, progress=progress)
    order = np.argsort(study.loglik)
    return Company(
        study.loglik[order], study.samples()[order[_ranks(SAMPLES)]], int(np.sum(study.loglik < real.loglik))
    )


def _ranks(count: int) -> np.ndarray:
    return PERCENTILES * count // 100


@dataclass(frozen=True)
class Transformed:
    """Normal models of y and of log y, and the second one restated as a model of y."""

    y: np.ndarray
    plain: Fit
    logged: Fit
    restated: Fit

    @property
    def total_log(self) -> float:
        return float(np.log(self.y).sum())

    @property
    def tipping_units(self) -> float:
        """The factor by which y must be multiplied for the two AICs, as printed, to tie."""
        return float(np.exp((self.logged.aic - self.plain.aic) / (2 * self.y.size)))


@cache
def transformed(data: str) -> Transformed:
    y = values(data, POSITIVE[data])
    return Transformed(y, fit("normal", y), fit("normal", np.log(y)), fit("lognormal", y))
