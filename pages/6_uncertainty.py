"""Lesson 6: from the curvature of the peak to intervals, tests and coverage."""

from collections.abc import Iterable, Mapping

import streamlit as st

import mlecore
from mlecore.formatting import fixed, listed, number, p_value
from mlecore.lessons.uncertainty import comparison_charts, comparisons, experiments, sampling_charts, scripts
from mlecore.lessons.uncertainty import interval_charts as curve_charts
from mlecore.lessons.uncertainty.examples import EXAMPLES, WITH_OTHERS, Example
from mlecore.lessons.uncertainty.experiments import AT_95
from mlecore.lessons.uncertainty.interval_charts import METHODS
from mlecore.lessons.uncertainty.sections import section_of
from mlecore.tables.datasets import DATASETS
from mlecore.ui import controls, pickers, view
from mlecore.ui.charts import show
from mlecore.ui.display import answer, mathematics, plain, say, table, tex
from mlecore.ui.lesson import Lesson
from mlecore.ui.simulating import simulated

lesson = Lesson("uncertainty")


def span(ends: Iterable[float]) -> str:
    return " to ".join(map(number, ends))


def matrix(rows: list[list[float]]) -> str:
    body = r" \\ ".join(" & ".join(tex(value) for value in row) for row in rows)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}" if len(rows) > 1 else body


def describe(words: str) -> None:
    st.caption(plain(words), width=520)


def pick_model(examples: Mapping[str, Example] = EXAMPLES, scope: str = "") -> Example:
    return examples[controls.choice("model", "Model", {key: e.title for key, e in examples.items()}, scope=scope)]


def pick_data(keys: Iterable[str], scope: str) -> str:
    return controls.choice("data", "Data", {key: DATASETS[key].title for key in keys}, scope=scope)


def pick_truth(example: Example) -> float:
    usual = example.truth[example.name]
    step = 1 if usual > 2 else 0.05 if usual < 1 else 0.5
    return controls.number("truth", f"True {example.symbol}", usual, *example.truth_range, example.key, step)


def pick_size(example: Example) -> int:
    return controls.whole("n", "Sample size n", example.usual_n, 5, experiments.MOST_N, example.key, 5)


def pick_samples(usual: int = 2000, scope: str = "") -> int:
    return controls.whole("samples", "Samples", usual, 100, experiments.MOST_SAMPLES, scope, 1000)


def pick_example(examples: Mapping[str, Example] = EXAMPLES, scope: str = "") -> Example:
    with lesson.choices():
        return pick_model(examples, scope)


@lesson.step("curvature", "Curvature")
def curvature() -> None:
    example = pick_example()
    lesson.code(lambda: scripts.curvature(example))
    section = section_of(example)
    lesson.brief(
        f"{example.story} A sharp peak rules out nearby values, and a flat one does not. A parabola, the curve of −x², "
        "can be matched to the peak’s [[curvature]]. The distance at which it is 0.5 below the peak is the [[standard "
        "error]], 1 ÷ √(−curvature): roughly how much the estimate would vary between samples.",
        "How many copies of the data will halve the standard error? Guess, then drag.",
    )
    show(curve_charts.curvature(section))
    answer(
        f"Four, which take it from {number(example.se)} to {number(example.se / 2)}. Log-likelihoods add, so four "
        "times the data give four times the curvature, and the standard error falls as 1 ÷ √n. With enough data, the "
        "top of the curve cannot be told from its parabola. (Copies stand in for new data here. Real duplicates add "
        "nothing.)"
    )
    (hessian, covariance), symbols = map(matrix, section.matrices), example.symbols
    with mathematics():
        st.markdown(
            "For one copy of the data, H is the second derivative at the peak. Change its sign, invert it and take "
            "the root."
            if len(symbols) == 1
            else f"For one copy of the data, the *Hessian* H holds the second derivatives in {listed(symbols)}. Change "
            "its sign, invert the whole matrix, and take roots along the diagonal. That allows for the other "
            "parameters being unknown too, and so does the curve above, which refits them at every point."
        )
        st.latex(rf"H = {hessian} \qquad \allowbreak (-H)^{{-1}} = {covariance}")
        st.latex(rf"\text{{SE}}(\hat{{{example.latex}}}) = \sqrt{{{tex(section.variance)}}} = {tex(example.se)}")


@lesson.step("intervals", "Intervals")
def intervals() -> None:
    example = pick_example()
    section = section_of(example)
    lesson.code(lambda: scripts.intervals(section))
    lesson.brief(
        f"{example.story} A [[confidence interval]] can be all the values at which the curve is above the orange cut. "
        "The *profile* interval cuts the curve itself, and the [[Wald interval]] cuts the parabola. Two rivals use no "
        "curve: the [[bootstrap]] refits samples simulated from the fit, and an *exact* interval comes from a formula, "
        "where there is one.",
        "For one parameter, 95% is a drop of 1.92. Drag the cut from 50% down to 99%. When do the profile and Wald "
        "intervals agree best?",
    )
    show(curve_charts.intervals(section))
    if section.unfitted:
        say(
            f"Of the bootstrap’s {section.resampled.size:,} samples, {section.unfitted:,} have no maximum, too many to "
            "give an interval."
        )
    ends = section.intervals_at(0.95)
    below, above = (number(abs(end - example.estimate), 3) for end in ends["profile"])
    impossible = not section.domain.contains(ends["wald"][0])
    answer(
        f"Near the top, where the parabola fits. At 95% Wald reaches {number(ends['wald'][1] - example.estimate, 3)} "
        f"each way, and the profile reaches {below} below the estimate and {above} above it. "
        + f"Wald’s lower end is {number(ends['wald'][0], 3)}, which {example.symbol} cannot be. " * impossible
        + "A profile interval follows the curve’s real shape, and never holds an impossible value."
    )
    with mathematics():
        st.markdown("95% of a normal distribution lies within 1.96 standard deviations of its mean.")
        st.latex(
            r"\begin{aligned} \text{95\% profile:} &\quad \text{drop} \le 1.96^2 / 2 = 1.92 \\"
            rf"\text{{95\% Wald:}} &\quad {tex(example.estimate)} \pm 1.96 \times {tex(example.se)} \end{{aligned}}"
        )


@lesson.step("profile", "Profile")
def profile() -> None:
    example = pick_example(WITH_OTHERS, "profile")
    section = section_of(example)
    lesson.code(lambda: scripts.slice_and_profile(section))
    lesson.brief(
        f"{example.story} To judge a value of {example.symbol}, you could *slice*: leave the other parameters at their "
        "estimates. But you do not know those either. The [[profile|profile likelihood]] refits them, to give each "
        "value its best chance.",
        "Drag away from the peak, and watch the square on the slice and the dot on the profile. Which falls faster?",
    )
    show(curve_charts.slice_and_profile(section))
    table(
        f"The 95% interval for {example.symbol} along each path",
        ["Path", "Other parameters", "Interval"],
        [
            ("Slice", "stay put", span(section.slice_interval)),
            ("Profile", "are refitted", span(section.profile_interval)),
        ],
        words=[1],
    )
    reasons = {
        "centred": "With x centred, every slope has the same best intercept, so there is almost nothing to refit.",
        "normal": "The best σ grows as μ moves away from the data, which excuses part of the miss.",
        "gamma": "A larger shape can be offset by a larger rate, which keeps the mean where the data are.",
    }
    steeper = "A steeper slope can be offset by a lower intercept, and the slice forbids that."
    answer(
        f"The slice never falls more slowly, since refitting can only help. {reasons.get(example.key, steeper)} The "
        f"profile’s interval is {fixed(section.narrowing, 2)} times as wide."
        + (
            " σ is refitted too, though the map shows the surface at its estimate."
            if example.family == "normal" and example.x_range
            else ""
        )
    )


@lesson.step("tests", "Tests")
def tests() -> None:
    example = pick_example()
    lesson.code(lambda: scripts.tests(example))
    lesson.brief(
        f"{example.story} Could the truth be one chosen value, the *null*? The drop there, the distance to the peak "
        "and the slope each give a *statistic*, as the key shows (“score” is another word for slope). If the null is "
        "true and n is large, each statistic roughly follows the χ² (“chi-squared”) curve. A flag, of any height, "
        "marks each on it. The area to a flag’s right is its [[p-value]], and a small one casts doubt on the null.",
        "Drag the null value to the peak and away again. Then choose the logistic slope under “Other data”, and "
        "compare the tests at 0.",
    )
    show(curve_charts.three_tests(section_of(example)))
    null = {example.name: example.null}
    ratio, wald, score = (
        test(example.fit, null) for test in (mlecore.profile_test, mlecore.wald_test, mlecore.score_test)
    )
    answer(
        f"All three are 0 at the peak, and on a true parabola they would agree everywhere. At {example.symbol} = "
        f"{number(example.null)}, Wald’s test gives p {p_value(wald.pvalue, sign=True)} and the [[likelihood ratio "
        f"test]] gives p {p_value(ratio.pvalue, sign=True)}. Wald sees only the peak. A very strong logistic effect "
        "has a flat peak with a steep drop beside it, so Wald can miss it altogether: the Hauck–Donner effect."
    )
    with mathematics():
        table(
            f"Three tests of {example.symbol} = {number(example.null)}; p is the χ² area beyond the statistic",
            ["Test", "Formula", "Statistic", "p"],
            [
                (name, formula, fixed(result.statistic, 2), p_value(result.pvalue))
                for name, formula, result in (
                    ("Likelihood ratio", "2 × drop", ratio),
                    ("Wald", "(distance ÷ standard error)²", wald),
                    ("Score", "slope² ÷ (−curvature expected at the null)", score),
                )
            ],
            words=[1],
        )


@lesson.step("sampling", "Repeats")
def sampling() -> None:
    with lesson.choices("Another model, truth or luck"), view.current().keeping_the_guess():
        example = pick_model()
        settings = pick_truth(example), pick_samples(), pickers.seed()
    lesson.code(lambda: scripts.sampling(example, *settings))
    lesson.brief(
        "A [[standard error]] is a claim about repeating the study, so repeat it. Draw many samples from a known "
        f"truth, {example.symbol} = {number(settings[0])}, and fit each one. For large n the estimates should pile up "
        "in a normal curve around it. An estimate is *on an edge* when it is the most extreme value allowed, such as "
        "0.",
        f"From n = {experiments.SIZES[-3]} to n = {experiments.SIZES[-1]}, by how much should the spread shrink? Drag "
        "to see, and watch the shape too.",
    )
    found = simulated(experiments.shrinkage, example, *settings)
    show(sampling_charts.shrinking(example, found))
    table(
        "Bias is the mean estimate minus the truth, ± the simulation’s own error. “No maximum” counts samples whose "
        "likelihood has no top",
        ["n", "Bias", "Standard deviation", "In theory", "On an edge", "No maximum"],
        [
            (
                s.n,
                f"{number(s.mean - found.truth, 2)} ± {number(s.mean_error, 2)}",
                number(s.sd, 3),
                number(s.theory, 3),
                f"{s.edge:,}",
                f"{s.none:,}",
            )
            for s in found.spreads
        ],
    )
    if any(spread.none for spread in found.spreads):
        say(
            "A sample with no maximum ([[separation]]) has no estimate, so the mean and spread describe only the "
            "others."
        )
    small, _, large = found.spreads[-3:]
    answer(
        f"Theory says by half. Here it goes from {number(small.sd, 3)} to {number(large.sd, 3)}. The normal curve is "
        "only a large-sample promise: a small sample’s estimates can be skewed or biased, or land on an edge such as "
        "0."
    )


@lesson.step("coverage", "Coverage")
def coverage() -> None:
    with lesson.choices("Another model, truth or sample size"), view.current().keeping_the_guess():
        example = pick_model()
        truth = pick_truth(example)
        n = pick_size(example)
        count, chosen_seed = pick_samples(), pickers.seed()
    lesson.brief(
        "“95%” promises that 95% of samples give an interval that holds the truth. The real share is its [[coverage]].",
        "Which methods keep their promise? Drag the promised level. Then open “Another model, truth or sample size” "
        "and raise n.",
    )
    found = simulated(experiments.coverages, example, truth, n, count, chosen_seed)
    lesson.code(lambda: scripts.coverage(example, truth, n, chosen_seed, found))
    with view.current().keeping_the_guess():
        methods = {name: METHODS[name] for name in example.methods}
        method = controls.segments("method", "Intervals to draw", methods, "wald", example.key, hide_label=True)
    first = simulated(experiments.ladder, example, truth, n, chosen_seed, method)
    show(sampling_charts.coverage(example, truth, found, method, first))
    table(
        "Coverage of 95% intervals. A sample with no interval counts as a miss",
        ["Method", "Coverage", "Monte Carlo error", "Samples", "With no interval"],
        [
            (METHODS[m], f"{c.share[AT_95]:.1%}", f"± {c.error[AT_95]:.1%}", f"{c.samples:,}", f"{c.missing[AT_95]:,}")
            for m, c in found.methods.items()
        ],
    )
    say(
        f"Of the {count:,} samples, {found.counts['boundary']:,} peaked on an edge, where there is no standard error, "
        f"and {found.counts['no maximum']:,} had no maximum. The Monte Carlo error is the standard error of a "
        "simulated share, and the line through each dot on the right reaches two of them each way. The shading is the "
        f"gap from the promise. The bootstrap is slow, so it gets only the first {found.methods['bootstrap'].samples} "
        "samples."
    )
    answer(
        (
            f"At 95%, {listed(METHODS[m] for m in found.short)} fell short by more than two Monte Carlo errors. "
            if found.short
            else "At 95%, no method fell short by more than two Monte Carlo errors. "
        )
        + "Profile, Wald and bootstrap intervals are approximate. They come right as n grows, though for counts they "
        "do so in fits and starts. Exact ones never fall short in the long run, and for counts they usually cover more "
        "than they promise."
        + " Here they missed by luck, as about 1 simulation in 40 will: try another seed."
        * ("exact" in found.short)
    )


def verdict() -> str:
    example = EXAMPLES["poisson"]
    low, high = section_of(example).profile_interval
    return (
        f"**How different could another sample be?** Five plots give {example.estimate:g} orchids a plot, with a "
        f"standard error of {example.se:.2f}. The 95% profile interval runs from {low:.2f} to {high:.1f}."
    )


lesson.recap(
    verdict,
    "A [[standard error]] comes from the [[curvature]] at the peak, and falls as 1 ÷ √n.",
    "Refit the other parameters. A slice pretends that you know them, and its interval can be far too narrow.",
    "Wald intervals and tests trust a parabola. When the curve is not one, prefer the [[profile likelihood]] and the "
    "[[likelihood ratio test]].",
    "“95%” is a promise about repeated samples. Small samples can break it, and a wrong model can break it at any n.",
)


@lesson.step("bias", "Bias", further=True)
def bias() -> None:
    with lesson.choices("More samples, or another seed"), view.current().keeping_the_guess():
        settings = pick_samples(experiments.MOST_SAMPLES, "bias"), pickers.seed()
    n = experiments.FIRST_SMALL_SIZE
    lesson.code(lambda: scripts.bias(n, *settings))
    lesson.brief(
        "These samples come from a bell with σ = 10, so a [[variance]] of 100. "
        "Maximum likelihood divides the squared deviations by n, and `sd()` in R divides by n − 1. The deviations are "
        "from the sample’s own mean, which is closer to the data than the true mean is, so dividing by n comes out "
        "low.",
        "Predict the mean of the maximum likelihood variance when n = 2. Then drag n from 2 to 20.",
    )
    found = simulated(experiments.divisors, *settings)
    show(sampling_charts.two_divisors(found))
    place = n - experiments.SMALL_SIZES[0]
    table(
        f"The mean estimate when n = {n}",
        ["Divisor", "Variance (truly 100)", "Its root (truly 10)"],
        [
            (divisor, fixed(found.means[row, place], 1), fixed(found.root_means[row, place], 2))
            for row, divisor in enumerate(("n", "n − 1"))
        ],
    )
    answer(
        f"In the long run it is 50, half the truth; these samples give {fixed(found.means[0, 0], 1)}. The shortfall is "
        "1 part in n, so it soon fades. Dividing by n − 1 removes it for the variance, but the square root of that "
        "variance still runs a little low."
    )


@lesson.step("wrong_model", "Wrong model", further=True)
def wrong_model() -> None:
    with view.current().keeping_the_guess():
        with lesson.choices("More samples, or another seed"):
            settings = pick_samples(), pickers.seed()
        models = {"poisson": "Fit a Poisson", "negative_binomial": "Fit a negative binomial"}
        family = controls.segments("family", "Model", models, hide_label=True)
    ratio = experiments.FIRST_RATIO
    lesson.code(lambda: scripts.wrong_model(ratio, *settings))
    lesson.brief(
        f"Every promise so far assumed the right model. Each sample here is {experiments.COUNTS_N} negative binomial "
        f"counts with mean {experiments.COUNTS_MEAN:g}. A Poisson fit takes their variance to equal their mean, "
        "whatever they show.",
        f"With a variance {ratio} times the mean, how often does a 95% Poisson [[Wald interval]] hold the truth? "
        "Would more data help? Switch models, and watch the dots and the widths.",
    )
    found = simulated(experiments.wrong_model, *settings)
    show(sampling_charts.wrong_model(found, family))
    wrong, right = found.shares[:, ratio - 1, AT_95]
    answer(
        f"{wrong:.1%} of the time here, against {right:.1%} for the negative binomial. Both give the same estimates, "
        f"but under this [[overdispersion]] the Poisson standard error is too small by a factor of √{ratio}. More "
        f"data cannot mend that: its coverage tends to {experiments.poisson_coverage(ratio):.1%}."
    )


@lesson.step("good", "Is it good?", further=True)
def good() -> None:
    with lesson.choices():
        data, chosen_seed = pick_data(comparisons.CHECKS, "good"), pickers.seed()
        describe(DATASETS[data].description)
    lesson.code(lambda: scripts.among_simulated(data, chosen_seed))
    column, family = comparisons.CHECKS[data]
    fit, counts = comparisons.fit_of(data, column, family), family == "poisson"
    lesson.brief(
        f"Is {fixed(fit.loglik, 1)} a good log-likelihood for this {'Poisson' if counts else 'normal'} fit? Alone it "
        "means nothing. For a yardstick, simulate data from the fit, where the model is right, and fit those too.",
        "Drag through the simulated samples. Do any look like the data? Compare the horse kicks with the discoveries."
        if counts
        else "Change the units: slide c down until the log-likelihood is positive. Is the fit any better? Then try "
        "Newcomb’s data.",
    )
    found = simulated(comparisons.company, data, chosen_seed)
    show(comparison_charts.among_simulated(fit, column, found))
    outcome = (
        f"{found.lower:,} of the {found.logliks.size:,} simulated samples did worse than the real one, so it is "
        + ("typical of this model. " if found.typical else "not what this model produces. ")
    )
    if counts:
        answer(
            outcome
            + "Counts that vary more than a Poisson allows tend to fall below the pile. Counts have no units to "
            "change, and their log-likelihood is never above 0, but it falls with every added observation."
        )
        return
    answer(
        "No. Densities are per unit, so every log-likelihood shifts alike and only the labels change. "
        + outcome
        + "But passing proves little. A normal fit’s maximum depends only on n and σ̂, so it lands mid-pile even "
        "with Newcomb’s wild outliers. Look at the data beside the simulated samples too, and compare rival models."
    )
    with mathematics():
        st.latex(rf"\log L(c\,y) = \log L(y) - n \log c = {tex(fit.loglik, 5)} - {fit.n} \log c")


@lesson.step("transform", "AIC and log y", further=True)
def transform() -> None:
    with lesson.choices():
        data = pick_data(comparisons.POSITIVE, "transform")
        describe(DATASETS[data].description)
    found = comparisons.transformed(data)
    lesson.code(lambda: scripts.after_transforming(found))
    lesson.brief(
        "Fit a normal distribution to y, and another to log y. Can [[AIC]] choose between them? Not as printed: one "
        "density is per unit of y, and the other per unit of log y. A fair contest could not depend on the units.",
        "As printed, log y wins by a mile. Drag the units until it loses. Does either curve fit any better?",
    )
    show(comparison_charts.after_transforming(found, comparisons.POSITIVE[data]))
    gap = found.restated.aic - found.plain.aic
    outcome = "too close to call" if abs(gap) < 2 else f"a win for {'log y' if gap < 0 else 'y'}"
    answer(
        f"No, yet the verdict flips at c = {number(found.tipping_units, 2)}. Restate the second model as a density "
        f"for y itself, which is the lognormal, and the gap is {fixed(gap, 1)} in any units: {outcome}. Compare AICs "
        "only when they describe the same response on the same scale."
    )
    with mathematics():
        st.latex(
            r"\begin{aligned} \text{density of } y &= \text{density of } \log y \,\times\, 1/y \\"
            r"\text{restated AIC} &= \text{AIC} + 2 \textstyle\sum_i \log y_i \\"
            rf"\text{{at }} c = 1 &: \ {tex(found.logged.aic, 5)} + {tex(2 * found.total_log, 5)} = "
            rf"{tex(found.restated.aic, 5)} \end{{aligned}}"
        )


lesson.run()
