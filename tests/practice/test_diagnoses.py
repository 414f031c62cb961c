"""What a wrong answer is told is true of it, and gives nothing away."""

import math
import random
import re

import pytest

from mlecore.lessons.exercises import BY_LESSON, EXERCISES
from tests.practice import oracles
from tests.practice.test_exercises import variants

# The terms of each right answer, each as typed and as typeset.
TERMS = {
    "poisson_loglik": [("+", "10 ln λ", r"10 \ln"), ("-", "3λ", r"3 \lambda"), ("-", "ln 1440", "1440")],
    "normal_loglik": [("-", "n log σ", r"n \log"), ("-", "n/2 log 2π", r"\pi"), ("-", "Q/2σ²", "Q")],
    "glm_term": [("+", "4(α + 2β)", r"4 \left"), ("-", "e^(α + 2β)", "e^"), ("-", "log 4!", "4!")],
}


def check(key, text):
    return variants(key)[0][1].check(text)


def wording(problem):
    options = getattr(problem, "options", {})
    mistakes = [mistake.why for mistake in problem.mistakes]
    return " ".join([problem.question, problem.solution, *problem.hints, *mistakes, *options, *options.values()])


@pytest.mark.parametrize("key", TERMS)
def test_the_term_with_the_wrong_sign_is_the_one_named(key):
    rng = random.Random(1)
    for _ in range(12):
        (sign, slipped, latex), *others = rng.sample(TERMS[key], 3)
        parts = [f"{'+-'[sign == '+']} {slipped}", *(f"{sign} {text}" for sign, text, _ in others)]
        verdict = check(key, " ".join(rng.sample(parts, 3)))
        assert verdict.mistake == "term_sign"
        assert latex in verdict.message


@pytest.mark.parametrize("key", TERMS)
def test_a_shift_or_a_factor_is_given_its_size(key):
    rng, right = random.Random(2), " ".join(f"{sign} {text}" for sign, text, _ in TERMS[key])
    for _ in range(12):
        size = rng.randrange(111, 170) / 100
        assert f"too low by a constant, about {size:g}." in check(key, f"{right} - {size}").message
        assert f"about {size:g} times" in check(key, f"{size}({right})").message


@pytest.mark.parametrize(
    ("key", "text", "mistake"),
    [
        ("normal_score", "(S + nμ)/σ²", "term_sign"),
        ("poisson_score", "10/λ + 3 = 0", "term_sign"),
        ("poisson_score", "10/λ - 3 + λ²", "extra_term"),
        ("poisson_loglik", "10 ln λ - 4λ - ln 1440", "term_factor"),
        ("poisson_loglik", "10 ln λ - ln 1440", "missing_term"),
        ("poisson_loglik", "10 ln λ + 3λ + ln 1440", None),
        ("normal_loglik", "-n log σ - n/2 log 2π - Q/2*σ²", "brackets"),
        ("wald", "3 - 2 × 0.70711", "two_errors"),
        ("wald", "1.586", "two_errors"),
        ("wald", "1.65", "close"),
    ],
)
def test_a_slip_is_named_only_when_it_was_made(key, text, mistake):
    verdict = check(key, text)
    assert (verdict.right, verdict.mistake) == (False, mistake)
    assert ("brackets" in verdict.message, "digits" in verdict.message) == (False, False)


def test_the_point_shown_for_an_unrelated_formula_is_true():
    rng = random.Random(3)
    for _ in range(20):
        a, b = rng.randrange(2, 9), rng.randrange(2, 9)
        message = check("poisson_score", f"{a}λ² + {b}√λ").message.replace("−", "-")
        at, given, true = map(float, re.findall(r"-?\d+(?:\.\d+)?", message))
        assert (given, true) == pytest.approx((a * at**2 + b * math.sqrt(at), 10 / at - 3), rel=1e-4)


@pytest.mark.parametrize("key", oracles.NUMBERS)
def test_a_near_number_is_told_its_true_side_and_is_not_blamed_on_rounding(key):
    rng = random.Random(4)
    for numbers, problem in variants(key)[:8]:
        truth = oracles.NUMBERS[key](**numbers)
        typed = truth * rng.uniform(0.95, 1.05)
        message = problem.check(f"{typed:.8e}").message
        assert "digits" not in message
        assert ("too low" if typed > truth else "too high") not in message


@pytest.mark.parametrize("key", oracles.PREDICTIONS)
def test_what_a_wrong_prediction_is_told_does_not_depend_on_the_outcome(key):
    told = set()
    for _, problem in variants(key):
        right = list(problem.options)[problem.answer]
        for place, option in enumerate(problem.options):
            if option != right:
                told.add((place, message := problem.check(option).message))
                assert not re.search(rf"\b{re.escape(right)}\b", message)
    assert len(told) == len({place for place, _ in told})


def test_the_first_lesson_needs_no_logarithms():
    for exercise in BY_LESSON["single_value"]:
        for _, problem in variants(exercise.id):
            assert not re.search(r"\b(logs?|ln|logarithms?)\b", wording(problem), re.IGNORECASE)


@pytest.mark.parametrize("key", EXERCISES)
def test_no_label_of_a_design_matrix_reaches_the_learner(key):
    problem = variants(key)[0][1]
    told = problem.check(problem.start).message if problem.kind == "Drag" else ""
    assert not re.search(r"\[T\.|Intercept", wording(problem) + told)
