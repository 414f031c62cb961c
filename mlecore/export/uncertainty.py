"""The lines of a script that give standard errors and intervals, once its search has ended."""

import numpy as np

from mlecore.domains import Floats
from mlecore.export.languages import Language
from mlecore.export.search import keeping
from mlecore.inference.fit import Fit

_SCORES = (
    """
scores = np.column_stack([row_logliks({at} + h * s) - row_logliks({at} - h * s) for s in steps.T]) / (2 * h)""",
    """
slopes <- function(s) (row_logliks({at} + h * s) - row_logliks({at} - h * s)) / (2 * h)
scores <- suppressWarnings(matrix(apply(steps, 2, slopes), nrow(data)))""",
)
_ASIDE = ("aside = estimates + 10 * h * steps.sum(axis=1)", "aside <- estimates + 10 * h * rowSums(steps)")
_BY_CLUSTER = (
    """
totals = pd.DataFrame({weights}scores).groupby(cluster).sum().to_numpy()
scatter = totals.T @ totals * len(totals) / (len(totals) - 1)""",
    """
totals <- rowsum({weights}scores, cluster)
scatter <- crossprod(totals) * nrow(totals) / (nrow(totals) - 1)""",
)
_BY_ROW = ("\nscatter = scores.T @ ({weights}scores)", "\nscatter <- crossprod(scores, {weights}scores)")
_SANDWICH = "# Robust standard errors: the scatter of the rows' slopes, between two copies of the covariance."
_CORNERS = """\
# Corners have no curvature, so a location's information is the scatter of the rows' slopes, just off the top.
# A row on a corner has two slopes, so programs differ a little in these standard errors."""

_PROFILE_REMARK = """\
# A 95% profile interval ends where holding the parameter there costs 1.92 in log-likelihood.
# Each end is looked for near its reach, in standard errors from the estimate."""
_PROFILE = (
    """
def excess(z, j):
    held = estimates + z * steps @ steps[j] / se[j]
    best = climb(held, steps @ linalg.null_space(steps[[j]])) if len(se) > 1 else held
    return nll(best) + loglik - stats.chi2.ppf(0.95, 1) / 2

intervals = np.array([
    [estimates[j] + se[j] * optimize.newton(excess, z, args=(j,), x1=1.01 * z, tol=1e-4) for z in pair]
    for j, pair in enumerate(reaches.reshape(-1, 2))
])""",
    """
excess <- function(z, j) {
    held <- estimates + z * drop(steps %*% steps[j, ]) / se[j]
    others <- qr.Q(qr(steps[j, ]), complete = TRUE)[, -1, drop = FALSE]
    best <- if (length(se) > 1) climb(held, steps %*% others) else held
    nll(best) + loglik - qchisq(0.95, 1) / 2
}
ends <- mapply(function(z, j) uniroot(excess, z * c(0.95, 1.05), j = j, tol = 1e-6)$root,
               reaches, rep(seq_along(se), each = 2))
intervals <- estimates + se * matrix(ends, ncol = 2, byrow = TRUE)""",
)
_WALD = (
    "intervals = estimates[:, None] + np.outer(se, stats.norm.ppf([0.025, 0.975]))",
    "intervals <- estimates + outer(se, qnorm(c(0.025, 0.975)))",
)


def errors(fit: Fit, language: Language) -> str:
    """Lines that leave `se`."""
    lacking = fit.se.isna().to_numpy()
    if lacking.all():
        return language.pick("se = np.full(len(labels), np.nan)", "se <- rep(NaN, length(labels))")
    if not fit.built_in.family.smooth:
        lines = _information_at_corners(fit, lacking, language)
        middle = language.pick(" @ linalg.inv(information)", " %*% solve(information)")
    elif fit.is_robust:
        lines = [_SANDWICH, _scatter(fit, "estimates", language)]
        middle = language.pick(" @ scatter", " %*% scatter")
    else:
        lines, middle = [], ""
    root = language.pick(f"np.sqrt(np.diag(steps{middle} @ steps.T))", f"sqrt(diag(steps{middle} %*% t(steps)))")
    lines.append(language.assign("se", root))
    if lacking.any():
        blank = language.assign(f"se[{language.positions(lacking)}]", language.pick("np.nan", "NaN"))
        lines.append(f"{blank}  # An edge has no curvature.")
    return "\n".join(lines)


def _information_at_corners(fit: Fit, lacking: np.ndarray, language: Language) -> list[str]:
    model, information = fit.built_in, language.assign("information", "curvature(estimates, steps)")
    if model.family.limits:
        return [keeping(~lacking, language), information]
    lines = [information, _CORNERS, language.pick(*_ASIDE), _scatter(fit, "aside", language)]
    # Only the parameters that have a standard error have a step.
    before = np.append(0, np.cumsum(~lacking))
    for at in (before[located] for located in model.located):
        block = language.pick("np.ix_({0}, {0})", "{0}, {0}").format(language.positions(np.isin(range(before[-1]), at)))
        lines.append(language.assign(f"information[{block}]", f"scatter[{block}]"))
    return lines


def _scatter(fit: Fit, at: str, language: Language) -> str:
    weights = language.pick("weights[:, None] * ", "weights * ") * (fit.built_in.observations.weights is not None)
    total = language.pick(*(_BY_ROW if fit.clusters is None else _BY_CLUSTER)).format(weights=weights)
    return (language.pick(*_SCORES).format(at=at) + total).lstrip()


def intervals(fit: Fit, reaches: Floats | None, language: Language) -> str:
    """Lines that leave `intervals`, if there are any."""
    if fit.is_robust:
        return f"# 95% Wald intervals, since a profile would take the model on trust.\n{language.pick(*_WALD)}"
    if reaches is None:
        return ""
    given = language.vector("reaches", (f"{reach:.3g}" for reach in reaches.flat))
    return f"{_PROFILE_REMARK}\n{given}{language.pick(*_PROFILE)}"
