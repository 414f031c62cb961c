"""Where a script's search starts, and the size of its steps."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mlecore.domains import Floats
from mlecore.errors import LikelihoodError
from mlecore.export.source import near
from mlecore.inference.fit import Fit
from mlecore.models.climb import climb
from mlecore.models.model import Model
from mlecore.models.predictors import Linear

#: Profiles take a search for every trial value, which is too slow beyond these.
_MOST_PROFILED = 10
_MOST_PROFILED_ROWS = 20_000
#: What the end of a 95% profile interval costs in log-likelihood.
_CUT = 1.9207


@dataclass(frozen=True)
class Bearings:
    start: list[float]
    #: By the position of each predictor that has parameters: a step that costs up to 1 in log-likelihood.
    scales: dict[int, float]
    #: The parameters that are on an edge, or mean nothing because another is. Their step is 0.
    still: np.ndarray


def bearings(fit: Fit) -> Bearings:
    model, theta = fit.built_in, fit.theta
    still = fit.se.isna().to_numpy() if model.family.smooth else model.on_edge(theta)
    estimated = {index: at for index, at in enumerate(model.places) if at.stop > at.start}
    with np.errstate(all="ignore"):
        smooth = model if model.family.smooth else _rounded(model, 0.03)
        scales = {index: 0.0 if still[at].any() else _scale(smooth, theta, index) for index, at in estimated.items()}
        # The top of a likelihood with corners may be on a cliff. That of a slightly rounded one is just behind it.
        centre = theta if model.family.smooth else climb(_rounded(model, 0.01 / model.y.size), theta, {}).theta
        return Bearings(_shortened(model, np.where(still, theta, centre), scales), scales, still)


def _rounded(model: Model, width: float) -> Model:
    return replace(model, family=model.family.rounded(width))


def _scale(model: Model, theta: Floats, index: int) -> float:
    predictor, at = model.predictors[index], model.places[index]
    direction, value = np.zeros(theta.size), theta[at.start]
    if isinstance(predictor, Linear):
        direction[at] = predictor.basis.to_coefficients.sum(1) / math.sqrt(predictor.k)
        size, room = float(np.linalg.norm(predictor.at(theta[at]))), math.inf
    else:
        direction[at], domain = 1, predictor.parameters[0].domain
        size, room = abs(value), min(value - domain.lower, domain.upper - value)
    step, floor = min(size or 1, room) * 1e-12, model.loglik(theta) - 1
    for _ in range(60):
        if 3 * step > room or min(model.loglik(theta + side * 3 * step * direction) for side in (-1, 1)) < floor:
            break
        step *= 3
    return float(f"{step:.1g}")


def _shortened(model: Model, centre: Floats, scales: dict[int, float]) -> list[float]:
    """`centre`, with as few digits as keep it near the top."""
    sizes = np.zeros(centre.size)
    for index, scale in scales.items():
        predictor = model.predictors[index]
        sizes[model.places[index]] = scale / predictor.basis.lengths if isinstance(predictor, Linear) else scale
    for share in 10.0 ** -np.arange(8):
        start = np.array([float(near(x, share * size)) if size else x for x, size in zip(centre, sizes, strict=True)])
        # A point that rounds onto a cliff may be over it in another program's arithmetic.
        beyond = np.where(sizes > 0, start + (start - centre) / 100, centre)
        if model.loglik(beyond) > model.loglik(centre) - 0.1:
            return start.tolist()
    return centre.tolist()


def profile_reaches(fit: Fit) -> Floats | None:
    """The ends of the profile intervals, in standard errors from the estimates; None unless a script can find them."""
    model = fit.built_in
    is_small = fit.theta.size <= _MOST_PROFILED and model.y.size <= _MOST_PROFILED_ROWS
    if not (is_small and model.family.smooth and fit.status == "ok"):
        return None
    try:
        ends = fit.confint(method="profile").to_numpy()
    except LikelihoodError:
        return None
    reaches = (ends - fit.theta[:, None]) / fit.se.to_numpy()[:, None]
    with np.errstate(all="ignore"):
        is_found = all(_is_within_reach(fit, i, reach) for i, pair in enumerate(reaches) for reach in pair)
    return reaches if is_found else None


def _is_within_reach(fit: Fit, index: int, reach: float) -> bool:
    """Whether a climb from where a script starts it, on the line that the covariance predicts, finds this end."""
    model = fit.built_in
    along = fit.root @ fit.root[index] / fit.se.iloc[index]
    start, beyond = fit.theta + reach * along, fit.theta + 1.1 * reach * along
    if not math.isfinite(reach) or model.on_edge(beyond).any() or model.loglik(beyond) == -math.inf:
        return False
    return abs(fit.loglik - climb(model, start, {index: start[index]}).loglik - _CUT) < 1e-3
