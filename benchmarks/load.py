"""A class of 100 on one server, on loopback, beside the baseline page. Run: python -m benchmarks.load [seconds]"""

from __future__ import annotations

import asyncio
import random
import re
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import psutil

from benchmarks.client import Client, connect
from mlecore.ui.syllabus import PAGES
from tests.harness import Server, serve

VISITORS = 100
SECONDS = 300
PAUSE = 10
LONE_ACTIONS = 300
APP_PAGES = [key.replace("home", "") for key in PAGES]
SIMULATION = "v=1&step=coverage"
HEAVIEST_SIMULATION = "v=1&step=wrong_model&samples=10000&seed=77"


@dataclass
class Log:
    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    own_marks: int = 0
    foreign_marks: int = 0

    def milliseconds(self, share: float) -> float:
        return 1000 * float(np.quantile(self.seconds, share))


def table_of(number: int, rows: int) -> bytes:
    """A CSV file whose column names say whose it is."""
    rng = np.random.default_rng(number)
    x = rng.normal(10, 2, rows)
    columns = {"y": rng.gamma(4, np.exp(x / 10)), "x": x, "z": rng.random(rows), "w": rng.random(rows)}
    return pd.DataFrame(columns).add_prefix(f"owner{number}of").round(6).to_csv(index=False).encode()


async def act(client: Client, number: int, rng: random.Random, pages: Sequence[str]) -> float:
    """Change one control, or now and then go to another page. One visitor in five uploads, and one in ten simulates."""
    kinds = {widget.kind for widget in client.widgets.values()}
    if "file_uploader" in kinds and number % 5 == 0 and rng.random() < 0.5:
        return await client.upload("table.csv", table_of(number, 2000))
    choices = [changes for widget in client.widgets.values() if (changes := widget.changes())]
    if choices and (len(pages) == 1 or rng.random() > 0.15):
        return await client.change(rng.choice(rng.choice(choices)))
    if len(pages) > 1 and number % 5 == 0 and rng.random() < 0.5:
        return await client.open("your_data")
    if len(pages) > 1 and number % 10 == 1 and rng.random() < 0.5:
        return await client.open("uncertainty", SIMULATION)
    return await client.open(rng.choice(pages))


async def visit(
    server: Server, number: int, pages: Sequence[str], log: Log, pauses: Sequence[float], until: float
) -> None:
    def inspect(message: bytes) -> None:
        for owner in re.findall(rb"owner(\d+)of", message):
            log.own_marks += int(owner) == number
            log.foreign_marks += int(owner) != number

    rng = random.Random(number)
    try:
        async with connect(server, inspect) as client:
            for pause in pauses:
                await asyncio.sleep(min(pause, max(0, until - time.monotonic())))
                if time.monotonic() >= until:
                    break
                log.seconds.append(await act(client, number, rng, pages))
            log.errors += client.errors
    except Exception as error:  # A dropped connection or a time-out is a finding, not the end of the run.
        log.errors.append(repr(error))


async def one_at_a_time(server: Server, pages: Sequence[str], actions: int, first: int) -> Log:
    """Ten visitors, numbered from `first`, each with the server to themselves."""
    log = Log()
    for number in range(first, first + 10):
        await visit(server, number, pages, log, [0.01] * (actions // 10), time.monotonic() + 30)
    return log


async def whole_class(server: Server, pages: Sequence[str], seconds: float) -> tuple[Log, list[float]]:
    """Also returns the most memory, in MB, that the server held in each fifth of the run."""
    log, rng, until = Log(), np.random.default_rng(0), time.monotonic() + seconds
    pauses = PAUSE * rng.uniform(0.5, 1.5, (VISITORS, int(2 * seconds / PAUSE) + 2))
    pauses[:, 0] = PAUSE * rng.random(VISITORS)
    visits = asyncio.gather(*(visit(server, n, pages, log, list(pauses[n]), until) for n in range(VISITORS)))
    memory = []
    while time.monotonic() < until:
        memory.append(psutil.Process(server.pid).memory_info().rss / 1e6)
        await asyncio.sleep(0.2)
    await visits
    return log, [float(part.max()) for part in np.array_split(memory, 5)]


async def beside(server: Server, page: str, heavy: Callable[[Client], Awaitable[float]]) -> str:
    """What a light visitor feels while another makes a heavy request."""
    async with connect(server) as light, connect(server) as other:
        await other.open(page)
        await light.open("normal_mle")
        request, log = asyncio.ensure_future(heavy(other)), Log()
        for seed in range(2000):
            log.seconds.append(await light.open("normal_mle", f"v=1&data=simulated&seed={seed}"))
            if request.done():
                break
        return f"{await request:.1f} | {log.milliseconds(0.5):.0f} | {log.milliseconds(1):.0f} | {len(other.errors)}"


async def measure(name: str, server: Server, pages: Sequence[str], seconds: float) -> None:
    actions = LONE_ACTIONS if len(pages) > 1 else 50
    # Each group makes its own choices, so that none finds the results of another's waiting in a cache.
    await one_at_a_time(server, pages, actions, first=2 * VISITORS)
    lone = await one_at_a_time(server, pages, actions, first=VISITORS)
    crowd, memory = await whole_class(server, pages, seconds)
    times = [f"{log.milliseconds(0.5):.0f} / {log.milliseconds(0.95):.0f}" for log in (lone, crowd)]
    ratio, held = crowd.milliseconds(0.95) / lone.milliseconds(0.95), ", ".join(f"{size:.0f}" for size in memory)
    leaks = f"{crowd.foreign_marks} of {crowd.foreign_marks + crowd.own_marks:,}"
    print(
        f"| {name} | {len(crowd.seconds):,} | {times[0]} | {times[1]} | {ratio:.1f}× | {held} | {len(crowd.errors)} | "
        f"{leaks} |"
    )
    for error in set(crowd.errors + lone.errors):
        print("Error:", error, file=sys.stderr)


async def main(seconds: float) -> None:
    print(
        "| Server | Actions | Alone, median / 95% (ms) | In the class | 95% ratio | MB in each fifth | Errors | "
        "Leaked column names |"
    )
    print("|---|--:|--:|--:|--:|---|--:|--:|")
    with serve("benchmarks/baseline_page.py") as server:
        await measure("Baseline page", server, [""], seconds)
    with serve() as server:
        await measure("Likelihood Lab", server, APP_PAGES, seconds)
        print(
            "\n| Heaviest request | Takes (s) | A light visitor's median (ms) | Their worst (ms) | Errors "
            "|\n|---|--:|--:|--:|--:|"
        )
        largest = table_of(0, 500_000)
        heavy: dict[str, tuple[str, Callable[[Client], Awaitable[float]]]] = {
            f"A {len(largest) / 1e6:.0f} MB file": ("your_data", lambda client: client.upload("large.csv", largest)),
            "The largest simulation": ("", lambda client: client.open("uncertainty", HEAVIEST_SIMULATION)),
        }
        for name, (page, request) in heavy.items():
            print(f"| {name} | {await beside(server, page, request)} |")


if __name__ == "__main__":
    asyncio.run(main(min(float(sys.argv[1]), SECONDS) if sys.argv[1:] else SECONDS))
