"""A log-likelihood that the browser cannot work out, drawn by the server with no guess to drag."""

from mlecore.charts import palette, surface, text
from mlecore.charts.canvas import Canvas
from mlecore.charts.condense import condense
from mlecore.charts.contours import draw_contours, has_regions
from mlecore.charts.figure import Figure
from mlecore.charts.landscape import Landscape
from mlecore.charts.linked import title_of
from mlecore.charts.panel import Axis
from mlecore.charts.windows import USUAL_DROP, windows
from mlecore.errors import DataError
from mlecore.formatting import listed, number

_MOST_CONTROLS = 5
_ROW_COUNTS = (28, 128, 1000, 5000)
_UNSEEN_ERROR = 0.05


def can_be_dragged(hill: Landscape) -> bool:
    return len(hill.parameters) <= _MOST_CONTROLS and hill.runs_in_browser


def still_view(name: str, hill: Landscape, regions: bool = False, drop: float = USUAL_DROP) -> Figure:
    """The curve over the only parameter, or the surface over the first two with any others at their estimates."""
    canvas, ranges = Canvas(name), windows(hill, drop)
    cheap = (hill if hill.total else condense(hill, ranges, most) for most in _ROW_COUNTS)
    if not (few := next((each for each in cheap if each.error < hill.error + _UNSEEN_ERROR), None)):
        raise DataError("This likelihood takes too long to draw over so many rows. Use a sample of them.")
    across, *rest = (Axis(title_of(p), w.low, w.high, w.log) for p, w in zip(hill.parameters, ranges, strict=True))
    canvas.readout("Log-likelihood at the maximum", text.fixed(canvas.value(hill.top)), "top")
    canvas.legend(("Maximum", palette.MAXIMUM, "diamond"))
    if rest:
        held = [f"{p.symbol} = {number(value)}" for p, value in zip(hill.parameters[2:], hill.peak[2:], strict=True)]
        where = f" at {listed(held)}" if held else ""
        panel, regions = canvas.panel(across, rest[0], f"Log-likelihood{where}"), regions and has_regions(hill)
        draw_contours(panel, few, ranges, regions, drop)
        words = "Approximate confidence regions" if regions else "Contours, bluer where higher"
        canvas.legend((words, palette.MAXIMUM, "block"))
        panel.peak_marker(*hill.peak[:2])
    else:
        values, loglik = surface.curve(few, ranges[0])
        floor = hill.top - 1.15 * drop
        panel = canvas.panel(across, Axis.around("log-likelihood", [floor, hill.top], 0.1), "Log-likelihood")
        panel.line(values, loglik.clip(floor - 1e3), palette.MAXIMUM)
        panel.peak_marker(hill.peak[0], hill.top)
    return canvas.figure("The log-likelihood over the parameters, with its maximum.")
