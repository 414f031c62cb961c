"""Scripts for a regression, with statsmodels and with R's lm and glm."""

from collections.abc import Iterator
from itertools import product

from mlecore.export.frames import ScriptTable
from mlecore.export.languages import PYTHON, R
from mlecore.export.source import Scripts, bracketed, identifiers, limiting, script, with_imports
from mlecore.families import Family
from mlecore.inference.fit import Fit
from mlecore.models.design import Design
from mlecore.models.formula import Factor
from mlecore.models.predictors import Linear

_PRECISE = "glm.control(epsilon = 1e-12, maxit = 100)"
_OWN_COLUMNS = "# R would code this formula's categories in another way, so these are the model's own columns."
_OWN_ORDER = "# patsy groups the terms in its own way, with categories first. This is the model's order."


def regression_scripts(fit: Fit) -> Scripts:
    linear, given = fit.regression, fit.built_in.family
    formula = linear.formula
    factors = filter(None, (formula.response, *formula.factors, formula.trials, formula.offset))
    table = ScriptTable(dict.fromkeys(factors, linear), {})
    family, _ = limiting(given, list(fit.theta))
    r_columns, r_terms = _terms_in_r(table, linear.design)
    formulas = _formulas(table, linear.design, r_terms, offset_on_left=family.least_squares)
    if family.least_squares:
        python, r = _linear(linear.design, *formulas)
    else:
        python, r = _generalised(table, linear, family, len(fit.theta), *formulas)
    last = fit.model.names[-1]
    remark = f"# The best {last} is infinite, which makes this a {family.adjective} regression.\n" * (family != given)
    python_data, r_data = table.definitions()
    return Scripts(
        with_imports(script(python_data, remark + python)),
        script(r_data, r_columns, remark + r),
        None if table.is_inline else table.frame,
    )


def _terms_in_r(table: ScriptTable, design: Design) -> tuple[str, list[str]]:
    """Code that adds any columns to `data`, and the terms from which R makes exactly this design."""
    if _r_codes_alike(design):
        return "", [":".join(map(table.r, term)) for term in design.formula.terms]
    columns = [column for column in design.columns if column.parts]
    names = identifiers([*table.frame, *(column.name.replace("[T.", "[") for column in columns)])
    lines, terms = [_OWN_COLUMNS], []
    for name, column in zip(names[table.frame.shape[1] :], columns, strict=True):
        match column.parts:
            case [(factor, None)]:
                terms.append(table.r(factor))
            case parts:
                # Without the 1, an indicator would stay logical, and a product of integers could overflow.
                lines.append(f"data${name} <- 1 * " + " * ".join(table.part(*part, R) for part in parts))
                terms.append(name)
    return "\n".join(lines), terms


def _order_in_python(design: Design) -> str:
    """Code that defines `order`, if patsy's columns need putting in order."""
    places = _patsy_places(design)
    return "" if places == sorted(places) else f"{_OWN_ORDER}\n{bracketed('order = [', map(str, places), ']')}"


def _patsy_places(design: Design) -> list[int]:
    """Where each of our columns stands among patsy's.

    It makes the same columns, but gathers those that have the same numeric factors, starting with those that have none.
    """
    numeric = [frozenset(factor for factor, level in column.parts if level is None) for column in design.columns]
    groups = list(dict.fromkeys([frozenset(), *numeric]))
    theirs = sorted(range(len(numeric)), key=lambda j: groups.index(numeric[j]))
    return [theirs.index(j) for j in range(len(numeric))]


def _r_codes_alike(design: Design) -> bool:
    """Whether R's model.matrix makes exactly our columns, in our order."""
    return list(_r_columns(design)) == [frozenset(column.parts) for column in design.columns if column.parts]


def _r_columns(design: Design) -> Iterator[frozenset[tuple[Factor, int | None]]]:
    """R drops a factor's first level if the rest of its term is empty or lies within an earlier term.

    Without an intercept, the first categorical factor that it meets keeps every level.
    """
    formula = design.formula
    appearance = [formula.response, *formula.factors]
    lacks_intercept = not formula.intercept
    for index, term in enumerate(formula.terms):
        choices: list[list[tuple[Factor, int | None]]] = []
        for factor in sorted(term, key=appearance.index):
            if factor not in design.levels:
                choices.append([(factor, None)])
                continue
            rest = set(term) - {factor}
            is_spanned = any(rest.issubset(earlier) for earlier in ((), *formula.terms[:index]))
            first = int(is_spanned and not lacks_intercept)
            choices.append([(factor, level) for level in range(first, len(design.levels[factor]))])
            lacks_intercept = False
        # The first factor varies fastest.
        yield from map(frozenset, product(*choices[::-1]))


def _formulas(table: ScriptTable, design: Design, r_terms: list[str], offset_on_left: bool) -> tuple[str, str]:
    formula = design.formula
    python_terms = [":".join(map(table.python, term)) for term in formula.terms]
    python, r = (" + ".join(["0"] * (not formula.intercept) + terms) or "1" for terms in (python_terms, r_terms))
    response = formula.response
    python_left, r_left = table.python(response), table.r(response)
    if trials := formula.trials:
        python_left += f" + I({table.python(trials)} - {python_left})"
        r_left = f"cbind({r_left}, {table.r(trials)} - {r_left})"
    if offset := formula.offset:
        r += f" + offset({table.r(offset)})"
        python_left = f"I({python_left} - {table.python(offset)})" if offset_on_left else python_left
    return f'"{python_left} ~ {python}"', f"{r_left} ~ {r}"


def _linear(design: Design, python_formula: str, r_formula: str) -> tuple[str, str]:
    model = f"fit = smf.ols({python_formula}, data)"
    if order := _order_in_python(design):
        model = f'y, X = patsy.dmatrices({python_formula}, data, return_type="dataframe")\n{order}\n'
        model += "fit = sm.OLS(y, X.iloc[:, order])"
    remark = (
        "# Maximum likelihood has the same coefficients, but its sigma divides by n, not by the degrees of freedom."
    )
    python = f"""\
{model}.fit(method="qr")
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


def _generalised(
    table: ScriptTable, linear: Linear, family: Family, count: int, python_formula: str, r_formula: str
) -> tuple[str, str]:
    """Each family's text defines `best(X, offset)`, the fit to any design, which the profile intervals use again."""
    assert family.regression_recipe
    python_fit, r_fit, _ = family.regression_recipe
    shift = linear.formula.offset
    offset = table.part(shift, None, PYTHON) + ".to_numpy()" if shift else "np.zeros(len(X))"
    python_design = (
        f"design = smf.glm({python_formula}, data)\ny, X, names = design.endog, design.exog, design.exog_names"
    )
    if order := _order_in_python(linear.design):
        python_design += f"\n{order}\nX, names = X[:, order], [names[j] for j in order]"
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
