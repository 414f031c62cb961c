"""Finds the answer in what a learner wrote, and notes how finely it was rounded."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from mlecore.errors import DataError
from mlecore.expressions import arithmetic
from mlecore.expressions.grammar import Tree
from mlecore.practice import notation

_POWER_OF_TEN = re.compile(r"([-+]?[\d.,]+) *\* *10 *\^ *(\()?([-+]?\d+)(?(2)\))")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(,\d{3}){2,}(?![\d,])")
_DECIMAL_COMMA = re.compile(r"(choose\(\d+,\d+\))|(?<=\d),(?=\d)")
_LITERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Reading:
    value: float
    digits: int = 17
    unit: float = 0.0
    """The worth of the last digit. Arithmetic has none, because nobody rounded its result."""
    working: Tree | None = None
    """The arithmetic that gave the value, unless a plain number was typed."""

    def could_be(self, target: float) -> bool:
        """Whether this is `target` rounded or, given three digits or more, cut short."""
        short_by = (target - self.value) * (1 if target > 0 else -1)
        return abs(short_by) <= 0.500001 * self.unit or (self.digits >= 3 and 0 < short_by < self.unit)


def read_formula(text: str, names: Collection[str] = (), may_equal_zero: bool = False) -> arithmetic.Arithmetic:
    """The formula after the last '=' or, with `may_equal_zero`, the one before a closing '= 0'."""
    *earlier, last = _sides(text)
    formula = _parse(last, names)
    if formula.names or not earlier or not (equated := _unless_label(earlier[-1], names)):
        return formula
    if may_equal_zero and formula.evaluate({}) == 0:
        return equated
    raise DataError("That is an equation, and the question asks for a formula. Type the formula alone.")


def read_number(text: str) -> Reading:
    last = _sides(text)[-1]
    scale = 0.01 if last.endswith("%") else 1.0
    parsed = _parse(last.removesuffix("%"), ())
    value = scale * arithmetic.finite_value(parsed)
    if not _LITERAL.fullmatch(parsed.text):
        return Reading(value, working=parsed.tree if scale == 1 else Tree("/", parsed.tree, Tree(100.0)))
    _, digits, exponent = Decimal(parsed.text).as_tuple()
    return Reading(value, len(digits), scale * float(f"1e{exponent}"))


def _sides(text: str) -> list[str]:
    arithmetic.check_length(text)
    return [side.strip() for side in re.split("[=≈]", text.strip().rstrip("."))]


def _unless_label(side: str, names: Collection[str]) -> arithmetic.Arithmetic | None:
    """The formula on this side of an '=', or None for a label such as score, L(λ) or λ."""
    try:
        formula = _parse(side, names)
    except DataError:
        # dℓ/dλ is a label, but 10/x - 3 is a formula with a fault that the learner should hear of.
        if re.search(r"(?<!\w)\d|[-+−]", side):
            raise
        return None
    return formula if formula.names and formula.tree.operands else None


def _parse(text: str, names: Collection[str]) -> arithmetic.Arithmetic:
    text = re.sub(r"^([-+]) +", r"\1", notation.plain(text, names).strip())
    if scientific := _POWER_OF_TEN.fullmatch(text):
        text = f"{scientific[1]}e{scientific[3]}"
    try:
        return notation.parse(text, names)
    except DataError:
        text = _THOUSANDS.sub(lambda match: match[0].replace(",", ""), text)
        return notation.parse(_DECIMAL_COMMA.sub(lambda match: match[1] or ".", text), names)
