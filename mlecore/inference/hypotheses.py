"""Three tests of given parameter values: by the drop from the peak, by the distance from it, and by the slope."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc, expit

from mlecore.errors import DataError
from mlecore.formatting import listed, number
from mlecore.inference.api import checked_parameter
from mlecore.inference.fit import Fit
from mlecore.models import Model, RegressionModel, SampleModel
from mlecore.models.batch import arguments
from mlecore.optimize.newton import inverse_root

Null = Mapping[str, float]

_MOST_OUTCOMES = 20_000


@dataclass(frozen=True)
class ChiSquareTest:
    statistic: float
    df: int
    pvalue: float

    @classmethod
    def of(cls, statistic: Any, df: int) -> "ChiSquareTest":
        return cls(float(statistic), df, float(chdtrc(df, statistic)))


def profile_test(fit: Fit, null: Null) -> ChiSquareTest:
    """The likelihood ratio test: twice the drop when the parameters in `null` are held and the others refitted."""
    held = _held(fit, null)
    return ChiSquareTest.of(2 * max(fit.loglik - fit.refit(null).loglik, 0.0), len(held))


def wald_test(fit: Fit, null: Null) -> ChiSquareTest:
    """The squared distance from the estimates to `null`, in standard errors."""
    held = _held(fit, null)
    root, distance = fit.root[list(held)], fit.theta[list(held)] - list(held.values())
    if np.isnan(root).any():
        raise DataError(
            "An estimate on the edge of what is possible has no standard error, so there is no Wald test. "
            "Use the likelihood ratio test."
        )
    standardised = np.linalg.solve(np.linalg.qr(root.T).R.T, distance)
    return ChiSquareTest.of(standardised @ standardised, len(held))


def score_test(fit: Fit, null: Null) -> ChiSquareTest:
    """Rao's test: the squared slope at `null`, over the information there. The other parameters are refitted."""
    held, model = _held(fit, null), fit.model
    if isinstance(model, SampleModel) and not model.family.smooth:
        raise DataError(f"The {model.family.adjective} log-likelihood is not smooth, so it has no score test.")
    theta = fit.refit(null).theta
    with np.errstate(all="ignore"):
        if isinstance(model, RegressionModel) and max(held) < model.k:
            # The extra parameter's score is 0 here, and it shares no expected information with the coefficients.
            terms = model.response.terms(model.summary, model.eta(theta), *theta[model.k :])
            score, information = model.basis.project(terms.residual), _coefficient_information(model, theta)
        else:
            free = ~model.on_edge(theta)
            whole = _sample_information(model, theta) if isinstance(model, SampleModel) else -model.hessian(theta)
            score, information = model.score(theta)[free], whole[np.ix_(free, free)]
        standardised = score @ inverse_root(information)
    if not np.isfinite(standardised).all():
        raise DataError(
            "The log-likelihood does not curve downwards at the null values, so there is no score test. "
            "Use the likelihood ratio test."
        )
    return ChiSquareTest.of(standardised @ standardised, len(held))


def expected_se(model: Model, theta: np.ndarray, index: int) -> float:
    """The large-sample standard deviation of an estimate when `theta` is true, from the expected information."""
    with np.errstate(all="ignore"):
        if isinstance(model, RegressionModel):
            root = model.basis.to_coefficients @ inverse_root(_coefficient_information(model, theta))
        else:
            assert isinstance(model, SampleModel)
            root = inverse_root(_sample_information(model, theta))
    return float(np.linalg.norm(root[index]))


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


def _coefficient_information(model: RegressionModel, theta: np.ndarray) -> np.ndarray:
    """The expected information in the model's orthonormal coordinates. A row weighs (d mean / d eta)² / variance."""
    eta, link = model.eta(theta), model.response.link_name
    if link == "logit":
        return model.basis.gram(model.known["trials"] * expit(eta) * expit(-eta))
    slope = np.exp(eta) if link == "log" else np.ones(model.n)
    return model.basis.gram(np.where(slope > 0, slope / model.family.variance(*arguments(model, theta)) * slope, 0.0))


def _sample_information(model: SampleModel, theta: np.ndarray) -> np.ndarray:
    """The expected information: the variance of one observation's score, times their number."""
    family = model.family
    # Trials add their information as observations do.
    count = np.broadcast_to(model.known.get("trials", 1), model.n).sum()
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
    scores = np.array(np.broadcast_arrays(*family.derivatives(family.summarise(y[:, None]), *theta)[0]))
    return count * (scores * chances) @ scores.T / chances.sum()
