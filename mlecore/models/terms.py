"""A model's log-likelihood as sums over its rows, each arranged to be as short as it can be."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from mlecore.domains import Values
from mlecore.expressions.graph import Node, as_node, variable
from mlecore.expressions.sums import COUNT, WEIGHT, Sum, split, total
from mlecore.expressions.tape import Inputs
from mlecore.families import Family
from mlecore.families.links import Link
from mlecore.families.sample import Sample

#: This many rows at a time stay in the processor's cache.
_BLOCK = 2**14


@cache
def input_names(count: int) -> tuple[str, ...]:
    return tuple(f"input{index}" for index in range(count))


@cache
def traced(family: Family, links: tuple[Link, ...], centred: bool) -> Node:
    """One row's log-density in y, trials and an input for each link. If `centred`, they are a regression's."""
    values = [link.inverse(variable(name)) for link, name in zip(links, input_names(len(links)), strict=True)]
    parameters = family.from_centre(*values) if centred else values
    return as_node(family.out_of(variable("trials")).log_density(variable("y"), *parameters))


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


class Terms:
    """Σ weight × `term` over `rows`, where the inputs at the positions `per_row` differ from row to row.

    `tally` holds the same values as `rows`, with ties merged where that is quick.
    """

    def __init__(self, family: Family, term: Node, rows: Sample, tally: Sample, per_row: tuple[int, ...]) -> None:
        self._inputs, self._per_row, self._trials = input_names(len(family.parameters)), per_row, family.trials
        self._blocks: list[tuple[slice, Sum]] = []
        self._shared: list[Sum] = []
        if not per_row and (statistics := tally.statistics(family.statistics)):
            data = {**statistics, "trials": tally.average(family.trials), COUNT: tally.n}
            self._shared = [Sum(_traced_from(family, tuple(statistics)), self._inputs, data, frozenset())]
        elif not per_row:
            self._shared = [part for _, part in self._in_blocks(term, tally)]
        else:
            if tally.y.shape[-1] < rows.y.shape[-1]:
                varying = frozenset(self._inputs[index] for index in per_row)
                term, rest = split(term, varying | {"y"}, varying)
                self._shared = [part for _, part in self._in_blocks(rest, tally)]
            self._blocks = self._in_blocks(term, rows)

    def __call__(self, inputs: Inputs, varied: tuple[int, ...] = ()) -> Sequence[Values]:
        """As `Sum`: the log-likelihood, its derivative in each varied input, and that in each pair of them."""
        if not self._blocks:
            parts = [part(inputs, varied) for part in self._shared]
            return parts[0] if len(parts) == 1 else [sum(column) for column in zip(*parts, strict=True)]
        shape = np.shape(inputs[self._per_row[0]])
        parts = [part(self._sliced(inputs, block), varied) for block, part in self._blocks]
        parts += [part(inputs, varied) for part in self._shared]
        columns = zip(_are_by_row(varied, self._per_row), zip(*parts, strict=True), strict=True)
        return [self._joined(column, shape) if by_row else sum(column) for by_row, column in columns]

    def _sliced(self, inputs: Inputs, block: slice) -> list[Values]:
        return [np.asarray(x)[..., block] if index in self._per_row else x for index, x in enumerate(inputs)]

    def _joined(self, pieces: Sequence[Values], shape: tuple[int, ...]) -> Values:
        if np.shape(pieces[0]) == shape:
            return pieces[0]
        whole = np.empty(shape)
        for (block, _), piece in zip(self._blocks, pieces, strict=False):
            whole[..., block] = piece
        return whole

    def _in_blocks(self, term: Node, sample: Sample) -> list[tuple[slice, Sum]]:
        given: Mapping[str, Values | None] = {"y": sample.y, "trials": self._trials, WEIGHT: sample.weights}
        columns = {name: value for name, value in given.items() if isinstance(value, np.ndarray)}
        per_row = frozenset([*columns, *(self._inputs[index] for index in self._per_row)])
        blocks = []
        for first in range(0, length := sample.y.shape[-1], _BLOCK):
            block = slice(first, first + _BLOCK)
            data: dict[str, Values] = {name: column[..., block] for name, column in columns.items()}
            count = min(_BLOCK, length - first) if sample.weights is None else total(data[WEIGHT])
            blocks.append((block, Sum(term, self._inputs, {"trials": self._trials, COUNT: count} | data, per_row)))
        return blocks
