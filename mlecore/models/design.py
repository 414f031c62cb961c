"""From a formula's terms to the columns of a design matrix."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.polynomial import Polynomial

from mlecore.errors import DataError, NotIdentifiedError
from mlecore.formatting import listed
from mlecore.models.formula import Factor, Formula, Term
from mlecore.models.variables import Categories, Column, Variables, level_name

MAX_COEFFICIENTS = 100

Levels = Mapping[Factor, tuple[object, ...]]


@dataclass(frozen=True)
class DesignColumn:
    """The product of its `parts`: numeric factors (level None), and indicators of a factor's level by its index."""

    name: str
    parts: tuple[tuple[Factor, int | None], ...]


@dataclass(frozen=True)
class Design:
    """`levels` lists each categorical factor's levels in order; the first is the reference."""

    formula: Formula
    levels: Levels
    columns: tuple[DesignColumn, ...]
    polynomials: Mapping[Factor, Polynomial]

    @classmethod
    def plan(
        cls, formula: Formula, levels: Levels, reserved: Collection[str], values: Callable[[Factor], Column]
    ) -> "Design":
        """Choose the columns, without building any. `reserved` names belong to other parameters."""
        for factor, found in levels.items():
            if len(found) < 2:
                raise NotIdentifiedError(
                    f"{factor.label} is {level_name(found[0])} in every row used, so its effect cannot be estimated. "
                    "Remove it from the formula.",
                    "collinear",
                )
        codings = list(_codings(formula, levels))
        count = formula.intercept + sum(math.prod(map(len, choices)) for _, choices in codings)
        if count > MAX_COEFFICIENTS:
            widest = max(levels, key=lambda factor: len(levels[factor]), default=None)
            cause = f" {widest.label} has {len(levels[widest]):,} different values." if widest else ""
            raise DataError(
                f"The model needs {count:,} coefficients, and the limit is {MAX_COEFFICIENTS}.{cause} "
                "Merge levels, or use fewer terms.",
                "formula",
            )
        columns = [DesignColumn("Intercept", ())] if formula.intercept else []
        taken = {"Intercept", *reserved}
        for term, choices in codings:
            # The first factor varies fastest, as in R.
            for chosen in (picks[::-1] for picks in product(*choices[::-1])):
                name = ":".join(name for name, _ in chosen)
                while name in taken:
                    name = f"`{name}`"
                taken.add(name)
                columns.append(DesignColumn(name, tuple(zip(term, (level for _, level in chosen), strict=True))))
        polynomials = {
            factor: _orthogonal(factor, np.asarray(values(factor))) for factor in formula.factors if factor.degree
        }
        return cls(formula, levels, tuple(columns), polynomials)

    def label(self, column: DesignColumn) -> str:
        """'shade = yes' for the column shade[T.yes]."""
        if all(level is None for _, level in column.parts):
            return column.name
        return ":".join(
            factor.label if level is None else f"{factor.label} = {level_name(self.levels[factor][level])}"
            for factor, level in column.parts
        )

    def matrix(self, n: int, values: Callable[[Factor], Column]) -> np.ndarray:
        """The n × k design, filled one factor at a time so that nothing else of its size is ever held."""
        X = np.empty((n, len(self.columns)), order="F")
        X[:, [j for j, column in enumerate(self.columns) if not column.parts]] = 1
        begun: set[int] = set()
        uses: dict[Factor, list[tuple[int, int | None]]] = {}
        for j, column in enumerate(self.columns):
            for factor, level in column.parts:
                uses.setdefault(factor, []).append((j, level))
        for factor, places in uses.items():
            found = self.polynomials[factor](np.asarray(values(factor))) if factor.degree else values(factor)
            for j, level in places:
                part = found.codes == level if isinstance(found, Categories) else found
                X[:, j] = X[:, j] * part if j in begun else part
                begun.add(j)
        return X

    def matrix_for(self, variables: Variables) -> np.ndarray:
        """The design for new rows; NaN in a row where a predictor is missing."""
        X = self.matrix(len(variables.frame), lambda factor: self._recoded(variables, factor))
        X[variables.missing] = np.nan
        return X

    def _recoded(self, variables: Variables, factor: Factor) -> Column:
        if factor not in self.levels:
            return variables.numbers(factor)
        found, known = variables.predictor(factor, categorical=True), self.levels[factor]
        assert isinstance(found, Categories)
        names = [level_name(level) for level in known]
        for level in found.levels:
            if level_name(level) not in names:
                raise DataError(
                    f"The fit never saw the level {level_name(level)} of {factor.label}. Use {listed(names, 'or')}."
                )
        places = np.array([*(names.index(level_name(level)) for level in found.levels), -1])
        return Categories(places[found.codes], known)


def _orthogonal(factor: Factor, x: np.ndarray) -> Polynomial:
    """The polynomial of this degree that has length 1 over x and is orthogonal to all lower ones, as in R's poly."""
    if np.unique(x).size <= factor.degree:
        raise DataError(
            f"{factor.label} needs more than {factor.degree} different values. Use a lower degree.", "formula"
        )
    top = Polynomial.basis(factor.degree, [x.min(), x.max()])
    rest = top - Polynomial.fit(x, top(x), factor.degree - 1)
    return rest / np.linalg.norm(rest(x))


Choices = list[list[tuple[str, int | None]]]


def _codings(formula: Formula, levels: Levels) -> Iterator[tuple[Term, Choices]]:
    """For each block of columns, its factors and the (name, level) that each factor can contribute.

    A term spans every subset of its categorical factors, each coded against its reference level. Subsets that an
    earlier term spans are left out, and a pair that differs by one factor merges by giving that factor every level.
    """
    spanned: set[frozenset[Factor]] = {frozenset()} if formula.intercept else set()
    for term in formula.terms:
        categorical = [factor for factor in term if factor in levels]
        numeric = frozenset(term) - set(categorical)
        blocks: list[dict[Factor, bool]] = []
        for size in range(len(categorical) + 1):
            for subset in combinations(categorical, size):
                if numeric.union(subset) not in spanned:
                    spanned.add(numeric.union(subset))
                    blocks.append(dict.fromkeys(subset, False))
        while pair := next(((a, b) for a, b in combinations(blocks, 2) if _extends(a, b)), None):
            blocks.remove(pair[0])
            pair[1].update(dict.fromkeys(pair[1].keys() - pair[0].keys(), True))
        for block in blocks:
            factors = tuple(factor for factor in term if factor in numeric or factor in block)
            yield factors, [_choices(factor, levels.get(factor), block.get(factor, False)) for factor in factors]


def _extends(short: dict[Factor, bool], long: dict[Factor, bool]) -> bool:
    return len(long) == len(short) + 1 and short.items() <= long.items()


def _choices(factor: Factor, levels: tuple[object, ...] | None, every_level: bool) -> list[tuple[str, int | None]]:
    if levels is None:
        return [(factor.label, None)]
    mark, first = ("", 0) if every_level else ("T.", 1)
    return [(f"{factor.label}[{mark}{level_name(levels[i])}]", i) for i in range(first, len(levels))]
