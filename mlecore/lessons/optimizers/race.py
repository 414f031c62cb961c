"""Searches run side by side on one problem, and the prepared ones that fail beside their cures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mlecore.errors import DataError
from mlecore.formatting import listed, number
from mlecore.lessons.optimizers.problems import Problem, problem
from mlecore.optimize.methods import METHODS, TOLERANCE, run
from mlecore.optimize.trail import Run

BUDGET = 1000
ARRIVED = 0.001
"""A search has arrived if its log-likelihood is within this of the top."""
SMALLEST_GAP = 1e-9
"""Below this, the top itself is not known well enough to measure from."""
LOOSE = 0.01
SEVERAL_STARTS = (-8, -3, 1, 8)


@dataclass(frozen=True)
class Race:
    problem: Problem
    runs: Mapping[str, Run]
    """By the name to show for each."""
    refusal: str = ""
    """Why there are no runs, if there are none."""

    def shortfall(self, run: Run) -> float:
        """How far below the true maximum a run ended; NaN if it ended nowhere."""
        return max(self.problem.landscape.top - run.end.loglik, 0.0)

    def arrived(self, run: Run) -> bool:
        return self.shortfall(run) < ARRIVED

    @property
    def winner(self) -> str:
        return max(self.runs, key=lambda label: self.runs[label].end.loglik)

    @property
    def best(self) -> Run:
        return self.runs[self.winner]

    def place(self, point: Sequence[float]) -> str:
        """'μ = 50.23 and σ = 8.782'."""
        return listed(f"{p.symbol} = {number(x)}" for p, x in zip(self.problem.parameters, point, strict=True))


def gap_text(gap: float) -> str:
    return f"< {number(SMALLEST_GAP)}" if gap < SMALLEST_GAP else number(gap, 3)


# The data are the bundled ones and BUDGET limits each run, so an entry is under a megabyte.
@lru_cache(maxsize=24)
def race(key: str, start: tuple[float, ...], seed: int = 1) -> Race:
    """All five methods from one start."""
    hill = problem(key)
    try:
        runs = {m.title: run(name, hill.loglik, start, budget=BUDGET, seed=seed) for name, m in METHODS.items()}
    except DataError as error:
        return Race(hill, {}, str(error))
    return Race(hill, runs)


def _prepared(key: str, methods: Sequence[str], tolerance: float = TOLERANCE, guarded: bool = True) -> Race:
    hill = problem(key)
    return Race(
        hill, {METHODS[m].title: run(m, hill.loglik, hill.start, tolerance, BUDGET, 0, guarded) for m in methods}
    )


def negative_sigma(cured: bool) -> Race:
    """scipy's BFGS from μ = 0 and σ = 1, handed NaN as a plain function would hand it; then on log σ."""
    return _prepared("log_sigma" if cured else "afar", ["bfgs"], guarded=False)


def narrow_ridge(cured: bool) -> Race:
    """Gradient ascent with a loose tolerance; then the same with x centred and rescaled."""
    return _prepared("centred" if cured else "ridge", ["gradient"], LOOSE)


def two_peaks(cured: bool) -> Race:
    """BFGS from one start; then from several."""
    hill, starts = problem("peaks"), SEVERAL_STARTS if cured else SEVERAL_STARTS[:1]
    return Race(hill, {f"From {number(start)}": run("bfgs", hill.loglik, [start], budget=BUDGET) for start in starts})


def cliff(cured: bool) -> Race:
    """Two methods that look for level ground; then Nelder–Mead, which only compares heights."""
    return _prepared("cliff", ["nelder-mead"] if cured else ["gradient", "bfgs"])
