"""Scripts that run each language's own optimisers on one of the race's problems."""

from collections.abc import Sequence

import pandas as pd

from mlecore.export.source import DATA_FILE, MOST_INLINE, Scripts, bracketed, numeral, script, with_imports
from mlecore.families import FAMILIES
from mlecore.lessons.optimizers.problems import problem

_CAUTION = "# Step counts, and the ends of failed searches, depend on each program's own rules."


def search_scripts(key: str, start: Sequence[float]) -> Scripts:
    """Both leave the ends of a BFGS and a Nelder–Mead search in `bfgs` and `simplex`."""
    hill = problem(key)
    family = FAMILIES[hill.family]
    arguments = {parameter.name: text for parameter, text in zip(family.parameters, hill.arguments, strict=True)}
    names, first = [parameter.name for parameter in hill.parameters], ", ".join(map(numeral, start))
    held = {name: f"{numeral(value)}  # held at its estimate" for name, value in hill.held.items()}
    inline = len(hill.rows["y"]) <= MOST_INLINE
    if inline:
        python_data = "\n".join(bracketed(f"{c} = np.array([", map(numeral, v), "])") for c, v in hill.rows.items())
        r_data = "\n".join(bracketed(f"{c} <- c(", map(numeral, v), ")") for c, v in hill.rows.items())
    else:
        python_data = f'data = pd.read_csv("{DATA_FILE}")\nx, y = data["x"], data["y"]'
        r_data = f'data <- read.csv("{DATA_FILE}")\nx <- data$x\ny <- data$y'
    python = script(
        python_data,
        *(f"{name} = {value}" for name, value in held.items()),
        f"def nll(theta):\n    [{', '.join(names)}] = theta\n"
        f"    return -np.sum({family.scipy.format(y='y', **arguments)})",
        f'{_CAUTION}\nbfgs = optimize.minimize(nll, [{first}], method="BFGS")\n'
        f'simplex = optimize.minimize(nll, [{first}], method="Nelder-Mead")',
        "for result in (bfgs, simplex):\n    print(result.x, -result.fun, result.nfev, result.message)",
    )
    unpacked = "".join(f"  {name} <- theta[{index + 1}]\n" for index, name in enumerate(names))
    density = family.r.format(y="y", **arguments).replace("np.", "")
    r = script(
        r_data,
        *(f"{name} <- {value}" for name, value in held.items()),
        f"nll <- function(theta) {{\n{unpacked}  -sum({density})\n}}",
        f'{_CAUTION}\nbfgs <- try(optim(c({first}), nll, method = "BFGS"))\n'
        f'simplex <- optim(c({first}), nll, method = "Nelder-Mead")',
        "str(bfgs)\nstr(simplex)",
    )
    return Scripts(with_imports(python), r, None if inline else pd.DataFrame(dict(hill.rows)))
