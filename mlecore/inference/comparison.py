"""A regression beside simpler and rival models of the same rows."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from mlecore.errors import LikelihoodError
from mlecore.families import REGRESSIONS, Family
from mlecore.inference.fit import Fit
from mlecore.inference.likelihood_ratio import lr_test
from mlecore.models.build import in_family
from mlecore.models.model import Model
from mlecore.models.predictors import Constant, Linear
from mlecore.models.solvers import solver_for

# Past this, a rival family takes too long to fit.
_LARGEST_DESIGN = 2**26
# About how much longer a refit takes with no solver of its own, and with tails to work out.
_GENERAL_COST, _INCOMPLETE_COST = 3, 12


@dataclass(frozen=True)
class Rival:
    """`pvalue` tests the smaller of this model and the fitted one against the larger, if one contains the other."""

    name: str
    parameters: int
    loglik: float
    pvalue: float | None = None

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.loglik


@dataclass(frozen=True)
class Comparison:
    """The fitted model comes first. `skipped` counts the rivals that a large table leaves no time or memory for."""

    rivals: list[Rival]
    skipped: int


def affordable_refits(model: Model) -> int:
    """About how many refits take three seconds."""
    k = sum(predictor.k for predictor in model.predictors if isinstance(predictor, Linear))
    cost = 1 if model.is_glm else _GENERAL_COST if model.observations.complete else _INCOMPLETE_COST
    return int(3e9 / (cost * model.y.size * (150 + 20 * k + k**2 / 4) + 5e5))


def compare(fit: Fit) -> Comparison:
    linear, model = fit.regression, fit.built_in
    fit.trust_model("a comparison of likelihoods")
    simpler, families = _simpler(model, linear), _other_families(model, linear)
    chosen = list(simpler.items())[: max(1, affordable_refits(model))]
    others = families if linear.X.nbytes <= _LARGEST_DESIGN else []
    rivals = [Rival("This model", len(fit.theta), fit.loglik)]
    for name, zeroed in chosen:
        with suppress(LikelihoodError):
            rivals.append(_without(fit, name, zeroed))
    for family in others:
        with suppress(LikelihoodError):
            rivals.append(_in_family(fit, family))
    return Comparison(rivals, len(simpler) - len(chosen) + len(families) - len(others))


def _simpler(model: Model, linear: Linear) -> dict[str, list[str]]:
    """The coefficients that each simpler model sets to 0. A term stays for as long as an interaction contains it."""
    formula = linear.formula
    every = {index: p for index, p in enumerate(model.predictors) if isinstance(p, Linear)}
    # Each component of a mixture has its own copy of the formula.
    copies = [p for index, p in every.items() if index in model.family.centres]
    where = " in the main formula" if len(every) > len(copies) else ""
    slopes = {p.name_of(c): {factor for factor, _ in c.parts} for p in copies for c in p.design.columns if c.parts}
    held = [{factor for factor, _ in column.parts} for p in copies for column in p.held]
    has_null = linear.basis.intercept and len(formula.terms) > 1 and not any(held)
    found = {f"No predictors{where}": list(slopes)} if has_null else {}
    for term in formula.terms:
        zeroed = [name for name, factors in slopes.items() if factors == set(term)]
        is_free = set(term) not in held and not any(set(term) < set(other) for other in formula.terms)
        if is_free and 0 < len(zeroed) < sum(p.k for p in copies):
            found[f"Without {':'.join(factor.label for factor in term)}{where}"] = zeroed
    return found


def _without(fit: Fit, name: str, zeroed: list[str]) -> Rival:
    """Holding coefficients at 0 keeps the rows the same. A normal model gets the exact F test."""
    peak, count = fit.refit(dict.fromkeys(zeroed, 0.0)), len(zeroed)
    if fit.built_in.least_squares:
        df, growth = fit.n - fit.regression.k, (peak.theta[-1] / fit.theta[-1]) ** 2 - 1
        pvalue = fdtrc(count, df, max(growth, 0) * df / count)
    else:
        pvalue = chdtrc(count, max(2 * (fit.loglik - peak.loglik), 0))
    return Rival(name, len(fit.theta) - count, peak.loglik, float(pvalue))


def _other_families(model: Model, linear: Linear) -> list[Family]:
    """Those that measure the same thing, probability or density, and for which any offset and limits mean the same."""
    family = model.family
    if family.has_zeros or family.needs_trials or not all(isinstance(p, Constant) for p in model.predictors[1:]):
        return []
    return [
        other
        for other in REGRESSIONS.values()
        if other != family
        and other.discrete == family.discrete
        and not other.needs_trials
        and (linear.offset is None or other.link is linear.link)
        and _keeps_limits(model, other)
    ]


def _keeps_limits(model: Model, other: Family) -> bool:
    """An end that cuts off none of the fitted family's values was left open, and might cut off some of another's."""
    ours, theirs = model.family.support, other.support
    for low, high in filter(None, (model.observations.censoring, model.observations.truncation)):
        ends = np.append(low, high)
        if (theirs.lower < ours.lower and np.isinf(low).any()) or (theirs.upper > ours.upper and np.isinf(high).any()):
            return False
        if not theirs.holds(ends[np.isfinite(ends)]).all():
            return False
    return True


def _in_family(fit: Fit, family: Family) -> Rival:
    other = Fit(solver_for(in_family(fit.built_in, fit.regression, family)))
    smaller, larger = sorted((fit, other), key=lambda each: len(each.theta))
    pvalue = None
    # Neither need contain the other.
    with suppress(LikelihoodError):
        pvalue = lr_test(smaller, larger).pvalue
    return Rival(f"{family.title}, same terms", len(other.theta), other.loglik, pvalue)
