"""Lesson 1: what one observation says about a parameter."""

import math
from dataclasses import dataclass

import streamlit as st

import mlecore
from mlecore import export
from mlecore.charts import landscape
from mlecore.charts.windows import Window, windows
from mlecore.families import FAMILIES, Family
from mlecore.formatting import from_log, number
from mlecore.lessons.single_value import charts
from mlecore.lessons.single_value import likelihood as single
from mlecore.lessons.single_value.plots import PLOTS, seedling_plots
from mlecore.lessons.stories import ONE_PLOT, PLAUSIBLE_RATIO, plausible
from mlecore.ui import controls, pickers
from mlecore.ui.charts import show
from mlecore.ui.display import answer, mathematics, table, tex
from mlecore.ui.lesson import Lesson

lesson = Lesson("single_value")

POISSON, NORMAL = FAMILIES["poisson"], FAMILIES["normal"]
MEANS = Window(0, 9)
EXAMPLES = {"poisson": (3.0, (3.5,)), "normal": (45.6, (50.0, 10.0)), "binomial": (2.0, (0.35,))}


def chance_of_the_plot(mean: float) -> float:
    return math.exp(mlecore.loglik("poisson", [ONE_PLOT], {"lambda": mean}))


def plausible_means() -> str:
    low, high = plausible(mlecore.fit("poisson", [ONE_PLOT]), "lambda")
    return f"{low:.1f} to {high:.1f}"


def show_plots(start: float, formula: bool) -> None:
    show(seedling_plots(POISSON, MEANS, start, ONE_PLOT, pickers.fresh_luck("Scatter them again"), formula))


@lesson.step("plots", "Scatter seeds")
def plots() -> None:
    lesson.brief(
        f"You mark out one square metre of a field, and find {ONE_PLOT} seedlings in this plot. The next plot might "
        "hold 1, or 6. What is the average count, or *mean*, over the whole field? To test a guess, imagine a field "
        "where it is true, with seeds falling at random.",
        f"Change your guess at the mean. Which guesses often give a plot like yours, with exactly {ONE_PLOT}?",
    )
    show_plots(0.8, formula=False)
    answer(
        f"Guesses near {ONE_PLOT} light up about {PLOTS * chance_of_the_plot(ONE_PLOT):.0f} plots, give or take a few. "
        f"A guess of 8 lights up only about {PLOTS * chance_of_the_plot(8):.0f}. It could still be right, but then "
        "your plot was a surprise. The whole course rests on this: **trust a guess more if it makes what you saw "
        "common.**"
    )


@lesson.step("poisson", "A formula")
def poisson() -> None:
    lesson.brief(
        "With endless plots, the share that holds each count settles on one number, its [[probability]]. All these "
        "probabilities together are a [[distribution]]. For seeds that fall at random, one formula gives them, the "
        "[[Poisson distribution]]. It needs only the mean count, written with the [[Greek letter|Greek letters]] λ "
        "(“lambda”).",
        "Change λ, and scatter the seeds again. The orange pins come from the formula. Do they keep up with the grey "
        "bars?",
    )
    show_plots(3.5, formula=True)
    answer(
        "They do, apart from the luck of these 100 plots. So there is no need to scatter any more seeds. For λ = 3.5 "
        f"the formula gives exactly {ONE_PLOT} a probability of {chance_of_the_plot(3.5):.3f}, or about "
        f"{PLOTS * chance_of_the_plot(3.5):.0f} plots in 100."
    )
    with mathematics():
        st.markdown("Here y is a count, e is the number 2.718…, and 3! (“3 factorial”) is 3 × 2 × 1.")
        st.latex(
            rf"P(y) = \frac{{\lambda^y e^{{-\lambda}}}}{{y!}} \qquad \allowbreak "
            rf"P(3) = \frac{{3.5^3 \times e^{{-3.5}}}}{{3!}} = {tex(chance_of_the_plot(3.5))}"
        )
    lesson.code(lambda: export.loglik_scripts("poisson", [ONE_PLOT], {"lambda": 3.5}))


@lesson.step("paint", "The likelihood")
def paint() -> None:
    lesson.brief(
        f"Your count is fixed at {ONE_PLOT}. What you do not know is λ, and such an unknown is called a [[parameter]]. "
        "Score each guess by the probability that it gives to your count. That score is the guess’s [[likelihood]].",
        "Drag through the fog on the likelihood chart to uncover the scores. Stop at the best guess, and commit to it.",
    )
    hill = single.of_one_value(POISSON, ONE_PLOT, [])
    show(charts.two_views(hill, MEANS, POISSON, [6.5], "seedlings in a plot", discovery=True))
    answer(
        f"The likelihood is highest, {from_log(hill.top)}, at λ = {number(hill.peak[0])}: the count itself. The best "
        "guess is called the [[maximum likelihood estimate]], or MLE. The two large dots stay level because they are "
        "one number, seen first among all the counts and then among all the guesses."
    )
    lesson.code(lambda: export.scripts(mlecore.fit("poisson", [ONE_PLOT])))


@lesson.step("rates", "Compare two guesses")
def rates() -> None:
    lesson.brief(
        "The best guess is not the only reasonable one. To compare two guesses, divide their likelihoods. A "
        "[[likelihood ratio]] of 2 means that one of them would give a plot like yours twice as often as the other.",
        f"A common rule calls a guess plausible unless the best beats it by more than about {PLAUSIBLE_RATIO} times. "
        "Find the lowest and the highest plausible guess, where the curve meets the dashed line.",
    )
    show(charts.against_the_best(single.of_one_value(POISSON, ONE_PLOT, []), MEANS, 5))
    answer(
        f"Anything from about {plausible_means()} is plausible. One plot says very little about a field. The next "
        "lesson adds more plots, and the range shrinks."
    )
    lesson.code(lambda: export.scripts(mlecore.fit("poisson", [ONE_PLOT])))


@lesson.step("measure", "A measurement")
def measure() -> None:
    y, (start, width) = EXAMPLES["normal"]
    lesson.brief(
        f"One seedling’s leaf is {y} mm long. Lengths can fall anywhere, so their distribution is a smooth curve. A "
        "bell shape is common: the [[normal distribution]]. The curve’s height is called [[density]], and is greatest "
        "where values are most common. For a measurement, the likelihood is the density at your value.",
        "Drag the bell sideways to guess the mean length, written μ (“mu”). Its width is fixed for now. Commit where "
        "it fits best.",
    )
    hill = single.of_one_value(NORMAL, y, [width])
    show(charts.two_views(hill, Window(15, 80), NORMAL, [start + 15, width], "leaf length, mm", discovery=True))
    answer(
        f"The best bell stands directly over your measurement, at μ = {y}, where the density is {from_log(hill.top)}. "
        "Counts and measurements work alike: find how much each guess expects what you saw, and prefer the guess that "
        "expects it most."
    )
    with mathematics():
        density = math.exp(hill.loglik(start))
        st.markdown(f"The bell’s width is set by σ (“sigma”), held here at {width:g} mm. For the guess μ = {start:g}:")
        st.latex(rf"f(y) = {NORMAL.latex} \qquad \allowbreak f({y}) = {tex(density)}")
    lesson.code(lambda: export.loglik_scripts("normal", [y], {"mu": start, "sigma": width}))


lesson.recap(
    lambda: (
        f"**What is usual for the field?** From one plot, the best estimate is {ONE_PLOT} seedlings a plot, and "
        f"anything from {plausible_means()} is plausible."
    ),
    "A [[distribution]] starts from a guess, and says which data to expect.",
    "A [[likelihood]] starts from the data, and scores each guess by how much it expected them.",
    "Compare guesses by their [[likelihood ratio]]. The best of all is the [[maximum likelihood estimate]].",
)


@dataclass(frozen=True)
class Observation:
    family: Family
    y: float
    values: tuple[float, ...]
    hill: landscape.Landscape
    window: Window


def pick_observation(usual_family: str) -> Observation:
    with controls.row():
        family = FAMILIES[controls.choice("family", "Distribution", pickers.FAMILY_TITLES, usual_family, width=190)]
        family = pickers.with_its_trials(family)
        usual, (start, *held) = EXAMPLES.get(family.name) or single.typical(family)
        y = controls.number("y", "Observed value y", usual, scope=family.name, step=1 if abs(usual) >= 1 else 0.1)
        fixed = controls.parameters("held_", "Known", family.parameters[1:], held, family.name)
    hill = single.of_one_value(family, y, fixed)
    (window,) = windows(hill, drop=4.5, include=[[start]] if y == usual and fixed == tuple(held) else [])
    values = (start if window.low <= start <= window.high else window.round_value_at(0.28), *fixed)
    named = {parameter.name: value for parameter, value in zip(family.parameters, values, strict=True)}
    lesson.code(lambda: export.loglik_scripts(family, [y], named))
    return Observation(family, y, values, hill, window)


@lesson.step("two_views", "Other distributions", further=True)
def two_views() -> None:
    seen = pick_observation("poisson")
    family, symbol = seen.family, seen.family.parameters[0].symbol
    lesson.brief(
        "Other kinds of data call for other [[distributions|distribution]], and the idea stays the same. Guess the "
        f"[[parameter]] {symbol}, and the {'probability' if family.discrete else '[[density]]'} of the observed value "
        f"y = {number(seen.y, 12)} is that guess’s [[likelihood]].",
        f"Which {symbol} makes {number(seen.y, 12)} least surprising? Uncover the likelihood, then commit.",
    )
    show(charts.two_views(seen.hill, seen.window, family, seen.values, discovery=True))
    answer(
        f"The likelihood is highest, {from_log(seen.hill.top, 4)}, at {symbol} = {number(seen.hill.peak[0], 7)}. That "
        "is the [[maximum likelihood estimate]]."
    )
    arguments = ", ".join(f"{p.latex} = {tex(v, 7)}" for p, v in zip(family.parameters, seen.values, strict=True))
    height = math.exp(seen.hill.loglik(seen.values[0]))
    with mathematics():
        st.markdown("The formula, and its value for your y and the guess that the chart starts from:")
        st.latex(rf"f(y) = {family.latex} \qquad \allowbreak f({tex(seen.y, 12)} \mid {arguments}) = {tex(height)}")


@lesson.step("slices", "Must likelihoods add up to 1?", further=True)
def slices() -> None:
    seen = pick_observation("binomial")
    symbol = seen.family.parameters[0].symbol
    lesson.brief(
        "The binomial distribution counts the successes in N tries, each with probability p. "
        * (seen.family.name == "binomial")
        + f"The formula takes both y and {symbol}, so it makes a picture over both. A slice across it is a "
        "[[distribution]], and a slice upwards is a [[likelihood]].",
        "Drag up and down, then sideways. Which slice changes each time? Must both slices have a total of 1?",
    )
    show(charts.slices(seen.hill, seen.window, seen.family, seen.values))
    area = single.area(seen.hill, seen.window)
    if math.isinf(area):
        verdict = "does not even settle on a number: it keeps growing as far out as we can add"
    elif math.isclose(area, 1, abs_tol=5e-5):
        verdict = "happens to be 1 as well. That is an accident of this formula, as the table below shows"
    else:
        verdict = f"is {number(area)}"
    answer(
        f"Changing {symbol} reshapes the distribution, whose total is always 1: some y must happen. Changing y "
        f"reshapes the likelihood, which has no such duty. For y = {number(seen.y, 12)} its area {verdict}."
    )
    others = {
        "Binomial, 2 successes in 10": mlecore.fit("binomial", [2], trials=10),
        "Poisson, the count 3": mlecore.fit("poisson", [3]),
        "Poisson, the counts 3, 2 and 5": mlecore.fit("poisson", [3, 2, 5]),
    }
    hills = {name: landscape.of_sample(fit) for name, fit in others.items()}
    areas = [(name, number(single.area(hill, windows(hill)[0]), 5)) for name, hill in hills.items()]
    table("A likelihood is not the probability of the parameter", ["Data", "Area under the likelihood"], areas)


@lesson.step("density", "A density above 1", further=True)
def density() -> None:
    lesson.brief(
        "The chance that a measurement is exactly 45.6000… is zero. Its [[density]] is probability *per unit*, and "
        "only areas under the curve are probabilities. The bell’s width is its [[standard deviation]], σ (“sigma”).",
        "Shrink σ until the bell passes the dashed line, and watch the density’s [[logarithm]] change sign. Then try "
        "to push the strip’s probability above 1.",
    )
    show(charts.density_and_area())
    answer(
        f"Below σ = {number(math.exp(mlecore.loglik('normal', [0], {'mu': 0, 'sigma': 1})), 3)} the density at the "
        "centre is above 1. The strip never passes 1: as the curve gets taller it gets narrower. So a likelihood can "
        "be above 1, and its logarithm, the [[log-likelihood]], can be positive."
    )
    lesson.code(lambda: export.loglik_scripts("normal", [0.0], {"mu": 0.0, "sigma": 0.6}))


@lesson.step("ratio", "Two bells", further=True)
def ratio() -> None:
    y, first, second = 41.0, {"mu": 50.0, "sigma": 10.0}, {"mu": 65.0, "sigma": 20.0}
    lesson.brief(
        "Two guesses can differ in width as well as in mean. A bell’s width is its [[standard deviation]], σ "
        "(“sigma”). A change of units would change both densities, but not their [[likelihood ratio]].",
        "Drag the value far to the left. Which bell wins there? Then type 10 for the σ of B, and watch the ratio.",
    )
    show(charts.two_candidates(y, list(first.values()), list(second.values())))
    a, b, slip = (mlecore.loglik("normal", [y], values) for values in (first, second, second | {"sigma": 10.0}))
    answer(
        "Far to the left B wins although its mean is farther away, because a wide distribution is less surprised by "
        f"a far value. At y = {y:g}, narrowing B takes the ratio from {from_log(a - b, 4)} to "
        f"{from_log(a - slip, 4)}: every parameter matters."
    )
    with mathematics():
        st.latex(
            rf"\frac{{f({y:g} \mid \mu = 50, \sigma = 10)}}{{f({y:g} \mid \mu = 65, \sigma = 20)}}"
            rf" = \frac{{{tex(math.exp(a))}}}{{{tex(math.exp(b))}}} = {tex(math.exp(a - b))}"
        )
    lesson.code(lambda: export.loglik_scripts("normal", [y], first))


lesson.run()
