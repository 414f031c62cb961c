"""Every step fits a phone, opens with something to drag, and passes axe-core in both themes."""

import os
import re

import pytest

from mlecore.ui.syllabus import PAGES
from tests.pages.visitor import LESSONS, STEPS

_OVERFLOW = """() => {
    const main = document.querySelector('[data-testid=stMain]');
    const cut = [...document.querySelectorAll('.stVegaLiteChart svg text')].filter(text => {
        const inner = text.getBoundingClientRect(), outer = text.closest('svg').getBoundingClientRect();
        return text.getAttribute('opacity') != '0' && inner.width && (inner.left < outer.left - 2 || inner.right >
        outer.right + 2); }); return [main.scrollWidth - main.clientWidth, cut.map(text => text.textContent)];
}"""
_ABOVE_THE_FOOTER = """() => {
    const box = (name) => document.querySelector(name).getBoundingClientRect();
    return box('.stVegaLiteChart').bottom <= box('.st-key-footer').top + 1;
}"""
_AXE = """async () => (await axe.run('[data-testid=stMainBlockContainer]', {resultTypes: ['violations']})).violations
    .filter(fault => ['serious', 'critical'].includes(fault.impact))
    .flatMap(fault => fault.nodes.map(node => `${fault.id}: ${node.html.slice(0, 150)} ${node.failureSummary}`))"""


@pytest.mark.parametrize(("page", "step"), STEPS)
def test_a_step_fits_a_laptop_and_a_phone(new_tab, page, step):
    tab = new_tab(width=1366, height=768).open(page.replace("home", ""), **({"v": 2, "step": step} if step else {}))
    assert tab.page.evaluate(_OVERFLOW) == [0, []]
    if page in ("home", *LESSONS) and step == next(first for key, first in STEPS if key == page):
        assert tab.pads().count() or tab.chart().locator("[class*=_grip_marks]").count(), "it opens with a drag"
    if page in LESSONS and step != "recap":
        chart = tab.chart().locator("svg").bounding_box()
        assert chart["y"] + chart["height"] <= 768, "the task and the chart fit the window together"
    tab.page.set_viewport_size({"width": 390, "height": 844})
    assert tab.settle().settle().page.evaluate(_OVERFLOW) == [0, []]


@pytest.mark.parametrize("page", PAGES)
def test_axe_finds_no_serious_fault_on_any_step(new_tab, page):
    if "AXE_CORE" not in os.environ:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("AXE_CORE does not name a copy of axe.min.js.")
    faults = set()
    for theme in ("light", "dark"):
        tab = new_tab(color_scheme=theme).open(page.replace("home", ""))
        tab.page.add_script_tag(path=os.environ["AXE_CORE"])
        faults.update(tab.page.evaluate(_AXE))
        for step in tab.page.locator(f"[class*=st-key-{page}-step] button").all()[1:]:
            step.click()
            faults.update(tab.settle().page.evaluate(_AXE))
        if page in LESSONS:
            tab.page.locator(".st-key-further button").first.click()
            for step in tab.settle().page.locator(f"[class*=st-key-{page}-step] button").all():
                step.click()
                faults.update(tab.settle().page.evaluate(_AXE))
    assert sorted(faults) == []


def test_next_starts_each_step_at_its_top(new_tab):
    tab = new_tab(width=390, height=844).open("normal_mle")
    for title in ("Widen it", "Both at once"):
        tab.page.get_by_role("button", name=f"Next: {title}").click()
        assert tab.settle().page.get_by_test_id("stMain").evaluate("main => main.scrollTop") == 0
        assert tab.page.evaluate("document.activeElement.classList.contains('st-key-step')")


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080)])
@pytest.mark.parametrize("page", LESSONS)
def test_every_main_step_fits_a_projector_with_its_answers_hidden(new_tab, page, size):
    tab = new_tab(width=size[0], height=size[1]).open(page, v=2, present=1)
    while "step=recap" not in tab.settle().page.url:
        tab.page.wait_for_function(_ABOVE_THE_FOOTER)
        assert not tab.page.locator(".st-key-verdict").is_visible()
        assert not tab.page.get_by_role("button", name="Jump to").count()
        tab.page.keyboard.press("r")
        tab.page.locator(".st-key-verdict").wait_for()
        step = re.search(r"step=\w+", tab.page.url)[0]
        tab.page.keyboard.press("ArrowRight")
        tab.page.wait_for_function("step => !location.search.includes(step)", arg=step)
    tab.page.keyboard.press("Escape")
    tab.page.get_by_test_id("stSidebar").wait_for()


def test_the_header_lets_clicks_through(new_tab):
    page = new_tab().open().page
    assert page.evaluate("!document.elementFromPoint(700, 25).closest('[data-testid=stHeader]')")
    page.get_by_test_id("stMainMenu").get_by_role("button").click()
