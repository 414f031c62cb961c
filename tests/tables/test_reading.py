import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlecore.errors import DataError
from mlecore.paths import SITE
from mlecore.tables import limits
from mlecore.tables.columns import as_numbers, column_of, usable
from mlecore.tables.datasets import DATASETS
from mlecore.tables.reading import read_table

CLEAN = "site,mass,count\nZürich,1.5,3\nNew York,1234.25,0\nMálaga,-2.75,12\nZürich,8.5,7\n"
TABLE = pd.DataFrame(
    {"site": ["Zürich", "New York", "Málaga", "Zürich"], "mass": [1.5, 1234.25, -2.75, 8.5], "count": [3, 0, 12, 7]}
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SPACED = CLEAN.replace(",", " ").replace("New York", '"New York"')
HEADER, *ROWS = CLEAN.splitlines()


def read(text, **options):
    return read_table(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def each_line(form, text=CLEAN):
    return "".join(form.format(line) + "\n" for line in text.splitlines())


FORMS = {
    "commas": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": SPACED,
    "aligned": each_line("  {} ", SPACED.replace(" ", "    ")),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": each_line('"{}"', GERMAN.replace(";", '","')),
    "thousands commas": CLEAN.replace("1234.25", '"1,234.25"'),
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u00a0234"),
    "thousands apostrophes": CLEAN.replace("1234", "1'234"),
    "no-break space": CLEAN.replace(" ", "\u00a0"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "true minus": CLEAN.replace("-", "−"),
    "sep line": "sep=;\n" + GERMAN,
    "UTF-8 mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "Windows code page": GERMAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CRLF": CLEAN.replace("\n", "\r\r\n"),
    "no final line end": CLEAN.strip(),
    "title": "Field survey\n" + CLEAN,
    "padded title": "Field survey,,\n,,\n" + CLEAN,
    "title with commas": "Survey of sites, spring, 2024\n\n" + CLEAN,
    "title above spaces": "The field survey of last spring\n" + SPACED,
    "labelled lines": "Year:,2024\nObserver:,Kim\n" + CLEAN,
    "block of settings": "Year,2024\nPlots,4\n\n" + CLEAN,
    "comments": "# site, mass, notes\n# made in 2024\n" + CLEAN,
    "comment among rows": CLEAN.replace("Málaga", "# checked twice\nMálaga"),
    "commented header": "# " + CLEAN,
    "commented header and spaces": "# " + SPACED,
    "footnote": CLEAN + "\nWeighed in the field\n",
    "source line": CLEAN + "Source: our survey, 2024\n",
    "empty rows": "\n\n" + CLEAN.replace("\nM", "\n\n,,\nM") + ",,\n\n",
    "empty columns": each_line(",{},,", CLEAN.replace(",", ",,")),
    "separator after rows": HEADER + "\n" + each_line("{},", "\n".join(ROWS)),
    "stray spaces": each_line(" {} ", CLEAN.replace(",", " , ")),
    "space before quotes": CLEAN.replace(",", ", ").replace("1234.25", '"1,234.25"'),
    "write.csv": f'"",{HEADER}\n' + "".join(f'"{at}",{row}\n' for at, row in enumerate(ROWS, 1)),
    "to_csv": TABLE.to_csv(),
    "write.table": "site mass count\n"
    + "".join(f'"{at}" {row}\n' for at, row in enumerate(SPACED.splitlines()[1:], 1)),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(form):
    pd.testing.assert_frame_equal(read(FORMS[form]), TABLE)


@pytest.mark.parametrize("key", DATASETS)
def test_bundled_files_read_as_pandas_reads_them(key):
    pd.testing.assert_frame_equal(read_table(SITE / "data" / f"{key}.csv"), DATASETS[key].load())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mass\n1,5\n2,25\n3,5\n", {"mass": [1.5, 2.25, 3.5]}),
        ("Body mass\n1,5\n2\n3,5\n", {"Body mass": [1.5, 2, 3.5]}),
        ("Body mass\n1.5\n2\n3.5\n", {"Body mass": [1.5, 2, 3.5]}),
        ("Masses of our mice\nmass\n1.5\n2\n", {"mass": [1.5, 2]}),
        ('mass\n"1,5"\n"2,5"\n', {"mass": [1.5, 2.5]}),
        ("mass\n1.234,5\n2,5\n", {"mass": [1234.5, 2.5]}),
        ("mass\n1 234\n2 345\n987\n", {"mass": [1234, 2345, 987]}),
        ("1,5\n2\n3,25\n", {"column_1": [1.5, 2, 3.25]}),
        ("3\n2\n5\n", {"column_1": [3, 2, 5]}),
        ("yes\nno\nyes\n", {"column_1": ["yes", "no", "yes"]}),
        ("city\nNew York\nSan Jose\nLos Angeles\n", {"city": ["New York", "San Jose", "Los Angeles"]}),
        ("x,y\n1,5\n2,7\n", {"x": [1, 2], "y": [5, 7]}),
        ("x,y\n1,5\n", {"x": [1], "y": [5]}),
        ("a,1.5\nb,2.5\n", {"column_1": ["a", "b"], "column_2": [1.5, 2.5]}),
        ('"x"\n"1" 2.5\n"2" 3.5\n', {"x": [2.5, 3.5]}),
        ("x,x,x_2,x\n1,2,3,4\n", {"x": [1], "x_3": [2], "x_2": [3], "x_4": [4]}),
        ("land,2019,2020\nA,5,6\nB,7,8\n", {"land": ["A", "B"], "2019": [5, 7], "2020": [6, 8]}),
        ("# eggs,y\n1,2\n3,4\n", {"eggs": [1, 3], "y": [2, 4]}),
        ("# runs: 6\n1.5 2\n2.5 3\n", {"column_1": [1.5, 2.5], "column_2": [2, 3]}),
        ("Title\n1;2,5\n2;3,5\n", {"column_1": [1, 2], "column_2": [2.5, 3.5]}),
        ("Na\n1\n3\n", {"Na": [1, 3]}),
        ("#,y\n1,5.5\n2,6.5\n", {"#": [1, 2], "y": [5.5, 6.5]}),
        ("x;y\n1,234;0,5\n2,345;1,5\n", {"x": [1.234, 2.345], "y": [0.5, 1.5]}),
        ('x\n"1,234"\n987.5\n"12,000.25"\n', {"x": [1234, 987.5, 12000.25]}),
        ("x,y\n3.5,１２\n(2.75),4\n1-,5\n", {"x": [3.5, -2.75, -1], "y": [12, 4, 5]}),
        ("Lead in ug/L\n<0.5\n< 0.5\n1.2\n", {"Lead in ug/L": ["<0.5", "<0.5", "1.2"]}),
        ("<0.5\n0.7\n1.2\n", {"column_1": ["<0.5", "0.7", "1.2"]}),
        ("13+\n9\n18\n", {"column_1": ["13+", "9", "18"]}),
        ("Annual income\n1 200\n950\n12 000\n", {"Annual income": [1200, 950, 12000]}),
        ("x,y\n1.234,1\n2.345,2\n", {"x": [1.234, 2.345], "y": [1, 2]}),
        ("x,y\n$5,10%\n$7.5,25%\n", {"x": [5, 7.5], "y": [0.1, 0.25]}),
        ('x,note\n1,"two\nlines"\n2,"a ""b"""\n', {"x": [1, 2], "note": ["two\nlines", 'a "b"']}),
        ("dose,y\nNone,1\nLow,2\n", {"dose": ["None", "Low"], "y": [1, 2]}),
        (
            "g,y\nTotal,1\nPartial,5\nPartial,4\nTotal,2\n",
            {"g": ["Total", "Partial", "Partial", "Total"], "y": [1, 5, 4, 2]},
        ),
        ("g,y\nGood,9\nPoor,2\nAverage,4\n", {"g": ["Good", "Poor", "Average"], "y": [9, 2, 4]}),
    ],
)
def test_small_files(text, expected):
    assert read(text).to_dict("list") == expected


@pytest.mark.parametrize("name", ["Größe", "año", "espèce", "m²", "£", "Tromsø"])
def test_one_accented_word_in_a_windows_file(name):
    assert list(read(f"{name};x\n1,5;2\n".encode("cp1252"))) == [name, "x"]


def test_named_rows_become_the_index():
    table = read('"","mpg"\n"Fiat",32.4\n"Volvo",21.4\n')
    assert table.to_dict() == {"mpg": {"Fiat": 32.4, "Volvo": 21.4}}


@pytest.mark.parametrize("marker", ["NA", "n/a", "N/A", "#N/A", "", " ", "NaN", "na", "."])
@pytest.mark.parametrize("row", [0, 2])
def test_missing_values(marker, row):
    cells = ["1.5", "2.5", "3.5"]
    cells[row] = marker
    table = read("x,y\n" + "".join(f"{cell},1\n" for cell in cells))
    np.testing.assert_array_equal(table["x"], np.where(np.arange(3) == row, np.nan, [1.5, 2.5, 3.5]))


def test_a_short_row_is_padded_and_reported():
    table = read("x,y,z\n1,2,3\n4,5\n6,7,8\n9,1,2\n")
    np.testing.assert_array_equal(table["z"], [3, np.nan, 8, 2])
    assert "Short rows, whose last cells count as missing: line 3." in table.attrs["notes"]


@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), ("Yes", "NO"), ("TRUE", "FALSE"), ("True", "false")])
def test_outcomes(yes, no):
    table = read(f"y,x\n{yes},1\n{no},2\nNA,3\n{yes},4\n")
    np.testing.assert_array_equal(as_numbers(usable(column_of(table, "y"))), [1, 0, np.nan, 1])


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%F %T"]
)
def test_dates_are_predictors(form):
    days = pd.to_datetime(["2024-01-02", "2024-01-25", "2024-03-04"]).strftime(form)
    table = read("day;y\n" + "".join(f"{day};1\n" for day in days))
    assert usable(column_of(table, "day")).tolist() == [19724, 19747, 19786]


@pytest.mark.parametrize(
    ("cells", "cause", "options", "settled"),
    [
        (["1,234", "2,345"], "1234 or 1.234", {"decimal": ","}, [1.234, 2.345]),
        (["1,234", "2,345"], "1234 or 1.234", {"decimal": "."}, [1234, 2345]),
        (["1.234", "2.345"], "1234 or 1.234", {"decimal": ","}, [1234, 2345]),
        (["01/02/2024", "03/02/2024"], "1 February or 2 January", {"kinds": {"x": "day first"}}, [19754, 19756]),
        (["01/02/2024", "03/02/2024"], "1 February or 2 January", {"kinds": {"x": "month first"}}, [19724, 19784]),
        (["4", "dead", "6"], "“dead” in row 2", {"kinds": {"x": "numbers"}}, [4, np.nan, 6]),
        (["dead", "4", "6"], "“dead” in row 1", {"kinds": {"x": "categories"}}, ["dead", "4", "6"]),
        (["1,5", "2.125", "1,75"], "2125 or 2.125", {"kinds": {"x": "numbers, decimal point"}}, [1.5, 2.125, 1.75]),
        (["1,5", "2.5", "3"], "mixes decimal points", {"kinds": {"x": "numbers"}}, [1.5, 2.5, 3]),
        (["$5", "6", "7"], "same unit", {"kinds": {"x": "numbers"}}, [5, 6, 7]),
        (["2024-01-02", "lost", "2024-01-25"], "is not a date", {"kinds": {"x": "day first"}}, [19724, np.nan, 19747]),
        (["25/01/2024", "31/02/2024"], "row 2, .* not exist", {"kinds": {"x": "day first"}}, [19747, np.nan]),
        (["A", "a", "b"], "letter case", {"kinds": {"x": "categories, ignoring case"}}, ["a", "a", "b"]),
    ],
)
def test_a_doubt_blocks_only_its_column_and_can_be_settled(cells, cause, options, settled):
    text = "x;y\n" + "".join(f"{cell};7\n" for cell in cells)
    assert usable(column_of(read(text), "y")).tolist() == [7] * len(cells)
    with pytest.raises(DataError, match=cause):
        usable(column_of(read(text), "x"))
    np.testing.assert_array_equal(usable(column_of(read(text, **options), "x")), settled)


@pytest.mark.parametrize(
    "text", ["x;y\n1.234;0,5\n2.345;1,5\n", 'x,y\n"1,234",0.5\n987,1.5\n', "x\ty\n1,234\t1,4\n2,345\t2\n"]
)
def test_another_column_never_makes_thousands(text):
    with pytest.raises(DataError, match=r"1234 or 1\.234"):
        usable(column_of(read(text), "x"))


def test_an_offset_does_not_change_the_day():
    table = read("when,y\n2024-03-15T00:30:00+02:00,1\n2024-03-16 23:30-05:00,2\n3/17/2024 12:05 AM,3\n")
    assert table["when"].astype(str).tolist() == ["2024-03-15 00:30:00", "2024-03-16 23:30:00", "2024-03-17 00:05:00"]


@pytest.mark.parametrize("kinds", [{}, {"due": "day first"}])
def test_a_year_that_could_be_past_or_to_come_is_asked_about(kinds):
    year = pd.Timestamp.today().year + 3
    text = f"due,y\n25-Mar-{year % 100},1\n26-Mar-{year % 100},2\n"
    with pytest.raises(DataError, match="this century or the last"):
        usable(column_of(read(text, kinds=kinds), "due"))
    for latest in (year, year - 100):
        assert read(text, kinds=kinds, latest_year=latest + 1)["due"].dt.year.tolist() == [latest] * 2


def test_an_escaped_quote_far_down():
    assert read('"g" "y"\n' + '"a" 1\n"b" 2\n' * 500 + '"6\\" pipe" 4\n')["g"].iloc[-1] == '6" pipe'


def test_any_line_can_be_left_out():
    table = read("x,y\n1,2\n3,4,5\n6,7\n999,8\n", skip_lines=[3, 5])
    assert table.to_dict("list") == {"x": [1, 6], "y": [2, 7]}
    assert "Left out as you asked: lines 3 and 5." in table.attrs["notes"]


def test_a_word_far_down_is_found():
    with pytest.raises(DataError, match="“lost” in row 5,001"):
        usable(column_of(read("x,y\n" + "1.5,2\n2.5,3\n" * 2500 + "lost,4\n1.5,2\n"), "x"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "Total,1241.5,22\n", "Line 6 .* a total"),
        (CLEAN + ",1241.5,22\n", "Line 6 .* a total"),
        (CLEAN + "\nMean,310.4,5.5\nSD,615.9,5.2\n", "Line 7 .* summary"),
        (CLEAN.replace("Málaga", "Subtotal,1235.75,3\nMálaga") + "Subtotal,5.75,19\n", "Line 4 .* a total"),
        (CLEAN.replace("count\n", "count\nTotal,1241.5,22\n"), "Line 2 .* a total"),
        (CLEAN + "Mean,310.4,5.5\nSpread,615.9,5.2\nN,4,4\nCV,1.98,0.94\n", "Line 6 .* lines 7, 8 and 9"),
        (CLEAN + "N,4,4\nKeskiarvo,310.4,5.5\nHajonta,615.9,5.2\n", "Line 6 .* summary"),
        (CLEAN + "平均,310.375,5.5\n", "Line 6 .* summary"),
        (CLEAN.replace("Málaga", "Mean,617.9,1.5\nS,871.7,2.1\nMálaga") + "Mean,2.9,9.5\nS,8.0,3.5\n", "Line 4"),
        (CLEAN.replace("Málaga", "# Oslo,3,4\nMálaga"), "Line 4 .* a comment"),
        (CLEAN.replace("count\n", "count\n,kg,n\n"), "Line 2 .* units"),
        (CLEAN.replace("count\n", "count\n-,-,-\n"), "Line 2 .* units"),
        (CLEAN.replace("count\n", "count\n,(kg),\n"), "Line 2 .* units"),
        (CLEAN.replace("Málaga", f"{HEADER}\nMálaga"), "Line 4 .* names again"),
    ],
)
def test_a_doubtful_row_stops_the_reading_until_settled(text, cause):
    with pytest.raises(DataError, match=cause):
        read(text)
    pd.testing.assert_frame_equal(read(text, doubtful_rows="drop"), TABLE)
    assert len(read(text, doubtful_rows="keep")) > len(TABLE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,5\n2,7\n3,1\n", "one number, or several"),
        ("Annual income\n1 200\n3 400\n", "one number, or several"),
        ("Mass, g\n1,5\n2,7\n", "one number, or several"),
        ("x\n4\n9\n2\n7\n5\n3\n30\n", "a total"),
        ("x\ncm\n4\n9\n", "units"),
        ("id,0,10,20\na,1.5,2.5,3.5\nb,2.5,3.5,4.5\n", "names or data"),
        ("dead,1.5,2\n3,2.5,4\n5,3.5,6\n", "names or data"),
        ("x,y\n1,2.5\n3,4,5\n6,7.5\n8,9.5\n", "Line 3 .* has 3 cells"),
        ("x,y\n1,2,5\n2,4,5\n3,7,5\n", "Line 2 .* has 3 cells"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n7 8 9\n", "which is missing"),
        ('x,y\n1,"a\n2,b\n3,c\n4,d\n5,e\n', "quote on line 2"),
        ("", "empty"),
        (" \n\n", "empty"),
        ("x,y\n", "no rows"),
        ('[{"x": 1}]', "no rows of data"),
        ("<!DOCTYPE html><p>x,y", "no rows of data"),
        ('x,y,z\n1,a,2\n"3,b,"c"\n4,d,5\n6,e,7\n', "quote on line 3"),
        ('x,y\n1,"two\nlines"\n2,b,c\n3,d\n4,e\n', "Line 4 .* has 3 cells"),
        ("rat,0.1,0.5\nr1,12,15\nr2,11,14\nr3,13,18\n", "names or data"),
        (",10,20\na,12,15\nb,11,24\n", "names or data"),
        ("400,450,500\n0.12,0.3,1\n0.2,0.4,1\n0.3,0.2,2\n", "names or data"),
        (b"%PDF-1.4\n", "not a table"),
        (bytes(range(256)), "not a table"),
        pytest.param(b"1" * (limits.MAX_BYTES + 1), "20 MB", id="bytes"),
        pytest.param("x\n" + "1\n" * (limits.MAX_ROWS + 1), "500,000 rows", id="rows"),
        pytest.param("1.5," * limits.MAX_COLUMNS + "1.5\n", "1,000 columns", id="columns"),
        pytest.param("x,y\n" + "1,2\n" * 30_000 + "," * 900, "cells", id="cells"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(DataError, match=cause):
        read(text)


@pytest.mark.parametrize("labels", ["none", "codes", "groups"])
def test_ordinary_last_rows_are_seldom_questioned(labels):
    rng, asked = np.random.default_rng(0), 0
    for _ in range(100):
        n = rng.integers(4, 30)
        names = {"none": {}, "codes": {"g": [f"p{at}" for at in range(n)]}, "groups": {"g": np.resize(["a", "b"], n)}}
        table = pd.DataFrame({**names[labels], "y": rng.poisson(4, n), "x": rng.normal(9, 2, n).round(1)})
        asked += len(read(table.to_csv(index=False), doubtful_rows="drop")) < n
    assert asked == 0


def test_a_group_that_follows_a_subtotal_is_never_taken_for_a_summary():
    text = "g,y\nctrl,4\nctrl,6\nctrl,8\nMean,6\nT1,8\nT1,4\nT1,3\nMean,5\n"
    assert read(text, doubtful_rows="drop")["y"].tolist() == [4, 6, 8, 8, 4, 3]


def test_the_user_can_overrule_the_reader():
    assert read("1,5\n2,7\n", separator="")["column_1"].tolist() == [1.5, 2.7]
    assert read("1,5\n2,7\n", separator=",").shape == (2, 2)
    assert list(read("10,20.5\n1,2.5\n", header_line=1)) == ["10", "20.5"]
    assert len(read("a,b\nc,d\n", header_line=0)) == 2
    assert list(read("рост\n1\n".encode("cp1251"), encoding="windows-1251")) == ["рост"]


def test_paths_and_open_files(tmp_path):
    (path := tmp_path / "table.csv").write_text(CLEAN, encoding="utf-8")
    for source in (path, str(path), io.StringIO(CLEAN), CLEAN.encode()):
        pd.testing.assert_frame_equal(read_table(source), TABLE)
    with pytest.raises(DataError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv")


CELLS = [
    "",
    "1",
    "0",
    "2,5",
    "1.234",
    "1,234",
    "-3e400",
    "NA",
    "x",
    "X",
    "Total",
    "#",
    '"',
    "'",
    "TRUE",
    "1/2/2024",
    "5%",
]
CELLS += ["2024-13-01", "é", "kg", " ", "a b", "Source:", "sep=;", "2020", "2021", "9" * 25, "\\", "inf", "\0"]
TABLES = st.builds(
    lambda rows, separator, end: end.join(separator.join(row) for row in rows).encode(),
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=7),
    st.sampled_from(",;\t |"),
    st.sampled_from(["\n", "\r\n", "\r"]),
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(TABLES | st.binary(max_size=40) | st.text(max_size=30).map(str.encode))
def test_any_bytes_give_a_table_or_a_data_error(content):
    try:
        table = read(content)
        for name in table:
            usable(column_of(table, name))
    except DataError as error:
        assert str(error).endswith(".")
    else:
        assert table.size and table.columns.is_unique
