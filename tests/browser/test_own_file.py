import sys
import time

import pandas as pd
import pytest

from mlecore.tables.datasets import DATASETS
from tests.harness import serve


def test_a_semicolon_file_with_decimal_commas_reaches_a_fit_and_the_lessons(tab):
    trees = DATASETS["trees"].load().rename(columns={"volume": "Größe <b>"})
    content = ("Bäume\n" + trees.to_csv(sep=";", decimal=",", index=False)).encode("cp1252")
    page = tab.open("your_data").page
    page.locator("input[type=file]").set_input_files({"name": "trees.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_text("31 rows and 3 columns").wait_for()

    page.get_by_role("radio", name="Regression").click()
    tab.settle()
    row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name="girth"))
    assert row.get_by_role("cell").all_inner_texts()[:2] == ["5.0659", "0.2474"]
    assert "Größe <b>" in tab.settle().chart().text_content()
    with page.expect_download() as download:
        page.get_by_role("button", name="Estimates").click()
    assert pd.read_csv(download.value.path())["estimate"][:2].tolist() == pytest.approx([-36.9435, 5.06586], rel=1e-5)

    page.get_by_role("radio", name="Likelihood").click()
    assert tab.settle().press("Jump to the maximum").figure("log_likelihood") == pytest.approx(-87.822, abs=1e-3)
    assert page.url.endswith("?v=2&step=regression")

    page.get_by_role("link", name="Fitting a bell curve").click()
    tab.settle().page.get_by_role("radio", name="How sure?").click()
    tab.settle().choose("Your table")
    assert tab.settle().press("Jump to the maximum").controls()[0] == pytest.approx(30.171, abs=1e-2)


def test_no_table_outlives_its_use(new_tab, tmp_path):
    def alive(expected):
        for _ in range(300):
            if (tmp_path / "alive").read_text() == expected:
                break
            time.sleep(0.1)
        assert (tmp_path / "alive").read_text() == expected

    def use_a_table():
        content = DATASETS["quine"].load().sample(600, replace=True, random_state=0).to_csv(index=False).encode()
        page.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": content})
        for step in ("One column", "Regression", "Load a table"):
            tab.settle().page.get_by_role("radio", name=step).click()
            if step == "Regression" and not tab.settle().page.get_by_role("tab").count():
                page.get_by_text("Show the code").click()
        tab.settle()

    with serve(command=[sys.executable, "-m", "tests.browser.watched_app", tmp_path / "alive"]) as server:
        tab = new_tab(url=server.url).open("your_data")
        page = tab.page
        use_a_table()
        use_a_table()
        alive("1 of 2")
        page.reload()
        page.get_by_text("600 rows").wait_for()
        page.get_by_role("button", name="Forget this table").click()
        alive("0 of 2")

        use_a_table()
        page.get_by_role("radio", name="Regression").click()
        tab.settle().page.goto("about:blank")
        alive("1 of 3")
        alive("0 of 3")
        page.go_back()
        page.get_by_text("Your table is no longer on the server").wait_for()
