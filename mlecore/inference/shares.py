"""A distribution function among the values that could have been recorded. It can be traced for the browser."""

from collections.abc import Sequence

import numpy as np

from mlecore.domains import Traceable
from mlecore.families import Family
from mlecore.families.special import choose
from mlecore.families.tails import log1mexp
from mlecore.models.observations import Observations, Ranges


def widest_limits(observations: Observations) -> Ranges | None:
    """From the lowest truncation limit of any row to the highest."""
    limits = observations.truncation
    return limits and Ranges(float(np.min(limits.low)), float(np.max(limits.high)))


def share_below(family: Family, y: Traceable, arguments: Sequence[Traceable], limits: Ranges | None) -> Traceable:
    """P(Y ≤ y), given that Y lies within the `limits`."""
    with np.errstate(all="ignore"):
        if limits is None:
            return np.exp(_log_tail(family, y, arguments))
        part = Ranges(limits.low, np.minimum(np.maximum(y, limits.low), limits.high))
        return np.exp(log_probability(family, part, arguments) - log_probability(family, limits, arguments))


def log_probability(family: Family, ranges: Ranges, arguments: Sequence[Traceable]) -> Traceable:
    """From whichever tail is the smaller, so that a range far out keeps its digits. Either end may be infinite."""
    low, high = ranges
    below, above = _log_tail(family, high, arguments), _log_tail(family, low, arguments, above=True)
    tail = np.minimum(below, above)
    beyond = choose(
        below < above,
        lambda: _log_tail(family, low, arguments),
        lambda: _log_tail(family, high, arguments, above=True),
    )
    return np.where((beyond < tail) & (low < high), tail + log1mexp(beyond - tail), -np.inf)


def _log_tail(family: Family, y: Traceable, arguments: Sequence[Traceable], above: bool = False) -> Traceable:
    inside = family.log_tail(np.where(np.isinf(y), 1.0, y), *arguments, above=above)
    return np.where(y == np.inf, -np.inf if above else 0.0, np.where(y == -np.inf, 0.0 if above else -np.inf, inside))
