"""A model's rows as columns of finite numbers, with one term that serves them all: exact, censored or truncated."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from mlecore.domains import Floats, Traceable, Values
from mlecore.expressions.graph import Node, evaluate
from mlecore.expressions.sums import pruned
from mlecore.families.special import choose
from mlecore.models.model import Model
from mlecore.models.observations import Ranges, take
from mlecore.models.terms import Index, Kind, input_names, kinds, traced

Row = Mapping[str, Traceable]
#: (row, *parameters) -> each predictor's value.
Inputs = Callable[..., Sequence[Traceable]]


class RowTerm:
    """A row's log-probability, from its `columns` and the parameters. It takes arrays, or the browser's expressions."""

    def __init__(self, model: Model, inputs: Inputs) -> None:
        self._model, self._inputs, self._names = model, inputs, input_names(len(model.predictors))
        found, family = model.observations, model.family
        self.columns: dict[str, Values] = {"y": found.y} | ({"trials": family.trials} if family.needs_trials else {})
        self._known = self._add("", found.censoring, found.exact)
        self._recordable = self._add("limit_", found.truncation, np.full(found.y.size, False))

    def __call__(self, row: Row, *parameters: Traceable) -> Traceable:
        values = {**row, **dict(zip(self._names, self._inputs(row, *parameters), strict=True))}
        known = _by_kind(values, self._known)
        if not self._recordable:
            return known
        limits = {name: row[f"limit_{name}"] for name in ("kind", "low", "high")}
        return known - _by_kind(values | limits, self._recordable)

    def _add(self, prefix: str, ranges: Ranges | None, exact: np.ndarray) -> list[Node]:
        """A term for each kind of row, and columns that give each row's ends and the position of its term."""
        y = self._model.y
        ranges = ranges and Ranges(*(np.broadcast_to(end, y.shape) for end in ranges))
        groups: list[tuple[Kind, Index, dict[str, Values]]] = list(kinds(ranges)) if ranges else []
        if exact.any():
            groups.append(("exact", np.flatnonzero(exact), {"y": y[exact]}))
        if ranges:
            # A range that is open at both ends has no term. An infinite end is never read, and cannot be sent.
            positions = np.full(y.size, float(len(groups)))
            for position, (_, rows, _) in enumerate(groups):
                positions[slice(None) if rows is None else rows] = position
            low, high = (np.where(np.isinf(end), y, end) for end in ranges)
            self.columns |= {f"{prefix}kind": positions, f"{prefix}low": low, f"{prefix}high": high}
        return [self._traced(kind, rows, data) for kind, rows, data in groups]

    def _traced(self, kind: Kind, rows: Index, data: dict[str, Values]) -> Node:
        model = self._model
        graph = traced(model.family, model.links, bool(model.regression), kind)
        return pruned(graph, self._names, data | {"trials": np.asarray(take(model.family.trials, rows))})


def _by_kind(values: Row, terms: Sequence[Node], position: int = 0) -> Traceable:
    if "kind" not in values:
        return evaluate(terms, values)[0]
    if position == len(terms):
        return 0 * values["y"]
    later = partial(_by_kind, values, terms, position + 1)
    return choose(values["kind"] == position, lambda: evaluate([terms[position]], values)[0], later)


def merged(rows: Mapping[str, Floats], weights: Floats) -> tuple[dict[str, Floats], Floats]:
    """Neighbouring rows that are alike as one, with the sum of their weights."""
    changes = np.any([column[1:] != column[:-1] for column in rows.values()], axis=0)
    firsts = np.flatnonzero(np.append(True, changes))
    return {name: column[firsts] for name, column in rows.items()}, np.add.reduceat(weights, firsts)
