import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlecore.errors import DataError
from mlecore.tables.values import MAX_CHARACTERS, MAX_VALUES, read_values


def parse_values(text, decimal=None):
    return read_values(text, decimal).values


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
        ("1,5\nx\n2,5", "Line 2, “x”"),
        ("three\n2\n5", "Line 1"),
        ("3o\n2\n5", "Line 1"),
        ("3 NA 5", "missing value"),
        ("3,5", "one number or several"),
        ("3,2, 5", "one number or several"),
        ("1,000, 2,000", "one number or several"),
        ("1 234\n2 345", "one number or several"),
        ("12 000 15 000", "one number or several"),
        ("1,234\n2,345", "1234 or 1.234"),
        ("1.5\n2,5", "one mark throughout"),
        ("12,5\n13,2\n9,8\n14,,1\n11,0", "Line 4, “14,,1”, is not a number"),
        ("12,5\n13,2\n9,8\n14 1\n11,0", "Line 4, “14 1”, is not a number"),
        ("mass\n\n12,5\n13,2\n14, 1\n11,0", "Line 5, “14, 1”, is not a number"),
        ("12,5\n13,2\n14.1\n11,0", "Line 3, “14.1”, has a decimal point"),
        ("1.234\n2.345\n3,5\n4.567", "Line 3, “3,5”, has another decimal mark"),
        ("12,5 13,2 14,,1 11,0", "two commas"),
        ("12,5; 14 1; 11,0", "Value 2, “14 1”"),
        ("12,5 14,1,2 11,0", "Value 2, “14,1,2”"),
        ("1 12.5\n2 13.1\n3 9.8", "Line 1, .* several columns"),
        ("1\t12,5\n2\t13,1\n3", "Line 1, .* several columns"),
        ("1,12.5\n2,13.1\n3,9.8", "Line 1, .* several columns"),
        ("l2\n13\n14", "Line 1, “l2”, is not a number"),
        ("ND\n13\n14", "Line 1, “ND”, is not a number"),
        ("<0.5+\n13\n14", "Line 1, “<0.5\\+”, is not a number"),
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


def test_the_decimal_mark_can_be_declared():
    assert parse_values("1,234\n2,345", ",").tolist() == [1.234, 2.345]
    assert parse_values("1,234\n2,345", ".").tolist() == [1234, 2345]


def test_what_was_read_is_said():
    assert read_values("Mass\n12,5\n−3").describe() == "Read 2 values under the heading “Mass”: 12.5; −3."
    assert read_values("1 2 3 4 5 6 7 8 9").describe() == "Read 9 values: 1; 2; 3; 4; 5; …; 8; 9."


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.integers(-500, 5000), min_size=4, max_size=8),
    st.sampled_from(".,"),
    st.integers(1, 3),
    st.text("0123456789,. ;\tlO-", min_size=1, max_size=6).filter(str.strip),
)
def test_a_slip_in_a_column_is_named_or_changes_no_other_value(tenths, mark, at, slip):
    lines = [f"{value / 10}".replace(".", mark) for value in tenths]
    lines[at] = slip
    try:
        values = parse_values("\n".join(lines))
    except DataError as error:
        assert str(error).startswith(f"Line {at + 1},")
    else:
        assert np.delete(values, at).tolist() == (np.delete(tenths, at) / 10).tolist()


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
