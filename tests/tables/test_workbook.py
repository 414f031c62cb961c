import datetime
import io
import zipfile

import openpyxl
import pytest

from mlecore.errors import DataError
from mlecore.tables import limits
from mlecore.tables.columns import usable_column
from mlecore.tables.reading import read_table
from mlecore.tables.workbook import sheet_names


def workbook(stray=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if stray:
            sheet[stray] = 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_sheet_with_a_title_and_a_margin():
    day = datetime.date(2024, 1, 2)
    rows = [[], [None, "Survey"], [], [None, "x", "n", "ok", "day", "typed"]]
    rows += [[None, 1.234, 3, True, day, "1,5"], [None, 2.345, "#N/A", False, day, "2,5"]]
    table = read_table(workbook(data=rows))
    assert table.drop(columns=["n", "day"]).to_dict("list") == {
        "x": [1.234, 2.345],
        "ok": [True, False],
        "typed": [1.5, 2.5],
    }
    assert table["n"].isna().tolist() == [False, True]
    assert usable_column(table, "day").tolist() == [19724, 19724]
    assert "The column names are on line 4." in table.attrs["notes"]


def test_choosing_the_sheet():
    content = workbook(blank=[], first=[["x"], [1]], second=[["y"], [2]])
    assert sheet_names(content) == ["blank", "first", "second"]
    assert list(read_table(content)) == ["x"]
    assert list(read_table(content, sheet="second")) == ["y"]
    for sheet, cause in [("third", "no sheet called"), ("blank", "empty")]:
        with pytest.raises(DataError, match=cause):
            read_table(content, sheet=sheet)


def test_a_failed_formula_is_a_doubt_not_a_blank():
    with pytest.raises(DataError, match="“#DIV/0!” in row 2"):
        usable_column(read_table(workbook(data=[["x"], [1], ["#DIV/0!"], [3]])), "x")


def archive(name, size):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as parts:
        parts.writestr(name, b" " * size)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: workbook(data=[["x"], [1]])[:-200], "cannot be opened"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be opened"),
        (lambda: workbook("ALL90000", data=[["x"], [1]]), "stray cells"),
        (lambda: archive("word/document.xml", 10), "not a table"),
        (lambda: archive("xl/workbook.xml", limits.MAX_UNPACKED_BYTES + 1), "unpacks to more than 100 MB"),
    ],
)
def test_refusals(content, cause):
    with pytest.raises(DataError, match=cause):
        read_table(content())
