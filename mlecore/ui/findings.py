"""The tables, explanations and downloads of the Your data page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pandas as pd
import streamlit as st

from mlecore import export
from mlecore.errors import LikelihoodError
from mlecore.families import FAMILIES
from mlecore.formatting import fixed, listed, p_value
from mlecore.inference.comparison import Comparison
from mlecore.inference.ranking import Ranking
from mlecore.reports.report import Report
from mlecore.ui import table_store
from mlecore.ui.display import plain, table
from mlecore.ui.frame import go_to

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
        st.error(plain(error), icon=":material/error:")
        if error.topic in _LESSONS:
            page, step, words = _LESSONS[error.topic]
            go_to(page, f"The lesson on {words}", {"step": step})


def download(label: str, name: str, frame: Callable[[], pd.DataFrame]) -> None:
    """The file is made only when asked for."""
    make = table_store.offer(name, lambda: export.for_spreadsheet(frame()))
    st.download_button(label, make, name, "text/csv", on_click="ignore", icon=":material/download:", key=name)


def ranking_frame(ranking: Ranking) -> pd.DataFrame:
    rows = [
        (r.family.title, len(r.maximum.theta), r.maximum.loglik, r.aic, r.behind, r.weight)
        for r in ranking.ranked.values()
    ]
    return pd.DataFrame(rows, columns=["family", "parameters", "loglik", "aic", "aic_difference", "weight"])


def ranking_table(ranking: Ranking) -> None:
    rows = [
        (title, count, fixed(loglik, 2), fixed(aic, 2), fixed(behind, 2), fixed(weight, 3))
        for title, count, loglik, aic, behind, weight in ranking_frame(ranking).itertuples(index=False)
    ]
    table("Families, best first", ["Family", "Parameters", "Log-likelihood", "AIC", "Above the best", "Weight"], rows)
    by_reason: dict[str, list[str]] = {}
    for name, reason in ranking.left_out.items():
        by_reason.setdefault(reason, []).append(FAMILIES[name].title)
    lines = [f"- **{listed(titles)}.** {plain(reason)}" for reason, titles in by_reason.items()]
    st.expander("Why the others do not apply", type="compact").markdown("\n".join(lines))


def report_frame(report: Report) -> pd.DataFrame:
    return report.table.rename_axis("parameter").reset_index()


def comparison_table(comparison: Comparison) -> None:
    best = min(rival.aic for rival in comparison.rivals)
    rows = [
        (
            r.name,
            r.parameters,
            fixed(r.loglik, 2),
            fixed(r.aic, 2),
            fixed(r.aic - best, 2),
            "" if r.pvalue is None else p_value(r.pvalue),
        )
        for r in comparison.rivals
    ]
    table("Models of the same rows", ["Model", "Parameters", "Log-likelihood", "AIC", "Above the best", "p"], rows)
    if comparison.skipped:
        st.caption(
            f"The table is too large to fit the other {comparison.skipped} here. Choose them above, one at a time."
        )
