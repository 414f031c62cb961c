"""The normal distribution: measurements that scatter evenly about a mean."""

import numpy as np
from scipy.special import chdtri, log_ndtr, ndtri, stdtrit

from mlecore.domains import POSITIVE, REAL, Floats, Shape, Values
from mlecore.families.base import Family, Intervals, Parameter, Point, Recipe
from mlecore.families.links import IDENTITY
from mlecore.families.sample import Sample
from mlecore.families.special import LOG_ROOT_2PI


def normal_recipe(z: str, centre: str, spread: str, python: str = "", r: str = "") -> Recipe:
    """For the values called `z`, which the lines given may define."""
    python += f"""
n, centre, spread = len({z}), {z}.mean(), {z}.std()  # Maximum likelihood divides by n, not n - 1.
estimates, se = [centre, spread], spread / np.sqrt([n, 2 * n])
intervals = [  # Exact, from the t and chi-squared distributions
    stats.t.interval(0.95, n - 1, centre, stats.sem({z})),
    spread * np.sqrt(n / stats.chi2.ppf([0.975, 0.025], n - 1)),
]"""
    r += f"""
n <- length({z})
spread <- sqrt(mean(({z} - mean({z}))^2))  # Maximum likelihood divides by n, not n - 1.
estimates <- c({centre} = mean({z}), {spread} = spread)
se <- spread / sqrt(c(n, 2 * n))
intervals <- rbind(  # Exact, from the t and chi-squared distributions
    mean({z}) + qt(c(0.025, 0.975), n - 1) * sd({z}) / sqrt(n),
    spread * sqrt(n / qchisq(c(0.975, 0.025), n - 1))
)"""
    return Recipe(python, r, ("se", "intervals"))


class Normal(Family):
    name = "normal"
    title = "Normal"
    adjective = "normal"
    parameters = (
        Parameter("mu", "μ", r"\mu", "mean", REAL, 50),
        Parameter("sigma", "σ", r"\sigma", "standard deviation", POSITIVE, 10),
    )
    latex = r"\frac{1}{\sigma\sqrt{2\pi}} \exp\!\left(-\frac{(y-\mu)^2}{2\sigma^2}\right)"
    scipy = "stats.norm.logpdf({y}, {mu}, {sigma})"
    r = "dnorm({y}, {mu}, {sigma}, log = TRUE)"
    everyday = guarded = True
    closed_form = True
    prefers_exact = True
    recipe = normal_recipe("y", "mu", "sigma")
    link = IDENTITY
    least_squares = is_gaussian = True

    def log_density(self, y: Values, mu: Values, sigma: Values) -> Values:
        return -0.5 * np.square((y - mu) / sigma) - np.log(sigma) - LOG_ROOT_2PI

    def log_cdf(self, y: Values, mu: Values, sigma: Values) -> Values:
        return log_ndtr((y - mu) / sigma)

    def log_survival(self, y: Values, mu: Values, sigma: Values) -> Values:
        return log_ndtr((mu - y) / sigma)

    def quantile(self, q: Values, mu: Values, sigma: Values) -> Values:
        return mu + sigma * ndtri(q)

    def sample(self, rng: np.random.Generator, size: Shape, mu: Values, sigma: Values) -> Floats:
        return rng.normal(mu, sigma, size)

    def mean(self, mu: Values, sigma: Values) -> Values:
        return mu

    def variance(self, mu: Values, sigma: Values) -> Values:
        return sigma**2

    def start(self, sample: Sample) -> Point:
        found = sample.statistics(self.statistics)
        return found["centre"] + found["rest"], found["spread"]

    def statistics(self, sample: Sample) -> dict[str, Values]:
        # The mean is kept as centre + rest, since one float may be too coarse beside a tiny spread.
        rest = sample.average(sample.y - sample.mean)
        return {"centre": sample.mean, "rest": rest, "spread": np.sqrt(np.maximum(sample.variance - rest**2, 0))}

    def mean_log_density(self, mu: Values, sigma: Values, centre: Values, rest: Values, spread: Values) -> Values:
        return Normal.log_density(self, centre - mu + rest, 0.0, sigma) - 0.5 * np.square(spread / sigma)

    def exact_intervals(self, sample: Sample, tail: Values) -> Intervals:
        mu, sigma = self.start(sample)
        reach = -stdtrit(sample.n - 1, tail) * sigma / np.sqrt(sample.n - 1)
        return [(mu - reach, mu + reach), sigma_interval(sigma, sample.n, sample.n - 1, tail)]


def sigma_interval(sigma: Values, n: float, df: float, tail: Values) -> tuple[Values, Values]:
    """The χ² interval around the maximum likelihood estimate `sigma`, whose divisor is n."""
    return sigma * np.sqrt(n / chdtri(df, tail)), sigma * np.sqrt(n / chdtri(df, 1 - tail))
