"""How some of a model's parameters give one parameter of its family, in every row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.families import Parameter
from mlecore.families.links import IDENTITY, Link
from mlecore.formatting import listed, subscript
from mlecore.models.basis import Basis
from mlecore.models.design import Design, DesignColumn
from mlecore.models.formula import Factor, Formula, Term
from mlecore.models.variables import Categories, Variables, level_name


@dataclass(frozen=True)
class Constant:
    """One parameter, the same in every row."""

    parameter: Parameter
    link = IDENTITY
    per_row = False

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (self.parameter,)

    def at(self, theta: Floats) -> Values:
        return theta[0]


@dataclass(frozen=True)
class Fixed:
    """One parameter whose value is known."""

    parameter: Parameter
    value: float
    link = IDENTITY
    per_row = False
    parameters = ()

    def at(self, theta: Floats) -> Values:
        return self.value


@dataclass(frozen=True, eq=False)
class Column:
    """A column of the table, which a typed model takes as a parameter that is known in each row."""

    name: str
    offset: Floats
    variables: Variables
    link = IDENTITY
    per_row = True
    parameters = ()

    @property
    def predictors(self) -> list[str]:
        return [self.name]

    inputs = predictors

    @property
    def X(self) -> Floats:
        """As a formula, it has no terms and an offset."""
        return np.empty((self.offset.size, 0))

    def at(self, theta: Floats) -> Floats:
        return self.offset

    def average(self, theta: Floats) -> float:
        return float(self.offset.mean())

    def new_rows(self, frame: object) -> tuple[Floats, Floats]:
        values = self.variables.for_new_rows(frame).numbers(Factor(self.name, self.name))
        return np.empty((values.size, 0)), values

    def take(self, rows: np.ndarray) -> Column:
        return replace(self, offset=self.offset[rows])


@dataclass(frozen=True, eq=False)
class Linear:
    """A formula through a link. Its parameters are the coefficients of the columns of `X`, which `design` describes."""

    link: Link
    design: Design
    variables: Variables
    categories: Mapping[Factor, Categories]
    X: Floats
    basis: Basis
    offset: Floats | None
    #: A coefficient's name, with {} for that of its column.
    pattern: str = "{}"
    #: Columns whose coefficients are known. They are not in `design`, and `offset` includes them.
    held: Mapping[DesignColumn, float] = field(default_factory=dict)
    per_row = True

    @property
    def formula(self) -> Formula:
        return self.design.formula

    @property
    def k(self) -> int:
        return len(self.design.columns)

    @property
    def names(self) -> list[str]:
        return [self.name_of(column) for column in self.design.columns]

    @property
    def labels(self) -> dict[str, str]:
        columns = self.design.columns
        return {self.name_of(column): self.pattern.replace("{}", self.design.label(column)) for column in columns}

    def name_of(self, column: DesignColumn) -> str:
        return self.pattern.replace("{}", column.name)

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(name, f"β{subscript(i)}", rf"\beta_{{{i}}}", f"coefficient of {name}" if i else "intercept")
            for i, name in enumerate(self.names, not self.basis.intercept)
        )

    def at(self, theta: Floats) -> Floats:
        """The linear predictor, eta, with the offset. `theta` begins with the coefficients."""
        eta = self.basis.eta(theta[..., : self.k])
        return eta if self.offset is None else eta + self.offset

    def average(self, theta: Floats) -> float:
        """The mean of eta over the rows, without the offset."""
        return self.basis.column_totals @ self.basis.from_coefficients @ theta / len(self.X)

    def nearest(self, eta: Values) -> Floats:
        """The coefficients that come nearest to giving this linear predictor."""
        target = np.full(len(self.X), eta) - (0 if self.offset is None else self.offset)
        return self.basis.to_coefficients @ self.basis.project(target)

    def new_rows(self, frame: object) -> tuple[Floats, Floats | None]:
        """X and the offset for other rows."""
        variables = self.variables.for_new_rows(frame)
        offset = variables.numbers(self.formula.offset) if self.formula.offset else None
        with np.errstate(all="ignore"):
            if self.held:
                known = replace(self.design, columns=tuple(self.held)).matrix_for(variables) @ list(self.held.values())
                offset = known if offset is None else offset + known
            return self.design.matrix_for(variables), offset

    def take(self, rows: np.ndarray) -> Linear:
        """For some of the rows, which may repeat. `variables` still holds them all."""
        X, offset = self.X[rows], None if self.offset is None else self.offset[rows]
        categories = {factor: found._replace(codes=found.codes[rows]) for factor, found in self.categories.items()}
        return replace(
            self, X=X, basis=Basis(X, self.basis.intercept, self.names), offset=offset, categories=categories
        )

    def columns_of(self, *factors: Factor | None) -> list[str]:
        """The table's columns that these factors are made from."""
        return list(dict.fromkeys(name for f in factors if f for name in f.columns(self.variables.names)))

    @property
    def predictors(self) -> list[str]:
        return self.columns_of(*self.formula.factors)

    @property
    def inputs(self) -> list[str]:
        """The columns that a new row needs."""
        return self.columns_of(*self.formula.factors, self.formula.offset)

    @property
    def groups(self) -> dict[Term, np.ndarray]:
        """For each term made only of categorical factors, the cell that each row falls in."""
        found = self.categories
        return {
            term: np.ravel_multi_index([found[f].codes for f in term], [len(found[f].levels) for f in term])
            for term in self.formula.terms
            if all(factor in found for factor in term)
        }

    def group_where(self, rows: np.ndarray) -> str | None:
        """Words for the first level, or combination of levels, that has only these `rows`."""
        for term, cells in self.groups.items():
            sizes = np.bincount(cells)
            if (pure := np.flatnonzero((np.bincount(cells, rows) == sizes) & (sizes > 0))).size:
                levels = [self.design.levels[factor] for factor in term]
                codes = np.unravel_index(pure[0], [len(found) for found in levels])
                named = zip(term, levels, codes, strict=True)
                return listed(f"{factor.label} is {level_name(found[code])}" for factor, found, code in named)
        return None


ByRow = Column | Linear
Predictor = Constant | Fixed | ByRow
