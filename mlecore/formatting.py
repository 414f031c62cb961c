"""Numbers as people read them."""

import math
from collections.abc import Iterable

MINUS = "−"


def number(value: float, digits: int = 4) -> str:
    """`digits` significant digits without trailing zeros; whole parts below a billion stay whole."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    text = f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"
    mantissa, _, exponent = text.partition("e")
    return mantissa.replace("-", MINUS) + (f"e{int(exponent)}" if exponent else "")


def estimate(value: float, uncertainty: float) -> str:
    """Enough digits of `value` to show changes of a hundredth of its `uncertainty`, and at least four."""
    if not (0 < uncertainty < abs(value) < math.inf):
        return number(value)
    return number(value, min(16, max(4, 3 + math.ceil(math.log10(abs(value) / uncertainty)))))


def alike(*values: float) -> list[str]:
    """Figures that stand together, such as the ends of an interval, to one precision that shows how they differ."""
    sizes = [abs(value) for value in values if 0 < abs(value) < math.inf]
    finite = [value for value in values if math.isfinite(value)]
    if not sizes:
        return list(map(number, values))
    largest, width = max(sizes), (max(finite) - min(finite)) or max(sizes)
    digits = min(16, max(4, 3 + math.ceil(math.log10(largest / width / 2))))
    decimals = max(digits - 1 - math.floor(math.log10(largest)), 1 - math.floor(math.log10(min(sizes))), 0)
    if largest >= 1e9 or largest < 1e-3 or min(sizes) < 1e-5 * largest:
        return [number(value, digits) for value in values]
    decimals = 0 if all(value == round(value) for value in finite) else decimals
    return [fixed(value, decimals) for value in values]


def ratio_text(value: float) -> str:
    """Enough digits to tell a ratio from 1."""
    return number(value, 4 if not 0 < abs(value - 1) < 0.01 else min(15, 3 - math.floor(math.log10(abs(value - 1)))))


def fixed(value: float, decimals: int = 3) -> str:
    """A fixed count of decimals, for log-likelihoods, whose differences matter more than their size."""
    if not abs(value) < 1e12:
        return number(value)
    return f"{value:z.{decimals}f}".replace("-", MINUS)


def from_log(log_value: float, digits: int = 3) -> str:
    """exp(`log_value`), also far beyond the range of a float: 2.15e-157, 4.07e-1560."""
    if not math.isfinite(log_value) or abs(log_value) < 700:
        return number(math.exp(log_value), digits)
    exponent, fraction = divmod(log_value / math.log(10), 1)
    mantissa, _, carry = f"{10**fraction:.{digits - 1}e}".partition("e")
    return f"{float(mantissa):g}e{int(exponent) + int(carry)}"


def p_value(p: float, sign: bool = False) -> str:
    """With `sign`, the text can follow a "p": '= 0.03' or '< 1e-300'."""
    return "< 1e-300" if p < 1e-300 else "= " * sign + number(p, 3)


def latex(text: str) -> str:
    """A number formatted above, for use inside a typeset formula."""
    mantissa, _, exponent = text.replace(MINUS, "-").replace("∞", r"\infty").partition("e")
    return rf"{mantissa} \times 10^{{{exponent}}}" if exponent else mantissa


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def listed(items: Iterable[str], last: str = "and") -> str:
    """'a', 'a and b', 'a, b and c'."""
    *head, tail = items
    return f"{', '.join(head)} {last} {tail}" if head else tail


def counted(count: int, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(text: object) -> str:
    """Someone's own words, for a message."""
    text = str(text)
    return f"“{text if len(text) <= 40 else text[:39] + '…'}”"
