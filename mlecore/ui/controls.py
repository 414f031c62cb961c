"""Streamlit widgets that keep their values across pages, and that links can set.

`key` is the control's name in links, so it never changes once released. A `scope` gives the control a separate memory,
and so a fresh default, for each value of something else, such as the chosen family.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from mlecore import formatting
from mlecore.errors import DataError
from mlecore.families import Parameter
from mlecore.ui import links

T = TypeVar("T")

LARGEST = 1e12
_SMALLEST_POSITIVE = 1e-12


def state_key(key: str, scope: str = "") -> str:
    return ".".join(filter(None, (links.current().page, key, scope)))


def assign(key: str, value: Any, scope: str = "") -> None:
    """Set a control from a button's callback."""
    st.session_state[state_key(key, scope)] = value


def _linked(
    widget: Callable[..., Any],
    key: str,
    scope: str,
    default: T,
    parse: Callable[[str], T],
    write: Callable[[T], str] = str,
) -> T:
    view, name = links.current(), state_key(key, scope)
    wanted = view.take(key, parse)
    if wanted is not None or view.opening or name not in st.session_state:
        st.session_state[name] = default if wanted is None else wanted
    value = widget(key=name, persist_state="session")
    value = default if value is None else value
    view.shown[key] = write(value)
    return value


def _among(options: Mapping[str, str]) -> Callable[[str], str]:
    return lambda text: list(options)[list(options).index(text)]


def choice(
    key: str, label: str, options: Mapping[str, str], default: str | None = None, scope: str = "", width: int = 250
) -> str:
    """A drop-down list. `options` maps each value to its label."""
    first = default or next(iter(options))

    def widget(**state: Any) -> Any:
        if st.session_state[state["key"]] not in options:
            st.session_state[state["key"]] = first
        return st.selectbox(label, list(options), format_func=options.__getitem__, width=width, **state)

    return _linked(widget, key, scope, first, _among(options))


def segments(
    key: str,
    label: str,
    options: Mapping[str, str],
    default: str | None = None,
    scope: str = "",
    hide_label: bool = False,
) -> str:
    """A row of buttons, one of which is down."""

    def widget(**state: Any) -> Any:
        return st.pills(
            label,
            list(options),
            format_func=options.__getitem__,
            required=True,
            wrap=True,
            label_visibility="collapsed" if hide_label else "visible",
            **state,
        )

    return _linked(widget, key, scope, default or next(iter(options)), _among(options))


def several(key: str, label: str, options: Mapping[str, str], default: Sequence[str], scope: str = "") -> list[str]:
    """Any number of the options, whose values must hold no comma."""

    def widget(**state: Any) -> Any:
        return st.pills(
            label, list(options), selection_mode="multi", format_func=options.__getitem__, wrap=True, **state
        )

    def parse(text: str) -> list[str]:
        return list(dict.fromkeys(map(_among(options), filter(None, text.split(",")))))

    chosen = _linked(widget, key, scope, list(default), parse, ",".join)
    return [option for option in options if option in chosen]


def toggle(key: str, label: str, default: bool = False, scope: str = "") -> bool:
    def parse(text: str) -> bool:
        return bool(["0", "1"].index(text))

    return _linked(lambda **state: st.toggle(label, **state), key, scope, default, parse, lambda on: str(int(on)))


def _within(kind: Callable[[str], Any], low: float, high: float) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise ValueError(text)
        return value

    return parse


def whole(key: str, label: str, default: int, low: int, high: int, scope: str = "", step: int = 1) -> int:
    def widget(**state: Any) -> Any:
        return st.number_input(label, low, high, step=step, width=130, **state)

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
    def widget(**state: Any) -> Any:
        return st.number_input(label, float(low), float(high), step=float(step), format="%g", width=130, **state)

    return _linked(widget, key, scope, float(default), _within(float, low, high), lambda v: repr(v).removesuffix(".0"))


def text(key: str, label: str, default: str, scope: str = "", lines: bool = False, **options: Any) -> str:
    """One line of text, or a box of several."""
    widget = st.text_area if lines else st.text_input
    return _linked(lambda **state: widget(label, **options, **state), key, scope, default, str)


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
