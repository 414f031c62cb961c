"""Arithmetic as a graph. Calling numpy code on variables traces it, and the same arithmetic is always the same node."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from scipy import special

from mlecore.domains import Traceable

Function = Callable[..., Any]
"""A ufunc, `np.where` or a primitive. It takes numbers, arrays, nodes or the browser's expressions."""
F = TypeVar("F", bound=Function)

_NODES: WeakValueDictionary[tuple[object, ...], Node] = WeakValueDictionary()


class Node(NDArrayOperatorsMixin):
    """A `function` of other nodes, or else a leaf: a variable with a `name`, or a constant `number`."""

    function: Function | None = None
    operands: tuple[Node, ...] = ()
    name = ""
    number: np.float64 | None = None
    variables: frozenset[str] = frozenset()
    order = (0, 0)
    """Depth, then a checksum. Sorting by it makes sums round in the same way in every run."""

    __hash__ = object.__hash__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Node | float, **options: object) -> Node:
        return apply(ufunc, *operands) if method == "__call__" else NotImplemented

    def __array_function__(
        self, function: Function, types: object, operands: Sequence[Node | float], options: object
    ) -> Node:
        return apply(np.where, *operands) if function is np.where else NotImplemented

    if TYPE_CHECKING:
        # numpy's stubs accept what can become an array; at run time the two hooks above take over first.
        def __array__(self) -> np.ndarray: ...

    def __bool__(self) -> bool:
        raise TypeError("A traced value is not known yet; use np.where in place of `if`.")


def _node(key: tuple[object, ...], label: str, depth: int = 0, **attributes: object) -> Node:
    if (node := _NODES.get(key)) is None:
        node = Node()
        vars(node).update(attributes, order=(depth, zlib.crc32(label.encode())))
        _NODES[key] = node
    return node


def variable(name: str) -> Node:
    return _node((name,), name, name=name, variables=frozenset([name]))


def as_node(value: Traceable) -> Node:
    if isinstance(value, Node):
        return value
    number = np.float64(value)
    return _node((float, number.hex()), number.hex(), number=number)


def apply(function: Function, *given: Traceable) -> Node:
    operands = tuple(map(as_node, given))
    if all(operand.number is not None for operand in operands):
        with np.errstate(all="ignore"):
            return as_node(function(*(operand.number for operand in operands)))
    if (simpler := _simplified(function, *operands)) is not None:
        return simpler
    orders = [operand.order for operand in operands]
    return _node(
        (function, *map(id, operands)),
        f"{function.__name__}{orders}",
        1 + max(orders)[0],
        function=function,
        operands=operands,
        variables=frozenset().union(*(operand.variables for operand in operands)),
    )


def primitive(partials: Callable[..., Sequence[Traceable]]) -> Callable[[F], F]:
    """Make a function a single node, whose derivatives in its operands are `partials(*operands)`."""

    def wrap(function: F) -> F:
        @functools.wraps(function)
        def traced(*operands: Traceable) -> Traceable:
            return apply(traced, *operands) if Node in map(type, operands) else function(*operands)

        vars(traced)["partials"] = partials
        return cast(F, traced)

    return wrap


#: The log of each of these functions, in a form that holds where the function itself underflows.
LOGS: dict[Function | None, Function] = {
    np.exp: lambda x: x,
    special.expit: special.log_expit,
    special.ndtr: special.log_ndtr,
}
#: The functions for which 1 − f(x) is f(−x).
_SYMMETRIC = (special.expit, special.ndtr)
#: 1 − f(x), in a form that holds where f(x) rounds to 1.
COMPLEMENTS: dict[Function | None, Function] = {f: functools.partial(lambda f, x: f(-x), f) for f in _SYMMETRIC}


def has_exact_log(value: object) -> bool:
    return isinstance(value, Node) and value.function in LOGS


def _simplified(function: Function, a: Node, *others: Node) -> Node | None:
    """The same value with less work or less rounding, such as η for log(exp(η)); or None."""
    b = others[0] if others else a
    match function.__name__:
        case "where" if a.number is not None or b is others[1]:
            return b if a.number else others[1]
        case "where" if others[1].function is np.negative and others[1].operands[0] is b:
            return apply(np.where, a, 1, -1) * b
        case "where" if b.function and b.function in _SYMMETRIC and b.function is others[1].function:
            return apply(b.function, apply(np.where, a, *b.operands, *others[1].operands))
        case "bitwise_and" | "bitwise_or" if a.number is not None or b.number is not None:
            known, other = (a, b) if b.number is None else (b, a)
            return other if bool(known.number) == (function is np.bitwise_and) else known
        case "add" if a.number == 0:
            return b
        case "add" if b.function is np.negative:
            return a - b.operands[0]
        case "multiply" if -1 in (a.number, b.number):
            return -b if a.number == -1 else -a
        case "multiply" if np.negative in (a.function, b.function):
            return -(-a * b) if a.function is np.negative else -(a * -b)
        case "add" | "subtract" if b.number == 0:
            return a
        case "multiply" | "divide" | "power" if b.number == 1:
            return a
        case "multiply" if a.number == 1:
            return b
        case "power" if b.number == 2:
            return apply(np.square, a)
        case "negative" if a.function is np.negative:
            return a.operands[0]
        case "divide" if b.function is np.divide and b.operands[0] is a:
            return b.operands[1]
        case "subtract" if a.number == 1 and b.function in COMPLEMENTS:
            return as_node(COMPLEMENTS[b.function](*b.operands))
        case "log" if has_exact_log(a):
            return as_node(LOGS[a.function](*a.operands))
        case "log" if a.function is np.where and all(map(has_exact_log, a.operands[1:])):
            return apply(np.where, a.operands[0], *(apply(np.log, branch) for branch in a.operands[1:]))
        case "xlogy" if has_exact_log(b):
            return apply(np.multiply, a, apply(np.log, b))
    return None


def ordered(nodes: Iterable[Node], known: Container[Node] = ()) -> list[Node]:
    """These nodes and all that they need, each after its operands. Those already `known` are left out."""
    needed: set[Node] = set()
    waiting = list(nodes)
    while waiting:
        if (node := waiting.pop()) not in needed and node not in known:
            needed.add(node)
            waiting += node.operands
    return sorted(needed, key=lambda node: node.order)


_plan = functools.lru_cache(512)(ordered)


def evaluate(
    nodes: Sequence[Node], values: Mapping[str, Traceable], known: Mapping[Node, Traceable] | None = None
) -> list[Traceable]:
    """The nodes' values, with these for their variables: numbers, arrays, other nodes or the browser's expressions."""
    found = dict(known or {})
    for node in ordered(nodes, found) if known else _plan(tuple(nodes)):
        if node.function:
            found[node] = node.function(*map(found.__getitem__, node.operands))
        else:
            found[node] = values[node.name] if node.name else node.number
    return [found[node] for node in nodes]


def substituted(node: Node, replacements: Mapping[Node, Node | float]) -> Node:
    leaves = {leaf: leaf for leaf in ordered([node]) if not leaf.function}
    return as_node(evaluate([node], {}, leaves | {old: as_node(new) for old, new in replacements.items()})[0])
