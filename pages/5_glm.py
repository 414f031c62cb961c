"""Lesson 5: regression for counts and for yes-or-no outcomes."""

import math
from itertools import pairwise

import streamlit as st

import mlecore
from mlecore import export
from mlecore.charts.regression import pair_view, regression_view
from mlecore.formatting import counted, fixed, from_log, number, p_value, ratio_text
from mlecore.inference.fit import Fit
from mlecore.lessons.glm import charts, counts
from mlecore.reports.report import report
from mlecore.tables.datasets import DATASETS
from mlecore.ui import controls, pickers
from mlecore.ui.charts import show
from mlecore.ui.display import answer, mathematics, plain, table, tex
from mlecore.ui.lesson import Lesson
from mlecore.ui.results import report_table

lesson = Lesson("glm")

COUNTS = ("seedlings", "crabs", "garden")
COEFFICIENTS = ("intercept α", "slope β")
SEPARATED = ((-4, 0), (-3, 0), (-2.5, 0), (-1.5, 0), (-1, 0), (1, 1), (2, 1), (2.5, 1), (3, 1), (4, 1))
COUNT_FAMILIES = {"poisson": "Poisson", "negative_binomial": "Negative binomial"}


def offered(fit: Fit) -> Fit:
    lesson.code(lambda: export.scripts(fit))
    return fit


def pick_counts() -> tuple[pickers.Scatter, Fit]:
    with lesson.choices():
        data = pickers.scatter(COUNTS)
    return data, offered(data.fit("poisson"))


def factor_per_unit(fit: Fit) -> str:
    """exp(β̂), with enough digits to tell it from 1 when a unit of x is small."""
    slope = fit.params.iloc[1]
    return ratio_text(math.exp(slope)) if abs(slope) < 1 else from_log(slope, 4)


@lesson.step("poisson", "Counts")
def poisson() -> None:
    data, fit = pick_counts()
    lesson.brief(
        "In 40 imaginary plots, you count the seedlings and measure the soil’s nitrate, in mg/kg. "
        * (data.source == "seedlings")
        + "A straight line could predict negative counts. So swap the bell for a [[Poisson distribution]], drawn here "
        "as sideways bars, and make the *log* of its mean a straight line, with intercept α and slope β. That log is "
        "called the [[link function]].",
        "Fit the curve by its two dots, and commit. Then tick “Link scale” to see the same curve on a scale of logs.",
    )
    show(regression_view(fit, data.x, data.y, link_switch=True, discovery=True))
    answer(
        f"On the link scale the curve is a straight line. Adding to a log multiplies the number, so each extra unit of "
        f"{plain(data.x)} *multiplies* the mean count, here by {factor_per_unit(fit)}, the *rate ratio*. To get it, "
        f"put the best β, {number(fit.theta[1])}, into a calculator’s eˣ key, which undoes a log. (That e is the "
        f"number 2.718…, and not the e of e-notation.) The highest log-likelihood is {fixed(fit.loglik, 5)}. This is a "
        "*generalised linear model*: a distribution, a link and a line."
    )
    with mathematics():
        st.latex(r"y_i \sim \text{Poisson}(\lambda_i) \qquad \allowbreak \log \lambda_i = \alpha + \beta x_i")
        st.markdown("The rate ratio is e to the power β. The next lesson explains the other columns.")
        report_table(report(fit), names=COEFFICIENTS)


@lesson.step("logistic", "Yes or no")
def logistic() -> None:
    with lesson.choices():
        data = pickers.with_trials(pickers.scatter(("challenger", "beetles"), scope="outcomes"))
    fit = offered(data.fit("binomial"))
    lesson.brief(
        "On 23 shuttle flights, was a rubber seal damaged (1) or not (0)? Temperatures are in °F. "
        * (data.source == "challenger")
        + "The curve is now a probability p, which must stay between 0 and 1. So the straight line is for the log of "
        "the [[odds]], p ÷ (1 − p), called the logit. This is *logistic regression*."
        + " The sideways bars show the chances of a 0 and of a 1."
        * (not data.trials),
        "Fit the curve by its two dots, and commit. Which way do the odds go?",
    )
    show(regression_view(fit, data.x, f"share {data.y}" if data.trials else data.y, link_switch=True, discovery=True))
    answer(
        f"At the maximum, {fixed(fit.loglik)}, each extra unit of {plain(data.x)} multiplies the odds by "
        f"{factor_per_unit(fit)}, so they {'rise' if fit.theta[1] > 0 else 'fall'}. "
        + "The hill is a thin ridge because these temperatures are far from 0. In 1986 such seals failed and the "
        "shuttle Challenger was lost. It was launched at 36 °F, far colder than any of these flights."
        * (data.source == "challenger")
    )
    with mathematics():
        st.markdown("The binomial distribution counts the successes in N tries. For a single yes or no, N is 1.")
        st.latex(
            r"y_i \sim \text{Binomial}(N_i,\ p_i) \qquad \allowbreak \log \frac{p_i}{1 - p_i} = \alpha + \beta x_i"
        )
        report_table(report(fit), names=COEFFICIENTS)


@lesson.step("predictors", "More predictors")
def predictors() -> None:
    plots = DATASETS["seedlings"].load()
    lesson.brief(
        "Back in the field, moisture and shade might matter too. Each such *predictor* gets a slope of its own, and "
        "“shade = yes” counts as 1 in a shaded plot and 0 elsewhere. An added predictor can never lower the maximum, "
        "so [[AIC]] charges for it: twice the number of parameters, minus twice the log-likelihood. Lower is better. "
        "The map’s axes are the last two parameters, not the data.",
        "One of moisture and shade has no effect on these imaginary plots. Switch each off and on. Which is it?",
    )
    added = controls.several("add", "Add to nitrate", {"moisture": "moisture", "shade": "shade"}, ["moisture", "shade"])
    terms, (scores, hill) = ["nitrate", *added], st.columns([2, 3])
    fits = [
        mlecore.regress("count ~ " + " + ".join(["1", *terms[:k]]), plots, "poisson") for k in range(len(terms) + 1)
    ]
    full, names = offered(fits[-1]), ["intercept only", *(f"+ {term}" for term in terms)]
    with hill:
        show(pair_view(full, list(full.params.index[-2:])))
    with scores:
        table(
            "Seedling counts, with one predictor added at a time",
            ["Model", "Parameters", "Log-likelihood", "AIC"],
            [(name, len(f.params), fixed(f.loglik, 2), fixed(f.aic, 2)) for name, f in zip(names, fits, strict=True)],
        )
    answer(
        "Shade. A useless predictor still raises the log-likelihood, by about 0.5 on average, and AIC falls only if it "
        "gains more than 1. AIC compares only models of the same counts in the same rows."
    )
    with mathematics():
        st.markdown(
            "The likelihood ratio test, in the next lesson, turns twice each gain into p: the chance that a useless "
            "predictor would gain as much. Each parameter has one equation, which sets a fitted total to an observed "
            "one."
        )
        tests = [mlecore.lr_test(*pair) for pair in pairwise(fits)]
        rows = [(name, fixed(t.statistic, 2), p_value(t.pvalue)) for name, t in zip(names[1:], tests, strict=True)]
        table("Each model against the one before", ["Model", "2 × gain", "p"], rows)
        sides = [
            (full.model.label(name), fixed(a, 2), fixed(b, 2))
            for name, a, b in zip(full.params.index, *counts.score_equations(full), strict=True)
        ]
        table(f"The largest model’s {len(sides)} equations, at its maximum", ["Column x", "Σ x·y", "Σ x·λ̂"], sides)


@lesson.step("overdispersion", "Too much scatter")
def overdispersion() -> None:
    truth = counts.OverdispersedCounts()
    with lesson.choices():
        sources = {"simulated": "Simulated, truth known", "crabs": DATASETS["crabs"].title}
        simulated = controls.choice("counts", "Data", sources) == "simulated"
        data = pickers.Scatter(truth.draw(seed=1), "x", "count") if simulated else pickers.bundled_scatter("crabs")
    lesson.brief(
        ("These counts are made up. " if simulated else "These are the males around each female crab. ")
        + "A Poisson’s mean fixes its scatter: its [[variance]] equals its mean. Real counts often scatter more, which "
        "is [[overdispersion]]. The *negative binomial* distribution has one more parameter, k, to take up the extra.",
        "Jump to the maximum under each model. Do the sideways bars spread as far up and down as the points do?",
    )
    chosen = controls.segments("family", "Model", COUNT_FAMILIES, hide_label=True)
    fits = {family: data.fit(family) for family in COUNT_FAMILIES}
    show(regression_view(offered(fits[chosen]), data.x, data.y))
    narrow, wide = fits.values()
    answer(
        "Many points lie where the Poisson bars are nearly empty. That model takes the counts to be more informative "
        "than they are, so it is too sure of its slope. The table shows this as a [[standard error]]: how much the "
        "estimate would vary between samples. The negative binomial’s is "
        f"{number(wide.se.iloc[1] / narrow.se.iloc[1], 2)} times as large"
        f"{', and close to the real spread' * simulated}. It also wins by [[AIC]]."
    )
    table(
        f"The slope{f' (truly {truth.slope:g})' * simulated} and its standard error: how much it should vary between "
        "samples",
        ["Model", "Slope", "Standard error", *["Its real spread in repeats"] * simulated, "Log-likelihood", "AIC"],
        [
            (
                COUNT_FAMILIES[family],
                number(fit.params.iloc[1]),
                number(fit.se.iloc[1], 3),
                *[f"≈ {number(truth.spread_of_slope(family), 2)}"] * simulated,
                fixed(fit.loglik, 1),
                fixed(fit.aic, 1),
            )
            for family, fit in fits.items()
        ],
    )


def verdict() -> str:
    fit = mlecore.regress("count ~ nitrate + moisture", DATASETS["seedlings"].load(), "poisson")
    return (
        "**Does richer soil grow more seedlings?** In these imaginary plots, yes. At the same moisture, 10 mg/kg more "
        f"nitrate goes with about {math.exp(10 * fit.params['nitrate']):.1f} times as many."
    )


lesson.recap(
    verdict,
    "A generalised linear model is a distribution, a [[link function]] and a straight line. Its log-likelihood is "
    "still a sum of terms.",
    "Each extra unit of x multiplies a Poisson mean, or the logistic [[odds]], by e to the power of the slope.",
    "Compare models of the same data by [[AIC]].",
    "With [[overdispersion]], a Poisson model is too sure of itself.",
)


@lesson.step("equations", "The equations", further=True)
def equations() -> None:
    _, fit = pick_counts()
    lesson.brief(
        "At the top of a Poisson regression’s hill, the slope, or [[score]], is 0 in both directions. Each of those "
        "two equations says that a total which the curve expects must match the observed one. Σ means “add up”.",
        "Make the first pair of bars match. How many guesses can do that? Now match both pairs at once.",
    )
    show(charts.score_balance(fit))
    answer(
        "Endless guesses match the first pair: every β has an α that does. Only the maximum matches both. In general "
        "no formula solves these equations, so software searches for the answer, as the lesson on optimisers shows."
    )
    observed, _ = counts.score_equations(fit)
    with mathematics():
        st.latex(
            r"\begin{aligned} \log L &= \textstyle\sum_i "
            r"\left[ y_i (\alpha + \beta x_i) - e^{\alpha + \beta x_i} - \log y_i! \right] \\"
            r"\partial \log L / \partial \alpha &= \textstyle\sum_i (y_i - \lambda_i) = "
            rf"{tex(observed[0], 9)} - \sum_i \lambda_i = 0 \\"
            r"\partial \log L / \partial \beta &= \textstyle\sum_i x_i (y_i - \lambda_i) = "
            rf"{tex(observed[1], 9)} - \sum_i x_i \lambda_i = 0"
            r"\end{aligned}"
        )


@lesson.step("separation", "No maximum", further=True)
def separation() -> None:
    data = pickers.Scatter.of(SEPARATED)
    lesson.brief(
        "In these made-up data every failure is to the left of every success. That is called [[separation]]. No "
        "probability can pass 1, so the log-likelihood has a ceiling of 0. Can you reach it?",
        "Put the curve’s rise in the gap, then keep raising the slope. Type 20, and then 100.",
    )
    show(charts.separated_view(data.frame["x"], data.frame["y"]))
    try:
        data.fit("binomial")
    except mlecore.NoMaximumError as refusal:
        answer(
            "Every steeper curve does a little better, even after the read-out has rounded to 0. The ridge climbs for "
            "ever and has no top, so there is no estimate. Software that stops anyway reports a huge slope with a "
            f"huger standard error. This app answers: “{plain(refusal)}”"
        )


@lesson.step("log_link", "Log link or log y?", further=True)
def log_link() -> None:
    with lesson.choices():
        data = pickers.scatter(("seedlings", "crabs"), own=False, scope="zeros")
    fit = offered(data.fit("poisson"))
    y = data.frame[data.y]
    lesson.brief(
        "Why not take logs of the counts and use [[least squares]]? These data have "
        f"{counted(int((y == 0).sum()), 'zero')}, and log 0 does not exist, so you would first have to add some "
        "constant c.",
        f"Drag c from 1 down to 0.001. Compare each fitted total with the observed total, {y.sum():,}.",
    )
    show(charts.log_link_or_log_y(fit, data.x, data.y))
    answer(
        "The slope depends on a c that you made up, and the fitted counts come out too low, because the mean of logs "
        "is below the log of the mean. A log link takes the log of the *mean*, which is above 0 even where a count is "
        "0. It needs no c, and its fitted total is exact."
    )


lesson.run()
