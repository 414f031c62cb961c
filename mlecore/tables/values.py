"""A list of numbers, typed or pasted."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.errors import DataError
from mlecore.tables import numbers
from mlecore.tables.doubts import quoted

MAX_VALUES = 100_000
MAX_CHARACTERS = 3_000_000

_CODE = re.compile(
    r"(?:[\w.]{1,50} *(?:<-|=) *)?(?:c?\((.*)\)|\{(.*)\}|\[(.*)\]|(?:np\.)?array\(\[(.*)\]\))", re.DOTALL
)
_R_INDEX = re.compile(r"^ *\[\d+\] +(?=\S)", re.MULTILINE)
_INVISIBLE = re.compile('[\ufeff\u200b"]|(?<=\\d)[\u00a0\u202f\u2009](?=\\d{3}(?!\\d))')
_LOOSE_COMMA = re.compile(r",(?!\S)|(?<!\S),(?!\d)")
_SPACED_THOUSANDS = re.compile(r"[-−]?[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d+)?")
_MISSING = {"na", "n/a", "#n/a", "nan", "null"}
_NOT_HEADINGS = _MISSING | set("inf none zero one two three four five six seven eight nine ten".split())  # noqa: SIM905


def parse_values(text: str) -> np.ndarray:
    """Numbers separated by commas, spaces, semicolons or line breaks. A pasted column may have a heading."""
    if len(text) > MAX_CHARACTERS:
        raise DataError(f"That is more than {MAX_CHARACTERS:,} characters. Upload the values as a file instead.")
    text = _R_INDEX.sub("", _INVISIBLE.sub("", text)).strip()
    if (code := _CODE.fullmatch(text)) and code.lastindex:
        text = code[code.lastindex] if ";" in text else code[code.lastindex].replace(",", " ")
    lines = _without_heading([line.strip() for line in text.splitlines() if line.strip()])
    _refuse_spaced_thousands(lines)
    cells = _cells(lines)
    if not cells:
        raise DataError("There are no values yet. Type some numbers, such as 3, 2, 5.")
    if len(cells) > MAX_VALUES:
        raise DataError(f"That is {len(cells):,} values, and the limit here is {MAX_VALUES:,}. Upload a file instead.")
    values = _convert(_array(cells))
    if not np.isfinite(values).all():
        at = int(np.argmin(np.isfinite(values)))
        raise DataError(f"Value {at + 1:,}, {quoted(cells[at])}, is too large to work with. Correct or remove it.")
    return values


def _array(cells: list[str]) -> pa.Array:
    return pa.array([cell.encode(errors="replace") for cell in cells], pa.string())


def _without_heading(lines: list[str]) -> list[str]:
    """A heading is a first line that starts with a letter, above a column of single numbers."""
    if len(lines) < 2 or not lines[0][0].isalpha() or lines[0].lower() in _NOT_HEADINGS:
        return lines
    if "\t" in lines[0] and "\t" in lines[1]:
        raise DataError("That is a table with several columns. Paste one column of it.")
    is_list = re.search(r"[,;] *[-−]?[\d.]+$", lines[0])
    return lines[1:] if not is_list and numbers.every(numbers.are_numbers(_array(lines[1:2]))) else lines


def _refuse_spaced_thousands(lines: list[str]) -> None:
    spaced = [line for line in lines if " " in line]
    is_column = len(lines) > 1 and spaced and all(map(_SPACED_THOUSANDS.fullmatch, spaced))
    padded = re.search(r"(?<![\d.,])[1-9]\d{0,2} 0\d\d(?!\d)", "\n".join(spaced))
    if padded or is_column:
        raise DataError(
            f"{quoted(padded[0] if padded else spaced[0])} could be one number or several. "
            "Remove the spaces inside numbers, or put semicolons between them."
        )


def _cells(lines: list[str]) -> list[str]:
    """One text per value. The work is to tell a comma between two numbers from a comma inside one."""
    text = "\n".join(lines).replace(";", " ")
    whole, split = _LOOSE_COMMA.sub(" ", text).split(), text.replace(",", " ").split()
    if whole == split or len(whole) > MAX_VALUES:
        return whole
    cells = _array(whole)
    if not numbers.every(numbers.are_numbers(cells)):
        has_word = not numbers.every(numbers.are_numbers(_array(split)))
        return whole if has_word and len(whole) > 1 and all(cell.count(",") < 2 for cell in whole) else split
    with_comma = [cell for cell in whole if "," in cell]
    # Nobody lists values as 1,050: a piece with a leading zero belongs to the number before it.
    if any(re.search(r",0\d|\.\d{3},\d\d?$", cell) for cell in with_comma) and not _LOOSE_COMMA.search(text):
        return whole
    if len(whole) == 1 and (whole[0].count(",") > 1 or "." in whole[0]):
        return split
    if len(whole) == 1 or _LOOSE_COMMA.search(text) or all(cell.count(",") > 1 for cell in whole):
        raise DataError(
            f"{quoted(with_comma[0])} could be one number or several. Put a space after each comma between values, "
            "and write decimals with a point."
        )
    return whole


def _convert(cells: pa.Array) -> np.ndarray:
    if (at := pc.index(numbers.are_numbers(cells), False).as_py()) >= 0:
        word = cells[at].as_py()
        cause = (
            "marks a missing value. Remove it" if word.lower() in _MISSING else "is not a number. Correct or remove it"
        )
        raise DataError(f"Value {at + 1:,}, {quoted(word)}, {cause}.")
    marks = numbers.possible_marks(cells)
    if not marks:
        raise DataError("Some values have a decimal point and others a decimal comma. Use one mark throughout.")
    if len(marks) == 2 and "," in (example := numbers.first_marked(cells) or ""):
        raise DataError(
            f"{quoted(example)} could mean {numbers.two_readings(example)}. "
            "Write decimals with a point, and leave out thousands separators."
        )
    if len(numbers.units(cells)) > 1:
        raise DataError("Only some values have the same per cent or currency sign. Write them all in one unit.")
    return np.array(numbers.convert(cells, marks[0]), dtype=float)
