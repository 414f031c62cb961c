"""Seeded likelihoods with several peaks, each with its top found by brute force and without mlecore."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import optimize, special

import mlecore

Nll = Callable[..., float]
ROOT_2PI = np.sqrt(2 * np.pi)


@dataclass(frozen=True)
class Problem:
    fit: Callable[[], mlecore.Fit]
    top: Callable[[], float]


def brute(nll: Nll, starts: Sequence[Sequence[float]] | np.ndarray, climbs: int = 25) -> float:
    """The highest end of simplex searches from the best of many starts."""

    def total(x: Sequence[float]) -> float:
        return value if np.isfinite(value := nll(*x)) else np.inf

    options = {"xatol": 1e-7, "fatol": 1e-8, "maxfev": 4000}
    best = sorted(starts, key=total)[:climbs]
    return -min(optimize.minimize(total, x, method="Nelder-Mead", options=options).fun for x in best)


def normal(residuals: np.ndarray, sigma: float) -> float:
    return residuals.size * np.log(sigma * ROOT_2PI) + residuals @ residuals / (2 * sigma**2)


def curve_top(y: np.ndarray, columns: Callable[..., Sequence[np.ndarray]], starts: np.ndarray) -> float:
    """For a normal curve that is a linear combination of `columns`."""

    def nll(*x: float) -> float:
        if not np.isfinite(X := np.column_stack(columns(*x))).all():
            return np.inf
        residuals = y - X @ np.linalg.lstsq(X, y)[0]
        return normal(residuals, np.sqrt(np.mean(residuals**2)))

    return brute(nll, starts.reshape(len(starts), -1))


def clusters(rng: np.random.Generator, count: int, most: int) -> np.ndarray:
    centres = np.cumsum(rng.uniform(5, 12, count))
    return np.concatenate(
        [rng.normal(centre, rng.uniform(0.3, 1.2), rng.integers(most // 3, most)) for centre in centres]
    )


def cauchy_centre(rng: np.random.Generator) -> Problem:
    y = clusters(rng, int(rng.integers(2, 5)), 7)

    def nll(m: float) -> float:
        return np.log1p((y - m) ** 2).sum()

    return Problem(partial(mlecore.mle, nll, {"m": rng.choice(y)}), partial(brute, nll, y[:, None]))


def uneven_mixture(rng: np.random.Generator) -> Problem:
    y = np.where(rng.random(100) < 0.7, 80, 54) + rng.normal(0, 6, 100)

    def nll(a: float, b: float) -> float:
        return -np.logaddexp(np.log(0.7) - (y - a) ** 2 / 72, np.log(0.3) - (y - b) ** 2 / 72).sum()

    start = dict(zip("ab", rng.uniform(45, 90, 2), strict=True))
    return Problem(partial(mlecore.mle, nll, start), partial(brute, nll, rng.choice(y, (200, 2)), 10))


def two_bells_on_three(rng: np.random.Generator) -> Problem:
    y = clusters(rng, 3, 30)

    def nll(a: float, b: float, w: float, s: float) -> float:
        logs = np.logaddexp(np.log(w) - ((y - a) / s) ** 2 / 2, np.log1p(-w) - ((y - b) / s) ** 2 / 2)
        return y.size * np.log(s * ROOT_2PI) - logs.sum()

    start = {"a": rng.choice(y), "b": rng.choice(y), "w": 0.5, "s": 2}
    fit = partial(mlecore.mle, nll, start, {"w": (0, 1), "s": (0, None)})
    return Problem(fit, partial(brute, nll, np.c_[rng.choice(y, (200, 2)), rng.random(200), np.full(200, 3)], 15))


def wave(rng: np.random.Generator) -> Problem:
    x = np.sort(rng.uniform(0, rng.uniform(15, 40), 60))
    y = 2 * np.sin(rng.uniform(0.4, 2.5) * x) + rng.normal(0, 1, 60)
    fit = partial(mlecore.mle, lambda A, w, s: normal(y - A * np.sin(w * x), s), {"A": 1, "w": 1, "s": 1})
    return Problem(fit, partial(curve_top, y, lambda w: [np.sin(w * x)], np.arange(0.01, 10, 0.01)))


def typed_wave(rng: np.random.Generator) -> Problem:
    unit = 10 ** rng.uniform(-3, 3)
    x = rng.uniform(0, 1, 80)
    y = 5 + 2 * np.sin(2 * np.pi * rng.uniform(1, 15) * x + rng.uniform(0, 6)) + rng.normal(0, 1, 80)
    fit = partial(mlecore.model, "y ~ normal(mu = c + A * sin(w * x + phase))", {"x": x * unit, "y": y})
    return Problem(fit, partial(curve_top, y, lambda w: [x**0, np.sin(w * x), np.cos(w * x)], np.arange(1, 300, 0.5)))


def typed_bump(rng: np.random.Generator) -> Problem:
    x, (origin, unit) = np.linspace(0, 100, 150), [(0, 1.0), (1900, 1.0), (0, 1e-9)][rng.integers(3)]
    bumps = zip(rng.uniform(2, 6, 3), rng.permutation([15, 38, 62, 85]), rng.uniform(1.5, 4, 3), strict=False)
    y = sum(height * np.exp(-(((x - at) / width) ** 2)) for height, at, width in bumps) + rng.normal(1, 0.3, 150)
    fit = partial(mlecore.model, "y ~ normal(mu = c + A * exp(-((x - m) / s)^2))", {"x": origin + unit * x, "y": y})
    starts = np.array([(m, s) for m in x[::2] for s in (2, 5, 15, 40)])
    return Problem(fit, partial(curve_top, y, lambda m, s: [x**0, np.exp(-(((x - m) / s) ** 2))], starts))


def typed_bend(rng: np.random.Generator) -> Problem:
    x = np.sort(rng.uniform(0, 50, 40))
    y = 0.2 * x + rng.uniform(0.3, 1) * np.maximum(x - rng.uniform(12, 38), 0) + rng.normal(0, 1, 40)
    fit = partial(mlecore.model, "y ~ normal(mu = a + b * x + c * max(x - knot, 0))", {"x": x, "y": y})
    return Problem(fit, partial(curve_top, y, lambda k: [x**0, x, np.maximum(x - k, 0)], np.linspace(0, 50, 300)))


def typed_seasons(rng: np.random.Generator) -> Problem:
    x = np.sort(rng.uniform(0, 100, 90))
    y = rng.poisson(np.exp(1.5 + 0.6 * np.cos(2 * np.pi * x / rng.uniform(6, 40) - rng.uniform(0, 6))))

    def nll(a: float, b: float, c: float, period: float) -> float:
        eta = a + b * np.cos(2 * np.pi * x / period) + c * np.sin(2 * np.pi * x / period)
        return np.sum(np.exp(eta) - y * eta + special.gammaln(y + 1))

    text = "y ~ poisson(lambda = exp(a + b * cos(2 * pi * x / period) + c * sin(2 * pi * x / period)))"
    starts = [(1.5, b, c, 100 / f) for f in np.arange(1, 40, 0.2) for b in (-0.4, 0.4) for c in (-0.4, 0.4)]
    return Problem(partial(mlecore.model, text, {"x": x, "y": y}), partial(brute, nll, starts, 8))


def typed_density(rng: np.random.Generator) -> Problem:
    y = clusters(rng, 3, 30)
    text = "y ~ logpdf(log(w*exp(-((y - a)/s)^2/2) + (1 - w)*exp(-((y - b)/s)^2/2)) - log(s*sqrt(2*pi)))"

    def nll(a: float, b: float, w: float, s: float) -> float:
        logs = np.logaddexp(np.log(w) - ((y - a) / s) ** 2 / 2, np.log1p(-w) - ((y - b) / s) ** 2 / 2)
        return y.size * np.log(s * ROOT_2PI) - logs.sum()

    starts = np.c_[rng.choice(y, (200, 2)), rng.random(200), np.full(200, 3)]
    return Problem(partial(mlecore.model, text, {"y": y}), partial(brute, nll, starts, 15))


def normal_mixture(rng: np.random.Generator) -> Problem:
    y = clusters(rng, 3, 45)

    def nll(a: float, s: float, b: float, t: float, w: float) -> float:
        logs = np.logaddexp(np.log(w / s) - ((y - a) / s) ** 2 / 2, np.log((1 - w) / t) - ((y - b) / t) ** 2 / 2)
        return y.size * np.log(ROOT_2PI) - logs.sum() if min(s, t) > 0.05 else np.inf

    starts = [(a, 0.7, y.mean(), y.std(), 0.3) for a in np.quantile(y, np.linspace(0.05, 0.95, 15))]
    return Problem(partial(mlecore.fit, "mixture(normal, normal)", y), partial(brute, nll, starts))


def student(rng: np.random.Generator) -> Problem:
    y = np.r_[rng.normal(0, 0.3, rng.integers(8, 20)), rng.normal(rng.uniform(5, 30), 1, rng.integers(6, 14))]

    def nll(m: float, s: float, df: float) -> float:
        peak = -special.betaln(0.5, df / 2) - np.log(s * np.sqrt(df))
        return -np.sum(peak - (df + 1) / 2 * np.log1p(((y - m) / s) ** 2 / df)) if 0.2 <= df < 1e6 else np.inf

    starts = [(m, s, df) for m in np.quantile(y, [0.2, 0.5, 0.85]) for s, df in ((0.3, 0.5), (y.std(), 30))]
    return Problem(partial(mlecore.fit, "student_t", y), partial(brute, nll, starts))


KINDS = (
    cauchy_centre,
    uneven_mixture,
    two_bells_on_three,
    wave,
    typed_wave,
    typed_bump,
    typed_bend,
    typed_seasons,
    typed_density,
    normal_mixture,
    student,
)
