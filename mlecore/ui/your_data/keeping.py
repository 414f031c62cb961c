"""What can be done with a result: keep it to compare with others, or take it away."""

import streamlit as st

from mlecore.formatting import fixed, p_value
from mlecore.lessons.your_data.document import document
from mlecore.lessons.your_data.kept import Shelf, akaike_weights
from mlecore.lessons.your_data.result import Result
from mlecore.ui import controls, table_store
from mlecore.ui.display import say, table
from mlecore.ui.frame import explained
from mlecore.ui.own_table import OwnTable
from mlecore.ui.your_data import findings


def offers(loaded: OwnTable, result: Result) -> None:
    title, shelf = loaded.title, _shelf(loaded)
    with controls.row():
        findings.download(
            "Estimates", "estimates.csv", lambda: result.report.table.rename_axis("parameter").reset_index()
        )
        make = table_store.offer("report.html", lambda: document(result, title))
        st.download_button(
            "Report",
            make,
            "report.html",
            "text/html",
            on_click="ignore",
            icon=":material/description:",
            key="report.html",
        )
        # AIC takes the rows to be independent.
        if not result.fit.is_robust and st.button("Keep this fit", icon=":material/bookmark_add:", key="keep"):
            with explained(), st.spinner("Working…"):
                shelf.add(result.heading, result.fit)
        if shelf.holds(result.heading):
            st.caption("Kept, under “Compare fits”.", width="content")


def compared(loaded: OwnTable) -> None:
    shelf = _shelf(loaded)
    if not shelf.fits:
        st.info("Press “Keep this fit” under any result, and it is compared here with the others that you keep.")
        return
    numbers = {kept.heading: f"Fit {number}" for number, kept in enumerate(shelf.fits, 1)}
    if len(groups := shelf.groups()) > 1:
        st.markdown(
            "These fits do not all describe the same values in the same way. Only those in one table can be compared."
        )
    for group in groups:
        rows = [
            (
                numbers[k.heading],
                k.heading,
                k.parameters,
                *(fixed(x, 2) for x in (k.loglik, k.aic, k.aic - group[0].aic)),
                fixed(weight),
            )
            for k, weight in zip(group, akaike_weights(group), strict=True)
        ]
        header = ["Fit", "Model", "Parameters", "Log-likelihood", "AIC", "Above the best", "Weight"]
        table(f"Fits to the same {group[0].n:,.10g} values, best first", header, rows, words=[1])
    if tests := [
        (f"{numbers[small]} within {numbers[large]}", p_value(p)) for (small, large), p in shelf.tests.items()
    ]:
        table("Likelihood ratio tests", ["Nested pair", "p"], tests)
    say(
        f"{findings.AIC_AND_P} A pair is tested only where one contains the other, the usual χ² rule holds, "
        "and the table is not huge."
    )
    with controls.row():
        for heading, name in numbers.items():
            st.button(
                f"Remove {name.lower()}", on_click=_remove, args=(list(numbers).index(heading),), key=f"remove {name}"
            )


def _remove(place: int) -> None:
    """By place, since Streamlit keeps a button's arguments after the table has gone."""
    if (loaded := table_store.seat().table) and place < len((shelf := _shelf(loaded)).fits):
        shelf.remove(shelf.fits[place].heading)


def _shelf(loaded: OwnTable) -> Shelf:
    loaded.shelf = shelf = loaded.shelf or Shelf()
    return shelf
