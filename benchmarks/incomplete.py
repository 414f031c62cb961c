"""Censored, extreme-value, zero-inflated and mixture fits beside the fastest peer, timed as in `benchmarks.fits`.

iminuit is given a likelihood written out in numpy, and a start from the data's moments.

    python -m benchmarks.incomplete [WORD]     only the jobs whose name contains WORD
"""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from iminuit import Minuit
from lifelines import WeibullAFTFitter, WeibullFitter
from scipy import special, stats
from sklearn.mixture import GaussianMixture
from statsmodels.discrete.count_model import ZeroInflatedPoisson
from threadpoolctl import threadpool_limits

import mlecore
from benchmarks.fits import Job, cost, figures, race

Peers = dict[str, Callable[[], float]]

PREDICTORS = ["x0", "x1", "x2"]
FORMULA = f"y ~ {' + '.join(PREDICTORS)}"


def minuit(nll: Callable[[np.ndarray], float], start: Callable[[], Sequence[float]]) -> float:
    search = Minuit(nll, np.array(start()))
    search.errordef = Minuit.LIKELIHOOD
    return -search.migrad().hesse().fmin.fval


def table(n: int) -> tuple[np.random.Generator, pd.DataFrame, np.ndarray, np.ndarray]:
    """Predictors as a table and as a design, and a linear predictor."""
    rng = np.random.default_rng(n)
    X = np.asfortranarray(np.c_[np.ones(n), rng.normal(size=(n, len(PREDICTORS)))])
    return rng, pd.DataFrame(X[:, 1:], columns=PREDICTORS), X, X @ [1.0, 0.4, -0.3, 0.2]


def lifetimes(rng: np.random.Generator, scale: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    life, end = scale * rng.weibull(1.5, scale.size), rng.exponential(2 * scale.mean(), scale.size)
    return np.minimum(life, end), 1.0 * (life <= end)


def censored_weibull(n: int) -> Job:
    y, event = lifetimes(np.random.default_rng(n), np.full(n, 10.0))
    logs, failures = np.log(y), event.sum()

    def nll(x: np.ndarray) -> float:
        z = np.exp(x[0]) * (logs - x[1])
        return np.exp(z).sum() - event @ (z - logs) - failures * x[0]

    def by_scipy() -> float:
        found = stats.weibull_min(*stats.weibull_min.fit(stats.CensoredData.right_censored(y, event == 0), floc=0))
        return np.where(event, found.logpdf(y), found.logsf(y)).sum()

    peers: Peers = {
        "lifelines": lambda: WeibullFitter().fit(y, event).log_likelihood_,
        "scipy.stats": by_scipy,
        "iminuit": partial(minuit, nll, lambda: (0, np.log(y.sum() / failures))),
    }
    return "censored Weibull", partial(figures, partial(mlecore.fit, event=event), "weibull", y), peers


def censored_weibull_regression(n: int) -> Job:
    rng, frame, X, eta = table(n)
    y, event = lifetimes(rng, np.exp(eta))
    frame, logs, failures = frame.assign(y=y, event=event), np.log(y), event.sum()

    def nll(x: np.ndarray) -> float:
        z = np.exp(x[0]) * (logs - X @ x[1:])
        return np.exp(z).sum() - event @ (z - logs) - failures * x[0]

    peers: Peers = {
        "lifelines": lambda: WeibullAFTFitter().fit(frame, "y", "event").log_likelihood_,
        "iminuit": partial(minuit, nll, lambda: (0, np.log(y.sum() / failures), 0, 0, 0)),
    }
    ours = partial(figures, partial(mlecore.regress, event="event"), FORMULA, frame, "weibull")
    return "censored Weibull regression", ours, peers


def gev(n: int) -> Job:
    y = stats.genextreme.rvs(-0.1, 10, 2, n, random_state=n)

    def nll(x: np.ndarray) -> float:
        reduced = np.log1p(x[2] * (y - x[0]) / np.exp(x[1])) / x[2]
        return np.nan_to_num(n * x[1] + (1 + x[2]) * reduced.sum() + np.exp(-reduced).sum(), nan=1e12)

    peers: Peers = {
        "scipy.stats": lambda: stats.genextreme.logpdf(y, *stats.genextreme.fit(y)).sum(),
        "iminuit": partial(minuit, nll, lambda: (y.mean() - 0.45 * y.std(), np.log(0.78 * y.std()), 0.05)),
    }
    return "GEV", partial(figures, mlecore.fit, "gev", y), peers


def zero_inflated_regression(n: int) -> Job:
    rng, frame, X, eta = table(n)
    y = 1.0 * rng.poisson(np.exp(eta)) * (rng.random(n) > 0.3)
    is_zero, constant = y == 0, special.gammaln(y + 1).sum()

    def nll(x: np.ndarray) -> float:
        eta, zero = X @ x[1:], special.expit(x[0])
        terms = np.log1p(-zero) + y * eta - np.exp(eta)
        return constant - np.where(is_zero, np.log(zero + np.exp(terms)), terms).sum()

    peers = {
        f"statsmodels ({method})": partial(
            lambda method: ZeroInflatedPoisson(y, X).fit(method=method, maxiter=200, disp=False).llf, method
        )
        for method in ("bfgs", "newton")
    } | {"iminuit": partial(minuit, nll, lambda: (-1, np.log(y.mean()), 0, 0, 0))}
    ours = partial(figures, mlecore.regress, FORMULA, frame.assign(y=y), "zero_inflated(poisson)")
    return "zero-inflated Poisson regression", ours, dict(peers)


def two_normals(n: int) -> Job:
    rng = np.random.default_rng(n)
    y = np.where(rng.random(n) < 0.35, rng.normal(0, 1, n), rng.normal(5, 1.5, n))

    def nll(x: np.ndarray) -> float:
        first, second = (np.exp(-0.5 * ((y - mu) / np.exp(log)) ** 2 - log) for mu, log in (x[:2], x[2:4]))
        share = special.expit(x[4])
        return n * np.log(2 * np.pi) / 2 - np.log(share * first + (1 - share) * second).sum()

    def start() -> Sequence[float]:
        (low, high), log = np.quantile(y, [0.25, 0.75]), np.log(y.std() / 2)
        return low, log, high, log, 0

    def by_em(tolerance: float) -> float:
        return n * GaussianMixture(2, tol=tolerance / n, max_iter=10_000, random_state=0).fit(y[:, None]).score(
            y[:, None]
        )

    peers = {f"scikit-learn (to {tolerance:g})": partial(by_em, tolerance) for tolerance in (1e-2, 1e-3, 1e-4)}
    ours = partial(figures, mlecore.fit, "mixture(normal, normal)", y)
    return "two-normal mixture", ours, {**peers, "iminuit": partial(minuit, nll, start)}


MODELS = (censored_weibull, censored_weibull_regression, gev, zero_inflated_regression, two_normals)


def jobs() -> Iterator[Job]:
    for model in MODELS:
        for n in (200, 50_000):
            name, ours, peers = model(n)
            yield f"{name}, n = {n:,}", ours, peers


def main(word: str = "") -> None:
    warnings.simplefilter("ignore")
    with threadpool_limits(1), np.errstate(all="ignore"):
        print("| Job | mlecore (ms) | Fastest peer | Peer (ms) | Ratio |\n|---|---:|---|---:|---:|")
        if ratios := race(jobs(), word):
            print(f"| **Geometric mean** | | | | **{np.exp(np.log(ratios).mean()):.1f}** |")
        if word in "growth":
            print("\n| 500,000 rows against 50,000 | Time | Memory |\n|---|---:|---:|")
            for model in MODELS:
                (name, small, _), (_, large, _) = model(50_000), model(500_000)
                print("| {} | {:.1f} | {:.1f} |".format(name, *cost(large) / cost(small)))


if __name__ == "__main__":
    main(*sys.argv[1:])
