"""The exercise card, progress, the questions and the glossary, without a browser."""

from itertools import chain

import pytest

from mlecore.lessons.exercises import BY_LESSON, EXERCISES
from mlecore.practice.questions import QUESTIONS
from mlecore.ui.glossary import TERMS
from tests.pages.visitor import Visitor


def press(visitor, key):
    visitor.app.button(key=key).click()
    return visitor.run()


def box(visitor, key):
    (found,) = [widget for widget in visitor.widgets() if widget.key.startswith(f"answer.attempt.{key}.")]
    return found


def answer(visitor, key, text):
    return press(visitor.set(box(visitor, key).key, text), "check")


def done(visitor):
    return ".".join(sorted(visitor.memory.solved)) or None


def test_a_wrong_answer_is_diagnosed_and_stays_until_it_is_mended():
    visitor = answer(Visitor("practice", exercise="rival"), "rival", "0,002239")
    assert "That is what A’s σ of 10 gives" in visitor.warnings[0]
    press(visitor, "hint").set("exercise", "ratio").set("step", "glm").set("step", "single_value").set(
        "exercise", "rival"
    )
    assert box(visitor, "rival").value == "0,002239"
    assert "Hint 1" in visitor.text
    assert done(visitor) is None
    answer(visitor, "rival", "9.71e-3")
    assert (len(visitor.app.success), visitor.warnings, done(visitor)) == (1, [], "rival")
    assert "solved 1 of" in visitor.text
    assert "ratio" in press(visitor, "onward").text


@pytest.mark.parametrize("text", ["", "2 +", "**bold** [a](b)", "9" * 600])
def test_an_unreadable_answer_gets_one_plain_message(text):
    visitor = answer(Visitor("practice"), "one_count", text)
    assert (len(visitor.errors), visitor.warnings, done(visitor)) == (1, [], None)
    assert (box(visitor, "one_count").value or "") == text


def test_hints_come_one_at_a_time_and_the_solution_last():
    visitor = Visitor("practice")
    for count in range(3):
        assert (visitor.text.count("**Hint"), "0.21579" in visitor.text) == (count, False)
        press(visitor, "hint")
    assert "0.21579" in visitor.text
    assert done(visitor) is None


def test_new_numbers_start_afresh_and_a_link_restores_them():
    visitor = press(answer(Visitor("practice"), "one_count", "0.216"), "new")
    seed = EXERCISES["one_count"].after(0)
    question = EXERCISES["one_count"].variant(seed)[1].question.split("]]")[1]
    assert question in visitor.text
    assert "λ = 3.5?" not in visitor.text
    assert not box(visitor, "one_count").value
    assert (len(visitor.app.success), done(visitor)) == (0, "one_count")
    shown = visitor.app.session_state["view"].shown
    assert shown == {"step": "single_value", "exercise": "one_count", "variant": str(seed)}
    assert question in Visitor("practice", **shown).text
    assert "variant" in Visitor("practice", variant=-1).warnings[0]


def test_a_prediction_comes_before_its_chart():
    visitor = press(Visitor("practice", exercise="area"), "check")
    assert (visitor.errors, visitor.charts) == (["Choose a prediction first."], [])
    assert not answer(visitor, "area", "Exactly 1").charts, "a wrong pick does not give the answer away"
    assert visitor.warnings
    assert answer(visitor, "area", "Less than 1").charts
    assert done(visitor) is None and "only a first pick" in visitor.app.info[0].value
    assert done(answer(Visitor("practice", exercise="area"), "area", "Less than 1")) == "area"


def test_an_answer_is_shown_as_it_was_read():
    assert r"Read as $\frac{1}{\sqrt{2}} = 0.7071$" in answer(Visitor("practice"), "one_count", "1/√2").text


def test_an_audience_starts_afresh_and_the_lecturer_gets_their_answer_back():
    visitor = answer(press(Visitor("practice"), "hint"), "one_count", "0.216").set("presenting", True)
    assert "3 seedlings" in visitor.text
    assert not any(words in visitor.text for words in ("0.21", "Hint", "solution"))
    assert answer(visitor, "one_count", "0.2158").app.success
    assert box(visitor.set("presenting", False), "one_count").value == "0.216"


@pytest.mark.parametrize("lesson", BY_LESSON)
def test_every_exercise_draws_up_to_its_solution(lesson):
    visitor = Visitor("practice", step=lesson)
    for exercise in BY_LESSON[lesson]:
        visitor.set("exercise", exercise.id)
        while not visitor.app.button(key="hint").disabled:
            press(visitor, "hint")
        assert "Worked solution" in visitor.text
        assert (visitor.errors, visitor.warnings) == ([], [])


@pytest.mark.parametrize("lesson", BY_LESSON)
def test_each_lesson_ends_with_its_exercises(lesson):
    visitor = Visitor(lesson, v=2, step="recap")
    assert visitor.choices("exercise") == [exercise.id for exercise in BY_LESSON[lesson] if exercise.ends_lesson]


def test_progress_is_read_from_the_address_and_opens_the_first_unsolved():
    assert Visitor("practice", done="one_count.one_value").widget("exercise").value == "rival"
    home = Visitor("home", done="one_count.aic")
    assert f"solved **2 of {len(EXERCISES)}**" in home.text
    assert not home.warnings


@pytest.mark.parametrize("page", ["home", "glm", "practice"])
def test_damaged_progress_is_noted_and_the_rest_counts(page):
    visitor = Visitor(page, done="aic.17.<b>")
    assert ("“done”" in visitor.warnings[0], done(visitor)) == (True, "aic")


def test_a_link_with_progress_takes_nothing_away():
    visitor = answer(Visitor("practice", done="aic"), "one_count", "0.216")
    visitor.app.query_params["done"] = "ratio"
    assert done(visitor.run()) == "aic.one_count.ratio"


@pytest.mark.parametrize("question", list(chain(*QUESTIONS.values())), ids=lambda question: question.text)
def test_each_question_opens_its_view(question):
    visitor = Visitor(question.page, v=2, **question.view)
    assert (visitor.errors, visitor.warnings) == ([], [])
    assert question.view.items() <= visitor.app.session_state["view"].shown.items()


def test_the_glossary_lists_every_term_and_a_link_shows_one_first():
    visitor = Visitor("home", term="Wald interval")
    assert all(definition in visitor.text for definition in TERMS.values())
    assert TERMS["Wald interval"] in visitor.app.info[0].value
    assert not visitor.warnings
    unknown = Visitor("home", term="nonsense")
    assert (len(unknown.app.info), "“term”" in unknown.warnings[0]) == (0, True)
