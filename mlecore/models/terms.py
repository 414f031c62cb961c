"""A model's log-likelihood as sums over its rows, each arranged to be as short as it can be."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from typing import Literal

import numpy as np

from mlecore.domains import Floats, Traceable, Values
from mlecore.expressions.graph import Node, as_node, evaluate, variable
from mlecore.expressions.sums import COUNT, WEIGHT, Sum, pruned, split, total
from mlecore.expressions.tape import Inputs
from mlecore.families import Family
from mlecore.families.base import Point
from mlecore.families.links import Link
from mlecore.families.sample import Sample
from mlecore.models.observations import Observations, Ranges, take

#: What a row says: that its value is y; at most `high`; more than `low`; or both.
Kind = Literal["exact", "below", "above", "between"]
Index = np.ndarray | None
"""The positions of some rows; None for them all."""

#: This many rows at a time stay in the processor's cache.
_BLOCK = 2**14


@cache
def input_names(count: int) -> tuple[str, ...]:
    return tuple(f"input{index}" for index in range(count))


def arguments_of(family: Family, links: Sequence[Link], centred: bool, inputs: Sequence[Traceable]) -> Point:
    """The family's parameters, from an input for each link. If `centred`, they are a regression's."""
    values = [link.inverse(x) for link, x in zip(links, inputs, strict=True)]
    return family.from_centre(*values) if centred else tuple(values)


@lru_cache(512)
def traced(family: Family, links: tuple[Link, ...], centred: bool, kind: Kind = "exact") -> Node:
    """One row's log-probability, in its data and an input for each link."""
    inputs = [variable(name) for name in input_names(len(links))]
    bound, (y, low, high) = family.out_of(variable("trials")), map(variable, ("y", "low", "high"))
    function, *data = {
        "exact": (bound.log_density, y),
        "below": (bound.log_cdf, high),
        "above": (bound.log_survival, low),
        "between": (bound.log_between, low, high),
    }[kind]
    term: Traceable = function(*data, *arguments_of(bound, links, centred, inputs))  # type: ignore[operator]
    for index, (usual, _) in family.centres.items() if centred else ():
        # Another link may reach means that the family does not have.
        if links[index].domain.lower < usual.domain.lower or links[index].domain.upper > usual.domain.upper:
            centre = links[index].inverse(inputs[index])
            term = np.where((centre > usual.domain.lower) & (centre < usual.domain.upper), term, -np.inf)
    return as_node(term)


@cache
def _traced_from(family: Family, statistics: tuple[str, ...]) -> Node:
    parameters = map(variable, input_names(len(family.parameters)))
    named = {name: variable(name) for name in statistics}
    return as_node(family.out_of(variable("trials")).mean_log_density(*parameters, **named))


@cache
def _are_by_row(varied: tuple[int, ...], per_row: tuple[int, ...]) -> list[bool]:
    """For each output of a `Sum`, whether it has a value for each row."""
    involved = [(), *zip(varied), *combinations_with_replacement(varied, 2)]
    return [any(index in per_row for index in indices) for indices in involved]


def kinds(ranges: Ranges) -> Iterator[tuple[Kind, Index, dict[str, Traceable]]]:
    """The rows of each kind that is not exact, with their finite ends."""
    low, high = ranges
    has_low, has_high = low > -np.inf, high < np.inf
    found: list[tuple[Kind, np.ndarray, dict[str, Traceable]]] = [
        ("below", has_high & ~has_low, {"high": high}),
        ("above", has_low & ~has_high, {"low": low}),
        ("between", has_low & has_high & (low != high), {"low": low, "high": high}),
    ]
    for kind, rows, ends in found:
        if rows.any():
            index = None if rows.all() else np.flatnonzero(rows)
            yield kind, index, {name: take(end, index) for name, end in ends.items()}


class Terms:
    """Σ weight × log-probability over the rows, where the inputs at the positions `per_row` differ from row to row.

    `tally` holds the observations' values, with ties merged where that is quick.
    """

    def __init__(
        self,
        family: Family,
        links: tuple[Link, ...],
        centred: bool,
        observations: Observations,
        tally: Sample,
        per_row: tuple[int, ...],
    ) -> None:
        self._family, self._observations = family, observations
        self._inputs, self._per_row = input_names(len(links)), per_row
        self._varying = frozenset(self._inputs[index] for index in per_row)
        self._blocks: list[tuple[slice | np.ndarray, Sum]] = []
        self._shared: list[Sum] = []
        term = traced(family, links, centred)
        if observations.censoring is None:
            self._add_exact(term, None, tally)
        elif (exact := np.flatnonzero(observations.exact)).size:
            self._add_exact(term, exact)
        for ranges, sign in ((observations.censoring, 1), (observations.truncation, -1)):
            for kind, index, ends in kinds(ranges) if ranges else ():
                self._add_ranges(as_node(sign * traced(family, links, centred, kind)), index, ends)

    def __call__(self, inputs: Inputs, varied: tuple[int, ...] = ()) -> Sequence[Values]:
        """As `Sum`: the log-likelihood, its derivative in each varied input, and that in each pair of them."""
        if not self._blocks:
            parts = [part(inputs, varied) for part in self._shared]
            return parts[0] if len(parts) == 1 else [sum(column) for column in zip(*parts, strict=True)]
        shape = np.shape(inputs[self._per_row[0]])
        parts = [part(self._sliced(inputs, rows), varied) for rows, part in self._blocks]
        parts += [part(inputs, varied) for part in self._shared]
        columns = zip(_are_by_row(varied, self._per_row), zip(*parts, strict=True), strict=True)
        return [self._joined(column, shape) if by_row else sum(column) for by_row, column in columns]

    def _sliced(self, inputs: Inputs, rows: slice | np.ndarray) -> list[Values]:
        return [take(x, rows) if index in self._per_row else x for index, x in enumerate(inputs)]

    def _joined(self, pieces: Sequence[Values], shape: tuple[int, ...]) -> Values:
        if len(self._blocks) == 1 and np.shape(pieces[0]) == shape:
            return pieces[0]
        # Only truncation gives a row two terms.
        whole, overlap = np.zeros(shape), self._observations.truncation is not None
        for (rows, _), piece in zip(self._blocks, pieces, strict=False):
            whole.T[rows] = np.transpose(take(whole, rows) + piece if overlap else piece)
        return whole

    def _add_exact(self, term: Node, index: Index, tally: Sample | None = None) -> None:
        y, weights = take(self._observations.y, index), take(self._observations.weights, index)
        family = self._family.out_of(take(self._family.trials, index))
        if self._per_row and term.function is np.where and term.operands[0].variables == {"y"} and y.ndim == 1:
            # Rows that take different branches, such as the zeros and the rest, are spared each other's work.
            for rows in (chosen := evaluate(term.operands[:1], {"y": y})[0], ~chosen):
                if rows.any():
                    branch = pruned(term, self._inputs, {"y": y[rows], "trials": take(family.trials, rows)})
                    self._add_exact(branch, np.flatnonzero(rows) if index is None else index[rows])
            return
        tally = tally or tallied(family, y, weights)
        if self._per_row:
            if tally.y.shape[-1] < y.shape[-1]:
                term, rest = split(term, self._varying | {"y"}, self._varying)
                self._add_shared(rest, {"y": tally.y, "trials": family.trials, WEIGHT: tally.weights})
            self._add_by_row(term, index, {"y": y})
        elif not family.rounding and (statistics := tally.statistics(family.statistics)):
            data = {**statistics, "trials": tally.average(family.trials), COUNT: tally.n}
            self._shared.append(Sum(_traced_from(family, tuple(statistics)), self._inputs, data, frozenset()))
        else:
            self._add_shared(term, {"y": tally.y, "trials": family.trials, WEIGHT: tally.weights})

    def _add_ranges(self, term: Node, index: Index, ends: dict[str, Traceable]) -> None:
        if self._per_row:
            return self._add_by_row(term, index, ends)
        weights = take(self._observations.weights, index)
        data = ends | {"trials": take(self._family.trials, index)}
        columns = {name: value for name, value in data.items() if np.ndim(value)}
        if not columns:
            self._shared.append(Sum(term, self._inputs, data | {COUNT: self._observations.n}, frozenset()))
        elif len(set(zip(*(column[:64] for column in columns.values()), strict=True))) > 48:
            self._add_shared(term, data | {WEIGHT: weights})
        else:
            # Limits are often the same in many rows, which can then share one term.
            distinct, weights = _merged(list(columns.values()), weights)
            self._add_shared(term, data | dict(zip(columns, distinct, strict=True)) | {WEIGHT: weights})
        return None

    def _add_shared(self, term: Node, data: Mapping[str, Values | None]) -> None:
        length = max(value.shape[-1] for value in data.values() if isinstance(value, np.ndarray))
        self._shared += [part for _, part in self._in_blocks(term, data, length)]

    def _add_by_row(self, term: Node, index: Index, data: Mapping[str, Values]) -> None:
        found = self._observations
        others = {"trials": take(self._family.trials, index), WEIGHT: take(found.weights, index)}
        blocks = self._in_blocks(term, {**data, **others}, found.y.shape[-1] if index is None else index.size)
        self._blocks += [(block if index is None else index[block], part) for block, part in blocks]

    def _in_blocks(self, term: Node, given: Mapping[str, Values | None], length: int) -> Iterator[tuple[slice, Sum]]:
        per_row = self._varying | {name for name, value in given.items() if isinstance(value, np.ndarray)}
        for first in range(0, length, _BLOCK):
            block = slice(first, first + _BLOCK)
            data = {name: take(value, block) for name, value in given.items() if value is not None}
            data[COUNT] = total(data[WEIGHT]) if WEIGHT in data else min(_BLOCK, length - first)
            yield block, Sum(term, self._inputs, data, per_row)


def tallied(family: Family, y: Floats, weights: Floats | None) -> Sample:
    """The values without their order, which lets tied counts share a row."""
    ties_merge = family.discrete and not isinstance(family.trials, np.ndarray)
    return Sample.tallied(y, weights) if ties_merge else Sample.of(y, weights)


def _merged(columns: Sequence[Floats], weights: Floats | None) -> tuple[list[Floats], Floats]:
    """The distinct rows of some columns, and the weight of each."""
    order = np.lexsort(columns)
    table = np.array(columns)[:, order]
    firsts = np.flatnonzero(np.append(True, (table[:, 1:] != table[:, :-1]).any(0)))
    return list(table[:, firsts]), np.add.reduceat(np.ones(order.size) if weights is None else weights[order], firsts)
