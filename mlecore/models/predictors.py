"""How some of a model's parameters give one parameter of its family, in every row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.families import Parameter
from mlecore.families.links import IDENTITY, Link
from mlecore.models.basis import Basis
from mlecore.models.design import Design
from mlecore.models.formula import Factor, Formula, Term
from mlecore.models.variables import Categories, Variables

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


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
    per_row = True

    @property
    def formula(self) -> Formula:
        return self.design.formula

    @property
    def k(self) -> int:
        return len(self.design.columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.design.columns]

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(
            Parameter(
                name, f"β{i}".translate(_SUBSCRIPTS), rf"\beta_{{{i}}}", f"coefficient of {name}" if i else "intercept"
            )
            for i, name in enumerate(self.names, not self.formula.intercept)
        )

    def at(self, theta: Floats) -> Floats:
        """The linear predictor, eta, with the offset. `theta` begins with the coefficients."""
        eta = self.basis.eta(theta[..., : self.k])
        return eta if self.offset is None else eta + self.offset

    def new_rows(self, frame: object) -> tuple[Floats, Floats | None]:
        """X and the offset for other rows."""
        variables = Variables(frame)
        offset = variables.numbers(self.formula.offset) if self.formula.offset else None
        with np.errstate(all="ignore"):
            return self.design.matrix_for(variables), offset

    def columns_of(self, *factors: Factor | None) -> list[str]:
        """The table's columns that these factors are made from."""
        return list(dict.fromkeys(name for f in factors if f for name in f.columns(self.variables.names)))

    @property
    def predictors(self) -> list[str]:
        return self.columns_of(*self.formula.factors)

    @property
    def groups(self) -> dict[Term, np.ndarray]:
        """For each term made only of categorical factors, the cell that each row falls in."""
        found = self.categories
        return {
            term: np.ravel_multi_index([found[f].codes for f in term], [len(found[f].levels) for f in term])
            for term in self.formula.terms
            if all(factor in found for factor in term)
        }


Predictor = Constant | Linear
