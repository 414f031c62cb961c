"""A log-likelihood as a sum over rows, in the one form that the linked view draws for every model."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlecore.charts.expression import has_vega_form
from mlecore.charts.rows import Inputs, RowTerm, merged
from mlecore.domains import Floats, Values
from mlecore.errors import DataError
from mlecore.families import Parameter
from mlecore.inference.fit import Fit
from mlecore.models.model import Model
from mlecore.models.predictors import Column, Constant, Fixed, Linear

# Blocks of this many terms stay in the processor's cache.
_BLOCK = 60_000
_WORST_ERROR = 0.05
_FEW_ROWS = 200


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
    """The log-likelihood by a quicker way than the sum of `term`, such as straight from those sums."""

    @property
    def runs_in_browser(self) -> bool:
        names = [*self.constants, *self.rows]

        def term(*values: Any) -> Any:
            return self.term(dict(zip(names, values, strict=False)), *values[len(names) :])

        return has_vega_form(term, len(names) + len(self.parameters))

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
        """At most `most` rows: those that no others could stand in for, and the rest evenly spaced from end to end."""
        if (count := len(self.weights)) <= most:
            return self
        changes = np.flatnonzero(np.diff(self.rows["kind"])) if "kind" in self.rows else np.empty(0, int)
        # A limit that many rows share is one heavy row.
        heavy = np.flatnonzero(self.weights > 2 * self.weights.sum() / most)
        kept = np.r_[changes, changes + 1, heavy][: most // 2]
        return self.subset(np.union1d(kept, np.linspace(0, count - 1, most - kept.size).round().astype(int)))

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


def _of_model(
    model: Model, parameters: tuple[Parameter, ...], columns: Mapping[str, Values], inputs: Inputs
) -> Landscape:
    """`inputs(row, *values)` gives the predictors' values. The term is the one that the model itself is fitted by."""
    term = RowTerm(model, inputs)
    fixed = {f"fixed{index}": p.value for index, p in enumerate(model.predictors) if isinstance(p, Fixed)}
    columns = {**term.columns, **columns, **fixed}
    rows = {name: np.asarray(c) for name, c in columns.items() if name in ("y", "v", "low", "high") or np.ptp(c) > 0}
    constants = {name: np.max(column) for name, column in columns.items() if name not in rows}
    whole = Landscape(parameters, term, rows, model.weights, constants)
    # Rows of one kind lie together, so that a block of them is spared the terms of the others.
    keys = [rows.get("v", rows["y"]), *([rows["kind"]] if "kind" in rows else [])]
    return whole.subset(np.lexsort(keys))


def _inputs(model: Model, row: Mapping[str, Any], constants: Sequence[Any], lines: Mapping[int, Any]) -> list[Any]:
    """Each predictor's value: the next of the `constants`, a fixed one, or the line at that position."""
    free = iter(constants)
    return [
        next(free) if isinstance(p, Constant) else row[f"fixed{index}"] if isinstance(p, Fixed) else lines[index]
        for index, p in enumerate(model.predictors)
    ]


def _topped(landscape: Landscape, fit: Fit, places: Sequence[int]) -> Landscape:
    fit.trust_model("a picture of the likelihood")
    cov = fit.root[list(places)] @ fit.root[list(places)].T
    usable = np.isfinite(cov).all() and (np.diag(cov) > 0).all()
    return landscape.topped(fit.theta[list(places)].tolist(), fit.loglik, cov if usable else None)


def of_values(model: Model) -> Landscape:
    """The landscape of a sample, before its peak is known. Rows that are alike are merged."""
    whole = _of_model(model, model.parameters, {}, lambda row, *values: _inputs(model, row, values, {}))
    rows, weights = merged(whole.rows, whole.weights)
    return replace(whole, rows=rows, weights=weights)


def of_sample(fit: Fit) -> Landscape:
    model = fit.built_in
    if model.varies:
        raise DataError("A regression has another distribution in each row. Draw a pair of its coefficients.")
    landscape = _topped(of_values(model), fit, range(len(fit.theta)))
    # The model works out the tail beyond a limit once, however many rows share it.
    is_quicker = model.is_sufficient or (not model.observations.complete and model.y.size <= _FEW_ROWS)
    return replace(landscape, sufficient=model.is_sufficient, total=model.loglik_over if is_quicker else None)


def of_function(fit: Fit) -> Landscape:
    """Of any fit, from the values of its log-likelihood alone. It has no terms, and so cannot be dragged."""
    total = np.vectorize(lambda *theta: fit.model.loglik(theta), otypes=[float])
    rows = {"y": np.ones(1)}
    whole = Landscape(fit.model.parameters, total, rows, np.array([fit.n]), total=lambda grid: total(*grid))
    return _topped(whole, fit, range(len(fit.theta)))


def of_typed(fit: Fit, pair: Sequence[str]) -> Landscape:
    """A typed model's, over one or two of its parameters. The others are held at their estimates."""
    model, chosen = fit.built_in, [fit.index(name) for name in pair]
    follow = np.eye(fit.theta.size)[:, chosen]
    resting = model.inputs(np.where(follow.any(1), 0, fit.theta))
    # The first column is called v, as in a regression, which orders the rows by it.
    first = next((index for index, p in enumerate(model.predictors) if isinstance(p, Column)), None)
    keys = ["v" if index == first else f"rest{index}" for index in range(len(resting))]
    columns = dict(zip(keys, resting, strict=True))
    for index, (predictor, at) in enumerate(zip(model.predictors, model.places, strict=True)):
        for place in np.flatnonzero(follow[at].any(0)):
            move = follow[at, place]
            columns[f"move{index}_{place}"] = predictor.X @ move if isinstance(predictor, Linear) else 1.0

    def inputs(row: Mapping[str, Any], *values: Any) -> list[Any]:
        moves = [(f"move{{}}_{place}", value) for place, value in enumerate(values)]
        return [
            sum((row[move.format(index)] * x for move, x in moves if move.format(index) in columns), row[key])
            for index, key in enumerate(keys)
        ]

    named = zip("ab", (model.parameters[index] for index in chosen), strict=False)
    parameters = tuple(replace(p, name=key, symbol=model.label(p.name), meaning="") for key, p in named)
    hill = _topped(_of_model(model, parameters, columns, inputs), fit, chosen)
    information = _inverse(np.nan_to_num(fit.root @ fit.root.T) + np.diag(fit.se.isna()))[np.ix_(chosen, chosen)]
    return replace(hill, cov=None if hill.cov is None else _inverse(information))


LINE = (("α", "intercept"), ("β", "slope"))


#: u, v and rest, for a formula whose value is rest + a·u + b·v.
Line = tuple[Values, Values, Values]


def of_line(model: Model, u: Values, v: Values, rest: Values, names: Sequence[tuple[str, str]] = LINE) -> Landscape:
    """The landscape of a regression on rest + a·u + b·v. `names` holds the symbol and the meaning of a and of b."""
    return _of_lines(model, {0: (u, v, rest)}, names)


def _of_lines(model: Model, lines: Mapping[int, Line], names: Sequence[tuple[str, str]]) -> Landscape:
    """With a line for each formula, by its predictor's position."""
    pair = [Parameter(name, symbol, name, meaning) for name, (symbol, meaning) in zip("ab", names, strict=True)]
    keys = {index: [f"{part}{index or ''}" for part in ("u", "v", "rest")] for index in lines}

    def inputs(row: Mapping[str, Any], a: Any, b: Any, *constants: Any) -> Sequence[Any]:
        etas = {index: row[rest] + a * row[u] + b * row[v] for index, (u, v, rest) in keys.items()}
        return _inputs(model, row, constants, etas)

    columns = {key: column for index, line in lines.items() for key, column in zip(keys[index], line, strict=True)}
    others = [predictor.parameter for predictor in model.predictors if isinstance(predictor, Constant)]
    return replace(_of_model(model, (*pair, *others), columns, inputs), sufficient=model.least_squares)


def of_regression(fit: Fit, pair: Sequence[str] | None = None) -> Landscape:
    """The landscape over two coefficients: by default the intercept and slope of a regression on one predictor.

    Any other coefficients move as the covariance says they would if refitted, which is exact for least squares.
    """
    model, every = fit.built_in, np.arange(fit.theta.size)
    formulas = {index: p for index, p in enumerate(model.predictors) if isinstance(p, Linear)}
    coefficients = [at for index in formulas for at in every[model.places[index]]]
    chosen = coefficients[:2] if pair is None else [fit.index(name) for name in pair]
    if len({*chosen} & {*coefficients}) != 2:
        raise DataError("Choose two different coefficients of a regression.")
    follow, cov = np.eye(every.size)[:, chosen], fit.root @ fit.root[chosen].T
    if len(coefficients) > 2 and np.isfinite(cov[coefficients]).all():
        follow[coefficients] = np.linalg.solve(cov[chosen], cov[coefficients].T).T
    lines = {}
    for index, linear in formulas.items():
        moves, beta = follow[model.places[index]], fit.theta[model.places[index]]
        rest = linear.X @ (beta - moves @ fit.theta[chosen]) + (0 if linear.offset is None else linear.offset)
        u, v = (linear.X @ moves).T
        lines[index] = u, v, rest
    landscape = _of_lines(model, lines, [(model.label(name), "") for name in pair] if pair else LINE)
    return _topped(landscape, fit, [*chosen, *np.delete(every, coefficients)])
