"""What the scripts of the lesson on uncertainty open with: data or a truth, a seed, and a model's functions."""

import pandas as pd

from mlecore.export.languages import PYTHON, Language, R
from mlecore.export.source import DATA_FILE, MOST_INLINE, Scripts, numeral, script, with_imports
from mlecore.lessons.uncertainty.examples import Example, observations
from mlecore.lessons.uncertainty.script_models import MODELS, Code

_PROFILE = "loglik(refit(value, y), y)"
_CHANCE = "# The page may draw other random numbers, so simulated figures agree only within Monte Carlo error."


def printing(python: str, r: str, rows: pd.DataFrame | None = None) -> Scripts:
    """Scripts that end by printing `figures`. Each column of any `rows` is a variable in them."""
    python, r = (
        script("" if rows is None else _data(rows, language), f"{steps.rstrip()}\nprint(figures)")
        for language, steps in ((PYTHON, python), (R, r))
    )
    return Scripts(with_imports(python), r, rows if rows is not None and rows.size > MOST_INLINE else None)


def on_its_data(example: Example, python: str, r: str) -> Scripts:
    """The steps find the estimates in `best`."""
    fit = "refit(estimate(y), y)"
    return printing(*_with_functions(example, f"best = {fit}\n{python}", f"best <- {fit}\n{r}"), observations(example))


def from_a_truth(example: Example, value: float, seed: int, python: str, r: str) -> Scripts:
    """The steps find every parameter in `truth`, where the one in focus is `value`."""
    truth = [*map(numeral, {**example.truth, example.name: value}.values())]
    python, r = (
        f"{seeded(seed, language)}\n{language.vector('truth', truth)}\n{steps}"
        for language, steps in ((PYTHON, python), (R, r))
    )
    return printing(*_with_functions(example, python, r))


def seeded(seed: int, language: Language) -> str:
    return f"{_CHANCE}\n" + language.pick(f"rng = np.random.default_rng({seed})", f"set.seed({seed})")


def predictor(example: Example, language: Language, indent: str = "") -> str:
    """For a regression, a further line that spreads x evenly."""
    if not example.x_range:
        return ""
    low, high = example.x_range
    middles = language.pick("np.arange(n) + 0.5", "1:n - 0.5")
    return f"\n{indent}" + language.assign("x", f"{low} + {high - low} * ({middles}) / n")


def _data(rows: pd.DataFrame, language: Language) -> str:
    if rows.size > MOST_INLINE:
        lines = [language.assign("data", language.pick("pd.read_csv", "read.csv") + f'("{DATA_FILE}")')]
        lines += [language.assign(name, language.column(name) + language.pick(".to_numpy()", "")) for name in rows]
    else:
        lines = [language.vector(name, map(numeral, rows[name])) for name in rows]
    return "\n".join([*lines, language.pick("n = len(y)", "n <- length(y)")])


def _with_functions(example: Example, python: str, r: str) -> Code:
    return Code(script(_functions(example, python, PYTHON), python), script(_functions(example, r, R), r))


def _functions(example: Example, steps: str, language: Language) -> str:
    """The example's functions, as many as `steps` needs."""
    model, name = MODELS[example.key], example.label.rsplit(maxsplit=1)[0]
    # Each comes before those that it calls.
    functions = {
        "profile": ("value, y", Code(_PROFILE, _PROFILE), ""),
        "exact": ("y", model.exact, ""),
        "information": (
            "theta",
            model.information,
            f"# The expected information about the {name}, with any other parameters unknown\n",
        ),
        "refit": ("value, y", model.refit, f"# Every parameter's best value when the {name} is held\n"),
        "estimate": ("y", model.estimate, ""),
        "draw": ("theta", model.draw, ""),
        "loglik": ("theta, y", model.loglik, ""),
    }
    needed: list[str] = []
    for function, (arguments, body, remark) in functions.items():
        if any(f"{function}(" in code for code in (steps, *needed)):
            *lines, result = language.pick(*body).split("\n")
            in_full = language.function(function, [arguments], result, lines)
            is_short = language is R and not lines
            needed.append(remark + (f"{function} <- function({arguments}) {result}" if is_short else in_full))
    return language.pick("\n\n", "\n").join(reversed(needed))
