"""What the families for extremes share: a shape that bends a standard variable, and may put an end to the support."""

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.families.sample import Sample
from mlecore.families.series import log1p_over
from mlecore.families.special import choose

#: With a larger shape, dividing by it leaves ten digits in a second derivative, and is quicker than a series.
_SMALL_SHAPE = 1e-3
#: Values of 1 + shape z that count as touching the support's end. A peak is so near only if shape is 5 or more.
_TOUCHING_LOWER, _TOUCHING_UPPER = 1e-5, 1e-10
#: Values of log(1 + shape z) at the outermost value, at which to look for peaks.
LOG_GAPS = -np.geomspace(0.05, 16, 24)


def straightened(z: Values, shape: Values) -> Values:
    """log(1 + shape z) / shape, which is z at shape 0."""
    return choose(np.abs(shape) < _SMALL_SHAPE, lambda: z * log1p_over(shape * z), lambda: np.log1p(shape * z) / shape)


def bent(x: Values, shape: Values) -> Values:
    """The inverse of `straightened`."""
    return choose(np.equal(shape, 0), lambda: x, lambda: np.expm1(shape * x) / shape)


def is_spike(z: float, shape: float) -> bool:
    """Whether the density has a pole at the support's end, or that end is on the outermost value, `z`.

    A value beyond the end proves nothing: it may belong to another component, or to a row with another centre.
    """
    return shape < -1 + 1e-6 or abs(1 + shape * z) < (_TOUCHING_LOWER if shape > 0 else _TOUCHING_UPPER)


def condensed(sample: Sample) -> Sample:
    """Few enough values to scan a grid with."""
    rows, weights = sample.condensed(100)
    return Sample.of(sample.y[rows], weights)


def inner_peaks(heights: Floats) -> np.ndarray:
    """The places of the local maxima in a scan, best first. Its ends do not count, since spikes lie beyond them."""
    places = 1 + np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:]))
    return places[np.argsort(-heights[places])]


def irregular(shape: float) -> list[str]:
    """A warning for the shapes at which the usual theory fails."""
    if shape > -0.5:
        return []
    return [
        "With a shape below −0.5 the density ends too abruptly for the usual theory, "
        "so standard errors and intervals are only a rough guide."
    ]
