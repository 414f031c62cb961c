"""Reads an answer as a learner would write it, and notes how finely it was rounded."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from mlecore import arithmetic
from mlecore.errors import DataError

_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_POWER_OF_TEN = re.compile(r"([-+]?[\d.,]+) *[x×*·] *10 *(?:\^|\*\*) *(\()?([-+]?\d+)(?(2)\))", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(choose\(\d+,\d+\))|(?<=\d),(?=\d)")
_LITERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Reading:
    value: float
    digits: int = 17
    unit: float = 0.0
    """The worth of the last digit. Arithmetic has none, because nobody rounded its result."""

    def could_be(self, target: float) -> bool:
        """Whether this is `target` rounded or, given three digits or more, cut short."""
        short_by = (target - self.value) * (1 if target > 0 else -1)
        return abs(short_by) <= 0.500001 * self.unit or (self.digits >= 3 and 0 < short_by < self.unit)


def read_formula(text: str, names: Collection[str] = ()) -> arithmetic.Arithmetic:
    """Raises DataError, with a hint, for text that is not arithmetic in `names`."""
    text = _tidied(text)
    try:
        return arithmetic.parse(text, names)
    except DataError:
        return arithmetic.parse(_DECIMAL_COMMA.sub(lambda match: match[1] or ".", text), names)


def read_number(text: str) -> Reading:
    scale = 0.01 if text.rstrip().endswith("%") else 1.0
    tidy = read_formula(text.rstrip().removesuffix("%")).text
    value = scale * arithmetic.evaluate_number(tidy)
    if not _LITERAL.fullmatch(tidy):
        return Reading(value)
    _, digits, exponent = Decimal(tidy).as_tuple()
    return Reading(value, len(digits), scale * float(f"1e{exponent}"))


def _tidied(text: str) -> str:
    """The part after any '=', with powers in a form that the evaluator knows."""
    if len(text) > arithmetic.MAX_LENGTH:
        return text
    text = re.split("[=≈]", text)[-1].replace("−", "-").replace("–", "-")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda match: f"^({match[0].translate(_RAISED)})", text)
    text = re.sub(r"^([-+]) +", r"\1", text.strip().rstrip("."))
    scientific = _POWER_OF_TEN.fullmatch(text)
    return f"{scientific[1]}e{scientific[3]}" if scientific else text
