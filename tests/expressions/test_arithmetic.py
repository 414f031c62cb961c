import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

from mlecore.errors import DataError
from mlecore.expressions.arithmetic import finite_value, parse


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3.5^3*exp(-3.5)/6", stats.poisson.pmf(3, 3.5)),
        ("3.5**3 * e^-3.5 / 3!", stats.poisson.pmf(3, 3.5)),
        ("choose(10, 3) × 0.2³ · 0.8^7", stats.binom.pmf(3, 10, 0.2)),
        ("1/√(2*π)", stats.norm.pdf(0)),
        ("−2^2", -4),
        ("2^3^2", 512),
        ("2^3!", 64),
        ("(1 + 2)! + sqrt(9)!", 12),
        ("2.1E-157", 2.1e-157),
        ("007 + .5 + 1.", 8.5),
        ("LN(e) + log10(1000) + log2(8)", 7),
        ("gamma(0.5)^2", math.pi),
        ("log(1000!)", math.lgamma(1001)),
        ("beta(2, 3)", 1 / 12),
        ("max(1, 2) - min(3, 4) + abs(-5)", 4),
        ("(1 < 2) + (2 <= 2) - (3 != 3)", 2),
        ("1 +\n 2", 3),
    ],
)
def test_numbers(text, expected):
    assert finite_value(parse(text)) == pytest.approx(expected, rel=1e-12, abs=0)


def test_names_may_be_keywords_greek_letters_dotted_or_backquoted():
    parsed = parse("λ + lambda*mu + `a × b`/Sepal.Length + e", ["lambda", "μ", "a × b", "Sepal.Length", "e", "unused"])
    assert parsed.names == ("lambda", "μ", "a × b", "Sepal.Length", "e")
    assert parsed.evaluate({"lambda": 2, "μ": 3, "a × b": 8, "Sepal.Length": 4, "e": 100}) == 110


def test_a_backquoted_name_is_never_a_sign_or_a_function():
    parsed = parse("`-` - `(` + log(`factorial`)", ["-", "(", "factorial"])
    assert parsed.evaluate({"-": 5, "(": 2, "factorial": 1}) == 3


def test_any_name_is_a_variable_when_none_are_given():
    assert parse("beta*y - lgamma(α) + alpha + pi", None).names == ("beta", "y", "alpha")


def test_whole_numbers_do_not_wrap_round():
    assert parse("x^x", ["x"]).evaluate({"x": np.array([2, 100])}) == pytest.approx([4, 1e200])


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("2x", r"2\*x"),
        ("x(1 - x)", r"x\*\("),
        ("xsigma", r"x\*sigma"),
        ("sigm", "Did you mean sigma"),
        ("sqr(x)", "Did you mean sqrt"),
        ("log x", "brackets"),
        ("log(x", "never closed"),
        ("x)", "no opening"),
        ("x +", "operator"),
        ("()", "missing"),
        ("max(*x, 1)", "missing"),
        ("3,5", "point"),
        ("choose(3)", "2 arguments"),
        ("y = x", "right-hand side"),
        ("0 < x < 1", "two things"),
        ("  ", "nothing"),
        ("x[0]", "round brackets"),
        ("'x'", "character"),
        ("x.real", "not known"),
        ("__import__(x)", "no function"),
        ("1+" * 300 + "1", "limit is 500"),
        ("(" * 100 + "1" + ")" * 100, "nested"),
        ("-" * 400 + "1", "nested"),
        ("1+" * 200 + "1", "chained"),
        ("log((x", "2 brackets"),
        ("!x", "factorial"),
        ("x!2", r"!\*2"),
    ],
)
def test_mistakes_get_a_hint(text, hint):
    with pytest.raises(DataError, match=hint):
        parse(text, ["x", "sigma"])


@pytest.mark.parametrize("text", ["9^9^9", "1/0", "log(-1)", "(-8)^0.5", "(9^99)!", "lgamma(-0.5)"])
def test_what_has_no_finite_value_is_refused(text):
    with pytest.raises(DataError, match="no finite value"):
        finite_value(parse(text))


def test_any_text_gives_a_value_or_a_hint():
    rng = random.Random(1)
    pieces = [*"x2.()()+-*/^,!<`e ", "log(", "max(", "**", "==", "if", "1e3"]
    accepted = 0
    for _ in range(20_000):
        try:
            parsed = parse("".join(rng.choices(pieces, k=rng.randint(1, 7))), ["x"])
        except DataError:
            continue
        accepted += 1
        assert np.asarray(parsed.evaluate({"x": 2})).dtype == float
    assert accepted > 200


def test_threads_keep_their_own_values():
    parsed = parse("x + x - x", ["x"])
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda x: parsed.evaluate({"x": np.full(20_000, x)})[0], range(300)))
    assert results == list(range(300))
