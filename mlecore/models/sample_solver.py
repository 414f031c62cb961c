"""The maximum for a sample: by the family's formula where it has one, and otherwise by climbs from its starts."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np

from mlecore.domains import Floats, Values
from mlecore.errors import NoMaximumError
from mlecore.families.base import Held, Intervals, Point
from mlecore.models.base import Maximum, Solver, root_inside, with_held
from mlecore.models.coordinates import constants_objective
from mlecore.models.model import Model
from mlecore.optimize.newton import LOOSE, TIGHT, newton


class SampleSolver(Solver):
    model: Model

    def __init__(self, model: Model) -> None:
        self.model, self.family, self.sample = model, model.family, model.sample
        self.several_peaks, self.prefers_exact = self.family.several_peaks, self.family.prefers_exact
        # With one peak nothing is nearly flat, so a step of this size changes the curvature in about the sixth digit.
        self._tolerance = TIGHT if self.several_peaks else min(1e-12 * model.n, 1e-7)

    def maximise(self, held: Held | None = None, start: Floats | None = None) -> Maximum:
        held = held or {}
        if not held:
            self.family.check_maximum(self.sample)
        with np.errstate(all="ignore"):
            starts: list[Floats | Point] = [*([] if start is None else [start]), *self.family.starts(self.sample, held)]
            return self.best((self.climb(with_held(point, held), held) for point in starts), held)

    def climb(self, start: Floats, held: Held) -> Maximum | None:
        model, family = self.model, self.family
        varied = tuple(index for index in range(len(start)) if index not in held)
        if not family.smooth:
            start = with_held(family.starts(self.sample, held)[0], held)
        if not (family.smooth and varied) or (family.closed_form and not held):
            height = float(model.terms(theta := with_held(start, held))[0])
            return None if math.isnan(height) else Maximum(theta, height)
        ascent = newton(
            partial(constants_objective, model.terms, varied, varied),
            with_held(start, held),
            [parameter.domain for parameter in model.parameters],
            held,
            tolerance=LOOSE if held else self._tolerance,
            abandon=lambda theta: family.collapsed(self.sample, held, *theta),
        )
        if not ascent.converged:
            return None
        root = None if held or ascent.hessian is None else root_inside(-ascent.hessian, model.on_edge(ascent.x))
        return Maximum(ascent.x, ascent.value, root)

    def best(self, peaks: Iterable[Maximum | None], held: Held) -> Maximum:
        found = [peak for peak in peaks if peak is not None]
        if found or not (spike := self.family.spike(self.sample)):
            return super().best(found, held)
        if held:
            return Maximum(with_held(np.full(len(self.model.parameters), np.nan), held), math.inf)
        raise NoMaximumError(
            f"The {self.family.adjective} likelihood has no peak: it {spike}. "
            "Give more values or less rounded ones, or choose another family.",
            "unbounded",
        )

    def covariance_root(self, theta: Floats) -> Floats:
        if self.family.covariance_root:
            return np.array(self.family.covariance_root(self.model.n, *theta))
        return super().covariance_root(theta)

    def exact_intervals(self, theta: Floats, tail: Values) -> Intervals | None:
        return self.family.exact_intervals(self.sample, tail) if self.family.exact_intervals else None

    def remarks(self, theta: Floats) -> list[str]:
        remarks = self.family.remarks(self.sample, *theta)
        if spike := self.family.spike(self.sample):
            remarks.append(f"This is the highest peak, but the likelihood also {spike}. That spike is set aside.")
        return remarks
