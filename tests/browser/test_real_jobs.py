"""Researchers' jobs from upload to answer. The expected figures are R's; see tests/cases/README.md."""

import re

import pandas as pd
import pytest

from tests.harness import ROOT

TABLES = ROOT / "tests/cases/tables"


class Researcher:
    def __init__(self, tab, table, step):
        self.tab, self.page = tab, tab.open("your_data").page
        content = (
            (TABLES / f"{table}.csv").read_bytes() if isinstance(table, str) else table.to_csv(index=False).encode()
        )
        file = {"name": "table.csv", "mimeType": "text/csv", "buffer": content}
        self.page.locator("input[type=file]").set_input_files(file)
        self.page.get_by_role("button", name="Forget this table").wait_for()
        self.go(step)

    def go(self, name):
        self.tab.settle().click(name, "radio")
        return self

    def pick(self, label, option):
        box = self.page.get_by_role("combobox", name=re.compile(rf"(^|\. ){re.escape(label)}$")).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")
        self.tab.settle()
        return self

    def enter(self, label, text):
        box = self.page.get_by_label(label, exact=True).and_(self.page.locator("input"))
        box.fill(text)
        box.press("Enter")
        self.tab.settle()
        return self

    def unfold(self, title):
        self.page.locator("summary").filter(has_text=title).click()
        # A list that is opened while its fold is still moving closes again.
        self.page.wait_for_timeout(700)
        return self

    def press(self, name):
        self.tab.click(name)
        return self

    def formula(self, text):
        self.tab.toggle("Type the formula")
        return self.enter("Formula", text)

    @property
    def text(self):
        return " ".join(self.page.locator(".st-key-step").inner_text().replace("\u2060", "").split())

    def row(self, name):
        """The figures in the last table that has a row of this name."""
        row = self.page.get_by_role("row").filter(has=self.page.get_by_role("rowheader", name=name, exact=True)).last
        return figures(" ".join(row.get_by_role("cell").all_inner_texts()))

    def after(self, words):
        return figures(self.text.partition(words)[2])


def figures(text):
    return [float(found) for found in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", text.replace("−", "-"))]


def near(*values):
    return pytest.approx(list(values), rel=2e-3)


def test_fans_that_are_still_running(tab):
    fans = Researcher(tab, "fans", "One column")
    assert "“status” may mark values that were cut short" in fans.text
    fans.pick("Was every value seen exactly?", "No: a column says which").pick("Family", "Weibull")
    assert [fans.row("shape")[0], fans.row("scale")[0]] == near(1.05845, 26296.8)
    assert "right-censored where status is not 1" in fans.text and "Kaplan–Meier" in tab.chart().text_content()
    assert fans.unfold("Ask the fit").pick("Question", "The median").after("The median of hours:")[:1] == near(18600.2)


def test_lung_cancer_survival_by_sex_and_a_table_of_fits(tab):
    lung = Researcher(tab, "lung", "Regression").formula("time ~ sex")
    lung.pick("Was every value seen exactly?", "No: a column says which")
    estimate, se, _, _, p, *_ = lung.row("sex = male")
    assert [estimate, se, p] == near(-0.395578, 0.127649, 0.001942)
    lung.press("Keep this fit").enter("Formula", "time ~ 1").press("Keep this fit")
    lung.pick("Was every value seen exactly?", "Yes").press("Keep this fit").go("Compare fits")
    assert "Only those in one table can be compared" in lung.text
    assert [lung.row("Fit 1")[-3], lung.row("Fit 2")[-3], *lung.row("Fit 2 within Fit 1")] == near(
        2303.30, 2311.70, 0.00126
    )
    assert "Fit 3 within" not in lung.text and "within Fit 3" not in lung.text


def test_one_column_s_fit_between_groups(tab):
    lung = Researcher(tab, "lung", "One column").pick("Was every value seen exactly?", "No: a column says which")
    lung.pick("Family", "Weibull").unfold("Compare groups").pick("Fit each group of", "sex")
    assert lung.after("for them all: p")[0] == round(0.001147, 5)  # A p-value is shown to three figures.


def test_contaminants_with_non_detects(tab):
    fish = Researcher(tab, "smoked_fish", "One column")
    fish.pick("Was every value seen exactly?", "No: ranges, in two columns").pick("Family", "Lognormal")
    assert [fish.row("meanlog")[0], fish.row("sdlog")[0], fish.after("Log-likelihood −")[0]] == near(
        -3.628, 3.5447, 90.652
    )
    assert "103 values" in fish.text and "left out for a missing" not in fish.text


def test_an_enzyme_curve_with_its_report(tab):
    enzyme = Researcher(tab, "enzyme", "Your model").pick("Response", "rate")
    enzyme.pick("Start from", "Saturation (Michaelis–Menten)").unfold("Rows, censoring")
    enzyme.pick("Use only rows where", "state").pick("Value", "treated")
    assert [enzyme.row("top")[0], enzyme.row("half")[0]] == near(212.6836, 0.0641211)
    assert tab.page.locator(".katex").count() and not tab.page.locator(".katex-error").count()
    enzyme.unfold("Ask the fit").pick("Question", "The mean").enter("conc", "0.5")
    assert enzyme.after("where conc is 0.5:")[:1] == near(212.6836 * 0.5 / 0.5641211)
    with tab.page.expect_download() as download:
        tab.page.get_by_role("button", name="Report").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert all(part in report for part in ("in rows where state is treated", "<svg", "where conc is 0.5", "optimize"))

    enzyme.go("Likelihood")
    assert "not refitted: sigma" in enzyme.text
    assert tab.drag((0.5, 0.5), (0.7, 0.3)).figure("log_likelihood") < -44.64
    assert tab.press("Jump to the maximum").figure("log_likelihood") == pytest.approx(-44.6355, abs=1e-3)


def test_a_predator_s_functional_response(tab):
    frogs = Researcher(tab, "tadpoles", "Your model").pick("Response", "Killed")
    frogs.pick("Start from", "Share of prey eaten (Holling II)")
    assert [frogs.row("attack")[0], *frogs.row("handling")[2:]] == near(0.525893, 0.0069881, 0.0263845)
    assert "out of Initial" in frogs.text


def test_the_median_age_at_menarche(tab):
    girls = Researcher(tab, "menarche", "Regression").formula("Menarche ~ Age")
    girls.pick("Family", "Binomial (logit)").pick("Trials", "Total").unfold("Ask the fit")
    median, _, low, high, *_ = girls.pick("Question", "The Age at which the chance is…").after("chance is 50%:")
    assert [median, (high - low) / 2 / 1.96] == pytest.approx([13.00662, 0.03867], abs=1e-3)


def test_a_100_year_flood(tab):
    sea = Researcher(tab, "sea_level", "One column").pick("Family", "GEV (not ranked)")
    sea.unfold("Ask the fit").pick("Question", "The level passed 1 time in N")
    assert sea.after("1 time in 100:")[:1] == near(4.68844)


def test_two_kinds_of_eruption(tab):
    geyser = Researcher(tab, "geyser", "One column")
    assert re.search(r"the [\w ]*mixture has the lowest", geyser.text)
    assert "warning" in geyser.pick("Family", "Uniform").page.locator(".st-key-verdict").inner_text()


def test_insurance_losses_have_a_heavier_tail(tab):
    losses = Researcher(tab, "losses", "One column")
    assert "lognormal has the lowest" not in losses.text
    assert re.search(r"expects [\d.e-]+ values? above", losses.pick("Family", "Lognormal").text)


def test_articles_have_extra_zeros(tab):
    articles = Researcher(tab, "articles", "Regression").formula("art ~ ment")
    assert "There are 275 zeros" in articles.text
    articles.press("Fit a zero-inflated Poisson")
    assert [articles.row("ment")[0], articles.row("zero")[0]] == near(0.02153485, 0.168036)


def test_repeated_weighings_of_chicks(tab):
    chicks = Researcher(tab, "chicks", "Regression").formula("weight ~ Time + Diet")
    assert "Rows share values of “Chick”" in chicks.text and "take every row to be independent" in chicks.text
    _, se, _, _, p = chicks.pick("Are the rows independent?", "No: alike within Chick").row("Diet = B")
    assert [se, p] == pytest.approx([10.906866, 0.1382891], rel=5e-3)


def test_ships_that_never_sailed(tab):
    ships = Researcher(tab, "ships", "Regression").formula("incidents ~ type").pick("Offset: the log of", "service")
    assert "service is 0 or less in 6 rows" in ships.text
    assert ships.press("Leave out those rows").row("type = B")[:2] == near(-0.883695, 0.166620)
    assert "with offset log(service), in rows where service is above 0" in ships.text


@pytest.mark.parametrize("words", [("alive", "dead"), ("nein", "ja")])
def test_an_outcome_in_words(tab, words):
    lung = pd.read_csv(TABLES / "lung.csv")
    table = pd.DataFrame({"outcome": [words[status - 1] for status in lung["status"]], "sex": lung["sex"]})
    patients = Researcher(tab, table, "Regression")
    assert patients.row("sex = male")[:2] == near(1.101028, 0.305426)
    assert patients.pick("Counts as success", words[0]).row("sex = male")[:1] == near(-1.101028)
    assert f"odds of outcome = {words[0]}" in patients.text
