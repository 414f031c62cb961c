"""The linked view of a regression: a scatter with the guessed curve, beside the likelihood of its coefficients."""

from collections.abc import Sequence
from dataclasses import replace

from mlecore.charts import landscape
from mlecore.charts.figure import Figure, Part
from mlecore.charts.linked import LinkedView
from mlecore.charts.panel import Axis
from mlecore.charts.scatter import Scatter
from mlecore.charts.still import can_be_dragged, still_view
from mlecore.families import Family
from mlecore.inference.fit import Fit

_MOST_WITH_RESIDUALS = 60
"""More strokes would bury the sideways distributions."""


def regression_view(
    fit: Fit, x_label: str, y_label: str, link_switch: bool = False, discovery: bool = False, name: str = "guess"
) -> Figure:
    """The linked view of a fit with an intercept, one numeric predictor and no offset."""
    view = LinkedView(name, landscape.of_regression(fit), discovery=discovery)
    return line_view(view, fit.built_in.family, x_label, y_label, link_switch)


def line_view(view: LinkedView, family: Family, x_label: str, y_label: str, link_switch: bool = False) -> Figure:
    """As `regression_view`, on a view whose landscape need not have a peak."""
    canvas, hill = view.canvas, view.landscape
    linked = canvas.switch(Part("link", about=None), "Link scale") if link_switch else None
    view.read_out("log", "below")
    scatter = Scatter(view, family, Axis.around(x_label, hill.rows["v"], 0.06), y_label, 260, linked, margin=0.16)
    if hill.weights.sum() <= _MOST_WITH_RESIDUALS:
        scatter.residuals()
    scatter.sideways()
    scatter.lines()
    scatter.points()
    if family.least_squares:
        # A change of σ stretches the surface without moving its contours.
        view.surface(steepness=(canvas.value(hill.peak[2]) / view.guess[2]) ** 2)
    else:
        view.surface(regions=True)
    scatter.ends()
    if hill.peak:
        view.offer_maximum()
    return view.figure("The data with the guessed curve, beside the log-likelihood over the intercept and slope.")


def pair_view(fit: Fit, pair: Sequence[str], name: str = "pair") -> Figure:
    """The surface alone, over any two coefficients of a regression. The other coefficients follow their ridge."""
    hill = landscape.of_regression(fit, pair)
    named = [
        p if "Intercept" in key else replace(p, meaning="slope for")
        for key, p in zip(pair, hill.parameters, strict=False)
    ]
    hill = replace(hill, parameters=(*named, *hill.parameters[2:]))
    if not can_be_dragged(hill):
        return still_view(name, hill)
    view = LinkedView(name, hill)
    view.read_out("log", "below")
    view.surface(height=240)
    view.offer_maximum()
    return view.figure("The log-likelihood over two of the coefficients.")
