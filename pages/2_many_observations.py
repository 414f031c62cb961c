"""Lesson 2: from a product of terms to the peak of its logarithm."""

import math

import numpy as np
import streamlit as st

import mlecore
from mlecore import export
from mlecore.charts import by_hand as charts
from mlecore.charts.demonstrations import without_constant
from mlecore.charts.samples import sample_view
from mlecore.formatting import counted, estimate, fixed, from_log, listed, number
from mlecore.inference import landscape
from mlecore.inference.fit import Fit
from mlecore.inference.windows import windows
from mlecore.lessons import by_hand
from mlecore.lessons.demonstrations import poisson_constant
from mlecore.ui import controls, pickers
from mlecore.ui.display import plain, say, show, table, task, tex
from mlecore.ui.lesson import Lesson
from mlecore.ui.results import estimates

lesson = Lesson("many_observations")

SOURCES = (
    "counts",
    "three",
    "lab",
    "horse_kicks",
    "discoveries",
    "normal_sample",
    "newcomb",
    "rivers",
    "aircondit",
    "swiss",
)


def pick_sample() -> tuple[pickers.Sample, Fit]:
    sample = pickers.sample(SOURCES)
    fit = sample.fit()
    lesson.code(lambda: export.scripts(fit))
    return sample, fit


def first_only(sample: pickers.Sample) -> str:
    """A sentence for the steps that draw one parameter."""
    first, *others = (parameter.symbol for parameter in sample.family.parameters)
    return f" Here only {first} varies, with {listed(others)} held at the best fit." if others else ""


def caveats(fit: Fit) -> str:
    """The notes on a fit, but for those on its uncertainty, which later lessons explain."""
    return plain(" ".join(note for note in fit.notes if "standard error" not in note and "interval" not in note))


@lesson.step("sample", "The whole sample")
def whole_sample() -> None:
    sample, fit = pick_sample()
    say(
        "Every observation scores your guess with its own term: the log of its probability or density. The "
        "[[log-likelihood]] is the sum of those terms, so the best guess is a compromise among them all."
    )
    show(sample_view(fit, sample.label, start=sample.start, regions=False))
    task(
        "Drag the guess to suit the largest value, and watch the other terms. Then jump to the maximum.",
        f"A guess that suits one observation better usually suits others worse. The sum is highest, "
        f"{fixed(fit.loglik)}, at {estimates(fit)}. {caveats(fit)}",
    )


@lesson.step("product", "Multiply")
def product() -> None:
    sample, fit = pick_sample()
    say(
        "Why a sum of logs? When observations are [[independent]], the probability of seeing all of them is the "
        "product of their probabilities, and densities multiply likewise. The log of a product is the sum of the logs."
    )
    show(charts.product_table(fit, sample.start))
    st.latex(r"L = \prod_{i=1}^n f(y_i) \qquad \log L = \sum_{i=1}^n \log f(y_i)")
    task(
        f"Move the guess until one {'probability' if sample.family.discrete else 'density'} is tiny. What happens to "
        "the product?",
        "It becomes tiny too: one observation that a guess all but rules out can sink it, however well it suits the "
        f"rest. At the maximum the product is {from_log(fit.loglik, 4)}, and its log is {fixed(fit.loglik, 4)}.",
    )


@lesson.step("narrowing", "One at a time")
def narrowing() -> None:
    sample, fit = pick_sample()
    say(
        "Each new observation multiplies the likelihood by one more factor. To compare shapes, each curve is divided "
        f"by its highest point in the picture, which gives the [[relative likelihood]].{first_only(sample)}"
    )
    show(charts.one_at_a_time(fit, sample.label))
    advice = " For a longer run, choose “Simulate a sample”." if fit.n < 20 else ""
    do = f"Add the observations one by one, up to {min(fit.n, charts.MOST_ADDED)}. Watch the peak and the width."
    steps = np.diff(sample.y[: charts.MOST_ADDED].astype(float))
    in_order = len(steps) > 1 and steps.any() and (steps.min() >= 0 or steps.max() <= 0)
    task(
        (do if fit.n > 1 else "One value leaves nothing to add.") + advice,
        "A new value tugs the peak, and in random order the tugs tend to get weaker. "
        + "These values are sorted, so the peak may keep drifting. " * bool(in_order)
        + "The curve narrows on the whole: for most models, four times the data makes it about half as wide.",
    )


@lesson.step("logs", "Why the log")
def logs() -> None:
    sample, fit = pick_sample()
    hill = landscape.of_sample(fit).along(0)
    say(
        "The log of a larger number is always larger, so taking logs cannot move the peak. Most search routines look "
        f"for a minimum, so software flips the sign as well.{first_only(sample)}"
    )
    show(charts.three_scales(hill, sample.start and sample.start[:1]))
    products = by_hand.raw_products(fit, [10, 100, 1_000, 10_000, 100_000])
    table(
        "These data at their best fit, repeated or cut to make n values",
        ["n", "The computer’s product", "Sum of logs", "The true product"],
        [(f"{n:,}", number(raw, 3), fixed(total, 1), from_log(total)) for n, raw, total in products],
    )
    # A product of factors above ½ sticks at the smallest floats, and never reaches 0.
    failed = next(((n, raw) for n, raw, _ in products if not 1e-320 < raw < math.inf), None)
    task(
        "Drag on any curve to its best point, and check the other two. Then read down the table.",
        f"All three are best at {hill.parameters[0].symbol} = {estimate(hill.peak[0], fit.se.iloc[0])}. "
        "A computer’s ordinary numbers run only from about 1e-323 to 1e308. "
        + (
            f"By n = {failed[0]:,} the product has run out of that range and reads {number(failed[1], 3)}, while the "
            "sum of logs is still an everyday number."
            if failed
            else "These factors average so close to 1 that their product stays in range, which is rare."
        ),
    )


@lesson.step("grid", "Grid search")
def grid() -> None:
    sample, fit = pick_sample()
    hill = landscape.of_sample(fit).along(0)
    (window,) = windows(hill)
    symbol, usual = hill.parameters[0].symbol, by_hand.usual_step(window)
    with controls.row():
        step = controls.number("step_size", "Grid step", usual, scope=repr(usual), step=usual / 10)
        say(f"The plainest way to find the peak is to try evenly spaced values and rank them.{first_only(sample)}")
    tried = by_hand.grid_search(hill, window, step)
    show(charts.grid_view(hill, window, tried))
    ranked = [(fixed(tried.values[i], tried.decimals), tried.loglik[i]) for i in tried.best(5)]
    table(
        f"The best of {counted(len(tried.values), 'value')} tried",
        [symbol, "Likelihood", "Log-likelihood"],
        [(value, from_log(loglik, 6), fixed(loglik, 6)) for value, loglik in ranked],
    )
    task(
        "Make the step ten times smaller. Does the winner change? Will it ever stop changing?",
        f"At a step of {number(step)} the winner is {symbol} = {ranked[0][0]}, and the true peak is at "
        f"{number(hill.peak[0], 10)}. A grid is exact only if it happens to land on the peak, and each extra digit "
        f"costs ten times the work. {caveats(fit)}",
    )


@lesson.step("calculus", "The slope")
def calculus() -> None:
    sample, fit = pick_sample()
    hill = landscape.of_sample(fit).along(0)
    say(
        "The slope of the log-likelihood is called the [[score]]. At a smooth peak it falls through zero. Its own "
        f"slope, the [[curvature]], is negative there, and would be positive at a trough.{first_only(sample)}"
    )
    show(charts.tangent_view(hill, sample.start and sample.start[:1]))
    peak = f"{hill.parameters[0].symbol} = {estimate(hill.peak[0], fit.se.iloc[0])}"
    if not sample.family.smooth:
        seen = f"This curve has a corner or a cliff, so the slope need not be zero at its maximum, {peak}."
    elif math.isnan(fit.se.iloc[0]):
        seen = f"Here the maximum, {peak}, is on the edge of what is allowed. The slope need not be zero at an edge."
    else:
        seen = f"The score is positive just left of {peak} and negative just right of it. The curvature is negative."
    task("Drag until the tangent is level, if you can. Read the score and the curvature.", seen)
    derive(sample, fit)


def derive(sample: pickers.Sample, fit: Fit) -> None:
    if sample.family.name not in ("poisson", "binomial"):
        say("To see the score solved by hand, choose counts with the Poisson or the binomial.")
        return
    if fit.status != "ok":
        say("These counts leave the score with no zero to solve for. Change one to see it solved by hand.")
        return
    say("Setting the score to zero finds the peak exactly, with no search. A hat marks the estimate:")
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
        trials = sample.known["trials"]
        hits, misses = tex(total, 12), tex(n * trials - total, 12)
        lines = [
            rf"\log L(p) &= {hits} \log p + {misses} \log(1 - p) + \text{{a constant}}",
            rf"\text{{score}} &= {hits} / p - {misses} / (1 - p) = 0",
            rf"\hat p &= {hits} / {tex(n * trials, 12)} = {best}",
            rf"\text{{curvature}} &= -{hits} / \hat p^2 - {misses} / (1 - \hat p)^2 = {curvature} < 0",
        ]
        moral = f"So p̂ is the share of successes, and N × p̂ = {number(trials * fit.params['p'])} is the sample mean."
    st.latex(r"\begin{aligned}" + r"\\".join(lines) + r"\end{aligned}")
    say(f"{moral} The constant holds the factorials, and has no slope.")


@lesson.step("constant", "The constant")
def dropped_constant() -> None:
    y = [0, 1, 9]
    fit, rival, constant = mlecore.fit("poisson", y), mlecore.fit("geometric", y), poisson_constant(y)
    say(
        f"For the Poisson counts {listed(map(str, y))}, the factorials add {fixed(constant)} to the log-likelihood, "
        "whatever λ is. Books and programs often leave such a constant out, but this app keeps it."
    )
    show(without_constant(landscape.of_sample(fit), constant))
    task(
        "Drag to the top of either curve. Then use the table to decide which family suits these counts.",
        f"Both peak at λ = {number(fit.params['lambda'])}, so the estimate does not need the constant. Comparing "
        "families does: the geometric fits better, yet the Poisson seems to win once its factorials are dropped.",
    )
    rows = [("Poisson", fixed(fit.loglik), fixed(fit.loglik - constant)), ("Geometric", *[fixed(rival.loglik)] * 2)]
    table("The maximum log-likelihood of two families", ["Family", "Whole", "Without any constant"], rows)
    lesson.code(lambda: export.scripts(fit))


lesson.recap(
    "For [[independent]] observations the likelihood is a product, and the [[log-likelihood]] is a sum.",
    "Likelihood, log-likelihood and negative log-likelihood are all best at the same place. Only the logs survive in a "
    "computer when n is large.",
    "More data tend to make the peak narrower.",
    "At a smooth peak inside the allowed range, the [[score]] is zero. Check the [[curvature]] and the edges too.",
)
lesson.run()
