"""The Gompertz distribution: lifetimes whose risk grows exponentially with age. At shape = 0 it is the exponential."""

from types import MappingProxyType

import numpy as np

from mlecore.domains import NON_NEGATIVE, POSITIVE, Floats, Shape, Values
from mlecore.errors import DataError
from mlecore.families.base import Family, Held, Parameter, Point
from mlecore.families.links import LOG
from mlecore.families.sample import Sample
from mlecore.families.series import expm1_over, log1p_over
from mlecore.families.special import choose
from mlecore.families.starting import ends
from mlecore.families.tails import differenced, log1mexp

#: The most by which the log of the hazard may rise over the data. The rate's variance would underflow soon after.
_STEEPEST = 200.0
#: Values and weights that average a smooth function of a standard exponential: the trapezoid rule in its log.
_HAZARDS = np.exp(np.arange(-40, 4.1, 0.25))
_WEIGHTS = 0.25 * _HAZARDS * np.exp(-_HAZARDS)


class Gompertz(Family):
    name = "gompertz"
    title = "Gompertz"
    adjective = "Gompertz"
    parameters = (
        Parameter("shape", "a", "a", "growth of the log hazard per unit of y", NON_NEGATIVE, 0.3),
        Parameter("rate", "b", "b", "hazard at 0", POSITIVE, 0.04),
    )
    support = NON_NEGATIVE
    latex = r"b\, e^{a y} \exp\!\left(-\frac{b}{a} \left(e^{a y} - 1\right)\right)"
    scipy = (
        "(stats.gompertz.logpdf({y}, {rate} / {shape}, scale=1 / {shape}) if {shape}"
        " else stats.expon.logpdf({y}, scale=1 / {rate}))"
    )
    r = "(log({rate}) + {shape} * {y} - {rate} * (if ({shape} == 0) {y} else expm1({shape} * {y}) / {shape}))"
    script_tails = MappingProxyType(
        {
            "r": (
                "log(-expm1(-{rate} * (if ({shape} == 0) {y} else expm1({shape} * {y}) / {shape})))",
                "-{rate} * (if ({shape} == 0) {y} else expm1({shape} * {y}) / {shape})",
            )
        }
    )
    guarded = True
    special_cases = MappingProxyType({"exponential": True})
    link = LOG
    centre_index = 1

    def log_density(self, y: Values, shape: Values, rate: Values) -> Values:
        return np.log(rate) + shape * y + self.log_survival(y, shape, rate)

    def log_cdf(self, y: Values, shape: Values, rate: Values) -> Values:
        # Beyond the cap it is 0 anyway, and its derivatives would be 0 × ∞.
        log_survival = self.log_survival(y, shape, rate)
        return np.where(log_survival > -800, log1mexp(log_survival), 0.0)

    def log_survival(self, y: Values, shape: Values, rate: Values) -> Values:
        return -rate * _exposure(y, shape)

    def quantile(self, q: Values, shape: Values, rate: Values) -> Values:
        return _age(-np.log1p(-q) / rate, shape)

    def sample(self, rng: np.random.Generator, size: Shape, shape: Values, rate: Values) -> Floats:
        return np.asarray(_age(rng.exponential(1 / rate, size), shape))

    def mean(self, shape: Values, rate: Values) -> Values:
        return _moment(shape / rate, 1) / (shape + rate)

    def variance(self, shape: Values, rate: Values) -> Values:
        return _moment(shape / rate, 2) / (shape + rate) ** 2

    def start(self, sample: Sample) -> Point:
        # A shape above 0 is best exactly when the standard deviation, with divisor n, is below the mean.
        shape = np.maximum(1 - sample.variance / sample.mean**2, 0) / np.sqrt(sample.variance)
        return _with_best_rate(sample, np.minimum(shape, _STEEPEST / ends(sample)[1]))

    def starts(self, sample: Sample, held: Held) -> list[Point]:
        if 0 in held:
            return [_with_best_rate(sample, held[0])]
        largest = sample.y.max()
        if 1 not in held:
            # Censoring can lift the peak off the edge, which a climb cannot leave.
            start = self.start(sample)
            return [start] if start[0] > 0 else [start, _with_best_rate(sample, 1 / largest)]
        return [(0.0, held[1]), (np.log1p(1 / (held[1] * largest)) / largest, held[1])]

    def check_maximum(self, sample: Sample) -> None:
        super().check_maximum(sample)
        y, shape = sample.y, _STEEPEST / sample.y.max()
        # The profile is concave, so this is whether its peak lies beyond that shape.
        if sample.mean + 1 / shape > sample.total(y * np.exp(shape * y)) / sample.total(np.expm1(shape * y)):
            raise DataError(
                "The values lie so far from 0, for their spread, that the Gompertz hazard at 0 is too small to "
                "compute. Measure them from a later origin, or fit the Gumbel family to their negatives."
            )

    def from_centre(self, centre: Values, *others: Values) -> Point:
        return others[0], 1 / centre

    def to_centre(self, *parameters: Values) -> Point:
        return 1 / parameters[1], parameters[0]

    def remarks(self, sample: Sample, *estimates: float) -> list[str]:
        if estimates[0] > 0:
            return []
        return ["The risk does not grow with age, so shape is 0 and the fit is the exponential one."]


def _exposure(y: Values, shape: Values) -> Values:
    """The cumulative hazard at a rate of 1."""
    return y * expm1_over(shape * y)


def _age(exposure: Values, shape: Values) -> Values:
    return choose(np.equal(shape, 0), lambda: exposure, lambda: np.log1p(shape * exposure) / shape)


def _with_best_rate(sample: Sample, shape: Values) -> Point:
    return shape, 1 / sample.average(_exposure(sample.y, shape))


@differenced(lambda ratio, order: (ratio + 0.1, 1))
def _moment(ratio: Values, order: float) -> Values:
    """The mean (order 1) or variance (2) in units of 1 / (shape + rate), where `ratio` is shape / rate."""
    column = np.expand_dims(ratio, -1)
    with np.errstate(invalid="ignore"):
        ages = (1 + column) * _HAZARDS * log1p_over(column * _HAZARDS)
    mean = ages @ _WEIGHTS
    return mean if order == 1 else (ages - mean[..., None]) ** 2 @ _WEIGHTS
