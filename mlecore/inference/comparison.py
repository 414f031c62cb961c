"""A regression beside simpler and rival models of the same rows."""

from contextlib import suppress
from dataclasses import dataclass

from scipy.special import chdtrc, fdtrc

from mlecore.errors import LikelihoodError
from mlecore.inference.api import regress
from mlecore.inference.fit import Fit
from mlecore.inference.likelihood_ratio import lr_test
from mlecore.inference.report import affordable_refits
from mlecore.models import REGRESSIONS, RegressionModel

# A rival needs a design matrix of its own.
_LARGEST_COPIED = 2**26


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


def compare(fit: Fit) -> Comparison:
    model = fit.regression_model
    simpler, families = _simpler(model), _other_families(model)
    chosen = list(simpler.items())[: max(1, affordable_refits(model))]
    others = families if model.X.nbytes <= _LARGEST_COPIED else []
    rivals = [Rival("This model", len(fit.theta), fit.loglik)]
    for name, zeroed in chosen:
        with suppress(LikelihoodError):
            rivals.append(_without(fit, name, zeroed))
    for family in others:
        with suppress(LikelihoodError):
            rivals.append(_in_family(fit, family))
    return Comparison(rivals, len(simpler) - len(chosen) + len(families) - len(others))


def _simpler(model: RegressionModel) -> dict[str, list[str]]:
    """The coefficients that each simpler model sets to 0. A term stays for as long as an interaction contains it."""
    formula, columns = model.design.formula, model.design.columns
    found = {"No predictors": model.names[1 : model.k]} if formula.intercept and len(formula.terms) > 1 else {}
    for term in formula.terms:
        zeroed = [column.name for column in columns if {factor for factor, _ in column.parts} == set(term)]
        if 0 < len(zeroed) < model.k and not any(set(term) < set(other) for other in formula.terms):
            found[f"Without {':'.join(factor.label for factor in term)}"] = zeroed
    return found


def _without(fit: Fit, name: str, zeroed: list[str]) -> Rival:
    """Holding coefficients at 0 keeps the rows the same. A normal model gets the exact F test."""
    model = fit.regression_model
    peak, count = fit.refit(dict.fromkeys(zeroed, 0.0)), len(zeroed)
    if model.response.name == "normal":
        df, growth = model.n - model.k, (peak.theta[-1] / fit.theta[-1]) ** 2 - 1
        pvalue = fdtrc(count, df, max(growth, 0) * df / count)
    else:
        pvalue = chdtrc(count, max(2 * (fit.loglik - peak.loglik), 0))
    return Rival(name, len(fit.theta) - count, peak.loglik, float(pvalue))


def _other_families(model: RegressionModel) -> list[str]:
    """Those that measure the same thing, probability or density, and for which any offset means the same."""
    return [
        name
        for name, other in REGRESSIONS.items()
        if other is not model.response
        and other.family.discrete == model.family.discrete
        and not (other.family.needs_trials or model.family.needs_trials)
        and (model.offset is None or other.link_name == model.response.link_name)
    ]


def _in_family(fit: Fit, family: str) -> Rival:
    model = fit.regression_model
    offset = model.offset_factor and model.offset_factor.label
    other = regress(model.formula, model.variables.frame, family, offset=offset)
    smaller, larger = sorted((fit, other), key=lambda each: len(each.theta))
    pvalue = lr_test(smaller, larger).pvalue if len(smaller.theta) < len(larger.theta) else None
    return Rival(f"{REGRESSIONS[family].family.title}, same terms", len(other.theta), other.loglik, pvalue)
