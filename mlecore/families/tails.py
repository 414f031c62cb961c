"""Logs of tail probabilities that hold where the probabilities underflow, as primitives of the graph."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy.special import betainc, betaincc, betaln, expit, gammainc, gammaincc, log_expit

from mlecore.domains import Floats, Traceable, Values
from mlecore.expressions.graph import COMPLEMENTS, LOGS, Function, primitive
from mlecore.families.special import LOG_ROOT_2PI, choose, exp_excess, stirling_error

#: Errors of truncation and of rounding in a second difference are then both near 1e-8.
_STEP = 2e-4
#: Below this, a tail is taken from its continued fraction, which so far out needs few terms.
_FAINT = 1e-250
_TERMS = 30


def differenced(scales: Callable[..., Sequence[Values]]) -> Callable[[Function], Function]:
    """Make a primitive of a function that has no closed derivatives. They are taken by central differences.

    `scales(*operands)` says how far each operand must move to change the function's slope much.
    """

    def wrap(function: Function) -> Function:
        @cache
        def derivative(indices: tuple[int, ...]) -> Function:
            def value(*operands: Values) -> Values:
                return _difference(function, operands, scales(*operands), indices) if indices else function(*operands)

            def partials(*operands: Traceable) -> list[Traceable]:
                return [derivative(tuple(sorted((*indices, index))))(*operands) for index in range(len(operands))]

            value.__name__ = "_".join([function.__name__, *map(str, indices)])
            return primitive(partials)(value)

        return derivative(())

    return wrap


def _difference(function: Function, at: Sequence[Values], scales: Sequence[Values], indices: Sequence[int]) -> Values:
    # Steps that a float can hold exactly, even beside a huge operand.
    steps = {i: np.where(np.isinf(at[i]), 1, at[i] + _STEP * scales[i] - at[i]) for i in indices}
    stencil = Counter({(0,) * len(at): 1})
    for index in indices:
        before, stencil = stencil, Counter()
        for moves, weight in before.items():
            for sign in (1, -1):
                stencil[(*moves[:index], moves[index] + sign, *moves[index + 1 :])] += sign * weight
    change = sum(
        weight
        * function(*(x + move * steps[i] if move else x for i, (x, move) in enumerate(zip(at, moves, strict=True))))
        for moves, weight in stencil.items()
    )
    return change / math.prod(2 * steps[index] for index in indices)


def _log1mexp_slope(x: Traceable) -> Traceable:
    return (-np.exp(x - log1mexp(x)),)


@primitive(_log1mexp_slope)
def log1mexp(x: Traceable) -> Traceable:
    """log(1 − eˣ): the log of one tail from that of the other."""
    return choose(x > -math.log(2), lambda: np.log(-np.expm1(x)), lambda: np.log1p(-np.exp(x)))


def _log_extreme_slope(x: Traceable) -> Traceable:
    return (np.exp(x - np.exp(x) - log_extreme_cdf(x)),)


@primitive(_log_extreme_slope)
def log_extreme_cdf(x: Traceable) -> Traceable:
    return choose(x < -30, lambda: x - np.exp(x) / 2, lambda: log1mexp(-np.exp(x)))


@primitive(lambda x: (np.exp(x - np.exp(x)),))
def extreme_cdf(x: Traceable) -> Traceable:
    """1 − exp(−eˣ): the chance of an event by the time that the log of its cumulative hazard is x."""
    return -np.expm1(-np.exp(x))


LOGS[extreme_cdf] = log_extreme_cdf
COMPLEMENTS[extreme_cdf] = lambda x: np.exp(-np.exp(x))


def _gamma_scales(a: Values, log_ratio: Values) -> Sequence[Values]:
    return a, 1 / np.sqrt(1 + a)


@differenced(_gamma_scales)
def log_gamma_below(a: Values, log_ratio: Values) -> Values:
    """log P(X ≤ x), where X is gamma with shape a, and `log_ratio` is the log of x over X's mean."""
    return _log_of(gammainc(a, a * np.exp(log_ratio)), _far_gamma_below, a, log_ratio)


@differenced(_gamma_scales)
def log_gamma_above(a: Values, log_ratio: Values) -> Values:
    """log P(X > x), as for `log_gamma_below`."""
    return _log_of(gammaincc(a, a * np.exp(log_ratio)), _far_gamma_above, a, log_ratio)


def _beta_scales(a: Values, b: Values, log_odds: Values) -> Sequence[Values]:
    spread = np.minimum(4 * np.sqrt(1 / a + 1 / b), 1)
    return a * spread, b * spread, spread


@differenced(_beta_scales)
def log_beta_below(a: Values, b: Values, log_odds: Values) -> Values:
    """log P(X ≤ x), where X is beta and `log_odds` is x's. For P(X > x), swap a and b and negate the log odds."""
    # Of x and 1 − x, the smaller is the one known accurately.
    a, b, log_odds = np.broadcast_arrays(a, b, log_odds)
    small, is_low = expit(-np.abs(log_odds)), log_odds < 0
    share = betainc(np.where(is_low, a, b), np.where(is_low, b, a), small)
    share = np.where(is_low, share, 1 - share)
    # SciPy's complement is ten times as slow, so it serves only where subtracting has lost digits.
    lost = ~is_low & (share < 0.1)
    share[lost] = betaincc(b[lost], a[lost], np.asarray(small)[lost])
    return _log_of(share, _far_beta_below, a, b, log_odds)


def _log_of(share: Values, far: Callable[..., Floats], *operands: Values) -> Values:
    share, *arrays = np.broadcast_arrays(share, *operands)
    logs = np.array(np.log(share))
    if (faint := (share < _FAINT) & np.isfinite(arrays[-1])).any():
        logs[faint] = far(*(array[faint] for array in arrays))
    return logs[()]


def _log_gamma_kernel(a: Floats, log_ratio: Floats) -> Floats:
    """log(xᵃ e⁻ˣ / Γ(a))."""
    return 0.5 * np.log(a) - LOG_ROOT_2PI - stirling_error(a) - a * exp_excess(log_ratio)


def _far_gamma_below(a: Floats, log_ratio: Floats) -> Floats:
    x, lack, rest = a * np.exp(log_ratio), -a * np.expm1(log_ratio), np.zeros_like(a)
    for k in range(_TERMS, 0, -1):
        rest = k * x / (lack + k + rest)
    return _log_gamma_kernel(a, log_ratio) - np.log(lack + rest)


def _far_gamma_above(a: Floats, log_ratio: Floats) -> Floats:
    excess, rest = a * np.expm1(log_ratio), np.zeros_like(a)
    for k in range(_TERMS, 0, -1):
        rest = k * (a - k) / (excess + 2 * k + 1 + rest)
    return _log_gamma_kernel(a, log_ratio) - np.log(excess + 1 + rest)


def _far_beta_below(a: Floats, b: Floats, log_odds: Floats) -> Floats:
    x, rest = expit(log_odds), np.ones_like(a)
    for k in range(_TERMS, -1, -1):
        rest = 1 - (a + k) * (a + b + k) * x / ((a + 2 * k) * (a + 2 * k + 1)) / rest
        rest = 1 + k * (b - k) * x / ((a + 2 * k - 1) * (a + 2 * k)) / rest if k else rest
    return a * log_expit(log_odds) + b * log_expit(-log_odds) - betaln(a, b) - np.log(a * rest)


def count_quantile(q: Values, cdf: Callable[[Values], Values], largest: Values) -> Values:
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


def first_float(reached: Callable[[Floats], np.ndarray], low: Values, high: Values) -> Values:
    """The smallest float from `low` to `high` that has `reached` something. It halves their count, so any units do."""

    def flipped(bits: np.ndarray) -> np.ndarray:
        return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)

    below, above = (flipped(np.array(end, dtype=float).view(np.int64)) for end in np.broadcast_arrays(low, high))
    below = below - 1
    while (below + 1 < above).any():
        middle = (below >> 1) + (above >> 1) + ((below | above) & 1)
        is_reached = reached(flipped(middle).view(float))
        below, above = np.where(is_reached, below, middle), np.where(is_reached, middle, above)
        below = np.minimum(below, above - 1)
    return flipped(above).view(float)[()]
