"""How far a visitor has got with one variant of one exercise, as their browser keeps it."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mlecore.errors import DataError
from mlecore.practice.exercise import Exercise
from mlecore.practice.prediction import Prediction
from mlecore.ui import memory, view

_STORED = ("entered", "checked", "hints", "finished")
_AUDIENCE = "audience"
"""Stands for a page, so that what an audience answers is lent and not stored."""


@dataclass
class Attempt:
    name: str
    variant: int
    entered: str | None = None
    checked: Any = None
    """The answer that was last handed in."""
    hints: int = 0
    finished: bool = False
    """Solved or given up, so the solution shows."""

    @classmethod
    def load(cls, exercise: Exercise, variant: int) -> Attempt:
        """An audience starts afresh, whatever the lecturer has answered before."""
        name = ".".join(filter(None, ["attempt", exercise.id, str(variant), memory.current().presenting]))
        _, problem = exercise.variant(variant)
        # What a browser kept may be damaged, and then the exercise starts afresh.
        with suppress(DataError, ValueError, TypeError, KeyError, AttributeError, IndexError):
            entered, checked, hints, finished = map(
                json.loads(memory.current().read(_AUDIENCE, name) or "").__getitem__, _STORED
            )
            if checked is not None:
                problem.check(checked)
            if entered is None or (entered in problem.options if isinstance(problem, Prediction) else entered + ""):
                return cls(name, variant, entered, checked, int(hints), bool(finished))
        return cls(name, variant)

    def change(self, **changes: Any) -> None:
        vars(self).update(changes)
        self.entered = self.entered or None
        kept, text = memory.current(), json.dumps({key: vars(self)[key] for key in _STORED})
        if kept.presenting:
            kept.lend(_AUDIENCE, self.name, text)
        else:
            kept.write(view.current().page, self.name, text)
