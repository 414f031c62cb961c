"""The one grammar of typed arithmetic, from tokens to a tree.

Things written side by side are multiplied, and hold together more tightly than * and /. So Q/2σ² is Q/(2σ²),
log 2π is log(2π), and e^-3λ is e^(-3λ). A stricter notation refuses such text as it cuts it into tokens.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mlecore.errors import DataError
from mlecore.formatting import counted

MAX_DEPTH = 40

_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_TAKE_TWO = {"lchoose", "choose", "lbeta", "beta", "min", "max"}
_LOG_OF: dict[object, str] = {"gamma": "lgamma", "factorial": "lfactorial", "choose": "lchoose", "beta": "lbeta"}
_MISPLACED = {
    ")": "A closing bracket has no opening bracket before it.",
    ",": "A comma only separates a function's arguments. Write decimals with a point, as in 3.5.",
    "!": "A factorial sign follows a number or a bracket, once: 3! or (n - 1)!.",
} | dict.fromkeys(_COMPARISONS, "Compare two things at a time: write (0 < y)*(y < 1) for 0 < y < 1.")


@dataclass(frozen=True)
class Token:
    kind: str
    """A "number", "name", "function" or "sign"."""
    text: str
    spaced: bool = False
    """Whether a space comes before it, which is how 1/2 n differs from 1/2n."""


class Tree:
    """Arithmetic as it was written: a sign or a function over its operands, or else a number or a name alone."""

    __match_args__ = ("head", "operands")

    def __init__(self, head: str | float, *operands: "Tree") -> None:
        self.head, self.operands = head, operands
        self.depth: int = max((operand.depth + 1 for operand in operands), default=0)


class Parser:
    """Each method reads one level of the grammar, from the loosest to the tightest."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._place = 0
        self._depth = 0

    def whole(self) -> Tree:
        if not self._tokens:
            raise DataError("There is nothing to work out. Type a number or some arithmetic.")
        tree = self._comparison()
        if left_over := self._peek().text:
            raise DataError(_MISPLACED[left_over])
        if tree.depth > 2 * MAX_DEPTH:
            raise DataError(f"At most {2 * MAX_DEPTH} operations can be chained together. Simplify it.")
        return tree

    def _comparison(self) -> Tree:
        tree = self._sum()
        return Tree(sign, tree, self._sum()) if (sign := self._take(*_COMPARISONS)) else tree

    def _sum(self) -> Tree:
        tree = Tree("negative", self._product()) if self._take("-") else self._product()
        while sign := self._take("+", "-"):
            tree = Tree(sign, tree, self._product())
        return tree

    def _product(self) -> Tree:
        tree = self._factor()
        while True:
            if self._take("/"):
                # A slash with room after it divides by all that follows: Q / 2 sigma^2.
                tree = Tree("/", tree, self._run(self._joins if self._peek().spaced else self._touches))
            elif self._take("*") or self._starts_factor():
                tree = Tree("*", tree, self._factor())
            else:
                return tree

    def _run(self, goes_on: Callable[[], bool]) -> Tree:
        """Factors side by side, as a divisor, an exponent or an argument without brackets."""
        negative = self._take("-")
        bracketed = self._peek().text == "("
        tree = self._factor()
        # Brackets have already said where it ends: 1/(2σ²)Q.
        while not bracketed and goes_on():
            tree = Tree("*", tree, self._factor())
        return Tree("negative", tree) if negative else tree

    def _factor(self) -> Tree:
        # Every kind of nesting passes through here, so this one count bounds the recursion.
        if self._depth > MAX_DEPTH:
            raise DataError(f"Brackets, powers and signs may be nested {MAX_DEPTH} deep at most.")
        self._depth += 1
        sign = self._take("+", "-")
        tree = self._factor() if sign else self._power()
        self._depth -= 1
        return Tree("negative", tree) if sign == "-" else tree

    def _power(self) -> Tree:
        is_e = self._peek().text == "e"
        base = self._operand()
        if self._take("!"):
            base = Tree("factorial", base)
        if not self._take("^"):
            return base
        # e^2x is e^(2x), but p^2q is p² times q.
        return Tree("^", base, self._run(self._touches) if is_e else self._factor())

    def _operand(self) -> Tree:
        if self._take("("):
            return self._closed(self._comparison())
        token = self._peek()
        self._place += 1
        if token.kind == "number":
            return Tree(float(token.text))
        if token.kind == "name":
            return Tree(token.text)
        if token.kind == "function":
            return _call(token.text, self._arguments(token.text))
        if token.text == "!":
            raise DataError(_MISPLACED["!"])
        raise DataError("A number is missing beside an operator, after a function or inside a pair of brackets.")

    def _arguments(self, function: str) -> list[Tree]:
        if not self._take("("):
            return [self._run(self._touches if function == "sqrt" else self._joins)]
        arguments = [self._comparison()]
        while self._take(","):
            arguments.append(self._comparison())
        return [*arguments[:-1], self._closed(arguments[-1])]

    def _closed(self, tree: Tree) -> Tree:
        if self._take(")"):
            return tree
        if left_over := self._peek().text:
            raise DataError(_MISPLACED[left_over])
        signs = [token.text for token in self._tokens if token.kind == "sign"]
        unclosed = counted(signs.count("(") - signs.count(")"), "bracket")
        raise DataError(f"{unclosed} opened but never closed. Add the missing ')'.")

    def _starts_factor(self) -> bool:
        before, token = self._peek(-1), self._peek()
        if token.kind == "number" and token.spaced and self._peek(1).text in ("^", "!"):
            return True
        # 1 440 and σ2 are more likely to be 1440 and σ² than products, so neither is guessed at.
        if token.kind == "number" and (before.kind == "number" or (before.kind == "name" and not token.spaced)):
            raise DataError(
                f"An operator is missing between {before.text} and {token.text}. Use * to multiply, or ^ for a power."
            )
        return token.kind != "sign" or token.text == "("

    def _joins(self) -> bool:
        """Whether a run goes on. A bracket, a log or an exponential starts afresh: n/2 log 2π is half of n log 2π."""
        token = self._peek()
        if token.text == "e" and self._peek(1).text == "^":
            return False
        return token.kind == "name" or token.text == "sqrt"

    def _touches(self) -> bool:
        return self._joins() and not self._peek().spaced

    def _peek(self, ahead: int = 0) -> Token:
        """Past the end there are only empty signs."""
        place = self._place + ahead
        return self._tokens[place] if place < len(self._tokens) else Token("sign", "")

    def _take(self, *signs: str) -> str:
        """Moves past the next token if it is one of `signs`, and returns it."""
        token = self._peek()
        if token.kind != "sign" or token.text not in signs:
            return ""
        self._place += 1
        return token.text


def _call(function: str, arguments: Sequence[Tree]) -> Tree:
    if len(arguments) != (wanted := 1 + (function in _TAKE_TWO)):
        raise DataError(f"{function} takes {counted(wanted, 'argument')}. Decimals are written with a point.")
    inner = arguments[0]
    # log(n!) is taken without overflow.
    if function in ("log", "ln") and inner.operands and inner.head in _LOG_OF:
        return Tree(_LOG_OF[inner.head], *inner.operands)
    return Tree(function, *arguments)
