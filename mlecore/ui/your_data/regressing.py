"""The step that models one column by the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

import mlecore
from mlecore.charts.regression import pair_view
from mlecore.errors import DataError
from mlecore.families import REGRESSIONS, get_regression
from mlecore.formatting import counted, fixed, number, p_value
from mlecore.inference.adequacy import extra_zeros
from mlecore.inference.comparison import Comparison, compare
from mlecore.inference.diagnostics import overdispersion
from mlecore.inference.fit import Fit
from mlecore.inference.least_squares import least_squares
from mlecore.inference.ranking import looks_like_counts
from mlecore.lessons.your_data import hints
from mlecore.lessons.your_data.rows import Flagged, Rows, with_successes
from mlecore.models.formula import MAX_LENGTH, parse_formula, quote
from mlecore.models.variables import level_name
from mlecore.tables.censoring import as_written, ends_of
from mlecore.ui import controls, view
from mlecore.ui.display import plain, say, table
from mlecore.ui.own_table import OwnTable
from mlecore.ui.your_data import choosing, findings, recording

_MORE = (
    "weibull",
    "lognormal",
    "loglogistic",
    "student_t",
    "beta",
    "zero_inflated(poisson)",
    "zero_inflated(negative_binomial)",
    "hurdle(gamma)",
)
_FAMILIES = {name: get_regression(name) for name in (*REGRESSIONS, *_MORE)}
_VIEWS = {"curve": "Fitted curve", "residuals": "Residuals", "surface": "Likelihood", "compare": "Compare models"}


@dataclass(frozen=True)
class Regression:
    """Where there is a `success`, the response is 1 at that level and 0 at its other."""

    formula: str
    response: str
    family: str
    trials: str | int | None
    offset: str | None
    success: object
    rows: Rows

    def fit(self, frame: pd.DataFrame) -> Fit:
        (frame, keywords), formula = self.rows.applied(frame, self.response), self.formula
        if self.success is not None:
            # The name says what was counted, in every sentence about it.
            name = f"{self.response} = {level_name(self.success)}".replace("`", "")
            frame = with_successes(frame, self.response, self.success).rename(columns={self.response: name})
            formula = f"`{name}` ~{formula.partition('~')[2]}"
        return mlecore.regress(formula, frame, self.family, trials=self.trials, offset=self.offset, **keywords)

    @property
    def phrases(self) -> tuple[str, ...]:
        found = [f"{_FAMILIES[self.family].title} regression: {self.formula}", *choosing.trials_phrase(self.trials)]
        found += choosing.success_phrase(self.success)
        return *found, *[f"with offset {self.offset}"] * bool(self.offset)


def regression(loaded: OwnTable) -> Regression:
    frame, names = loaded.frame, choosing.outcome_columns(loaded)
    formula_box, settings = controls.row(), controls.row()
    with settings:
        typed = controls.toggle("typed", "Type the formula")
    with formula_box:
        formula = _typed_formula() if typed else _picked_formula(loaded, names)
    parsed = parse_formula(formula, list(frame))
    response, scope = parsed.response.label, view.digest(parsed.response.label)
    used = [name for factor in (parsed.response, *parsed.factors) for name in factor.columns(list(frame))]
    rows = recording.rows(loaded, response, used)
    with formula_box:
        success = choosing.success(frame, response, controls.recall("family", scope) == "binomial")
        usual = loaded.remembered("usual", (response, rows.censoring), lambda: _usual_family(frame, response, rows))
        family = controls.choice("family", "Family", {key: _title(key) for key in _FAMILIES}, usual, scope, width=220)
        numeric = [name for name in choosing.measured_columns(loaded, or_none=True) if name != response]
        trials = offset = None
        if _FAMILIES[family].needs_trials:
            trials = None if parsed.trials or success is not None else choosing.trials(numeric, scope)
        elif _FAMILIES[family].support.lower != 0 or _FAMILIES[family].support.upper == 1:
            offset = choosing.optional_column("offset", "Offset", numeric, scope)
        elif exposure := choosing.optional_column("exposure", "Offset: the log of", numeric, scope):
            offset = f"log({quote(exposure)})"
    if offset and offset not in frame:
        _check_exposure(rows.chosen(frame), str(exposure))
    return Regression(formula, response, family, trials, offset, success, rows)


def _title(name: str) -> str:
    family = _FAMILIES[name]
    assert family.link
    is_of_logs = family.support.lower == 0 and not family.link.domain.bounded
    return f"{family.title} ({'log' if is_of_logs else family.link.name})"


def _check_exposure(frame: pd.DataFrame, name: str) -> None:
    if frame[name].dtype.kind in "iuf" and (count := int((frame[name] <= 0).sum())):
        st.button(
            f"Leave out {'that row' if count == 1 else 'those rows'}",
            on_click=recording.leave_out_zeros,
            args=(name,),
            type="primary",
            key="leave_out",
        )
        raise DataError(
            f"{name} is 0 or less in {counted(count, 'row')}, so it has no log there. "
            "With no exposure, a row says nothing about a rate."
        )


def _picked_formula(loaded: OwnTable, names: Sequence[str]) -> str:
    response = choosing.column("response", "Response", names)
    others = {name: name for name in loaded.frame if name != response}
    usual = choosing.likely_predictors(loaded, [*names, *others], response)[:1]
    chosen = controls.names(
        "predictors", "Predictors", others, usual, view.digest(response), placeholder="None", width=300
    )
    formula = f"{quote(response)} ~ {' + '.join(map(quote, chosen)) or 1}"
    # Typing starts from what was picked.
    controls.assign("picked", formula, private=True)
    return formula


def _typed_formula() -> str:
    picked = controls.recall("picked") or ""
    hint = "As in R: y ~ x + g, y ~ x * g, log(y) ~ x + I(x^2), y ~ C(code). Put a name with spaces in `backquotes`."
    return controls.text("formula", "Formula", picked, view.digest(picked), width=506, help=hint, max_chars=MAX_LENGTH)


def _usual_family(frame: pd.DataFrame, response: str, rows: Rows) -> str:
    if response in frame and frame[response].dtype.kind == "O" and hints.levels_of(frame[response], 2):
        return "binomial"
    try:
        y = as_written(ends_of(frame[response].dropna()))
    except (DataError, KeyError):
        return "lognormal" if rows.censoring and response in frame else "normal"
    if isinstance(rows.censoring, Flagged) and (y > 0).all():
        return "lognormal" if rows.censoring.is_smaller else "weibull"
    return "binomial" if np.isin(y, [0, 1]).all() else "poisson" if looks_like_counts(y) and y.min() < 2 else "normal"


def warn_of_misfit(loaded: OwnTable, fit: Fit, chosen: Regression) -> list[str]:
    """Too much spread or too many zeros, each one click from the family that allows for it."""
    warnings = []
    try:
        excess = loaded.remembered("overdispersion", None, lambda: overdispersion(fit))
    except DataError as error:
        excess = None
        st.caption(plain(error))
    if excess and not chosen.rows.cluster:
        warnings.append(
            (
                f"The counts are overdispersed: they vary {number(excess.ratio, 2)} times as much as this model allows "
                f"(p {p_value(excess.pvalue, sign=True)}). Its intervals are too narrow and its p-values too small."
                + " A missing predictor is a common cause."
                * (chosen.family != "poisson"),
                "negative_binomial" * (chosen.family == "poisson"),
                "better",
            )
        )
    if (inflated := f"zero_inflated({chosen.family})") in _FAMILIES and (
        zeros := loaded.remembered("zeros", None, lambda: extra_zeros(fit))
    ):
        words = f"There are {zeros.seen:,.0f} zeros, where this model expects {zeros.expected:,.0f} "
        words += f"(p {p_value(zeros.pvalue, sign=True)})."
        warnings.append((words, inflated, "inflated"))
    for words, family, key in warnings:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(words, icon=":material/warning:")
            if family:
                change = ("family", family, view.digest(chosen.response), True)
                st.button(
                    f"Fit a {_FAMILIES[family].adjective}",
                    type="primary",
                    on_click=controls.assign,
                    args=change,
                    key=key,
                )
    return [words for words, _, _ in warnings]


def picture(loaded: OwnTable, fit: Fit) -> None:
    predictors, coefficients = fit.regression.predictors, fit.regression.names
    possible = {
        "curve": bool(predictors),
        "surface": len(coefficients) > 1 and not fit.is_robust,
        "compare": not fit.is_robust,
    }
    views = {key: title for key, title in _VIEWS.items() if possible.get(key, True)}
    with controls.row():
        showing = controls.segments("view", "Show", views, scope=str(len(views)), hide_label=True)
        along = choosing.column("along", "Along", predictors) if showing == "curve" and predictors[1:] else None
        pair = coefficients[:2]
        if showing == "surface" and len(coefficients) > 2:
            label = fit.model.label
            pair = [first := choosing.column("across", "Across", coefficients[1:] + coefficients[:1], label)]
            pair.append(choosing.column("up", "Up", [name for name in coefficients[::-1] if name != first], label))
    if showing == "curve":
        findings.curve(loaded, fit, along or predictors[0])
    elif showing == "residuals":
        findings.residuals(loaded, fit)
    elif showing == "surface":
        findings.likelihood(loaded.remembered("surface", pair, lambda: pair_view(fit, pair)))
        if len(coefficients) > 2:
            how = "are refitted" if fit.built_in.least_squares else "move about as they would if refitted"
            st.caption(f"The other coefficients {how}.")
    else:
        _comparison_table(loaded.remembered("comparison", None, lambda: compare(fit)))


def _comparison_table(comparison: Comparison) -> None:
    best = min(rival.aic for rival in comparison.rivals)
    rows = [
        (
            r.name,
            r.parameters,
            *(fixed(x, 2) for x in (r.loglik, r.aic, r.aic - best)),
            "" if r.pvalue is None else p_value(r.pvalue),
        )
        for r in comparison.rivals
    ]
    table("Models of the same rows", ["Model", "Parameters", "Log-likelihood", "AIC", "Above the best", "p"], rows)
    if comparison.skipped:
        st.caption(
            f"The table is too large to fit the other {comparison.skipped} here. Choose them above, one at a time."
        )
    say(findings.AIC_AND_P)


def about_tests(fit: Fit) -> str:
    if fit.is_robust:
        return "These p-values are Wald’s."
    if not fit.built_in.least_squares:
        return "These p-values are Wald’s; “Compare models” has likelihood ratio tests."
    classical = least_squares(fit)
    return (
        f"R² {number(classical.r_squared)}, residual standard error {number(classical.residual_se)} on "
        f"{counted(classical.df, 'degree')} of freedom. The coefficients’ standard errors and p-values are those of "
        "R’s lm; sigma is the maximum likelihood estimate."
    )
