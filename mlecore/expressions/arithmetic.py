"""Arithmetic that a visitor types. Nothing typed is ever executed.

The text is cut into numbers, known names and operators, which `grammar` reads as a tree. The tree becomes a graph, in
which every number is a float, so no calculation can run long.
"""

import difflib
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import betaln, expit, gammaln, ndtr

from mlecore.domains import Traceable
from mlecore.errors import DataError
from mlecore.expressions.grammar import Parser, Token, Tree
from mlecore.expressions.graph import Function, Node, apply, as_node, evaluate, variable
from mlecore.formatting import listed

MAX_LENGTH = 500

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
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "atan": np.arctan,
    "pnorm": ndtr,
    "expit": expit,
    "plogis": expit,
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
_OPERATORS: dict[str, Function] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negative": np.negative,
}
_COMPARISONS: dict[str, Function] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}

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


@dataclass(frozen=True)
class Arithmetic:
    """Checked arithmetic. `names` are the variables that it uses, in order of first appearance."""

    text: str
    names: tuple[str, ...]
    tree: Tree

    @classmethod
    def of(cls, text: str, tokens: Sequence[Token], names: Collection[str]) -> "Arithmetic":
        """From the tokens of `text`. A variable among `names` hides the constant of that name."""
        written = (token.text for token in tokens if token.kind == "name")
        used = dict.fromkeys(name for name in written if name in names or name not in CONSTANTS)
        return cls(text, tuple(used), Parser(tokens).whole())

    @cached_property
    def graph(self) -> Node:
        return self._traced(self.tree)

    def evaluate(self, values: Mapping[str, Traceable]) -> Traceable:
        """The value at numbers, arrays or traced objects. What is undefined comes out as NaN or ±inf."""
        with np.errstate(all="ignore"):
            return evaluate([self.graph], {name: _floats(values[name]) for name in self.graph.variables})[0]

    def _traced(self, tree: Tree) -> Node:
        head, operands = tree.head, [self._traced(operand) for operand in tree.operands]
        if not isinstance(head, str):
            return as_node(head)
        if not operands:
            return variable(head) if head in self.names else as_node(CONSTANTS[head])
        if head in _COMPARISONS:
            return apply(np.where, _COMPARISONS[head](*operands), 1, 0)
        return as_node((_OPERATORS | FUNCTIONS)[head](*operands))


def parse(
    text: str, names: Collection[str] | None = (), *, is_open: bool = False, longest: int = MAX_LENGTH
) -> Arithmetic:
    """Check `text`, which may use `names`, or any name if it `is_open`. A name with spaces goes in backquotes."""
    check_length(text, longest)
    return Arithmetic.of(text, _tokens(_words(text), names or (), is_open or names is None), names or ())


def check_length(text: str, longest: int = MAX_LENGTH) -> None:
    if len(text) > longest:
        raise DataError(f"That is {len(text):,} characters long, and the limit is {longest:,}. Shorten it.")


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


def _words(text: str) -> list[Token]:
    # Backquoted names, the odd pieces of this split, keep their characters.
    pieces = [piece if i % 2 else piece.translate(_TYPESET) for i, piece in enumerate(re.split(r"(`[^`]+`)", text))]
    words = []
    for match in _TOKEN.finditer("".join(pieces)):
        if stray := match["other"]:
            raise DataError(f"The character {stray} cannot be used. {_STRAY.get(stray, 'Use + - * / ^ and brackets.')}")
        words.append(Token(str(match.lastgroup), _MODULE.sub("", match[0])))
    return words


def _tokens(words: Sequence[Token], names: Collection[str], is_open: bool) -> list[Token]:
    """What each word means. Here every product has its *, and every function its brackets."""
    tokens, ends_operand = [], False
    for word, after in pairwise([*words, Token("sign", "")]):
        if word.kind != "name":
            tokens.append(Token(word.kind, word.text.replace("**", "^")))
        elif after.text == "(" and _is_call(word.text, names):
            tokens.append(Token("function", word.text.lower()))
        else:
            tokens.append(Token("name", _meaning(word.text.strip("`"), names, is_open)))
        ends_operand = tokens[-1].kind in ("number", "name") or word.text == ")" or (word.text == "!" and ends_operand)
        if ends_operand and (after.kind != "sign" or after.text == "("):
            left, right = word.text, after.text
            raise DataError(f"An operator is missing between {left} and {right}. To multiply, write {left}*{right}.")
    return tokens


def _is_call(word: str, names: Collection[str]) -> bool:
    if word.lower() in FUNCTIONS:
        return True
    if len(word) == 1 or {word.strip("`"), _SPELLINGS.get(word)} & {*names, *CONSTANTS}:
        return False
    raise DataError(f"There is no function called {word}. " + suggestion(word, FUNCTIONS))


def _meaning(word: str, names: Collection[str], is_open: bool) -> str:
    """The variable or the constant that `word` names."""
    for spelling in (word, _SPELLINGS.get(word, word)):
        if spelling in names:
            return spelling
    if word in CONSTANTS:
        return word
    if word.lower() in FUNCTIONS and word not in _SPELLINGS:
        raise DataError(f"{word} is a function, so its argument goes in brackets: {word.lower()}(...).")
    if is_open and "." not in word:
        return GREEK.get(word, word)
    raise DataError(f"The name {word} is not known here. " + suggestion(word, names))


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
