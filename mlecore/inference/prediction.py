"""A fitted distribution's mean, quantiles and tail probabilities at many rows, and intervals for a new observation."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri, stdtrit

from mlecore.domains import Floats, Traceable, Values
from mlecore.errors import DataError
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import Node, as_node, evaluate, substituted, variable
from mlecore.families.tails import count_quantile, first_float
from mlecore.inference.quantities import NewRows, Quantity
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
        domain = quantity.domain(model)
        if model.regression and substituted(graph, {variable("trials"): 1}) is link.inverse(eta):
            ends = (link.inverse(self.inputs[0] + side * multiplier * self.se(eta)) for side in (-1, 1))
            return [value, *(np.clip(end, domain.lower, domain.upper) for end in ends)]
        if quantity.is_tail:
            centre, reach = self.value(odds := quantity.log_odds(model)), multiplier * self.se(odds)
            return [value, *(np.where(np.isinf(centre), np.nan, expit(centre + side * reach)) for side in (-1, 1))]
        reach = multiplier * (se := self.se(graph)) / domain.slopes(value)[0]
        # A mean that is 0 whatever the parameters, as at a dose of 0, is known.
        stuck = np.where(se == 0, value, np.nan)
        at_end = (value == domain.lower) | (value == domain.upper)
        return [value, *(np.where(at_end, stuck, domain.shift(value, side * reach)) for side in (-1, 1))]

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
        model, family = self.model, self.family.plain
        centre, *others = self.family.arguments(*model.from_inputs(self.inputs))
        if self.family.is_gaussian and model.is_usual:
            df = model.n - len(model.parameters) + 1
            spread = np.hypot(np.linalg.norm(self.moves[0], axis=1), self.inputs[1]) * np.sqrt(model.n / df)
            spread *= stdtrit(df, tail) / ndtri(tail)
            return [family.quantile(share, centre, spread) for share in (0.5, tail, 1 - tail)]
        # An angle is measured from its mean direction, so that its interval may cross the cut at π.
        turn = centre if family.is_circular else 0.0
        median = np.broadcast_to(family.quantile(0.5, centre - turn, *others), self.inputs[0].shape)
        first, *rest = self.family.arguments(*model.from_inputs(self._plausible()))
        arguments = [np.where(family.allows(first, *rest), x, np.nan) for x in (first - turn, *rest)]

        def cdf(y: Values) -> Values:
            shares = family.cdf(y, *arguments)
            return np.nansum(shares, 0) / np.isfinite(shares).sum(0)

        def quantile(share: float) -> Values:
            if family.discrete:
                return count_quantile(np.full(median.shape, share), cdf, family.largest)
            each = family.quantile(share, *arguments)
            return first_float(lambda y: np.asarray(cdf(y) >= share), np.fmin.reduce(each), np.fmax.reduce(each))

        return [turn + value for value in (median, quantile(tail), quantile(1 - tail))]

    def _plausible(self) -> list[Values]:
        """Each input at twice as many points as there are inputs, which together have the estimates' covariance."""
        domains = [p.parameter.domain if isinstance(p, Constant) else None for p in self.model.predictors]
        pairs = zip(domains, self.inputs, self.moves, strict=True)
        free = np.stack([moves / np.c_[domain.slopes(x)[0]] if domain else moves for domain, x, moves in pairs], 1)
        axes = np.asarray(np.linalg.qr(np.nan_to_num(free).mT, mode="r")).T
        steps = np.concatenate([axes, -axes], 1) * np.sqrt(axes.shape[1])
        return [d.shift(x, step) if d else x + step for d, x, step in zip(domains, self.inputs, steps, strict=True)]


def _check_observation(model: Model, theta: Floats) -> None:
    if model.family.is_circular:
        Quantity("mean").check(model, theta)
    if model.limits:
        raise DataError(
            "A new value may fall beyond a fitted limit, and a limit has no standard error to say how far. Use derive "
            "for the interval of quantile(0.025) or quantile(0.975)."
        )


def predictions(
    model: Model, theta: Floats, root: Floats, frame: object, of: str, tail: float, multiplier: Values
) -> pd.DataFrame:
    """A confidence band reaches `multiplier` standard errors on each side."""
    quantity = None if of == OBSERVATION else Quantity.read(of)
    is_mean = quantity == Quantity("mean")
    if np.isnan(multiplier) or (not quantity and model.n < len(model.parameters)):
        raise DataError("The weights total too few observations for an interval. Give frequencies, not shares.")
    if quantity:
        quantity.check(model, theta)
    else:
        _check_observation(model, theta)
    rows = NewRows.of(model, frame, with_trials=not quantity or quantity.needs_trials(model.family))
    # A parameter on an edge counts as known, unless nothing else is estimated.
    edge, found = model.on_edge(theta), []
    known = root if edge.all() else np.where(edge[:, None], 0.0, root)
    for first in range(0, max(len(rows), 1), _BLOCK):
        block = Block(model, theta, known, rows, slice(first, first + _BLOCK))
        figures = np.array(block.band(quantity, multiplier) if quantity else block.observation(tail))
        found.append(np.where(model.are_possible(block.inputs), figures, np.nan))
    index = frame.index if isinstance(frame, pd.DataFrame) else None
    index = model.observations.rows if frame is None and model.varies else index
    return pd.DataFrame(np.hstack(found).T, index, ["mean" if is_mean else "estimate", "lower", "upper"])
