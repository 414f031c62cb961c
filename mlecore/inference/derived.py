"""Any function of the parameters, with its standard error and its interval."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtri, ndtr

from mlecore.domains import Floats
from mlecore.errors import DataError
from mlecore.formatting import estimate, number
from mlecore.inference.derived_profile import DerivedProfile
from mlecore.inference.profile import Meet, ignore
from mlecore.inference.quantities import Quantity
from mlecore.inference.targets import check_possible, quantities_in, target_of
from mlecore.models.base import Maximum, Solver
from mlecore.models.model import Model

#: A tail with less probability than this counts as empty.
_RAREST = 1e-12


@dataclass(frozen=True)
class Derived:
    """`se` is by the delta method, and the interval from `lower` to `upper` by `method`."""

    expression: str
    estimate: float
    se: float
    lower: float
    upper: float
    level: float
    method: str

    def __repr__(self) -> str:
        spread = self.se if self.se > 0 else self.upper - self.lower
        # An end many standard errors away needs fewer digits than the estimate.
        figures = (self.estimate, self.lower, self.upper)
        value, lower, upper = (estimate(x, max(spread, abs(x - self.estimate) / 100)) for x in figures)
        kind = f"{100 * self.level:g}% {self.method.replace('wald', 'Wald')} interval"
        return f"{self.expression} = {value} (standard error {number(self.se)}; {kind} {lower} to {upper})"


class Question:
    """`text`, asked of a fit. The caller silences floating-point warnings."""

    def __init__(
        self, solver: Solver, maximum: Maximum, root: Floats, text: str, at: object, meet: Meet = ignore
    ) -> None:
        self._fit, self._at, self._meet, model = (solver, maximum, root), at, meet, solver.model
        self.text, self.target, quantities = text, target_of(text, model, at), quantities_in(text, model)
        self._stepped: dict[str, Quantity] = {}
        self._whole = quantities.get(text)
        if isinstance(model, Model):
            self._family = model.family
            self._stepped = {word: asked for word, asked in quantities.items() if asked.is_stepped(model.family)}
            for asked in quantities.values():
                asked.check(model, maximum.theta)
            if quantities:
                check_possible(model, maximum.theta, at)
        self.estimate = self.target.value(maximum.theta)
        if math.isnan(self.estimate):
            raise DataError(f"{text} has no value at the estimates. Look for a log or root out of range, or 0 / 0.")
        is_flat = self._stepped and (self._family.discrete or self.estimate == 0)
        self.se = math.nan if is_flat or math.isinf(self.estimate) else self.target.se(maximum.theta, root)

    @cached_property
    def _profile(self) -> DerivedProfile:
        return DerivedProfile(*self._fit, self.target, self._meet)

    def end(self, side: int, cut: float, method: str) -> float:
        """The lower (−1) or upper (1) end of a Wald or profile interval, where the signed root reaches `cut`."""
        if self.text in self._stepped and self.estimate == 0 and self._family.has_zeros and method == "profile":
            zeros = Question(*self._fit, "below(0)", self._at)
            is_zero = side < 0 or zeros.end(-1, cut, method) >= self._stepped[self.text].at
            return 0.0 if is_zero else self._profile.end(side, self._wider(cut), zeros._profile.last)
        if self.text in self._stepped and (math.isnan(self.se) or (side < 0 and self._may_be_zero(cut, method))):
            return self._stepped_end(side, cut, method) if math.isnan(self.se) else 0.0
        if (self._stepped and self.text not in self._stepped) or math.isinf(self.estimate):
            cause = "moves in jumps" if self._stepped else "is infinite at the estimates"
            raise DataError(f"{self.text} {cause}, so it has no {method} interval. Ask for a simpler quantity.")
        if self._is_flat(method):
            return self._flat_end(side, cut, method)
        return self.estimate + side * cut * self.se if method == "wald" else self._profile.end(side, self._wider(cut))

    def _flat_end(self, side: int, cut: float, method: str) -> float:
        """A tail beyond the fitted range is empty at the estimates, but not where the range may reach further."""
        tail = self._whole
        if not (tail and tail.is_tail and method == "profile"):
            advice = "Use the profile interval" if tail and tail.is_tail else "Ask for a quantity that does"
            raise DataError(
                f"{self.text} does not change near the estimates, so it has no {method} interval. {advice}."
            )
        if (self.estimate > 0.5) == (side > 0) or self._family.discrete:
            return self.estimate
        outwards = 1 if (tail.kind == "above") == (self.estimate < 0.5) else -1
        farthest = Question(*self._fit, f"quantile({_RAREST if outwards < 0 else 1 - _RAREST!r})", self._at)
        farthest.end(outwards, cut, method)
        return self._profile.end(side, self._wider(cut), farthest._profile.last)

    def _wider(self, cut: float) -> float:
        """A function of sharp limits alone has no χ² rule, but 2 degrees of freedom for each bound its drop."""
        model, used = self._fit[0].model, self.target.matrix.any(0)
        limits = model.limits if isinstance(model, Model) else []
        if not limits or np.delete(used, limits).any():
            return cut
        return math.sqrt(chdtri(2 * used.sum(), 2 * ndtr(-cut)))

    def _may_be_zero(self, cut: float, method: str) -> bool:
        return Question(*self._fit, "below(0)", self._at).end(1, cut, method) >= self._stepped[self.text].at

    def _is_flat(self, method: str) -> bool:
        return self.se == 0 if method == "wald" else self._profile.is_flat

    def _stepped_end(self, side: int, cut: float, method: str) -> float:
        """The first value at which the other end of the distribution function's interval reaches the share."""
        quantile, family = self._stepped[self.text], self._family.out_of(np.max(self._family.trials))

        def bound(y: float) -> float:
            if not family.support.lower <= y < min(family.largest, 1e100):
                return float(y > 0)
            below = Question(*self._fit, f"below({float(y)!r})", self._at)
            # Where the estimate already lies on the bound's side of the share, it decides.
            if (below.estimate >= quantile.at) == (side < 0) or below._is_flat(method):
                return below.estimate
            return below.end(-side, cut, method)

        return float(quantile.inverted(family, np.vectorize(bound)))
