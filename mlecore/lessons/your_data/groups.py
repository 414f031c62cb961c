"""One family fitted to each group of a column, and a test of whether the groups differ."""

from dataclasses import dataclass, replace

import pandas as pd
from scipy.special import chdtrc

import mlecore
from mlecore.errors import DataError, LikelihoodError
from mlecore.families import Family
from mlecore.families.mixture import Mixture
from mlecore.inference.fit import Fit
from mlecore.lessons.your_data.hints import levels_of
from mlecore.lessons.your_data.rows import Condition, Rows
from mlecore.models.variables import level_name

MOST_GROUPS = 12


@dataclass(frozen=True)
class Groups:
    """`pvalue` is for one distribution in them all, where the χ² rule holds."""

    fits: dict[str, Fit]
    pvalue: float | None


def fit_column(frame: pd.DataFrame, name: str, family: Family, trials: int | None, rows: Rows) -> Fit:
    frame, keywords = rows.as_arrays(frame, name)
    return mlecore.fit(family, frame[name], trials=trials if family.needs_trials else None, **keywords)


def by_group(frame: pd.DataFrame, name: str, by: str, family: Family, trials: int | None, rows: Rows) -> Groups:
    if not (levels := levels_of(rows.chosen(frame)[by], MOST_GROUPS)):
        raise DataError(f"In these rows {by} does not have from 2 to {MOST_GROUPS} groups. Choose another column.")
    fits = {}
    for level in levels:
        condition = Condition(by, "is", level)
        try:
            within = replace(rows, conditions=(*rows.conditions, condition))
            fits[level_name(level)] = fit_column(frame, name, family, trials, within)
        except LikelihoodError as error:
            raise type(error)(f"Where {condition}: {error}", error.topic) from None
    pooled = fit_column(frame[frame[by].notna()], name, family, trials, rows)
    if pooled.status != "ok" or isinstance(family, Mixture) or rows.cluster:
        return Groups(fits, None)
    gain = sum(fit.loglik for fit in fits.values()) - pooled.loglik
    return Groups(fits, float(chdtrc((len(fits) - 1) * pooled.theta.size, max(2 * gain, 0))))
