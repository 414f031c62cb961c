"""Every live chart follows the mouse, a finger and the keyboard, and what it reads out is what the library computes."""

import numpy as np
import pytest
from scipy import special, stats

import mlecore
from mlecore.families import EVERYDAY, FAMILIES
from mlecore.tables.datasets import DATASETS
from tests.harness import serve
from tests.pages.visitor import STEPS

READ_OUT = 6e-4  # It shows three decimals.


def picture(tab, chart):
    return tab.chart(chart).locator("svg").inner_html()


def by_mouse(tab, chart):
    return tab.drag((0.5, 0.5), (0.8, 0.7), chart=chart)


def by_touch(tab, chart):
    return tab.touch((0.5, 0.5), (0.25, 0.3), chart=chart)


def by_keys(tab, chart):
    sliders = tab.chart(chart).locator("input[type=range]")
    if not sliders.count():
        return tab.type("3.3", chart=chart)
    return tab.key("ArrowLeft" if int(sliders.first.input_value()) > 100 else "ArrowRight", chart=chart)


@pytest.mark.parametrize(("page", "step"), STEPS)
def test_each_chart_follows_mouse_touch_and_keys(tab, page, step):
    tab.open(page.replace("home", ""), **({"step": step} if step else {}))
    for chart in range(tab.page.locator(".stVegaLiteChart").count()):
        gestures = [by_mouse, by_touch] * bool(tab.pads(chart).count()) + [by_keys] * bool(tab.boxes(chart).count())
        for gesture in gestures:
            before = tab.controls(chart), picture(tab, chart)
            gesture(tab, chart).settle()
            assert tab.controls(chart) != before[0]
            assert picture(tab, chart) != before[1]
        assert "NaN" not in picture(tab, chart).replace("the log-likelihood is NaN", "")
        assert "undefined" not in picture(tab, chart)


def check_gestures(tab, loglik, peak):
    for gesture in (
        lambda: tab.drag((0.5, 0.5), (0.62, 0.58)),
        lambda: tab.touch((0.5, 0.5), (0.41, 0.66)),
        lambda: tab.key("ArrowLeft"),
    ):
        gesture()
        assert tab.figure("log_likelihood") == pytest.approx(loglik(*tab.controls()), abs=READ_OUT, rel=1e-9)
        assert tab.figure("below") == pytest.approx(loglik(*peak) - loglik(*tab.controls()), abs=READ_OUT, rel=1e-9)
    tab.press("Jump to the maximum")
    assert tab.controls() == pytest.approx(list(peak), rel=1e-6)
    assert tab.readout("below") == "0.000"


@pytest.mark.parametrize(
    ("name", "n"), [*((name, 30) for name in EVERYDAY), ("normal", 100_000), ("weibull", 20_000), ("cauchy", 20_000)]
)
def test_the_read_out_of_a_sample_equals_the_library(tab, name, n):
    family = FAMILIES[name]
    known = {"trials": 10} if family.needs_trials else {}
    y = family.out_of(10).sample(np.random.default_rng(1), n, *(p.example for p in family.parameters))
    fit = mlecore.fit(name, y, **known)
    tab.open("many_observations", data="simulated", family=name, n=n)
    check_gestures(
        tab, lambda *v: mlecore.loglik(name, y, dict(zip(fit.params.index, v, strict=True)), **known), fit.params
    )


@pytest.mark.parametrize(
    ("page", "query", "data", "formula", "family"),
    [
        ("linear_regression", {}, "heights_weights", "height ~ weight", "normal"),
        ("glm", {"step": "poisson"}, "seedlings", "count ~ nitrate", "poisson"),
        ("glm", {"step": "logistic"}, "challenger", "damaged ~ temperature", "binomial"),
        (
            "glm",
            {"step": "overdispersion", "counts": "crabs", "family": "negative_binomial"},
            "crabs",
            "satellites ~ width",
            "negative_binomial",
        ),
    ],
)
def test_the_read_out_of_a_regression_equals_scipy(tab, page, query, data, formula, family):
    frame = DATASETS[data].load()
    y, x = (frame[name] for name in formula.split(" ~ "))
    terms = {
        "normal": lambda eta, sigma: stats.norm.logpdf(y, eta, sigma),
        "poisson": lambda eta: stats.poisson.logpmf(y, np.exp(eta)),
        "binomial": lambda eta: special.log_expit(np.where(y, eta, -eta)),
        "negative_binomial": lambda eta, size: stats.nbinom.logpmf(y, size, size / (size + np.exp(eta))),
    }[family]
    tab.open(page, **{"v": 1} | query)
    check_gestures(
        tab, lambda a, b, *extra: terms(a + b * x, *extra).sum(), mlecore.regress(formula, frame, family).params
    )


def test_the_browsers_arithmetic_agrees_with_numpy(new_tab):
    from tests.browser.densities_page import CASES

    with serve(script="tests/browser/densities_page.py") as server:
        tab = new_tab(url=server.url).open()
        for chart, (name, columns) in enumerate(CASES.items()):
            shown = tab.chart(chart).locator(".computed_marks text").all_text_contents()
            with np.errstate(all="ignore"):
                expected = FAMILIES[name].out_of(10).logpdf(*columns)
            np.testing.assert_allclose([float(text) for text in shown], expected, 1e-9, 1e-9, err_msg=name)


def test_the_chapters_figures_are_on_screen(tab):
    assert tab.open("single_value", v=1).readout("likelihood") == "0.216"
    assert tab.open("single_value", family="normal").readout("likelihood") == "0.0362"
    assert tab.open("single_value", step="ratio").readout("ratio") == "2.741"
    assert tab.type("10", box=4).readout("ratio") == "11.88"
    assert tab.open("many_observations", v=1).readout("likelihood") == "0.00506"
    assert tab.open("many_observations", data="three").readout("log_likelihood") == "−20.070"
    assert tab.open("many_observations", data="normal_sample", guess="50,10").readout("likelihood") == "2.15e-157"
    assert tab.type("65").type("20", box=1).readout("likelihood") == "8.97e-187"


def test_the_tangent_reads_the_score_and_curvature(tab):
    assert tab.open("many_observations", step="calculus", guess=2).figure("slope") == 10 / 2 - 3
    assert tab.press("Jump to the maximum").figure("slope") == 0
    # For these two values σ̂ is 1, and the log-likelihood is −2 log σ − 1 / σ² and a constant.
    tab.open("normal_mle", step="solve", data="typed", values="4 6", guess=2)
    assert (tab.figure("slope"), tab.figure("curvature")) == (-2 / 2 + 2 / 2**3, 2 / 2**2 - 6 / 2**4)
    assert tab.press("Jump to the maximum").figure("curvature") == -4


def test_a_moved_point_refits_the_line(tab):
    tab.open("linear_regression", step="points").drag((0.5, 0.5), (-1, -1), pad=5)
    x, y = np.reshape(tab.controls(), (-1, 2)).T
    assert y[5] < 6
    line = stats.linregress(x, y)
    assert (tab.figure("intercept"), tab.figure("slope")) == pytest.approx((line.intercept, line.slope), abs=READ_OUT)


def test_a_typed_value_outside_the_domain_gets_a_sentence_and_stays(tab):
    before = tab.open("normal_mle", v=1).readout("log_likelihood")
    tab.type("-2", box=1)
    assert "σ must be above 0" in tab.chart().locator(".warning_marks").text_content()
    assert (tab.controls()[1], tab.readout("log_likelihood")) == (-2, before)


def test_enter_in_a_number_box_does_not_reload_the_page(tab):
    tab.open("single_value").type("5")
    tab.boxes().first.press("Enter")
    assert tab.settle().controls() == [5]


def test_a_drag_sends_nothing_and_leaves_the_history_alone(tab):
    frames = []
    tab.page.on("websocket", lambda socket: socket.on("framesent", frames.append))
    tab.open("linear_regression", v=1).settle()
    before = len(frames), tab.page.evaluate("history.length")
    tab.drag((0.2, 0.2), (0.7, 0.4)).key("ArrowLeft").press("Jump to the maximum").settle()
    assert (len(frames), tab.page.evaluate("history.length")) == before


def test_the_guess_survives_a_rerun_and_new_data_reset_it(tab):
    tab.open("normal_mle", data="simulated").drag((0.5, 0.5), (0.8, 0.8))
    guess = tab.controls()
    tab.page.get_by_text("Show the code").click()
    assert tab.settle().controls() == guess
    tab.page.get_by_label("True μ").fill("500")
    tab.page.keyboard.press("Enter")
    assert tab.settle().controls()[0] > 400
