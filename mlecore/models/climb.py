"""One climb of any built-in model."""

import itertools
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mlecore.domains import Domain, Floats
from mlecore.errors import LikelihoodError
from mlecore.families.base import Held
from mlecore.models.base import Climb, with_held
from mlecore.models.coordinates import Coordinates
from mlecore.models.model import Model
from mlecore.models.predictors import Linear
from mlecore.models.verification import is_true_peak
from mlecore.optimize.newton import LOOSE, Ascent, Objective, Slopes, further, newton
from mlecore.optimize.probes import moved
from mlecore.optimize.search import refit

#: (theta, its derivatives in the coordinates) -> an amount to add to the log-likelihood, with its gradient and Hessian.
Penalty = Callable[[Floats, Floats], tuple[float, Floats, Floats]]

#: A corner is rounded off less and less, each climb starting where the last ended.
_ROUNDINGS = 10.0 ** -np.arange(1, 11)


def climb(
    model: Model,
    start: Floats,
    held: Held,
    penalty: Penalty | None = None,
    most_steps: int = 200,
    deadline: float = math.inf,
) -> Climb:
    """With parameters `held` or a `penalty`, only the height matters. The caller silences floating-point warnings."""
    if model.family.smooth or model.family.rounding:
        found = _smooth_climb(model, _holding(model, start, held), held, penalty, most_steps, deadline)
        return _by_values(model, found, held, penalty) if model.family.has_corners and (held or penalty) else found
    # Wide rounding is the easiest to climb, but may wipe out a narrow peak.
    for widths in (_ROUNDINGS, _ROUNDINGS[2:], _ROUNDINGS[4:]):
        first = found = climb(_rounded(model, widths[0]), start, held, penalty)
        if first.is_peak or (first.settled and (held or penalty)):
            break
    else:
        return first
    best, before = replace(first, loglik=-math.inf, is_peak=False), first.theta
    for width in widths[1:]:
        # The top moves in proportion to the width. Many widths short of a corner, there is no curvature to steer by.
        sharper, ahead = _rounded(model, width), found.theta + np.nan_to_num(found.theta - before) / 10
        before, nearer = found.theta, max((found.theta, ahead), key=sharper.loglik)
        found = climb(sharper, nearer, held, penalty or _none)
        height = model.loglik(found.theta) + (penalty(found.theta, np.eye(start.size))[0] if penalty else 0)
        if height > best.loglik:
            best = replace(first, theta=found.theta, loglik=height, root=None)
    return best


def _by_values(model: Model, found: Climb, held: Held, penalty: Penalty | None) -> Climb:
    """Newton's method may have stalled on a corner, with height still to be gained along it."""
    free = np.array([index not in held for index in range(found.theta.size)]) & ~model.on_edge(found.theta)
    domains = [parameter.domain for parameter, is_free in zip(model.parameters, free, strict=True) if is_free]

    def height(part: Floats) -> float:
        theta = moved(found.theta, free, part)
        value = model.loglik(theta) + (penalty(theta, np.eye(theta.size))[0] if penalty else 0)
        return value if all(map(Domain.holds, domains, part)) and math.isfinite(value) else -math.inf

    if found.loglik > -math.inf and free.any():
        with suppress(LikelihoodError):
            peak = refit(height, found.theta[free], domains)
            return replace(found, theta=moved(found.theta, free, peak.point), loglik=peak.loglik, settled=True)
    return found


def _rounded(model: Model, width: float) -> Model:
    return replace(model, family=model.family.rounded(width))


def _sparing(model: Model, coordinates: Coordinates) -> Objective:
    """After a step has been rejected, its shorter substitutes are tried without their derivatives."""
    was_rejected = False

    def objective(x: Floats) -> tuple[float, Callable[[], Slopes]]:
        nonlocal was_rejected
        found = None if was_rejected else coordinates.objective(model.terms, x)
        was_rejected = True

        def slopes() -> Slopes:
            nonlocal was_rejected
            was_rejected = False
            return (found or coordinates.objective(model.terms, x))[1]()

        return float(found[0] if found else model.terms(coordinates.inputs(x))[0]), slopes

    return objective


def penalised(objective: Objective, penalty: Penalty, theta: Callable[[Floats], Floats], change: Floats) -> Objective:
    """`change` holds the derivatives of `theta` in the objective's coordinates."""

    def total(x: Floats) -> tuple[float, Callable[[], Slopes]]:
        (value, slopes), (extra, gradient, hessian) = objective(x), penalty(theta(x), change)

        def both() -> Slopes:
            found = slopes()
            return found[0] + gradient, found[1] + hessian

        return value + extra, both

    return total


def _none(theta: Floats, change: Floats) -> tuple[float, Floats, Floats]:
    return 0.0, np.zeros(change.shape[1]), np.zeros((change.shape[1],) * 2)


def _holding(model: Model, start: Floats, held: Held) -> Floats:
    """`start` with the held values. A formula's other coefficients move so that its rows change least."""
    point = np.array(start, dtype=float)
    for predictor, at in zip(model.predictors, model.places, strict=True) if held else ():
        if isinstance(predictor, Linear):
            own = {i - at.start: value for i, value in held.items() if at.start <= i < at.stop}
            point[at] = predictor.basis.nearest(point[at], own)[0]
    return with_held(point, held)


def _smooth_climb(
    model: Model, start: Floats, held: Held, penalty: Penalty | None, most_steps: int, deadline: float
) -> Climb:
    coordinates, precise = Coordinates(model.predictors, start, held), not (held or penalty)
    objective = _sparing(model, coordinates)
    if penalty:
        objective = penalised(objective, penalty, coordinates.theta, coordinates.to_theta)

    def collapsed(x: Floats) -> bool:
        return _has_collapsed(model, coordinates.theta(x), held)

    def run(x: Floats) -> tuple[Ascent, bool]:
        tolerance = min(1e-13 * model.n, 1e-8) if precise else LOOSE
        # Most climbs end within a few steps, which spares them the test for a spike until then.
        steps = itertools.count()
        found = newton(
            objective,
            x,
            coordinates.domains,
            coordinates.fixed,
            tolerance=tolerance,
            max_steps=most_steps if precise else 60,
            abandon=lambda x: next(steps) > 4 and (collapsed(x) or time.thread_time() > deadline),
        )
        return found, precise and found.converged and is_true_peak(model, coordinates, found)

    ascent, is_peak = run(coordinates.locate(start))
    if precise and ascent.converged and not is_peak:
        # A point of inflection can be stepped over. A plateau only goes on.
        beyond = run(further(ascent, 1000, coordinates.domains))
        ascent, is_peak = beyond if beyond[0].value > ascent.value + 1e-6 else (ascent, False)
    theta = with_held(coordinates.theta(ascent.x), held)
    if not math.isfinite(ascent.value):
        return Climb(start, theta, -math.inf)
    if collapsed(ascent.x):
        return Climb(start, theta, ascent.value, collapsed=True)
    settled = ascent.converged or abs(ascent.decrement) < 1e-6
    if not is_peak:
        return Climb(start, theta, ascent.value, settled=settled)
    information = np.zeros((theta.size,) * 2) if ascent.hessian is None else -ascent.hessian
    return Climb(start, theta, ascent.value, True, True, root=coordinates.root(information, model.on_edge(theta)))


def _has_collapsed(model: Model, theta: Floats, held: Held) -> bool:
    held = {index: held[at.start] for index, at in enumerate(model.places) if at.start in held and at.stop > at.start}
    return model.family.collapsed(model.sample, {} if model.varies else held, *model.typical(theta))
