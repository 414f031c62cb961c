"""A function of the parameters that a user typed, with its derivatives."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.expressions import arithmetic
from mlecore.expressions.graph import Node, substituted, variable
from mlecore.expressions.sums import COUNT, Sum
from mlecore.inference.quantities import WRITTEN, NewRows, Quantity
from mlecore.models.base import Likelihood
from mlecore.models.model import Model
from mlecore.models.terms import input_names


class Target:
    """A function of theta: a `graph` in some features, each a row of `matrix` times theta plus an offset."""

    def __init__(self, graph: Node, features: Mapping[str, tuple[Floats, float]], trials: float = 1.0) -> None:
        names = tuple(name for name in features if name in graph.variables)
        if not any(features[name][0].any() for name in names):
            raise DataError("That does not depend on any estimated parameter. Name at least one.")
        self.matrix, self._offsets = (np.array([features[name][part] for name in names]) for part in (0, 1))
        self._sum = Sum(graph, names, {COUNT: 1.0, "trials": np.float64(trials)}, frozenset())

    def _features(self, theta: Floats) -> Floats:
        # A parameter may be infinite, which must not spoil the features that lack it.
        return np.where(self.matrix != 0, self.matrix * theta, 0).sum(1) + self._offsets

    def value(self, theta: Floats) -> float:
        return float(self._sum(self._features(theta))[0])

    def slopes(self, theta: Floats, change: Floats) -> tuple[float, Floats, Floats]:
        """The value, and its gradient and Hessian along the columns of `change`. Those lost on an edge count as 0."""
        every = tuple(range(count := len(self.matrix)))
        value, *rest = self._sum(self._features(theta), every)
        found, second = np.nan_to_num(np.array(rest, dtype=float), posinf=0, neginf=0), np.empty((count, count))
        for (j, k), bend in zip(combinations_with_replacement(every, 2), found[count:], strict=True):
            second[j, k] = second[k, j] = bend
        along = self.matrix @ change
        return float(value), found[:count] @ along, along.T @ second @ along

    def se(self, theta: Floats, root: Floats) -> float:
        """NaN if it changes with a parameter that has no standard error."""
        lost, slopes = np.isnan(root).any(1), self.slopes(theta, np.eye(theta.size))[1]
        if (lost & self.matrix.any(0) & ((slopes != 0) | np.isinf(theta) & ~slopes.any())).any():
            return math.nan
        return float(np.linalg.norm(self.slopes(theta, np.nan_to_num(root))[1]))


def quantities_in(text: str, model: Likelihood) -> dict[str, Quantity]:
    """Those of the fitted distribution that `text` asks for, as they are written. A parameter's name comes first."""
    written = (found[0] for found in WRITTEN.finditer(text))
    return {word: Quantity.read(word) for word in written if word not in model.names and isinstance(model, Model)}


def target_of(text: str, model: Likelihood, at: object = None) -> Target:
    """`at` holds the predictors' values, for a quantity of a regression's distribution."""
    quantities, names = quantities_in(text, model), model.names
    fixed = model.fixed if isinstance(model, Model) else {}
    # Names such as soil[T.sand] or log(dose) would be read as arithmetic, so they are quoted first.
    whole = sorted([*names, *fixed, *quantities], key=len, reverse=True)
    slots = {name: f"_{index}" for index, name in enumerate(whole) if not re.fullmatch(r"[^\W\d][\w.]*", name)}
    choices = "|".join(rf"`{re.escape(name)}`|(?<![\w.`]){re.escape(name)}(?!\w)" for name in slots)
    plain = re.sub(choices, lambda found: f" {slots.get(found[0]) or slots[found[0][1:-1]]} ", text) if slots else text
    graph = arithmetic.parse(plain, [slots.get(name, name) for name in whole]).graph
    meanings: dict[str, Node | float] = {name: variable(f"theta{index}") for index, name in enumerate(names)}
    features = {f"theta{index}": (row, 0.0) for index, row in enumerate(np.eye(len(names)))}
    trials = 1.0
    if quantities and isinstance(model, Model):
        rows = _one_row(model, at, any(quantity.needs_trials(model.family) for quantity in quantities.values()))
        meanings |= {word: quantity.graph(model) for word, quantity in quantities.items()}
        trials, inputs = float(np.ravel(rows.trials)[0]), input_names(len(model.predictors))
        for name, X, offset, place in zip(inputs, rows.X, rows.offsets, model.places, strict=True):
            features[name] = X[0] @ np.eye(len(names))[place], float(np.ravel(offset)[0])
    elif at is not None:
        hidden = [word for word in ("mean", "median") if word in names and word in text]
        cause = f"Here {hidden[0]} is a parameter’s name. Rename that column, or leave at out." if hidden else ""
        raise DataError(
            f"at is for a regression’s mean, median, quantile(0.9), above(10) or below(10). {cause or 'Leave it out.'}"
        )
    replacements = {variable(slots.get(name, name)): meaning for name, meaning in (meanings | fixed).items()}
    return Target(substituted(graph, replacements), features, trials)


def check_possible(model: Model, theta: Floats, at: object) -> None:
    if not model.varies:
        return
    if np.isnan(inputs := _one_row(model, at, False).inputs(model, theta)).any():
        raise DataError("A predictor in at is missing, or its formula has no value there. Give each one a value.")
    if not model.are_possible(inputs).all():
        raise DataError(
            f"There the formula gives a value that no {model.family.adjective} distribution has, such as a mean or a "
            "probability out of range. Ask nearer the data, or use a link that keeps it in range."
        )


def _one_row(model: Model, at: object, with_trials: bool) -> NewRows:
    if not model.varies:
        return NewRows.of(model, at)
    frame = {name: np.ravel(value) for name, value in at.items()} if isinstance(at, Mapping | pd.Series) else at
    needed = [name for predictor in model.by_row for name in predictor.inputs]
    if at is None and needed:
        raise DataError(f"In a regression that differs from row to row. Say where, as in at={{{needed[0]!r}: ...}}.")
    rows = NewRows.of(model, {"row": [0]} if at is None else frame, with_trials)
    if len(rows) != 1:
        raise DataError("Give one value for each predictor in at. For many rows, use predict.")
    return rows
