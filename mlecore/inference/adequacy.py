"""Whether a family fits its data at all, which a ranking cannot say."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammainc

from mlecore.domains import Floats
from mlecore.errors import DataError, LikelihoodError
from mlecore.families.zeros import Hurdle, ZeroInflated
from mlecore.formatting import number
from mlecore.inference.fit import Fit
from mlecore.inference.misfit import Comparison, Places, Rounding, rows_are_alike, subsample
from mlecore.inference.replicates import Draws, Progress, silent, whole_number
from mlecore.models.model import Model
from mlecore.models.sample_solver import SampleSolver
from mlecore.models.solvers import solver_for

LEVEL = 0.05
_CONVINCING = 0.01
#: One more than each is a multiple of 20, which makes a test at 5% exact.
_FEWEST_REPLICATES, _USUAL_REPLICATES, _MOST_REPLICATES = 39, 199, 999
#: Once this many replicates stray as far as the data, more cannot lead to rejection (Besag and Clifford's rule).
_ENOUGH = 50
_LARGEST_TALLY = 10_000
#: Data are often simulated from a small seed, and replicates drawn from the same numbers would copy them.
_OWN_STREAM = 1991_0601


@dataclass(frozen=True)
class Adequacy:
    """`pvalue` comes from `replicates` refitted samples. `where` is empty unless the fit is rejected."""

    pvalue: float
    replicates: int
    verdict: str
    where: str

    @property
    def is_rejected(self) -> bool:
        return self.pvalue <= LEVEL


@dataclass(frozen=True)
class ExtraZeros:
    seen: float
    expected: float
    pvalue: float


def check_fit(fit: Fit, *, seed: int = 0, seconds: float = 3.0, progress: Progress = silent) -> Adequacy:
    """Test a sample's fit against samples that are drawn from it, rounded as the data are, and each refitted.

    The work is sized beforehand to take roughly `seconds`, so a seed always gives the same answer.

    Examples
    --------
    >>> check_fit(mlecore.fit("poisson", [0, 1, 2, 3, 4], weights=[109, 65, 22, 3, 1])).is_rejected
    False
    """
    whole, stream = _checkable(fit), (_OWN_STREAM, whole_number("seed", seed, 0, 2**63))
    with np.errstate(all="ignore"):
        size, planned = _plan(whole, rounding := Rounding.of(whole), seconds)
        model = subsample(whole, size, np.random.default_rng((*stream, 1)))
        theta = fit.theta if size == whole.n else _refitted(model)
        if theta is None:
            raise _cannot(f"a random {size:,} of the values, which is all that there is time for, have no fit")
        draws = Draws(model, rounding.unbiased(model, theta), planned, stream)
        pvalue, replicates, is_heaped = _simulated(draws, rounding, progress)
        is_bound = pvalue == 1 / (replicates + 1)
        basis = [f"from a random {size:,} of the values"] * (size < whole.n)
        if rows_are_alike(whole):
            model, theta = whole, fit.theta
        if size < model.n and _unseen_tails(Places.of(model, rounding.unbiased(model, theta), rounding), size) < 1e-3:
            pvalue, is_bound, basis = 1e-3, True, []
        comparison = Comparison.of(model, theta, rounding)
        where = comparison.in_words() if pvalue <= LEVEL else ""
    if where and model.n < whole.n:
        where = f"Of the {size:,} values that were tested, i{where[1:]}"
    if rounding.step and rounding.step > whole.sample.spread / 200:
        basis.append(f"allowing for rounding to steps of {number(rounding.step)}")
    evidence = ", ".join([f"p {'≤' if is_bound else '='} {number(pvalue, 3 if 0.045 < pvalue < 0.055 else 2)}", *basis])
    progress(1.0)
    return Adequacy(pvalue, replicates, _verdict(whole, pvalue, evidence, comparison.largest_gap, is_heaped), where)


def _cannot(reason: str) -> DataError:
    return DataError(f"The fit cannot be tested, because {reason}. Compare it with the data in a plot instead.")


def _checkable(fit: Fit) -> Model:
    model = fit.built_in
    if model.varies or model.regression:
        raise DataError("This test is for one distribution fitted to a sample. Look at the model’s residuals instead.")
    if model.observations.censoring:
        raise DataError(
            "The fit cannot be tested, because the test draws new samples, and the data do not say how those would "
            "be censored. Compare the fitted curve with the Kaplan–Meier or Turnbull curve instead."
        )
    if (model.weights != np.floor(model.weights)).any():
        raise _cannot("new samples cannot be drawn for weights that are not whole numbers")
    if model.n < fit.theta.size + 3:
        raise _cannot(f"that takes at least {fit.theta.size + 3} values")
    if model.n >= 2**53:
        raise _cannot("the weights add up to more observations than can be counted exactly")
    if model.family.discrete and np.max(model.family.largest) <= fit.theta.size:
        raise DataError(
            "There is nothing to test: with so few possible outcomes, the family has a parameter for each share that "
            "could vary. Ask instead whether the rows are independent."
        )
    return model


def _plan(model: Model, rounding: Rounding, seconds: float) -> tuple[int, int]:
    """How many values to test, and with how many replicates, from typical times for a refit and for each value."""
    family = model.family
    if isinstance(solver_for(model), SampleSolver):
        each_fit, each_value = (2.5e-3, 4e-7) if family.several_peaks or family.several_free_peaks else (1e-3, 1e-7)
    else:
        each_fit, each_value = (1e-2, 1e-6) if family.smooth else (5e-2, 1e-5)
    # The families with several peaks have many starts, and tails that are slow to differentiate.
    each_tail = 3e-4 if family.several_peaks else 2e-5
    if model.observations.truncation:
        each_fit, each_value = each_fit + 200 * each_tail, each_value + 5e-6
    if rounding.is_coarse:
        each_fit += 100 * each_tail
    if not rows_are_alike(model):
        each_value += each_tail if model.observations.truncation else 3e-6
    affordable = max(seconds / _USUAL_REPLICATES - each_fit, each_fit / 2) / each_value
    size = int(min(model.n, float(f"{affordable:.1g}")))
    replicates = seconds / (each_fit + size * each_value) // 20 * 20 - 1
    return size, int(np.clip(replicates, _FEWEST_REPLICATES, _MOST_REPLICATES))


def _refitted(model: Model) -> Floats | None:
    try:
        model.family.check(model.y)
        return solver_for(model).maximise().theta
    except LikelihoodError:
        return None


def _replicates(draws: Draws, rounding: Rounding, progress: Progress) -> Iterator[tuple[Model, Floats]]:
    """Those without a maximum are passed over, since the data have one."""
    for _, block in draws.blocks(progress, slow=True):
        for y in block:
            model = rounding.applied(draws.model.with_values(y))
            if (theta := _refitted(model)) is not None:
                yield model, rounding.unbiased(model, theta)


def _simulated(draws: Draws, rounding: Rounding, progress: Progress) -> tuple[float, int, bool]:
    """The p-value, the number of replicates, and whether the data have many more ties than those have."""
    distance, count, further = Places.of(draws.model, draws.theta, rounding).distance(), 0, 0
    distinct, is_heaped = np.unique(draws.model.y).size, not draws.model.family.discrete
    for count, (model, theta) in enumerate(_replicates(draws, rounding, progress), 1):
        # Counts often give the very same distance, but for rounding error.
        further += not Places.of(model, theta, rounding).distance() < distance * (1 - 1e-7) - 1e-9
        is_heaped = is_heaped and distinct < 0.8 * np.unique(model.y).size
        if further == _ENOUGH:
            return further / count, count, is_heaped
    if count < 1 / LEVEL:
        raise _cannot("too few of the samples drawn from it have a fit of their own")
    return (further + 1) / (count + 1), count, is_heaped


def _unseen_tails(places: Places, size: int) -> float:
    """A bound on the chance of so many values in the tails that a subsample of this `size` all but misses."""
    return 50 * float(np.exp(-max(places.tail_surprise(min(10 / size, 0.01), 3, above) for above in (True, False))))


def _verdict(model: Model, pvalue: float, evidence: str, gap: float, is_heaped: bool) -> str:
    name = f"the {model.family.adjective} family"
    if pvalue > LEVEL:
        caution = "a test of so few values misses all but large misfits" if model.n < 50 else "others may fit as well"
        return f"The test finds no clear misfit in {name} ({evidence}). That does not prove it right: {caution}."
    ties = ", though the many tied values may be part of the cause" * is_heaped
    return (
        f"There is {'strong ' * (pvalue <= _CONVINCING)}evidence that {name} does not fit ({evidence}){ties}. "
        f"The share of values that it expects in a range is off by as much as {number(100 * gap, 2)} in 100"
        f"{', which may matter little unless rare values are your concern' * (gap < 0.02)}."
    )


def extra_zeros(fit: Fit) -> ExtraZeros | None:
    """Clear evidence that counts hold more zeros than their fit expects, if there is any.

    Examples
    --------
    >>> extra_zeros(mlecore.fit("poisson", [0, 2, 3, 4, 5], weights=[20, 5, 6, 5, 4])).seen
    20.0
    """
    if not fit.has_rows:
        return None
    model, family = fit.built_in, fit.built_in.family
    if not (family.discrete and model.observations.complete) or isinstance(family.plain, ZeroInflated | Hurdle):
        return None
    if np.max(family.largest) < 2 or not (seen := float(model.weights @ (model.y == 0))):
        return None
    if is_tally := not model.varies and rows_are_alike(model):
        model = _as_expected(model, fit.theta)
    zeros = model.with_values(np.zeros(model.y.size))
    with np.errstate(all="ignore"):
        chances = np.exp(zeros.family.logpdf(zeros.y, *zeros.arguments(fit.theta)))
        if seen <= (expected := float(model.weights @ chances)):
            return None
        root = solver_for(model).covariance_root(fit.theta) if is_tally or fit.is_robust else fit.root
        slopes = chances @ zeros.scores(fit.theta, root)
    # The fit follows the zeros, so their excess varies less than their number does.
    variance = float(model.weights @ (chances * (1 - chances)) - slopes @ slopes)
    if not variance >= 0:
        return None
    # A Poisson tail with this variance, since a normal one is too short when few zeros are expected.
    pvalue = float(gammainc(variance + seen - expected, variance))
    return ExtraZeros(seen, expected, pvalue) if pvalue < _CONVINCING else None


def _as_expected(model: Model, theta: Floats) -> Model:
    """The tally that the fit expects. With small means, the observed information is too noisy to subtract."""
    with np.errstate(all="ignore"):
        last = model.family.quantile(1 - 1e-9, *model.arguments(theta))
        if not last < _LARGEST_TALLY:
            return model
        y = np.arange(last + 1)
        weights = model.n * np.exp(model.family.logpdf(y, *model.arguments(theta)))
    return model.take(np.zeros(y.size, int), weights).with_values(y)
