"""The pages, in the order that a learner takes them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Page:
    file: str
    title: str
    icon: str
    question: str


PAGES = {
    "home": Page(
        "app.py", "Likelihood Lab", "home", "Learn how data choose between guesses, by moving the guess yourself."
    ),
    "single_value": Page(
        "pages/1_single_value.py",
        "A single value",
        "looks_one",
        "One plot of ground holds 3 seedlings. What is usual for the field?",
    ),
    "many_observations": Page(
        "pages/2_many_observations.py",
        "Many observations",
        "stacked_bar_chart",
        "Three plots hold 3, 2 and 5 seedlings. Now what?",
    ),
    "normal_mle": Page(
        "pages/3_normal_mle.py", "Fitting a bell curve", "landscape", "Ten measurements disagree. How fast is light?"
    ),
    "linear_regression": Page(
        "pages/4_linear_regression.py",
        "Linear regression",
        "scatter_plot",
        "How far does a car take to stop?",
    ),
    "glm": Page("pages/5_glm.py", "Generalised linear models", "moving", "Does richer soil grow more seedlings?"),
    "uncertainty": Page(
        "pages/6_uncertainty.py",
        "Uncertainty",
        "straighten",
        "Another sample would give another answer. How different?",
    ),
    "optimizers": Page(
        "pages/7_optimizers.py", "Optimisers", "hiking", "How does a computer find the top, and when does it fail?"
    ),
    "practice": Page("pages/8_practice.py", "Practice", "edit_note", "Can I do it myself, and if not, why not?"),
    "your_data": Page(
        "pages/9_your_data.py", "Your data", "upload_file", "What does likelihood say about my own file?"
    ),
}
PARTS = {
    "The idea": ("single_value", "many_observations", "normal_mle", "linear_regression"),
    "Beyond the basics": ("glm", "uncertainty", "optimizers"),
    "Use it": ("practice", "your_data"),
}


def after(key: str) -> str | None:
    keys = list(PAGES)
    return keys[keys.index(key) + 1] if key != keys[-1] else None
