"""Puts a chart on the page, and ties its controls to the view.

The browser keeps a chart's values, under a key that names the step and its data. Python hears of them only when it
asks, so that a drag costs the server nothing.
"""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import streamlit as st

from mlecore.charts import drag
from mlecore.charts.figure import SHOWN, Figure, Part
from mlecore.charts.palette import INK
from mlecore.charts.picture import Picture
from mlecore.ui import controls, memory, table_store, view

Values = dict[str, list[float]]
Redraw = Callable[[Values], Figure]

_PRESENTING_ZOOM = 1.9
_UNSTORED = "~"
"""Starts the key of what the browser forgets with the tab."""


def show(figure: Figure, report: bool = False, redraw: Redraw | None = None, hide: bool = True) -> Values:
    """Draw a figure, and give the values of each part. These are up to date only with `report` or `redraw`.

    `redraw` takes those values and gives the figure to draw in this one's place, which has these parts and maybe more.
    With `hide`, an audience does not see the answers until the lecturer reveals them.
    """
    now, presenting = view.current(), bool(memory.current().presenting)
    key, needed = controls.state_key(figure.name, "chart"), set(figure.parts) if redraw else set()
    heard = drag.read_report(st.session_state.get(key, {}).get("selection"))
    report = report or bool(st.session_state.get("sharing"))
    if redraw:
        figure = redraw({name: _place(figure, name, heard, presenting and hide)[2] for name in figure.parts})
    values = {}
    for name, part in figure.parts.items():
        token, first, values[name] = _place(figure, name, heard, presenting and hide)
        is_shared = part.in_links and not (name == SHOWN and presenting and hide)
        figure = figure.starting(name, token, first, name in needed or (report and is_shared))
        if name == SHOWN and (part.in_links or (presenting and hide)):
            now.hidden_by = token.partition(":")[0]
        if is_shared:
            now.incidental.add(name)
            now.shown[name] = ",".join(repr(value).removesuffix(".0") for value in values[name])
    figure = figure.with_settings(zoom=_PRESENTING_ZOOM if presenting else 1.0)
    spec = {**figure.spec, "datasets": {name: _arrow(table) for name, table in figure.datasets().items()}}
    st.vega_lite_chart(
        spec=spec, width="stretch", alt=figure.description, key=key, on_select="rerun", selection_mode=drag.REPORT
    )
    return values


def draw(first: Picture, *beside: Picture) -> None:
    """Charts that are not dragged. Any after the first share a column beside it."""
    left, right = st.columns(2) if beside else (st.container(), st.container())
    size = 12.5 * (1.5 if memory.current().presenting else 1)
    fonts: dict[str, Any] = {"labelFontSize": size, "titleFontSize": size, "labelColor": INK, "titleColor": INK}
    for picture in (first, *beside):
        chart = picture.chart().configure_axis(**fonts, domain=True).configure_legend(**fonts)
        # Streamlit counts the title, axes and legend in the height.
        chart = chart.configure_title(fontSize=size + 1).properties(height=picture.height + round(7.5 * size))
        (left if picture is first else right).altair_chart(chart, width="stretch")


def _key(part: Part) -> str:
    now = view.current()
    table = table_store.seat().table if now.private else None
    subject = now.shown.get("step", "") if part.about is None else now.subject() + part.about
    return f"{_UNSTORED * now.private}{now.page}.{part.name}.{view.digest(subject + (table.serial if table else ''))}"


def _place(figure: Figure, name: str, heard: Values, to_audience: bool) -> tuple[str, list[float], list[float]]:
    """A part's token, its first values, and the latest that Python has heard."""
    now, kept, part = view.current(), memory.current(), figure.parts[name]

    def parse(text: str) -> list[float]:
        if not part.accepts(values := [float(value) for value in text.split(",")]):
            raise ValueError(text)
        return values

    key, wanted, first = _key(part), now.take(name, parse), figure.first_values(name)
    if name == SHOWN and to_audience:
        key, first = f"{_UNSTORED}{kept.presenting}.{key}", [0.0]
    elif part.in_links and (wanted or (now.opening and kept.guesses.get(key, ("",))[0] != now.mark)):
        kept.guesses[key] = now.mark, wanted or first
    mark, first = kept.guesses.get(key, ("", first))
    token = f"{key}:{mark}" if mark else key
    return token, first, heard[token] if part.accepts(heard.get(token, [])) else first


def _arrow(columns: dict[str, Any]) -> bytes:
    # Streamlit would take the slower way, through pandas.
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()
