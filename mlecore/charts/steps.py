"""Censored or truncated values as a distribution function, since a histogram would take their limits for values."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mlecore.charts.outcomes import Outcomes
from mlecore.charts.panel import Axis
from mlecore.domains import Floats
from mlecore.inference.diagnostics import repeated_rows
from mlecore.inference.fit import Fit
from mlecore.inference.shares import widest_limits
from mlecore.inference.turnbull import turnbull
from mlecore.models.observations import Ranges

SHARE = Axis("share up to here", 0, 1.03)
UNKNOWN = "Shaded: not known"
STEPPED = {"interpolate": "step-after"}

_MOST_STEPS = 400


@dataclass(frozen=True)
class Steps:
    """From each x to the next, the data's own distribution function lies between `least` and `most`."""

    label: str
    x: Floats
    least: Floats
    most: Floats

    @classmethod
    def of(cls, fit: Fit, axis: Axis) -> Steps:
        estimate = turnbull(fit.built_in.observations, fit.built_in.family.discrete)
        x = np.unique(np.clip(np.r_[axis.low, estimate.low, estimate.high, axis.high], axis.low, axis.high))
        if x.size > _MOST_STEPS:
            # Of many steps, those at which either bound has risen by enough to see.
            rises = np.diff(np.floor(_MOST_STEPS * np.array(estimate.bounds(x))), prepend=-1).any(axis=0)
            x = np.unique(np.r_[x[rises], axis.high])
        return cls(f"Data: {estimate.name}", x, *estimate.bounds(x))

    @property
    def edges(self) -> list[Floats]:
        return [self.least, self.most] if self.is_open else [self.least]

    @property
    def is_open(self) -> bool:
        return bool((self.most - self.least > 1e-3).any())


def outcomes_of(fit: Fit, label: str) -> Outcomes:
    """Over the values and the limits. The fit may reach far beyond them, where the data have nothing to say."""
    model, limits = fit.built_in, widest_limits(fit.built_in.observations)
    rows = repeated_rows(model.observations)
    ends = np.array(model.observations.censoring or Ranges(model.y, model.y))[:, rows]
    ends = ends[np.isfinite(ends)]
    wide, near = Outcomes.around(model.family, label, ends, model.typical(fit.theta)), Axis.around(None, ends, 0.15)
    first, last = limits or (-math.inf, math.inf)
    low, high = max(wide.axis.low, near.low, first), min(wide.axis.high, near.high, last)
    if wide.family.discrete:
        low, high = max(math.floor(low) - 0.5, wide.axis.low, first + 0.5), min(math.ceil(high) + 0.5, wide.axis.high)
    return Outcomes(wide.family, Axis(label, low, high, whole=wide.family.discrete), limits)
