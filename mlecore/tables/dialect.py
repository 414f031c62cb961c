"""What separates and encloses the cells of a text file."""

import re
from dataclasses import dataclass

import pyarrow as pa

from mlecore.errors import DataError
from mlecore.formatting import quoted
from mlecore.tables import numbers
from mlecore.tables.options import ESCAPED_QUOTES, SEPARATORS, Options

_HEAD_BYTES = 60_000
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 3_000
_LONGEST_LINE = 600


@dataclass(frozen=True)
class Dialect:
    """Each is one character, or "" if the file has none."""

    separator: str
    quote: str
    escape: str


def find_dialect(content: bytes, options: Options) -> Dialect:
    """What the user said, and otherwise what the start of the file shows."""
    import clevercsv

    lines = _first_lines(content)
    sample = lines[: max(3, min(_SAMPLE_LINES, _SAMPLE_CHARACTERS // (len(lines[-1]) + 1)))]
    # R's first escaped quote may stand anywhere.
    if b"\\" in content and (at := content.find(ESCAPED_QUOTES.encode())) >= 0:
        sample += _first_lines(content[content.rfind(b"\n", 0, at) + 1 : content.find(b"\n", at) + 1])
    delimiters = [options.separator] if options.separator else _candidates(sample)
    text = "\n".join(sample)
    found = clevercsv.Detector().detect(text, delimiters=delimiters)
    if found is None and options.separator is None:
        raise DataError("It is not clear what separates the columns. Say which separator the file uses.")
    delimiter, quotechar, escapechar = (
        getattr(found, name, None) or "" for name in ("delimiter", "quotechar", "escapechar")
    )
    separator, quote = options.separator, options.quote
    if separator is None:
        separator = "" if _is_lone_column(lines, delimiter) else delimiter
    if quote is None:
        quote = "'" if quotechar == "'" and '"' not in text else '"'
        quote = ESCAPED_QUOTES if escapechar + quotechar == ESCAPED_QUOTES else quote
    return Dialect(separator, quote[-1:], quote[:-1])


def _first_lines(content: bytes) -> list[str]:
    head = content[:_HEAD_BYTES].decode(errors="ignore")
    lines = (head.rpartition("\n")[0] or head).split("\n", 2_000)[:2_000]
    lines = [re.sub("  +", " ", line)[:_LONGEST_LINE].strip(" ") for line in lines if line.strip()] or [""]
    # A comment is no guide to the dialect, unless it has the commas of a header.
    commas = lines[-1].count(",") or -1
    return [line for line in lines if not line.startswith("#") or line.count(",") == commas] or lines


def _candidates(lines: list[str]) -> list[str]:
    """Commas inside values can make neat rows too. They do not separate if a header above them has another mark."""
    marks = [mark for mark in SEPARATORS if mark]
    first = next((at for at, line in enumerate(lines) if "," in line), 0)
    only_in_numbers = not re.search(r"\D,|,\D", " ".join(lines))
    for mark in marks:
        counts = [line.count(mark) for line in lines[first - 1 :]] if first else [0]
        if counts[0] and 4 * counts.count(counts[0]) > 3 * len(counts) and (mark != " " or only_in_numbers):
            return [other for other in marks if other != ","]
    return marks


def _is_lone_column(lines: list[str], separator: str) -> bool:
    """A lone column has no separator, so a mark inside its values or its name is taken for one."""
    body = lines[min(len(lines) // 2, _SAMPLE_LINES) :]
    if separator == ",":
        return _is_lone_number(lines, body)
    return separator == " " and (_has_spaced_numbers(lines, body) or _is_lone_text(lines, body))


def _has_spaced_numbers(lines: list[str], body: list[str]) -> bool:
    """Whether lines such as 1 200 or < 0.5 hold one value each."""
    spaced = [line for line in lines[1:] if " " in line and not re.search("[a-zA-Z]", line)]
    cells = pa.array(spaced + body, pa.string())
    if not spaced or not numbers.every(numbers.are_numbers_or_limits(cells)):
        return False
    if len({line.count(" ") for line in spaced + body}) > 1 or any(
        re.search(r" (0\d|\D)|\D ", line) for line in spaced
    ):
        return True
    if lines[0].count(" ") != spaced[0].count(" "):
        return True
    raise DataError(
        f"{quoted(spaced[0])} could be one number, or several with spaces between them. "
        "Say whether the file has one column or is separated by spaces."
    )


def _is_lone_number(lines: list[str], body: list[str]) -> bool:
    """Whether lines such as 1,5 are one column with decimal commas, not two of whole numbers."""
    with_comma = pa.array([line for line in body if "," in line], pa.string())
    if not numbers.every(numbers.are_numbers_or_limits(with_comma)):
        return False
    if not len(with_comma):
        return len(body) > 2
    first = next((at for at, line in enumerate(lines) if re.match(r'"?[<>≤≥=\s]*[-+−$€£]?\.?\d', line)), 0)
    heading = re.sub('"[^"]*"', "name", lines[first - 1]) if first else None
    if heading and "," not in heading:
        return True
    if heading and not re.search(r", |[(\[][^)\]]*,", heading):
        return False
    if len({line.count(",") for line in lines[first:]}) > 1 or any(re.search(r",0\d", line) for line in body):
        return True
    raise DataError(
        f"{quoted(lines[first])} could be one number, or several with commas between them. "
        "Say whether the file has one column or is separated by commas."
    )


def _is_lone_text(lines: list[str], body: list[str]) -> bool:
    """Whether values such as New York stand under a one-word name. R's row names, in quotes or 1, 2, 3, do not."""
    if 10 * sum(" " in line for line in body) <= len(body):
        return True
    has_row_names = all(line.startswith(('"', f"{at} ")) for at, line in enumerate(lines[1:], 1))
    has_two_names = len(lines) > 1 and not re.search(r"\d", lines[1]) and re.search(r"\d", lines[-1])
    return " " not in lines[0] and not has_row_names and not has_two_names
