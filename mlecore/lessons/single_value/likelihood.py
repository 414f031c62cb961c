"""The likelihood of one observation, over a family's first parameter with any others held."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from mlecore import formatting
from mlecore.charts.landscape import Landscape, of_values
from mlecore.charts.windows import Window
from mlecore.domains import Floats
from mlecore.errors import DataError, NoMaximumError
from mlecore.families import Family, Parameter
from mlecore.models.build import sample_model

_SIZES = np.geomspace(1e-30, 1e30, 600)


def of_one_value(family: Family, y: float, held: Sequence[float]) -> Landscape:
    model = sample_model(family, [y])
    peak = _peak(family.parameters[0], lambda first: model.loglik_over([first, *held]), y)
    return of_values(model).along(0, (peak, *held)).topped([peak], float(model.loglik([peak, *held])))


def _peak(parameter: Parameter, loglik: Callable[[Floats], Floats], y: float) -> float:
    """One value gives every family a single peak, so it is enough to close in on the best of ever finer grids."""
    values = np.unique(np.r_[-_SIZES, 0, _SIZES, 1 - _SIZES[_SIZES < 1], 1, y])
    values = values[parameter.domain.contains(values) & (np.abs(values) <= parameter.period / 2)]
    heights = np.fmax(loglik(values), -np.inf)
    if not np.isfinite(heights.max()):
        raise DataError(
            f"No {parameter.symbol} makes {formatting.number(y)} possible with the values held. Change one."
        )
    if heights.argmax() in (0, len(values) - 1) and values[heights.argmax()] not in (0, 1):
        raise NoMaximumError(
            f"For this value the likelihood keeps rising as {parameter.symbol} runs to the end of its range, so it has "
            "no maximum. Try another value."
        )
    for _ in range(16):
        best = int(heights.argmax())
        values = np.unique(
            np.r_[np.linspace(values[max(best - 1, 0)], values[min(best + 1, len(values) - 1)], 33), values[best]]
        )
        heights = loglik(values)
    # The top is flat to within rounding, and the shortest number on it is the exact answer when there is a short one.
    found, top = values[heights.argmax()], heights.max()
    short = np.array([0.0, *(float(f"{found:.{digits}g}") for digits in range(1, 18))])
    short = short[parameter.domain.contains(short)]
    return float(short[np.argmax(loglik(short) >= top - 1e-14 * max(1, abs(top)))])


def area(landscape: Landscape, window: Window) -> float:
    """The area under the likelihood over the parameter's whole range; infinite if it does not settle."""
    domain, peak = landscape.parameters[0].domain, landscape.peak[0]
    # Gauss–Legendre rules on pieces that lengthen away from the peak, and shorten toward a finite end.
    reach = (window.high - window.low) * np.geomspace(1e-14, 1e60, 300)
    cuts = np.r_[
        peak - reach, peak, peak + reach, domain.lower, domain.lower + reach, domain.upper - reach, domain.upper
    ]
    cuts = np.unique(cuts[np.isfinite(cuts) & (cuts >= domain.lower) & (cuts <= domain.upper)])
    nodes, weights = np.polynomial.legendre.leggauss(8)
    half = np.diff(cuts)[:, None] / 2
    pieces: Floats = (np.exp(landscape.loglik(cuts[:-1, None] + half * (nodes + 1))) * half) @ weights
    far = np.abs(cuts[1:] - peak) > reach[-20]
    return math.inf if pieces[far].sum() > 1e-6 * pieces.sum() else float(pieces.sum())


def typical(family: Family) -> tuple[float, tuple[float, ...]]:
    """A round value that the family might give, and the parameter values under which it would."""
    values = tuple(parameter.example for parameter in family.parameters)
    return float(f"{float(family.quantile(0.75, *values)):.2g}"), values
