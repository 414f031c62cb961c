"""A fit as one HTML file that stands alone. Every piece of a visitor's text is escaped, and nothing in it runs."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from html import escape

import pandas as pd

from mlecore import export
from mlecore.charts.plots import pictures
from mlecore.charts.svg import svg
from mlecore.errors import LikelihoodError
from mlecore.formatting import counted, fixed, number
from mlecore.lessons.your_data.result import Result
from mlecore.reports.scales import predictors
from mlecore.reports.tables import METHODS, as_html, estimate_rows

_MOST_ATTACHED_CELLS = 500_000
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; overflow-wrap: anywhere } h2 { font-size: 1.15rem; margin-top: 2rem }
table { border-collapse: collapse } caption { text-align: left; color: #555 }
th, td { padding: 0.2rem 0.8rem; border-bottom: 1px solid #ddd }
.words { text-align: left } .figure { text-align: right }
body > svg { width: 29rem; max-width: 100%; margin: 0.5rem 0; vertical-align: top }
pre, .lab-table { overflow-x: auto } pre { background: #f5f5f5; padding: 1rem; font-size: 13px }
</style>"""


def document(result: Result, source: str) -> bytes:
    """`source` names the table."""
    fit, report = result.fit, result.report
    figures = f"Log-likelihood {fixed(fit.loglik)}, AIC {fixed(fit.aic, 2)}, from {fit.n:,.10g} observations."
    parts = [
        _HEAD,
        _tag("title", result.heading),
        _tag("h1", result.heading),
        _tag("h2", "The data"),
        _tag("p", f"From {source}. The fit uses {counted(fit.built_in.y.size, 'row')}."),
        _description(result),
        _tag("h2", "Estimates"),
        as_html(f"Intervals: {METHODS[report.method]}", *estimate_rows(report)),
        *(_tag("p", sentence) for sentence in (figures, *result.findings, *fit.notes, *result.independence)),
        _tag("h2", "The fit and its checks"),
        *_plots(result),
        _tag("h2", "A methods paragraph to adapt"),
        _tag("p", methods(result)),
        _tag("h2", "Scripts"),
        *_scripts(result),
        "</html>",
    ]
    return "\n".join(parts).encode()


def methods(result: Result) -> str:
    fit, found = result.fit, result.fit.built_in.observations
    kind = {"exact": "exact", "profile": "profile-likelihood"}.get(result.report.method, "Wald")
    sentences = [
        f"The following model was fitted to {fit.n:,.10g} observations by maximum likelihood: {result.heading}.",
        "Each censored value contributed the probability of its range." * bool(found.censoring),
        "The likelihood was conditioned on a value being recordable." * bool(found.truncation),
        f"{counted(fit.dropped, 'row')} with a missing value {'was' if fit.dropped == 1 else 'were'} left out."
        * bool(fit.dropped),
        "Standard errors are cluster-robust (sandwich) ones."
        if fit.is_robust
        else "Observations were taken to be independent.",
        f"Uncertainty is given as 95% {kind} intervals. The analysis used Likelihood Lab.",
    ]
    return " ".join(filter(None, sentences))


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _description(result: Result) -> str:
    names = [
        name for name in dict.fromkeys([result.response, *predictors(result.fit.built_in)]) if name in result.frame
    ]
    rows = [(name, f"{result.frame[name].isna().sum():,}", _summary(result.frame[name])) for name in names]
    return as_html(
        f"The columns as loaded, in {counted(len(result.frame), 'row')}", ["Column", "Missing", "Values"], rows, [2]
    )


def _summary(column: pd.Series) -> str:
    if column.dtype.kind in "iuf":
        return "from {} to {}, with median {}".format(*(number(x, 6) for x in column.quantile([0, 1, 0.5])))
    counts = column.value_counts()
    return ", ".join([f"{level} ({count:,})" for level, count in counts.head(6).items()] + ["…"] * (len(counts) > 6))


def _plots(result: Result) -> Iterator[str]:
    drawn = set()
    for kind in ("curve" if result.fit.built_in.varies else "density", "check"):
        with suppress(LikelihoodError):
            for picture in pictures(result.fit, kind, result.response):
                yield from [svg(picture)] * (picture.title not in drawn)
                drawn.add(picture.title)


def _scripts(result: Result) -> Iterator[str]:
    try:
        scripts = export.scripts(result.fit)
    except LikelihoodError as error:
        yield _tag("p", str(error))
        return
    if scripts.data is not None and scripts.data.size <= _MOST_ATTACHED_CELLS:
        address = f"data:text/csv;base64,{base64.b64encode(export.csv_bytes(scripts.data)).decode()}"
        link = f'<a download="{export.DATA_FILE}" href="{address}">{export.DATA_FILE}</a>'
        yield f"<p>They read {link}, which is in this file.</p>"
    elif scripts.data is not None:
        yield _tag(
            "p", f"They read {export.DATA_FILE}, which is too large to attach. Download it under “Show the code”."
        )
    yield from (_tag("h3", "Python"), _tag("pre", scripts.python), _tag("h3", "R"), _tag("pre", scripts.r))
