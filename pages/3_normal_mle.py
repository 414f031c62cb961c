"""Lesson 3: two parameters at once."""

import math
from collections.abc import Sequence

import streamlit as st

import mlecore
from mlecore import export
from mlecore.charts import palette
from mlecore.charts.by_hand import tangent_view
from mlecore.charts.samples import FEWEST_FOR_REGIONS, Candidate, sample_view
from mlecore.charts.squares import spread_about
from mlecore.formatting import estimate, fixed, from_log, latex, number
from mlecore.inference import landscape
from mlecore.inference.fit import Fit
from mlecore.inference.report import report
from mlecore.inference.surface import joint_drop
from mlecore.ui import controls, pickers
from mlecore.ui.display import say, show, table, task, tex
from mlecore.ui.lesson import Lesson
from mlecore.ui.results import estimates, report_table

lesson = Lesson("normal_mle")


def pick_sample() -> tuple[pickers.Sample, Fit]:
    sample = pickers.sample(("normal_sample", "michelson", "galton"), family="normal")
    fit = sample.fit()
    lesson.code(lambda: export.scripts(fit))
    return sample, fit


def truth_of(sample: pickers.Sample) -> list[Candidate]:
    return [Candidate("Truth", sample.truth, palette.TRUTH)] if sample.truth else []


def loglik_at(sample: pickers.Sample, mu: float, sigma: float) -> float:
    return float(mlecore.loglik("normal", sample.y, {"mu": mu, "sigma": sigma}))


def usual_rival(mu: float, sigma: float) -> tuple[float, float]:
    """N(65, 20), unless that would be off the picture."""
    if 30 < mu < 80 and 3 < sigma < 40:
        return 65, 20
    decimals = 1 - math.floor(math.log10(sigma))
    return round(mu + 1.5 * sigma, decimals), round(2 * sigma, decimals)


@lesson.step("fit", "Fit by hand")
def fit_by_hand() -> None:
    sample, fit = pick_sample()
    mu, sigma = fit.params
    say(
        "A normal distribution has two parameters, so its [[log-likelihood]] is a surface: a hill seen from above, "
        "bluer where it is higher. Every point on it is one bell curve."
    )
    chart = st.container()
    with controls.row():
        usual = usual_rival(mu, sigma)
        values = controls.parameters("rival_", "Rival", sample.family.parameters, usual, repr(usual))
    candidates = [*truth_of(sample), Candidate("Rival", values, palette.RIVAL)]
    halved, doubled = (fixed(fit.loglik - loglik_at(sample, mu, factor * sigma), 1) for factor in (0.5, 2))
    with chart:
        show(sample_view(fit, sample.label, candidates, drop=max(9, 0.3 * fit.n)))
        task(
            "Drag sideways, then up and down. Is a σ that is too small punished more or less than one that is too "
            "large?",
            f"μ slides the bell and σ widens it. Halving the best σ lowers log L by {halved}, and doubling it by only "
            f"{doubled}: a narrow bell calls the outer values nearly impossible. The top is at {estimates(fit)}."
            + (" It beats even the truth, because it is tuned to this one sample." if sample.truth else ""),
        )
    scored: list[tuple[str, Sequence[float], float]] = [("Maximum", (mu, sigma), fit.loglik)]
    scored += [(c.label, c.values, loglik_at(sample, *c.values)) for c in candidates]
    table(
        "Candidates for these data",
        ["Candidate", "μ", "σ", "Log-likelihood", "Likelihood"],
        [(name, *map(estimate, values, fit.se), fixed(loglik), from_log(loglik)) for name, values, loglik in scored],
    )


@lesson.step("regions", "Read the surface")
def regions() -> None:
    sample, fit = pick_sample()
    say(
        "Close to the top, the contours measure uncertainty. The guesses with log L within "
        f"{number(joint_drop(0.95), 3)} of the maximum form an approximate 95% [[confidence region]]: in large "
        "samples, a region drawn this way contains the true pair 95% of the time."
    )
    show(sample_view(fit, sample.label, truth_of(sample)))
    if fit.n < FEWEST_FOR_REGIONS:
        say(
            f"With only {fit.n} values that approximation is too poor, so these contours show drops and no percentages."
        )
    where = ""
    for truth in truth_of(sample):
        drop = fit.loglik - loglik_at(sample, *truth.values)
        side = "inside" if drop <= joint_drop(0.95) else "outside"
        where = f" Here the truth is {fixed(drop, 2)} below, so it is {side}."
    task(
        "Drag along the 95% contour and read how far below the maximum you are. Then choose “Simulate a sample”, with "
        "n = 10 and 10,000, and read the axes.",
        f"The drop stays near {number(joint_drop(0.95), 3)} all the way round.{where} A small sample gives an egg "
        "shape, and a region that catches the truth less often than its label says. A large one gives a tiny ellipse.",
    )


@lesson.step("solve", "Solve it")
def solve() -> None:
    _, fit = pick_sample()
    n, (mu, sigma) = fit.n, fit.params
    say(
        "At the top the surface is level in both directions, which gives two equations. The first says that μ̂ is the "
        "sample mean, whatever σ is. The chart holds μ there and leaves σ to you."
    )
    show(tangent_view(landscape.of_sample(fit).along(1)))
    task(
        "Level the tangent and read the curvature. Work out 1 ÷ √(−curvature), and look for it in the table.",
        f"The curvature at the top is {number(-(fit.se['sigma'] ** -2), 3)}, which gives "
        f"{number(fit.se['sigma'], 3)}: the [[standard error]] of σ̂, or roughly how much it would vary between "
        "samples. A sharper peak makes it smaller. For the normal distribution the two standard errors come to σ̂ ÷ "
        "√n and σ̂ ÷ √(2n).",
    )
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
    report_table(report(fit), names=("μ", "σ"))


@lesson.step("divisor", "σ̂ is not sd()")
def divisor() -> None:
    sample, fit = pick_sample()
    n, sigma, sd = fit.n, fit.params["sigma"], float(sample.y.std(ddof=1))
    digits = 4 + len(str(n))
    say(
        f"Maximum likelihood gives σ̂ = {number(sigma, digits)}, but the sample standard deviation, R’s `sd()`, is s "
        f"= {number(sd, digits)}. Both start from the squared distances to the sample mean. σ̂ divides their sum by "
        "n, and s by n − 1."
    )
    show(spread_about(fit, sample.truth[0] if sample.truth else None))
    task(
        "Look for a centre about which the data are less spread than about their own mean.",
        "There is none. So the data are always at least as close to their own mean as to the true one, and σ̂² runs "
        f"low: on average it is (n − 1) ÷ n of σ², here {number((n - 1) / n, digits)}. Dividing by n − 1 removes that "
        "bias from the variance. Maximum likelihood promises the best fit to this sample, not an unbiased estimate.",
    )
    squares = tex(n * sigma**2, digits)
    st.latex(
        rf"\hat\sigma = \sqrt{{\frac{{{squares}}}{{{n}}}}} = {tex(sigma, digits)} \qquad "
        rf"s = \sqrt{{\frac{{{squares}}}{{{n - 1}}}}} = {tex(sd, digits)}"
    )


lesson.recap(
    "With two parameters the log-likelihood is a surface, and its contours are approximate "
    "[[confidence regions|confidence region]].",
    "For normal data μ̂ is the sample mean, and σ̂ is the root mean square distance from it.",
    "The sharper the peak, the smaller the [[standard error]].",
    "σ̂ divides by n and the sample standard deviation by n − 1, so σ̂ is a little smaller.",
)
lesson.run()
