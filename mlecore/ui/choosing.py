"""Choosing what to fit to the loaded table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import streamlit as st

import mlecore
from mlecore.errors import DataError
from mlecore.families import REGRESSIONS
from mlecore.families.links import IDENTITY
from mlecore.inference.fit import Fit
from mlecore.inference.ranking import looks_like_counts
from mlecore.models.formula import MAX_LENGTH, quote
from mlecore.tables.censoring import as_written, ends_of
from mlecore.tables.columns import yes_or_no
from mlecore.tables.doubts import is_censored
from mlecore.ui import controls, loading, own_table, view
from mlecore.ui.frame import Waiting
from mlecore.ui.own_table import OwnTable

_FAMILIES = {name: f"{family.title} ({family.link.name})" for name, family in REGRESSIONS.items() if family.link}
_NONE = "`none`"  # No column has a backquote in its name.


@dataclass(frozen=True)
class Regression:
    formula: str
    family: str
    trials: str | int | None
    offset: str | None

    def fit(self, frame: pd.DataFrame) -> Fit:
        return mlecore.regress(self.formula, frame, self.family, trials=self.trials, offset=self.offset)


def loaded_table(example: str, purpose: str) -> tuple[OwnTable, pd.DataFrame]:
    """The table, or else an invitation to load one, which ends the step."""
    if loaded := own_table.loaded():
        return loaded, loaded.frame
    st.markdown(purpose)
    st.info("No table is loaded yet.", icon=":material/table:")
    with controls.row():
        st.button("Load your own", on_click=controls.assign, args=("step", "table"))
        st.button("Try an example", on_click=loading.load_example, args=(example,), key="try_example")
    raise Waiting


def measured_columns(loaded: OwnTable, frame: pd.DataFrame) -> list[str]:
    """Columns that can be fitted, best guess first. Those in doubt are offered too, so that choosing one says why."""

    def find() -> list[str]:
        names = [name for name in frame if _is_measured(frame[name]) and name not in loaded.doubts]
        names.sort(key=lambda name: _is_row_number(frame[name]))
        return names + [name for name in loaded.doubts if name not in names]

    if not (names := loaded.remembered("measured", None, find)):
        raise DataError(
            "The table has no column of numbers or of yes and no. Check how it was read, in the first step."
        )
    return names


def _is_measured(column: pd.Series) -> bool:
    return column.dtype.kind in "biuf" or yes_or_no(column) is not None or is_censored(column)


def _is_row_number(column: pd.Series) -> bool:
    return column.dtype.kind == "i" and bool((np.diff(column) == 1).all())


def column(key: str, label: str, names: Sequence[str], show: Callable[[str], str] = str) -> str:
    return controls.choice(key, label, {name: show(name) for name in names}, width=168)


def optional_column(key: str, label: str, names: Sequence[str], scope: str, none: str = "None") -> str | None:
    chosen = controls.choice(key, label, {_NONE: none} | {name: name for name in names}, scope=scope, width=168)
    return None if chosen == _NONE else chosen


def regression(loaded: OwnTable, frame: pd.DataFrame) -> Regression:
    names = measured_columns(loaded, frame)
    formula_box, settings = controls.row(), controls.row()
    with settings:
        typed = controls.toggle("typed", "Type the formula")
    with formula_box:
        formula = _typed_formula() if typed else _picked_formula(loaded, frame, names)
        response, scope = _response(formula), family_scope(formula)
        usual = loaded.remembered("usual", response, lambda: _usual_family(frame, response))
        family = controls.choice("family", "Family", _FAMILIES, usual, scope, width=220)
        numeric = [name for name in names if name != response]
        if REGRESSIONS[family].needs_trials:
            return Regression(formula, family, _trials(numeric, scope), None)
        if REGRESSIONS[family].link is IDENTITY:
            return Regression(formula, family, None, optional_column("offset", "Offset", numeric, scope))
        exposure = optional_column("exposure", "Offset: the log of", numeric, scope)
        return Regression(formula, family, None, exposure and f"log({quote(exposure)})")


def family_scope(formula: str) -> str:
    """Each response has its own family, trials and offset."""
    return view.digest(_response(formula))


def _response(formula: str) -> str:
    written = formula.strip()
    return written[1:].partition("`")[0] if written.startswith("`") else written.partition("~")[0].strip()


def _picked_formula(loaded: OwnTable, frame: pd.DataFrame, names: Sequence[str]) -> str:
    response = column("response", "Response", names)
    others = {name: name for name in frame if name != response}
    sound = (name for name in [*names, *others] if name != response and name not in loaded.doubts)
    usual = list(islice((name for name in sound if not is_censored(frame[name])), 1))
    chosen = controls.names(
        "predictors", "Predictors", others, usual, view.digest(response), placeholder="None", width=300
    )
    formula = f"{quote(response)} ~ {' + '.join(map(quote, chosen)) or 1}"
    # Typing starts from what was picked.
    controls.assign("picked", formula, private=True)
    return formula


def _typed_formula() -> str:
    picked = controls.recall("picked") or ""
    hint = "As in R: y ~ x + g, y ~ x * g, log(y) ~ x + I(x^2), y ~ C(code). Put a name with spaces in `backquotes`."
    return controls.text("formula", "Formula", picked, view.digest(picked), width=506, help=hint, max_chars=MAX_LENGTH)


def _trials(names: Sequence[str], scope: str) -> str | int | None:
    if name := optional_column("trials_column", "Trials", names, scope, "The same in every row"):
        return name
    count = controls.whole("trials", "Trials in each row", 1, 1, 10**9, scope)
    return count if count > 1 else None


def _usual_family(frame: pd.DataFrame, response: str) -> str:
    try:
        y = as_written(ends_of(frame[response].dropna()))
    except (DataError, KeyError):
        return "normal"
    return "binomial" if np.isin(y, [0, 1]).all() else "poisson" if looks_like_counts(y) and y.min() < 2 else "normal"
