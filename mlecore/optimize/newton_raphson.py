"""Newton's method from values alone: fit a quadratic to the slope and curvature here, and jump to its top."""

import numpy as np

from mlecore.optimize.differences import BEND, Shape, first_steps, measure
from mlecore.optimize.trail import Objective, Stop, Trail

# Far shorter steps than a standard error needs, so that the slope is right to the last digits near the top.
_BEND = 1e-6
_SLACK = 300.0
_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 49))


def newton_move(shape: Shape) -> tuple[np.ndarray, float]:
    """The move to the quadratic's top and the gain it promises. Upward bends count as downward, to keep it uphill."""
    bends, axes = shape.bends
    slopes = axes.T @ shape.gradient
    return shape.steps @ axes @ (slopes / bends), float(slopes @ (slopes / bends)) / 2


def halved_until_higher(f: Objective, x: np.ndarray, value: float, move: np.ndarray) -> tuple[np.ndarray, float]:
    """The longest of move, move / 2, … that gains, and the height there; or no move."""
    for _ in range(50):
        if (reached := f(x + move)) > value:
            return move, reached
        move = move / 2
    return np.zeros_like(x), value


def doubled_while_higher(
    f: Objective, x: np.ndarray, value: float, move: np.ndarray, visible: float
) -> tuple[np.ndarray, float]:
    """`value` is the height after `move`."""
    while (further := f(x + 2 * move)) > value + visible:
        move, value = 2 * move, further
    return move, value


def approach(f: Objective, x: np.ndarray, value: float, steps: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """As `climb`, with the fewest evaluations: it keeps no record, stretches its moves, and leaves the last digits.

    It gives its end, and steps that suit the shape there.
    """
    for _ in range(most):
        if not (shape := measure(f, x, value, steps, BEND / 10, _SLACK)):
            break
        move, promised = newton_move(shape)
        move, reached = halved_until_higher(f, x, value, move)
        # A gain well beyond the promise shows that the quadratic's top falls short of the real one.
        if reached - value > 1.1 * promised > 1:
            move, reached = doubled_while_higher(f, x, reached, move, 1.0)
        x, value, steps = x + move, reached, shape.principal_steps()
        if promised < 1e-3 or not move.any():
            break
    return x, steps


def climb(trail: Trail, x: np.ndarray, value: float, tolerance: float, seed: int) -> Stop:
    steps = first_steps(x)
    while shape := measure(trail, x, value, steps, _BEND):
        move, promised = newton_move(shape)
        if shape.concave and np.isfinite(promised * shape.steps).all():
            trail.sketch(x + move + _contour(shape, promised), x + move, promised)
        if promised < tolerance:
            return Stop.CONVERGED if shape.concave else Stop.STUCK
        move, value = halved_until_higher(trail, x, value, move)
        if not move.any():
            break
        x, steps = x + move, shape.principal_steps()
        trail.record(x, value)
    return Stop.STUCK


def _contour(shape: Shape, drop: float) -> np.ndarray:
    """Offsets from the quadratic's top to where it is `drop` lower: its outline as seen in the first two parameters."""
    bends, axes = shape.bends
    spread = shape.steps @ axes * np.sqrt(2 * drop / bends)
    if len(spread) == 1:
        return np.array([-spread[0], spread[0]])
    _, _, seen = np.linalg.svd(spread[:2], full_matrices=False)
    return np.column_stack([_CIRCLE.real, _CIRCLE.imag]) @ seen @ spread.T
