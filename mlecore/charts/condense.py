"""A few weighted rows that stand in for many, so that a chart's cost does not grow with the data.

The weights are calibrated, as in survey sampling: they are changed as little as possible to give the true log-
likelihood at a set of probe points. That is exact for a model with sufficient statistics, and is checked at other
points for the rest.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlecore.charts.landscape import Landscape
from mlecore.charts.windows import Window
from mlecore.domains import Floats

_PROBES = 56
_CHECKS = 12


def condense(landscape: Landscape, windows: Sequence[Window], most: int) -> Landscape:
    """At most `most` rows. Their `error` grows by the largest that a check within the windows found."""
    if len(landscape.weights) <= most:
        return landscape
    few = landscape.thinned(most)
    probes = _probes(landscape, windows)
    truth, terms = landscape.loglik(*probes), few.terms(*probes)
    finite = np.isfinite(truth) & np.isfinite(terms).all(axis=1)
    truth, terms = truth[finite], terms[finite]
    # Far below the peak nobody reads the decimals, so errors there count relative to the drop.
    scale = 1 / (1 + np.abs(landscape.top - truth) / 1e3)
    truth, terms = truth * scale, terms * scale[:, None]
    even = few.weights * landscape.weights.sum() / few.weights.sum()
    used = slice(0, max(1, len(truth) - _CHECKS))
    weights = even + np.linalg.lstsq(terms[used], truth[used] - terms[used] @ even, rcond=1e-13)[0]
    return replace(few, weights=weights, error=few.error + float(np.abs(terms @ weights - truth).max(initial=0)))


def _probes(landscape: Landscape, windows: Sequence[Window]) -> list[Floats]:
    """The peak, then points all over the windows in turn with points near the peak."""
    rng = np.random.default_rng(0)
    shape = (len(windows), _PROBES + _CHECKS)
    positions = (1 - np.cos(np.pi * rng.random(shape))) / 2
    points = np.array([window.at(position) for window, position in zip(windows, positions, strict=True)])
    peak = np.array(landscape.peak)
    if landscape.cov is not None:
        se = np.sqrt(np.diag(landscape.cov))
        near = rng.multivariate_normal(0 * se, landscape.cov / np.outer(se, se), shape[1], check_valid="ignore")
        points[:, ::2] = (peak + 2 * se * near).T[:, ::2]
    if landscape.peak:
        points[:, 0] = peak
    return list(points)
