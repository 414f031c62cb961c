"""An exercise is a function from some numbers to a problem, with a way to draw new numbers."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecore.errors import LikelihoodError
from mlecore.families import FAMILIES
from mlecore.practice.problem import Problem

SEEDS = 1_000_000
_MOST_DRAWS = 200


@dataclass(frozen=True)
class Given:
    """One of an exercise's numbers or samples: its value in variant 0, and how other variants draw it."""

    usual: Any
    draw: Callable[[np.random.Generator], Any]


def between(usual: float, low: float, high: float, step: float = 1) -> Given:
    return Given(usual, lambda rng: round(low + step * int(rng.integers(round((high - low) / step) + 1)), 9))


def one_of(*values: Any) -> Given:
    """The first is the usual one."""
    return Given(values[0], lambda rng: values[rng.integers(len(values))])


def sample(usual: Sequence[float], family: str, *parameters: float | np.ndarray, trials: float = 1) -> Given:
    """As many whole numbers as `usual` has, drawn from a family."""
    values = np.array(usual, dtype=float)
    return Given(
        values, lambda rng: np.rint(FAMILIES[family].out_of(trials).sample(rng, len(values), *parameters)) + 0.0
    )


@dataclass(frozen=True)
class Exercise:
    id: str
    """Stored in learners' bookmarks, so it never changes and is never used again."""
    title: str
    pose: Callable[..., Problem]
    givens: Mapping[str, Given]
    ends_lesson: bool

    def variant(self, seed: int = 0) -> tuple[dict[str, Any], Problem]:
        """The numbers for this seed, and the problem that they pose. Numbers that make it unfair are drawn again."""
        if not (seed and self.givens):
            usual = {name: given.usual for name, given in self.givens.items()}
            return usual, self.pose(**usual)
        rng = np.random.default_rng([zlib.crc32(self.id.encode()), seed])
        for _ in range(_MOST_DRAWS):
            numbers = {name: given.draw(rng) for name, given in self.givens.items()}
            with suppress(LikelihoodError):
                if (problem := self.pose(**numbers)).is_fair():
                    return numbers, problem
        raise AssertionError(f"{self.id} has no fair numbers; widen their ranges")

    def after(self, seed: int) -> int:
        """The next seed that poses a different problem."""
        solution = self.variant(seed)[1].solution
        following = ((seed + step) % SEEDS for step in range(1, _MOST_DRAWS))
        return next((other for other in following if self.variant(other)[1].solution != solution), seed)


class Sheet(list[Exercise]):
    """The exercises of one file, in the order that they are written. Those named in `ending` also end the lesson."""

    def __init__(self, ending: Sequence[str] = ()) -> None:
        super().__init__()
        self._ending = ending

    def add(self, id: str, title: str, **givens: Given) -> Callable[..., None]:
        """Decorates the function that poses the problem. It is called with the `givens` by name."""
        return lambda pose: self.append(Exercise(id, title, pose, givens, id in self._ending))
