"""A fit's figures, as words and as a table."""

from collections.abc import Sequence

from mlecore.formatting import estimate, listed
from mlecore.inference.fit import Fit
from mlecore.reports.report import Report
from mlecore.reports.tables import METHODS, estimate_rows
from mlecore.ui.display import table


def estimates(fit: Fit) -> str:
    """'μ = 50.23 and σ = 8.782'."""
    symbols = [parameter.symbol for parameter in fit.model.parameters]
    return listed(
        f"{symbol} = {value}" for symbol, value in zip(symbols, map(estimate, fit.params, fit.se), strict=True)
    )


def report_table(report: Report, caption: str = "Maximum likelihood estimates", names: Sequence[str] = ()) -> None:
    """`names` stand in for the parameters' own."""
    table(f"{caption} (intervals: {METHODS[report.method]})", *estimate_rows(report, names))
