"""Lesson 1: what one observation says about a parameter."""

import math
from dataclasses import dataclass

import streamlit as st

import mlecore
from mlecore import export
from mlecore.charts import single as charts
from mlecore.families import FAMILIES, Family
from mlecore.formatting import from_log, number
from mlecore.inference import landscape
from mlecore.inference.windows import Window, windows
from mlecore.lessons import single
from mlecore.ui import controls, pickers
from mlecore.ui.display import say, show, table, task, tex
from mlecore.ui.lesson import Lesson

lesson = Lesson("single_value")

EXAMPLES = {"poisson": (3.0, (3.5,)), "normal": (45.6, (50.0, 10.0)), "binomial": (2.0, (0.35,))}


@dataclass(frozen=True)
class Observation:
    family: Family
    y: float
    values: tuple[float, ...]
    known: dict[str, float]
    hill: landscape.Landscape
    window: Window


def pick_observation() -> Observation:
    with controls.row():
        family = FAMILIES[controls.choice("family", "Distribution", pickers.FAMILY_TITLES, "poisson", width=190)]
        known = pickers.trials(family)
        usual, (start, *held) = EXAMPLES.get(family.name) or single.typical(family, known)
        y = controls.number("y", "Observed value y", usual, scope=family.name, step=1 if abs(usual) >= 1 else 0.1)
        fixed = controls.parameters("held_", "Known", family.parameters[1:], held, family.name)
    hill = single.of_one_value(family, y, fixed, known)
    (window,) = windows(hill, drop=4.5, include=[[start]] if y == usual and fixed == tuple(held) else [])
    values = (start if window.low <= start <= window.high else window.round_value_at(0.28), *fixed)
    named = {parameter.name: value for parameter, value in zip(family.parameters, values, strict=True)}
    lesson.code(lambda: export.loglik_scripts(family.name, [y], named, **known))
    return Observation(family, y, values, known, hill, window)


@lesson.step("two_views", "Two views")
def two_views() -> None:
    seen = pick_observation()
    family, parameter = seen.family, seen.family.parameters[0]
    symbol, measure = parameter.symbol, "probability" if family.discrete else "density"
    say(
        f"You observed y = {number(seen.y, 12)}. Guess a value for the [[parameter]] {symbol}, and the distribution "
        f"gives your observation a {'probability' if family.discrete else '[[density]]'}. Used to judge the "
        f"guess, that same number is its [[likelihood]], written L({symbol})."
    )
    show(charts.two_views(seen.hill, seen.window, family, seen.values, seen.known))
    task(
        f"Predict which {symbol} makes {number(seen.y, 12)} least surprising. Then drag along the likelihood curve.",
        f"The two orange dots stay level, because they are one number. It is highest, {from_log(seen.hill.top, 4)}, "
        f"at {symbol} = {number(seen.hill.peak[0], 7)}. That value is the [[maximum likelihood estimate]].",
    )
    say(f"The {measure} comes from one formula. With your y in it, and the guess that the chart starts from:")
    arguments = ", ".join(f"{p.latex} = {tex(v, 7)}" for p, v in zip(family.parameters, seen.values, strict=True))
    height = math.exp(seen.hill.loglik(seen.values[0]))
    st.latex(rf"f(y) = {family.latex} \qquad f({tex(seen.y, 12)} \mid {arguments}) = {tex(height)}")


@lesson.step("slices", "One picture, two slices")
def slices() -> None:
    seen = pick_observation()
    symbol = seen.family.parameters[0].symbol
    say(
        f"The formula takes both y and {symbol}, so it makes a picture over both. Fix {symbol} and move along y: that "
        f"slice is a distribution. Fix y and move along {symbol}: that slice is a likelihood."
    )
    show(charts.slices(seen.hill, seen.window, seen.family, seen.values, seen.known))
    area = single.area(seen.hill, seen.window)
    if math.isinf(area):
        verdict = "does not even settle on a number: it keeps growing as far out as we can add"
    elif math.isclose(area, 1, abs_tol=5e-5):
        verdict = "happens to be 1 as well. That is an accident of this formula, as the table below shows"
    else:
        verdict = f"is {number(area)}"
    task(
        "Drag up and down, then sideways. Which slice changes each time? Must both slices have a total of 1?",
        f"Changing {symbol} reshapes the distribution, whose total is always 1: some y must happen. Changing y "
        f"reshapes the likelihood, which has no such duty. For y = {number(seen.y, 12)} its area {verdict}.",
    )
    others = {
        "Poisson, the count 3": mlecore.fit("poisson", [3]),
        "Binomial, 2 successes in 10": mlecore.fit("binomial", [2], trials=10),
        "Poisson, the counts 3, 2 and 5": mlecore.fit("poisson", [3, 2, 5]),
    }
    hills = {name: landscape.of_sample(fit) for name, fit in others.items()}
    areas = [(name, number(single.area(hill, windows(hill)[0]), 5)) for name, hill in hills.items()]
    table("A likelihood is not a probability distribution over the parameter", ["Data", "Area under L"], areas)


@lesson.step("density", "Density")
def density() -> None:
    say(
        "A count has a probability. A measurement such as 45.6 does not: the chance of exactly 45.6000… is zero. "
        "Its likelihood uses the [[density]] instead, the probability per unit of y. Only areas under a density are "
        "probabilities."
    )
    show(charts.density_and_area())
    task(
        "Shrink σ, the bell’s spread, until it passes the dashed line. Then try to push the strip’s probability above "
        "1.",
        f"Below σ = {number(math.exp(mlecore.loglik('normal', [0], {'mu': 0, 'sigma': 1})), 3)} the density at the "
        "centre is above 1. The strip never passes 1: as the curve gets taller it gets narrower. So a likelihood can "
        "be above 1, and its log, the [[log-likelihood]], can be positive.",
    )
    lesson.code(lambda: export.loglik_scripts("normal", [0.0], {"mu": 0.0, "sigma": 0.6}))


@lesson.step("ratio", "Compare two candidates")
def ratio() -> None:
    y, first, second = 41.0, {"mu": 50.0, "sigma": 10.0}, {"mu": 65.0, "sigma": 20.0}
    say(
        "One likelihood means little alone, since a change of units changes every density. The [[likelihood ratio]] "
        "of two candidates does not depend on units. It says how many times better one of them predicted the value."
    )
    show(charts.two_candidates(y, list(first.values()), list(second.values())))
    a, b, slip = (mlecore.loglik("normal", [y], values) for values in (first, second, second | {"sigma": 10.0}))
    st.latex(
        rf"\frac{{L(A)}}{{L(B)}} = \frac{{f({y:g} \mid \mu = 50, \sigma = 10)}}{{f({y:g} \mid \mu = 65, \sigma = 20)}}"
        rf" = \frac{{{tex(math.exp(a))}}}{{{tex(math.exp(b))}}} = {tex(math.exp(a - b))}"
    )
    task(
        "Type 10 for B’s σ, as if by a slip, and watch the ratio. Put 20 back, then drag the value far to the left.",
        f"With the wrong σ the ratio jumps from {from_log(a - b, 4)} to {from_log(a - slip, 4)}: every parameter "
        "matters. Far to the left B wins although its mean is farther away, because a wide distribution is less "
        "surprised by a far value.",
    )
    lesson.code(lambda: export.loglik_scripts("normal", [y], first))


lesson.recap(
    "A distribution fixes the [[parameter]] and varies the data. A [[likelihood]] fixes the data and varies the "
    "parameter. Both come from one formula.",
    "A distribution has a total of 1. A likelihood need not, and it is not the probability of the parameter.",
    "A [[density]] can exceed 1, so a log-likelihood can be positive.",
    "Compare candidates by their [[likelihood ratio]]. The best of all is the [[maximum likelihood estimate]].",
)
lesson.run()
