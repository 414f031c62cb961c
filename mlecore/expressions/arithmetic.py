"""The one reader of arithmetic that a visitor types. Nothing typed is ever executed.

The text is cut into numbers, known names and operators, and only those reach Python's parser. Its tree becomes a
graph, in which every number is a float, so no calculation can run long.
"""

import ast
import difflib
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import betaln, expit, gammaln

from mlecore.domains import Traceable
from mlecore.errors import DataError
from mlecore.expressions.graph import Function, Node, apply, as_node, evaluate, variable
from mlecore.formatting import counted, listed

MAX_LENGTH = 500
MAX_DEPTH = 40

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}


def _log_gamma(x: Node) -> Node:
    # scipy's is finite below 0, where its poles would draw a search away from any true maximum.
    return apply(np.where, x >= 0, gammaln(x), np.nan)


def _log_beta(a: Node, b: Node) -> Node:
    return apply(np.where, np.minimum(a, b) >= 0, betaln(a, b), np.nan)


def _log_choose(n: Node, k: Node) -> Node:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


FUNCTIONS: dict[str, Function] = {
    "log": np.log,
    "ln": np.log,
    "log10": lambda x: np.log(x) / math.log(10),
    "log2": lambda x: np.log(x) / math.log(2),
    "log1p": np.log1p,
    "exp": np.exp,
    "expm1": np.expm1,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "floor": np.floor,
    "expit": expit,
    "logit": lambda p: np.log(p) - np.log1p(-p),
    "lgamma": _log_gamma,
    "gamma": lambda x: np.exp(_log_gamma(x)),
    "lfactorial": lambda x: _log_gamma(x + 1),
    "factorial": lambda x: np.exp(_log_gamma(x + 1)),
    "lchoose": _log_choose,
    "choose": lambda n, k: np.exp(_log_choose(n, k)),
    "lbeta": _log_beta,
    "beta": lambda a, b: np.exp(_log_beta(a, b)),
    "min": np.minimum,
    "max": np.maximum,
}
_TAKE_TWO = {"lchoose", "choose", "lbeta", "beta", "min", "max"}
_LOG_OF = {"gamma": "lgamma", "factorial": "lfactorial", "choose": "lchoose", "beta": "lbeta"}

GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "θ": "theta", "λ": "lambda", "μ": "mu", "ν": "nu", "σ": "sigma"}
_SPELLINGS = GREEK | {word: letter for letter, word in GREEK.items()}
_TYPESET = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "²": "^2 ", "³": "^3 ", "√": " sqrt"}
    | {"≤": "<=", "≥": ">=", "µ": "μ"}
)
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[^\W\d][\w.]*|`[^`]+`)"
    r"|(?P<sign>\*\*|[<>=!]=|[-+*/^<>(),!])"
    r"|(?P<other>\S)"
)
_MODULE = re.compile(rf"^(?:np|numpy|math)\.(?=(?:{'|'.join(FUNCTIONS)}|pi|e)$)")
_STRAY = {
    "=": "Type only the right-hand side, without '='.",
    "|": "Write an absolute value as abs(x).",
    "%": "Write a percentage as a fraction, such as 0.21.",
} | dict.fromkeys("[]{}", "Use round brackets only.")


_OPERATORS: dict[type, Function] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}


@dataclass(frozen=True)
class Arithmetic:
    """Checked arithmetic. `names` are the variables that it uses, which `parse` lists in order of first appearance."""

    text: str
    names: tuple[str, ...]
    tree: ast.expr
    _slots: Mapping[str, str | float]

    @cached_property
    def graph(self) -> Node:
        return self._traced(self.tree)

    def evaluate(self, values: Mapping[str, Traceable]) -> Traceable:
        """The value at numbers, arrays or traced objects. What is undefined comes out as NaN or ±inf."""
        with np.errstate(all="ignore"):
            return evaluate([self.graph], {name: _floats(values[name]) for name in self.graph.variables})[0]

    def _traced(self, tree: ast.expr) -> Node:
        match tree:
            case ast.Name(id=slot):
                return variable(held) if isinstance(held := self._slots[slot], str) else as_node(held)
            case ast.Constant(value=float(number)):
                return as_node(number)
            case ast.UnaryOp(op=sign, operand=operand):
                return -self._traced(operand) if isinstance(sign, ast.USub) else self._traced(operand)
            case ast.BinOp(left=left, op=sign, right=right):
                return apply(_OPERATORS[type(sign)], self._traced(left), self._traced(right))
            case ast.Compare(left=left, ops=[test], comparators=[right]):
                return apply(np.where, apply(_OPERATORS[type(test)], self._traced(left), self._traced(right)), 1, 0)
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return as_node(FUNCTIONS[name](*map(self._traced, arguments)))
        raise AssertionError("Only a checked tree is traced.")


def parse(text: str, names: Collection[str] | None = ()) -> Arithmetic:
    """Check `text`, which may use `names` (any name, if None). A name with spaces goes in backquotes."""
    check_length(text)
    source, slots = _rewrite(_tokens(text), names)
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise DataError("An operator lacks a number on one side, as in '2 +' or '3 * / 4'.") from None
    used = dict.fromkeys(x for x in slots.values() if isinstance(x, str))
    return Arithmetic(text, tuple(used), _checked(tree, 0), slots)


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise DataError(f"That is {len(text):,} characters long, and the limit is {MAX_LENGTH}. Shorten it.")


def from_tree(text: str, tree: ast.expr, names: Collection[str]) -> Arithmetic:
    """Check a tree that another reader made of `text`. Its leaves are numpy floats, `names` and `CONSTANTS`."""
    leaves = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    used = {name: name for name in leaves if name in names}
    return Arithmetic(text, tuple(used), _checked(tree, 0), {**CONSTANTS, **used})


def evaluate_number(text: str) -> float:
    """The value of arithmetic without variables, such as 3.5^3*exp(-3.5)/6."""
    return finite_value(parse(text))


def finite_value(parsed: Arithmetic) -> float:
    value = float(parsed.evaluate({}))
    if not math.isfinite(value):
        raise DataError(
            "That has no finite value. It may hold a division by 0, a log or root out of range, or a huge power."
        )
    return value


def _floats(value: Traceable) -> Traceable:
    if isinstance(value, int | float | np.generic):
        return np.float64(value)
    return value.astype(float, copy=False) if isinstance(value, np.ndarray) else value


def _tokens(text: str) -> list[tuple[str, str]]:
    # Backquoted names, the odd pieces of this split, keep their characters.
    pieces = [piece if i % 2 else piece.translate(_TYPESET) for i, piece in enumerate(re.split(r"(`[^`]+`)", text))]
    tokens = [(str(match.lastgroup), _MODULE.sub("", match.group())) for match in _TOKEN.finditer("".join(pieces))]
    if not tokens:
        raise DataError("There is nothing to work out. Type a number or some arithmetic.")
    for kind, word in tokens:
        if kind == "other":
            raise DataError(f"The character {word} cannot be used. " + _STRAY.get(word, "Use + - * / ^ and brackets."))
    return tokens


def _rewrite(tokens: list[tuple[str, str]], names: Collection[str] | None) -> tuple[str, dict[str, str | float]]:
    """Python source in which a numbered slot stands for each number and name, and what each slot holds."""
    source: list[str] = []
    slots: dict[str, str | float] = {}
    opened: list[int] = []
    operand: int | None = None  # Where the operand that has just ended begins in `source`.
    for i, (kind, word) in enumerate(tokens):
        before = tokens[i - 1][1] if i else ""
        if operand is not None and (kind != "sign" or word == "("):
            raise DataError(f"An operator is missing between {before} and {word}. To multiply, write {before}*{word}.")
        operand = None if word != "!" else operand
        if word == "!":
            if operand is None or before == "!":
                raise DataError("A factorial sign follows a number or a bracket, once: 3! or (n - 1)!.")
            source[operand:] = ["factorial(", *source[operand:], ")"]
        elif word == "(":
            opened.append(len(source) - (i > 0 and tokens[i - 1][0] == "name"))
            source.append(word)
        elif word == ")":
            if not opened:
                raise DataError("A closing bracket has no opening bracket before it.")
            operand = opened.pop()
            source.append(word)
        elif kind == "sign":
            source.append("**" if word == "^" else word)
        elif kind == "name" and tokens[i + 1 : i + 2] == [("sign", "(")] and _is_call(word, names):
            source.append(word.lower())
        else:
            operand = len(source)
            source.append(f"slot{len(slots)}")
            slots[source[-1]] = float(word) if kind == "number" else _meaning(word.strip("`"), names)
        if len(opened) > MAX_DEPTH:
            raise DataError(f"Brackets may be nested {MAX_DEPTH} deep at most.")
    if opened:
        raise DataError(f"{counted(len(opened), 'bracket')} opened but never closed. Add the missing ')'.")
    return " ".join(source), slots


def _is_call(word: str, names: Collection[str] | None) -> bool:
    if word.lower() in FUNCTIONS:
        return True
    if len(word) == 1 or {word.strip("`"), _SPELLINGS.get(word)} & {*(names or ()), *CONSTANTS}:
        return False
    raise DataError(f"There is no function called {word}. " + suggestion(word, FUNCTIONS))


def _meaning(word: str, names: Collection[str] | None) -> str | float:
    """The variable that `word` names, or the value of the constant."""
    for spelling in (word, _SPELLINGS.get(word, word)):
        if spelling in (names or ()):
            return spelling
    if word in CONSTANTS:
        return CONSTANTS[word]
    if word.lower() in FUNCTIONS and word not in _SPELLINGS:
        raise DataError(f"{word} is a function, so its argument goes in brackets: {word.lower()}(...).")
    if names is None and "." not in word:
        return GREEK.get(word, word)
    raise DataError(f"The name {word} is not known here. " + suggestion(word, names or ()))


def suggestion(word: str, known: Collection[str]) -> str:
    """What to try in place of a `word` that is not among those `known`."""
    by_lower_case = {str(name).lower(): name for name in known}
    for cut in range(1, len(word)):
        if word[:cut] in known and word[cut:] in known:
            return f"To multiply, write {word[:cut]}*{word[cut:]}."
    if nearest := difflib.get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]}?"
    if not known:
        return "Use numbers, pi, e and functions such as exp and log."
    return f"You can use {listed(map(str, known))}." if len(known) <= len(FUNCTIONS) else "Check its spelling."


def _checked(node: Any, depth: int) -> ast.expr:
    """Refuse what Python's grammar allows and arithmetic does not, and take log(n!) without overflow."""
    if depth > 2 * MAX_DEPTH:
        raise DataError(f"At most {2 * MAX_DEPTH} operations can be chained together. Simplify it.")
    match node:
        case ast.Name() | ast.Constant(value=np.float64()):
            pass
        case ast.UnaryOp():
            node.operand = _checked(node.operand, depth + 1)
        case ast.BinOp():
            node.left, node.right = _checked(node.left, depth + 1), _checked(node.right, depth + 1)
        case ast.Compare(comparators=[right]):
            node.left, node.comparators = _checked(node.left, depth + 1), [_checked(right, depth + 1)]
        case ast.Compare():
            raise DataError("Compare two things at a time: write (0 < y)*(y < 1) for 0 < y < 1.")
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            if len(node.args) != (wanted := 1 + (name in _TAKE_TWO)):
                raise DataError(f"{name} takes {counted(wanted, 'argument')}. Decimals are written with a point.")
            node.args = [_checked(argument, depth + 1) for argument in node.args]
            inner = node.args[0]
            if name in ("log", "ln") and isinstance(inner, ast.Call) and (log := _LOG_OF.get(ast.unparse(inner.func))):
                return ast.Call(ast.Name(log), inner.args, [])
        case ast.Tuple(elts=[_, *_]):
            raise DataError("A comma only separates a function's arguments. Write decimals with a point, as in 3.5.")
        case _:
            raise DataError("A number is missing beside an operator or inside a pair of brackets.")
    return node
