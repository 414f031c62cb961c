"""How quickly the lessons answer the hand, beside the plain baseline page. Run: python -m benchmarks.interaction"""

from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import psutil
from playwright.sync_api import Browser

from tests import harness
from tests.harness import Server, Tab, serve

BASELINE = "benchmarks/baseline_page.py"
MOVES = 120
CLICKS = 7

SIMULATED = {"data": "simulated"}
# A page, its link, and the dot to hold. With no dot, the first panel that can be dragged on is used.
DRAGS: dict[str, tuple[str, dict[str, Any], str]] = {
    "100 plots of seedlings": ("single_value", {"step": "poisson"}, ""),
    "Painting a curve": ("single_value", {"step": "paint"}, ""),
    "1,000 surveys": ("many_observations", {"step": "multiply"}, ""),
    "Student t, n = 1,000": (
        "many_observations",
        {"step": "sample", **SIMULATED, "family": "student_t", "n": 1000},
        "",
    ),
    "Painting a surface": ("normal_mle", {"step": "surface"}, ""),
    "A bell’s width": ("normal_mle", {"step": "surface"}, "width"),
    "Normal, n = 100": ("normal_mle", {"step": "fit"}, ""),
    "Normal, n = 100,000": ("normal_mle", {"step": "fit", **SIMULATED, "n": 100_000}, ""),
    "A line with ten bells": ("linear_regression", {"step": "bells"}, "end1"),
    "A line with its squares": ("linear_regression", {"step": "squares"}, "end1"),
    "A line through 1,000 rows": ("linear_regression", {"step": "least_squares"}, "end1"),
    "The surface of 1,000 rows": ("linear_regression", {"step": "line", "data": "heights_weights"}, ""),
    "Poisson regression, 173 rows": ("glm", {"data": "crabs"}, ""),
    "Uncertainty: the confidence level": ("uncertainty", {"step": "intervals"}, ""),
    "Uncertainty: coverage": ("uncertainty", {"step": "coverage"}, ""),
    "Optimisers: replay of a cure": ("optimizers", {"step": "nan", "cure": 1}, ""),
    "Optimisers: a typed log-density": ("optimizers", {"step": "own"}, ""),
}
CONTROLS: dict[str, tuple[str, dict[str, Any], str]] = {
    "Single value: observed y": ("single_value", {"step": "two_views"}, "Observed value y"),
    "Normal, n = 100: seed": ("normal_mle", {"step": "fit", **SIMULATED, "n": 100}, "Seed"),
    "Normal, n = 100,000: seed": ("normal_mle", {"step": "fit", **SIMULATED, "n": 100_000}, "Seed"),
    "Gamma, n = 1,000: seed": (
        "many_observations",
        {"step": "sample", **SIMULATED, "family": "gamma", "n": 1000},
        "Seed",
    ),
    "Linear regression: centre x": ("linear_regression", {"step": "centre"}, "Centre x"),
    "Poisson regression: link scale": ("glm", {}, "Link scale"),
    "Optimisers: a new race": ("optimizers", {}, "Annealing’s seed"),
    "Optimisers: a cure": ("optimizers", {"step": "ridge"}, "Cure: centre x and rescale it"),
}

# Each move is sent at the start of a frame, and timed until that frame has been drawn.
_DRAG = """async ([x, y, moves]) => {
    const frame = () => new Promise(requestAnimationFrame), times = [], began = await frame();
    for (let move = 0; move < moves; move++) {
        await frame();
        const sent = performance.now(), angle = move / 7;
        const place = {clientX: x + 70 * Math.cos(angle), clientY: y + 50 * Math.sin(angle), bubbles: true};
        document.body.dispatchEvent(new PointerEvent('pointermove', place));
        const {port1, port2} = new MessageChannel();
        await new Promise(done => { port1.onmessage = done; port2.postMessage(0) });
        times.push(performance.now() - sent);
    }
    // There is a frame before each move, and one after the last.
    return [times, 1000 * (moves + 1) / (await frame() - began)];
}"""

# Notes the release of the pointer, and the end of the last frame in which a chart changed, as SVG or on a canvas.
_WATCH = """{
    window.timing = {};
    let waiting = false;
    const changed = () => {
        if (waiting) return;
        waiting = true;
        requestAnimationFrame(() => setTimeout(() => { waiting = false; timing.drawn = performance.now() }));
    };
    addEventListener('pointerup', () => { timing = {released: performance.now()} }, true);
    const clear = CanvasRenderingContext2D.prototype.clearRect;
    CanvasRenderingContext2D.prototype.clearRect = function (...box) { changed(); return clear.apply(this, box) };
    new MutationObserver(changes => changes.some(c => c.target.closest?.('.stVegaLiteChart')) && changed())
        .observe(document, {subtree: true, childList: true, attributeFilter: ['d', 'transform']});
}"""


@dataclass
class Traffic:
    sent: int = 0
    received: int = 0


def watched_tab(browser: Browser, server: Server) -> tuple[Tab, Traffic]:
    tab, traffic = Tab(browser, server.url), Traffic()
    tab.page.add_init_script(_WATCH)

    def count(socket: Any) -> None:
        socket.on("framesent", lambda frame: setattr(traffic, "sent", traffic.sent + len(frame)))
        socket.on("framereceived", lambda frame: setattr(traffic, "received", traffic.received + len(frame)))

    tab.page.on("websocket", count)
    return tab, traffic


def answer_time(tab: Tab, traffic: Traffic, click: Callable[[int], None], clicks: int = CLICKS) -> tuple[float, float]:
    """The median milliseconds from a click to the chart's last repaint, and the kilobytes that a click brings."""
    times, before = [], traffic.received
    for index in range(clicks):
        click(index)
        tab.page.wait_for_function("() => timing.drawn && performance.now() - timing.drawn > 400", polling=200)
        tab.settle()
        times.append(tab.page.evaluate("timing.drawn - timing.released"))
    return statistics.median(times), (traffic.received - before) / clicks / 1000


def baseline_time(browser: Browser) -> tuple[float, float]:
    with serve(BASELINE) as server:
        tab, traffic = watched_tab(browser, server)
        box = tab.open().page.get_by_test_id("stSlider").first.bounding_box()
        assert box is not None
        middle = box["y"] + 0.68 * box["height"]
        result = answer_time(
            tab, traffic, lambda i: tab.page.mouse.click(box["x"] + box["width"] * (i + 1) / 11, middle)
        )
        tab.close()
        return result


def drag_row(browser: Browser, server: Server, page: str, query: dict[str, Any], grip: str, baseline: float) -> str:
    tab, traffic = watched_tab(browser, server)
    tab.open(page, v=2, **query)
    x, y = tab.middle_of(grip) if grip else tab.pixel((0.5, 0.5))
    loaded, process = traffic.received, psutil.Process(server.pid)
    before = traffic.sent + traffic.received, sum(process.cpu_times()[:2])
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    times, rate = tab.page.evaluate(_DRAG, [x, y, MOVES])
    tab.page.mouse.up()
    tab.settle()
    moved, cpu = traffic.sent + traffic.received - before[0], sum(process.cpu_times()[:2]) - before[1]
    tab.close()
    median = statistics.median(times)
    server_work = f"{moved} | {1000 * cpu / MOVES:.1f}"
    return f"{median:.1f} | {baseline / median:.0f}× | {rate:.0f} | {server_work} | {loaded / 1000:.0f}"


def control_row(browser: Browser, server: Server, page: str, query: dict[str, Any], label: str, baseline: float) -> str:
    tab, traffic = watched_tab(browser, server)
    tab.open(page, v=2, **query)
    widget = (
        tab.page.locator(".stNumberInput, .stCheckbox, .vega-bind")
        .filter(has=tab.page.get_by_text(label, exact=True))
        .first
    )
    if not widget.is_visible():
        tab.unfold()
    step_up = widget.get_by_test_id("stNumberInputStepUp")
    target = step_up if step_up.count() else widget.get_by_text(label, exact=True)
    time, size = answer_time(tab, traffic, lambda _: target.click())
    tab.close()
    return f"{time:.0f} | {baseline / time:.1f}× | {size:.0f}"


def main() -> None:
    with harness.browser() as browser, serve() as server:
        baseline, size = baseline_time(browser)
        print(
            f"Baseline page: {baseline:.0f} ms from releasing its slider to the repaint, and {size:.0f} kB each time.\n"
        )
        print("| Drag | ms per move | Against baseline | Frames/s | Bytes sent | Server CPU, ms per move | Page, kB |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for name, (page, query, grip) in DRAGS.items():
            print(f"| {name} | {drag_row(browser, server, page, query, grip, baseline)} |", flush=True)
        print("\n| Control | ms to repaint | Against baseline | kB |\n|---|--:|--:|--:|")
        for name, (page, query, label) in CONTROLS.items():
            print(f"| {name} | {control_row(browser, server, page, query, label, baseline)} |", flush=True)


if __name__ == "__main__":
    main()
