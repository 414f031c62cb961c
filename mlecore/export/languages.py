"""The little in which Python and R differ, so that a likelihood is written once for both."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import numpy as np

from mlecore.domains import Traceable
from mlecore.export.source import bracketed, numeral
from mlecore.expressions.graph import Function, Node, apply, as_node

T = TypeVar("T")

#: Each operator's sign, and how tightly it binds. Python's & binds tighter than a comparison, and R's less so.
_OPERATORS = {
    "bitwise_and": ("&", 1),
    "equal": ("==", 1),
    "not_equal": ("!=", 1),
    "greater": (">", 1),
    "greater_equal": (">=", 1),
    "less": ("<", 1),
    "less_equal": ("<=", 1),
    "add": ("+", 2),
    "subtract": ("-", 2),
    "multiply": ("*", 3),
    "divide": ("/", 3),
}
_ALIKE = ("exp", "expm1", "floor", "log", "log1p", "sqrt", "sin", "cos", "tan")
_FUNCTIONS = {
    **{
        name: (f"np.{name}({{}})", f"{name}({{}})")
        for name in ("exp", "expm1", "floor", "log", "log1p", "sqrt", "sin", "cos", "tan")
    },
    "negative": ("-({})", "-({})"),
    "where": ("np.where({})", "ifelse({})"),
    "logaddexp": ("np.logaddexp({})", "log_add({})"),
    "log1mexp": ("np.log(-np.expm1({}))", "log(-expm1({}))"),
    "expit": ("special.expit({})", "plogis({})"),
    "log_expit": ("special.log_expit({})", "plogis({}, log.p = TRUE)"),
    "log_ndtr": ("special.log_ndtr({})", "pnorm({}, log.p = TRUE)"),
    "absolute": ("np.abs({})", "abs({})"),
    "arctan": ("np.arctan({})", "atan({})"),
    "maximum": ("np.maximum({})", "pmax({})"),
    "minimum": ("np.minimum({})", "pmin({})"),
    "gammaln": ("special.gammaln({})", "lgamma({})"),
    "betaln": ("special.betaln({})", "lbeta({})"),
    "xlogy": ("special.xlogy({})", "times_log({})"),
    "ndtr": ("special.ndtr({})", "pnorm({})"),
    "extreme_cdf": ("-np.expm1(-np.exp({}))", "-expm1(-exp({}))"),
}
_TIGHTEST = 5
_WIDTH = 100


def call(name: str, *operands: Traceable) -> Node:
    """A call of a function that the script itself defines."""
    return apply(_defined(name), *operands)


@cache
def _defined(name: str) -> Function:
    def function(*operands: Traceable) -> Traceable:
        raise NotImplementedError(f"{name} exists only in a script.")

    function.__name__ = f"script:{name}"
    return function


@dataclass(frozen=True)
class Language:
    #: What a family calls its templates in this language.
    key: str

    def pick(self, python: T, r: T) -> T:
        return r if self.key == "r" else python

    def number(self, value: float) -> str:
        return numeral(value, *self.pick(("np.inf", "np.nan"), ("Inf", "NaN")))

    def column(self, name: str) -> str:
        return self.pick(f'data["{name}"]', f"data${name}")

    def span(self, at: slice) -> str:
        """Some positions, as they stand between square brackets."""
        return self.pick(
            f"{at.start}:{at.stop}", f"{at.start + 1}:{at.stop}" if at.stop > at.start + 1 else f"{at.stop}"
        )

    def positions(self, chosen: np.ndarray) -> str:
        listed = ", ".join(map(str, np.flatnonzero(chosen) + self.pick(0, 1)))
        return self.pick(f"[{listed}]", f"c({listed})")

    def assign(self, name: str, value: str) -> str:
        return f"{name} {self.pick('=', '<-')} {value}"

    def vector(self, name: str, items: Iterable[str]) -> str:
        return bracketed(self.assign(name, self.pick("np.array([", "c(")), items, self.pick("])", ")"))

    def function(self, name: str, arguments: Iterable[str], result: str, lines: Sequence[str] = ()) -> str:
        signature = ", ".join(arguments)
        body = "\n".join([*lines, self.pick(f"return {result}", result)]).replace("\n", "\n    ")
        return self.pick(f"def {name}({signature}):\n    {body}", f"{name} <- function({signature}) {{\n    {body}\n}}")

    def spell(self, value: Traceable, binding: int = 0) -> str:
        """A graph as arithmetic, in brackets if it binds less tightly than `binding`."""
        node = as_node(value)
        if not node.function:
            text = node.name if node.number is None else self.number(node.number)
            return _bracketed_if(binding == _TIGHTEST and text.startswith("-"), text)
        name = node.function.__name__
        if name in ("power", "square"):
            base, exponent = (self.spell(operand, _TIGHTEST) for operand in (*node.operands, 2)[:2])
            return _bracketed_if(binding == _TIGHTEST, f"{base}{self.pick(' ** ', '^')}{exponent}")
        if name in _OPERATORS:
            sign, own = _OPERATORS[name]
            left, right = node.operands
            text = f"{self.spell(left, max(own, 2))} {sign} {self.spell(right, own + 1)}"
            return _bracketed_if(own < binding, text)
        if name == "negative" and binding == _TIGHTEST:
            return f"({self.spell(node)})"
        operands = [self.spell(operand) for operand in node.operands]
        form = f"{name.removeprefix('script:')}({{}})" if name.startswith("script:") else self.pick(*_FUNCTIONS[name])
        # R's ifelse gives only as many values as its test has, and only a test of the data is sure to have them all.
        if name == "where" and self.key == "r" and node.operands[0].variables.isdisjoint(("y", "{y}", "seen", "low")):
            form = "where({})"
        if len(line := form.format(", ".join(operands))) < _WIDTH or len(operands) == 1:
            return line
        return form.format(("\n" + ",\n".join(operands)).replace("\n", "\n    ") + "\n")


def _bracketed_if(is_loose: bool, text: str) -> str:
    return f"({text})" if is_loose else text


PYTHON, R = Language("scipy"), Language("r")
