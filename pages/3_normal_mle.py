"""Lesson 3: two parameters at once."""

import math
from collections.abc import Sequence

import streamlit as st

import mlecore
from mlecore import export
from mlecore.charts import landscape, palette
from mlecore.charts.contours import has_regions
from mlecore.charts.samples import Candidate, sample_view
from mlecore.charts.surface import joint_drop
from mlecore.charts.tangent import tangent_view
from mlecore.formatting import estimate, fixed, from_log, latex, number
from mlecore.inference.fit import Fit
from mlecore.lessons.normal_mle.charts import one_parameter_view, spread_about
from mlecore.lessons.stories import LABELS, SPEED_BASE, SPEED_IN_AIR, TEN_SPEEDS, plausible
from mlecore.reports.report import report
from mlecore.ui import controls, pickers, view
from mlecore.ui.charts import show
from mlecore.ui.display import answer, mathematics, table, tex
from mlecore.ui.lesson import Lesson
from mlecore.ui.results import estimates, report_table

lesson = Lesson("normal_mle")

SOURCES = ("normal_sample", "light", "michelson", "galton")
FIRST_WIDTH = 120.0


def ten_speeds() -> Fit:
    fit = mlecore.fit("normal", TEN_SPEEDS)
    lesson.code(lambda: export.scripts(fit))
    return fit


def fitted(sample: pickers.Sample) -> Fit:
    fit = sample.fit()
    lesson.code(lambda: export.scripts(fit))
    return fit


def pick_sample(default: str = "normal_sample") -> tuple[pickers.Sample, Fit]:
    with lesson.choices():
        sample = pickers.sample(SOURCES, "normal", default)
    return sample, fitted(sample)


def truth_of(sample: pickers.Sample) -> list[Candidate]:
    return [Candidate("Truth", sample.truth, palette.TRUTH)] if sample.truth else []


def loglik_at(y: Sequence[float], mu: float, sigma: float) -> float:
    return float(mlecore.loglik("normal", y, {"mu": mu, "sigma": sigma}))


def usual_rival(mu: float, sigma: float) -> tuple[float, float]:
    """N(65, 20), unless that would be off the picture."""
    if 30 < mu < 80 and 3 < sigma < 40:
        return 65, 20
    decimals = 1 - math.floor(math.log10(sigma))
    return round(mu + 1.5 * sigma, decimals), round(2 * sigma, decimals)


@lesson.step("slide", "Slide a bell")
def slide() -> None:
    fit = ten_speeds()
    lesson.brief(
        "In 1879 Albert Michelson timed light between two mirrors. These dots are his first ten results. Suppose that "
        "his errors follow a [[normal distribution]] around one speed, μ. Each grey line is one result’s [[density]], "
        "and their logs add up to the [[log-likelihood]].",
        "Drag the bell over the dots to make the log-likelihood as high as you can. Then commit.",
    )
    show(one_parameter_view(fit, LABELS["light"], 0, (fit.params["mu"], FIRST_WIDTH), 750))
    answer(
        f"The best μ is {number(fit.params['mu'])}, the mean of the ten results, which stands for "
        f"{SPEED_BASE + fit.params['mu']:,.0f} km/s. A dot far out in the bell’s tail has a very short line, and costs "
        "far more than a dot near the middle can gain."
    )


@lesson.step("widen", "Widen it")
def widen() -> None:
    fit = ten_speeds()
    mu, sigma = fit.params
    lesson.brief(
        "How well do his results agree with each other? That is the bell’s width: its [[standard deviation]], written "
        "σ (“sigma”), which is the distance from its centre to the dot on its side. The area under a bell is always 1, "
        "so a wider bell is a lower one. The mean stays at its best value here.",
        "Drag the dot on the bell’s side. Which is worse: much too narrow, or much too wide? Commit to the best width.",
    )
    show(one_parameter_view(fit, LABELS["light"], 1, (mu, sigma), 200))
    halved, doubled = (fixed(fit.loglik - loglik_at(TEN_SPEEDS, mu, factor * sigma), 1) for factor in (0.5, 2))
    answer(
        f"The best σ is {number(sigma, 3)} km/s, a typical distance of a result from the mean: square the distances, "
        "average them, and take the square root. Too narrow is worse. Halving σ lowers the log-likelihood by "
        f"{halved}, and doubling it by only {doubled}, because a narrow bell calls the outer results almost impossible."
    )


@lesson.step("surface", "Both at once")
def surface() -> None:
    fit = ten_speeds()
    lesson.brief(
        "With two [[parameters|parameter]], each guess is a point on a map: μ across and σ up. The log-likelihood is "
        "the height of the ground there. As on a walker’s map, each contour line joins points of equal height.",
        "Move the bell, or drag on the map, to clear the fog. Find the top of the hill, and commit.",
    )
    show(sample_view(fit, LABELS["light"], start=(800, 180), regions=False, terms=False, discovery=True))
    answer(
        f"The top is at {estimates(fit)}, the two values that you found one at a time. The numbers on the contours say "
        "how far below the top each one lies."
    )


@lesson.step("fit", "A hundred values")
def fit_by_hand() -> None:
    with lesson.choices("Other data, or another rival"):
        sample = pickers.sample(SOURCES, "normal")
        fit = fitted(sample)
        with view.current().keeping_the_guess():
            usual = usual_rival(*fit.params)
            values = controls.parameters("rival_", "Rival", sample.family.parameters, usual, repr(usual))
    lesson.brief(
        (
            f"Does the method work? Leave light aside: a computer made up these {fit.n:,} values from a bell that is "
            "secret until you commit. "
            if sample.truth
            else "The method works for any number of values. "
        )
        + "A large sample is drawn as a [[histogram]], whose area is 1, like a bell’s. "
        f"The pink dashed bell is a rival’s guess, μ = {number(values[0], 7)} and σ = {number(values[1], 7)}. It "
        f"scores {fixed(loglik_at(sample.y, *values), 1)}.",
        "Match your bell to the grey data, and commit. How far ahead of the rival are you?",
    )
    candidates = [*truth_of(sample), Candidate("Rival", values, palette.RIVAL)]
    drop = max(9, 0.3 * fit.n)
    show(sample_view(fit, sample.label, candidates, drop=drop, regions=False, terms=False, discovery=True))
    answer(
        f"The top is at {estimates(fit)}, where you would be "
        f"{fixed(fit.loglik - loglik_at(sample.y, *values), 1)} ahead of the rival."
        + (
            f" The secret bell, dashed green and a cross on the map, had μ = {number(sample.truth[0], 7)} and σ = "
            f"{number(sample.truth[1], 7)}. The estimate scores better than the truth itself, because it is tuned to "
            "this one sample, luck and all."
            if sample.truth
            else ""
        )
    )
    scored: list[tuple[str, Sequence[float], float]] = [("Maximum", tuple(fit.params), fit.loglik)]
    scored += [(c.label, c.values, loglik_at(sample.y, *c.values)) for c in candidates]
    table(
        "How the bells score",
        ["Bell", "μ", "σ", "Log-likelihood", "Likelihood"],
        [(name, *map(estimate, pair, fit.se), fixed(loglik), from_log(loglik)) for name, pair, loglik in scored],
    )


@lesson.step("regions", "How sure?")
def regions() -> None:
    sample, fit = pick_sample("light")
    drop, labelled = number(joint_drop(0.95), 2), has_regions(landscape.of_sample(fit))
    lesson.brief(
        ("Back to Michelson’s ten. " if sample.source == "light" else "")
        + "Other measurements would have put the top somewhere else, so give a whole patch of plausible guesses. The "
        "first lesson’s “7 times” is a drop of about 2 in the log-likelihood, and two parameters at once need a drop "
        f"of about {drop}. With plenty of data, that patch catches the true μ and σ in 95% of samples. It is called a "
        "95% [[confidence region]]."
        + f" With only {fit.n} values that promise is too rough, so these contours show drops instead."
        * (not labelled),
        f"Drag round the contour marked {'95%' if labelled else '−2'}, and watch how different the bells can be.",
    )
    show(sample_view(fit, sample.label, truth_of(sample), terms=False))
    where = ""
    for truth in truth_of(sample):
        below = fit.loglik - loglik_at(sample.y, *truth.values)
        where = f" Here the truth is {fixed(below, 2)} below the top."
    answer(
        f"All the way round you stay about {drop if labelled else 2} below the top, so the data support those bells "
        f"equally.{where} "
        "A small sample gives a large egg, which catches the truth somewhat less often than its label says. To see the "
        "patch shrink, simulate a larger sample under “Other data”."
    )


def verdict() -> str:
    fit = mlecore.fit("normal", TEN_SPEEDS)
    best, low, high = (round(SPEED_BASE + speed, -1) for speed in (fit.params["mu"], *plausible(fit, "mu")))
    return (
        f"**How fast is light?** These ten results say about {best:,.0f} km/s, with {low:,.0f} to {high:,.0f} "
        "plausible for μ alone (a drop of 2), from an instrument whose results scatter by about "
        f"{fit.params['sigma']:.0f} km/s. Today’s value in air is about {SPEED_IN_AIR:,}, outside that range: his "
        "apparatus read high, and no likelihood can see an error that all the results share."
    )


lesson.recap(
    verdict,
    "A [[normal distribution]] has two parameters, so its log-likelihood is a hill over a map.",
    "The best μ is the mean of the data, and the best σ is a typical distance from that mean.",
    "The contours near the top are [[confidence regions|confidence region]], and more data make them smaller.",
)


@lesson.step("solve", "Solve it", further=True)
def solve() -> None:
    _, fit = pick_sample()
    n, (mu, sigma) = fit.n, fit.params
    lesson.brief(
        "At the top the hill is level in both directions, which gives two equations. The first says that the best μ "
        "is the mean, whatever σ is. The chart holds μ there. [[Curvature|curvature]] is how fast the [[slope]] "
        "changes.",
        "Level the orange line and read the curvature. Work out 1 ÷ √(−curvature), and look for it in the table.",
    )
    show(tangent_view(landscape.of_sample(fit).along(1)))
    report_table(report(fit), names=("μ", "σ"))
    answer(
        f"The curvature at the top is {number(-(fit.se['sigma'] ** -2), 3)}, which gives "
        f"{number(fit.se['sigma'], 3)}: the [[standard error]] of the estimate of σ, or roughly how much it would vary "
        "between samples. A sharper peak makes it smaller. The lesson on uncertainty explains the table’s "
        "[[intervals|confidence interval]]."
    )
    with mathematics():
        st.markdown("With n values, a hat for an estimate, and ∂ for the slope in one direction:")
        st.latex(
            r"\log L(\mu, \sigma) = -n \log \sigma - \tfrac{n}{2} \log 2\pi - \frac{1}{2\sigma^2} \sum_i (y_i - \mu)^2"
        )
        first, second = st.columns(2)
        first.latex(
            r"\begin{aligned} \frac{\partial \log L}{\partial \mu} &= \frac{1}{\sigma^2} \sum_i (y_i - \mu) = 0 \\"
            rf"\hat\mu &= \frac{{1}}{{n}} \sum_i y_i = {latex(estimate(mu, fit.se['mu']))} \end{{aligned}}"
        )
        second.latex(
            r"\begin{aligned} \frac{\partial \log L}{\partial \sigma} &= -\frac{n}{\sigma} + \frac{1}{\sigma^3} \sum_i "
            r"(y_i - \hat\mu)^2 = 0 \\ "
            rf"\hat\sigma &= \sqrt{{\frac{{{tex(n * sigma**2, 6)}}}{{{n}}}}} = {tex(sigma, 5)} \end{{aligned}}"
        )
        st.markdown("The two standard errors come to σ̂ ÷ √n and σ̂ ÷ √(2n).")


@lesson.step("divisor", "Why software gives another σ", further=True)
def divisor() -> None:
    sample, fit = pick_sample()
    n, sigma, sd = fit.n, fit.params["sigma"], float(sample.y.std(ddof=1))
    digits = 4 + len(str(n))
    lesson.brief(
        f"The estimate of σ, written σ̂, is {number(sigma, digits)}. A spreadsheet’s STDEV and R’s `sd()` give "
        f"s = {number(sd, digits)}. Both add up the squared distances to the mean. σ̂ divides that by the number of "
        "values n, and s by n − 1, before taking the root.",
        "Look for a centre about which the data are less spread than about their own mean.",
    )
    show(spread_about(fit, sample.truth[0] if sample.truth else None))
    answer(
        "There is none. So the data are always at least as close to their own mean as to the true one, and σ̂² runs "
        f"low: on average it is (n − 1) ÷ n of σ², here {number((n - 1) / n, digits)}. Dividing by n − 1 makes the "
        "[[variance]] right on average. Maximum likelihood promises only the best fit to this sample."
    )
    squares = tex(n * sigma**2, digits)
    with mathematics():
        st.latex(
            rf"\hat\sigma = \sqrt{{\frac{{{squares}}}{{{n}}}}} = {tex(sigma, digits)} \qquad \allowbreak "
            rf"s = \sqrt{{\frac{{{squares}}}{{{n - 1}}}}} = {tex(sd, digits)}"
        )


lesson.run()
