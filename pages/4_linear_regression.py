"""Lesson 4: a normal distribution whose mean follows a line."""

import streamlit as st

from mlecore import export
from mlecore.charts.demonstrations import residuals_by_slope
from mlecore.charts.regression import regression_view
from mlecore.charts.squares import movable_points
from mlecore.formatting import counted, estimate, fixed, number, p_value
from mlecore.inference.fit import Fit
from mlecore.inference.least_squares import least_squares
from mlecore.lessons.demonstrations import TWO_GROUPS_SLOPE, two_groups
from mlecore.ui import controls, pickers
from mlecore.ui.display import plain, say, show, table, task, tex
from mlecore.ui.lesson import Lesson
from mlecore.ui.results import correlation

lesson = Lesson("linear_regression")

SOURCES = ("heights_weights", "galton", "cars", "zombies")
POINTS = ((1.0, 2.5), (2.5, 2.8), (4.0, 4.9), (5.0, 4.4), (6.5, 6.4), (9.0, 7.1))


def fitted(data: pickers.Scatter) -> Fit:
    fit = data.fit("normal")
    lesson.code(lambda: export.scripts(fit))
    return fit


@lesson.step("line", "Fit a line")
def line() -> None:
    with controls.row():
        data = pickers.scatter(SOURCES)
    fit = fitted(data)
    say(
        "Let the mean of a normal distribution slide along a line, α + βx. The sideways bells show what your line "
        "expects, and each [[residual]] (a thin orange stroke) is scored by its bell’s density."
    )
    show(regression_view(fit, data.x, data.y))
    st.latex(r"y_i \sim \text{Normal}(\alpha + \beta x_i,\ \sigma)")
    alpha, beta, sigma = map(estimate, fit.params, fit.se)
    task(
        "Drag on the surface to fit the line. Then change σ. Does the best line move?",
        f"The best line has α = {alpha} and β = {beta} whatever σ is: σ only makes the hill steeper or flatter. The "
        f"overall maximum, {fixed(fit.loglik)}, also needs σ = {sigma}. The model takes each "
        f"{plain(data.y)} to be normal around the line, independent of the rest, and with the same σ.",
    )


@lesson.step("least_squares", "Least squares")
def beside_least_squares() -> None:
    with controls.row():
        data = pickers.scatter(SOURCES)
    fit = fitted(data)
    lm, n, sigma = least_squares(fit), fit.n, fit.params.iloc[2]
    say(
        "The line enters the log-likelihood only through the sum of squared residuals, RSS, and with a minus sign. So "
        "the line with the highest likelihood is the line with the least squares."
    )
    st.latex(
        r"\log L = -n \log \sigma - \tfrac{n}{2} \log 2\pi - \frac{\text{RSS}}{2\sigma^2} \qquad "
        r"\text{RSS} = \sum_i (y_i - \alpha - \beta x_i)^2"
    )
    names = ["intercept α", "slope β", "σ"]
    with st.container(horizontal=True, gap="large"):
        with st.container(width=370):
            rows = [
                (name, number(value, 7), number(se, 5))
                for name, value, se in zip(names, fit.params, fit.se, strict=True)
            ]
            table("Maximum likelihood", ["Parameter", "Estimate", "Standard error"], rows)
            st.markdown(f"Log-likelihood {fixed(fit.loglik)}, from {n:,} rows.")
        with st.container(width=480):
            table(
                "Least squares, as R’s lm gives it",
                ["Parameter", "Estimate", "Standard error", "t", "p"],
                [
                    (name, number(row.estimate, 7), number(row.se, 5), number(row.t), p_value(row.p))
                    for name, row in zip(names, lm.table.itertuples(), strict=False)
                ],
            )
            st.markdown(
                f"Residual standard error {number(lm.residual_se, 7)} on {counted(lm.df, 'degree')} of freedom.  \n"
                f"R² {number(lm.r_squared)}, adjusted {number(lm.adj_r_squared)}.  \n"
                f"F {number(lm.f)} on 1 and {lm.df:,} degrees of freedom, p {p_value(lm.f_pvalue, sign=True)}."
            )
    squares = tex(n * sigma**2, 7)
    st.latex(
        rf"\hat\sigma = \sqrt{{\frac{{{squares}}}{{{n}}}}} = {tex(sigma, 7)} \qquad "
        rf"\text{{residual SE}} = \sqrt{{\frac{{{squares}}}{{{lm.df}}}}} = {tex(lm.residual_se, 7)}"
    )
    task(
        "Compare the two tables. What agrees exactly, and what only nearly?",
        "The intercept and slope agree exactly. Least squares divides RSS by n − 2, because two coefficients were "
        f"fitted, so its σ and its standard errors are {number(lm.residual_se / sigma, 7)} times as large. Least "
        "squares itself needs no normal distribution; normal errors are what make it equal to maximum likelihood.",
    )


@lesson.step("residuals", "Must y be normal?")
def residuals() -> None:
    x, y = two_groups()
    fit = fitted(pickers.Scatter.of(list(zip(x, y, strict=True))))
    say(
        "These simulated data meet every assumption of the model, yet y has two humps. You can see them in the "
        "histogram, because a flat line’s [[residuals|residual]] are just y minus its mean."
    )
    show(residuals_by_slope(x, y))
    task(
        "Raise the slope one step at a time. Where do the residuals look normal?",
        f"The humps merge into one bell near the true slope, {TWO_GROUPS_SLOPE}; the fit gives "
        f"{number(fit.params.iloc[1])}. They came from the two clusters in x, about which the model assumes nothing. "
        "So check the residuals, not y.",
    )


@lesson.step("centre", "Centre x")
def centre() -> None:
    with controls.row():
        raw = pickers.scatter(SOURCES)
        data = raw.centred() if controls.toggle("centred", "Centre x") else raw
    fit = fitted(data)
    say(
        "The intercept is the line’s height at x = 0. When the data are far from 0, tilting the line swings that "
        "height a long way, and the hill becomes a slanted ridge. Here α̂ and β̂ correlate at "
        f"**{fixed(correlation(fit))}**."
    )
    show(regression_view(fit, data.x, data.y))
    task(
        "Walk along the ridge and watch where the line pivots. Then switch on “Centre x”, which subtracts x’s mean.",
        "Along the ridge the line pivots near the middle of the data. Centring puts x = 0 there, so the intercept "
        "becomes the mean of y and the correlation becomes 0. The slope and the maximum log-likelihood do not change: "
        "it is the same line, described differently.",
    )


@lesson.step("points", "Move a point")
def points() -> None:
    say("Now the line is always the best fit, and the data are yours to move. Drag a point, or type its place below.")
    show(movable_points(POINTS))
    task(
        "Lower a middle point by 3, and put it back. Then lower the last point by the same amount.",
        "The middle point mostly lowers the line, and inflates σ. The outer one tilts it, because points far from the "
        "mean of x have more leverage. Bunch the points together sideways, and the confidence regions grow along the "
        "slope: the data no longer pin it down.",
    )
    fitted(pickers.Scatter.of(POINTS))


lesson.recap(
    "Linear regression is a normal distribution whose mean is α + βx.",
    "With normal errors, maximum likelihood and least squares give the same line. They differ in dividing by n or by "
    "n − 2 for σ.",
    "It is the [[residuals|residual]] that the model takes to be normal, not y as a whole.",
    "Intercept and slope correlate unless the mean of x is 0. Centring x removes that and leaves the fit unchanged.",
)
lesson.run()
