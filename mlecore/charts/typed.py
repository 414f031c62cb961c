"""The linked view of a typed model, over any two of its parameters with the others held at their estimates."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mlecore.charts import landscape, palette
from mlecore.charts.curves import MOST_DOTS
from mlecore.charts.expression import has_vega_form, only
from mlecore.charts.figure import Figure
from mlecore.charts.linked import LinkedView
from mlecore.charts.panel import Axis
from mlecore.charts.still import can_be_dragged, still_view
from mlecore.domains import Traceable
from mlecore.inference.fit import Fit
from mlecore.models.predictors import Column


def typed_pair_view(fit: Fit, pair: Sequence[str], name: str = "pair") -> Figure:
    hill = landscape.of_typed(fit, pair)
    if not can_be_dragged(hill):
        return still_view(name, hill)
    view = LinkedView(name, hill)
    view.read_out("log", "below")
    model, mean = fit.built_in, partial(_mean, fit, pair)
    has_one_column = len(model.by_row) == 1 and isinstance(model.by_row[0], Column)
    if has_one_column and model.observations.complete and has_vega_form(mean, 1 + len(pair)):
        _draw_curve(view, fit, pair)
    view.hill()
    return view.figure("The log-likelihood over the chosen parameters, with the others held at their estimates.")


def _mean(fit: Fit, pair: Sequence[str], x: Traceable, *guess: Traceable) -> Traceable:
    """For one trial, where there are trials."""
    model, moved = fit.built_in, dict(zip(pair, guess, strict=True))
    values = [
        moved.get(p.name, value) for p, value in zip(model.family.parameters, model.inputs(fit.theta), strict=True)
    ]
    return model.family.out_of(1.0).mean(*values[:-1], x)


def _draw_curve(view: LinkedView, fit: Fit, pair: Sequence[str]) -> None:
    model, column = fit.built_in, fit.built_in.by_row[0]
    x, y = np.asarray(column.offset), model.y / model.family.trials
    grid, shown = (
        np.linspace(x.min(), x.max(), 101),
        np.linspace(0, x.size - 1, min(x.size, MOST_DOTS // 4)).astype(int),
    )
    with np.errstate(all="ignore"):
        best = _mean(fit, pair, grid, *view.landscape.peak) + 0 * grid
    if not (drawn := np.isfinite(best)).any():
        return
    response = model.observations.y_from.label if model.observations.y_from else ""
    up = Axis.around("share " * model.family.needs_trials + response, y[np.isfinite(y)], 0.15)
    panel = view.canvas.panel(Axis.around(column.predictors[0], x, 0.04), up, "The data, and your guess at the mean")
    panel.dots(x[shown], y[shown], palette.DATA, size=28)
    with view.canvas.answer():
        panel.line(grid[drawn], best[drawn], palette.MAXIMUM, strokeWidth=1.8)
    (along,) = view.canvas.table(along=grid)
    height = _mean(fit, pair, along, *view.guess) + 0 * along
    along, height = only(np.isfinite(height), along, height)
    panel.line(along, height, palette.GUESS, strokeWidth=3)
