"""From a typed model and a table to a model of the one engine."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mlecore.domains import NON_NEGATIVE, REAL, Domain, Floats
from mlecore.errors import DataError
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import variable
from mlecore.families import Family, Parameter
from mlecore.families.density import Density
from mlecore.families.links import link_for
from mlecore.families.typed import Typed
from mlecore.formatting import listed
from mlecore.models.build import checked, constant, known_values
from mlecore.models.formula import Factor
from mlecore.models.model import Model
from mlecore.models.predictors import Column, Predictor
from mlecore.models.recorded import Recorded
from mlecore.models.table import Table
from mlecore.models.typed.statement import parse_statement
from mlecore.models.typed.totals import checked_density
from mlecore.optimize.refusals import in_steps
from mlecore.tables.columns import column_of, yes_or_no

MAX_UNKNOWNS = 30


class Draft:
    """A typed model whose text has been read against a table."""

    def __init__(self, text: object, frame: object, trials: object, recorded: Recorded) -> None:
        self._text = str(text).strip()
        self._table = Table(frame, recorded)
        variables = self._table.variables
        self.statement = parse_statement(text, variables.names, variables.option(trials, "trials"))
        own = [p.name for p in self.statement.family.parameters] if self.statement.family else []
        free = {name for name, graph in zip(own, self.statement.graphs, strict=False) if graph.name == name}
        self.columns = [name for name in self.statement.names if name in variables.names and name not in free]
        self.unknowns = [name for name in self.statement.names if name not in self.columns]
        if not self.unknowns:
            raise DataError("There is no parameter to estimate. Any name that is not a column is one.", "formula")
        if len(self.unknowns) > MAX_UNKNOWNS:
            raise DataError(
                f"The model has {len(self.unknowns)} parameters, and the limit is {MAX_UNKNOWNS}. Use fewer.", "formula"
            )

    @property
    def questions(self) -> list[str]:
        """About each parameter whose name is much like that of a column that the model leaves out."""
        names, left = self._table.variables.names, self.statement.left
        used = {
            *self.columns,
            *self._table.spent,
            *(n for f in (left.response, left.trials) if f for n in f.columns(names)),
        }
        spare = {name.lower(): name for name in names if name not in used and name not in self.unknowns}
        return [
            f"Did you mean the column {spare[close[0]]} by {name}? It was taken as a parameter."
            for name in self.unknowns
            if (close := difflib.get_close_matches(name.lower(), spare, 1, 0.75))
        ]

    def model(self, fixed: object, submodels: object, bounds: Mapping[str, Domain]) -> Model:
        known, plans = known_values(fixed), self._submodels(submodels, bounds)
        statement, table = self.statement, self._table
        for name in self.unknowns:
            if name not in known and all(derivative(graph, name).number == 0 for graph in statement.graphs):
                raise in_steps(name)
        formulas = {name: table.submodel(statement.left, text) for name, text in plans.items()}
        table.read(statement.left, formulas.values())
        values = {name: self._numbers(name) for name in self.columns}
        unknowns = [self._parameter(name, bounds, name in plans) for name in self.unknowns]
        if not (base := statement.family):
            base, positive = self._density(unknowns, values, known)
            is_free = {p.name for p in unknowns if p.name in positive and p.name not in plans and p.domain.upper > 0}
            unknowns = [
                replace(p, domain=_within(NON_NEGATIVE, p.domain, p.name)) if p.name in is_free else p for p in unknowns
            ]
        observations = table.observations(base)
        values = {name: table.variables.complete(Factor(name, name), column) for name, column in values.items()}
        predictors: list[Predictor] = [
            table.linear(link_for(p.domain), formulas[p.name], f"{p.name}.{{}}", [], known)
            if p.name in plans
            else constant(p, known)
            for p in unknowns
        ]
        predictors += [Column(name, column, table.variables) for name, column in values.items()]
        graphs = statement.graphs if statement.family else [variable(p.name) for p in base.parameters]
        family = Typed(base, graphs, unknowns, self.columns, [name for name in values if not values[name].all()])
        notes = (self._reading(), *_shared(family), *self.questions, *observations.notes)
        return checked(Model(family, replace(observations, notes=notes), tuple(predictors), self._text), known)

    def _reading(self) -> str:
        estimated = f"Taken as parameters: {listed(self.unknowns)}."
        return f"Taken as columns: {listed(self.columns)}. {estimated}" if self.columns else estimated

    def _submodels(self, submodels: object, bounds: Mapping[str, Domain]) -> Mapping[str, str]:
        if not isinstance(submodels, Mapping | None):
            raise DataError("Give each submodel by its parameter’s name: submodels={'top': 'x + g'}.")
        for name in submodels or {}:
            if name not in self.unknowns:
                raise DataError(f"There is no parameter called {name}. Choose {listed(self.unknowns, 'or')}.")
            if name in bounds:
                raise DataError(f"{name} cannot both have bounds and follow a formula. Write it as exp(...) instead.")
        return submodels or {}

    def _numbers(self, name: str) -> Floats:
        variables = self._table.variables
        try:
            return variables.numbers(Factor(name, name))
        except DataError as error:
            column = column_of(variables.frame, name)
            if "holds text" not in str(error) or yes_or_no(column) is not None:
                raise
            raise DataError(
                f"The column {name} holds text, which arithmetic cannot use. Let a parameter differ between its groups "
                f"with submodels={{{self.unknowns[0]!r}: {name!r}}}.",
                "formula",
            ) from None

    def _parameter(self, name: str, bounds: Mapping[str, Domain], has_submodel: bool) -> Parameter:
        """A name that stands alone for a family's parameter keeps that parameter's range."""
        family, found = self.statement.family, Parameter(name, name, name, "", REAL, 1.0)
        for own, graph in zip(family.searched if family else (), self.statement.graphs, strict=False):
            if graph.name == name and (own.name == name or not has_submodel):
                found = own if own.name == name else replace(found, domain=own.domain, example=own.example)
        return replace(found, domain=_within(found.domain, bounds[name], name)) if name in bounds else found

    def _density(
        self, unknowns: Sequence[Parameter], values: Mapping[str, Floats], known: Mapping[str, float]
    ) -> tuple[Family, set[str]]:
        graph, names = self.statement.graphs[0], [*self.unknowns, *self.columns]
        found = self._table.observed(Density(graph, names, np.zeros(1)))
        rows = slice(None) if found.used is None else found.used
        guide = np.unique(np.quantile(found.y, np.linspace(0, 1, 17), method="nearest"))
        columns = {name: column[rows] for name, column in values.items()}
        return checked_density(Density(graph, names, guide), unknowns, known, found, columns)


def _shared(family: Typed) -> Iterator[str]:
    """A curve's sigma may be meant as its own, and yet is also the family's."""
    centre = family.centre
    for parameter, graph in zip(family.base.parameters, family.graphs, strict=True):
        is_own = graph.name == parameter.name and parameter in family.base.others and family.columns
        if is_own and centre is not None and parameter.name in centre.variables:
            yield (
                f"{parameter.name} is both a part of your curve and the {family.adjective} family’s "
                f"{parameter.meaning}. If you meant two things, rename the one in the curve."
            )


def _within(domain: Domain, bounds: Domain, name: str) -> Domain:
    low = bounds if bounds.lower > domain.lower else domain
    high = bounds if bounds.upper < domain.upper else domain
    if not low.lower < high.upper:
        raise DataError(f"{name} must be {domain.description}, which its bounds rule out. Change them.")
    return Domain(low.lower, high.upper, low.lower_closed, high.upper_closed)
