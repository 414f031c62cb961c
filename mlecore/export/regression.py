"""Scripts for a regression, with statsmodels and with R's lm and glm."""

import math

from mlecore.export.frames import ScriptTable
from mlecore.export.source import Scripts, script, with_imports
from mlecore.inference.fit import Fit
from mlecore.models import RegressionModel

_PRECISE = "glm.control(epsilon = 1e-12, maxit = 100)"


def regression_scripts(fit: Fit, model: RegressionModel) -> Scripts:
    table = ScriptTable(model)
    family = "poisson" if fit.theta[-1] == math.inf else model.response.name
    python, r = _linear(table) if family == "normal" else _generalised(table, family, len(fit.theta))
    remark = "# The best size is infinite, which makes this a Poisson regression.\n" * (family != model.response.name)
    python_data, r_data = table.definitions()
    return Scripts(
        with_imports(script(python_data, remark + python)),
        script(r_data, remark + r),
        None if table.is_inline else table.frame,
    )


def _formulas(table: ScriptTable) -> tuple[str, str]:
    model = table.model
    response, (python, r) = model.design.formula.response, table.right_sides()
    python_left, r_left = table.python(response), table.r(response)
    if trials := model.trials_factor:
        python_left += f" + I({table.python(trials)} - {python_left})"
        r_left = f"cbind({r_left}, {table.r(trials)} - {r_left})"
    if offset := model.offset_factor:
        r += f" + offset({table.r(offset)})"
        python_left = f"I({python_left} - {table.python(offset)})" if model.response.name == "normal" else python_left
    return f'"{python_left} ~ {python}"', f"{r_left} ~ {r}"


def _linear(table: ScriptTable) -> tuple[str, str]:
    python_formula, r_formula = _formulas(table)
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


def _generalised(table: ScriptTable, family: str, count: int) -> tuple[str, str]:
    """Each family's text defines `best(X, offset)`, the fit to any design, which the profile intervals use again."""
    model, (python_formula, r_formula) = table.model, _formulas(table)
    python_fit, r_fit = _FITS[family]
    offset = (
        table.python(model.offset_factor, alone=True) + ".to_numpy()" if model.offset_factor else "np.zeros(len(X))"
    )
    python_design = (
        f"design = smf.glm({python_formula}, data)\ny, X, names = design.endog, design.exog, design.exog_names"
    )
    python_design += f"\noffset = {offset}"
    profiled = model.k > 1 and count - model.k == (family in _HAS_EXTRA)
    report = f"{2 * count} - 2 * loglik"
    python = script(
        python_design,
        python_fit,
        f'print(pd.DataFrame({{"estimate": estimates, "se": se}}, names))\n'
        f'print("log-likelihood:", loglik, " AIC:", {report})',
        _PYTHON_PROFILE * profiled,
    )
    r = script(
        r_fit.format(formula=r_formula, family=family, precise=_PRECISE),
        f"print(cbind(estimates, se))\nprint(c(loglik = loglik, AIC = {report}))",
        _R_PROFILE * profiled,
    )
    return python, r


_HAS_EXTRA = ("negative_binomial", "gamma")
_PYTHON_GLM = """
def best(X, offset):
    return sm.GLM(y, X, sm.families.{}(), offset).fit(tol=1e-12)

fit = best(X, offset)
estimates, se, loglik = fit.params, fit.bse, fit.llf"""
_R_GLM = """
best <- function(formula, ...) glm(formula, {family}, ..., control = {precise})
height <- function(fit) c(logLik(fit))

fit <- best({formula}, data = data)
estimates <- coef(fit)
se <- sqrt(diag(vcov(fit)))
loglik <- height(fit)"""
_FITS = {
    "poisson": (_PYTHON_GLM.format("Poisson"), _R_GLM),
    "binomial": (_PYTHON_GLM.format("Binomial"), _R_GLM),
    "negative_binomial": (
        """
def best(X, offset):
    def at(log_size):
        return sm.GLM(y, X, sm.families.NegativeBinomial(alpha=np.exp(-log_size)), offset).fit(tol=1e-10)
    return at(optimize.minimize_scalar(lambda s: -at(s).llf, bounds=(-8, 14), options={"xatol": 1e-6}).x)

fit = best(X, offset)
size, loglik = 1 / fit.family.alpha, fit.llf
names, estimates = [*names, "size"], [*fit.params, size]

# Standard errors from the observed information. statsmodels works in alpha = 1 / size.
joint = sm.NegativeBinomial(y, X, offset=offset).fit(np.append(fit.params, 1 / size), "newton", disp=False)
se = [*joint.bse[:-1], joint.bse[-1] * size**2]""",
        """
best <- function(formula, ...) MASS::glm.nb(formula, ..., control = {precise})
height <- function(fit) c(logLik(fit))

fit <- best({formula}, data = data)
estimates <- c(coef(fit), size = fit$theta)
loglik <- height(fit)

# Standard errors from the observed information. summary(fit) uses the expected, with size taken as known.
X <- model.matrix(fit)
mu <- fitted(fit)
k <- fit$theta
cross <- crossprod(X, mu * (mu - fit$y) / (mu + k)^2)
information <- rbind(cbind(crossprod(X, X * k * mu * (fit$y + k) / (mu + k)^2), cross), c(cross, fit$SE.theta^-2))
se <- sqrt(diag(chol2inv(chol(information))))""",
    ),
    "gamma": (
        """
def best(X, offset):
    model = sm.GLM(y, X, sm.families.Gamma(sm.families.links.Log()), offset)
    gap = model.fit(tol=1e-12).deviance / (2 * len(y))
    shape = optimize.brentq(lambda a: np.log(a) - special.digamma(a) - gap, 0.4 / gap, 1 / gap)
    return model.fit(tol=1e-12, scale=1 / shape)

fit = best(X, offset)
shape, loglik = 1 / fit.scale, fit.llf
names, estimates = [*names, "shape"], [*fit.params, shape]

# Standard errors from the observed information. fit.bse uses the expected.
se = np.sqrt(np.diag(np.linalg.inv(shape * X.T @ (X * (y / fit.mu)[:, None]))))
se = np.append(se, (len(y) * (special.polygamma(1, shape) - 1 / shape)) ** -0.5)""",
        """
best <- function(formula, ...) glm(formula, Gamma("log"), ..., control = {precise})
shape <- function(fit) MASS::gamma.shape(fit, it.lim = 100, eps.max = 1e-8)
height <- function(fit) with(shape(fit), sum(dgamma(fit$y, alpha, alpha / fitted(fit), log = TRUE)))

fit <- best({formula}, data = data)
estimates <- c(coef(fit), shape = shape(fit)$alpha)
loglik <- height(fit)

# Standard errors from the observed information. summary(fit) uses the expected, and another estimate of shape.
X <- model.matrix(fit)
information <- shape(fit)$alpha * crossprod(X, X * fit$y / fitted(fit))
se <- c(sqrt(diag(chol2inv(chol(information)))), shape(fit)$SE)""",
    ),
}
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
