"""The pages, in the order that a learner takes them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    file: str
    title: str
    icon: str
    question: str


PAGES = {
    "home": Page("app.py", "Likelihood Lab", "home", "Learn likelihood by moving it, then use it on your own data."),
    "single_value": Page(
        "pages/1_single_value.py", "A single value", "looks_one", "What can one observation say about a parameter?"
    ),
    "many_observations": Page(
        "pages/2_many_observations.py",
        "Many observations",
        "stacked_bar_chart",
        "How does evidence add up, and where is its peak?",
    ),
    "normal_mle": Page(
        "pages/3_normal_mle.py", "Normal MLE", "landscape", "Which normal distribution fits these data best?"
    ),
    "linear_regression": Page(
        "pages/4_linear_regression.py",
        "Linear regression",
        "scatter_plot",
        "Which line makes the data least surprising?",
    ),
    "glm": Page(
        "pages/5_glm.py", "Generalised linear models", "moving", "How do you fit a curve to counts, or to yes and no?"
    ),
    "optimizers": Page(
        "pages/6_optimizers.py", "Optimisers", "hiking", "How does a computer find the top, and when does it fail?"
    ),
    "uncertainty": Page("pages/7_uncertainty.py", "Uncertainty", "straighten", "How sure can I be of an estimate?"),
    "practice": Page("pages/8_practice.py", "Practice", "edit_note", "Can I do it myself, and if not, why not?"),
    "your_data": Page(
        "pages/9_your_data.py", "Your data", "upload_file", "What does likelihood say about my own file?"
    ),
}


def after(key: str) -> str | None:
    keys = list(PAGES)
    return keys[keys.index(key) + 1] if key != keys[-1] else None
