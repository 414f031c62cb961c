"""The race answers a new start, and its replay runs in the browser alone."""

import pytest

import mlecore
from mlecore.lessons.optimizers.problems import problem
from mlecore.lessons.optimizers.race import race


def wait_for_step(tab, condition):
    tab.page.wait_for_function(
        f"() => (step => {condition})(+[...document.querySelectorAll('.vega-bind input[type=number]')].at(-1).value)"
    )


@pytest.mark.parametrize("gesture", ["drag", "touch"])
def test_a_new_start_runs_a_new_race(tab, gesture):
    getattr(tab.open("optimizers", v=1), gesture)((0.5, 0.5), (0.85, 0.7))
    mu, sigma, _ = tab.controls()
    newton = race("normal", (mu, sigma)).runs["Newton"]
    tab.settle().settle()
    assert tab.controls() == [mu, sigma, newton.iterations]
    assert tab.figure("evaluations") == newton.evaluations
    at_start = mlecore.loglik("normal", problem("normal").rows["y"], {"mu": mu, "sigma": sigma})
    assert tab.type("0", box=2).figure("log_likelihood") == pytest.approx(at_start, abs=6e-4)
    assert tab.key("ArrowRight").figure("log_likelihood") == pytest.approx(newton.steps[1].loglik, abs=6e-4)


def test_play_pause_and_scrub_need_no_server(tab):
    sent = []
    tab.page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    tab.open("optimizers", follow="nelder-mead").settle()
    run, before = race("normal", problem("normal").start).runs["Nelder–Mead"], len(sent)
    tab.press("Play")
    wait_for_step(tab, f"step >= 2 && step < {run.iterations}")
    paused = tab.press("Pause").controls()[-1]
    tab.page.wait_for_timeout(600)
    assert tab.controls()[-1] == paused
    assert tab.figure("log_likelihood") == pytest.approx(run.steps[int(paused)].loglik, abs=6e-4)
    assert tab.drag((0.5, 0.5), (0.001, 0.5), pad=1).controls()[-1] == 0
    tab.type(str(run.iterations - 2), box=2).press("Play")
    wait_for_step(tab, f"step == {run.iterations}")
    assert tab.readout("place") == "50.23, 8.782"
    tab.settle()
    assert len(sent) == before > 0


@pytest.mark.parametrize("step", ["nan", "cliff"])
def test_a_failure_is_replayed_by_mouse_touch_and_key(tab, step):
    (last,) = tab.open("optimizers", step=step).controls()
    assert 0 < tab.drag((0.5, 0.5), (0.8, 0.5)).controls()[0] < last
    assert tab.touch((0.5, 0.5), (0.02, 0.5)).controls() == [0]
    assert tab.key("ArrowRight").controls() == [1]


def test_a_start_outside_the_parameter_space_gets_a_message(tab):
    tab.open("optimizers", v=1).type("-1", box=1)
    assert "must be above 0" in tab.chart().locator(".warning_marks").text_content()
    tab.open("optimizers", problem="cliff").drag((0.5, 0.5), (0.1, 0.5))
    tab.page.get_by_text("impossible at that start").wait_for()
    tab.drag((0.5, 0.5), (0.6, 0.5))
    tab.page.get_by_text("Why it stopped").wait_for()


def test_a_typed_density_reads_out_what_the_library_computes(tab):
    tab.open(
        "optimizers",
        step="own",
        data="typed",
        values="1 2 3 10",
        density="(k - 1)*log(y) - r*y - log(gamma(k)) + k*log(r)",
    )
    shape, rate = tab.drag((0.5, 0.5), (0.3, 0.4)).controls()
    expected = mlecore.loglik("gamma", [1, 2, 3, 10], {"shape": shape, "rate": rate})
    assert tab.figure("log_likelihood") == pytest.approx(expected, abs=6e-4)


def test_the_result_waits_until_the_race_has_been_played(tab):
    table = tab.open("optimizers").page.get_by_text("Why it stopped")
    assert tab.controls()[-1] == 0 and not table.is_visible()
    tab.press("Play")
    table.wait_for()
    assert tab.settle().controls()[-1] == race("normal", problem("normal").start).runs["Newton"].iterations
