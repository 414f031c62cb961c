"""Puts a chart on the page, and ties its controls to the view.

The browser keeps a chart's values, under a key that names the step and its data. Python hears of them only when it
asks, so that a drag costs the server nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pyarrow as pa
import streamlit as st

from mlecore.charts import drag
from mlecore.charts.figure import SHOWN, Figure, Part
from mlecore.ui import controls, memory, room, view

_PRESENTING_ZOOM = 1.9
_UNSTORED = "~"
"""Starts the key of what the browser forgets with the tab."""


def show(
    figure: Figure, report: bool = False, redraw: Callable[[list[float]], Figure] | None = None, hide: bool = True
) -> dict[str, list[float]]:
    """Draw a figure, and give the values of each part. These are up to date only with `report` or `redraw`.

    `redraw` takes those values and gives the figure to draw in this one's place, which has the same controls. With
    `hide`, an audience does not see the answers until the lecturer reveals them.
    """
    now, presenting = view.current(), memory.current().presenting
    key, sharing = controls.state_key(figure.name, "chart"), bool(st.session_state.get("sharing"))
    heard = drag.read_report(st.session_state.get(key, {}).get("selection"))
    values = {}
    if redraw:
        figure = redraw(_place(figure, figure.parts[figure.name], heard)[2])
    for part in figure.parts.values():
        if part.name == SHOWN and presenting and hide:
            now.unread.pop(SHOWN, None)
            token, first, latest = f"{_UNSTORED}{presenting}.{_key(part)}", [0.0], [0.0]
            now.hidden_by, part = token, replace(part, in_links=False)
        else:
            token, first, latest = _place(figure, part, heard)
            if part.name == SHOWN and part.in_links:
                now.hidden_by = token.partition(":")[0]
        is_wanted = report or sharing or bool(redraw and part.name == figure.name)
        figure, values[part.name] = figure.starting(part.name, token, first, is_wanted and part.in_links), latest
        if part.in_links:
            now.incidental.add(part.name)
            now.shown[part.name] = ",".join(repr(value).removesuffix(".0") for value in latest)
    figure = figure.with_settings(zoom=_PRESENTING_ZOOM if presenting else 1.0)
    spec = {**figure.spec, "datasets": {name: _arrow(table) for name, table in figure.datasets().items()}}
    st.vega_lite_chart(
        spec=spec, width="stretch", alt=figure.description, key=key, on_select="rerun", selection_mode=drag.REPORT
    )
    return values


def _key(part: Part) -> str:
    now = view.current()
    table = room.seat().table if now.private else None
    subject = now.shown.get("step", "") if part.about is None else now.subject() + part.about
    return f"{_UNSTORED * now.private}{now.page}.{part.name}.{view.digest(subject + (table.serial if table else ''))}"


def _place(figure: Figure, part: Part, heard: dict[str, list[float]]) -> tuple[str, list[float], list[float]]:
    """A part's token, its first values, and the latest that Python has heard."""

    def parse(text: str) -> list[float]:
        if not part.accepts(values := [float(value) for value in text.split(",")]):
            raise ValueError(text)
        return values

    now, key, lent = view.current(), _key(part), memory.current().guesses
    wanted, first = now.take(part.name, parse), figure.first_values(part.name)
    if part.in_links and (wanted or (now.opening and lent.get(key, ("",))[0] != now.mark)):
        lent[key] = now.mark, wanted or first
    mark, first = lent.get(key, ("", first))
    token = f"{key}:{mark}" if mark else key
    return token, first, heard[token] if part.accepts(heard.get(token, [])) else first


def _arrow(columns: dict[str, Any]) -> bytes:
    # Streamlit would take the slower way, through pandas.
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()
