"""What a regression's estimates say, in plain words."""

import math
from collections import Counter

import numpy as np

from mlecore.families.links import IDENTITY, LOG, LOGIT, Link
from mlecore.formatting import alike, counted, listed, number
from mlecore.inference.fit import Fit
from mlecore.models.design import DesignColumn
from mlecore.models.variables import level_name
from mlecore.reports.effects import Effect
from mlecore.reports.report import Report
from mlecore.reports.scales import average_of, formulas, is_fitted_mean, scale_of, shared_columns

_MOST_SENTENCES = 6
_CURVE = "See the curve."


def rows_used(fit: Fit) -> str:
    model, linear = fit.built_in, fit.regression
    formula, frame = linear.formula, linear.variables.frame
    rows = counted(model.y.size, "row")
    if model.observations.weights is not None:
        rows += f" (which stand for {fit.n:,.10g} observations)"
    if not (left_out := len(frame) - model.y.size):
        return f"The fit uses all {rows}."
    factors = [factor for each in formulas(model) for factor in (*each.formula.factors, each.formula.offset)]
    # A blank outcome is no loss where it is the open end of a range.
    used = linear.columns_of(formula.response, *factors, formula.trials)
    missing = frame.loc[linear.variables.missing, used].isna()
    causes = [f"{name} is missing in {count:,}" for name, count in missing.sum().items() if count]
    if formula.trials and (empty := int(np.sum(linear.variables.numbers(formula.trials) == 0))):
        causes.append(f"there are no trials in {empty:,}")
    elif unexplained := int((~missing.any(axis=1)).sum()):
        causes.append(f"a weight is 0, or a weight, event or limit is missing, in {unexplained:,}")
    return f"The fit uses {rows} and leaves out {left_out:,}: {listed(causes)}."


def held_fixed(effect: Effect) -> str:
    held = [f"{name} at {number(x, 6) if isinstance(x, float) else level_name(x)}" for name, x in effect.held.items()]
    held[_MOST_SENTENCES:] = ["the rest at typical values"] * (len(held) > _MOST_SENTENCES)
    return f"The fit is drawn with {listed(held)}. The dots are the data as they are."


def meanings(fit: Fit, report: Report) -> list[str]:
    """A sentence for each of the first few coefficients that can be read on its own."""
    model, linear = fit.built_in, fit.regression
    if len(model.family.centres) > 1:
        return ["Each component has coefficients of its own, so no one of them is a predictor’s effect. See the curve."]
    formula, shared = linear.formula, shared_columns(fit)
    uses = Counter(name for term in formula.terms for name in linear.columns_of(*term))
    tangled = [name for term in formula.terms for name in linear.columns_of(*term) if uses[name] > 1 or len(term) > 1]
    alone = [
        column
        for column in linear.design.columns
        if column.parts and {*tangled, *shared}.isdisjoint(linear.columns_of(*(f for f, _ in column.parts)))
    ]
    alone = [column for column in alone if formula.intercept or column.parts[0][1] is None]
    figures, scale = report.table[["estimate", "lower", "upper"]], scale_of(fit)
    sentences = [_sentence(fit, scale, c, figures.loc[c.name].to_numpy()) for c in alone[:_MOST_SENTENCES]]
    if sentences and (len(formula.terms) > 1 or shared):
        sentences.append("Each of these holds the other predictors fixed.")
    if len(alone) > _MOST_SENTENCES:
        whose = " of the main formula" if formulas(model)[1:] else ""
        sentences.append(f"The remaining coefficients{whose} read in the same way.")
    if tangled:
        sentences.append(f"With interactions or powers, no one coefficient is the effect of {_some(tangled)}. {_CURVE}")
    if both := [name for name in shared if name in linear.predictors]:
        sentences.append(f"In two formulas at once, no one coefficient is the effect of {_some(both)}. {_CURVE}")
    if not formula.terms and not shared and linear.offset is None and is_fitted_mean(fit):
        value = number(float(linear.link.inverse(fit.theta[0])))
        sentences.append(f"With no predictors, the {_average_name(fit)} of {formula.response.label} is {value}.")
    if sentences and model.observations.truncation:
        sentences.append("The fit describes all values, with those that could not have been recorded.")
    return sentences


def _some(names: list[str]) -> str:
    return listed(list(dict.fromkeys(names))[:_MOST_SENTENCES], "or")


def _average_name(fit: Fit) -> str:
    return "probability" if fit.built_in.family.needs_trials else average_of(fit)


def _sentence(fit: Fit, scale: Link | None, column: DesignColumn, figures: np.ndarray) -> str:
    """'Goes with', because a fit alone cannot show a cause."""
    linear, (factor, level) = fit.regression, column.parts[0]
    sources = linear.columns_of(factor)
    if level is not None:
        reference, chosen = (level_name(linear.design.levels[factor][at]) for at in (0, level))
        change = f"{sources[0]} = {chosen}, as against {reference},"
    elif sources and factor.label.replace("`", "") == f"log({sources[0]})":
        change, figures = f"A doubling of {sources[0]}", figures * math.log(2)
    else:
        is_date = factor.column and linear.variables.frame[factor.column].dtype.kind == "M"
        change = f"Each extra {'day' if is_date else 'unit'} of {factor.label}"
    with np.errstate(over="ignore"):
        best, low, high = alike(*(np.exp(figures) if scale in (LOG, LOGIT) else figures))
    doubt = ", so the data also allow no difference" if figures[1] <= 0 <= figures[2] else ""
    return f"{change} goes with {_result(fit, scale, best)} (95% interval {low} to {high}{doubt})."


def _result(fit: Fit, scale: Link | None, size: str) -> str:
    linear, has_trials = fit.regression, fit.built_in.family.needs_trials
    outcome, average = linear.formula.response.label, _average_name(fit)
    if scale is LOGIT:
        return f"{size} times the odds of {'' if has_trials else 'the mean of '}{outcome}"
    if scale is LOG and average == "mean":
        return f"{size} times the {'rate of' if linear.formula.offset else 'expected'} {outcome}"
    if scale is LOG:
        return f"{size} times the {average} of {outcome}"
    if scale is None:
        return f"a change of {size} in the linear predictor of {outcome}"
    return f"a change of {size} in the {'' if scale is IDENTITY else f'{scale.name} of the '}{average} of {outcome}"
