"""What the families for counts have in common."""

from mlecore.domains import Values
from mlecore.families.base import Family, Recipe
from mlecore.families.sample import Sample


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
