"""From the visitor's own file to an explained fit."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mlecore import export
from mlecore.lessons.your_data.result import Result
from mlecore.models.design import MAX_COEFFICIENTS
from mlecore.reports import meaning
from mlecore.tables import limits
from mlecore.ui import controls, loading, own_table, reviewing, view
from mlecore.ui.frame import explained
from mlecore.ui.lesson import Lesson
from mlecore.ui.own_table import OwnTable
from mlecore.ui.your_data import asking, choosing, column, findings, keeping, modelling, regressing

lesson = Lesson("your_data")


@lesson.step("table", "Load a table")
def load_a_table() -> None:
    loading.choose_source()
    view.current().private = True
    st.caption(
        f"Up to {limits.MAX_BYTES // limits.MEGABYTE} MB, {limits.MAX_ROWS:,} rows and {limits.MAX_COLUMNS:,} columns; "
        f"a workbook may unpack to {limits.MAX_UNPACKED_BYTES // limits.MEGABYTE} MB, and a model may have "
        f"{MAX_COEFFICIENTS} coefficients. Your table stays in the server’s memory until 30 minutes after you leave, "
        "and never goes on disk or into a link. The lessons offer it under “Other data”, as “Your table”."
    )
    if latest := own_table.latest():
        reviewing.review(latest)
        with controls.row():
            if own := own_table.loaded():
                findings.download("Cleaned data", "cleaned_data.csv", lambda: own.frame)
            st.button("Forget this table", icon=":material/delete:", on_click=loading.forget, key="forget")


def private_table(example: str, purpose: str) -> OwnTable:
    view.current().private = True
    return choosing.loaded_table(example, purpose)


def steady() -> Any:
    """Holds what varies in length. A fold that moves down the page is drawn afresh, and closes."""
    return st.container(gap="xsmall")


def finish(loaded: OwnTable, result: Result, *sentences: str) -> None:
    """The `sentences` go into the report, with any answer that the visitor asks for."""
    lesson.code(lambda: export.scripts(result.fit))
    answers = asking.ask(loaded, result)
    keeping.offers(loaded, replace(result, findings=(*sentences, *answers)))


@lesson.step("column", "One column")
def one_column() -> None:
    purpose = "Fit every distribution that suits one column of your table, rank them, and check the best."
    loaded = private_table("rivers", purpose)
    with findings.taught():
        name, rows, trials, ranking = column.ranked(loaded)
        with steady():
            fit = column.chosen_fit(loaded, name, rows, trials, ranking)
            family = fit.built_in.family
            verdict = column.verdict(loaded, fit)
            column.ranking_table(ranking, fit.n)
            model = [
                f"{family.title} distribution of {name}",
                *choosing.trials_phrase(trials if family.needs_trials else None),
            ]
            result = findings.result_of(loaded, fit, model, name, rows)
            findings.estimates(result, remarks=result.fit.notes)
        column.between_groups(loaded, name, family, trials, rows)
        finish(loaded, result, *verdict)


@lesson.step("regression", "Regression")
def regression() -> None:
    purpose = "Model one column of your table by the others, and read in plain words what the estimates mean."
    loaded = private_table("crabs", purpose)
    with findings.taught():
        chosen = regressing.regression(loaded)
        plain_fit = loaded.remembered("fit", chosen, lambda: chosen.fit(loaded.frame))
        with steady():
            warnings = regressing.warn_of_misfit(loaded, plain_fit, chosen)
            result = findings.result_of(loaded, plain_fit, chosen.phrases, chosen.response, chosen.rows)
            with explained():
                regressing.picture(loaded, fit := result.fit)
            meanings = meaning.meanings(fit, result.report)
            findings.estimates(result, meanings, [meaning.rows_used(fit), regressing.about_tests(fit), *fit.remarks])
        finish(loaded, result, *warnings, *meanings)


@lesson.step("model", "Your model")
def your_model() -> None:
    purpose = "Fit any curve to your table: start from a usual one, or type your own. It needs no starting values."
    loaded = private_table("cars", purpose)
    with findings.taught():
        chosen = modelling.typed_model(loaded)
        plain_fit = loaded.remembered("fit", chosen, lambda: chosen.fit(loaded))
        result = findings.result_of(loaded, plain_fit, chosen.phrases, chosen.response, chosen.rows)
        with steady():
            with explained():
                modelling.picture(loaded, result.fit, chosen.response)
            findings.estimates(result, remarks=result.fit.notes)
        finish(loaded, result)


@lesson.step("kept", "Compare fits")
def compare_fits() -> None:
    keeping.compared(
        private_table("cars", "Keep fits from the other steps, and compare them here by AIC and by tests.")
    )


lesson.run()
