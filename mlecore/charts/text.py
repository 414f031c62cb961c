"""Numbers formatted in the browser, as `mlecore.formatting` formats them in Python."""

from typing import Any

import numpy as np

from mlecore.charts.expression import Expr, choose, vega


def join(*parts: Any) -> Expr:
    return vega("('' + " + " + ".join("{}" for _ in parts) + ")", *parts)


def _formatted(value: Any, pattern: Any) -> Expr:
    return vega("(isNaN({0}) ? '–' : replace(replace(format({0}, {1}), 'Infinity', '∞'), 'e+', 'e'))", value, pattern)


def number(value: Any, digits: Any = 4) -> Expr:
    whole = (abs(value) >= 10 ** (digits - 1)) & (abs(value) < 1e9)
    return _formatted(value, choose(whole, ".0f", join(".", digits, "~g")))


def fixed(value: Any, decimals: int = 3) -> Expr:
    return _formatted(value, choose(abs(value) < 1e12, f".{decimals}f", ".4~g"))


def from_log(log_value: Expr, digits: int = 3) -> Expr:
    """exp(`log_value`), also far beyond the range of a float."""
    log10 = log_value / np.log(10)
    # The small shift carries a mantissa that would round to 10 into the exponent.
    exponent = np.floor(log10 - np.log10(1 - 0.5 * 10.0**-digits))
    scientific = join(number(10 ** (log10 - exponent), digits), "e", exponent)
    ordinary = ((log10 >= -4) & (log10 < 9)) | ~np.isfinite(log10)
    return choose(ordinary, number(np.exp(log_value), digits), scientific)
