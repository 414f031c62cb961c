"""Scripts that run each language's own optimisers on one of the race's problems."""

from collections.abc import Sequence

import pandas as pd

from mlecore.export.source import DATA_FILE, MOST_INLINE, Scripts, bracketed, numeral, script, with_imports
from mlecore.families import FAMILIES
from mlecore.lessons.optimizers.problems import problem

_LINE = ("normal", {"mu": "a + b * x", "sigma": "sigma"})
#: Each problem's family, and that family's parameters in terms of the problem's own.
_MODELS = {
    "normal": ("normal", {"mu": "mu", "sigma": "sigma"}),
    "afar": ("normal", {"mu": "mu", "sigma": "sigma"}),
    "log_sigma": ("normal", {"mu": "mu", "sigma": "np.exp(log_sigma)"}),
    "gamma": ("gamma", {"shape": "shape", "rate": "(1 / scale)"}),
    "counts": ("poisson", {"lambda": "np.exp(a + b * x)"}),
    "line": _LINE,
    "ridge": _LINE,
    "centred": _LINE,
    "peaks": ("cauchy", {"location": "location", "scale": "1"}),
    "cliff": ("uniform", {"lower": "0", "upper": "upper"}),
}
_CAUTION = "# Step counts, and the ends of failed searches, depend on each program's own rules."


def search_scripts(key: str, start: Sequence[float]) -> Scripts:
    """Both leave the ends of a BFGS and a Nelder–Mead search in `bfgs` and `simplex`."""
    hill, (family, arguments) = problem(key), _MODELS[key]
    names, first = [parameter.name for parameter in hill.parameters], ", ".join(map(numeral, start))
    held = f"{numeral(problem('line').landscape.peak[2])}  # held at its estimate" * (key in ("ridge", "centred"))
    inline = len(hill.rows["y"]) <= MOST_INLINE
    if inline:
        python_data = "\n".join(bracketed(f"{c} = np.array([", map(numeral, v), "])") for c, v in hill.rows.items())
        r_data = "\n".join(bracketed(f"{c} <- c(", map(numeral, v), ")") for c, v in hill.rows.items())
    else:
        python_data = f'data = pd.read_csv("{DATA_FILE}")\nx, y = data["x"], data["y"]'
        r_data = f'data <- read.csv("{DATA_FILE}")\nx <- data$x\ny <- data$y'
    python = script(
        python_data,
        held and f"sigma = {held}",
        f"def nll(theta):\n    [{', '.join(names)}] = theta\n"
        f"    return -np.sum({FAMILIES[family].scipy.format(y='y', **arguments)})",
        f'{_CAUTION}\nbfgs = optimize.minimize(nll, [{first}], method="BFGS")\n'
        f'simplex = optimize.minimize(nll, [{first}], method="Nelder-Mead")',
        "for result in (bfgs, simplex):\n    print(result.x, -result.fun, result.nfev, result.message)",
    )
    unpacked = "".join(f"  {name} <- theta[{index + 1}]\n" for index, name in enumerate(names))
    density = FAMILIES[family].r.format(y="y", **arguments).replace("np.", "")
    r = script(
        r_data,
        held and f"sigma <- {held}",
        f"nll <- function(theta) {{\n{unpacked}  -sum({density})\n}}",
        f'{_CAUTION}\nbfgs <- try(optim(c({first}), nll, method = "BFGS"))\n'
        f'simplex <- optim(c({first}), nll, method = "Nelder-Mead")',
        "str(bfgs)\nstr(simplex)",
    )
    return Scripts(with_imports(python), r, None if inline else pd.DataFrame(dict(hill.rows)))
