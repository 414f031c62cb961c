"""Starts for a wave. Only one within a fraction of a cycle across all the data leads to it, so chance will not do."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.expressions.graph import Node, evaluate, ordered
from mlecore.families.sample import peaks

_MOST_CYCLES = 2000
_MOST_ROWS = 400
_STRONGEST = 6
_DRAWS_EACH = 16


def angles(graphs: Sequence[Node]) -> list[Node]:
    """What goes into sin, cos or tan."""
    return list(dict.fromkeys(n.operands[0] for n in ordered(graphs) if n.function in (np.sin, np.cos, np.tan)))


def tuned(
    graph: Node, names: Sequence[str], data: Mapping[str, Values], target: Floats, draws: Floats
) -> Iterator[Floats]:
    """Some of the `draws`, with the unknown that sets a wave's frequency at each of the strongest in `target`."""
    rows = np.linspace(0, target.size - 1, min(target.size, _MOST_ROWS)).astype(int)
    for angle in angles([graph]):

        def sweep(point: Floats, angle: Node = angle) -> Floats:
            values = evaluate([angle], {**data, **dict(zip(names, point, strict=True))})[0]
            return np.broadcast_to(values, target.shape)

        usual = sweep(draws[0])
        for index in range(len(names)) if 0 < (span := np.ptp(usual)) < np.inf else ():
            power = np.log2(np.ptp(sweep(np.where(np.arange(len(names)) == index, 2, 1) * draws[0])) / span)
            if np.isclose(abs(power), 1):
                cycles = np.repeat(_strongest((usual[rows] - usual.min()) / span, target[rows]), _DRAWS_EACH)
                points = np.resize(draws, (cycles.size, len(names)))
                points[:, index] = abs(draws[0, index]) * (2 * np.pi * cycles / span) ** power
                yield points


def _strongest(places: Floats, y: Floats) -> Floats:
    """The numbers of cycles, across `places` from 0 to 1, at which the periodogram is highest."""
    gaps = np.diff(np.unique(places))
    cycles = np.arange(0.5, min(_MOST_CYCLES, max(0.5 / gaps.min(initial=1), y.size)), 0.25)
    phases = (2 * np.pi * np.outer(cycles, places)).astype(np.float32)
    misses = y - y.mean()
    return cycles[peaks(np.hypot(np.cos(phases) @ misses, np.sin(phases) @ misses), _STRONGEST)]
