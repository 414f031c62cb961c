"""Deriving the normal estimates, and finding them."""

from typing import Any

import numpy as np

import mlecore
from mlecore.formatting import number
from mlecore.practice.climb import Climb
from mlecore.practice.exercise import Sheet, sample
from mlecore.practice.problem import Mistake
from mlecore.practice.typed import Formula, Number
from mlecore.practice.working import (
    DROPPED,
    NORMAL_DENSITY,
    NORMAL_LOGLIK,
    PLAIN_FOR_LOG,
    normal,
    probe_samples,
    shown,
    tex,
)

sheet = Sheet(ending=["sigma_hat", "bell_peak"])

_SAMPLES = probe_samples()
_MU = np.resize([1.5, -0.5, 4.0, 2.5, -2.0], len(_SAMPLES))
_SIGMA = np.resize([0.8, 3.0, 1.5, 2.2], len(_SAMPLES))
_CASES = list(zip(_SAMPLES, _MU, _SIGMA, strict=True))
_WITH_SUM = {
    "n": np.array([len(y) for y in _SAMPLES]),
    "S": np.array([y.sum() for y in _SAMPLES]),
    "mu": _MU,
    "sigma": _SIGMA,
}


@sheet.add("normal_loglik", "Write the log-likelihood")
def normal_loglik() -> Formula:
    return Formula(
        question=r"You have `n` independent normal values. Let `Q` stand for the sum of their squared distances "
        r"from μ, $\sum_i (y_i - \mu)^2$. Write the whole log-likelihood as a formula in `n`, `sigma` and `Q`.",
        probes={"n": _WITH_SUM["n"], "sigma": _SIGMA, "Q": np.array([np.sum((y - mu) ** 2) for y, mu, _ in _CASES])},
        answer=np.array([normal(*case) for case in _CASES]),
        is_log=True,
        written="-n*log(sigma) - n/2*log(2*pi) - Q/(2*sigma^2)",
        mistakes=[
            Mistake("constant", "-n*log(sigma) - Q/(2*sigma^2)", f"The term with 2π is missing. {DROPPED}"),
            Mistake(
                "once",
                "-log(sigma) - log(2*pi)/2 - Q/(2*sigma^2)",
                "Every value brings its own factor 1 ÷ (σ√(2π)), so its log appears n times.",
            ),
            Mistake(
                "sd_for_variance",
                "-n/2*log(2*pi*sigma) - Q/(2*sigma)",
                "That has σ wherever σ² belongs.",
            ),
            Mistake(
                "half", "-n*log(sigma) - n/2*log(2*pi) - Q/sigma^2", "That divides Q by σ². The density has 2σ² there."
            ),
            Mistake("root", "-n*log(sigma) - n*log(2*pi) - Q/(2*sigma^2)", "The log of √(2π) is *half* of log 2π."),
            Mistake(
                "brackets",
                "-n*log(sigma) - n/2*log(2*pi) - Q/2*sigma^2",
                "That multiplies Q/2 by σ². To divide by all of 2σ², type `Q/(2 sigma^2)`.",
            ),
            Mistake("plain", "(2*pi*sigma^2)^(-n/2) * exp(-Q/(2*sigma^2))", PLAIN_FOR_LOG),
        ],
        hints=[
            f"Take the log of one density, {NORMAL_DENSITY}.",
            r"That is $-\log\sigma - \tfrac12\log 2\pi - (y - \mu)^2 / (2\sigma^2)$. Now add n of them.",
        ],
        solution="The first two terms are the same for every value, and the squares add up to Q:\n\n"
        r"$-n\log\sigma - \tfrac{n}{2}\log 2\pi - \dfrac{Q}{2\sigma^2}$",
    )


@sheet.add("normal_score", "Differentiate")
def normal_score() -> Formula:
    return Formula(
        question=r"You have `n` independent normal values. Let `S` stand for their sum, $\sum_i y_i$. Holding σ fixed, "
        "write the slope of the log-likelihood in μ as a formula in `n`, `S`, `mu` and `sigma`.",
        probes=_WITH_SUM,
        answer=np.array([mlecore.fit("normal", y).model.score(np.array(values))[0] for y, *values in _CASES]),
        is_score=True,
        written="(S - n*mu)/sigma^2",
        mistakes=[
            Mistake("once", "(S - mu)/sigma^2", "μ is subtracted from every value, so the sum holds n of them."),
            Mistake(
                "half",
                "(S - n*mu)/(2*sigma^2)",
                "That is half the slope. The square’s own slope brings a 2, which cancels the other.",
            ),
            Mistake("sd_for_variance", "(S - n*mu)/sigma", "The divisor is the variance, `sigma^2`."),
            Mistake("no_sigma", "S - n*mu", "That is zero at the right place, but the slope itself is divided by σ²."),
            Mistake("solved", "S/n", "That is where the slope is zero. Write the slope itself, at any μ."),
        ],
        hints=[
            f"Only the last term of the log-likelihood, {NORMAL_LOGLIK}, holds μ.",
            r"The slope of $(y_i - \mu)^2$ is $-2(y_i - \mu)$, and $\sum_i (y_i - \mu) = S - n\mu$.",
        ],
        solution=r"The slope is $-\dfrac{\sum_i -2(y_i - \mu)}{2\sigma^2} = \dfrac{S - n\mu}{\sigma^2}$",
    )


@sheet.add("normal_solve", "Solve")
def normal_solve() -> Formula:
    return Formula(
        question="You have `n` independent normal values, whose sum is `S`. "
        "Set the slope of the log-likelihood in μ to "
        "zero, and solve. Write the estimate of μ as a formula, in whichever of `n`, `S` and `sigma` it needs.",
        probes={name: _WITH_SUM[name] for name in ("n", "S", "sigma")},
        answer=np.array([mlecore.fit("normal", y).params["mu"] for y in _SAMPLES]),
        written="S/n",
        mistakes=[
            Mistake("n_minus_one", "S/(n - 1)", "n − 1 belongs to the sample variance. It does not arise here."),
            Mistake("once", "S", "μ is subtracted from every value, so the sum holds n of them."),
            Mistake("sigma", "S/(n*sigma^2)", "σ² divides the whole slope, so it goes when you set that to zero."),
            Mistake("inverted", "n/S", "That is upside down. From S = nμ, divide both sides by n."),
        ],
        hints=[r"The slope is $(S - n\mu) / \sigma^2$.", "A fraction is zero only when its top is zero."],
        solution=r"$S - n\mu = 0$ gives $\mu = S/n$, the sample mean, whatever σ is. The [[curvature]] is "
        r"$-n/\sigma^2$, which is negative, so this is a peak.",
    )


@sheet.add("sigma_hat", "Estimate σ", y=sample([44, 57, 49, 61, 39], "normal", 50, 9))
def sigma_hat(y: Any) -> Number:
    mu, sigma = mlecore.fit("normal", y).params
    n, squares = len(y), np.sum((y - mu) ** 2)
    return Number(
        question=f"You measure {shown(y)}. Under a normal [[model]], what is the [[maximum likelihood estimate]] of σ?",
        answer=sigma,
        mistakes=[
            Mistake(
                "n_minus_one",
                y.std(ddof=1),
                f"That is what dividing by n − 1 = {n - 1} gives. Maximum likelihood divides by n = {n}.",
            ),
            Mistake("variance", sigma**2, "That is the variance, σ². Take its square root."),
            Mistake(
                "sample_variance",
                y.var(ddof=1),
                "That is the sum of squares over n − 1. Divide by n, and take the root.",
            ),
            Mistake(
                "absolute",
                np.abs(y - mu).mean(),
                "That is the average distance from the mean. Average their *squares*, then take the root.",
            ),
            Mistake("mean", mu, "That is the estimate of μ. Now measure the spread about it."),
        ],
        hints=[
            f"First find the sample mean. It is {number(mu, 6)}.",
            "The estimate of σ² is the average of the squared distances from that mean.",
        ],
        solution=f"The distances from {number(mu, 6)} are {shown(np.round(y - mu, 9))}. Their squares add up to "
        f"{number(squares, 6)}, so "
        rf"the estimate of σ is $\sqrt{{{tex(squares, 6)} / {n}}} = {tex(sigma)}$",
    )


_HEIGHTS = [62, 71, 66, 58, 69, 75, 64, 67, 60, 72, 65, 68, 63, 70, 55, 66, 73, 61, 67, 64]


@sheet.add("bell_peak", "Fit the bell", y=sample(_HEIGHTS, "normal", 66, 6))
def bell_peak(y: Any) -> Climb:
    fit = mlecore.fit("normal", y)
    mu, sigma = fit.params
    within = int(np.sum(np.abs(y - mu) <= sigma))
    return Climb(
        question=f"Here are {len(y)} measurements, and the log-likelihood surface is hidden. Drag μ and σ to its top, "
        "guided by the bell and the read-out.",
        fit=fit,
        hints=[
            "Move sideways first. The best μ is the same whatever σ is.",
            f"Then move up and down. At the top, {within} of the {len(y)} values lie within σ of μ.",
        ],
        solution=f"The top is at the sample mean, μ = {number(mu)}, and the root of the average squared distance, "
        f"σ = {number(sigma)}.",
    )
