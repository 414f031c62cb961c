"""CSV files in which text stays text when a spreadsheet opens them."""

import codecs
import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^[-+][0-9]+(\.[0-9]+)?$"


def guarded(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if re.search(_FORMULA, text, re.ASCII) and not re.fullmatch(_NUMBER, text) else text


def for_spreadsheet(frame: pd.DataFrame) -> bytes:
    """With its row names, and the mark without which Excel takes UTF-8 for the local code page."""
    if frame.index.dtype.kind == "O":
        frame = frame.reset_index(names="", allow_duplicates=True)
    return codecs.BOM_UTF8 + csv_bytes(frame)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with every text in quotes. The index is left out."""
    from pyarrow import csv

    columns = [_column(frame.iloc[:, at]) for at in range(frame.shape[1])]
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.table(columns, [guarded(str(name)) for name in frame.columns]), sink)
    return sink.getvalue().to_pybytes()


def _column(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "biuf":
        return pa.array(column)
    cells = pa.array(column.astype("str"), pa.string())
    risky = pc.and_not(pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)
