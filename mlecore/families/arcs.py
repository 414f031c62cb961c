"""The von Mises kernel, exp(−kappa versine), integrated over an arc of the circle."""

import math
from functools import cache

import numpy as np
from numpy.polynomial.legendre import leggauss

from mlecore.domains import Values
from mlecore.expressions.graph import Function, primitive

TURN = 2 * math.pi
_NODES, _WEIGHTS = leggauss(32)
#: Once the log of the kernel has fallen this far, the rest of a slope adds nothing.
_FALL = 42.0


def versine(angle: Values) -> Values:
    """1 − cos(angle), with all its digits near 0."""
    return 2 * np.square(np.sin(angle / 2))


def log_arc(start: Values, width: Values, kappa: Values) -> Values:
    """The log of the integral from `start`, measured from the mode, over a `width` of at most one turn."""
    return _log_moment(0)(start, width, kappa)


@cache
def _log_moment(power: int) -> Function:
    """As `log_arc`, with the kernel times a power of the versine. The next power gives its derivative in kappa."""

    def partials(start: Values, width: Values, kappa: Values) -> tuple[Values, ...]:
        whole = log_moment(start, width, kappa)
        first, last = (v**power * np.exp(-kappa * v - whole) for v in (versine(start), versine(start + width)))
        return last - first, last, -np.exp(_log_moment(power + 1)(start, width, kappa) - whole)

    @primitive(partials)
    def log_moment(start: Values, width: Values, kappa: Values) -> Values:
        # The arc is cut at the mode and opposite it, into at most three slopes.
        halves, into = np.divmod(start, math.pi)
        found: Values = -np.inf
        for piece in range(3):
            length = np.clip(width, 0, math.pi - into)
            top = np.where((halves + piece) % 2 == 0, into, math.pi - into - length)
            found = np.logaddexp(found, _log_slope(top, length, kappa, power))
            width, into = width - length, 0 * into
        return found

    return log_moment


def _log_slope(top: Values, length: Values, kappa: Values, power: int) -> Values:
    """For a piece that runs from `top` away from the mode."""
    level = versine(top)
    foot = 2 * np.arcsin(np.sqrt(np.minimum((level + np.divide(_FALL, kappa)) / 2, 1)))
    length = np.where(foot < math.pi, np.minimum(length, np.maximum(foot - top, 1e-15)), length)
    steps = np.multiply.outer((1 + _NODES) / 2, length)
    rises = 2 * np.sin(top + steps / 2) * np.sin(steps / 2)
    heights = (level + rises) ** power * np.exp(-kappa * rises)
    return np.log(np.tensordot(_WEIGHTS, heights, 1) * length / 2) - kappa * level
