"""Exercises on the steps that a search takes."""

from typing import Any

import numpy as np

import mlecore
from mlecore.charts.picture import Picture, Series
from mlecore.formatting import number
from mlecore.practice.exercise import Sheet, between, one_of, sample
from mlecore.practice.prediction import Prediction
from mlecore.practice.problem import Mistake
from mlecore.practice.typed import Number
from mlecore.practice.working import shown, term, tex

sheet = Sheet(ending=["newton_step", "step_size"])

_COUNTS = sample([3, 2, 5], "poisson", 4.5)
_START = between(2, 1.5, 3, 0.5)


def _derivatives(y: Any, mean: float) -> tuple[float, float]:
    """The Poisson score and curvature."""
    model, at = mlecore.fit("poisson", y).model, np.array([float(mean)])
    return float(model.score(at)[0]), float(model.hessian(at)[0, 0])


def _setting(y: Any, start: float) -> str:
    return (
        f"The Poisson counts {shown(y)} have the log-likelihood "
        rf"${y.sum():g}\log\lambda - {len(y)}\lambda$, plus a constant. "
        f"A search starts at λ = {start:g}."
    )


@sheet.add("gradient_step", "A gradient step", y=_COUNTS, start=_START, rate=between(0.2, 0.1, 0.4, 0.1))
def gradient_step(y: Any, start: float, rate: float) -> Number:
    score, _ = _derivatives(y, start)
    answer = start + rate * score
    return Number(
        question=f"{_setting(y, start)} Gradient ascent moves by {rate:g} times the slope of log L. What is λ after "
        "one step?",
        answer=answer,
        mistakes=[
            Mistake("downhill", start - rate * score, "That is the same step downhill. To climb, add the move."),
            Mistake("step", rate * score, "That is the move alone. Add it to the start."),
            Mistake("no_rate", start + score, f"That is a move by the whole slope. Multiply it by {rate:g} first."),
            Mistake("peak", y.mean(), "That is the peak. One step does not get exactly there."),
        ],
        hints=[rf"The slope is ${y.sum():g}/\lambda - {len(y)}$.", f"At the start it is {number(score)}."],
        solution=rf"The slope is ${y.sum():g}/{start:g} - {len(y)} = {tex(score)}$, so"
        "\n\n"
        rf"$\lambda = {start:g} + {rate:g} \times {term(score)} = {tex(answer)}$",
    )


@sheet.add("newton_step", "A Newton step", y=_COUNTS, start=_START)
def newton_step(y: Any, start: float) -> Number:
    score, curvature = _derivatives(y, start)
    # With no counts at all the log-likelihood is a straight line. Such numbers are unfair, and are drawn again.
    move = -score / curvature if curvature else 0.0
    return Number(
        question=f"{_setting(y, start)} Newton’s method jumps to the top of the parabola with the same slope and "
        "[[curvature]]. What is λ after one step? The hints give the slope, the curvature and the rule.",
        answer=start + move,
        mistakes=[
            Mistake("downhill", start - move, "That is the same step downhill. Move the other way."),
            Mistake("step", move, "That is the move alone. Add it to the start."),
            Mistake(
                "no_curvature", start + score, "That is a move by the slope alone. Divide it by minus the curvature."
            ),
            Mistake("peak", y.mean(), "That is the true peak. The curve is not a parabola, so one step misses it."),
        ],
        hints=[
            rf"The slope is ${y.sum():g}/\lambda - {len(y)}$, and the curvature is $-{y.sum():g}/\lambda^2$.",
            "The new λ is the old one minus slope ÷ curvature.",
        ],
        solution=f"At λ = {start:g} the slope is {number(score, 5)} and the curvature is {number(curvature, 5)}, so\n\n"
        rf"$\lambda = {start:g} - \dfrac{{{tex(score)}}}{{{tex(curvature)}}} = {tex(start + move)}$"
        f"\n\nThe peak is at {number(y.mean(), 5)}."
        + " This step lands where λ cannot be, so a real search would shorten it."
        * (start + move <= 0),
    )


@sheet.add(
    "step_size",
    "Too long a step",
    y=sample([4, 6, 5, 3, 7], "normal", 6, 1),
    rate=one_of(0.35, 0.05, 0.1, 0.15, 0.3, 0.42, 0.45),
)
def step_size(y: Any, rate: float) -> Prediction:
    n, mean, model = len(y), y.mean(), mlecore.fit("normal", y).model
    path = [0.0]
    for _ in range(8):
        path.append(path[-1] + rate * model.score(np.array([path[-1], 1.0]))[0])
    factor = (path[1] - mean) / (path[0] - mean)
    along = mean + 1.1 * np.abs(path - mean).max() * np.linspace(-1, 1, 121)
    curve, visited = (mlecore.loglik("normal", y, {"mu": mu, "sigma": 1.0}) for mu in (along, np.array(path)))
    return Prediction(
        question=f"For the normal values {shown(y)} with σ = 1, the slope of log L in μ is {n} × ({number(mean)} − μ). "
        f"Gradient ascent starts at μ = 0, and always moves by {rate:g} times the slope. What happens?",
        options={
            "It closes in from one side": "That needs each step to fall short of the peak.",
            "It overshoots, but closes in": "That needs each step to be between 1 and 2 times the distance to the "
            "peak.",
            "It overshoots by more each time": "That needs each step to be over twice the distance to the peak.",
        },
        answer=int(factor < 0) + int(factor < -1),
        picture=Picture(
            "The first eight steps",
            "mean μ",
            "log L",
            [Series("log L", "maximum", along, curve), Series("The search", "guess", path, visited, "path")],
        ),
        hints=["Work out the first step. Is it nearer to the peak than the start was, and on which side?"],
        solution=f"Each step is {rate:g} × {n} = {number(rate * n)} times the distance to the peak, so it multiplies "
        f"that distance by {number(factor)}. The search goes {', '.join(number(mu, 3) for mu in path[:5])}, and so on. "
        f"It closes in only for a multiplier of the slope below 2 ÷ {n} = {number(2 / n)}.",
    )


@sheet.add("two_peaks", "Two peaks", far=between(10, 9, 14), share=one_of(0.8, 0.1, 0.2, 0.3, 0.75, 0.9))
def two_peaks(far: float, share: float) -> Prediction:
    y, start = np.array([-0.5, 0, 0.5, far - 0.25, far + 0.25]), round(share * far, 1)
    along = np.round(np.arange(-3, far + 3, 0.05), 2)
    heights = mlecore.loglik("cauchy", y, {"location": along, "scale": 1.0})
    route = [int(np.abs(along - start).argmin())]
    while (best := route[-1] - 1 + int(heights[route[-1] - 1 : route[-1] + 2].argmax())) != route[-1]:
        route.append(best)
    end, top = along[route[-1]], along[heights.argmax()]
    blind = "A search that only goes uphill climbs the hill that it starts on, and cannot see any other."
    follow = "Sketch the log-likelihood and mark the start. Then follow the search, one small step at a time."
    return Prediction(
        question=f"You fit the location of a Cauchy distribution, with its scale held at 1, to {shown(y)}. A search "
        f"starts at {start:g} and takes small steps uphill. Where does it stop?",
        options={
            "Near the three low values": follow,
            "Near the mean of all five": "That is where a normal model would peak. This one is a Cauchy.",
            "Near the two high values": follow,
        },
        answer=int(np.abs(end - np.array([0, y.mean(), far])).argmin()),
        picture=Picture(
            "The log-likelihood, and the way uphill",
            "location",
            "log L",
            [
                Series("log L", "maximum", along, heights),
                Series("The search", "guess", along[route[::-5]], heights[route[::-5]], "path"),
            ],
        ),
        hints=["Each cluster of values makes its own peak, with a valley between them. Which side is the start on?"],
        solution=f"It stops near {number(end, 2)}, and the highest peak is near {number(top, 2)}. {blind} So try "
        "several starts.",
    )
