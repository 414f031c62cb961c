"""What separates the cells of a text file."""

import re

import pyarrow as pa

from mlecore.errors import DataError
from mlecore.tables import numbers
from mlecore.tables.doubts import quoted
from mlecore.tables.options import SEPARATORS

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 3_000
_LONGEST_LINE = 600


def find_dialect(head: str) -> tuple[str, str]:
    """The separator ("" for a lone column) and the quote mark, from the start of a file."""
    import clevercsv

    lines = [re.sub("  +", " ", line)[:_LONGEST_LINE].strip(" ") for line in head.split("\n", 2_000)[:2_000]]
    lines = [line for line in lines if line.strip()] or [""]
    # A comment is no guide to the dialect, unless it has the commas of a header.
    commas = lines[-1].count(",") or -1
    lines = [line for line in lines if not line.startswith("#") or line.count(",") == commas] or lines
    sample = "\n".join(lines[: max(3, min(_SAMPLE_LINES, _SAMPLE_CHARACTERS // (len(lines[-1]) + 1)))])
    delimiters = [mark for mark in SEPARATORS if mark]
    dialect = clevercsv.Detector().detect(sample, delimiters=delimiters)
    if dialect is None:
        raise DataError("It is not clear what separates the columns. Say which separator the file uses.")
    # A lone column has no separator, so a mark inside its values or its name is taken for one.
    body = lines[min(len(lines) // 2, _SAMPLE_LINES) :]
    lone = dialect.delimiter == "," and _is_lone_number(lines, body)
    lone = lone or (dialect.delimiter == " " and _is_lone_text(lines, body))
    return "" if lone else dialect.delimiter or "", "'" if dialect.quotechar == "'" else '"'


def _is_lone_number(lines: list[str], body: list[str]) -> bool:
    """Whether lines such as 1,5 are one column with decimal commas, not two of whole numbers."""
    with_comma = pa.array([line for line in body if "," in line], pa.string())
    if not numbers.every(numbers.are_numbers(with_comma)):
        return False
    if not len(with_comma):
        return len(body) > 2
    first = next((at for at, line in enumerate(lines) if re.match(r'"?[-+−$€£]?\.?\d', line)), 0)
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
