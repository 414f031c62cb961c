"""The likelihood is uncovered by exploring, the guess is moved in the data, and chance can be counted."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

from mlecore.lessons.stories import TEN_SPEEDS, ten_cars
from mlecore.lessons.uncertainty.examples import EXAMPLES, observations


def fog_left(tab):
    return tab.chart().locator("path[stroke^=rgb]").first.evaluate("fog => fog.getTotalLength()")


@pytest.mark.parametrize(("page", "step"), [("single_value", "paint"), ("normal_mle", "surface")])
def test_the_maximum_waits_until_the_learner_commits(tab, page, step):
    verdict = tab.open(page, v=2, step=step).page.locator(".st-key-verdict")
    before = fog_left(tab)
    guess = tab.drag((0.1, 0.2), (0.4, 0.6)).controls()
    explored = fog_left(tab)
    assert 0 < explored < before
    assert "aximum" not in tab.chart().text_content() + tab.page.locator(".st-key-step").inner_text().replace(
        "Jump to the maximum", ""
    )
    tab.settle().page.reload()
    assert fog_left(tab.settle().settle()) <= explored
    tab.press("Commit to this guess")
    expect(verdict).to_be_visible()
    assert tab.controls() == guess and "Maximum" in tab.chart().text_content()


def test_show_me_goes_to_the_maximum(tab):
    tab.open("normal_mle", v=2, step="surface").press("Show me")
    assert tab.controls() == pytest.approx([np.mean(TEN_SPEEDS), np.std(TEN_SPEEDS)])


def test_the_bell_is_moved_and_widened_by_hand(tab):
    mu, sigma = tab.open("normal_mle", v=2, step="surface").controls()
    assert tab.pull("width", -40, 0).controls()[0] == mu and tab.controls()[1] < 0.8 * sigma
    assert tab.pull("panel0", 60, 0).controls()[0] > mu
    assert tab.figure("log_likelihood") == pytest.approx(stats.norm.logpdf(TEN_SPEEDS, *tab.controls()).sum(), abs=6e-4)


def test_a_line_turns_about_the_end_that_is_not_held(tab):
    def place(end):
        return tab.chart().locator(f".end{end}_grip_marks path").bounding_box()["y"]

    tab.open("linear_regression", v=2, step="squares")
    left, right = place(0), place(1)
    tab.pull("end1", 0, -50)
    assert (place(0), place(1)) == pytest.approx((left, right - 50), abs=2)
    (a, b), (x, y) = tab.controls(), ten_cars().to_numpy().T
    assert tab.figure("squares") == pytest.approx(np.sum((y - a - b * x) ** 2), rel=1e-4)


def test_the_plots_that_are_lit_are_those_with_three_seedlings(tab):
    count = """() => {
        const paths = [...document.querySelectorAll('.stVegaLiteChart .role-mark path')];
        const points = path => [...path.getAttribute('d').matchAll(/M([\\d.]+),([\\d.]+)/g)]
            .map(m => new DOMPoint(m[1], m[2]));
        const lit = paths.find(path => path.getAttribute('fill-opacity') == '0.4');
        const seedlings = paths.filter(path => path.getAttribute('stroke-linecap') == 'round').flatMap(points);
        return [points(lit).length, seedlings.filter(point => lit.isPointInFill(point)).length, seedlings.length];
    }"""
    for mean in (1.5, 3, 6):
        lit, inside, seedlings = tab.open("single_value", v=2, step="plots", guess=mean).page.evaluate(count)
        assert (tab.readout("matches"), inside) == (f"{lit} of 100", 3 * lit)
        assert abs(seedlings - 100 * mean) < 4 * np.sqrt(100 * mean)


def test_a_slope_can_be_tested_against_zero(tab):
    rows = observations(EXAMPLES["slope"])
    r = stats.pearsonr(rows["x"], rows["y"]).statistic
    tab.open("uncertainty", step="tests", model="slope").type("0")
    assert float(tab.readout("likelihood_ratio").split(",")[0]) == pytest.approx(-1000 * np.log(1 - r**2), abs=0.01)
    assert float(tab.readout("score").split(",")[0]) == pytest.approx(1000 * r**2, abs=0.01)


def test_the_peak_of_bunched_points_stays_in_its_picture(tab):
    tab.open("linear_regression", step="points", points="5,2.5,5.05,2.8,5.1,4.9,5.15,4.4,5.2,6.4,5.25,7.1")
    peak = tab.chart().locator("path[fill='#2b83d3'][stroke-width='2']").first.bounding_box()
    regions = [path.bounding_box() for path in tab.chart().locator("path[fill-opacity='0.2']").all()]
    for region in regions:
        assert region["width"] > 50
        assert peak["x"] + peak["width"] / 2 == pytest.approx(region["x"] + region["width"] / 2, abs=3)
    assert len(regions) == 2
