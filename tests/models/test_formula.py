"""Formulas and their design matrices, with formulaic as the reference."""

import numpy as np
import pandas as pd
import pytest
from formulaic import model_matrix
from hypothesis import given, settings
from hypothesis import strategies as st

import mlecore
from mlecore import DataError

rng = np.random.default_rng(1)
FRAME = pd.DataFrame(
    {"y": rng.gamma(3, size=90), "x": rng.uniform(1, 3, 90), "z": rng.normal(size=90), "body mass": rng.normal(size=90)}
    | {"g": rng.choice(["b", "c", "a"], 90), "h": rng.choice(["u", "v"], 90), "k": rng.choice([10, 2, 1], 90)}
)


@pytest.mark.parametrize(
    "right",
    [
        *("1", "x + z", "x * z", "x + z - z", "x - 1", "0 + x", "-1 + x", "x + -1", "x:z + x + x", "`body mass` * x"),
        *("g", "0 + g", "0 + g + h", "g * h", "g:h", "0 + g:h", "g + g:h", "g * x", "g:x", "x + g:x", "g:h:x"),
        *("g * h * x - g:h:x", "(g + h) * x", "(x + z):g", "C(k)", "C(k):z + h", "log(x) + sqrt(x) + exp(z)"),
    ],
)
def test_columns_match_formulaic(right):
    model = mlecore.regress(f"y ~ {right}", FRAME).model
    expected = model_matrix(right, FRAME, context={"sqrt": np.sqrt})
    assert model.names[:-1] == list(expected.columns)
    assert pytest.approx(expected.to_numpy(dtype=float)) == model.X


@pytest.mark.parametrize("term", ["I(x^2)", "I(x**2)", "I(x * `x`)", "exp(2 * log(x))"])
def test_arithmetic(term):
    model = mlecore.regress(f"log(y) ~ {term}", FRAME).model
    assert model.names[1] == term
    assert model.X[:, 1] == pytest.approx(FRAME.x**2)
    assert model.y == pytest.approx(np.log(FRAME.y))


@pytest.mark.parametrize(
    "name", ["sigma", "Intercept", "C", "I", "log", "e", "class", "a ~ b) + (", "7", "größe", "a.b"]
)
def test_a_column_may_be_called_anything(name):
    frame = FRAME.rename(columns={"x": name})
    fit = mlecore.regress(f"y ~ `{name}` + log(`{name}`)", frame)
    assert fit.params.index.is_unique
    assert fit.params.index[[0, -1]].tolist() == ["Intercept", "sigma"]
    assert fit.theta == pytest.approx(mlecore.regress("y ~ x + log(x)", FRAME).theta)


def test_kinds_of_column():
    days = np.arange(90)
    frame = FRAME.assign(
        flag=FRAME.h == "v",
        maybe=(FRAME.h == "v").astype("boolean").mask(days == 0),
        grade=pd.Categorical(FRAME.g, categories=["unused", "c", "b", "a"]),
        whole=FRAME.k.astype("Int64").mask(days == 0),
        when=pd.Timestamp("1970-01-01") + pd.to_timedelta(days, "D"),
    )
    assert mlecore.regress("y ~ flag + grade", frame).model.names[1:-1] == ["flag[T.True]", "grade[T.b]", "grade[T.a]"]
    fit = mlecore.regress("y ~ maybe + C(whole) + when", frame)
    assert fit.model.names[1:-1] == ["maybe[T.True]", "C(whole)[T.2]", "C(whole)[T.10]", "when"]
    assert fit.model.X[:, -1] == pytest.approx(days[1:])
    assert fit.notes == ["Dates in when count as days since 1 January 1970.", "1 row was left out for a missing value."]


def test_a_level_found_only_in_dropped_rows_is_no_level():
    frame = FRAME.assign(x=FRAME.x.mask(FRAME.g == "a"))
    assert mlecore.regress("y ~ g + x", frame).model.names == ["Intercept", "g[T.c]", "x", "sigma"]


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("", "as text"),
        ("y + x", "needs a ~"),
        ("y + z ~ x", "left of ~"),
        ("y ~", "ends too soon"),
        ("y ~ 0", "nothing to estimate"),
        ("y ~ y + x", "is the response"),
        ("y ~ body mass", "backquotes"),
        ("y ~ `body mas`", "Did you mean .body mass"),
        ("y ~ log(X)", "Did you mean x"),
        ("y ~ x^2", r"I\(x\^2\)"),
        ("y ~ log(x", "never closed"),
        ("y ~ x + (1 | g)", "Random effects"),
        ("y ~ x + offset(z)", "on its own"),
        ("y ~ log(z)", "row .* log needs values above 0"),
        ("y ~ log(g)", "holds text"),
        ("y ~ I(9**9**9)", "no larger than"),
        ("y ~ x + " + "z" * 6000, "limit is 5,000"),
        ("y ~ " + "(" * 50 + "x" + ")" * 50, "nested"),
        ("y ~ " + "*".join(f"(a{i} + b{i} + c{i})" for i in range(40)), "more than 100 terms"),
        ("y ~ C(x):C(z)", "8,100 coefficients.*90 different values"),
    ],
)
def test_refusals(formula, words):
    with pytest.raises(DataError, match=words):
        mlecore.regress(formula, FRAME)


def test_nothing_is_executed(tmp_path):
    code = f"open({str(tmp_path / 'made')!r}, 'w')"
    for formula in (f"y ~ {code}", f"y ~ I({code})", f"y ~ C({code})", f"y ~ {{{code}}}", "y ~ x.mean()"):
        with pytest.raises(DataError):
            mlecore.regress(formula, FRAME)
    assert mlecore.regress(f"y ~ `{code}`", FRAME.rename(columns={"x": code})).n == 90
    assert not list(tmp_path.iterdir())


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*"xzgh+-*:()`~01^. ", " + ", "log(", "C(", "I(", "`body mass`"]), max_size=9))
def test_any_text_gives_a_fit_or_a_plain_refusal(pieces):
    try:
        assert np.isfinite(mlecore.regress("y ~ " + "".join(pieces), FRAME).loglik)
    except mlecore.LikelihoodError as error:
        assert str(error).endswith((".", "?"))
