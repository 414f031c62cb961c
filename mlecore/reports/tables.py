"""A fit's figures as rows of text, and any such rows as HTML."""

import html
import math
from collections.abc import Iterable, Sequence

from mlecore.formatting import alike, estimate, number, p_value
from mlecore.reports.report import Report

METHODS = {
    "exact": "exact",
    "profile": "profile likelihood",
    "wald": "Wald, as the table is too large to profile",
    "robust": "Wald, from robust standard errors",
}


def estimate_rows(report: Report, names: Sequence[str] = ()) -> tuple[list[str], list[list[str]]]:
    """A header and rows. `names` stand in for the parameters' own."""
    rows = []
    for name, (_, row) in zip(names or report.labels, report.table.iterrows(), strict=True):
        cells = [name, estimate(row["estimate"], row["se"]), number(row["se"]), span(row["lower"], row["upper"])]
        if "p" in row:
            cells.append("" if math.isnan(row["p"]) else p_value(row["p"]))
        if report.ratio:
            ratios = alike(*row[["ratio", "ratio_lower", "ratio_upper"]])
            cells.append("" if math.isnan(row["ratio"]) else "{} ({} to {})".format(*ratios))
        rows.append(cells)
    header = ["Parameter", "Estimate", "Standard error", "95% interval", *["p"] * ("p" in report.table)]
    return [*header, *filter(None, [report.ratio])], rows


def span(low: float, high: float) -> str:
    return "{} to {}".format(*alike(low, high))


def as_html(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]], words: Sequence[int] = ()) -> str:
    """All of it plain text. The first column names the rows; the rest are figures, bar those in `words`."""

    def cells(row: Sequence[object], scope: str) -> str:
        marks = [f'th scope="{scope}"' if scope == "col" or not index else "td" for index in range(len(row))]
        kinds = ["words" if not index or index in words else "figure" for index in range(len(row))]
        return "".join(
            f'<{mark} class="{kind}">{html.escape(str(cell))}</{mark[:2]}>'
            for mark, kind, cell in zip(marks, kinds, row, strict=True)
        )

    body, name = "".join(f"<tr>{cells(row, 'row')}</tr>" for row in rows), html.escape(caption)
    return (
        f'<div class="lab-table" tabindex="0" role="group" aria-label="{name}"><table><caption>{name}</caption>'
        f"<thead><tr>{cells(header, 'col')}</tr></thead><tbody>{body}</tbody></table></div>"
    )
