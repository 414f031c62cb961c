"""The first five lessons show the chapters' figures, as corrected, and explain bad input."""

import functools
import http.server
import re
import threading

import numpy as np
import pandas as pd
import pytest

from mlecore.tables import downloads
from mlecore.tables.datasets import DATASETS
from tests.pages.visitor import Visitor, with_table

WITH_DATA = {"many_observations": "product", "normal_mle": "fit", "linear_regression": "line", "glm": "poisson"}


@pytest.mark.parametrize(
    ("page", "query", "figures"),
    [
        ("single_value", {}, ["= 0.2158", "highest, 0.224, at λ = 3."]),
        ("single_value", {"family": "normal"}, ["= 0.03621", "at μ = 45.6."]),
        ("single_value", {"step": "slices"}, ["happens to be 1", "3, 2 and 5 0.014225"]),
        ("single_value", {"step": "slices", "family": "binomial"}, ["its area is 0.09091"]),
        ("single_value", {"step": "ratio"}, ["{0.02661}{0.009709} = 2.741", "from 2.741 to 11.88"]),
        ("many_observations", {}, ["−5.233, at λ = 3.333"]),
        ("many_observations", {"step": "grid", "step_size": 0.01}, ["the winner is λ = 3.33,"]),
        ("many_observations", {"step": "grid", "data": "lab", "step_size": 0.01}, ["the winner is p = 0.21,"]),
        ("many_observations", {"step": "calculus"}, ["10 / 3 = 3.333333", "-0.9 < 0"]),
        ("many_observations", {"step": "calculus", "data": "lab"}, ["21 / 100 = 0.21", "= 2.1 is the sample mean"]),
        (
            "many_observations",
            {"step": "logs", "data": "normal_sample"},
            ["100 1.04e-156 1.04e-156 −359.2", "1,000 1.43e-1560 0 −3591.7"],
        ),
        (
            "normal_mle",
            {},
            ["Truth 50 10 −360.742 2.15e-157", "Rival 65 20 −428.389 8.97e-187", "50.227 8.7823 −359.167"],
        ),
        ("normal_mle", {"step": "solve"}, ["μ 50.227 0.8782", "σ 8.7823 0.621"]),
        ("normal_mle", {"step": "divisor"}, ["8.782259", "s = 8.826502"]),
        # From R: summary(lm(dist ~ speed, cars)).
        (
            "linear_regression",
            {"step": "lm", "data": "cars"},
            [
                "−17.57909 6.7584 −2.601 0.0123",
                "3.932409 0.41551 9.464 1.49e-12",
                "15.37959 on 48",
                "R² 0.6511, adjusted 0.6438",
                "F 89.57",
            ],
        ),
        ("linear_regression", {"step": "least_squares", "data": "cars"}, ["β 3.932409 3.932409", "15.06886 15.37959"]),
        # The roots of poisson.pmf(3, 3) / poisson.pmf(3, m) = 7, from scipy.
        ("single_value", {"step": "recap"}, ["from 0.7 to 7.8"]),
        ("many_observations", {"step": "recap"}, ["about 3.3 seedlings a plot, and anything from 1.7 to 5.9"]),
        ("normal_mle", {"step": "recap"}, ["299,910 km/s, with 299,850 to 299,970 plausible"]),
        # Published by Agresti: 15.043 (7.379) and −0.232 (0.108); −3.305 (0.542) and 0.164 (0.020).
        ("glm", {"step": "logistic"}, ["15.04 7.379", "−0.2322 0.1082"]),
        ("glm", {"data": "crabs"}, ["−3.305 0.5422", "0.164 0.01997"]),
        ("glm", {"step": "separation"}, ["complete separation"]),
    ],
)
def test_figures(page, query, figures):
    text = Visitor(page, **{"v": 1} | query).text
    assert [figure for figure in figures if figure not in text] == []


@pytest.mark.parametrize(
    ("page", "typed", "cause"),
    [
        ("many_observations", "3, two, 5", "two"),
        ("many_observations", "3, -2, 5", "row 2 is −2"),
        ("many_observations", "3, 2.5", "whole number"),
        ("many_observations", " ", "no values"),
        ("normal_mle", "4 4 4", "All 3 values equal 4"),
        ("normal_mle", "4", "only one value"),
    ],
)
def test_bad_values_get_a_sentence_and_stay(page, typed, cause):
    visitor = Visitor(page, step=WITH_DATA[page], data="typed").set("values", typed)
    (error,) = visitor.errors
    assert cause in error
    assert visitor.set("step", "recap").set("step", WITH_DATA[page]).widget("values").value == typed


@pytest.mark.parametrize(
    ("page", "query", "key"),
    [("single_value", {"family": "normal"}, "held_sigma"), ("normal_mle", {"step": "fit"}, "rival_sigma")],
)
def test_a_sigma_of_zero_gets_a_sentence(page, query, key):
    visitor = Visitor(page, **query).set(key, 0.0)
    assert "σ must be above 0" in visitor.errors[0]
    assert visitor.widget(key).value == 0


@pytest.mark.parametrize("typed", ["1.5, 2.5, 5", "1.5 2.5 5", "1,5; 2,5; 5", "height\r\n1,5\r\n2,5\r\n5\r\n"])
def test_values_can_be_written_in_many_ways(typed):
    assert "Maximum 3 1.472" in Visitor("normal_mle", data="typed", values=typed).text


@pytest.mark.parametrize("data", ["seedlings", "crabs"])
def test_logged_counts_fit_too_low_a_total_for_every_c(data):
    frame = DATASETS[data].load()
    y, x = (frame["count"], frame["nitrate"]) if data == "seedlings" else (frame["satellites"], frame["width"])
    for c in np.geomspace(0.001, 2, 12):
        assert (np.exp(np.polyval(np.polyfit(x, np.log(y + c), 1), x)) - c).sum() < y.sum()


def test_the_useless_predictor_is_the_one_that_the_lesson_names():
    rows = re.findall(r"\+ (moisture|shade) \d+\.\d\d (\S+)", Visitor("glm", step="predictors").text)
    assert {name: float(p) < 0.05 for name, p in rows} == {"moisture": True, "shade": False}


@pytest.fixture
def course_server(tmp_path, monkeypatch):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/garden.csv"
        monkeypatch.setitem(downloads.COURSE_FILES, "garden", downloads.CourseFile("Garden", url))
        yield tmp_path / "garden.csv"
        server.shutdown()


def test_a_course_file_is_fetched_only_on_request_and_a_failure_is_explained(course_server):
    visitor = Visitor("glm", data="garden", guess="0,0.05")
    assert (visitor.charts, visitor.errors) == ([], [])
    assert "error 404" in visitor.click("Download it").errors[0]
    DATASETS["seedlings"].load().to_csv(course_server, index=False)
    assert visitor.click("Download it").charts[0]["settings"]["start2"][0] == 0.05


@pytest.mark.parametrize("page", WITH_DATA)
def test_a_lesson_offers_the_visitors_table_and_keeps_it_out_of_links(page):
    frame = pd.DataFrame(
        {"secret `x` **b**": [1, 2, 3, 4, 5, None], "name": list("abcdef"), "secret $y$": [2, 1, 4, 3, 8, 7]}
    )
    assert "own" not in Visitor(page, step=WITH_DATA[page]).choices("data")
    visitor = with_table(frame, page).set("step", WITH_DATA[page])
    visitor.set("data", "own").set("sharing", True)
    assert (visitor.errors, len(visitor.charts)) == ([], 1)
    assert "Missing values left out: 1" in visitor.text
    assert re.fullmatch(r".*\?v=2&step=\w+", visitor.app.code[0].value)


def test_each_step_of_lesson_5_keeps_its_own_columns_and_can_take_trials():
    frame = pd.DataFrame({"dose": [1, 2, 3, 4], "count": [1, 3, 2, 9], "dead": [1, 4, 6, 9], "of": [10, 10, 12, 10]})
    visitor = with_table(frame, "glm").set("data", "own").set("step", "logistic").set("data", "own").set("y", "dead")
    assert "trials" in visitor.errors[0]
    assert not visitor.set("trials_column", "of").errors
    visitor.set("step", "poisson")
    assert (visitor.widget("data").value, visitor.widget("y").value) == ("own", "count")


def test_typed_values_are_echoed_and_their_decimal_mark_can_be_declared():
    visitor = Visitor("normal_mle", data="typed", values="1,234\n2,345\n4,000")
    assert "1234 or 1.234" in visitor.errors[0]
    assert "Read 3 values: 1.234; 2.345; 4." in visitor.set("decimal", ",").text


def test_no_task_asks_for_a_contour_that_is_not_drawn():
    assert "marked 95%" in Visitor("normal_mle", step="regions", data="simulated", n=8).text
    assert "marked −2" in Visitor("normal_mle", step="regions", data="simulated", n=5).text


def test_no_coefficient_is_shown_by_its_code_name():
    visitor = Visitor("glm", step="predictors")
    assert "[T." not in visitor.text + str(visitor.charts[0]["settings"].iloc[0].tolist())
    assert "shade = yes" in visitor.text
