"""Charts about a single observation."""

from collections.abc import Sequence

import numpy as np

from mlecore import formatting
from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import choose, vega
from mlecore.charts.figure import Figure
from mlecore.charts.landscape import Landscape
from mlecore.charts.linked import LinkedView, title_of
from mlecore.charts.outcomes import Outcomes
from mlecore.charts.panel import Axis
from mlecore.charts.samples import let_move
from mlecore.charts.surface import contours
from mlecore.charts.windows import Window
from mlecore.families import FAMILIES, Family
from mlecore.lessons.stories import PLAUSIBLE_RATIO

_NORMAL = FAMILIES["normal"]
_SHADES = np.array([0.02, 0.08, 0.18, 0.32, 0.48, 0.65, 0.82])


def two_views(
    hill: Landscape,
    window: Window,
    family: Family,
    values: Sequence[float],
    label: str = "value y",
    discovery: bool = False,
) -> Figure:
    """The distribution over the data beside the likelihood over the first parameter, on one vertical scale."""
    view = LinkedView("guess", hill, values[:1], [window], discovery=discovery)
    canvas, y, best = view.canvas, hill.rows["y"][0], (hill.peak[0], *values[1:])
    outcomes = Outcomes.around(family, label, y, values, best, (float(window.at(0.6)), *values[1:]))
    top = min(1.3 * max(outcomes.tallest(best), np.exp(hill.top)), 1.05 if family.discrete else np.inf) or 1.0
    view.read_out("likelihood")
    with canvas.answer():
        canvas.readout("Likelihood of the best", text.from_log(canvas.value(hill.top)), "best")
    height, guess = np.exp(view.loglik), [view.guess[0], *map(canvas.value, values[1:])]
    left = canvas.panel(outcomes.axis, Axis(outcomes.measure, 0, top), "The distribution under your guess")
    outcomes.draw(left, guess, palette.GUESS, live=True)
    left.segments(y, 0, y, height, palette.DATA, strokeWidth=7, opacity=0.8)
    right = view.curve("likelihood", y=Axis("likelihood", 0, top))
    for panel in (left, right):
        panel.horizontal(height, palette.DATA, strokeWidth=1, strokeDash=palette.DOTTED)
    left.guess_marker(y, height)
    left.clear_text(y, height, f"at your {formatting.number(y, 7)}", dy=-17)
    let_move(view, left, outcomes, [0], guess)
    view.key(f"The {outcomes.measure} of your {formatting.number(y, 7)}", palette.DATA, "block")
    view.key("Likelihood", palette.MAXIMUM, "line")
    view.offer_maximum()
    return view.figure("The distribution under your guess, beside the likelihood of the observed value.")


def against_the_best(hill: Landscape, window: Window, start: float) -> Figure:
    """The likelihood of a guess and of the maximum as two bars under the curve, and their ratio."""
    view = LinkedView("guess", hill, [start], [window])
    canvas, (guess,), top = view.canvas, view.guess, np.exp(hill.top)
    canvas.readout("Likelihood of your guess", text.from_log(view.loglik), "likelihood")
    canvas.readout("Likelihood of the best", text.number(canvas.value(top), 3), "best")
    canvas.readout("The best ÷ yours", text.from_log(canvas.value(hill.top) - view.loglik, 2), "ratio")
    panel = view.curve("likelihood", 0)
    panel.horizontal(top / PLAUSIBLE_RATIO, palette.DATA, strokeDash=palette.DASHED)
    view.key(f"The best ÷ {PLAUSIBLE_RATIO}", palette.DATA, "dashed")
    panel.segments(hill.peak[0], 0, hill.peak[0], top, palette.MAXIMUM, strokeWidth=8, opacity=0.5)
    panel.segments(guess, 0, guess, np.exp(view.loglik), palette.GUESS, strokeWidth=8, opacity=0.6)
    view.offer_maximum()
    return view.figure("The likelihood curve, with its height at your guess and at its maximum.")


def slices(hill: Landscape, window: Window, family: Family, values: Sequence[float]) -> Figure:
    """The density over both the data and the first parameter, with a slice through it in each direction."""
    canvas, parameter, observed = Canvas("point"), family.parameters[0], hill.rows["y"][0]
    held, best = values[1:], (hill.peak[0], *values[1:])
    outcomes = Outcomes.around(family, "value y", observed, values, best)
    across, up = outcomes.axis, Axis(title_of(parameter), window.low, window.high)
    reachable = Axis("", across.low + 0.5, across.high - 0.5, whole=True) if family.discrete else across
    y = canvas.control("value y", observed, reachable)
    guess = canvas.control(title_of(parameter), values[0], up, parameter.domain)
    live = [guess, *map(canvas.value, held)]
    height = outcomes.density(y, live, canvas)
    canvas.readout(f"{outcomes.measure.capitalize()} of y", text.number(height), "density")
    canvas.readout(f"Likelihood of {parameter.symbol}", text.number(height), "likelihood")

    top = min(1.5 * max(outcomes.tallest(best), np.exp(hill.top)), 1.05 if family.discrete else np.inf) or 1.0
    picture = canvas.panel(across, up, f"Stronger shading, higher {outcomes.measure}: drag on it", height=300)
    columns, rows = outcomes.grid(), window.at(np.linspace(0, 1, 61))
    heights = np.nan_to_num(outcomes.density(columns, [rows[:, None], *held]), posinf=top)
    if outcomes.as_bars:
        columns, heights = np.add.outer(columns, [-0.499, 0.499]).ravel(), np.repeat(heights, 2, axis=1)
    regions, _ = contours(columns, rows, -heights, (-top * _SHADES).tolist())
    picture.polygons(regions.x, regions.y, palette.DATA, regions.line, fillOpacity=0.22)
    picture.horizontal(guess, palette.GUESS, strokeWidth=2.5)
    picture.vertical(y, palette.MAXIMUM, strokeWidth=2.5)

    row = canvas.panel(across, Axis(outcomes.measure, 0, top), "Slice across: a distribution", 1, 110)
    outcomes.draw(row, live, palette.GUESS, live=True)
    column = canvas.panel(up, Axis("likelihood", 0, top), "Slice upwards: a likelihood", 1, 110)
    along = canvas.sweep(column.x)
    column.line(along, outcomes.density(y, [along, *live[1:]], canvas), palette.MAXIMUM)
    for panel, at, level in ((picture, y, guess), (row, y, height), (column, guess, height)):
        panel.guess_marker(at, level, palette.INK, size=110)
    picture.drag(y, guess)
    row.drag(y)
    column.drag(guess)
    return canvas.figure("The density over both the value and the parameter, and its two slices through your point.")


def density_and_area() -> Figure:
    """A normal density that can be squeezed until it passes 1, and the probability of a strip under it."""
    canvas, outcomes = Canvas("strip"), Outcomes(_NORMAL, Axis("value y", -2, 2))
    sigma = canvas.control("σ", 0.6, Axis("", 0.2, 1.2), _NORMAL.parameters[1].domain)
    edge = canvas.control("edge of the strip", 0.2, outcomes.axis)
    reach, top = abs(edge), outcomes.density(0, (0, sigma))
    canvas.readout("Density at the centre", text.number(top), "density")
    canvas.readout("Its logarithm", text.fixed(np.log(top)), "log")
    canvas.readout(
        "Probability of the strip", text.number(2 * vega("cumulativeNormal({})", reach / sigma) - 1), "strip"
    )
    canvas.readout("Whole area", "1")
    panel = canvas.panel(outcomes.axis, Axis("density", 0, 2.1), "Drag sideways to widen the strip", height=280)
    inside = reach * (canvas.count(61) / 30 - 1)
    panel.area(inside, outcomes.density(inside, (0, sigma)), palette.GUESS, opacity=0.3)
    panel.horizontal(1, palette.DATA, strokeDash=palette.DASHED)
    panel.text(-2, 1, "a probability cannot pass 1", align="left", dx=6, dy=-9)
    along = canvas.sweep(panel.x, 321)
    panel.line(along, outcomes.density(along, (0, sigma)), palette.GUESS, strokeWidth=3)
    panel.drag(edge)
    return canvas.figure("A normal density centred on 0, with a strip under it shaded.")


def two_candidates(y: float, first: Sequence[float], second: Sequence[float]) -> Figure:
    """One value under two normal distributions, all of which can be moved."""
    canvas = Canvas("candidates")
    outcomes = Outcomes.around(_NORMAL, "value y", y, first, second)
    spreads = Axis("", min(first[1], second[1]) / 2, max(first[1], second[1]) * 1.5)
    value = canvas.control("value y", y, outcomes.axis)
    top = 1.5 * outcomes.tallest(first, second)
    panel = canvas.panel(outcomes.axis, Axis("density", 0, top), "Drag sideways to move the value", height=250)
    logs = []
    for name, (mu, sigma), colour in (("A", first, palette.GUESS), ("B", second, palette.RIVAL)):
        live = (
            canvas.control(f"μ of {name}", mu, outcomes.axis),
            canvas.control(f"σ of {name}", sigma, spreads, _NORMAL.parameters[1].domain),
        )
        logs.append(_NORMAL.logpdf(value, *live))
        outcomes.draw(panel, live, colour, live=True)
        panel.guess_marker(value, np.exp(logs[-1]), colour)
        canvas.readout(f"Likelihood of {name}", text.from_log(logs[-1], 4))
        canvas.legend((f"Candidate {name}", colour, "line"))
    canvas.readout("Ratio A ÷ B", text.from_log(logs[0] - logs[1], 4), "ratio")
    canvas.readout("The value favours", choose(logs[0] > logs[1], "A", choose(logs[0] < logs[1], "B", "neither")))
    panel.vertical(value, palette.DATA)
    panel.drag(value)
    return canvas.figure("Two normal densities, with their heights at one value marked.")
