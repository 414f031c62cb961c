"""Solving exercises, keeping progress, and following the home page's questions."""

import math
from itertools import chain
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from mlecore.lessons.exercises import BY_LESSON, EXERCISES
from mlecore.practice.questions import QUESTIONS
from mlecore.ui.syllabus import PAGES

expect.set_options(timeout=30_000)


def done(tab):
    return ".".join(tab.page.evaluate("JSON.parse(localStorage['likelihood-lab']).solved"))


def click(tab, label):
    tab.settle().page.get_by_role("button", name=label, exact=True).click()
    return tab.settle().settle()


def enter(tab, text):
    box = tab.page.get_by_label("Your answer")
    box.fill(text)
    box.press("Enter")
    return tab.settle().settle()


@pytest.mark.parametrize(
    ("lesson", "key"),
    [(lesson, e.id) for lesson, exercises in BY_LESSON.items() for e in exercises if e.variant()[1].kind == "Drag"],
)
def test_a_hidden_hill_is_climbed_by_dragging(tab, lesson, key):
    climb = EXERCISES[key].variant()[1]
    tab.open("practice", step=lesson, exercise=key)
    card = tab.page.locator(".st-key-exercise")
    expect(click(tab.drag((0.2, 0.2), (0.5, 0.5)), "Check").page.get_by_text("Not yet")).to_be_visible()
    name, scale = ("likelihood", math.exp) if climb.fit.n == 1 else ("log_likelihood", float)
    assert tab.figure(name) == pytest.approx(scale(climb.hill.loglik(*tab.controls())), abs=6e-4)
    assert tab.controls() == pytest.approx([float(window.at(0.5)) for window in climb.ranges], rel=0.02)
    assert "maximum" not in card.inner_text().lower()
    assert not card.get_by_role("button", name="Jump").count()

    top = [float(window.position(value)) for window, value in zip(climb.ranges, climb.hill.peak, strict=True)]
    guess = tab.drag((0.5, 0.5), (*top, 0.5)[:2]).controls()
    expect(click(tab, "Check").page.get_by_text("Right.", exact=True)).to_be_visible()
    assert (tab.controls(), done(tab)) == (guess, key)
    name, at_top = ("relative", 1) if climb.fit.n == 1 else ("below", 0)
    assert abs(tab.figure(name) - at_top) < 0.01
    assert tab.press("Jump to the maximum").settle().figure(name) == at_top
    expect(card.get_by_text("Right.", exact=True)).to_be_visible()


def test_progress_survives_going_back_a_reload_and_a_new_tab_and_can_be_carried(new_tab, server):
    tab = new_tab().open("single_value", step="recap")
    page, history = tab.page, tab.page.evaluate("history.length")
    expect(enter(tab, "1.295").page.get_by_text("Divide it by 3!")).to_be_visible()
    click(tab, "Hint").page.reload()
    expect(page.get_by_text("Hint 1")).to_be_visible()
    assert page.get_by_label("Your answer").input_value() == "1.295"
    expect(enter(tab, "3,5^3*exp(-3,5)/6").page.get_by_text("Right.", exact=True)).to_be_visible()
    expect(page.get_by_role("radio", name="One count ✓")).to_be_checked()
    assert (done(tab), page.evaluate("history.length")) == ("one_count", history)
    assert "done" not in tab.toggle("Share this view").page.locator(".st-key-link code").inner_text()

    tab.open(done="aic").page.go_back()
    tab.settle().page.reload()
    tab.settle().page = page = page.context.new_page()
    total = f"You have solved 2 of {len(EXERCISES)}"
    expect(tab.open().page.get_by_text(total)).to_be_visible()
    expect(page.get_by_role("link", name="Carry on: A single value")).to_be_visible()
    link = tab.click("Take your progress along").page.locator(".st-key-progress_link code").inner_text()
    expect(new_tab().open(link.removeprefix(server.url).lstrip("/")).page.get_by_text(total)).to_be_visible()

    page.keyboard.press("Escape")
    tab.click("Start again").click("Forget it all").page.reload()
    expect(tab.settle().page.get_by_text(f"0 of {len(EXERCISES)} exercises")).to_be_visible()


def test_one_click_on_check_takes_what_was_just_typed(tab):
    tab.open("practice").page.get_by_text("Share this view").click()
    tab.settle().page.get_by_label("Your answer").fill("0.216")
    expect(click(tab, "Check").page.get_by_text("Right.", exact=True)).to_be_visible()
    expect(tab.page.locator(".st-key-link code")).to_be_visible()
    assert click(tab, "New numbers").page.get_by_label("Your answer").input_value() == ""
    expect(click(enter(tab, "0.216"), "Hint").page.get_by_text("Not yet")).to_be_visible()


def test_every_question_opens_its_demonstration(tab):
    page = tab.open().page
    for question in chain(*QUESTIONS.values()):
        page.get_by_role("link", name=question.text).click()
        expect(page.locator("h1")).to_have_text(PAGES[question.page].title)
        tab.settle()
        query = {key: value for key, (value,) in parse_qs(urlsplit(page.url).query).items()}
        assert query == query | {"v": "2", **question.view}
        assert page.locator(".st-key-step :is(.stVegaLiteChart, .lab-table)").count(), question.text
        assert not page.locator("[data-testid=stAlertContentWarning], [data-testid=stAlertContentError]").count()
        page.get_by_test_id("stSidebar").get_by_role("link", name="Likelihood Lab").click()
        expect(page.locator("h1")).to_have_text(PAGES["home"].title)


@pytest.mark.parametrize("width", [390, 1280])
def test_a_term_explains_itself_in_place(new_tab, width):
    tab = new_tab(width=width).open("glm", step="separation")
    term, note = tab.page.get_by_role("link", name="separation", exact=True), tab.page.locator(".lab-term")
    for ask in (term.click, lambda: term.press("Enter")):
        ask()
        expect(note).to_contain_text("When the predictors split")
        expect(note).to_be_in_viewport(ratio=1)
        tab.page.keyboard.press("Escape")
        expect(note).to_be_hidden()
    assert len(tab.page.context.pages) == 1
