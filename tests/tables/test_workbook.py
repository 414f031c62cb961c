import datetime
import io
import subprocess
import sys
import zipfile

import pytest

from mlecore.errors import DataError
from mlecore.tables import limits
from mlecore.tables.columns import column_of, usable
from mlecore.tables.reading import read_table
from mlecore.tables.workbook import sheet_names
from tests.harness import ROOT
from tests.tables.books import spreadsheet, workbook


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
    assert usable(column_of(table, "day")).tolist() == [19724, 19724]
    assert "The column names are on line 4." in table.attrs["notes"]


def test_choosing_the_sheet():
    content = workbook(blank=[], first=[["x"], [1]], second=[["y"], [2]])
    assert sheet_names(content) == ["blank", "first", "second"]
    assert list(read_table(content)) == ["x"]
    assert list(read_table(content, sheet="second")) == ["y"]
    for sheet, cause in [("third", "no sheet called"), ("blank", "empty")]:
        with pytest.raises(DataError, match=cause):
            read_table(content, sheet=sheet)


def test_an_open_document_spreadsheet():
    table = read_table(spreadsheet(data=[["Survey"], [], ["x", "g"], [1.234, "a"], [2, "b"]]))
    assert table.to_dict("list") == {"x": [1.234, 2], "g": ["a", "b"]}


@pytest.mark.parametrize(("text", "options", "value"), [("2,5", {}, 2.5), ("7.125", {"decimal": ","}, 7125)])
def test_numeric_cells_are_never_read_again_as_text(text, options, value):
    table = read_table(workbook(data=[["x"], [1.234], [text], [3.456]]), **options)
    assert table["x"].tolist() == [1.234, value, 3.456]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's memory.")
def test_a_stray_cell_in_an_old_workbook_is_refused_in_little_memory():
    code = """
import resource, sys, mlecore
try: mlecore.read_table(sys.argv[1])
except mlecore.DataError as error: print(error)
print(max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)) // 1024)"""
    # A shell in between, because a new process inherits its parent's high-water mark.
    command = ["sh", "-c", '"$@"; exit', "sh", sys.executable, "-c", code, "tests/tables/workbooks/stray-cell.xls"]
    message, megabytes = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert "stray cells" in message and int(megabytes) < 250


def test_a_failed_formula_is_a_doubt_not_a_blank():
    with pytest.raises(DataError, match="“#DIV/0!” in row 2"):
        usable(column_of(read_table(workbook(data=[["x"], [1], ["#DIV/0!"], [3]])), "x"))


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
        (lambda: spreadsheet(repeats=9000, data=[[1]]), "stray cells"),
        (lambda: archive("word/document.xml", 10), "not a table"),
        (lambda: archive("xl/workbook.xml", limits.MAX_UNPACKED_BYTES + 1), "unpacks to more than 100 MB"),
    ],
)
def test_refusals(content, cause):
    with pytest.raises(DataError, match=cause):
        read_table(content())
