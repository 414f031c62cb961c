"""Samples drawn from a model and fitted, a block at a time, so that memory does not grow with their number."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.families.base import Family, Point
from mlecore.families.tails import first_float
from mlecore.models.batch import Maxima, maximise_each, together
from mlecore.models.model import Model
from mlecore.models.observations import Ranges

MOST_REPLICATES = 100_000
MOST_VALUES = 20_000_000
"""The limit on replicates × n."""

Progress = Callable[[float], None]
"""Called after each block of work, with the share that is done."""

_BLOCK_VALUES = 2**15
_BLOCK_OF_SINGLE_FITS = 2


def silent(share: float) -> None:
    pass


def part(progress: Progress, start: float, stop: float) -> Progress:
    """Progress through a task that takes the whole from `start` to `stop`."""
    return lambda share: progress(start + share * (stop - start))


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if not (isinstance(value, Integral | float) and low <= float(value) <= high and value == int(value)):
        raise DataError(f"{name} must be a whole number from {low:,} to {high:,}, but it is {value}.")
    return int(value)


def check_size(replicates: int, n: int) -> None:
    if replicates * n > MOST_VALUES:
        raise DataError(
            f"{replicates:,} samples of {n:,} values pass the limit of {MOST_VALUES:,} simulated values. "
            "Use fewer replicates. With this many values, profile intervals are quick and usually as good."
        )


def simulable(model: Model) -> Model:
    """The model with a row for each observation, since each is drawn afresh."""
    if model.observations.censoring:
        raise DataError(
            "New samples cannot be drawn, because the data do not say how the censoring arose: whether each value "
            "that was seen could have been cut off too, and where. Use profile intervals."
        )
    if (weights := model.observations.weights) is None:
        return model
    if (weights != np.floor(weights)).any():
        raise DataError("New samples cannot be drawn for weights that are not whole numbers. Use profile intervals.")
    return model.take(np.repeat(np.arange(weights.size), weights.astype(int)), None)


@dataclass(frozen=True)
class Draws:
    """`count` samples from `model` at `theta`. They are never stored: the seed gives the same ones each time."""

    model: Model
    theta: np.ndarray
    count: int
    seed: tuple[int, ...]

    @classmethod
    def checked(cls, model: Model, theta: np.ndarray, replicates: object, seed: object) -> "Draws":
        count = whole_number("replicates", replicates, 1, MOST_REPLICATES)
        check_size(count, model.n)
        return cls(simulable(model), theta, count, (whole_number("seed", seed, 0, 2**63),))

    def blocks(self, progress: Progress = silent, slow: bool = False) -> Iterator[tuple[slice, np.ndarray]]:
        """Each block's place among the samples, and its values. `slow` work gets smaller blocks of the same samples."""
        rng, model = np.random.default_rng(self.seed), self.model
        size = max(1, _BLOCK_VALUES // max(model.n, len(self.theta) ** 2))
        for first in range(0, self.count, size):
            y = self._draw(rng, min(size, self.count - first))
            stride = _BLOCK_OF_SINGLE_FITS if slow else size
            for offset in range(0, len(y), stride):
                piece = y[offset : offset + stride]
                rows = slice(first + offset, first + offset + len(piece))
                yield rows, piece
                progress(rows.stop / self.count)

    def fitted(self, model: Model, start: np.ndarray, progress: Progress = silent) -> Maxima:
        found = [maximise_each(model, y, start) for _, y in self.blocks(progress, slow=not together(model))]
        maxima = Maxima(*map(np.concatenate, zip(*found, strict=True)))
        # An angle is written within half a turn of the start, so that the estimates stay in one heap.
        for parameter, values, centre in zip(model.parameters, maxima.theta.T, start, strict=True):
            if parameter.period < np.inf:
                values -= parameter.period * np.round((values - centre) / parameter.period)
        return maxima

    def _draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        model = self.model
        try:
            with np.errstate(all="ignore"):
                size, arguments, limits = (count, model.n), model.arguments(self.theta), model.observations.truncation
                y = (
                    _within(model.family, arguments, limits, 1 - rng.random(size))
                    if limits
                    else model.family.sample(rng, size, *arguments)
                )
        except (ValueError, OverflowError):
            y = np.array(np.nan)
        if not np.isfinite(y).all():
            raise DataError("These parameters give values that a computer cannot hold, or none. Try milder ones.")
        return y


def _within(family: Family, arguments: Point, limits: Ranges, shares: Floats) -> Floats:
    """The values with these `shares` of the truncated distribution at or below them."""
    low, high = (family.log_tail(end, *arguments, above=True) for end in limits)
    first = np.floor(limits.low) + 1 if family.discrete else np.nextafter(limits.low, np.inf)
    if np.min(low) > -15:
        below = family.cdf(limits.low, *arguments)
        y = family.quantile(below + shares * (family.cdf(limits.high, *arguments) - below), *arguments)
    else:
        # So far up the tail, a probability measured from below has no digits left.
        beyond, start = np.logaddexp(np.log1p(-shares) + low, np.log(shares) + high), np.zeros_like(shares) + first
        y = first_float(lambda y: family.log_tail(y, *arguments, above=True) <= beyond, start, limits.high)
    return np.clip(y, first, limits.high)
