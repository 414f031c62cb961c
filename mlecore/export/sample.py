"""Scripts for a sample: its log-likelihood at given values, or its fit."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlecore.errors import DataError
from mlecore.export.distribution import parts_of
from mlecore.export.source import (
    DATA_FILE,
    MOST_INLINE,
    Scripts,
    bracketed,
    limiting,
    near,
    numeral,
    script,
    string,
    variable_name,
    with_imports,
)
from mlecore.families import Family, get_family
from mlecore.inference.fit import Fit


def loglik_scripts(family: str | Family, y: ArrayLike, params: Mapping[str, float]) -> Scripts:
    """Scripts that work out the log-likelihood of `params`, and leave it in `loglik`."""
    if parts_of(given := get_family(family)):
        raise DataError(f"The {given.adjective} family has scripts only for a fit. Fit it, and export that.")
    values = [float(params[parameter.name]) for parameter in given.parameters]
    chosen, values = limiting(given, values)
    python, r, data = _data(np.atleast_1d(np.asarray(y, dtype=float)), given)
    names = _names(chosen)
    python_values = f"{', '.join(names)} = {', '.join(map(numeral, values))}"
    r_values = "\n".join(f"{name} <- {numeral(value, 'Inf')}" for name, value in zip(names, values, strict=True))
    python_sum = f"""
terms = {_density(chosen.scipy, chosen)}
loglik = terms.sum()
print("each value's probability or density:", np.exp(terms))
print("likelihood:", np.exp(loglik), " log-likelihood:", loglik)"""
    r_sum = f"""
terms <- {_density(chosen.r, chosen)}
loglik <- sum(terms)
print(head(exp(terms), 100))  # Each value's probability or density
print(c(likelihood = exp(loglik), loglik = loglik))"""
    return Scripts(with_imports(script(python, python_values, python_sum)), script(r, r_values, r_sum), data)


def is_plain(fit: Fit) -> bool:
    """Whether a fit is a complete sample, in a family that has formulas or that the simplest search suits."""
    model, family = fit.built_in, fit.built_in.family
    is_list = model.is_usual and not model.regression and model.observations.weights is None
    return is_list and not fit.is_robust and (family.everyday or family.recipe is not None)


def sample_scripts(fit: Fit) -> Scripts:
    model = fit.built_in
    family, theta = limiting(model.family, list(fit.theta))
    python, r, data = _data(model.y, model.family)
    names = _names(family)
    signature = ", ".join(names)
    python_nll = f"def nll({signature}):\n    return -{_density(family.scipy, family)}.sum()"
    r_nll = f"nll <- function({signature}) -sum({_density(family.r, family)})"
    if family is not model.family:
        python_nll, r_nll = (
            f"# The last parameter is infinite, which makes this a {family.title}.\n{code}"
            for code in (python_nll, r_nll)
        )
    if family.recipe:
        python_fit, r_fit, figures = family.recipe
        figures = figures if family is model.family else ("se",)
    elif not family.smooth or np.isnan(fit.se.iloc[: len(names)]).any():
        python_fit, r_fit, figures = *_on_edge(names, theta), ()
    else:
        python_fit, r_fit = _search(names, theta, fit.se.to_numpy())
        figures = ("se",)
        if family is model.family and (profiles := _profiles(fit, names)):
            python_fit, r_fit = script(python_fit, profiles[0]), script(r_fit, profiles[1])
            figures = ("se", "intervals")
    python_end, r_end = _report(names, figures, len(fit.theta))
    python = with_imports(script(python, python_nll, python_fit, python_end))
    return Scripts(python, script("library(bbmle)" * ("mle2" in r_fit), r, r_nll, r_fit, r_end), data)


def _names(family: Family) -> list[str]:
    return [variable_name(parameter) for parameter in family.parameters]


def _density(template: str, family: Family) -> str:
    names = dict(zip((parameter.name for parameter in family.parameters), _names(family), strict=True))
    return template.format(y="y", trials="trials", **names)


def _data(y: np.ndarray, family: Family) -> tuple[str, str, pd.DataFrame | None]:
    known = {"trials": np.asarray(family.trials)} if family.needs_trials else {}
    columns = {"y": y} | {name: value for name, value in known.items() if value.ndim}
    constants = {name: numeral(float(value)) for name, value in known.items() if not value.ndim}
    python, r = ([f"{name} {sign} {value}" for name, value in constants.items()] for sign in ("=", "<-"))
    values, times = np.unique(y, return_counts=True)
    data = None
    if len(columns) == 1 and len(y) > 50 and len(values) <= min(len(y) / 5, MOST_INLINE / 2):
        for name, numbers in (("values", values.tolist()), ("times", times.tolist())):
            python.append(bracketed(f"{name} = [", map(numeral, numbers), "]"))
            r.append(bracketed(f"{name} <- c(", map(numeral, numbers), ")"))
        python.append("y = np.repeat(values, times)")
        r.append("y <- rep(values, times)")
    elif len(y) * len(columns) <= MOST_INLINE:
        python += [bracketed(f"{name} = np.array([", map(numeral, column), "])") for name, column in columns.items()]
        r += [bracketed(f"{name} <- c(", map(numeral, column), ")") for name, column in columns.items()]
    else:
        data = pd.DataFrame(columns)
        python += [f'{name} = pd.read_csv("{DATA_FILE}")["{name}"].to_numpy()' for name in columns]
        r += [f'{name} <- read.csv("{DATA_FILE}")${name}' for name in columns]
    return "\n".join(python), "\n".join(r), data


def _on_edge(names: Sequence[str], theta: Sequence[float]) -> tuple[str, str]:
    remark = "# The maximum is on the edge of what is possible, where a search cannot settle.\n"
    named = ", ".join(f"{name} = {numeral(value)}" for name, value in zip(names, theta, strict=True))
    return f"{remark}estimates = [{', '.join(map(numeral, theta))}]", f"{remark}estimates <- c({named})"


def _search(names: Sequence[str], theta: Sequence[float], se: np.ndarray) -> tuple[str, str]:
    # A step must be small beside a parameter's distance from 0 as well, or it could leave the domain.
    sizes = [float(f"{min(s, abs(x)) if abs(x) > s / 20 else s:.1g}") for x, s in zip(theta, se, strict=False)]
    starts, steps = list(map(near, theta, sizes)), ", ".join(map(numeral, sizes))
    remark = "# Start near the answer, and take steps on the scale of each parameter's uncertainty."
    python = f"""
{remark}
start, scale = [{", ".join(starts)}], np.array([{steps}])
search = {{"method": "Nelder-Mead", "options": {{"xatol": scale.min() / 1e6, "maxiter": 5000}}}}
estimates = optimize.minimize(lambda x: nll(*x), start, **search).x
information = approx_hess(estimates, lambda x: nll(*x), scale / 1000)
se = np.sqrt(np.diag(np.linalg.inv(information)))"""
    r = f"""
{remark}
start <- list({", ".join(f"{name} = {value}" for name, value in zip(names, starts, strict=True))})
scale <- setNames(c({steps}), names(start))
search <- list(parscale = scale, reltol = 1e-15, maxit = 5000)
fit <- mle2(nll, start, control = search, hessian.opts = list(d = 0, eps = 0.02, zero.tol = Inf))
estimates <- coef(fit)
se <- sqrt(diag(chol2inv(chol(fit@details$hessian))))  # stdEr(fit) can fail when the scales differ widely."""
    return python, r


def _profiles(fit: Fit, names: Sequence[str]) -> tuple[str, str] | None:
    """Profile intervals, unless one reaches the edge of its domain, where there is no root to find."""
    brackets = []
    for parameter, value, ends in zip(fit.model.parameters, fit.theta, fit.confint().to_numpy(), strict=True):
        domain = parameter.domain
        if not domain.lower < ends[0] < ends[1] < domain.upper:
            return None
        beyond = [domain.from_free(1.2 * domain.to_free(end) - 0.2 * domain.to_free(value)) for end in ends]
        brackets.append(", ".join(near(far, abs(far - end)) for far, end in zip(beyond, ends, strict=True)))
    remark = "# A 95% profile interval ends where holding the parameter there costs 1.92 in log-likelihood."
    refit = "optimize.minimize(lambda x: nll(*np.insert(x, i, value)), np.delete(estimates, i), **search).fun"
    python = f"""
{remark}
def excess(value, i):
    held = {refit if names[1:] else "nll(value)"}
    return held - nll(*estimates) - stats.chi2.ppf(0.95, 1) / 2

brackets = [{", ".join(f"({pair})" for pair in brackets)}]
intervals = [
    [optimize.brentq(excess, estimates[i], far, args=i, xtol=scale[i] / 1e6) for far in pair]
    for i, pair in enumerate(brackets)
]"""
    refit = """mle2(nll, start, fixed = setNames(list(value), name), skip.hessian = TRUE,
                 control = list(parscale = scale[names(scale) != name], reltol = 1e-15))@min"""
    r = f"""
{remark}
excess <- function(value, name) {{
    held <- {refit if names[1:] else "nll(value)"}
    held - fit@min - qchisq(0.95, 1) / 2
}}
brackets <- list({", ".join(f"{name} = c({pair})" for name, pair in zip(names, brackets, strict=True))})
intervals <- t(sapply(names(start), function(name) sapply(brackets[[name]], function(far)
    uniroot(excess, c(estimates[[name]], far), name = name, tol = scale[[name]] / 1e6)$root)))"""
    return python, r


def _report(names: Sequence[str], figures: Sequence[str], count: int) -> tuple[str, str]:
    errors = ', "se": se' * ("se" in figures)
    ends = 'table[["95% from", "to"]] = np.array(intervals)\n' * ("intervals" in figures)
    python = f"""
loglik = -nll(*estimates)
table = pd.DataFrame({{"estimate": estimates{errors}}}, [{", ".join(map(string, names))}])
{ends}print(table)
print("log-likelihood:", loglik, " AIC:", {2 * count} - 2 * loglik)"""
    columns = ["estimates", *["se"] * ("se" in figures)]
    columns += ["`95% from` = intervals[, 1]", "to = intervals[, 2]"] * ("intervals" in figures)
    r = f"""
loglik <- -do.call(nll, as.list(estimates))
print(cbind({", ".join(columns)}))
print(c(loglik = loglik, AIC = {2 * count} - 2 * loglik))"""
    return python, r
