"""Model formulas such as `count ~ log(dose) * group`, read into terms. Nothing in one is ever executed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mlecore.errors import DataError

MAX_LENGTH = 5000
MAX_TERMS = 100
MAX_ORDER = 6
MAX_DEPTH = 20

_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_TOKEN = re.compile(rf"\s*(?:(?P<name>{_NAME})(?P<call>\s*\()?|(?P<sign>\*\*|\d[\w.]*|\S))")
_BRACKET = re.compile(r"`[^`]+`|[()]")
_BACKQUOTES = "Put a column name that has spaces or symbols in backquotes, as in `body mass`."
_HINTS = {
    "^": "Write a power as I(x^2).",
    "**": "Write a power as I(x^2).",
    "/": "Write a ratio as I(a / b), and b within a as a + a:b.",
    "|": "Random effects are not available.",
    ",": "Join predictors with +.",
    "~": "Use ~ once, between the response and the predictors.",
    ")": "It has no opening bracket before it.",
}
_NOT_HERE = {
    "offset": "Give the offset on its own, outside the formula, as a column or as arithmetic such as log(exposure).",
    "cbind": "Put the successes on the left of ~ and give the trials on their own.",
    "poly": "Write the powers out, as in x + I(x^2).",
}


@dataclass(frozen=True)
class Factor:
    """One ingredient of a term: a `column`, perhaps treated as categories by C(), or else `arithmetic` on columns."""

    label: str
    column: str | None = None
    arithmetic: str | None = None
    as_categories: bool = False


Term = tuple[Factor, ...]


@dataclass(frozen=True)
class Formula:
    """`terms` are in order of degree, and leave out the intercept."""

    text: str
    response: Factor
    terms: tuple[Term, ...]
    intercept: bool

    @property
    def factors(self) -> list[Factor]:
        return list(dict.fromkeys(factor for term in self.terms for factor in term))


def quote(name: str) -> str:
    """A column's name as it is written in a formula."""
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`"


def parse_formula(text: str) -> Formula:
    if not isinstance(text, str) or not text.strip():
        raise _refusal("Give a formula as text, such as y ~ x.")
    if len(text) > MAX_LENGTH:
        raise _refusal(f"The formula is {len(text):,} characters long, and the limit is {MAX_LENGTH:,}. Shorten it.")
    text = text.strip()
    tokens = _tokens(text)
    if "~" not in tokens:
        raise _refusal("A formula needs a ~ between the response and the predictors, as in y ~ x.")
    response = tokens[0]
    if tokens[1:2] != ["~"] or not isinstance(response, Factor) or response.as_categories:
        raise _refusal(f"The left of ~ must be one column, or arithmetic such as log(y) or I(a / b). {_BACKQUOTES}")
    reader = _Reader(tokens[2:])
    terms = reader.sum(depth=0)
    if reader.tokens:
        raise reader.unexpected()
    if (response,) in terms:
        raise _refusal(f"{response.label} is the response, so it cannot also be a predictor. Remove it from the right.")
    if not terms and not reader.intercept:
        raise _refusal("The formula leaves nothing to estimate. Add a predictor, or keep the intercept.")
    return Formula(text, response, tuple(sorted(terms, key=len)), reader.intercept)


def _tokens(text: str) -> list[str | Factor]:
    tokens: list[str | Factor] = []
    position = 0
    while match := _TOKEN.match(text, position):
        position = match.end()
        if match["call"]:
            position = _closing(text, position)
            tokens.append(_call(match["name"], text[match.end() : position - 1].strip()))
        elif match["name"]:
            tokens.append(Factor(match["name"].strip("`"), column=match["name"].strip("`")))
        else:
            tokens.append(match["sign"].replace("−", "-"))
    return tokens


def _closing(text: str, position: int) -> int:
    depth = 1
    for match in _BRACKET.finditer(text, position):
        depth += {"(": 1, ")": -1}.get(match.group(), 0)
        if not depth:
            return match.end()
    raise _refusal("A bracket is opened but never closed. Add the missing ')'.")


def _call(function: str, inside: str) -> Factor:
    label = f"{function}({inside})"
    if function in _NOT_HERE:
        raise _refusal(f"{function}() cannot be used in a formula. {_NOT_HERE[function]}")
    if function in ("C", "factor", "as.factor"):
        if not re.fullmatch(_NAME, inside):
            raise _refusal(f"{function}() takes the name of one column and nothing else. {_BACKQUOTES}")
        return Factor(label, column=inside.strip("`"), as_categories=True)
    return Factor(label, arithmetic=inside if function == "I" else label)


class _Reader:
    """Recursive descent over + and -, then *, then :, each binding more tightly than the last."""

    def __init__(self, tokens: list[str | Factor]) -> None:
        self.tokens = tokens[::-1]
        self.intercept = True

    def take(self, *signs: str) -> str | None:
        return str(self.tokens.pop()) if self.tokens and self.tokens[-1] in signs else None

    def sum(self, depth: int) -> list[Term]:
        terms: dict[frozenset[Factor], Term] = {}
        sign: str | None = self.take("+", "-") or "+"
        while sign:
            sign = self.take("-") or sign if sign == "+" else sign
            if constant := self.take("0", "1"):
                self.intercept = (constant == "1") == (sign == "+")
            elif sign == "+":
                _add(terms, self.product(depth))
            else:
                for term in self.product(depth):
                    terms.pop(frozenset(term), None)
            sign = self.take("+", "-")
        return list(terms.values())

    def product(self, depth: int) -> list[Term]:
        terms = self.interaction(depth)
        while self.take("*"):
            others = self.interaction(depth)
            terms = _distinct(terms + others + _crossed(terms, others))
        return terms

    def interaction(self, depth: int) -> list[Term]:
        terms = self.atom(depth)
        while self.take(":"):
            terms = _crossed(terms, self.atom(depth))
        return terms

    def atom(self, depth: int) -> list[Term]:
        if self.tokens and isinstance(factor := self.tokens[-1], Factor):
            self.tokens.pop()
            return [(factor,)]
        if not self.take("("):
            raise self.unexpected()
        if depth >= MAX_DEPTH:
            raise _refusal(f"Brackets may be nested {MAX_DEPTH} deep at most.")
        if "0" in self.tokens[-1:] or "1" in self.tokens[-1:]:
            raise _refusal("Write 0 or 1 for the intercept outside any brackets. Random effects are not available.")
        terms = self.sum(depth + 1)
        if not self.take(")"):
            raise self.unexpected() if self.tokens else _refusal("A bracket is never closed. Add the missing ')'.")
        return terms

    def unexpected(self) -> DataError:
        if not self.tokens:
            return _refusal("The formula ends too soon. Name a predictor, or write y ~ 1 for none.")
        token = self.tokens[-1]
        if isinstance(token, Factor):
            return _refusal(f"Something is missing before {token.label}. Join predictors with +. {_BACKQUOTES}")
        hint = _HINTS.get(token, f"Join columns with + : * or -, and put arithmetic inside I(). {_BACKQUOTES}")
        return _refusal(f"The formula cannot have {token} there. {hint}")


def _crossed(left: list[Term], right: list[Term]) -> list[Term]:
    return _distinct(tuple(dict.fromkeys(a + b)) for a in left for b in right)


def _distinct(terms: Iterable[Term]) -> list[Term]:
    seen: dict[frozenset[Factor], Term] = {}
    _add(seen, terms)
    return list(seen.values())


def _add(seen: dict[frozenset[Factor], Term], terms: Iterable[Term]) -> None:
    for term in terms:
        seen.setdefault(frozenset(term), term)
        if len(seen) > MAX_TERMS:
            raise _refusal(f"The formula expands to more than {MAX_TERMS} terms, which is the limit. Use fewer.")
        if len(term) > MAX_ORDER:
            raise _refusal(f"An interaction may join {MAX_ORDER} predictors at most. Use + between some of them.")


def _refusal(message: str) -> DataError:
    return DataError(message, "formula")
