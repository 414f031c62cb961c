"""Exercises on one observation."""

import math

import numpy as np

import mlecore
from mlecore.charts import landscape
from mlecore.charts.picture import Picture, Series
from mlecore.charts.windows import windows
from mlecore.families import FAMILIES
from mlecore.formatting import number
from mlecore.lessons.single_value import likelihood as single
from mlecore.lessons.stories import ONE_PLOT
from mlecore.practice.climb import Climb
from mlecore.practice.exercise import Sheet, between, one_of
from mlecore.practice.prediction import Prediction, compared
from mlecore.practice.problem import Mistake
from mlecore.practice.typed import Number
from mlecore.practice.working import NORMAL_DENSITY, normal, normal_slips, poisson, tex

sheet = Sheet(ending=["one_count", "one_peak"])

# Logarithms come in the next lesson, so nothing on this sheet names them.
_EXPONENT = "Raise e to the power of your answer, and you have it."

_VALUE = between(41, 34, 46)
_FIRST = {"mu": between(50, 48, 54), "sigma": between(10, 7, 12)}
_SECOND = {"mu_b": between(65, 60, 70), "sigma_b": between(20, 16, 25)}


@sheet.add("one_count", "One count", y=between(3, 3, 7), mean=between(3.5, 1.5, 7.5, 0.5))
def one_count(y: int, mean: float) -> Number:
    answer = math.exp(poisson(y, mean))
    top = answer * math.factorial(y)
    return Number(
        question=f"You count {y} seedlings in a plot. What is the [[likelihood]] of the mean count λ = {mean:g}? "
        + "You can read it off the chart in the step “The likelihood”. " * (y == ONE_PLOT)
        + "The second hint has the Poisson formula.",
        answer=answer,
        mistakes=[
            Mistake(
                "constant",
                top,
                f"That is the top of the fraction alone. Divide it by {y}!, which is {math.factorial(y)}.",
            ),
            Mistake(
                "factorial",
                top / y,
                f"That is what dividing by {y} gives. The formula has {y}!, which is {math.factorial(y)}.",
            ),
            Mistake(
                "exponent",
                answer * math.exp(2 * mean),
                r"That is what $e^{\lambda}$ gives. The formula has $e^{-\lambda}$.",
            ),
            Mistake(
                "cumulative",
                float(FAMILIES["poisson"].cdf(y, mean)),
                f"That is the probability of {y} *or fewer*. The likelihood uses exactly the count that you saw.",
            ),
            Mistake("log", math.log(answer), _EXPONENT),
        ],
        hints=[
            f"The likelihood of λ is the probability that it gives to the count {y}.",
            r"The Poisson probability of $y$ is $\lambda^y e^{-\lambda} / y!$. "
            f"Here e is about 2.718, and {y}! is {' × '.join(map(str, range(y, 0, -1)))}. "
            "You can type the arithmetic as it stands, with ^ for a power.",
        ],
        solution=rf"The likelihood is $\dfrac{{{mean:g}^{y} e^{{-{mean:g}}}}}{{{y}!}} = "
        rf"\dfrac{{{tex(top)}}}{{{math.factorial(y)}}} = {tex(answer)}$",
    )


def _density(question: str, y: float, mu: float, sigma: float, *own: Mistake) -> Number:
    answer, exponent = math.exp(normal(y, mu, sigma)), (y - mu) ** 2 / (2 * sigma**2)
    return Number(
        question=question,
        answer=answer,
        mistakes=[
            *own,
            *normal_slips(y, mu, sigma),
            Mistake(
                "standardised",
                answer * sigma,
                "That is σ times the answer. The formula divides by σ as well as by √(2π).",
            ),
            Mistake(
                "half",
                answer * math.exp(-exponent),
                "That is what σ² in the exponent gives. The formula has 2σ² there.",
            ),
            Mistake(
                "cumulative",
                float(FAMILIES["normal"].cdf(y, mu, sigma)),
                f"That is the area to the left of {y:g}. "
                "The likelihood is the curve’s *height* there, its [[density]].",
            ),
            Mistake("log", math.log(answer), _EXPONENT),
        ],
        hints=[
            f"The likelihood is the height of the bell curve at {y:g}.",
            f"That height is {NORMAL_DENSITY}, where exp(x) means $e^x$.",
        ],
        solution=rf"The exponent is $-({y:g} - {mu:g})^2 / (2 \times {sigma:g}^2) = {tex(-exponent)}$, so "
        rf"the likelihood is $\dfrac{{e^{{{tex(-exponent)}}}}}{{{sigma:g}\sqrt{{2\pi}}}} = {tex(answer)}$",
    )


@sheet.add("one_value", "One measurement", y=_VALUE, **_FIRST)
def one_value(y: float, mu: float, sigma: float) -> Number:
    question = (
        f"You measure y = {y:g}. Candidate A is the normal distribution with mean μ = {mu:g} and standard deviation "
        f"σ = {sigma:g}. What is its [[likelihood]]?"
    )
    return _density(question, y, mu, sigma)


def _candidates(y: float, mu: float, sigma: float, mu_b: float, sigma_b: float) -> str:
    return (
        f"You measure y = {y:g}, and have two normal candidates: A with μ = {mu:g} and σ = {sigma:g}, and B with "
        f"μ = {mu_b:g} and σ = {sigma_b:g}."
    )


@sheet.add("rival", "A rival", y=_VALUE, **_FIRST, **_SECOND)
def rival(y: float, mu: float, sigma: float, mu_b: float, sigma_b: float) -> Number:
    return _density(
        f"{_candidates(y, mu, sigma, mu_b, sigma_b)} What is the likelihood of **B**?",
        y,
        mu_b,
        sigma_b,
        Mistake(
            "wrong_sigma",
            math.exp(normal(y, mu_b, sigma)),
            f"That is what A’s σ of {sigma:g} gives. B’s is {sigma_b:g}.",
        ),
        Mistake("wrong_mu", math.exp(normal(y, mu, sigma_b)), f"That is what A’s μ of {mu:g} gives. B’s is {mu_b:g}."),
        Mistake("wrong_candidate", math.exp(normal(y, mu, sigma)), "That is the likelihood of A."),
    )


@sheet.add("ratio", "Their ratio", y=_VALUE, **_FIRST, **_SECOND)
def ratio(y: float, mu: float, sigma: float, mu_b: float, sigma_b: float) -> Number:
    a, b = math.exp(normal(y, mu, sigma)), math.exp(normal(y, mu_b, sigma_b))
    return Number(
        question=f"{_candidates(y, mu, sigma, mu_b, sigma_b)} What is the [[likelihood ratio]] of A to B?",
        answer=a / b,
        mistakes=[
            Mistake(
                "wrong_sigma", a / math.exp(normal(y, mu_b, sigma)), f"That is the ratio if B has A’s σ of {sigma:g}."
            ),
            Mistake("wrong_mu", a / math.exp(normal(y, mu, sigma_b)), f"That is the ratio if B has A’s μ of {mu:g}."),
            Mistake("inverted", b / a, "That is B ÷ A. Turn it over."),
            Mistake("difference", a - b, "That is A − B. A ratio divides one by the other."),
            Mistake("log", math.log(a / b), _EXPONENT),
            Mistake(
                "standardised",
                a * sigma / (b * sigma_b),
                "The factor 1 ÷ σ is missing from each density. It does not cancel, because the two σs differ.",
            ),
        ],
        hints=[
            f"Find each candidate’s density at {y:g}, with its own μ and its own σ. Then divide A’s by B’s.",
            f"The density is {NORMAL_DENSITY}. A’s comes to {number(a, 5)}.",
        ],
        solution=rf"A’s likelihood over B’s is $\dfrac{{{tex(a)}}}{{{tex(b)}}} = {tex(a / b)}$."
        f"\n\nA ratio above 1 favours A, and one below 1 favours B. Here the value favours {'A' if a > b else 'B'}.",
    )


@sheet.add("one_peak", "Find the peak", y=between(7, 3, 17), trials=between(20, 18, 25))
def one_peak(y: int, trials: int) -> Climb:
    fit = mlecore.fit("binomial", [y], trials=trials)
    return Climb(
        question=f"Of {trials} seeds, {y} sprout. Each has the same chance of sprouting, p. The likelihood curve "
        "is hidden. Drag p to where that result is least surprising.",
        fit=fit,
        mistakes=[Mistake("failures", [1 - y / trials], "That is about the share of seeds that did *not* sprout.")],
        hints=[
            f"Watch the stem over {y}. The likelihood is its height.",
            f"Try the p at which you would expect {y} of {trials} to sprout.",
        ],
        solution="The likelihood is highest at the observed share: "
        rf"$p = {y}/{trials} = {tex(fit.params['p'], 4)}$.",
    )


@sheet.add("area", "The area under the curve", y=one_of(2, 0.25, 0.4, 0.5, 0.8, 1.25, 2.5, 4, 5))
def area(y: float) -> Prediction:
    hill = landscape.of_sample(mlecore.fit("exponential", [y]))
    total, rates = single.area(hill, windows(hill)[0]), np.linspace(1e-9, 8 / y, 161)
    sketch = "Not for this wait. Sketch the curve: how high is its peak, and how far does it stretch?"
    return Prediction(
        question=f"You wait {y:g} hours for a bus. Under an exponential model, the likelihood of the rate r is "
        rf"$r\,e^{{-{y:g}r}}$. What is the area under that curve, over all rates above 0?",
        options={
            "Less than 1": sketch,
            "Exactly 1": "It is the area over *waiting times*, for one rate, that must be 1. "
            "Nothing fixes the area over rates.",
            "More than 1": sketch,
        },
        answer=compared(total, 1),
        picture=Picture(
            f"The area is {number(total)}",
            "rate r",
            "likelihood",
            [Series("Likelihood", "maximum", rates, np.exp(hill.loglik(rates)), "area")],
        ),
        hints=[
            "Would the area stay the same if you measured the wait in minutes?",
            f"The curve peaks at r = {number(hill.peak[0])}, where its height is {number(math.exp(hill.top), 2)}. "
            "Sketch it.",
        ],
        solution=f"The area is 1 over the wait squared: $1/{y:g}^2 = {tex(total, 4)}$. It depends on the data, "
        "and even on their units, so a likelihood is not a probability distribution over the parameter.",
    )
