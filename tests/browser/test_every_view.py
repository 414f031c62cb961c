"""The linked view of any family and any kind of fit reads out the model's own log-likelihood."""

import pytest

from tests.browser.test_live_charts import READ_OUT, picture
from tests.browser.views_page import GROUPS
from tests.harness import serve


@pytest.fixture(scope="module")
def url(browser):
    with serve(script="tests/browser/views_page.py") as server:
        yield server.url


@pytest.mark.parametrize("group", ["families", "recorded"])
def test_a_dragged_guess_reads_out_the_models_log_likelihood(new_tab, url, group):
    tab = new_tab(url=url).open(group=group)
    for chart, fit in enumerate(GROUPS[group]()):
        before = tab.controls(chart)
        guess = tab.drag((0.5, 0.5), (0.44, 0.58), chart=chart).controls(chart)
        assert guess != before, fit.model.title
        assert tab.figure("log_likelihood", chart) == pytest.approx(fit.model.loglik(guess), abs=READ_OUT), guess
        assert "NaN" not in picture(tab, chart), fit.model.title
        tab.press("Jump to the maximum", chart)
        assert tab.figure("log_likelihood", chart) == pytest.approx(fit.loglik, abs=READ_OUT), fit.model.title


def test_a_still_view_has_the_maximum_and_nothing_to_drag(new_tab, url):
    tab = new_tab(url=url).open(group="still")
    for chart, fit in enumerate(GROUPS["still"]()):
        assert tab.figure("top", chart) == pytest.approx(fit.loglik, abs=READ_OUT)
        assert not tab.pads(chart).count() and not tab.boxes(chart).count()
