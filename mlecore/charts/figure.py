"""A finished chart: its spec, and the data that fill it."""

from __future__ import annotations

import json
import math
import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlecore.charts import drag, palette
from mlecore.charts.drag import Spec
from mlecore.domains import Domain

SETTINGS = "settings"
SHOWN = "shown"
"""The part that says whether a chart's answers have been revealed."""

_FONT = {"expr": "12.5 * zoom"}
_CONFIG = {
    "mark": {"tooltip": None, "aria": False},
    "view": {"stroke": None},
    "axis": {
        "aria": False,
        "grid": False,
        "domain": True,
        "domainColor": palette.DATA,
        "ticks": True,
        "tickColor": palette.DATA,
        "tickSize": 4,
        "labelColor": palette.INK,
        "labelFlush": False,
        "labelFontSize": _FONT,
        "labelOverlap": True,
        "labelPadding": 3,
        "labelSeparation": 4,
        "titleColor": palette.INK,
        "titleFontSize": _FONT,
        "titleFontWeight": 400,
        "titlePadding": 6,
    },
}


@dataclass(frozen=True)
class Start:
    """The setting that holds a control's first value, and what that value may be."""

    setting: str
    low: float
    high: float
    whole: bool
    domain: Domain | None

    def allows(self, value: float) -> bool:
        if self.whole:
            return self.low <= value <= self.high and value == round(value)
        return math.isfinite(value) if self.domain is None else bool(self.domain.contains(value))


@dataclass(frozen=True)
class Part:
    """Some of a chart's values, which are kept, restored and put in a link together, under `name`."""

    name: str
    starts: tuple[Start, ...] = ()
    in_links: bool = True
    about: str | None = ""
    """What the values depend on besides the page's choice of data. None if they do not depend even on that."""

    def accepts(self, values: Sequence[float]) -> bool:
        return len(values) == len(self.starts) and all(map(Start.allows, self.starts, values))


@dataclass(frozen=True)
class Figure:
    name: str
    description: str
    spec: Spec
    """It holds no data, so new data update a chart in place."""
    tables: dict[str, dict[str, NDArray[Any]]]
    settings: dict[str, float | str]
    parts: dict[str, Part]

    def __repr__(self) -> str:
        return f"<Figure: {self.description}>"

    def datasets(self) -> dict[str, dict[str, Any]]:
        return {SETTINGS: {name: [value] for name, value in self.settings.items()}, **self.tables}

    def with_settings(self, **settings: float | str) -> Figure:
        return replace(self, settings=self.settings | settings)

    def first_values(self, part: str) -> list[float]:
        return [float(self.settings[start.setting]) for start in self.parts[part].starts]

    def starting(self, part: str, token: str, values: Sequence[float], reported: bool) -> Figure:
        """The same figure with one part at `values`. It goes back to them whenever `token` changes."""
        moved = {start.setting: float(value) for start, value in zip(self.parts[part].starts, values, strict=True)}
        return replace(
            self, settings={**self.settings, **moved, f"token_{part}": token, f"reported_{part}": 1.0 * reported}
        )

    def _repr_mimebundle_(self, **_: Any) -> Any:
        """Draws the figure in a notebook, through Altair's current renderer."""
        import altair as alt

        rows = {
            name: [dict(zip(table, row, strict=True)) for row in zip(*map(_plain, table.values()), strict=True)]
            for name, table in self.datasets().items()
        }
        # Sliders and buttons are known by name throughout the page, so each output needs names of its own.
        spec = json.loads(re.sub(rf"\b{self.name}_(?=\d|button)", f"c{uuid.uuid4().hex}_", json.dumps(self.spec)))
        render = alt.renderers.get()
        assert render is not None
        look = {"width": 820, "background": "transparent", "description": self.description}
        spec |= look | {"datasets": rows}
        if alt.renderers.active == "jupyterlab":
            # Altair would send Vega-Lite 6, and JupyterLab's own copy stops at 5. The spec suits both.
            return {"application/vnd.vegalite.v5+json": spec | {"$schema": spec["$schema"].replace("v6", "v5")}}
        return render(spec, embed_options={"renderer": "svg"})


def _plain(column: Any) -> list[Any]:
    """JSON has no infinity, but JavaScript reads its name as one."""
    names = {math.inf: "Infinity", -math.inf: "-Infinity"}
    return [names.get(value, value) for value in np.asarray(column).tolist()]


def layered(layers: list[Spec], params: list[Spec]) -> Spec:
    """The Vega-Lite spec of one canvas.

    It is written directly because Altair's classes refuse the parts that make a drag, rename the marks that it aims at,
    and would take longer to build than the rest of a rerun.
    """
    independent = {"x": "independent", "y": "independent"}
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "layer": [layers[0] | {"params": [drag.SELECTION]}, *layers[1:]],
        "params": params,
        "resolve": {"scale": independent, "axis": independent},
        "autosize": {"type": "none", "contains": "padding"},
        "padding": {"left": 0, "right": 0, "top": 0, "bottom": 0},
        "config": _CONFIG,
        "usermeta": {"embedOptions": {"renderer": "svg"}},
    }
