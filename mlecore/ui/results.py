"""A fit's figures, as words and as a table."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mlecore.formatting import estimate, listed, number
from mlecore.inference.fit import Fit
from mlecore.ui.display import table


def estimates(fit: Fit) -> str:
    """'μ = 50.23 and σ = 8.782'."""
    symbols = [parameter.symbol for parameter in fit.model.parameters]
    return listed(
        f"{symbol} = {value}" for symbol, value in zip(symbols, map(estimate, fit.params, fit.se), strict=True)
    )


def correlation(fit: Fit) -> float:
    """Between the estimates of the first two parameters."""
    return float(fit.cov.iloc[0, 1] / (fit.se.iloc[0] * fit.se.iloc[1]))


def estimates_table(fit: Fit, names: Sequence[str] | None = None, ratio: str | None = None) -> None:
    """Estimates with standard errors and 95% intervals. `ratio` heads a column of exp(coefficient) for the slopes."""
    names = names or [parameter.symbol for parameter in fit.model.parameters]
    rows = []
    for index, (name, value, se, ends) in enumerate(
        zip(names, fit.params, fit.se, fit.confint().to_numpy(), strict=True)
    ):
        rows.append([name, estimate(value, se), number(se), " to ".join(estimate(end, se) for end in ends)])
        if ratio:
            with np.errstate(over="ignore"):
                best, low, high = map(number, np.exp([value, *ends]))
            rows[-1].append(f"{best} ({low} to {high})" if index else "")
    table(
        "Maximum likelihood estimates",
        ["Parameter", "Estimate", "Standard error", "95% interval", *filter(None, [ratio])],
        rows,
    )
