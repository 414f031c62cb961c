"""Reads mathematics as people write it by hand, cutting it into numbers, names, functions and signs."""

import re
from collections.abc import Collection, Iterator

from mlecore.errors import DataError
from mlecore.expressions.arithmetic import FUNCTIONS, GREEK, Arithmetic, check_length, suggestion
from mlecore.expressions.grammar import Token

_PLAIN = str.maketrans("−–—×·⋅∙∗÷⁄∕[]{}µ", "---*****///()()μ") | str.maketrans({"½": "(1/2)", "¼": "(1/4)"})
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿ⁽⁾", "0123456789-+n()")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿ⁽⁾]+")
_X_FOR_TIMES = re.compile(r"(?<=[\d)!]) *[xX] *(?=[\d(])")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    # Digits belong to a function's name only before a bracket: log2(8), but log2π.
    r"|(?P<word>[^\W\d_]+(?:(?:(?<=(?i:log))(?:10|2|1p)|(?<=(?i:expm))1)(?= *\())?|√)"
    r"|(?P<sign>[-+*/^(),!])"
    r"|(?P<other>\S)"
)


def parse(text: str, names: Collection[str] = ()) -> Arithmetic:
    """Raises DataError, with a hint, for text that is not mathematics in `names`."""
    check_length(text)
    return Arithmetic.of(text, list(_tokens(text, names)), names)


def plain(text: str, names: Collection[str] = ()) -> str:
    """The same mathematics with keyboard signs, round brackets, and ^ for every power."""
    text = text.translate(_PLAIN).replace("**", "^")
    text = _RAISED.sub(lambda match: f"^({match[0].translate(_LOWERED)})", text)
    return text if "x" in names else _X_FOR_TIMES.sub("*", text)


def _tokens(text: str, names: Collection[str]) -> Iterator[Token]:
    text, vocabulary = plain(text, names), _vocabulary(names)
    for match in _TOKEN.finditer(text):
        spaced = text[: match.start()][-1:].isspace()
        if match["other"]:
            raise DataError(f"The character {match[0]} cannot be used. Use + - * / ^ and brackets.")
        if not match["word"]:
            yield Token("number" if match["number"] else "sign", match[0], spaced)
            continue
        pieces = _pieces(match[0], vocabulary)
        if not pieces:
            raise DataError(f"The name {match[0]} is not known here. {suggestion(match[0], names)}")
        for place, piece in enumerate(pieces):
            yield Token(*vocabulary[piece], spaced and place == 0)


def _vocabulary(names: Collection[str]) -> dict[str, tuple[str, str]]:
    """What each spelling means. Later entries win, so a variable called beta hides the function."""
    words = {name: ("function", name) for name in FUNCTIONS}
    words |= {"√": ("function", "sqrt"), "pi": ("name", "pi"), "π": ("name", "pi"), "e": ("name", "e")}
    words |= {letter: ("name", name) for letter, name in GREEK.items() if name in names}
    words |= {name.lower(): ("name", name) for name in names}
    return words | {name: ("name", name) for name in names}


def _pieces(word: str, known: Collection[str]) -> list[str]:
    """The known spellings that `word` runs together, each as long as it can be. Empty if some of it is unknown."""
    pieces = []
    while word:
        # Only Latin capitals are forgiven: Σ is a sum, and not σ.
        lower = "".join(letter.lower() if letter.isascii() else letter for letter in word)
        piece = max([*filter(word.startswith, known), *filter(lower.startswith, known)], key=len, default="")
        if not piece:
            return []
        pieces.append(piece)
        word = word[len(piece) :]
    return pieces
