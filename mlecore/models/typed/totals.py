"""Whether a typed log-density totals 1, and if not, which of the usual slips explains it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations

import numpy as np
from scipy.special import betaln, gammaln

from mlecore.domains import COUNT, NON_NEGATIVE, PROBABILITY, REAL, Domain, Floats
from mlecore.errors import DataError
from mlecore.expressions.graph import Node, as_node, variable
from mlecore.families import Parameter
from mlecore.families.density import Density, Y
from mlecore.formatting import listed, number
from mlecore.models.observations import Observations
from mlecore.models.typed.sizes import Sizes

_TOLERANCE = 2e-3
_POINTS = 9
_ROWS = 200
#: Larger counts are spread so widely that an integral stands in for their sum.
_LARGEST_COUNT = 100_000
#: A larger missing constant is more likely an integral that only seems finite.
_LARGEST_CONSTANT = 8
_MISSING = "The density does not total 1, because {} is missing."
_RANGES = (
    REAL,
    NON_NEGATIVE,
    PROBABILITY,
    Domain(1, lower_closed=True),
    Domain(-1, 1, True, True),
    Domain(-math.pi, math.pi, True, True),
    Domain(0, 2 * math.pi, True, True),
)


def checked_density(
    density: Density,
    unknowns: Sequence[Parameter],
    known: Mapping[str, float],
    found: Observations,
    columns: Mapping[str, Floats],
) -> tuple[Density, set[str]]:
    """The density with its support, and the parameters that cannot usefully be negative.

    The formula does not say where its values lie, so each usual range that holds the data is tried.
    """
    with np.errstate(all="ignore"):
        trial = _Trial(density, _points(density, unknowns, known, found, columns), list(_supports(found)))
        # A broad density also sums to about 1 over the whole numbers, so an area that is as near comes first.
        hits = [np.isclose(totals, 1, 0, _TOLERANCE).mean() for totals in trial.totals(density.graph)]
        if max(hits) > 0.3:
            fitting = [support for support, share in zip(trial.supports, hits, strict=True) if share == max(hits)]
            support = next(filter(trial.has_values_across, fitting), fitting[0])
            density = Density(density.graph, density.names, density.guide, support)
            return density, {p.name for p in unknowns if p.name not in known and trial.is_positive(density, p.name)}
        raise DataError(next(trial.diagnoses([p.name for p in unknowns if p.name not in known])), "density")


def check_total(density: Density, *parameters: Floats | float) -> None:
    """At the estimates, in the first rows."""
    totals = np.ravel(density.total(*(np.ravel(value)[:_POINTS] for value in parameters)))
    if not np.isclose(total := totals[np.argmax(np.abs(totals - 1))], 1, 0, 5 * _TOLERANCE):
        raise DataError(
            f"The density totals 1 for some values of its parameters, but {_amount(total)} where the likelihood is "
            "highest. Give bounds that keep the parameters where it is a density.",
            "density",
        )


def _amount(total: float) -> str:
    return number(total) if math.isfinite(total) else "no finite amount"


def _supports(found: Observations) -> Iterator[Domain]:
    y = found.y
    yield from (support for support in _RANGES if support.holds(y.min()) and support.holds(y.max()))
    if limits := found.truncation:
        yield Domain(float(np.min(limits.low)), float(np.max(limits.high)), upper_closed=True)
    if COUNT.holds(y[found.exact]).all() and 0 <= y.min() <= y.max() < _LARGEST_COUNT:
        yield COUNT
        yield from [Domain(1, lower_closed=True, whole=True)] * bool(y.min() >= 1)
        yield Domain(0, max(math.ceil(y.max()), 1), True, True, whole=True)


def _points(
    density: Density,
    unknowns: Sequence[Parameter],
    known: Mapping[str, float],
    found: Observations,
    columns: Mapping[str, Floats],
) -> dict[str, Floats]:
    """Some values of the parameters at which the formula has a value in every row, each with one row's columns."""
    rng, free = np.random.default_rng(0), [p for p in unknowns if p.name not in known]
    rows = np.argsort(found.y)[np.linspace(0, found.y.size - 1, min(found.y.size, _ROWS)).astype(int)]
    data = {name: column[rows] for name, column in columns.items()} | {n: np.float64(x) for n, x in known.items()}
    draws = Sizes([(density.graph, np.empty(0))], free, {**data, Y: found.y[rows]}).draw(rng, 400, 0.5)
    values = {**data, **{p.name: column[:, None] for p, column in zip(free, draws.T, strict=True)}}
    logs = np.broadcast_to(
        density.log_density(found.y[rows], *map(values.__getitem__, density.names)), (400, rows.size)
    )
    if not (possible := np.isfinite(logs)).all(1).any():
        culprit = found.y[rows][~possible[possible.sum(1).argmax()]][0]
        raise DataError(
            f"The log-density is not a finite number at the value {number(culprit)}, for any parameters tried. Look "
            "for a log or root of a negative number, a log of 0, or a division by 0.",
            "density",
        )
    # Positive values are the surest to be meant. Those that treat the rows most alike are not extreme.
    is_usable, is_positive = possible.all(1), (draws > 0).all(1)
    is_usable &= is_positive | (np.count_nonzero(is_usable & is_positive) < 2 * _POINTS)
    first = np.flatnonzero(is_usable)[: 4 * _POINTS]
    chosen = first[np.argsort(np.abs(logs[first] - np.median(logs[first], 1)[:, None]).mean(1))[: 2 * _POINTS][::-2]]
    row = rng.integers(rows.size, size=chosen.size)
    return {name: np.broadcast_to(values[name], logs.shape)[chosen, row] for name in density.names}


class _Trial:
    def __init__(self, density: Density, points: Mapping[str, Floats], supports: list[Domain]) -> None:
        self._density, self._points, self.supports = density, points, supports

    def totals(self, graph: Node) -> Floats:
        """A row for each support, and a column for each point."""
        names, guide = self._density.names, self._density.guide
        return np.array([Density(graph, names, guide, s).total(*self._points.values()) for s in self.supports])

    def is_positive(self, density: Density, name: str) -> bool:
        """Whether negative values give no density, or only the same one again."""
        usual, y = self._points, density.guide[:, None]
        flipped, small = ({**usual, name: -share * np.abs(usual[name])}.values() for share in (1, 1e-2))
        logs = density.log_density(y, *usual.values())
        if (usual[name] > 0).all() and np.allclose(density.log_density(y, *flipped), logs, 1e-12, 0):
            return True
        return not any(np.isclose(density.total(*values), 1, 0, _TOLERANCE).any() for values in (flipped, small))

    def has_values_across(self, support: Domain) -> bool:
        """A range also totals 1 if it holds the true one, but there a log or a root of the formula fails."""
        probes = np.array([[-1.5], [0.5], [1.5]])
        logs = self._density.log_density(probes[support.holds(probes[:, 0])], *self._points.values())
        return not np.isnan(logs).all(1).any()

    def diagnoses(self, unknowns: Sequence[str]) -> Iterator[str]:
        """Each one has been checked: with that change, the formula does total 1."""
        graph, y = self._density.graph, variable(Y)
        changes = {
            "That is the density itself, and its log is needed. Put log(...) around it.": np.log(graph),
            "That is minus the log-density. Change its sign.": -graph,
            **{
                f"{_MISSING.format('a term')} Add − {text}, where y is the value.": graph - term
                for text, term in (("lfactorial(y)", gammaln(y + 1)), ("log(y)", np.log(y)))
            },
        }
        for advice, changed in changes.items():
            if (np.isclose(self.totals(as_node(changed)), 1, 0, _TOLERANCE).mean(1) > 0.6).any():
                yield advice
        every = np.log(self.totals(graph))
        for text, term in _usual_terms({name: self._points[name] for name in unknowns}):
            for logs in every:
                if (is_level := np.abs(logs + term - (rest := np.median(logs + term))) < _TOLERANCE).mean() > 0.8:
                    constant = f" {'−' if rest > 0 else '+'} {abs(rest):.6g}" * bool(abs(rest) > _TOLERANCE)
                    kind = "a term" if text else "a constant"
                    if (is_level.size > 3 or not text) and abs(rest) < _LARGEST_CONSTANT:
                        yield f"{_MISSING.format(kind)} Add {(text + constant).strip()}."
        nearest = np.exp(min(every, key=lambda logs: np.median(np.nan_to_num(np.abs(logs), nan=np.inf)))[0])
        place = listed(f"{name} = {number(self._points[name][0], 3)}" for name in unknowns)
        yield (
            f"A density must total 1, and at {place} this one totals {_amount(nearest)}. Check the formula for a "
            "missing term or a wrong sign. If values cannot pass some limit, say so: add log(y >= 10), for example."
        )


def _usual_terms(values: Mapping[str, Floats]) -> Iterator[tuple[str, Floats | float]]:
    """What is often left out of a log-density, as text and as numbers. The first is nothing."""
    yield "", 0.0
    terms = [
        pair
        for name, x in values.items()
        for pair in (
            (f"log({name})", np.log(np.abs(x))),
            (f"log({name})/2", np.log(np.abs(x)) / 2),
            (f"2*log({name})", 2 * np.log(np.abs(x))),
            (f"log(1 - {name})", np.log1p(-x)),
            (f"lgamma({name})", gammaln(x)),
            (name, x),
        )
    ]
    terms += [(f"{a}*log({b})", values[a] * np.log(values[b])) for a, b in permutations(values, 2)]
    terms += [(f"log({a}/{b})", np.log(values[a] / values[b])) for a, b in combinations(values, 2)]
    terms += [(f"lbeta({a}, {b})", betaln(values[a], values[b])) for a, b in combinations(values, 2)]
    for text, term in terms:
        yield from ((f"+ {text}", term), (f"− {text}", -term))
