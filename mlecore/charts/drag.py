"""How a value follows the hand, the keyboard and Python.

All of this is Vega that Vega-Lite passes through but that its schema does not allow, so it is kept in this one
module. The browser tests guard it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlecore.charts.expression import EVENT, Expr, as_expr, choose, vega
from mlecore.domains import Domain

Spec = dict[str, Any]
Addition = tuple[Spec, Spec]
"""A piece of a spec, and what is to be added to it."""

SLIDER_STEPS = 200
REPORT = "state"
"""The selection through which Python reads the controls."""

POINTER_X = Expr("x()", EVENT)
POINTER_Y = Expr("y()", EVENT)
ANY_GESTURE = [
    {"source": "window", "type": "pointermove", "filter": ["event.buttons"]},
    *({"source": "window", "type": kind} for kind in ("pointerup", "input")),
]
ROOM = {
    "name": "room",
    "value": 0,
    "on": [{"events": {"source": "window", "type": "setroom"}, "update": "event.detail"}],
}
"""The height in pixels that the page can spare for a chart that must fit the window, or 0."""


@dataclass(frozen=True)
class Track:
    """Maps values between two ends to positions between 0 and 1, and back."""

    low: Expr
    high: Expr
    log: bool = False

    def position(self, value: Any) -> Expr:
        if self.log:
            return np.log(np.maximum(value, 0) / self.low) / np.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, position: Any) -> Expr:
        if self.log:
            return self.low * (self.high / self.low) ** position
        return self.low + position * (self.high - self.low)


class Held(Expr):
    """A number that the chart keeps, and that events can change."""

    def __init__(self, name: str, start: Expr) -> None:
        super().__init__(name)
        self.start = start
        self._handlers: list[tuple[Any, Expr]] = []

    def join(self, token: Expr, place: int) -> None:
        """Go back to the start when `token` changes, and take the value that the page sends for it."""
        sent = Expr(f"event.detail.token == {token.text} ? event.detail.values[{place}] : {self._kept}", EVENT)
        self._handlers += [({"signal": token.text}, self.start), ({"source": "window", "type": "setpart"}, sent)]

    def on(self, events: Any, value: Any) -> None:
        """Take `value` whenever the Vega event stream fires."""
        self._handlers.append((events, as_expr(value)))

    def params(self, use: Callable[[Expr], str]) -> list[Spec]:
        """The Vega-Lite params. `use` declares the signals that an expression needs, and gives its text."""
        on = [{"events": events, "update": use(value)} for events, value in self._handlers]
        return [{"name": self._kept, "init": use(self.start), "on": on}]

    @property
    def _kept(self) -> str:
        return self.text


class Switch(Held):
    """A tick box, for what changes only how a fit is drawn."""

    def __init__(self, name: str, start: Expr, label: str) -> None:
        super().__init__(name, start)
        self.label = label
        self.clicks, self.ticked = _input_event("change", name), Expr("event.target.checked", EVENT)

    def params(self, use: Callable[[Expr], str]) -> list[Spec]:
        return [super().params(use)[0] | {"bind": {"input": "checkbox", "name": self.label}}]


class Control(Held):
    """A number that the visitor sets by dragging, by slider or by typing. It keeps its last allowed value."""

    moves = True

    def __init__(self, name: str, label: str, start: Expr, track: Track, whole: bool, slider: bool) -> None:
        super().__init__(name, start)
        self.label, self.track, self.whole, self.has_slider = label, track, whole, slider
        self.allowed = as_expr(True)
        self._typed = vega("({0} === '' ? NaN : toNumber({0}))", Expr(self._kept))

    @property
    def _kept(self) -> str:
        return f"{self.text}_box"

    def restrict(self, domain: Domain | None, value: Callable[[Any], Expr]) -> str:
        """Refuse typed values outside `domain`, and say what is allowed. Whole numbers stay on the track."""
        typed = self._typed
        if self.whole:
            self.allowed = (typed == np.rint(typed)) & (typed >= self.track.low) & (typed <= self.track.high)
            return "a whole number within its slider's range"
        if domain is None:
            self.allowed = abs(typed) < np.inf
            return "a number"
        lower, upper = value(domain.lower), value(domain.upper)
        above = typed >= lower if domain.lower_closed else typed > lower
        self.allowed = above & (typed <= upper if domain.upper_closed else typed < upper)
        return domain.description

    def follow(self, pad: str, value: Expr) -> None:
        """Take `value`, an expression of the pointer, while the named mark is held."""
        self.on([pressed(pad), dragged(pad)], self.rounded(value))

    def rounded(self, value: Expr) -> Any:
        """`value` kept on the track, with no more digits than the hand can mean."""
        kept = np.clip(value, self.track.low, self.track.high)
        if self.whole:
            return np.rint(kept)
        step = kept * (self.track.value(1 / SLIDER_STEPS) / self.track.low - 1) if self.track.log else self.step
        return np.clip(rounded(kept, step), self.track.low, self.track.high)

    @property
    def step(self) -> Expr:
        return (self.track.high - self.track.low) / SLIDER_STEPS

    def params(self, use: Callable[[Expr], str]) -> list[Spec]:
        params: list[Spec] = []
        if self.has_slider:
            position = np.rint(SLIDER_STEPS * np.clip(self.track.position(self), 0, 1))
            slider = {"input": "range", "min": 0, "max": SLIDER_STEPS, "step": 1, "name": self.label}
            params.append({"name": f"{self.text}_slider", "update": use(position), "bind": slider})
            self.on(_input_event("input", f"{self.text}_slider"), self._slid(position))
        label = f"{self.label}, typed" if self.has_slider else self.label
        box = {"input": "number", "step": 1 if self.whole else "any", "name": label}
        params.append(super().params(use)[0] | {"bind": box})
        params.append({"name": self.text, "value": 0, "update": use(choose(self.allowed, self._typed, self))})
        return params

    def _slid(self, position: Expr) -> Expr:
        # The slider's own ends are fixed in the spec, so it holds a position; new data then need no new spec.
        wanted = Expr("toNumber(event.target.value)", EVENT)
        value = self.rounded(self.track.value(wanted / SLIDER_STEPS))
        if not self.whole:
            return value
        # An arrow key moves one position, which must move a whole number by one.
        nudged = np.clip(self + wanted - position, self.track.low, self.track.high)
        return choose((abs(wanted - position) == 1) & (value == self), nudged, value)


def rounded(value: Any, step: Any) -> Expr:
    """`value` to the decimal place of `step`."""
    decimals = -np.floor(np.log10(step) + 1e-9)
    # Multiplying and dividing by whole powers of ten gives 3.3, where multiplying by 0.1 gives 3.3000000000000003.
    template = "({1} > 0 ? round({0} * pow(10, {1})) / pow(10, {1}) : round({0} / pow(10, -{1})) * pow(10, -{1}))"
    return vega(template, value, decimals)


def pressed(pad: str) -> Spec:
    return {"markname": f"{pad}_marks", "type": "pointerdown"}


def dragged(pad: str) -> Spec:
    up = {"merge": [{"source": "window", "type": kind} for kind in ("pointerup", "pointercancel")]}
    return {"source": "window", "type": "pointermove", "consume": True, "between": [pressed(pad), up]}


def _input_event(kind: str, name: str) -> Spec:
    return {"source": "window", "type": kind, "filter": [f"event.target.name == '{name}'"]}


def button(name: str, label: str) -> tuple[Spec, Spec]:
    """An HTML button under the chart: its param, and the event stream of its clicks."""
    return {"name": name, "value": label, "bind": {"input": "button", "name": " "}}, _input_event("click", name)


def sensitive(layer: Spec) -> Spec:
    """Vega-Lite makes marks deaf to the pointer in a chart with a selection, unless they have a tooltip."""
    return layer | {"encoding": layer["encoding"] | {"tooltip": {"value": ""}}}


def clip(panel: str) -> Spec:
    """Clipping to one panel's box, with a pixel or two to spare for a line that runs along its edge."""
    left, top, width, height = (f"{panel}_{part}" for part in ("left", "top", "width", "height"))
    path = f"'M' + {left} + ',' + ({top} - 6) + 'h' + ({width} + 1) + 'v' + ({height} + 8) + 'H' + {left} + 'Z'"
    return {"path": {"signal": path}}


def guards(pads: list[str]) -> Spec:
    """Stop a touch on a pad from scrolling the page, and Enter in a number box from reloading it."""
    events: list[Spec] = [{"markname": f"{pad}_marks", "type": "touchstart", "consume": True} for pad in pads]
    submit = "event.target.className == 'vega-bindings'"
    events.append({"source": "window", "type": "submit", "consume": True, "filter": [submit]})
    return {"name": "guards", "value": 0, "on": [{"events": events, "update": "0"}]}


def reporter(state: str) -> Spec:
    """Write `state` into a selection, which Streamlit sends when a gesture ends. Nothing is sent while it is empty."""
    row = f"{{unit: '', fields: [{{type: 'E', field: '{REPORT}'}}], values: [{state}]}}"
    return {"name": "reported", "update": f"{state} ? modify('{REPORT}_store', {row}, true) : 0"}


SELECTION = {
    "name": REPORT,
    "select": {"type": "point", "fields": [REPORT], "on": "pointerdown[false]", "clear": False},
}


def apart(param: Spec) -> Addition:
    """A param as Vega-Lite's schema allows it, and its handlers and box."""
    handlers = {key: value for key, value in param.items() if key in ("init", "on", "update", "bind")}
    return {key: value for key, value in param.items() if key not in handlers}, handlers


def add_handlers(spec: Spec, additions: list[Addition]) -> Spec:
    """Make a spec follow the hand. Until now it is valid by Altair's schema, and after this it is not."""
    for target, addition in additions:
        target.update(addition)
    # Vega would otherwise cancel these everywhere on the chart, and the page could not be scrolled past it.
    return spec | {"config": spec["config"] | {"events": {"defaults": {"allow": ["wheel", "touchstart"]}}}}


def read_report(selection: Any) -> dict[str, list[float]]:
    """The values for each token in a selection that `reporter` wrote."""
    try:
        parts = (part.split("|") for part in selection[REPORT][0][REPORT].split(";") if part)
        return {token: [float(value) for value in values.split(",")] for _, token, values in parts}
    except (LookupError, AttributeError, TypeError, ValueError):
        return {}
