"""Writes a tree of arithmetic as LaTeX. Only numbers, known names and fixed commands can reach the result."""

import ast

from mlecore.expressions.arithmetic import GREEK
from mlecore.formatting import latex, number

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
"""How firmly each kind of expression holds together. A looser one needs brackets inside a firmer one."""

_FUNCTIONS = {
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left|%s\right|",
    "choose": r"\binom{%s}{%s}",
    "lchoose": r"\log\binom{%s}{%s}",
}
_OPERATORS = {
    "log": r"\log",
    "ln": r"\ln",
    "exp": r"\exp",
    "log10": r"\log_{10}",
    "log2": r"\log_{2}",
    "gamma": r"\Gamma",
    "lgamma": r"\log\Gamma",
}


def typeset(tree: ast.expr) -> str:
    return _written(tree)[0]


def symbol(name: str) -> str:
    return rf"\{name}" if name in (*GREEK.values(), "pi") else name


def _written(tree: ast.expr) -> tuple[str, int]:
    """The LaTeX, and how firmly it holds together."""
    match tree:
        case ast.Constant(value=float(value)):
            text = latex(number(value, 15))
            return text, _PRODUCT if r"\times" in text else _ATOM
        case ast.Name(id=name):
            return symbol(name), _ATOM
        case ast.UnaryOp(operand=operand):
            return f"-{_held(operand, _PRODUCT)}", _SUM
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            return f"{typeset(left)} {'+' if isinstance(sign, ast.Add) else '-'} {_held(right, _PRODUCT)}", _SUM
        case ast.BinOp(left, ast.Mult(), right):
            first, second = _held(left, _PRODUCT), _held(right, _PRODUCT)
            # Side by side, 2 and 3 would look like 23, and 2 and ½ like two and a half.
            needs_sign = second[0].isdigit() or second.startswith(r"\frac")
            return first + (r" \times " if needs_sign else " ") + second, _PRODUCT
        case ast.BinOp(left, ast.Div(), right):
            return rf"\frac{{{typeset(left)}}}{{{typeset(right)}}}", _PRODUCT
        case ast.BinOp(left, ast.Pow(), right):
            return f"{_held(left, _ATOM)}^{{{typeset(right)}}}", _POWER
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _call(name, arguments), _POWER
    raise AssertionError(f"{type(tree).__name__} is not arithmetic")


def _call(name: str, arguments: list[ast.expr]) -> str:
    if name in ("factorial", "lfactorial"):
        factorial = f"{_held(arguments[0], _ATOM)}!"
        return factorial if name == "factorial" else rf"\log{_bracketed(factorial)}"
    if name in _FUNCTIONS:
        return _FUNCTIONS[name] % tuple(map(typeset, arguments))
    return _OPERATORS.get(name, rf"\operatorname{{{name}}}") + _bracketed(", ".join(map(typeset, arguments)))


def _held(tree: ast.expr, firmness: int) -> str:
    text, own = _written(tree)
    return text if own >= firmness else _bracketed(text)


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)"
