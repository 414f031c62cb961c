"""The server's peak memory while a visitor uploads a file at the limits, fits it and looks at every view."""

import io
import time
from collections.abc import Callable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pandas as pd
from playwright.sync_api import Browser

from benchmarks.reading import survey
from mlecore.tables.limits import MAX_COLUMNS, MAX_ROWS, MEGABYTE
from tests import harness
from tests.harness import Tab, serve

ALLOWED_MB = 690
VIEWS = ("Residuals", "Likelihood", "Compare models")


def long_table() -> pd.DataFrame:
    rng = np.random.default_rng(2)
    return survey(MAX_ROWS).assign(plot=pd.Series(rng.integers(0, 99, MAX_ROWS)).map("p{}".format))


def wide_table() -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(3).normal(size=(3_050, MAX_COLUMNS)).round(3)).add_prefix("x")


def workbook() -> bytes:
    """Nearly the largest that may be unpacked. Its rows are written as XML, since openpyxl would take a minute."""
    table, book = survey(MAX_ROWS)[["count", "x", "mass"]], openpyxl.Workbook()
    table = table.assign(a=table["x"].round(), b=table["mass"].round(), c=table["count"] % 2)
    book.active.append(list(table))
    book.save(start := io.BytesIO())
    row = '<row r="{0}">' + "".join(f'<c r="{c}{{0}}"><v>{{{i}}}</v></c>' for i, c in enumerate("ABCDEF", 1)) + "</row>"
    rows = "".join(row.format(at, *cells) for at, cells in enumerate(table.itertuples(index=False), 2)).encode()
    with ZipFile(start) as parts, ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name in parts.namelist():
            archive.writestr(name, parts.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    return file.getvalue()


def peak_megabytes(pid: int) -> float:
    """The kernel's own high-water mark, which misses no short peak. Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def visit(browser: Browser, content: bytes, formula: str) -> tuple[float, float]:
    with serve() as server:
        tab = Tab(browser, server.url).open("your_data")
        page, start = tab.page, time.perf_counter()
        page.set_default_timeout(120_000)
        page.locator("input[type=file]").set_input_files({"name": "table", "mimeType": "text/csv", "buffer": content})
        page.get_by_role("button", name="Cleaned data").wait_for()
        for step in ("One column", "Regression"):
            page.get_by_role("radio", name=step).click()
            tab.settle()
        page.get_by_text("Type the formula").click()
        tab.settle().page.get_by_role("textbox", name="Formula").fill(formula)
        page.keyboard.press("Enter")
        page.get_by_role("table").filter(has_text=formula[:100]).wait_for()
        for view in VIEWS:
            page.get_by_role("radio", name=view).click()
            assert not tab.settle().page.locator("[data-testid=stException], [data-testid=stAlertContentError]").count()
        figures = peak_megabytes(server.pid), time.perf_counter() - start
        tab.close()
    return figures


def main() -> None:
    long = long_table().to_csv(index=False).encode()
    cases: list[tuple[str, Callable[[], bytes], str]] = [
        ("500,000 rows, 7 coefficients", lambda: long, "count ~ x + mass + depth + site + alive"),
        ("500,000 rows, 100 coefficients", lambda: long, "count ~ x + plot"),
        (
            "1,000 columns, 100 coefficients",
            lambda: wide_table().to_csv(index=False).encode(),
            "x0 ~ " + " + ".join(f"x{i}" for i in range(1, 100)),
        ),
        ("Workbook of 3,000,000 cells", workbook, "count ~ x + mass + c"),
    ]
    print(
        f"| Table | File (MB) | Peak memory (MB) | Share of {ALLOWED_MB} MB | Whole visit (s) |\n|---|--:|--:|--:|--:|"
    )
    with harness.browser() as browser:
        for name, make, formula in cases:
            peak, seconds = visit(browser, content := make(), formula)
            print(
                f"| {name} | {len(content) / MEGABYTE:.1f} | {peak:.0f} | {peak / ALLOWED_MB:.2f} | {seconds:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
