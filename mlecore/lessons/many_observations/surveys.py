"""A thousand imaginary surveys, of which few match all the counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.figure import Figure
from mlecore.charts.panel import BATCHES
from mlecore.charts.repeats import Repeats, place_in_grid, steps_of
from mlecore.charts.windows import Window
from mlecore.domains import Floats
from mlecore.families import Family

SURVEYS = 1000


def repeated_surveys(family: Family, window: Window, start: float, y: Sequence[int], seed: int) -> Figure:
    """A thousand surveys, of which fewer stay lit with each count that they must match."""
    view = Repeats(family, window, start, "mean count λ")
    canvas, index = view.canvas, np.arange(SURVEYS)
    chance: Any = 1
    for at, (low, high) in enumerate(zip(*matches(family, window, y, SURVEYS, seed), strict=True)):
        wanted = " then ".join(map(str, y[: at + 1]))
        panel = view.field(f"Surveys that find {wanted}", at, 200)
        panel.cloud(*place_in_grid(index, 40, SURVEYS), palette.DATA, 3, 0.45)
        lit, _ = view.between(low, high, survey=index, batch=index % BATCHES)
        panel.cloud(*place_in_grid(lit, 40, SURVEYS), palette.GUESS, 7, 1)
        probability = np.exp(family.logpdf(y[at], view.guess))
        before, chance = SURVEYS * chance, chance * probability
        working = text.join(
            text.fixed(before, 0), " × ", text.fixed(probability), " ≈ ", text.fixed(SURVEYS * chance, 0)
        )
        canvas.readout(text.join("Expected: ", working), text.join(view.count(low, high), " lit"), f"matches_{at}")
    canvas.legend(("Lit: matches your counts so far", palette.GUESS, "dot"), ("Does not", palette.DATA, "dot"))
    return canvas.figure("A thousand imaginary surveys of three plots. Those that match your counts so far are lit up.")


def matches(family: Family, window: Window, y: Sequence[int], repeats: int, seed: int) -> tuple[Floats, Floats]:
    """Row j holds, for each repeat, the guesses between which it gives exactly the first j + 1 counts of `y`."""
    ends = np.array([steps_of(family, window, count + 1, repeats, (seed, at))[-2:] for at, count in enumerate(y)])
    return np.maximum.accumulate(ends[:, 0]), np.minimum.accumulate(ends[:, 1])
