"""A fit's figures as one table, for showing and for download."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from mlecore.inference.comparison import affordable_refits
from mlecore.inference.fit import Fit
from mlecore.inference.least_squares import least_squares

_REFITS_PER_INTERVAL = 6


@dataclass(frozen=True)
class Report:
    """`table` has a row for each parameter: estimate, se, lower and upper; for a regression p; and maybe ratios.

    `method` is the kind of the 95% intervals, and `ratio` is what exp(coefficient) is called, if it means anything.
    """

    table: pd.DataFrame
    method: str
    ratio: str | None = None


def report(fit: Fit) -> Report:
    """Normal regression gets the standard errors and t tests of R's `lm`. The others get Wald's z tests."""
    family, linear = fit.built_in.family, fit.built_in.regression
    if not linear:
        return Report(pd.concat([fit.params, fit.se, fit.confint()], axis=1), fit.default_method)
    is_slow = not fit.solver.prefers_exact and affordable_refits(linear) < _REFITS_PER_INTERVAL * len(fit.theta)
    method, coefficients = "wald" if is_slow else fit.default_method, linear.names
    ends = [fit.confint(method=method, names=coefficients)]
    ends += [_wald_on_log(fit, p.name) if is_slow else fit.confint(names=p.name) for p in family.others]
    table = pd.concat([fit.params, fit.se, pd.concat(ends)], axis=1)
    if family.least_squares:
        classical = least_squares(fit).table
        table.loc[coefficients, "se"] = classical["se"]
        return Report(table.assign(p=classical["p"]), method)
    table["p"] = 2 * ndtr(-np.abs(fit.params / fit.se)[coefficients])
    slopes = coefficients[linear.formula.intercept :]
    with np.errstate(over="ignore"):
        for column, source in (("ratio", "estimate"), ("ratio_lower", "lower"), ("ratio_upper", "upper")):
            table[column] = np.exp(table.loc[slopes, source])
    ratio = "Odds ratio" if family.needs_trials else "Rate ratio" if family.discrete else "Ratio of means"
    return Report(table, method, ratio)


def _wald_on_log(fit: Fit, name: str) -> pd.DataFrame:
    """The 95% interval of a positive parameter, which on its own scale could reach below 0. An edge has none."""
    estimate = fit.params[name]
    with np.errstate(over="ignore"):
        factor = np.exp(ndtri(0.975) * fit.se[name] / estimate)
    return pd.DataFrame({"lower": estimate / factor, "upper": estimate * factor}, [name])
