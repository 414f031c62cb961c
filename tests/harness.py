"""A real server and a real browser, for the browser tests and the benchmarks."""

from __future__ import annotations

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
Point = tuple[float, float]

_IDLE = """() => document.querySelector('[data-testid=stApp][data-test-script-state=notRunning]')
    && document.documentElement.dataset.kept != 'no'
    && document.querySelector('h1') && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')
    && [...document.querySelectorAll('.stVegaLiteChart')].every(c => c.querySelector('svg .role-mark, canvas'))"""
_TWO_FRAMES = "() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@contextmanager
def serve(
    script: str = "app.py", command: Sequence[str] | None = None, folder: Path = ROOT, port: int = 0
) -> Iterator[Server]:
    """A Streamlit script, or what `command` starts, on a free loopback port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    options = [
        "--server.address=127.0.0.1",
        f"--server.port={port}",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
    ]
    command = command or [sys.executable, "-m", "streamlit", "run", script]
    process = subprocess.Popen([*command, *options], cwd=folder, stdout=subprocess.DEVNULL)
    try:
        for _ in range(3000):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0 or process.poll() is not None:
                    break
            time.sleep(0.02)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextmanager
def browser() -> Iterator[Browser]:
    """Chromium, or the Firefox that the variable FIREFOX names."""
    with sync_playwright() as playwright:
        if firefox := os.environ.get("FIREFOX"):
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        else:
            yield playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-quic"])


class Tab:
    """One visitor's tab. Places on a chart are given as shares of a pad's width and height, from its bottom left."""

    def __init__(self, browser: Browser, url: str, width: int = 1280, height: int = 800, **options: Any) -> None:
        self.url, self._firefox = url, browser.browser_type.name == "firefox"
        if self._firefox:
            # A stock Firefox can emulate neither media nor touch.
            options = dict.fromkeys(["color_scheme", "contrast", "forced_colors", "reduced_motion"], "null")
        self.page: Page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
        self.page.set_default_timeout(60_000)
        self.problems: list[str] = []
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on(
            "console", lambda m: self.problems.append(m.text) if m.type == "error" and "404" not in m.text else None
        )

    def open(self, path: str = "", **query: Any) -> Tab:
        self.page.goto(f"{self.url}/{path}" + (f"?{urlencode({'v': 1, **query})}" if query else ""))
        return self.settle()

    def settle(self) -> Tab:
        """Wait until the script has run and its charts are drawn."""
        for _ in range(2):
            self.page.wait_for_timeout(150)
            self.page.wait_for_function(_IDLE)
        return self._painted()

    def close(self) -> None:
        self.page.context.close()

    def chart(self, index: int = 0) -> Locator:
        return self.page.locator(".stVegaLiteChart").nth(index)

    def readout(self, name: str, chart: int = 0) -> str:
        return self.chart(chart).locator(f".readout_{name}_marks text").text_content() or ""

    def figure(self, name: str, chart: int = 0) -> float:
        return float(self.readout(name, chart).replace("−", "-").replace("∞", "inf"))

    def boxes(self, chart: int = 0) -> Locator:
        return self.chart(chart).locator("input[type=number]")

    def controls(self, chart: int = 0) -> list[float]:
        """The values in the chart's number boxes, where a blank one stands for infinity."""
        return [float(box.input_value() or "inf") for box in self.boxes(chart).all()]

    def pads(self, chart: int = 0) -> Locator:
        return self.chart(chart).locator("[class*=_pad_marks] path")

    def pixel(self, place: Point, pad: int = 0, chart: int = 0) -> Point:
        target = self.pads(chart).nth(pad)
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        assert box is not None
        return box["x"] + place[0] * box["width"], box["y"] + (1 - place[1]) * box["height"]

    def drag(self, start: Point, end: Point, pad: int = 0, chart: int = 0) -> Tab:
        first, last = self.pixel(start, pad, chart), self.pixel(end, pad, chart)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        self.page.mouse.move(*last, steps=4)
        self.page.mouse.up()
        return self._painted()

    def middle_of(self, grip: str, chart: int = 0) -> Point:
        target = self.chart(chart).locator(f".{grip}_grip_marks path")
        target.hover()
        box = target.bounding_box()
        assert box is not None
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def pull(self, grip: str, right: float, down: float, chart: int = 0) -> Tab:
        """Drag a named dot by so many pixels."""
        x, y = self.middle_of(grip, chart)
        self.page.mouse.down()
        self.page.mouse.move(x + right, y + down, steps=4)
        self.page.mouse.up()
        return self._painted()

    def click(self, name: str, role: Any = "button") -> Tab:
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def unfold(self) -> Tab:
        """Open the step's choices of data."""
        if not self.page.get_by_role("combobox").count():
            self.page.locator(".st-key-step summary").first.click()
            # A list that is opened while its fold is still moving closes again.
            self.page.wait_for_timeout(700)
        return self

    def choose(self, option: str) -> Tab:
        """From the first drop-down list."""
        box = self.unfold().page.get_by_role("combobox").first
        box.click()
        box.fill(option)
        return self.click(option, "option").settle()

    def toggle(self, label: str) -> Tab:
        self.page.get_by_text(label, exact=True).click()
        return self.settle().settle()

    def touch(self, start: Point, end: Point, pad: int = 0, chart: int = 0) -> Tab:
        """Needs a tab made with `has_touch=True`. In Firefox the mouse stands in."""
        if self._firefox:
            return self.drag(start, end, pad, chart)
        (x, y), (x2, y2) = self.pixel(start, pad, chart), self.pixel(end, pad, chart)
        device = self.page.context.new_cdp_session(self.page)
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4]):
            finger = {"x": x + (x2 - x) * step / 4, "y": y + (y2 - y) * step / 4}
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return self._painted()

    def key(self, key: str, slider: int = 0, chart: int = 0) -> Tab:
        self.chart(chart).locator("input[type=range]").nth(slider).press(key)
        return self._painted()

    def type(self, text: str, box: int = 0, chart: int = 0) -> Tab:
        self.boxes(chart).nth(box).fill(text)
        return self._painted()

    def press(self, label: str, chart: int = 0) -> Tab:
        self.chart(chart).get_by_role("button", name=label).click()
        return self._painted()

    def _painted(self) -> Tab:
        self.page.evaluate(_TWO_FRAMES)
        return self
