"""Derivatives of a graph.

They are kept as polynomials in the graph's own nodes. Like terms then merge, a factor cancels against its reciprocal,
and what is the same in every row can be taken outside a sum over the rows.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from scipy import special

from mlecore.domains import Traceable
from mlecore.expressions.graph import Function, Node, apply, as_node, ordered, primitive, variable

Monomial = tuple[tuple[Node, int], ...]
"""Nodes in order, each with its power."""
Polynomial = Mapping[Monomial, float]

#: Multiplying out a longer inner derivative would cost more terms than it could cancel.
_MOST_TERMS = 4


def _polygamma(order: float, x: Traceable) -> Traceable:
    return special.polygamma(int(order), x)


polygamma: Function = primitive(lambda order, x: (0, polygamma(order + 1, x)))(_polygamma)


def _mills_slope(z: Traceable) -> Traceable:
    return (-inverse_mills(z) * (z + inverse_mills(z)),)


@primitive(_mills_slope)
def inverse_mills(z: Traceable) -> Traceable:
    """φ(z) / Φ(z)."""
    return math.sqrt(2 / math.pi) / special.erfcx(-z / math.sqrt(2))


#: (result, *operands) -> the derivative in each operand.
_PARTIALS: dict[Function, Callable[..., Sequence[Traceable]]] = {
    np.add: lambda f, a, b: (1, 1),
    np.subtract: lambda f, a, b: (1, -1),
    np.negative: lambda f, x: (-1,),
    np.multiply: lambda f, a, b: (b, a),
    np.divide: lambda f, a, b: (1 / b, -f / b),
    np.square: lambda f, x: (2 * x,),
    np.sqrt: lambda f, x: (0.5 / f,),
    np.power: lambda f, a, b: (b * a ** (b - 1), special.xlogy(f, a)),
    np.absolute: lambda f, x: (np.sign(x),),
    np.maximum: lambda f, a, b: (np.where(a >= b, 1, 0), np.where(a >= b, 0, 1)),
    np.minimum: lambda f, a, b: (np.where(a <= b, 1, 0), np.where(a <= b, 0, 1)),
    np.exp: lambda f, x: (f,),
    np.expm1: lambda f, x: (np.exp(x),),
    np.log: lambda f, x: (1 / x,),
    np.log1p: lambda f, x: (1 / (1 + x),),
    np.tanh: lambda f, x: (1 - f * f,),
    np.sin: lambda f, x: (np.cos(x),),
    np.cos: lambda f, x: (-np.sin(x),),
    np.tan: lambda f, x: (1 + f * f,),
    np.arctan: lambda f, x: (1 / (1 + x * x),),
    np.arctan2: lambda f, a, b: (b / (a * a + b * b), -a / (a * a + b * b)),
    np.logaddexp: lambda f, a, b: (special.expit(a - b), special.expit(b - a)),
    special.ndtr: lambda f, z: (np.exp(-z * z / 2) / math.sqrt(2 * math.pi),),
    special.log_ndtr: lambda f, z: (inverse_mills(z),),
    special.erf: lambda f, x: (np.exp(-x * x) * (2 / math.sqrt(math.pi)),),
    # The scaled Bessel functions, for x of 0 or more.
    special.i0e: lambda f, x: (special.ive(1, x) - f,),
    special.ive: lambda f, order, x: (0, (special.ive(order - 1, x) + special.ive(order + 1, x)) / 2 - f),
    special.xlogy: lambda f, a, x: (np.log(x), a / x),
    special.xlog1py: lambda f, a, x: (np.log1p(x), a / (1 + x)),
    special.expit: lambda f, x: (f * special.expit(-x),),
    special.log_expit: lambda f, x: (special.expit(-x),),
    special.gammaln: lambda f, x: (polygamma(0, x),),
    special.betaln: lambda f, a, b: [polygamma(0, x) - polygamma(0, a + b) for x in (a, b)],
    **dict.fromkeys((np.floor, np.sign), lambda f, x: (0,)),
}


def monomial(factors: Iterable[tuple[Node, int]]) -> Monomial:
    powers: dict[Node, int] = defaultdict(int)
    for node, power in factors:
        powers[node] += power
    return tuple(sorted(((node, power) for node, power in powers.items() if power), key=lambda pair: pair[0].order))


def added(polynomials: Iterable[Polynomial]) -> Polynomial:
    terms: dict[Monomial, float] = defaultdict(float)
    for polynomial in polynomials:
        for factors, coefficient in polynomial.items():
            terms[factors] += coefficient
    return {factors: coefficient for factors, coefficient in terms.items() if coefficient}


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    return added({monomial(a + b): c * d} for a, c in left.items() for b, d in right.items())


def atom(node: Node) -> Polynomial:
    return {((node, 1),): 1.0} if node.number is None else added([{(): float(node.number)}])


def expanded(node: Node, opens: Callable[[Node], bool], sums: bool = True) -> Polynomial:
    """`node` as a sum of products, as far as `opens` allows. A sum inside a product stays whole, to keep its digits."""
    function = node.function if node.function and opens(node) else None
    if function is np.negative:
        return times({(): -1.0}, expanded(node.operands[0], opens, sums))
    if sums and function in (np.add, np.subtract):
        left, right = (expanded(operand, opens) for operand in node.operands)
        return added([left, right if function is np.add else times({(): -1.0}, right)])
    if function is np.multiply:
        left, right = (expanded(operand, opens, sums=False) for operand in node.operands)
        return times(left, right)
    if function is np.divide:
        above, below = node.operands
        return times(expanded(above, opens, sums=False), {((below, -1),): 1.0} if below.variables else atom(1 / below))
    return atom(node)


def halves(factors: Monomial) -> list[Node]:
    """Two nodes whose product is the monomial, or one. Even halves recur in other terms, and seldom overflow."""
    flat = [node if power > 0 else 1 / node for node, power in reversed(factors) for _ in range(abs(power))]
    return [_product(half) for half in (flat[::2], flat[1::2]) if half]


def _product(nodes: Sequence[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else _product(nodes[::2]) * _product(nodes[1::2])


def as_sum(terms: Iterable[Node]) -> Node:
    return sum(terms, as_node(0))


def as_graph(polynomial: Polynomial) -> Node:
    return as_sum(math.prod(halves(factors), start=as_node(1)) * size for factors, size in polynomial.items())


class Derivative:
    """Differentiates in the variable called `name`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._found: dict[Node, Polynomial] = {variable(name): {(): 1.0}}

    def of(self, node: Node) -> Polynomial:
        for part in ordered([node], self._found):
            self._found[part] = self._chain_rule(part) if self.name in part.variables else {}
        return self._found[node]

    def of_polynomial(self, polynomial: Polynomial) -> Polynomial:
        return added(
            times({monomial([*factors, (node, -1)]): power * coefficient}, self._short(node))
            for factors, coefficient in polynomial.items()
            for node, power in factors
        )

    def _short(self, node: Node) -> Polynomial:
        slope = self.of(node)
        return atom(as_graph(slope)) if len(slope) > _MOST_TERMS else slope

    def _chain_rule(self, node: Node) -> Polynomial:
        if node.function is np.where:
            condition, *branches = node.operands
            return atom(apply(np.where, condition, *(as_graph(self._found[branch]) for branch in branches)))
        if node.function in _PARTIALS:
            partials = _PARTIALS[node.function](node, *node.operands)
        else:
            # Comparisons have none, since they are level wherever they are smooth.
            partials = getattr(node.function, "partials", lambda *_: ())(*node.operands)
        whole = {node, *node.operands}
        slope_of = self.of if node.function in (np.add, np.subtract, np.negative) else self._short
        return added(
            times(expanded(as_node(partial), lambda part: part not in whole, sums=False), slope_of(operand))
            for partial, operand in zip(partials, node.operands, strict=False)
        )


@lru_cache(1024)
def derivative(node: Node, name: str) -> Node:
    return as_graph(Derivative(name).of(node))
