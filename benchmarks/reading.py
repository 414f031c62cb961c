"""Reading files of nearly 20 MB, beside pandas.read_csv when it is told the separator, decimal mark and encoding."""

import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mlecore.tables.limits import MAX_BYTES, MEGABYTE
from mlecore.tables.reading import read_table


def survey(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    x = rng.normal(50, 10, rows)
    return pd.DataFrame(
        {
            "count": rng.poisson(np.exp(x / 50)),
            "x": x.round(4),
            "mass": rng.gamma(3, 20, rows).round(4),
            "depth": np.where(rng.random(rows) < 0.02, np.nan, rng.normal(0, 300, rows).round(2)),
            "site": rng.choice(["north", "south", "Zürich"], rows),
            "alive": rng.choice(["yes", "no"], rows),
        }
    )


def files() -> Iterator[tuple[str, bytes, dict[str, Any]]]:
    """Each kind of file, with what pandas must be told about it."""
    rng, table = np.random.default_rng(1), survey(500_000)
    german: dict[str, Any] = {"sep": ";", "decimal": ","}
    yield "Mixed columns", table.to_csv(index=False).encode(), {}
    windows = table.to_csv(index=False, lineterminator="\r\n", **german).encode("cp1252")
    yield "Semicolons, decimal commas, Windows", windows, german | {"encoding": "cp1252"}
    yield (
        "Spaces, under a title",
        b"Survey\n" + table[:480_000].dropna().to_csv(index=False, sep=" ").encode(),
        {"sep": " ", "skiprows": 1},
    )
    dated = table[:380_000].assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 999, 380_000), "D"))
    yield "With dates", dated.to_csv(index=False).encode(), {"parse_dates": ["day"]}
    yield "Long decimals", pd.DataFrame(rng.normal(size=(200_000, 5))).add_prefix("x").to_csv(index=False).encode(), {}
    yield (
        "Single digits",
        pd.DataFrame(rng.integers(0, 9, (500_000, 20))).add_prefix("q").to_csv(index=False).encode(),
        {},
    )
    yield (
        "1,000 columns",
        pd.DataFrame(rng.normal(size=(3_000, 1_000)).round(3)).add_prefix("x").to_csv(index=False).encode(),
        {},
    )


def seconds(work: Callable[..., Any], content: bytes) -> float:
    start = time.perf_counter()
    work(io.BytesIO(content))
    return time.perf_counter() - start


def main() -> None:
    print("| File | MB | read_table (ms) | pandas.read_csv (ms) | Ratio |\n|---|--:|--:|--:|--:|")
    for name, content, told in files():
        assert len(content) <= MAX_BYTES
        pandas = partial(pd.read_csv, **told)
        pd.testing.assert_frame_equal(read_table(content), pandas(io.BytesIO(content)))
        ours, theirs = np.min([[seconds(work, content) for work in (read_table, pandas)] for _ in range(3)], axis=0)
        print(
            f"| {name} | {len(content) / MEGABYTE:.1f} | {1e3 * ours:.0f} | {1e3 * theirs:.0f} | {ours / theirs:.1f} |"
        )


if __name__ == "__main__":
    main()
