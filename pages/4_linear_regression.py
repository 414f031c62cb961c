"""Lesson 4: a normal distribution whose mean follows a line."""

import numpy as np
import streamlit as st

from mlecore import export
from mlecore.charts.regression import regression_view
from mlecore.formatting import counted, estimate, fixed, number, p_value
from mlecore.inference.fit import Fit
from mlecore.inference.least_squares import least_squares
from mlecore.lessons.linear_regression import charts as lines
from mlecore.lessons.linear_regression.points import movable_points
from mlecore.lessons.linear_regression.two_groups import TWO_GROUPS_SLOPE, residuals_by_slope, two_groups
from mlecore.ui import pickers, view
from mlecore.ui.charts import show
from mlecore.ui.display import answer, held_back, mathematics, plain, table, tex
from mlecore.ui.lesson import Lesson

lesson = Lesson("linear_regression")

SOURCES = ("heights_weights", "ten_cars", "cars", "galton", "zombies")
POINTS = ((1.0, 2.5), (2.5, 2.8), (4.0, 4.9), (5.0, 4.4), (6.5, 6.4), (9.0, 7.1))
NAMES = ("intercept α", "slope β", "σ")
POOR_LINE, ASKED_SPEED = (30.0, 1.0), 20


def fitted(data: pickers.Scatter) -> Fit:
    fit = data.fit("normal")
    lesson.code(lambda: export.scripts(fit))
    return fit


def pick_data(default: str = "heights_weights") -> tuple[pickers.Scatter, Fit]:
    with lesson.choices():
        data = pickers.scatter(SOURCES, default=default)
    return data, fitted(data)


def best_line(fit: Fit) -> str:
    alpha, beta = map(estimate, fit.params.iloc[:2], fit.se)
    return f"α = {alpha} and β = {beta}"


@lesson.step("ends", "Move a line")
def ends() -> None:
    cars = pickers.ten_cars()
    lesson.brief(
        "Ten cars of the 1920s braked from different speeds. A straight line can sum them up. It has two parameters: "
        "its [[intercept]] α (“alpha”), the height at speed 0, and its [[slope]] β (“beta”), the extra feet for each "
        "extra mile an hour. Each thin stroke is a [[residual]]: how far the line misses that car.",
        f"Drag the line’s two dots until it runs among the cars. How far would a car at {ASKED_SPEED} mph go?",
    )
    show(lines.by_eye(fitted(cars), cars.x, cars.y, POOR_LINE, ASKED_SPEED, ("mph", "feet")))
    answer(
        "Most lines that look right say 55 to 65 feet. No line passes through every car, and two people will draw "
        "different ones. To choose between lines, you need a score."
    )


@lesson.step("bells", "A bell on each car")
def bells() -> None:
    cars = pickers.ten_cars()
    fit = fitted(cars)
    lesson.brief(
        "Let the line be the *mean* distance at each speed, with cars scattering around it in a [[normal "
        "distribution]]. That puts a bell on its side at every car. The thick bar at a car shows its [[density]] under "
        "that bell, and vanishes far out in the tail. The logs of the ten densities add up to the [[log-likelihood]].",
        "Move the line to make the log-likelihood high, then adjust the bells’ width σ. Commit when you are done.",
    )
    show(lines.with_bells(fit, cars.x, cars.y, (*POOR_LINE, 12.0)))
    answer(
        f"The best line has {best_line(fit)}, and the best σ is {number(fit.params.iloc[2], 3)} feet. Fitting a line "
        "in this way is called *linear regression*. No car stops in a negative distance: a straight line is only a "
        "rough guide, and it fails at the lowest speeds."
    )
    with mathematics():
        st.markdown("Car number i has speed x and stopping distance y, and ~ means “is drawn from”.")
        st.latex(r"y_i \sim \text{Normal}(\text{mean } \alpha + \beta x_i,\ \text{standard deviation } \sigma)")


@lesson.step("squares", "Squares")
def squares() -> None:
    cars = pickers.ten_cars()
    fit = fitted(cars)
    lesson.brief(
        "Under a bell, the log of a car’s density falls with the *square* of its [[residual]]: twice the miss costs "
        "four times as much. Here each residual is one side of a shaded square, and σ stays at its best value.",
        "No line can shrink every square to 0. Make their sum as small as you can, watch the log-likelihood, and "
        "commit.",
    )
    show(lines.with_squares(fit, cars.x, cars.y, POOR_LINE, discovery=True))
    answer(
        f"It is the same line, {best_line(fit)}, with squares that add up to {number(fit.n * fit.theta[2] ** 2, 4)}. "
        "Whatever shrinks their sum raises the likelihood. So the old rule of [[least squares]] is maximum likelihood "
        "with bell-shaped scatter. To get the best σ, divide that sum by the number of cars and take the square root."
    )
    with mathematics():
        st.markdown("The line enters only through the sum of the squares, and with a minus sign:")
        st.latex(
            r"\log L = -n \log \sigma - \tfrac{n}{2} \log 2\pi - \frac{1}{2\sigma^2} "
            r"\sum_i (y_i - \alpha - \beta x_i)^2"
        )


@lesson.step("line", "The hill")
def line() -> None:
    data, fit = pick_data("ten_cars")
    lesson.brief(
        "Every line is one point on a map, with the intercept across and the slope up. The log-likelihood makes a "
        "hill on it, as it did for a single bell. The four sideways bells show the scatter that your guess expects. "
        "The intercept is the line’s height where the bottom axis, x, reads 0, which may be off the chart.",
        "Clear the fog by moving the line, or by dragging on the map. What shape is the hill? Commit at its top.",
    )
    show(regression_view(fit, data.x, data.y, discovery=True))
    tilt = abs(fit.cov.iloc[0, 1]) / (fit.se.iloc[0] * fit.se.iloc[1])
    if tilt > 0.8:
        shape = "a long ridge, because a change of slope can be almost made up for by a change of intercept"
    elif tilt > 0.3:
        shape = "a tilted oval, because a change of slope can be partly made up for by a change of intercept"
    else:
        shape = "hardly tilted, because these data lie around x = 0"
    answer(
        f"The top is at {best_line(fit)}. The hill is {shape}. "
        "Changing σ makes the hill steeper or flatter, and never moves its top. The highest log-likelihood, "
        f"{fixed(fit.loglik)}, needs σ = {number(fit.params.iloc[2])}."
    )


@lesson.step("least_squares", "A thousand people")
def beside_least_squares() -> None:
    data, fit = pick_data()
    lm, n, sigma = least_squares(fit), fit.n, fit.params.iloc[2]
    lesson.brief(
        (
            "Here are the weights in pounds and heights in inches of 1,000 imaginary people. "
            if data.source == "heights_weights"
            else f"Here is {plain(data.y)} against {plain(data.x)}, in {counted(n, 'row')}. "
        )
        + "With many points, lines that look alike can have very different likelihoods.",
        "Fit the line until it looks right, and commit. How far below the maximum are you?",
    )
    show(lines.with_squares(fit, data.x, data.y, None, discovery=True))
    answer(
        f"The best line has {best_line(fit)}. A log-likelihood that is 2 lower means about a seventh of the "
        "likelihood. Software for [[least squares]] finds exactly this line. Only its σ differs, because it divides "
        f"the sum of the squares by {lm.df:,} and not by {n:,}, to allow for the two parameters that were tuned to "
        "these points."
    )
    theirs = [*lm.table["estimate"], lm.residual_se]
    rows = [
        (name, number(ours, 7), number(other, 7)) for name, ours, other in zip(NAMES, fit.params, theirs, strict=True)
    ]
    table(f"At the maximum, {fixed(fit.loglik)}", ["Parameter", "Maximum likelihood", "Least squares"], rows)
    total = tex(n * sigma**2, 7)
    with mathematics():
        st.markdown("Least squares takes 2 off the divisor, one for each parameter of the line.")
        st.latex(
            rf"\sqrt{{\frac{{{total}}}{{{n}}}}} = {tex(sigma, 7)} \qquad \allowbreak "
            rf"\sqrt{{\frac{{{total}}}{{{lm.df}}}}} = {tex(lm.residual_se, 7)}"
        )


def verdict() -> str:
    alpha, beta, sigma = pickers.ten_cars().fit("normal").params
    return (
        f"**How far does a car take to stop?** At {ASKED_SPEED} mph, a typical car of the time took about "
        f"{alpha + beta * ASKED_SPEED:.0f} feet, give or take {sigma:.0f}. Each extra mile an hour added about "
        f"{beta:.0f} feet, over the speeds that were tried."
    )


lesson.recap(
    verdict,
    "Linear regression is a [[normal distribution]] whose mean follows a line.",
    "Each point is scored by its [[residual]], and the scores add up as they did for one sample.",
    "With bell-shaped scatter of one width, maximum likelihood and [[least squares]] give the same line.",
)


@lesson.step("lm", "The table that software prints", further=True)
def software_table() -> None:
    data, fit = pick_data()
    lm = least_squares(fit)
    lesson.brief(
        "Software such as R’s `lm` prints more than the line. One figure, R², compares it with a flat line at the "
        "mean. It is the share of the squares about that flat line which the fitted line removes.",
        "Make the share removed as large as you can. Then find that number under the table.",
    )
    show(lines.against_flat(fit, data.x, data.y))
    table(
        "Least squares, as R’s lm gives it",
        ["Parameter", "Estimate", "Standard error", "t", "p", "Standard error by maximum likelihood"],
        [
            (name, number(row.estimate, 7), number(row.se, 5), number(row.t), p_value(row.p), number(se, 5))
            for name, row, se in zip(NAMES, lm.table.itertuples(), fit.se, strict=False)
        ],
    )
    held_back().markdown(
        f"Residual standard error {number(lm.residual_se, 7)} on {counted(lm.df, 'degree')} of freedom. "
        f"R² {number(lm.r_squared)}, adjusted {number(lm.adj_r_squared)}. "
        f"F {number(lm.f)} on 1 and {lm.df:,} degrees of freedom, p {p_value(lm.f_pvalue, sign=True)}."
    )
    answer(
        f"The best line removes R² = {number(lm.r_squared, 3)}. Adjusted R² takes a little off for fitting a slope.\n\n"
        "- A [[standard error]] says how much an estimate would vary from sample to sample.\n"
        "- t is the estimate divided by its standard error. [[p|p-value]] is the chance of a t so far from 0 if the "
        "true value were 0.\n"
        "- The residual standard error estimates σ. Its degrees of freedom are the number of rows less 2.\n"
        "- F tests the line against the flat one. With a single slope it is that slope’s t, squared."
    )


@lesson.step("residuals", "Must y be normal?", further=True)
def residuals() -> None:
    x, y = two_groups()
    fit = fitted(pickers.Scatter.of(list(zip(x, y, strict=True))))
    lesson.brief(
        "These simulated data meet every assumption of linear regression, yet y has two humps. You can see them in "
        "the histogram, because a flat line’s [[residuals|residual]] are just y minus its mean.",
        "Raise the slope one step at a time. Where do the residuals look like a bell?",
    )
    show(residuals_by_slope(x, y))
    answer(
        f"The humps merge into one bell near the true slope, {TWO_GROUPS_SLOPE}; the fit gives "
        f"{number(fit.params.iloc[1])}. They came from the two clusters in x, about which the model assumes nothing. "
        "So check the residuals, not y."
    )


@lesson.step("centre", "Centre x", further=True)
def centre() -> None:
    with lesson.choices():
        data = pickers.scatter(SOURCES)
    raw, centred = data.fit("normal"), data.centred().fit("normal")
    lesson.brief(
        "The intercept is the line’s height at x = 0. When the data are far from 0, tilting the line swings that "
        "height a long way, and the hill becomes a slanted ridge. A correlation near −1 or 1 means a thin ridge.",
        "Tilt the line about the middle of the data, and watch the map. Then tick “Centre x”, which subtracts the mean "
        "from every x.",
    )
    starts_centred = view.current().unread.get("centred") == "1"
    held = show(lines.centring(raw, centred, data.x, data.y, starts_centred), report=lesson.is_showing_code())
    answer(
        "Centring puts x = 0 in the middle of the data, so the best intercept becomes the mean of y and the "
        "correlation becomes 0. Your line, its slope and its log-likelihood do not change: it is the same line, "
        "described differently."
    )
    lesson.code(lambda: export.scripts(centred if held["centred"] == [1] else raw))


@lesson.step("points", "Move a point", further=True)
def points() -> None:
    lesson.brief(
        "Now the line is always the best fit, and the data are yours to move. The patches on the map are "
        "[[confidence regions|confidence region]] for the line.",
        "Lower a middle point by 3, and put it back. Do the same with the last point. Then bunch the points sideways.",
    )
    held = show(movable_points(POINTS), report=lesson.is_showing_code())
    answer(
        "The middle point mostly lowers the line, and inflates σ. The outer one tilts it, because points far from the "
        "mean of x have more leverage. Bunched points no longer pin the slope down, so the regions grow: watch the "
        "numbers on the axes."
    )
    lesson.code(lambda: export.scripts(pickers.Scatter.of(np.reshape(held["points"], (-1, 2)).tolist()).fit("normal")))


lesson.run()
