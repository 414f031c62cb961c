import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlecore.errors import DataError
from mlecore.tables.values import MAX_CHARACTERS, MAX_VALUES, parse_values


@pytest.mark.parametrize(
    "text",
    [
        *["3,2,5", "3, 2, 5", "3 2 5", "3;2;5", "3\t2\t5", "3\r\n2\r\n\r\n5\r\n", "3 , 2 , 5,", "3,\n2,\n5", "3,2,5,"],
        *["c(3,2,5)", "y <- c(3, 2, 5)", "{3, 2, 5}", "[3,2,5]", "(3, 2, 5)", "np.array([3, 2, 5])", "[1] 3 2\n[3] 5"],
        *["count\n3\n2\n5", "Mass (g)\n3\n2\n5", "\ufeff3\u00a02 +5", '"3","2","5"', "3.0,2.0,5."],
    ],
)
def test_ways_to_write_three_counts(text):
    assert parse_values(text).tolist() == [3, 2, 5]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,5\n2,25\n3", [1.5, 2.25, 3]),
        ("Länge\n1,5\n−2,25", [1.5, -2.25]),
        ("1,5; 2,5", [1.5, 2.5]),
        ("{1,5; 2,5}", [1.5, 2.5]),
        ("1,5 2,5", [1.5, 2.5]),
        ("1.5,2.5", [1.5, 2.5]),
        ("c(3,5)", [3, 5]),
        ("41,70,100", [41, 70, 100]),
        ("100,200,300", [100, 200, 300]),
        ("100 200 300", [100, 200, 300]),
        ("3,2,5\n4,1", [3, 2, 5, 4, 1]),
        ("1,234.5\n987.25", [1234.5, 987.25]),
        ("1.234,5\n987,25", [1234.5, 987.25]),
        ("1\u202f234,5\n987,25", [1234.5, 987.25]),
        ("1,234\n0,5", [1.234, 0.5]),
        ("1.234 2.345", [1.234, 2.345]),
        ("1e-3 .5 −2E2", [0.001, 0.5, -200]),
        ("10%\n25%", [0.1, 0.25]),
        ("7", [7]),
    ],
)
def test_marks_and_separators(text, expected):
    assert parse_values(text).tolist() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "no values"),
        ("c()", "no values"),
        ("3, two, 5", "Value 2, “two”, is not a number"),
        ("3,two,5", "Value 2, “two”, is not a number"),
        ("1,5\nx\n2,5", "Value 2, “x”"),
        ("three\n2\n5", "Value 1"),
        ("3o\n2\n5", "Value 1"),
        ("3 NA 5", "missing value"),
        ("3,5", "one number or several"),
        ("3,2, 5", "one number or several"),
        ("1,000, 2,000", "one number or several"),
        ("1 234\n2 345", "one number or several"),
        ("12 000 15 000", "one number or several"),
        ("1,234\n2,345", "1234 or 1.234"),
        ("1.5\n2,5", "one mark throughout"),
        ("x\ty\n1\t2", "several columns"),
        ("1 1e999", "too large"),
        ("5% 6", "one unit"),
        pytest.param("1 " * (MAX_VALUES + 1), "limit here is 100,000", id="many"),
        pytest.param("1" * (MAX_CHARACTERS + 1), "characters", id="long"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(DataError, match=cause):
        parse_values(text)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(-1e30, 1e30), min_size=1), st.sampled_from([", ", "; ", "\n", "\t"]))
def test_printed_floats_come_back(values, separator):
    assert parse_values(separator.join(map(repr, values))).tolist() == values


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789,,..; \n\t-−e%$(){}[]cx٣", max_size=14) | st.text(max_size=8))
def test_any_text_gives_finite_numbers_or_a_message(text):
    try:
        values = parse_values(text)
    except DataError as error:
        assert str(error).endswith(".")
    else:
        assert values.size and np.isfinite(values).all()
