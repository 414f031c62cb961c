"""A fit's figures as one table, for showing and for download."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from mlecore.families import Parameter
from mlecore.families.links import LOG, LOGIT
from mlecore.inference.comparison import affordable_refits
from mlecore.inference.fit import Fit
from mlecore.inference.least_squares import least_squares
from mlecore.reports.scales import average_of, formulas, scale_of, shared_columns

_REFITS_PER_INTERVAL = 6


@dataclass(frozen=True)
class Report:
    """`table` has a row for each parameter: estimate, se, lower and upper; for a regression p; and maybe ratios.

    `labels` head the rows for a reader. `method` is the kind of the 95% intervals, and `ratio` is what
    exp(coefficient) is called, if it means anything.
    """

    table: pd.DataFrame
    labels: list[str]
    method: str
    ratio: str | None = None


def report(fit: Fit) -> Report:
    """Least squares gets the standard errors and t tests of R's `lm`. Other regressions get Wald's z tests."""
    model, linear = fit.built_in, fit.built_in.regression
    is_slow = not fit.solver.prefers_exact and affordable_refits(model) < _REFITS_PER_INTERVAL * len(fit.theta)
    method = "wald" if is_slow and (model.varies or not model.is_usual) else fit.default_method
    kind, labels = "robust" if fit.is_robust else method, list(map(model.label, model.names))
    if not linear:
        within = pd.concat([_wald_within(fit, p) for p in model.parameters]) if method == "wald" else fit.confint()
        return Report(pd.concat([fit.params, fit.se, within], axis=1), labels, kind)
    coefficients = [name for each in formulas(model) for name in each.names]
    ends = [fit.confint(method=method, names=coefficients)]
    others = [parameter for parameter in model.parameters if parameter.name not in coefficients]
    ends += [_wald_within(fit, p) if method == "wald" else fit.confint(names=p.name) for p in others]
    table = pd.concat([fit.params, fit.se, pd.concat(ends)], axis=1)
    if model.least_squares and not fit.is_robust:
        classical = least_squares(fit).table
        table.loc[coefficients, "se"] = classical["se"]
        return Report(table.assign(p=classical["p"]), labels, method)
    table["p"] = 2 * ndtr(-np.abs(fit.params / fit.se)[coefficients])
    if not (ratio := _ratio_name(fit)):
        return Report(table, labels, kind)
    shared = set(shared_columns(fit))
    columns = [c for c in linear.design.columns if c.parts or not linear.formula.intercept]
    slopes = [linear.name_of(c) for c in columns if shared.isdisjoint(linear.columns_of(*(f for f, _ in c.parts)))]
    with np.errstate(over="ignore"):
        for column, source in (("ratio", "estimate"), ("ratio_lower", "lower"), ("ratio_upper", "upper")):
            table[column] = np.exp(table.loc[slopes, source])
    return Report(table, labels, kind, ratio)


def _ratio_name(fit: Fit) -> str | None:
    family, scale = fit.built_in.family, scale_of(fit)
    if scale is not LOG:
        return "Odds ratio" if scale is LOGIT else None
    return "Risk ratio" if family.needs_trials else "Rate ratio" if family.discrete else f"Ratio of {average_of(fit)}s"


def _wald_within(fit: Fit, parameter: Parameter) -> pd.DataFrame:
    """The 95% interval, on a scale that keeps it within the parameter's domain. An edge has none."""
    name, domain = parameter.name, parameter.domain
    with np.errstate(all="ignore"):
        reach = ndtri(0.975) * fit.se[name] / domain.slopes(fit.params[name])[0]
        lower, upper = (domain.shift(fit.params[name], side * reach) for side in (-1, 1))
    return pd.DataFrame({"lower": lower, "upper": upper}, [name])
