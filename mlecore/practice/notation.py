"""Reads mathematics as a textbook prints it, into a tree for `mlecore.expressions.arithmetic`. Nothing is executed.

Things written side by side are multiplied, and hold together more tightly than * and /. So Q/2σ² is Q/(2σ²),
log 2π is log(2π), and e^-3λ is e^(-3λ).
"""

import ast
from collections.abc import Callable, Collection

import numpy as np

from mlecore.errors import DataError
from mlecore.expressions import arithmetic
from mlecore.practice.tokens import Token, tokens

_END = Token("end", "")


def parse(text: str, names: Collection[str] = ()) -> arithmetic.Arithmetic:
    """Raises DataError, with a hint, for text that is not mathematics in `names`."""
    arithmetic.check_length(text)
    return arithmetic.from_tree(text, _Parser(list(tokens(text, names))).whole(), names)


class _Parser:
    """Each method reads one level of the grammar, from the loosest to the tightest."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._place = 0
        self._depth = 0

    def whole(self) -> ast.expr:
        if not self._tokens:
            raise DataError("There is nothing to work out. Type a number or some arithmetic.")
        tree = self._sum()
        if self._take(")"):
            raise DataError("A closing bracket has no opening bracket before it.")
        self._refuse_comma()
        return tree

    def _sum(self) -> ast.expr:
        tree = ast.UnaryOp(ast.USub(), self._product()) if self._take("-") else self._product()
        while sign := self._take("+", "-"):
            tree = ast.BinOp(tree, ast.Add() if sign == "+" else ast.Sub(), self._product())
        return tree

    def _product(self) -> ast.expr:
        tree = self._factor()
        while True:
            if self._take("/"):
                # A slash with room after it divides by all that follows: Q / 2 sigma^2.
                divisor = self._run(self._joins if self._peek().spaced else self._touches)
                tree = ast.BinOp(tree, ast.Div(), divisor)
            elif self._take("*") or self._starts_factor():
                tree = ast.BinOp(tree, ast.Mult(), self._factor())
            else:
                return tree

    def _run(self, goes_on: Callable[[], bool]) -> ast.expr:
        """Factors side by side, as a divisor, an exponent or an argument without brackets."""
        negative = self._take("-")
        bracketed = self._peek().text == "("
        tree = self._factor()
        # Brackets have already said where it ends: 1/(2σ²)Q.
        while not bracketed and goes_on():
            tree = ast.BinOp(tree, ast.Mult(), self._factor())
        return ast.UnaryOp(ast.USub(), tree) if negative else tree

    def _factor(self) -> ast.expr:
        # Every kind of nesting passes through here, so this one count bounds the recursion.
        if self._depth > arithmetic.MAX_DEPTH:
            raise DataError(f"Brackets, powers and signs may be nested {arithmetic.MAX_DEPTH} deep at most.")
        self._depth += 1
        sign = self._take("+", "-")
        tree = self._factor() if sign else self._power()
        self._depth -= 1
        return ast.UnaryOp(ast.USub(), tree) if sign == "-" else tree

    def _power(self) -> ast.expr:
        is_e = self._peek().text == "e"
        base = self._operand()
        if self._take("!"):
            base = ast.Call(ast.Name("factorial"), [base], [])
        if self._take("!"):
            raise DataError("A factorial sign follows a number or a bracket, once: 3! or (n - 1)!.")
        if not self._take("^"):
            return base
        # e^2x is e^(2x), but p^2q is p² times q.
        return ast.BinOp(base, ast.Pow(), self._run(self._touches) if is_e else self._factor())

    def _operand(self) -> ast.expr:
        if self._take("("):
            return self._closed(self._sum())
        token = self._peek()
        self._place += 1
        if token.kind == "number":
            return ast.Constant(np.float64(token.text))
        if token.kind == "name":
            return ast.Name(token.text)
        if token.kind == "function":
            return ast.Call(ast.Name(token.text), self._arguments(token.text), [])
        raise DataError("A number is missing beside an operator, after a function or inside a pair of brackets.")

    def _arguments(self, function: str) -> list[ast.expr]:
        if not self._take("("):
            return [self._run(self._touches if function == "sqrt" else self._joins)]
        arguments = [self._sum()]
        while self._take(","):
            arguments.append(self._sum())
        return [*arguments[:-1], self._closed(arguments[-1])]

    def _closed(self, tree: ast.expr) -> ast.expr:
        self._refuse_comma()
        if not self._take(")"):
            raise DataError("A bracket is opened but never closed. Add the missing ')'.")
        return tree

    def _refuse_comma(self) -> None:
        if self._take(","):
            raise DataError("A comma only separates a function's arguments. Write decimals with a point, as in 3.5.")

    def _starts_factor(self) -> bool:
        before, token = self._peek(-1), self._peek()
        if token.kind == "number" and token.spaced and self._peek(1).text in ("^", "!"):
            return True
        # 1 440 and σ2 are more likely to be 1440 and σ² than products, so neither is guessed at.
        if token.kind == "number" and (before.kind == "number" or (before.kind == "name" and not token.spaced)):
            raise DataError(
                f"An operator is missing between {before.text} and {token.text}. Use * to multiply, or ^ for a power."
            )
        return token.kind in ("number", "name", "function") or token.text == "("

    def _joins(self) -> bool:
        """Whether a run goes on. A bracket, a log or an exponential starts afresh: n/2 log 2π is half of n log 2π."""
        token = self._peek()
        if token.text == "e" and self._peek(1).text == "^":
            return False
        return token.kind == "name" or token.text == "sqrt"

    def _touches(self) -> bool:
        return self._joins() and not self._peek().spaced

    def _peek(self, ahead: int = 0) -> Token:
        place = self._place + ahead
        return self._tokens[place] if place < len(self._tokens) else _END

    def _take(self, *signs: str) -> str:
        """Moves past the next token if it is one of `signs`, and returns it."""
        sign = self._peek().text
        if sign not in signs:
            return ""
        self._place += 1
        return sign
