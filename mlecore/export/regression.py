"""Scripts for a regression, with statsmodels and with R's lm and glm."""

from mlecore.export.frames import ScriptTable
from mlecore.export.languages import PYTHON
from mlecore.export.source import Scripts, limiting, script, with_imports
from mlecore.families import Family
from mlecore.inference.fit import Fit
from mlecore.models.formula import Formula
from mlecore.models.predictors import Linear

_PRECISE = "glm.control(epsilon = 1e-12, maxit = 100)"


def regression_scripts(fit: Fit) -> Scripts:
    linear, given = fit.regression, fit.built_in.family
    formula = linear.formula
    factors = filter(None, (formula.response, *formula.factors, formula.trials, formula.offset))
    table = ScriptTable(dict.fromkeys(factors, linear), {})
    family, _ = limiting(given, list(fit.theta))
    python, r = _linear(table, formula) if family.least_squares else _generalised(table, linear, family, len(fit.theta))
    last = fit.model.names[-1]
    remark = f"# The best {last} is infinite, which makes this a {family.adjective} regression.\n" * (family != given)
    python_data, r_data = table.definitions()
    return Scripts(
        with_imports(script(python_data, remark + python)),
        script(r_data, remark + r),
        None if table.is_inline else table.frame,
    )


def _formulas(table: ScriptTable, formula: Formula, offset_on_left: bool = False) -> tuple[str, str]:
    python, r = (
        " + ".join(["0"] * (not formula.intercept) + [":".join(map(spell, term)) for term in formula.terms]) or "1"
        for spell in (table.python, table.r)
    )
    response = formula.response
    python_left, r_left = table.python(response), table.r(response)
    if trials := formula.trials:
        python_left += f" + I({table.python(trials)} - {python_left})"
        r_left = f"cbind({r_left}, {table.r(trials)} - {r_left})"
    if offset := formula.offset:
        r += f" + offset({table.r(offset)})"
        python_left = f"I({python_left} - {table.python(offset)})" if offset_on_left else python_left
    return f'"{python_left} ~ {python}"', f"{r_left} ~ {r}"


def _linear(table: ScriptTable, formula: Formula) -> tuple[str, str]:
    python_formula, r_formula = _formulas(table, formula, offset_on_left=True)
    remark = (
        "# Maximum likelihood has the same coefficients, but its sigma divides by n, not by the degrees of freedom."
    )
    python = f"""\
fit = smf.ols({python_formula}, data).fit(method="qr")
intervals = fit.conf_int()
print(fit.summary())

{remark}
sigma, loglik = np.sqrt(fit.ssr / fit.nobs), fit.llf
estimates = [*fit.params, sigma]
se = [*fit.bse * sigma / np.sqrt(fit.scale), sigma / np.sqrt(2 * fit.nobs)]
print(pd.DataFrame({{"estimate": estimates, "se": se}}, [*fit.params.index, "sigma"]))
print("log-likelihood:", loglik, " AIC:", 2 * len(estimates) - 2 * loglik)"""
    r = f"""\
fit <- lm({r_formula}, data, tol = 1e-12)
intervals <- confint(fit)
print(summary(fit))
print(intervals)

{remark}
ml_sigma <- sqrt(mean(resid(fit)^2))
estimates <- c(coef(fit), sigma = ml_sigma)
se <- c(sqrt(diag(vcov(fit))) * ml_sigma / sigma(fit), ml_sigma / sqrt(2 * nobs(fit)))
loglik <- c(logLik(fit))
print(cbind(estimates, se))
print(c(loglik = loglik, AIC = AIC(fit)))"""
    return python, r


def _generalised(table: ScriptTable, linear: Linear, family: Family, count: int) -> tuple[str, str]:
    """Each family's text defines `best(X, offset)`, the fit to any design, which the profile intervals use again."""
    python_formula, r_formula = _formulas(table, linear.formula)
    assert family.regression_recipe
    python_fit, r_fit, _ = family.regression_recipe
    shift = linear.formula.offset
    offset = table.part(shift, None, PYTHON) + ".to_numpy()" if shift else "np.zeros(len(X))"
    python_design = (
        f"design = smf.glm({python_formula}, data)\ny, X, names = design.endog, design.exog, design.exog_names"
    )
    python_design += f"\noffset = {offset}"
    profiled = linear.k > 1 and count == linear.k + len(family.others)
    report = f"{2 * count} - 2 * loglik"
    python = script(
        python_design,
        python_fit,
        f'print(pd.DataFrame({{"estimate": estimates, "se": se}}, names))\n'
        f'print("log-likelihood:", loglik, " AIC:", {report})',
        _PYTHON_PROFILE * profiled,
    )
    r = script(
        r_fit.format(formula=r_formula, precise=_PRECISE),
        f"print(cbind(estimates, se))\nprint(c(loglik = loglik, AIC = {report}))",
        _R_PROFILE * profiled,
    )
    return python, r


_PROFILE = "# A 95% profile interval ends where holding the coefficient there costs 1.92 in log-likelihood."
_PYTHON_PROFILE = f"""
{_PROFILE}
def excess(z, j):
    held = best(np.delete(X, j, axis=1), offset + (estimates[j] + z * se[j]) * X[:, j])
    return loglik - held.llf - stats.chi2.ppf(0.95, 1) / 2

intervals = [
    [estimates[j] + se[j] * optimize.newton(excess, z, args=(j,), x1=1.1 * z, tol=1e-5) for z in (-2, 2)]
    for j in range(X.shape[1])
]
print(pd.DataFrame(intervals, names[: X.shape[1]], ["95% from", "to"]))"""
_R_PROFILE = f"""
{_PROFILE}
X <- model.matrix(fit)
y <- model.response(model.frame(fit))
excess <- function(value, j) {{
    held <- value * X[, j] + if (is.null(fit$offset)) 0 else fit$offset
    loglik - height(best(y ~ 0 + X[, -j] + offset(held))) - qchisq(0.95, 1) / 2
}}
intervals <- t(sapply(setNames(seq_len(ncol(X)), colnames(X)), function(j) sapply(c(-1, 1), function(side)
    uniroot(excess, estimates[j] + side * c(0, 2.5) * se[j], j = j, tol = se[j] / 1e6,
            extendInt = if (side > 0) "upX" else "downX")$root)))
print(intervals)"""
