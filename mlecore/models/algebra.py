"""The algebra of a formula's terms, by formulaic's parser. It sees only numbered factors, never what a user wrote."""

from __future__ import annotations

from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from mlecore.errors import DataError

if TYPE_CHECKING:
    from formulaic.parser import DefaultFormulaParser
    from formulaic.parser.types import Operator, OrderedSet

MAX_TERMS = 100
MAX_ORDER = 6


def refusal(message: str) -> DataError:
    return DataError(message, "formula")


@lru_cache(256)
def expand(text: str) -> tuple[tuple[tuple[int, ...], ...], bool]:
    """The terms of a right side in f0, f1, …, as the numbers of their factors; and whether it has an intercept."""
    from formulaic.errors import FormulaicError

    try:
        terms = [[factor.expr for factor in term.factors] for term in _parser().get_terms(text).root]
        return tuple(tuple(int(name[1:]) for name in term) for term in terms if term != ["1"]), ["1"] in terms
    except DataError:
        raise
    except (FormulaicError, ValueError, TypeError):
        raise refusal(
            "An operator in the formula lacks a predictor on one side, or a bracket lacks its partner. "
            "Write it as in y ~ a + b * c."
        ) from None


@cache
def _parser() -> DefaultFormulaParser:
    # formulaic is slow to import, so it waits for the first regression.
    from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
    from formulaic.parser.types import Operator

    class LimitedResolver(DefaultOperatorResolver):
        @property
        def operators(self) -> list[Operator]:
            usual = {(o.symbol, o.arity): o for o in super().operators if not o.structural}
            return [
                Operator(
                    o.symbol,
                    arity=o.arity,
                    precedence=o.precedence,
                    associativity=o.associativity,
                    fixity=o.fixity,
                    to_terms=partial(_power, usual[":", 2]) if o.symbol in ("^", "**") else partial(_limited, o),
                )
                for o in usual.values()
            ]

    return DefaultFormulaParser(LimitedResolver())


def _limited(operator: Operator, *operands: OrderedSet) -> OrderedSet:
    """Each step is checked, so that the work stays small however large the whole would be."""
    terms = operator.to_terms(*operands)
    if sum(term != "1" for term in terms) > MAX_TERMS:
        raise refusal(f"The formula expands to more than {MAX_TERMS} terms, which is the limit. Use fewer.")
    if any(len(term.factors) > MAX_ORDER for term in terms):
        raise refusal(f"An interaction may join {MAX_ORDER} predictors at most. Use + between some of them.")
    return terms


def _power(cross: Operator, base: OrderedSet, exponent: OrderedSet) -> OrderedSet:
    if len(base) < 2:
        raise refusal("In a formula ^ crosses the terms of a sum, as in (a + b)^2. Write a power as I(x^2).")
    terms = base
    for _ in range(min(int(*map(str, exponent)), MAX_ORDER + 1) - 1):
        terms = _limited(cross, terms, base)
    return terms
