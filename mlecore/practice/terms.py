"""Changes one term of a formula, so that a diagnosis can be tried before it is given."""

from collections.abc import Iterator
from dataclasses import replace

from mlecore.expressions.arithmetic import Arithmetic
from mlecore.expressions.grammar import Tree

_SUMS = ("+", "-")


def terms(formula: Arithmetic) -> Iterator[Tree]:
    """All that is added or subtracted, without its sign. The outermost terms come first."""
    trees = [formula.tree]
    for tree in trees:
        trees += tree.operands
        if tree.head in _SUMS:
            left, right = tree.operands
            for side in [right] if left.head in _SUMS else [left, right]:
                yield side.operands[0] if side.head == "negative" else side


def scaled(formula: Arithmetic, term: Tree, factor: float) -> Arithmetic:
    """`formula` with one of its `terms` multiplied by `factor`."""

    def rebuilt(tree: Tree) -> Tree:
        return Tree("*", Tree(factor), term) if tree is term else Tree(tree.head, *map(rebuilt, tree.operands))

    return replace(formula, tree=rebuilt(formula.tree))
