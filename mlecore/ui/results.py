"""A fit's figures, as words and as a table."""

import math
from collections.abc import Sequence

from mlecore.formatting import coefficient, estimate, listed, number, p_value
from mlecore.inference.fit import Fit
from mlecore.reports.meaning import ratio_text
from mlecore.reports.report import Report
from mlecore.ui.display import table

_METHODS = {"exact": "exact", "profile": "profile likelihood", "wald": "Wald, as the table is too large to profile"}


def estimates(fit: Fit) -> str:
    """'μ = 50.23 and σ = 8.782'."""
    symbols = [parameter.symbol for parameter in fit.model.parameters]
    return listed(
        f"{symbol} = {value}" for symbol, value in zip(symbols, map(estimate, fit.params, fit.se), strict=True)
    )


def report_table(report: Report, caption: str = "Maximum likelihood estimates", names: Sequence[str] = ()) -> None:
    """`names` stand in for the parameters' own."""
    rows = []
    for name, (_, row) in zip(names or map(coefficient, report.table.index), report.table.iterrows(), strict=True):
        best, (low, high) = estimate(row["estimate"], row["se"]), _ends(row["lower"], row["upper"])
        cells = [name, best, number(row["se"]), f"{low} to {high}"]
        if "p" in row:
            cells.append("" if math.isnan(row["p"]) else p_value(row["p"]))
        if report.ratio:
            best, low, high = map(ratio_text, row[["ratio", "ratio_lower", "ratio_upper"]])
            cells.append("" if math.isnan(row["ratio"]) else f"{best} ({low} to {high})")
        rows.append(cells)
    header = ["Parameter", "Estimate", "Standard error", "95% interval", *["p"] * ("p" in report.table)]
    table(f"{caption} (intervals: {_METHODS[report.method]})", [*header, *filter(None, [report.ratio])], rows)


def _ends(low: float, high: float) -> tuple[str, str]:
    return estimate(low, 2 * (high - low)), estimate(high, 2 * (high - low))
