"""A regression beside simpler and rival models of the same rows."""

from contextlib import suppress
from dataclasses import dataclass

from scipy.special import chdtrc, fdtrc

from mlecore.errors import LikelihoodError
from mlecore.families import REGRESSIONS, Family
from mlecore.inference.fit import Fit
from mlecore.inference.likelihood_ratio import lr_test
from mlecore.models.build import in_family
from mlecore.models.predictors import Linear
from mlecore.models.solvers import solver_for

# Past this, a rival family takes too long to fit.
_LARGEST_DESIGN = 2**26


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


def affordable_refits(linear: Linear) -> int:
    """About how many refits take three seconds."""
    return int(3e9 / (len(linear.X) * (150 + 20 * linear.k + linear.k**2 / 4) + 5e5))


def compare(fit: Fit) -> Comparison:
    linear = fit.regression
    simpler, families = _simpler(linear), _other_families(fit.built_in.family, linear)
    chosen = list(simpler.items())[: max(1, affordable_refits(linear))]
    others = families if linear.X.nbytes <= _LARGEST_DESIGN else []
    rivals = [Rival("This model", len(fit.theta), fit.loglik)]
    for name, zeroed in chosen:
        with suppress(LikelihoodError):
            rivals.append(_without(fit, name, zeroed))
    for family in others:
        with suppress(LikelihoodError):
            rivals.append(_in_family(fit, family))
    return Comparison(rivals, len(simpler) - len(chosen) + len(families) - len(others))


def _simpler(linear: Linear) -> dict[str, list[str]]:
    """The coefficients that each simpler model sets to 0. A term stays for as long as an interaction contains it."""
    formula, columns = linear.formula, linear.design.columns
    found = {"No predictors": linear.names[1:]} if formula.intercept and len(formula.terms) > 1 else {}
    for term in formula.terms:
        zeroed = [column.name for column in columns if {factor for factor, _ in column.parts} == set(term)]
        if 0 < len(zeroed) < linear.k and not any(set(term) < set(other) for other in formula.terms):
            found[f"Without {':'.join(factor.label for factor in term)}"] = zeroed
    return found


def _without(fit: Fit, name: str, zeroed: list[str]) -> Rival:
    """Holding coefficients at 0 keeps the rows the same. A normal model gets the exact F test."""
    peak, count = fit.refit(dict.fromkeys(zeroed, 0.0)), len(zeroed)
    if fit.built_in.family.least_squares:
        df, growth = fit.n - fit.regression.k, (peak.theta[-1] / fit.theta[-1]) ** 2 - 1
        pvalue = fdtrc(count, df, max(growth, 0) * df / count)
    else:
        pvalue = chdtrc(count, max(2 * (fit.loglik - peak.loglik), 0))
    return Rival(name, len(fit.theta) - count, peak.loglik, float(pvalue))


def _other_families(family: Family, linear: Linear) -> list[Family]:
    """Those that measure the same thing, probability or density, and for which any offset means the same."""
    return [
        other
        for other in REGRESSIONS.values()
        if other != family
        and other.discrete == family.discrete
        and not (other.needs_trials or family.needs_trials)
        and (linear.offset is None or other.link is linear.link)
    ]


def _in_family(fit: Fit, family: Family) -> Rival:
    other = Fit(solver_for(in_family(fit.built_in, fit.regression, family)))
    smaller, larger = sorted((fit, other), key=lambda each: len(each.theta))
    pvalue = lr_test(smaller, larger).pvalue if len(smaller.theta) < len(larger.theta) else None
    return Rival(f"{family.title}, same terms", len(other.theta), other.loglik, pvalue)
