"""A fitted distribution's mean, quantiles and tail probabilities at many rows, and intervals for a new observation."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mlecore.domains import Floats, Traceable, Values
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import Node, as_node, evaluate, substituted, variable
from mlecore.families.tails import count_quantile, first_float
from mlecore.inference.quantities import NewRows, Quantity, check_mean
from mlecore.models.model import Model
from mlecore.models.observations import take
from mlecore.models.predictors import Constant
from mlecore.models.terms import input_names

OBSERVATION = "observation"
_BLOCK = 2**13


class Block:
    """Some rows' inputs, and how each moves along the columns of the covariance root."""

    def __init__(self, model: Model, theta: Floats, root: Floats, rows: NewRows, which: slice) -> None:
        self.model, self.family = model, model.family.out_of(take(rows.trials, which))
        parts = [(X[which], offset, place) for X, offset, place in zip(rows.X, rows.offsets, model.places, strict=True)]
        self.inputs = [X @ theta[place] + take(offset, which) for X, offset, place in parts]
        self.moves = [X @ root[place] for X, _, place in parts]
        self._names = input_names(len(parts))

    def value(self, graph: Node, **more: Values) -> Floats:
        values = {"trials": self.family.trials, **dict(zip(self._names, self.inputs, strict=True)), **more}
        return np.broadcast_to(evaluate([graph], values)[0], self.inputs[0].shape)

    def se(self, graph: Node, **more: Values) -> Floats:
        """By the delta method."""
        moved = [(name, moves) for name, moves in zip(self._names, self.moves, strict=True) if name in graph.variables]
        total = np.zeros_like(self.moves[0])
        for name, moves in moved:
            total += self.value(derivative(graph, name), **more)[:, None] * moves if moves.any() else 0
        return np.linalg.norm(total, axis=1)

    def band(self, quantity: Quantity, multiplier: Values) -> list[Traceable]:
        """The quantity and its ends, which are symmetric on a scale that has no bounds."""
        model, family = self.model, self.family
        graph, link, eta = quantity.graph(model), model.links[0], variable(self._names[0])
        value = self.value(graph)
        if quantity.is_stepped(family):
            cdf = np.exp(model.family.out_of(variable("trials")).log_tail(variable("y"), *self._arguments()))
            return [value, *(self._stepped(quantity, as_node(cdf), side * multiplier) for side in (1, -1))]
        if model.regression and substituted(graph, {variable("trials"): 1}) is link.inverse(eta):
            reach = multiplier * self.se(eta)
            return [value, *(link.inverse(self.inputs[0] + side * reach) for side in (-1, 1))]
        domain = quantity.domain(model)
        reach = multiplier * self.se(graph) / domain.slopes(value)[0]
        at_end = (value == domain.lower) | (value == domain.upper)
        return [value, *(np.where(at_end, value, domain.shift(value, side * reach)) for side in (-1, 1))]

    def _arguments(self) -> tuple[Traceable, ...]:
        return self.model.from_inputs([variable(name) for name in self._names])

    def _stepped(self, quantity: Quantity, cdf: Node, multiplier: Values) -> Values:
        def bound(y: Values) -> Values:
            share = self.value(cdf, y=y)
            odds = share / (1 - share) * np.exp(multiplier * self.se(cdf, y=y) / (share * (1 - share)))
            return np.where((share > 0) & (share < 1 - 1e-12), 1 / (1 + 1 / odds), share)

        return quantity.inverted(self.family, bound, self.inputs[0].shape)

    def observation(self, tail: float) -> list[Traceable]:
        """The fitted median, and the ends that a new value falls beyond with probability `tail` each."""
        model, family = self.model, self.family
        median = family.quantile(0.5, *model.from_inputs(self.inputs))
        if family.least_squares and model.is_usual:
            df = model.n - len(model.parameters) + 1
            spread = np.hypot(np.linalg.norm(self.moves[0], axis=1), self.inputs[1]) * np.sqrt(model.n / df)
            return [median, *(median + side * stdtrit(df, tail) * spread for side in (1, -1))]
        arguments = model.from_inputs(self._plausible())

        def cdf(y: Values) -> Values:
            shares = family.cdf(y, *arguments)
            return np.nansum(shares, 0) / np.isfinite(shares).sum(0)

        def quantile(share: float) -> Values:
            if family.discrete:
                return count_quantile(np.full(median.shape, share), cdf, family.largest)
            each = family.quantile(share, *arguments)
            return first_float(lambda y: np.asarray(cdf(y) >= share), np.fmin.reduce(each), np.fmax.reduce(each))

        return [median, quantile(tail), quantile(1 - tail)]

    def _plausible(self) -> list[Values]:
        """Each input at twice as many points as there are inputs, which together have the estimates' covariance."""
        domains = [p.parameter.domain if isinstance(p, Constant) else None for p in self.model.predictors]
        pairs = zip(domains, self.inputs, self.moves, strict=True)
        free = np.stack([moves / np.c_[domain.slopes(x)[0]] if domain else moves for domain, x, moves in pairs], 1)
        axes = np.asarray(np.linalg.qr(np.nan_to_num(free).mT, mode="r")).T
        steps = np.concatenate([axes, -axes], 1) * np.sqrt(axes.shape[1])
        return [d.shift(x, step) if d else x + step for d, x, step in zip(domains, self.inputs, steps, strict=True)]


def predictions(
    model: Model, theta: Floats, root: Floats, frame: object, of: str, tail: float, multiplier: Values
) -> pd.DataFrame:
    """A confidence band reaches `multiplier` standard errors on each side."""
    quantity = None if of == OBSERVATION else Quantity.read(of)
    if is_mean := quantity == Quantity("mean"):
        check_mean(model, theta)
    rows = NewRows.of(model, frame, with_trials=not quantity or quantity.needs_trials(model.family))
    # A parameter on an edge counts as known, unless nothing else is estimated.
    edge, found = model.on_edge(theta), []
    known = root if edge.all() else np.where(edge[:, None], 0.0, root)
    for first in range(0, max(len(rows), 1), _BLOCK):
        block = Block(model, theta, known, rows, slice(first, first + _BLOCK))
        figures = np.array(block.band(quantity, multiplier) if quantity else block.observation(tail))
        found.append(np.where(np.isnan(block.inputs).any(0), np.nan, figures))
    index = frame.index if isinstance(frame, pd.DataFrame) else None
    index = model.observations.rows if frame is None and model.regression else index
    return pd.DataFrame(np.hstack(found).T, index, ["mean" if is_mean else "estimate", "lower", "upper"])
