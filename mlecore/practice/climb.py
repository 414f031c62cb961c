"""Problems that are solved by dragging a guess to the top of a hill that cannot be seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mlecore.charts import landscape
from mlecore.charts.windows import Window, windows
from mlecore.inference.fit import Fit
from mlecore.practice.problem import Problem, Verdict

_NEAR_ENOUGH = {1: 0.02, 2: 0.1}
"""How far below the top a guess may be, for one parameter and for two."""


@dataclass(frozen=True, kw_only=True)
class Climb(Problem):
    """`fit` is of a sample or of a regression on one predictor. A mistake's value is a guess."""

    kind = "Drag"
    fit: Fit

    @cached_property
    def hill(self) -> landscape.Landscape:
        """Over the first two parameters at most. A third is held at its estimate."""
        whole = landscape.of_regression(self.fit) if self.fit.built_in.regression else landscape.of_sample(self.fit)
        held = {f"held_{index}": value for index, value in enumerate(whole.peak[2:])}
        return replace(
            whole,
            parameters=whole.parameters[:2],
            term=lambda row, *values: whole.term(row, *values, *(row[name] for name in held)),
            constants={**whole.constants, **held},
            peak=whole.peak[:2],
            cov=None if whole.cov is None else whole.cov[:2, :2],
        )

    @cached_property
    def ranges(self) -> list[Window]:
        """Cut short on one side, so that the middle of the picture is no clue."""
        rng = np.random.default_rng(round(100 * abs(self.fit.loglik)))
        ranges = []
        for window, peak in zip(windows(self.hill), self.hill.peak, strict=True):
            place = 0.5 + rng.choice([-1, 1]) * rng.uniform(0.17, 0.3)
            width = min((peak - window.low) / place, (window.high - peak) / (1 - place))
            ranges.append(Window(max(window.low, peak - place * width), min(window.high, peak + (1 - place) * width)))
        return ranges

    @property
    def start(self) -> list[float]:
        ends = zip(self.ranges, self.hill.peak, strict=True)
        return [window.round_value_at(0.15 if window.position(peak) > 0.5 else 0.85) for window, peak in ends]

    def check(self, given: Sequence[float]) -> Verdict:
        if self._drop(given) <= self._allowed:
            return Verdict(True)
        for mistake in self.mistakes:
            if np.all(np.abs(np.subtract(given, mistake.value)) < 0.15 * self._errors):
                return mistake.verdict
        return self._way_up(np.array(given, dtype=float))

    def is_fair(self) -> bool:
        if self.fit.status != "ok":
            return False
        middle = [float(window.at(0.5)) for window in self.ranges]
        return min(map(self._drop, [self.start, middle, *(m.value for m in self.mistakes)])) > 4 * self._allowed

    @property
    def _allowed(self) -> float:
        return _NEAR_ENOUGH[len(self.hill.peak)]

    @property
    def _errors(self) -> Any:
        return self.fit.se.to_numpy()[:2]

    def _drop(self, guess: Sequence[float]) -> float:
        return self.hill.top - float(self.hill.loglik(*guess))

    def _way_up(self, guess: Any) -> Verdict:
        """Names the one small move that gains most, and not how far there is to go."""
        if not np.isfinite(self._drop(guess)):
            return Verdict(False, "That guess makes the data impossible. Try another.", "impossible")
        moves = {
            (parameter.symbol, way): self._drop(guess + sign * 0.01 * step)
            for parameter, step in zip(self.hill.parameters, np.diag(self._errors), strict=True)
            for way, sign in (("larger", 1), ("smaller", -1))
        }
        gains = {move: drop for move, drop in moves.items() if drop < self._drop(guess)}
        if not gains:
            return Verdict(False, "Another guess has a higher likelihood than this one.")
        symbol, way = min(gains, key=gains.__getitem__)
        return Verdict(False, f"The likelihood still rises from here if you make {symbol} {way}.", f"{symbol} {way}")
