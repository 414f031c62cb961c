"""A fit written out for a terminal or a notebook."""

import textwrap
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from mlecore.formatting import estimate, fixed, number

if TYPE_CHECKING:
    from mlecore.inference.fit import Fit


class Summary(str):
    """Plain text that a notebook shows as a table."""

    html: str

    @classmethod
    def of(cls, fit: "Fit", intervals: pd.DataFrame | None = None, kind: str = "") -> "Summary":
        rows = [["", "Estimate", "Std. error", *([] if intervals is None else ["Lower", "Upper"])]]
        for i, (name, value, se) in enumerate(zip(fit.model.names, fit.theta, fit.se, strict=True)):
            ends = [] if intervals is None else list(intervals.iloc[i])
            spread = se if se > 0 or not ends else ends[1] - ends[0]
            rows.append([name, estimate(value, spread), number(se), *(estimate(end, spread) for end in ends)])
        figures = [f"log-likelihood {fixed(fit.loglik)}", f"AIC {fixed(fit.aic)}"]
        figures = [f"n = {fit.n:,}", *figures, f"BIC {fixed(fit.bic)}"] if fit.n else figures
        notes = fit.notes if intervals is None else [f"Lower and upper are the ends of {kind} intervals.", *fit.notes]
        notes = [note.replace("% wald", "% Wald") for note in notes]

        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        lines = [fit.model.title, ", ".join(figures), "", *table, "", *(textwrap.fill(note, 100) for note in notes)]
        summary = cls("\n".join(lines).rstrip())
        summary.html = _html(fit.model.title, ", ".join(figures), rows, notes)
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
