"""A fit on the Your data page, with all that is said about it."""

from dataclasses import dataclass

import pandas as pd

from mlecore.inference.fit import Fit
from mlecore.lessons.your_data.rows import Rows
from mlecore.reports.report import Report


@dataclass(frozen=True)
class Result:
    """`model` holds phrases that describe the model, and `frame` the chosen rows as they were loaded."""

    fit: Fit
    report: Report
    model: tuple[str, ...]
    response: str
    rows: Rows
    frame: pd.DataFrame
    findings: tuple[str, ...] = ()

    @property
    def heading(self) -> str:
        return ", ".join([*self.model, *self.rows.described()])

    @property
    def independence(self) -> list[str]:
        """A robust fit has a note of its own."""
        return ["The intervals and p-values take every row to be independent of the others."] * (not self.fit.is_robust)
