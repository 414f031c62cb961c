"""Chance made visible: imaginary repeats under the current guess, with those that match the data lit up.

Each repeat has one random number, which fixes its place in the distribution. As the guess rises, its count climbs
step by step, so the browser needs only the guesses at which it steps.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlecore.charts.canvas import Canvas
from mlecore.charts.drag import Control
from mlecore.charts.expression import Expr, only
from mlecore.charts.lookup import rank
from mlecore.charts.panel import Axis, Panel
from mlecore.charts.windows import Window
from mlecore.domains import Domain, Floats
from mlecore.families import Family

_NODES = 2001

_UNIT = Axis(None, 0, 1)


class Repeats:
    """A canvas with a control for a family's one parameter, on which repeats are laid out in rows."""

    def __init__(self, family: Family, window: Window, start: float, label: str) -> None:
        self.canvas, self.family, self.window = Canvas("guess"), family, window
        domain = Domain(window.low, window.high, True, True)
        self.guess: Control = self.canvas.control(label, start, Axis("", window.low, window.high), domain)

    def between(self, low: Any, high: Any, **columns: Any) -> list[Expr]:
        """The columns, for the rows whose range holds the guess. Rows that it can never reach are not sent."""
        possible = (low < high) & (low < np.inf)
        rows = {"low": low, "high": high, **columns}
        low, high, *sent = self.canvas.table(**{name: column[possible] for name, column in rows.items()})
        return only((low <= self.guess) & (self.guess < high), *sent)

    def count(self, low: Any, high: Any) -> Expr:
        """How many of these ranges hold the guess."""
        low, high = np.append(low[low < high], np.inf), np.append(high[low < high], np.inf)
        return rank(self.canvas, low, self.guess) - rank(self.canvas, high, self.guess)

    def field(self, title: Any, column: int = 0, height: int = 260) -> Panel:
        panel = self.canvas.panel(_UNIT, _UNIT, title, column, height)
        panel.drag(self.guess, through=self.guess.track.value)
        return panel


def place_in_grid(index: Any, across: Any, total: int, inside: tuple[Any, Any] = (0.5, 0.5)) -> tuple[Any, Any]:
    """Where a point inside one cell of a grid lies, as shares of the panel."""
    return (index % across + inside[0]) / across, 1 - (np.floor(index / across) + inside[1]) * across / total


def steps_of(family: Family, window: Window, most: int, repeats: int, seed: int | Sequence[int]) -> Floats:
    """Row k holds, for each repeat, the guess from which its count is at least k.

    The family has one parameter, with which its counts grow. Beyond the window the answer is infinite.
    """
    chance = np.random.default_rng(seed).random(repeats)
    guesses = window.at(np.linspace(0, 1, _NODES))
    with np.errstate(all="ignore"):
        more_than = 1 - family.cdf(np.arange(most)[:, None], guesses)
    rows = [np.interp(chance, above, guesses, left=-np.inf, right=np.inf) for above in more_than]
    return np.array([np.full(repeats, -np.inf), *rows])
