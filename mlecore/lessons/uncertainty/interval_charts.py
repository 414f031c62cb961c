"""Charts that read uncertainty off one log-likelihood: its curvature, its profile, intervals and tests.

The examples are fixed and few, so each chart is made once.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from mlecore.charts import landscape, palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.drag import Control
from mlecore.charts.expression import Expr, choose, vega
from mlecore.charts.figure import Figure
from mlecore.charts.linked import title_of
from mlecore.charts.lookup import beside, entry, interpolated
from mlecore.charts.panel import Axis, Panel
from mlecore.charts.surface import surface
from mlecore.charts.windows import Window, windows
from mlecore.domains import Domain
from mlecore.lessons.uncertainty.sections import LEVELS, Section, multiplier

METHODS = {"profile": "Profile", "wald": "Wald", "bootstrap": "Bootstrap", "exact": "Exact"}
COLOURS = {"profile": palette.MAXIMUM, "wald": palette.RIVAL, "bootstrap": palette.EXTRA, "exact": palette.DATA}

_MOST_COPIES = 50
_CUT = multiplier(0.95) ** 2 / 2
_FROM_PEAK = "log-likelihood − its maximum"
_DROPS = (0.5, _CUT, 5.0, 12.0, 40.0)
_CURVE_KEYS = (("Log-likelihood", palette.MAXIMUM, "line"), ("Parabola", palette.RIVAL, "dashed"))


@cache
def curvature(section: Section) -> Figure:
    """The parabola at the peak over the log-likelihood. Copies of the data multiply both."""
    canvas, example = Canvas("copies"), section.example
    copies = canvas.control("copies of the data", 1, Axis("", 1, _MOST_COPIES, whole=True))
    peak, first_se, first_n = map(canvas.value, (example.estimate, example.se, section.fit.n))
    se = first_se / np.sqrt(copies)
    canvas.readout("Sample size n", text.number(first_n * copies), "n")
    canvas.readout(f"Estimate of {example.symbol}", text.number(peak), "estimate")
    canvas.readout("Curvature at the peak", text.number(-1 / se**2), "curvature")
    canvas.readout("Standard error", text.number(se), "se")

    hill = _hill(canvas, section, -4.5, "Drag towards the peak to add data", height=290)
    value, drop = canvas.table(value=section.values, drop=section.drop)
    hill.line(value, -copies * drop, palette.MAXIMUM, strokeWidth=3, interpolate="monotone")
    _parabola(hill, peak, se)
    hill.segments(peak - se, -0.5, peak + se, -0.5, palette.RIVAL, strokeWidth=4)
    hill.text(peak + se, -0.5, "± 1 standard error", align="left", dx=10, dy=-6)
    hill.peak_marker(peak, 0)

    axes = Axis("standard errors from the estimate", -3, 3), Axis("drop", -4.5, 0.4)
    magnified = canvas.panel(*axes, "The same two curves, rescaled", 1, 110)
    magnified.line((value - peak) / se, -copies * drop, palette.MAXIMUM, interpolate="monotone")
    _parabola(magnified, 0, 1)

    sizes = Axis("sample size n", 0, 1.05 * _MOST_COPIES * section.fit.n)
    shrinking = canvas.panel(sizes, Axis("error", 0, 1.1 * example.se), "Standard error against n: drag it", 1, 90)
    many = 1 + canvas.count(2 * _MOST_COPIES - 1) / 2
    shrinking.line(first_n * many, first_se / np.sqrt(many), palette.RIVAL)
    shrinking.guess_marker(first_n * copies, se)
    shrinking.drag(copies, through=lambda n: n / first_n)
    hill.drag(copies, through=lambda place: (first_se / (place - peak)) ** 2)
    canvas.legend(*_CURVE_KEYS)
    return canvas.figure("The log-likelihood and the parabola that matches its peak, as the sample grows.")


@cache
def slice_and_profile(section: Section) -> Figure:
    """The straight slice and the path of refitted parameters on the surface, and the two curves that they trace."""
    canvas, example, fit = Canvas("held"), section.example, section.fit
    held = _value_control(canvas, section, example.label, section.profile_interval[1])
    place, across = section.position(held), Axis(example.label, section.low, section.high)
    profiled, sliced = (interpolated(canvas, drop, place) for drop in (section.drop, section.slice_drop))
    canvas.readout("Drop on the slice", text.fixed(np.maximum(sliced, 0), 2), "slice")
    canvas.readout("Drop on the profile", text.fixed(np.maximum(profiled, 0), 2), "profile")
    canvas.readout("Profile ÷ slice, in width", text.fixed(canvas.value(section.narrowing), 1), "ratio")

    other = 1 - section.index
    hill = landscape.of_regression(fit, ["x", "Intercept"]) if example.x_range else landscape.of_sample(fit)
    path, kept = section.path[:, other], fit.theta[other]
    seen = np.append(path, kept + fit.se.iloc[other] * np.array([-2.0, 3.0]))
    up = Axis.around("intercept α" if example.x_range else title_of(fit.model.parameters[other]), seen)
    if fit.model.parameters[other].domain.bounded:
        up = Axis(up.title, max(up.low, up.high / 500), up.high)
    ranges = [Window(across.low, across.high), Window(up.low, up.high), *windows(hill)[2:]]
    fills, edges = surface(hill, ranges, _DROPS)
    ground = canvas.panel(across, up, "The surface from above: drag sideways", height=290)
    ground.polygons(fills.x, fills.y, palette.MAXIMUM, fills.line, fillOpacity=0.09)
    ground.line(edges.x, edges.y, palette.MAXIMUM, edges.line, strokeWidth=0.8, strokeOpacity=0.5)
    ground.horizontal(kept, palette.EXTRA, strokeWidth=3, strokeDash=palette.DASHED)
    ground.line(section.values, path, palette.MAXIMUM, strokeWidth=3)
    ground.peak_marker(example.estimate, kept)

    curves = canvas.panel(across, Axis(_FROM_PEAK, -5, 0.4), "The height along each path", 1, 290)
    curves.horizontal(-_CUT, palette.DATA, strokeWidth=1)
    curves.clear_text(across.low, -_CUT, "95% cut", align="left", dx=5, dy=-9)
    smooth = {"strokeWidth": 3, "interpolate": "catmull-rom"}
    curves.line(section.values, -section.slice_drop, palette.EXTRA, strokeDash=palette.DASHED, **smooth)
    curves.line(section.values, -section.drop, palette.MAXIMUM, **smooth)
    for (low, high), y, colour in (
        (section.slice_interval, -4.4, palette.EXTRA),
        (section.profile_interval, -4.7, palette.MAXIMUM),
    ):
        curves.segments(low, y, high, y, colour, strokeWidth=6)
    for panel, heights in ((ground, (kept, interpolated(canvas, path, place))), (curves, (-sliced, -profiled))):
        panel.vertical(held, palette.GUESS, strokeDash=palette.DOTTED)
        panel.guess_marker(held, heights[0], shape="square", size=120)
        panel.guess_marker(held, heights[1])
        panel.drag(held)
    curves.clear_text(held, -5, choose(sliced > 5, "the slice is far below", ""), dy=-75, **beside(curves, held))
    canvas.legend(("Thick bars: 95% intervals", palette.DATA, "block"))
    canvas.legend(
        ("Slice: the others stay put", palette.EXTRA, "dashed"), ("Profile: they are refitted", palette.MAXIMUM, "line")
    )
    return canvas.figure("A slice and a profile drawn on the log-likelihood surface, and the interval that each gives.")


@cache
def intervals(section: Section) -> Figure:
    """Every kind of interval under the curve, at the level set by a cut below the peak."""
    canvas, example = Canvas("cut"), section.example
    level = canvas.control("confidence, %", 95, Axis("", 50, 99), Domain(50, 99, True, True))
    place = (level - 50) * 10
    cut = -entry(canvas, multiplier(LEVELS) ** 2 / 2, place)
    wide = Axis.around(
        example.label, [section.low, section.high, *np.ravel(list(section.intervals_at(0.99).values()))], 0.02
    )
    hill = _hill(canvas, section, -4, "Drag the cut up and down", height=190, across=Axis(None, wide.low, wide.high))
    hill.line(section.values, -section.drop, palette.MAXIMUM, strokeWidth=3)
    _parabola(hill, canvas.value(example.estimate), canvas.value(example.se))
    hill.peak_marker(example.estimate, 0)
    hill.horizontal(cut, palette.GUESS, strokeWidth=2.5)
    words = text.join(text.number(np.rint(10 * level) / 10), "%: ", text.fixed(-cut, 2), " below the peak")
    hill.clear_text(hill.x.high, cut, words, align="right", dx=-4, dy=-13, fontWeight=600)

    rows = Axis(None, -len(example.methods) + 0.55, 0.85)
    bars = canvas.panel(wide, rows, height=135)
    _shade_impossible(bars, section)
    bars.vertical(example.estimate, palette.DATA, strokeWidth=1, strokeDash=palette.DOTTED)
    for row, method in enumerate(example.methods):
        colour, found = COLOURS[method], method in section.intervals
        bars.text(example.estimate, -row, METHODS[method] + ": none" * (not found), align="left", dx=5, dy=-11)
        if not found:
            canvas.readout(METHODS[method], "none")
            continue
        low, high = (entry(canvas, ends, place) for ends in section.intervals[method].T)
        canvas.readout(METHODS[method], text.join(text.number(low), " to ", text.number(high)))
        bars.segments(low, -row, high, -row, colour, strokeWidth=6)
        for end in (low, high) if method in ("profile", "wald") else ():
            hill.segments(end, cut, end, hill.y.low, colour, strokeDash=palette.DOTTED)
            bars.segments(end, rows.high, end, -row, colour, strokeDash=palette.DOTTED)
            hill.dots(end, cut, colour, size=80)
    hill.drag(y=level, through=lambda y: 100 * (1 - _p_value(np.maximum(-2 * y, 0))))
    canvas.legend(*_CURVE_KEYS)
    return canvas.figure("The log-likelihood cut at a confidence level, above the interval from each method.")


@cache
def three_tests(section: Section) -> Figure:
    """A height, a distance and a slope on one curve, and their statistics on the χ² distribution."""
    canvas, example = Canvas("null"), section.example
    wide, peak, se = section.wider, canvas.value(example.estimate), canvas.value(example.se)
    null = _value_control(canvas, section, f"null value of {example.symbol}", example.null, wide)
    is_near = (null >= null.track.low) & (null <= null.track.high)

    def at_null(column: Callable[[Section], np.ndarray]) -> Expr:
        return choose(is_near, *(interpolated(canvas, column(s), s.position(null)) for s in (section, wide)))

    ratio = at_null(lambda s: s.signed_root(2 * s.drop)) ** 2
    score = at_null(lambda s: s.signed_root(s.score_statistic)) ** 2
    depth = max(5.0, 1.3 * float(np.interp(example.null, section.values, section.drop)))
    hill = _hill(canvas, section, -depth, "Drag the null value", height=290)
    hill.line(section.values, -section.drop, palette.MAXIMUM, strokeWidth=2)
    _parabola(hill, peak, se, strokeWidth=1.5)
    hill.vertical(null, palette.GUESS, strokeDash=palette.DOTTED)
    hill.segments(null, 0, null, -ratio / 2, palette.MAXIMUM, strokeWidth=6)
    hill.segments(peak, 0, null, 0, palette.RIVAL, strokeWidth=6)
    slope = at_null(lambda s: s.slope)
    # The tangent keeps one length on the screen, however steep it is.
    run = 0.17 / np.sqrt((hill.x.high - hill.x.low) ** -2 + (slope / (hill.y.high - hill.y.low)) ** 2)
    hill.segments(
        null - run, -ratio / 2 - run * slope, null + run, -ratio / 2 + run * slope, palette.EXTRA, strokeWidth=5
    )
    hill.peak_marker(peak, 0)
    hill.guess_marker(null, -ratio / 2)
    hill.drag(null)

    axes = Axis("test statistic", 0, 2 * depth), Axis("density", 0, 0.5)
    reference = canvas.panel(*axes, "The χ² curve, with a flag at each statistic", 1, 290)
    along = np.linspace(0.05, np.sqrt(2 * depth), 80) ** 2
    tail = np.linspace(2 * _CUT, 2 * depth, 40)
    reference.area(along, _chi_square(along), palette.DATA)
    reference.area(tail, _chi_square(tail), palette.DATA, opacity=0.6)
    reference.line(along, _chi_square(along), palette.DATA, strokeWidth=2)
    reference.vertical(2 * _CUT, palette.DATA, strokeWidth=1, strokeDash=palette.DASHED)
    reference.text(2 * _CUT, 0.48, "p < 0.05 beyond 3.84", align="left", dx=5)
    canvas.readout(f"Null value of {example.symbol}", text.number(null), "null")
    flags = (
        ("Likelihood ratio", "2 × drop", ratio, palette.MAXIMUM, 0.38),
        ("Wald", "(distance ÷ error)²", ((null - peak) / se) ** 2, palette.RIVAL, 0.28),
        ("Score", "slope² ÷ −(expected curvature)", score, palette.EXTRA, 0.18),
    )
    for title, measure, statistic, colour, height in flags:
        canvas.readout(f"{title} test", text.join(text.fixed(statistic, 2), ", p ", _p_text(statistic)), title)
        canvas.legend((f"{title} test: {measure}", colour, "block"))
        reference.segments(shown := np.minimum(statistic, reference.x.high), 0, shown, height, colour, strokeWidth=3)
        reference.guess_marker(shown, height, colour)
    # After every pole, so that none crosses a name.
    for title, _, statistic, _, height in flags:
        words = np.where(statistic > reference.x.high, f"{title}: further out", title)
        reference.clear_text(statistic, height, words, **beside(reference, statistic))
    return canvas.figure("Three tests of a null value measured on the log-likelihood, and placed on the χ² curve.")


def _chi_square(x: np.ndarray) -> np.ndarray:
    return np.exp(-x / 2) / np.sqrt(2 * np.pi * x)


def _p_value(statistic: Any) -> Expr:
    return 2 * vega("cumulativeNormal({})", -np.sqrt(statistic))


def _p_text(statistic: Expr) -> Expr:
    p = _p_value(statistic)
    return choose(p < 1e-200, "< 1e-200", text.join("= ", text.number(p, 3)))


def _value_control(canvas: Canvas, section: Section, label: str, start: float, typed: Section | None = None) -> Control:
    """Its slider covers `section`, and its box takes any value in `typed`."""
    domain = Domain((typed or section).low, (typed or section).high, True, True)
    return canvas.control(label, float(f"{start:.3g}"), Axis("", section.low, section.high), domain)


def _hill(canvas: Canvas, section: Section, floor: float, title: str, height: int, across: Axis | None = None) -> Panel:
    """A panel wide enough for the parabola, which may run where the parameter cannot."""
    example = section.example
    low = min(section.low, example.estimate - 3 * example.se)
    across = across or Axis(example.label, low, section.high)
    panel = canvas.panel(across, Axis(_FROM_PEAK, floor, -0.08 * floor), title, height=height)
    if _shade_impossible(panel, section):
        panel.text(across.low, panel.y.high, "impossible", align="left", dx=3, dy=10, fontSize=11 * canvas.zoom)
    return panel


def _shade_impossible(panel: Panel, section: Section) -> bool:
    if shaded := panel.x_axis.low < section.domain.lower:
        panel.rectangles(panel.x.low, panel.y.low, section.domain.lower, panel.y.high, palette.DATA, opacity=0.16)
    return shaded


def _parabola(panel: Panel, peak: Any, se: Any, **style: Any) -> None:
    z = (panel.canvas.count(141) - 70) / 10
    panel.line(peak + se * z, -(z**2) / 2, palette.RIVAL, strokeDash=palette.DASHED, **style)
