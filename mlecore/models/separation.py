"""Why a regression on counts or successes can have no maximum.

A row of all failures (or a count of 0) only gains as its eta falls, and a row of all successes only gains as it rises.
If some direction of the coefficients moves such rows their own way and leaves every other row alone, the likelihood
climbs for ever along it. A linear program finds that direction or shows that there is none.
"""

from typing import TYPE_CHECKING

import numpy as np
import scipy

from mlecore.errors import NoMaximumError
from mlecore.formatting import listed
from mlecore.models.basis import Basis
from mlecore.models.design import level_name

if TYPE_CHECKING:
    from mlecore.models.regression import RegressionModel

_SLACK = 1e-8
_MOST_ROUNDS = 15
_ROWS_PER_ROUND = 300


def refuse_pure_groups(model: "RegressionModel", pulls: np.ndarray) -> None:
    """The common cases, which need no search: the whole response, or one level, has a single extreme outcome."""
    outcome = model.design.formula.response.label
    if pulls[0] and (pulls == pulls[0]).all() and (model.design.formula.intercept or model.groups):
        raise NoMaximumError(
            f"{outcome} has {_only(model, pulls[0])}, so the likelihood keeps rising as the fitted "
            f"{_limit(model, pulls[0])}, and no coefficient can be estimated. Add rows with another outcome.",
            "zero-counts" if model.response.link_name == "log" else "separation",
        )
    for term, cells in model.groups.items():
        totals, sizes = np.bincount(cells, pulls), np.bincount(cells)
        if (pure := np.flatnonzero((np.abs(totals) == sizes) & (sizes > 0))).size:
            levels = [model.design.levels[factor] for factor in term]
            codes = np.unravel_index(pure[0], [len(found) for found in levels])
            group = listed(
                f"{f.label} is {level_name(found[i])}" for f, found, i in zip(term, levels, codes, strict=True)
            )
            pull, counts = totals[pure[0]], model.response.link_name == "log"
            raise NoMaximumError(
                f"Where {group}, {outcome} has {_only(model, pull)}{'' if counts else ' (separation)'}. The "
                f"likelihood keeps rising as that level's fitted {_limit(model, pull)}, so its coefficient has no "
                "finite estimate. Merge the level with another, or leave its rows out.",
                "zero-counts" if counts else "separation",
            )


def refuse_separation(model: "RegressionModel", pulls: np.ndarray, beta: np.ndarray, *, quick: bool) -> None:
    """Raise if the likelihood climbs for ever in some direction. `beta` is where Newton's method stopped.

    A `quick` test does without the linear program.
    """
    if not pulls.any():
        return
    eta = model.basis.eta(beta)
    complete = bool((pulls * eta > 1e-9 * np.abs(eta).max()).all())
    if alone := _separating_column(model, pulls):
        names, complete = [alone[0]], complete or alone[1]
    elif complete or _separable(model.X, model.basis.intercept, pulls, eta, quick):
        names = _culprits(model, pulls, beta, eta)
    else:
        return
    subject = names[0] if len(names) == 1 else f"A combination of {listed(names)}"
    outcome = model.design.formula.response.label
    if model.response.link_name == "log":
        raise NoMaximumError(
            f"{subject} singles out rows in which {outcome} is always 0. The likelihood keeps rising as their fitted "
            "means go to 0, so the coefficients have no finite estimates. Remove a predictor, or add data.",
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


def _separable(X: np.ndarray, intercept: bool, pulls: np.ndarray, eta: np.ndarray, quick: bool = False) -> bool:
    """Whether some direction makes rows gain and none lose."""
    # Scaling a row changes nothing here, so far-out rows are shrunk to keep them from hiding the others' differences.
    shrink = 1 / _row_sizes(X, intercept)
    basis = Basis(X, intercept, weights=shrink**2)

    def losses(direction: np.ndarray) -> np.ndarray:
        moves = basis.times(direction) * shrink * np.sqrt(len(X))
        return np.where(pulls == 0, np.abs(moves), -pulls * moves)

    # Newton's method has usually found the direction: it is the part of eta that leaves the undecided rows alone.
    spreads, axes = np.linalg.eigh(basis.gram(shrink**2 * (pulls * eta < 12)))
    still = axes[:, spreads < 1e-13]
    direction = still @ (basis.project(eta * shrink**2) @ still)
    if direction.any() and losses(direction / np.linalg.norm(direction)).max() <= _SLACK:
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
        lost = losses(solution.x)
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


def _separating_column(model: "RegressionModel", pulls: np.ndarray) -> tuple[str, bool] | None:
    """A column with a threshold that separates by itself, and whether it does so with no row on the threshold."""
    below, above = pulls <= 0, pulls >= 0
    for j in range(1, model.k) if model.basis.intercept else ():
        for x in (column := model.X[:, j], -column):
            if (gap := x[above].min(initial=np.inf) - x[below].max(initial=-np.inf)) >= 0:
                return model.names[j], bool(gap > 0)
    return None


def _culprits(model: "RegressionModel", pulls: np.ndarray, beta: np.ndarray, eta: np.ndarray) -> list[str]:
    """A set of columns with none to spare; or, if the design is too large to search, the most influential ones."""
    X, intercept = model.X, model.basis.intercept
    kept = list(range(model.k))
    if X.size > 100_000 or model.k > 20:
        kept = sorted(kept[intercept:], key=lambda j: -abs(beta[j]) * X[:, j].std())
        return [model.names[j] for j in kept[:3]] + ["other predictors"] * (len(kept) > 3)
    for j in kept[intercept:][::-1]:
        fewer = [i for i in kept if i != j]
        if len(fewer) > intercept and _separable(X[:, fewer], intercept, pulls, eta):
            kept = fewer
    return [model.names[j] for j in kept[intercept:]]


def _only(model: "RegressionModel", pull: float) -> str:
    return "only zeros" if model.response.link_name == "log" else "only successes" if pull > 0 else "only failures"


def _limit(model: "RegressionModel", pull: float) -> str:
    return f"{'mean' if model.response.link_name == 'log' else 'probability'} goes to {int(pull > 0)}"
