"""What learners ask, a short answer, and the prepared view that shows it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    text: str
    answer: str
    page: str
    view: dict[str, str]
    """The parameters of the page's link."""


QUESTIONS = {
    "What a likelihood is": [
        Question(
            "How does likelihood differ from probability?",
            "They come from one formula, read in two directions. Probability fixes the parameter and varies the data; "
            "likelihood fixes the data and varies the parameter.",
            "single_value",
            {"step": "two_views"},
        ),
        Question(
            "Why isn’t its area 1?",
            "Some outcome must happen, so the total over the data is 1. Nothing fixes the total over the parameter, "
            "because a likelihood is not the parameter’s probability.",
            "single_value",
            {"step": "slices"},
        ),
        Question(
            "Why multiply?",
            "When observations are independent, the probability of seeing them all is the product of their "
            "probabilities. Densities multiply in the same way.",
            "many_observations",
            {"step": "multiply"},
        ),
        Question(
            "Why the log, and why negative?",
            "The log turns a product too tiny for a computer into a sum, and leaves the peak where it was. The sign is "
            "flipped only because most optimisers look for a minimum.",
            "many_observations",
            {"step": "negative"},
        ),
        Question(
            "Can a log-likelihood be positive?",
            "Yes, for measurements: a density can exceed 1. For counts it cannot, because a probability cannot.",
            "single_value",
            {"step": "density", "strip": "0.2,0.2"},
        ),
        Question(
            "Is my log-likelihood good?",
            "The number alone cannot say, because it depends on the sample size and the units. Compare it with another "
            "model’s for the same data, and check the fit against the data.",
            "uncertainty",
            {"step": "good"},
        ),
        Question(
            "Where did the constant go?",
            "A term without the parameters lifts or lowers the whole curve and cannot move the peak, so books often "
            "drop it. Keep it when you compare different families, or different programs.",
            "many_observations",
            {"step": "constant"},
        ),
    ],
    "Finding the maximum": [
        Question(
            "Why does σ̂ differ from sd()?",
            "Maximum likelihood divides the sum of squares by n. R’s sd() divides it by n − 1, which makes the "
            "variance unbiased.",
            "normal_mle",
            {"step": "divisor"},
        ),
        Question(
            "Must the derivative be zero?",
            "Only at a smooth peak inside the allowed range. A maximum can also lie on an edge, a corner or a cliff.",
            "optimizers",
            {"step": "cliff", "cure": "1"},
        ),
        Question(
            "Why does the start matter?",
            "Most searches only go uphill, so they climb the hill that they start on. If there are several peaks, that "
            "may not be the highest.",
            "optimizers",
            {"step": "peaks"},
        ),
        Question(
            "Why NaN?",
            "Usually the search has tried an impossible value, such as a negative σ, whose log does not exist. It may "
            "not recover, so search on log σ instead.",
            "optimizers",
            {"step": "nan"},
        ),
        Question(
            "Does “converged” mean that it found the top?",
            "No, only that progress became slow. On a narrow ridge that can happen well short of the maximum.",
            "optimizers",
            {"step": "ridge"},
        ),
        Question(
            "Why is my logistic slope enormous?",
            "Often the predictors split the successes from the failures. Every steeper curve then fits better, and "
            "there is no maximum to find.",
            "glm",
            {"step": "separation"},
        ),
    ],
    "Regression": [
        Question(
            "Is least squares the same thing?",
            "With independent normal errors of one size, both give the same line and differ only in the divisor for σ. "
            "With other distributions they usually give different lines.",
            "linear_regression",
            {"step": "least_squares"},
        ),
        Question(
            "Must y be normal?",
            "No. The model takes y to be normal *around the line*, so look at the residuals: y as a whole can have "
            "quite another shape.",
            "linear_regression",
            {"step": "residuals"},
        ),
        Question(
            "Why do slope and intercept correlate?",
            "The line pivots about the mean of x, and the intercept is its height at x = 0. Unless those are the same "
            "place, tilting the line moves the intercept.",
            "linear_regression",
            {"step": "centre"},
        ),
        Question(
            "Is a log link a log of y?",
            "No. A log link takes the log of the mean, which exists even where a count is 0. Taking logs of y models "
            "the mean of the logs, which is lower.",
            "glm",
            {"step": "log_link"},
        ),
    ],
    "Uncertainty and comparing models": [
        Question(
            "How does a Hessian give a standard error?",
            "It measures how sharply the log-likelihood bends at the peak. Invert minus the Hessian, and the square "
            "roots of the diagonal are the standard errors.",
            "uncertainty",
            {"step": "curvature", "model": "gamma"},
        ),
        Question(
            "Why do Wald and profile intervals differ?",
            "Wald replaces the log-likelihood with a parabola, and profile follows the real curve. They differ when "
            "that curve is lopsided, as it often is with few data.",
            "uncertainty",
            {"step": "intervals"},
        ),
        Question(
            "Why refit the other parameters?",
            "They are unknown too, and can make up for a change in the one that you care about. Holding them still "
            "gives an interval that is too narrow when the estimates correlate.",
            "uncertainty",
            {"step": "profile"},
        ),
        Question(
            "Why are my Poisson standard errors so small?",
            "They assume that the variance equals the mean. If your counts vary more than that, the errors are too "
            "small, and a negative binomial can allow for it.",
            "glm",
            {"step": "overdispersion"},
        ),
        Question(
            "Can I compare AIC after transforming y?",
            "Not as it stands, because the two densities are per unit of different things. For log y, first subtract "
            "Σ log y from that model’s log-likelihood.",
            "uncertainty",
            {"step": "transform"},
        ),
    ],
}
