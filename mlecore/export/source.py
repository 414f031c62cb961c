"""Pieces of source code. A user's text enters a script only through `identifiers` and `string`."""

import keyword
import math
import re
import sys
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from mlecore.families import FAMILIES, Family, Parameter

DATA_FILE = "likelihood_data.csv"
MOST_INLINE = 400

_WIDTH = 100
_SCIPY = ("linalg", "optimize", "special", "stats")
_BASE_R = {"base", "graphics", "methods", "splines", "stats", "stats4", "utils"}
_NEEDS = "# Needs: "
_TEXT_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|#.*')
_RESERVED = {*keyword.kwlist, "function", "next", "repeat", "TRUE", "FALSE", "NULL", "NA", "Inf", "NaN", "np", "I", "C"}
_RESERVED |= {"Intercept", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}


@dataclass(frozen=True)
class Scripts:
    """Each script is given a first line that names the packages that it needs.

    If the data are too many to write out, both scripts read `data` from DATA_FILE.
    """

    python: str
    r: str
    data: pd.DataFrame | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        for language, needs in (("python", _python_needs), ("r", _r_needs)):
            # A copy made by `replace` arrives with the line already.
            code = re.sub(rf"\A{_NEEDS}.*\n", "", getattr(self, language))
            object.__setattr__(self, language, f"{_NEEDS}{needs(_TEXT_OR_COMMENT.sub('', code))}\n{code}")


def _python_needs(code: str) -> str:
    packages = set(re.findall(r"(?m)^ *(?:import|from) (\w+)", code)) - sys.stdlib_module_names
    return f"pip install {' '.join(sorted(packages))}" if packages else "only Python itself"


def _r_needs(code: str) -> str:
    found = re.findall(r"\blibrary\(([\w.]+)\)|([\w.]+)::", code)
    packages = sorted({attached or prefix for attached, prefix in found} - _BASE_R)
    listing = ", ".join(map(string, packages))
    return f"install.packages({f'c({listing})' if packages[1:] else listing})" if packages else "only base R"


def limiting(family: Family, values: list[float]) -> tuple[Family, list[float]]:
    """With an infinite last parameter a family is a simpler one, which is the only way that SciPy can compute it."""
    limits = [name for name, on_edge in family.special_cases.items() if on_edge]
    return (FAMILIES[limits[0]], values[:-1]) if limits and values[-1] == math.inf else (family, values)


def variable_name(parameter: Parameter) -> str:
    """Python keeps the word lambda for itself."""
    return "lam" if parameter.name == "lambda" else parameter.name


def identifiers(names: Iterable[str]) -> list[str]:
    """Distinct names that are plain words in both languages."""
    found: list[str] = []
    for name in names:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        word = "_".join(re.findall("[A-Za-z0-9]+", letters))[:40]
        word = word if word[:1].isalpha() else f"x{word}"
        while word in _RESERVED or word in found:
            word += "_"
        found.append(word)
    return found


def string(text: str) -> str:
    """A literal that means the same in both languages."""
    escaped = (f"\\{c}" if c in '\\"' else c if c.isprintable() else f"\\U{ord(c) or 0xFFFD:08x}" for c in text)
    return f'"{"".join(escaped)}"'


def numeral(value: float, infinity: str = "np.inf", nan: str = "np.nan") -> str:
    return repr(float(value)).removesuffix(".0").replace("inf", infinity).replace("nan", nan)


def near(value: float, uncertainty: float) -> str:
    """`value`, rounded to a fraction of its uncertainty."""
    return numeral(round(float(value), 1 - math.floor(math.log10(uncertainty))))


def bracketed(opening: str, items: Iterable[str], closing: str, indent: str = "") -> str:
    """A list on one line if it fits, and otherwise wrapped between its items."""
    items = list(items)
    if len(line := f"{indent}{opening}{', '.join(items)}{closing}") <= _WIDTH:
        return line
    lines = [""]
    for item in items:
        if lines[-1] and len(indent + lines[-1] + item) > _WIDTH - 8:
            lines.append("")
        lines[-1] += f"{item}, "
    body = "\n".join(f"{indent}    {line.rstrip()}" for line in lines).removesuffix(",")
    return f"{indent}{opening}\n{body}\n{indent}{closing}"


def script(*blocks: str) -> str:
    """The blocks that are not empty, a blank line apart."""
    return "\n\n".join(block.strip("\n") for block in blocks if block) + "\n"


def with_imports(python: str) -> str:
    """A Python script, under the imports that it uses."""
    code = _TEXT_OR_COMMENT.sub(lambda text: "np." * ("np." in text[0] and "~" in text[0]), python)
    modules = {"np": "numpy", "pd": "pandas", "sm": "statsmodels.api", "smf": "statsmodels.formula.api"}
    lines = [f"import {module} as {name}" for name, module in modules.items() if re.search(rf"\b{name}\.", code)]
    if "patsy.dmatrices(" in code:
        lines.append("import patsy")
    if parts := [name for name in _SCIPY if re.search(rf"(?<![\w.]){name}\.", code)]:
        lines.append(f"from scipy import {', '.join(parts)}")
    if "approx_hess(" in code:
        lines.append("from statsmodels.tools.numdiff import approx_hess")
    return script("\n".join(lines), python)
