"""Scripts for each step of the lesson on uncertainty, from first principles. Each leaves its results in `figures`."""

import pandas as pd

from mlecore.export.languages import PYTHON, R
from mlecore.export.source import Scripts, numeral
from mlecore.inference.bootstrap import REPLICATES
from mlecore.inference.simulation import RESAMPLES
from mlecore.lessons.uncertainty import comparisons, experiments
from mlecore.lessons.uncertainty.examples import Example
from mlecore.lessons.uncertainty.script_models import Code
from mlecore.lessons.uncertainty.script_parts import from_a_truth, on_its_data, predictor, printing, seeded
from mlecore.lessons.uncertainty.sections import Section


def curvature(example: Example) -> Scripts:
    python = """\
hessian = approx_hess(best, lambda theta: loglik(theta, y), 1e-4 * np.abs(best))
print(hessian)
covariance = np.linalg.inv(-hessian)
figures = np.sqrt(np.diag(covariance))"""
    r = """\
hessian <- optimHess(best, function(theta) loglik(theta, y), control = list(ndeps = 1e-4 * abs(best)))
print(hessian)
covariance <- solve(-hessian)
figures <- sqrt(diag(covariance))"""
    return on_its_data(example, python, r)


def _cut(section: Section) -> Code:
    """Defines `interval(curve)`."""
    remark = "# Where a curve falls 1.92 below the peak, on each side"
    ends = f"{numeral(section.low)}, {numeral(section.high)}"
    python = f"""
{remark}
def interval(curve):
    def excess(value):
        return 2 * (loglik(best, y) - curve(value)) - stats.chi2.ppf(0.95, 1)
    return [optimize.brentq(excess, far, estimate(y)) for far in ({ends})]
"""
    r = f"""\
{remark}
interval <- function(curve) sapply(c({ends}), function(far) uniroot(
    function(value) 2 * (loglik(best, y) - curve(value)) - qchisq(0.95, 1),
    c(far, estimate(y)), tol = 1e-10)$root)"""
    return Code(python, r)


_PROFILE_INTERVAL = Code("interval(lambda value: profile(value, y))", "interval(function(value) profile(value, y))")


def slice_and_profile(section: Section) -> Scripts:
    cut, remark = _cut(section), "# The slice leaves the other parameters at their estimates"
    python = f"""\
{cut.python}
{remark}
def sliced(value):
    theta = best.copy()
    theta[{section.index}] = value
    return loglik(theta, y)

ends = [interval(sliced), {_PROFILE_INTERVAL.python}]
figures = pd.DataFrame(ends, ["slice", "profile"], ["from", "to"])"""
    r = f"""\
{cut.r}
{remark}
slice <- function(value) loglik(replace(best, {section.index + 1}, value), y)
figures <- rbind(slice = interval(slice), profile = {_PROFILE_INTERVAL.r})"""
    return on_its_data(section.example, python, r)


_INTERVALS = {
    "profile": _PROFILE_INTERVAL,
    "wald": Code(
        "estimate(y) + stats.norm.ppf([0.025, 0.975]) / np.sqrt(information(best))",
        "estimate(y) + qnorm(c(0.025, 0.975)) / sqrt(information(best))",
    ),
    "bootstrap": Code(
        f'np.quantile([estimate(draw(best)) for _ in range({REPLICATES})], [0.025, 0.975], method="weibull")',
        f"quantile(replicate({REPLICATES}, estimate(draw(best))), c(0.025, 0.975), type = 6)",
    ),
    "exact": Code("exact(y)", "exact(y)"),
}


def intervals(section: Section) -> Scripts:
    cut, is_random = _cut(section), "bootstrap" in section.intervals
    python_seed, r_seed = (f"{seeded(1, language)}\n" * is_random for language in (PYTHON, R))
    listing = "".join(f'    "{method}": {_INTERVALS[method].python},\n' for method in section.intervals)
    python = f'{cut.python}\n{python_seed}figures = pd.DataFrame({{\n{listing}}}, ["from", "to"]).T'
    listing = ",\n".join(f"    {method} = {_INTERVALS[method].r}" for method in section.intervals)
    return on_its_data(section.example, python, f"{cut.r}\n{r_seed}figures <- rbind(\n{listing}\n)")


def tests(example: Example) -> Scripts:
    slope = "(profile(null + 1e-6, y) - profile(null - 1e-6, y)) / 2e-6"
    python = f"""\
null = {numeral(example.null)}
slope = {slope}
statistic = pd.Series({{
    "likelihood ratio": 2 * (loglik(best, y) - profile(null, y)),
    "Wald": (estimate(y) - null) ** 2 * information(best),
    "score": slope ** 2 / information(refit(null, y)),
}})
figures = pd.DataFrame({{"statistic": statistic, "p": stats.chi2.sf(statistic, 1)}})"""
    r = f"""\
null <- {numeral(example.null)}
slope <- {slope}
statistic <- c(
    likelihood_ratio = 2 * (loglik(best, y) - profile(null, y)),
    wald = (estimate(y) - null)^2 * information(best),
    score = slope^2 / information(refit(null, y))
)
figures <- cbind(statistic, p = pchisq(statistic, 1, lower.tail = FALSE))"""
    return on_its_data(example, python, r)


def sampling(example: Example, truth: float, samples: int, seed: int) -> Scripts:
    python = f"""\
estimates = pd.DataFrame()
for n in {experiments.SIZES}:{predictor(example, PYTHON, "    ")}
    estimates[n] = [estimate(draw(truth)) for _ in range({samples})]
    print("n =", n, "has no maximum in", estimates[n].isna().sum(), "samples")
figures = estimates.agg(["mean", "std"]).T"""
    r = f"""\
figures <- NULL
for (n in c{experiments.SIZES}) {{{predictor(example, R, "    ")}
    estimates <- replicate({samples}, estimate(draw(truth)))
    cat("n =", n, "has no maximum in", sum(is.na(estimates)), "samples\\n")
    figures <- rbind(figures, c(mean = mean(estimates, na.rm = TRUE), sd = sd(estimates, na.rm = TRUE)))
}}"""
    return from_a_truth(example, truth, seed, python, r)


def bias(n: int, samples: int, seed: int) -> Scripts:
    python = f"""\
{seeded(seed, PYTHON)}
n = {n}
samples = rng.normal(50, 10, ({samples}, n))
variances = pd.DataFrame({{"n": samples.var(axis=1), "n - 1": samples.var(axis=1, ddof=1)}})
figures = pd.DataFrame({{"variance": variances.mean(), "sd": np.sqrt(variances).mean()}})"""
    r = f"""\
{seeded(seed, R)}
n <- {n}
unbiased <- replicate({samples}, var(rnorm(n, 50, 10)))
variances <- cbind(n = unbiased * (n - 1) / n, "n - 1" = unbiased)
figures <- cbind(variance = colMeans(variances), sd = colMeans(sqrt(variances)))"""
    return printing(python, r)


_COVERS = {
    "profile": Code(
        "2 * (loglik(best, y) - profile(target, y)) <= z ** 2", "2 * (loglik(best, y) - profile(target, y)) <= z^2"
    ),
    "wald": Code(
        "abs(estimate(y) - target) <= z / np.sqrt(information(best))",
        "abs(estimate(y) - target) <= z / sqrt(information(best))",
    ),
    "bootstrap": Code("holds(bootstrap(best))", "holds(bootstrap(best))"),
    "exact": Code("holds(exact(y))", "holds(exact(y))"),
}


def coverage(example: Example, truth: float, n: int, seed: int, found: experiments.Coverages) -> Scripts:
    counts = {method: result.samples for method, result in found.methods.items()}
    beyond = "# a sample with no maximum could lie beyond either end"
    misses = "# A sample with no maximum or no interval counts as a miss"
    listing = "\n".join(f'    "{m}": coverage({k}, lambda y, best: {_COVERS[m].python}),' for m, k in counts.items())
    python = f"""\
target, n, z = truth[{example.index}], {n}, stats.norm.ppf(0.975){predictor(example, PYTHON)}

def holds(ends):
    return ends[0] <= target <= ends[1]

def bootstrap(best):
    again = np.array([estimate(draw(best)) for _ in range({RESAMPLES})])
    rank = 5 - np.sum(np.isnan(again))  {beyond}
    again = np.sort(again[~np.isnan(again)])
    return [np.nan, np.nan] if rank < 1 else [again[rank - 1], again[-rank]]

{misses}
@np.errstate(divide="ignore")  # On an edge the information is infinite
def coverage(samples, covers):
    drawn = (draw(truth) for _ in range(samples))
    return np.mean([not np.isnan(value := estimate(y)) and covers(y, refit(value, y)) for y in drawn])

figures = pd.Series({{
{listing}
}})"""
    listing = ",\n".join(f"    {m} = coverage({k}, function(y, best) {_COVERS[m].r})" for m, k in counts.items())
    r = f"""\
target <- truth[{example.index + 1}]; n <- {n}; z <- qnorm(0.975){predictor(example, R)}
holds <- function(ends) ends[1] <= target && target <= ends[2]
bootstrap <- function(best) {{
    again <- replicate({RESAMPLES}, estimate(draw(best)))
    rank <- 5 - sum(is.na(again))  {beyond}
    if (rank < 1) c(NA, NA) else c(sort(again)[rank], sort(again, decreasing = TRUE)[rank])
}}
{misses}
coverage <- function(samples, covers) mean(replicate(samples, {{
    y <- draw(truth)
    !is.na(estimate(y)) && isTRUE(covers(y, refit(estimate(y), y)))
}}))
figures <- c(
{listing}
)"""
    return from_a_truth(example, truth, seed, python, r)


def wrong_model(ratio: int, samples: int, seed: int) -> Scripts:
    mean, n = numeral(experiments.COUNTS_MEAN), experiments.COUNTS_N
    python = f"""\
{seeded(seed, PYTHON)}
ratio = {ratio}  # the variance over the mean

def draw():
    return rng.negative_binomial({mean} / (ratio - 1), 1 / ratio, {n}) if ratio > 1 else rng.poisson({mean}, {n})

# The negative binomial's, without its constant
def loglik(mu, size, y):
    p = mu / (mu + size)
    return np.sum(special.gammaln(y + size) - special.gammaln(size) + size * np.log1p(-p) + y * np.log(p))

def covers(y):
    mu = np.mean(y)
    size = np.exp(optimize.minimize_scalar(lambda s: -loglik(mu, np.exp(s), y), bounds=(-10, 15)).x)
    variance = np.array([mu, mu + mu ** 2 / size])
    return abs(mu - {mean}) <= z * np.sqrt(variance / {n})

z = stats.norm.ppf(0.975)
figures = pd.DataFrame([covers(draw()) for _ in range({samples})], columns=["Poisson", "negative binomial"]).mean()"""
    r = f"""\
{seeded(seed, R)}
ratio <- {ratio}  # the variance over the mean
figures <- rowMeans(replicate({samples}, {{
    y <- rnbinom({n}, mu = {mean}, size = {mean} / (ratio - 1))
    loglik <- function(log_size) sum(dnbinom(y, mu = mean(y), size = exp(log_size), log = TRUE))
    size <- exp(optimize(loglik, c(-10, 15), maximum = TRUE)$maximum)
    variance <- c(poisson = mean(y), negative_binomial = mean(y) + mean(y)^2 / size)
    abs(mean(y) - {mean}) <= qnorm(0.975) * sqrt(variance / {n})
}}))"""
    return printing(python, r)


def among_simulated(data: str, seed: int) -> Scripts:
    column, family = comparisons.CHECKS[data]
    is_count = family == "poisson"
    density, fitted = ("poisson.logpmf", "np.mean(y)") if is_count else ("norm.logpdf", "np.mean(y), np.std(y)")
    python = f"""\
def highest(y):
    return np.sum(stats.{density}(y, {fitted}))

{seeded(seed, PYTHON)}
simulated = np.array([highest(rng.{family}({fitted}, n)) for _ in range({comparisons.SAMPLES})])
figures = pd.Series({{"log-likelihood": highest(y), "share below it": np.mean(simulated < highest(y))}})"""
    stem, fitted = ("pois", "mean(y)") if is_count else ("norm", "mean(y), sqrt(mean((y - mean(y))^2))")
    r = f"""\
highest <- function(y) sum(d{stem}(y, {fitted}, log = TRUE))
{seeded(seed, R)}
simulated <- replicate({comparisons.SAMPLES}, highest(r{stem}(n, {fitted})))
figures <- c(loglik = highest(y), share_below_it = mean(simulated < highest(y)))"""
    return printing(python, r, pd.DataFrame({"y": comparisons.values(data, column)}))


def after_transforming(found: comparisons.Transformed) -> Scripts:
    python = """\
# Of a normal model, which has 2 parameters
def aic(y):
    return 2 * 2 - 2 * np.sum(stats.norm.logpdf(y, np.mean(y), np.std(y)))

logged = aic(np.log(y))
figures = pd.Series({"y": aic(y), "log y": logged, "restated": logged + 2 * np.sum(np.log(y))})"""
    r = """\
logged <- AIC(lm(log(y) ~ 1))
figures <- c(y = AIC(lm(y ~ 1)), log_y = logged, restated = logged + 2 * sum(log(y)))"""
    return printing(python, r, pd.DataFrame({"y": found.y}))
