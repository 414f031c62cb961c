"""Lesson 5: regression for counts and for yes-or-no outcomes."""

import math
from itertools import pairwise

import streamlit as st

import mlecore
from mlecore import export
from mlecore.charts import counts as charts
from mlecore.charts.regression import pair_view, regression_view
from mlecore.formatting import counted, fixed, from_log, number, p_value
from mlecore.inference.fit import Fit
from mlecore.inference.meaning import ratio_text
from mlecore.inference.report import report
from mlecore.lessons import counts
from mlecore.tables.datasets import DATASETS
from mlecore.ui import controls, pickers
from mlecore.ui.display import plain, say, show, table, task, tex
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


def factor_per_unit(fit: Fit) -> str:
    """exp(β̂), with enough digits to tell it from 1 when a unit of x is small."""
    slope = fit.params.iloc[1]
    return ratio_text(math.exp(slope)) if abs(slope) < 1 else from_log(slope, 4)


@lesson.step("poisson", "Counts")
def poisson() -> None:
    with controls.row():
        data = pickers.scatter(COUNTS)
        on_link_scale = controls.toggle("link", "Link scale")
    fit = offered(data.fit("poisson"))
    say(
        "Counts cannot be negative, and tend to spread out as they grow. So swap the normal distribution for a "
        "Poisson, and make the *log* of its mean a straight line. That log is called the [[link function]]."
    )
    show(regression_view(fit, data.x, data.y, on_link_scale))
    task(
        "Fit the curve, and watch the sideways bars spread as the mean grows. Then switch to the link scale.",
        f"The maximum log-likelihood is {fixed(fit.loglik, 5)}. On the link scale the curve is a straight line. So "
        f"each extra unit of {plain(data.x)} *multiplies* the expected count, by exp(β̂) = {factor_per_unit(fit)}: "
        "the rate ratio.",
    )
    st.latex(r"y_i \sim \text{Poisson}(\lambda_i) \qquad \log \lambda_i = \alpha + \beta x_i")
    report_table(report(fit), names=COEFFICIENTS)


@lesson.step("equations", "The equations")
def equations() -> None:
    with controls.row():
        data = pickers.scatter(COUNTS)
    fit = offered(data.fit("poisson"))
    say(
        "Put the line into the Poisson formula, add up the logs, and set both [[scores|score]] to zero. Each equation "
        "says that an expected total must match the observed one."
    )
    show(charts.score_balance(fit))
    task(
        "Make the first pair of bars match. How many guesses can do that? Now match both pairs at once.",
        "Endless guesses match the first pair: every β has an α that does. Only the maximum matches both. In general "
        "no formula solves these equations, so software searches for the answer, as the next lesson shows.",
    )
    observed, _ = counts.score_equations(fit)
    st.latex(
        r"\begin{aligned} \log L &= \textstyle\sum_i "
        r"\left[ y_i (\alpha + \beta x_i) - e^{\alpha + \beta x_i} - \log y_i! \right] \\"
        r"\partial \log L / \partial \alpha &= \textstyle\sum_i (y_i - \lambda_i) = "
        rf"{tex(observed[0], 9)} - \sum_i \lambda_i = 0 \\"
        r"\partial \log L / \partial \beta &= \textstyle\sum_i x_i (y_i - \lambda_i) = "
        rf"{tex(observed[1], 9)} - \sum_i x_i \lambda_i = 0"
        r"\end{aligned}"
    )


@lesson.step("logistic", "Yes or no")
def logistic() -> None:
    with controls.row():
        data = pickers.scatter(("challenger", "beetles"))
        on_link_scale = controls.toggle("link", "Link scale")
    fit = offered(data.fit("binomial"))
    say(
        "For successes and failures the distribution is binomial. Its p must stay between 0 and 1, so the straight "
        "line is for the log of the odds p ÷ (1 − p), or logit. This is logistic regression."
    )
    show(regression_view(fit, data.x, f"share {data.y}" if data.trials else data.y, on_link_scale))
    task(
        "Follow the ridge in both directions. What stays put, and what changes?",
        "The curve keeps about the same height at one place among the data, while it gets steeper or flatter. At the "
        f"maximum, {fixed(fit.loglik)}, each extra unit of {plain(data.x)} multiplies the odds by "
        f"{factor_per_unit(fit)}.",
    )
    st.latex(r"y_i \sim \text{Binomial}(N_i,\ p_i) \qquad \log \frac{p_i}{1 - p_i} = \alpha + \beta x_i")
    report_table(report(fit), names=COEFFICIENTS)


@lesson.step("separation", "No maximum")
def separation() -> None:
    data = pickers.Scatter.of(SEPARATED)
    say(
        "In these made-up data every failure is to the left of every success. That is called [[separation]]. No "
        "probability can pass 1, so the log-likelihood has a ceiling of 0. Can you reach it?"
    )
    show(charts.separated_view(data.frame["x"], data.frame["y"]))
    task(
        "Put the curve’s rise in the gap, then keep raising the slope. Type 20, and then 100.",
        "Every steeper curve does a little better, even after the read-out has rounded to 0. The ridge climbs for ever "
        "and has no top, so there is no estimate. Software that stops anyway reports a huge slope with a huger "
        "standard error.",
    )
    try:
        data.fit("binomial")
    except mlecore.NoMaximumError as refusal:
        say(f"Asked to fit these data, this app answers: “{plain(refusal)}”")


@lesson.step("log_link", "Log link or log y?")
def log_link() -> None:
    with controls.row():
        data = pickers.scatter(("seedlings", "crabs"), own=False)
    fit = offered(data.fit("poisson"))
    y = data.frame[data.y]
    say(
        "Why not take logs of the counts and use least squares? These data have "
        f"{counted(int((y == 0).sum()), 'zero')}, and log 0 does not exist, so you would first have to add some "
        "constant c."
    )
    show(charts.log_link_or_log_y(fit, data.x, data.y))
    task(
        f"Drag c from 1 down to 0.001. Compare each fitted total with the observed total, {y.sum():,}.",
        "The slope depends on a c that you made up, and the fitted counts come out too low, because the mean of logs "
        "is below the log of the mean. A log link takes the log of the *mean*, which is above 0 even where a count is "
        "0. It needs no c, and its fitted total is exact.",
    )


@lesson.step("overdispersion", "Overdispersion")
def overdispersion() -> None:
    with controls.row():
        truth = counts.OverdispersedCounts()
        simulated = (
            controls.choice("counts", "Data", {"simulated": "Simulated, truth known", "crabs": DATASETS["crabs"].title})
            == "simulated"
        )
        data = pickers.Scatter(truth.draw(seed=1), "x", "count") if simulated else pickers.bundled_scatter("crabs")
        chosen = controls.segments("family", "Model", COUNT_FAMILIES)
    fits = {family: data.fit(family) for family in COUNT_FAMILIES}
    say(
        "A Poisson’s variance must equal its mean. Counts often vary more than that, which is [[overdispersion]]. The "
        "negative binomial has one more parameter, its size, to take up the extra."
    )
    show(regression_view(offered(fits[chosen]), data.x, data.y))
    table(
        f"The slope under each model{f', whose true value is {truth.slope:g}' if simulated else ''}",
        ["Model", "Slope", "Standard error", *["Its real spread over samples"] * simulated, "Log-likelihood", "AIC"],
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
    narrow, wide = fits.values()
    task(
        "Jump to the maximum under each model. Do the sideways bars reach the points? Compare the standard errors.",
        "Many points lie where the Poisson bars are nearly empty. That model takes the counts to be more informative "
        "than they are, so its [[standard error]] is too small. The negative binomial’s is "
        f"{number(wide.se.iloc[1] / narrow.se.iloc[1], 2)} times as "
        f"large{', and close to the real spread' * simulated}. It also wins by [[AIC]] and by a [[likelihood ratio "
        f"test]] (p {p_value(mlecore.lr_test(narrow, wide).pvalue, sign=True)}), which the next step explains.",
    )


@lesson.step("predictors", "More predictors")
def predictors() -> None:
    plots = DATASETS["seedlings"].load()
    terms = [
        "nitrate",
        *controls.several("add", "Add to nitrate", {"moisture": "moisture", "shade": "shade"}, ["moisture", "shade"]),
    ]
    say(
        "With k predictors there are k + 1 coefficients, and k + 1 equations of the same kind as before. An added "
        "predictor can never lower the maximum, so the question is whether it raises it by more than chance would."
    )
    fits = [
        mlecore.regress("count ~ " + " + ".join(["1", *terms[:k]]), plots, "poisson") for k in range(len(terms) + 1)
    ]
    full, best = offered(fits[-1]), min(fit.aic for fit in fits)
    tests = [mlecore.lr_test(*pair) for pair in pairwise(fits)]
    table(
        "Seedling counts, with one predictor added at a time",
        ["Model", "Coefficients", "Log-likelihood", "AIC", "Above the best", "2 × gain", "p"],
        [
            (name, len(fit.params), fixed(fit.loglik, 2), fixed(fit.aic, 2), fixed(fit.aic - best, 2), *test)
            for name, fit, test in zip(
                ["intercept only", *(f"+ {term}" for term in terms)],
                fits,
                [("", ""), *((fixed(test.statistic, 2), p_value(test.pvalue)) for test in tests)],
                strict=True,
            )
        ],
    )
    sides = [
        (name, fixed(a, 2), fixed(b, 2))
        for name, a, b in zip(full.params.index, *counts.score_equations(full), strict=True)
    ]
    table(f"The largest model’s {len(sides)} equations, all met at its maximum", ["Column x", "Σ x·y", "Σ x·λ̂"], sides)
    say("Here is the surface for the last two coefficients, with any others moving along their ridge.")
    show(pair_view(full, list(full.params.index[-2:])))
    task(
        "These counts were simulated, and one of moisture and shade has no effect at all. Which one?",
        "Shade. A useless predictor still gains about 0.5 on average. [[AIC]] falls, which is better, only if a "
        "coefficient gains more than 1. The [[likelihood ratio test]] compares twice the gain with a χ² distribution, "
        "and [[p|p-value]] is the chance that a useless predictor gains at least that much. Both need the same "
        "response and the same rows.",
    )


lesson.recap(
    "A generalised linear model is a distribution, a [[link function]] and a straight line. Its log-likelihood is "
    "still a sum of terms.",
    "Poisson slopes are logs of rate ratios, and logistic slopes are logs of odds ratios.",
    "A log link models the log of the mean, not the mean of the logs, so zeros are no trouble.",
    "With [[separation]] there is no maximum. With [[overdispersion]] there is one, but Poisson standard errors are "
    "too small.",
    "Compare models of the same response and rows by [[AIC]], or by a [[likelihood ratio test]] when one is a special "
    "case of the other.",
)
lesson.run()
