"""Three tests of given parameter values: by the drop from the peak, by the distance from it, and by the slope."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit

from mlecore.errors import DataError
from mlecore.expressions.derivatives import derivative
from mlecore.expressions.graph import as_node, evaluate, variable
from mlecore.families.mixture import Mixture
from mlecore.formatting import listed, number
from mlecore.inference.api import checked_parameter
from mlecore.inference.fit import Fit
from mlecore.models.model import Model
from mlecore.models.predictors import Linear
from mlecore.models.terms import input_names
from mlecore.optimize.newton import inverse_root

Null = Mapping[str, float]

_MOST_OUTCOMES = 20_000


@dataclass(frozen=True)
class ChiSquareTest:
    statistic: float
    df: int
    pvalue: float

    @classmethod
    def of(cls, statistic: float, df: int) -> "ChiSquareTest":
        return cls(float(statistic), df, float(chdtrc(df, statistic)))


def profile_test(fit: Fit, null: Null) -> ChiSquareTest:
    """The likelihood ratio test: twice the drop when the parameters in `null` are held and the others refitted.

    Examples
    --------
    >>> round(mlecore.profile_test(mlecore.fit("poisson", [3, 5, 4, 4]), {"lambda": 2}).statistic, 2)
    6.18
    """
    fit.trust_model("a likelihood ratio test")
    held, height = _held(fit, null), fit.refit(null).loglik
    return ChiSquareTest.of(2 * max(fit.loglik - height, 0.0), len(held))


def wald_test(fit: Fit, null: Null) -> ChiSquareTest:
    """The squared distance from the estimates to `null`, in standard errors.

    Examples
    --------
    >>> round(mlecore.wald_test(mlecore.fit("poisson", [3, 5, 4, 4]), {"lambda": 2}).statistic, 2)
    4.0
    """
    held = _held(fit, null)
    root, distance = fit.root[list(held)], fit.theta[list(held)] - list(held.values())
    if np.isnan(root).any():
        raise DataError(
            "An estimate on the edge of what is possible has no standard error, so there is no Wald test. "
            "Use the likelihood ratio test."
        )
    if fit.clusters is not None and len(held) > fit.clusters.max():
        raise DataError("Testing this many values at once takes more clusters than there are. Test fewer.")
    standardised = np.linalg.solve(np.linalg.qr(root.T).R.T, distance)
    return ChiSquareTest.of(float(standardised @ standardised), len(held))


def score_test(fit: Fit, null: Null) -> ChiSquareTest:
    """Rao's test: the squared slope at `null`, over the information there. The other parameters are refitted.

    Examples
    --------
    >>> round(mlecore.score_test(mlecore.fit("poisson", [3, 5, 4, 4]), {"lambda": 2}).statistic, 2)
    8.0
    """
    fit.trust_model("a score test")
    held, model = _held(fit, null), fit.built_in if fit.has_rows else None
    if model and not model.family.smooth:
        raise DataError(f"The {model.family.adjective} log-likelihood is not smooth, so it has no score test.")
    theta = fit.refit(null).theta
    with np.errstate(all="ignore"):
        if model and (linear := model.regression) and model.is_usual and model.family.is_glm and max(held) < linear.k:
            # The other parameters' scores are 0 here, and they share no expected information with the coefficients.
            score = linear.basis.project(np.asarray(model.terms(model.inputs(theta), (0,))[1]))
            information = _coefficient_information(model, linear, theta)
        else:
            free = ~fit.model.on_edge(theta)
            whole = (
                _sample_information(model, theta) if model and _has_expectation(model) else -fit.model.hessian(theta)
            )
            score, information = fit.model.score(theta)[free], whole[np.ix_(free, free)]
        standardised = score @ inverse_root(information)
    if not np.isfinite(standardised).all():
        raise DataError(
            "The log-likelihood does not curve downwards at the null values, so there is no score test. "
            "Use the likelihood ratio test."
        )
    return ChiSquareTest.of(float(standardised @ standardised), len(held))


def expected_se(model: Model, theta: np.ndarray, index: int) -> float:
    """The large-sample standard deviation of an estimate when `theta` is true, from the expected information."""
    with np.errstate(all="ignore"):
        if linear := model.regression:
            root = linear.basis.to_coefficients @ inverse_root(_coefficient_information(model, linear, theta))
        else:
            root = inverse_root(_sample_information(model, theta))
    return float(np.linalg.norm(root[index]))


def _has_expectation(model: Model) -> bool:
    """Whether a sample's expected information can be found. With censoring, it depends on how that arose."""
    family = model.family
    is_plain = not (family.has_zeros or isinstance(family.plain, Mixture)) and (
        family.is_glm or not np.ndim(family.trials)
    )
    return model.is_usual and not model.regression and is_plain


def _held(fit: Fit, null: Null) -> dict[int, float]:
    if not isinstance(null, Mapping) or not null:
        raise DataError(f"Give the values to test by name, for any of {listed(fit.model.names)}.")
    held = {}
    for name, given in null.items():
        parameter = fit.model.parameters[fit.index(name)]
        if (value := checked_parameter(parameter, given)).ndim:
            raise DataError(f"Give one value of {name} to test, not an array.")
        if not parameter.domain.lower < value < parameter.domain.upper:
            raise DataError(
                f"{name} = {number(float(value))} is on the edge of what is possible, where the χ² rule fails. "
                "Test a value inside, or fit the simpler family and compare the two fits with lr_test."
            )
        held[fit.index(name)] = float(value)
    return held


def _coefficient_information(model: Model, linear: Linear, theta: np.ndarray) -> np.ndarray:
    """The expected information in the model's orthonormal coordinates. A row weighs (d mean / d eta)² / variance."""
    family = model.family.out_of(variable("trials"))
    arguments = family.from_centre(linear.link.inverse(variable("eta")), *theta[linear.k :])
    moments = [derivative(as_node(family.mean(*arguments)), "eta"), as_node(family.variance(*arguments))]
    slope, variance = evaluate(moments, {"eta": linear.at(theta), "trials": model.family.trials})
    return linear.basis.gram(np.where(slope > 0, slope / variance * slope, 0.0) * model.weights)


def _sample_information(model: Model, theta: np.ndarray) -> np.ndarray:
    """The expected information: the variance of one observation's score, times their number."""
    family, count = model.family, float(model.n)
    if family.is_glm:
        # Independent trials add their information as observations do.
        family, count = family.out_of(1.0), float(np.sum(family.trials * model.weights))
    low, high = family.quantile(np.array([1e-13, 1 - 1e-13]), *theta)
    if family.discrete and high - low < _MOST_OUTCOMES:
        y = np.arange(max(low - 1, 0), high + 2)
        chances = np.exp(family.logpdf(y, *theta))
    else:
        # Quantiles that crowd towards both tails integrate a smooth score to many digits with few points.
        t = np.linspace(-3.1, 3.1, 2001 if family.discrete else 125)
        below = expit(np.pi * np.sinh(t))
        y, chances = family.quantile(below, *theta), np.cosh(t) * below * below[::-1]
    possible = family.support.contains(y) & (chances > 0)
    y, chances = y[possible], chances[possible]
    names = input_names(len(theta))
    values = {"y": y, "trials": np.float64(family.trials), **dict(zip(names, theta, strict=True))}
    scores = np.array(np.broadcast_arrays(*evaluate([derivative(model.term, name) for name in names], values)))
    return count * (scores * chances) @ scores.T / chances.sum()
