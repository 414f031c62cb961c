"""Where the climbs of any built-in model begin."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.families import Family
from mlecore.families.base import Held, Point
from mlecore.families.mixture import Mixture
from mlecore.families.sample import Sample
from mlecore.models.model import Model
from mlecore.models.predictors import Fixed, Linear
from mlecore.models.terms import tallied

_LINE_GUESSES, _LINE_ROUNDS, _LINES_KEPT = 24, 8, 4


def starts(model: Model, held: Held) -> Iterator[list[Floats]]:
    """Groups of starts, the likeliest first. The caller silences floating-point warnings."""
    if not (linear := model.regression):
        known = {i: p.value for i, p in enumerate(model.predictors) if isinstance(p, Fixed)}
        known |= {i: held[at.start] for i, at in enumerate(model.places) if at.start in held and i not in known}
        yield _usable(model, [_theta(model, point, {}) for point in model.family.starts(model.sample, known)])
        return
    family, centres = model.family, model.family.centres
    offset = np.zeros(model.y.size) if linear.offset is None or linear.link is not family.link else linear.offset
    trends = [offset]
    if not family.discrete and not family.is_circular:
        target = straightened(family, model.y) - offset
        trends.insert(0, offset + linear.basis.times(linear.basis.project(target - target.mean())))
    for trend in trends:
        trend = trend - trend.mean()
        points = family.starts(_detrended(family, model.y, trend, model.observations.weights), {})
        yield _usable(
            model, [_theta(model, family.to_centre(*point), dict.fromkeys(centres, trend)) for point in points]
        )
    if isinstance(family, Mixture):
        yield _usable(model, list(_separate_lines(model, family, linear, offset)))


def straightened(family: Family, y: Floats) -> Floats:
    """The values on the scale along which a regression's centre shifts them: as they are, or logs, or log odds."""
    if family.needs_trials:
        return np.log((y + 0.5) / (family.trials - y + 0.5))
    straight = np.asarray(family.support.to_free(y + 0.5 * family.discrete))
    return straight if (finite := np.isfinite(straight)).all() else np.where(finite, straight, straight[finite].mean())


def _detrended(family: Family, y: Floats, trend: Floats, weights: Floats | None) -> Sample:
    if family.discrete or family.is_circular:
        return tallied(family, y, weights)
    return Sample.of(family.support.from_free(family.support.to_free(y) - trend), weights)


def _theta(model: Model, values: Point, trends: Mapping[int, Floats]) -> Floats:
    """From a value for each predictor. Those with `trends` vary by them, on the scale of the usual link."""
    pieces: list[Sequence[Values] | Floats] = []
    for index, (predictor, value) in enumerate(zip(model.predictors, values, strict=True)):
        if not isinstance(predictor, Linear):
            pieces.append([value] * len(predictor.parameters))
            continue
        link = predictor.link
        if index in trends:
            usual = model.family.centres[index][0]
            eta = usual.forward(value) + trends[index]
            eta = (
                eta
                if link is usual
                else link.forward(_inside(usual.inverse(eta), link.domain.lower, link.domain.upper))
            )
        else:
            other = model.family.others[index - 1]
            eta = link.forward(value if other.domain.lower < value < other.domain.upper else other.example)
        pieces.append(predictor.nearest(eta))
    return np.array([value for piece in pieces for value in piece], dtype=float)


def _inside(means: Floats, lower: float, upper: float) -> Floats:
    margin = 0.01 * min(np.abs(means).mean() or 1.0, upper - lower)
    return np.clip(means, lower + margin, upper - margin)


def _usable(model: Model, points: list[Floats]) -> list[Floats]:
    """A climb cannot leave an edge, so at least one must start inside."""
    if not points or any(not model.on_edge(point).any() for point in points):
        return points
    return [*points, np.where(model.on_edge(points[0]), [p.example for p in model.parameters], points[0])]


def _separate_lines(model: Model, family: Mixture, linear: Linear, offset: Floats) -> Iterator[Floats]:
    """For components whose lines are far from parallel: each row goes to its nearest line, which is then refitted."""
    rng, count, rows = np.random.default_rng(0), len(family.components), model.y.size
    Z, target = linear.basis.rows(slice(None)), straightened(family, model.y) - offset
    shares = 1.0 * (rng.random((_LINE_GUESSES, count, rows)) < (linear.k + 1) / rows) + 1e-6
    for _ in range(_LINE_ROUNDS):
        gram = linear.basis.gram(shares.reshape(-1, rows)).reshape(*shares.shape[:2], linear.k, linear.k)
        lines = np.linalg.solve(gram, ((shares * target) @ Z)[..., None])[..., 0] @ Z.T
        misses = np.abs(target - lines)
        shares = (misses == misses.min(1, keepdims=True)) + 1e-6
    for guess in np.unique(misses.min(1).sum(-1).round(9), return_index=True)[1][:_LINES_KEPT]:
        values: list[Values] = []
        trends = {}
        for part, at, line, share in zip(family.components, family.places, lines[guess], shares[guess], strict=True):
            trends[at.start] = trend = offset + line - np.average(offset + line, weights=share)
            values += part.to_centre(*part.start(_detrended(part, model.y, trend, share * model.weights)))
        yield _theta(model, (*values, *shares[guess, :-1].mean(-1)), trends)
