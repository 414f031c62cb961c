"""The step in which a visitor types a model, or starts from a usual curve."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

import mlecore
from mlecore.charts import checks
from mlecore.charts.typed import typed_pair_view
from mlecore.formatting import listed
from mlecore.inference.fit import Fit
from mlecore.lessons.your_data import gallery, hints
from mlecore.lessons.your_data.rows import Rows, with_successes
from mlecore.models.formula import quote
from mlecore.models.typed.statement import MAX_LENGTH, Statement, parse_statement
from mlecore.reports.scales import predictors
from mlecore.ui import controls, view
from mlecore.ui.charts import draw
from mlecore.ui.display import plain
from mlecore.ui.own_table import OwnTable
from mlecore.ui.your_data import choosing, findings, recording

_SECONDS = 8
_HINT = "A name is a column if the table has one, and otherwise a parameter. For a density, write y ~ logpdf(...)."


@dataclass(frozen=True)
class Typed:
    text: str
    response: str
    trials: str | int | None
    success: object
    rows: Rows
    positive: tuple[str, ...]
    #: A parameter, and the column by which it differs.
    submodel: tuple[str, str] | None

    def fit(self, loaded: OwnTable) -> Fit:
        frame, keywords = self.rows.applied(loaded.frame, self.response)
        frame = frame if self.success is None else with_successes(frame, self.response, self.success)
        submodels = {self.submodel[0]: self._groups(frame)} if self.submodel else None
        bounds = dict.fromkeys(self.positive, (0, None))
        return mlecore.model(
            self.text, frame, trials=self.trials, bounds=bounds, submodels=submodels, seconds=_SECONDS, **keywords
        )

    def _groups(self, frame: pd.DataFrame) -> str:
        assert self.submodel
        name = self.submodel[1]
        return quote(name) if frame[name].dtype.kind == "O" else f"C({quote(name)})"

    @property
    def phrases(self) -> tuple[str, ...]:
        found = [self.text, *choosing.trials_phrase(self.trials), *choosing.success_phrase(self.success)]
        found += [f"{listed(self.positive)} at least 0"] if self.positive else []
        return (*found, "{} differing by {}".format(*self.submodel)) if self.submodel else tuple(found)


def typed_model(loaded: OwnTable) -> Typed:
    frame, names = loaded.frame, choosing.measured_columns(loaded, or_none=True)
    with controls.row():
        curve = controls.choice("curve", "Start from", {key: title for key, (title, _) in gallery.CURVES.items()})
        response = choosing.column("response", "Response", choosing.outcome_columns(loaded))
        numeric = [name for name in (*names, *frame.select_dtypes("datetime")) if name != response]
        against = list(dict.fromkeys([*choosing.likely_predictors(loaded, numeric, response), *numeric]))
        x = choosing.column("x", "Against", against) if against else None
        is_binary = frame[response].dtype.kind == "O" and hints.levels_of(frame[response], 2)
        usual = "binomial" if curve == "holling" or is_binary else "normal"
        scatters = {key: title for key, (title, _) in gallery.SCATTERS.items()}
        scatter = controls.choice("scatter", "Scatter", scatters, usual, usual, 180)
    picked = gallery.model_text(curve, scatter, response, x, list(frame)) if x else f"{quote(response)} ~ {scatter}"
    with controls.row():
        text = controls.text("model", "Model", picked, view.digest(picked), width=720, help=_HINT, max_chars=MAX_LENGTH)
        statement = parse_statement(text, list(frame))
        response = statement.left.response.label
        others = sorted((name for name in names if name != response), key=lambda name: name != x)
        is_counted = statement.family and statement.family.needs_trials and not statement.left.trials
        success = choosing.success(frame, response, bool(is_counted))
        is_counted = is_counted and success is None
        trials = (
            choosing.trials(others, view.digest(f"{response} {curve}"), x if curve == "holling" else None)
            if is_counted
            else None
        )
    st.latex(gallery.in_latex(statement))
    rows = recording.rows(loaded, response, [name for name in statement.names if name in frame])
    return Typed(text.strip(), response, trials, success, rows, *_about_parameters(loaded, statement))


def _about_parameters(loaded: OwnTable, statement: Statement) -> tuple[tuple[str, ...], tuple[str, str] | None]:
    unknowns = [name for name in statement.names if name not in loaded.frame]
    scope, columns = view.digest(" ".join(unknowns)), choosing.grouping_columns(loaded, statement.left.response.label)
    with st.expander("Bounds and groups", type="compact"), controls.row():
        options = {name: name for name in unknowns}
        positive = controls.names("positive", "At least 0", options, [], scope, placeholder="None", width=260)
        varied = choosing.optional_column("varied", "Let this differ", unknowns if columns else [], scope)
        return tuple(positive), (varied, choosing.column("by", "By", columns)) if varied else None


def picture(loaded: OwnTable, fit: Fit, response: str) -> None:
    model, names = fit.built_in, fit.model.names
    views = {"curve": "Fitted curve", "residuals": "Residuals"} if model.varies else {"checks": "Check the fit"}
    with controls.row():
        showing = controls.segments(
            "model_view", "Show", views | {"surface": "Likelihood"}, scope=str(len(views)), hide_label=True
        )
        if showing == "surface":
            pair = [first := choosing.column("across", "Across", names, model.label)]
            pair += (
                [choosing.column("up", "Up", [name for name in names if name != first], model.label)]
                if names[1:]
                else []
            )
        elif showing == "curve":
            along = predictors(model)
            along = [choosing.column("along", "Along", along)] if along[1:] else along
    if showing == "surface":
        findings.likelihood(loaded.remembered("surface", pair, lambda: typed_pair_view(fit, pair)))
        if rest := [model.label(name) for name in names if name not in pair]:
            held = f"Held at the best fit, and not refitted: {listed(rest)}."
            st.caption(plain(f"{held} So this hill can be narrower than the intervals below."))
    elif showing == "curve" and along:
        findings.curve(loaded, fit, along[0])
    elif model.varies:
        findings.residuals(loaded, fit)
    else:
        draw(*checks.distribution_checks(fit, label=response))
