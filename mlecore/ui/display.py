"""Puts charts, tables and prose on the page."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pyarrow as pa
import streamlit as st

from mlecore import formatting
from mlecore.charts import drag
from mlecore.charts.figure import Figure
from mlecore.ui import controls, glossary, links

_PRESENTING_ZOOM = 1.7
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds emoji, addresses and arrows in text even after escapes, unless an invisible joiner breaks them up.
_STILL_MARKUP = re.compile(r":(?=//|[\w+-]+:|material)|www(?=\.)|@|[<>~-](?=[=>-])", re.IGNORECASE)


def plain(text: Any) -> str:
    """Markdown that shows `text` as it is. Everything that a visitor wrote goes through this."""
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_MARKUP.sub("\\g<0>\u2060", " ".join(str(text).split())))


def tex(value: float, digits: int = 4) -> str:
    """A number for use in a formula."""
    return formatting.latex(formatting.number(value, digits))


def presenting() -> bool:
    return bool(st.session_state.get("presenting"))


def say(markdown: str) -> None:
    """Prose, which presenting hides. `[[term]]` or `[[words|term]]` links to the glossary."""
    if not presenting():
        st.markdown(glossary.linked(markdown))


def task(do: str, seen: str) -> None:
    """Ask for one thing to do or predict, and keep what should have been seen a click away."""
    if not presenting():
        with st.container(border=True, gap="xsmall"):
            st.markdown(":material/touch_app: **Try it.** " + glossary.linked(do))
            st.expander("What you should see", type="compact").markdown(glossary.linked(seen))


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[Any]], words: Sequence[int] = ()) -> None:
    """A small table of plain text. The first column names the rows; the rest are figures, bar those in `words`."""

    def cells(row: Sequence[Any], scope: str) -> str:
        marks = [f'th scope="{scope}"' if scope == "col" or not index else "td" for index in range(len(row))]
        kinds = ["words" if not index or index in words else "figure" for index in range(len(row))]
        return "".join(
            f'<{mark} class="{kind}">{html.escape(str(cell))}</{mark[:2]}>'
            for mark, kind, cell in zip(marks, kinds, row, strict=True)
        )

    body = "".join(f"<tr>{cells(row, 'row')}</tr>" for row in rows)
    name = html.escape(caption)
    st.html(
        f'<div class="lab-table" tabindex="0" role="group" aria-label="{name}"><table><caption>{name}</caption>'
        f"<thead><tr>{cells(header, 'col')}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def show(
    figure: Figure, report: bool = False, answer: Callable[[list[float]], Figure] | None = None
) -> list[float] | None:
    """Draw a figure. With `report`, each gesture ends in a rerun, and the values of its controls are returned.

    `answer` takes those values and gives the figure to draw in this one's place, which has the same controls.
    """
    view, key = links.current(), controls.state_key(figure.name, "chart")
    figure = _restored(figure, view, key)
    if answer:
        kept = {name: figure.settings[name] for name in ("token", *(start.setting for start in figure.starts))}
        figure = answer(_values(figure, st.session_state.get(key))).with_settings(**kept)
    report = report or bool(answer or st.session_state.get("sharing"))
    figure = figure.with_settings(zoom=_PRESENTING_ZOOM if presenting() else 1.0, reporting=float(report))
    spec = {**figure.spec, "datasets": {name: _arrow(table) for name, table in figure.datasets().items()}}
    if not figure.starts:
        st.vega_lite_chart(spec=spec, width="stretch", alt=figure.description)
        return None
    event = st.vega_lite_chart(
        spec=spec, width="stretch", alt=figure.description, key=key, on_select="rerun", selection_mode=drag.REPORT
    )
    values = _values(figure, event)
    view.shown[figure.name] = ",".join(repr(value).removesuffix(".0") for value in values)
    return values if report else None


def _values(figure: Figure, event: Any) -> list[float]:
    """The controls as the browser last reported them, or else their first values."""
    token, values = (event and drag.read_report(event["selection"])) or ("", [])
    if token == figure.token and figure.accepts(values):
        return values
    return [float(figure.settings[start.setting]) for start in figure.starts]


def _restored(figure: Figure, view: links.View, key: str) -> Figure:
    """The figure with its controls where the link put them, for as long as it shows the same data."""

    def parse(text: str) -> list[float]:
        if not figure.accepts(values := [float(part) for part in text.split(",")]):
            raise ValueError(text)
        return values

    wanted = view.take(figure.name, parse)
    if wanted or view.opening:
        st.session_state[f"{key}.link"] = (figure.token, wanted)
    token, values = st.session_state.get(f"{key}.link", ("", None))
    return figure.starting_at(values) if values and token == figure.token else figure


def _arrow(columns: dict[str, Any]) -> bytes:
    # Streamlit would take the slower way, through pandas.
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()
