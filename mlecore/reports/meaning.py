"""What a regression's estimates say, in plain words."""

import math
from collections import Counter

import numpy as np

from mlecore.families.links import IDENTITY
from mlecore.formatting import counted, listed, number
from mlecore.inference.fit import Fit
from mlecore.models.design import DesignColumn
from mlecore.models.variables import level_name
from mlecore.reports.effects import Effect
from mlecore.reports.report import Report

_MOST_SENTENCES = 6


def rows_used(fit: Fit) -> str:
    if not fit.dropped:
        return f"The fit uses all {counted(fit.n, 'row')}."
    linear = fit.regression
    formula, frame = linear.formula, linear.variables.frame
    used = linear.columns_of(formula.response, *formula.factors, formula.offset, formula.trials)
    causes = [f"{name} is missing in {count:,}" for name in used if (count := int(frame[name].isna().sum()))]
    if formula.trials and (empty := int(np.sum(linear.variables.numbers(formula.trials) == 0))):
        causes.append(f"there are no trials in {empty:,}")
    return f"The fit uses {counted(fit.n, 'row')} and leaves out {fit.dropped:,}: {listed(causes)}."


def held_fixed(effect: Effect) -> str:
    held = [f"{name} at {number(x, 6) if isinstance(x, float) else level_name(x)}" for name, x in effect.held.items()]
    held[_MOST_SENTENCES:] = ["the rest at typical values"] * (len(held) > _MOST_SENTENCES)
    return f"The fit is drawn with {listed(held)}. The dots are the data as they are."


def meanings(fit: Fit, report: Report) -> list[str]:
    """A sentence for each of the first few coefficients that can be read on its own."""
    linear = fit.regression
    formula = linear.formula
    uses = Counter(name for term in formula.terms for name in linear.columns_of(*term))
    tangled = [name for term in formula.terms for name in linear.columns_of(*term) if uses[name] > 1 or len(term) > 1]
    alone = [
        c for c in linear.design.columns if c.parts and not {*linear.columns_of(*(f for f, _ in c.parts))} & {*tangled}
    ]
    alone = [column for column in alone if formula.intercept or column.parts[0][1] is None]
    figures = report.table[["estimate", "lower", "upper"]]
    sentences = [_sentence(fit, column, figures.loc[column.name].to_numpy()) for column in alone[:_MOST_SENTENCES]]
    if sentences and len(formula.terms) > 1:
        sentences.append("Each of these holds the other predictors fixed.")
    if len(alone) > _MOST_SENTENCES:
        sentences.append("The remaining coefficients read in the same way.")
    if tangled:
        names = listed(list(dict.fromkeys(tangled))[:6], "or")
        sentences.append(f"With interactions or powers, no one coefficient is the effect of {names}. See the curve.")
    if not formula.terms and linear.offset is None:
        value = number(float(linear.link.inverse(fit.theta[0])))
        mean = "probability" if fit.built_in.family.needs_trials else "mean"
        sentences.append(f"With no predictors, the {mean} of {formula.response.label} is {value}.")
    return sentences


def _sentence(fit: Fit, column: DesignColumn, figures: np.ndarray) -> str:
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
    outcome = linear.formula.response.label
    if linear.link is IDENTITY:
        best, low, high = figures
        result = f"a change of {number(best)} in the mean of {outcome}"
    else:
        with np.errstate(over="ignore"):
            best, low, high = np.exp(figures)
        quantity = "odds of" if fit.built_in.family.needs_trials else "rate of" if linear.formula.offset else "expected"
        result = f"{ratio_text(best)} times the {quantity} {outcome}"
    show = number if linear.link is IDENTITY else ratio_text
    doubt = ", so the data also allow no difference" if figures[1] <= 0 <= figures[2] else ""
    return f"{change} goes with {result} (95% interval {show(low)} to {show(high)}{doubt})."


def ratio_text(value: float) -> str:
    """Enough digits to tell a ratio from 1."""
    return number(value, 4 if not 0 < abs(value - 1) < 0.01 else min(15, 3 - math.floor(math.log10(abs(value - 1)))))
