"""Lesson 6: how a search finds the maximum, and how it fails."""

import math

import streamlit as st

from mlecore.charts.figure import Figure
from mlecore.charts.race import race_view, start_only
from mlecore.charts.step_sizes import step_size_view
from mlecore.charts.typed import typed_view
from mlecore.errors import DataError
from mlecore.export.searches import search_scripts
from mlecore.formatting import counted, estimate, fixed, listed, number
from mlecore.lessons import problems, race, typed
from mlecore.lessons.race import Race
from mlecore.lessons.step_sizes import step_sizes
from mlecore.optimize.methods import METHODS
from mlecore.ui import controls, pickers
from mlecore.ui.display import plain, say, show, table, task
from mlecore.ui.frame import explained
from mlecore.ui.lesson import Lesson

lesson = Lesson("optimizers")

HOW = {
    "gradient": "**Gradient ascent** measures the slope and steps straight uphill. On a narrow ridge it zigzags.",
    "newton": "**Newton** also measures the [[curvature]]. It fits a quadratic (orange) and jumps towards its top (+).",
    "bfgs": "**BFGS** measures only slopes, and learns the [[curvature]] from how they change along the way.",
    "nelder-mead": "**Nelder–Mead** only compares heights. It flips its orange set of points away from the lowest one.",
    "annealing": "**Simulated annealing** jumps at random and sometimes goes downhill, less and less as it cools.",
}
DENSITIES = {
    "loglogistic": ("Log-logistic", "log(k/s) + (k - 1)*log(y/s) - 2*log(1 + (y/s)^k)"),
    "gumbel": ("Gumbel", "-log(b) - (y - m)/b - exp(-(y - m)/b)"),
    "rayleigh": ("Rayleigh", "log(y) - 2*log(s) - y^2/(2*s^2)"),
    "pareto": ("Pareto", "log(a) + a*log(m) - (a + 1)*log(y) + log(y >= m)"),
}
RANGES = {"any": "any number", "positive": "0 or more", "unit": "from 0 to 1"}
BOUNDS = {"any": (None, None), "positive": (0, None), "unit": (0, 1)}


def results(outcome: Race) -> None:
    rows = [
        [
            label,
            "Yes" if outcome.arrived(run) else "No",
            f"{run.evaluations:,}",
            f"{run.iterations:,}",
            run.stop.value,
            race.gap_text(outcome.shortfall(run)),
            ", ".join(map(number, run.end.point)),
        ]
        for label, run in outcome.runs.items()
    ]
    rows.append(["True maximum", "", "", "", "", "", ", ".join(map(number, outcome.problem.landscape.peak))])
    symbols = ", ".join(parameter.symbol for parameter in outcome.problem.parameters)
    header = ["Search", "Arrived?", "Evaluations", "Steps", "Why it stopped", "Below the top", symbols]
    table(f"Which came within {race.ARRIVED} of the top?", header, rows, words=(1, 4, 6))


def verdict(outcome: Race) -> str:
    costs = {label: run.evaluations for label, run in outcome.runs.items() if outcome.arrived(run)}
    if not costs:
        return "From this start no search arrived."
    cheapest, missed = min(costs, key=costs.__getitem__), [label for label in outcome.runs if label not in costs]
    others = f"{listed(missed)} did not arrive." if missed else "All five arrived."
    return f"From this start {cheapest} arrived most cheaply, in {counted(costs[cheapest], 'evaluation')}. {others}"


def replay(outcome: Race) -> None:
    show(race_view(outcome, outcome.winner, "replay"))
    results(outcome)


@lesson.step("race", "The race")
def the_race() -> None:
    with controls.row():
        key = controls.choice("problem", "Problem", problems.TITLES)
        method = controls.choice(
            "follow", "Follow", {name: m.title for name, m in METHODS.items()}, "newton", width=170
        )
        seed = pickers.seed("Annealing’s seed")
    say(
        "A computer cannot see the hill. It can only ask how high one point is, and each such *evaluation* costs "
        f"time. {HOW[method]}"
    )

    def view(start: list[float]) -> Figure:
        return race_view(race.race(key, tuple(start), seed), METHODS[method].title, "start", movable=True)

    start = show(start_only(problems.problem(key), "start"), answer=view)
    outcome = race.race(key, tuple(start or ()), seed)
    if outcome.refusal:
        raise DataError(outcome.refusal)
    results(outcome)
    lesson.code(lambda: search_scripts(key, outcome.best.steps[0].point))
    task(
        "Press on the hill to choose a start, and predict which search will need the fewest evaluations. Press Play, "
        "then follow another method. The others keep pace, evaluation for evaluation. A cross marks an impossible "
        "point tried.",
        f"{verdict(outcome)} Slopes and curvatures are not free: here they come from extra evaluations close by. No "
        "search knows where the top is. Annealing stops when it has cooled, and the rest when they gain almost "
        f"nothing more, find no way up, or have spent {race.BUDGET:,} evaluations.",
    )


@lesson.step("nan", "Why NaN?")
def negative_sigma() -> None:
    cured = controls.toggle("cure", "Cure: search on log σ", scope="nan")
    outcome = race.negative_sigma(cured)
    run, end = outcome.best, outcome.best.end.point
    if cured:
        say(
            "Every value of log σ gives a positive σ, so there is no edge to fall over. From the same start BFGS now "
            f"arrives: log σ = {number(end[1])}, so σ = {number(math.exp(end[1]))}. The hill is redrawn, but its top "
            "is the same distribution."
        )
    else:
        say(
            "BFGS fits a normal distribution from μ = 0 and σ = 1. Nobody told it that σ must be positive. It steps "
            f"below 0, where log σ is NaN (“not a number”), loses its bearings, and ends at {outcome.place(end)}."
        )
    replay(outcome)
    lesson.code(lambda: search_scripts("log_sigma" if cured else "afar", outcome.problem.start))
    task(
        "Play it through and watch the log-likelihood. Then switch the cure on and off.",
        f"This search met NaN in {run.impossible} of its {run.evaluations} evaluations. Such warnings are not always "
        "harmless. In the race, NaN counts as “worse than anything”, so a search backs away from it. Searching on "
        "the log is better still, and is what bounds of (0, None) do in `mlecore.mle`.",
    )


@lesson.step("ridge", "A narrow ridge")
def narrow_ridge() -> None:
    cured = controls.toggle("cure", "Cure: centre x and rescale it", scope="ridge")
    outcome = race.narrow_ridge(cured)
    run, correlation = outcome.best, fixed(outcome.problem.correlation)
    if cured:
        say(
            f"Centring x untilts the ridge: the correlation is now {correlation}. Counting x in standard deviations "
            "makes it round, so uphill points at the top. The same method and tolerance arrive in "
            f"{counted(run.iterations, 'step')}."
        )
    else:
        say(
            f"The intercept and slope correlate at {correlation}, so the hill is a ridge. Gradient ascent is told to "
            f"stop when a step gains less than {race.LOOSE}. It reports “{run.stop.value}” while it is still "
            f"{number(outcome.shortfall(run), 3)} below the top."
        )
    replay(outcome)
    task(
        "Replay it, and compare the orange line with the blue one. Why did the search think that it had finished?",
        "It reached the crest at once. From there the steepest way up points almost straight across the ridge, so each "
        "step gains very little. “Converged” only means that progress became slow. To check an answer, restart from it "
        "with another method and a tighter tolerance.",
    )


@lesson.step("peaks", "Two peaks")
def two_peaks() -> None:
    cured = controls.toggle("cure", "Cure: try several starts", scope="peaks")
    outcome = race.two_peaks(cured)
    run = outcome.best
    if cured:
        arrived = sum(map(outcome.arrived, outcome.runs.values()))
        say(
            f"Run the search from {len(outcome.runs)} starts spread over the data, and keep the highest end. Here "
            f"{arrived} of them find the true maximum, at {outcome.place(run.end.point)}. That the answers disagree "
            "is itself the warning."
        )
    else:
        say(
            "These made-up values fall in two clusters, and a Cauchy distribution with scale 1 can settle on either. "
            f"BFGS starts on the left and stops at {outcome.place(run.end.point)}: a real peak, but "
            f"{number(outcome.shortfall(run), 3)} below the other."
        )
    replay(outcome)
    task(
        "Could the slope or the curvature at the lower peak tell you that there is a higher one?",
        "No. The slope is zero and the curve bends down, just as at the top. A search knows only the ground that it "
        "has covered, so the start matters. Several starts lower the risk, though no number of them removes it.",
    )


@lesson.step("hessian", "A noisy Hessian")
def noisy_hessian() -> None:
    cured = controls.toggle("cure", "Cure: size the step to the standard errors", scope="hessian")
    sizes = step_sizes()
    chosen = sizes.sound if cured else sizes.noisy
    h, error = number(sizes.steps[chosen], 2), sizes.errors[chosen]
    if cured:
        say(
            f"A step of {h} is about a fifth of the smallest [[standard error]]. The heights now differ by far more "
            "than their rounding, and all three standard errors are right to within 1 part in "
            f"{10 ** int(-math.log10(error)):,}."
        )
    else:
        say(
            "This line’s estimates are right. Their [[standard errors|standard error]] come from the [[Hessian]], a "
            f"table of curvatures, often measured by nudging each parameter θ by a tiny step h. With h = {h}, "
            f"rounding puts the worst of them {error:.0%} out."
        )
    show(step_size_view(sizes, chosen))
    st.latex(
        r"\ell = \log L \qquad \allowbreak "
        r"\ell''(\theta) \approx \frac{\ell(\theta + h) - 2\,\ell(\theta) + \ell(\theta - h)}{h^2}"
    )
    columns = (sizes.exact, sizes.by_differences[chosen], sizes.fitted)
    table(
        "Standard errors of the line through 1,000 heights and weights",
        ["Parameter", "Exact", f"With h = {h}", "From mlecore.mle"],
        [
            [name, *(number(se, 5) for se in row)]
            for name, *row in zip(("intercept α", "slope β", "σ"), *columns, strict=True)
        ],
    )
    task(
        "Is a smaller step always more accurate? Drag from one end to the other.",
        "No. The log-likelihood is held to about 16 digits, and the formula divides their rounding by h². The narrow "
        "ridge magnifies that again. A long step errs too, since the hill is not a quadratic, and at the crosses the "
        "result is not even a peak. `mlecore.mle` sizes each step from the curvature, and checks it against a step "
        "twice as long.",
    )


@lesson.step("cliff", "A cliff")
def cliff() -> None:
    cured = controls.toggle("cure", "Cure: compare heights, not slopes", scope="cliff")
    outcome = race.cliff(cured)
    run, n, longest = outcome.best, len(problems.WAITS), max(problems.WAITS)
    if cured:
        say(
            "Nelder–Mead does not look for level ground, so it closes in on the cliff, at "
            f"{outcome.place(run.end.point)}. Thinking is quicker still: the best θ is the smallest that is possible, "
            "which is the longest wait."
        )
    else:
        say(
            f"These {n} made-up waits are uniform between 0 and θ. A smaller θ is better, until it drops below the "
            "longest wait and the data become impossible. Gradient ascent creeps up to the cliff and reports failure, "
            "as the slope never eases. BFGS takes no step unless the slope eases, so it stays at "
            f"{outcome.place(outcome.runs['BFGS'].end.point)}."
        )
    replay(outcome)
    st.latex(
        rf"\begin{{aligned}} \log L &= -{n} \log \theta \quad \text{{for }} \theta \ge {longest} \\"
        rf"d \log L / d\theta &= -{n} / \theta \ne 0 \end{{aligned}}"
    )
    task(
        "What is the slope at the maximum? What would the curvature there say about a standard error?",
        f"Coming from the right, the slope is {number(-n / longest, 3)}, and it is zero nowhere. The curve even bends "
        "*up*, so it gives no standard error. A maximum need not be a place where the derivative is zero: check the "
        "edges too.",
    )


@lesson.step("own", "Your own")
def own_density() -> None:
    data = pickers.sample(("rivers", "aircondit", "michelson", "horse_kicks"), family="normal")
    with controls.row():
        example = controls.choice(
            "example", "Start from", {key: title for key, (title, _) in DENSITIES.items()}, width=150
        )
        hint = "Use + - * / ^, brackets, log, exp, sqrt, abs, lgamma and y!. Write log(y >= m) for a limit on y."
        written = controls.text(
            "density", "Log-density of one value y", DENSITIES[example][1], example, help=hint, width=430
        )
        density = typed.parse_density(written)
        bounds = {
            name: BOUNDS[controls.choice(f"range{index}", f"{plain(name)} is", RANGES, scope=example, width=140)]
            for index, name in enumerate(density.names)
        }
    say(
        "Type any log-density. Each name other than y, e and pi is a parameter, and you may have two. `mlecore.mle` "
        "does the rest."
    )
    # The task ends in a refusal, and must still be there to explain it.
    with explained():
        typed_results(typed.fit_density(density, data.y, bounds), density, data.label)
    task(
        "Type the exponential, `log(rate) - rate*y`. Then delete `log(rate)`. Why is there no longer a maximum?",
        "For positive data the estimate is 1 ÷ the mean. The deleted term keeps the area under the density at 1. "
        "Without it, a lower rate raises the curve everywhere at no cost.",
    )


def typed_results(result: typed.TypedFit, density: typed.Density, label: str) -> None:
    fit = result.fit
    if not result.normalised:
        st.warning(
            "At these estimates your formula does not seem to have a total of 1 over y. If a constant is missing, "
            "only the log-likelihood is off. If the missing part involves a parameter, the estimates are wrong too."
        )
    show(typed_view(result, label))
    table(
        f"At the top, log L = {fixed(fit.loglik)}",
        ["Parameter", "Estimate", "Standard error"],
        [
            [name, estimate(value, se), number(se)]
            for name, value, se in zip(density.names, fit.params, fit.se, strict=True)
        ],
    )
    for note in fit.model.remarks(fit.theta):
        st.caption(plain(note))


lesson.recap(
    "An optimiser sees only the points that it evaluates. Methods that use [[curvature]] usually need far fewer of "
    "them.",
    "“Converged” means that progress stopped, which is not the same as arriving. Restart, and try other starts and "
    "methods.",
    "Give the search an easy hill: take the log of a positive parameter, and centre and rescale the predictors.",
    "[[Standard errors|standard error]] from a numerical [[Hessian]] are only as good as its steps.",
    "A maximum can lie on an edge, where the slope need not be zero and curvature gives no standard error.",
)
lesson.run()
