"""What families share when their density is g((y − location) / scale) / scale."""

from typing import Any

import numpy as np

from mlecore.domains import POSITIVE, REAL
from mlecore.families.base import Derivatives, Parameter, Summary, per_value

LOCATION_AND_SCALE = (
    Parameter("location", "μ", r"\mu", "centre", REAL, 10),
    Parameter("scale", "s", "s", "scale", POSITIVE, 2),
)


def standardised(s: Summary, location: Any, scale: Any) -> np.ndarray:
    return (s.y - per_value(location)) / per_value(scale)


def chain_rule(z: np.ndarray, scale: Any, pull: np.ndarray, stiffness: np.ndarray) -> Derivatives:
    """The derivatives in location and scale, from the first (`pull`) and second (`stiffness`) of −log g at `z`."""
    n, weighted = z.shape[-1], stiffness * z
    total, moment = pull.sum(-1), np.vecdot(pull, z)
    cross = -(total + weighted.sum(-1)) / scale**2
    in_scale = (n - 2 * moment - np.vecdot(weighted, z)) / scale**2
    return [total / scale, (moment - n) / scale], [[-stiffness.sum(-1) / scale**2, cross], [cross, in_scale]]


def sorted_summary(y: np.ndarray) -> Summary:
    """The values in order, with a centre and a spread that outliers and ties leave usable."""
    y, n = np.sort(y), y.shape[-1]
    median = (y[..., (n - 1) // 2] + y[..., n // 2]) / 2
    spread = (y[..., n - 1 - n // 4] - y[..., n // 4]) / 2
    if not spread.all():
        spread = np.where(spread > 0, spread, np.abs(y - per_value(median)).mean(-1))[()]
    return Summary(n=n, y=y, median=median, spread=spread)


def commonest(ordered: np.ndarray) -> tuple[float, int]:
    """The value that occurs most often in a sorted sample, and how often."""
    edges = np.concatenate([[0], np.flatnonzero(ordered[1:] != ordered[:-1]) + 1, [ordered.size]])
    runs = edges[1:] - edges[:-1]
    return ordered[edges[runs.argmax()]], int(runs.max())


def thinned(ordered: np.ndarray, most: int) -> np.ndarray:
    """At most `most` evenly spaced quantiles of a sorted sample, on which to compare starting points cheaply."""
    n = ordered.size
    return ordered if n <= most else ordered[((np.arange(most) + 0.5) * (n / most)).astype(int)]


def peaks(heights: np.ndarray, most: int) -> np.ndarray:
    """The positions of the highest local maxima in a sequence, best first."""
    padded = np.concatenate([[-np.inf], heights, [-np.inf]])
    found = np.flatnonzero((heights > padded[:-2]) & (heights >= padded[2:]))
    return found[np.argsort(-heights[found])[:most]]
