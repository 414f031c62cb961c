"""The maximum of any built-in model: climbs from several starts, each of which must prove that it found a peak."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from mlecore.domains import Floats
from mlecore.errors import LikelihoodError
from mlecore.families.base import Held
from mlecore.families.mixture import Mixture
from mlecore.models.base import Climb, Maximum, Solver, with_held, with_others
from mlecore.models.causes import cause_of_failure, refuse_hopeless
from mlecore.models.climb import climb
from mlecore.models.coordinates import Coordinates
from mlecore.models.model import Model
from mlecore.models.observations import take
from mlecore.models.predictors import Linear
from mlecore.models.starts import starts

#: With four times this many rows, the starts are first climbed on this many.
_PILOT_ROWS = 2000
#: A pilot's peak that is this far below its best is not climbed again.
_HOPELESS = 10.0


class GeneralSolver(Solver):
    model: Model
    ridges_may_end = True

    def __init__(self, model: Model) -> None:
        self.model, self.family = model, model.family
        self.several_peaks = self.family.several_peaks
        self._thorough = self.family.several_peaks or self.family.several_free_peaks

    def maximise(self, held: Held | None = None, start: Floats | None = None) -> Maximum:
        with np.errstate(all="ignore"):
            if held:
                return self._highest_held(held, start)
            refuse_hopeless(self.model)
            climbs = self._from_pilot() or self._from_starts()
            if not (best := self._best_peak(climbs)):
                raise cause_of_failure(self.model, climbs)
            top = with_others(self._in_usual_form(best), (found for found in climbs if found.is_peak))
            return replace(top, others=tuple(replace(peak, theta=self._canonical(peak.theta)) for peak in top.others))

    def peak_from(self, start: Floats) -> Maximum | None:
        found = climb(self.model, start, {})
        return with_others(self._in_usual_form(found), ()) if found.is_peak else None

    def _in_usual_form(self, peak: Climb) -> Climb:
        if (theta := self._canonical(peak.theta)) is peak.theta:
            return peak
        return again if (again := climb(self.model, theta, {})).is_peak else peak

    def climb(self, start: Floats, held: Held) -> Maximum | None:
        found = climb(self.model, start, held)
        return Maximum(found.theta, found.loglik) if found.is_peak or (held and found.settled) else None

    def covariance_root(self, theta: Floats) -> Floats:
        model, edge = self.model, self.model.on_edge(theta)
        coordinates = Coordinates(model.predictors, theta, {})
        information = -coordinates.objective(model.terms, coordinates.locate(theta))[1]()[1]
        edge[model.limits] = True
        for at in () if self.family.smooth or self.family.limits else model.located:
            # Corners have no curvature, but the scatter of the rows' slopes measures the same information.
            scores = model.scores(theta, coordinates.to_theta[:, at])
            information[np.ix_(at, at)] = scores.T / model.weights @ scores
        return coordinates.root(information, edge)

    def degrees_of_freedom(self, index: int) -> int:
        """Where the density jumps to 0, the drop is exponential, which is half a χ² with 2."""
        return 2 if index in self.model.limits else 1

    def remarks(self, theta: Floats) -> list[str]:
        model, family = self.model, self.family
        if model.limits:
            return [
                "The density jumps to 0 at a limit, so a limit’s profile interval uses χ² with 2 degrees of freedom."
            ]
        if not (family.smooth or family.limits):
            return [
                "The log-likelihood has corners in the location, not curvature, so the location’s standard errors "
                "come from the scatter of the rows’ slopes."
            ]
        with np.errstate(all="ignore"):
            remarks = [] if model.fixed else family.remarks(model.sample, *model.typical(theta))
            if not model.fixed and (spike := family.spike(model.sample)):
                remarks.append(f"This is the highest peak found, but the likelihood also {spike}. That is set aside.")
        return remarks

    def _from_starts(self) -> list[Climb]:
        climbs: list[Climb] = []
        for group in starts(self.model, {}):
            climbs += [climb(self.model, start, {}) for start in group]
            if not self._thorough and self._best_peak(climbs):
                break
        return climbs

    def _from_pilot(self) -> list[Climb]:
        """Climbs from the peaks that a few of the rows have; none unless that works."""
        if not self._pilot:
            return []
        peaks = sorted(
            (found for found in self._pilot._from_starts() if found.is_peak), key=lambda found: -found.loglik
        )
        kept: list[Climb] = []
        for peak in peaks:
            if not kept or (peaks[0].loglik - _HOPELESS < peak.loglik < kept[-1].loglik - 1e-6):
                kept.append(peak)
        # All the rows may lift a parameter off an edge on which these few leave it.
        if any(self.model.on_edge(peak.theta).any() for peak in kept):
            return []
        climbs = [climb(self.model, peak.theta, {}) for peak in kept]
        return climbs if self._best_peak(climbs) else []

    @cached_property
    def _pilot(self) -> "GeneralSolver | None":
        model = self.model
        wanted = max(_PILOT_ROWS, 100 * len(model.parameters))
        if (model.y if model.regression else model.sample.y).size < 4 * wanted or not self.family.smooth:
            return None
        if self._thorough and model.is_usual and not (model.regression or self.family.discrete):
            rows, weights = model.sample.condensed(wanted // 4)
        else:
            rows = np.sort(np.random.default_rng(0).integers(model.y.size, size=wanted))
            weights = take(model.observations.weights, rows)
        with suppress(LikelihoodError):
            return GeneralSolver(model.take(rows, weights))
        return None

    def _best_peak(self, climbs: list[Climb]) -> Climb | None:
        """The highest peak, unless a climb that found none went higher. Among equals, one on an edge."""
        if not (peaks := [found for found in climbs if found.is_peak]):
            return None
        best = max(peaks, key=lambda peak: peak.loglik + 1e-9 * self.model.on_edge(peak.theta).sum())
        slack = 1e-6 + 1e-12 * abs(best.loglik)
        return None if any(found.loglik > best.loglik + slack and not found.collapsed for found in climbs) else best

    def _highest_held(self, held: Held, start: Floats | None) -> Maximum:
        climbs = [climb(self.model, point, held) for point in self._held_starts(held, start)]
        if settled := [Maximum(found.theta, found.loglik) for found in climbs if found.settled]:
            return self.best(settled, held)
        theta = with_held(np.full(len(self.model.parameters), np.nan), held)
        if all(found.loglik == -math.inf for found in climbs) and (len(held) == theta.size or self.model.text):
            return Maximum(theta, -math.inf)
        return self.best([], held)

    def _held_starts(self, held: Held, start: Floats | None) -> Iterator[Floats]:
        if start is not None:
            yield start
            # With its labels swapped, a mixture would reach its full height at any component's value.
            if isinstance(self.family, Mixture):
                return
        yield from next(starts(self.model, held))

    def _canonical(self, theta: Floats) -> Floats:
        """The usual way to write this point: angles wrapped, and like components in order."""
        model, family = self.model, self.family
        if model.fixed:
            return theta
        if not model.varies:
            usual = np.array(family.canonical(*theta))
            return theta if np.array_equal(usual, theta) else usual
        if not isinstance(family, Mixture) or sum(isinstance(p, Linear) for p in model.predictors) > len(family.places):
            return theta
        parts = list(family.parts(model.typical(theta)))
        order = family.order([float(part.to_centre(*own)[0]) for part, own, _ in parts])
        if order == sorted(order):
            return theta
        blocks = [theta[model.places[at.start].start : model.places[at.stop - 1].stop] for at in family.places]
        return np.concatenate([*(blocks[i] for i in order), [parts[i][2] for i in order[:-1]]])
