"""Every page, step, control and library call, cold and warm. Run: python -m benchmarks.timings"""

from __future__ import annotations

import asyncio
import io
import statistics
import time
import timeit
from collections.abc import Callable

import numpy as np
import pandas as pd
from playwright.sync_api import Browser

import mlecore
from benchmarks.client import Client, connect
from mlecore.ui.syllabus import PAGES
from tests import harness
from tests.harness import Server, Tab, serve

COLD_STARTS = 3
MOST_OPTIONS = 8


def cold_start(browser: Browser, script: str, path: str) -> float:
    """Seconds from starting the server to the first chart on screen."""
    started = time.perf_counter()
    with serve(script) as server:
        tab = Tab(browser, server.url)
        tab.page.goto(f"{server.url}/{path}")
        tab.page.wait_for_selector(".stVegaLiteChart :is(svg .role-mark, canvas)", state="attached")
        seconds = time.perf_counter() - started
        tab.close()
    return seconds


def cold_starts() -> None:
    pages = {"Baseline page": ("benchmarks/baseline_page.py", "")} | {
        PAGES[key].title: ("app.py", key.replace("home", "")) for key in ("home", "normal_mle", "uncertainty")
    }
    with harness.browser() as browser:
        runs = [{name: cold_start(browser, *page) for name, page in pages.items()} for _ in range(COLD_STARTS)]
    seconds = pd.DataFrame(runs).median()
    print("| Cold start to the first chart | Seconds | Share of the baseline's |\n|---|--:|--:|")
    for name, value in seconds.items():
        print(f"| {name} | {value:.2f} | {value / seconds.iloc[0]:.2f} |")


async def controls_of(client: Client) -> list[tuple[float, str]]:
    """The time for each setting of each control on the step that is open, leaving each as it was first."""
    times = []
    for key, widget in list(client.widgets.items()):
        changes = widget.changes()[:MOST_OPTIONS]
        for change in [*changes[1:], *changes[:1]] if key in client.widgets and widget.proto.label != "Step" else []:
            times.append((await client.change(change), widget.proto.label))
    return times


async def page_row(server: Server, page: str) -> str:
    async with connect(server) as client:
        cold, warm = await client.open(page), await client.open(page)
        steps = [change for w in client.widgets.values() if w.proto.label == "Step" for change in w.changes()]
        first, again, controls = [], [], []
        for step in steps:
            first.append(await client.change(step))
            again.append(await client.change(step))
            controls += await controls_of(client)
        assert not client.errors, client.errors
    cells = [f"{1000 * cold:.0f}", f"{1000 * warm:.0f}"]
    for times in (first, again, [seconds for seconds, _ in controls]):
        cells.append(f"{1000 * statistics.median(times):.0f} / {1000 * max(times):.0f}" if times else "")
    return " | ".join([*cells, max(controls)[1] if controls else ""])


def pages() -> None:
    print("\n| Page, ms | Cold | Warm | Steps, first time | Steps, again | Controls | Slowest control |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for key, page in PAGES.items():
        with serve() as server:
            print(f"| {page.title} | {asyncio.run(page_row(server, key.replace('home', '')))} |", flush=True)


def calls(n: int) -> dict[str, Callable[[], object]]:
    rng = np.random.default_rng(n)
    x, group = rng.normal(size=n), rng.choice(list("abc"), n)
    y = rng.weibull(1.7, n) * 40
    frame = pd.DataFrame({"x": x, "g": group, "y": y, "count": rng.negative_binomial(3, 3 / (3 + np.exp(1 + x / 3)))})
    sample, text = mlecore.fit("weibull", y), frame.to_csv(index=False, sep=";").encode()
    small, large = (mlecore.regress(formula, frame, "poisson") for formula in ("count ~ x", "count ~ x + g"))
    return {
        "loglik": lambda: mlecore.loglik("weibull", y, {"shape": 2, "scale": 30}),
        "fit, Weibull": lambda: mlecore.fit("weibull", y),
        "regress, negative binomial": lambda: mlecore.regress("count ~ x * g", frame, "negative_binomial"),
        "mle": lambda: mlecore.mle(lambda rate: (rate * y - np.log(rate)).sum(), {"rate": 1}, {"rate": (0, None)}),
        "confint, profile": lambda: sample.confint(),
        "confint, Wald": lambda: sample.confint(method="wald"),
        "summary": lambda: large.summary(),
        "predict": lambda: large.predict(frame),
        "lr_test": lambda: mlecore.lr_test(small, large),
        "wald_test": lambda: mlecore.wald_test(large, {"x": 0}),
        "score_test": lambda: mlecore.score_test(large, {"x": 0}),
        "simulate, 100 samples": lambda: mlecore.simulate(sample, replicates=100, seed=1),
        "read_table": lambda: mlecore.read_table(io.BytesIO(text)),
    }


def library() -> None:
    sizes = (70, 70_000)
    times = {n: {name: min(timeit.repeat(call, number=1, repeat=3)) for name, call in calls(n).items()} for n in sizes}
    print(f"\n| Library call, ms | n = {sizes[0]:,} | n = {sizes[1]:,} |\n|---|--:|--:|")
    for name, row in pd.DataFrame(times).iterrows():
        print(f"| {name} | " + " | ".join(f"{1000 * seconds:.1f}" for seconds in row) + " |")


if __name__ == "__main__":
    cold_starts()
    pages()
    library()
