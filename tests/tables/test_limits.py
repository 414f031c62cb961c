"""Limits such as <0.5 and 12+ are censored values, however a file or a typed list spells them."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest

import mlecore
from mlecore.tables.censoring import ends_of
from mlecore.tables.doubts import doubt, is_censored
from mlecore.tables.values import read_values
from tests.tables.books import spreadsheet, workbook

BELOW = {"<{}": True, "< {}": True, "≤{}": False, "<={}": False, "≤\u00a0{}": False}
ABOVE = {">{}": True, "> {}": True, "≥{}": False, ">= {}": False, "{}+": False}


def marked(rng, count, share, pattern, mark):
    """Each value, its form, and its cell. The first is a limit, and the last two are not."""
    low, high = (1000, 90_000) if "," in pattern else (0.1, 40)
    for row in range(count):
        text = format(rng.uniform(low, high), pattern)
        is_limit = row == 0 or (row < count - 2 and rng.random() < share)
        form = rng.choice([*BELOW, *ABOVE]) if is_limit else "{}"
        cell = form.format(text.translate(str.maketrans(".,", ",.")) if mark == "," else text)
        yield float(text.replace(",", "")), form, cell


def assert_ends(column, rows):
    lower, upper, strict = ends_of(pd.Series(column))
    assert lower.tolist() == [-np.inf if form in BELOW else value for value, form, _ in rows]
    assert upper.tolist() == [np.inf if form in ABOVE else value for value, form, _ in rows]
    assert strict.tolist() == [(BELOW | ABOVE).get(form, False) for _, form, _ in rows]


@pytest.mark.parametrize("style", [",", ";", "\t", "|", "alone", "xlsx", "ods"])
@pytest.mark.parametrize("mark", ".,")
def test_every_limit_in_a_file_is_kept(style, mark):
    rng = random.Random(style + mark)
    for _ in range(4 if style in ("xlsx", "ods") else 25):
        rows = list(marked(rng, rng.choice([5, 30, 300]), rng.random(), rng.choice([".1f", ".2f", ",.2f"]), mark))
        if style in ("xlsx", "ods"):
            cells = [[value if form == "{}" else cell, "a"] for value, form, cell in rows]
            content = (workbook if style == "xlsx" else spreadsheet)(data=[["lead", "site"], *cells])
        elif style == "alone":
            content = "\n".join(["lead", *(cell for *_, cell in rows)]).encode()
        else:
            cells = [[cell, rng.choice(["north", "south"])] for *_, cell in rows]
            csv.writer(text := io.StringIO(), delimiter=style).writerows([["lead", "site"], *cells])
            content = text.getvalue().encode()
        table = mlecore.read_table(content)
        assert_ends(table["lead"], rows)
        assert doubt(table["lead"]) is None
        assert f"has {sum(form != '{}' for _, form, _ in rows)} limit" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(("between", "mark"), [(", ", "."), (" ", "."), ("; ", ","), ("\n", ","), ("\n", ".")])
def test_every_limit_in_a_typed_list_is_kept(between, mark):
    rng = random.Random(between + mark)
    for _ in range(25):
        rows = list(marked(rng, rng.choice([4, 30]), rng.random(), ".2f", mark))
        read = read_values(between.join(cell for *_, cell in rows))
        assert_ends(read.values, rows)
        assert f"{sum(form != '{}' for _, form, _ in rows)} of them censored" in read.describe()


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("x\n<1\n1.234\n2.345", {}, [1, 1.234, 2.345]),
        ("x;y\n<1;1\n1.234;2\n2.345;3", {"decimal": ","}, [1, 1234, 2345]),
        ("x;y\n<1;1\n1,234;2\n2,345;3", {"decimal": ","}, [1, 1.234, 2.345]),
        ("x\n<5%\n12%\n40%", {}, [0.05, 0.12, 0.4]),
        ("x\n<-3\n-2\nNA\n1e-7", {}, [-3, -2, np.nan, 1e-7]),
        ("x\n<0.5\nlost\n1.5", {"kinds": {"x": "numbers"}}, [0.5, np.nan, 1.5]),
        ("<0,5\n0,07\n1,5\n2", {}, [0.5, 0.07, 1.5, 2]),
    ],
)
def test_what_the_reader_settled_stays_settled(text, options, values):
    ends = ends_of(mlecore.read_table(text.encode(), **options).iloc[:, 0])
    np.testing.assert_array_equal(ends.upper, values)
    assert ends.lower[0] == -np.inf


@pytest.mark.parametrize(
    ("text", "cause"), [("x;y\n<1;1\n1.234;2\n2.345;3", "1234 or 1.234"), ("x\n<0.5\n<1\nND\n2", "“ND” in row 3")]
)
def test_limits_hide_no_other_doubt(text, cause):
    with pytest.raises(mlecore.DataError, match=cause):
        mlecore.fit("normal", mlecore.read_table(text.encode())["x"])


def test_a_float_beside_a_limit_is_not_in_doubt():
    assert ends_of(pd.Series(["<1", 1.234, 0.1 + 0.2])).upper.tolist() == [1, 1.234, 0.1 + 0.2]


@pytest.mark.parametrize("groups", [["18-24", "65+"], ["<18", "18-64", *["65+"] * 9], ["<65", "65+"], ["A+", "B+"]])
def test_labels_stay_categories(groups):
    text = "age,y\n" + "".join(f"{group},{at % 7}\n" for at, group in enumerate(groups * 3))
    table = mlecore.read_table(text.encode())
    assert table["age"].tolist() == groups * 3 and not is_censored(table["age"])
    assert "limit" not in " ".join(table.attrs["notes"])
    assert mlecore.regress("y ~ age", table).regression.k == len(set(groups))


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ log(x)", "log(x) ~ y", "y ~ I(x + 1)", "y ~ offset(x)"])
def test_a_limit_is_never_taken_for_a_value(formula):
    content = b"x,y\n1,2\n3+,5\n2,3\n1,1\n3+,7\n2,4"
    with pytest.raises(mlecore.DataError, match=r"“3\+” in row 2, which is a limit"):
        mlecore.regress(formula, mlecore.read_table(content))
    assert mlecore.regress("y ~ x", mlecore.read_table(content, kinds={"x": "categories"})).regression.k == 3
