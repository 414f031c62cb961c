"""Changes one term of a formula, so that a diagnosis can be tried before it is given."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mlecore.expressions.arithmetic import Arithmetic


def terms(formula: Arithmetic) -> Iterator[ast.expr]:
    """All that is added or subtracted, without its sign. The outermost terms come first."""
    for node in ast.walk(formula.tree):
        if isinstance(node, ast.BinOp) and _is_sum(node):
            for side in [node.right] if _is_sum(node.left) else [node.left, node.right]:
                yield side.operand if isinstance(side, ast.UnaryOp) else side


def scaled(formula: Arithmetic, term: ast.expr, factor: float) -> Arithmetic:
    """`formula` with one of its `terms` multiplied by `factor`."""
    product = ast.BinOp(ast.Constant(np.float64(factor)), ast.Mult(), term)
    # deepcopy takes what its memo holds for an object in place of a copy.
    return replace(formula, tree=copy.deepcopy(formula.tree, {id(term): product}))


def _is_sum(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub)
