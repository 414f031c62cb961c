"""Problems whose answer is typed: a number, or a formula."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from mlecore.errors import DataError
from mlecore.expressions.arithmetic import Arithmetic
from mlecore.formatting import latex, number
from mlecore.practice.problem import Mistake, Problem, Verdict
from mlecore.practice.reading import read_formula, read_number
from mlecore.practice.terms import scaled, terms
from mlecore.practice.typeset import symbol, typeset

TOLERANCE = 0.005
"""The share by which an answer may be off, which leaves room for rounding along the way."""

LOG_TOLERANCE = 0.05
"""The most by which a log may be off, however large it is."""

_BASE_TEN = "That is the log to base 10. Log-likelihoods use the natural log: `ln` on a calculator, `ln` or `log` here."
_SIGN = "The size is right and the sign is wrong."


@dataclass(frozen=True, kw_only=True)
class _Typed(Problem):
    answer: Any
    is_log: bool = False

    def all_mistakes(self) -> Iterator[Mistake]:
        """This problem's own, then those that can be made in any problem."""
        yield from self.mistakes
        yield Mistake("sign", -self.answer, _SIGN)
        if self.is_log:
            yield Mistake("base_ten", self.answer / math.log(10), _BASE_TEN)
            yield Mistake("base_ten_and_sign", -self.answer / math.log(10), f"{_BASE_TEN} The sign is wrong as well.")


@dataclass(frozen=True, kw_only=True)
class Number(_Typed):
    kind = "Compute"
    near_misses: Sequence[Mistake] = ()
    """Short cuts that land so near the answer that some numbers let them pass. They play no part in fairness."""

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
        matching += [miss for miss in self.near_misses if self._close(typed.value, miss.value, 0.2)]
        if matching := matching or rounded * (typed.digits > 1):
            return min(matching, key=lambda mistake: abs(mistake.value - typed.value)).verdict
        return self._unrecognised(typed.value)

    def reading(self, given: str) -> str | None:
        try:
            typed = read_number(given)
        except DataError:
            return None
        if typed.working is None:
            return None
        # A log is judged by its decimals, however large it is.
        return f"{typeset(typed.working)} = {latex(number(typed.value, 6 if self.is_log else 4))}"

    def is_fair(self) -> bool:
        values = [self.answer, *(mistake.value for mistake in self.all_mistakes())]
        return not any(self._close(a, b, 4) or self._close(b, a, 4) for a, b in combinations(values, 2))

    def _close(self, value: float, target: float, slack: float = 1.0) -> bool:
        allowed = min(TOLERANCE * abs(target), LOG_TOLERANCE if self.is_log else math.inf)
        return abs(value - target) <= slack * allowed

    def _unrecognised(self, value: float) -> Verdict:
        read = f"Your answer was read as {number(value, 6)}."
        if self._close(value, self.answer, 10):
            way = "high" if value > self.answer else "low"
            return Verdict(False, f"{read} That is close, but a little too {way}.", "close")
        if value and (value > 0) == (self.answer > 0):
            power = math.log10(abs(value)) - math.log10(abs(self.answer))
            if round(power) and abs(power - round(power)) < TOLERANCE / 2:
                return Verdict(False, f"{read} That is out by a power of ten.", "power_of_ten")
        return Verdict(False, f"{read} That is not the answer. Go over each step, or take a hint.")


@dataclass(frozen=True, kw_only=True)
class Formula(_Typed):
    """`answer` holds the true value at each of the `probes`. A mistake's value is arithmetic in the same names."""

    kind = "Derive"
    probes: Mapping[str, Any]
    written: str
    """One way to type the answer. It is shown in the solution, and plays no part in checking."""
    is_score: bool = False
    """A score may be typed as the equation that sets it to zero."""

    def check(self, given: str) -> Verdict:
        formula = self._read(given)
        values = self._at_probes(formula)
        if not np.isfinite(values).all():
            place = int(np.argmin(np.isfinite(values)))
            return Verdict(False, f"At {self._probe(place)} your formula has no finite value.", "undefined")
        if self._close(values, self.answer):
            return Verdict(True)
        for mistake in self.all_mistakes():
            if self._close(values, self._values_of(mistake)):
                return mistake.verdict
        with np.errstate(all="ignore"):
            return next(self._diagnoses(formula, values), None) or self._counterexample(values)

    def reading(self, given: str) -> str | None:
        try:
            return typeset(self._read(given).tree)
        except DataError:
            return None

    def is_fair(self) -> bool:
        values = [self.answer, *map(self._values_of, self.all_mistakes())]
        return not any(self._close(a, b) for a, b in combinations(values, 2))

    def _read(self, text: str) -> Arithmetic:
        return read_formula(text, list(self.probes), may_equal_zero=self.is_score)

    def _at_probes(self, formula: Arithmetic) -> Any:
        return np.broadcast_to(formula.evaluate(self.probes), np.shape(self.answer))

    def _values_of(self, mistake: Mistake) -> Any:
        return self._at_probes(self._read(mistake.value)) if isinstance(mistake.value, str) else mistake.value

    def _close(self, values: Any, target: Any) -> bool:
        size = np.maximum(np.abs(target), np.median(np.abs(target)))
        return bool(np.all(np.abs(values - target) <= (LOG_TOLERANCE if self.is_log else TOLERANCE * size)))

    def _diagnoses(self, formula: Arithmetic, values: Any) -> Iterator[Verdict]:
        """Each is given only once the repair that it describes has been made, and has given the right answer."""
        for term in terms(formula):
            if self._is_right(scaled(formula, term, -1)):
                yield Verdict(False, f"The term ${typeset(term)}$ has the wrong sign.", "term_sign")
        if self._close(values - (gap := np.median(values - self.answer)), self.answer):
            way = "high" if gap > 0 else "low"
            yield Verdict(False, f"Your formula is too {way} by a constant, about {number(abs(gap), 3)}.", "shifted")
        if self._close(values / (factor := _multiple(values, self.answer)), self.answer):
            yield Verdict(False, f"Your formula is about {number(factor, 3)} times the right one.", "scaled")
        for term in terms(formula):
            if self._is_right(scaled(formula, term, 0)):
                yield Verdict(False, f"Your formula would be right without the term ${typeset(term)}$.", "extra_term")
        for term in terms(formula):
            rest = self._at_probes(scaled(formula, term, 0))
            if self._is_right(scaled(formula, term, _multiple(self.answer - rest, values - rest))):
                yield Verdict(False, f"The term ${typeset(term)}$ is out by a constant factor.", "term_factor")
        right = self._read(self.written)
        if any(self._close(values, self._at_probes(scaled(right, term, 0))) for term in terms(right)):
            yield Verdict(False, "Your formula is the right one with a term missing.", "missing_term")

    def _is_right(self, formula: Arithmetic) -> bool:
        return self._close(self._at_probes(formula), self.answer)

    def _counterexample(self, values: Any) -> Verdict:
        worst = int(np.argmax(np.abs(values - self.answer)))
        return Verdict(
            False,
            f"At {self._probe(worst)} your formula gives {number(values[worst], 5)}, where the true value is "
            f"{number(self.answer[worst], 5)}.",
        )

    def _probe(self, place: int) -> str:
        return ", ".join(f"${symbol(name)} = {latex(number(at[place], 6))}$" for name, at in self.probes.items())


def _multiple(values: Any, of: Any) -> float:
    """The factor that brings `of` nearest to `values`."""
    return float(values @ of / (of @ of))
