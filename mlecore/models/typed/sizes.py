"""Plausible values for the unknowns of some arithmetic, from the sizes of its data.

Things that are added are about the same size, and what goes into exp or sin is about 1. On a log scale those rules are
linear equations, so the guesses follow the data's units.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from mlecore.domains import Floats, Values
from mlecore.expressions.graph import Node, evaluate, ordered
from mlecore.families import Parameter

_ALIKE = (
    np.add,
    np.subtract,
    np.maximum,
    np.minimum,
    np.logaddexp,
    np.greater,
    np.greater_equal,
    np.less,
    np.less_equal,
)
_POWERS = {np.negative: 1, np.absolute: 1, np.square: 2, np.sqrt: 0.5}
#: What goes into these may be of any size.
_LOGS = (np.log, special.gammaln, special.betaln)
_WEAK = 0.03


class Sizes:
    """`wanted` holds graphs, each with values that it should be like. `data` holds their other variables."""

    def __init__(
        self, wanted: Sequence[tuple[Node, Values]], unknowns: Sequence[Parameter], data: Mapping[str, Values]
    ) -> None:
        self._unknowns, self._data = unknowns, data
        self._places = {parameter.name: index for index, parameter in enumerate(unknowns)}
        #: An unknown that is set against some data, as m is in x − m, may lie among them.
        self._among: dict[int, Floats] = {}
        # A node's size is a row: its power of each unknown, then a log for the data's size and one for their spread.
        self._sizes: dict[Node, Floats] = {}
        self._rules = list(_WEAK**2 * np.eye(len(unknowns), len(unknowns) + 2))
        for node in ordered([graph for graph, _ in wanted]):
            if not node.variables.isdisjoint(self._places):
                self._sizes[node] = self._size_of(node)
        self._rules += [self._size(graph) - self._measured(like, False) for graph, like in wanted if np.size(like)]
        rules = np.array(self._rules)
        self._logs = np.linalg.lstsq(rules[:, :-2], -rules[:, -2:])[0].T

    @property
    def typical(self) -> Floats:
        return 10 ** self._logs[1]

    def draw(self, rng: np.random.Generator, count: int, scatter: float = 1.0) -> Floats:
        """Points inside the unknowns' domains. `scatter` is their usual distance from typical, in powers of 10."""
        shape = count, len(self._unknowns)
        scatters = scatter * rng.choice([0.4, 1, 2], (count, 1), p=[0.4, 0.45, 0.15])
        sizes = 10 ** (self._logs[rng.integers(2, size=count)] + scatters * rng.standard_normal(shape))
        # Most parameters are positive, and in a third of the points all are.
        points = np.where(rng.random(shape) < rng.choice([0, 0.25, 0.5], (count, 1)), -sizes, sizes)
        for index, values in self._among.items():
            among = rng.choice(values, count) + values.std() * rng.normal(0, 0.03, count)
            points[:, index] = np.where(rng.random(count) < 0.75, among, points[:, index])
        for values, size, parameter in zip(points.T, sizes.T, self._unknowns, strict=True):
            domain = parameter.domain
            if domain.bounded:
                is_finite = np.isfinite([domain.lower, domain.upper]).all()
                free = rng.logistic(size=count) if is_finite else np.log(size) * (1 if domain.upper == np.inf else -1)
                values[:] = np.where((values > domain.lower) & (values < domain.upper), values, domain.from_free(free))
        return points

    def _values(self, node: Node) -> Floats:
        return np.ravel(evaluate([node], self._data)[0]).astype(float)

    def _measured(self, values: Values, may_be_centred: bool = True) -> Floats:
        values = np.ravel(values)[np.isfinite(np.ravel(values))]
        size = (np.abs(values).sum() / max(values.size, 1)) or 1.0
        spread = (values.std() if may_be_centred and values.size else 0) or size
        return np.r_[np.zeros(len(self._unknowns)), np.log10([size, spread if spread > 1e-9 * size else size])]

    def _size(self, node: Node) -> Floats:
        return self._sizes[node] if node in self._sizes else self._measured(self._values(node))

    def _size_of(self, node: Node) -> Floats:
        if node.name:
            return np.eye(len(self._unknowns) + 2)[self._places[node.name]]
        function, operands = node.function, node.operands[-2:]
        first, last = self._size(operands[0]), self._size(operands[-1])
        if function in _ALIKE:
            return self._alike(node, first, last)
        if function in (np.multiply, np.divide):
            return first + last if function is np.multiply else first - last
        if function in _POWERS:
            return _POWERS[function] * first
        if function is np.where or function is special.xlogy:
            return first
        if function is np.power and operands[1].number is not None:
            return operands[1].number * first
        # The result is about 1, and so is what goes in, but for the base of a power.
        self._rules.append(last * (_WEAK if function in _LOGS else 1))
        if function is np.power:
            self._rules.append(_WEAK * first)
            return first if operands[0] not in self._sizes else 0 * first
        return 0 * first

    def _alike(self, node: Node, first: Floats, last: Floats) -> Floats:
        left, right = node.operands
        if 0 in (left.number, right.number):
            return last if left.number == 0 else first
        self._rules.append(first - last)
        for unknown, other, size in ((left, right, last), (right, left, first)):
            if unknown.name in self._places and other not in self._sizes and other.variables:
                values = self._values(other)
                if (values := values[np.isfinite(values)]).size:
                    self._among[self._places[unknown.name]] = -values if node.function is np.add else values
                return size if node.function is np.add else np.r_[size[:-2], size[-1], size[-1]]
        return (first + last) / 2
