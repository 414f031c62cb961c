"""Numbers typed or pasted: a column with one value a line, or a list."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlecore.errors import DataError
from mlecore.formatting import counted, number, quoted
from mlecore.tables import numbers
from mlecore.tables.numbers import COMMA, POINT

MAX_VALUES = 100_000
MAX_CHARACTERS = 3_000_000

_CODE = re.compile(
    r"(?:[\w.]{1,50} *(?:<-|=) *)?(?:c?\((.*)\)|\{(.*)\}|\[(.*)\]|(?:np\.)?array\(\[(.*)\]\))", re.DOTALL
)
_R_INDEX = re.compile(r"^ *\[\d+\] +(?=\S)", re.MULTILINE)
_INVISIBLE = re.compile('[\ufeff\u200b"]|(?<=\\d)[\u00a0\u202f\u2009](?=\\d{3}(?!\\d))')
_SPACED_LIMIT = re.compile("([<>]=?|[≤≥])[ \u00a0]+(?=[-−.\\d])")
_LOOSE_COMMA = re.compile(r",(?!\S)|(?<!\S),(?!\d)")
_GAPS = re.compile(r"[\s,;]+")
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "missing"}
# What stands for a value: a word for one, a laboratory's "not detected", or a slip such as l2 or O.5.
_NO_HEADING = re.compile(
    r"(?i:inf|none|zero|one|two|three|four|five|six|seven|eight|nine|ten|n\.?[ad]\.?|n/d|bdl|lo[dq]|trace|not detected)"
    r"|[lIOo]+[.,]?\d[\d.,]*|\w?\d*[.,]\d+"
)


@dataclass(frozen=True)
class Values:
    """With any `limits`, such as <0.5, the values are text, which a fit takes as censored."""

    values: np.ndarray
    heading: str | None
    limits: tuple[str, ...] = ()

    def describe(self) -> str:
        """What was read, for the reader to check."""
        count, values = len(self.values), self.values
        some = values if count <= 8 else np.r_[values[:5], values[-2:]]
        shown = [value if self.limits else number(value, 12) for value in some]
        if count > 8:
            shown.insert(5, "…")
        under = f" under the heading {quoted(self.heading)}" if self.heading else ""
        censored = f", {len(self.limits):,} of them censored" if self.limits else ""
        return f"Read {counted(count, 'value')}{under}{censored}: {'; '.join(shown)}."


def read_values(text: str, decimal: str | None = None) -> Values:
    """`decimal` settles values such as 1,234. Without it they raise a DataError whose topic is "decimal"."""
    if len(text) > MAX_CHARACTERS:
        raise DataError(f"That is more than {MAX_CHARACTERS:,} characters. Upload the values as a file instead.")
    text, indices = _R_INDEX.subn("", _INVISIBLE.sub("", text))
    text = _SPACED_LIMIT.sub(r"\1", text)
    if (code := _CODE.fullmatch(text.strip())) and code.lastindex:
        text = code[code.lastindex] if ";" in text else code[code.lastindex].replace(",", ", ")
    lines = {at: line.strip() for at, line in enumerate(text.splitlines(), 1) if line.strip()}
    heading = lines.pop(min(lines)) if _has_heading(list(lines.values())) else None
    if code or indices or not _is_column(lines):
        cells = _list_cells("\n".join(lines.values()))
        places = np.arange(1, len(cells) + 1)
        unit = "Value"
    else:
        cells, places, unit = (
            [line.removesuffix(",").removesuffix(";") for line in lines.values()],
            np.array([*lines]),
            "Line",
        )
    if not cells:
        raise DataError("There are no values yet. Type some numbers, such as 3, 2, 5.")
    if len(cells) > MAX_VALUES:
        raise DataError(f"That is {len(cells):,} values, and the limit here is {MAX_VALUES:,}. Upload a file instead.")
    signs = numbers.limit_signs(written := _array(cells))
    bare = pc.if_else(is_limit := pc.not_equal(signs, ""), numbers.unsigned(written), written)
    values = _Cells(bare, places, unit).convert(decimal)
    if not is_limit.true_count:
        return Values(values, heading)
    spelled = numbers.signed(pa.array(values), signs)
    return Values(spelled.to_numpy(zero_copy_only=False), heading, tuple(spelled.filter(is_limit).to_pylist()))


def _array(cells: list[str]) -> pa.Array:
    return pa.array([cell.encode(errors="replace") for cell in cells], pa.string())


def _has_heading(lines: list[str]) -> bool:
    """A heading is a first line that starts with a letter, above a column of single numbers."""
    if len(lines) < 2 or not lines[0][0].isalpha() or lines[0].lower() in _MISSING or _NO_HEADING.fullmatch(lines[0]):
        return False
    is_list = re.search(r"[,;] *[-−]?[\d.]+$", lines[0])
    return not is_list and numbers.are_numbers_or_limits(_array(lines[1:3])).true_count > 0


def _is_column(lines: dict[int, str]) -> bool:
    """Several lines are a column unless they are plainly one list that runs on. A table is neither, and is refused."""
    if len(lines) < 2:
        return False
    texts = list(lines.values())
    singles = numbers.are_numbers_or_limits(_array([text.rstrip(",;") for text in texts[:-1]]))
    counts = [len(_GAPS.split(text.rstrip(",;"))) for text in texts]
    if 2 * singles.true_count >= len(singles) or (usual := Counter(counts).most_common(1)[0][0]) == 1:
        return True
    if all(text.endswith((",", ";")) for text in texts[:-1]):
        return False
    if any("\t" in text for text in texts) or (usual == counts[-1] and counts.count(usual) > 1):
        at = next(at for at, count in zip(lines, counts, strict=True) if count > 1)
        raise DataError(
            f"Line {at:,}, {quoted(lines[at])}, starts a table with several columns. Paste one column of it. "
            "If it is all one sample, put the values on one line."
        )
    return min(counts[:-1]) < 3 and not re.search("[,;] ", texts[0])


def _list_cells(text: str) -> list[str]:
    """One text per value. The work is to tell a comma between two numbers from a comma inside one."""
    if padded := re.search(r"(?<![\d.,])[1-9]\d{0,2} 0\d\d(?!\d)", text):
        raise DataError(
            f"{quoted(padded[0])} could be one number or several. "
            "Remove the spaces inside numbers, or put semicolons between them."
        )
    if ";" in text:
        return [cell.strip() for cell in re.split(r"[;\n]", text) if cell.strip()]
    if doubled := re.search(r"(?<![^\s,])[^\s,]{0,40}, ?,[^\s,]{0,40}", text):
        raise DataError(f"{quoted(doubled[0])} has two commas with no value between them. Remove one.")
    whole, split = _LOOSE_COMMA.sub(" ", text).split(), text.replace(",", " ").split()
    if whole == split or len(whole) > MAX_VALUES:
        return whole
    is_number = numbers.are_numbers_or_limits(_array(whole))
    if not numbers.every(is_number):
        # Among values with spaces between them, one that is no number is a slip, and must not split the others.
        is_run = len(whole) == len(text.strip().splitlines())
        return split if is_run else whole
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


@dataclass(frozen=True)
class _Cells:
    cells: pa.Array
    places: np.ndarray
    unit: str

    def convert(self, decimal: str | None) -> np.ndarray:
        cells = self.cells
        self._refuse_words()
        # A space may group thousands, but as often it stands between two pasted columns.
        spaced = cells.filter(pc.match_substring_regex(cells, r"\d \d"))
        if len(spaced):
            raise DataError(f"{self._show(spaced)}, could be one number or several. Remove the space inside it.")
        point, comma = (numbers.witnesses(cells, mark) for mark in numbers.MARKS)
        if len(point) and len(comma):
            odd, name = (point, "point") if len(point) < len(comma) else (comma, "comma")
            raise DataError(f"{self._show(odd)}, has a decimal {name}, and others do not. Use one mark throughout.")
        unsure = numbers.unsure(cells)
        is_plain = not pc.match_substring(unsure, COMMA).true_count
        if (mark := numbers.decimal_mark(cells, decimal or (POINT if is_plain else None))) is None:
            if len(sure := pa.concat_arrays([point, comma])) and (decimal or is_plain):
                raise DataError(f"{self._show(sure)}, has another decimal mark than the rest. Use one mark throughout.")
            raise DataError(
                f"{self._show(unsure)}, could mean {numbers.two_readings(unsure[0].as_py())}. "
                "Say which is the decimal mark.",
                "decimal",
            )
        if len(numbers.units(cells)) > 1:
            raise DataError("Only some values have the same per cent or currency sign. Write them all in one unit.")
        values = np.array(numbers.convert(cells, mark), dtype=float)
        if not np.isfinite(values).all():
            huge = cells.filter(~np.isfinite(values))
            raise DataError(f"{self._show(huge)}, is too large to work with. Correct or remove it.")
        return values

    def _refuse_words(self) -> None:
        words = self.cells.filter(pc.invert(numbers.are_numbers(self.cells)))
        if not len(words):
            return
        if words[0].as_py().lower() in _MISSING:
            raise DataError(f"{self._show(words)}, marks a missing value. Remove it.")
        raise DataError(f"{self._show(words)}, is not a number. Correct or remove it.")

    def _show(self, some: pa.Array) -> str:
        """The first of `some`, with its place."""
        return f"{self.unit} {self.places[pc.index(self.cells, some[0]).as_py()]:,}, {quoted(some[0].as_py())}"
