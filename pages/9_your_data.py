"""From the visitor's own file to an explained fit."""

import pandas as pd
import streamlit as st

from mlecore import export
from mlecore.charts import checks, curves
from mlecore.charts.figure import Figure
from mlecore.charts.regression import pair_view
from mlecore.charts.samples import sample_view
from mlecore.errors import DataError
from mlecore.formatting import coefficient, counted, fixed, listed, number, p_value
from mlecore.inference.comparison import compare
from mlecore.inference.diagnostics import overdispersion
from mlecore.inference.fit import Fit
from mlecore.inference.least_squares import least_squares
from mlecore.inference.ranking import Ranking, could_be_counts, looks_like_counts, rank
from mlecore.models.design import MAX_COEFFICIENTS
from mlecore.reports import effects, meaning
from mlecore.reports.report import report
from mlecore.tables import limits
from mlecore.tables.censoring import as_written, ends_of
from mlecore.tables.columns import as_frequencies
from mlecore.ui import choosing, controls, findings, loading, own_table, reviewing, view
from mlecore.ui.charts import draw, show
from mlecore.ui.display import plain, say
from mlecore.ui.frame import explained
from mlecore.ui.lesson import Lesson
from mlecore.ui.own_table import OwnTable
from mlecore.ui.results import report_table

lesson = Lesson("your_data")

MEASURES = {"counts": "Counts", "measurements": "Measurements"}
SAMPLE_VIEWS = {"checks": "Check the fit", "surface": "Likelihood"}
REGRESSION_VIEWS = {
    "curve": "Fitted curve",
    "residuals": "Residuals",
    "surface": "Likelihood",
    "compare": "Compare models",
}
NO_HISTOGRAM = "A histogram would take limits for values, so grey steps estimate the share up to each point."
RANDOM_PLACE = (
    "A censored value’s residual is drawn at random from the fit, within its range. "
    "So the more values are censored, the less the residuals can show a bad fit."
)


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


@lesson.step("column", "One column")
def one_column() -> None:
    view.current().private = True
    loaded, frame = choosing.loaded_table(
        "rivers", "Fit every distribution that suits one column of your table, rank them, and check the best by eye."
    )
    with findings.taught():
        name, ranking = ranked(loaded, frame)
        titles = {key: entry.family.title for key, entry in ranking.ranked.items()}
        scope = view.digest(f"{name} {','.join(titles)}")
        with controls.row():
            family = controls.choice("ranked_family", "Family", titles, scope=scope, width=168)
            showing = controls.segments("sample_view", "Show", SAMPLE_VIEWS)
            others, rivals = {key: title for key, title in titles.items() if key != family}, []
            if others and showing == "checks":
                look = {"max_selections": checks.MOST_RIVALS, "width": 330}
                rivals = controls.names("rivals", "Draw beside it", others, [*others][:1], f"{scope}.{family}", **look)
        fit = loaded.remembered("family", family, lambda: ranking.fit(family))
        lesson.code(lambda: export.scripts(fit))
        with explained():
            beside = [ranking.ranked[key] for key in rivals]
            if showing == "checks":
                draw(*checks.distribution_checks(fit, beside, name, ranking.trials))
                if fit.built_in.observations.censoring:
                    st.caption(f"{NO_HISTOGRAM} {RANDOM_PLACE}")
            else:
                likelihood(loaded.remembered("surface", family, lambda: sample_view(fit, name)))
        best, *rest = ranking.ranked.values()
        close = [entry.family.adjective for entry in rest if entry.behind < 2]
        say(
            f"Of the families that suit these {counted(fit.n, 'value')}, the {best.family.adjective} has the "
            "lowest [[AIC]]. "
            + (f"The data hardly prefer it to the {listed(close, 'or')}, within 2 of it. " if close else "")
            + "Weights share out the support among these families alone. The best may still fit badly, so "
            "check the plots."
        )
        findings.ranking_table(ranking)
        estimates = loaded.remembered("report", family, lambda: report(fit))
        report_table(estimates, f"The {ranking.ranked[family].family.adjective} fit")
        for note in fit.notes:
            st.caption(plain(note))
        with controls.row():
            findings.download("Ranking", "ranking.csv", lambda: findings.ranking_frame(ranking))
            findings.download("Estimates", "estimates.csv", lambda: findings.report_frame(estimates))


def ranked(loaded: OwnTable, frame: pd.DataFrame) -> tuple[str, Ranking]:
    names = choosing.measured_columns(loaded, frame)
    with controls.row():
        name = choosing.column("column", "Column", names)
        others = [other for other in names if other != name]
        times = (
            choosing.optional_column("frequencies", "Frequencies", others, view.digest(name), "Each row once")
            if others
            else None
        )
        row = st.container(horizontal=True, vertical_alignment="bottom", width="content")
    y = loaded.remembered("written", name, lambda: as_written(ends_of(frame[name])))
    weights = as_frequencies(frame[times]) if times else None
    y = y if weights is None else y[weights > 0]
    with row:
        usual, scope = "counts" if looks_like_counts(y) else "measurements", view.digest(name)
        counts = (
            could_be_counts(y) and controls.segments("measure", "The values are", MEASURES, usual, scope) == "counts"
        )
        trials = (counts and controls.whole("out_of", "Out of (0 if no limit)", 0, 0, 10**9, scope)) or None
    return name, loaded.remembered(
        "fit", (name, times, counts, trials), lambda: rank(frame[name], counts, trials, weights)
    )


@lesson.step("regression", "Regression")
def regression() -> None:
    view.current().private = True
    loaded, frame = choosing.loaded_table(
        "crabs", "Model one column of your table by the others, and read in plain words what the estimates mean."
    )
    with findings.taught():
        chosen = choosing.regression(loaded, frame)
        fit = loaded.remembered("fit", chosen, lambda: chosen.fit(frame))
        lesson.code(lambda: export.scripts(fit))
        warn_of_overdispersion(loaded, fit, chosen)
        with explained():
            picture(loaded, fit)
        estimates = loaded.remembered("report", None, lambda: report(fit))
        report_table(estimates, chosen.formula[:120])
        st.markdown("\n".join(f"- {plain(sentence)}" for sentence in meaning.meanings(fit, estimates)))
        figures = f"Log-likelihood {fixed(fit.loglik)}, AIC {fixed(fit.aic, 2)}."
        if fit.built_in.least_squares:
            classical = least_squares(fit)
            figures += (
                f" R² {number(classical.r_squared)}, residual standard error {number(classical.residual_se)} on "
                f"{counted(classical.df, 'degree')} of freedom. The coefficients’ standard errors and p-values are "
                "those of R’s lm; sigma is the maximum likelihood estimate."
            )
        else:
            figures += " These p-values are Wald’s; “Compare models” has likelihood ratio tests."
        st.caption(plain(" ".join([meaning.rows_used(fit), figures, *fit.remarks])))
        findings.download("Estimates", "estimates.csv", lambda: findings.report_frame(estimates))


def warn_of_overdispersion(loaded: OwnTable, fit: Fit, chosen: choosing.Regression) -> None:
    try:
        if not (excess := loaded.remembered("overdispersion", None, lambda: overdispersion(fit))):
            return
    except DataError as error:
        st.caption(plain(error))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(
            f"The counts are overdispersed: they vary {number(excess.ratio, 2)} times as much as this model allows "
            f"(p {p_value(excess.pvalue, sign=True)}). Its intervals are too narrow and its p-values too small."
            + " A missing predictor is a common cause."
            * (chosen.family != "poisson"),
            icon=":material/warning:",
        )
        if chosen.family == "poisson":
            change = ("family", "negative_binomial", choosing.family_scope(chosen.formula), True)
            st.button("Fit a negative binomial", type="primary", on_click=controls.assign, args=change, key="better")


def picture(loaded: OwnTable, fit: Fit) -> None:
    predictors, coefficients = fit.regression.predictors, fit.regression.names
    possible = {"curve": bool(predictors), "surface": len(coefficients) > 1}
    views = {key: title for key, title in REGRESSION_VIEWS.items() if possible.get(key, True)}
    with controls.row():
        showing = controls.segments("view", "Show", views, scope=str(len(views)), hide_label=True)
        along = choosing.column("along", "Along", predictors) if showing == "curve" and predictors[1:] else None
        pair = coefficients[:2]
        if showing == "surface" and len(coefficients) > 2:
            pair = [first := choosing.column("across", "Across", coefficients[1:] + coefficients[:1], coefficient)]
            pair.append(
                choosing.column("up", "Up", [name for name in coefficients[::-1] if name != first], coefficient)
            )
    if showing == "curve":
        effect = loaded.remembered("effect", along, lambda: effects.effect(fit, along or predictors[0]))
        draw(curves.fitted_curve(effect, fit.n))
        if effect.held:
            st.caption(plain(meaning.held_fixed(effect)))
    elif showing == "residuals":
        draw(*loaded.remembered("residuals", None, lambda: checks.residual_checks(fit)))
        say(
            "If the model is right, these residuals are roughly standard normal whatever the family: an even band, "
            "with about 1 in 20 beyond the dotted lines. A bend suggests a missing term, and a funnel the wrong family."
            + " Each count’s residual has a random part, which smooths out the steps." * fit.built_in.family.discrete
            + f" {RANDOM_PLACE}" * bool(fit.built_in.observations.censoring)
        )
    elif showing == "surface":
        likelihood(loaded.remembered("surface", pair, lambda: pair_view(fit, pair)))
    else:
        findings.comparison_table(loaded.remembered("comparison", None, lambda: compare(fit)))
        say(
            "A lower [[AIC]] is better. A small [[p|p-value]] says that chance alone would seldom give the larger "
            "model such a gain."
        )


def likelihood(figure: Figure) -> None:
    show(figure, hide=False)
    if figure.name not in figure.parts:
        st.caption("This likelihood cannot be worked out in a browser, so the server drew it, with no guess to drag.")


lesson.run()
