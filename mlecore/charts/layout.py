"""Where things go on a canvas: panels side by side on a wide screen, stacked on a narrow one.

Vega-Lite's own concatenation does not follow the screen's width, so every panel lives in one layered chart and is
placed by the expressions made here. Sizes are in pixels at zoom 1.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlecore.charts.expression import Expr, choose
from mlecore.charts.layers import ZOOM
from mlecore.charts.panel import Panel

WIDE, WIDTH, ROOM = Expr("wide"), Expr("width"), Expr("room")
NARROWEST_WIDE = 620
READOUT_HEIGHT = 48
LEGEND_ROW = 21
FOOTER = 18

_NARROWEST = 330
_GAP = 26
_RIGHT = 10
_CHARACTER = 6.4
_TITLE = 28
_AXIS = 46
_STACKED_SHARE = 0.72


def legend_places(labels: Sequence[str], wide: bool) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The left edge and the row of each legend entry."""
    room = NARROWEST_WIDE + 60 if wide else _NARROWEST
    places, left, row = [], 0.0, 0
    for label in labels:
        size = 40 + _CHARACTER * len(label)
        if left and left + size - 16 > room:
            left, row = 0.0, row + 1
        places.append((left, row))
        left += size
    lefts, rows = np.array(places).T
    return lefts, rows


def _above(panel: Panel) -> int:
    return _TITLE if panel.has_title else 10


def _below(panel: Panel) -> int:
    return _AXIS if panel.x_axis.title is not None else 8


def _margin(panels: Sequence[Panel]) -> float:
    return max(26 + _CHARACTER * p.y_axis.label_length() if p.y_axis.title is not None else 12 for p in panels)


def _stack(panels: Sequence[Panel], heights: Sequence[Any]) -> tuple[dict[str, tuple[Any, Any]], Any]:
    """Each panel's top and height, one under another, and the height of them all."""
    places, bottom = {}, 0.0
    for panel, height in zip(panels, heights, strict=True):
        places[panel.name] = (bottom + _above(panel), height)
        bottom = bottom + _above(panel) + height + _below(panel)
    return places, bottom


def place(panels: Sequence[Panel], header: Expr, footer: Expr, value: Callable[[float], Expr]) -> dict[str, Expr]:
    """The signals that give each panel's box and the canvas's height."""
    columns = [[panel for panel in panels if panel.column == index] for index in sorted({p.column for p in panels})]
    wanted = [sum(panel.wanted_height for panel in column) for column in columns]
    edges = [sum(_above(panel) + _below(panel) for panel in column) for column in columns]

    def height_at(share: float) -> float:
        return max(edge + share * height for edge, height in zip(edges, wanted, strict=True))

    least, most = (choose(ZOOM > 1, height_at(large), height_at(usual)) for large, usual in ((0.4, 0.7), (1.6, 1.1)))
    tallest = choose(ROOM > 0, np.clip((ROOM - header - footer) / ZOOM, least, most), height_at(1))
    share = _STACKED_SHARE if len(panels) > 1 else 0.9
    stacked, stacked_height = _stack(panels, [max(share * p.wanted_height, min(p.wanted_height, 80)) for p in panels])
    width = (WIDTH + _GAP * ZOOM) / len(columns)
    signals = {"height": header + footer + ZOOM * choose(WIDE, tallest, stacked_height)}
    for index, column in enumerate(columns):
        beside, _ = _stack(column, [(tallest - edges[index]) * (p.wanted_height / wanted[index]) for p in column])
        edge = choose(WIDE, index * width, 0)
        margin = ZOOM * choose(WIDE, value(_margin(column)), value(_margin(panels)))
        for panel in column:
            top, height = (choose(WIDE, *pair) for pair in zip(beside[panel.name], stacked[panel.name], strict=True))
            signals |= {
                f"{panel.name}_edge": edge,
                f"{panel.name}_left": edge + margin,
                f"{panel.name}_width": choose(WIDE, width - _GAP * ZOOM, WIDTH) - margin - _RIGHT,
                f"{panel.name}_top": header + ZOOM * top,
                f"{panel.name}_height": ZOOM * height,
            }
    return signals
