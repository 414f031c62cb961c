"""Scripts for each step of the lesson on uncertainty. Each leaves its results in `figures` and prints them.

The Python scripts call mlecore, and give the page's figures exactly. The R scripts work from first principles.
"""

import pandas as pd

from mlecore.export.source import Scripts, numeral, script
from mlecore.inference.bootstrap import REPLICATES
from mlecore.inference.simulation import RESAMPLES
from mlecore.lessons.uncertainty import comparisons, experiments
from mlecore.lessons.uncertainty.examples import Example
from mlecore.lessons.uncertainty.script_parts import (
    functions_in_r,
    on_its_data,
    predictor_in_r,
    seed_in_r,
    study_in_python,
    truth_in_r,
    with_data,
    with_mlecore,
)
from mlecore.lessons.uncertainty.sections import Section

_PRINT = "\nprint(figures)"


def curvature(example: Example) -> Scripts:
    python = """\
hessian = fit.model.hessian(fit.theta)
print(hessian)
covariance = np.linalg.inv(-hessian)
figures = np.sqrt(np.diag(covariance))  # the same as fit.se"""
    r = """\
hessian <- optimHess(best, function(theta) loglik(theta, y), control = list(ndeps = 1e-4 * abs(best)))
print(hessian)
covariance <- solve(-hessian)
figures <- sqrt(diag(covariance))"""
    return on_its_data(example, python + _PRINT, r + _PRINT)


def _cut_in_r(section: Section) -> str:
    return f"""\
# Where a curve falls 1.92 below the peak, on each side
interval <- function(curve) sapply(c({numeral(section.low)}, {numeral(section.high)}), function(far) uniroot(
    function(value) 2 * (loglik(best, y) - curve(value, y)) - qchisq(0.95, 1),
    c(far, estimate(y)), tol = 1e-10)$root)"""


def slice_and_profile(section: Section) -> Scripts:
    index, name = section.index, section.example.name
    python = f"""\
profile = fit.confint(0.95, "profile").loc["{name}"]


# The slice leaves the other parameters at their estimates.
def past_the_cut(value):
    theta = np.where(fit.params.index == "{name}", value, fit.theta)
    return fit.loglik - fit.model.loglik(theta) - 3.841459 / 2


sliced = [optimize.brentq(past_the_cut, end, fit.params["{name}"]) for end in profile]
figures = np.array([sliced, profile])"""
    r = f"""\
slice <- function(value, y) loglik(replace(best, {index + 1}, value), y)
{_cut_in_r(section)}
figures <- rbind(slice = interval(slice), profile = interval(function(value, y) profile(value, y)))"""
    return on_its_data(section.example, python + _PRINT, r + _PRINT)


def intervals(section: Section) -> Scripts:
    example, methods = section.example, list(section.intervals)
    python = f"""\
methods = {methods}
figures = pd.DataFrame([fit.confint(0.95, method).loc["{example.name}"] for method in methods], methods)"""
    rows = {
        "profile": "interval(function(value, y) profile(value, y))",
        "wald": "estimate(y) + qnorm(c(0.025, 0.975)) / sqrt(information(best))",
        "bootstrap": f"quantile(replicate({REPLICATES}, estimate(draw(best))), c(0.025, 0.975), type = 6)",
        "exact": "exact(y)",
    }
    listing = ",\n".join(f"    {method} = {rows[method]}" for method in methods)
    r = f"{_cut_in_r(section)}\n{seed_in_r(1)}\nfigures <- rbind(\n{listing}\n)"
    return on_its_data(example, python.replace("'", '"') + _PRINT, r + _PRINT)


def tests(example: Example) -> Scripts:
    python = f"""\
null = {{"{example.name}": {numeral(example.null)}}}
tests = [test(fit, null) for test in (mlecore.profile_test, mlecore.wald_test, mlecore.score_test)]
figures = pd.DataFrame(tests, ["likelihood ratio", "Wald", "score"])[["statistic", "pvalue"]]"""
    r = f"""\
null <- {numeral(example.null)}
slope <- (profile(null + 1e-6, y) - profile(null - 1e-6, y)) / 2e-6
statistic <- c(
    likelihood_ratio = 2 * (loglik(best, y) - profile(null, y)),
    wald = (estimate(y) - null)^2 * information(best),
    score = slope^2 / information(refit(null, y))
)
figures <- cbind(statistic, p = pchisq(statistic, 1, lower.tail = FALSE))"""
    return on_its_data(example, python + _PRINT, r + _PRINT)


def sampling(example: Example, truth: float, samples: int, seed: int) -> Scripts:
    python = f"""\
{study_in_python(example, truth, samples, seed)}
estimates = pd.DataFrame({{n: study(n).estimates["{example.name}"] for n in {experiments.SIZES}}})
print("No maximum:", estimates.isna().sum().to_dict())
figures = estimates.agg(["mean", "std"]).T"""
    r = f"""\
{truth_in_r(example, truth, seed)}
figures <- NULL
for (size in c{experiments.SIZES}) {{
    n <- size{predictor_in_r(example)}
    estimates <- replicate({samples}, estimate(draw(truth)))
    cat("n =", n, "has no maximum in", sum(is.na(estimates)), "samples\\n")
    figures <- rbind(figures, c(mean = mean(estimates, na.rm = TRUE), sd = sd(estimates, na.rm = TRUE)))
}}"""
    return Scripts(with_mlecore(python + _PRINT), functions_in_r(example, r + _PRINT))


def bias(n: int, samples: int, seed: int) -> Scripts:
    python = f"""\
n, seed = {n}, {experiments.seed_for(n, seed)}
study = mlecore.simulate("normal", {{"mu": 50, "sigma": 10}}, n=n, replicates={samples}, seed=seed)
variances = pd.DataFrame({{"n": study.estimates["sigma"] ** 2, "n - 1": study.samples().var(axis=1, ddof=1)}})
figures = pd.DataFrame({{"variance": variances.mean(), "sd": np.sqrt(variances).mean()}})"""
    r = f"""\
{seed_in_r(seed)}
n <- {n}
unbiased <- replicate({samples}, var(rnorm(n, 50, 10)))
variances <- cbind(n = unbiased * (n - 1) / n, "n - 1" = unbiased)
figures <- cbind(variance = colMeans(variances), sd = colMeans(sqrt(variances)))"""
    return Scripts(with_mlecore(python + _PRINT), script(r + _PRINT))


def coverage(example: Example, truth: float, n: int, seed: int, found: experiments.Coverages) -> Scripts:
    counts = {method: result.samples for method, result in found.methods.items()}
    python = f"""\
{study_in_python(example, truth, counts["profile"], seed)}
samples, used = study({n}), {str(counts).replace("'", '"')}
print(samples.counts)
figures = pd.Series({{m: samples.coverage("{example.name}", 0.95, m, first=used[m]).share for m in used}})"""
    checks = {
        "profile": "2 * (loglik(best, y) - profile(target, y)) <= qchisq(0.95, 1)",
        "wald": "abs(estimate(y) - target) <= qnorm(0.975) / sqrt(information(best))",
        "bootstrap": "holds(bootstrap(best))",
        "exact": "holds(exact(y))",
    }
    listing = ",\n".join(f"    {m} = coverage({count}, function(y, best) {checks[m]})" for m, count in counts.items())
    r = f"""\
{truth_in_r(example, truth, seed)}
target <- truth[{example.index + 1}]; n <- {n}{predictor_in_r(example)}
holds <- function(ends) ends[1] <= target && target <= ends[2]
bootstrap <- function(best) {{
    again <- replicate({RESAMPLES}, estimate(draw(best)))
    rank <- 5 - sum(is.na(again))  # a sample with no maximum could lie beyond either end
    if (rank < 1) c(NA, NA) else c(sort(again)[rank], sort(again, decreasing = TRUE)[rank])
}}
# A sample with no maximum or no interval counts as a miss
coverage <- function(samples, covers) mean(replicate(samples, {{
    y <- draw(truth)
    !is.na(estimate(y)) && isTRUE(covers(y, refit(estimate(y), y)))
}}))
figures <- c(
{listing}
)"""
    return Scripts(with_mlecore(python + _PRINT), functions_in_r(example, r + _PRINT))


def wrong_model(ratio: int, samples: int, seed: int) -> Scripts:
    mean, n = numeral(experiments.COUNTS_MEAN), experiments.COUNTS_N
    python = f"""\
ratio = {ratio}  # the variance over the mean
truth, figures = {{"mu": {mean}, "size": {mean} / (ratio - 1)}}, []
for family, name in (("poisson", "lambda"), ("negative_binomial", "mu")):
    study = mlecore.simulate("negative_binomial", truth, n={n}, fit_as=family, replicates={samples}, seed={seed})
    figures.append(study.coverage(name, 0.95, "wald", truth={mean}).share)"""
    r = f"""\
{seed_in_r(seed)}
ratio <- {ratio}  # the variance over the mean
figures <- rowMeans(replicate({samples}, {{
    y <- rnbinom({n}, mu = {mean}, size = {mean} / (ratio - 1))
    loglik <- function(log_size) sum(dnbinom(y, mu = mean(y), size = exp(log_size), log = TRUE))
    size <- exp(optimize(loglik, c(-10, 15), maximum = TRUE)$maximum)
    variance <- c(poisson = mean(y), negative_binomial = mean(y) + mean(y)^2 / size)
    abs(mean(y) - {mean}) <= qnorm(0.975) * sqrt(variance / {n})
}}))"""
    return Scripts(with_mlecore(python + _PRINT), script(r + _PRINT))


def among_simulated(data: str, seed: int) -> Scripts:
    column, family = comparisons.CHECKS[data]
    python = f"""\
fit = mlecore.fit("{family}", y)
simulated = mlecore.simulate(fit, replicates={comparisons.SAMPLES}, seed={seed}).loglik
figures = pd.Series({{"log-likelihood": fit.loglik, "share below it": np.mean(simulated < fit.loglik)}})"""
    stem, fitted = ("pois", "mean(y)") if family == "poisson" else ("norm", "mean(y), sqrt(mean((y - mean(y))^2))")
    r = f"""\
{seed_in_r(seed)}
highest <- function(y) sum(d{stem}(y, {fitted}, log = TRUE))
simulated <- replicate({comparisons.SAMPLES}, highest(r{stem}(n, {fitted})))
figures <- c(loglik = highest(y), share_below_it = mean(simulated < highest(y)))"""
    rows = pd.DataFrame({"y": comparisons.values(data, column)})
    return with_data(rows, python + _PRINT, r + _PRINT)


def after_transforming(found: comparisons.Transformed) -> Scripts:
    python = """\
plain, logged = mlecore.fit("normal", y).aic, mlecore.fit("normal", np.log(y)).aic
restated = logged + 2 * np.log(y).sum()  # the same as mlecore.fit("lognormal", y).aic
figures = pd.Series({"y": plain, "log y": logged, "restated": restated})"""
    r = """\
logged <- AIC(lm(log(y) ~ 1))
figures <- c(y = AIC(lm(y ~ 1)), log_y = logged, restated = logged + 2 * sum(log(y)))"""
    return with_data(pd.DataFrame({"y": found.y}), python + _PRINT, r + _PRINT)
