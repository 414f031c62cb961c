"""Script text for the families whose fit is a formula: the Python, the R, and the figures that they define."""

_PYTHON_NORMAL = """
n, centre, spread = len({z}), {z}.mean(), {z}.std()  # Maximum likelihood divides by n, not n - 1.
estimates, se = [centre, spread], spread / np.sqrt([n, 2 * n])
intervals = [  # Exact, from the t and chi-squared distributions
    stats.t.interval(0.95, n - 1, centre, stats.sem({z})),
    spread * np.sqrt(n / stats.chi2.ppf([0.975, 0.025], n - 1)),
]"""
_R_NORMAL = """
n <- length({z})
spread <- sqrt(mean(({z} - mean({z}))^2))  # Maximum likelihood divides by n, not n - 1.
estimates <- c({centre} = mean({z}), {spread} = spread)
se <- spread / sqrt(c(n, 2 * n))
intervals <- rbind(  # Exact, from the t and chi-squared distributions
    mean({z}) + qt(c(0.025, 0.975), n - 1) * sd({z}) / sqrt(n),
    spread * sqrt(n / qchisq(c(0.975, 0.025), n - 1))
)"""

FORMULAS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "normal": (_PYTHON_NORMAL.format(z="y"), _R_NORMAL.format(z="y", centre="mu", spread="sigma"), ("se", "intervals")),
    "lognormal": (
        "logs = np.log(y)" + _PYTHON_NORMAL.format(z="logs"),
        "logs <- log(y)" + _R_NORMAL.format(z="logs", centre="meanlog", spread="sdlog"),
        ("se", "intervals"),
    ),
    "laplace": (
        """
# The log-likelihood has corners, so formulas take the place of a search.
estimates = [np.median(y), np.abs(y - np.median(y)).mean()]
se = [estimates[1] / np.sqrt(len(y))] * 2""",
        """
# The log-likelihood has corners, so formulas take the place of a search.
estimates <- c(location = median(y), scale = mean(abs(y - median(y))))
se <- estimates[["scale"]] / sqrt(length(y)) * c(1, 1)""",
        ("se",),
    ),
    "uniform": (
        """
# The narrowest limits that hold the data fit best. The intervals are exact.
estimates = [y.min(), y.max()]
reach = np.ptp(y) * (0.05 ** (-1 / (len(y) - 1)) - 1)
intervals = [[y.min() - reach, y.min()], [y.max(), y.max() + reach]]""",
        """
# The narrowest limits that hold the data fit best. The intervals are exact.
estimates <- c(lower = min(y), upper = max(y))
reach <- diff(range(y)) * (0.05^(-1 / (length(y) - 1)) - 1)
intervals <- rbind(min(y) - c(reach, 0), max(y) + c(0, reach))""",
        ("intervals",),
    ),
}
