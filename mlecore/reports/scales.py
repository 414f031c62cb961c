"""What a regression's formula does to the fitted distribution, found by trying it."""

from collections.abc import Sequence

import numpy as np

from mlecore.domains import Values
from mlecore.families.links import IDENTITY, LOG, Link
from mlecore.inference.fit import Fit
from mlecore.models.model import Model
from mlecore.models.predictors import Linear

_STEP = 0.25


def formulas(model: Model) -> list[Linear]:
    """The one for the centre, and then any others."""
    return [predictor for predictor in model.predictors if isinstance(predictor, Linear)]


def predictors(model: Model) -> list[str]:
    """The columns that any formula or arithmetic uses."""
    return list(dict.fromkeys(name for predictor in model.by_row for name in predictor.predictors))


def average_of(fit: Fit) -> str:
    """The word mean; or median, where the tails of some row are too heavy for a mean."""
    model = fit.built_in
    with np.errstate(all="ignore"):
        return "mean" if np.isfinite(model.family.mean(*model.arguments(fit.theta))).all() else "median"


def is_fitted_mean(fit: Fit) -> bool:
    """Whether the formula gives the mean itself through its link, and not some scale or part."""
    inputs = _usual_inputs(fit)
    centre = fit.regression.link.inverse(inputs[0])
    return average_of(fit) == "mean" and bool(np.isclose(_average(fit, inputs, "mean"), centre, 1e-9, 0))


def scale_of(fit: Fit) -> Link | None:
    """The scale, if there is one, on which what is added to the formula is added to the average."""
    model, link, average = fit.built_in, fit.regression.link, average_of(fit)
    if model.is_glm:
        return link
    usual, *others = _usual_inputs(fit)
    # Near the end of a probability, a step is lost to rounding.
    etas = np.array([0.5, np.clip(usual, -2, 2) if link.domain.upper == 1 else usual])
    steps = _STEP * (np.maximum(np.abs(etas) / 100, 1) if link is IDENTITY else 1)
    before, after = (_average(fit, [each, *others], average) for each in (etas, etas + steps))
    with np.errstate(all="ignore"):
        fitting = (s for s in (link, LOG) if np.allclose(s.forward(after) - s.forward(before), steps, 1e-7, 0))
        return next(fitting, None)


def shared_columns(fit: Fit) -> list[str]:
    """The columns that also move the average through another formula, so that no one coefficient is their effect."""
    inputs, average, found = _usual_inputs(fit), average_of(fit), []
    for index, predictor in enumerate(fit.built_in.predictors):
        if index and isinstance(predictor, Linear):
            moved = [x - _STEP * (at == index) for at, x in enumerate(inputs)]
            if not np.isclose(_average(fit, moved, average), _average(fit, inputs, average), 1e-13, 0):
                found += predictor.predictors
    return found


def _usual_inputs(fit: Fit) -> list[Values]:
    return [np.median(x) for x in fit.built_in.inputs(fit.theta)]


def _average(fit: Fit, inputs: Sequence[Values], average: str) -> Values:
    """With trials, as a share of them."""
    trials = np.max(fit.built_in.family.trials)
    family = fit.built_in.family.out_of(trials)
    with np.errstate(all="ignore"):
        arguments = fit.built_in.from_inputs(inputs)
        return (family.mean(*arguments) if average == "mean" else family.quantile(0.5, *arguments)) / trials
