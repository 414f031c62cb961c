"""Formulas and their design matrices, with formulaic as the reference."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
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
        *("(x + z + g)^2", "(x + z + h)**3", "g/x", "g/h", "poly(x, 3)", "poly(x, 2):g", "poly(z, 2, raw=True)"),
        *("np.log(x)", "C(g, contr.treatment('b'))", "C(k, Treatment(10)) * x"),
    ],
)
def test_columns_match_formulaic(right):
    model = mlecore.regress(f"y ~ {right}", FRAME).model
    expected = model_matrix(right, FRAME, context={"sqrt": np.sqrt})
    # formulaic counts raw powers from 0, and takes the degrees of a poly() in turn within each level.
    assert sorted(model.names[:-1]) == sorted(expected.columns) or "raw" in right
    expected = expected if "poly" not in right or "raw" in right else expected[model.names[:-1]]
    assert model.names[:-1] == list(expected.columns) or "raw" in right
    assert pytest.approx(expected.to_numpy(dtype=float)) == model.regression.X


def test_a_dot_stands_for_the_columns_not_used_otherwise():
    frame = FRAME[["y", "x", "z", "body mass", "g"]]
    names = mlecore.regress("log(y) ~ . - g + offset(z)", frame).model.names
    assert names == ["Intercept", "x", "body mass", "sigma"]


@pytest.mark.parametrize("term", ["C(g, ref='c')", 'relevel(factor(g), ref = "c")', "C(g, Treatment(reference='c'))"])
def test_a_reference_level_may_be_chosen(term):
    fit = mlecore.regress(f"y ~ {term}", FRAME)
    assert fit.params.iloc[0] == pytest.approx(FRAME.y[FRAME.g == "c"].mean())
    assert fit.predict({"g": ["a"]})["mean"][0] == pytest.approx(FRAME.y[FRAME.g == "a"].mean())


def test_an_orthogonal_polynomial_predicts_as_plain_powers_do():
    new = {"x": [0.0, 2.0, 9.0]}
    fitted = [mlecore.regress(f"y ~ {right}", FRAME).predict(new) for right in ("poly(x, 2)", "x + I(x^2)")]
    assert fitted[0].to_numpy() == pytest.approx(fitted[1].to_numpy())


def test_offsets_and_trials_may_stand_in_the_formula():
    frame = FRAME.assign(lost=FRAME.k[::-1].to_numpy())
    fit = mlecore.regress("cbind(k, lost) ~ x + offset(z / 9)", frame, "binomial", offset="log(x)")
    peer = smf.glm("k + lost ~ x", frame, family=sm.families.Binomial(), offset=frame.z / 9 + np.log(frame.x)).fit()
    assert [*fit.params, fit.loglik] == pytest.approx([*peer.params, peer.llf])


@pytest.mark.parametrize("term", ["I(x^2)", "I(x**2)", "I(x * `x`)", "exp(2 * log(x))"])
def test_arithmetic(term):
    model = mlecore.regress(f"log(y) ~ {term}", FRAME).model
    assert model.names[1] == term
    assert model.regression.X[:, 1] == pytest.approx(FRAME.x**2)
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
    assert fit.regression.X[:, -1] == pytest.approx(days[1:])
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
        ("y ~ x + (x)**3", r"I\(x\^2\)"),
        ("y ~ x:offset(z)", "on its own"),
        ("y ~ x + * z", "lacks a predictor"),
        ("y ~ 1:x", "lacks a predictor"),
        ("y ~ C(g, ref='q')", "no level q.*Choose a, b or c"),
        ("y ~ poly(k, 3)", "more than 3 different values"),
        ("y ~ poly(x, 99)", "degree from 1 to 10"),
        ("cbind(k, k) ~ x", "Only binomial"),
        ("y ~ (" + " + ".join(f"a{i}" for i in range(90)) + ")^999999", "more than 100 terms"),
        ("y ~ log(z)", "row .* log needs values above 0"),
        ("y ~ log(g)", "holds text"),
        ("y ~ I(9**9**9)", "must be a finite number"),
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
@given(st.lists(st.sampled_from([*"xzgh+-*:()`~012^./ ", " + ", "log(", "C(", "I(", "`body mass`"]), max_size=9))
def test_any_text_gives_a_fit_or_a_plain_refusal(pieces):
    try:
        assert np.isfinite(mlecore.regress("y ~ " + "".join(pieces), FRAME).loglik)
    except mlecore.LikelihoodError as error:
        assert str(error).endswith((".", "?"))
