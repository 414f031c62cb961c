"""A shared link restores the view, on a server that has never seen it."""

import pytest

from mlecore.ui.syllabus import PAGES
from tests.harness import serve
from tests.pages.visitor import LESSONS

VIEWS = {
    "single_value": {"step": "slices", "family": "binomial", "y": 7},
    "many_observations": {"step": "calculus", "data": "typed", "values": "4; 0\n9; 2"},
    "normal_mle": {"step": "regions", "data": "simulated", "seed": 7, "n": 40, "true_sigma": 0.25},
    "linear_regression": {"step": "centre", "data": "cars", "centred": 1},
    "glm": {"step": "logistic", "data": "beetles", "link": 1},
}


def shared_link(tab):
    return tab.settle().settle().page.locator(".st-key-link code").inner_text()


def on_screen(tab):
    unseen = tab.page.locator(".state_marks text").text_content()
    return tab.controls(), tab.page.locator(".st-key-step").inner_text().replace(unseen, "")


@pytest.mark.parametrize("page", LESSONS)
def test_a_shared_view_opens_on_a_cold_server(new_tab, server, page):
    tab = new_tab().open(page, **VIEWS.get(page, {}))
    tab.drag((0.5, 0.5), (0.3, 0.4)).settle().page.get_by_text("Share this view").click()
    first, history = shared_link(tab), tab.page.evaluate("history.length")
    link = shared_link(tab.drag((0.5, 0.5), (0.7, 0.65)))
    assert link != first
    assert tab.page.evaluate("history.length") == history
    with serve() as cold:
        other = new_tab(url=cold.url).open(link.removeprefix(f"{server.url}/")).settle()
        assert not other.page.get_by_text("was ignored").count()
        assert on_screen(other) == on_screen(tab)


@pytest.mark.parametrize("page", [page for page in PAGES if page not in LESSONS])
def test_a_deep_link_to_any_other_page_works_on_a_cold_server(new_tab, page):
    with serve() as cold:
        tab = new_tab(url=cold.url).open(page.replace("home", ""))
        assert tab.page.locator("h1").inner_text() == PAGES[page].title
        assert tab.page.get_by_test_id("stSidebar").get_by_role("link").count() == len(PAGES)


def test_presenting_enlarges_the_chart_and_hides_the_prose(new_tab):
    tab = new_tab(width=1920, height=1080).open("normal_mle")
    usual = tab.chart().bounding_box()
    tab.page.get_by_text("Present", exact=True).click()
    large = tab.settle().settle().chart().bounding_box()
    assert large["width"] > 1.15 * usual["width"]
    assert large["height"] > 1.15 * usual["height"]
    assert not tab.page.get_by_text("In 1879").count()
    assert not tab.page.get_by_test_id("stSidebar").is_visible()
    tab.page.get_by_text("Present", exact=True).click()
    assert tab.settle().page.get_by_test_id("stSidebar").is_visible()
