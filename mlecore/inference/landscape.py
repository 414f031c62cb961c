"""A log-likelihood as a sum over rows, in the one form that the linked view draws for every model."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlecore.errors import DataError
from mlecore.families import Family, Parameter
from mlecore.formatting import coefficient
from mlecore.inference.fit import Fit
from mlecore.models import Response

Floats = NDArray[np.float64]

# Blocks of this many terms stay in the processor's cache.
_BLOCK = 60_000
_WORST_ERROR = 0.05


@dataclass(frozen=True)
class Landscape:
    parameters: tuple[Parameter, ...]
    term: Callable[..., Any]
    """`term(row, *values)` is one row's log-density. It takes arrays, or the browser's expressions."""
    rows: Mapping[str, Floats]
    weights: Floats
    constants: Mapping[str, float] = field(default_factory=dict)
    """What `term` finds in every row alike."""
    peak: tuple[float, ...] = ()
    """Empty where there is no maximum."""
    top: float = 0.0
    """The log-likelihood at the peak, or the height that it approaches."""
    cov: Floats | None = None
    """The estimates' covariance, where curvature gives one."""
    error: float = 0.0
    """How far the sum over these rows may be from the true log-likelihood."""
    sufficient: bool = False
    """Whether a few sums over the rows fix the whole log-likelihood, so that a few rows stand in for all exactly."""
    total: Callable[[Sequence[Any]], Any] | None = None
    """The log-likelihood straight from those sums."""

    def terms(self, *values: Any) -> Floats:
        """Each row's log-density, along a new last axis."""
        with np.errstate(all="ignore"):
            return self.term({**self.constants, **self.rows}, *(np.asarray(v, dtype=float)[..., None] for v in values))

    def loglik(self, *values: Any) -> Floats:
        """Broadcasts over the values. Outside the parameter space it is −∞."""
        arrays = np.broadcast_arrays(*values)
        total = self._sum(values, arrays[0].shape) if self.total is None else self.total(arrays)
        inside = [parameter.domain.contains(array) for parameter, array in zip(self.parameters, arrays, strict=True)]
        return np.where(np.all(inside, axis=0) & ~np.isnan(total), total, -np.inf)

    def _sum(self, values: Sequence[Any], shape: tuple[int, ...]) -> Floats:
        total = np.zeros(shape)
        size = max(1, _BLOCK // total.size)
        with np.errstate(all="ignore"):
            for start in range(0, len(self.weights), size):
                block = self.subset(slice(start, start + size))
                total += block.terms(*values) @ block.weights
        return total

    def topped(self, peak: Sequence[float], top: float, cov: Floats | None = None) -> Landscape:
        """With its peak known. The engine's `top` keeps digits that a plain sum of terms can lose, and shows that
        loss.
        """
        jitter = 1 + np.finfo(float).eps * np.arange(-2, 3)
        sums = self.loglik(peak[0] * jitter, *peak[1:])
        error = float(np.abs(sums[np.isfinite(sums) | (jitter == 1)] - top).max())
        if error > _WORST_ERROR:
            raise DataError(
                "These numbers are too extreme to draw: rounding in the browser would swamp the likelihood. "
                "Subtract a constant from the data, use milder values, or choose another distribution."
            )
        return replace(self, peak=tuple(map(float, peak)), top=top, cov=cov, error=error)

    def ridge(self, first: Any) -> tuple[Any, float]:
        """The best second parameter for each value of the first, and its standard error, were the hill a paraboloid."""
        assert self.cov is not None
        slope, variance = self.cov[0, 1] / self.cov[0, 0], self.cov[1, 1]
        width = math.sqrt(max(variance - slope * self.cov[0, 1], 1e-14 * variance))
        return self.peak[1] + slope * (first - self.peak[0]), width

    def subset(self, index: Any) -> Landscape:
        rows = {name: column[index] for name, column in self.rows.items()}
        return replace(self, rows=rows, weights=self.weights[index], total=None)

    def thinned(self, most: int) -> Landscape:
        """At most `most` evenly spaced rows, the first and last among them."""
        count = len(self.weights)
        return self if count <= most else self.subset(np.linspace(0, count - 1, most).round().astype(int))

    def along(self, index: int, held: Sequence[float] | None = None) -> Landscape:
        """The slice along one parameter, with the others at `held`, or else at the peak."""
        return self.over([index], held)

    def over(self, free: Sequence[int], held: Sequence[float] | None = None) -> Landscape:
        """The slice over some parameters, with the others at `held`, or else at the peak."""
        values = self.peak if held is None else held
        names = [f"held_{parameter.name}" for parameter in self.parameters]

        def term(row: Mapping[str, Any], *point: Any) -> Any:
            return self.term(row, *completed(point, free, [row[name] for name in names]))

        def total(point: Sequence[Any]) -> Any:
            return self.loglik(*completed(point, free, values))

        return replace(
            self,
            total=self.total and total,
            parameters=tuple(self.parameters[index] for index in free),
            term=term,
            constants={**self.constants, **dict(zip(names, values, strict=True))},
            peak=tuple(self.peak[index] for index in free if self.peak),
            cov=None if self.cov is None else _inverse(_inverse(self.cov)[np.ix_(free, free)]),
        )

    @property
    def round_peak(self) -> tuple[float, ...]:
        """The peak, without the digits that do not change the log-likelihood."""
        if self.cov is None:
            return self.peak
        widths = np.diag(_inverse(self.cov)) ** -0.5
        short = tuple(round(v, 6 - math.floor(math.log10(w))) for v, w in zip(self.peak, widths, strict=True))
        return short if self.loglik(*short) > self.top - self.error - 1e-6 else self.peak


def completed(point: Sequence[Any], free: Sequence[int], held: Sequence[Any]) -> list[Any]:
    """All the parameters' values, from those that are free and those that are held."""
    moved = dict(zip(free, point, strict=True))
    return [moved.get(index, value) for index, value in enumerate(held)]


def _inverse(matrix: Floats) -> Floats:
    """By way of the correlations, so that units do not matter."""
    scale = np.outer(*[np.sqrt(np.diag(matrix))] * 2)
    return np.linalg.pinv(matrix / scale) / scale


def _split(known: Mapping[str, Any]) -> tuple[dict[str, Floats], dict[str, float]]:
    """Known quantities, such as trials, as those that differ between rows and those that do not."""
    varying = {name: np.asarray(value, dtype=float) for name, value in known.items() if np.ptp(value) > 0}
    return varying, {name: float(np.max(value)) for name, value in known.items() if name not in varying}


def _topped(landscape: Landscape, fit: Fit, names: Sequence[str]) -> Landscape:
    places = [fit.index(name) for name in names]
    cov = fit.root[places] @ fit.root[places].T
    usable = np.isfinite(cov).all() and (np.diag(cov) > 0).all()
    return landscape.topped(fit.theta[places].tolist(), fit.loglik, cov if usable else None)


def of_values(family: Family, y: Any, known: Mapping[str, Any]) -> Landscape:
    """The landscape of a sample, before its peak is known. Tied values share a row."""
    varying, constants = _split(known)
    y = np.atleast_1d(np.asarray(y, dtype=float))
    if varying:
        order = np.argsort(y)
        rows, counts = {name: column[order] for name, column in ({"y": y} | varying).items()}, np.ones(len(y), int)
    else:
        distinct, counts = np.unique(y, return_counts=True)
        rows = {"y": distinct}

    def term(row: Mapping[str, Any], *values: Any) -> Any:
        return family.logpdf(row["y"], *values, **{name: row[name] for name in known})

    return Landscape(family.parameters, term, rows, counts.astype(float), constants)


def of_sample(fit: Fit) -> Landscape:
    model = fit.sample_model
    landscape = _topped(of_values(model.family, model.y, model.known), fit, model.names)
    sufficient = not any(np.ndim(statistic) for statistic in vars(model.summary).values())
    return replace(landscape, sufficient=sufficient, total=model.loglik if sufficient else None)


def of_predictors(
    response: Response, y: Any, u: Any, v: Any, rest: Any, known: Mapping[str, Any], names: Sequence[tuple[str, str]]
) -> Landscape:
    """The landscape of a regression on rest + a·u + b·v. `names` holds the symbol and the meaning of a and of b."""
    varying, constants = _split({"u": u, "rest": rest, **known})
    rows = {"y": np.asarray(y, dtype=float), "v": np.asarray(v, dtype=float)} | varying

    def term(row: Mapping[str, Any], a: Any, b: Any, *extra: Any) -> Any:
        eta = row["rest"] + a * row["u"] + b * row["v"]
        return response.logpdf(row["y"], eta, *extra, **{name: row[name] for name in known})

    pair = [Parameter(name, symbol, name, meaning) for name, (symbol, meaning) in zip("ab", names, strict=True)]
    landscape = Landscape(
        (*pair, *response.extra), term, rows, np.ones(len(rows["y"])), constants, sufficient=response.name == "normal"
    )
    return landscape.subset(np.argsort(rows["v"], kind="stable"))


def of_regression(fit: Fit, pair: Sequence[str] | None = None) -> Landscape:
    """The landscape over two coefficients: by default the intercept and slope of a regression on one predictor.

    Any other coefficients move as the covariance says they would if refitted, which is exact for a normal response.
    """
    model = fit.regression_model
    count = model.X.shape[1]
    coefficients, extra = list(fit.params.index[:count]), list(fit.params.index[count:])
    chosen = list(pair or coefficients[:2])
    follow = np.eye(count)[:, [coefficients.index(name) for name in chosen]]
    if count > 2:
        cov = fit.cov.loc[coefficients, chosen].to_numpy()
        follow = np.linalg.solve(fit.cov.loc[chosen, chosen].to_numpy(), cov.T).T
    beta = fit.params[coefficients].to_numpy()
    rest = model.X @ (beta - follow @ fit.params[chosen].to_numpy()) + (0 if model.offset is None else model.offset)
    names = [(coefficient(name), "") for name in chosen] if pair else LINE
    u, v = (model.X @ follow).T
    landscape = of_predictors(model.response, model.y, u, v, rest, model.known, names)
    return _topped(landscape, fit, chosen + extra)


LINE = (("α", "intercept"), ("β", "slope"))
