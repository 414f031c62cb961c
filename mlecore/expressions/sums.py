"""A weighted sum of one term over many rows, with its first and second derivatives.

Rows lie along the last axis. An axis before that holds separate sums, such as those of 10,000 simulated samples.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from mlecore.domains import Traceable, Values
from mlecore.expressions.derivatives import (
    Derivative,
    Monomial,
    Polynomial,
    added,
    as_graph,
    as_sum,
    atom,
    expanded,
    halves,
    times,
)
from mlecore.expressions.graph import Node, evaluate, ordered, primitive, substituted, variable
from mlecore.expressions.tape import Inputs, Tape

COUNT, WEIGHT = "count", "weight"
Outcomes = tuple[bool | None, ...]
"""For each condition, whether it holds in every row, in none, or (None) in only some."""


@primitive(lambda *_: ())
def total(x: Traceable, y: Traceable = None) -> Values:
    """The sum of x, or of x·y, over the rows. Separate sums keep a last axis, to meet the rows again."""
    found = np.add.reduce(x, -1) if y is None else np.vecdot(x, y)
    return found[..., None] if found.ndim else found


class Sum:
    """`data` holds the total weight as COUNT, any weights as WEIGHT, and the term's variables that are not `inputs`.

    `per_row` names the inputs and data that differ from row to row.
    """

    def __init__(
        self, term: Node, inputs: tuple[str, ...], data: Mapping[str, Values], per_row: frozenset[str]
    ) -> None:
        self._term, self._inputs, self._data, self._per_row = term, inputs, data, per_row
        self._of_data, self._of_inputs = _conditions(term, inputs, per_row)
        self._settled = self._of_data and _outcomes(self._of_data, data)
        self._known: dict[Node, Values] = {}
        self._ready: dict[tuple[object, ...], tuple[Tape, list[Values]]] = {}

    def __call__(self, values: Inputs, varied: tuple[int, ...] = ()) -> Sequence[Values]:
        """The sum; its derivative in each `varied` input; and its second derivative in each pair of them, in order.

        A derivative in an input that differs by row is not summed.
        """
        outcomes = self._of_inputs and _outcomes(
            self._of_inputs, dict(zip(self._inputs, values, strict=True), **self._data)
        )
        if (ready := self._ready.get((varied, outcomes))) is None:
            tape = _tape(self._term, self._inputs, self._per_row, varied, self._settled + outcomes)
            if missing := tuple(node for node in tape.constants if node not in self._known):
                once, numbers = _data_tape(missing, tuple(self._data))
                self._known.update(zip(missing, once.run(list(self._data.values()), numbers), strict=True))
            ready = self._ready[varied, outcomes] = tape, [self._known[node] for node in tape.constants]
        return ready[0].run(values, ready[1])


def pruned(term: Node, inputs: tuple[str, ...], data: Mapping[str, Values]) -> Node:
    """`term` without the branches that none of these data take."""
    conditions = _conditions(term, inputs, frozenset())[0]
    return _pruned(term, conditions, _outcomes(conditions, data))


@lru_cache(256)
def split(term: Node, per_row: frozenset[str], names: frozenset[str]) -> tuple[Node, Node]:
    """Two terms that add up to this one: the part that involves any of `names`, and the rest."""
    parts = _expanded(term, per_row).items()
    involved = {key: size for key, size in parts if any(node.variables & names for node, _ in key)}
    return as_graph(involved), as_graph({key: size for key, size in parts if key not in involved})


@lru_cache(256)
def _conditions(term: Node, inputs: tuple[str, ...], per_row: frozenset[str]) -> tuple[tuple[Node, ...], ...]:
    """The conditions that the data settle, and those worth testing at each call.

    The latter take only a few numbers to test, or else guard the whole term, whose derivatives are far shorter without.
    """
    found = dict.fromkeys(node.operands[0] for node in ordered([term]) if node.function is np.where)
    of_data = tuple(node for node in found if node.variables.isdisjoint(inputs))
    is_guarded = term.function is np.where and term.operands[2].number is not None
    guard = term.operands[0] if is_guarded else None
    return of_data, tuple(node for node in found if node is guard or node.variables <= set(inputs) - per_row)


def _outcomes(conditions: Sequence[Node], values: Mapping[str, Values]) -> Outcomes:
    return tuple(
        bool(met) if not met.ndim else True if met.all() else None if met.any() else False
        for met in evaluate(conditions, values)
    )


@lru_cache(512)
def _pruned(term: Node, conditions: tuple[Node, ...], outcomes: Outcomes) -> Node:
    return substituted(term, {node: met for node, met in zip(conditions, outcomes, strict=True) if met is not None})


def _expanded(term: Node, per_row: frozenset[str]) -> Polynomial:
    """Multiplied out only as far as frees the rows' parts from factors that all rows share."""

    def opens(node: Node) -> bool:
        in_rows = [bool(operand.variables & per_row) for operand in node.operands]
        return any(in_rows) and (node.function in (np.add, np.subtract, np.negative) or not all(in_rows))

    return expanded(term, opens)


@lru_cache(512)
def _tape(
    term: Node, inputs: tuple[str, ...], per_row: frozenset[str], varied: tuple[int, ...], outcomes: Outcomes
) -> Tape:
    term = _pruned(term, sum(_conditions(term, inputs, per_row), ()), outcomes)
    value = _expanded(term, per_row)
    slopes = {inputs[index]: Derivative(inputs[index]) for index in varied}
    first = {name: slope.of_polynomial(value) for name, slope in slopes.items()}
    outputs = [_output(value, (), per_row), *(_output(first[name], (name,), per_row) for name in slopes)]
    for a, b in combinations_with_replacement(slopes, 2):
        outputs.append(_output(slopes[b].of_polynomial(first[a]), (a, b), per_row))
    return Tape(outputs, inputs)


@lru_cache(512)
def _data_tape(nodes: tuple[Node, ...], names: tuple[str, ...]) -> tuple[Tape, list[Values]]:
    """On long columns a tape is the quicker even for one run, since it reuses its memory."""
    tape = Tape(nodes, names)
    return tape, evaluate(tape.constants, {})


def _output(polynomial: Polynomial, names: tuple[str, ...], per_row: frozenset[str]) -> Node:
    """A derivative in `names`, weighted. It is summed over the rows, unless one of them differs by row."""
    shared: dict[Monomial, list[Polynomial]] = defaultdict(list)
    for factors, size in (times(polynomial, atom(variable(WEIGHT))) if WEIGHT in per_row else polynomial).items():
        in_rows = tuple(pair for pair in factors if pair[0].variables & per_row)
        shared[in_rows].append({tuple(pair for pair in factors if not pair[0].variables & per_row): size})
    if per_row.isdisjoint(names):
        parts = {key: total(*halves(key)) if key else variable(COUNT) for key in shared}
    else:
        parts = {key: as_graph({key: 1.0}) for key in shared}
    return as_sum(as_graph(added(shared[key])) * part for key, part in parts.items())
