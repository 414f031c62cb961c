"""Streamlit widgets whose values the visitor's browser keeps, and that links can set.

`key` is the control's name in links and in storage, so it never changes once released. A `scope` gives the control a
separate memory, and so a fresh default, for each value of something else, such as the chosen family.
"""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from mlecore import formatting
from mlecore.errors import DataError
from mlecore.families import Parameter
from mlecore.ui import memory, table_store, view

T = TypeVar("T")

LARGEST = 1e12
_SMALLEST_POSITIVE = 1e-12


def state_key(key: str, scope: str = "") -> str:
    return ".".join(filter(None, (view.current().page, key, scope)))


def recall(key: str, scope: str = "") -> str | None:
    """A control's text, if it has been set."""
    now, name = view.current(), state_key(key, scope)
    return table_store.seat().choices.get(name) if now.private else memory.current().read(now.page, name)


def assign(key: str, text: str, scope: str = "", private: bool = False) -> None:
    """Set a control, to the text that a link would hold. A `private` one concerns the visitor's table."""
    if private:
        table_store.seat().choices[state_key(key, scope)] = text
    else:
        memory.current().write(view.current().page, state_key(key, scope), text)


def _linked(
    widget: Callable[..., Any],
    key: str,
    scope: str,
    default: T,
    parse: Callable[[str], T],
    write: Callable[[T], str] = str,
) -> T:
    now, name = view.current(), state_key(key, scope)
    wanted, private = now.take(key, parse), now.private
    if private and wanted is not None:
        assign(key, write(wanted), scope, private)
    elif not private and (wanted is not None or now.opening):
        memory.current().lend(now.page, name, None if wanted is None else write(wanted))
    value = default
    if (text := recall(key, scope)) is not None:
        # What was kept may no longer be on offer.
        with suppress(ValueError):
            value = parse(text)

    own_key = _widget_holding(name, value)

    def change() -> None:
        # Streamlit also calls back for a widget that has been replaced.
        if own_key == _latest_widget(name):
            entered = st.session_state[own_key]
            assign(key, write(default if entered is None else entered), scope, private)

    widget(key=own_key, on_change=change)
    now.shown[key] = write(value)
    return value


def _widget_holding(name: str, value: Any) -> str:
    """The key of a widget with this value. One that has another is replaced, not set.

    A message that is already on its way from the browser holds the old value, and would pass for a change back to it.
    """
    if st.session_state.get(_latest_widget(name), value) != value:
        st.session_state["editions"][name] += 1
    st.session_state.setdefault(_latest_widget(name), value)
    return _latest_widget(name)


def _latest_widget(name: str) -> str:
    return f"{name}.~{st.session_state.setdefault('editions', Counter())[name]}"


def _among(options: Mapping[str, str]) -> Callable[[str], str]:
    return lambda text: list(options)[list(options).index(text)]


def choice(
    key: str, label: str, options: Mapping[str, str], default: str | None = None, scope: str = "", width: int = 250
) -> str:
    """A drop-down list. `options` maps each value to its label."""
    widget = partial(st.selectbox, label, list(options), format_func=options.__getitem__, width=width)
    return _linked(widget, key, scope, default or next(iter(options)), _among(options))


def _pills(label: str, options: Mapping[str, str], **settings: Any) -> None:
    st.pills(label, list(options), format_func=options.__getitem__, wrap=True, **settings)


def segments(
    key: str,
    label: str,
    options: Mapping[str, str],
    default: str | None = None,
    scope: str = "",
    hide_label: bool = False,
) -> str:
    """A row of buttons, one of which is down."""
    widget = partial(_pills, label, options, required=True, label_visibility="collapsed" if hide_label else "visible")
    return _linked(widget, key, scope, default or next(iter(options)), _among(options))


def several(key: str, label: str, options: Mapping[str, str], default: Sequence[str], scope: str = "") -> list[str]:
    """Any number of the options, whose values must hold no comma."""

    def parse(text: str) -> list[str]:
        return list(dict.fromkeys(map(_among(options), filter(None, text.split(",")))))

    widget = partial(_pills, label, options, selection_mode="multi")
    chosen = _linked(widget, key, scope, list(default), parse, ",".join)
    return [option for option in options if option in chosen]


def names(
    key: str, label: str, options: Mapping[str, str], default: Sequence[str], scope: str, **look: Any
) -> list[str]:
    """A drop-down list of any number of the options, whose values may be any text."""

    def parse(text: str) -> list[str]:
        return list(map(_among(options), chosen if isinstance(chosen := json.loads(text), list) else []))

    widget = partial(st.multiselect, label, list(options), format_func=options.__getitem__, **look)
    return _linked(widget, key, scope, list(default), parse, json.dumps)


def toggle(key: str, label: str, default: bool = False, scope: str = "") -> bool:
    def parse(text: str) -> bool:
        return bool(["0", "1"].index(text))

    return _linked(partial(st.toggle, label), key, scope, default, parse, lambda on: str(int(on)))


def _within(kind: Callable[[str], Any], low: float, high: float) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise ValueError(text)
        return value

    return parse


def whole(key: str, label: str, default: int, low: int, high: int, scope: str = "", step: int = 1) -> int:
    widget = partial(st.number_input, label, low, high, step=step, width=130, placeholder="whole number")
    return _linked(widget, key, scope, default, _within(int, low, high))


def number(
    key: str,
    label: str,
    default: float,
    low: float = -LARGEST,
    high: float = LARGEST,
    scope: str = "",
    step: float = 1.0,
) -> float:
    widget = partial(st.number_input, label, float(low), float(high), step=float(step), format="%g", width=130)
    return _linked(widget, key, scope, float(default), _within(float, low, high), lambda v: repr(v).removesuffix(".0"))


def text(key: str, label: str, default: str, scope: str = "", lines: bool = False, **options: Any) -> str:
    """One line of text, or a box of several."""
    widget = st.text_area if lines else st.text_input
    return _linked(partial(widget, label, **options), key, scope, default, str)


def parameters(
    prefix: str, label: str, wanted: Sequence[Parameter], defaults: Sequence[float] | None = None, scope: str = ""
) -> tuple[float, ...]:
    """A number for each parameter, under the key `prefix` + its name. Raises DataError for one outside its domain."""
    values = tuple(
        number(
            prefix + p.name, f"{label} {p.symbol}".strip(), default, scope=scope, step=1 if abs(default) > 2 else 0.1
        )
        for p, default in zip(wanted, defaults or [p.example for p in wanted], strict=True)
    )
    for parameter, value in zip(wanted, values, strict=True):
        name, shown = f"{label} {parameter.symbol}".strip(), formatting.number(value)
        if not parameter.domain.contains(value):
            raise DataError(f"{name} must be {parameter.domain.description}, and {shown} is not. Type another value.")
        if 0 < abs(value) < _SMALLEST_POSITIVE:
            raise DataError(f"{name} is {shown}, and the lessons draw nothing smaller than 1e-12. Use other units.")
    return values


def row() -> Any:
    """A container that lines controls up, and wraps them on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def counter(key: str) -> int:
    """A whole number with no widget of its own, for a button to step with `assign`."""
    return _linked(lambda **_: None, key, "", 1, _within(int, 0, 10**9))
