"""Mathematics is accepted as people write it, and shown as it was read."""

import math
import random
import re

import pytest

from mlecore.errors import DataError
from mlecore.expressions import arithmetic
from mlecore.practice.reading import read_formula
from mlecore.practice.typeset import typeset
from tests.practice import oracles
from tests.practice.test_exercises import variants

n, S, mu, sigma, rate = 5.0, 7.0, 0.3, 1.7, 2.3
AT = {"n": n, "S": S, "mu": mu, "sigma": sigma, "lambda": rate}
LETTERS = {"lambda": "λ", "mu": "μ", "sigma": "σ", "alpha": "α", "beta": "β", "pi": "π", "times": "×", "sqrt": "√"}
BARE = {"wald", "lr_test"}  # Their working has no label in front.


def value(text):
    return read_formula(text, list(AT)).evaluate(AT)


def first(key):
    return variants(key)[0][1]


def copied(latex):
    """What someone types who copies typeset mathematics."""
    latex = re.sub(r"\\(left|right|big|hat|,)", "", latex)
    for _ in range(latex.count("{")):  # From the innermost braces outwards.
        latex = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", latex)
        latex = re.sub(r"(?<!frac)(?<!\})\{([^{}]*)\}", r"[\1]", latex)
    return re.sub(r"\\([a-z]+)", lambda match: LETTERS.get(match[1], match[1]), latex)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10 ln(λ) - 3λ - ln(1440)", 10 * math.log(rate) - 3 * rate - math.log(1440)),
        ("10lnλ−3λ−ln1440", 10 * math.log(rate) - 3 * rate - math.log(1440)),
        ("(S-nμ)/σ²", (S - n * mu) / sigma**2),
        ("[s - N mu] ÷ Sigma^{2}", (S - n * mu) / sigma**2),
        ("1/σ²(S - nmu)", (S - n * mu) / sigma**2),
        ("2(n+1)(S)(μ)3", 6 * (n + 1) * S * mu),
        ("1/√2", 2**-0.5),
        ("√(2n)", math.sqrt(2 * n)),
        ("√2 n", math.sqrt(2) * n),
        ("1/σ√2π", 1 / (sigma * math.sqrt(math.tau))),
        ("1/σ√(2π)e^(-μ²/2σ²)", math.exp(-(mu**2) / (2 * sigma**2)) / (sigma * math.sqrt(math.tau))),
        ("1/2σ²", 1 / (2 * sigma**2)),
        ("1 / 2 sigma^2", 1 / (2 * sigma**2)),
        ("1/2 n", n / 2),
        ("1/2*n", n / 2),
        ("1/(2σ²)S", S / (2 * sigma**2)),
        ("½n", n / 2),
        ("n/2 log 2π", n / 2 * math.log(math.tau)),
        ("n/2log2π", n / 2 * math.log(math.tau)),
        ("log 2 pi sigma^2", math.log(math.tau * sigma**2)),
        ("log n log S", math.log(n) * math.log(S)),
        ("log(n)S", math.log(n) * S),
        ("log 4! + log2(8) + log100", math.log(24) + 3 + math.log(100)),
        ("log 1000!", math.lgamma(1001)),
        ("λ^10e^-3λ/1440", rate**10 * math.exp(-3 * rate) / 1440),
        ("e^-λ λ³/3!", math.exp(-rate) * rate**3 / 6),
        ("e^-3.5 3.5^3/3!", math.exp(-3.5) * 3.5**3 / 6),
        ("σ^2n", sigma**2 * n),
        ("σ⁻ⁿ", sigma**-n),
        ("-n^2 + 2^3^2", 512 - n**2),
        ("3 x 4·n", 12 * n),
        ("L(λ) = 3λ", 3 * rate),
        ("dℓ/dλ = 10/λ - 3 = (10 - 3λ)/λ", 10 / rate - 3),
    ],
)
def test_written_mathematics(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("1 440", "operator is missing"),
        ("σ2", r"\^ for a power"),
        ("sigm", "Did you mean sigma"),
        ("Σ", "not known"),
        ("n)", "no opening"),
        ("ln(n", "never closed"),
        ("n ln", "missing"),
        ("n!!", "once"),
        ("n, S", "comma"),
        ("choose 3", "2 arguments"),
        ("10/λ = 3", "equation"),
        ("S - nμ = 0", "equation"),
        ("10/t - 3 = 0", "name t is not known"),
        ("(" * 41 + "1" + ")" * 41, "nested"),
        ("√" * 400 + "2", "nested"),
        ("e^" * 200 + "2", "nested"),
        ("-" * 400 + "2", "nested"),
        ("n" * 400, "chained"),
        ("n" * 501, "limit is 500"),
    ],
)
def test_what_is_unclear_or_too_large_gets_a_hint(text, hint):
    with pytest.raises(DataError, match=hint):
        value(text)


def strict_text(rng, depth):
    if not depth:
        return rng.choice([*AT, "2", "0.5", "3e-2", "pi", "e"])
    a, b = (strict_text(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice([f"{a}{sign}{b}" for sign in "+-*/^"] + [f"({a})", f"-{a}", f"log({a})", f"sqrt({a})"])


def test_strict_arithmetic_keeps_its_meaning_and_a_reading_means_what_was_typed():
    rng = random.Random(1)
    for _ in range(1500):
        text = strict_text(rng, 4)
        expected = pytest.approx(arithmetic.parse(text, AT).evaluate(AT), rel=1e-9, nan_ok=True)
        assert value(text) == expected, text
        assert value(copied(typeset(read_formula(text, list(AT)).tree))) == expected, text


@pytest.mark.parametrize("text", ["10/lambda - 3 = 0", "score = 10/λ − 3 = 0", "0 = 10/λ - 3", "dℓ/dλ = 10/λ - 3"])
def test_a_score_may_be_an_equation(text):
    assert first("poisson_score").check(text).right


@pytest.mark.parametrize("key", [*oracles.FORMULAS, *(key for key in oracles.NUMBERS if key != "trays_grid")])
def test_an_exercise_accepts_each_step_of_its_worked_solution(key):
    # A step that still holds a sum or a symbol that the question does not offer is not yet an answer.
    unfinished = r"\\sum|\\text|L" + r"|\\(alpha|lambda|sigma)|\bp\b" * (key in oracles.NUMBERS)
    for _, problem in variants(key):
        chains = [latex.split("=") for latex in re.findall(r"\$(.+?)\$", problem.solution)]
        chain = chains[{"poisson_score": 0, "normal_solve": 1}.get(key, -1)]
        steps = [step for step in chain[len(chain) > 1 and key not in BARE :] if not re.search(unfinished, step)]
        assert steps
        assert [step for step in map(copied, steps) if not problem.check(step).right] == []
        assert problem.check(copied("=".join(chain))).right


@pytest.mark.parametrize(
    ("key", "text", "latex"),
    [
        ("one_count", "1/√2", r"\frac{1}{\sqrt{2}} = 0.7071"),
        ("one_count", "3,5³e^-3,5/3!", r"\frac{3.5^{3} e^{-3.5}}{3!} = 0.2158"),
        ("one_count", "2(1/3)%", r"\frac{2 \times \frac{1}{3}}{100} = 0.006667"),
        ("normal_score", "(S-nmu)/2σ² = 0", r"\frac{S - n \mu}{2 \sigma^{2}}"),
        ("poisson_loglik", "10 ln λ - (3λ + 1)", r"10 \ln\left(\lambda\right) - \left(3 \lambda + 1\right)"),
        ("one_count", "L = 2.1 × 10^-5", None),
        ("one_count", "21.6%", None),
        ("one_count", r"$\href{a}{b}$", None),
        ("poisson_score", "10/", None),
        ("area", "Exactly 1", None),
        ("one_peak", [0.3], None),
    ],
)
def test_how_an_answer_was_read(key, text, latex):
    assert first(key).reading(text) == latex
