"""The same fits in other libraries. Each call returns the log-likelihood that it reached."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from iminuit import Minuit
from scipy import optimize, special, stats
from sklearn import linear_model

from benchmarks.densities import IN_ETA, PLAIN
from mlecore import Fit

Peers = dict[str, Callable[[], Any]]

SCIPY: dict[str, tuple[Any, dict[str, float]]] = {
    "gamma": (stats.gamma, {"floc": 0}),
    "weibull": (stats.weibull_min, {"floc": 0}),
    "beta": (stats.beta, {"floc": 0, "fscale": 1}),
    "student_t": (stats.t, {}),
    "cauchy": (stats.cauchy, {}),
    "logistic": (stats.logistic, {}),
}
WEIGHTS: dict[str, Callable[[Any, Any], Any]] = {
    "poisson": lambda y, eta: np.exp(eta),
    "binomial": lambda y, eta: 1 / (2 + 2 * np.cosh(eta)),
    "gamma": lambda y, eta: y * np.exp(-eta),
}


def statsmodels_fit(model: Callable[[], Any], **options: Any) -> float:
    result = model().fit(**options)
    assert result.bse.size
    return result.llf


def sample_peers(name: str, y: np.ndarray) -> Peers:
    if name == "negative_binomial":
        return negative_binomial_peers(y, np.ones((y.size, 1)))
    distribution, fixed = SCIPY[name]
    return {"scipy.stats": lambda: distribution.logpdf(y, *distribution.fit(y, **fixed)).sum()}


def negative_binomial_peers(y: np.ndarray, X: np.ndarray) -> Peers:
    model = partial(sm.NegativeBinomial, y, X)
    return {f"statsmodels ({way})": partial(statsmodels_fit, model, method=way, disp=0) for way in ("bfgs", "newton")}


def regression_peers(name: str, frame: pd.DataFrame) -> Peers:
    y, X = frame["y"].to_numpy(), frame.drop(columns="y").to_numpy()
    with_ones = np.column_stack([np.ones(y.size), X])
    if name == "negative_binomial":
        return negative_binomial_peers(y, with_ones)

    def loglik(eta: np.ndarray) -> float:
        """None of these libraries estimates the gamma shape, so that takes one call to a root finder."""
        extra = [np.std(y - eta)] if name == "normal" else []
        if name == "gamma":
            gap = np.mean(y * np.exp(-eta) - 1 - np.log(y) + eta)
            extra = [optimize.brentq(lambda shape: np.log(shape) - special.digamma(shape) - gap, 1e-3, 1e6)]
        return IN_ETA[name](y, eta, *extra).sum()

    def estimator(make: Callable[[], Any]) -> float:
        fitted = make().fit(X, y)
        eta = X @ np.ravel(fitted.coef_) + fitted.intercept_
        # These libraries give no standard errors, so the least that numpy needs for them is added.
        weighted = with_ones * np.sqrt(WEIGHTS[name](y, eta))[:, None] if name in WEIGHTS else with_ones
        assert np.linalg.inv(weighted.T @ weighted).diagonal().size
        return loglik(eta)

    def gamma_glm() -> float:
        result = sm.GLM(y, with_ones, sm.families.Gamma(sm.families.links.Log())).fit()
        return loglik(with_ones @ result.params)

    peers: Peers = {"glum": partial(estimator, partial(GeneralizedLinearRegressor, family=name, alpha=0))}
    if name == "normal":
        peers["statsmodels"] = partial(statsmodels_fit, partial(sm.OLS, y, with_ones))
        return peers | {"scikit-learn": partial(estimator, linear_model.LinearRegression)}
    if name == "gamma":
        peers["statsmodels"] = gamma_glm
    else:
        model = partial(sm.Poisson if name == "poisson" else sm.Logit, y, with_ones)
        peers["statsmodels"] = partial(statsmodels_fit, model, disp=0)
    learner = {
        "poisson": partial(linear_model.PoissonRegressor, alpha=0),
        "binomial": partial(linear_model.LogisticRegression, C=np.inf),
        "gamma": partial(linear_model.GammaRegressor, alpha=0),
    }[name]
    for solver in ("lbfgs", "newton-cholesky"):
        peers[f"scikit-learn ({solver})"] = partial(estimator, partial(learner, solver=solver))
    return peers


def minos(fit: Fit) -> Callable[[], np.ndarray]:
    """MIGRAD and then MINOS on the plain numpy log-density, from a start one standard error off the maximum."""
    model = fit.built_in

    def cost(theta: np.ndarray) -> float:
        if not (linear := model.regression):
            return -PLAIN[model.family.name](model.y, *theta).sum()
        return -IN_ETA[model.family.name](model.y, linear.X @ theta[: linear.k], *theta[linear.k :]).sum()

    def run() -> np.ndarray:
        minuit = Minuit(cost, fit.theta + fit.se.to_numpy())
        minuit.errordef, minuit.limits = Minuit.LIKELIHOOD, [(p.domain.lower, p.domain.upper) for p in model.parameters]
        minuit.migrad().minos(cl=0.95)
        return np.array(minuit.values)[:, None] + [(error.lower, error.upper) for error in minuit.merrors.values()]

    return run
