"""From a start to a verified maximum: a teaching method does the travelling, and Newton's method the last digits."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mlecore.domains import Domain
from mlecore.errors import LikelihoodError, NoMaximumError
from mlecore.optimize.differences import first_steps, resized
from mlecore.optimize.methods import run
from mlecore.optimize.newton_raphson import approach
from mlecore.optimize.peak import Finish, Peak
from mlecore.optimize.probes import look, moved
from mlecore.optimize.refusals import in_steps, is_staircase, unidentified
from mlecore.optimize.trail import Objective, OutOfEvaluationsError, Trail


def ascend(
    f: Objective, start: np.ndarray, domains: Sequence[Domain], names: Sequence[str], method: str = "newton"
) -> Peak:
    """`f` must be finite at `start`, and not finite outside the domains."""
    with _limited(f, len(start)) as trail:
        try:
            return _travel(Finish(trail, start, domains, names, True), domains, method).peak()
        except NoMaximumError:
            # A bold method can leap past the peak to where the arithmetic breaks down.
            with contextlib.suppress(LikelihoodError, OutOfEvaluationsError):
                if (careful := Finish(trail, start, domains, names, True).peak()).shape is not None:
                    return careful
            raise


def plainer_cause(
    f: Objective, start: np.ndarray, end: np.ndarray, domains: Sequence[Domain], names: Sequence[str]
) -> LikelihoodError | None:
    """A climb that ran away to `end` may only have been lost on a staircase, or on a level ridge."""
    # Equal values at the start can hide a parameter's effect.
    unequal = [d.shift(value, (i + 1) / 20) for i, (d, value) in enumerate(zip(domains, start, strict=True))]
    for x, index in itertools.product((start, np.array(unequal)), range(start.size)):
        visible = 1e-7 + 1e-13 * abs(height := f(x))
        if visible < np.inf and is_staircase(f, x, index, [look(f, x, height, index, s, visible) for s in (-1, 1)]):
            return in_steps(names[index])
    # On a ridge the top can be had with some parameters held near the start. On an endless slope it cannot.
    free, x, top = np.ones(start.size, dtype=bool), start, f(end) - 1e-5 - 1e-12 * abs(f(end))
    for index in range(start.size):
        others = moved(free, index, False)
        values = start[index] * np.array([0.5, 1, 2, 0.1]) if start[index] else np.array([0.0, 1, -1])
        for point in (moved(x, index, value) for value in values[~np.isclose(values, end[index], 0.01, 0)]):
            if f(point) > -np.inf and (peak := _held(f, point, others, domains)).loglik > top:
                if peak.shape:
                    differs = ~np.isclose(peak.point, end, rtol=1e-3, atol=0) | ~others
                    return unidentified([name for name, moves in zip(names, differs, strict=True) if moves])
                free, x = others, point
                break
    return None


def _held(f: Objective, x: np.ndarray, free: np.ndarray, domains: Sequence[Domain]) -> Peak:
    chosen = [domain for domain, is_free in zip(domains, free, strict=True) if is_free]
    peak = scout(lambda part: f(moved(x, free, part)), x[free], chosen)
    return replace(peak, point=moved(x, free, peak.point))


def scout(f: Objective, start: np.ndarray, domains: Sequence[Domain], known: Sequence[float] = ()) -> Peak:
    """A short climb. Its end is checked only for a smooth peak, and only if it is not at one of the `known` heights."""
    with np.errstate(all="ignore"):
        finish = _travel(Finish(f, start, domains, [], False), domains, "newton", 25)
        is_new = all(abs(finish.value - height) > 1e-4 for height in known)
        shape = finish.polish(steps=3) if is_new else None
        return Peak(finish.x, finish.value, finish.edge, shape)


def refit(f: Objective, start: np.ndarray, domains: Sequence[Domain]) -> Peak:
    """From a start near the top, for a profile. Only the height matters, so a level top will do."""
    with _limited(f, len(start)) as trail:
        return Finish(trail, start, domains, [""] * len(start), False).peak()


@contextlib.contextmanager
def _limited(f: Objective, count: int) -> Iterator[Trail]:
    trail = Trail(f, 10_000 + 5_000 * count**2)
    try:
        with np.errstate(all="ignore"):
            yield trail
    except OutOfEvaluationsError:
        raise NoMaximumError(
            f"No maximum could be verified in {trail.budget:,} evaluations. Check that the log-likelihood has a peak, "
            "give bounds, or start nearer."
        ) from None


def _travel(finish: Finish, domains: Sequence[Domain], method: str, most_steps: int = 200) -> Finish:
    """`finish`, moved to where the method ends when it runs on a scale that has no bounds."""
    f, start, origin = finish.f, finish.x, 0 * finish.x

    def natural(free: np.ndarray) -> np.ndarray:
        return np.array([domain.shift(x, z) for domain, x, z in zip(domains, start, free, strict=True)])

    def slopes(point: np.ndarray) -> np.ndarray:
        return np.array([domain.slopes(x)[0] for domain, x in zip(domains, point, strict=True)])

    def on_free_scale(free: np.ndarray) -> float:
        return f(natural(free))

    # A start on a bound or a cliff has no place on the free scale.
    if not (start.size and slopes(start).all()) or finish.value == -np.inf:
        return finish
    steps = first_steps(start) / slopes(start)
    if method == "newton":
        end, steps = approach(on_free_scale, origin, finish.value, steps, most_steps)
        finish.steps = steps * slopes(natural(end))[:, None]
    else:
        units = sum(resized(on_free_scale, origin, finish.value, step, 1.0)[0] for step in steps)
        last = run(method, lambda u: on_free_scale(units * u), origin, 1e-6, 1000 * len(start)).end
        end = units * np.array(last.point)
    finish.x = natural(end)
    finish.value = f(finish.x)
    return finish
