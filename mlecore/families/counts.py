"""What the families for counts have in common."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlecore.families.special import choose


def is_count(y: Any) -> Any:
    return (y >= 0) & (np.floor(y) == y)


def share(count: Any, whole: Any) -> Any:
    """count / whole, where 0 / 0 is 0: an outcome that never happened adds nothing to a derivative."""
    return choose(count > 0, lambda: count / whole, lambda: np.zeros(np.broadcast(count, whole).shape)[()])


def count_quantile(q: Any, cdf: Callable[[Any], Any], largest: Any) -> Any:
    """The smallest count at which `cdf` reaches `q`, by doubling and then halving."""
    q, largest, _ = np.broadcast_arrays(q, largest, cdf(0.0))
    target = np.where(q < 1, q * (1 - 1e-14), 0)
    below, above = np.full(q.shape, -1.0), np.zeros(q.shape)
    while (short := (cdf(above) < target) & (above < 1e300)).any():
        below, above = np.where(short, above, below), np.where(short, 2 * above + 1, above)
    while (open_ := (below < (middle := np.floor((below + above) / 2))) & (middle < above)).any():
        reached = cdf(middle) >= target
        below, above = np.where(open_ & ~reached, middle, below), np.where(open_ & reached, middle, above)
    return np.where(q < 1, above, largest)[()]


def tally(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values among `counts`, and how often each occurs in each sample.

    Where values seldom repeat, they are returned as they are, each occurring once.
    """
    n, width = counts.shape[-1], int(counts.max()) + 1
    if width > 2 * n:
        return counts, np.ones(n)
    if counts.ndim == 1:
        times = np.bincount(counts.astype(np.intp))
        return np.flatnonzero(times).astype(float), times[times > 0].astype(float)
    samples = counts.size // n
    cells = counts.reshape(samples, n).astype(np.intp) + width * np.arange(samples)[:, None]
    table = np.bincount(cells.ravel(), minlength=samples * width).reshape(samples, width)
    seen = np.flatnonzero(table.any(0))
    return seen.astype(float), table[:, seen].reshape(*counts.shape[:-1], -1).astype(float)


def weighted_sum(times: np.ndarray, terms: np.ndarray) -> Any:
    """The sum over a tally. A value that only other samples hold may be impossible in this one, and is skipped."""
    return np.vecdot(times, terms if times.ndim == 1 else np.where(times > 0, terms, 0))
