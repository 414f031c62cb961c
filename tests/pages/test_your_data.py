import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser

from mlecore.tables.datasets import DATASETS
from mlecore.tables.limits import MAX_BYTES
from tests.pages.test_every_choice import assert_sound
from tests.pages.visitor import Visitor
from tests.tables.books import workbook

CARS = DATASETS["cars"].load()


def pasted(text, step="table"):
    return Visitor("your_data").set("source", "paste").set("pasted", text).set("step", step)


def example(key, step):
    return Visitor("your_data").set("source", "example").set("example", key).set("step", step)


def uploaded(name, content):
    visitor = Visitor("your_data")
    visitor.app.get("file_uploader")[0].upload(name, content)
    return visitor.run()


def correct(visitor, label, choice):
    (box,) = [box for box in visitor.app.selectbox if box.label == label]
    box.select_index(box.options.index(choice)) if label == "Column" else box.set_value(box.options.index(choice))
    return visitor.run()


def test_a_german_file_reaches_the_figures_of_lm():
    visitor = uploaded(
        "autos.csv", (CARS[["dist", "speed"]] / 10).to_csv(sep=";", decimal=",", index=False).encode("cp1252")
    )
    assert "50 rows and 2 columns" in visitor.text and "semicolons" in visitor.text and "decimal commas" in visitor.text
    text = visitor.set("step", "regression").text
    assert "speed 3.932 0.4155 3.097 to 4.768 1.49e-12" in text and "R² 0.6511" in text


def test_choosing_a_sheet():
    visitor = uploaded("book.xlsx", workbook(first=[["x"], [1], [2]], second=[["y", "z"], [1, 2]]))
    assert "2 rows and 1 column" in visitor.text
    assert "1 row and 2 columns" in correct(visitor, "Sheet", "second").text


def test_a_totals_row_is_asked_about_and_the_answer_lasts():
    visitor = pasted("site,n\na,3\nb,2\nc,6\nTotal,11")
    assert "Line 5 (“Total, 11”)" in visitor.errors[0] and visitor.widget("pasted").value.startswith("site")
    assert "3 rows" in correct(visitor, "Totals and units rows", "Leave them out").text
    assert "lambda 3.667" in visitor.set("step", "column").text
    assert "3 rows" in visitor.set("step", "table").text


def test_a_doubt_blocks_one_column_until_corrected():
    visitor = pasted("x,y\n1.5,3\n2.5,dead\n4,5\n3,1")
    assert "“dead” in row 2 (line 3)" in visitor.warnings[0]
    assert not visitor.set("step", "column").errors
    assert "“dead” in row 2" in visitor.set("column", "y").errors[0]
    assert not correct(visitor.set("step", "table"), "Read it as", "Numbers; anything else is missing").warnings
    assert "1 row was left out" in visitor.set("step", "column").set("column", "y").text


def test_values_with_frequencies():
    visitor = pasted("deaths\tcorps\n0\t109\n1\t65\n2\t22\n3\t3\n4\t1", "column").set("column", "deaths")
    text = visitor.set("frequencies", "corps").text
    assert "200 values" in text and "Poisson 1 −206.11 414.21 0.00" in text


LEAD = "lead;depth\n<0,5;1\n< 0,5;2\n<0,5;4\n<1;3\n0,6;2\n0,8;5\n1,2;4\n1,9;7\n3,1;6\n7,4;9"


def test_limits_are_ranked_checked_and_regressed_as_censored():
    visitor = pasted(LEAD)
    assert "numbers and limits" in visitor.text and "has 4 limits" in visitor.text and not visitor.warnings
    text = visitor.set("step", "column").text
    assert "Lognormal 2 −16.24" in text and "4 only known to lie below a limit" in text
    assert "no guess to drag" not in visitor.set("ranked_family", "lognormal").set("sample_view", "surface").text
    assert "no guess to drag" in visitor.set("ranked_family", "gamma").text
    text = visitor.set("step", "regression").text
    assert "lead ~ depth" in text and "4 only known to lie below a limit" in text and "R²" not in text
    for view in visitor.choices("view"):
        assert not visitor.set("view", view).errors
    assert "which is a limit" in visitor.set("response", "depth").set("predictors", ["lead"]).errors[0]


def test_censored_counts_with_huge_frequencies():
    visitor = pasted("children,families\n0,30000000\n1,35000000\n2,25000000\n3+,10000000", "column")
    assert "100,000,000 values" in visitor.set("frequencies", "families").text
    assert not visitor.errors and not visitor.set("sample_view", "surface").errors


def test_the_lessons_send_limits_to_this_page():
    visitor = pasted(LEAD).open("normal_mle")
    visitor.set("step", visitor.choices("step")[3]).set("data", "own").set("column", "lead")
    assert "“<0.5” in row 1" in visitor.errors[0] and "Your data" in visitor.errors[0]
    (error,) = visitor.set("data", "typed").set("values", "3, 12+, 5").errors
    assert "“12+” is a limit" in error and "Your data" in error


def test_overdispersion_is_one_click_from_its_cure():
    visitor = example("crabs", "regression")
    assert "vary 3.2 times" in visitor.warnings[0]
    visitor.widget("better").click()
    assert "size 0.9046" in visitor.run().text and not any("overdispersed" in text for text in visitor.warnings)


def test_trials_and_offsets():
    beetles = example("beetles", "regression").set("response", "killed").set("family", "binomial")
    assert "dose 34.27" in beetles.set("trials_column", "exposed").text
    claims = example("insurance", "regression").set("predictors", ["age"]).set("family", "poisson")
    assert "times the rate of claims" in claims.set("exposure", "holders").text


def test_an_engine_error_links_to_its_lesson():
    visitor = pasted("y,x\nno,1.5\nno,2\nyes,3\nyes,4.5", "regression")
    assert "separat" in visitor.errors[0]
    assert any("step=separation" in link.proto.query_string for link in visitor.app.main.get("page_link"))


def test_a_typed_formula_starts_from_the_pickers_and_survives_a_mistake():
    visitor = example("trees", "regression").set("typed", True)
    assert visitor.widget("formula").value == "volume ~ girth"
    assert "Did you mean “height”" in visitor.set("formula", "volume ~ heigth").errors[0]
    assert "log(girth) 1.9826" in visitor.set("formula", "log(volume) ~ log(girth) + log(height)").text


@pytest.mark.parametrize("key", ["seedlings", "warpbreaks", "challenger", "rivers", "swiss"])
def test_every_view_of_an_example(key):
    visitor = example(key, "column")
    families = visitor.choices("ranked_family")
    for family in [*families[1:], families[0]]:
        assert_sound(visitor.set("ranked_family", family))
    assert len(visitor.set("sample_view", "surface").charts) == 1
    visitor.set("step", "regression").set("showing_code", True)
    if key == "seedlings":
        visitor.set("predictors", ["nitrate", "moisture", "shade"])
    for view in visitor.choices("view"):
        assert_sound(visitor.set("view", view))
        assert not visitor.errors and len(visitor.app.code) == 2


def test_the_table_is_offered_by_lessons_but_not_to_others_or_in_links():
    visitor = pasted("secret\n41\n70\n10\n55", "column").set("sharing", True)
    assert visitor.app.code[0].value.endswith("?v=2&step=column")
    assert "No table" in Visitor("your_data", step="column").app.info[0].value
    assert "own" in visitor.open("normal_mle").set("step", "fit").choices("data")
    assert "secret" not in str(visitor.set("data", "own").memory.for_browser())


def test_an_upload_at_the_limit_is_received_without_a_file_on_disk():
    Visitor("your_data")
    body = b'--edge\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n%b\r\n--edge--\r\n' % bytes(
        MAX_BYTES
    )

    async def stream():
        yield body

    parser = MultiPartParser(Headers({"content-type": "multipart/form-data; boundary=edge"}), stream())
    # The browser tests may have an event loop running in this thread.
    with ThreadPoolExecutor(1) as worker, worker.submit(asyncio.run, parser.parse()).result()["f"].file as received:
        assert received.name is None and len(received.read()) == MAX_BYTES


def test_forgetting():
    visitor = pasted("x\n1\n2")
    visitor.widget("forget").click()
    assert "2 rows" not in visitor.run().text and visitor.widget("pasted").value == ""


def test_a_failed_upload_leaves_the_good_table_in_use():
    visitor = uploaded("good.csv", b"y\n1.5\n2.5\n4\n")
    visitor.app.get("file_uploader")[0].upload("paper.pdf", b"%PDF-1.4\n")
    assert "not a table" in visitor.run().errors[0] and "“good.csv”, is still loaded" in visitor.text
    assert "3 values" in visitor.set("step", "column").text
    assert "3 rows" in visitor.set("step", "table").click("Go back to it").text


def test_the_same_text_can_be_read_again_after_another_table():
    visitor = pasted("x\n1\n2").set("source", "example").set("example", "cars").set("source", "paste")
    assert "2 rows" in visitor.set("pasted", "x\n1\n2").click("Read it").text


def test_the_last_rows_are_shown_and_any_line_can_be_left_out():
    visitor = pasted("y\n" + "1.5\n2.5\n" * 20 + "999")
    assert "41 42 999" in visitor.text
    (box,) = [box for box in visitor.app.text_input if box.label == "Lines to leave out"]
    assert "38 rows" in visitor.set(box.key, "42, 3-4").text and "999" not in visitor.text
    assert "“x” is not a line" in visitor.set(box.key, "x").errors[0]


def test_trials_belong_to_the_response_for_which_they_were_chosen():
    visitor = pasted("a,b,n\n1,0,5\n3,1,6\n2,1,7\n4,0,9\n2,0,4", "regression").set("family", "binomial")
    visitor.set("trials_column", "n").set("response", "b")
    assert visitor.widget("trials_column").value == "`none`"


def test_names_and_values_stay_text():
    name, level = "<img src=x> **b** $x$ datum.y", "[a](http://b) :red[c]"
    rows = [f"{y};{g}" for y, g in zip(np.arange(8) * 1.5, [level, "plain"] * 4, strict=True)]
    visitor = pasted("\n".join([f"{name};g", *rows]), "regression").set("predictors", ["g"])
    assert name in visitor.text and level in visitor.text
    # Vega draws a title or description that is a string as it stands. Anywhere else, text could become an expression.
    literal = re.compile(r'"(title|description)": "(?:[^"\\]|\\.)*"')
    specs = [literal.sub("", node.proto.spec) for node in visitor.app.get("vega_lite_chart")]
    sources = [node.value for node in visitor.app.markdown] + specs
    assert not any(text in source for source in sources for text in (name, level))
    assert not any("<img" in node.proto.body for node in visitor.app.get("html"))
