"""What Your data asks about a table, and what it does with the answers."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mlecore
from mlecore.formatting import alike
from mlecore.lessons.your_data import gallery, hints
from mlecore.lessons.your_data.document import document
from mlecore.lessons.your_data.kept import Shelf
from mlecore.lessons.your_data.result import Result
from mlecore.lessons.your_data.rows import Clipped, Condition, Flagged, Rows
from mlecore.models.typed.statement import parse_statement
from mlecore.reports.report import report
from mlecore.tables.datasets import DATASETS
from tests.harness import ROOT
from tests.pages.test_every_choice import assert_sound
from tests.pages.test_your_data import example, pasted

RNG = np.random.default_rng(0)
LEVELS = RNG.lognormal(0, 1, 60).round(3)


def table(step="column", **columns):
    return pasted(pd.DataFrame(columns).to_csv(index=False), step)


def lognormal_below(limit):
    sigma, _, scale = stats.lognorm.fit(stats.CensoredData.left_censored(LEVELS.clip(limit), limit >= LEVELS), floc=0)
    return pytest.approx([np.log(scale), sigma], abs=2e-3)


def estimates(visitor, *names):
    return [float(re.search(rf"{name} (\S+)", visitor.text)[1].replace("−", "-")) for name in names]


@pytest.mark.parametrize("key", DATASETS)
def test_an_ordinary_table_raises_no_question_about_censoring(key):
    frame = DATASETS[key].load()
    assert not hints.status_column(frame, [frame.columns[0]])
    assert not any(hints.piles(frame[frame.columns[0]]))


def test_a_pile_at_a_limit_prompts_the_question_and_gives_the_limit():
    visitor = table(lead=LEVELS.clip(0.5))
    assert f"{(LEVELS <= 0.5).sum()} values are exactly 0.5" in visitor.warnings[0]
    visitor.set("exact", "clipped").set("ranked_family", "lognormal")
    assert estimates(visitor, "meanlog", "sdlog") == lognormal_below(0.5)
    assert "censored at or below 0.5" in visitor.text and not visitor.warnings


def test_non_detects_in_words_are_used_once_their_limit_is_given():
    cells = [f"{value}".replace(".", ",") if value > 0.5 else "ND" for value in LEVELS]
    visitor = pasted("site;lead\n" + "\n".join(f"s{row};{cell}" for row, cell in enumerate(cells)))
    assert "not detected" in visitor.warnings[0]
    assert "Give a lower limit" in visitor.set("step", "column").errors[0]
    visitor.set("lowest", "`number`").set("lowest_value", 0.5).set("ranked_family", "lognormal")
    assert estimates(visitor, "meanlog", "sdlog") == lognormal_below(0.5)


def test_a_flag_can_mark_values_below_a_limit():
    visitor = table(lead=LEVELS.clip(0.5), censored=LEVELS <= 0.5).set("exact", "flagged").set("side", "smaller")
    assert estimates(visitor.set("ranked_family", "lognormal"), "meanlog", "sdlog") == lognormal_below(0.5)


@pytest.mark.parametrize(
    ("name", "levels", "seen"),
    [
        ("status", [1, 2], 2),
        ("survival_status", ["alive", "dead"], "dead"),
        ("os", ["Deceased", "Living"], "Deceased"),
        ("result", ["detected", "not detected"], "detected"),
        ("uncensored", [0, 1], 1),
        ("censored", [0, 1], 0),
        ("fate", ["censored", "died"], "died"),
        ("event", ["no", "yes"], "yes"),
    ],
)
def test_the_level_that_means_seen_is_guessed(name, levels, seen):
    assert hints.seen_level(name, levels) == seen


def test_truncation_and_a_filter_reach_the_fit():
    visitor = table(wait=5 + LEVELS, site=["a", "b", "c"] * 20).set("after", "`number`").set("after_value", 5.0)
    visitor.set("only0", "site").set("relation0", "is not").set("value0", "c").set("ranked_family", "exponential")
    assert estimates(visitor, "rate") == pytest.approx([1 / np.delete(LEVELS, np.s_[2::3]).mean()], rel=1e-3)
    assert "recorded only above 5, in rows where site is not c" in visitor.text
    assert "No rows are left" in visitor.set("only1", "wait").set("value1", 1e9).errors[0]


def test_pickers_do_not_start_on_a_row_number():
    visitor = table("regression", id=range(1, 61), y=LEVELS, x=LEVELS[::-1])
    assert (visitor.widget("response").value, visitor.widget("predictors").value) == ("y", ["x"])


@pytest.mark.parametrize("curve", gallery.CURVES)
def test_each_usual_curve_is_fitted_or_explained(curve):
    visitor = example("cars", "model").set("curve", curve)
    assert_sound(visitor)
    if not visitor.errors:
        assert "Taken as columns" in visitor.text
        assert len(visitor.set("model_view", "surface").charts) == 1


@pytest.mark.parametrize("step", ["column", "regression", "model"])
def test_each_question_gets_an_answer(step):
    visitor = example("trees", step)
    for question in visitor.choices("question")[1:]:
        visitor.set("question", question)
        if question == "typed":
            visitor.set("function", f"2 * {'sdlog' if step == 'column' else 'sigma'}")
        assert re.search(r"95% profile interval|95 times in 100", visitor.text) or "not known" in visitor.errors[0]


def test_a_parameter_is_renamed_to_keep_clear_of_a_column():
    text = gallery.model_text("saturation", "normal", "body mass", "top", ["body mass", "top"])
    assert text == "`body mass` ~ normal(mu = top0 * top / (half + top))"


def test_names_cannot_reach_latex_as_commands():
    name = r"\href{a}$%_b"
    latex = gallery.in_latex(parse_statement(f"y ~ normal(a * `{name}`)", ["y", name]))
    assert r"\text{href a b}" in latex and name not in latex


def test_only_fits_to_the_same_values_are_compared_and_only_nested_ones_tested():
    cars, shelf = DATASETS["cars"].load(), Shelf()
    shelf.add("line", mlecore.regress("dist ~ speed", cars))
    shelf.add("parabola", mlecore.regress("dist ~ speed + I(speed^2)", cars))
    shelf.add("power", mlecore.model("dist ~ normal(a * speed^b)", cars))
    shelf.add("logs", mlecore.regress("log(dist) ~ speed", cars))
    shelf.add("counts", mlecore.regress("dist ~ speed", cars, "poisson"))
    shelf.add("fewer", mlecore.regress("dist ~ speed", cars[1:]))
    assert [len(group) for group in shelf.groups()] == [3, 1, 1, 1]
    line, parabola = (np.polyfit(cars["speed"], cars["dist"], degree, full=True)[1][0] for degree in (1, 2))
    assert shelf.tests == {("line", "parabola"): pytest.approx(stats.chi2.sf(50 * np.log(line / parabola), 1))}
    shelf.remove("line")
    assert not shelf.tests


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("formula", ["`<b>y` ~ `<script>g`", "`<b>y` ~ x + `<script>g`", None])
@pytest.mark.parametrize("censoring", [None, Flagged("seen", "</svg><img>"), Clipped(0.5, None)])
def test_a_report_stands_alone_and_keeps_text_as_text(formula, censoring):
    levels = ["</svg><img>", "&amp;", "</svg><img>"] * 100
    frame = pd.DataFrame(
        {"<b>y": np.resize(LEVELS, 300), "<script>g": np.repeat(levels[:2], 150), "x": range(300), "seen": levels}
    )
    rows = Rows((Condition("x", "is at least", 0.0),), censoring)
    ready, keywords = rows.applied(frame, "<b>y")
    fit = (
        mlecore.regress(formula, ready, "lognormal", **keywords) if formula else mlecore.fit("lognormal", frame["<b>y"])
    )
    page = Tags(document(Result(fit, report(fit), ("<i>model",), "<b>y", rows, frame), "<a>.csv").decode())
    assert {tag for tag, _ in page.tags}.isdisjoint({"script", "img", "b", "i", "link"})
    assert all(found.get("href", "data:").startswith("data:") and "src" not in found for _, found in page.tags)
    assert all(words in page.text for words in ("<i>model", "<b>y", "<a>.csv", "A methods paragraph", "# Needs"))
    assert sum(tag == "polyline" or tag == "circle" for tag, _ in page.tags) > 5


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ((0.9642, 2.235), ["0.964", "2.235"]),
        ((-0.1338, 31.91), ["−0.13", "31.91"]),
        ((1.00012, 0.99995, 1.00029), ["1.000120", "0.999950", "1.000290"]),
        ((3.0, 9.0, np.inf), ["3", "9", "∞"]),
        ((0.0031, 41.2), ["0.0031", "41.2000"]),
    ],
)
def test_figures_in_one_cell_share_one_precision(values, texts):
    assert alike(*values) == texts


LUNG = pd.read_csv(ROOT / "tests/cases/tables/lung.csv")


@pytest.mark.parametrize("step", ["regression", "model"])
def test_a_status_column_is_asked_about_and_is_no_first_predictor(step):
    visitor = pasted(LUNG.assign(age=RNG.integers(40, 80, len(LUNG))).to_csv(index=False), step)
    assert "may mark values" in visitor.warnings[0]
    assert not visitor.set("exact", "flagged").errors and "right-censored where status is not 2" in visitor.text


@pytest.mark.parametrize(
    "columns",
    [
        {"income": LEVELS, "marital_status": ["married", "single"] * 30, "has_license": [0, 1, 1] * 20},
        {"temp_low": LEVELS, "temp_high": LEVELS + 3},
        {"price": LEVELS, "no_of_rooms": np.arange(60) % 9, "age": 20 + np.arange(60) // 4},
    ],
)
def test_ordinary_columns_raise_no_question(columns):
    visitor = table(**columns)
    assert not visitor.warnings and not visitor.app.info


def test_non_detects_may_stand_beside_written_limits():
    cells = [value if value > 0.5 else ("ND", "<0.5")[row % 2] for row, value in enumerate(LEVELS)]
    visitor = table(lead=cells).set("lowest", "`number`")
    assert "Enter the detection limit" in visitor.errors[0]
    visitor.set("lowest_value", 0.5).set("ranked_family", "lognormal")
    assert estimates(visitor, "meanlog", "sdlog") == lognormal_below(0.5)


def test_numbered_groups_are_groups_and_words_are_an_outcome():
    group = np.arange(60) % 3
    visitor = table(
        "model", y=LEVELS + group % 2, x=RNG.normal(size=60), g=group, fate=np.where(LEVELS > 1, "dead", "alive")
    )
    assert "start.C(g) = 2" in visitor.set("varied", "start").set("by", "g").text
    visitor.set("response", "fate").set("x", "x").set("model", "fate ~ binomial(p = share)")
    assert f"share {np.mean(LEVELS > 1):.4g}" in visitor.text
