"""Model formulas such as `count ~ log(dose) * group`, read into terms. Nothing in one is ever executed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from mlecore.expressions import arithmetic
from mlecore.models.algebra import MAX_TERMS, expand, refusal

MAX_LENGTH = 5000
MAX_DEPTH = 20
MAX_DEGREE = 10

_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_QUOTED = r"`[^`]+`|'[^']*'|\"[^\"]*\""
_TOKEN = re.compile(rf"\s*(?:(?P<name>{_NAME})(?P<call>\s*\()?|(?P<sign>\*\*|\d[\w.]*|\S))")
_PUNCTUATION = re.compile(rf"{_QUOTED}|[(),]")
_REFERENCE = re.compile(
    r"(?:(?:contr\.treatment|Treatment)\()?\s*(?:(?:ref|reference|base)\s*=\s*)?(?:'(.*)'|\"(.*)\"|([-\w.]+))\s*\)?"
)
_BACKQUOTES = "Put a column name that has spaces or symbols in backquotes, as in `body mass`."
_HINTS = {
    "|": "Random effects are not available.",
    ",": "Join predictors with +.",
    "~": "Use ~ once, between the response and the predictors.",
}


@dataclass(frozen=True)
class Factor:
    """One ingredient of a term: a `column`, perhaps treated as categories by C(), or else `arithmetic` on columns.

    With a `degree`, it is the orthogonal polynomial of that degree in the arithmetic.
    """

    label: str
    column: str | None = None
    arithmetic: str | None = None
    as_categories: bool = False
    reference: str | None = None
    degree: int = 0

    @property
    def written(self) -> str:
        """As a piece of larger arithmetic."""
        return f"({self.arithmetic})" if self.column is None else f"`{self.column}`"

    def columns(self, names: Sequence[str]) -> tuple[str, ...]:
        """Those of a table's columns that it is made from."""
        return (self.column,) if self.column else arithmetic.parse(str(self.arithmetic), names).names


Term = tuple[Factor, ...]


@dataclass(frozen=True)
class Formula:
    """`terms` are in order of degree, and leave out the intercept."""

    text: str
    response: Factor
    terms: tuple[Term, ...]
    intercept: bool
    trials: Factor | None = None
    offset: Factor | None = None

    @property
    def factors(self) -> list[Factor]:
        return list(dict.fromkeys(factor for term in self.terms for factor in term))


@dataclass(frozen=True)
class _Operand:
    """A name, or a call of `function`."""

    label: str
    function: str = ""
    arguments: tuple[str, ...] = ()


def quote(name: str) -> str:
    """A column's name as it is written in a formula."""
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`"


def parse_formula(
    text: str, names: Sequence[str] = (), trials: Factor | None = None, offset: Factor | None = None
) -> Formula:
    """`names` are the table's columns, for a formula that has a dot. `trials` and `offset` were given beside it."""
    if not isinstance(text, str) or not text.strip():
        raise refusal("Give a formula as text, such as y ~ x.")
    if len(text) > MAX_LENGTH:
        raise refusal(f"The formula is {len(text):,} characters long, and the limit is {MAX_LENGTH:,}. Shorten it.")
    tokens = list(_tokens(text := text.strip()))
    if "~" not in tokens:
        raise refusal("A formula needs a ~ between the response and the predictors, as in y ~ x.")
    response, trials = _left_side(tokens[: tokens.index("~")], trials)
    _check_right_side(right := tokens[2:])
    calls = [token for token in right if isinstance(token, _Operand) and token.function == "offset"]
    offsets = {call: _as_factor(_only_argument(call)) for call in calls}
    if "." in right:
        used = {name for f in (response, trials, offset, *offsets.values()) if f for name in f.columns(names)}
        unused = [_Operand(name) for name in names if name not in used]
        if not 0 < len(unused) <= MAX_TERMS:
            raise refusal(f"The dot stands for {len(unused):,} columns, and may stand for 1 to {MAX_TERMS}. Name them.")
        every = ["(", *(token for operand in unused for token in ("+", operand)), ")"]
        right = [part for token in right for part in (every if token == "." else [token])]
    operands = list(dict.fromkeys(token for token in right if isinstance(token, _Operand)))
    numbered, intercept = expand(" ".join(f"f{operands.index(t)}" if isinstance(t, _Operand) else t for t in right))
    terms: list[Term] = []
    for term in ([operands[index] for index in indices] for indices in numbered):
        if not offsets.keys() & term:
            terms += product(*map(_factors, term))
        elif len(term) > 1:
            raise refusal("An offset cannot be part of an interaction. Add it with + on its own.")
        else:
            offset = _added(offset, offsets[term[0]])
        if len(terms) > MAX_TERMS:
            raise refusal(f"The formula expands to more than {MAX_TERMS} terms, which is the limit. Use fewer.")
    if (response,) in terms:
        raise refusal(f"{response.label} is the response, so it cannot also be a predictor. Remove it from the right.")
    if not terms and not intercept:
        raise refusal("The formula leaves nothing to estimate. Add a predictor, or keep the intercept.")
    return Formula(text, response, tuple(sorted(terms, key=len)), intercept, trials, offset)


def _tokens(text: str) -> Iterator[str | _Operand]:
    position = 0
    while match := _TOKEN.match(text, position):
        position = match.end()
        if match["call"]:
            arguments, position = call_arguments(text, position)
            yield _Operand(f"{match['name']}({text[match.end() : position - 1].strip()})", match["name"], arguments)
        else:
            yield _Operand(match["name"].strip("`")) if match["name"] else match["sign"].replace("−", "-")


def call_arguments(text: str, position: int) -> tuple[tuple[str, ...], int]:
    """Those of the call whose bracket opens just before `position`, and where the text goes on after it."""
    cuts, depth = [position - 1], 1
    for match in _PUNCTUATION.finditer(text, position):
        depth += {"(": 1, ")": -1}.get(match.group(), 0)
        if not depth:
            return tuple(text[a + 1 : b].strip() for a, b in pairwise([*cuts, match.start()])), match.end()
        cuts += [match.start()] * (depth == 1 and match.group() == ",")
    raise refusal("A bracket is opened but never closed. Add the missing ')'.")


def _left_side(tokens: Sequence[str | _Operand], trials: Factor | None) -> tuple[Factor, Factor | None]:
    match tokens:
        case [_Operand(function="cbind", arguments=(successes, failures))]:
            if trials:
                raise refusal("cbind(successes, failures) already gives the trials. Leave the other trials out.")
            return _as_factor(successes), _added(_as_factor(successes), _as_factor(failures))
        case [_Operand() as operand] if not ((factor := _factors(operand)[0]).as_categories or factor.degree):
            return factor, trials
    raise refusal(f"The left of ~ must be one column, or arithmetic such as log(y) or I(a / b). {_BACKQUOTES}")


def _check_right_side(tokens: Sequence[str | _Operand]) -> None:
    """The slips that have a plainer name than the algebra would give them."""
    if not tokens:
        raise refusal("The formula ends too soon. Name a predictor, or write y ~ 1 for none.")
    depth = 0
    for before, token in pairwise(["+", *tokens]):
        depth += (token == "(") - (token == ")")
        if isinstance(token, _Operand):
            if isinstance(before, _Operand) or before == ")" or before.isdigit():
                raise refusal(f"Something is missing before {token.label}. Join predictors with +. {_BACKQUOTES}")
        elif depth > MAX_DEPTH:
            raise refusal(f"Brackets may be nested {MAX_DEPTH} deep at most.")
        elif token in ("0", "1") and depth and before not in ("^", "**"):
            raise refusal("Write 0 or 1 for the intercept outside any brackets. Random effects are not available.")
        elif token not in (*"+-*/:^().01", "**") and not (token.isdecimal() and before in ("^", "**")):
            hint = _HINTS.get(token, f"Join columns with + : * or -, and put arithmetic inside I(). {_BACKQUOTES}")
            raise refusal(f"The formula cannot have {token} there. {hint}")
    if depth > 0:
        raise refusal("A bracket is never closed. Add the missing ')'.")


def _factors(operand: _Operand) -> list[Factor]:
    """One factor; or for poly(), one for each degree."""
    label, (first, *rest) = operand.label, operand.arguments or ("",)
    match operand.function:
        case "":
            return [Factor(label, column=label)]
        case "C" | "factor" | "as.factor" | "relevel":
            name = re.fullmatch(rf"(?:(?:as\.)?factor\()?({_NAME})\)?", first)
            if not name or rest[1:] or (rest and not (level := _REFERENCE.fullmatch(rest[0]))):
                raise refusal(f"{operand.function}() takes a column and perhaps its reference level: C(g, ref='b').")
            reference = next(part for part in level.groups() if part is not None) if rest and level else None
            return [Factor(label, column=name[1].strip("`"), as_categories=True, reference=reference)]
        case "poly":
            found = re.fullmatch(r"(?:degree=)?([0-9]{1,2})(?:,raw=(T|TRUE|True))?", ",".join(rest).replace(" ", ""))
            if not found or not 0 < int(found[1]) <= MAX_DEGREE:
                raise refusal(f"poly() takes a column and a degree from 1 to {MAX_DEGREE}, as in poly(x, 2).")
            powers = [Factor(f"{label}[{d}]", arithmetic=first, degree=d) for d in range(1, int(found[1]) + 1)]
            return [replace(f, arithmetic=f"({first})^{f.degree}", degree=0) for f in powers] if found[2] else powers
        case "cbind":
            raise refusal("cbind(successes, failures) takes two columns, and belongs on the left of ~.")
    return [Factor(label, arithmetic=_only_argument(operand) if operand.function == "I" else label)]


def _only_argument(call: _Operand) -> str:
    return ",".join(call.arguments)


def _as_factor(text: str) -> Factor:
    return (
        Factor(text.strip("`"), column=text.strip("`")) if re.fullmatch(_NAME, text) else Factor(text, arithmetic=text)
    )


def _added(first: Factor | None, second: Factor) -> Factor:
    return Factor(f"{first.label} + {second.label}", None, f"{first.written} + {second.written}") if first else second
