"""Why a model has no maximum, in words that say what to try."""

from collections.abc import Sequence

import numpy as np

from mlecore.domains import Floats
from mlecore.errors import DataError, LikelihoodError, NoMaximumError, NotIdentifiedError
from mlecore.families.links import IDENTITY
from mlecore.families.mixture import Mixture
from mlecore.formatting import listed, number
from mlecore.models.base import Climb
from mlecore.models.coordinates import Coordinates
from mlecore.models.model import Model
from mlecore.models.predictors import Fixed, Linear
from mlecore.models.separation import Separation

#: A parameter that has moved this far on a log or logit scale is running away.
_FAR = 7.0


def refuse_hopeless(model: Model) -> None:
    """The causes that show in the data, with no need to search."""
    family, ranges = model.family, model.observations.censoring
    if isinstance(family, Mixture) and not all(isinstance(model.predictors[i], Fixed) for i in family.limits):
        raise DataError(
            "A component with sharp limits has a peak at every value that a limit can touch. Fix its limits with "
            "fixed, or choose a smooth family."
        )
    if ranges is None:
        if model.varies:
            family.check_response(model.y)
        elif not model.fixed:
            family.check_maximum(model.sample)
        return
    for end, side, way in ((ranges.high, "above", "up"), (ranges.low, "below", "down")):
        if np.isinf(end).all() and not (family.discrete and side == "below"):
            raise NoMaximumError(
                f"Every value is censored: each is only known to lie {side} a limit. The likelihood keeps rising as "
                f"the distribution moves {way}, so at least one value must be seen, or bounded on its other side.",
                "censored",
            )
    if family.discrete or model.varies or model.fixed or not family.needs_spread:
        return
    if (low := ranges.low.max()) <= (high := ranges.high.min()) and (ranges.low <= ranges.high).all():
        shown = number(low, 10) if low == high else f"anything from {number(low, 10)} to {number(high, 10)}"
        raise NoMaximumError(
            f"One value, {shown}, agrees with every row, so the likelihood is highest as the spread shrinks to 0 "
            "there. Give more values that were seen exactly, or fix the parameter for the spread.",
            "constant",
        )


def cause_of_failure(model: Model, climbs: Sequence[Climb]) -> LikelihoodError:
    """From the highest of some climbs, none of which gave the maximum."""
    family = model.family
    advice = "Use fewer components" if isinstance(family, Mixture) else "Try a simpler model or another family"
    proper = [found for found in climbs if found.loglik > -np.inf and not found.collapsed]
    if not proper and any(found.collapsed for found in climbs):
        spike = family.spike(model.sample) or "grows without limit as the spread shrinks to 0"
        return NoMaximumError(
            f"The {family.adjective} likelihood has no peak: it {spike}. {advice}, or give more values.", "unbounded"
        )
    if not proper:
        return NoMaximumError(
            "No values of the parameters were found at which every row is possible. Check the data against any fixed "
            "parameters and the link, or choose another family."
        )
    highest = max(proper, key=lambda found: found.loglik)
    if linear := model.regression:
        _refuse_in_regression(model, linear, highest.theta)
    if moves := max((_far_moves(model, each.start, highest.theta) for each in proper), key=len):
        return NoMaximumError(
            f"The likelihood has no peak: it keeps rising as {listed(moves)}. {advice}, or add data.", "unbounded"
        )
    names, travelled = _flattest(model, highest)
    if travelled:
        return NoMaximumError(
            f"The likelihood has no peak: it keeps rising as {listed(names)} move{'s' * (len(names) == 1)} further "
            f"out. {advice}, or add data.",
            "unbounded",
        )
    return NotIdentifiedError(
        f"The data cannot settle {listed(names)}: many values fit equally well. {advice}, or add data.", "collinear"
    )


def _refuse_in_regression(model: Model, linear: Linear, theta: Floats) -> None:
    family, observations = model.family, model.observations
    assert family.link
    domain, means = family.link.domain, linear.link.inverse(linear.at(theta))
    for end, reach in ((domain.lower, linear.link.domain.lower), (domain.upper, linear.link.domain.upper)):
        if end != reach and np.abs(means - end).min() < 1e-6 * np.abs(means).mean():
            raise NoMaximumError(
                f"With the {linear.link.name} link, the likelihood is highest where some row’s fitted value reaches "
                f"{number(end)}, the end of what is possible. Use the {family.link.name} link, which cannot get there."
            )
    if family.is_glm and family.discrete and observations.complete and linear.link is not IDENTITY:
        separation = Separation(model, linear)
        separation.refuse_pure_groups()
        separation.refuse(theta[: linear.k], quick=False)
    for ends, side in zip(observations.censoring or (), ("below", "above"), strict=False):
        if group := linear.group_where(np.isinf(ends)):
            raise NoMaximumError(
                f"Where {group}, every value is censored: each is only known to lie {side} a limit. That level’s "
                "coefficient has no finite estimate. Merge the level with another, or leave its rows out.",
                "censored",
            )


def _far_moves(model: Model, origin: Floats, theta: Floats) -> list[str]:
    moves = []
    for parameter, start, end in zip(model.parameters, origin, theta, strict=True):
        domain = parameter.domain
        if domain.bounded and _FAR < np.abs(domain.to_free(end) - domain.to_free(start)) < np.inf:
            limit = domain.upper if end > start else domain.lower
            moves.append(f"{parameter.name} {'grows without limit' if limit == np.inf else f'goes to {number(limit)}'}")
    return moves


def _flattest(model: Model, found: Climb) -> tuple[list[str], bool]:
    """The parameters along the direction that has lost the most curvature, and whether the climb went far along it."""
    smooth = model if model.family.smooth else Model(model.family.rounded(0.1), model.observations, model.predictors)
    coordinates, inside = Coordinates(model.predictors, found.start, {}), ~model.on_edge(found.theta)
    x = [coordinates.locate(theta) for theta in (found.start, found.theta)]
    before, after = (np.nan_to_num(coordinates.objective(smooth.terms, point)[1]()[1]) for point in x)
    unit = np.where(inside, np.abs(before.diagonal()) + 1e-300, np.inf) ** -0.5
    bend = np.nan_to_num(after * unit * unit[:, None]) - np.diag(1.0 * ~inside)
    curvatures, axes = np.linalg.eigh(np.clip(bend, -1e100, 1e100))
    axis, change = axes[:, np.abs(curvatures).argmin()], coordinates.to_theta * unit
    shares = np.nan_to_num(np.abs(change @ axis) / np.linalg.norm(change, axis=1))
    names = [name for name, share in zip(model.names, shares, strict=True) if share >= 0.3 * shares.max()]
    return names[:6], bool(abs(axis[inside] @ ((x[1] - x[0]) / unit)[inside]) > 5)
