"""Textbook log-densities in numpy, as a user of a general optimiser would write them."""

from collections.abc import Callable

import numpy as np
from scipy.special import betaln, gammaln, log_expit, xlog1py, xlogy

Densities = dict[str, Callable[..., np.ndarray]]

PLAIN: Densities = {
    "normal": lambda y, mu, sigma: -0.5 * np.square((y - mu) / sigma) - np.log(sigma * np.sqrt(2 * np.pi)),
    "negative_binomial": lambda y, mu, k: (
        xlogy(y, mu / (k + mu)) - k * np.log1p(mu / k) - betaln(k, y + 1) - np.log(y + k)
    ),
    "gamma": lambda y, shape, rate: np.log(rate) + xlogy(shape - 1, rate * y) - rate * y - gammaln(shape),
    "weibull": lambda y, k, scale: np.log(k / scale) + (k - 1) * (log := np.log(y / scale)) - np.exp(k * log),
    "beta": lambda y, a, b: xlogy(a - 1, y) + xlog1py(b - 1, -y) - betaln(a, b),
    "student_t": lambda y, mu, sigma, df: (
        -(df + 1) / 2 * np.log1p(np.square((y - mu) / sigma) / df) - np.log(sigma * np.sqrt(df)) - betaln(0.5, df / 2)
    ),
    "cauchy": lambda y, mu, scale: -np.log1p(np.square((y - mu) / scale)) - np.log(np.pi * scale),
    "logistic": lambda y, mu, scale: (fall := -np.abs(y - mu) / scale) - 2 * np.log1p(np.exp(fall)) - np.log(scale),
}
IN_ETA: Densities = {
    "normal": PLAIN["normal"],
    "poisson": lambda y, eta: y * eta - np.exp(eta) - gammaln(y + 1),
    "binomial": lambda y, eta: log_expit((2 * y - 1) * eta),
    "negative_binomial": lambda y, eta, k: PLAIN["negative_binomial"](y, np.exp(eta), k),
    "gamma": lambda y, eta, shape: PLAIN["gamma"](y, shape, shape * np.exp(-eta)),
}
