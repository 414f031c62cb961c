"""Whether a climb that converged has found a true peak."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from mlecore.domains import Domain, Floats
from mlecore.models.coordinates import Coordinates
from mlecore.models.model import Model
from mlecore.models.predictors import Constant
from mlecore.optimize.newton import Ascent, eigenvalues, further, inverse_root

#: With a curvature below this in some direction, each parameter's own being 1, the top is a ridge.
_FLAT = 1e-11
#: A standard error this large on a log or logit scale casts doubt on a peak.
_BROAD = 30


def is_true_peak(model: Model, coordinates: Coordinates, ascent: Ascent) -> bool:
    """Whether the top is neither a ridge, nor too broad to mean anything, nor a plateau."""
    if ascent.hessian is None:
        return True
    inside = np.flatnonzero(~model.on_edge(ascent.x))
    bend = -ascent.hessian[inside[:, None], inside]
    scale = bend.diagonal() ** -0.5
    if not (np.isfinite(scale).all() and eigenvalues(bend * scale * scale[:, None])[0] > _FLAT):
        return False

    def height(x: Floats) -> float:
        return float(model.terms(coordinates.inputs(x))[0])

    # A curvature so slight may be only rounding, but the heights themselves can be trusted.
    floor = ascent.value - 1e-11 - 1e-13 * abs(ascent.value)
    for step in _broad_steps(model, ascent.x, inside, bend):
        if any(height(further(replace(ascent, step=step), side, coordinates.domains)) >= floor for side in (-1, 1)):
            return False
    return not _is_plateau(ascent, height, coordinates.domains)


def _broad_steps(model: Model, x: Floats, inside: np.ndarray, bend: Floats) -> Iterator[Floats]:
    """A step of a few units along each log or logit scale on which the top is very broad."""
    units, slopes = np.full(x.size, np.inf), np.ones(x.size)
    for predictor, at in zip(model.predictors, model.places, strict=True):
        if predictor.link.domain.bounded:
            units[at] = math.sqrt(model.y.size)
        elif isinstance(predictor, Constant) and predictor.parameter.domain.bounded:
            units[at], slopes[at] = 1, predictor.parameter.domain.slopes(x[at])[0]
    root = inverse_root(bend) / slopes[inside, None]
    for place in np.flatnonzero(np.vecdot(root, root) > (_BROAD * units[inside]) ** 2):
        step = np.zeros(x.size)
        step[inside] = 3 * units[inside[place]] * (root @ root[place]) / (root[place] @ root[place])
        yield step


def _is_plateau(ascent: Ascent, height: Callable[[np.ndarray], float], domains: Sequence[Domain]) -> bool:
    """Whether a climb that converged has only run out of slope: on its way to infinity, or at a point of inflection.

    At a peak the last step is minute. On a plateau it is not, and a hundred such steps back is far downhill.
    """
    drop = ascent.value - height(further(ascent, -100, domains))
    return not drop < 2e4 * abs(ascent.decrement) + 1e-9 + 1e-12 * abs(ascent.value)
