"""The models of the lesson on uncertainty, worked out from first principles for its Python and R scripts."""

import re
from dataclasses import dataclass
from typing import NamedTuple


class Code(NamedTuple):
    python: str
    r: str


_NOTHING = Code("", "")


@dataclass(frozen=True)
class Model:
    """Bodies of functions, each with its result on its last line. `theta` holds every parameter, in mlecore's order."""

    loglik: Code
    draw: Code
    estimate: Code
    refit: Code
    information: Code
    exact: Code = _NOTHING


_INTO_R = {
    r"np\.array\(\[(.*)\]\)": r"c(\1)",
    r"special\.expit": "plogis",
    r"special\.polygamma\(1, ": "trigamma(",
    r"np\.|special\.": "",
    r" \*\* ": "^",
    r"(?m)^(\w+) = ": r"\1 <- ",
}


def _both(python: str) -> Code:
    """Arithmetic is written once, in Python. Only calls of each language's own library need writing twice."""
    r = re.sub(r"theta\[(\d)\]", lambda found: f"theta[{int(found[1]) + 1}]", python)
    for pattern, replacement in _INTO_R.items():
        r = re.sub(pattern, replacement, r)
    return Code(python, r)


def _normal(parameters: str) -> tuple[Code, Code]:
    python, r = _both(parameters)
    return (
        Code(f"np.sum(stats.norm.logpdf(y, {python}))", f"sum(dnorm(y, {r}, log = TRUE))"),
        Code(f"rng.normal({python}, n)", f"rnorm(n, {r})"),
    )


_MEAN, _ONLY_VALUE = _both("np.mean(y)"), _both("np.array([value])")
_LINE = Model(
    *_normal("theta[0] + theta[1] * x, theta[2]"),
    estimate=_both("np.sum((x - np.mean(x)) * y) / np.sum((x - np.mean(x)) ** 2)"),
    refit=_both(
        "left = y - value * x\nnp.array([np.mean(left), value, np.sqrt(np.mean((left - np.mean(left)) ** 2))])"
    ),
    information=_both("np.sum((x - np.mean(x)) ** 2) / theta[2] ** 2"),
    exact=Code(
        "line = stats.linregress(x, y)\nline.slope + line.stderr * stats.t.ppf([0.025, 0.975], n - 2)",
        "confint(lm(y ~ x))[2, ]",
    ),
)
_SEPARATED = "# x is in order, so it separates these outcomes"
_LOGISTIC_SLOPE = Code(
    f"""\
if np.sum(np.diff(y) != 0) < 2:  {_SEPARATED}
    return np.nan
X, theta = np.column_stack([np.ones(n), x]), np.zeros(2)
for _ in range(100):  # Newton's method
    p = special.expit(X @ theta)
    step = np.linalg.solve((X.T * p * (1 - p)) @ X, X.T @ (y - p))
    theta += step
    if abs(step[1]) < 1e-6:
        break
theta[1]""",
    f"""\
if (sum(diff(y) != 0) < 2) return(NA)  {_SEPARATED}
coef(suppressWarnings(glm(y ~ x, binomial, epsilon = 1e-12, maxit = 100)))[[2]]""",
)
_GAP = _both("gap = np.log(np.mean(y)) - np.mean(np.log(y))\n")

MODELS = {
    "poisson": Model(
        loglik=Code("np.sum(stats.poisson.logpmf(y, theta[0]))", "sum(dpois(y, theta[1], log = TRUE))"),
        draw=Code("rng.poisson(theta[0], n)", "rpois(n, theta[1])"),
        estimate=_MEAN,
        refit=_ONLY_VALUE,
        information=_both("n / theta[0]"),
        exact=Code(
            "k = np.sum(y)\nlow, high = stats.gamma.ppf([0.025, 0.975], [k, k + 1]) / n\n[low if k > 0 else 0, high]",
            "poisson.test(sum(y), n)$conf.int",
        ),
    ),
    "binomial": Model(
        loglik=Code("np.sum(stats.binom.logpmf(y, 1, theta[0]))", "sum(dbinom(y, 1, theta[1], log = TRUE))"),
        draw=Code("rng.binomial(1, theta[0], n)", "rbinom(n, 1, theta[1])"),
        estimate=_MEAN,
        refit=_ONLY_VALUE,
        information=_both("n / (theta[0] * (1 - theta[0]))"),
        exact=Code(
            "k = np.sum(y)\nlow, high = stats.beta.ppf([0.025, 0.975], [k, k + 1], [n - k + 1, n - k])\n"
            "[low if k > 0 else 0, high if k < n else 1]",
            "binom.test(sum(y), n)$conf.int",
        ),
    ),
    "normal": Model(
        *_normal("theta[0], theta[1]"),
        estimate=_MEAN,
        refit=_both("np.array([value, np.sqrt(np.mean((y - value) ** 2))])"),
        information=_both("n / theta[1] ** 2"),
        exact=Code(
            "np.mean(y) + np.std(y, ddof=1) / np.sqrt(n) * stats.t.ppf([0.025, 0.975], n - 1)", "t.test(y)$conf.int"
        ),
    ),
    "sigma": Model(
        *_normal("theta[0], theta[1]"),
        estimate=_both("np.sqrt(np.mean((y - np.mean(y)) ** 2))"),
        refit=_both("np.array([np.mean(y), value])"),
        information=_both("2 * n / theta[1] ** 2"),
        exact=Code(
            "np.sqrt((n - 1) * np.var(y, ddof=1) / stats.chi2.ppf([0.975, 0.025], n - 1))",
            "sqrt((n - 1) * var(y) / qchisq(c(0.975, 0.025), n - 1))",
        ),
    ),
    "gamma": Model(
        loglik=Code(
            "np.sum(stats.gamma.logpdf(y, theta[0], scale=1 / theta[1]))",
            "sum(dgamma(y, theta[1], rate = theta[2], log = TRUE))",
        ),
        draw=Code("rng.gamma(theta[0], 1 / theta[1], n)", "rgamma(n, theta[1], rate = theta[2])"),
        estimate=Code(
            _GAP.python + "optimize.brentq(lambda a: np.log(a) - special.digamma(a) - gap, 0.4 / gap, 1 / gap)",
            _GAP.r + "uniroot(function(a) log(a) - digamma(a) - gap, c(0.4, 1) / gap, tol = 1e-10)$root",
        ),
        refit=_both("np.array([value, value / np.mean(y)])"),
        information=_both("n * (special.polygamma(1, theta[0]) - 1 / theta[0])"),
    ),
    "slope": _LINE,
    "centred": _LINE,
    "logistic": Model(
        loglik=Code(
            "np.sum(special.log_expit((2 * y - 1) * (theta[0] + theta[1] * x)))",
            "sum(plogis((2 * y - 1) * (theta[1] + theta[2] * x), log.p = TRUE))",
        ),
        draw=Code(
            "rng.binomial(1, special.expit(theta[0] + theta[1] * x))", "rbinom(n, 1, plogis(theta[1] + theta[2] * x))"
        ),
        estimate=_LOGISTIC_SLOPE,
        refit=Code(
            "intercept = optimize.brentq(lambda a: np.sum(y - special.expit(a + value * x)), -1e3, 1e3)\n"
            "np.array([intercept, value])",
            "c(uniroot(function(a) sum(y - plogis(a + value * x)), c(-1e3, 1e3), tol = 1e-10)$root, value)",
        ),
        information=_both(
            "p = special.expit(theta[0] + theta[1] * x)\nw = p * (1 - p)\n"
            "np.sum(w * (x - np.sum(w * x) / np.sum(w)) ** 2)"
        ),
    ),
}
