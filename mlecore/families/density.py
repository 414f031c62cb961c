"""A distribution known only by a typed log-density. Its tails, moments and quantiles come from integrating that."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from mlecore.domains import REAL, Domain, Floats, Traceable, Values
from mlecore.errors import DataError
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import Function, Node, as_node, evaluate, ordered, primitive, variable
from mlecore.expressions.rewriting import is_step
from mlecore.families.base import Family, Parameter, Point
from mlecore.families.mesh import Mesh, in_blocks
from mlecore.families.sample import Sample

#: The value's name in a density's graph. No name that is typed can equal it.
Y = "`y`"


class Density(Family):
    """`graph` is in `Y` and the `names`. `guide` holds some values that show where the data lie, in order."""

    title = "Typed"
    adjective = "typed"

    def __init__(self, graph: Node, names: Sequence[str], guide: Floats, support: Domain = REAL) -> None:
        self.graph, self.names, self.guide, self.support = graph, list(names), guide, support
        self.parameters = tuple(Parameter(name, name, name, "") for name in names)
        self.name = repr((id(graph), self.names, support, guide.tolist()))
        self._density = as_node(np.exp(graph))
        self._latest: tuple[bytes, Mesh | None] = b"", None
        self._integrals: dict[tuple[Node, bool], Function] = {}

    def log_density(self, y: Values, *parameters: Values) -> Values:
        return self._at(self.graph, y, *parameters)

    def log_cdf(self, y: Values, *parameters: Values) -> Values:
        return np.log(self._integral(self._density, False)(y, *parameters))

    def log_survival(self, y: Values, *parameters: Values) -> Values:
        return np.log(self._integral(self._density, True)(y, *parameters))

    def total(self, *parameters: Values) -> Values:
        return self._integral(self._density, False)(np.inf, *parameters)

    def mean(self, *parameters: Values) -> Values:
        return self._integral(as_node(variable(Y) * self._density), False)(np.inf, *parameters)

    def variance(self, *parameters: Values) -> Values:
        square = self._integral(as_node(variable(Y) ** 2 * self._density), False)(np.inf, *parameters)
        return square - self.mean(*parameters) ** 2

    def quantile(self, q: Values, *parameters: Values) -> Values:
        return self._by_mesh(lambda mesh, shares: mesh.quantile(shares), q, parameters)

    def start(self, sample: Sample) -> Point:
        return tuple(parameter.example for parameter in self.parameters)

    @cached_property
    def _has_moving_limit(self) -> bool:
        return any(is_step(node) and node.variables > {Y} for node in ordered([self.graph]))

    def _at(self, graph: Node, y: Traceable, *parameters: Traceable) -> Traceable:
        return evaluate([graph], {Y: y, **dict(zip(self.names, parameters, strict=True))})[0]

    def _by_mesh(self, work: Callable[[Mesh, Floats], Floats], x: Values, parameters: Sequence[Values]) -> Values:
        def in_one_block(x: Floats, *values: Floats) -> Floats:
            # A fit wants several integrals at each point, and laying out the mesh is most of the work.
            key, (last, mesh) = np.array(values).tobytes(), self._latest
            if mesh is None or key != last:
                self._latest = key, (mesh := Mesh(self.log_density, self.support, self.guide, values))
            return work(mesh, x)

        with np.errstate(all="ignore"):
            return in_blocks(in_one_block, x, parameters, Mesh.size(self.support, self.guide))

    def _integral(self, integrand: Node, above: bool) -> Function:
        """Of y and the parameters. Its derivative in a parameter is the integral of the integrand's."""

        def partials(y: Node, *parameters: Node) -> list[Traceable]:
            if self._has_moving_limit:
                raise DataError(
                    "This density has a limit that moves with a parameter, so its tails and its mean have no slopes to "
                    "work with. Use a built-in family such as pareto or uniform, or write the quantity as a formula."
                )
            slopes = [self._integral(derivative(integrand, name), above)(y, *parameters) for name in self.names]
            is_finite = y.number is None or np.isfinite(y.number)
            return [self._at(integrand, y, *parameters) * (-1) ** above if is_finite else 0, *slopes]

        def integral(y: Values, *parameters: Values) -> Values:
            def work(mesh: Mesh, ends: Floats) -> Floats:
                return mesh.integral(lambda *given: self._at(integrand, *given), ends, above)

            return self._by_mesh(work, y, parameters)

        if (integrand, above) not in self._integrals:
            integral.__name__ = f"integral{integrand.order}{above}"
            self._integrals[integrand, above] = primitive(partials)(integral)
        return self._integrals[integrand, above]
