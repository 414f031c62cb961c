"""A hundred imaginary plots of seedlings."""

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.expression import Expr, choose, vega
from mlecore.charts.figure import Figure
from mlecore.charts.lookup import rank
from mlecore.charts.outcomes import Outcomes
from mlecore.charts.panel import Axis
from mlecore.charts.repeats import Repeats, place_in_grid, steps_of
from mlecore.charts.windows import Window
from mlecore.families import Family

PLOTS = 100
_SIDE = 5
"""A plot has room for this many seedlings each way."""
_MOST_BARS = 14
_BATCH = 50


def seedling_plots(family: Family, window: Window, start: float, found: int, seed: int, formula: bool) -> Figure:
    """A hundred plots with their seedlings. With `formula`, their shares stand beside the distribution."""
    view = Repeats(family, window, start, "mean count λ" if formula else "mean count")
    canvas, steps = view.canvas, steps_of(family, window, _SIDE**2, PLOTS, seed)
    canvas.readout("Your guess at the mean", text.number(view.guess), "guess")
    matching = view.count(steps[found], steps[found + 1])
    canvas.readout(f"Plots with exactly {found}", text.join(matching, f" of {PLOTS}"), "matches")
    _draw_plots(view, steps, found, np.random.default_rng(seed))
    canvas.legend(("A seedling", palette.INK, "dot"), (f"A plot with exactly {found}", palette.GUESS, "block"))
    if formula:
        _draw_shares(view, steps, found)
    return canvas.figure("A hundred imaginary plots with seedlings in them. Those that match your plot are lit up.")


def _draw_plots(view: Repeats, steps: np.ndarray, found: int, rng: np.random.Generator) -> None:
    panel = view.field("100 imaginary plots: drag across to change the mean")
    across = choose(panel.width > 2.4 * panel.height, 20, 10)

    def outline(plot: Expr) -> Expr:
        (left, top), (right, bottom) = (
            panel.pixels(*place_in_grid(plot, across, PLOTS, (at, at))) for at in (0.04, 0.96)
        )
        return vega("'M' + {0} + ',' + {1} + 'H' + {2} + 'V' + {3} + 'H' + {0} + 'Z'", left, top, right, bottom)

    panel.path(outline(view.canvas.count(PLOTS)), fill=palette.DATA, fillOpacity=0.14, strokeWidth=0)
    (lit,) = view.between(steps[found], steps[found + 1], plot=np.arange(PLOTS))
    panel.path(outline(lit), fill=palette.GUESS, fillOpacity=0.4, stroke=palette.GUESS, strokeWidth=1.5)
    # Each seedling has a patch of its own, so that none hides another.
    patches = rng.permuted(np.tile(np.arange(_SIDE**2)[:, None], PLOTS), axis=0)
    x, y = (0.1 + 0.8 * (at + rng.uniform(0.35, 0.65, at.shape)) / _SIDE for at in divmod(patches, _SIDE))
    order = np.argsort(steps[1:], axis=None)[: np.isfinite(steps[1:]).sum()]
    # The browser leaves a batch alone unless some seedling in it comes or goes.
    batch = np.arange(order.size) // _BATCH * _BATCH
    plot, x, y, _ = view.canvas.table(plot=order % PLOTS, x=x.flat[order], y=y.flat[order], batch=batch)
    grown = rank(view.canvas, steps[1:].flat[order], view.guess)
    diameter = np.clip(np.minimum(panel.width / across, panel.height * across / PLOTS) / 7, 3.5, 9) / view.canvas.zoom
    panel.cloud(*place_in_grid(plot, across, PLOTS, (x, y)), palette.INK, diameter, 0.9, grown)


def _draw_shares(view: Repeats, steps: np.ndarray, found: int) -> None:
    canvas = view.canvas
    outcomes = Outcomes(view.family, Axis("seedlings in a plot", -0.5, _MOST_BARS + 0.5, whole=True))
    panel = canvas.panel(outcomes.axis, Axis("share of plots", 0, 0.45), "How common each count is", 1)
    (count,) = canvas.table(count=outcomes.grid())
    at_least, more = (rank(canvas, steps[: _MOST_BARS + 2], view.guess, count + shift) for shift in (0, 1))
    plots = at_least - more
    panel.rectangles(count - 0.42, 0, count + 0.42, plots / PLOTS, palette.DATA)
    outcomes.draw(panel, [view.guess], palette.GUESS, live=True)
    probability = outcomes.density(found, [view.guess], canvas)
    panel.guess_marker(found, probability)
    panel.text(found, probability, f"exactly {found}", dy=-17)
    panel.drag(view.guess)
    canvas.readout(f"Probability of exactly {found}", text.fixed(probability), "probability")
    canvas.legend(("These 100 plots", palette.DATA, "block"), ("Poisson formula", palette.GUESS, "dot"))
