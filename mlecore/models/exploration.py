"""The search beyond a first climb, for likelihoods that nothing is known about: seeded, and bounded in its work."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mlecore.domains import Domain, Floats
from mlecore.models.base import Climb
from mlecore.optimize.differences import resized
from mlecore.optimize.survey import Heights, Survey

_MOST_ROUNDS = 5


def explore(
    climbs: Iterable[Climb], climb: Callable[[Floats], Climb], heights: Heights, domains: Sequence[Domain]
) -> list[Climb]:
    """`climbs`, and more from around the highest of them, for as long as that finds a higher one."""
    found, rng, reached = list(climbs), np.random.default_rng(0), -math.inf
    origins = [found[0].start]
    for _ in range(_MOST_ROUNDS):
        # Among many peaks the highest so far may be mere noise, and the first start a better guide.
        if origins and len({round(each.loglik, 3) for each in found if each.is_peak}) > 2:
            origin = _off_edges(origins.pop(), found[0].theta, domains)
            found += map(climb, Survey(heights, origin, _widths(heights, origin, domains) / 2, domains).bumps())
        best = max(found, key=lambda each: (each.is_peak, not each.collapsed, each.loglik))
        # Where a climb ran away, its start says more about the parameters' sizes than its end does.
        centre = _off_edges(best.theta if best.is_peak else best.start, best.start, domains)
        if not best.loglik > reached + 1e-4:
            break
        reached, survey = best.loglik, Survey(heights, centre, _widths(heights, centre, domains), domains)
        found += map(climb, [*survey.bumps(), *survey.swaps(), *survey.scattered(rng)])
    return found


def _off_edges(theta: Floats, start: Floats, domains: Sequence[Domain]) -> Floats:
    choices = zip(domains, theta, start, strict=True)
    return np.array([next(x for x in (*xs, d.from_free(0.0)) if d.lower < x < d.upper) for d, *xs in choices])


def _widths(heights: Heights, centre: Floats, domains: Sequence[Domain]) -> Floats:
    def height(steps: Floats) -> float:
        return float(heights(np.array([[d.shift(x, s) for d, x, s in zip(domains, centre, steps, strict=True)]]))[0])

    origin = np.zeros(centre.size)
    sizes = np.where(centre == 0, 1, np.abs(centre)) / [d.slopes(x)[0] for d, x in zip(domains, centre, strict=True)]
    sizes = np.where([domain.bounded for domain in domains], sizes.clip(max=1), sizes)
    top = height(origin)
    widths = np.array([resized(height, origin, top, step, 2.0)[0].sum() for step in np.diag(sizes / 10)])
    # A parameter at a cliff, or one that does not matter here, is moved by its own size.
    return np.where((widths > 1e-13 * sizes) & (widths < 1e9 * sizes), widths, sizes / 10)
