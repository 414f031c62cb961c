import os

import pytest

from tests import harness
from tests.harness import Tab, serve


@pytest.fixture(scope="session")
def browser():
    if not harness.find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed, so nothing was dragged.")
    with harness.browser() as running:
        yield running


@pytest.fixture(scope="session")
def server(browser):
    with serve() as running:
        yield running


@pytest.fixture
def new_tab(browser, server):
    """Makes tabs, each a new visitor, and fails the test if any of them met a script error or a traceback."""
    tabs = []

    def make(**options):
        tabs.append(Tab(browser, options.pop("url", server.url), **options))
        return tabs[-1]

    yield make
    problems = [problem for tab in tabs for problem in tab.problems]
    problems += [text for tab in tabs for text in tab.page.get_by_test_id("stException").all_inner_texts()]
    for tab in tabs:
        tab.close()
    assert not problems


@pytest.fixture
def tab(new_tab):
    return new_tab(has_touch=True)
