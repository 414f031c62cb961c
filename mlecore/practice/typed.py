"""Problems whose answer is typed: a number, or a formula."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from mlecore.formatting import number
from mlecore.practice.problem import Mistake, Problem, Verdict
from mlecore.practice.reading import read_formula, read_number

TOLERANCE = 0.005
"""The share by which an answer may be off, which leaves room for rounding along the way."""

LOG_TOLERANCE = 0.05
"""The most by which a log may be off, however large it is."""

_BASE_TEN = "That is the log to base 10. Log-likelihoods use the natural log: `ln` on a calculator, `log` in R or here."
_SIGN = "The size is right and the sign is wrong. Follow each minus sign through your working."
_NEGATED = (
    "The sign is lost. That is the *negative* of what was asked for. Optimisers are usually given that, but here the "
    "signs stay as they are."
)


@dataclass(frozen=True, kw_only=True)
class _Typed(Problem):
    answer: Any
    is_log: bool = False

    def all_mistakes(self) -> Iterator[Mistake]:
        """This problem's own, then those that can be made in any problem."""
        yield from self.mistakes
        yield Mistake("sign", -self.answer, _NEGATED if self.is_log else _SIGN)
        if self.is_log:
            yield Mistake("base_ten", self.answer / math.log(10), _BASE_TEN)
            yield Mistake("base_ten_and_sign", -self.answer / math.log(10), f"{_BASE_TEN} The sign is lost as well.")


@dataclass(frozen=True, kw_only=True)
class Number(_Typed):
    kind = "Compute"

    def check(self, given: str) -> Verdict:
        typed, mistakes = read_number(given), list(self.all_mistakes())
        if self._close(typed.value, self.answer):
            return Verdict(True)
        rounded = [mistake for mistake in mistakes if typed.could_be(mistake.value)]
        if typed.could_be(self.answer) and typed.digits > 1 and not rounded:
            return Verdict(True)
        matching = [mistake for mistake in mistakes if self._close(typed.value, mistake.value)]
        if typed.could_be(self.answer) and not matching:
            return Verdict(False, "That is rounded too far to judge. Give more digits.", "too_few_digits")
        if matching := matching or rounded * (typed.digits > 1):
            return min(matching, key=lambda mistake: abs(mistake.value - typed.value)).verdict
        return self._unrecognised(typed.value)

    def is_fair(self) -> bool:
        values = [self.answer, *(mistake.value for mistake in self.all_mistakes())]
        return not any(self._close(a, b, 4) or self._close(b, a, 4) for a, b in combinations(values, 2))

    def _close(self, value: float, target: float, slack: float = 1.0) -> bool:
        allowed = min(TOLERANCE * abs(target), LOG_TOLERANCE if self.is_log else math.inf)
        return abs(value - target) <= slack * allowed

    def _unrecognised(self, value: float) -> Verdict:
        read = f"Your answer was read as {number(value, 6)}."
        if self._close(value, self.answer, 10):
            return Verdict(False, f"{read} That is close. If you rounded on the way, keep more digits.", "close")
        if value and (value > 0) == (self.answer > 0):
            power = math.log10(abs(value)) - math.log10(abs(self.answer))
            if round(power) and abs(power - round(power)) < TOLERANCE / 2:
                return Verdict(False, f"{read} The digits are right, but check the power of ten.", "power_of_ten")
        return Verdict(False, f"{read} It matches none of the usual slips, so check each step, or take a hint.")


@dataclass(frozen=True, kw_only=True)
class Formula(_Typed):
    """`answer` holds the true value at each of the `probes`. A mistake's value is arithmetic in the same names."""

    kind = "Derive"
    probes: Mapping[str, Any]
    written: str
    """One way to type the answer. It is shown in the solution, and plays no part in checking."""

    def check(self, given: str) -> Verdict:
        values = self._at_probes(given)
        if not np.isfinite(values).all():
            message = "Your formula has no value at some allowed inputs. Look for a log or a root of something "
            return Verdict(False, message + "negative, or a division by 0.", "undefined")
        if self._close(values, self.answer):
            return Verdict(True)
        for mistake in self.all_mistakes():
            if self._close(values, self._values_of(mistake)):
                return mistake.verdict
        return self._unrecognised(values)

    def is_fair(self) -> bool:
        values = [self.answer, *map(self._values_of, self.all_mistakes())]
        return not any(self._close(a, b) for a, b in combinations(values, 2))

    def _at_probes(self, text: str) -> Any:
        return np.broadcast_to(read_formula(text, list(self.probes)).evaluate(self.probes), np.shape(self.answer))

    def _values_of(self, mistake: Mistake) -> Any:
        return self._at_probes(mistake.value) if isinstance(mistake.value, str) else mistake.value

    def _close(self, values: Any, target: Any) -> bool:
        size = np.maximum(np.abs(target), np.median(np.abs(target)))
        return bool(np.all(np.abs(values - target) <= (LOG_TOLERANCE if self.is_log else TOLERANCE * size)))

    def _unrecognised(self, values: Any) -> Verdict:
        with np.errstate(all="ignore"):
            gap, factor = np.median(values - self.answer), values @ self.answer / (self.answer @ self.answer)
            if self._close(values - gap, self.answer):
                return Verdict(
                    False, "Your formula is off by the same amount everywhere: check its constant.", "shifted"
                )
            if self._close(values / factor, self.answer):
                return Verdict(False, "Your formula is a fixed multiple of the right one: check its factors.", "scaled")
            worst = int(np.argmax(np.abs(values - self.answer)))
        where = ", ".join(f"{name} = {number(column[worst], 6)}" for name, column in self.probes.items())
        return Verdict(
            False,
            f"At {where} your formula gives {number(values[worst], 5)}, where the true value is "
            f"{number(self.answer[worst], 5)}. Check the brackets: `a/2*b` divides by 2 alone.",
        )
