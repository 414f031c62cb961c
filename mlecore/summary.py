"""A fit written out for a terminal or a notebook."""

import textwrap
from html import escape

import pandas as pd

from mlecore.formatting import estimate, fixed, number


class Summary(str):
    """Plain text that a notebook shows as a table."""

    html: str

    @classmethod
    def of(
        cls, title: str, estimates: pd.DataFrame, totals: tuple[int, float, float, float], notes: list[str], kind: str
    ) -> "Summary":
        """`estimates` may have intervals of this `kind`. `totals` are n, the log-likelihood, AIC and BIC."""
        rows = [["", "Estimate", "Std. error", *["Lower", "Upper"] * bool(kind)]]
        for name, value, se, *ends in estimates.itertuples():
            spread = se if se > 0 or not ends else ends[1] - ends[0]
            rows.append([name, estimate(value, spread), number(se), *(estimate(end, spread) for end in ends)])
        n, loglik, aic, bic = totals
        figures = [f"log-likelihood {fixed(loglik)}", f"AIC {fixed(aic)}"]
        figures = [f"n = {n:,}", *figures, f"BIC {fixed(bic)}"] if n else figures
        notes = [f"Lower and upper are the ends of {kind.replace('wald', 'Wald')} intervals."] * bool(kind) + notes

        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        lines = [title, ", ".join(figures), "", *table, "", *(textwrap.fill(note, 100) for note in notes)]
        summary = cls("\n".join(lines).rstrip())
        summary.html = _html(title, ", ".join(figures), rows, notes)
        return summary

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.html


def _html(title: str, figures: str, rows: list[list[str]], notes: list[str]) -> str:
    def wrapped(tag: str, texts: list[str]) -> str:
        return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

    body = "".join(f"<tr>{wrapped('th', row[:1])}{wrapped('td', row[1:])}</tr>" for row in rows[1:])
    return (
        f"<p>{wrapped('strong', [title])}<br>{escape(figures)}</p>"
        f"<table><thead><tr>{wrapped('th', rows[0])}</tr></thead><tbody>{body}</tbody></table>{wrapped('p', notes)}"
    )
