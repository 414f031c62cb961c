"""Each exercise's answer, and its typical wrong ones, worked out without mlecore. Each takes the exercise's numbers."""

import math

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import integrate, optimize, special, stats

from tests.harness import ROOT

HUNDRED = pd.read_csv(ROOT / "data" / "normal_sample.csv")["value"].to_numpy()
FOUR, SIX = np.arange(1, 5), np.arange(1, 7)
GRID = np.linspace(0, 1, 101)
pdf, pmf = stats.norm.pdf, stats.poisson.pmf


def log_pdf(*arguments):
    return stats.norm.logpdf(*arguments).sum()


def line(x, y):
    return sm.OLS(y, sm.add_constant(x)).fit()


def counts(x, y):
    return sm.GLM(y, sm.add_constant(x), sm.families.Poisson()).fit()


def factorials(y):
    return special.factorial(y).prod()


NUMBERS = {
    "one_count": lambda y, mean: pmf(y, mean),
    "one_value": lambda y, mu, sigma: pdf(y, mu, sigma),
    "rival": lambda y, mu_b, sigma_b, **_: pdf(y, mu_b, sigma_b),
    "ratio": lambda y, mu, sigma, mu_b, sigma_b: pdf(y, mu, sigma) / pdf(y, mu_b, sigma_b),
    "three_counts": lambda y, mean: pmf(y, mean).prod(),
    "three_values": lambda y, mu, sigma, **_: pdf(y, mu, sigma).prod(),
    "three_logs": lambda y, mu, sigma: log_pdf(y, mu, sigma),
    "trays": lambda y, p: stats.binom.pmf(y, 10, p).prod(),
    "trays_grid": lambda y: GRID[stats.binom.pmf(y[:, None], 10, GRID).prod(axis=0).argmax()],
    "hundred": lambda mu, sigma: pdf(HUNDRED, mu, sigma).prod(),
    "hundred_rival": lambda mu_b, sigma_b, **_: log_pdf(HUNDRED, mu_b, sigma_b),
    "sigma_hat": lambda y: stats.norm.fit(y)[1],
    "line_loglik": lambda y, alpha, sigma: log_pdf(y, alpha + 3 * FOUR, sigma),
    "line_sigma": lambda y: line(SIX, y).resid.std(),
    "expected_count": lambda alpha, beta, x: math.exp(alpha + beta * x),
    "rate_ratio": lambda beta, change: math.exp(beta) ** change,
    "logistic": lambda alpha, beta, x: stats.logistic.cdf(alpha + beta * x),
    "gradient_step": lambda y, start, rate: start + rate * np.sum(y / start - 1),
    "newton_step": lambda y, start: 2 * start - start**2 / y.mean(),
    "standard_error": lambda y: math.sqrt(y.mean() / len(y)),
    "wald": lambda y: stats.norm.ppf(0.025, y.mean(), math.sqrt(y.mean() / len(y))),
    "lr_test": lambda y: (lambda fit: fit.null_deviance - fit.deviance)(counts(np.arange(12), y)),
    # statsmodels does not count σ.
    "aic": lambda y, **_: line(SIX, y).aic + 2,
}

WRONG_NUMBERS = {
    ("one_count", "constant"): lambda y, mean: mean**y * math.exp(-mean),
    ("one_value", "variance_for_sd"): lambda y, mu, sigma: pdf(y, mu, sigma**2),
    ("one_value", "sd_for_variance"): lambda y, mu, sigma: pdf(y, mu, sigma**0.5),
    ("one_value", "constant"): lambda y, mu, sigma: math.exp(-((y - mu) ** 2) / (2 * sigma**2)) / sigma,
    ("one_value", "half"): lambda y, mu, sigma: math.exp(-(((y - mu) / sigma) ** 2)) / sigma / math.sqrt(math.tau),
    ("one_value", "standardised"): lambda y, mu, sigma: pdf((y - mu) / sigma),
    ("one_value", "cumulative"): lambda y, mu, sigma: stats.norm.cdf(y, mu, sigma),
    ("rival", "wrong_sigma"): lambda y, mu_b, sigma, **_: pdf(y, mu_b, sigma),
    ("rival", "wrong_mu"): lambda y, mu, sigma_b, **_: pdf(y, mu, sigma_b),
    ("ratio", "wrong_sigma"): lambda y, mu, sigma, mu_b, **_: pdf(y, mu, sigma) / pdf(y, mu_b, sigma),
    ("ratio", "standardised"): lambda y, mu, sigma, mu_b, sigma_b: pdf((y - mu) / sigma) / pdf((y - mu_b) / sigma_b),
    ("three_counts", "sum"): lambda y, mean: pmf(y, mean).sum(),
    ("three_counts", "constant"): lambda y, mean: np.prod(mean**y * math.exp(-mean)),
    ("three_values", "wrong_mu"): lambda y, mu_b, sigma, **_: pdf(y, mu_b, sigma).prod(),
    ("three_values", "sum"): lambda y, mu, sigma, **_: pdf(y, mu, sigma).sum(),
    ("three_logs", "base_ten"): lambda y, mu, sigma: np.log10(pdf(y, mu, sigma)).sum(),
    ("three_logs", "sign"): lambda y, mu, sigma: stats.norm.nnlf((mu, sigma), y),
    ("three_logs", "constant"): lambda y, mu, sigma: np.sum(-math.log(sigma) - (y - mu) ** 2 / (2 * sigma**2)),
    ("trays", "constant"): lambda y, p: np.prod(p**y * (1 - p) ** (10 - y)),
    ("trays", "pooled"): lambda y, p: stats.binom.pmf(y.sum(), 100, p),
    ("hundred_rival", "wrong_sigma"): lambda mu_b, sigma, **_: log_pdf(HUNDRED, mu_b, sigma),
    ("sigma_hat", "n_minus_one"): lambda y: stats.tstd(y),
    ("sigma_hat", "variance"): lambda y: stats.moment(y, 2),
    ("line_sigma", "n_minus_two"): lambda y: math.sqrt(line(SIX, y).scale),
    ("standard_error", "variance"): lambda y: y.mean() / len(y),
    ("aic", "forgot_sigma"): lambda y, **_: line(SIX, y).aic,
}

FORMULAS = {
    "poisson_loglik": lambda y: [
        " + ".join(f"log(λ^{k:g}*exp(-λ)/{k:g}!)" for k in y),
        f"log L = {y.sum():g}*ln(lambda) − 3*lambda − {math.log(factorials(y)):.2f}".replace(".", ","),
    ],
    "poisson_score": lambda y: [" + ".join(f"({k:g}/lambda - 1)" for k in y), f"({y.sum():g} - 3×λ) ÷ λ"],
    "normal_loglik": lambda: [
        "-n/2*log(2*pi*sigma^2) - Q/2/sigma**2",
        "-n*log(σ*sqrt(2*π)) - 0.5*Q/σ²",
        "-0.919*n - n*ln(sigma) - 0,5*Q*sigma^-2",
    ],
    "normal_score": lambda: ["n*(S/n - mu)/sigma^2", "S/σ² − n·μ/σ²", "-(n*mu - S)*sigma^(-2)"],
    "normal_solve": lambda: ["(1/n)*S", "mu = S/n", "(S/sigma^2)/(n/sigma^2)"],
    "glm_term": lambda x, y: [
        f"log(exp(α + β*{x})^{y} * exp(-exp(α + β*{x})) / {math.factorial(y)})",
        f"{y}*alpha + {x * y}*beta - e^alpha*e^({x}*beta) - lgamma({y + 1})",
    ],
}

PEAKS = {
    "one_peak": lambda y, trials: [y / trials],
    "counts_peak": lambda y: [y.mean()],
    "bell_peak": lambda y: stats.norm.fit(y),
    "line_peak": lambda y: line(np.arange(-4, 8), y).params,
    "curve_peak": lambda y: counts(np.arange(-4, 6), y).params,
}


def _two_peaks(far, share):
    y = np.array([-0.5, 0, 0.5, far - 0.25, far + 0.25])
    flow = integrate.solve_ivp(lambda _, at: [np.sum((y - at) / (1 + (y - at) ** 2))], (0, 200), [share * far])
    return "high values" if flow.y[0, -1] > far / 2 else "low values"


def _lopsided(hits):
    def beyond(p):
        return stats.binom.logpmf(hits, 20, hits / 20) - stats.binom.logpmf(hits, 20, p) - stats.chi2.ppf(0.95, 1) / 2

    lean = sum(optimize.brentq(beyond, edge, hits / 20) for edge in (1e-9, 1 - 1e-9)) / 2 - hits / 20
    return "Equally" if abs(lean) < 1e-9 else "Upwards" if lean > 0 else "Downwards"


PREDICTIONS = {
    "area": lambda y: "Less" if integrate.quad(lambda r: r * math.exp(-r * y), 0, np.inf)[0] < 1 else "More",
    "more_data": lambda times, **_: f"1/{times**0.5:g} as",
    "trays_mean": lambda y: "equal",
    "hundred_winner": lambda mu, sigma, mu_b, sigma_b: "AB"[
        int(log_pdf(HUNDRED, mu, sigma) < log_pdf(HUNDRED, mu_b, sigma_b))
    ],
    "wrong_sigma": lambda **_: "same",
    "ridge": lambda centre, **_: "Negatively" if centre > 0 else "Positively" if centre else "Not at all",
    "steeper": lambda stray, **_: "then falls" if stray else "never reaches",
    "step_size": lambda rate, **_: "one side" if rate < 0.2 else "but closes in" if rate < 0.4 else "more each time",
    "two_peaks": _two_peaks,
    "lopsided": _lopsided,
}
