"""The tables, explanations and downloads of the Your data page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import pandas as pd
import streamlit as st

from mlecore import export
from mlecore.charts import checks, curves
from mlecore.charts.figure import Figure
from mlecore.errors import LikelihoodError
from mlecore.families import get_family
from mlecore.formatting import alike, fixed, listed
from mlecore.inference.fit import Fit
from mlecore.lessons.your_data.result import Result
from mlecore.lessons.your_data.rows import Rows
from mlecore.reports import effects, meaning
from mlecore.reports.report import report
from mlecore.ui import controls, table_store
from mlecore.ui.charts import draw, show
from mlecore.ui.display import plain, say
from mlecore.ui.frame import go_to
from mlecore.ui.own_table import OwnTable
from mlecore.ui.results import report_table

RANDOM_PLACE = (
    "A censored value’s residual is drawn at random from the fit, within its range. "
    "So the more values are censored, the less the residuals can show a bad fit."
)
AIC_AND_P = (
    "A lower [[AIC]] is better. A small [[p|p-value]] says that chance alone would seldom give the larger model such a "
    "gain."
)
_LESSONS = {
    "separation": ("glm", "separation", "why separation leaves no maximum"),
    "zero-counts": ("glm", "separation", "how a likelihood can climb for ever"),
    "constant": ("normal_mle", "solve", "why σ̂ is the spread of the data"),
    "perfect-fit": ("linear_regression", "least_squares", "how σ̂ comes from the residuals"),
    "collinear": ("linear_regression", "centre", "what a ridge in the likelihood means"),
    "too-few-rows": ("glm", "predictors", "why each coefficient adds an equation"),
    "support": ("glm", "poisson", "matching the distribution to the data"),
    "unbounded": ("optimizers", "peaks", "when a search cannot find the top"),
}


@contextmanager
def taught() -> Iterator[None]:
    """Show a failure as a sentence, with a link to the lesson on it."""
    try:
        yield
    except LikelihoodError as error:
        is_filtered = "row " in str(error).lower() and controls.recall("only0") not in (None, "`none`")
        st.error(
            plain(f"{error}{' Rows are counted among those that you chose.' * is_filtered}"), icon=":material/error:"
        )
        if error.topic in _LESSONS:
            page, step, words = _LESSONS[error.topic]
            go_to(page, f"The lesson on {words}", {"step": step})


def download(label: str, name: str, frame: Callable[[], pd.DataFrame]) -> None:
    """The file is made only when asked for."""
    make = table_store.offer(name, lambda: export.for_spreadsheet(frame()))
    st.download_button(label, make, name, "text/csv", on_click="ignore", icon=":material/download:", key=name)


def result_of(loaded: OwnTable, fit: Fit, model: Sequence[str], response: str, rows: Rows) -> Result:
    """With robust errors, if the rows come in clusters."""

    def made() -> Result:
        frame = rows.chosen(loaded.frame)
        used = fit.robust(frame[rows.cluster].to_numpy()) if rows.cluster else fit
        return Result(used, report(used), tuple(model), response, rows, frame)

    return loaded.remembered("result", (*model, rows), made)


def estimates(result: Result, sentences: Sequence[str] = (), remarks: Sequence[str] = ()) -> None:
    fit = result.fit
    report_table(result.report, result.heading)
    if sentences:
        st.markdown("\n".join(f"- {plain(sentence)}" for sentence in sentences))
    figures = f"Log-likelihood {fixed(fit.loglik)}, AIC {fixed(fit.aic, 2)}."
    st.caption(plain(" ".join([figures, *remarks, *result.independence])))


def with_interval(value: float, low: float, high: float) -> str:
    return "{} ({} to {})".format(*alike(value, low, high))


def reasons(by_family: Mapping[str, str], what: str) -> None:
    titles: dict[str, list[str]] = {}
    for name, reason in by_family.items():
        titles.setdefault(reason, []).append(get_family(name).title)
    if titles:
        st.markdown("\n".join(f"- **{listed(each)}: {what}.** {plain(reason)}" for reason, each in titles.items()))


def curve(loaded: OwnTable, fit: Fit, along: str) -> None:
    effect = loaded.remembered("effect", along, lambda: effects.effect(fit, along))
    draw(curves.fitted_curve(effect, fit.n))
    if effect.held:
        st.caption(plain(meaning.held_fixed(effect)))


def residuals(loaded: OwnTable, fit: Fit) -> None:
    draw(*loaded.remembered("residuals", None, lambda: checks.residual_checks(fit)))
    say(
        "If the model is right, these residuals are roughly standard normal whatever the family: an even band, "
        "with about 1 in 20 beyond the dotted lines. A bend suggests a missing term, and a funnel the wrong family."
        + " Each count’s residual has a random part, which smooths out the steps." * fit.built_in.family.discrete
        + f" {RANDOM_PLACE}" * bool(fit.built_in.observations.censoring)
    )


def likelihood(figure: Figure) -> None:
    show(figure, hide=False)
    if figure.name not in figure.parts:
        st.caption("This likelihood cannot be worked out in a browser, so the server drew it, with no guess to drag.")
