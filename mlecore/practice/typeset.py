"""Writes a tree of arithmetic as LaTeX. Only numbers, known names and fixed commands can reach the result."""

from mlecore.expressions.arithmetic import GREEK
from mlecore.expressions.grammar import Tree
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


def typeset(tree: Tree) -> str:
    return _written(tree)[0]


def symbol(name: str) -> str:
    return rf"\{name}" if name in (*GREEK.values(), "pi") else name


def _written(tree: Tree) -> tuple[str, int]:
    """The LaTeX, and how firmly it holds together."""
    match tree:
        case Tree(float(value)):
            text = latex(number(value, 15))
            return text, _PRODUCT if r"\times" in text else _ATOM
        case Tree(str(name), ()):
            return symbol(name), _ATOM
        case Tree("negative", [operand]):
            return f"-{_held(operand, _PRODUCT)}", _SUM
        case Tree("+" | "-" as sign, [left, right]):
            return f"{typeset(left)} {sign} {_held(right, _PRODUCT)}", _SUM
        case Tree("*", [left, right]):
            first, second = _held(left, _PRODUCT), _held(right, _PRODUCT)
            # Side by side, 2 and 3 would look like 23, 2 and ½ like two and a half, and two words like one.
            needs_sign = second[0].isdigit() or second.startswith((r"\frac", r"\text")) or r"\text" in first
            return first + (r" \times " if needs_sign else " ") + second, _PRODUCT
        case Tree("/", [left, right]):
            return rf"\frac{{{typeset(left)}}}{{{typeset(right)}}}", _PRODUCT
        case Tree("^", [left, right]):
            return f"{_held(left, _ATOM)}^{{{typeset(right)}}}", _POWER
    return _call(str(tree.head), tree.operands), _POWER


def _call(name: str, arguments: tuple[Tree, ...]) -> str:
    if name in ("factorial", "lfactorial"):
        factorial = f"{_held(arguments[0], _ATOM)}!"
        return factorial if name == "factorial" else rf"\log{_bracketed(factorial)}"
    if name in _FUNCTIONS:
        return _FUNCTIONS[name] % tuple(map(typeset, arguments))
    return _OPERATORS.get(name, rf"\operatorname{{{name}}}") + _bracketed(", ".join(map(typeset, arguments)))


def _held(tree: Tree, firmness: int) -> str:
    text, own = _written(tree)
    return text if own >= firmness else _bracketed(text)


def _bracketed(text: str) -> str:
    return rf"\left({text}\right)"
