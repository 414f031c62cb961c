"""Charts of many samples from a known truth: the spread of their estimates, and the coverage of their intervals."""

from typing import Any

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import Expr, choose, only, vega
from mlecore.charts.figure import Figure
from mlecore.charts.lookup import beside, entry
from mlecore.charts.panel import Axis, Panel
from mlecore.lessons.uncertainty import experiments
from mlecore.lessons.uncertainty.examples import Example
from mlecore.lessons.uncertainty.experiments import (
    PERCENTS,
    RATIOS,
    RUNGS,
    SIZES,
    SMALL_SIZES,
    VARIANCE,
    VARIANCE_EDGES,
)
from mlecore.lessons.uncertainty.interval_charts import COLOURS, METHODS
from mlecore.lessons.uncertainty.sections import multiplier

_ROOT_2PI = np.sqrt(2 * np.pi)
_TRUTH_KEY = ("The truth", palette.TRUTH, "dashed")
_MISS_KEY = ("A miss", palette.INK, "line")


def shrinking(example: Example, found: experiments.Shrinkage) -> Figure:
    """The histogram of estimates under its normal approximation, beside their standard deviation against n."""
    canvas, spreads = Canvas("size"), found.spreads
    doublings = canvas.control("doublings of n", 0, Axis("", 0, len(SIZES) - 1, whole=True))
    n, mean, sd, theory, edge, none = (
        entry(canvas, [getattr(spread, name) for spread in spreads], doublings)
        for name in ("n", "mean", "sd", "theory", "edge", "none")
    )
    truth = canvas.value(found.truth)
    canvas.readout("Sample size n", text.number(n), "n")
    canvas.readout("Mean estimate", text.number(mean), "mean")
    canvas.readout("Their standard deviation", text.number(sd, 3), "sd")
    canvas.readout("On an edge", text.number(edge), "edge")
    canvas.readout("No maximum", text.number(none), "none")

    # Heights are in units of the normal curve's top, so that every n fills the panel.
    bins = np.vstack(
        [
            np.c_[np.full(s.lefts.size, rung), s.lefts, s.lefts + s.width, s.shares, s.edge_shares]
            * [1, 1, 1, *[s.theory * _ROOT_2PI / s.width] * 2]
            for rung, s in enumerate(spreads)
        ]
    )
    top, span = 1.12 * max(1.0, bins[:, 3].max()), found.high - found.low
    lacking = any(spread.none for spread in spreads)
    across = Axis(f"estimate of {example.symbol}", found.low, found.high)
    hidden = _off_axis(canvas, [spread.beyond / found.samples for spread in spreads], doublings)
    title = text.join(canvas.value(f"{found.samples:,} estimates"), hidden)
    pile = canvas.panel(across, Axis(None, 0, top), title, height=280)
    rung, *columns = canvas.table(**dict(zip(("rung", "left", "right", "all", "edge"), bins.T, strict=True)))
    left, right, height, on_edge = only(rung == doublings, *columns)
    pile.rectangles(left, on_edge, right, height, palette.DATA, opacity=0.6, stroke=Expr("background"), strokeWidth=0.5)
    pile.rectangles(left, 0, right, on_edge, palette.EXTRA, opacity=0.85)
    z = (canvas.count(121) - 60) / 12
    pile.line(truth + theory * z, np.exp(-(z**2) / 2), palette.RIVAL)
    _truth_line(pile, truth)
    canvas.legend(("Estimates", palette.DATA, "block"), _TRUTH_KEY, ("Large-sample theory", palette.RIVAL, "line"))
    if any(spread.edge for spread in spreads):
        canvas.legend(("On an edge", palette.EXTRA, "block"))
    if lacking:
        # Its area is on the histogram's scale.
        block = none / canvas.value(found.samples) * theory * _ROOT_2PI / canvas.value(0.2 * span)
        pile.rectangles(found.low, 0, found.low + 0.2 * span, block, palette.INK, opacity=0.75)
        pile.text(found.low, block, choose(none > 0, "no maximum", ""), align="left", dy=-9)

    sds, theories = (np.array([getattr(spread, name) for spread in spreads]) for name in ("sd", "theory"))
    up = Axis("standard deviation", 0, 1.12 * max(sds.max(), theories.max()))
    shrink = canvas.panel(Axis("sample size n", 0, 1.05 * SIZES[-1]), up, "Spread against n: drag it", 1, 280)
    sizes = np.linspace(0.5 * SIZES[0], 1.05 * SIZES[-1], 80)
    shrink.line(sizes, theories[-1] * np.sqrt(SIZES[-1] / sizes), palette.RIVAL)
    shrink.text(SIZES[-1], theories[-1], "falls as 1 ÷ √n", align="right", dy=-20)
    shrink.dots(np.array(SIZES), sds, palette.DATA, size=90)
    shrink.guess_marker(n, sd)
    shrink.drag(doublings, through=lambda size: np.log(np.maximum(size, 1) / SIZES[0]) / np.log(2))
    return canvas.figure("A histogram of estimates from repeated samples, and how their spread falls with n.")


def two_divisors(found: experiments.Divisors) -> Figure:
    """Estimates of a normal variance with divisors n and n − 1."""
    canvas, first = Canvas("size"), int(SMALL_SIZES[0])
    n = canvas.control("sample size n", experiments.FIRST_SMALL_SIZE, Axis("", first, int(SMALL_SIZES[-1]), whole=True))
    canvas.readout("Sample size n", text.number(n), "n")
    canvas.readout("True variance", f"{VARIANCE:g}", "truth")
    sizes = Axis("sample size n", 0, int(SMALL_SIZES[-1]) + 1, whole=True)
    kinds = (("n", palette.MAXIMUM, "diamond", "mle"), ("n − 1", palette.RIVAL, "circle", "unbiased"))
    piles = [
        canvas.panel(
            Axis("estimate of the variance" if which else None, 0, VARIANCE_EDGES[-1]),
            Axis(None, 0, 0.17),
            text.join(f"Squares divided by {divisor}", _off_axis(canvas, 1 - found.shares[which].sum(1), n - first)),
            height=120,
        )
        for which, (divisor, *_) in enumerate(kinds)
    ]
    means = canvas.panel(sizes, Axis("mean estimate", 0, 1.2 * VARIANCE), "The mean against n: drag it", 1, 280)
    means.horizontal(VARIANCE, palette.TRUTH, strokeWidth=2.5, strokeDash=palette.DASHED)
    along = np.linspace(1, sizes.high, 81)
    means.line(along, VARIANCE * (along - 1) / along, palette.MAXIMUM, strokeWidth=1.5)
    means.text(6, VARIANCE * 5 / 6, "truth × (n − 1) ÷ n", align="left", dx=6, dy=20)
    means.vertical(n, palette.GUESS, strokeWidth=2.5)
    for which, (pile, (divisor, colour, shape, name)) in enumerate(zip(piles, kinds, strict=True)):
        mean = entry(canvas, found.means[which], n - first)
        canvas.readout(
            f"Mean, dividing by {divisor}", _with_error(mean, entry(canvas, found.errors[which], n - first)), name
        )
        at, *columns = canvas.table(size=SMALL_SIZES[:, None], left=VARIANCE_EDGES[:-1], share=found.shares[which])
        edge, share = only(at == n, *columns)
        pile.rectangles(edge + 0.5, 0, edge + VARIANCE_EDGES[1] - 0.5, share, colour)
        pile.horizontal(0, palette.DATA, strokeWidth=1)
        _truth_line(pile, VARIANCE)
        pile.vertical(mean, colour, strokeWidth=3)
        pile.text(np.maximum(mean, VARIANCE), 0.155, text.join("mean ", text.fixed(mean, 1)), align="left", dx=7)
        means.dots(SMALL_SIZES, found.means[which], colour, shape=shape, size=70)
        canvas.legend((f"Divided by {divisor}", colour, "dot" if which else "diamond"))
    means.drag(n)
    canvas.legend(_TRUTH_KEY)
    return canvas.figure("Histograms of two estimates of a variance, and the mean of each against the sample size.")


def coverage(
    example: Example, truth: float, found: experiments.Coverages, method: str, first: experiments.Ladder
) -> Figure:
    """One method's intervals for the first samples, beside every method's coverage over all of them."""
    canvas = Canvas("promise")
    level = canvas.control("confidence, %", 95, Axis("", int(PERCENTS[0]), int(PERCENTS[-1]), whole=True))
    present = ~np.isnan(first.ends[..., 0])
    seen = first.ends[experiments.AT_95][present[experiments.AT_95]]
    # One wild interval would squeeze the others into a line.
    reach = np.quantile(seen, [0.02, 0.95]) if seen.size else first.estimates
    title = f"{METHODS[method]} intervals from the first {RUNGS} samples"
    rungs = canvas.panel(Axis.around(example.label, [*reach, truth], 0.12), _RUNG_AXIS, title, height=310)
    reasons = np.where(np.isnan(first.estimates), "no maximum", "no interval")
    row, estimate, reason = canvas.table(row=np.arange(RUNGS), mid=np.nan_to_num(first.estimates), reason=reasons)
    low, high = (entry(canvas, first.ends[..., end], (level - PERCENTS[0]) * RUNGS + row) for end in (0, 1))
    absent = vega("isNaN({})", low)
    _draw_ladder(rungs, truth, COLOURS[method], *only(~absent, row, low, high, estimate))
    place, reason = only(absent, row, reason)
    rungs.text(truth, place, text.join("× ", reason), align="left", dx=5, fontSize=10 * canvas.zoom)

    lowest = min(100 * (c.share - 2 * c.error).min() for c in found.methods.values())
    across = Axis("% of intervals that hold the truth", max(0, min(45, lowest - 2)), 101)
    scores = canvas.panel(across, Axis(None, 0.4 - len(found.methods), 0.9), "Coverage: drag the promise", 1, 310)
    scores.vertical(level, palette.GUESS, strokeWidth=2.5)
    scores.text(level, 0.8, text.join(level, "% promised"), **beside(scores, level), fontWeight=600)
    for index, (name, result) in enumerate(found.methods.items()):
        share, error = (entry(canvas, _percent(values), level - PERCENTS[0]) for values in (result.share, result.error))
        canvas.readout(METHODS[name], _with_error(share, error, "%"))
        scores.horizontal(-index, palette.DATA, strokeWidth=1, strokeDash=palette.DOTTED)
        scores.segments(level, -index, share, -index, COLOURS[name], strokeWidth=20, opacity=0.4)
        scores.segments(share - 2 * error, -index, share + 2 * error, -index, palette.INK, strokeWidth=2)
        scores.guess_marker(share, -index, COLOURS[name], size=110, strokeWidth=1)
        scores.text(across.low, -index, METHODS[name], align="left", dy=-11)
    scores.drag(level)
    canvas.legend(_TRUTH_KEY, ("Holds it", COLOURS[method], "line"), _MISS_KEY)
    return canvas.figure(
        "A ladder of intervals from repeated samples, and the share of each kind that holds the truth."
    )


def wrong_model(found: experiments.WrongModel, family: str) -> Figure:
    """A ladder of one model's intervals for overdispersed counts, and both models' coverage."""
    canvas, which = Canvas("spread"), list(experiments.COUNT_MODELS).index(family)
    ratio = canvas.control(
        "variance ÷ mean", experiments.FIRST_RATIO, Axis("", int(RATIOS[0]), int(RATIOS[-1]), whole=True)
    )
    level = canvas.control("confidence, %", 95, Axis("", int(PERCENTS[0]), int(PERCENTS[-1]), whole=True))
    models = (("Poisson", palette.RIVAL, "circle"), ("Negative binomial", palette.MAXIMUM, "diamond"))
    truth, (title, colour, _) = experiments.COUNTS_MEAN, models[which]
    canvas.readout("Variance ÷ mean", text.number(ratio), "ratio")
    canvas.readout("Promised", text.join(level, "%"))

    rungs = canvas.panel(
        Axis("mean count", 0.5, 8), _RUNG_AXIS, f"{title} intervals, first {RUNGS} samples", height=310
    )
    at, *columns = canvas.table(
        at=RATIOS[:, None], row=np.arange(RUNGS), mid=found.estimates[which], se=found.se[which]
    )
    row, mid, se = only(at == ratio, *columns)
    reach = se * entry(canvas, multiplier(PERCENTS / 100), level - PERCENTS[0])
    _draw_ladder(rungs, truth, colour, row, mid - reach, mid + reach, mid)

    axes = Axis("variance ÷ mean", 0.6, RATIOS[-1] + 0.4, whole=True), Axis("% that hold the truth", 0, 102)
    scores = canvas.panel(*axes, "Coverage: drag sideways", 1, 310)
    scores.horizontal(level, palette.GUESS, strokeDash=palette.DOTTED, strokeWidth=2)
    scores.vertical(ratio, palette.GUESS, strokeWidth=2.5)
    for shares, errors, (title, colour, shape) in zip(
        _percent(found.shares), _percent(found.errors), models, strict=True
    ):
        at, *columns = canvas.table(at=PERCENTS, x=RATIOS[:, None], share=shares, error=errors)
        x, share, error = only(at == level, *columns)
        scores.line(x, share, colour)
        scores.dots(x, share, colour, shape=shape, size=80)
        share, error = only(x == ratio, share, error)
        canvas.readout(title, _with_error(share, error, "%"))
        canvas.legend((title, colour, "dot" if shape == "circle" else shape))
    scores.drag(ratio)
    canvas.legend(_TRUTH_KEY, _MISS_KEY)
    return canvas.figure("Intervals for the mean of overdispersed counts, and their coverage under two models.")


_RUNG_AXIS = Axis(None, -1, RUNGS)


def _draw_ladder(panel: Panel, truth: float, colour: str, row: Expr, low: Expr, high: Expr, estimate: Expr) -> None:
    target = panel.canvas.value(truth)
    holds = (low <= target) & (target <= high)
    # It is thin here, so that a near miss can be told from a hit.
    panel.vertical(target, palette.TRUTH, strokeWidth=1.2, strokeDash=palette.DASHED)
    ink = choose(holds, colour, palette.INK)
    panel.segments(low, row, high, row, ink, strokeWidth=choose(holds, 2, 3.5))
    panel.dots(estimate, row, ink, size=choose(holds, 22, 50))
    place, end, is_low = only(~holds, row, choose(high < target, high, low), high < target)
    aside = {"align": choose(is_low, "left", "right"), "dx": choose(is_low, 4, -4), "fontSize": 10 * panel.canvas.zoom}
    panel.clear_text(end, place, choose(is_low, "stops short", "starts too high"), **aside)


def _off_axis(canvas: Canvas, shares: Any, index: Expr) -> Expr:
    share = entry(canvas, shares, index)
    return choose(share > 1e-9, text.join(" (", text.number(100 * share, 2), "% off the axis)"), "")


def _truth_line(panel: Panel, truth: Any) -> None:
    panel.vertical(truth, palette.TRUTH, strokeWidth=2.5, strokeDash=palette.DASHED)


def _percent(shares: np.ndarray) -> np.ndarray:
    """Rounded here, since the browser would break a tie such as 91.25 differently from the tables."""
    return np.vectorize(lambda share: round(100 * float(share), 1))(shares)


def _with_error(value: Expr, error: Expr, unit: str = "") -> Expr:
    return text.join(text.fixed(value, 1), unit, " ± ", text.fixed(error, 1))
