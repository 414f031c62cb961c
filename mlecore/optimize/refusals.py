"""Shapes on which a climb means nothing: a staircase, and a level ridge."""

import math
from collections.abc import Sequence

import numpy as np

from mlecore.errors import DataError, NotIdentifiedError
from mlecore.formatting import listed
from mlecore.optimize.probes import Side, moved
from mlecore.optimize.trail import Objective

#: A jump as large as this was put there to keep a search out.
_PENALTY = 1e5


def is_staircase(f: Objective, x: np.ndarray, index: int, sides: Sequence[Side]) -> bool:
    """Whether a parameter changes `f` only in jumps, or only whole numbers are possible. Rounding does not count."""
    below, above = sides
    if below.at == above.at:
        is_possible = any(f(moved(x, index, x[index] + step)) > -math.inf for step in (-1, 1))
        return is_possible and f(moved(x, index, x[index] + 0.5)) == -math.inf and x[index].is_integer()
    is_wide = above.at - below.at > 1e-9 * abs(x[index])
    jumps = [side for side in sides if side.jumps and abs(side.change) < _PENALTY]
    return is_wide and bool(jumps) and all(side.jumps or not side.change for side in sides)


def in_steps(name: str) -> DataError:
    return DataError(
        f"The log-likelihood changes only in steps as {name} moves, as it does for a whole-number parameter or a "
        f"change point, and a climb cannot follow steps. Fit the rest with {name} fixed at each value in turn and "
        "compare the log-likelihoods, or write a smooth version with lgamma or expit."
    )


def unidentified(names: Sequence[str]) -> NotIdentifiedError:
    return NotIdentifiedError(
        f"Many values of {listed(names)} fit equally well, so the data cannot choose among them. "
        "Remove a parameter that has no effect, or that another can stand in for.",
        "collinear",
    )
