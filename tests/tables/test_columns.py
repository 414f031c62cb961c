import numpy as np
import pandas as pd
import pytest

from mlecore.errors import DataError
from mlecore.tables.columns import as_numbers, column_of, usable


def use(values):
    return usable(column_of(pd.DataFrame({"x": values}), "x"))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["1.5", "2", "dead", "4"], "“dead” in row 3 is not a number"),
        ([1.5, 2, "<0.1", None], "“<0.1” in row 3, which is a limit"),
        (["1,234", "987"], "1234 or 1.234"),
        (["1.5", "2,5"], "“1.5” in row 1, with decimal commas, as in “2,5” in row 2"),
        (["$5", "€6"], "same unit"),
        (["01/01/2024", "01/02/2024"], "row 2, which could be 1 February or 2 January"),
        (["2024-01-01", "2024-02-30"], "“2024-02-30” in row 2, which does not exist"),
        (["2024-01-01", "2024-02-03", "soon"], "“soon” in row 3 is not a date"),
        (["Male", "female", "male"], "“Male” in row 1 and “male” in row 3"),
        ([1.0, np.inf], "infinite in row 2"),
    ],
)
def test_doubts_name_the_cause(values, cause):
    with pytest.raises(DataError, match=cause):
        use(values)


@pytest.mark.parametrize("values", [["a", "b"], ["4", "6"], ["0", "low", "high"], pd.Categorical(["a", "A", "1"])])
def test_labels_stay_labels(values):
    assert use(values).tolist() == list(values)


def test_dates_count_days_as_r_does():
    assert use(pd.to_datetime(["1970-01-02", "2024-01-01"])).tolist() == [1, 19723]


def test_a_wrong_name_gets_a_suggestion():
    with pytest.raises(DataError, match="Did you mean “Height”"):
        usable(column_of(pd.DataFrame({"Height": [1]}), "height"))


@pytest.mark.parametrize("values", [["Yes", "no", None], ["TRUE", "FALSE", None], [True, False, None], [1, 0, None]])
@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_outcomes_become_ones_and_zeros(values, dtype):
    np.testing.assert_array_equal(as_numbers(pd.Series(values, dtype=dtype)), [1, 0, np.nan])


def test_other_words_are_no_outcome():
    with pytest.raises(DataError, match="“alive” in row 1"):
        as_numbers(pd.Series(["alive", "dead"]))
