"""“Ask the fit”: a quantity of the visitor's choosing, with its interval."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import streamlit as st

from mlecore.families.links import LOGIT
from mlecore.formatting import alike, listed, number
from mlecore.inference.comparison import affordable_refits
from mlecore.inference.fit import Fit
from mlecore.lessons.your_data.result import Result
from mlecore.models.predictors import Linear
from mlecore.models.variables import level_name
from mlecore.reports.effects import typical_row
from mlecore.ui import controls, view
from mlecore.ui.display import plain
from mlecore.ui.frame import explained
from mlecore.ui.own_table import OwnTable
from mlecore.ui.your_data.choosing import NONE, level

_QUESTIONS = {
    NONE: "Choose a question",
    "mean": "The mean",
    "median": "The median",
    "quantile": "A percentile",
    "rare": "The level passed 1 time in N",
    "above": "The chance of a value above…",
    "below": "The chance of a value up to…",
    "observation": "Where a new value will fall",
    "typed": "A formula in the parameters",
}
_REFITS_PER_PROFILE = 60


def ask(loaded: OwnTable, result: Result) -> list[str]:
    """The answer, if there is one, as a sentence."""
    fit, scope = result.fit, view.digest(result.response)
    with st.expander("Ask the fit", type="compact"), explained():
        slope = _only_slope(fit)
        questions = _QUESTIONS | ({"crossing": f"The {slope} at which the chance is…"} if slope else {})
        is_binary = np.max(fit.built_in.family.largest) == 1 and fit.built_in.family.discrete
        useless = {"observation"} if fit.is_robust or is_binary else set()
        useless |= {"median", "quantile", "rare", "above", "below"} if is_binary else set()
        questions = {key: words for key, words in questions.items() if key not in useless}
        with controls.row():
            if (question := controls.choice("question", "Question", questions, scope=scope, width=270)) == NONE:
                return []
            words, expression = _question(question, result, slope, scope)
            at = _place(fit, scope) if question not in ("typed", "crossing") and fit.built_in.varies else None
        if not expression:
            return []
        where = f" where {listed(f'{name} is {_shown(value)}' for name, value in at.items())}" if at else ""
        if fit.built_in.observations.truncation and question != "typed":
            where += ", counting values that could not be recorded"
        answer = loaded.remembered("answer", (result.heading, expression, at), lambda: _answer(fit, expression, at))
        st.markdown(f"**{plain(sentence := f'{words}{where}{answer}')}**")
        return [sentence]
    return []


def _question(question: str, result: Result, slope: str | None, scope: str) -> tuple[str, str]:
    """In words, and as `derive` takes it."""
    fit, outcome = result.fit, result.fit.built_in.observations.y_from
    name = outcome.label if outcome else result.response
    if question == "typed":
        hint = f"Use {listed(fit.model.names[:12])}."
        text = controls.text("function", "Formula", "", scope, width=380, help=plain(hint), max_chars=500).strip()
        return text, text
    if question == "crossing":
        chance = controls.number("chance", "Chance, %", 50, 0.001, 99.999, scope)
        return (
            f"The {slope} at which the chance is {number(chance, 6)}%",
            f"(logit({chance / 100!r}) - Intercept) / `{slope}`",
        )
    if question == "quantile":
        share = controls.number("percentile", "Percentile", 95, 0.0001, 99.9999, scope)
        return f"Percentile {number(share, 6)} of {name}", f"quantile({share / 100!r})"
    if question == "rare":
        times = controls.whole("times", "N", 100, 2, 10**9, scope)
        return f"The level that {name} passes 1 time in {times:,}", f"quantile({1 - 1 / times!r})"
    if question in ("above", "below"):
        value = controls.number("threshold", "Value", float(np.median(fit.built_in.y)), -1e100, 1e100, scope)
        side = "above" if question == "above" else "at most"
        return f"The chance that {name} is {side} {number(value, 12)}", f"{question}({float(value)!r})"
    is_share = question == "mean" and fit.built_in.family.needs_trials and fit.built_in.varies
    return {"observation": f"A new {name}"}.get(question, f"The {question}{' share' * is_share} of {name}"), question


def _only_slope(fit: Fit) -> str | None:
    """The number on which a plain logistic regression depends."""
    linear = fit.built_in.regression
    is_plain = linear and linear.link is LOGIT and fit.built_in.is_glm and linear.offset is None
    if linear and is_plain and linear.names[:1] == ["Intercept"] and linear.names[1:] == linear.predictors:
        return linear.predictors[0] if len(linear.predictors) == 1 else None
    return None


def _place(fit: Fit, scope: str) -> dict[str, object]:
    formulas = [p for p in fit.built_in.by_row if isinstance(p, Linear)]
    levels = {factor.column: found for p in formulas for factor, found in p.design.levels.items()}
    at: dict[str, object] = {}
    for index, (name, usual) in enumerate(typical_row(fit).items()):
        key, own, label = f"at{index}", f"{scope}.{view.digest(name)}", plain(name)
        if name in levels:
            at[name] = level(key, label, list(levels[name]), own, usual)
        elif name in fit.built_in.by_row[0].variables.dates:
            day = pd.Timestamp(usual, unit="D").isoformat(" ").removesuffix(" 00:00:00")
            at[name] = controls.text(key, label, day, own, width=180, max_chars=30)
        else:
            at[name] = controls.number(key, label, usual, -1e100, 1e100, own)
    return at


def _shown(value: object) -> str:
    return number(value, 12) if isinstance(value, float) else level_name(value)


def _answer(fit: Fit, expression: str, at: Mapping[str, object] | None) -> str:
    if expression == "observation":
        frame = None if at is None else {name: [value] for name, value in at.items()}
        _, low, high = fit.predict(frame, of=expression).iloc[0]
        return ": about 95 times in 100 it will be from {} to {}.".format(*alike(low, high))
    is_wald = fit.is_robust or affordable_refits(fit.built_in) < _REFITS_PER_PROFILE
    found = fit.derive(expression, method="wald" if is_wald else "profile", at=at or None)
    value, low, high = alike(found.estimate, found.lower, found.upper)
    return f": {value} (95% {'Wald' if is_wald else 'profile'} interval {low} to {high})."
