"""The lines of a script that find the maximum of `nll`."""

from collections.abc import Mapping

import numpy as np

from mlecore.export.bearings import Bearings
from mlecore.export.languages import Language
from mlecore.export.source import bracketed, numeral, script, string
from mlecore.inference.fit import Fit

_AXES_REMARK = "# Coefficients move along these, so that predictors such as years do not make a narrow ridge."
_AXES = (
    f'{_AXES_REMARK}\ndef axes(X):\n    return linalg.inv(np.linalg.qr(X, mode="r"))',
    f"{_AXES_REMARK}\naxes <- function(X) backsolve(qr.R(qr(X, tol = 0)), diag(ncol(X)))",
)

_CURVATURE_REMARK = "# The Hessian along the steps. Taking it over two distances cancels most of its error."
_CURVATURE = (
    f"""
{_CURVATURE_REMARK}
def curvature(at, steps):
    def over(distance):
        return approx_hess(np.zeros(steps.shape[1]), lambda z: nll(at + steps @ z), distance)
    return (4 * over(10 * h) - over(20 * h)) / 3""",
    f"""
{_CURVATURE_REMARK}
curvature <- function(at, steps) {{
    over <- function(distance) optimHess(numeric(ncol(steps)), function(z) nll(at + steps %*% z),
                                         control = list(ndeps = rep(distance, ncol(steps))))
    (4 * over(10 * h) - over(20 * h)) / 3
}}""",
)

_CLIMB_REMARK = (
    "# The second round has steps shaped by the curvature. Then steps times its transpose is the covariance."
)
_CLIMB = (
    f"""
def climb(origin, steps):
    def height(z):
        return nll(origin + steps @ z)
    def slopes(z):
        return np.array([height(z + dz) - height(z - dz) for dz in h * np.eye(len(z))]) / (2 * h)
    found = optimize.minimize(height, np.zeros(steps.shape[1]), jac=slopes, tol=1e-6)
    return origin + steps @ found.x

{_CLIMB_REMARK}
for _ in range(2):
    estimates = climb(estimates, steps)
    steps = steps @ linalg.inv(linalg.cholesky(curvature(estimates, steps)))""",
    f"""
climb <- function(origin, steps) {{
    height <- function(z) nll(origin + steps %*% z)
    slopes <- function(z) apply(diag(h, length(z)), 2, function(dz) height(z + dz) - height(z - dz)) / (2 * h)
    found <- nlminb(numeric(ncol(steps)), height, slopes, control = list(rel.tol = 1e-15, sing.tol = 0))
    origin + drop(steps %*% found$par)
}}

{_CLIMB_REMARK}
for (round in 1:2) {{
    estimates <- climb(estimates, steps)
    steps <- steps %*% solve(chol(curvature(estimates, steps)))
}}""",
)

_CLOUD_REMARK = """\
# The log-likelihood has corners, on which slopes mislead and a simplex stalls. So a cloud of trial points
# follows the best of them, and takes their shape. Where the top is flat, other estimates fit equally well."""
_CLOUD = (
    f"""
{_CLOUD_REMARK}
rng, count = np.random.default_rng(1), steps.shape[1]
cloud = steps / 10
for _ in range(300 * count):
    moves = rng.normal(size=(10 + 10 * count, count))
    heights = np.array([nll(estimates + cloud @ move) for move in moves])
    best = moves[np.argsort(heights)[: min(3 + 2 * count, np.isfinite(heights).sum())]]
    if np.ptp(np.sort(heights)[:3]) < 1e-12:
        break
    estimates = estimates + cloud @ best.sum(axis=0) / max(len(best), 1)
    cloud = cloud @ np.linalg.cholesky(0.6 * np.eye(count) + 0.4 * best.T @ best / max(len(best), 1))""",
    f"""
{_CLOUD_REMARK}
set.seed(1)
count <- ncol(steps)
cloud <- steps / 10
for (round in seq_len(300 * count)) {{
    moves <- matrix(rnorm((10 + 10 * count) * count), ncol = count)
    heights <- apply(moves, 1, function(move) nll(estimates + cloud %*% move))
    best <- moves[head(order(heights), min(3 + 2 * count, sum(is.finite(heights)))), , drop = FALSE]
    if (isTRUE(sort(heights)[3] - min(heights) < 1e-12)) break
    estimates <- estimates + drop(cloud %*% colSums(best)) / max(nrow(best), 1)
    cloud <- cloud %*% t(chol(0.6 * diag(count) + 0.4 * crossprod(best) / max(nrow(best), 1)))
}}""",
)


def search(fit: Fit, found: Bearings, designs: Mapping[int, str], language: Language) -> str:
    """Lines that leave `estimates` and `loglik`, and `steps` for the standard errors."""
    smooth, is_free = fit.built_in.family.smooth, any(found.scales.values())
    return script(
        language.pick(*_AXES) * bool(designs),
        _start(fit, found, designs, language),
        language.pick(*_CURVATURE) * bool(fit.se.notna().any()),
        language.pick(*(_CLIMB if smooth else _CLOUD)) * is_free,
        language.assign("loglik", "-nll(estimates)"),
    )


def _start(fit: Fit, found: Bearings, designs: Mapping[int, str], language: Language) -> str:
    model = fit.built_in
    lines = [
        "# Start near the answer, and take steps on the scale of each parameter's uncertainty.",
        bracketed(
            language.assign("labels", language.pick("[", "c(")), map(string, model.names), language.pick("]", ")")
        ),
        language.vector("estimates", map(language.number, found.start)),
    ]
    blocks = {i: numeral(scale) + f" * axes({designs.get(i)})" * (i in designs) for i, scale in found.scales.items()}
    if language.key == "r":
        lines.append("steps <- diag(0, length(estimates))")
        for index, block in blocks.items():
            span = language.span(model.places[index])
            lines.append(f"steps[{span}, {span}] <- {block}")
    else:
        lines.append(bracketed("steps = linalg.block_diag(", blocks.values(), ")"))
    if found.still.any():
        lines.append(
            "# A step is 0 where the maximum is on the edge of what is possible, on which a search cannot settle."
        )
        lines.append(keeping(~found.still, language))
    return "\n".join([*lines, language.assign("h", f"{_difference(fit):.1g}") + "  # Slopes span this much of a step."])


def _difference(fit: Fit) -> float:
    """Large enough to show above rounding errors, and small enough to see the log-likelihood as a parabola."""
    for_height = (1e-16 * (abs(fit.loglik) + fit.n + 100)) ** 0.25 / 3
    for_estimates = 1e-12 * (fit.params.abs() / fit.se).fillna(0).max()
    return max(for_height, min(for_estimates, 0.01))


def keeping(kept: np.ndarray, language: Language) -> str:
    """A line that keeps only the steps of some parameters."""
    rows = language.positions(kept)
    return language.pick(
        f"steps = steps[:, steps[{rows}].any(axis=0)]",
        f"steps <- steps[, colSums(steps[{rows}, , drop = FALSE] != 0) > 0, drop = FALSE]",
    )
