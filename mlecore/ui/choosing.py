"""Choosing what to fit to the loaded table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

import mlecore
from mlecore.errors import DataError
from mlecore.inference.fit import Fit
from mlecore.inference.ranking import looks_like_counts
from mlecore.models import REGRESSIONS
from mlecore.models.formula import MAX_LENGTH, quote
from mlecore.tables.columns import as_numbers, yes_or_no
from mlecore.ui import controls, loading, own_table
from mlecore.ui.frame import Waiting
from mlecore.ui.loading import Loaded

_FAMILIES = {name: f"{response.family.title} ({response.link_name})" for name, response in REGRESSIONS.items()}
_NONE = "`none`"  # No column has a backquote in its name.


@dataclass(frozen=True)
class Regression:
    formula: str
    family: str
    trials: str | int | None
    offset: str | None

    def fit(self, frame: pd.DataFrame) -> Fit:
        return mlecore.regress(self.formula, frame, self.family, trials=self.trials, offset=self.offset)


def loaded_table(example: str, purpose: str) -> tuple[Loaded, pd.DataFrame]:
    """The table, or else an invitation to load one, which ends the step."""
    loaded, own = loading.current(), own_table.loaded()
    if loaded and own:
        return loaded, own.frame
    st.markdown(purpose)
    st.info("No table is loaded yet.", icon=":material/table:")
    with controls.row():
        st.button("Load your own", on_click=controls.assign, args=("step", "table"))
        st.button("Try an example", on_click=loading.load_example, args=(example,), key="try_example")
    raise Waiting


def measured_columns(loaded: Loaded, frame: pd.DataFrame) -> list[str]:
    """Columns that can be fitted, best guess first. Those in doubt are offered too, so that choosing one says why."""

    def find() -> list[str]:
        names = [name for name in frame if frame[name].dtype.kind in "biuf" or yes_or_no(frame[name]) is not None]
        names.sort(key=lambda name: _is_row_number(frame[name]))
        return names + [name for name in loaded.doubts if name not in names]

    if not (names := loaded.remembered("measured", None, find)):
        raise DataError(
            "The table has no column of numbers or of yes and no. Check how it was read, in the first step."
        )
    return names


def _is_row_number(column: pd.Series) -> bool:
    return column.dtype.kind == "i" and bool((np.diff(column) == 1).all())


def column(loaded: Loaded, key: str, label: str, names: Sequence[str]) -> str:
    return controls.choice(key, label, {name: name for name in names}, scope=loaded.serial, width=168)


def optional_column(loaded: Loaded, key: str, label: str, names: Sequence[str], none: str = "None") -> str | None:
    chosen = controls.choice(key, label, {_NONE: none} | {name: name for name in names}, scope=loaded.serial, width=168)
    return None if chosen == _NONE else chosen


def regression(loaded: Loaded, frame: pd.DataFrame) -> Regression:
    names = measured_columns(loaded, frame)
    formula_box, settings = controls.row(), controls.row()
    with settings:
        typed = controls.toggle("typed", "Type the formula", scope=loaded.serial)
    with formula_box:
        formula = _typed_formula(loaded) if typed else _picked_formula(loaded, frame, names)
        response = st.session_state.get(controls.state_key("response", loaded.serial), names[0])
        usual = loaded.remembered("usual", response, lambda: _usual_family(frame, response))
        family = controls.choice("family", "Family", _FAMILIES, usual, family_scope(loaded), width=220)
        numeric = [name for name in names if name != response or typed]
        if family == "binomial":
            return Regression(formula, family, _trials(loaded, numeric), None)
        if family == "normal":
            return Regression(formula, family, None, optional_column(loaded, "offset", "Offset", numeric))
        exposure = optional_column(loaded, "exposure", "Offset: the log of", numeric)
        return Regression(formula, family, None, exposure and f"log({quote(exposure)})")


def family_scope(loaded: Loaded) -> str:
    """Each response remembers its own family."""
    return f"{loaded.serial}.{st.session_state.get(controls.state_key('response', loaded.serial), '')}"


def _picked_formula(loaded: Loaded, frame: pd.DataFrame, names: Sequence[str]) -> str:
    response = column(loaded, "response", "Response", names)
    others = [name for name in frame if name != response]
    usual = [name for name in [*names, *others] if name != response and name not in loaded.doubts][:1]
    key = controls.state_key("predictors", family_scope(loaded))
    chosen = st.multiselect(
        "Predictors", others, usual, key=key, persist_state="session", placeholder="None", width=300
    )
    formula = f"{quote(response)} ~ {' + '.join(map(quote, chosen)) or 1}"
    # Typing starts from what was picked.
    controls.assign("picked", formula, loaded.serial)
    return formula


def _typed_formula(loaded: Loaded) -> str:
    picked = st.session_state.get(controls.state_key("picked", loaded.serial), "")
    hint = "As in R: y ~ x + g, y ~ x * g, log(y) ~ x + I(x^2), y ~ C(code). Put a name with spaces in `backquotes`."
    return controls.text(
        "formula", "Formula", picked, f"{loaded.serial}.{picked}", width=506, help=hint, max_chars=MAX_LENGTH
    )


def _trials(loaded: Loaded, names: Sequence[str]) -> str | int | None:
    if name := optional_column(loaded, "trials_column", "Trials", names, "The same in every row"):
        return name
    count = controls.whole("trials", "Trials in each row", 1, 1, 10**9, loaded.serial)
    return count if count > 1 else None


def _usual_family(frame: pd.DataFrame, response: str) -> str:
    try:
        y = as_numbers(frame[response]).dropna().to_numpy()
    except (DataError, KeyError):
        return "normal"
    return "binomial" if np.isin(y, [0, 1]).all() else "poisson" if looks_like_counts(y) and y.min() < 2 else "normal"
