import json

import pytest

import mlecore
from tests.harness import ROOT

FOLDER = ROOT / "tests" / "cases"
CASES = {case["id"]: case for case in json.loads((FOLDER / "files.json").read_text(encoding="utf-8"))}
# The cases that the reader asks about: what it says, and the answer.
ANSWERS = {
    "summary-in-german": ("Line 7 .* summary", {"doubtful_rows": "drop"}),
    "doses-as-names": ("Line 1 .* names or data", {"header_line": 1}),
    "ditto-marks": ("quote on line 3", {"quote": ""}),
    "year-first-or-last": ("24 March 2015 or 15 March 2024", {"kinds": {"d": "year first"}}),
    "label-with-a-full-stop": ("“forest.” in row 2", {"kinds": {"g": "categories, ignoring case"}}),
}


def read(case, **options):
    source = FOLDER / case["file"] if "file" in case else case["text"].encode(case.get("encoding", "utf-8"))
    table = mlecore.read_table(source, **case.get("options", {}), **options)
    if "use" in case:
        mlecore.regress(case["use"], table)
    return table


@pytest.mark.parametrize("name", CASES)
def test_each_file_gives_its_values_at_once_or_after_one_answer(name):
    question, answer = ANSWERS.get(name, (None, {}))
    if question:
        with pytest.raises(mlecore.DataError, match=question):
            read(CASES[name])
    table = read(CASES[name], **answer)
    expected = CASES[name]["expect"]
    if "family" in CASES[name]:
        fit = mlecore.fit(CASES[name]["family"], table[CASES[name]["column"]])
        assert fit.params.to_dict() == pytest.approx(expected["params"])
        assert fit.se.to_dict() == pytest.approx(expected["se"], rel=1e-5)
        assert fit.loglik == pytest.approx(expected["loglik"])
        return
    for column, values in expected["values"].items():
        assert (table[column].astype(str) if isinstance(values[0], str) else table[column]).tolist() == values
