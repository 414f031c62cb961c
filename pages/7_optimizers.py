"""Lesson 7: how a search finds the maximum, and how it fails."""

import math

import streamlit as st

from mlecore.charts.figure import Figure
from mlecore.errors import DataError
from mlecore.formatting import counted, estimate, fixed, listed, number
from mlecore.inference.notes import peak_notes
from mlecore.lessons.optimizers import problems, race, typed
from mlecore.lessons.optimizers.race import Race
from mlecore.lessons.optimizers.race_chart import race_view, start_only
from mlecore.lessons.optimizers.scripts import search_scripts
from mlecore.lessons.optimizers.step_size_chart import step_size_view
from mlecore.lessons.optimizers.step_sizes import step_sizes
from mlecore.lessons.optimizers.typed_chart import typed_view
from mlecore.optimize.methods import METHODS
from mlecore.ui import controls, pickers, view
from mlecore.ui.charts import show
from mlecore.ui.display import answer, held_back, mathematics, plain, presenting, say, table
from mlecore.ui.frame import explained
from mlecore.ui.lesson import Lesson

lesson = Lesson("optimizers")

HOW = {
    "gradient": "**Gradient ascent** measures the slope and steps straight uphill. On a narrow ridge it zigzags.",
    "newton": "**Newton** also measures the [[curvature]]. It fits a parabola, or a dome, and jumps "
    "towards its top. At some steps the dome has no top. At the others it is drawn in orange, with a + at its top.",
    "bfgs": "**BFGS** measures only slopes, and learns the [[curvature]] from how they change along the way.",
    "nelder-mead": "**Nelder–Mead** only compares heights. It flips its orange set of points away from the lowest one.",
    "annealing": "**Simulated annealing** jumps at random and sometimes goes downhill, less and less as time goes on.",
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
    spent = counted(costs[cheapest], "evaluation")
    return f"Of the searches that arrived, {cheapest} stopped soonest, after {spent}. {others}"


def replay(outcome: Race) -> None:
    show(race_view(outcome, outcome.winner, "search", finished=not presenting()))
    results(outcome)


@lesson.step("race", "The race")
def the_race() -> None:
    with lesson.choices("The five methods, and other problems"):
        key = controls.choice("problem", "Problem", problems.TITLES)
        with view.current().keeping_the_guess():
            titles = {name: method.title for name, method in METHODS.items()}
            method = controls.choice("follow", "Follow", titles, "newton", width=170)
            seed = pickers.seed("Annealing’s seed")
        say("\n".join(f"- {words}" for words in HOW.values()))
    lesson.brief(
        "A computer cannot see the hill. It can only ask how high one point is, and each such *evaluation* costs "
        "time. Five methods race here. Gradient ascent follows the slope, Newton measures the [[curvature]] too, BFGS "
        "learns it on the way, Nelder–Mead only compares heights, and annealing jumps at random. The orange dot "
        f"follows {titles[method]}.",
        "Press on the hill to choose a start, and predict which search will finish first. Then press Play. Along the "
        "last chart’s axes, equal steps multiply, as in 1, 10, 100.",
    )

    def draw(held: dict[str, list[float]]) -> Figure:
        outcome = race.race(key, tuple(held["start"]), seed)
        return race_view(outcome, METHODS[method].title, "start", movable=True, finished=held["shown"] == [1])

    start = show(start_only(problems.problem(key), "start"), redraw=draw)["start"]
    outcome = race.race(key, tuple(start), seed)
    if outcome.refusal:
        raise DataError(outcome.refusal)
    results(outcome)
    lesson.code(lambda: search_scripts(key, outcome.best.steps[0].point))
    answer(
        f"{verdict(outcome)} Slopes and curvatures are not free: here they come from extra evaluations close by. Any × "
        "is an impossible point that was tried. No search knows where the top is. Annealing stops when its jumps have "
        f"died down, and the rest when they gain almost nothing more, find no way up, or have spent {race.BUDGET:,} "
        "evaluations."
    )


@lesson.step("nan", "Why NaN?")
def negative_sigma() -> None:
    cured = controls.toggle("cure", "Cure: search on log σ", scope="nan")
    outcome = race.negative_sigma(cured)
    run, end = outcome.best, outcome.best.end.point
    lesson.brief(
        "Every value of log σ gives a positive σ, so there is no edge to fall over. The hill is redrawn, but its top "
        "is the same distribution."
        if cured
        else "The search method BFGS fits a normal distribution, starting from μ = 0 and σ = 1. Nobody has told it "
        "that σ must be positive. A computer’s answer to the log of a negative number is NaN, “not a number”.",
        f"Play it through and watch the log-likelihood. Then switch the cure {'off' if cured else 'on'}.",
    )
    replay(outcome)
    lesson.code(lambda: search_scripts("log_sigma" if cured else "afar", outcome.problem.start))
    answer(
        f"From the same start BFGS now meets no NaN, and arrives at log σ = {number(end[1])}, so σ = "
        f"{number(math.exp(end[1]))}. This is what bounds of (0, None) do in `mlecore.mle`."
        if cured
        else f"It steps below σ = 0, meets NaN in {run.impossible} of its {run.evaluations} evaluations, loses its "
        f"bearings and ends at {outcome.place(end)}. So warnings about NaN are not always harmless. In the race, NaN "
        "counts as “worse than anything”, and a search backs away from it."
    )


@lesson.step("ridge", "A narrow ridge")
def narrow_ridge() -> None:
    cured = controls.toggle("cure", "Cure: centre x and rescale it", scope="ridge")
    outcome = race.narrow_ridge(cured)
    run = outcome.best
    lesson.brief(
        "Here x is weight. Subtracting its mean untilts the ridge, and counting x in standard deviations makes it "
        "round. The method and its rule for stopping are the same."
        if cured
        else "For a line of height against weight, x, the hill is a ridge. Gradient ascent steps straight uphill, and "
        f"is told to stop, as “converged”, when a step gains less than {race.LOOSE}.",
        "Replay it. Where does uphill point now?"
        if cured
        else "Replay it. Has it reached the top when it stops? Then switch on the cure, which subtracts the mean from "
        "x and divides by its spread.",
    )
    replay(outcome)
    answer(
        f"Straight at the top, so the search arrives in {counted(run.iterations, 'step')}."
        if cured
        else f"No, it is still {number(outcome.shortfall(run), 3)} below. It reached the crest at once. From there the "
        "steepest way up points almost straight across the ridge, so each step gains very little. “Converged” only "
        "means that progress became slow. To check an answer, restart from it with another method."
    )


@lesson.step("peaks", "Two peaks")
def two_peaks() -> None:
    cured = controls.toggle("cure", "Cure: try several starts", scope="peaks")
    outcome = race.two_peaks(cured)
    run = outcome.best
    lesson.brief(
        "These made-up values fall in two clusters. They are fitted by a Cauchy distribution, a bell with very long "
        "tails, which can settle on either. "
        + (f"The search now runs from {len(outcome.runs)} starts." if cured else "The search starts on the left."),
        "Do the searches agree? Which end would you keep?"
        if cured
        else "Could the slope or the curvature where it stops tell you that there is a higher peak? Then switch the "
        "cure on.",
    )
    replay(outcome)
    answer(
        f"Keep the highest end. Here {sum(map(outcome.arrived, outcome.runs.values()))} of them find the true maximum, "
        f"at {outcome.place(run.end.point)}. That the answers disagree is itself the warning. Several starts lower "
        "the risk, though no number of them removes it."
        if cured
        else f"No. At {outcome.place(run.end.point)} the slope is zero and the curve bends down, just as at the top, "
        f"which is {number(outcome.shortfall(run), 3)} higher. A search knows only the ground that it has covered."
    )


lesson.recap(
    lambda: (
        "**How does a computer find the top?** It feels its way uphill, one evaluation at a time, and stops when it "
        "gains no more. It can fail when the hill has an edge, a narrow ridge or a second peak, and may not say so."
    ),
    "An optimiser sees only the points that it evaluates. Methods that use [[curvature]] often need fewer of them, and "
    "far fewer on a narrow ridge.",
    "“Converged” means that progress stopped, which is not the same as arriving. Restart, and try other starts and "
    "methods.",
    "Give the search an easy hill: take the log of a positive parameter, and centre and rescale the predictors.",
)


@lesson.step("hessian", "A noisy Hessian", further=True)
def noisy_hessian() -> None:
    cured = controls.toggle("cure", "Cure: size the step to the standard errors", scope="hessian")
    sizes = step_sizes()
    chosen = sizes.sound if cured else sizes.noisy
    h, error = number(sizes.steps[chosen], 2), sizes.errors[chosen]
    lesson.brief(
        f"A step of h = {h} is about a fifth of the smallest [[standard error]]. The heights now differ by far more "
        "than their rounding."
        if cured
        else "A line’s [[standard errors|standard error]] come from the [[Hessian]], a table of curvatures, often "
        f"measured by nudging each parameter by a tiny step h. Here h = {h}.",
        "Is a smaller step always more accurate? Drag from one end to the other.",
    )
    show(step_size_view(sizes, chosen))
    columns = (sizes.exact, sizes.by_differences[chosen], sizes.fitted)
    table(
        "Standard errors of the line through 1,000 heights and weights",
        ["Parameter", "Exact", f"With h = {h}", "From mlecore.mle"],
        [
            [name, *(number(se, 5) for se in row)]
            for name, *row in zip(("intercept α", "slope β", "σ"), *columns, strict=True)
        ],
    )
    answer(
        (
            f"With h = {h}, all three are right to within 1 part in {10 ** int(-math.log10(error)):,}. "
            if cured
            else f"With h = {h}, rounding puts the worst of them {error:.0%} out. "
        )
        + "Smaller is not always better. The log-likelihood is held to about 16 digits, and the formula divides their "
        "rounding by h². The narrow ridge magnifies that again. A long step errs too, since the hill is not a "
        "quadratic, and at the crosses the result is not even a peak. `mlecore.mle` sizes each step from the "
        "curvature, and checks it against a step twice as long."
    )
    with mathematics():
        st.latex(
            r"\ell = \log L \qquad \allowbreak "
            r"\ell''(\theta) \approx \frac{\ell(\theta + h) - 2\,\ell(\theta) + \ell(\theta - h)}{h^2}"
        )


@lesson.step("cliff", "A cliff", further=True)
def cliff() -> None:
    cured = controls.toggle("cure", "Cure: compare heights, not slopes", scope="cliff")
    outcome = race.cliff(cured)
    n, longest = len(problems.WAITS), max(problems.WAITS)
    lesson.brief(
        f"These {n} made-up waits for a bus are equally likely to be anywhere between 0 and θ (“theta”). A smaller θ "
        "is better, until it drops below the longest wait and the data become impossible. "
        + ("Nelder–Mead only compares heights." if cured else "Both searches here look for level ground."),
        "Replay it. What is the slope at the maximum?",
    )
    replay(outcome)
    answer(
        f"Coming from the right, the slope is {number(-n / longest, 3)}, and it is zero nowhere. "
        + (
            f"Nelder–Mead does not mind, and closes in on {outcome.place(outcome.best.end.point)}. "
            if cured
            else "Gradient ascent creeps up to the cliff and reports failure. BFGS takes no step unless the slope "
            f"eases, so it stays on its square at {outcome.place(outcome.runs['BFGS'].end.point)}. "
        )
        + "Thinking is quicker: the best θ is the longest wait. The curve even bends *up* there, so it gives no "
        "standard error. Always check the edges too."
    )
    with mathematics():
        st.latex(
            rf"\begin{{aligned}} \log L &= -{n} \log \theta \quad \text{{for }} \theta \ge {longest} \\"
            rf"d \log L / d\theta &= -{n} / \theta \ne 0 \end{{aligned}}"
        )


@lesson.step("own", "Your own formula", further=True)
def own_density() -> None:
    with lesson.choices():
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
            name: BOUNDS[
                controls.choice(f"range{index}", f"{plain(name)} is", RANGES, scope=view.digest(written), width=140)
            ]
            for index, name in enumerate(density.names)
        }
    lesson.brief(
        "Type any log-density. Each name other than y and pi is a parameter, and you may have two. `mlecore.model` "
        "does the rest.",
        "Type the exponential, `log(rate) - rate*y`. Then delete `log(rate)`. Why is that term needed?",
    )
    # The task ends in a refusal, and must still be there to explain it.
    with explained():
        typed_results(typed.fit_density(density, data.y, bounds), density, data.label)
    answer(
        "For the exponential, with positive data, the estimate of the rate is 1 ÷ the mean. The deleted term keeps the "
        "area under the density at 1. Without it, a lower rate raises the curve everywhere at no cost."
    )


def typed_results(result: typed.TypedFit, density: typed.Density, label: str) -> None:
    fit = result.fit
    show(typed_view(result, label))
    table(
        f"At the top, the log-likelihood is {fixed(fit.loglik)}",
        ["Parameter", "Estimate", "Standard error"],
        [
            [name, estimate(value, se), number(se)]
            for name, value, se in zip(density.names, fit.params, fit.se, strict=True)
        ],
    )
    for note in [*fit.solver.remarks(fit.theta), *peak_notes(fit.maximum, False)]:
        held_back().caption(plain(note))


lesson.run()
