import csv
import io

import numpy as np
import pandas as pd
import pytest

from mlecore import read_table
from mlecore.export import csv_bytes, for_spreadsheet


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "-1+1"])
@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_a_formula_stays_text_in_names_and_cells(text, dtype):
    content = csv_bytes(pd.DataFrame({text: pd.Series([text, "-5", 'a;"b"'], dtype=dtype)}))
    assert list(csv.reader(io.StringIO(content.decode()))) == [[f"'{text}"], [f"'{text}"], ["-5"], ['a;"b"']]


def test_a_cleaned_table_reads_back_the_same():
    frame = pd.DataFrame(
        {
            "x": [-0.1 - 0.2, np.nan, 1e-300],
            "n": [1, -2, 3],
            "site": ["Zürich, north", None, "b"],
            "alive": [True, False, True],
            "day": pd.to_datetime(["2024-01-02", None, "2024-03-04"]).as_unit("us"),
        }
    )
    pd.testing.assert_frame_equal(read_table(csv_bytes(frame)), frame, check_exact=True)


def test_a_download_keeps_row_names_and_tells_excel_its_encoding():
    frame = pd.DataFrame({"mpg": [32.4, 21.4]}, pd.Index(["Škoda", "Volvo"]))
    content = for_spreadsheet(frame)
    assert content.startswith(b"\xef\xbb\xbf")
    pd.testing.assert_frame_equal(read_table(content), frame)
