"""Which families join a ranking beyond the everyday ones, and why."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from mlecore.families import Family
from mlecore.families.candidates import HEAVY_HURDLES, HEAVY_TAILED, MIXTURES, ZERO_INFLATED
from mlecore.families.mixture import Mixture
from mlecore.inference.adequacy import extra_zeros
from mlecore.inference.fit import Fit
from mlecore.inference.misfit import Places, Rounding, rows_are_alike, subsample
from mlecore.models.model import Model

Fitter = Callable[[Iterable[Family]], list[Fit]]
"""The fits of those families that suit the data and have a maximum."""

#: Each sign is given by a few in a hundred samples of the true family, which costs only the time to try the others.
_HEAVY_TAIL, _UNEVEN = 3.0, 14.0
_MOST_ROWS = 5000
_SMALLEST_GROUP = 5


def has_pile_at_zero(model: Model) -> bool:
    """Whether measurements hold more zeros than rounding would give, going by the smallest value above 0."""
    exact = model.observations.exact
    y, weights = model.y[exact], model.weights[exact]
    zeros, smallest = weights @ (y == 0), y.min(where=y > 0, initial=np.inf)
    return bool(zeros >= max(3, model.n / 100) and zeros > 2 * (weights @ (y == smallest)))


def joiners(best: Fit, fitted: Fitter) -> Iterator[tuple[Fit, str]]:
    """The fits that the data call for beside the `best` of the usual ones, each with its reason."""
    family, places = best.built_in.family, _places(best)
    name, singles = f"the {family.adjective} family", [best]
    is_heavy, is_uneven = places.tail_surprise(0.05, 1.2) > _HEAVY_TAIL, _unevenness(places) > _UNEVEN

    def tried(families: Iterable[Family]) -> list[Fit]:
        return [fit for fit in fitted(families) if not _is_spike(fit)]

    if family.discrete and ((extra := extra_zeros(best)) or is_uneven):
        found = tried(ZERO_INFLATED)
        if extra or any(fit.bic < best.bic for fit in found):
            singles += found
            reason = f"A family with extra zeros fits these counts better than {name} does."
            reason = f"There are more zeros than {name} expects." if extra else reason
            yield from ((fit, reason) for fit in found)
    # Counts out of trials can spread too widely row by row, and yet show neither sign.
    if not ((strays := is_heavy or is_uneven) or family.discrete):
        return
    mixtures = tried(MIXTURES if strays and not family.has_zeros else ())
    # The heavy-tailed families have one hump, and take long to fit to two.
    is_split = not is_heavy and any(fit.bic < best.bic and _has_valley(fit) for fit in mixtures)
    heavy = [] if is_split else tried(HEAVY_HURDLES if family.has_zeros else HEAVY_TAILED)
    # AIC alone would often find two groups in a sample of one, and so would a comparison with light tails alone.
    bar = min(fit.bic for fit in singles + heavy)
    mixtures = [fit for fit in mixtures if fit.bic < bar and fit.aic < best.aic]
    yield from ((fit, "Two groups fit these values better than any one family that was tried.") for fit in mixtures)
    if is_heavy and any(fit.aic < best.aic for fit in heavy):
        yield from ((fit, f"There are more very large values than {name} expects.") for fit in heavy)
    elif not mixtures:
        reason = f"Its shape fits these values better than that of {name}."
        yield from ((fit, reason) for fit in heavy if fit.bic < best.bic and fit.aic < best.aic)


def _places(fit: Fit) -> Places:
    model = fit.built_in
    if model.n >= model.y.size > _MOST_ROWS and (model.observations.censoring or not rows_are_alike(model)):
        model = subsample(model, _MOST_ROWS, np.random.default_rng(0))
    with np.errstate(all="ignore"):
        return Places.of(model, fit.theta, Rounding.of(model))


def _unevenness(places: Places) -> float:
    """Pearson's χ² over ten ranges that should hold equal shares."""
    n = places.weights.sum()
    counts = np.diff(places.below(np.arange(1, 10) / 10), prepend=0, append=n)
    return float(np.sum((counts - n / 10) ** 2) / (n / 10))


def _has_valley(fit: Fit) -> bool:
    """Whether a mixture's density falls, between its groups, to under half of its height at either."""
    family = fit.built_in.family
    if family.discrete or not isinstance(family, Mixture):
        return False
    first, last = (part.quantile(0.5, *own) for part, own, _ in family.parts(list(fit.theta)))
    logs = family.logpdf(np.linspace(first, last), *fit.theta)
    return bool(logs.min() < min(logs[0], logs[-1]) - np.log(2))


def _is_spike(fit: Fit) -> bool:
    """Whether the fit, or a group in it, owes its height to a single value or to a handful."""
    model, family = fit.built_in, fit.built_in.family
    if family.discrete:
        return False
    kept = model.observations.exact & ~(family.has_zeros & (model.y == 0))
    values, rows = np.unique(model.y[kept], return_inverse=True)
    if values.size < 2:
        return bool(values.size)
    counts, gaps = np.bincount(rows, model.weights[kept]), np.diff(values)
    with np.errstate(all="ignore"):
        logs, top = family.logpdf(values, *fit.theta), counts.argmax()
        # A density this high would give a tied value more than all the probability, before reaching its neighbour.
        if counts[top] > 1 and logs[top] + np.log(gaps[max(top - 1, 0) : top + 1].min()) > 0:
            return True
        parts = family.parts(list(fit.theta)) if isinstance(family, Mixture) else ()
        groups = [counts * weight * np.exp(part.logpdf(values, *own) - logs) for part, own, weight in parts]
    return any(group.sum() < _SMALLEST_GROUP or group.max() > group.sum() / 2 for group in groups)
