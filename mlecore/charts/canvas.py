"""Collects the panels, controls and read-outs of one chart."""

import re
from dataclasses import replace
from typing import Any, TypeVar

from mlecore.charts import drag, layout, text
from mlecore.charts.drag import Control, Held, Spec, Switch, Track
from mlecore.charts.expression import Expr, as_expr, choose
from mlecore.charts.figure import SETTINGS, SHOWN, Figure, Part, Start, layered
from mlecore.charts.heading import Key, Readout, draw_heading
from mlecore.charts.layers import ZOOM, Layers
from mlecore.charts.layout import WIDTH
from mlecore.charts.panel import Axis, Panel
from mlecore.domains import Domain

H = TypeVar("H", bound=Held)

_LONGEST_LABEL = 32


class Canvas(Layers):
    """`name` is an identifier that no other chart on the page has. Links store the controls under it.

    With `discovery`, whatever is drawn as an `answer` waits until the learner has committed to a guess.
    """

    def __init__(self, name: str, discovery: bool = False) -> None:
        super().__init__()
        self.name = name
        self._panels: list[Panel] = []
        self._parts: dict[str, Part] = {}
        self._held: dict[str, list[Held]] = {}
        self._params: list[Spec] = []
        self._readouts: list[Readout] = []
        self._legend: list[Key] = []
        self._warning: Expr | None = None
        self.shown = self.held(Part(SHOWN, in_links=discovery), not discovery)

    def panel(self, x: Axis, y: Axis, title: Any = None, column: int = 0, height: int = 260) -> Panel:
        """Panels in one column stack up. On a narrow screen they all do, in the order made."""
        self._panels.append(Panel(self, f"panel{len(self._panels)}", x, y, title, column, height))
        return self._panels[-1]

    def control(
        self,
        label: str,
        start: float,
        axis: Axis,
        domain: Domain | None = None,
        slider: bool = True,
        part: Part | None = None,
    ) -> Control:
        """A slider along `axis` and a number box. What is typed may lie beyond the axis, but not beyond `domain`."""
        label = label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"
        track = Track(self.value(axis.low), self.value(axis.high), axis.log)
        name, first = self._next(start)
        control = Control(name, label, Expr(f"{SETTINGS}.{first}"), track, axis.whole, slider)
        rule = control.restrict(domain, self.value)
        warning = self.value(f"{label} must be {rule}. The chart keeps its last allowed value.")
        self._warning = choose(control.allowed, "" if self._warning is None else self._warning, warning)
        return self._keep(control, part or Part(self.name), Start(first, axis.low, axis.high, axis.whole, domain))

    def switch(self, part: Part, label: str, start: bool = False) -> Switch:
        name, first = self._next(start)
        return self._keep(Switch(name, Expr(f"{SETTINGS}.{first}"), label), part, Start(first, 0, 1, True, None))

    def held(self, part: Part, start: float, most: float = 1) -> Held:
        """A whole number with no control of its own."""
        name, first = self._next(start)
        return self._keep(Held(name, Expr(f"{SETTINGS}.{first}")), part, Start(first, 0, most, True, None))

    def _next(self, start: float) -> tuple[str, str]:
        """The name for one more held value, and that of the setting with its first value."""
        count = sum(map(len, self._held.values()))
        self._settings[f"start{count}"] = float(start)
        return f"{self.name}_{count}", f"start{count}"

    def _keep(self, value: H, part: Part, start: Start) -> H:
        part = self._parts.get(part.name, part)
        value.join(Expr(f"token_{part.name}"), len(part.starts))
        self._parts[part.name] = replace(part, starts=(*part.starts, start))
        self._held.setdefault(part.name, []).append(value)
        return value

    def button(self, label: str, *moves: tuple[Held, Any], phase: str = "") -> Spec:
        """A button that gives each value its new one. Returns the stream of its clicks.

        The page's style sheet shows one whose `phase` is "before" or "after" only on that side of the reveal.
        """
        param, clicks = drag.button(f"{self.name}_button{len(self._params)}_{phase}", label)
        self._params.append(param)
        for held, value in moves:
            held.on(clicks, self.value(value))
        return clicks

    def signal(self, name: str, start: Any, *handlers: tuple[Any, Any]) -> Expr:
        """State beside the controls, such as whether a replay is running. A handler is (event stream, new value)."""
        on = [{"events": events, "update": self.use(as_expr(value))} for events, value in handlers]
        self._params.append({"name": name, "value": start, "on": on})
        return Expr(name)

    def readout(self, label: Any, value: Any, name: str | None = None) -> None:
        """A figure in large type above the panels. Tests find it by `name`, which defaults to the label."""
        name = re.sub(r"[^a-z0-9]+", "_", (name or label).lower()).strip("_")
        self._readouts.append(Readout(name, label, value, self._is_answer))

    def legend(self, *entries: tuple[str, str, str]) -> None:
        """Each entry is (label, colour, "line" | "dashed" | "dot" | "diamond" | "block")."""
        self._legend += [Key(*entry, self._is_answer) for entry in entries]

    @property
    def _is_answer(self) -> bool:
        return any(condition is self.shown for condition in self._conditions)

    def figure(self, description: str) -> Figure:
        """`description` says what the chart shows, for those who cannot see it."""
        header = draw_heading(self, self._readouts, self._legend, len({panel.column for panel in self._panels}))
        footer = layout.FOOTER * ZOOM * (self._warning is not None)
        places = layout.place(self._panels, header, footer, self.value)
        if self._warning is not None:
            self.label(0, places["height"] - 9 * ZOOM, self._warning, "warning", fontWeight=600, limit=WIDTH)
        params = [{"name": name, "expr": self.use(value)} for name, value in places.items()]
        params += self._state_params() + self._params + [drag.ROOM]
        if self._warning is not None:
            params.append(drag.guards([pad["name"] for pad in self._pads]))
        basics = {
            SETTINGS: f"data('{SETTINGS}')[0]",
            # As large as asked, if the window has room.
            "zoom": f"max(1, min({SETTINGS}.zoom, width / 760, windowSize()[1] / 600))",
            "wide": f"width >= {layout.NARROWEST_WIDE}",
            **{f"token_{name}": f"{SETTINGS}.token_{name}" for name in self._parts},
        }
        params = [{"name": name, "expr": code} for name, code in (basics | self._signals).items()] + params
        plain = [self.add_later(*drag.apart(param)) for param in params]
        spec = drag.add_handlers(layered(self._axes + self._marks + self._pads, plain), self._additions)
        settings = self._settings | {f"token_{name}": "" for name in self._parts}
        settings |= {f"reported_{name}": 0.0 for name in self._parts}
        return Figure(self.name, description, spec, self._tables, settings, self._parts)

    def _state_params(self) -> list[Spec]:
        """The held values, which the page reads from an unseen mark, and Python from a selection when it asks."""
        states = {
            name: text.join(
                f"{name}|", Expr(f"token_{name}"), "|", Expr(f"[{', '.join(f'+{v.text}' for v in values)}]"), ";"
            )
            for name, values in self._held.items()
        }
        unseen = {"x": as_expr(0), "y": as_expr(0), "text": text.join(*states.values())}
        self.add_mark("text", unseen, {"fontSize": 0, "opacity": 0}, name="state")
        asked = text.join(*(choose(Expr(f"{SETTINGS}.reported_{name}"), state, "") for name, state in states.items()))
        params = [param for values in self._held.values() for value in values for param in value.params(self.use)]
        return [*params, drag.reporter(self.use(asked))]
