"""Turns numpy arithmetic into Vega expressions, so that one formula serves Python and the browser."""

from __future__ import annotations

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

Names = dict[str, str]

_LONGEST_INLINE = 40
_LONGEST_PER_ROW = 300
_ATOM = re.compile(r'[\w.]+|\([-+.\de]+\)|".*"')


@dataclass(frozen=True)
class Source:
    """The rows that an expression is evaluated for: a Vega-Lite data reference and the transforms on it."""

    data: dict[str, Any]
    transform: tuple[dict[str, Any], ...] = ()
    signals: Names = field(default_factory=dict)


EVENT = Source({})
"""The source of an expression that reads the current event, and so cannot be computed ahead of it."""


class Expr(NDArrayOperatorsMixin):
    """A value that the browser computes. Operators, ufuncs and `np.where` build larger ones.

    Vega has no local variables, so `text` refers to its larger parts by name: to `signals` for those that are the same
    in every row, and to `fields` for the others. The browser works a named part out again only when its inputs change,
    so the parts that stay still are named wherever they meet one that `moves` with a drag.
    """

    moves = False

    def __init__(
        self, text: str, source: Source | None = None, signals: Names | None = None, fields: Names | None = None
    ) -> None:
        self.text, self.source = text, source
        self.signals, self.fields = signals or {}, fields or {}

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Expr:
        if method != "__call__" or options.keys() - {"out"} or ufunc.__name__ not in UFUNCS:
            raise TypeError(f"The browser has no version of {ufunc.__name__}; add one to UFUNCS.")
        rule = UFUNCS[ufunc.__name__]
        return vega(rule, *operands) if isinstance(rule, str) else rule(*map(as_expr, operands))

    def __array_function__(self, function: Callable[..., Any], types: Any, operands: Any, options: Any) -> Expr:
        if function is np.where:
            return choose(*operands)
        return vega("clamp({}, {}, {})", *operands) if function is np.clip else NotImplemented

    if TYPE_CHECKING:
        # numpy's stubs accept what can become an array; at run time the two hooks above take over first.
        def __array__(self) -> Any: ...

    def __bool__(self) -> bool:
        raise TypeError("Only the browser knows this value; use np.where in place of `if`.")


def as_expr(value: Any) -> Expr:
    """A constant written into the chart itself. What depends on a visitor's data goes through `Canvas.value`."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, str):
        return Expr(json.dumps(value))
    number = float(value)
    if math.isinf(number):
        return Expr("(1/0)" if number > 0 else "(-1/0)")
    return Expr("NaN" if math.isnan(number) else f"({number!r})")


def vega(template: str, *operands: Any) -> Expr:
    """Fill a Vega expression template with operands."""
    parts = [as_expr(operand) for operand in operands]
    source = common_source(*parts)
    moves = any(part.moves for part in parts)
    for index, part in enumerate(parts):
        if not part.source:
            longest = 0 if source else _LONGEST_INLINE
        elif moves and not part.moves:
            longest = 0
        else:
            longest = _LONGEST_INLINE if template.count(f"{{{index}}}") > 1 else _LONGEST_PER_ROW
        parts[index] = named(part) if len(part.text) > longest else part
    signals, fields = _merged(part.signals for part in parts), _merged(part.fields for part in parts)
    whole = Expr(template.format(*(part.text for part in parts)), source, signals, fields)
    whole.moves = moves
    return whole


def choose(condition: Any, then: Any, otherwise: Any) -> Expr:
    """`np.where`, typed for expressions. The choices may be text."""
    return vega("({} ? {} : {})", condition, then, otherwise)


def common_source(*parts: Expr) -> Source | None:
    sources = [part.source for part in parts if part.source]
    if any(source is not sources[0] for source in sources):
        raise TypeError("An expression cannot mix the rows of two tables.")
    return sources[0] if sources else None


def calculations(*parts: Expr) -> list[dict[str, Any]]:
    """The transforms that make the fields which these expressions read."""
    return [{"calculate": text, "as": name} for name, text in _merged(part.fields for part in parts).items()]


def _merged(groups: Iterable[Names]) -> Names:
    return {name: text for group in groups for name, text in group.items()}


def named(part: Expr) -> Expr:
    """The same value, worked out once. What depends on it is left alone for as long as it comes out the same."""
    if _ATOM.fullmatch(part.text) or part.source is EVENT:
        return part
    name = "k" + hashlib.blake2s(part.text.encode(), digest_size=5).hexdigest()
    if part.source:
        short = Expr(f"datum.{name}", part.source, part.signals, part.fields | {name: part.text})
    else:
        short = Expr(name, None, part.signals | {name: part.text})
    short.moves = part.moves
    return short


def totals(*terms: Expr) -> list[Expr]:
    """The sum of each term over its rows. The results can be combined with each other."""
    rows = common_source(*terms)
    assert rows is not None, "only a column can be summed"
    names = [f"term{index}" for index in range(len(terms))]
    steps = calculations(*terms) + [{"calculate": t.text, "as": name} for t, name in zip(terms, names, strict=True)]
    steps.append({"aggregate": [{"op": "sum", "field": name, "as": f"sum_{name}"} for name in names]})
    summed = Source(rows.data, (*rows.transform, *steps), rows.signals | _merged(term.signals for term in terms))
    return [Expr(f"datum.sum_{name}", summed) for name in names]


def joined(piece: Expr, batch: Expr, first: Expr | None = None) -> Expr:
    """For each value of `batch`, the pieces of text from its rows, run together.

    Only the table's `first` few rows may be wanted. Each batch must then be named by the position of its first row.
    """
    rows = common_source(piece, batch)
    assert rows is not None, "only a column can be joined"
    named = [{"calculate": piece.text, "as": "piece"}, {"calculate": batch.text, "as": "batch"}]
    gather = {"aggregate": [{"op": "values", "field": "piece", "as": "rows"}], "groupby": ["batch"]}
    steps = (*rows.transform, *calculations(piece, batch), *named, gather)
    pieces = Expr("pluck(datum.rows, 'piece')", Source(rows.data, steps, rows.signals | piece.signals))
    if first is not None:
        pieces = vega("slice({}, 0, max({} - datum.batch, 0))", pieces, first)
    return vega("join({}, '')", pieces)


def only(condition: Expr, *columns: Expr) -> list[Expr]:
    """The columns, for just the rows that meet the condition."""
    rows = common_source(condition, *columns)
    assert rows is not None, "only a column can be filtered"
    steps = (*rows.transform, *calculations(condition), {"filter": condition.text})
    kept = Source(rows.data, steps, rows.signals | condition.signals)
    return [Expr(column.text, kept, column.signals, column.fields) for column in columns]


def _log1p(x: Expr) -> Expr:
    # log(1 + x) alone would lose the digits of a small x.
    return vega("(abs({0}) < 1e-5 ? {0} * (1 - {0} * (0.5 - {0} / 3)) : log(1 + {0}))", x)


def _expm1(x: Expr) -> Expr:
    return vega("(abs({0}) < 1e-5 ? {0} * (1 + {0} * (0.5 + {0} / 6)) : exp({0}) - 1)", x)


def _stirling(z: Expr) -> Expr:
    series = "(1/12 - (1/360 - (1/1260 - 1 / (1680 * pow({0}, 2))) / pow({0}, 2)) / pow({0}, 2)) / {0}"
    return vega("(({0} - 0.5) * (log({0}) - 1) + 0.4189385332046727 + " + series + ")", z)


def _gammaln(x: Expr) -> Expr:
    """For x ≥ 0. Small values are shifted by 8, to where Stirling's series is good to 1e-11."""
    # x(x + 1)…(x + 7), with the factors paired from the ends.
    pair = x * (x + 7)
    shifted = _stirling(x + 8) - np.log(pair * (pair + 6) * (pair + 10) * (pair + 12))
    return choose(x < 8, shifted, _stirling(x))


def _logaddexp(a: Expr, b: Expr) -> Expr:
    return vega("({0} == {1} ? {0} + LN2 : max({0}, {1}) + log(1 + exp(-abs({0} - {1}))))", a, b)


def _log_ndtr(z: Expr) -> Expr:
    """Far out, Vega's own function loses its digits, and Laplace's continued fraction takes over."""
    fraction = reduce(lambda rest, k: f"({k} / {rest} - {{0}})", range(24, 0, -1), "(-{0})")
    far = vega("(-pow({0}, 2) / 2 - 0.9189385332046727 - log" + fraction + ")", named(z))
    near = vega("cumulativeNormal(-abs({}))", z)
    return choose(z < -4, far, choose(z < 0, np.log(near), _log1p(-near)))


def _i0e(x: Expr) -> Expr:
    """For 0 ≤ x ≤ 50, by the power series."""
    series = reduce(lambda rest, k: f"(1 + {{0}} / {k * k} * {rest})", range(64, 0, -1), "1")
    return vega(series, named(x * x / 4)) * np.exp(-x)


def has_vega_form(function: Callable[..., Any], operands: int) -> bool:
    """Whether the browser can work out a function of this many values."""
    try:
        with np.errstate(all="ignore"):
            return isinstance(function(*(Expr(f"x{index}") for index in range(operands))), Expr)
    except TypeError:
        return False


UFUNCS: dict[str, str | Callable[..., Expr]] = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "divide": "({} / {})",
    "remainder": "({0} - {1} * floor({0} / {1}))",
    "power": "pow({}, {})",
    "negative": "(-{})",
    "positive": "(+{})",
    "square": "pow({}, 2)",
    "less": "({} < {})",
    "less_equal": "({} <= {})",
    "greater": "({} > {})",
    "greater_equal": "({} >= {})",
    "equal": "({} == {})",
    "not_equal": "({} != {})",
    "bitwise_and": "({} && {})",
    "bitwise_or": "({} || {})",
    "invert": "(!{})",
    "maximum": "max({}, {})",
    "minimum": "min({}, {})",
    "absolute": "abs({})",
    "rint": "round({})",
    "isinf": "(abs({}) == 1/0)",
    "isfinite": "(abs({}) < 1/0)",
    "isnan": "isNaN({})",
    "log10": "(log({}) / LN10)",
    "expit": "(1 / (1 + exp(-{})))",
    "logit": "log({0} / (1 - {0}))",
    "xlogy": "({0} == 0 ? 0 : {0} * log({1}))",
    **{name: name + "({})" for name in ("log", "exp", "sqrt", "floor", "ceil", "sin", "cos", "tan")},
    "log1p": _log1p,
    "expm1": _expm1,
    "xlog1py": lambda x, y: vega("({0} == 0 ? 0 : {0} * {1})", x, _log1p(y)),
    "logaddexp": _logaddexp,
    "log_expit": lambda x: -_logaddexp(as_expr(0), -x),
    "arctan": "atan({})",
    "arctan2": "atan2({}, {})",
    "ndtr": lambda z: vega("exp({})", _log_ndtr(z)),
    "log_ndtr": _log_ndtr,
    "i0e": _i0e,
    "gammaln": _gammaln,
    "betaln": lambda a, b: _gammaln(a) + _gammaln(b) - _gammaln(a + b),
}
