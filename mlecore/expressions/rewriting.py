"""The same arithmetic, in forms whose values and derivatives survive where the typed form's would not."""

import operator
from collections.abc import Collection, Iterator
from functools import reduce

import numpy as np
from scipy.special import xlogy

from mlecore.domains import Traceable
from mlecore.expressions.graph import Node, apply, as_node, evaluate, ordered, primitive, substituted, variable

#: These have no finite derivative at 0.
_STEEP = (np.power, np.log, np.sqrt)


@primitive(lambda x: ())
def level(x: Traceable) -> Traceable:
    """`x`, with no derivative."""
    return x


def is_step(node: Node) -> bool:
    """Whether it is a typed comparison, worth 1 or 0."""
    return node.function is np.where and not any(branch.variables for branch in node.operands[1:])


def with_stable_logs(graph: Node, unknowns: Collection[str]) -> Node:
    """Logs of products and sums of exponentials are taken piece by piece, and a datum of 0 times log 0 is 0."""
    rewritten: dict[Node, Node] = {}
    for node in ordered([graph]):
        new = apply(node.function, *(rewritten[part] for part in node.operands)) if node.function else node
        if new.function is np.log and _may_overflow(inside := new.operands[0]):
            factors: list[Node] = []
            stable = _log_of(inside, factors)
            # A mixture with a negative weight is no density, so there it is left with no value.
            if _is_mixture(inside):
                factors = [factor for factor in factors if not factor.variables <= set(unknowns)]
            new = apply(np.where, reduce(operator.and_, (f > 0 for f in factors), as_node(1)), stable, new)
        elif new.function is np.multiply:
            for datum, other in (new.operands, new.operands[::-1]):
                if other.function is np.log and datum.variables and datum.variables.isdisjoint(unknowns):
                    new = apply(xlogy, datum, *other.operands)
        rewritten[node] = new
    return rewritten[graph]


def _may_overflow(node: Node) -> bool:
    if node.function in (np.multiply, np.divide):
        return any(map(_may_overflow, node.operands))
    return all(map(_may_overflow, node.operands)) if node.function is np.add else node.function in (np.exp, np.power)


def _is_mixture(node: Node) -> bool:
    is_product = node.function in (np.multiply, np.divide)
    return any(map(_is_mixture, node.operands)) if is_product else node.function is np.add and _may_overflow(node)


def _log_of(node: Node, factors: list[Node]) -> Traceable:
    """It holds where all the `factors`, which are added to, are above 0."""
    if node.function is np.exp:
        return node.operands[0]
    if node.function is np.power:
        return node.operands[1] * _log_of(node.operands[0], factors)
    if _may_overflow(node):
        join = {np.multiply: np.add, np.divide: np.subtract, np.add: np.logaddexp}[node.function]  # type: ignore[index]
        return join(*(_log_of(operand, factors) for operand in node.operands))
    factors.append(node)
    return np.log(node)


def switched_off(graph: Node, name: str, value: float) -> Node:
    """`graph` with a value for one variable, and without the products that this makes 0."""
    graph = substituted(graph, {variable(name): value})
    while zeros := [node for node in ordered([graph]) if _is_zero(node)]:
        graph = substituted(graph, dict.fromkeys(zeros, 0.0))
    return graph


def _is_zero(node: Node) -> bool:
    factors = node.operands if node.function is np.multiply else node.operands[:1] * (node.function is np.divide)
    return any(factor.number == 0 for factor in factors)


def level_at_zero(graph: Node, column: str) -> Node:
    """Where `column` is 0, a part such as (dose / half)^hill does not move, though its derivative's formula is NaN."""
    stuck = [node for node in _stuck(graph, column) if _is_steep(node)]
    return substituted(graph, {node: apply(np.where, variable(column) == 0, level(node), node) for node in stuck})


def is_stuck_at_zero(graph: Node, column: str) -> bool:
    return next(_stuck(graph, column), None) is graph


def _stuck(graph: Node, column: str) -> Iterator[Node]:
    """The largest parts that are 0 or infinite where `column` is 0, whatever the other variables are."""
    nodes, rng = ordered([graph]), np.random.default_rng(0)
    values = {name: rng.uniform(1, 2, 2) * (name != column) for name in sorted(graph.variables)}
    with np.errstate(all="ignore"):
        found = dict(zip(nodes, evaluate(nodes, values), strict=True))
    waiting = {graph}
    for node in reversed(nodes):
        if node in waiting and node.variables > {column}:
            if np.all((found[node] == 0) | np.isinf(found[node])):
                yield node
            else:
                waiting.update(node.operands)


def _is_steep(graph: Node) -> bool:
    return any(node.function in _STEEP or node.function is np.divide for node in ordered([graph]))
