"""The app keeps a visitor's place, values and guesses, whatever they do between two actions."""

import json
import random
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect
from scipy import stats

from tests.harness import Tab, serve

expect.set_options(timeout=30_000)

_SOCKETS = """window.sockets = [];
window.WebSocket = class extends WebSocket { constructor(...a) { super(...a); sockets.push(this) } }"""
STEPS = {
    "many_observations": {"logs": "Take logs", "calculus": "The flat top"},
    "normal_mle": {"fit": "A hundred values", "regions": "How sure?"},
}
TITLES = {"many_observations": "Many observations", "normal_mle": "Fitting a bell curve"}
DENSITIES = {"many_observations": stats.poisson.logpmf, "normal_mle": stats.norm.logpdf}


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class Walk:
    """A visitor, and a record of what they have entered."""

    def __init__(self, browser, servers):
        self.servers = servers
        self.port = urlsplit(url := servers.enter_context(serve()).url).port
        self.tab = Tab(browser, url, 1366, 900)
        self.page = self.tab.page
        self.page.add_init_script(_SOCKETS)
        self.values, self.guesses, self.steps, self.history = {}, {}, {}, []
        self.presenting, self.theme, self.lesson = False, "light", ""

    def begin(self, rng):
        for self.lesson, steps in STEPS.items():
            self.steps[self.lesson], title = next(iter(steps.items()))
            self.tab.open(self.lesson).click(title, "radio")
            self.tab.choose("Type or paste values")
            self.type(rng)
            self.tab.settle()

    @property
    def subject(self):
        return self.lesson, self.steps[self.lesson], self.values[self.lesson]

    def drag(self, rng):
        self.guesses[self.subject] = self.tab.drag(
            (0.5, 0.5), (rng.uniform(0.2, 0.8), rng.uniform(0.2, 0.8))
        ).controls()

    def type(self, rng):
        self.values[self.lesson] = " ".join(map(str, rng.choice([(4, 9, 6, 7), (12, 15, 11, 19, 14), (1, 2, 8)])))
        box = self.tab.unfold().page.get_by_role("textbox", name="Values")
        box.fill(self.values[self.lesson])
        box.press("Control+Enter")

    def change_step(self, _):
        self.history.append((self.lesson, self.steps[self.lesson]))
        (self.steps[self.lesson],) = STEPS[self.lesson].keys() - {self.steps[self.lesson]}
        self.page.get_by_role("radio", name=STEPS[self.lesson][self.steps[self.lesson]]).click()

    def change_page(self, _):
        if not self.presenting:
            self.history.append((self.lesson, self.steps[self.lesson]))
            (self.lesson,) = STEPS.keys() - {self.lesson}
            self.page.get_by_test_id("stSidebar").get_by_role("link", name=TITLES[self.lesson]).click()

    def back(self, _):
        if self.history:
            self.lesson, self.steps[self.lesson] = self.history.pop()
            self.page.go_back()

    def present(self, _):
        self.presenting = not self.presenting
        self.tab.toggle("Present")

    def change_theme(self, _):
        self.theme = "dark" if self.theme == "light" else "light"
        self.page.emulate_media(color_scheme=self.theme)

    def reload(self, _):
        self.page.reload()

    def drop_the_connection(self, _):
        self.page.evaluate("sockets.at(-1).close()")
        self.reconnected()

    def restart_the_server(self, _):
        self.servers.close()
        # So that settling waits until the new server has heard what the tab keeps.
        self.page.evaluate("document.documentElement.dataset.kept = 'no'")
        self.servers.enter_context(serve(port=self.port))
        self.reconnected()

    def reconnected(self):
        self.page.wait_for_function("sockets.at(-1).readyState == 1")
        self.page.locator("[data-test-connection-state=CONNECTED]").wait_for()

    def check(self):
        page, tab, (lesson, step, values) = self.page, self.tab.settle().settle(), self.subject
        expect(page.get_by_role("radio", name=STEPS[lesson][step])).to_be_checked()
        for label, part in (("Share this view", ".st-key-link"), ("Show the code", "[role=tablist]")):
            if not page.locator(part).count():
                tab.toggle(label)
        y, guess = [int(value) for value in values.split()], tab.controls()
        assert guess == self.guesses.get(self.subject, guess)
        assert tab.figure("log_likelihood") == pytest.approx(DENSITIES[lesson](y, *guess).sum(), abs=6e-4)
        assert f"values: {values.replace(' ', '; ')}." in page.locator(".st-key-step").text_content()
        assert values.replace(" ", ", ") in page.get_by_role("tabpanel").first.text_content()
        link = page.locator(".st-key-link code").inner_text()
        shared = query_of(link)
        assert (urlsplit(link).path, shared["step"], shared["values"]) == (f"/{lesson}", step, values)
        assert [float(value) for value in shared["guess"].split(",")] == guess
        assert ("present" in shared) == self.presenting
        assert query_of(page.url) == shared


@pytest.mark.parametrize("seed", [0, 1])
def test_a_random_walk_keeps_one_view_and_loses_nothing(browser, seed):
    rng = random.Random(seed)
    with ExitStack() as servers:
        walk = Walk(browser, servers)
        walk.begin(rng)
        actions = [walk.drag, walk.change_step, walk.back] * 2 + [walk.type, walk.change_page, walk.present]
        actions = [*actions, walk.change_theme, walk.reload, walk.drop_the_connection] * 2 + [walk.restart_the_server]
        for action in rng.sample(actions, len(actions)):
            print(action.__name__)
            action(rng)
            walk.check()
        walk.tab.close()


def test_a_new_tab_carries_on_and_a_shared_link_wins_without_erasing(tab):
    tab.open("normal_mle").click("How sure?", "radio").type("950").settle()
    own = tab.controls()
    assert tab.open("normal_mle", v=2, step="regions", guess="800,70").controls() == [800, 70]
    assert tab.open("normal_mle", v=2, step="regions").controls()[0] != 950, "what a link leaves out is the default"
    tab.open("normal_mle", v=2, step="fit", data="galton")
    tab.page = tab.page.context.new_page()
    assert tab.open().click("Carry on: Fitting a bell curve", "link").settle().controls() == own


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).with_name("stored").glob("*.json")), ids=lambda path: path.stem
)
def test_what_a_release_stored_opens_whole(tab, stored):
    """Add a file for each version of the format, and never edit one."""
    tab.page.goto(f"{tab.url}/_stcore/health")
    tab.page.evaluate("text => localStorage.setItem('likelihood-lab', text)", stored.read_text(encoding="utf-8"))
    expect(tab.open().page.get_by_text("You have solved 2 of")).to_be_visible()
    tab.click("Carry on: Fitting a bell curve", "link").settle()
    expect(tab.page.get_by_role("textbox", name="Values")).to_have_value("4 9 6 7")
    assert tab.controls() == [6.25, 2.5]
    expect(tab.open("practice").page.get_by_label("Your answer")).to_have_value("0.5")
    expect(tab.page.get_by_text("Hint 1")).to_be_visible()


@pytest.mark.parametrize(
    "damage", ["{", "[]", '{"values": {"normal_mle.step": 7, "last": "x"}, "guesses": 3, "solved": 1}']
)
def test_damaged_storage_starts_afresh(tab, damage):
    tab.page.goto(f"{tab.url}/_stcore/health")
    tab.page.evaluate("text => localStorage.setItem('likelihood-lab', text)", damage)
    tab.open().open("normal_mle").type("801").settle()
    assert "801" in json.dumps(tab.page.evaluate("localStorage['likelihood-lab']"))


def test_a_message_on_its_way_does_not_undo_next(new_tab):
    tab = new_tab().open("optimizers", v=2, present=1)
    # On a slow device the race reports its reveal after Next has been pressed, with the old step beside it.
    tab.page.context.new_cdp_session(tab.page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    tab.page.keyboard.press("r")
    tab.page.locator(".st-key-verdict").wait_for()
    tab.page.keyboard.press("ArrowRight")
    tab.page.wait_for_function("() => location.search.includes('step=nan')")
    assert "step=nan" in tab.settle().settle().page.url


def test_blocked_storage_is_mentioned_once(tab):
    tab.page.add_init_script("Storage.prototype.setItem = () => { throw new DOMException('no', 'SecurityError') }")
    tab.open("normal_mle").type("801").click("OK").click("Next").click("Previous")
    assert tab.controls() == [801]
    assert not tab.page.get_by_text("does not let the app remember").count()


def test_back_returns_to_the_place_in_the_index(tab):
    question = tab.open().page.get_by_role("link", name="Why NaN?")
    question.scroll_into_view_if_needed()
    top = tab.settle().page.get_by_test_id("stMain").evaluate("main => main.scrollTop")
    tab.click("Why NaN?", "link").page.go_back()
    tab.page.wait_for_function(f"Math.abs(document.querySelector('[data-testid=stMain]').scrollTop - {top}) < 2")
    assert top > 500


@pytest.mark.parametrize(
    ("page", "step", "switch"), [("glm", "poisson", "Link scale"), ("linear_regression", "centre", "Centre x")]
)
def test_a_switch_redraws_the_same_guess_without_the_server(tab, page, step, switch):
    sent = []
    tab.page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    tab.open(page, step=step).pull("end1", 0, 30).settle()
    before = tab.readout("log_likelihood"), tab.controls()[1], len(sent)
    axes = tab.chart().locator(".role-axis").all_text_contents()
    tab.page.get_by_label(switch).check()
    assert (tab.settle().readout("log_likelihood"), tab.controls()[1], len(sent)) == before
    assert tab.chart().locator(".role-axis").all_text_contents() != axes
    tab.page.reload()
    assert tab.settle().settle().readout("log_likelihood") == before[0]
    expect(tab.page.get_by_label(switch)).to_be_checked()


@pytest.mark.parametrize(("step", "other"), [("wrong_model", "Fit a negative binomial"), ("coverage", "Exact")])
def test_another_method_leaves_the_sliders_alone(tab, step, other):
    moved = tab.open("uncertainty", step=step, samples=100).drag((0.5, 0.5), (0.3, 0.5)).controls()
    assert tab.click(other, "radio").settle().controls() == moved


def test_the_race_keeps_each_problems_start_and_shares_its_replay(tab):
    tab.open("optimizers", problem="peaks").type("7.3").settle().unfold()
    table, cauchy = tab.page.locator(".lab-table").inner_text(), tab.page.get_by_role("combobox").first.input_value()
    tab.choose("Normal").settle().choose(cauchy).settle()
    assert (tab.controls()[0], tab.page.locator(".lab-table").inner_text()) == (7.3, table)
    tab.type("1", box=1).toggle("Share this view")
    expect(tab.page.locator(".st-key-link code")).to_contain_text("start=7.3&replay=1")


def test_the_code_follows_a_moved_point(tab):
    tab.open("linear_regression", step="points").type("8.75", box=1).toggle("Show the code")
    expect(tab.page.get_by_role("tabpanel").first).to_contain_text("8.75")


@pytest.mark.parametrize(
    ("label", "typed", "value"),
    [("True μ", "62,5", "62.5"), ("True μ", "1,234.5", "1234.5"), ("Sample size n", "10,000", "10000")],
)
def test_a_comma_in_a_number_box_is_not_dropped(tab, label, typed, value):
    box = tab.open("normal_mle", data="simulated").page.get_by_label(label)
    box.select_text()
    box.press_sequentially(typed)
    box.press("Enter")
    assert tab.settle().page.get_by_label(label).input_value() == value
    tab.boxes().first.select_text()
    tab.boxes().first.press_sequentially("62,5")
    assert tab.controls()[0] == 62.5
