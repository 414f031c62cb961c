"""The beta-binomial distribution: successes whose probability varies between rows. At precision = ∞ it is binomial."""

import math
from types import MappingProxyType

import numpy as np
from scipy.special import logsumexp

from mlecore.domains import COUNT, PROBABILITY, Domain, Floats, Shape, Values
from mlecore.errors import NotIdentifiedError
from mlecore.families.base import Family, Held, Parameter, Point, Rows
from mlecore.families.binomial import Binomial
from mlecore.families.links import LOGIT
from mlecore.families.negative_binomial import NegativeBinomial
from mlecore.families.sample import Sample
from mlecore.families.special import choose
from mlecore.families.tails import differenced

_BINOMIAL, _NEGATIVE_BINOMIAL = Binomial(), NegativeBinomial()
#: A tail is summed in blocks of about this many terms, to bound the memory.
_BLOCK = 2**18


class BetaBinomial(Family):
    name = "beta_binomial"
    title = "Beta-binomial"
    adjective = "beta-binomial"
    parameters = (
        Parameter("p", "p", "p", "mean probability of success", PROBABILITY, 0.3),
        Parameter("precision", "φ", r"\phi", "precision (α + β)", Domain(0, math.inf, True, True), 4),
    )
    support = COUNT
    latex = r"\binom{N}{y} \frac{B(y + p\phi,\; N - y + (1-p)\phi)}{B(p\phi,\; (1-p)\phi)}"
    # Neither library takes a precision of exactly 0.
    scipy = "stats.betabinom.logpmf({y}, {trials}, {p} * ({precision} + 1e-100), (1 - {p}) * ({precision} + 1e-100))"
    r = (
        "(function(a, b) lchoose({trials}, {y}) + lbeta({y} + a, {trials} - {y} + b) - lbeta(a, b))({p} * "
        "({precision} + 1e-100), (1 - {p}) * ({precision} + 1e-100))"
    )
    guarded = needs_trials = several_peaks = True
    special_cases = MappingProxyType({"binomial": True})
    link = LOGIT

    def log_density(self, y: Values, p: Values, precision: Values) -> Values:
        trials = self.trials

        def binomial() -> Values:
            return _BINOMIAL.out_of(trials).log_density(y, p)

        def all_or_nothing() -> Values:
            return np.where((y == 0) | (y == trials), np.log(np.where(y > 0, p, 1 - p)), -np.inf)

        def mixed() -> Values:
            # Successes and failures are independent negative binomial counts, given their total.
            def part(count: Values, share: Values) -> Values:
                return _NEGATIVE_BINOMIAL.log_density(count, trials * share, precision * share)

            return part(y, p) + part(trials - y, 1 - p) - part(trials, 1.0)

        def of_several() -> Values:
            varies = (precision < math.inf) & (p > 0) & (1 - p > 0)
            return choose(precision > 0, lambda: choose(varies, mixed, binomial), all_or_nothing)

        return choose(trials > 1, of_several, binomial)

    def log_cdf(self, y: Values, p: Values, precision: Values) -> Values:
        return _log_sum(0, y, self.trials, p, precision)

    def log_survival(self, y: Values, p: Values, precision: Values) -> Values:
        return _log_sum(y + 1, self.trials, self.trials, p, precision)

    def sample(self, rng: np.random.Generator, size: Shape, p: Values, precision: Values) -> Floats:
        precision = np.clip(precision, 1e-100, 1e100)
        chances = rng.beta(np.maximum(p * precision, 1e-300), np.maximum((1 - p) * precision, 1e-300), size)
        return _BINOMIAL.out_of(self.trials).sample(rng, size, chances)

    def mean(self, p: Values, precision: Values) -> Values:
        return self.trials * p

    def variance(self, p: Values, precision: Values) -> Values:
        return self.trials * p * (1 - p) * (1 + (self.trials - 1) / (1 + precision))

    def start(self, sample: Sample) -> Point:
        """By moments. The correlation between trials has the sign of its score at the binomial."""
        y, trials = sample.y, self.trials
        p = sample.total(y) / sample.total(trials)
        misses = y - trials * p
        excess = sample.total(misses * (misses - 1 + 2 * p)) / (p * (1 - p)) - sample.total(trials)
        correlation = np.minimum(excess / sample.total(trials * (trials - 1)), 0.9)
        precision = np.where(correlation > 1e-12 / np.max(trials), 1 / correlation - 1, np.inf)
        is_all_or_nothing = (sample.total(y * (trials - y)) == 0) & (p > 0) & (p < 1)
        p = np.where(is_all_or_nothing, sample.total(np.minimum(y, 1)) / sample.total(np.minimum(trials, 1)), p)
        return p[()], np.where(is_all_or_nothing, 0, precision)[()]

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        """With unequal trials or a held p, both an edge and a point inside can be peaks."""
        p, precision = start = self.start(sample)
        if 1 in held or not (held or (np.ndim(self.trials) and 0 < p < 1)):
            return [start]
        return [start, (p, 2.0), *[(p, math.inf)] * bool(precision < math.inf)]

    def check(self, y: Floats, rows: Rows = None, column: str | None = None) -> None:
        counts = _BINOMIAL.out_of(self.trials)
        counts.adjective = self.adjective
        counts.check(y, rows, column)

    def check_maximum(self, sample: Sample) -> None:
        if np.max(self.trials) < 2:
            raise NotIdentifiedError(
                "With one trial in each row, every precision fits equally well. "
                "Give counts out of two or more trials, or choose the binomial family.",
                "too-few-rows",
            )

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        if estimates[0] in (0, 1):
            return ["Every trial has the same outcome, so every precision fits equally well."]
        if estimates[1] == 0:
            return ["Each row is all successes or all failures, so precision is 0: a row counts as a single trial."]
        if estimates[1] < math.inf:
            return []
        return [
            "The counts vary no more than binomial counts would, so precision is infinite and the fit is the "
            "binomial one. The binomial family describes them with one parameter fewer."
        ]


def _scales(first: Values, last: Values, trials: Values, p: Values, precision: Values) -> tuple[Values, ...]:
    spread = p * (1 - p)
    return 1, 1, 1, spread / np.sqrt(1 + spread * np.minimum(trials, precision)), precision


@differenced(_scales)
def _log_sum(first: Values, last: Values, trials: Values, p: Values, precision: Values) -> Values:
    """log P(first ≤ Y ≤ last)."""
    rows = np.broadcast(first, last, trials, p, precision)
    family, found = BetaBinomial().out_of(np.asarray(trials)), np.full(rows.shape, -np.inf)
    counts = np.arange(np.max(trials) + 1.0).reshape(-1, *[1] * rows.ndim)
    for block in np.array_split(counts, min(1 + counts.size * rows.size // _BLOCK, counts.size)):
        terms = np.where((first <= block) & (block <= last), family.logpdf(block, p, precision), -np.inf)
        found = np.logaddexp(found, logsumexp(terms, 0))
    return np.minimum(found, 0)
