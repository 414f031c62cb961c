"""What stands above a canvas's panels: read-outs in large type, and the legend."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecore.charts import layout
from mlecore.charts.expression import Expr, choose, only
from mlecore.charts.layers import ZOOM, Layers
from mlecore.charts.layout import WIDE, WIDTH

_SWATCHES = {
    "line": "M-1,-0.15H1V0.15H-1Z",
    "dashed": "M-1,-0.15H-0.2V0.15H-1ZM0.2,-0.15H1V0.15H0.2Z",
    "dot": "M-0.55,0A0.55,0.55 0 1 0 0.55,0A0.55,0.55 0 1 0 -0.55,0Z",
    "diamond": "M0,-0.75L0.75,0L0,0.75L-0.75,0Z",
    "block": "M-0.7,-0.6H0.7V0.6H-0.7Z",
}


@dataclass(frozen=True)
class Readout:
    name: str
    label: Any
    value: Any
    is_answer: bool


@dataclass(frozen=True)
class Key:
    label: str
    colour: str
    swatch: str
    is_answer: bool


def draw_heading(canvas: Layers, readouts: Sequence[Readout], keys: Sequence[Key], columns: int) -> Expr:
    """Returns its height. Answers come last, so that nothing moves when they appear."""
    top = _draw_readouts(canvas, sorted(readouts, key=lambda readout: readout.is_answer), columns)
    return _draw_legend(canvas, sorted(dict.fromkeys(keys), key=lambda key: key.is_answer), top) if keys else top


def _draw_readouts(canvas: Layers, readouts: Sequence[Readout], columns: int) -> Expr:
    across = choose(WIDE, max(len(readouts), columns if columns > 2 else 4), 2)
    for index, readout in enumerate(readouts):
        left, top = index % across * WIDTH / across, np.floor(index / across) * layout.READOUT_HEIGHT * ZOOM
        small = {"fontSize": 12.5 * ZOOM, "limit": WIDTH / across - 8, "opacity": 0.85}
        large = {"fontSize": choose(WIDE, 19, 16) * ZOOM, "limit": WIDTH / across - 8, "fontWeight": 600}
        with canvas.answer() if readout.is_answer else nullcontext():
            canvas.label(left, top + 9 * ZOOM, readout.label, f"label_{readout.name}", **small)
            canvas.label(left, top + 29 * ZOOM, readout.value, f"readout_{readout.name}", **large)
    return np.ceil(len(readouts) / across) * layout.READOUT_HEIGHT * ZOOM


def _draw_legend(canvas: Layers, keys: Sequence[Key], top: Expr) -> Expr:
    labels = [key.label for key in keys]
    (wide_left, wide_row), (left, row) = (layout.legend_places(labels, wide) for wide in (True, False))
    is_answer, *columns = canvas.table(
        is_answer=[key.is_answer for key in keys],
        words=labels,
        colour=[key.colour for key in keys],
        shape=[_SWATCHES[key.swatch] for key in keys],
        wide_left=wide_left,
        left=left,
        wide_row=wide_row,
        row=row,
    )
    words, colour, shape, *places = only(~is_answer | canvas.shown, *columns)
    x = ZOOM * choose(WIDE, *places[:2])
    y = top + ZOOM * layout.LEGEND_ROW * (choose(WIDE, *places[2:]) + 0.5)
    style = {"shape": shape, "fill": colour, "size": 300 * ZOOM**2, "opacity": 1, "strokeWidth": 0}
    canvas.add_mark("point", {"x": x + 9 * ZOOM, "y": y}, style)
    canvas.label(x + 23 * ZOOM, y, words, "legend", fontSize=12.5 * ZOOM)
    rows = choose(WIDE, canvas.value(wide_row[-1] + 1), canvas.value(row[-1] + 1))
    return top + ZOOM * (layout.LEGEND_ROW * rows + 4)
