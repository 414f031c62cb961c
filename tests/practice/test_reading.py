import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlecore.errors import DataError
from mlecore.lessons.exercises import EXERCISES
from mlecore.practice.reading import read_number

PROBLEMS = [EXERCISES[key].variant()[1] for key in ("hundred", "three_logs", "normal_score")]
PIECES = [*"0123456789.,+-*/^()!=%e ×²⁻", "1e308", "1e-320", "log(", "exp(", "mu", "S", "x10^", *"√σn[}½"]


@pytest.mark.parametrize(
    ("text", "value", "digits", "unit"),
    [
        ("0.0220", 0.022, 3, 1e-4),
        ("-20,1", -20.1, 3, 0.1),
        ("2.1e-157", 2.1e-157, 2, 1e-158),
        ("2,1 · 10^-157", 2.1e-157, 2, 1e-158),
        ("p ≈ 21 %", 0.21, 2, 0.01),
        ("0.216.", 0.216, 3, 0.001),
        ("1,234,567", 1234567, 7, 1),
        ("1/4", 0.25, 17, 0),
        ("max(1,5)", 5, 17, 0),
    ],
)
def test_a_number_and_its_rounding(text, value, digits, unit):
    reading = read_number(text)
    assert (reading.value, reading.digits, reading.unit) == pytest.approx((value, digits, unit), abs=0, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nothing to work out"),
        ("2 +", "operator"),
        ("about two", "not known"),
        ("1/0", "no finite value"),
        ("9^9^9", "no finite value"),
        ("1" * 5000, "limit"),
        ("__import__('os')", "cannot be used"),
    ],
)
def test_what_cannot_be_read_is_explained(text, cause):
    with pytest.raises(DataError, match=cause):
        read_number(text)


def test_a_wrong_formula_is_shown_a_place_where_it_fails():
    problem = EXERCISES["poisson_score"].variant()[1]
    assert problem.check("lambda^2").message == (
        r"At $\lambda = 9$ your formula gives 81, where the true value is −1.8889."
    )
    assert problem.check("log(-lambda)").mistake == "undefined"


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), st.sampled_from(PROBLEMS))
def test_any_text_gets_a_verdict_or_a_plain_message(text, problem):
    reading = problem.reading(text)
    try:
        verdict = problem.check(text)
    except DataError as error:
        assert str(error)
        assert reading is None
    else:
        assert verdict.right or verdict.message
