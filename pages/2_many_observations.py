"""Lesson 2: from a product of probabilities to the peak of its logarithm."""

import math

import numpy as np
import streamlit as st

import mlecore
from mlecore import export
from mlecore.charts import landscape
from mlecore.charts.samples import sample_view
from mlecore.charts.tangent import tangent_view
from mlecore.charts.windows import Window, windows
from mlecore.families import FAMILIES
from mlecore.formatting import counted, estimate, fixed, from_log, listed, number
from mlecore.inference.fit import Fit
from mlecore.lessons.many_observations import by_hand, charts
from mlecore.lessons.many_observations.by_hand import poisson_constant
from mlecore.lessons.many_observations.charts import without_constant
from mlecore.lessons.many_observations.surveys import SURVEYS, repeated_surveys
from mlecore.lessons.stories import THREE_PLOTS, plausible
from mlecore.ui import controls, pickers
from mlecore.ui.charts import show
from mlecore.ui.display import answer, mathematics, plain, table, tex
from mlecore.ui.lesson import Lesson
from mlecore.ui.results import estimates

lesson = Lesson("many_observations")

EXAMPLES = ("horse_kicks", "discoveries", "normal_sample", "newcomb", "rivers", "aircondit", "swiss")
SOURCES = ("counts", "plots", "three", "lab", *EXAMPLES)


def pick_sample(default: str = "counts") -> tuple[pickers.Sample, Fit]:
    with lesson.choices():
        sample = pickers.sample(SOURCES, default=default)
    fit = sample.fit()
    lesson.code(lambda: export.scripts(fit))
    return sample, fit


def first_only(sample: pickers.Sample) -> str:
    """A sentence for the steps that draw one parameter."""
    first, *others = (parameter.symbol for parameter in sample.family.parameters)
    return f" Here only {first} varies, with {listed(others)} held at the best fit." if others else ""


def each(sample: pickers.Sample) -> str:
    return "plot" if sample.source in ("counts", "plots") else "value"


def caveats(fit: Fit) -> str:
    """The notes on a fit, but for those on its uncertainty, which later lessons explain."""
    return plain(" ".join(note for note in fit.notes if "standard error" not in note and "interval" not in note))


@lesson.step("multiply", "Multiply")
def multiply() -> None:
    lesson.brief(
        f"You count two more plots, far apart, and now have 3, 2 and 5. Imagine {SURVEYS:,} surveys of three plots "
        "each, one dot for each survey. Some find 3 in their first plot. A share of *those* find 2 in their second, "
        "and a share of those find 5 in their third. Each share is the Poisson probability of that count, and is shown "
        "in the multiplication above its dots.",
        "Change λ. How many surveys can you keep lit to the end?",
    )
    show(repeated_surveys(FAMILIES["poisson"], Window(0, 9), 2.0, THREE_PLOTS, pickers.fresh_luck("Survey again")))
    fit = mlecore.fit("poisson", THREE_PLOTS)
    answer(
        f"At the best λ, a little above 3, only {SURVEYS * math.exp(fit.loglik):.0f} on average. Luck adds or removes "
        "a few. A share of a share is a product, so **the probability of all three counts is their probabilities "
        "multiplied**. That holds when the plots are [[independent]]: given λ, one count tells you nothing about the "
        "next."
    )
    lesson.code(lambda: export.scripts(fit))


@lesson.step("product", "Score them all")
def product() -> None:
    sample, fit = pick_sample()
    measure = "probability" if sample.family.discrete else "density"
    lesson.brief(
        f"Your guess gives each {each(sample)} a {measure}. Multiply them all, and you have the [[likelihood]] of the "
        "whole [[sample]]. It can get very small, and is then written in [[e-notation]]: 2.5e-5 means 0.000025.",
        f"Uncover the likelihood, then commit to the best guess. Is it the best guess for every {each(sample)}?",
    )
    show(charts.product_table(fit, sample.start, sample.label))
    answer(
        f"The product is highest, {from_log(fit.loglik, 4)}, at {estimates(fit)}. "
        + f"It is a compromise: a guess that suits one {each(sample)} better usually suits another worse, and one tiny "
        "number sinks the whole product. " * bool(np.ptp(sample.y)) + caveats(fit)
    )
    with mathematics():
        st.markdown(f"With L for the likelihood and f for each {measure}, and n observations:")
        st.latex(r"L = f(y_1) \times f(y_2) \times \dots \times f(y_n)")


@lesson.step("grid", "Try a grid")
def grid() -> None:
    sample, fit = pick_sample()
    hill = landscape.of_sample(fit).along(0)
    (window,) = windows(hill)
    symbol, usual = hill.parameters[0].symbol, by_hand.usual_step(window)
    lesson.brief(
        "A computer cannot drag. The plainest thing that it can do is to try evenly spaced guesses, a grid of them, "
        f"and keep the one with the highest likelihood.{first_only(sample)}",
        "Make the grid’s step ten times smaller. Does the winner change? Will it ever stop changing?",
    )
    with controls.row():
        step = controls.number("step_size", "Grid step", usual, scope=repr(usual), step=usual / 10)
    tried = by_hand.grid_search(hill, window, step)
    show(charts.grid_view(hill, window, tried))
    ranked = [(fixed(tried.values[i], tried.decimals), tried.loglik[i]) for i in tried.best(5)]
    answer(
        f"At a step of {number(step)} the winner is {symbol} = {ranked[0][0]}, and the true peak is at "
        f"{number(hill.peak[0], 10)}. A grid is exact only if it happens to land on the peak, and each extra digit "
        f"costs ten times the work. {caveats(fit)}"
    )
    table(
        f"The best of {counted(len(tried.values), 'guess', 'guesses')} tried",
        [symbol, "Likelihood"],
        [(value, from_log(loglik, 6)) for value, loglik in ranked],
    )
    with mathematics():
        st.markdown("Books often list the logarithm of each likelihood, which the step “Take logs” explains.")
        table("The same guesses", [symbol, "Log-likelihood"], [(value, fixed(loglik, 6)) for value, loglik in ranked])


@lesson.step("narrowing", "Add plots")
def narrowing() -> None:
    sample, fit = pick_sample("plots")
    do = f"Add the {each(sample)}s one by one, up to {min(fit.n, charts.MOST_ADDED)}. Watch the peak and the width."
    lesson.brief(
        f"Each new {each(sample)} multiplies the likelihood by one more number. To compare shapes, each curve here is "
        f"divided by its highest point in the picture, which gives the [[relative likelihood]].{first_only(sample)}",
        (do if fit.n > 1 else "One value leaves nothing to add.")
        + " For a longer run, choose “Forty plots” under “Other data”." * (fit.n < 20),
    )
    show(charts.one_at_a_time(fit, sample.label))
    steps = np.diff(sample.y[: charts.MOST_ADDED].astype(float))
    in_order = len(steps) > 1 and steps.any() and (steps.min() >= 0 or steps.max() <= 0)
    answer(
        f"Each new {each(sample)} tugs the peak, and in random order the tugs tend to get weaker. "
        + "These values are sorted, so the peak may keep drifting. " * bool(in_order)
        + "On the whole the curve narrows, so fewer guesses stay plausible. As a rule, four times the data make it "
        "about half as wide."
    )


@lesson.step("logs", "Take logs")
def logs() -> None:
    sample, fit = pick_sample()
    hill = landscape.of_sample(fit).along(0)
    lesson.brief(
        "Multiply enough small numbers and a computer rounds the result to 0. The cure is the [[logarithm]], or log, "
        "which turns multiplying into adding. On a calculator it is the key marked LN, or ln. The log of 1 is 0, of "
        "0.1 is −2.3, and of 0.01 is −4.6: ten times smaller is 2.3 lower. The log of the likelihood is the "
        f"[[log-likelihood]].{first_only(sample)}",
        "Find the top of either curve, and commit. Where are you on the other?",
    )
    show(charts.on_scales(hill, sample.start and sample.start[:1], "likelihood", "log", discovery=True))
    products = by_hand.raw_products(fit, [10, 100, 1_000, 10_000, 100_000])
    # A product of factors above ½ sticks at the smallest floats, and never reaches 0.
    failed = next(((n, raw) for n, raw, _ in products if not 1e-320 < raw < math.inf), None)
    answer(
        f"Both curves peak at {hill.parameters[0].symbol} = {estimate(hill.peak[0], fit.se.iloc[0])}. A larger number "
        "always has a larger log, so taking logs cannot move the peak. Among negative numbers, the highest is the one "
        "nearest to 0. "
        + (
            f"In the table, by {failed[0]:,} values the computer’s product has run out of digits and reads "
            f"{number(failed[1], 3)}, while the sum of logs is still an everyday number."
            if failed
            else "These numbers average so close to 1 that their product stays within a computer’s range, which is "
            "rare."
        )
    )
    table(
        "What if you had more data like these? The likelihood of the best guess",
        ["Number of values", "The true product", "The computer’s product", "Sum of logs"],
        [(f"{n:,}", from_log(total), number(raw, 3), fixed(total, 1)) for n, raw, total in products],
    )
    with mathematics():
        st.latex(r"\log L = \log f(y_1) + \log f(y_2) + \dots + \log f(y_n)")


@lesson.step("calculus", "The flat top")
def calculus() -> None:
    sample, fit = pick_sample()
    hill = landscape.of_sample(fit).along(0)
    lesson.brief(
        "There is a quicker way to the top than a grid. The solid orange line touches the curve, under the fog, at "
        "your guess, and its [[slope]] says which way is up: positive to go right, and negative to go left. The second "
        f"chart shows that slope for each guess that you uncover.{first_only(sample)}",
        "Drag until that line is level, if you can, and commit. Where are you?",
    )
    show(tangent_view(hill, sample.start and sample.start[:1], discovery=True))
    peak = f"{hill.parameters[0].symbol} = {estimate(hill.peak[0], fit.se.iloc[0])}"
    if not sample.family.smooth:
        answer(f"This curve has a corner or a cliff, so the slope need not be 0 at its maximum, {peak}.")
    elif math.isnan(fit.se.iloc[0]):
        answer(f"Here the maximum, {peak}, is on the edge of what is allowed. The slope need not be 0 at an edge.")
    else:
        answer(
            f"The line is level at the top, {peak}. So the best guess solves “slope = 0”. Sometimes algebra gives the "
            "solution, and otherwise a computer follows the slope to it."
            + " For Poisson counts the solution is always their mean."
            * (sample.family.name == "poisson")
        )
    if sample.family.name in ("poisson", "binomial") and fit.status == "ok":
        with mathematics():
            derive(sample, fit)


def derive(sample: pickers.Sample, fit: Fit) -> None:
    st.markdown(
        "Statisticians call this slope the *score*. The score’s own slope is the *curvature*, which is negative at a "
        "peak and positive at a trough. Σ means “add up over the observations”, and a hat marks the estimate."
    )
    n, total = fit.n, float(sample.y.sum())
    best, curvature = tex(fit.params.iloc[0], 7), tex(-(fit.se.iloc[0] ** -2))
    if sample.family.name == "poisson":
        lines = [
            r"\log L(\lambda) &= \textstyle\sum_i (y_i \log\lambda - \lambda - \log y_i!)",
            rf"&= {tex(total, 12)} \log\lambda - {n}\lambda + \text{{a constant}}",
            rf"\text{{score}} &= {tex(total, 12)} / \lambda - {n} = 0",
            rf"\hat\lambda &= {tex(total, 12)} / {n} = {best}",
            rf"\text{{curvature}} &= -{tex(total, 12)} / \hat\lambda^2 = {curvature} < 0",
        ]
        moral = "So the estimate of λ is the sample mean."
    else:
        trials = float(sample.family.trials)
        hits, misses = tex(total, 12), tex(n * trials - total, 12)
        lines = [
            rf"\log L(p) &= {hits} \log p + {misses} \log(1 - p) + \text{{a constant}}",
            rf"\text{{score}} &= {hits} / p - {misses} / (1 - p) = 0",
            rf"\hat p &= {hits} / {tex(n * trials, 12)} = {best}",
            rf"\text{{curvature}} &= -{hits} / \hat p^2 - {misses} / (1 - \hat p)^2 = {curvature} < 0",
        ]
        moral = f"So p̂ is the share of successes, and N × p̂ = {number(trials * fit.params['p'])} is the sample mean."
    st.latex(r"\begin{aligned}" + r"\\".join(lines) + r"\end{aligned}")
    st.markdown(f"{moral} The constant holds the factorials, and has no slope.")


def verdict() -> str:
    fit = mlecore.fit("poisson", THREE_PLOTS)
    low, high = plausible(fit, "lambda")
    return (
        f"**Three plots hold 3, 2 and 5.** The field has about {fit.params['lambda']:.1f} seedlings a plot, and "
        f"anything from {low:.1f} to {high:.1f} is plausible."
    )


lesson.recap(
    verdict,
    "For [[independent]] observations the likelihood is a product, and the [[log-likelihood]] is a sum.",
    "Both are highest at the same guess. With many observations, only the logs survive in a computer.",
    "More data tend to make the peak narrower.",
    "At the top of a smooth peak, the [[slope]] is 0.",
)


@lesson.step("sample", "Horse kicks, or your own values", further=True)
def whole_sample() -> None:
    sample, fit = pick_sample("horse_kicks")
    lesson.brief(
        "The same method fits any sample. "
        + "These are the soldiers killed by horse kicks in 10 Prussian army corps, in each of 20 years. "
        * (sample.source == "horse_kicks")
        + "Each observation adds its own term to the [[log-likelihood]]. “Other data” takes values of your own.",
        "Move the guess to suit the largest value, and watch the other terms. Then look for the best guess.",
    )
    show(sample_view(fit, sample.label, start=sample.start, regions=False, discovery=True))
    answer(f"The sum of the terms is highest, {fixed(fit.loglik)}, at {estimates(fit)}. {caveats(fit)}")


@lesson.step("negative", "Why negative?", further=True)
def negative() -> None:
    sample, fit = pick_sample()
    hill = landscape.of_sample(fit).along(0)
    lesson.brief(
        "The [[logarithm]] turns a tiny product into an everyday sum. Most search routines look for the bottom of a "
        f"valley, so software also flips the sign of the [[log-likelihood]].{first_only(sample)}",
        "Drag to the best point of any curve, and check the other two.",
    )
    show(charts.on_scales(hill, sample.start and sample.start[:1], "likelihood", "log", "negative log"))
    answer(
        f"All three are best at {hill.parameters[0].symbol} = {estimate(hill.peak[0], fit.se.iloc[0])}. To minimise "
        "the negative log-likelihood is to maximise the likelihood."
    )


@lesson.step("constant", "The dropped constant", further=True)
def dropped_constant() -> None:
    y = [0, 1, 9]
    fit, rival, constant = mlecore.fit("poisson", y), mlecore.fit("geometric", y), poisson_constant(y)
    lesson.brief(
        f"For the Poisson counts {listed(map(str, y))}, the factorials in the formula add {fixed(constant)} to the "
        "log-likelihood, whatever λ is. Books and programs often leave such a constant out, but this app keeps it.",
        "Drag to the top of either curve. Then use the table to choose between the Poisson and a rival for counts, "
        "the geometric distribution.",
    )
    show(without_constant(landscape.of_sample(fit), constant))
    rows = [("Poisson", fixed(fit.loglik), fixed(fit.loglik - constant)), ("Geometric", *[fixed(rival.loglik)] * 2)]
    table("The highest log-likelihood of each", ["Distribution", "Whole", "Without any constant"], rows)
    answer(
        f"Both curves peak at λ = {number(fit.params['lambda'])}, so the estimate does not need the constant. "
        "Comparing distributions does: the geometric fits better, yet the Poisson seems to win once its factorials are "
        "dropped."
    )
    lesson.code(lambda: export.scripts(fit))


lesson.run()
