"""Solving exercises, keeping progress, and following the home page's questions."""

from itertools import chain
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from mlecore.practice import BY_LESSON, EXERCISES
from mlecore.practice.questions import QUESTIONS
from mlecore.ui.syllabus import PAGES

expect.set_options(timeout=30_000)


def done(url):
    return parse_qs(urlsplit(url).query).get("done", [""])[0]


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
    assert tab.figure("log_likelihood") == pytest.approx(climb.hill.loglik(*tab.controls()), abs=6e-4)
    assert tab.controls() == pytest.approx([float(window.at(0.5)) for window in climb.ranges], rel=0.02)
    assert "maximum" not in card.inner_text().lower()
    assert not card.get_by_role("button", name="Jump").count()

    top = [float(window.position(value)) for window, value in zip(climb.ranges, climb.hill.peak, strict=True)]
    guess = tab.drag((0.5, 0.5), (*top, 0.5)[:2]).controls()
    expect(click(tab, "Check").page.get_by_text("Right.", exact=True)).to_be_visible()
    assert (tab.controls(), done(tab.page.url)) == (guess, key)
    assert tab.figure("below") < 0.01
    assert tab.press("Jump to the maximum").settle().figure("below") == 0
    expect(card.get_by_text("Right.", exact=True)).to_be_visible()


def test_progress_survives_links_going_back_a_reload_and_a_bookmark(new_tab, server):
    tab = new_tab().open("single_value", step="recap")
    page, history = tab.page, tab.page.evaluate("history.length")
    expect(enter(tab, "1.295").page.get_by_text("not divided by 3!")).to_be_visible()
    click(tab, "Hint")
    assert (done(page.url), page.evaluate("history.length")) == ("", history)
    expect(enter(tab, "3,5^3*exp(-3,5)/6").page.get_by_text("Right.", exact=True)).to_be_visible()
    assert page.get_by_label("Your answer").input_value() == "3,5^3*exp(-3,5)/6"
    expect(page.get_by_role("radio", name="One count ✓")).to_be_checked()
    addresses = page.locator("a[href]").evaluate_all("links => links.map(link => link.href)")
    assert any("term=" in address for address in addresses)
    assert {done(address) for address in addresses if "#" not in address} == {"one_count"}

    page.get_by_text("Share this view").click()
    expect(page.locator(".st-key-link code")).to_contain_text("exercise=one_count")
    assert "done" not in page.locator(".st-key-link code").inner_text()

    page.go_back()
    tab.settle().page.get_by_test_id("stSidebar").get_by_role("link", name="Likelihood Lab").click()
    total = f"You have solved 1 of {len(EXERCISES)}"
    expect(page.get_by_text(total)).to_be_visible()
    page.reload()
    expect(page.get_by_text(total)).to_be_visible()
    bookmark = new_tab().open(page.url.removeprefix(f"{server.url}/"))
    expect(bookmark.page.get_by_text(total)).to_be_visible()
    expect(new_tab().open().page.get_by_text(f"0 of {len(EXERCISES)} exercises")).to_be_visible()


def test_one_click_on_check_takes_what_was_just_typed(tab):
    tab.open("practice").page.get_by_text("Share this view").click()
    tab.settle().page.get_by_label("Your answer").fill("0.216")
    expect(click(tab, "Check").page.get_by_text("Right.", exact=True)).to_be_visible()
    expect(tab.page.locator(".st-key-link code")).to_be_visible()
    assert click(tab, "New numbers").page.get_by_label("Your answer").input_value() == ""
    expect(click(enter(tab, "0.216"), "Hint").page.get_by_text("Not yet")).to_be_visible()


def test_every_question_opens_its_demonstration(tab):
    page = tab.open(done="aic").page
    for question in chain(*QUESTIONS.values()):
        page.get_by_role("link", name=question.text).click()
        expect(page.locator("h1")).to_have_text(PAGES[question.page].title)
        tab.settle()
        query = {key: value for key, (value,) in parse_qs(urlsplit(page.url).query).items()}
        assert query == {"v": "1", **question.view, "done": "aic"}
        assert page.locator(".st-key-step :is(.stVegaLiteChart, .lab-table)").count(), question.text
        assert not page.locator("[data-testid=stAlertContentWarning], [data-testid=stAlertContentError]").count()
        page.get_by_test_id("stSidebar").get_by_role("link", name="Likelihood Lab").click()
        expect(page.locator("h1")).to_have_text(PAGES["home"].title)


@pytest.mark.parametrize("width", [390, 1280])
def test_a_glossary_link_shows_its_definition_on_the_first_screen(new_tab, width):
    tab = new_tab(width=width).open("glm", step="separation", done="aic")
    with tab.page.context.expect_page() as opened:
        tab.page.get_by_role("link", name="separation", exact=True).click()
    expect(opened.value.get_by_text("When the predictors split").first).to_be_in_viewport(ratio=1)
    assert done(opened.value.url) == "aic"
