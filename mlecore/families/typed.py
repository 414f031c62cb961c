"""A family whose parameters are a user's own: arithmetic on them gives those of another family."""

from __future__ import annotations

import copy
import operator
from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Self

import numpy as np
from scipy.special import expit, ndtr

from mlecore.domains import Domain, Floats, Shape, Traceable, Values
from mlecore.expressions.graph import Node, as_node, evaluate, ordered
from mlecore.expressions.rewriting import is_step, is_stuck_at_zero, level, level_at_zero
from mlecore.families.base import Family, Parameter, Point, Rows
from mlecore.families.density import Density
from mlecore.families.sample import Sample

_CORNERED = (np.maximum, np.minimum, np.absolute, np.floor)


class Typed(Family):
    """`graphs` give the parameters of `base` from the `unknowns` and the `columns`.

    The columns count as its last parameters, with a known value in each row. `zeros` are those that are 0 in some row.
    """

    def __init__(
        self,
        base: Family,
        graphs: Sequence[Node],
        unknowns: Sequence[Parameter],
        columns: Sequence[str],
        zeros: Sequence[str] = (),
    ) -> None:
        self.base, self.graphs, self.unknowns, self.columns = base, tuple(graphs), tuple(unknowns), tuple(columns)
        self.parameters = (*unknowns, *(Parameter(name, name, name, "column", example=1) for name in columns))
        self.names = [parameter.name for parameter in self.parameters]
        # Nodes are shared, so equal arithmetic has the same identity for as long as this family lives.
        self.name = repr((base.name, [*map(id, graphs)], self.parameters, zeros))
        self.title, self.adjective, self.support = base.title, base.adjective, base.support
        self.needs_trials, self.trials, self.has_zeros = base.needs_trials, base.trials, base.has_zeros
        self.smooth, self.rounding = base.smooth, base.rounding
        self.limits = self.unknowns_in(*(graphs[index] for index in base.limits))
        self._safe = [reduce(level_at_zero, zeros, graph) for graph in graphs]
        #: Whether each of the base's parameters is on an edge in some rows, as a mean is at a dose of 0.
        self._stuck = [
            p.domain.lower_closed and any(is_stuck_at_zero(graph, column) for column in zeros)
            for p, graph in zip(base.parameters, graphs, strict=True)
        ]

    def unknowns_in(self, *graphs: Node) -> tuple[int, ...]:
        return tuple(i for i, p in enumerate(self.unknowns) if any(p.name in graph.variables for graph in graphs))

    @cached_property
    def written(self) -> tuple[Node, ...]:
        """All the arithmetic that was typed."""
        return (self.base.graph,) if isinstance(self.base, Density) else self.graphs

    @cached_property
    def has_corners(self) -> bool:  # type: ignore[override]
        corners = (node for node in ordered(self.written) if node.function in _CORNERED or is_step(node))
        return bool(self.unknowns_in(*corners))

    @cached_property
    def centre(self) -> Node | None:
        """What a regression's formula would give: the mean, location or scale."""
        graphs: Sequence[Traceable] = self.graphs
        return as_node(self.base.to_centre(*graphs)[0]) if self.base.link else None

    @property
    def locators(self) -> list[tuple[int, ...]]:
        return [self.unknowns_in(*(self.graphs[index] for index in self.base.centres))]

    def arguments(self, *parameters: Traceable) -> Point:
        return tuple(evaluate(self._safe, dict(zip(self.names, parameters, strict=True))))

    def _on(self, base: Family) -> Self:
        other = copy.copy(self)
        other.base, other.trials, other.rounding = base, base.trials, base.rounding
        return other

    def out_of(self, trials: Traceable) -> Self:
        return self._on(self.base.out_of(trials)) if self.needs_trials else self

    def rounded(self, width: float) -> Self:
        return self._on(self.base.rounded(width))

    @property
    def plain(self) -> Family:
        return self.base

    @property
    def is_circular(self) -> bool:
        return self.base.is_circular

    @property
    def largest(self) -> Values:
        return self.base.largest

    def allows(self, *parameters: Traceable) -> Traceable:
        """Whether the arithmetic gives parameters that `base` has."""
        each = zip(self.base.searched, self.graphs, self.arguments(*parameters), strict=True)
        return reduce(
            operator.and_, (p.domain.holds(x) for p, graph, x in each if self._may_stray(graph, p.domain)), True
        )

    def _may_stray(self, graph: Node, domain: Domain) -> bool:
        if graph.name:
            return domain.bounded and self.parameters[self.names.index(graph.name)].domain != domain
        is_positive = graph.function is np.exp and (domain.lower, domain.upper) == (0, np.inf)
        return domain.bounded and not (is_positive or (graph.function in (expit, ndtr) and domain.lower == 0))

    def _log(self, name: str, *given: Traceable) -> Traceable:
        """One of the base's functions, of some data and then the parameters."""
        data, parameters = given[: -len(self.names)], given[-len(self.names) :]
        function, arguments = getattr(self.base, name), self.arguments(*parameters)
        log = function(*data, *arguments)
        for index in np.flatnonzero(self._stuck):
            still = [level(x) if at == index else x for at, x in enumerate(arguments)]
            log = np.where(arguments[index] == 0, function(*data, *still), log)
        return np.where(self.allows(*parameters), log, -np.inf)

    def log_density(self, y: Values, *parameters: Values) -> Values:
        return self._log("log_density", y, *parameters)

    def log_cdf(self, y: Values, *parameters: Values) -> Values:
        return self._log("log_cdf", y, *parameters)

    def log_survival(self, y: Values, *parameters: Values) -> Values:
        return self._log("log_survival", y, *parameters)

    def log_between(self, low: Traceable, high: Traceable, *parameters: Traceable) -> Traceable:
        return self._log("log_between", low, high, *parameters)

    def quantile(self, q: Values, *parameters: Values) -> Values:
        return self.base.quantile(
            q, *np.broadcast_arrays(*self.arguments(*parameters), *parameters)[: len(self.graphs)]
        )

    def sample(self, rng: np.random.Generator, size: Shape, *parameters: Values) -> Floats:
        return self.base.sample(rng, size, *self.arguments(*parameters))

    def mean(self, *parameters: Values) -> Values:
        return self.base.mean(*self.arguments(*parameters))

    def variance(self, *parameters: Values) -> Values:
        return self.base.variance(*self.arguments(*parameters))

    def start(self, sample: Sample) -> Point:
        return tuple(parameter.example for parameter in self.parameters)

    def canonical(self, *parameters: float) -> tuple[float, ...]:
        names = [graph.name for graph in self.graphs]
        if sorted(names) != sorted(self.names) or any(p not in self.base.searched for p in self.unknowns):
            return parameters
        usual = dict(zip(names, self.base.canonical(*map(float, self.arguments(*parameters))), strict=True))
        return tuple(usual[name] for name in self.names)

    def wrapped(self, y: Floats) -> Floats:
        return self.base.wrapped(y)

    def check(self, y: Floats, rows: Rows = None, column: str | None = None) -> None:
        self.base.check(y, rows, column)

    def check_maximum(self, sample: Sample) -> None:
        """Whether there is one depends on the arithmetic, so only the search can tell."""

    def edges_at(self, inner: Family, in_regression: bool = False) -> float | None:
        return self.base.edges_at(inner.plain, True)
