"""A graph laid out as a list of steps, to be run many times with other inputs."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import numpy as np
from scipy import special

from mlecore.domains import Floats, Values
from mlecore.expressions.graph import Function, Node, ordered, variable

Inputs = Sequence[Values] | Floats

#: Operators are quicker than ufuncs on single numbers, and numpy's exp and log than SciPy's on arrays.
_QUICKER: dict[Function, Function] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.negative: operator.neg,
    np.square: lambda x: x * x,
    np.logaddexp: lambda a, b: np.maximum(a, b) + np.log1p(np.exp(np.fmin(-np.abs(a - b), 0))),
    special.xlogy: lambda a, x: a * np.log(np.where(a, x, 1.0)) if np.ndim(x) else special.xlogy(a, x),
    special.expit: lambda x: 1 / (1 + np.exp(-x)),
    special.log_expit: lambda x: np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x))),
}


class Tape:
    """`constants` are the nodes that no input changes. The caller works them out once, and gives them to each run."""

    def __init__(self, outputs: Sequence[Node], inputs: Sequence[str]) -> None:
        nodes = ordered(outputs)
        steps = [node for node in nodes if node.function and not node.variables.isdisjoint(inputs)]
        read = {*outputs, *(operand for step in steps for operand in step.operands)}
        self.constants = [node for node in nodes if node in read and node.variables.isdisjoint(inputs)]
        places = {node: place for place, node in enumerate([*map(variable, inputs), *self.constants])}
        last_use = {operand: step for step in steps for operand in step.operands} | dict.fromkeys(outputs)
        self._steps: list[tuple[Function, Function, int]] = []
        # An array is let go after its last use, so that the next one takes its place in the processor's cache.
        spare: list[int] = []
        self._spares = 0
        for step in steps:
            assert step.function
            function = _QUICKER.get(step.function) or getattr(step.function, "__wrapped__", step.function)
            fetch = _fetcher([places[operand] for operand in step.operands])
            spare += {places[operand] for operand in step.operands if last_use[operand] is step}
            self._spares += not spare
            places[step] = spare.pop() if spare else len(inputs) + len(self.constants) + self._spares - 1
            self._steps.append((function, fetch, places[step]))
        self._outputs = _fetcher([places[output] for output in outputs])

    def run(self, inputs: Inputs, constants: Sequence[Values]) -> Sequence[Values]:
        values = [*inputs, *constants, *[0.0] * self._spares]
        for function, fetch, place in self._steps:
            values[place] = function(*fetch(values))
        return self._outputs(values)


def _fetcher(places: Sequence[int]) -> Function:
    return operator.itemgetter(*places) if len(places) > 1 else operator.itemgetter(slice(places[0], places[0] + 1))
