"""Whether one model lies within another, on the same data."""

import math

import numpy as np

from mlecore.errors import DataError
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.rewriting import switched_off
from mlecore.families.density import Density
from mlecore.families.typed import Typed
from mlecore.formatting import number
from mlecore.models.model import Model
from mlecore.models.observations import Observations
from mlecore.models.predictors import Linear

SAME_ROWS = "Leave out the rows with a missing value in either model's columns, and fit both again."


def check_same_data(small: Observations, large: Observations) -> None:
    same_values = np.array_equal(small.y, large.y)
    if (not same_values or (small.dropped and large.dropped)) and set(small.rows) != set(large.rows):
        raise DataError(f"The fits used different rows. {SAME_ROWS}")
    if not same_values:
        raise DataError(
            "The fits have different responses, or their rows are in a different order, so their likelihoods cannot be "
            "compared. Fit both to the same column of the same table."
        )
    if np.any(small.trials != large.trials):
        raise DataError("The fits have different numbers of trials. Give both the same trials.")
    for name in ("censoring", "truncation"):
        ours, theirs = getattr(small, name) or (), getattr(large, name) or ()
        if len(ours) != len(theirs) or any(np.any(a != b) for a, b in zip(ours, theirs, strict=True)):
            raise DataError(f"The fits differ in their {name}, so they describe different data. Give both the same.")
    if np.any(small.weights != large.weights):
        raise DataError("The fits have different weights. Give both the same weights.")


def edges_between(small: Model, large: Model) -> float:
    """How many of the larger model's parameters are on an edge in the smaller; ∞ if some then mean nothing.

    It raises if the smaller model does not lie in the larger at all.
    """
    inner, outer = small.family, large.family
    if small.text or large.text:
        return _typed_edges(small, large)
    if (edges := outer.edges_at(inner, bool(small.regression))) is None:
        raise not_nested(f"the {inner.adjective} family is not a special case of the {outer.adjective}")
    for name, value in large.fixed.items():
        if small.fixed.get(name) != value and not any(name in map(p.name_of, p.held) for p in _linear(large)):
            raise DataError(
                f"Only the larger model has {name} fixed at {number(value)}, so it may not be nested around the "
                "smaller. Fit both with the same family and the same fixed values, or compare them by AIC."
            )
    for index, parameter in enumerate(inner.others if small.regression else inner.parameters, bool(small.regression)):
        if (held := small.fixed.get(parameter.name)) is not None and parameter.name not in large.fixed:
            edges += math.inf if index in inner.limits else not parameter.domain.lower < held < parameter.domain.upper
    ours, theirs = ({linear.pattern: linear for linear in _linear(model)} for model in (small, large))
    if "{}" in ours and "{}_1" in theirs:
        ours["{}_1"] = ours.pop("{}")
    for pattern in ours | theirs:
        _check_formulas(small, large, ours.get(pattern), theirs.get(pattern))
        # A parameter on its edge leaves the coefficients of its own formula with no meaning.
        name = pattern.removesuffix(".{}")
        edges += math.inf if edges and name != pattern and pattern not in ours and name not in small.names else 0
    return edges


def _typed_edges(small: Model, large: Model) -> float:
    """With two parameters more, one may give the other no meaning."""
    inner, outer = small.family.plain, large.family.plain
    if isinstance(inner, Density) or isinstance(outer, Density):
        edges: float | None = 0 if inner.discrete == outer.discrete else None
    else:
        edges = outer.edges_at(inner, small.varies)
    if edges is None:
        raise not_nested(f"the {inner.adjective} family is not a special case of the {outer.adjective}")
    if not isinstance(family := large.family, Typed):
        return edges
    added = [p for p in family.unknowns if p.name in large.names and p.name not in small.names]
    if not set(small.names) <= set(large.names) | {p.name for p in family.unknowns}:
        # Where the smaller model lies within the larger is not known.
        names = {parameter.name for parameter in added}
        slopes = ((name, derivative(graph, name)) for name in names for graph in family.written)
        is_tangled = any(slope.variables & names - {name} for name, slope in slopes)
        return math.inf if is_tangled and len(large.names) > len(small.names) + 1 else edges
    for parameter in added:
        value, domain = small.fixed.get(parameter.name, 0.0), parameter.domain
        is_new = parameter.name in small.fixed or parameter not in outer.searched
        edges += bool(is_new and domain.contains(value) and not domain.lower < value < domain.upper)
        left = {name for graph in family.written for name in switched_off(graph, parameter.name, value).variables}
        if is_new and any(other.name not in left for other in added if other is not parameter):
            return math.inf
    return edges


def not_nested(reason: str) -> DataError:
    return DataError(f"The models are not nested: {reason}. Compare them by AIC instead.")


def _linear(model: Model) -> list[Linear]:
    return [predictor for predictor in model.predictors if isinstance(predictor, Linear)]


def _check_formulas(small: Model, large: Model, inner: Linear | None, outer: Linear | None) -> None:
    """None stands for a constant."""
    X = inner.X if inner else np.ones((small.y.size, 1))
    ours, theirs = (0 if not linear or linear.offset is None else linear.offset for linear in (inner, outer))
    if not all(spans(outer, X[:, j]) for j in range(X.shape[1])):
        raise not_nested("the smaller one has a term that the larger one lacks")
    if (shift := np.zeros(small.y.size) + ours - theirs).any() and not spans(outer, shift):
        raise not_nested("their offsets differ")
    if not (inner and outer) or inner.link is outer.link or not (np.any(ours) or inner.formula.terms):
        return
    if inner.link is not small.family.link or outer.link is not large.family.link:
        raise not_nested("their links differ")


def spans(linear: Linear | None, column: np.ndarray) -> bool:
    if not linear:
        return bool(np.ptp(column) == 0)
    if any(np.array_equal(column, linear.X[:, j]) for j in np.flatnonzero(linear.X[-1] == column[-1])):
        return True
    coefficients, residuals = linear.basis.least_squares(column)
    rounding = 1e-13 * (np.linalg.norm(column) + np.abs(coefficients) @ linear.basis.lengths)
    return bool(np.linalg.norm(residuals) <= rounding + 1e-9 * np.linalg.norm(column - column.mean()))
