"""A mixture: each value comes from one of several families, and nobody saw which."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate, pairwise, permutations
from typing import Self

import numpy as np

from mlecore.domains import Domain, Floats, Shape, Traceable, Values
from mlecore.errors import DataError, NoMaximumError
from mlecore.families.base import Family, Held, Parameter, Point, Rows
from mlecore.families.em import em_starts
from mlecore.families.links import Link
from mlecore.families.sample import Sample
from mlecore.formatting import counted, listed, subscript

MOST_COMPONENTS = 5


def _numbered(parameters: Sequence[Parameter], number: int) -> list[Parameter]:
    return [
        replace(
            parameter,
            name=f"{parameter.name}_{number}",
            symbol=parameter.symbol + subscript(number),
            latex=f"{parameter.latex}_{number}",
            meaning=f"{parameter.meaning} of component {number}",
        )
        for parameter in parameters
    ]


class Mixture(Family):
    """Its parameters are those of each component in turn, and then the weights of all but the last."""

    several_free_peaks = True

    def __init__(self, *components: Family) -> None:
        if not 2 <= len(components) <= MOST_COMPONENTS:
            raise DataError(f"A mixture has from 2 to {MOST_COMPONENTS} components, as in mixture(normal, normal).")
        if len({part.discrete for part in components}) > 1:
            raise DataError("A mixture cannot hold both counts and measurements. Choose families of one kind.")
        self.components, self.name = components, f"mixture({', '.join(part.name for part in components)})"
        adjectives = [part.adjective for part in components]
        self.adjective = f"{listed(adjectives) if len(set(adjectives)) > 1 else adjectives[0]} mixture"
        self.title = f"{len(components)}-component {self.adjective}"
        share = Parameter("weight", "w", "w", "share", Domain(0, 1), 1 / len(components))
        self._weights = [_numbered([share], number)[0] for number in range(1, len(components))]
        self.parameters = self._joined([part.parameters for part in components])
        ends = accumulate((len(part.parameters) for part in components), initial=0)
        #: Where each component's parameters lie among them all.
        self.places = [slice(*pair) for pair in pairwise(ends)]
        lowest = min(
            (part.support for part in components), key=lambda support: (support.lower, not support.lower_closed)
        )
        highest = max((part.support for part in components), key=lambda support: (support.upper, support.upper_closed))
        self.support = replace(lowest, upper=highest.upper, upper_closed=highest.upper_closed)
        with_trials = [part for part in components if part.needs_trials]
        self.needs_trials, self.trials = bool(with_trials), with_trials[0].trials if with_trials else 1.0
        self.smooth, self.rounding = all(part.smooth for part in components), components[0].rounding
        self.limits = tuple(at.start + i for part, at in zip(components, self.places, strict=True) for i in part.limits)
        self.link = components[0].link if all(part.link for part in components) else None

    def _joined(self, parts: Sequence[Sequence[Parameter]]) -> tuple[Parameter, ...]:
        return *(each for number, part in enumerate(parts, 1) for each in _numbered(part, number)), *self._weights

    def out_of(self, trials: Traceable) -> Self:
        return type(self)(*(part.out_of(trials) for part in self.components)) if self.needs_trials else self

    def rounded(self, width: float) -> Self:
        return type(self)(*(part.rounded(width) for part in self.components))

    @property
    def searched(self) -> tuple[Parameter, ...]:
        return self._joined([part.searched for part in self.components])

    @property
    def largest(self) -> Values:
        return self.trials if all(part.needs_trials for part in self.components) else self.support.upper

    def edges_at(self, inner: Family, in_regression: bool = False) -> float | None:
        """With a component fewer, that component's parameters mean nothing."""
        given = inner.components if isinstance(inner, Mixture) else (inner,)
        for chosen in permutations(self.components, len(given)):
            edges = [ours.edges_at(theirs) for ours, theirs in zip(chosen, given, strict=True)]
            if None not in edges:
                return sum(filter(None, edges)) if len(given) == len(self.components) else math.inf
        return None

    def parts(self, parameters: Sequence[Values]) -> Iterator[tuple[Family, Sequence[Values], Values]]:
        """Each component, with its parameters and its weight."""
        given = parameters[self.places[-1].stop :]
        weights = [*given, 1 - sum(given)]
        return zip(self.components, (parameters[place] for place in self.places), weights, strict=True)

    def log_density(self, y: Values, *parameters: Values) -> Values:
        return _mixed([(part.logpdf(y, *own), weight) for part, own, weight in self.parts(parameters)])

    def log_cdf(self, y: Values, *parameters: Values) -> Values:
        return _mixed([(part.log_tail(y, *own), weight) for part, own, weight in self.parts(parameters)])

    def log_survival(self, y: Values, *parameters: Values) -> Values:
        return _mixed([(part.log_tail(y, *own, above=True), weight) for part, own, weight in self.parts(parameters)])

    def log_between(self, low: Traceable, high: Traceable, *parameters: Traceable) -> Traceable:
        # In the gap between two components, both of the mixture's tails are large.
        if any((part.support, part.needs_trials) != (self.support, self.needs_trials) for part in self.components):
            return super().log_between(low, high, *parameters)
        return _mixed([(part.log_between(low, high, *own), weight) for part, own, weight in self.parts(parameters)])

    def sample(self, rng: np.random.Generator, size: Shape, *parameters: Values) -> Floats:
        place, y = rng.random(size), np.empty(size)
        for part, own, weight in self.parts(parameters):
            y, place = np.where(place >= 0, part.sample(rng, size, *own), y), place - weight
        return np.where(np.greater(weight, 0), y, np.nan)

    def mean(self, *parameters: Values) -> Values:
        return sum(weight * part.mean(*own) for part, own, weight in self.parts(parameters))

    def variance(self, *parameters: Values) -> Values:
        mean, parts = self.mean(*parameters), self.parts(parameters)
        return sum(weight * (part.variance(*own) + (part.mean(*own) - mean) ** 2) for part, own, weight in parts)

    def start(self, sample: Sample) -> Point:
        return self.starts(sample, {})[0]

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        own = [{i - at.start: value for i, value in held.items() if at.start <= i < at.stop} for at in self.places]
        return em_starts(self.components, sample, own)

    def collapsed(self, sample: Sample, held: Held, *parameters: float) -> bool:
        if self.discrete:
            return False
        quartiles = np.array([0.25, 0.75])
        return any(
            part.collapsed(sample, {}, *map(float, own))
            or np.ptp(part.quantile(quartiles, *own)) < 1e-3 * sample.closest
            for part, own, _ in self.parts(parameters)
        )

    def spike(self, sample: Sample) -> str | None:
        if self.discrete or not any(part.needs_spread for part in self.components):
            return None
        return "keeps rising as one component shrinks onto a single value"

    def canonical(self, *parameters: float) -> tuple[float, ...]:
        """Like components are put in order of their means, or of their medians if one has no mean."""
        parts = [(part, part.canonical(*map(float, own)), weight) for part, own, weight in self.parts(parameters)]
        centres = [float(np.mean(part.mean(*own))) for part, own, _ in parts]
        if not np.isfinite(centres).all():
            centres = [float(np.mean(part.quantile(0.5, *own))) for part, own, _ in parts]
        ordered = [parts[index] for index in self.order(centres)]
        return *(value for _, own, _ in ordered for value in own), *(float(weight) for *_, weight in ordered[:-1])

    def order(self, centres: Sequence[float]) -> list[int]:
        """Which component belongs in each place."""
        waiting = sorted(range(len(centres)), key=centres.__getitem__)
        queues = {part: iter([i for i in waiting if self.components[i] == part]) for part in self.components}
        return [next(queues[part]) for part in self.components]

    def wrapped(self, y: Floats) -> Floats:
        return self.components[0].wrapped(y) if len(set(self.components)) == 1 else y

    def check(self, y: Floats, rows: Rows = None, column: str | None = None) -> None:
        if len(set(self.components)) == 1:
            self.components[0].check(y, rows, column)
        super().check(y, rows, column)

    def check_maximum(self, sample: Sample) -> None:
        needed = sum(1 + part.needs_spread for part in self.components)
        if not self.discrete and (distinct := 1 + int(np.count_nonzero(np.diff(sample.ordered)))) < needed:
            raise NoMaximumError(
                f"With only {counted(distinct, 'different value')}, some component must shrink onto one of them, and "
                "the likelihood then grows without limit. Use fewer components, or give more values.",
                "unbounded",
            )

    @property
    def centres(self) -> dict[int, tuple[Link, str]]:
        """Each component has coefficients of its own."""
        numbered = enumerate(zip(self.components, self.places, strict=True), 1)
        return {at.start: (part.link, f"{{}}_{number}") for number, (part, at) in numbered if part.link}

    @property
    def others(self) -> tuple[Parameter, ...]:
        return self._joined([(Parameter("centre", "c", "c", "centre"), *part.others) for part in self.components])[1:]

    def from_centre(self, centre: Values, *others: Values) -> Point:
        values = (centre, *others)
        return *(x for part, own, _ in self.parts(values) for x in part.from_centre(*own)), *self._given(values)

    def to_centre(self, *parameters: Values) -> Point:
        return *(x for part, own, _ in self.parts(parameters) for x in part.to_centre(*own)), *self._given(parameters)

    def _given(self, parameters: Sequence[Values]) -> Sequence[Values]:
        return parameters[self.places[-1].stop :]


def _mixed(parts: Sequence[tuple[Traceable, Values]]) -> Values:
    """The log of a weighted sum, from the logs of its parts."""
    return reduce(np.logaddexp, (log + np.log(weight) for log, weight in parts))
