import pandas as pd
import pytest

from mlecore.tables.datasets import DATASETS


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
    assert "?" not in page.url

    page.get_by_role("link", name="Normal MLE").click()
    tab.settle().page.get_by_role("combobox").first.click()
    page.get_by_role("option", name="Your table").click()
    assert tab.settle().press("Jump to the maximum").controls()[0] == pytest.approx(30.171, abs=1e-2)
