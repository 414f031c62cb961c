"""One model fitted to many responses at once, by the same family definitions that fit a single one."""

import copy
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from mlecore.domains import REAL
from mlecore.errors import LikelihoodError
from mlecore.families.normal import sigma_interval
from mlecore.models.linear import LinearModel
from mlecore.models.regression import RegressionModel
from mlecore.models.sample import SampleModel
from mlecore.optimize.batch import Ascents, Objective, inside, inverses, newton_batch

BuiltIn = SampleModel | RegressionModel
#: A parameter's index, and the value at which it is kept.
Hold = tuple[int, float] | None

# These have several peaks only while a parameter is held.
_ONE_FREE_PEAK = ("cauchy", "negative_binomial")
#: Past this many products of two columns, one fit is big enough to gain nothing from a batch.
_MOST_PRODUCTS = 2**20


class Maxima(NamedTuple):
    """A row for each response. It is all NaN where there is no maximum, and a standard error is NaN on an edge."""

    theta: np.ndarray
    se: np.ndarray
    loglik: np.ndarray


def with_response(model: BuiltIn, y: np.ndarray) -> BuiltIn:
    """The same model, predictors and trials, for other observations."""
    model.family.check(y, **model.known)
    other = copy.copy(model)
    vars(other).pop("_solution", None)
    reducer = model.response if isinstance(model, RegressionModel) else model.family
    with np.errstate(all="ignore"):
        other.y, other.summary = y, reducer.summarise(y, **model.known)
    return other


def arguments(model: BuiltIn, theta: np.ndarray) -> tuple[Any, ...]:
    """The parameters of each observation's distribution."""
    if isinstance(model, RegressionModel):
        return model.response.arguments(model.eta(theta), *theta[model.k :])
    return tuple(theta)


def batch_of(model: BuiltIn) -> "Batch":
    return RegressionBatch(model) if isinstance(model, RegressionModel) else SampleBatch(model)


class Batch(ABC):
    model: Any

    @abstractmethod
    def together(self, hold: Hold = None) -> bool:
        """Whether one climb finds the maximum, so that the rows can be fitted together."""

    @abstractmethod
    def _climb(self, y: np.ndarray, start: np.ndarray, hold: Hold) -> tuple[Maxima, np.ndarray]:
        """The results, and which of them are settled."""

    @abstractmethod
    def exact_ends(self, y: np.ndarray, found: Maxima, index: int, tails: np.ndarray) -> np.ndarray | None:
        """One parameter's exact intervals, indexed by row, tail and end; None if the model has none."""

    def maximise(self, y: np.ndarray, start: np.ndarray, hold: Hold = None) -> Maxima:
        """Fit each row of `y`. `start` is a point near the maxima, or one for each row. Held fits have no `se`."""
        start = np.array(np.broadcast_to(start, (len(y), len(self.model.parameters))))
        with np.errstate(all="ignore"):
            if self.together(hold):
                found, settled = self._climb(y, start, hold)
            else:
                found, settled = Maxima(start.copy(), start.copy(), np.empty(len(y))), np.zeros(len(y), dtype=bool)
            for row in np.flatnonzero(~settled):
                found.theta[row], found.se[row], found.loglik[row] = self._alone(y[row], hold)
        return found

    def _alone(self, y: np.ndarray, hold: Hold) -> tuple[Any, Any, float]:
        try:
            model = with_response(self.model, y)
            peak = model.maximise(dict([hold]) if hold else None)
        except LikelihoodError:
            return np.nan, np.nan, np.nan
        if hold:
            return peak.theta, np.nan, peak.loglik
        root = model.covariance_root(peak.theta) if peak.root is None else peak.root
        return peak.theta, np.linalg.norm(root, axis=1), peak.loglik


class SampleBatch(Batch):
    def __init__(self, model: SampleModel) -> None:
        self.model, self.family = model, model.family
        self.domains = [parameter.domain for parameter in model.parameters]

    def together(self, hold: Hold = None) -> bool:
        if hold:
            return self.family.smooth and not self.family.several_peaks
        if not self.family.closed_form and self.model.n <= len(self.domains):
            return False
        return not self.family.several_peaks or self.family.name in _ONE_FREE_PEAK

    def _climb(self, y: np.ndarray, start: np.ndarray, hold: Hold) -> tuple[Maxima, np.ndarray]:
        family, s = self.family, self.family.summarise(y, **self.model.known)
        theta = start if hold else _stacked(family.start(s), len(y))
        if hold:
            theta[:, hold[0]] = hold[1]
        if len(self.domains) == 1 if hold else family.closed_form:
            loglik = family.loglik(s, *theta.T)
            settled = np.isfinite(loglik) | (hold is not None)
        else:
            ascents = newton_batch(lambda rows: self._objective(y[rows]), theta, self.domains, hold[:1] if hold else ())
            theta, loglik, settled = ascents.x, ascents.value, ascents.converged
        if hold:
            return Maxima(theta, np.full_like(theta, np.nan), loglik), settled
        if family.covariance_root:
            se = np.linalg.norm(_stacked(family.covariance_root(s, *theta.T), len(y)), axis=2)
        else:
            free = inside(theta, self.domains)
            cov = inverses(-_stacked(family.derivatives(s, *theta.T)[1], len(y)), free)
            se = np.sqrt(np.where(free, cov.diagonal(axis1=1, axis2=2), np.nan))
            settled &= (np.isfinite(se) == free).all(1)
        for domain, values in zip(self.domains, theta.T, strict=True):
            settled &= domain.contains(values)
        return Maxima(theta, se, loglik), settled

    def _objective(self, y: np.ndarray) -> Objective:
        s = self.family.summarise(y, **self.model.known)

        def objective(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            score, hessian = self.family.derivatives(s, *x.T)
            return self.family.loglik(s, *x.T), _stacked(score, len(x)), _stacked(hessian, len(x))

        return objective

    def exact_ends(self, y: np.ndarray, found: Maxima, index: int, tails: np.ndarray) -> np.ndarray | None:
        if not self.family.exact_intervals:
            return None
        # The intervals depend only on the estimates, of which counts give few distinct ones.
        _, first, same = np.unique(found.theta, axis=0, return_index=True, return_inverse=True)
        with np.errstate(all="ignore"):
            s = self.family.summarise(y[first], **self.model.known)
            ends = self.family.exact_intervals(s, tails[:, None])[index]
        return np.array(np.broadcast_arrays(*ends)).T[same.ravel()]


class RegressionBatch(Batch):
    """It climbs in the model's orthonormal coordinates γ, followed by the extra parameter, if there is one."""

    def __init__(self, model: RegressionModel) -> None:
        self.model, self.response, self.k = model, model.response, model.k
        self.to_coefficients = model.basis.to_coefficients

    def together(self, hold: Hold = None) -> bool:
        return not self.model.several_peaks and self.model.n * self.k**2 <= _MOST_PRODUCTS

    def _climb(self, y: np.ndarray, start: np.ndarray, hold: Hold) -> tuple[Maxima, np.ndarray]:
        model, response, k = self.model, self.response, self.k
        origin, axes = np.zeros(k), np.eye(k)
        if hold and hold[0] < k:
            normal = self.to_coefficients[hold[0]]
            origin, axes = hold[1] * normal / (normal @ normal), np.linalg.qr(normal[:, None], "complete")[0][:, 1:]
        elif hold:
            start[:, k] = hold[1]
        size, Z = axes.shape[1], model.basis.rows(np.arange(model.n))
        base, Z = Z @ origin + (0.0 if model.offset is None else model.offset), Z @ axes
        s = response.summarise(y, **model.known)
        pulls, unbounded = response.pulls(s), np.zeros(len(y), dtype=bool)

        def hopeless(rows: np.ndarray, step: np.ndarray) -> np.ndarray:
            if pulls is not None:
                unbounded[rows] |= _only_gains(pulls[rows], step[:, :size] @ Z.T)
            return unbounded[rows]

        def climb(x: np.ndarray, fixed: range) -> Ascents:
            domains = [REAL] * size + [parameter.domain for parameter in response.extra]
            return newton_batch(lambda rows: self._objective(y[rows], base, Z), x, domains, fixed, hopeless)

        x = np.c_[start[:, :k] @ model.basis.from_coefficients.T @ axes, start[:, k:]]
        ascents = climb(x, range(size, x.shape[1]))
        if response.extra and not (hold and hold[0] == k):
            x = ascents.x
            ascents = climb(np.c_[x[:, :size], *response.extra_starts(s, base + x[:, :size] @ Z.T)], range(0))

        to_theta = np.eye(start.shape[1], x.shape[1], size - k)
        to_theta[:k], to_theta[:k, :size] = 0, self.to_coefficients @ axes
        theta = ascents.x @ to_theta.T
        theta[:, :k] += self.to_coefficients @ origin
        cov = inverses(-ascents.hessian, np.ones(x.shape, dtype=bool))
        se = np.full_like(theta, np.nan) if hold else np.sqrt(np.einsum("ij,rji->ri", to_theta, cov @ to_theta.T))
        found = Maxima(theta, se, ascents.value)
        for part in found:
            part[unbounded] = np.nan
        # On a plateau the decrement is tiny while the next step would still move some row a long way.
        still = pulls is None or np.abs(ascents.step[:, :size] @ Z.T).max(1) < 0.01
        return found, ascents.converged & still | unbounded

    def _objective(self, y: np.ndarray, base: np.ndarray, Z: np.ndarray) -> Objective:
        s, size = self.response.summarise(y, **self.model.known), Z.shape[1]
        products = (Z[:, None] * Z[..., None]).reshape(len(Z), -1)

        def objective(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            terms = self.response.terms(s, base + x[:, :size] @ Z.T, *x[:, size:].T)
            gradient, hessian = np.empty_like(x), np.empty((*x.shape, x.shape[1]))
            gradient[:, :size] = terms.residual @ Z
            hessian[:, :size, :size] = -(terms.weight @ products).reshape(len(x), size, size)
            if terms.cross is not None:
                gradient[:, -1], hessian[:, -1, -1] = terms.first, terms.second
                hessian[:, -1, :-1] = hessian[:, :-1, -1] = terms.cross @ Z
            return terms.loglik, gradient, hessian

        return objective

    def exact_ends(self, y: np.ndarray, found: Maxima, index: int, tails: np.ndarray) -> np.ndarray | None:
        model, estimate = self.model, found.theta[:, index, None]
        if not isinstance(model, LinearModel):
            return None
        if index == self.k:
            return np.stack([np.hstack(sigma_interval(estimate, model.n, model.n - self.k, t)) for t in tails], 1)
        reach = found.se[:, index, None] * [model.exact_multiplier(tail) for tail in tails]
        return np.stack([estimate - reach, estimate + reach], -1)


def _only_gains(pulls: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Whether these moves of eta raise some rows' likelihood for ever and lower none, which rules out a maximum."""
    losses = np.where(pulls == 0, np.abs(moves), -pulls * moves)
    return losses.max(1) < 1e-10 * np.abs(moves).max(1)


def _stacked(entries: Any, count: int) -> np.ndarray:
    """A family's list of values, or list of lists, as one array with the samples on its first axis."""
    if isinstance(entries, list | tuple):
        return np.stack([_stacked(entry, count) for entry in entries], 1)
    return np.broadcast_to(np.asarray(entries, dtype=float), (count,))
