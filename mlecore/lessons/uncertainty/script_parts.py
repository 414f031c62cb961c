"""The models of the lesson on uncertainty, spelt out in base R and as calls to mlecore."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from mlecore.export.source import DATA_FILE, MOST_INLINE, Scripts, bracketed, numeral, script, with_imports
from mlecore.lessons.uncertainty.examples import Example, observations


@dataclass(frozen=True)
class InR:
    """The bodies of the functions that `functions_in_r` defines. `theta` holds every parameter, in mlecore's order."""

    log_density: str
    draw: str
    estimate: str
    refit: str
    information: str
    exact: str = ""


_NORMAL = "dnorm(y, theta[1], theta[2], log = TRUE)", "rnorm(n, theta[1], theta[2])"
_SPREAD = "sum(w * (x - weighted.mean(x, w))^2)"
_LINE = InR(
    "dnorm(y, theta[1] + theta[2] * x, theta[3], log = TRUE)",
    "rnorm(n, theta[1] + theta[2] * x, theta[3])",
    "cov(x, y) / var(x)",
    "{ left <- y - value * x; c(mean(left), value, sqrt(mean((left - mean(left))^2))) }",
    "sum((x - mean(x))^2) / theta[3]^2",
    "confint(lm(y ~ x))[2, ]",
)
IN_R = {
    "poisson": InR(
        "dpois(y, theta, log = TRUE)",
        "rpois(n, theta)",
        "mean(y)",
        "value",
        "n / theta",
        "poisson.test(sum(y), n)$conf.int",
    ),
    "binomial": InR(
        "dbinom(y, 1, theta, log = TRUE)",
        "rbinom(n, 1, theta)",
        "mean(y)",
        "value",
        "n / (theta * (1 - theta))",
        "binom.test(sum(y), n)$conf.int",
    ),
    "normal": InR(*_NORMAL, "mean(y)", "c(value, sqrt(mean((y - value)^2)))", "n / theta[2]^2", "t.test(y)$conf.int"),
    "sigma": InR(
        *_NORMAL,
        "sqrt(mean((y - mean(y))^2))",
        "c(mean(y), value)",
        "2 * n / theta[2]^2",
        "sqrt((n - 1) * var(y) / qchisq(c(0.975, 0.025), n - 1))",
    ),
    "gamma": InR(
        "dgamma(y, theta[1], rate = theta[2], log = TRUE)",
        "rgamma(n, theta[1], rate = theta[2])",
        "uniroot(function(a) log(a) - digamma(a) - log(mean(y)) + mean(log(y)),\n    c(1e-3, 1e9), tol = 1e-10)$root",
        "c(value, value / mean(y))",
        "n * (trigamma(theta[1]) - 1 / theta[1])",
    ),
    "slope": _LINE,
    "centred": _LINE,
    "logistic": InR(
        "plogis((2 * y - 1) * (theta[1] + theta[2] * x), log.p = TRUE)",
        "rbinom(n, 1, plogis(theta[1] + theta[2] * x))",
        "{\n    if (sum(diff(y) != 0) < 2) return(NA)  # x is in order, so it separates these outcomes\n"
        "    coef(suppressWarnings(glm(y ~ x, binomial, epsilon = 1e-12, maxit = 100)))[[2]]\n}",
        "c(uniroot(function(a) sum(y - plogis(a + value * x)), c(-1e3, 1e3), tol = 1e-10)$root, value)",
        f"{{ w <- dlogis(theta[1] + theta[2] * x); {_SPREAD} }}",
    ),
}


def functions_in_r(example: Example, steps: str) -> str:
    """The example's functions, as many as `steps` calls, followed by `steps`."""
    parts, name = IN_R[example.key], example.label.rsplit(maxsplit=1)[0]
    definitions = {
        "profile(": "profile <- function(value, y) loglik(refit(value, y), y)",
        "exact(": f"exact <- function(y) {parts.exact}",
        "information(": f"# The expected information about the {name}, with any other parameters unknown\n"
        f"information <- function(theta) {parts.information}",
        "refit(": f"# Every parameter's best value when the {name} is held\nrefit <- function(value, y) {parts.refit}",
        "estimate(": f"estimate <- function(y) {parts.estimate}",
        "draw(": f"draw <- function(theta) {parts.draw}",
        "loglik(": f"loglik <- function(theta, y) sum({parts.log_density})",
    }
    needed: list[str] = []
    for call, definition in definitions.items():
        if any(call in code for code in (steps, *needed)):
            needed.append(definition)
    return script("\n".join(reversed(needed)), steps)


def with_data(rows: pd.DataFrame, python: str, r: str) -> Scripts:
    """Scripts in which each column of `rows` is a variable."""
    if rows.size > MOST_INLINE:
        in_python = [f'data = pd.read_csv("{DATA_FILE}")', *(f'{name} = data["{name}"].to_numpy()' for name in rows)]
        in_r = [f'data <- read.csv("{DATA_FILE}")', *(f"{name} <- data${name}" for name in rows)]
    else:
        in_python = [bracketed(f"{name} = np.array([", map(numeral, rows[name]), "])") for name in rows]
        in_r = [bracketed(f"{name} <- c(", map(numeral, rows[name]), ")") for name in rows]
    return Scripts(
        with_mlecore("\n".join(in_python), python),
        script("\n".join([*in_r, "n <- length(y)"]), r),
        rows if rows.size > MOST_INLINE else None,
    )


def with_mlecore(*blocks: str) -> str:
    return with_imports(script("import mlecore", *blocks)).lstrip()


def on_its_data(example: Example, python: str, r: str) -> Scripts:
    """`python` finds the fit in `fit`, and `r` its estimates in `best`."""
    call = (
        f'regress("y ~ x", {{"y": y, "x": x}}, "{example.family}")'
        if example.x_range
        else f'fit("{example.family}", y)'
    )
    steps = functions_in_r(example, f"best <- refit(estimate(y), y)\n{r}")
    return with_data(observations(example), f"fit = mlecore.{call}\n{python}", steps)


def study_in_python(example: Example, value: float, samples: int, seed: int) -> str:
    """Defines `study(n)`."""
    truth = ", ".join(f'"{name}": {numeral(v)}' for name, v in _truth(example, value).items())
    lines, rows = [f"truth = {{{truth}}}\n\n", "def study(n):"], "n=n"
    if example.x_range:
        low, high = example.x_range
        lines.append(f"    x = {low} + {high - low} * (np.arange(n) + 0.5) / n")
        rows = 'formula="y ~ x", data={"x": x}'
    call = f'mlecore.simulate("{example.family}", truth, {rows}, replicates={samples}, seed={seed})'
    return "\n".join([*lines, f"    return {call}\n\n"])


def truth_in_r(example: Example, value: float, seed: int) -> str:
    return f"{seed_in_r(seed)}\n" + bracketed("truth <- c(", map(numeral, _truth(example, value).values()), ")")


def predictor_in_r(example: Example) -> str:
    low, high = example.x_range or (0, 0)
    return f"; x <- {low} + {high - low} * (1:n - 0.5) / n" if example.x_range else ""


def seed_in_r(seed: int) -> str:
    return f"set.seed({seed})  # R draws other random numbers, so simulated figures agree only within Monte Carlo error"


def _truth(example: Example, value: float) -> dict[str, Any]:
    return {**example.truth, example.name: value}
