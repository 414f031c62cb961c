"""What the families for counts have in common."""

from collections.abc import Callable

import numpy as np

from mlecore.domains import Values
from mlecore.families.base import Family, Recipe
from mlecore.families.sample import Sample


def count_quantile(q: Values, cdf: Callable[[Values], Values], largest: Values) -> Values:
    """The smallest count at which `cdf` reaches `q`, by doubling and then halving."""
    q, largest, _ = np.broadcast_arrays(q, largest, cdf(0.0))
    target = np.where(q < 1, q * (1 - 1e-14), 0)
    below, above = np.full(q.shape, -1.0), np.zeros(q.shape)
    while (short := (cdf(above) < target) & (above < 1e300)).any():
        below, above = np.where(short, above, below), np.where(short, 2 * above + 1, above)
    while (open_ := (below < (middle := np.floor((below + above) / 2))) & (middle < above)).any():
        reached = cdf(middle) >= target
        below, above = np.where(open_ & ~reached, middle, below), np.where(open_ & reached, middle, above)
    return np.where(q < 1, above, largest)[()]


def mean_and_rest(family: Family, sample: Sample) -> dict[str, Values]:
    """The statistics of a family in which the parameter meets the data only through their mean."""
    best, typical = family.start(sample), family.out_of(sample.average(family.trials))
    rest = sample.average(family.log_density(sample.y, *best)) - typical.log_density(sample.mean, *best)
    return {"mean": sample.mean, "rest": rest}


def glm_recipe(name: str) -> Recipe:
    """For a family that statsmodels and R's glm both know by this name."""
    python = f"""
def best(X, offset):
    return sm.GLM(y, X, sm.families.{name.title()}(), offset).fit(tol=1e-12)

fit = best(X, offset)
estimates, se, loglik = fit.params, fit.bse, fit.llf"""
    r = f"""
best <- function(formula, ...) glm(formula, {name}, ..., control = {{precise}})
height <- function(fit) c(logLik(fit))

fit <- best({{formula}}, data = data)
estimates <- coef(fit)
se <- sqrt(diag(vcov(fit)))
loglik <- height(fit)"""
    return Recipe(python, r)
