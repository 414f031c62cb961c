"""Standard errors from a numerical Hessian, against the length of its step."""

import numpy as np

from mlecore.charts import palette, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.expression import choose, only
from mlecore.charts.figure import Figure
from mlecore.charts.panel import Axis
from mlecore.domains import Domain
from mlecore.lessons.optimizers.paths import CROSS
from mlecore.lessons.optimizers.step_sizes import PER_DECADE, StepSizes

_NAMES = ("intercept α", "slope β", "σ")


def step_size_view(sizes: StepSizes, first: int) -> Figure:
    """Begins at the step numbered `first`."""
    canvas, steps = Canvas("difference"), sizes.steps
    across = Axis("step h", steps[0], steps[-1], log=True)
    h = canvas.control("step h", float(f"{steps[first]:.2g}"), across, Domain(steps[0], steps[-1], True, True))
    nearest = np.rint(PER_DECADE * np.log10(h / canvas.value(steps[0])))
    index, errors = np.arange(len(steps)), np.clip(sizes.errors, 1e-9, 5)
    computed = ~np.isnan(errors)

    row, step, error, *found = canvas.table(
        row=index,
        step=steps,
        error=np.where(computed, errors, 5),
        **{f"se{i}": se for i, se in enumerate(np.nan_to_num(sizes.by_differences).T)},
    )
    step, error, *found = only(row == nearest, step, error, *found)
    canvas.readout("Nearest step computed", text.number(step, 2), "step")
    for name, se, exact in zip(_NAMES, found, sizes.exact, strict=True):
        label = text.join(f"SE of {name} (exactly ", text.number(canvas.value(exact), 3), ")")
        canvas.readout(label, choose(se > 0, text.number(se, 3), "none"), f"se {name.split()[0].replace('σ', 'sigma')}")

    panel = canvas.panel(across, Axis("relative error", 1e-9, 10, log=True), "The worst standard error: drag along it")
    panel.line(steps[computed], errors[computed], palette.DATA, strokeWidth=2)
    panel.dots(steps[~computed], 5, palette.INK, **CROSS)
    panel.text(2e-8, 1e-5, "too short: rounding", align="left")
    panel.text(0.7, 1e-8, "too long: not a quadratic", align="right")
    panel.vertical(h, palette.GUESS, strokeDash=palette.DOTTED)
    panel.guess_marker(step, error)
    panel.drag(h)

    bars = canvas.panel(Axis("computed ÷ exact", 0, 2), Axis(None, -0.6, 2.7), "Each standard error at this step", 1)
    for place, name, se, exact in zip((2, 1, 0), _NAMES, found, sizes.exact, strict=True):
        ratio = se / canvas.value(exact)
        bars.rectangles(0, place - 0.22, ratio, place + 0.22, palette.GUESS, opacity=0.75)
        bars.text(0, place + 0.38, text.join(name, choose(se > 0, "", ": none")), align="left", dx=3)
    bars.vertical(1, palette.TRUTH, strokeDash=palette.DASHED, strokeWidth=2)
    canvas.legend(("At your step", palette.GUESS, "dot"), ("Exact, by algebra", palette.TRUTH, "dashed"))
    return canvas.figure("The error in numerical standard errors against the step of the differences.")
