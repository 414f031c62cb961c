"""The small data sets on which the first four lessons open, in which every observation can be seen to count."""

import math

import pandas as pd

from mlecore.inference.fit import Fit
from mlecore.tables.datasets import DATASETS

PLAUSIBLE_RATIO = 7
"""A round number for beginners. The usual 95% profile interval ends at a ratio of 6.83."""

ONE_PLOT = 3
THREE_PLOTS = (3, 2, 5)
FORTY_PLOTS = (*THREE_PLOTS, *map(int, "4263512473324061534253472634145238324"))
"""Made up, to look like Poisson counts."""

TEN_SPEEDS = (850, 740, 900, 1070, 930, 850, 950, 980, 980, 880)
"""Michelson's first ten, in km/s above SPEED_BASE."""
SPEED_BASE = 299_000
SPEED_IN_AIR = 299_700
"""Michelson's figures are for air, in which light is about 90 km/s slower than its 299,792 in a vacuum."""

CAR_COLUMNS = ("speed, mph", "stopping distance, feet")
LABELS = {"counts": "seedlings", "plots": "seedlings", "light": f"speed, km/s above {SPEED_BASE:,}"}


def ten_cars() -> pd.DataFrame:
    """Every fifth of Ezekiel's fifty, from the second."""
    return DATASETS["cars"].load().iloc[1::5].set_axis(list(CAR_COLUMNS), axis=1).reset_index(drop=True)


def plausible(fit: Fit, name: str) -> tuple[float, float]:
    """The values that the best one beats by a likelihood ratio of at most PLAUSIBLE_RATIO."""
    return fit.profile(name).interval(math.erf(math.sqrt(math.log(PLAUSIBLE_RATIO))))
