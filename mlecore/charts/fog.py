"""Discovery: a panel lies under fog, which clears wherever the learner's guess has been."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlecore.charts import drag, palette
from mlecore.charts.canvas import Canvas
from mlecore.charts.drag import Control
from mlecore.charts.expression import Expr, choose, named, only, vega
from mlecore.charts.figure import Part
from mlecore.charts.panel import Panel

# Each row of cells is the bits of one number, and JavaScript shifts 31 of them safely.
_BITS = 30
_ROWS, _CURVE_ROWS = 20, 2
_LONGEST_STROKE = 12
_TINT = 0.2


class Fog:
    """Over one control it is a single line of cells, and over two a grid."""

    def __init__(self, canvas: Canvas, guess: Sequence[Control]) -> None:
        self._canvas, self._is_grid = canvas, len(guess) > 1
        brushes = self._spot(*guess[:2]) if self._is_grid else self._stroke(guess[0])
        rows = []
        for brush in brushes:
            cleared = canvas.held(Part("painted", in_links=False), 0, 2**_BITS)
            rows.append(named(vega("({} | {})", cleared, brush)))
            cleared.on(drag.ANY_GESTURE, rows[-1])
        cell = canvas.count(_BITS * len(rows))
        row, bit = named(np.floor(cell / _BITS)), named(cell % _BITS)
        cleared_bits = vega("{}[{}]", vega(f"[{', '.join(['{}'] * len(rows))}]", *rows), row)
        # One stroke for each run of fog is far quicker to draw than one for each cell.
        starts_run = vega("(({} << 1 | 1) >> {} & 3) == 1", cleared_bits, bit)
        ahead = vega(f"(({{}} | {2**_BITS}) >> {{}})", cleared_bits, bit)
        length = vega("round(log({0} & -{0}) / LN2)", ahead)
        self._row, self._first, self._length = only(starts_run, row, bit, length)

    def cover(self, panel: Panel) -> None:
        """Call it after drawing what is to be hidden."""
        if self._is_grid:
            width, height = panel.width / _BITS, panel.height / _ROWS
            x, y = panel.left + width * (self._first + 0.5), panel.top + panel.height - height * (self._row + 0.5)
            run = width * (self._length - 0.999)
            pen = {"strokeWidth": 1.05 * np.sqrt(width**2 + height**2), "strokeCap": "round"}
        else:
            width = panel.width / (_BITS * _CURVE_ROWS)
            x, y = panel.left + width * (self._row * _BITS + self._first) - 0.5, panel.top + panel.height / 2 - 2
            run = width * self._length + 1
            pen = {"strokeWidth": panel.height + 8}
        piece = vega("'M' + {} + ',' + {} + 'h' + {}", x, y, run)
        with self._canvas.when(~self._canvas.shown):
            panel.path(piece, clipped=True, stroke=_mixed(Expr("background"), palette.DATA, _TINT), **pen)

    def _spot(self, across: Control, up: Control) -> list[Expr]:
        column, row = _cell(across, _BITS), _cell(up, _ROWS)
        reaches = (choose(abs(row - at) < 2, 2, choose(abs(row - at) == 2, 1, -1)) for at in range(_ROWS))
        return [_bits(column - reach, column + reach) for reach in reaches]

    def _stroke(self, along: Control) -> list[Expr]:
        """A quick drag skips cells, which are cleared too. A jump to somewhere far clears only where it lands."""
        now = _cell(along, _BITS * _CURVE_ROWS)
        pair = self._canvas.signal("stroke", [-99, -99], ({"signal": along.text}, vega("[stroke[1], {}]", now)))
        before = choose(abs(vega("{}[0]", pair) - now) <= _LONGEST_STROKE, vega("{}[0]", pair), now)
        first, last = np.minimum(before, now) - 1, np.maximum(before, now) + 1
        return [_bits(first - _BITS * at, last - _BITS * at) for at in range(_CURVE_ROWS)]


def _cell(control: Control, count: int) -> Expr:
    return named(np.floor(np.clip(count * control.track.position(control), 0, count - 1)))


def _bits(first: Any, last: Any) -> Expr:
    """The number whose bits from `first` to `last` are set."""
    return np.maximum(2 ** np.clip(last + 1, 0, _BITS) - 2 ** np.clip(first, 0, _BITS), 0)


def _mixed(ground: Expr, colour: str, share: float) -> Expr:
    channels = [
        (1 - share) * vega(f"rgb({{}}).{name}", ground) + share * vega(f"rgb({{}}).{name}", colour) for name in "rgb"
    ]
    return vega("('' + rgb({}, {}, {}))", *channels)
