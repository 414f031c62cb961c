"""Any built-in model's data and log-likelihood, written out as `row_logliks(theta)` and `nll(theta)`."""

import numpy as np

from mlecore.domains import Floats, Traceable, Values
from mlecore.export.distribution import CDF, DENSITY, KINDS, SURVIVAL, Distribution, r_helpers, spelt_out
from mlecore.export.frames import ScriptTable
from mlecore.export.languages import PYTHON, Language, R
from mlecore.export.source import bracketed, identifiers, script, variable_name
from mlecore.expressions.graph import Node, as_node, evaluate, variable
from mlecore.families.density import Density
from mlecore.families.typed import Typed
from mlecore.models.design import DesignColumn
from mlecore.models.model import Model
from mlecore.models.observations import Ranges
from mlecore.models.predictors import Column, Fixed, Linear

_BETWEEN = "log_between"
#: Names that `row_logliks` or the table has a use for, and those that the integral of a density has.
_TAKEN = ("y", "low", "high", "seen", "lowest", "highest", "trials", "weights", "cluster", "data", "theta", "special")
_TAKEN_BY_TAILS = ("above", "below", "spread", "s", "rising", "room", "far", "points", "widths", "pieces", "area")
_RANGE = "# log P(low < Y <= high), from whichever tail is the smaller, which keeps its digits."
_LOG_BETWEEN = (
    f"""
{_RANGE}
def log_between(low, high, *parameters):
    below = np.where(high < np.inf, log_cdf(high, *parameters), 0)
    above = np.where(low > -np.inf, log_survival(low, *parameters), 0)
    too_low = np.where(low > -np.inf, log_cdf(low, *parameters), -np.inf)
    too_high = np.where(high < np.inf, log_survival(high, *parameters), -np.inf)
    tail = np.minimum(below, above)
    return tail + np.log(-np.expm1(np.where(below < above, too_low, too_high) - tail))""",
    f"""
{_RANGE}
log_between <- function(low, high, ...) {{
    below <- ifelse(high < Inf, log_cdf(high, ...), 0)
    above <- ifelse(low > -Inf, log_survival(low, ...), 0)
    too_low <- ifelse(low > -Inf, log_cdf(low, ...), -Inf)
    too_high <- ifelse(high < Inf, log_survival(high, ...), -Inf)
    tail <- pmin(below, above)
    tail + log(-expm1(ifelse(below < above, too_low, too_high) - tail))
}}""",
)
_NLL = (
    """
def nll(theta):
    total = -np.sum({weights}row_logliks(theta))
    return total if np.isfinite(total) else np.inf""",
    """
nll <- function(theta) {{
    total <- -sum({weights}suppressWarnings(row_logliks(theta)))
    if (is.finite(total)) total else Inf
}}""",
)


class Written:
    """A model as a table and the code that scores it. Any `clusters` become a column of the table."""

    def __init__(self, model: Model, theta: Floats, clusters: np.ndarray | None) -> None:
        self._model = model
        self._kinds: set[str] = set()
        self._remarks: list[str] = []
        self._data: dict[str, Values] = {}
        self._labels = self._input_labels()
        self._family = spelt_out(plain, self._labels) if isinstance(plain := model.family.plain, Density) else plain
        #: The name of each formula's design matrix, by its predictor's position.
        self.designs = {i: f"X{self._suffix(i)}" for i, p in enumerate(model.predictors) if isinstance(p, Linear)}
        self._arguments = self._family_parameters()
        by_row = {label for label, predictor in zip(self._labels, model.predictors, strict=True) if predictor.per_row}
        varying = [bool(node.variables & by_row) for node in self._arguments.values()]
        typical = list(map(float, model.family.arguments(*np.array(model.typical(theta)))))
        self._distribution = Distribution(self._family, typical, varying)
        self._term = self._row_term()
        known = {"trials": model.family.trials if model.family.needs_trials else None}
        extras = known | {"weights": model.observations.weights, "cluster": clusters}
        self._data |= {name: values for name, values in extras.items() if values is not None}
        self.table = self._table()

    @property
    def is_quick(self) -> bool:
        """Whether the scripts need no numerical integration or summation."""
        return self._kinds == {DENSITY} or all(map(self._distribution.has_tails, (PYTHON, R)))

    def code(self, language: Language) -> str:
        is_between = _BETWEEN in self._kinds
        kinds = self._kinds | {CDF, SURVIVAL} if is_between else self._kinds
        rows = language.function("row_logliks", ["theta"], language.spell(self._term), self._lines(language))
        code = script(
            language.pick(*self.table.definitions()),
            "\n".join([*self._remarks, *(self._datum(name, language) for name in self._data)]),
            *(self._design(index, language) for index in self.designs),
            self._distribution.definitions(kinds, language),
            language.pick(*_LOG_BETWEEN) * is_between,
            language.pick('@np.errstate(all="ignore")\n', "") + rows,
            language.pick(*_NLL).format(weights="weights * " * ("weights" in self._data)),
        )
        return script(*r_helpers(code), code) if language is R else code

    def _input_labels(self) -> list[str]:
        """A name for each predictor's value. A centre's is on the scale of its link."""
        family = self._model.family
        if isinstance(family, Typed):
            return _typed_labels(family)
        if not self._model.regression:
            return [variable_name(parameter) for parameter in family.parameters]
        labels = ["", *map(variable_name, family.others)]
        for index, (_, pattern) in family.centres.items():
            labels[index] = pattern.format("eta")
        return labels

    def _is_centre(self, index: int) -> bool:
        return bool(self._model.regression) and index in self._model.family.centres

    def _suffix(self, index: int) -> str:
        return self._labels[index].removeprefix("eta") if self._is_centre(index) else f"_{self._labels[index]}"

    def _family_parameters(self) -> dict[str, Node]:
        model, family = self._model, self._model.family
        values: list[Traceable] = [variable(label) for label in self._labels]
        values = [model.links[i].inverse(x) if self._is_centre(i) else x for i, x in enumerate(values)]
        found = family.from_centre(*values) if model.regression else values
        if isinstance(family, Typed):
            found = evaluate(family.graphs, dict(zip(family.names, values, strict=True)))
        return {variable_name(p): as_node(value) for p, value in zip(self._family.parameters, found, strict=True)}

    def _row_term(self) -> Node:
        found = self._model.observations
        if found.censoring is None:
            self._data["y"], term = found.y, self._call(DENSITY, "y")
        else:
            term = self._censored(found.censoring, found.exact)
        return term if found.truncation is None else term - self._truncated(found.truncation)

    def _censored(self, ranges: Ranges, exact: np.ndarray) -> Traceable:
        kind = _kind_of(ranges.take(~exact))
        if kind == _BETWEEN:
            self._remarks.append("# Each value is above low and at most high. Where those are equal, it was seen.")
            self._data |= {"low": ranges.low, "high": ranges.high}
            chance, is_exact = self._call(kind, "low", "high"), variable("low") == variable("high")
            return np.where(is_exact, self._call(DENSITY, "low"), chance) if exact.any() else chance
        side, y = ("above", ranges.low) if kind == SURVIVAL else ("at most", ranges.high)
        self._remarks.append(f"# Where seen is 0, the value is only known to be {side} y.")
        self._data |= {"y": y, "seen": exact.astype(float)}
        return np.where(variable("seen") == 1, self._call(DENSITY, "y"), self._call(kind, "y"))

    def _truncated(self, ranges: Ranges) -> Node:
        kind = _kind_of(ranges)
        ends = {"lowest": ranges.low} if kind != CDF else {}
        ends |= {"highest": ranges.high} if kind != SURVIVAL else {}
        rule = " and ".join({"lowest": "above lowest", "highest": "at most highest"}[name] for name in ends)
        self._remarks.append(f"# Only a value {rule} could have been recorded.")
        self._data |= ends
        return self._call(kind, *ends)

    def _call(self, kind: str, *ends: str) -> Node:
        self._kinds.add(kind)
        return self._distribution.call(kind, *map(variable, ends))

    def _table(self) -> ScriptTable:
        formulas = [p for p in self._model.predictors if isinstance(p, Linear)]
        factors = {f: linear for linear in formulas for f in (*linear.formula.factors, linear.formula.offset) if f}
        pairs = zip(self._labels, self._model.predictors, strict=True)
        given = self._data | {label: predictor.offset for label, predictor in pairs if isinstance(predictor, Column)}
        return ScriptTable(factors, {name: values for name, values in given.items() if np.ndim(values)})

    def _datum(self, name: str, language: Language) -> str:
        if np.ndim(value := self._data[name]):
            return language.assign(name, language.column(name) + language.pick(".to_numpy()", ""))
        number = language.number(float(value))
        # R's ifelse gives only as many values as its test has.
        others = [self._data.get(other, 0) for other in ("trials", "lowest", "highest")]
        is_repeated = self._model.varies or any(map(np.ndim, others))
        return language.assign(name, language.pick(number, f"rep({number}, nrow(data))" if is_repeated else number))

    def _design(self, index: int, language: Language) -> str:
        linear = self._model.predictors[index]
        assert isinstance(linear, Linear)
        columns = [self._column(column, language) for column in linear.design.columns]
        opening, closing = language.pick(("np.column_stack([", "])"), ("cbind(", ")"))
        lines = [bracketed(language.assign(self.designs[index], opening), columns, closing)]
        if linear.offset is not None:
            known = [self.table.part(shift, None, language)] if (shift := linear.formula.offset) else []
            known += [f"{language.number(value)} * {self._column(c, language)}" for c, value in linear.held.items()]
            total = language.pick("np.asarray({})", "{}").format(" + ".join(known))
            remark = "  # With the fixed coefficients" * bool(linear.held)
            lines.append(language.assign(f"offset{self._suffix(index)}", total) + remark)
        return "\n".join(lines)

    def _column(self, column: DesignColumn, language: Language) -> str:
        parts = [self.table.part(factor, level, language) for factor, level in column.parts]
        # A product of integers could overflow.
        product = " * ".join(["1.0"] * (len(parts) > 1) + parts)
        return product or language.pick("np.ones(len(data))", "rep(1, nrow(data))")

    def _lines(self, language: Language) -> list[str]:
        """From theta to the family's parameters in each row."""
        lines = [language.assign(label, self._input(index, language)) for index, label in enumerate(self._labels)]
        derived = {name: node for name, node in self._arguments.items() if node.name != name}
        return lines + [language.assign(name, language.spell(node)) for name, node in derived.items()]

    def _input(self, index: int, language: Language) -> str:
        predictor, at = self._model.predictors[index], self._model.places[index]
        if isinstance(predictor, Fixed):
            return f"{language.number(predictor.value)}  # Fixed"
        if isinstance(predictor, Column):
            return language.column(self._labels[index]) + language.pick(".to_numpy()", "")
        if not isinstance(predictor, Linear):
            return language.pick(f"theta[{at.start}]", f"theta[[{at.stop}]]")
        eta = language.pick("{} @ theta[{}]", "drop({} %*% theta[{}])").format(self.designs[index], language.span(at))
        eta += f" + offset{self._suffix(index)}" * (predictor.offset is not None)
        return eta if self._is_centre(index) else language.spell(predictor.link.inverse(variable(eta)))


def _typed_labels(family: Typed) -> list[str]:
    """The user's names, changed where the script or the family needs them for something else."""
    pairs = zip(family.base.parameters, family.graphs, strict=True)
    own = {} if isinstance(family.base, Density) else {variable_name(p): graph.name for p, graph in pairs}
    kept = {name: label for label, name in own.items() if name == label or (name, label) == ("lambda", "lam")}
    taken = [*(own or _TAKEN_BY_TAILS), *_TAKEN, *KINDS, _BETWEEN]
    others = iter(identifiers([*taken, *(name for name in family.names if name not in kept)])[len(taken) :])
    return [kept.get(name) or next(others) for name in family.names]


def _kind_of(ranges: Ranges) -> str:
    """The simplest function that gives the probability of every one of these ranges."""
    has_low, has_high = np.isfinite(ranges.low), np.isfinite(ranges.high)
    if has_low.all() and not has_high.any():
        return SURVIVAL
    return CDF if has_high.all() and not has_low.any() else _BETWEEN
