"""From a start to a verified maximum: a teaching method does the travelling, and Newton's method the last digits."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mlecore.domains import Domain
from mlecore.errors import LikelihoodError, NoMaximumError
from mlecore.optimize.differences import first_steps, resized
from mlecore.optimize.methods import run
from mlecore.optimize.peak import Finish, Peak
from mlecore.optimize.trail import Objective, OutOfEvaluationsError, Trail


def search(f: Objective, start: np.ndarray, domains: Sequence[Domain], names: Sequence[str], method: str) -> Peak:
    """`f` must be finite at `start`, and not finite outside the domains."""
    with _limited(f, len(start)) as trail:
        end = _travel(trail, start, domains, method)
        try:
            return Finish(trail, end, domains, names, start).peak()
        except LikelihoodError:
            # A bold method can leap past the peak to where the arithmetic breaks down.
            with contextlib.suppress(LikelihoodError, OutOfEvaluationsError):
                careful = Finish(trail, start, domains, names, start).peak()
                if careful.shape is not None:
                    return replace(careful, passed_higher=f(end) > careful.loglik)
            raise


def refit(f: Objective, start: np.ndarray, domains: Sequence[Domain]) -> Peak:
    """From a start near the top, for a profile. Only the height matters, so a level top will do."""
    with _limited(f, len(start)) as trail:
        return Finish(trail, start, domains, [""] * len(start), None).peak()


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


def _travel(f: Objective, start: np.ndarray, domains: Sequence[Domain], method: str) -> np.ndarray:
    """Run the method on a scale that has no bounds and no units."""

    def natural(free: np.ndarray) -> np.ndarray:
        return np.array([domain.from_free(z) for domain, z in zip(domains, free, strict=True)])

    def on_free_scale(free: np.ndarray) -> float:
        return f(natural(free))

    origin = np.array([domain.to_free(x) for domain, x in zip(domains, start, strict=True)])
    # A start on a bound or a cliff has no place on the free scale.
    if not np.isfinite(origin).all() or (value := on_free_scale(origin)) == -np.inf:
        return start
    units = sum(resized(on_free_scale, origin, value, step, 1.0)[0] for step in first_steps(origin))
    end = run(method, lambda u: on_free_scale(origin + units * u), 0 * origin, 1e-6, 1000 * len(start)).end
    return natural(origin + units * np.array(end.point))
