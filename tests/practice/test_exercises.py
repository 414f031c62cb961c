"""Over many seeds, each exercise accepts its right answer and names each typical wrong one."""

import math
import re
from functools import cache

import numpy as np
import pytest

from mlecore.lessons.exercises import BY_LESSON, EXERCISES
from mlecore.ui.glossary import linked
from mlecore.ui.syllabus import PAGES
from tests.practice import oracles

SEEDS = range(40)


@cache
def variants(key):
    return [EXERCISES[key].variant(seed) for seed in (SEEDS if EXERCISES[key].givens else [0])]


def spellings(value):
    mantissa, power = f"{value:.2e}".split("e")
    return [
        repr(float(value)),
        f"{value:.3g}",
        f"{value:.4g}".replace(".", ","),
        f" {value:.5g} ".replace("-", "−"),
        f"L = {value:.3E}",
        f"{mantissa} × 10^{int(power)}",
        f"{mantissa}x10^({int(power)})".replace(".", ","),
        f"({2 * value:.8g})/2",
    ]


def test_every_exercise_has_an_outside_answer_and_an_id_of_its_own():
    known = [*oracles.NUMBERS, *oracles.FORMULAS, *oracles.PEAKS, *oracles.PREDICTIONS]
    assert sorted(known) == sorted(exercise.id for exercises in BY_LESSON.values() for exercise in exercises)


def test_every_lesson_ends_with_one_or_two():
    assert list(BY_LESSON) == list(PAGES)[1:8]
    assert all(sum(exercise.ends_lesson for exercise in exercises) in (1, 2) for exercises in BY_LESSON.values())


@pytest.mark.parametrize("key", oracles.NUMBERS)
def test_a_number_is_accepted_in_every_spelling(key):
    for numbers, problem in variants(key):
        truth = oracles.NUMBERS[key](**numbers)
        assert problem.answer == pytest.approx(truth, rel=1e-6, abs=0)
        assert [text for text in spellings(truth) if not problem.check(text).right] == []
        assert not any(problem.check(f"{truth * factor:.5e}").right for factor in (0.98, 1.02))
        # A comma is read as a decimal mark, so no answer may invite one between thousands.
        assert not 1e3 <= abs(truth) < 1e9


@pytest.mark.parametrize("key", oracles.NUMBERS)
def test_every_listed_mistake_in_a_number_is_named(key):
    for _, problem in variants(key):
        for mistake in problem.all_mistakes():
            for text in (f"{mistake.value:.9g}", f"{mistake.value:.4g}".replace(".", ",")):
                assert problem.check(text) == mistake.verdict, (problem.question, text)


@pytest.mark.parametrize(("key", "mistake"), oracles.WRONG_NUMBERS)
def test_a_mistake_made_by_hand_gets_its_own_name(key, mistake):
    for numbers, problem in variants(key):
        assert problem.check(f"{oracles.WRONG_NUMBERS[key, mistake](**numbers):.5g}").mistake == mistake


@pytest.mark.parametrize("key", oracles.FORMULAS)
def test_a_formula_is_accepted_in_any_form_and_its_mistakes_are_named(key):
    for numbers, problem in variants(key):
        forms = [problem.written, *oracles.FORMULAS[key](**numbers)]
        assert [text for text in forms if not problem.check(text).right] == []
        assert [problem.check(mistake.value) for mistake in problem.mistakes] == [m.verdict for m in problem.mistakes]
        assert problem.check(f"-({problem.written})").mistake == "sign"
        assert problem.check(f"{problem.written} + 0.37").mistake == "shifted"
        assert problem.check(f"1.7*({problem.written})").mistake == "scaled"
        if problem.is_log:
            assert problem.check(f"log10(exp({problem.written}))").mistake == "base_ten"


@pytest.mark.parametrize("key", oracles.PEAKS)
def test_a_drag_is_right_only_near_the_peak_and_otherwise_points_uphill(key):
    for numbers, problem in variants(key):
        peak, errors = np.array(oracles.PEAKS[key](**numbers)), problem.fit.se.to_numpy()[:2]
        assert problem.check(peak).right
        assert problem.check(peak + 0.1 * errors).right
        assert not problem.check(problem.start).right
        assert not problem.check([float(window.at(0.5)) for window in problem.ranges]).right
        assert all(0.1 < window.position(value) < 0.9 for window, value in zip(problem.ranges, peak, strict=True))
        for mistake in problem.mistakes:
            assert problem.check(mistake.value) == mistake.verdict
        first = problem.hill.parameters[0].symbol
        for sign, way in ((1, "smaller"), (-1, "larger")):
            verdict = problem.check(peak + sign * 0.6 * errors * np.eye(len(peak))[0])
            assert verdict.mistake in (f"{first} {way}", *(mistake.name for mistake in problem.mistakes))


@pytest.mark.parametrize("key", oracles.PREDICTIONS)
def test_one_prediction_is_right_and_each_other_is_explained(key):
    for numbers, problem in variants(key):
        (expected,) = [option for option in problem.options if oracles.PREDICTIONS[key](**numbers) in option]
        verdicts = {option: problem.check(option) for option in problem.options}
        assert [option for option, verdict in verdicts.items() if verdict.right] == [expected]
        assert all(verdict.message for verdict in verdicts.values() if not verdict.right)
        assert all(np.isfinite(np.hstack([s.x, 0 if s.y is None else s.y])).all() for s in problem.picture.series)


@pytest.mark.parametrize("key", EXERCISES)
def test_every_variant_is_fair_and_fully_worded(key):
    for _, problem in variants(key):
        assert problem.is_fair()
        assert problem.hints
        for text in (problem.question, problem.solution, *problem.hints, *(m.why for m in problem.mistakes)):
            assert not re.search(r"\b(nan|inf)\b|np\.|\[\[", linked(text))
            assert text.count("$") % 2 == 0


@pytest.mark.parametrize("lesson", list(BY_LESSON)[:4])
def test_the_core_lessons_spell_out_the_likelihood_and_the_estimate(lesson):
    for exercise in BY_LESSON[lesson]:
        _, problem = variants(exercise.id)[0]
        texts = [exercise.title, problem.question, problem.solution, *problem.hints, *(m.why for m in problem.mistakes)]
        assert not re.findall(r".*(?:\bL\b|\\hat|\u0302).*", "\n".join(texts))


@pytest.mark.parametrize("key", [key for key, exercise in EXERCISES.items() if exercise.givens])
def test_new_numbers_are_new_and_a_seed_repeats(key):
    exercise = EXERCISES[key]
    assert exercise.variant(7)[1].solution == variants(key)[7][1].solution
    for seed in range(8):
        assert exercise.variant(exercise.after(seed))[1].solution != variants(key)[seed][1].solution


@pytest.mark.parametrize(
    ("key", "typed", "mistake"),
    [
        ("one_count", "3.5^3*exp(-3.5)/6", None),
        ("one_count", "3,5^3*exp(-3,5)/3!", None),
        ("one_count", "0.215", None),
        ("one_count", "0.22", None),
        ("one_count", "21.6%", None),
        ("one_count", "0.2", "too_few_digits"),
        ("one_count", "0.21", "close"),
        ("one_count", "21.6", "power_of_ten"),
        ("one_value", "0.02660852", None),
        ("rival", "0.00970930", None),
        ("rival", "0.002239", "wrong_sigma"),
        ("rival", "0.0022", "wrong_sigma"),
        ("ratio", "2.74052", None),
        ("ratio", "11.88", "wrong_sigma"),
        ("three_counts", "0.224*0.224*0.101", None),
        ("three_values", "1.92263e-9", None),
        ("three_values", "8.49e-13", "wrong_mu"),
        ("three_logs", "-20.06957", None),
        ("trays", "choose(10,2)^2*choose(10,3)^4*10*choose(10, 4)*0,3^21*0,7^79", None),
        ("trays_grid", "0,21", None),
        ("trays_grid", "0.20", "close"),
        ("trays_grid", "2.1", "mean"),
        ("hundred", "2.1e-157", None),
        ("hundred", "2.146 × 10⁻¹⁵⁷", None),
        ("hundred", "exp(-360.7421)", None),
        ("hundred", "0", "underflow"),
        ("hundred_rival", "-428.3894", None),
        ("hundred_rival", "− 428", None),
        ("hundred_rival", "-427.4", "unnamed"),
        ("hundred_rival", "428.3894", "sign"),
    ],
)
def test_the_figures_of_the_first_variant(key, typed, mistake):
    verdict = variants(key)[0][1].check(typed)
    assert (None if verdict.right else verdict.mistake or "unnamed") == mistake


def test_the_figures_in_a_question_are_enough_to_answer_it():
    def figures(problem):
        return [float(text.replace("−", "-")) for text in re.findall(r"−?\d+(?:\.\d+)?", problem.question)]

    def from_summary(n, mean, squares, mu, sigma):
        return -n * math.log(sigma * math.sqrt(math.tau)) - (squares + n * (mean - mu) ** 2) / (2 * sigma**2)

    working = {
        "hundred": lambda *f: math.exp(from_summary(*f[:5])),
        "hundred_rival": lambda *f: from_summary(*f[:3], *f[5:]),
        "line_sigma": lambda n, squares: math.sqrt(squares / n),
        "standard_error": lambda n, best, curvature: (-curvature) ** -0.5,
        "wald": lambda n, best, se, level: best - 1.96 * se,
        "lr_test": lambda smaller, larger: 2 * (larger - smaller),
        "aic": lambda *f: 6 - 2 * f[-1],
    }
    for key, work in working.items():
        assert all(problem.check(repr(work(*figures(problem)))).right for _, problem in variants(key)), key
