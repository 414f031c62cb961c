"""Problems that ask for a prediction, and then show what happens."""

from collections.abc import Mapping
from dataclasses import dataclass

from mlecore.errors import DataError
from mlecore.practice.problem import Problem, Verdict


@dataclass(frozen=True, kw_only=True)
class Prediction(Problem):
    """`options` maps each choice to what is said when it is wrong. `answer` is the computed place of the right one.

    The learner may pick again, so what is said gives a way to think, and never the outcome.
    """

    kind = "Predict"
    options: Mapping[str, str]
    answer: int

    def check(self, given: str | None) -> Verdict:
        if given is None or given not in self.options:
            raise DataError("Choose a prediction first.")
        right = given == list(self.options)[self.answer]
        return Verdict(True) if right else Verdict(False, self.options[given], given)


def compared(value: float, reference: float) -> int:
    """0, 1 or 2, as `value` is below `reference`, level with it to within rounding error, or above it."""
    return 1 if abs(value - reference) <= 1e-6 * max(1.0, abs(reference)) else 2 * int(value > reference)
