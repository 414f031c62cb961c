"""The step that ranks the families for one column, and checks one of them."""

import pandas as pd
import streamlit as st

from mlecore.charts import checks
from mlecore.charts.samples import sample_view
from mlecore.errors import DataError
from mlecore.families import FAMILIES, Family
from mlecore.formatting import counted, fixed, listed, p_value
from mlecore.inference.adequacy import check_fit
from mlecore.inference.fit import Fit
from mlecore.inference.ranking import Ranking, could_be_counts, looks_like_counts, rank
from mlecore.lessons.your_data import groups
from mlecore.lessons.your_data.rows import Rows
from mlecore.tables.censoring import as_written, ends_of
from mlecore.ui import controls, view
from mlecore.ui.charts import draw
from mlecore.ui.display import plain, say, table
from mlecore.ui.frame import explained
from mlecore.ui.own_table import OwnTable
from mlecore.ui.simulating import with_progress
from mlecore.ui.your_data import choosing, findings, recording

_MEASURES = {"counts": "Counts", "measurements": "Measurements"}
_VIEWS = {"checks": "Check the fit", "surface": "Likelihood"}
_NO_HISTOGRAM = "A histogram would take limits for values, so grey steps estimate the share up to each point."
#: A family further than this above the best AIC has next to no support.
_OUT_OF_RUNNING = 10
_FEWEST_SHOWN, _MOST_SHOWN = 3, 6


def ranked(loaded: OwnTable) -> tuple[str, Rows, int | None, Ranking]:
    with controls.row():
        name = choosing.column("column", "Column", choosing.measured_columns(loaded))
        beside = st.container(horizontal=True, vertical_alignment="bottom", width="content")
    rows = recording.rows(loaded, name)
    frame, keywords = loaded.remembered("rows", (name, rows), lambda: rows.as_arrays(loaded.frame, name))

    def written() -> tuple[bool, bool]:
        y = as_written(ends_of(frame[name].fillna(keywords["upper"]) if "upper" in keywords else frame[name]))
        y = y if keywords["weights"] is None else y[keywords["weights"] > 0]
        # Whole days or months are rounded times, and not counts, once some are cut short.
        return could_be_counts(y), looks_like_counts(y) and not rows.censoring

    could_be, looks_like = loaded.remembered("written", (name, rows), written)
    with beside:
        usual, scope = "counts" if looks_like else "measurements", view.digest(name)
        counts = could_be and controls.segments("measure", "The values are", _MEASURES, usual, scope) == "counts"
        trials = (counts and controls.whole("out_of", "Out of (0 if no limit)", 0, 0, 10**9, scope)) or None
    ranking = loaded.remembered(
        "fit", (name, rows, counts, trials), lambda: rank(frame[name], counts, trials, **keywords)
    )
    return name, rows, trials, ranking


def chosen_fit(loaded: OwnTable, name: str, rows: Rows, trials: int | None, ranking: Ranking) -> Fit:
    """The family's controls and its pictures. Those that were not ranked can still be fitted."""
    ranked = {key: entry.family for key, entry in ranking.ranked.items()}
    families = ranked | _unranked(ranking, trials)
    scope = view.digest(f"{name} {','.join(ranked)}")
    titles = {key: family.title + " (not ranked)" * (key not in ranked) for key, family in families.items()}
    with controls.row():
        key = controls.choice("ranked_family", "Family", titles, scope=scope, width=230)
        showing = controls.segments("sample_view", "Show", _VIEWS)
        others, rivals = {other: titles[other] for other in ranked if other != key}, []
        if others and showing == "checks":
            look = {"max_selections": checks.MOST_RIVALS, "width": 330}
            rivals = controls.names("rivals", "Draw beside it", others, [*others][:1], f"{scope}.{key}", **look)

    def fitted() -> Fit:
        return ranking.fit(key) if key in ranked else groups.fit_column(loaded.frame, name, families[key], trials, rows)

    fit = loaded.remembered("family", key, fitted)
    with explained():
        if showing == "checks":
            draw(*checks.distribution_checks(fit, [ranking.ranked[rival] for rival in rivals], name, ranking.trials))
            if fit.built_in.observations.censoring:
                st.caption(f"{_NO_HISTOGRAM} {findings.RANDOM_PLACE}")
        else:
            findings.likelihood(loaded.remembered("surface", key, lambda: sample_view(fit, name)))
    return fit


def _unranked(ranking: Ranking, trials: int | None) -> dict[str, Family]:
    is_discrete, tried = next(iter(ranking.ranked.values())).family.discrete, {*ranking.ranked, *ranking.left_out}
    suited = (family for family in FAMILIES.values() if family.discrete == is_discrete and family.name not in tried)
    return {family.name: family for family in suited if trials or not family.needs_trials}


def verdict(loaded: OwnTable, fit: Fit) -> list[str]:
    """Whether the family fits at all, on the page and as sentences."""

    def checked() -> tuple[bool, str]:
        try:
            found = with_progress(lambda progress: check_fit(fit, progress=progress), "Checking the fit…")
        except DataError as error:
            return False, str(error)
        return found.is_rejected, f"{found.verdict} {found.where}".strip()

    # The progress bar comes and goes. Outside a container it would move the folds below, which then close.
    with st.container(border=True, key="verdict"):
        is_rejected, words = loaded.remembered("verdict", fit.built_in.family.name, checked)
        st.markdown(":material/warning: " * is_rejected + plain(words))
    return [words]


def ranking_table(ranking: Ranking, n: int) -> None:
    best, *rest = entries = list(ranking.ranked.values())
    close = [entry.family.adjective for entry in rest if entry.behind < 2]
    say(
        f"Of the families ranked for these {counted(n, 'value')}, the {best.family.adjective} has the lowest [[AIC]]. "
        + (f"The data hardly prefer it to the {listed(close, 'or')}, within 2 of it. " if close else "")
        + "Weights share out the support among these families alone, even if none of them fits."
    )
    header = ["Family", "Parameters", "Log-likelihood", "AIC", "Above the best", "Weight"]
    figures = [(e.family.title, len(e.maximum.theta), e.maximum.loglik, e.aic, e.behind, e.weight) for e in entries]
    rows = [(title, count, *(fixed(x, 2) for x in sums), fixed(weight, 3)) for title, count, *sums, weight in figures]
    shown = min(max(sum(entry.behind < _OUT_OF_RUNNING for entry in entries), _FEWEST_SHOWN), _MOST_SHOWN)
    table("Families, best first", header, rows[:shown])
    with st.expander("The other families", type="compact"):
        if rows[shown:]:
            table("Further behind", header, rows[shown:])
        findings.reasons(ranking.joined, "joined the ranking")
        findings.reasons(ranking.left_out, "left out")
        columns = ["family", "parameters", "loglik", "aic", "aic_difference", "weight"]
        findings.download("Ranking", "ranking.csv", lambda: pd.DataFrame(figures, columns=columns))


def between_groups(loaded: OwnTable, name: str, family: Family, trials: int | None, rows: Rows) -> None:
    frame = loaded.frame
    if not (names := choosing.grouping_columns(loaded, name)):
        return
    with st.expander("Compare groups", type="compact"), explained():
        if not (by := choosing.optional_column("groups", "Fit each group of", names, view.digest(name))):
            return
        found = loaded.remembered(
            "groups", (by, family.name), lambda: groups.by_group(frame, name, by, family, trials, rows)
        )
        draw(checks.group_check({f"{by} = {level}": fit for level, fit in found.fits.items()}, name))

        def cells() -> list[list[str]]:
            return [
                [level, f"{fit.n:,.10g}", *map(findings.with_interval, fit.theta, *fit.confint().to_numpy().T)]
                for level, fit in found.fits.items()
            ]

        header = [by, "Values", *next(iter(found.fits.values())).model.names]
        caption = f"The {family.adjective} fit in each group, with 95% intervals that take the rows to be independent"
        table(caption, header, loaded.remembered("group_cells", (by, family.name), cells))
        if found.pvalue is None:
            st.caption("The usual test of a difference does not hold for this fit. Compare the groups in a regression.")
        else:
            st.markdown(
                f"Likelihood ratio test of one distribution for them all: p {plain(p_value(found.pvalue, sign=True))}."
            )
