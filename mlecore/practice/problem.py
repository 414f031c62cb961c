"""What the four kinds of problem share. All their text is Markdown, in which [[term]] links to the glossary."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from mlecore.charts.picture import Picture


@dataclass(frozen=True)
class Verdict:
    right: bool
    message: str = ""
    mistake: str | None = None
    """The name of the mistake that was recognised, if any was."""


@dataclass(frozen=True)
class Mistake:
    """A typical wrong answer. `value` is what a learner who makes it arrives at."""

    name: str
    value: Any
    why: str

    @property
    def verdict(self) -> Verdict:
        return Verdict(False, self.why, self.name)


@dataclass(frozen=True, kw_only=True)
class Problem(ABC):
    kind: ClassVar[str]
    question: str
    hints: Sequence[str]
    solution: str
    mistakes: Sequence[Mistake] = ()
    picture: Picture | None = None
    """Shown only once the answer is known."""

    @abstractmethod
    def check(self, given: Any) -> Verdict:
        """Judge the learner's answer. Raises DataError for one that cannot be read."""

    def reading(self, given: Any) -> str | None:
        """LaTeX for how a typed answer was understood. None for a plain number, and for what cannot be read."""
        return None

    def is_fair(self) -> bool:
        """Whether these numbers keep the right answer and the typical wrong ones apart."""
        return True
