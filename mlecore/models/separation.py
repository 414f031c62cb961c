"""Why a regression on counts or successes can have no maximum.

A row of all failures (or a count of 0) only gains as its eta falls, and a row of all successes only gains as it rises.
If some direction of the coefficients moves such rows their own way and leaves every other row alone, the likelihood
climbs for ever along it. A linear program finds that direction or shows that there is none.
"""

import numpy as np
import scipy

from mlecore.domains import Floats
from mlecore.errors import NoMaximumError
from mlecore.formatting import listed
from mlecore.models.basis import Basis
from mlecore.models.model import Model
from mlecore.models.predictors import Linear

_SLACK = 1e-8
_MOST_ROUNDS = 15
_ROWS_PER_ROUND = 300


def pulls_of(model: Model) -> Floats:
    """+1 or −1 for each row whose likelihood rises for ever as eta goes up or down; 0 where it has a peak."""
    return 1.0 * (model.y == model.family.largest) - (model.y == model.family.support.lower)


def losses(pulls: Floats, moves: Floats) -> Floats:
    """How far each row's eta is moved the wrong way."""
    return np.where(pulls == 0, np.abs(moves), -pulls * moves)


def only_gains(pulls: Floats, moves: Floats) -> np.ndarray:
    """For each set of moves, whether it raises some rows' likelihood for ever and lowers none."""
    return losses(pulls, moves).max(-1) < 1e-10 * np.abs(moves).max(-1)


class Separation:
    def __init__(self, model: Model, linear: Linear) -> None:
        self.linear, self.pulls, self.outcome = linear, pulls_of(model), linear.formula.response.label
        self.counts = not model.family.needs_trials

    def refuse_pure_groups(self) -> None:
        """The common cases, which need no search: the whole response, or one level, has a single extreme outcome."""
        linear, pulls, outcome = self.linear, self.pulls, self.outcome
        if pulls[0] and (pulls == pulls[0]).all() and (linear.formula.intercept or linear.groups):
            raise NoMaximumError(
                f"{outcome} has {self._only(pulls[0])}, so the likelihood keeps rising as the fitted "
                f"{self._limit(pulls[0])}, and no coefficient can be estimated. Add rows with another outcome.",
                "zero-counts" if self.counts else "separation",
            )
        counts = self.counts
        for pull in (-1, 1):
            if group := linear.group_where(pulls == pull):
                raise NoMaximumError(
                    f"Where {group}, {outcome} has {self._only(pull)}{'' if counts else ' (separation)'}. The "
                    f"likelihood keeps rising as that level's fitted {self._limit(pull)}, so its coefficient has no "
                    "finite estimate. Merge the level with another, or leave its rows out.",
                    "zero-counts" if counts else "separation",
                )

    def refuse(self, beta: np.ndarray, *, quick: bool) -> None:
        """Raise if the likelihood climbs for ever in some direction. `beta` is where Newton's method stopped.

        A `quick` test does without the linear program.
        """
        linear, pulls, outcome = self.linear, self.pulls, self.outcome
        if not pulls.any():
            return
        eta = linear.basis.eta(beta)
        complete = bool((pulls * eta > 1e-9 * np.abs(eta).max()).all())
        if alone := self._separating_column():
            names, complete = [alone[0]], complete or alone[1]
        elif complete or _separable(linear.X, linear.basis.intercept, pulls, eta, quick):
            names = self._culprits(beta, eta)
        else:
            return
        subject = names[0] if len(names) == 1 else f"A combination of {listed(names)}"
        if self.counts:
            raise NoMaximumError(
                f"{subject} singles out rows in which {outcome} is always 0. The likelihood keeps rising as their "
                "fitted means go to 0, so the coefficients have no finite estimates. Remove a predictor, or add data.",
                "zero-counts",
            )
        kind = "exactly (complete separation)" if complete else "apart from any rows on the dividing line (separation)"
        if alone and not complete:
            kind = "apart from rows on the dividing line (quasi-complete separation)"
        raise NoMaximumError(
            f"{subject} splits the successes from the failures in {outcome} {kind}. The likelihood keeps rising as the "
            "curve steepens, so the coefficients have no finite estimates. Remove a predictor, or add data where the "
            "outcomes overlap.",
            "separation",
        )

    def _separating_column(self) -> tuple[str, bool] | None:
        """A column with a threshold that separates by itself, and whether it does so with no row on the threshold."""
        linear, below, above = self.linear, self.pulls <= 0, self.pulls >= 0
        for j in range(1, linear.k) if linear.basis.intercept else ():
            for x in (column := linear.X[:, j], -column):
                if (gap := x[above].min(initial=np.inf) - x[below].max(initial=-np.inf)) >= 0:
                    return linear.names[j], bool(gap > 0)
        return None

    def _culprits(self, beta: np.ndarray, eta: np.ndarray) -> list[str]:
        """A set of columns with none to spare; or, if the design is too large to search, the most influential ones."""
        linear, pulls = self.linear, self.pulls
        X, intercept = linear.X, linear.basis.intercept
        kept = list(range(linear.k))
        if X.size > 100_000 or linear.k > 20:
            kept = sorted(kept[intercept:], key=lambda j: -abs(beta[j]) * X[:, j].std())
            return [linear.names[j] for j in kept[:3]] + ["other predictors"] * (len(kept) > 3)
        for j in kept[intercept:][::-1]:
            fewer = [i for i in kept if i != j]
            if len(fewer) > intercept and _separable(X[:, fewer], intercept, pulls, eta):
                kept = fewer
        return [linear.names[j] for j in kept[intercept:]]

    def _only(self, pull: float) -> str:
        return "only zeros" if self.counts else "only successes" if pull > 0 else "only failures"

    def _limit(self, pull: float) -> str:
        return f"{'mean' if self.counts else 'probability'} goes to {int(pull > 0)}"


def _separable(X: np.ndarray, intercept: bool, pulls: np.ndarray, eta: np.ndarray, quick: bool = False) -> bool:
    """Whether some direction makes rows gain and none lose."""
    # Scaling a row changes nothing here, so far-out rows are shrunk to keep them from hiding the others' differences.
    shrink = 1 / _row_sizes(X, intercept)
    basis = Basis(X, intercept, weights=shrink**2)

    def lost_along(direction: np.ndarray) -> np.ndarray:
        return losses(pulls, basis.times(direction) * shrink * np.sqrt(len(X)))

    # Newton's method has usually found the direction: it is the part of eta that leaves the undecided rows alone.
    spreads, axes = np.linalg.eigh(basis.gram(shrink**2 * (pulls * eta < 12)))
    still = axes[:, spreads < 1e-13]
    direction = still @ (basis.project(eta * shrink**2) @ still)
    if direction.any() and lost_along(direction / np.linalg.norm(direction)).max() <= _SLACK:
        return True
    if quick:
        return False

    # Maximise the total gain subject to no row losing, adding rows to the program only as they are found to lose.
    gain = basis.project(pulls * shrink) / np.sqrt(len(X))
    active = np.argsort(np.abs(eta) * np.abs(pulls))[:_ROWS_PER_ROUND]
    for _ in range(_MOST_ROUNDS if X.shape[1] <= 30 else 3):
        rows, signs = basis.rows(active) * shrink[active, None] * np.sqrt(len(X)), pulls[active]
        solution = scipy.optimize.linprog(
            -gain,
            A_ub=-(rows * signs[:, None])[signs != 0],
            b_ub=np.zeros(np.count_nonzero(signs)),
            A_eq=rows[signs == 0],
            b_eq=np.zeros(np.count_nonzero(signs == 0)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
        )
        if solution.x is None or np.abs(solution.x).max() < 0.5:
            return False
        lost = lost_along(solution.x)
        lost[active] = 0
        if lost.max() <= _SLACK:
            return True
        worst = np.argsort(-lost)[:_ROWS_PER_ROUND]
        active = np.concatenate([active, worst[lost[worst] > _SLACK]])
    return False


def _row_sizes(X: np.ndarray, intercept: bool) -> np.ndarray:
    """How far out each row lies, in typical deviations; at least 1."""
    sizes = np.ones(len(X))
    for column in (X[:, j] for j in range(X.shape[1])):
        few = column[:: 1 + len(X) // 5000]
        middle = np.sort(few)[few.size // 2] if intercept else 0.0
        if (typical := np.abs(few[few != middle] - middle)).size:
            sizes = np.maximum(sizes, np.abs(column - middle) / np.sort(typical)[(typical.size - 1) // 2])
    return sizes
